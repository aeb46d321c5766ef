//! What is known of one agent beside its columns, and its stored form.

use afterswing_kernels::following::{Course, Pace, Print};
use afterswing_kernels::state;
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::crowd::column_table::ColumnTable;
use crate::crowd::gaits::Gaits;
use crate::crowd::place::{Place, checked_velocity};
use crate::crowd::table::{Table, tables};
use crate::math::wrap_angle;

tables! {
    /// Both have an entry for each agent, from its first step on.
    struct FollowTables {
        followers: Table<Follower>,
        walking: ColumnTable<Walking, Print>,
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Walking {
    pub course: Course,
    pub pace: Pace,
}

state!(Walking { course, pace });

/// Where an agent is at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waypoint {
    /// Seconds on the caller's clock.
    pub time: f64,
    pub position: DVec3,
    /// Radians from +Z toward +X, from -π to π.
    pub heading: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Follower {
    /// The caller's id for it.
    pub agent: u64,
    /// It goes from the first to the second, and stays there.
    pub from: Waypoint,
    pub to: Waypoint,
    /// Whether the ground gives its height.
    pub is_on_ground: bool,
    /// Whether its pose may be turned toward its course, in place of `warp.enabled`.
    pub warps: Option<bool>,
    /// The index of its ladder, and that of its gait there.
    pub ladder: usize,
    pub gait: usize,
    /// How far through its cycle it starts, 0 to 1.
    pub first_phase: f64,
    /// Its velocity in m/s, while it waits for a step to start its state anew.
    pub start: Option<DVec3>,
}

/// A [`Waypoint`] in a snapshot: its time, position and heading.
type WaypointRecord = (f64, [f64; 3], Option<f64>);

/// One agent in a snapshot.
#[derive(Serialize, Deserialize)]
pub(crate) struct FollowRecord {
    agent: u64,
    waypoints: [WaypointRecord; 2],
    is_on_ground: bool,
    warps: Option<bool>,
    ladder: usize,
    gait: usize,
    first_phase: f64,
    start: Option<[f64; 3]>,
    columns: Option<Vec<f32>>,
}

impl Follower {
    #[inline(always)]
    pub fn at(&self, time: f64) -> Waypoint {
        let Self { from, to, .. } = self;
        // A time that is meant to be the waypoint's must give its very position.
        if time >= to.time - 1e-9 {
            return Waypoint { time, ..*to };
        }
        let share = ((time - from.time) / (to.time - from.time)).max(0.0);
        let heading = match (from.heading, to.heading) {
            (Some(from), Some(to)) => Some(wrap_angle(from + wrap_angle(to - from) * share)),
            _ => to.heading,
        };
        Waypoint { time, position: from.position.lerp(to.position, share), heading }
    }
}

impl FollowTables {
    pub fn save(&self, lane: usize) -> Option<FollowRecord> {
        let follower = self.followers.get(lane)?;
        Some(FollowRecord {
            agent: follower.agent,
            waypoints: [follower.from, follower.to]
                .map(|it| (it.time, it.position.into(), it.heading)),
            is_on_ground: follower.is_on_ground,
            warps: follower.warps,
            ladder: follower.ladder,
            gait: follower.gait,
            first_phase: follower.first_phase,
            start: follower.start.map(Into::into),
            columns: self.walking.save(lane),
        })
    }

    /// `None` if no step could run the record.
    pub fn restore(&mut self, lane: usize, record: FollowRecord, gaits: &Gaits) -> Option<()> {
        let restore = |(time, position, heading): WaypointRecord| {
            let is_sound = time.is_finite()
                && Place::check_position(position.into()).is_ok()
                && heading.is_none_or(|heading| heading.abs() < 4.0);
            is_sound.then_some(Waypoint { time, position: position.into(), heading })
        };
        let FollowRecord { agent, is_on_ground, warps, ladder, gait, first_phase, .. } = record;
        gaits.ladders.get(ladder)?.gaits.get(gait)?;
        let start = record.start.map(checked_velocity).transpose().ok()?;
        match &record.columns {
            Some(columns) => self.walking.restore(lane, gaits.soles.len(), columns)?,
            None => start.map(drop)?,
        }
        let [from, to] = record.waypoints.map(restore);
        let follower = Follower {
            agent,
            from: from?,
            to: to?,
            is_on_ground,
            warps,
            ladder,
            gait,
            first_phase,
            start,
        };
        self.followers.set(lane, Some(follower));
        (0.0..=1.0).contains(&first_phase).then_some(())
    }
}
