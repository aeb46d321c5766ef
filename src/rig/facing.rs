//! Reads a body's place on the ground, and its heading, from its pose.

use glam::DVec3;

use super::Skeleton;
use super::anatomy::Anatomy;
use crate::math::DTransform;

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
    /// The body's up in those axes, unless named feet tell it.
    up: Option<DVec3>,
}

impl Facing {
    pub fn of(skeleton: &Skeleton) -> Self {
        let rest = skeleton.rest_pose();
        let anatomy = Anatomy::of(skeleton);
        let hips = anatomy.hips();
        let hips = hips.filter(|&[left, right]| rest[left].position != rest[right].position);
        let shared_ancestor = hips.and_then(|hips| skeleton.common_ancestor(&hips));
        // On a rig whose legs hang loose, their ancestor does not travel.
        let found = skeleton.bone_names().iter().find(|(bone, _)| bone == "hips").map(|it| it.1);
        let pelvis = found.or(shared_ancestor).or_else(|| anatomy.pelvis()).unwrap_or(0);
        let forward = skeleton.stated_forward();
        let left = rest[pelvis].rotation.conjugate() * DVec3::Y.cross(forward.unwrap_or(DVec3::Z));
        let feet = Some(anatomy.feet()).filter(|feet| !feet.is_empty());
        let up = feet.is_none().then(|| rest[pelvis].rotation.conjugate() * DVec3::Y);
        let feet = feet.unwrap_or_else(|| (0..skeleton.len()).collect());
        Self { pelvis, feet, hips: hips.filter(|_| forward.is_none()), left, up }
    }

    /// The same feet, with one joint's own travel and yaw for the body's.
    pub fn of_joint(skeleton: &Skeleton, joint: usize) -> Self {
        let left = DVec3::Y.cross(skeleton.stated_forward().unwrap_or(DVec3::Z));
        let undo = skeleton.rest_pose()[joint].rotation.conjugate();
        let up = Some(undo * DVec3::Y);
        Self { pelvis: joint, hips: None, left: undo * left, up, ..Self::of(skeleton) }
    }

    /// Whether `joint` is an ancestor of the pelvis, as a dummy root is.
    pub fn is_above_pelvis(&self, skeleton: &Skeleton, joint: usize) -> bool {
        skeleton.lineage(self.pelvis).skip(1).any(|above| above == joint)
    }

    /// The direction of the body's left in a world-space pose.
    pub fn left(&self, pose: impl Fn(usize) -> DTransform) -> DVec3 {
        match self.hips {
            Some([left, right]) => (pose(left).position - pose(right).position).normalize_or_zero(),
            None => pose(self.pelvis).rotation * self.left,
        }
    }

    /// The direction from the body's feet to its pelvis in a world-space pose.
    pub fn up(&self, pose: impl Fn(usize) -> DTransform) -> DVec3 {
        let pelvis = pose(self.pelvis);
        if let Some(up) = self.up {
            return pelvis.rotation * up;
        }
        let legs = self.feet.iter().map(|&foot| pelvis.position - pose(foot).position);
        legs.sum::<DVec3>().normalize_or_zero()
    }
}
