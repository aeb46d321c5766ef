//! Turns parent-relative transforms into root-relative ones.

use crate::lanes::{Column, Isa, LaneSet, Simd, dispatch};
use crate::math::{Quat, Transform, TransformColumn, Vec3};

/// A joint's place in the hierarchy, and the parts of it that no clip animates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Joint {
    /// This joint's index in the pose.
    pub index: u16,
    /// Its parent's index.
    pub parent: Option<u16>,
    /// The local position, if it is constant; otherwise the pose holds it.
    pub position: Option<[f32; 3]>,
    /// The local scale, likewise.
    pub scale: Option<f32>,
    /// The local rotation, likewise.
    pub rotation: Option<[f32; 4]>,
}

impl Joint {
    #[inline(always)]
    fn local<S: Simd>(&self, simd: S, pose: &[TransformColumn]) -> Transform<S> {
        let sampled = &pose[usize::from(self.index)];
        Transform {
            position: match self.position {
                Some(position) => Vec3::splat(simd, position),
                None => sampled.position.load(simd),
            },
            scale: match self.scale {
                Some(scale) => simd.splat(scale),
                None => sampled.scale.load(simd),
            },
            rotation: match self.rotation {
                Some(rotation) => Quat::splat(simd, rotation),
                None => sampled.rotation.load(simd),
            },
        }
    }
}

/// Writes the constant parts into a local pose, for stages that need all of it.
pub struct FillConstants<'a> {
    /// Every joint.
    pub joints: &'a [Joint],
    /// The local pose.
    pub pose: &'a mut [TransformColumn],
}

impl FillConstants<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| {
            for joint in self.joints {
                let local = joint.local(simd, self.pose);
                self.pose[usize::from(joint.index)].store(local);
            }
        });
    }
}

/// Converts a local pose to model space in place, normalising its rotations on the way.
pub struct ModelSpace<'a> {
    /// Every joint, parents first. Breadth-first order lets the CPU overlap the branches.
    pub joints: &'a [Joint],
    /// Each character's scale.
    pub scale: &'a Column,
    /// Local on entry, model space on return.
    pub pose: &'a mut [TransformColumn],
}

impl ModelSpace<'_> {
    /// Runs the kernel, and returns the lanes whose pose is not finite.
    pub fn run(self, isa: Isa) -> LaneSet {
        dispatch!(isa, |simd| self.convert(simd))
    }

    #[inline(always)]
    fn convert<S: Simd>(self, simd: S) -> LaneSet {
        let scale = self.scale.load(simd);
        let mut checksum = simd.splat(0.0);
        for joint in self.joints {
            let mut local = joint.local(simd, self.pose);
            local.rotation = local.rotation.normalize();
            let model = match joint.parent {
                Some(parent) => self.pose[usize::from(parent)].load(simd) * local,
                None => Transform {
                    position: local.position * scale,
                    scale: local.scale * scale,
                    rotation: local.rotation,
                },
            };
            // Squaring also catches what is finite now, and would overflow in a later stage.
            checksum = checksum + (model.position.length_squared() + model.scale * model.scale);
            self.pose[usize::from(joint.index)].store(model);
        }
        checksum.non_finite().lanes()
    }
}
