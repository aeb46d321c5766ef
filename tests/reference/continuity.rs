//! Teleports, pose cuts and prediction errors.

use glam::{Quat, Vec3};

use super::{Character, Hints, Model, angle};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub teleported: bool,
    pub pose_cut: bool,
    pub reset: bool,
    pub suppressed: bool,
}

pub struct Continuity {
    /// Each watched joint's move and turn through the world in the last step.
    steps: Vec<(Vec3, Quat)>,
    /// The largest of those, unless the last step was a reset.
    largest: Option<(f32, f32)>,
}

impl Continuity {
    pub fn new(watched: usize) -> Self {
        Self { steps: vec![(Vec3::ZERO, Quat::IDENTITY); watched], largest: None }
    }
}

pub fn judge(model: &Model, character: &mut Character, hints: Hints) -> Outcome {
    let Character { now, before, continuity, scale, .. } = character;
    let settings = &model.config.simulation;
    let [mut moved, mut distance, mut miss] = [0f32; 3];
    let [mut turned, mut rotation, mut miss_angle] = [Quat::IDENTITY; 3];
    let wider =
        |a: Quat, b: Quat| if b.xyz().length_squared() > a.xyz().length_squared() { b } else { a };
    for (&joint, last) in model.watched.iter().zip(&mut continuity.steps) {
        let (is, was) = (now.pose[joint], before.pose[joint]);
        moved = moved.max(is.position.distance(was.position));
        turned = wider(turned, is.rotation * was.rotation.inverse());
        let step = (now.root.to_world(is.position) - before.root.to_world(was.position)).as_vec3();
        let turn = now.root.turn() * is.rotation * (before.root.turn() * was.rotation).inverse();
        distance = distance.max(step.length());
        rotation = wider(rotation, turn);
        miss = miss.max(step.distance(last.0));
        miss_angle = wider(miss_angle, turn * last.1.inverse());
        *last = (step, turn);
    }
    let [turned, rotation, miss_angle] = [turned, rotation, miss_angle].map(angle);

    let pose_distance = (model.radius * *scale * settings.pose_distance_threshold_ratio as f32)
        .max(settings.minimum_pose_distance_threshold as f32);
    let pose_angle = settings.pose_rotation_threshold.to_radians() as f32;
    let mispredicted = |share: f64| {
        let far = (pose_distance * share as f32).max(0.025);
        let wide = (pose_angle * share as f32).max(5f32.to_radians());
        continuity.largest.is_some_and(|(last_distance, last_rotation)| {
            (miss > far && distance - last_distance >= far / 4.0)
                || (miss_angle > wide && rotation - last_rotation >= wide / 4.0)
        })
    };
    let suppress_share = settings.source_motion_prediction_threshold_scale;
    let reset_share = settings.dynamic_history_cut_threshold_scale.max(suppress_share);

    let root_turn = angle(now.root.turn() * before.root.turn().inverse()).to_degrees();
    let teleported = !hints.fresh
        && (now.root.position.distance(before.root.position)
            > settings.component_teleport_distance_threshold
            || f64::from(root_turn) > settings.component_teleport_rotation_threshold);
    let pose_cut = !hints.fresh && (hints.cut || moved > pose_distance || turned > pose_angle);
    let acts = settings.reset_on_discontinuity;
    let reset = hints.fresh || (acts && (teleported || pose_cut || mispredicted(reset_share)));
    let suppressed = acts && !reset && mispredicted(suppress_share);
    continuity.largest = (!reset).then_some((distance, rotation));
    Outcome { teleported, pose_cut, reset, suppressed }
}
