//! Where an agent's body is and which way it faces, given a point that may jitter.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Column, F32, Isa, LaneSet, Simd, dispatch_in_loop};
use crate::math::{Level, LevelColumn, Quat, QuatColumn, TINY, Vec3Column};

/// How fast the point's velocity is followed, per second. It sees through a tracker's noise.
const LEAD_RATE: f32 = 10.0;
/// The same for its vertical velocity, which comes in jumps on stairs.
const CLIMB_RATE: f32 = 3.0;
/// The frequency of the spring that draws a slow body, in radians a second.
const SLOWEST_SPRING: f32 = 5.5;
/// How fast that spring slackens, per second. Were it quicker, a body would overshoot its stop.
const SLACKENING: f32 = 2.0;
/// The share of its greatest lag that a body keeps at a steady speed.
const USUAL_LAG: f32 = 0.7;
/// How fast the course follows the velocity, per second: at least, and more for each m/s over a sway's.
const DRIFT_RATE: [f32; 2] = [1.5, 12.0];
/// The m/s, on a human, that swaying on the spot reaches.
const SWAY_SPEED: f32 = 0.25;
/// The m/s, on a human, from which an agent turns to its course at the full rate.
const FULL_TURN_SPEED: f32 = 0.7;
/// How fast a turn gets up to its rate, per second.
const TURN_ONSET: f32 = 24.0;
/// An agent walks backward from the first of these angles between its heading and its course, and
/// forward again from the second.
const BACKWARD: [f32; 2] = [0.6 * PI, 0.4 * PI];

/// How agents follow their points.
#[derive(Clone, Copy, Debug)]
pub struct SteerLimits {
    /// The length of a step, in seconds.
    pub seconds: f32,
    /// The rig's size as a multiple of a human's.
    pub size: f32,
    /// The furthest that a body trails its root, in metres on a human.
    pub max_lag: f32,
    /// The m/s below which an agent keeps its heading.
    pub standing_speed: f32,
    /// The share of the way to its heading that one step turns an agent. 1 is no smoothing at all.
    pub heading_share: f32,
    /// The widest turn in one step, in radians.
    pub max_turn: f32,
    /// The share of the way to its target that one step takes the yaw.
    pub yaw_share: f32,
    /// The radians between heading and course beyond which the yaw's target is 0.
    pub yaw_threshold: f32,
    /// The m/s below which it is 0 too.
    pub min_yaw_speed: f32,
}

/// What the caller says about a block's agents in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct SteerInput {
    /// Metres that each root moves, in world axes.
    pub travel: Vec3Column,
    /// The heading that is given, in the lanes of `has_heading`.
    pub heading: Column,
    /// The lanes with a heading.
    pub has_heading: LaneSet,
    /// Those of them whose pose may be turned toward their course.
    pub warps: LaneSet,
}

/// How each agent's body moves.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Course {
    /// The body's place.
    pub offset: LevelColumn,
    /// The body's velocity, in m/s.
    pub velocity: LevelColumn,
    /// The root's own velocity, smoothed. It shows a start before the body does.
    pub lead: LevelColumn,
    /// The velocity without its sway.
    pub drift: LevelColumn,
    /// The root's vertical velocity, smoothed.
    pub climb: Column,
    /// The frequency of the spring that draws the body, in radians a second.
    spring: Column,
    /// The root's heading.
    pub heading: Column,
    /// Its turn in the latest step.
    heading_turn: Column,
    /// The turn of the pose away from that heading, toward the course.
    pub yaw: Column,
    /// The turn of heading and yaw together in the latest step.
    pub(super) turn: Column,
    /// 1 while it walks backward.
    pub(super) backward: Column,
}

crate::state!(Course {
    offset,
    velocity,
    lead,
    drift,
    climb,
    spring,
    heading,
    heading_turn,
    yaw,
    turn,
    backward
});

impl Course {
    /// Puts a lane of zeros into steady motion, at a `velocity` in m/s.
    pub fn start(
        &mut self,
        lane: usize,
        limits: &SteerLimits,
        scale: f32,
        velocity: [f32; 3],
        heading: f32,
    ) {
        let [x, _, z] = velocity;
        let usual_lag = (scale * limits.size * limits.max_lag * USUAL_LAG).max(1e-3);
        let spring = (2.0 * (x * x + z * z).sqrt() / usual_lag).max(SLOWEST_SPRING);
        self.offset.set_lane(lane, [x, z].map(|part| -2.0 * part / spring));
        for velocity in [&mut self.velocity, &mut self.lead, &mut self.drift] {
            velocity.set_lane(lane, [x, z]);
        }
        self.spring.0[lane] = spring;
        self.heading.0[lane] = heading;
    }
}

