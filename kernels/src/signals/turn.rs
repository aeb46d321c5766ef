//! Finds sharp turns of a velocity.

use bytemuck::{Pod, Zeroable};

use super::{Cooldown, PulseLimits, Signal};
use crate::lanes::{Column, F32, Mask, Simd};
use crate::math::{Vec3, Vec3Column, trig};

/// Radians that a turn must gain in a step to count as still going on.
const GROWTH: f32 = 1e-3;

/// What counts as a turn.
#[derive(Clone, Copy, Debug)]
pub struct TurnLimits {
    /// In radians.
    pub angle: PulseLimits,
    /// A cosine from which a turn is sure to be under the threshold, so that its angle is not needed.
    pub straight_cosine: f32,
    /// The least speed before and after.
    pub min_speed: f32,
    /// The least share of the earlier speed that must be kept.
    pub retention: f32,
    /// Steps from one remembered velocity to the next: a quarter of the window.
    pub spacing: f32,
    /// If a turn is followed to its end, through pauses and past the window: when that is.
    pub ending: Option<TurnEnding>,
}

/// When a turn that is followed has ended.
#[derive(Clone, Copy, Debug)]
pub struct TurnEnding {
    /// The steps for which it must not have widened...
    pub steps: f32,
    /// ...by this many radians.
    pub growth: f32,
}

/// Four samples stand in for a ring of the whole window, however long that is.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TurnState {
    /// Newest first.
    past: [Vec3Column; 4],
    /// The velocity that the widest turn so far started from.
    pub from: Vec3Column,
    /// That turn's angle, once it is past the threshold.
    widest: Column,
    /// Steps since the newest sample, or since a turn that is followed last widened.
    since_sample: Column,
    cooldown: Cooldown,
}

crate::state!(TurnState { past, from, widest, since_sample, cooldown });

impl TurnState {
    /// Fires when a turn stops widening, so that the magnitude is the whole turn's.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        limits: &TurnLimits,
        velocity: Vec3<S>,
        restart: Mask<S>,
        signal: &mut Signal,
    ) {
        let simd = restart.simd;
        let speed = velocity.length();
        let mut cosine = simd.splat(1.0);
        let mut from = velocity;
        let mut is_measured = speed.lt(0.0);
        for past in &self.past {
            let past = past.load(simd);
            let past_speed = past.length();
            let fast = speed.min(past_speed).gt(limits.min_speed)
                & speed.ge(past_speed * limits.retention);
            is_measured = is_measured | fast;
            let this = velocity.dot(past) / (speed * past_speed);
            let wider = fast & this.lt(cosine);
            cosine = wider.pick(this, cosine);
            from = wider.select(past, from);
        }
        let may_turn = cosine.lt(limits.straight_cosine).any();
        let angle = if may_turn { trig::acos(cosine) } else { simd.splat(0.0) };
        if let Some(ending) = &limits.ending {
            let (fires, whole) =
                self.follow(limits, ending, velocity, (angle, from, is_measured), restart);
            return signal.pulse(fires, limits.angle.span.magnitude(whole));
        }
        let widest = self.widest.load(simd);
        let widens = angle.ge(limits.angle.span.min) & angle.gt(widest + GROWTH) & !restart;
        let ends = widest.gt(0.0) & !widens;
        let fires = self.cooldown.admit(ends, limits.angle.cooldown, restart);
        signal.pulse(fires, limits.angle.span.magnitude(widest));
        self.widest.store(widens.keep(angle));
        self.from.store((widens | restart).select(from, self.from.load(simd)));

        let forgets = ends | restart;
        let since = self.since_sample.load(simd) + 1.0;
        let samples = forgets | since.ge(limits.spacing);
        self.since_sample.store(samples.pick(0.0, since));
        self.remember(velocity, samples, forgets);
    }

    /// Keeps the velocities from before a turn until it has ended. A walker's about-turn takes
    /// longer than the window, and has no direction while it is slow. Returns the lanes that fire,
    /// and the whole turn's angle.
    #[inline(always)]
    fn follow<S: Simd>(
        &mut self,
        limits: &TurnLimits,
        ending: &TurnEnding,
        velocity: Vec3<S>,
        (angle, from, is_measured): (F32<S>, Vec3<S>, Mask<S>),
        restart: Mask<S>,
    ) -> (Mask<S>, F32<S>) {
        let simd = restart.simd;
        let widest = self.widest.load(simd);
        let widens = angle.ge(limits.angle.span.min) & angle.gt(widest + ending.growth) & !restart;
        let since = widens.pick(0.0, self.since_sample.load(simd) + 1.0);
        let patience = is_measured.pick(ending.steps, 4.0 * limits.spacing);
        let ends = widest.gt(0.0) & !widens & since.ge(patience);
        let fires = self.cooldown.admit(ends, limits.angle.cooldown, restart);
        let forgets = ends | restart;
        let still_widest = widens.pick(angle, forgets.pick(0.0, widest));
        self.widest.store(still_widest);
        self.from.store((widens | restart).select(from, self.from.load(simd)));

        let samples = forgets | (still_widest.le(0.0) & since.ge(limits.spacing));
        self.since_sample.store(samples.pick(0.0, since));
        if samples.any() {
            self.remember(velocity, samples, forgets);
        }
        (fires, widest.max(angle))
    }

    /// Takes `velocity` as the newest sample in some lanes, and as every sample where it `forgets`.
    #[inline(always)]
    fn remember<S: Simd>(&mut self, velocity: Vec3<S>, samples: Mask<S>, forgets: Mask<S>) {
        let simd = samples.simd;
        let mut newer = velocity;
        for past in &mut self.past {
            let own = past.load(simd);
            past.store(samples.select(newer, own));
            newer = forgets.select(velocity, own);
        }
    }
}
