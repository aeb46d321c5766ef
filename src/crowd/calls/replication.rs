//! The two kinds of client. The transport is the caller's.
//!
//! Times are the server's step counts. A client says which one its character has reached: a proxy
//! usually runs behind the server, and an owner ahead of it.

use std::collections::VecDeque;

use glam::DVec3;

use crate::crowd::body::Body;
use crate::crowd::engine::Crowd;
use crate::crowd::spawn::{Detail, Teleport};
use crate::crowd::stages::movement::{LiveMovement, Move, MovementState, Replay, VisibleError};
use crate::error::require;
use crate::{CharacterId, Error, Result};

/// Seconds of states that wait, of inputs that are saved, and of replay.
const MEMORY: f64 = 4.0;
/// An owner also takes a correction if the cosine of half its error of heading is below this: 2°.
const SAME_HEADING: f64 = 0.99985;

fn memory(crowd: &Crowd) -> u64 {
    (MEMORY * crowd.config().simulation.fixed_rate_hz) as u64
}

/// Shows a character that a server controls.
#[derive(Clone, Debug)]
pub struct Proxy {
    id: CharacterId,
    /// States that are still in the future, oldest first.
    waiting: VecDeque<MovementState>,
    used: Option<u64>,
}

impl Proxy {
    /// A proxy for a character of the client's own crowd.
    pub fn new(id: CharacterId) -> Self {
        Self { id, waiting: VecDeque::new(), used: None }
    }

    /// Buffers a state. They may come in any order, twice or not at all.
    ///
    /// # Errors
    ///
    /// If the state is damaged, or is for other clips or montages.
    pub fn receive(&mut self, crowd: &Crowd, state: MovementState) -> Result<()> {
        crowd.open_movement(&state)?;
        let place = self.waiting.binary_search_by_key(&state.step(), MovementState::step);
        if let (Err(place), true) = (place, self.used < Some(state.step())) {
            self.waiting.insert(place, state);
            self.waiting.truncate(memory(crowd) as usize);
        }
        Ok(())
    }

    /// Goes back to the newest state that is not after `now`, and replays from there to `now`.
    /// Call it before a step. `collide` is as for [`Crowd::advance_against`].
    ///
    /// # Errors
    ///
    /// If the character's id is stale, or the caller sets its root.
    pub fn update(
        &mut self,
        crowd: &mut Crowd,
        now: u64,
        mut collide: impl FnMut(&mut [Move]),
    ) -> Result<()> {
        let due = self.waiting.partition_point(|state| state.step() <= now);
        let Some(state) = self.waiting.drain(..due).next_back() else { return Ok(()) };
        let mut replay = crowd.replay(self.id, &state)?;
        replay.run_until(now.min(state.step().saturating_add(memory(crowd))), &mut collide);
        self.used = Some(state.step());
        crowd.take_movement(self.id, replay.finish())
    }
}

/// Predicts a character that this client controls, and takes the server's corrections.
#[derive(Clone, Debug)]
pub struct Owner {
    id: CharacterId,
    /// Each input's step, and the character before and after it.
    saved: VecDeque<(u64, [MovementState; 2])>,
    /// The step of the input that has begun, and the character before it.
    begun: Option<(u64, MovementState)>,
    heard: Option<u64>,
}

impl Owner {
    /// An owner for a character of the client's own crowd.
    pub fn new(id: CharacterId) -> Self {
        Self { id, saved: VecDeque::new(), begun: None, heard: None }
    }

    /// Runs `input`, and saves what it does to the character's velocity, heading, clip, montage,
    /// sources and root. The server should do the same when it has run `now` steps.
    ///
    /// # Errors
    ///
    /// If the character's id is stale or `now` is before an earlier input's, or with the error of
    /// `input`.
    pub fn input(
        &mut self,
        crowd: &mut Crowd,
        now: u64,
        input: impl FnOnce(&mut Crowd) -> Result<()>,
    ) -> Result<()> {
        self.begin_input(crowd, now)?;
        let result = input(crowd);
        self.end_input(crowd)?;
        result
    }

    /// The first half of [`Owner::input`], for a caller that has no closure to give. Change the
    /// character, and call [`Owner::end_input`] before the next step.
    ///
    /// # Errors
    ///
    /// If the character's id is stale, or `now` is before an earlier input's.
    pub fn begin_input(&mut self, crowd: &Crowd, now: u64) -> Result<()> {
        let is_in_order = self.saved.back().is_none_or(|&(last, _)| last <= now);
        require!(is_in_order, "an input for step {now} comes after one for a later step");
        self.begun = Some((now, crowd.export_movement(self.id)?));
        Ok(())
    }

    /// Saves what has been done to the character since [`Owner::begin_input`].
    ///
    /// # Errors
    ///
    /// If the character's id is stale, or no input has begun.
    pub fn end_input(&mut self, crowd: &Crowd) -> Result<()> {
        let none = || Error::Argument("no input has begun".to_owned());
        let (now, before) = self.begun.take().ok_or_else(none)?;
        let after = crowd.export_movement(self.id)?;
        self.forget_before(now.saturating_sub(memory(crowd)));
        if before != after {
            self.saved.push_back((now, [before, after]));
        }
        Ok(())
    }

