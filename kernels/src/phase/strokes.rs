//! The state machine's rules for strokes, which go by where the tip moves as well as by energy.
//!
//! Energy alone cannot tell a person's wind-up or way back from the strike, since they are nearly as
//! fast, and it cannot see a bow at all. But people act in front of themselves, and away from rest.

use super::cycle::{Evidence, FAINT_HEADING, Transition, is};
use super::{
    ACTION, ANTICIPATION, OVERSHOOT, PhaseLimits, PhaseState, RECOIL, SETTLE, STARTING_POSE,
};
use crate::lanes::{Column, F32, LaneSet, Mask, Simd};
use crate::math::{TINY, Vec3, Vec3Column};
use crate::root::RootStep;

/// A stroke goes forward, or backward, if this share of the tip's speed does.
const FORWARD: f32 = 0.15;
/// A limb folds if its tip nears its base with this share of its speed.
const FOLDING: f32 = 0.3;
/// A tip turns back on its wind-up if it undoes that with this share of its speed.
const TURNING_BACK: f32 = 0.6;
/// A stroke repeats an action if this share of the tip's speed is along that action's axis.
const REPEATING: f32 = 0.5;
/// At this multiple of the action threshold a stroke may go sideways, and at this one backward.
const DECISIVE: f32 = 3.5;
const VIOLENT: f32 = 6.0;
/// A stroke with under this share of the recent speed is a wind-up, a way back or a guard's sway.
const RIVALLING: f32 = 0.85;
/// A stroke with this multiple of an action's peak begins a new cycle, whichever way it goes.
const OUTDOING: f32 = 1.2;

/// What the rules for strokes need besides the energies' thresholds, for a character of scale 1.
#[derive(Clone, Copy, Debug)]
pub struct StrokeLimits {
    /// The metres from rest at which slow motion is a gesture.
    pub distance: f32,
    /// The speed up to which a tip or a root is still, in metres a second.
    pub still_speed: f32,
    /// The speed at which a tip alone reaches the action threshold, in metres a second.
    pub action_speed: f32,
    /// The steps of an action before a drop of energy ends it. A punch's energy dips between the
    /// turn of the shoulders and the thrust of the arm.
    pub action_steps: f32,
    /// The share of its recent speed that a region forgets in a step.
    pub fading: f32,
    /// The steps after which a tip that has left its rest is no longer winding up.
    pub hold_steps: f32,
    /// The share of the way to the tip that its place of rest goes in a step of the starting pose.
    pub drift: f32,
}

/// Where the tip goes in one step, in model axes and at scale 1.
pub(super) struct Stroke<'a, S: Simd> {
    pub velocity: Vec3<S>,
    pub speed: F32<S>,
    /// The top speed of its recent actions, which fades.
    pub recent_speed: F32<S>,
    /// How fast the tip moves away from the base.
    pub extension: F32<S>,
    /// The way from its place of rest to the tip, and its length.
    pub away: Vec3<S>,
    pub distance: F32<S>,
    /// The furthest that it has been from there in this cycle.
    pub excursion: F32<S>,
    /// The action's axis. It is not normalised.
    pub axis: Vec3<S>,
    /// The base's position and the roots' motion, unscaled. Only a gesture needs them.
    pub base: &'a Vec3Column,
    pub root: &'a RootStep,
}

impl<S: Simd> Stroke<'_, S> {
    #[inline(always)]
    fn goes_forward(&self) -> Mask<S> {
        self.velocity.z.gt(self.speed * FORWARD)
    }

    #[inline(always)]
    fn goes_back(&self) -> Mask<S> {
        self.velocity.z.le(self.speed * -FORWARD)
    }

    /// The lanes in which the limb does not fold.
    #[inline(always)]
    fn stays_long(&self) -> Mask<S> {
        self.extension.gt(self.speed * -FOLDING)
    }

    /// Whether the root moves forward, which carries a lean or a step with it.
    #[inline(always)]
    fn advances(&self, rate: f32, still_speed: f32) -> Mask<S> {
        let simd = self.speed.simd;
        let travel = self.root.rotation.load(simd).inverse() * self.root.travel.load(simd);
        (travel.z * rate).ge(self.root.scale.load(simd) * still_speed)
    }
}

