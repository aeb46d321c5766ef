//! Blends layers over a local pose, each lane through a mask of its own.

use crate::lanes::{Column, F32, Isa, LANES, LaneSet, Simd, dispatch};
use crate::math::{TINY, TransformColumn};
use crate::model_space::Joint;

/// How much of one layer each lane shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cover {
    weight: Column,
    /// The masks that are in use, each with its lanes.
    groups: [(usize, LaneSet); LANES],
    count: usize,
}

impl Cover {
    /// Gives a lane a weight, and the index of a mask.
    #[inline]
    pub fn set(&mut self, lane: usize, weight: f32, mask: usize) {
        self.weight.0[lane] = weight;
        let known = self.groups[..self.count].iter().position(|group| group.0 == mask);
        let group = &mut self.groups[known.unwrap_or(self.count)];
        self.count += usize::from(known.is_none());
        group.0 = mask;
        group.1.insert_if(lane, true);
    }

    /// Whether no lane has been given a weight.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, masks: &[Vec<f32>], joint: usize) -> F32<S> {
        let mut masked = simd.splat(0.0);
        for &(mask, lanes) in &self.groups[..self.count] {
            masked = lanes.load(simd).pick(masks[mask][joint], masked);
        }
        masked * self.weight.load(simd)
    }
}

/// Blends one layer in. Where its weight is 0, the pose keeps its bits.
pub struct Overlay<'a> {
    /// Every joint, with the parts that no clip animates.
    pub joints: &'a [Joint],
    /// Each mask's weight for each joint.
    pub masks: &'a [Vec<f32>],
    /// This layer, and then those that are still to come. Their weights sum to at most 1.
    pub covers: &'a [Cover],
    /// Lanes in which either pose is the caller's, so that even those parts may differ. If there
    /// are any, both poses hold every part.
    pub whole: LaneSet,
    /// The layer's local pose.
    pub layer: &'a [TransformColumn],
    /// The local pose to change. Rotations come out unnormalised.
    pub pose: &'a mut [TransformColumn],
}

impl Overlay<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| self.blend(simd));
    }

    #[inline(always)]
    fn blend<S: Simd>(self, simd: S) {
        let Some((own, later)) = self.covers.split_first() else { return };
        for joint in self.joints {
            let index = usize::from(joint.index);
            let weight = own.at(simd, self.masks, index);
            let shown = weight.gt(0.0).lanes();
            if !shown.any() {
                continue;
            }
            // Later layers take their share out of this one's too.
            let mut left = simd.splat(1.0);
            for cover in later {
                left = left - cover.at(simd, self.masks, index);
            }
            let share = weight / left.max(weight).max(TINY);
            let (pose, layer) = (&mut self.pose[index], &self.layer[index]);
            let lanes = |is_constant: bool| if is_constant { shown & self.whole } else { shown };

            let changed = lanes(joint.position.is_some());
            if changed.any() {
                let own = pose.position.load(simd);
                let mixed = own.lerp(layer.position.load(simd), share);
                pose.position.store(changed.load(simd).select(mixed, own));
            }
            let changed = lanes(joint.scale.is_some());
            if changed.any() {
                let own = pose.scale.load(simd);
                let mixed = own.lerp(layer.scale.load(simd), share);
                pose.scale.store(changed.load(simd).select(mixed, own));
            }
            let changed = lanes(joint.rotation.is_some());
            if changed.any() {
                let own = pose.rotation.load(simd);
                let mixed = own.lerp(layer.rotation.load(simd), share);
                pose.rotation.store(changed.load(simd).select(mixed, own));
            }
        }
    }
}
