//! The first stage: takes each agent along its points, and decides its heading, its gait and its steps.

mod follower;
mod moves;
mod playback;
mod roots;

use std::sync::Arc;

use afterswing_kernels::feet::Guide;
use afterswing_kernels::following::{Pace, Steer, SteerInput, SteerLimits, Stride, StrideLimits};
use afterswing_kernels::{LANES, LaneSet, QuatColumn};
use glam::DVec3;

use follower::Walking;
pub(crate) use follower::{FollowRecord, FollowTables, Follower, Waypoint};
pub(crate) use moves::Agents;
use moves::Moves;
use roots::place_roots;

use crate::Result;
use crate::crowd::characters::Characters;
use crate::crowd::gaits::Gaits;
use crate::crowd::layout::Layout;
use crate::crowd::planner::{Planner, radians, smoothing_share};
use crate::crowd::spawn::Detail;
use crate::crowd::stage::{Own, Stage, Step};
use crate::crowd::table::Table;
use crate::math::{narrow_vector, widen_rotation, wrap_angle};
use crate::rig::timeline::Timeline;
use crate::settings::Config;

pub(crate) struct FollowPoints {
    /// `None` until the crowd first follows anyone.
    pub plan: Option<FollowPlan>,
}

pub(crate) struct FollowPlan {
    pub gaits: Arc<Gaits>,
    pub steer: SteerLimits,
    stride: StrideLimits,
}

#[derive(Default)]
pub(crate) struct FollowScratch {
    input: SteerInput,
    rotations: QuatColumn,
    moves: Moves,
}

impl Stage for FollowPoints {
    type Tables = FollowTables;
    type Record = FollowRecord;
    type Scratch = Option<Box<FollowScratch>>;

    fn plan(planner: &mut Planner, _: &mut Layout) -> Result<Self> {
        let Some(gaits) = planner.gaits.clone() else { return Ok(Self { plan: None }) };
        let config = planner.config;
        let size = planner.skeleton.stature() as f32;
        let rest = planner.skeleton.rest_positions();
        let legs = config.feet.legs_of(planner.skeleton)?;
        let leg = legs.first().map_or(1.0, |leg| leg.length(|joint| rest[joint]));
        let stride = StrideLimits {
            seconds: config.simulation.fixed_delta_seconds() as f32,
            leg_length: leg as f32,
            size,
            standing_speed: config.trajectories.standing_speed as f32,
            is_exact: gaits.soles.is_empty() || config.feet.enabled == Some(false),
        };
        Ok(Self { plan: Some(FollowPlan { gaits, steer: steer_limits(config, size), stride }) })
    }

    fn scratch(&self) -> Self::Scratch {
        self.plan.as_ref().map(|_| Box::default())
    }

    fn save(&self, tables: &FollowTables, lane: usize) -> Option<FollowRecord> {
        tables.save(lane)
    }

    fn restore(&self, record: FollowRecord, tables: &mut FollowTables, lane: usize) -> Option<()> {
        tables.restore(lane, record, &self.plan.as_ref()?.gaits)
    }
}

/// `size` is the rig's, as a multiple of a human's.
pub(crate) fn steer_limits(config: &Config, size: f32) -> SteerLimits {
    let settings = &config.trajectories;
    let seconds = config.simulation.fixed_delta_seconds();
    SteerLimits {
        seconds: seconds as f32,
        size,
        max_lag: settings.max_lag as f32,
        standing_speed: settings.standing_speed as f32,
        heading_share: smoothing_share(config, settings.heading_smoothing_rate),
        max_turn: radians((settings.max_turn_rate_degrees * seconds).min(180.0)),
        yaw_share: config.warp.share(config.simulation.fixed_rate_hz) as f32,
        yaw_threshold: radians(config.warp.angle_threshold_degrees),
        min_yaw_speed: config.warp.min_root_motion_speed as f32,
    }
}

impl FollowPoints {
    #[inline]
    pub fn run<'a>(
        &self,
        step: &Step,
        own: Own<'a, Self>,
        characters: &Characters,
    ) -> Option<Agents<'a>> {
        if !own.tables.followers.lanes().any() {
            return None;
        }
        Some(self.plan.as_ref()?.follow(step, own.tables, own.scratch.as_mut()?, characters))
    }
}

