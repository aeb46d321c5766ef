//! Rotations for bare positions, and frames for their gaps.

use glam::{DQuat, DVec3};

use super::order::{Basis, JointOrder};
use crate::error::require;
use crate::formats::keyed::Space;
use crate::formats::space::origin_for;
use crate::math::DTransform;
use crate::{Clip, Result, Transform};

/// Each joint turns as little as it takes to follow the bone to its first child.
pub(super) fn clip(
    name: &str,
    fps: f64,
    mut points: Vec<DVec3>,
    order: &JointOrder,
    space: Space,
) -> Result<Clip> {
    let joints = order.len();
    for point in &mut points {
        *point = DVec3::from(space.up.convert(point.to_array())) * space.metres;
    }
    let first_child = |joint: usize| {
        (0..joints).find(|&it| order.basis != Basis::Boneless && order.parents[it] == Some(joint))
    };
    let children = Vec::from_iter((0..joints).map(first_child));
    let origin = origin_for(points[0]);
    let mut bones = vec![(None, DQuat::IDENTITY); joints];
    let mut transforms = Vec::with_capacity(points.len());
    for frame in points.chunks(joints) {
        for (joint, child) in children.iter().enumerate() {
            let above = order.parents[joint].map(|it| DTransform::rigid(frame[it], bones[it].1));
            let above = above.unwrap_or(DTransform::rigid(origin, DQuat::IDENTITY));
            let (before, rotation) = &mut bones[joint];
            match child.map(|child| (frame[child] - frame[joint]).try_normalize()) {
                Some(Some(now)) => {
                    let turn = DQuat::from_rotation_arc(before.replace(now).unwrap_or(now), now);
                    *rotation = (turn * *rotation).normalize();
                }
                Some(None) => (),
                None => *rotation = above.rotation,
            }
            transforms.push(Transform::narrow(
                above.inverse() * DTransform::rigid(frame[joint], *rotation),
            ));
        }
    }
    Ok(Clip::new(name, fps, joints, transforms)?.measured_from(origin))
}

/// Bridges the frames in which a joint is not finite with straight lines.
pub(super) fn fill_gaps(points: &mut [DVec3], joint: usize, joints: usize) -> Result<()> {
    let frames = points.len() / joints;
    let at = |frame: usize| frame * joints + joint;
    let known = Vec::from_iter((0..frames).filter(|&frame| points[at(frame)].is_finite()));
    require!(!known.is_empty(), "joint {joint} is not finite in any frame");
    if known.len() == frames {
        return Ok(());
    }
    for frame in 0..frames {
        let Err(next) = known.binary_search(&frame) else { continue };
        let from = known[next.saturating_sub(1)];
        let to = known[next.min(known.len() - 1)];
        let share = if from == to { 0.0 } else { (frame - from) as f64 / (to - from) as f64 };
        points[at(frame)] = points[at(from)] + (points[at(to)] - points[at(from)]) * share;
    }
    Ok(())
}
