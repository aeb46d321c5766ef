//! When an agent's feet lift, and where they land.
//!
//! A toe is on its print or on the way to its next, whatever the clip has it do, so it cannot slide.
//! The gait says in which phase each foot swings, and where under the body it stands.

use std::f32::consts::PI;

use super::gait::{Pace, Print};
use super::steer::Course;
use super::{pull, way_made};
use crate::lanes::{Column, F32, Isa, LaneSet, Mask, Merge, Simd, dispatch_in_loop};
use crate::math::{Level, TINY, Vec3Column};

/// A standing agent starts to step once a foot is the first of these shares of a leg from its place,
/// and goes on while one is the second.
const STRAIN: [f32; 2] = [0.13, 0.06];
/// A foot that is twisted by a radian counts as this share of a leg from its place.
const TWIST_STRAIN: f32 = 0.3;
/// That place is where the body will be in so many seconds.
const FORESIGHT: f32 = 0.25;
/// How far the body may leave a planted foot behind it, and to one side, as shares of a leg.
const REACH: [f32; 2] = [0.45, 0.2];
/// The radians that a body may turn over a planted foot.
const MAX_TWIST: f32 = 0.75;
/// A hurried agent steps at most this many times as fast as its gait's own cadence.
const MAX_HURRY: f32 = 1.7;
/// The height that one step climbs, as a share of a leg. It is a stair's.
const STEP_CLIMB: f32 = 0.21;
/// How fast the cadence changes, per second.
const CADENCE_RATE: f32 = 15.0;
/// The progress through a swing from which its goal stays where it is.
pub(crate) const COMMITTED: f32 = 0.7;
/// A foot lands at least this share of a leg to its own side of one that stands next to it.
const STEP_WIDTH: f32 = 0.11;
/// The longest step of a walk, as a share of a leg.
const LONGEST_STEP: f32 = 1.15;
/// The fastest that a toe moves: in m/s on a human, or as a multiple of the body's speed.
const TOE_SPEED: [f32; 2] = [5.7, 3.0];
/// Seconds for which a gait is kept before a slower one, and in which a stop becomes a stand.
const SETTLING: f32 = 0.5;

/// What all agents' strides share.
#[derive(Clone, Copy, Debug)]
pub struct StrideLimits {
    /// The length of a step, in seconds.
    pub seconds: f32,
    /// The length of a leg at scale 1, in metres.
    pub leg_length: f32,
    /// The rig's size as a multiple of a human's.
    pub size: f32,
    /// The m/s above which an agent always steps.
    pub standing_speed: f32,
    /// Whether the cadence must keep to the speed exactly, as when no feet are planted.
    pub is_exact: bool,
}

/// The lanes that need the caller's attention.
#[derive(Clone, Copy, Debug, Default)]
pub struct GaitChange {
    /// Those that start, stop or have left their gait's range of speeds.
    pub due: LaneSet,
    /// Those whose state is no longer finite.
    pub non_finite: LaneSet,
}

impl Merge for GaitChange {
    #[inline(always)]
    fn merge(&mut self, part: Self, lanes: LaneSet) {
        self.due |= part.due & lanes;
        self.non_finite |= part.non_finite & lanes;
    }
}

/// Takes each agent's gait one step on.
pub struct Stride<'a> {
    /// The limits.
    pub limits: &'a StrideLimits,
    /// Metres that each root moves, in world axes.
    pub travel: &'a Vec3Column,
    /// Each character's scale.
    pub scale: &'a Column,
    /// The bodies' motion in this step.
    pub course: &'a Course,
    /// The lanes that have just appeared, whose feet go where their phase has them.
    pub fresh: LaneSet,
    /// State. Its phase is that at the start of the step, before and after.
    pub pace: &'a mut Pace,
    /// State, one for each leg. There are none for a rig whose clips have no known footfalls.
    pub prints: &'a mut [Print],
}

/// What every foot needs to know of the body.
#[derive(Clone, Copy)]
struct Body<S: Simd> {
    place: Level<S>,
    velocity: Level<S>,
    speed: F32<S>,
    ahead: Level<S>,
    /// Radians a second.
    turning: F32<S>,
    scale: F32<S>,
    leg: F32<S>,
}

