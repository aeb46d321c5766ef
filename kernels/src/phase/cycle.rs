//! The state machine, as masks and selects. The rules of a stage that no lane is in are passed over.

use super::{
    ACTION, ANTICIPATION, OVERSHOOT, PhaseLimits, PhaseState, RECOIL, SETTLE, STARTING_POSE,
};
use crate::lanes::{F32, Mask, Operand, Simd};
use crate::math::{TINY, Vec3};

/// A count of steps may fall this short of a time that is meant to be whole.
const SLACK: f32 = 1e-3;
/// A weaker heading than this has no direction.
pub(super) const FAINT_HEADING: f32 = 0.01;
/// Energy must pass an action's peak by this to be a new one. At a steady speed, rounding would
/// otherwise decide which step gives the action its axis.
const PEAK_MARGIN: f32 = 1e-5;
/// The steps in a starting pose that no transition led to, so that no minimum holds it.
const LONG: f32 = 1e30;

/// What one step shows.
pub(super) struct Evidence<S: Simd> {
    pub energy: F32<S>,
    pub heading: Vec3<S>,
    pub tip: Vec3<S>,
    /// Something is beginning.
    pub stirs: Mask<S>,
    pub rising: Mask<S>,
    pub quiet: Mask<S>,
}

/// Where each lane goes in this step.
pub(super) struct Transition<S: Simd> {
    pub next: F32<S>,
    /// The lanes in which a cycle begins with that stage.
    pub begins: Mask<S>,
}

#[inline(always)]
pub(super) fn is<S: Simd>(stage: F32<S>, other: impl Operand<S>) -> Mask<S> {
    stage.eq(other)
}

// The state is changed where it lies. It has more values than there are registers.
impl PhaseState {
    /// Starts some `lanes` anew. The `fresh` ones also forget how many cycles they have had.
    #[inline(always)]
    pub(super) fn reset<S: Simd>(&mut self, lanes: Mask<S>, fresh: Mask<S>, limits: &PhaseLimits) {
        self.cycle.store_in(fresh, 0.0);
        for (column, value) in [
            (&mut self.stage, STARTING_POSE),
            (&mut self.pace, 1.0),
            (&mut self.tempo, limits.tempo[0]),
            (&mut self.steps, LONG),
            (&mut self.excursion, 0.0),
            (&mut self.quiet_steps, 0.0),
            (&mut self.pending_steps, 0.0),
            (&mut self.peak, 0.0),
            (&mut self.peak_step, 0.0),
            (&mut self.trough, 0.0),
            (&mut self.speed, 0.0),
            (&mut self.armed, 0.0),
            (&mut self.had_action, 0.0),
        ] {
            column.store_in(lanes, value);
        }
        self.axis.store_in(lanes, Vec3::zero(lanes.simd));
        self.start.store_in(lanes, Vec3::zero(lanes.simd));
    }

    /// Whether `steps` make up `time` at this cycle's pace.
    #[inline(always)]
    pub(super) fn lasted<S: Simd>(&self, steps: F32<S>, time: f32) -> Mask<S> {
        (steps + SLACK).ge(self.pace.load(steps.simd) * time)
    }

    /// Puts `lanes` in the starting pose, `armed` or waiting for quiet.
    #[inline(always)]
    pub(super) fn restart<S: Simd>(&mut self, lanes: Mask<S>, armed: Mask<S>, energy: F32<S>) {
        self.stage.store_in(lanes, STARTING_POSE);
        self.armed.store_in(lanes, armed.keep(1.0));
        self.had_action.store_in(lanes, (!armed).keep(1.0));
        self.steps.store_in(lanes, LONG);
        self.quiet_steps.store_in(lanes, 0.0);
        self.pending_steps.store_in(lanes, 0.0);
        self.trough.store_in(lanes, energy);
    }

