//! How fast a root turns, which all of a character's regions share.
//!
//! The root turns with the hips, and the hips drive a strike. Without their turning, a hook would
//! seem no faster than its wind-up.

use crate::lanes::{Column, Isa, LaneSet, Simd, dispatch_in_parts};
use crate::root::RootStep;

/// Folds one step into the average of the roots' turning about the model's Y.
pub struct Turning<'a> {
    /// Steps per second.
    pub rate: f32,
    /// The share of a new sample that enters the average.
    pub smoothing: f32,
    /// The roots' motion.
    pub root: &'a RootStep,
    /// Lanes that forget their average.
    pub reset: LaneSet,
    /// State: the average, in radians a second.
    pub turn_rate: &'a mut Column,
}

impl Turning<'_> {
    /// Runs the kernel.
    pub fn run(mut self, isa: Isa) {
        dispatch_in_parts!(isa, |simd| self.smooth(simd))
    }

    #[inline(always)]
    fn smooth<S: Simd>(&mut self, simd: S) {
        let root = self.root;
        let turn = root.previous_rotation.load(simd).inverse() * root.rotation.load(simd);
        // 2 y w is the sine of the angle, whichever sign the rotations have.
        let sample = turn.xyz.y * turn.w * (2.0 * self.rate);
        self.turn_rate.store(self.turn_rate.load(simd).lerp(sample, self.smoothing).settle());
        if self.reset.touches(simd) {
            self.turn_rate.store_in(self.reset.load(simd), 0.0);
        }
    }
}
