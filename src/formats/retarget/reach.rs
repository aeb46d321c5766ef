//! Moves a foot by turning its leg, without straying far from the source's pose.

use glam::{DQuat, DVec3};

use super::figure::Figure;
use super::geometry::{angle, arc, between, fade};
use super::humanoid::Limb;
use crate::math::{DTransform, slerp, turn_about};

/// The most degrees by which a thigh or a shin turns.
const MAX_TURN: f64 = 9.5;
/// A knee that changes its leg's length by less than this share, for each radian, is damped. An
/// exact solution would snap as the leg straightens.
const DAMPING: f64 = 0.06;
/// The slopes of a leg, as sines, between which what it cannot reach becomes an error of height
/// alone, so that the foot does not slide.
const STEEP: [f64; 2] = [0.3, 0.6];
const BISECTIONS: usize = 12;

/// Moves the ankle toward a world-space `offset`, and keeps the foot's world rotation. `world` is
/// `locals` composed, and is out of date for this leg afterwards.
pub(super) fn move_foot(
    target: &Figure,
    leg: Limb,
    offset: DVec3,
    world: &[DTransform],
    locals: &mut [DTransform],
) {
    let bones = leg.bones().map(|[from, to]| between(world, from, to));
    let [thigh, shin] = turns(bones, bones[0] + bones[1] + offset);
    let steps = [
        (leg.top, DQuat::IDENTITY, thigh),
        (leg.middle, thigh, shin),
        (leg.end, shin, DQuat::IDENTITY),
    ];
    for (joint, turn_above, turn) in steps {
        let above = target.parent(joint).map_or(DQuat::IDENTITY, |it| world[it].rotation);
        let rotation = (turn_above * above).conjugate() * turn * world[joint].rotation;
        locals[joint].rotation = rotation.normalize();
    }
}

/// The world-space turns of the thigh and the shin that take the ankle toward `goal`, from the hip.
fn turns(bones: [DVec3; 2], goal: DVec3) -> [DQuat; 2] {
    let largest_turn = |turns: [DQuat; 2]| {
        angle(bones[0], turns[0] * bones[0]).max(angle(bones[1], turns[1] * bones[1]))
    };
    let limit = MAX_TURN.to_radians();
    let bend = knee_change(bones, goal.length());
    let whole = bent_and_swung(bones, goal, bend);
    if largest_turn(whole) <= limit {
        return whole;
    }
    // The knee gives way first, since its share only mends the foot's height.
    let swung = bent_and_swung(bones, goal, 0.0);
    if largest_turn(swung) >= limit {
        return swung.map(|turn| slerp(DQuat::IDENTITY, turn, limit / largest_turn(swung)));
    }
    let mut within = 0.0;
    let mut beyond = bend;
    for _ in 0..BISECTIONS {
        let middle = (within + beyond) / 2.0;
        if largest_turn(bent_and_swung(bones, goal, middle)) <= limit {
            within = middle;
        } else {
            beyond = middle;
        }
    }
    bent_and_swung(bones, goal, within)
}

/// The radians by which the knee bends further, to bring the leg near a length of `wanted`.
fn knee_change([thigh, shin]: [DVec3; 2], wanted: f64) -> f64 {
    let length = (thigh + shin).length();
    let slope = -thigh.cross(shin).length() / length;
    let damping = DAMPING * (thigh.length() + shin.length());
    let change = slope * (wanted - length) / (slope * slope + damping * damping);
    // A knee must not straighten past straight.
    if change.is_finite() { change.max(-0.75 * angle(thigh, shin)) } else { 0.0 }
}

/// Bends the knee by a further `bend` radians, and swings the whole leg toward `goal`.
fn bent_and_swung([thigh, shin]: [DVec3; 2], goal: DVec3, bend: f64) -> [DQuat; 2] {
    let knee = thigh.cross(shin).try_normalize().map_or(DQuat::IDENTITY, |it| turn_about(it, bend));
    let leg = thigh + knee * shin;
    let along_goal = goal.normalize_or_zero() * leg.length();
    let drop = (leg.length_squared() - goal.with_y(0.0).length_squared()).max(0.0).sqrt();
    let over_goal = goal.with_y(-drop);
    let swing = arc(leg, over_goal.lerp(along_goal, fade(-goal.normalize_or_zero().y, STEEP)));
    [swing, swing * knee]
}