    /// Advances the counters and the extremes.
    #[inline(always)]
    pub(super) fn observe<S: Simd>(
        &mut self,
        runs: Mask<S>,
        evidence: &Evidence<S>,
        limits: &PhaseLimits,
    ) {
        let simd = runs.simd;
        let Evidence { energy, quiet, stirs, .. } = *evidence;
        let stage = self.stage.load(simd);
        let tick = runs.keep(1.0);
        let steps = self.steps.load(simd) + tick;
        self.steps.store(steps);
        self.pending_steps.store((!runs | stirs).keep(self.pending_steps.load(simd) + tick));
        let quiet_steps = (!runs | quiet).keep(self.quiet_steps.load(simd) + tick);
        self.quiet_steps.store(quiet_steps);
        let rearms =
            runs & is(stage, STARTING_POSE) & quiet & self.lasted(quiet_steps, limits.rearm_steps);
        self.armed.store(self.armed.load(simd).max(rearms.keep(1.0)));

        let peak = self.peak.load(simd);
        let trough = self.trough.load(simd);
        let builds = runs & is(stage, ANTICIPATION);
        self.peak.store(peak.max(builds.keep(energy)));
        self.trough.store(trough.min(runs.pick(energy, trough)));
        let peaks = runs & is(stage, ACTION) & energy.gt(peak + PEAK_MARGIN);
        if peaks.any() {
            self.peak.store_in(peaks, energy);
            self.trough.store_in(peaks, energy);
            self.peak_step.store_in(peaks, steps);
            self.axis.store_in(peaks, evidence.heading);
        }
        self.excursion.store(self.excursion.load(simd).max(self.distance_from_start(evidence)));
    }

    #[inline(always)]
    fn distance_from_start<S: Simd>(&self, evidence: &Evidence<S>) -> F32<S> {
        (evidence.tip - self.start.load(evidence.energy.simd)).length()
    }

    #[inline(always)]
    pub(super) fn transition<S: Simd>(
        &self,
        runs: Mask<S>,
        evidence: &Evidence<S>,
        limits: &PhaseLimits,
    ) -> Transition<S> {
        let simd = runs.simd;
        let Evidence { energy, rising, quiet, heading, .. } = *evidence;
        let stage = self.stage.load(simd);
        let steps = self.steps.load(simd);
        let quiet_steps = self.quiet_steps.load(simd);
        let ripe = runs & self.lasted(steps, limits.min_stage);
        let strong = energy.ge(limits.action);

        let waiting = ripe & is(stage, STARTING_POSE);
        let confirmed =
            evidence.stirs & self.lasted(self.pending_steps.load(simd), limits.confirmation);
        let mut begins = waiting & self.armed.load_mask(simd) & (confirmed | strong);
        let mut next = begins.pick(ANTICIPATION, stage);

        let anticipating = ripe & is(stage, ANTICIPATION);
        if anticipating.any() {
            let overdue = self.lasted(steps, limits.max_anticipation);
            let lapses = overdue | (quiet & self.lasted(quiet_steps, limits.cancellation));
            let cosine = heading.cosine_to(self.axis.load(simd));
            let aligned = cosine.ge(limits.commit_cosine.unwrap_or(-2.0));
            // Strong motion that no counter-motion follows was the action itself.
            let was_strong = self.peak.load(simd).ge(limits.action);
            let commits = (strong & aligned) | (lapses & was_strong);
            next = (anticipating & lapses).pick(SETTLE, next);
            next = (anticipating & commits).pick(ACTION, next);
        }

        let under_way = ripe & stage.ge(ACTION) & stage.le(RECOIL);
        if under_way.any() {
            let has_dropped = (self.peak.load(simd) - energy).gt(limits.peak_drop);
            let overshoots = is(stage, ACTION) & (has_dropped | energy.le(limits.settle));
            let calms = stage.gt(ACTION) & quiet & self.lasted(quiet_steps, limits.min_stage);
            next = (under_way & calms).pick(SETTLE, next);
            next = (under_way & overshoots).pick(OVERSHOOT, next);
            let overshooting = under_way & is(stage, OVERSHOOT);
            if overshooting.any() {
                let moving = heading.length_squared().gt(FAINT_HEADING * FAINT_HEADING);
                let reverses = heading.cosine_to(self.axis.load(simd)).le(limits.reversal_cosine);
                next = (overshooting & moving & reverses).pick(RECOIL, next);
            }
        }

        let settling = ripe & is(stage, SETTLE);
        let settled = settling & quiet & self.lasted(quiet_steps, limits.settle_steps);
        if settled.any() {
            let near = self.excursion.load(simd) * limits.return_tolerance;
            let returned = self.distance_from_start(evidence).le(near)
                | !self.had_action.load_mask(simd)
                | quiet_steps.ge(limits.return_patience);
            next = (settled & returned).pick(STARTING_POSE, next);
        }

        if strong.any() {
            // A cancelled anticipation must not hide the strike that follows it.
            let had_action = self.had_action.load_mask(simd);
            let unarmed = waiting & !self.armed.load_mask(simd);
            let mut acts = !had_action & strong & (settling | (unarmed & rising));
            begins = begins | (acts & unarmed);
            if limits.chained {
                let recovering = had_action & ((ripe & stage.gt(ACTION)) | unarmed);
                let rebounds = (energy - self.trough.load(simd)).gt(limits.peak_drop);
                let chains = recovering & strong & rising & rebounds;
                acts = acts | chains;
                begins = begins | chains;
            }
            next = acts.pick(ACTION, next);
        }
        Transition { next, begins }
    }

