//! Where each toe goes across the ground, and which way its foot faces.

use super::{FeetLimits, Foot, Footing, LegPlan, Stance};
use crate::following::{COMMITTED, Course, Pace, Print, pull, way_made};
use crate::lanes::{F32, Isa, LaneSet, Mask, Simd, dispatch_in_loop};
use crate::math::{Level, TransformColumn, Vec3};
use crate::root::RootStep;

/// The radians that a planted foot holds against its clip's turn, before it is dragged round.
const MAX_TWIST: f32 = 0.9;
/// The same for its place, as a share of a leg.
const MAX_OFFSET: f32 = 0.4;
/// Seconds ahead of a clip's swinging toe that the ground is looked at.
const LOOK_AHEAD: f32 = 0.08;
/// Seconds in which a standing agent comes to rest.
const REST_SECONDS: f32 = 0.5;
/// A resting agent's foot is its clip's once that has lifted it between these shares of a leg.
const KICK_HEIGHTS: [f32; 2] = [0.08, 0.2];

/// The agents of a block, whose feet follow their prints in place of their clips.
#[derive(Clone, Copy)]
pub struct Guide<'a> {
    /// Which lanes.
    pub lanes: LaneSet,
    /// Their bodies' motion.
    pub course: &'a Course,
    /// Their gaits.
    pub pace: &'a Pace,
    /// One for each leg.
    pub prints: &'a [Print],
}

/// Moves each toe across the ground, and says where the ground's height is needed.
pub struct Aim<'a> {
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
    /// For each leg, the other lanes whose clip has it planted.
    pub contacts: &'a [LaneSet],
    /// The lanes whose state starts anew.
    pub fresh: LaneSet,
    /// Whether there is a ground to ask.
    pub has_ground: bool,
    /// State.
    pub stance: &'a mut Stance,
    /// State, one for each leg.
    pub feet: &'a mut [Foot],
    /// Output, one for each leg.
    pub footings: &'a mut [Footing],
}

/// A foot's place across the ground.
#[derive(Clone, Copy)]
struct Placed<S: Simd> {
    toe: Level<S>,
    yaw: F32<S>,
}

/// One step of a foot.
struct Move<S: Simd> {
    to: Placed<S>,
    planted: Mask<S>,
    /// Whether its next print may still change.
    aims: Mask<S>,
    goal: Level<S>,
    /// The share of the way to that print that is left after a few more steps.
    left_soon: F32<S>,
}