impl FollowPlan {
    #[inline(never)]
    fn follow<'a>(
        &self,
        step: &Step,
        tables: &'a mut FollowTables,
        scratch: &'a mut FollowScratch,
        characters: &Characters,
    ) -> Agents<'a> {
        let FollowScratch { input, rotations, moves } = scratch;
        let lanes = tables.followers.lanes();
        let bearing = self.gaits.bearing as f32;
        place_roots(step, tables, characters, input, moves);
        moves.paced = LaneSet::NONE;
        moves.switching = LaneSet::NONE;
        if step.detail == Detail::Asleep {
            return Agents { lanes, moves, guide: None, bearing };
        }
        for lane in moves.fresh.iter() {
            self.start(step, tables, characters, lane, input);
        }

        let FollowTables { followers, walking } = tables;
        let (Walking { course, pace }, prints) = walking.get_mut();
        let scale = &characters.scales;
        Steer { limits: &self.steer, input, scale, course, rotation: rotations }.run(step.isa);
        let travel = &input.travel;
        let fresh = moves.fresh;
        let change = Stride { limits: &self.stride, travel, scale, course, fresh, pace, prints }
            .run(step.isa);
        step.isa.widen(
            #[inline(always)]
            || {
                for lane in 0..LANES {
                    let rotation = widen_rotation(rotations.lane(lane));
                    // One Newton step makes a unit quaternion in f32 one in f64.
                    moves
                        .roots
                        .rotations
                        .set(lane, rotation * (1.5 - 0.5 * rotation.length_squared()));
                }
            },
        );

        for lane in ((change.due | fresh) & lanes).iter() {
            let Some(follower) = followers.get_mut(lane) else { continue };
            let ladder = &self.gaits.ladders[follower.ladder];
            let is_stepping = pace.stepping.0[lane] > 0.0;
            follower.gait =
                ladder.choose(if is_stepping { pace.speed.0[lane].into() } else { 0.0 });
            playback::take_up(ladder, follower.gait, lane, pace, prints);
            let gait = &ladder.gaits[follower.gait];
            let (clip, share) = match ladder.idle {
                Some([idle, _]) if !is_stepping => (idle, follower.first_phase),
                _ => (gait.clip, playback::directed(gait, pace.phase.0[lane].into())),
            };
            // With no idle, an agent freezes where it is and goes on from there.
            let goes_on = ladder.idle.is_none() && characters.cursors.clips[lane] as usize == clip;
            if fresh.contains(lane) || !goes_on {
                moves.cursors[lane] = playback::cursor_at(step.rig, clip, share);
                moves.switching.set(lane, true);
            }
        }
        self.keep_phase(step, followers, characters, pace, moves);
        for lane in (change.non_finite & lanes).iter() {
            moves.roots.rotations.set(lane, characters.roots.rotations.get(lane));
            if let Some(follower) = followers.get_mut(lane) {
                follower.start = Some(DVec3::ZERO);
            }
        }
        let guide = Guide { lanes: lanes & !change.non_finite, course, pace, prints };
        Agents { lanes, moves, guide: Some(guide), bearing }
    }

    /// Paces each clip to its gait, and takes the gait's phase from the clip's cursor, so that the two
    /// cannot drift apart. A clip that the caller plays is left alone until the gait changes.
    #[inline(always)]
    fn keep_phase(
        &self,
        step: &Step,
        followers: &Table<Follower>,
        characters: &Characters,
        pace: &mut Pace,
        moves: &mut Moves,
    ) {
        let mut clips = characters.cursors.clips;
        let mut rows = characters.cursors.rows;
        for lane in moves.switching.iter() {
            clips[lane] = moves.cursors[lane].clip;
            rows[lane] = moves.cursors[lane].row;
        }
        let timelines = step.rig.timelines();
        let ladders = &self.gaits.ladders[..];
        let mut paced = LaneSet::NONE;
        for (lane, follower) in followers.iter() {
            let gait = &ladders[follower.ladder].gaits[follower.gait];
            if clips[lane] as usize == gait.clip {
                let Timeline { loop_start, end, .. } = timelines[gait.clip];
                let share = (rows[lane] - loop_start) / (end - loop_start);
                pace.phase.0[lane] = playback::directed(gait, share) as f32;
                moves.speeds[lane] = playback::clip_speed(gait, pace.cadence.0[lane]);
                paced.insert_if(lane, true);
            }
        }
        moves.paced = paced;
        for (phase, cadence) in pace.phase.0.iter_mut().zip(pace.cadence.0) {
            let next = *phase + (cadence * self.stride.seconds).min(1.0);
            *phase = if next < 1.0 { next } else { next - 1.0 };
        }
    }

    /// Starts a lane's columns anew, in steady motion at the velocity that it is known to have.
    #[cold]
    fn start(
        &self,
        step: &Step,
        tables: &mut FollowTables,
        characters: &Characters,
        lane: usize,
        input: &mut SteerInput,
    ) {
        let Some(follower) = tables.followers.get_mut(lane) else { return };
        let velocity = follower.start.take().unwrap_or_default();
        let ahead = characters.roots.rotations.get(lane) * DVec3::Z;
        let heading =
            follower.at(step.time).heading.unwrap_or_else(|| libm::atan2(ahead.x, ahead.z));
        tables.walking.clear(lane, self.gaits.soles.len());
        let (Walking { course, pace }, prints) = tables.walking.get_mut();
        let scale = characters.scales.0[lane];
        course.start(lane, &self.steer, scale, narrow_vector(velocity), wrap_angle(heading) as f32);
        input.travel.set_lane(lane, narrow_vector(velocity * f64::from(self.steer.seconds)));

        let speed = velocity.with_y(0.0).length();
        let ladder = &self.gaits.ladders[follower.ladder];
        follower.gait = ladder.choose(speed / f64::from(scale).sqrt());
        playback::take_up(ladder, follower.gait, lane, pace, prints);
        pace.stepping.0[lane] = f32::from(speed > step.config.trajectories.standing_speed);
        pace.phase.0[lane] = follower.first_phase as f32;
    }
}