    /// An `authored` cycle has its own timing, so it neither teaches a tempo nor follows one.
    #[inline(always)]
    pub(super) fn enter<S: Simd>(
        &mut self,
        next: F32<S>,
        begins: Mask<S>,
        authored: Mask<S>,
        evidence: &Evidence<S>,
        limits: &PhaseLimits,
    ) {
        let simd = next.simd;
        let stage = self.stage.load(simd);
        let changes = !is(next, stage);
        let [usual, quickest, slowest] = limits.tempo;
        let observed = self.peak_step.load(simd).max(quickest).min(slowest);
        let learnt = self.tempo.load(simd).lerp(observed, limits.tempo_learning);
        let peaked = is(stage, ACTION) & is(next, OVERSHOOT);
        self.tempo.store_in(peaked & !authored, learnt);
        if limits.follows_tempo {
            self.pace.store_in(begins, authored.pick(1.0, self.tempo.load(simd) / usual));
        }
        self.start.store_in(begins, evidence.tip);
        self.excursion.store_in(begins, 0.0);
        self.cycle.store(self.cycle.load(simd) + begins.keep(1.0));

        let anticipates = changes & is(next, ANTICIPATION);
        let acts = changes & is(next, ACTION);
        let predicted =
            if limits.commit_cosine.is_some() { -evidence.heading } else { evidence.heading };
        self.axis.store_in(acts | anticipates, acts.select(evidence.heading, predicted));
        self.peak.store_in(acts | anticipates, evidence.energy);
        self.trough.store_in(acts, evidence.energy);
        self.peak_step.store_in(acts, 0.0);
        self.had_action.store_in(begins | acts, acts.keep(1.0));
        for column in
            [&mut self.armed, &mut self.steps, &mut self.quiet_steps, &mut self.pending_steps]
        {
            column.store_in(changes, 0.0);
        }
        self.stage.store(next);
    }

    /// Works out progress and strength.
    #[inline(always)]
    pub(super) fn describe<S: Simd>(
        &mut self,
        energy: F32<S>,
        preparation: F32<S>,
        limits: &PhaseLimits,
    ) {
        let simd = energy.simd;
        let stage = self.stage.load(simd);
        let peak = self.peak.load(simd);
        let anticipating = is(stage, ANTICIPATION);
        let acting = is(stage, ACTION);
        let overshooting = is(stage, OVERSHOOT);
        let settling = is(stage, SETTLE);
        let stroke = limits.tempo[0];
        let steps = settling.pick(self.quiet_steps.load(simd), self.steps.load(simd));
        let usual = anticipating.pick(limits.max_anticipation, acting.pick(stroke, 2.0 * stroke));
        let usual = settling.pick(limits.settle_steps, usual);
        let done = overshooting.pick(peak - energy, steps);
        let whole = overshooting.pick(peak, self.pace.load(simd) * usual);
        let progress = (done / whole.max(TINY)).saturate();

        let preparing = energy.max(preparation).max(limits.min_anticipation_strength);
        let recovering = energy.max(peak * limits.peak_retention) * (1.0 - settling.keep(progress));
        let strength = anticipating.pick(preparing, acting.pick(energy, recovering));
        let in_cycle = stage.gt(STARTING_POSE);
        self.progress.store(in_cycle.keep(progress));
        self.strength.store(in_cycle.keep(strength));
    }
}