    /// Replays the saved inputs from the server's `state` to `now`, and takes the result if it is
    /// further off than `movement.correction_distance`. It returns whether it was. A state that is
    /// not newer than the last, or is after `now`, is left unused.
    ///
    /// # Errors
    ///
    /// If the character's id is stale, the caller sets its root, or the state is damaged or is for
    /// other clips or montages.
    pub fn correct(
        &mut self,
        crowd: &mut Crowd,
        state: &MovementState,
        now: u64,
        mut collide: impl FnMut(&mut [Move]),
    ) -> Result<bool> {
        let mut replay = crowd.replay(self.id, state)?;
        let usable = now.saturating_sub(memory(crowd))..=now;
        if self.heard >= Some(state.step()) || !usable.contains(&state.step()) {
            return Ok(false);
        }
        self.heard = Some(state.step());
        self.forget_before(state.step());
        for (step, [before, after]) in &self.saved {
            replay.run_until(now.min(*step), &mut collide);
            replay.redo(&crowd.open_movement(before)?, &crowd.open_movement(after)?);
        }
        replay.run_until(now, &mut collide);

        let replayed = replay.finish();
        let (block, lane) = crowd.roster.get(self.id)?;
        let own = block.characters.roots.get(lane);
        let error = own.position.distance(replayed.root.position);
        let is_off = error > crowd.config().movement.correction_distance
            || own.rotation.dot(replayed.root.rotation).abs() < SAME_HEADING;
        if is_off {
            crowd.take_movement(self.id, replayed)?;
        }
        Ok(is_off)
    }

    fn forget_before(&mut self, step: u64) {
        self.saved.drain(..self.saved.partition_point(|&(saved, _)| saved < step));
    }
}

impl Crowd {
    /// A character's movement, for a [`Proxy`] or an [`Owner`] in a crowd with the same rig, config
    /// and ground. A root that is set is exported as one that keeps its latest velocity, and a
    /// sleeper as one that stands still.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn export_movement(&self, id: CharacterId) -> Result<MovementState> {
        let (block, lane) = self.roster.get(id)?;
        let tables = &block.tables.input;
        let mut movement = LiveMovement::of(&block.characters, tables, lane);
        if self.detail(id)? == Detail::Asleep {
            movement.body = Body { wanted: Some(DVec3::ZERO), ..Body::default() };
            movement.cursor.speed = 0.0;
            movement.montage = None;
            movement.sources = Default::default();
        } else if let Some(supplied) = tables.supplied_roots.get(lane) {
            let wanted = supplied.velocity.or(Some(movement.body.measured));
            movement.body = Body { wanted, ..Body::default() };
        }
        Ok(movement.save(self.steps(), &self.stages.input.plan))
    }

    fn open_movement(&self, state: &MovementState) -> Result<LiveMovement> {
        LiveMovement::restore(state, &self.stages.input.plan)
    }

    fn replay(&self, id: CharacterId, state: &MovementState) -> Result<Replay<'_>> {
        let start = self.open_movement(state)?;
        self.check_root_is_free(id)?;
        let (block, lane) = self.roster.get(id)?;
        Ok(Replay::new(block.characters.get(lane), start, state.step(), &self.stages.input.plan))
    }

    /// Takes over a movement that has been replayed to now. The jump is carried like a teleport's,
    /// and only what is shown glides, so neither the analysis nor a chain feels it.
    fn take_movement(&mut self, id: CharacterId, theirs: LiveMovement) -> Result<()> {
        let (block, lane) = self.roster.get(id)?;
        let shown = block.tables.input.shown_root(&block.characters, lane);
        let was_teleported = block.characters.pending(lane).teleported;
        let offset = shown.position - theirs.root.position;
        let turn = shown.rotation * theirs.root.rotation.conjugate();
        let is_near = offset.length() <= self.config.movement.max_smoothing_distance;
        let history = if is_near { Teleport::CarryHistory } else { Teleport::ResetHistory };
        self.teleport(id, theirs.root.to_root(), history)?;

        let mut mover = self.mover(id)?;
        let plan = mover.plan;
        mover.characters.pending_mut(lane).teleported = was_teleported || !is_near;
        let body = &mut mover.characters.bodies[lane];
        *body = Body { measured: body.measured, ..theirs.body };
        mover.catch_up(theirs.cursor, 2.0 * plan.config.movement.network_smoothing_time);
        mover.tables.errors.set(lane, is_near.then_some(VisibleError { offset, turn }));
        mover.tables.set_sources(lane, theirs.sources);
        mover.tables.translation_scales.set(lane, theirs.translation_scale);
        mover.change_montages(|montages, characters| {
            montages.correct(theirs.montage, characters, lane, plan)
        });
        Ok(())
    }
}
