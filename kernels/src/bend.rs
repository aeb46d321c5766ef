//! Spreads one angle over several joints of a model-space pose.

use crate::follow_through::Change;
use crate::lanes::{Column, Isa, Simd, dispatch};
use crate::math::{Quat, TransformColumn, Vec3, trig};

/// A joint that turns, and the joints that move with it.
#[derive(Clone, Debug)]
pub struct Pivot {
    /// Its index in the pose.
    pub joint: usize,
    /// The nearest pivot above it, which comes earlier.
    pub parent: Option<usize>,
    /// The share of the angle by which it ends up turned, 0 to 1.
    pub share: f32,
    /// Itself, and its descendants down to the next pivots.
    pub joints: Vec<usize>,
}

/// Turns each pivot about one axis of model space. Lanes whose angle is 0 keep their bits.
pub struct Bend<'a> {
    /// Parents first.
    pub pivots: &'a [Pivot],
    /// A unit vector.
    pub axis: [f32; 3],
    /// Radians, from -π to π.
    pub angle: &'a Column,
    /// Scratch: one for each pivot.
    pub changes: &'a mut [Change],
    /// The pose, in model space.
    pub pose: &'a mut [TransformColumn],
}

impl Bend<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| self.bend(simd));
    }

    #[inline(always)]
    fn bend<S: Simd>(self, simd: S) {
        let Self { pivots, changes, pose, .. } = self;
        let (angle, axis) = (self.angle.load(simd), Vec3::splat(simd, self.axis));
        let bends = angle.abs().gt(0.0);
        if !bends.any() {
            return;
        }
        for (index, pivot) in pivots.iter().enumerate() {
            let mut shift = Vec3::zero(simd);
            if let Some(parent) = pivot.parent {
                let origin = pose[pivots[parent].joint].position.load(simd);
                let arm = pose[pivot.joint].position.load(simd) - origin;
                let above = &changes[parent];
                shift = above.shift.load(simd) + above.turn.load(simd).displace(arm);
            }
            let (sin, cos) = trig::sin_cos(angle * (0.5 * pivot.share));
            changes[index].set(Quat { xyz: axis * sin, w: cos }, shift);
        }
        for (pivot, change) in pivots.iter().zip(changes) {
            let (turn, shift) = (change.turn.load(simd), change.shift.load(simd));
            let origin = pose[pivot.joint].position.load(simd);
            for &joint in &pivot.joints {
                let joint = &mut pose[joint];
                let (position, rotation) = (joint.position.load(simd), joint.rotation.load(simd));
                let moved = position + (shift + turn.displace(position - origin));
                joint.position.store(bends.select(moved, position));
                joint.rotation.store(bends.select(turn * rotation, rotation));
            }
        }
    }
}