impl PhaseState {
    /// Fades the `recent` speed, and raises it to the tip's `speed` during an action.
    #[inline(always)]
    pub(super) fn recall_speed<S: Simd>(
        &self,
        recent: &mut Column,
        speed: F32<S>,
        forgets: LaneSet,
        fading: f32,
    ) -> F32<S> {
        if forgets.touches(speed.simd) {
            recent.store_in(forgets.load(speed.simd), 0.0);
        }
        let faded = (recent.load(speed.simd) * (1.0 - fading)).settle();
        let raised = faded.max(is(self.stage.load(speed.simd), ACTION).keep(speed));
        recent.store(raised);
        raised
    }

    /// Lets the place of rest follow the tip between cycles. It is at the tip in lanes that `jump`.
    #[inline(always)]
    pub(super) fn follow_rest<S: Simd>(&mut self, jump: LaneSet, tip: Vec3<S>, drift: f32) {
        let simd = tip.x.simd;
        let resting = is(self.stage.load(simd), STARTING_POSE);
        if resting.any() {
            self.start.store_in(resting, self.start.load(simd).lerp(tip, drift).settle());
            if jump.touches(simd) {
                self.start.store_in(resting & jump.load(simd), tip);
            }
        }
    }

    /// A rule is passed over unless some lane meets its cheapest conditions.
    #[inline(always)]
    pub(super) fn stroke_transition<S: Simd>(
        &self,
        runs: Mask<S>,
        evidence: &Evidence<S>,
        stroke: &Stroke<S>,
        limits: &PhaseLimits,
        strokes: &StrokeLimits,
    ) -> Transition<S> {
        let simd = runs.simd;
        let stage = self.stage.load(simd);
        let ripe = runs & self.lasted(self.steps.load(simd), limits.min_stage);
        let rules = Rules { state: self, evidence, stroke, limits, strokes };
        let mut begins = ripe & is(stage, STARTING_POSE);
        let mut next = stage;
        if begins.any() {
            begins = begins & rules.sets_out();
            next = begins.pick(ANTICIPATION, next);
        }

        let anticipating = ripe & is(stage, ANTICIPATION);
        let mut commits =
            anticipating | (ripe & is(stage, SETTLE) & !self.had_action.load_mask(simd));
        if commits.any() {
            let gestures = rules.gestures(commits, anticipating);
            commits = gestures | rules.strikes(commits, anticipating);
            next = (anticipating & rules.lapses()).pick(SETTLE, next);
        }

        let recovering = ripe & stage.ge(ACTION);
        if recovering.any() {
            let along = stroke.velocity.dot(stroke.axis);
            let axis_length = stroke.axis.length();
            next = rules.recover(recovering, [along, axis_length], next);
            let mut stirs = recovering & stage.gt(ACTION) & evidence.energy.ge(limits.entry);
            if !limits.chained {
                stirs = stirs & !self.had_action.load_mask(simd);
            }
            if stirs.any() {
                let winds_up = stirs & rules.winds_up_again([along, axis_length]) & !commits;
                let chains = rules.chains(stirs, [along, axis_length]);
                begins = begins | winds_up | chains;
                next = (winds_up | chains).pick(ANTICIPATION, next);
                if chains.any() {
                    // A kicker's back-swing is faster than the step before it.
                    commits = commits | (chains & (!stroke.goes_back() | rules.is_violent()));
                }
            }
        }
        Transition { next: commits.pick(ACTION, next), begins }
    }

    /// [`PhaseState::enter`], for cycles that share their place of rest until one of them ends.
    #[inline(always)]
    pub(super) fn enter_stroke<S: Simd>(
        &mut self,
        transition: Transition<S>,
        authored: Mask<S>,
        evidence: &Evidence<S>,
        limits: &PhaseLimits,
    ) {
        let simd = authored.simd;
        let Transition { next, begins } = transition;
        let rests = is(next, STARTING_POSE) & !is(self.stage.load(simd), STARTING_POSE);
        let rest = rests.select(evidence.tip, self.start.load(simd));
        self.enter(next, begins, authored, evidence, limits);
        self.start.store(rest);
    }
}

