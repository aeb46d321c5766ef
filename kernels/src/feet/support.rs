//! How high each foot is and how it tilts, and how high the body can be over them all.

use super::aim::Guide;
use super::{FeetLimits, Foot, Footing, LegPlan, Probe, Stance};
use crate::lanes::{F32, Isa, LaneSet, Mask, Simd, dispatch_in_loop};
use crate::math::{Level, Quat, TINY, TransformColumn, Vec3, Vec3Column, trig};
use crate::root::RootStep;

/// The fastest that a foot changes its ground, and that the pelvis drops, in legs a second.
const FOOT_SPEED: f32 = 3.5;
const DROP_SPEED: f32 = 2.0;
/// How fast a foot's tilt follows its ground's, per second.
const TILT_RATE: f32 = 15.0;
/// How fast the body follows the ground under its feet, and recovers from a drop, per second.
const RISE_RATE: f32 = 12.0;
const RECOVERY_RATE: f32 = 10.0;
/// The most that a heel lifts, as a share of the way to a foot that is in line with its leg.
const MAX_HEEL_LIFT: f32 = 0.7;

/// Puts each foot on its ground, and finds how far the body must move for the legs to reach.
pub struct Support<'a> {
    /// The limits.
    pub limits: &'a FeetLimits,
    /// The legs.
    pub legs: &'a [LegPlan],
    /// The roots' motion.
    pub root: &'a RootStep,
    /// The pose in model space, of which only the legs are read.
    pub pose: &'a [TransformColumn],
    /// The agents, if there are any.
    pub guide: Option<Guide<'a>>,
    /// The lanes whose state starts anew.
    pub fresh: LaneSet,
    /// The lanes whose probes have been answered.
    pub grounded: LaneSet,
    /// State.
    pub stance: &'a mut Stance,
    /// State, one for each leg.
    pub feet: &'a mut [Foot],
    /// One for each leg, as [`Aim`](super::Aim) and the ground left it.
    pub footings: &'a mut [Footing],
    /// The move of each body in model space. It comes in level, and gets its height.
    pub shift: &'a mut Vec3Column,
}

