//! Small rigs and helpers that several promises share.

#![allow(dead_code, clippy::disallowed_methods)]

pub mod desk;
pub mod gltf;
mod log;
pub mod random;
mod random_analysis;
mod random_springs;
pub mod ranges;
pub mod readers;
pub mod striker;
pub mod walker;

use afterswing::scene::{self, Director};
use afterswing::settings::{Config, Curve, FollowThroughSettings};
use afterswing::{
    BakeOptions, Baked, CharacterId, Clip, Crowd, Flags, Joint, Rig, Root, Skeleton, Spawn,
    Transform,
};
use glam::{Quat, Vec3};
#[allow(unused_imports)]
pub use log::{Entry, Log};

pub const WALK_BVH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/walk.bvh");

/// Joints `j0` to `jN`, each one `offset` from the last, with `j0` at the origin.
pub fn strand(segments: usize, offset: [f32; 3]) -> Skeleton {
    let joint = |index: usize| {
        let position = if index == 0 { [0.0; 3] } else { offset };
        Joint::new(format!("j{index}"), index.checked_sub(1), Transform::at(position))
    };
    Skeleton::new((0..=segments).map(joint).collect()).unwrap()
}

pub fn rest_pose(skeleton: &Skeleton) -> Vec<Transform> {
    skeleton.joints().iter().map(|joint| joint.rest).collect()
}

/// A clip in which `pose` changes the rest pose for each frame's time.
pub fn animate(
    skeleton: &Skeleton,
    fps: f64,
    frames: usize,
    pose: impl Fn(f32, &mut [Transform]),
) -> Clip {
    let frame = |frame: usize| {
        let mut local = rest_pose(skeleton);
        pose((frame as f64 / fps) as f32, &mut local);
        local
    };
    Clip::new("clip", fps, skeleton.joints().len(), (0..frames).flat_map(frame).collect()).unwrap()
}

pub fn about(axis: Vec3, degrees: f32) -> [f32; 4] {
    Quat::from_axis_angle(axis, degrees.to_radians()).to_array()
}

pub fn position(joint: &Transform) -> Vec3 {
    joint.position.into()
}

/// The angle between two rotations in degrees.
pub fn degrees_between(a: [f32; 4], b: [f32; 4]) -> f32 {
    let turn = Quat::from_array(a).inverse() * Quat::from_array(b);
    (2.0 * turn.xyz().length().atan2(turn.w.abs())).to_degrees()
}