/// What each rule reads. Where one takes `along` and `axis_length`, the first is the dot product of
/// the tip's velocity with the action's axis.
struct Rules<'a, S: Simd> {
    state: &'a PhaseState,
    evidence: &'a Evidence<S>,
    stroke: &'a Stroke<'a, S>,
    limits: &'a PhaseLimits,
    strokes: &'a StrokeLimits,
}

impl<S: Simd> Rules<'_, S> {
    #[inline(always)]
    fn load(&self, column: &Column) -> F32<S> {
        column.load(self.stroke.speed.simd)
    }

    #[inline(always)]
    fn is_strong(&self) -> Mask<S> {
        let rivals = self.stroke.speed.ge(self.stroke.recent_speed * RIVALLING);
        self.evidence.energy.ge(self.limits.action) & rivals
    }

    #[inline(always)]
    fn is_violent(&self) -> Mask<S> {
        self.evidence.energy.ge(self.limits.action * VIOLENT)
    }

    #[inline(always)]
    fn rebounds(&self) -> Mask<S> {
        let rise = self.evidence.energy - self.load(&self.state.trough);
        self.evidence.rising & rise.gt(self.limits.peak_drop)
    }

    #[inline(always)]
    fn is_quiet_for(&self, steps: f32) -> Mask<S> {
        self.evidence.quiet & self.state.lasted(self.load(&self.state.quiet_steps), steps)
    }

    #[inline(always)]
    fn is_held(&self) -> Mask<S> {
        self.load(&self.state.steps).ge(self.strokes.hold_steps)
    }

    /// The distance from rest at which a tip has left it.
    #[inline(always)]
    fn near(&self) -> f32 {
        self.strokes.distance / 2.0
    }

    /// Whether a region would leave the starting pose.
    #[inline(always)]
    fn sets_out(&self) -> Mask<S> {
        let Self { state, evidence, stroke, limits, .. } = *self;
        let armed = state.armed.load_mask(stroke.speed.simd);
        let confirmed =
            evidence.stirs & state.lasted(self.load(&state.pending_steps), limits.confirmation);
        let moves = confirmed | evidence.energy.ge(limits.action) | stroke.distance.ge(self.near());
        let mut chains = self.rebounds();
        if !limits.chained {
            chains = chains & !state.had_action.load_mask(stroke.speed.simd);
        }
        (armed & moves) | (!armed & chains)
    }

    /// Those of the `lanes` that strike. The `anticipating` ones have a wind-up to turn back on.
    #[inline(always)]
    fn strikes(&self, lanes: Mask<S>, anticipating: Mask<S>) -> Mask<S> {
        let Self { state, evidence, stroke, limits, .. } = *self;
        let strong = lanes & self.is_strong();
        if !strong.any() {
            return strong;
        }
        let undoes =
            stroke.velocity.dot(stroke.away).lt(stroke.speed * stroke.distance * -TURNING_BACK);
        let turns_back = anticipating
            & undoes
            & stroke.distance.ge(self.near())
            & evidence.energy.ge(self.load(&state.peak));
        let is_decisive = evidence.energy.ge(limits.action * DECISIVE);
        let outward = stroke.stays_long() & (stroke.goes_forward() | self.is_violent());
        strong & (outward | ((is_decisive | turns_back) & !stroke.goes_back()))
    }

    /// Those of the `lanes` whose motion is an action, however slow it is or was.
    #[inline(always)]
    fn gestures(&self, lanes: Mask<S>, anticipating: Mask<S>) -> Mask<S> {
        let Self { state, evidence, stroke, limits, strokes } = *self;
        let away = stroke.away;
        let mut found =
            lanes & away.z.ge(strokes.distance) & stroke.velocity.z.gt(strokes.still_speed);
        if found.any() {
            let stands = !stroke.advances(limits.rate, strokes.still_speed);
            found = found & away.z.gt(away.y) & stroke.stays_long() & stands;
        }
        // Motion that nothing followed was the action itself, if it raised the tip or was decisive.
        let held = anticipating & self.is_held();
        if held.any() {
            let is_above_base = evidence.tip.y.gt(stroke.base.load(lanes.simd).y);
            let raised = stroke.excursion.ge(strokes.distance)
                & (away.y.ge(strokes.distance) | is_above_base)
                & away.y.min(away.z).gt(-self.near());
            found = found | (held & (raised | self.load(&state.peak).ge(limits.action * DECISIVE)));
        }
        // The sway that follows a strike is no gesture.
        found & (stroke.recent_speed * RIVALLING).le(strokes.action_speed)
    }

    /// Whether an anticipation would be over with no action.
    #[inline(always)]
    fn lapses(&self) -> Mask<S> {
        let Self { state, evidence, stroke, limits, .. } = *self;
        let gives_up = state.lasted(self.load(&state.steps), limits.max_anticipation)
            | self.is_quiet_for(limits.cancellation);
        let wound_up = stroke.excursion.ge(self.near());
        ((wound_up & self.is_held()) | (!wound_up & gives_up)) & evidence.energy.lt(limits.action)
    }

    /// Moves the `lanes` that are past their anticipation on toward the starting pose.
    #[inline(always)]
    fn recover(
        &self,
        lanes: Mask<S>,
        [along, axis_length]: [F32<S>; 2],
        mut next: F32<S>,
    ) -> F32<S> {
        let Self { state, evidence, stroke, limits, strokes } = *self;
        let stage = self.load(&state.stage);
        let calms = lanes & stage.gt(ACTION) & self.is_quiet_for(limits.min_stage);
        next = calms.pick(SETTLE, next);

        let energy = evidence.energy;
        let stalls = energy.le(limits.settle) & along.le(axis_length * strokes.still_speed);
        let has_dropped = (self.load(&state.peak) - energy).gt(limits.peak_drop)
            & self.load(&state.steps).ge(strokes.action_steps);
        next = (lanes & is(stage, ACTION) & (has_dropped | stalls)).pick(OVERSHOOT, next);

        let moving = self.load(&state.speed).gt(FAINT_HEADING);
        let reverses = along.le((stroke.speed * axis_length).max(TINY) * limits.reversal_cosine);
        next = (lanes & is(stage, OVERSHOOT) & moving & reverses).pick(RECOIL, next);

        let settling = lanes & is(stage, SETTLE) & evidence.quiet;
        if settling.any() {
            let returned = stroke.distance.le(stroke.excursion * limits.return_tolerance)
                | !state.had_action.load_mask(lanes.simd)
                | self.load(&state.quiet_steps).ge(limits.return_patience);
            let settled = settling & self.is_quiet_for(limits.settle_steps);
            next = (settled & returned).pick(STARTING_POSE, next);
        }
        next
    }

    /// Whether the way back carries on well past the rest, or a settling tip sets out again.
    #[inline(always)]
    fn winds_up_again(&self, [along, axis_length]: [F32<S>; 2]) -> Mask<S> {
        let Self { state, evidence, stroke, strokes, .. } = *self;
        let stage = self.load(&state.stage);
        let is_past = stroke.away.dot(stroke.axis).lt(axis_length * (-2.0 * strokes.distance));
        let swings_past = is(stage, RECOIL) & along.lt(0.0) & is_past;
        let leaves = stroke.velocity.dot(stroke.away).max(along).gt(0.0);
        swings_past | (is(stage, SETTLE) & evidence.rising & leaves)
    }

    /// Those of the `lanes` in which a new stroke repeats or outdoes the cycle's action.
    #[inline(always)]
    fn chains(&self, lanes: Mask<S>, [along, axis_length]: [F32<S>; 2]) -> Mask<S> {
        let Self { state, evidence, stroke, .. } = *self;
        let rises =
            lanes & state.had_action.load_mask(lanes.simd) & self.rebounds() & self.is_strong();
        if !rises.any() {
            return rises;
        }
        let repeats = (stroke.stays_long() & stroke.goes_forward() & along.gt(0.0))
            | along.gt(stroke.speed * axis_length * REPEATING);
        let outdoes = evidence.energy.gt(self.load(&state.peak) * OUTDOING);
        rises & ((self.load(&state.stage).gt(OVERSHOOT) & repeats) | outdoes)
    }
}