impl Support<'_> {
    /// Runs the kernel, and returns the lanes whose result is not finite.
    pub fn run(mut self, isa: Isa) -> LaneSet {
        dispatch_in_loop!(isa, |simd| self.support(simd))
    }

    #[inline(always)]
    fn support<S: Simd>(&mut self, simd: S) -> LaneSet {
        let seconds = self.limits.seconds;
        let fresh = self.fresh.load(simd);
        let is_led = self.guide.map_or(LaneSet::NONE, |guide| guide.lanes).load(simd);
        // With neither a ground nor prints, a foot's height is its clip's, and goes with the root.
        let climb = (is_led | self.grounded.load(simd)).keep(self.root.travel.0[1].load(simd));
        let mut total = simd.splat(0.0);
        for leg in 0..self.legs.len() {
            total = total + self.find_ground(leg, climb, is_led);
        }
        let mut mean = total * (1.0 / self.legs.len() as f32);
        if self.legs.len() > 2 {
            mean = self.lean(mean);
        }
        let rise = (self.stance.rise.load(simd) - climb).lerp(mean, (RISE_RATE * seconds).min(1.0));
        let rise = fresh.pick(mean, rise).settle();

        let dropped = (!fresh).keep(self.stance.drop.load(simd));
        let shift = self.shift.load(simd).level().at_height(rise);
        let mut needed = simd.splat(0.0);
        for leg in 0..self.legs.len() {
            needed = needed.max(self.place_foot(leg, shift, dropped, is_led));
        }
        let scale = self.root.scale.load(simd);
        let fastest = scale * (self.legs[0].length * DROP_SPEED * seconds);
        let needed = needed.min(scale * self.limits.max_drop);
        let needed = fresh.pick(needed, needed.min(dropped + fastest));
        let drop = needed.max(dropped * (1.0 - (RECOVERY_RATE * seconds).min(1.0))).settle();

        self.stance.rise.store(rise);
        self.stance.drop.store(drop);
        self.shift.0[1].store(rise - drop);
        (rise - drop).non_finite().lanes()
    }

    /// Pitches the body to the line that best fits its feet's heights, whose `mean` is known, along its
    /// length. Returns that line's height at the root.
    #[inline(always)]
    fn lean<S: Simd>(&mut self, mean: F32<S>) -> F32<S> {
        let simd = mean.simd;
        let mut middle = simd.splat(0.0);
        for leg in self.legs {
            middle = middle + self.pose[leg.joints[0]].position.0[2].load(simd);
        }
        let middle = middle * (1.0 / self.legs.len() as f32);
        let mut rise = simd.splat(0.0);
        // Legs that stand side by side tell of no slope.
        let least = self.root.scale.load(simd) * (0.1 * self.legs[0].length);
        let mut run = least * least;
        for (leg, foot) in self.legs.iter().zip(&*self.feet) {
            let ahead = self.pose[leg.joints[0]].position.0[2].load(simd) - middle;
            rise = rise + ahead * (foot.ground.height.load(simd) - mean);
            run = run + ahead * ahead;
        }
        let slope = (rise / run).limited(self.limits.max_slope.min(1.0));
        let share = (RISE_RATE * self.limits.seconds).min(1.0);
        self.stance
            .pitch
            .store(self.stance.pitch.load(simd).lerp(-trig::atan(slope), share).settle());
        mean - slope * middle
    }

    /// Moves a foot toward the ground of its next print, and returns its height.
    #[inline(always)]
    fn find_ground<S: Simd>(&mut self, leg: usize, climb: F32<S>, is_led: Mask<S>) -> F32<S> {
        let simd = climb.simd;
        let foot = &mut self.feet[leg];
        let footing = &self.footings[leg];
        let fresh = self.fresh.load(simd);
        let grounded = self.grounded.load(simd);
        let planted = foot.planted.load_mask(simd);
        let max_rise = self.root.scale.load(simd) * self.limits.max_rise;
        let height = (!fresh).keep(foot.ground.height.load(simd) - climb);
        let mut landing = foot.landing.height.load(simd) - climb;

        // With no ground, a resting agent's feet go where its root does, as in a lift.
        let settled = landing * (1.0 - self.stance.rest.load(simd));
        let usual = (!fresh).keep(footing.usual_rise.load(simd));
        landing = grounded.pick(landing, (is_led & planted & !fresh).pick(settled, usual));
        let mut slope = grounded.select(foot.landing.slope.load(simd), Level::zero(simd));
        let mut floor = simd.splat(f32::NEG_INFINITY);
        if self.grounded.touches(simd) {
            let [tip, heel, on_the_way] = &footing.probes;
            let goal = footing.goal.load(simd);
            let [(at_tip, tip_slope), (at_heel, heel_slope)] =
                [answer(tip, goal, height, max_rise), answer(heel, goal, height, max_rise)];
            // A foot across an edge rests on the higher side.
            let higher = at_tip.max(at_heel);
            let is_found = higher.gt(f32::NEG_INFINITY);
            let found_slope = at_tip.ge(at_heel).select(tip_slope, heel_slope);
            let asked = grounded & tip.lanes.load(simd);
            landing = asked.pick(is_found.pick(higher, usual), landing);
            slope = asked.select(is_found.select(found_slope, Level::zero(simd)), slope);
            let (beneath, _) = answer(on_the_way, foot.toe.load(simd), height, max_rise);
            let asked = grounded & on_the_way.lanes.load(simd);
            floor = asked.pick(beneath.min(height.max(landing)), floor);
        }
        let landing = landing.limited(max_rise).settle();

        let [up, down] = &footing.pulls;
        let share = planted.pick(1.0, landing.gt(height).pick(up.load(simd), down.load(simd)));
        let fastest = self.root.scale.load(simd) * (self.legs[leg].length * FOOT_SPEED);
        let change = (height.lerp(landing, share).max(floor) - height)
            .limited(fastest * self.limits.seconds);
        let height = fresh.pick(landing, height + change).settle();
        let tilt_share = (TILT_RATE * self.limits.seconds).min(1.0);
        let tilt = fresh.select(slope, foot.ground.slope.load(simd).lerp(slope, tilt_share));

        foot.landing.height.store(landing);
        foot.landing.slope.store(slope);
        foot.ground.height.store(height);
        foot.ground.slope.store(tilt.settle());
        height
    }

    /// Finds where a toe and its ankle go, if the body has a `shift` and has `dropped` from there.
    /// Returns the drop that the leg needs.
    #[inline(always)]
    fn place_foot<S: Simd>(
        &mut self,
        leg: usize,
        shift: Vec3<S>,
        dropped: F32<S>,
        is_led: Mask<S>,
    ) -> F32<S> {
        let simd = dropped.simd;
        let foot = &self.feet[leg];
        let footing = &mut self.footings[leg];
        let position = |index: usize| &self.pose[self.legs[leg].joints[index]].position;
        let hip = position(0).load(simd);
        let knee = position(1).load(simd);
        let ankle = position(2).load(simd);
        let toe = position(3).load(simd);
        let ahead = Level::ahead_of(self.root.rotation.load(simd));
        let scale = self.root.scale.load(simd);

        let arc = footing.arc.load(simd);
        let lowest = scale * (self.legs[leg].sole + arc * self.limits.step_height);
        let lift = is_led.pick(toe.y.max(lowest), toe.y);
        let toe_goal =
            foot.toe.load(simd).seen_from(ahead).at_height(foot.ground.height.load(simd) + lift);
        let slope = foot.ground.slope.load(simd).seen_from(ahead).limited(self.limits.max_slope);
        let normal = (slope * -1.0).at_height(simd.splat(1.0));
        let tilt = Quat::arc(Vec3::splat(simd, [0.0, 1.0, 0.0]), normal);
        let turn = tilt * Quat::about_y(footing.twist.load(simd));
        let instep = turn * (ankle - toe);

        let length = (knee - hip).length() + (ankle - knee).length();
        let reach = (length * self.limits.soft_extension).max((ankle - hip).length());
        let hip = hip + shift;
        // A leg that trails too far goes up on its toes, before the pelvis has to drop.
        let to_hip = Vec3 { y: hip.y - dropped, ..hip } - toe_goal;
        let distance = (to_hip - instep).length();
        let gain = distance - (to_hip.length() - instep.length());
        let trails = (to_hip.level().dot(instep.level()) * -20.0
            / (length * instep.length()).max(TINY))
        .saturate();
        let heel_lift =
            ((distance - reach) / gain.max(length * 0.02)).max(0.0).min(MAX_HEEL_LIFT) * trails;
        let in_line = to_hip * (instep.length() / to_hip.length().max(TINY));
        let heel_turn = Quat::arc(instep, instep.lerp(in_line, heel_lift));
        let ankle_goal = toe_goal + heel_turn * instep;

        footing.toe.store(toe_goal);
        footing.ankle.store(ankle_goal);
        footing.turns[0].store(turn);
        footing.turns[1].store(heel_turn * turn);
        let span = hip - ankle_goal;
        let highest = (reach * reach - span.level().dot(span.level())).max(0.0).sqrt();
        // In mid-swing, a leg that falls short shows less than a pelvis that dips.
        (span.y - highest) * (1.0 - 1.5 * arc).max(0.0)
    }
}

/// The height at `point` of the plane that a probe found, and its slope. A plane that is further than
/// `max_rise` from the foot's `height` is another storey's or a table's, and counts as none.
#[inline(always)]
fn answer<S: Simd>(
    probe: &Probe,
    point: Level<S>,
    height: F32<S>,
    max_rise: F32<S>,
) -> (F32<S>, Level<S>) {
    let simd = height.simd;
    let slope = probe.surface.slope.load(simd);
    let found = probe.surface.height.load(simd) + slope.dot(point - probe.point.load(simd));
    ((found - height).abs().le(max_rise).pick(found, f32::NEG_INFINITY), slope)
}
