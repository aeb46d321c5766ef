//! Rotations between directions. No direction needs to be of unit length.

use glam::{DQuat, DVec3};

use crate::math::{DTransform, turn_about};

/// The shortest turn from one direction to another, or none if either has no length.
pub(super) fn arc(from: DVec3, to: DVec3) -> DQuat {
    match (from.try_normalize(), to.try_normalize()) {
        (Some(from), Some(to)) => DQuat::from_rotation_arc(from, to),
        _ => DQuat::IDENTITY,
    }
}

/// The angle between two directions, in radians.
pub(super) fn angle(one: DVec3, other: DVec3) -> f64 {
    libm::atan2(one.cross(other).length(), one.dot(other))
}

/// The angle between two rotations, in radians.
pub(super) fn angle_apart(one: DQuat, other: DQuat) -> f64 {
    let turn = one.conjugate() * other;
    2.0 * libm::atan2(turn.xyz().length(), turn.w.abs())
}

/// The angle about `axis`, in radians, that takes `from` nearest to `to`.
pub(super) fn twist(axis: DVec3, from: DVec3, to: DVec3) -> f64 {
    let axis = axis.normalize_or_zero();
    let from = from - axis * from.dot(axis);
    libm::atan2(from.cross(to).dot(axis), from.dot(to))
}

/// The turn that takes the first of `from` to the first of `to`, and the second as near to the
/// second as that allows.
pub(super) fn align(from: [DVec3; 2], to: [DVec3; 2]) -> DQuat {
    let swing = arc(from[0], to[0]);
    let roll = twist(to[0], swing * from[1], to[1]);
    (turn_about(to[0].normalize_or(DVec3::Y), roll) * swing).normalize()
}

/// The vector from one joint of a world-space pose to another.
pub(super) fn between(pose: &[DTransform], from: usize, to: usize) -> DVec3 {
    pose[to].position - pose[from].position
}

/// The same vector, in the axes of the joint `from`.
pub(super) fn in_own_axes(pose: &[DTransform], from: usize, to: usize) -> DVec3 {
    pose[from].rotation.conjugate() * between(pose, from, to)
}

/// The mean position of some joints of a world-space pose.
pub(super) fn centre(pose: &[DTransform], joints: &[usize]) -> DVec3 {
    joints.iter().map(|&joint| pose[joint].position).sum::<DVec3>() / joints.len() as f64
}

/// The value that `share` of `values` are below.
pub(super) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get((share * values.len() as f64) as usize).copied()
}

/// 1 up to `full`, 0 from `none` on, and smooth in between.
pub(super) fn fade(value: f64, [full, none]: [f64; 2]) -> f64 {
    1.0 - crate::math::smoothstep((value - full) / (none - full))
}
