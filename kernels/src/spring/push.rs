//! A hit: velocity that a chain gets from outside.

use super::{Mass, Model, Tuning};
use crate::lanes::{Isa, LaneSet, Simd, dispatch};
use crate::math::{TransformColumn, Vec3Column};
use crate::root_axes::RootAxes;

/// Adds velocity to a spring chain, ahead of its step.
pub struct Push<'a> {
    /// The chain's constants.
    pub tuning: &'a Tuning,
    /// The lanes that are hit.
    pub lanes: LaneSet,
    /// What the chain's last end gains, in world axes and metres a second.
    pub velocity: &'a Vec3Column,
    /// The roots' axes.
    pub axes: &'a RootAxes,
    /// The pose that the chain is solved from.
    pub base: &'a [TransformColumn],
    /// State: for each segment.
    pub masses: &'a mut [Mass],
}

impl Push<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| self.push(simd));
    }

    /// Each end gains in proportion to its place, so that the chain swings about its anchor.
    #[inline(always)]
    fn push<S: Simd>(self, simd: S) {
        let mut velocity = self.velocity.load(simd);
        if let Model::Pendulums { centre: Some(centre), .. } = self.tuning.model {
            let in_model = self.axes.to_model(velocity);
            velocity = self.base[centre].rotation.load(simd).inverse() * in_model;
        }
        let segments = self.masses.len() as f32;
        for (index, mass) in self.masses.iter_mut().enumerate() {
            let pushed = mass.velocity.load(simd) + velocity * ((index + 1) as f32 / segments);
            mass.velocity.store_in(self.lanes.load(simd), pushed);
        }
    }
}