/// Moves each agent's body after its root.
pub struct Steer<'a> {
    /// The limits.
    pub limits: &'a SteerLimits,
    /// The roots' motion.
    pub input: &'a SteerInput,
    /// Each character's scale.
    pub scale: &'a Column,
    /// State.
    pub course: &'a mut Course,
    /// Output: each root's rotation.
    pub rotation: &'a mut QuatColumn,
}

impl Steer<'_> {
    /// Runs the kernel.
    pub fn run(mut self, isa: Isa) {
        dispatch_in_loop!(isa, |simd| {
            let size = self.scale.load(simd) * self.limits.size;
            self.trail(size);
            self.face(size.sqrt());
        })
    }

    /// The body hangs on a critically damped spring, which is the stiffer the faster the root goes.
    /// So a jam's jitter is filtered hard, and the lag stays the same at any walking speed.
    #[inline(always)]
    fn trail<S: Simd>(&mut self, size: F32<S>) {
        let simd = size.simd;
        let Self { limits, input, course, .. } = self;
        let seconds = limits.seconds;
        let rate = 1.0 / seconds;
        let share = |per_second: f32| (per_second * seconds).min(1.0);
        let travel = input.travel.load(simd);
        let lead = course.lead.load(simd).lerp(travel.level() * rate, share(LEAD_RATE));
        let climb = course.climb.load(simd).lerp(travel.y * rate, share(CLIMB_RATE));

        let max_lag = size * limits.max_lag;
        let needed = 2.0 * lead.length() / (max_lag * USUAL_LAG).max(1e-3);
        let spring = (course.spring.load(simd) * (1.0 - share(SLACKENING))).max(needed);
        let spring = spring.max(SLOWEST_SPRING);
        // An implicit step is stable however stiff the spring is.
        let left_behind = course.offset.load(simd) - travel.level();
        let damping = 1.0 + spring * seconds;
        let drawn = course.velocity.load(simd) - left_behind * (spring * spring * seconds);
        let offset = (left_behind + drawn * (seconds / (damping * damping))).limited(max_lag);
        let velocity = (offset - left_behind) * rate;

        let drift = course.drift.load(simd);
        let brisk = (drift.length().max(velocity.length()) / size.sqrt() - SWAY_SPEED).max(0.0);
        let drift =
            drift.lerp(velocity, ((DRIFT_RATE[0] + DRIFT_RATE[1] * brisk) * seconds).min(1.0));

        course.offset.store(offset.settle());
        course.velocity.store(velocity.settle());
        course.lead.store(lead.settle());
        course.drift.store(drift.settle());
        course.climb.store(climb.settle());
        course.spring.store(spring);
    }

    /// `pace` is the factor by which this body's speeds exceed a human's.
    #[inline(always)]
    fn face<S: Simd>(&mut self, pace: F32<S>) {
        let simd = pace.simd;
        let Self { limits, input, course, .. } = self;
        let drift: Level<S> = course.drift.load(simd);
        let speed = drift.length();
        let way = drift.heading();
        let has_heading = input.has_heading.load(simd);
        let heading = course.heading.load(simd);

        let mut to_course = (way - heading).wrap_angle();
        to_course = to_course * (speed / limits.standing_speed.max(TINY) - 1.0).smoothstep();
        let to_given = (input.heading.load(simd) - heading).wrap_angle();
        let mut heading_turn = has_heading.pick(to_given, to_course);
        let mut max_turn = PI;
        if limits.heading_share < 1.0 {
            let eagerness = has_heading.pick(1.0, (speed / (pace * FULL_TURN_SPEED)).min(1.0));
            let wanted = (heading_turn * limits.heading_share).limited(limits.max_turn) * eagerness;
            let onset = (TURN_ONSET * limits.seconds).max(3.0 * limits.heading_share).min(1.0);
            heading_turn = course.heading_turn.load(simd).lerp(wanted, onset).settle();
            max_turn = limits.max_turn;
        }
        let heading = (heading + heading_turn).wrap_angle();

        let aside = (way - heading).wrap_angle();
        let limit = course.backward.load_mask(simd).pick(BACKWARD[1], BACKWARD[0]);
        let backward = has_heading & aside.abs().gt(limit);
        let aside = backward.pick(aside - aside.sign() * PI, aside);
        let warps = input.warps.load(simd)
            & aside.abs().le(limits.yaw_threshold)
            & speed.ge(limits.min_yaw_speed);
        let target = warps.keep(aside * (speed / (pace * SWAY_SPEED) - 0.8).smoothstep());
        let yaw = course.yaw.load(simd);
        let turn = (heading_turn + (target - yaw) * limits.yaw_share).limited(max_turn);

        course.heading.store(heading.limited(PI));
        course.heading_turn.store(heading_turn);
        course.yaw.store((yaw + (turn - heading_turn)).limited(PI).settle());
        course.turn.store(turn);
        course.backward.store_mask(backward);
        self.rotation.store(Quat::about_y(heading.limited(PI)));
    }
}