/// The angle between two vectors in degrees.
pub fn degrees_apart(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// The largest distance between the same joint of two poses.
pub fn furthest(a: &[Transform], b: &[Transform]) -> f32 {
    assert_eq!(a.len(), b.len());
    let distances = a.iter().zip(b).map(|(a, b)| position(a).distance(position(b)));
    distances.max_by(f32::total_cmp).unwrap()
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let (found, expected) = (found.into(), expected.into());
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_fails<T>(result: afterswing::Result<T>, words: &[&str]) {
    let message = result.err().expect("it should have failed").to_string();
    for word in words {
        assert!(message.contains(word), "{message:?} does not mention {word:?}");
    }
}

pub fn standard_scene(config: &Config, characters: usize) -> (Crowd, Director) {
    let mut crowd = Crowd::new(&scene::standard_rig(), config, characters).unwrap();
    let mut director = Director::standard(7);
    director.populate(&mut crowd).unwrap();
    (crowd, director)
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// A config with one chain over a whole strand, and the direction-change guard off.
pub fn chained(
    segments: usize,
    frames: u32,
    change: impl FnOnce(&mut FollowThroughSettings),
) -> Config {
    let mut chain = FollowThroughSettings::new("j0", format!("j{segments}"), frames);
    chain.use_direction_change_guard = false;
    change(&mut chain);
    let mut config = Config::default();
    config.follow_through.push(chain);
    config
}

/// One character whose root and pose a test pushes.
pub struct Puppet {
    pub crowd: Crowd,
    pub id: CharacterId,
    pub root: Root,
    pub local: Vec<Transform>,
    pub log: Log,
}

impl Puppet {
    /// It has taken its first step, at rest.
    pub fn new(skeleton: &Skeleton, config: &Config) -> Self {
        Self::scaled(skeleton, config, 1.0)
    }

    pub fn scaled(skeleton: &Skeleton, config: &Config, scale: f32) -> Self {
        let rig = Rig::new(skeleton.clone(), Vec::new()).unwrap();
        let mut crowd = Crowd::new(&rig, config, 1).unwrap();
        let id = crowd.spawn(Spawn::at(Root::IDENTITY).scale(scale)).unwrap();
        let (local, log) = (rest_pose(skeleton), Log::default());
        let mut puppet = Self { crowd, id, root: Root::IDENTITY, local, log };
        puppet.step();
        puppet
    }

    pub fn step(&mut self) -> Flags {
        self.crowd.set_root(self.id, self.root).unwrap();
        self.crowd.set_local_pose(self.id, &self.local).unwrap();
        self.crowd.step();
        self.log.note(&self.crowd);
        self.crowd.frame().unwrap().flags()[0]
    }

    /// Moves the root by `travel` in each of `steps` steps, and returns the last one's flags.
    pub fn walk(&mut self, travel: [f64; 3], steps: usize) -> Flags {
        let step = |_| {
            self.root.position =
                std::array::from_fn(|axis| self.root.position[axis] + travel[axis]);
            self.step()
        };
        (0..steps).map(step).reduce(|_, last| last).unwrap()
    }

    /// Steps for `seconds`. Before each step, `act` is told the time since the call at its end.
    pub fn perform(&mut self, seconds: f64, mut act: impl FnMut(&mut Self, f64)) {
        let rate = self.crowd.config().simulation.fixed_rate_hz;
        for step in 1..=(seconds * rate).round() as u32 {
            act(self, f64::from(step) / rate);
            self.step();
        }
    }

    pub fn pose(&self) -> &[Transform] {
        self.crowd.pose(self.id).unwrap()
    }

    /// The vector from joint `index` to the next.
    pub fn segment(&self, index: usize) -> Vec3 {
        position(&self.pose()[index + 1]) - position(&self.pose()[index])
    }
}

/// A config from lines of TOML, of which later ones replace earlier ones with the same key.
pub fn configured(layers: &[&str]) -> Config {
    Config::from_toml(&layered(layers)).unwrap()
}

pub fn layered(layers: &[&str]) -> String {
    let lines = layers.iter().flat_map(|layer| layer.split(['\n', ';'])).map(str::trim);
    let by_key: std::collections::BTreeMap<_, _> =
        lines.filter_map(|line| Some((line.split_once('=')?.0.trim(), line))).collect();
    Vec::from_iter(by_key.into_values()).join("\n")
}

/// Straight lines through `(time, value)` keys.
pub fn keyed(time: f64, keys: &[(f64, f64)]) -> f64 {
    Curve(keys.iter().map(|&(time, value)| [time, value]).collect()).at(time)
}

/// The same, easing in and out of each key.
pub fn eased(time: f64, keys: &[(f64, f64)]) -> f64 {
    let ease = |[(start, from), (end, to)]: &[(f64, f64); 2]| {
        let share = ((time - start) / (end - start)).clamp(0.0, 1.0);
        (to - from) * (1.0 - (share * std::f64::consts::PI).cos()) / 2.0
    };
    keys[0].1 + keys.array_windows().map(ease).sum::<f64>()
}

/// Puts `table.` before each of the assignments in `changes`.
pub fn within(table: &str, changes: &str) -> String {
    let changes = changes.split([';', '\n']).filter(|change| change.contains('='));
    Vec::from_iter(changes.map(|change| format!("{table}.{}", change.trim()))).join("\n")
}

/// One entry of a list of tables, from assignments of which later ones replace earlier ones.
pub fn entry(layers: &[&str]) -> String {
    format!("{{ {} }}", layered(layers).replace('\n', ", "))
}

/// A clip's own motion in world space, with nothing added.
pub fn plain(rig: &Rig, clip: usize, rate: f64) -> Baked {
    afterswing::bake(rig, clip, &Config::default(), &BakeOptions::at_rate(rate)).unwrap()
}

/// The world positions that a crowd shows at `time`, for a clip that starts at the origin.
pub fn played(rig: &Rig, clip: usize, time: f64) -> Vec<Vec3> {
    let mut crowd = Crowd::new(rig, &Config::default(), 1).unwrap();
    let play = afterswing::Play::clip(clip).once().speed(time * 60.0);
    let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(play)).unwrap();
    crowd.step();
    let root = crowd.root(id).unwrap();
    let (at, turn) = (
        glam::DVec3::from(root.position).as_vec3(),
        glam::DQuat::from_array(root.rotation).as_quat(),
    );
    crowd.pose(id).unwrap().iter().map(|joint| at + turn * position(joint)).collect()
}
