//! Reads a body's place on the ground, and its heading, from its pose.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::Skeleton;
use super::anatomy::Anatomy;
use crate::math::DTransform;

/// A sideways axis with less than this much of its length level says less and less about heading.
const LEVEL_ENOUGH: f64 = 0.3;

/// Which joints tell where a skeleton is and which way it faces.
#[derive(Debug)]
pub(crate) struct Facing {
    /// The joint whose travel is the body's.
    pub pelvis: usize,
    /// The left and right hip, unless the forward axis was stated.
    pub hips: Option<[usize; 2]>,
    /// The feet and toes, or every joint if none is called a foot.
    pub feet: Vec<usize>,
    /// The body's left, in the pelvis's own axes.
    left: DVec3,
}

impl Facing {
    pub fn of(skeleton: &Skeleton) -> Self {
        let rest = skeleton.rest_pose();
        let anatomy = Anatomy::of(skeleton);
        let hips = anatomy.hips();
        let hips = hips.filter(|&[left, right]| rest[left].position != rest[right].position);
        let shared_ancestor = hips.and_then(|[left, right]| {
            skeleton.lineage(left).find(|&joint| skeleton.chain(joint, right).is_some())
        });
        let pelvis = shared_ancestor.or_else(|| anatomy.pelvis()).unwrap_or(0);
        let forward = skeleton.stated_forward();
        let left = rest[pelvis].rotation.conjugate() * DVec3::Y.cross(forward.unwrap_or(DVec3::Z));
        let feet = Some(anatomy.feet()).filter(|feet| !feet.is_empty());
        let feet = feet.unwrap_or_else(|| (0..skeleton.len()).collect());
        Self { pelvis, feet, hips: hips.filter(|_| forward.is_none()), left }
    }

    /// The same feet, with one joint's own travel and yaw for the body's.
    pub fn of_joint(skeleton: &Skeleton, joint: usize) -> Self {
        let left = DVec3::Y.cross(skeleton.stated_forward().unwrap_or(DVec3::Z));
        let left = skeleton.rest_pose()[joint].rotation.conjugate() * left;
        Self { pelvis: joint, hips: None, left, ..Self::of(skeleton) }
    }

    /// The heading of a world-space pose in radians, within half a turn of the one `before`.
    pub fn heading(&self, pose: impl Fn(usize) -> DTransform, before: Option<f64>) -> f64 {
        let left = match self.hips {
            Some([left, right]) => (pose(left).position - pose(right).position).normalize_or_zero(),
            None => pose(self.pelvis).rotation * self.left,
        };
        let heading = libm::atan2(-left.z, left.x);
        let Some(before) = before else { return heading };
        // A body that lies on its side keeps the heading it had.
        let certainty = (left.with_y(0.0).length() / LEVEL_ENOUGH).min(1.0);
        before + ((heading - before + PI).rem_euclid(TAU) - PI) * certainty * certainty
    }
}