impl Aim<'_> {
    /// Runs the kernel.
    pub fn run(mut self, isa: Isa) {
        dispatch_in_loop!(isa, |simd| {
            if let Some(guide) = self.guide {
                let rest = self.stance.rest.load(simd);
                let change = self.limits.seconds / REST_SECONDS;
                let rest = rest + guide.pace.stepping.load_mask(simd).pick(-4.0 * change, change);
                self.stance.rest.store((!self.fresh.load(simd)).keep(rest.saturate()));
            }
            for leg in 0..self.legs.len() {
                self.aim(simd, leg);
            }
        })
    }

    #[inline(always)]
    fn aim<S: Simd>(&mut self, simd: S, leg: usize) {
        let plan = &self.legs[leg];
        let [_, _, ankle, toe] = plan.joints;
        let ahead = Level::ahead_of(self.root.rotation.load(simd));
        let left = self.pose[ankle].rotation.load(simd) * Vec3::splat(simd, plan.left);
        let forward = Level { x: -left.z, z: left.x };
        let animated = Placed {
            toe: self.pose[toe].position.load(simd).level().turned(ahead),
            yaw: forward.turned(ahead).heading(),
        };
        let fresh = self.fresh.load(simd);
        let travel = self.root.travel.load(simd).level();
        let foot = &self.feet[leg];
        let before = Placed {
            toe: fresh.select(animated.toe, foot.toe.load(simd) - travel),
            yaw: fresh.pick(animated.yaw, foot.yaw.load(simd)),
        };

        let step = match self.guide {
            None => self.follow_clip(leg, before, animated),
            Some(guide) if (!guide.lanes & simd.lanes()).any() => {
                let own = self.follow_clip(leg, before, animated);
                let led = self.follow_print(leg, guide, before, animated);
                let is_led = guide.lanes.load(simd);
                Move {
                    to: Placed {
                        toe: is_led.select(led.to.toe, own.to.toe),
                        yaw: is_led.pick(led.to.yaw, own.to.yaw),
                    },
                    planted: (is_led & led.planted) | (!is_led & own.planted),
                    aims: (is_led & led.aims) | (!is_led & own.aims),
                    goal: is_led.select(led.goal, own.goal),
                    left_soon: is_led.pick(led.left_soon, own.left_soon),
                }
            }
            Some(guide) => self.follow_print(leg, guide, before, animated),
        };
        let twist = (step.to.yaw - animated.yaw).wrap_angle().limited(MAX_TWIST);
        let yaw = (animated.yaw + twist).wrap_angle();
        if self.has_ground {
            self.ask(leg, &step, Level::toward(yaw));
        }

        let foot = &mut self.feet[leg];
        let footing = &mut self.footings[leg];
        let was_planted = foot.planted.load_mask(simd) | fresh;
        footing.landed.store(step.planted & !was_planted);
        footing.twist.store(twist);
        footing.goal.store(step.goal);
        foot.print.store(was_planted.select(before.toe, foot.print.load(simd) - travel));
        foot.swung.store((!was_planted).keep(foot.swung.load(simd) + 1.0));
        foot.planted.store_mask(step.planted);
        foot.toe.store(step.to.toe);
        foot.yaw.store(yaw);
    }

    /// A planted foot stays. One that lets go takes up its clip's motion, and then closes the gap to it.
    #[inline(always)]
    fn follow_clip<S: Simd>(
        &mut self,
        leg: usize,
        before: Placed<S>,
        animated: Placed<S>,
    ) -> Move<S> {
        let simd = before.yaw.simd;
        let foot = &mut self.feet[leg];
        let fresh = self.fresh.load(simd);
        let planted = self.contacts[leg].load(simd);
        let was_released = fresh.pick(1.0, foot.release.load(simd));
        let release = (!planted).keep((was_released + self.limits.release_share).min(1.0));
        let carried = (!fresh).keep((release * 8.0).min(1.0));
        let closed = (!planted).keep(pull(was_released.smoothstep(), release.smoothstep()));

        let travel = self.root.travel.load(simd).level();
        let moved = (animated.toe - foot.animated_toe.load(simd) + travel) * carried;
        let moved = fresh.select(Level::zero(simd), moved);
        let turned =
            (!fresh).keep((animated.yaw - foot.animated_yaw.load(simd)).wrap_angle() * carried);
        let reach = self.root.scale.load(simd) * (self.legs[leg].length * MAX_OFFSET);
        let toe =
            animated.toe + ((before.toe + moved - animated.toe) * (1.0 - closed)).limited(reach);
        let yaw = animated.yaw + (before.yaw + turned - animated.yaw).wrap_angle() * (1.0 - closed);

        // An agent's lane keeps none of this, so its state is the same beside any neighbour.
        let is_own = !self.guide.map_or(LaneSet::NONE, |guide| guide.lanes).load(simd);
        foot.release.store_in(is_own, release);
        foot.animated_toe.store(is_own.select(animated.toe, foot.animated_toe.load(simd)));
        foot.animated_yaw.store_in(is_own, animated.yaw);
        let footing = &mut self.footings[leg];
        footing.pulls[0].store(simd.splat(1.0));
        footing.pulls[1].store(simd.splat(1.0));
        footing.arc.store(simd.splat(0.0));
        footing.usual_rise.store(simd.splat(0.0));
        Move {
            to: Placed { toe, yaw },
            planted,
            aims: !(planted & foot.planted.load_mask(simd)),
            goal: toe + moved * (LOOK_AHEAD / self.limits.seconds),
            left_soon: simd.splat(0.0),
        }
    }

    #[inline(always)]
    fn follow_print<S: Simd>(
        &mut self,
        leg: usize,
        guide: Guide,
        before: Placed<S>,
        animated: Placed<S>,
    ) -> Move<S> {
        let simd = before.yaw.simd;
        let print = &guide.prints[leg];
        let plan = &self.legs[leg];
        let is_led = guide.lanes.load(simd);
        let [from, to] = [print.progress[0].load(simd), print.progress[1].load(simd)];
        let planted = from.ge(1.0);
        let share = (!planted).keep(pull(way_made(from), way_made(to)));
        let gap = ((animated.yaw + print.twist.load(simd)).wrap_angle() - before.yaw).wrap_angle();

        // A montage may kick or jump, which no print knows of.
        let height = self.pose[plan.joints[3]].position.load(simd).y / self.root.scale.load(simd);
        let lifted = (height - plan.sole) * (1.0 / plan.length) - KICK_HEIGHTS[0];
        let kicks = (lifted * (1.0 / (KICK_HEIGHTS[1] - KICK_HEIGHTS[0]))).smoothstep();
        let kicks = kicks * self.stance.rest.load(simd);
        let toe = print.toe.load(simd).lerp(animated.toe + guide.course.offset.load(simd), kicks);

        // On stairs a foot goes up before it goes forward, and forward before it goes down.
        let up = pull((from * 1.8).smoothstep(), (to * 1.8).smoothstep());
        let down = pull((from * 1.5 - 0.5).smoothstep(), (to * 1.5 - 0.5).smoothstep());
        let footing = &mut self.footings[leg];
        footing.pulls[0].store_in(is_led, up);
        footing.pulls[1].store_in(is_led, down);
        footing.arc.store_in(is_led, 4.0 * to * (1.0 - to));
        footing.usual_rise.store_in(is_led, print.rise.load(simd));
        Move {
            to: Placed { toe, yaw: (before.yaw + gap * share).wrap_angle() },
            planted,
            aims: from.lt(COMMITTED),
            goal: planted.select(toe, print.goal.load(simd)),
            left_soon: 1.0 - pull(way_made(to), way_made((to + (to - from) * 3.0).min(1.0))),
        }
    }

    /// Going up, the leading end of a foot is the first to meet an edge. Going down, the trailing end
    /// is the last to leave one.
    #[inline(always)]
    fn ask<S: Simd>(&mut self, leg: usize, step: &Move<S>, ahead: Level<S>) {
        let simd = ahead.x.simd;
        let scale = self.root.scale.load(simd);
        let tip = ahead * (scale * self.legs[leg].tip);
        let heel = ahead * (scale * -self.legs[leg].heel);
        let foot = &self.feet[leg];
        let fresh = self.fresh.load(simd);
        let way = step.goal - step.to.toe;
        let descends = foot.landing.height.load(simd).lt(foot.ground.height.load(simd));
        let goes_forward = way.dot(ahead).ge(0.0);
        let leading = step.goal - way * step.left_soon + goes_forward.select(tip, heel);
        let trailing = step.to.toe + goes_forward.select(heel, tip);

        let [under_tip, under_heel, on_the_way] = &mut self.footings[leg].probes;
        under_tip.lanes.store(step.aims | fresh);
        under_tip.point.store(step.goal + tip);
        under_heel.lanes.store(step.aims | fresh);
        under_heel.point.store(step.goal + heel);
        on_the_way.lanes.store(!step.planted & !fresh);
        on_the_way.point.store(descends.select(trailing, leading));
    }
}