impl Stride<'_> {
    /// Runs the kernel.
    pub fn run(mut self, isa: Isa) -> GaitChange {
        dispatch_in_loop!(isa, |simd| self.step(simd))
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> GaitChange {
        let course = self.course;
        let scale = self.scale.load(simd);
        let velocity = course.velocity.load(simd);
        let body = Body {
            place: course.offset.load(simd),
            velocity,
            speed: velocity.length(),
            ahead: Level::toward((course.heading.load(simd) + course.yaw.load(simd)).wrap_angle()),
            turning: course.turn.load(simd) * (1.0 / self.limits.seconds),
            scale,
            leg: scale * self.limits.leg_length,
        };
        let travel = self.travel.load(simd);
        for print in &mut *self.prints {
            print.toe.store(print.toe.load(simd) - travel.level());
            print.goal.store(print.goal.load(simd) - travel.level());
            print.rise.store(print.rise.load(simd) - travel.y);
            print.twist.store((print.twist.load(simd) - course.turn.load(simd)).limited(PI));
            let progress = print.progress[1].load(simd);
            print.progress[0].store(progress);
        }
        let was_stepping = self.pace.stepping.load_mask(simd);
        if self.fresh.touches(simd) {
            std::hint::cold_path();
            self.place_feet(&body, was_stepping);
        }

        let is_wanted = self.wants_steps(&body, was_stepping);
        let cadence = self.cadence(&body, was_stepping);
        let mut stepping = is_wanted;
        let mut sum = cadence + body.speed;
        for leg in 0..self.prints.len() {
            stepping = stepping | self.swing(leg, &body, cadence, is_wanted);
            let toe = self.prints[leg].toe.load(simd);
            sum = sum + toe.x + toe.z;
        }

        let pace = &mut *self.pace;
        pace.cadence.store(stepping.keep(cadence));
        pace.stepping.store_mask(stepping);
        let age = (pace.age.load(simd) + self.limits.seconds).min(SETTLING);
        pace.age.store(age);
        let speed = pace.speed.load(simd);
        let [least, greatest] = [pace.range[0].load(simd), pace.range[1].load(simd)];
        let is_outside = speed.lt(least) | speed.gt(greatest);
        let is_faster = speed.abs().gt(least.abs().max(greatest.abs()));
        let has_outgrown = is_outside & (is_faster | age.ge(SETTLING));
        let due = (stepping & (!was_stepping | has_outgrown)) | (was_stepping & !stepping);
        GaitChange { due: due.lanes(), non_finite: sum.non_finite().lanes() }
    }

    /// Puts a new agent's feet where steady walking would have them.
    #[inline(always)]
    fn place_feet<S: Simd>(&mut self, body: &Body<S>, is_stepping: Mask<S>) {
        let simd = body.speed.simd;
        let fresh = self.fresh.load(simd);
        let cadence = self.usual_cadence(body);
        self.pace.cadence.store_in(fresh, cadence);
        let stride = body.velocity * is_stepping.keep(1.0 / cadence.max(TINY));
        for print in &mut *self.prints {
            let swing = print.swing.load(simd);
            let since_lift = wrap_phase(self.pace.phase.load(simd) - print.lift.load(simd));
            let progress = is_stepping.pick((since_lift / swing.max(TINY)).min(1.0), 1.0);
            let along = way_made(progress) - since_lift - (1.0 - swing) * 0.5;
            let home = body.place + print.home.load(simd).turned(body.ahead) * body.scale;
            let toe = home + stride * along;
            let goal = toe + stride * (1.0 - way_made(progress));
            print.toe.store(fresh.select(toe, print.toe.load(simd)));
            print.goal.store(fresh.select(goal, print.goal.load(simd)));
            print.twist.store_in(fresh, 0.0);
            print.progress[0].store_in(fresh, progress);
            print.progress[1].store_in(fresh, progress);
        }
    }

    /// Whether the body moves, or has left a foot behind. An agent that starts takes the phase in
    /// which the foot lifts that has the most reason to.
    #[inline(always)]
    fn wants_steps<S: Simd>(&mut self, body: &Body<S>, was_stepping: Mask<S>) -> Mask<S> {
        let simd = body.speed.simd;
        let least = self.limits.standing_speed;
        let steady_speed = body.speed.min(self.course.drift.load(simd).length());
        if self.prints.is_empty() {
            return body.speed.gt(was_stepping.pick(least, 1.4 * least));
        }
        let soon = body.place + body.velocity * FORESIGHT;
        let mut greatest = simd.splat(0.0);
        let mut best = simd.splat(f32::MIN);
        let mut first_lift = self.pace.phase.load(simd);
        for print in &*self.prints {
            let home = print.home.load(simd).turned(body.ahead) * body.scale;
            let twist = print.twist.load(simd) - body.turning * FORESIGHT;
            let distance = (print.toe.load(simd) - soon - home).length() / body.leg;
            let strain = distance.max(twist.abs() * TWIST_STRAIN);
            greatest = greatest.max(strain);
            // The foot on the side that the body goes or turns to leads, so that the legs do not cross.
            let leads = home.dot(body.velocity) / body.speed.max(TINY)
                - print.home.load(simd).x * body.scale * twist.limited(0.3);
            let reason = strain + leads / body.leg;
            first_lift = reason.gt(best).pick(print.lift.load(simd), first_lift);
            best = best.max(reason);
        }
        self.pace.phase.store_in(!was_stepping, first_lift);
        greatest.gt(was_stepping.pick(STRAIN[1], STRAIN[0])) | steady_speed.gt(least)
    }

    /// The gait's cadence at the body's speed. A smaller body steps faster, as a shorter pendulum swings.
    #[inline(always)]
    fn usual_cadence<S: Simd>(&mut self, body: &Body<S>) -> F32<S> {
        let simd = body.speed.simd;
        let pace = &mut *self.pace;
        let quickness = 1.0 / body.scale.sqrt();
        let foreseen = body.speed.max(self.course.lead.load(simd).length() * 0.8) * quickness;
        pace.speed.store(self.course.backward.load_mask(simd).pick(-foreseen, foreseen));
        let speed = if self.limits.is_exact { body.speed * quickness } else { foreseen };
        let [constant, linear, square] = &pace.law;
        let squared = constant.load(simd) + speed * (linear.load(simd) + speed * square.load(simd));
        squared.sqrt() * quickness
    }

    /// The usual cadence, or a faster one on stairs and when a planted foot would be left too far behind.
    #[inline(always)]
    fn cadence<S: Simd>(&mut self, body: &Body<S>, was_stepping: Mask<S>) -> F32<S> {
        let simd = body.speed.simd;
        let usual = self.usual_cadence(body);
        if self.limits.is_exact {
            return usual;
        }
        let mut needed = self.course.climb.load(simd).abs() / (body.leg * (2.0 * STEP_CLIMB));
        let way = body.velocity * (1.0 / body.speed.max(TINY));
        let forward = way.dot(body.ahead) * way.dot(body.ahead);
        let phase = self.pace.phase.load(simd);
        for print in &*self.prints {
            let usual_reach = body.speed * (1.0 - print.swing.load(simd)) * 0.55 / usual.max(TINY);
            let reach = (body.leg * REACH[1]).lerp(usual_reach.max(body.leg * REACH[0]), forward);
            let home = body.place + print.home.load(simd).turned(body.ahead) * body.scale;
            let room = (reach - (home - print.toe.load(simd)).dot(way)).max(body.leg * 0.02);
            let room_to_turn = (MAX_TWIST + print.twist.load(simd) * body.turning.sign()).max(0.05);
            let urgency = (body.speed / room).max(body.turning.abs() / room_to_turn);
            // A foot that has just landed may find that its swing's phases are not quite over.
            let wait = wrap_phase(print.lift.load(simd) - phase);
            let wait = wait.lt(1.0 - print.swing.load(simd) * 0.5).keep(wait);
            needed = needed.max(print.progress[0].load(simd).ge(1.0).keep(wait * urgency));
        }
        let own = self.pace.own_cadence.load(simd) / body.scale.sqrt();
        let wanted = needed.min(own * MAX_HURRY).max(usual);
        let share = (CADENCE_RATE * self.limits.seconds).min(1.0);
        was_stepping.pick(self.pace.cadence.load(simd).lerp(wanted, share), wanted)
    }

    /// Lifts a foot if its time has come and steps are `wanted`, and moves it on. Returns the lanes in
    /// which it moves.
    #[inline(always)]
    fn swing<S: Simd>(
        &mut self,
        leg: usize,
        body: &Body<S>,
        cadence: F32<S>,
        wanted: Mask<S>,
    ) -> Mask<S> {
        let simd = cadence.simd;
        let advance = cadence * self.limits.seconds;
        let print = &self.prints[leg];
        let swing = print.swing.load(simd).max(TINY);
        let since_lift = wrap_phase(self.pace.phase.load(simd) + advance - print.lift.load(simd));
        let mut lifts = wanted & print.progress[0].load(simd).ge(1.0) & since_lift.lt(swing * 0.5);
        let partner = (self.prints.len() == 2).then(|| &self.prints[1 - leg]);
        if let Some(partner) = partner {
            lifts =
                lifts & !(self.pace.walks.load_mask(simd) & partner.progress[1].load(simd).lt(1.0));
        }
        let before = lifts.pick(0.0, print.progress[0].load(simd));
        let moves = before.lt(1.0);
        // It lands when the gait has it land, unless that would be a rush.
        let phase_left = (swing - since_lift).max(0.0) + advance;
        let on_time = (1.0 - before) * advance / phase_left.max(TINY);
        let progress = before + on_time.min(1.5 * advance / swing);
        let progress = progress.lt(0.999).pick(progress, 1.0);

        let cycle_seconds = 1.0 / cadence.max(0.01);
        let to_landing = (1.0 - progress) * swing * cycle_seconds;
        let to_mid_stance = to_landing + (1.0 - swing) * 0.5 * cycle_seconds;
        let twist = (body.turning * (to_landing + to_mid_stance) * 0.5).limited(MAX_TWIST);
        let ahead = body.ahead.turned(Level::toward(twist));
        let home = print.home.load(simd);
        let mut goal =
            (body.place + body.velocity * to_mid_stance).seen_from(ahead) + home * body.scale;
        if let Some(partner) = partner {
            let other = partner.toe.load(simd).seen_from(ahead);
            let side = (home.x - partner.home.load(simd).x).sign();
            let overlap = (body.leg * STEP_WIDTH - (goal.x - other.x) * side).max(0.0);
            let nearness = (1.5 - (goal.z - other.z).abs() / (body.leg * 0.3)).saturate();
            goal.x = goal.x + side * overlap.min(body.leg * REACH[1]) * nearness;
            let walks = self.pace.walks.load_mask(simd);
            goal = walks.select(other + (goal - other).limited(body.leg * LONGEST_STEP), goal);
        }

        let print = &mut self.prints[leg];
        let aims = before.lt(COMMITTED);
        let goal = aims.select(goal.turned(ahead), print.goal.load(simd));
        let share = moves.keep(pull(way_made(before), way_made(progress)));
        let pace = (body.scale * self.limits.size).sqrt();
        let longest = (pace * TOE_SPEED[0]).max(body.speed * TOE_SPEED[1]) * self.limits.seconds;
        let toe = print.toe.load(simd);
        print.toe.store(toe + ((goal - toe) * share).limited(longest));
        print.goal.store(goal);
        print.rise.store_in(aims, self.course.climb.load(simd) * to_mid_stance);
        print.twist.store_in(aims, twist);
        print.progress[0].store(before);
        print.progress[1].store(progress);
        moves
    }
}

/// The same phase from 0 to 1, if it is within a cycle of that.
#[inline(always)]
fn wrap_phase<S: Simd>(phase: F32<S>) -> F32<S> {
    phase + phase.lt(0.0).keep(1.0) - phase.ge(1.0).keep(1.0)
}
