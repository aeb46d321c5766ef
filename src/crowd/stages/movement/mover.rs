//! Changing how one character moves, between steps.

use glam::{DQuat, DVec3};

use super::montage::{Montages, Playing};
use super::plan::MovementPlan;
use super::sources::Sources;
use super::tables::MovementTables;
use crate::Transform;
use crate::crowd::body::Body;
use crate::crowd::characters::Characters;
use crate::crowd::clock::Clock;
use crate::crowd::cursor::{Cursor, Play};
use crate::crowd::place::Place;
use crate::crowd::spawn::Teleport;
use crate::crowd::supplied::{SuppliedPose, SuppliedRoot};

/// A replicated cursor that is no more than this many rows from a character's own is the same.
const SAME_ROW: f64 = 1e-3;

/// One character of a block, with all that moves it.
pub(crate) struct Mover<'a> {
    pub characters: &'a mut Characters,
    pub tables: &'a mut MovementTables,
    pub lane: usize,
    pub plan: &'a MovementPlan,
}

impl Mover<'_> {
    /// Plays a clip, in place of any supplied pose.
    pub fn play(&mut self, play: &Play) {
        let was_posed = self.tables.supplied_poses.take(self.lane).is_some();
        let seconds = if was_posed { 0.0 } else { play.fade_seconds() };
        self.fade_to(Cursor::new(play, &self.plan.rig), seconds);
    }

    /// Takes over another's clip and time. If they differ, it fades there over so many `seconds`.
    pub fn catch_up(&mut self, theirs: Cursor, seconds: f64) {
        let own = self.characters.cursors.get(self.lane);
        if own.clip == theirs.clip && (own.row - theirs.row).abs() <= SAME_ROW {
            self.characters.cursors.set(self.lane, theirs);
        } else {
            self.fade_to(theirs, seconds);
        }
    }

    pub fn fade_to(&mut self, cursor: Cursor, seconds: f64) {
        let replaced = self.characters.cursors.get(self.lane);
        self.characters.cursors.set(self.lane, cursor);
        if seconds == 0.0 {
            self.tables.crossfades.take(self.lane);
            self.characters.cut_if(self.lane, self.tables.shows_base(self.lane));
        } else {
            let crossfade = self.tables.crossfades.get_or_default(self.lane);
            crossfade.begin(Some((replaced, 1.0)), seconds);
            crossfade.normalise();
        }
    }

    /// Takes a local pose for the end of the tick that follows `now`.
    pub fn supply_pose(&mut self, pose: &[Transform], now: f64) {
        // Its clips stand still from now on, so a crossfade would never end.
        self.tables.crossfades.take(self.lane);
        match self.tables.supplied_poses.get_mut(self.lane) {
            Some(supplied) => supplied.push(pose, now),
            None => self.tables.supplied_poses.set(self.lane, Some(SuppliedPose::new(pose, now))),
        }
    }

    /// Takes a root for the end of the next tick. The first ends its sources and any fall.
    #[inline]
    pub fn supply_root(&mut self, place: Place, clock: &Clock) {
        let Self { characters, tables, lane, plan } = self;
        let supplied = tables.supplied_roots.get_or_insert_with(*lane, || {
            let is_fresh = characters.pending(*lane).fresh;
            let since = if is_fresh { clock.now } else { clock.last_step_time() };
            let body = &mut characters.bodies[*lane];
            body.stop();
            tables.sources.take(*lane);
            SuppliedRoot::new(characters.roots.get(*lane), since, body.wanted)
        });
        supplied.push(place, clock.now, &plan.config.simulation);
    }

    pub fn set_velocity(&mut self, velocity: DVec3, now: f64) {
        let supplied = self.tables.supplied_roots.get_mut(self.lane);
        let has_ground = self.plan.ground.is_some() && supplied.is_none();
        self.characters.bodies[self.lane].want(velocity, has_ground);
        if let Some(supplied) = supplied {
            supplied.set_velocity(velocity, now, &self.plan.config.simulation);
        }
    }

    /// Hands the root back to the clips.
    pub fn release_root(&mut self) {
        self.characters.bodies[self.lane].release();
        self.tables.supplied_roots.take(self.lane);
    }

    /// Puts the root at `place` as of `time`, with no way there. Any velocity carries on from it.
    pub fn place(&mut self, place: Place, time: f64) {
        self.characters.roots.set(self.lane, place);
        self.characters.bodies[self.lane].forget_ground();
        self.tables.errors.take(self.lane);
        if let Some(supplied) = self.tables.supplied_roots.get_mut(self.lane) {
            supplied.restart(place, time);
        }
    }

    /// Places the root as a teleport does, and returns the turn that this gave it.
    pub fn teleport(&mut self, place: Place, history: Teleport, time: f64) -> DQuat {
        let turn = place.rotation * self.characters.roots.rotations.get(self.lane).conjugate();
        let is_carried = history == Teleport::CarryHistory;
        self.place(place, time);
        self.characters.bodies[self.lane].teleport(place.rotation, is_carried.then_some(turn));
        self.change_sources(|sources, _| sources.drop_moves());
        let pending = self.characters.pending_mut(self.lane);
        pending.teleported = true;
        pending.fresh |= !is_carried;
        pending.appeared |= !is_carried;
        turn
    }

    /// Whether the caller or a source gives it a velocity in world axes.
    pub fn is_steered(&self) -> bool {
        self.tables.sources.has(self.lane) || self.characters.bodies[self.lane].wanted.is_some()
    }

    /// Runs `change` on its sources, and keeps them only if there are any after it.
    pub fn change_sources<R>(&mut self, change: impl FnOnce(&mut Sources, &mut Body) -> R) -> R {
        let mut sources = self.tables.sources.take(self.lane).unwrap_or_default();
        let result = change(&mut sources, &mut self.characters.bodies[self.lane]);
        self.tables.set_sources(self.lane, sources);
        result
    }

    /// Starts a montage, or ends the one that is playing.
    pub fn switch_montage(&mut self, to: Option<Playing>) {
        let Self { lane, plan, .. } = *self;
        self.change_montages(|montages, characters| montages.switch(to, characters, lane, plan));
    }

    /// Runs `change` on its montages, and keeps them only if anything plays or shows after it.
    pub fn change_montages(&mut self, change: impl FnOnce(&mut Montages, &mut Characters)) {
        let mut montages = self.tables.montages.take(self.lane).unwrap_or_default();
        change(&mut montages, self.characters);
        self.tables.montages.set(self.lane, Some(montages).filter(|it| !it.is_over()));
    }
}
