//! Finds the yaw that lines a clip's travel up with the root's.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Column, Isa, LaneSet, Simd, dispatch};
use crate::math::{Vec3, Vec3Column, trig};
use crate::root::RootStep;

/// An angle that is meant to be on the threshold may be found this far past it, in radians.
const SLACK: f32 = 1e-5;
/// Less yaw than this is the rounding of a root that follows its clip, in radians.
const NEGLIGIBLE: f32 = 1e-4;

/// When and how fast a pose is warped.
#[derive(Clone, Copy, Debug)]
pub struct WarpLimits {
    /// Steps per second.
    pub rate: f32,
    /// Radians beyond which the target is 0.
    pub threshold: f32,
    /// The share of the way to the target that one step covers.
    pub share: f32,
    /// Metres a second below which a velocity has no direction.
    pub min_speed: f32,
}

/// What a block's characters bring to the warp, and take back. Angles run from +Z toward +X.
#[derive(Clone, Copy, Debug, Default)]
pub struct WarpInput {
    /// The animation's velocity, in model axes.
    pub animated: Vec3Column,
    /// In the lanes of `has_locomotion`: the wanted velocity in model axes, in place of the root's.
    pub locomotion: Vec3Column,
    /// Lanes that do not use the root's velocity.
    pub has_locomotion: LaneSet,
}

/// Each lane's yaw, in radians from +Z toward +X.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Yaw {
    /// The smoothed yaw.
    pub applied: Column,
    /// The yaw that it follows.
    pub target: Column,
}

crate::state!(Yaw { applied, target });

/// Moves each lane's yaw toward its target.
pub struct WarpAngle<'a> {
    /// The limits.
    pub limits: &'a WarpLimits,
    /// The roots' motion.
    pub root: &'a RootStep,
    /// The velocities to compare.
    pub input: &'a WarpInput,
    /// State.
    pub yaw: &'a mut Yaw,
}

impl WarpAngle<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| self.track(simd));
    }

    #[inline(always)]
    fn track<S: Simd>(self, simd: S) {
        let Self { limits, root, input, yaw } = self;
        let measured = root.previous_rotation.load(simd).inverse() * root.travel.load(simd);
        let given = input.has_locomotion.load(simd);
        let wanted = level(given.select(input.locomotion.load(simd), measured * limits.rate));
        let animated = level(input.animated.load(simd));

        let angle = trig::atan2(animated.cross(wanted).y, animated.dot(wanted));
        let moves = wanted.length().min(animated.length()).ge(limits.min_speed);
        let warps = moves & angle.abs().le(limits.threshold + SLACK) & angle.abs().gt(NEGLIGIBLE);
        let target = warps.keep(angle);
        let applied = yaw.applied.load(simd);
        let applied = (applied + (target - applied).wrap_angle() * limits.share).wrap_angle();
        yaw.applied.store((!warps & applied.abs().lt(NEGLIGIBLE)).pick(0.0, applied));
        yaw.target.store(target);
    }
}

#[inline(always)]
fn level<S: Simd>(vector: Vec3<S>) -> Vec3<S> {
    Vec3 { y: vector.y.simd.splat(0.0), ..vector }
}
