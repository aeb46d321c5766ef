//! The springs and colliders that a skeleton's file declares, as settings.
//!
//! VRM states a bone's behaviour per update, so it changes with the frame rate. Authors tune it at
//! 60 updates a second. The settings here are those whose pendulum takes the same step at that rate.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use glam::DVec3;
use serde::Serialize;
use toml::{Table, Value};

use super::{ColliderSettings, CompositionMode, Curve, Shape, SpringModel, SpringSettings};
use crate::Skeleton;
use crate::rig::facing::Facing;
use crate::rig::spring_bones::{BoneChain, BonePhysics, Centre, ColliderShape};

/// The time between two updates that a file's values are taken to be tuned for, in seconds.
const UPDATE_SECONDS: f64 = 1.0 / 60.0;
/// The range of `frequency_hz`. A bone at its ends hangs freely, or is as good as rigid.
const MIN_FREQUENCY: f64 = 0.05;
const MAX_FREQUENCY: f64 = 60.0;

/// The `[[spring]]` and the `[[collider]]` tables, with only the keys that are not at their default.
pub(super) fn tables(skeleton: &Skeleton) -> [Vec<Value>; 2] {
    let chains = &skeleton.spring_bones().chains;
    let facing = Facing::of(skeleton);
    let springs = chains.iter().map(|chain| stated(&spring(skeleton, &facing, chain)));
    let used = BTreeSet::from_iter(chains.iter().flat_map(|chain| &chain.colliders));
    let colliders = used.into_iter().map(|&index| stated(&collider(skeleton, index)));
    [springs.collect(), colliders.collect()]
}

/// One bone, in the units of a spring's settings.
struct Pendulum {
    frequency: f64,
    damping_ratio: f64,
    drag: f64,
    acceleration: DVec3,
    radius: f64,
}

impl Pendulum {
    /// An update is a backward Euler step. Written in central differences, its drag also takes away
    /// some of the bone's mass, and its spring also damps.
    fn of(length: f64, bone: BonePhysics) -> Self {
        let per_update = 1.0 / ((1.0 - bone.drag / 2.0) * UPDATE_SECONDS);
        let omega = (bone.stiffness * per_update / length.max(f64::EPSILON)).sqrt();
        let frequency = (omega / TAU).clamp(MIN_FREQUENCY, MAX_FREQUENCY);
        Self {
            frequency,
            damping_ratio: TAU * frequency * UPDATE_SECONDS / 2.0,
            drag: bone.drag * per_update,
            acceleration: bone.gravity * per_update,
            radius: bone.radius,
        }
    }
}

fn spring(skeleton: &Skeleton, facing: &Facing, chain: &BoneChain) -> SpringSettings {
    let name = |joint: usize| skeleton.joints()[joint].name.clone();
    let anchor = chain.joints[0];
    let last = chain.joints[chain.joints.len() - 1];
    let mut spring = SpringSettings::new(name(anchor), name(last));
    spring.tip = rounded_vector(chain.tip.unwrap_or_default());
    let between = skeleton.chain(anchor, last).into_iter().flatten();
    let rigid = between.filter(|joint| chain.joints.binary_search(joint).is_err());
    spring.rigid_bones = rigid.map(name).collect();
    spring.model = SpringModel::Pendulum;
    spring.cone_angle_degrees = 180.0;
    spring.composition_mode = CompositionMode::ReSkinning;

    let bones = Vec::from_iter(chain.bones.iter().map(|&(length, it)| Pendulum::of(length, it)));
    (spring.frequency_hz, spring.frequency_curve) = peak_and_curve(&bones, |it| it.frequency);
    (spring.damping_ratio, spring.damping_curve) = peak_and_curve(&bones, |it| it.damping_ratio);
    (spring.drag, spring.drag_curve) = peak_and_curve(&bones, |it| it.drag);
    let forces = bones.iter().map(|bone| bone.acceleration);
    let strongest = forces.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    if let Some(direction) = strongest.try_normalize() {
        spring.gravity = rounded(-strongest.y);
        spring.wind = rounded_vector(strongest.with_y(0.0));
        (_, spring.force_curve) = peak_and_curve(&bones, |it| it.acceleration.dot(direction));
    }
    if !chain.colliders.is_empty() {
        spring.colliders = chain.colliders.iter().map(|&it| collider_name(skeleton, it)).collect();
        (spring.radius, spring.radius_curve) = peak_and_curve(&bones, |it| it.radius);
    }
    match chain.centre {
        Centre::World => (),
        Centre::Joint(joint) if !facing.is_above_pelvis(skeleton, joint) => {
            spring.center_bone = name(joint);
        }
        // A game moves a dummy root with the character. Here the character's own root does that.
        Centre::Joint(_) | Centre::Character => spring.inherit_root_motion = 1.0,
    }
    spring
}

/// The largest of the bones' values, and a curve through each bone's share of it.
fn peak_and_curve(bones: &[Pendulum], value: impl Fn(&Pendulum) -> f64) -> (f64, Curve) {
    let peak = bones.iter().map(&value).fold(0.0, f64::max);
    let key = |(index, bone): (usize, &Pendulum)| {
        let share = if peak > 0.0 { value(bone) / peak } else { 1.0 };
        [(index + 1) as f64 / bones.len() as f64, share].map(rounded)
    };
    let keys = Vec::from_iter(bones.iter().enumerate().map(key));
    let is_flat = keys.iter().all(|&[_, share]| share == 1.0);
    (rounded(peak), if is_flat { Curve::line(1.0, 1.0) } else { Curve(keys) })
}

fn collider(skeleton: &Skeleton, index: usize) -> ColliderSettings {
    let declared = skeleton.spring_bones().colliders[index];
    let bone = declared.joint.map_or("", |joint| &skeleton.joints()[joint].name);
    let mut collider = ColliderSettings::new(collider_name(skeleton, index), Shape::Sphere, bone);
    match declared.shape {
        ColliderShape::Sphere { centre, radius } => {
            collider.center = rounded_vector(centre);
            collider.radius = rounded(radius);
        }
        ColliderShape::Capsule { ends, radius } => {
            collider.shape = Shape::Capsule;
            [collider.center, collider.end] = ends.map(rounded_vector);
            collider.radius = rounded(radius);
        }
        ColliderShape::Plane { point, normal } => {
            collider.shape = Shape::Plane;
            collider.center = rounded_vector(point);
            collider.normal = rounded_vector(normal);
        }
    }
    collider
}

/// A file's colliders have no names, so each is called by its joint and its index.
fn collider_name(skeleton: &Skeleton, index: usize) -> String {
    let joint = skeleton.spring_bones().colliders[index].joint;
    format!("{}_{index}", joint.map_or("root", |joint| &skeleton.joints()[joint].name))
}

/// `value` to six digits, which reads well in a printed config and is all that a file's f32 holds.
fn rounded(value: f64) -> f64 {
    // Adding zero takes the sign off a zero.
    format!("{value:.5e}").parse().unwrap_or(value) + 0.0
}

fn rounded_vector(vector: DVec3) -> [f64; 3] {
    vector.to_array().map(rounded)
}

fn stated<T: Serialize + Default>(settings: &T) -> Value {
    let table = |settings: &T| Table::try_from(settings).expect("every setting has a TOML form");
    let defaults = table(&T::default());
    let mut stated = table(settings);
    stated.retain(|key, value| defaults.get(key) != Some(value));
    stated.into()
}
