//! Sudden losses and gains of speed over the ground.

use bytemuck::{Pod, Zeroable};

use super::{Cooldown, PulseLimits, Signal};
use crate::lanes::{Column, F32, Mask, Simd};
use crate::math::{Vec3, Vec3Column};

/// A smaller loss of speed in a step is rounding, in metres a second.
const SLOWING: f32 = 1e-3;

/// Metres a second, and steps.
#[derive(Clone, Copy, Debug)]
pub struct DropLimits {
    /// The speed lost in an episode.
    pub loss: PulseLimits,
    /// An episode ends after this many steps...
    pub window: f32,
    /// ...or this many without a new low...
    pub settle_steps: f32,
    /// ...or at this speed...
    pub stop_speed: f32,
    /// ...or when this much speed has come back.
    pub recovery: f32,
    /// After a signal, speed must rise by this much before the next episode.
    pub rearm: f32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DropState {
    /// The velocity over the ground when the episode began.
    pub from: Vec3Column,
    /// 0 outside an episode.
    steps: Column,
    lowest: Column,
    steps_since_lowest: Column,
    disarmed: Column,
    cooldown: Cooldown,
}

crate::state!(DropState { from, steps, lowest, steps_since_lowest, disarmed, cooldown });

impl DropState {
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        limits: &DropLimits,
        (speed, before): (F32<S>, Vec3<S>),
        restart: Mask<S>,
        signal: &mut Signal,
    ) {
        let simd = restart.simd;
        let steps = self.steps.load(simd);
        let lowest = self.lowest.load(simd);
        let disarmed = self.disarmed.load_mask(simd) & !restart & speed.lt(lowest + limits.rearm);
        let ongoing = steps.gt(0.0) & !restart;
        let begins = !ongoing & !disarmed & !restart & speed.lt(before.length() - SLOWING);
        let from = ongoing.select(self.from.load(simd), before);

        let new_low = begins | speed.lt(lowest - SLOWING);
        let lowest = (ongoing | disarmed).pick(lowest.min(speed), speed);
        let idle = (new_low | !ongoing).pick(0.0, self.steps_since_lowest.load(simd) + 1.0);
        let steps = (ongoing | begins).keep(ongoing.pick(steps, 0.0) + 1.0);
        let is_over = speed.le(limits.stop_speed)
            | (speed - lowest).gt(limits.recovery)
            | idle.ge(limits.settle_steps)
            | steps.ge(limits.window);
        let ends = steps.gt(0.0) & is_over;
        let loss = from.length() - lowest;
        let fires = self.cooldown.admit(
            ends & loss.ge(limits.loss.span.min),
            limits.loss.cooldown,
            restart,
        );
        signal.pulse(fires, limits.loss.span.magnitude(loss));

        self.from.store(from);
        self.steps.store(ends.pick(0.0, steps));
        self.lowest.store(lowest);
        self.steps_since_lowest.store(idle);
        self.disarmed.store_mask(disarmed | fires);
    }
}

/// Metres a second squared.
#[derive(Clone, Copy, Debug)]
pub struct BurstLimits {
    /// The gain of smoothed speed.
    pub gain: PulseLimits,
    /// The share of a new speed that enters the average.
    pub smoothing: f32,
    /// The gain must fall below this before the next burst.
    pub release: f32,
    /// The gain has peaked when a step multiplies it by less than this.
    pub growth: f32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BurstState {
    speed: Column,
    /// 1 from a burst until its release. While one builds, minus its highest gain so far.
    progress: Column,
    cooldown: Cooldown,
}

crate::state!(BurstState { speed, progress, cooldown });

impl BurstState {
    /// Fires when the gain stops climbing, so that the magnitude is the whole burst's.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        limits: &BurstLimits,
        speed: F32<S>,
        rate: f32,
        restart: Mask<S>,
        signal: &mut Signal,
    ) {
        let before = restart.pick(speed, self.speed.load(restart.simd));
        let smoothed = before.lerp(speed, limits.smoothing).settle();
        let gain = (smoothed - before) * rate;
        let disarmed = self.progress.load_mask(restart.simd) & gain.gt(limits.release);
        let bursts = !disarmed & gain.gt(limits.gain.span.min);
        let highest = (-self.progress.load(restart.simd)).max(0.0);
        let has_peaked = highest.gt(0.0) & gain.lt(highest * limits.growth);
        let fires = self.cooldown.admit(has_peaked, limits.gain.cooldown, restart);
        let peak = highest.max(gain);
        signal.pulse(fires, limits.gain.span.magnitude(peak));
        self.speed.store(smoothed);
        self.progress.store((disarmed | fires).pick(1.0, bursts.keep(-peak)));
    }
}
