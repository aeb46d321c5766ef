//! The two kinds of client. The transport is the caller's.
//!
//! Times are the server's step counts. A client says which one its character has reached: a proxy
//! usually runs behind the server, and an owner ahead of it.

use std::collections::VecDeque;

use glam::{DQuat, DVec3};

use super::state::Replay;
use super::{Move, MovementState};
use crate::Result;
use crate::crowd::{CharacterId, Crowd};
use crate::error::require;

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
    /// For a character of the client's own crowd.
    pub fn new(id: CharacterId) -> Self {
        Self { id, waiting: VecDeque::new(), used: None }
    }

    /// Buffers a state. They may come in any order, twice or not at all.
    pub fn receive(&mut self, crowd: &Crowd, state: MovementState) -> Result<()> {
        state.check(&crowd.plan)?;
        let place = self.waiting.binary_search_by_key(&state.step(), MovementState::step);
        if let (Err(place), true) = (place, self.used < Some(state.step())) {
            self.waiting.insert(place, state);
            self.waiting.truncate(memory(crowd) as usize);
        }
        Ok(())
    }

    /// Goes back to the newest state that is not after `now`, and replays from there to `now`.
    /// Call it before a step. `collide` is as for [`Crowd::advance_against`].
    pub fn update(
        &mut self,
        crowd: &mut Crowd,
        now: u64,
        mut collide: impl FnMut(&mut [Move]),
    ) -> Result<()> {
        let due = self.waiting.partition_point(|state| state.step() <= now);
        let Some(state) = self.waiting.drain(..due).next_back() else { return Ok(()) };
        let mut replay = Replay::new(crowd, self.id, &state)?;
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
    heard: Option<u64>,
}

impl Owner {
    /// For a character of the client's own crowd.
    pub fn new(id: CharacterId) -> Self {
        Self { id, saved: VecDeque::new(), heard: None }
    }

    /// Runs `input`, and saves what it does to the character's velocity, heading, clip, montage,
    /// sources and root. The server should do the same when it has run `now` steps.
    pub fn input(
        &mut self,
        crowd: &mut Crowd,
        now: u64,
        input: impl FnOnce(&mut Crowd) -> Result<()>,
    ) -> Result<()> {
        let is_in_order = self.saved.back().is_none_or(|&(last, _)| last <= now);
        require!(is_in_order, "an input for step {now} comes after one for a later step");
        let (before, result) = (crowd.export_movement(self.id)?, input(crowd));
        let after = crowd.export_movement(self.id)?;
        self.forget_before(now.saturating_sub(memory(crowd)));
        if before != after {
            self.saved.push_back((now, [before, after]));
        }
        result
    }

    /// Replays the saved inputs from the server's `state` to `now`, and takes the result if it is
    /// further off than `movement.correction_distance`. It returns whether it was. A state that is
    /// not newer than the last, or is after `now`, is left unused.
    pub fn correct(
        &mut self,
        crowd: &mut Crowd,
        state: &MovementState,
        now: u64,
        mut collide: impl FnMut(&mut [Move]),
    ) -> Result<bool> {
        let mut replay = Replay::new(crowd, self.id, state)?;
        let usable = now.saturating_sub(memory(crowd))..=now;
        if self.heard >= Some(state.step()) || !usable.contains(&state.step()) {
            return Ok(false);
        }
        self.heard = Some(state.step());
        self.forget_before(state.step());
        for (step, [before, after]) in &self.saved {
            replay.run_until(now.min(*step), &mut collide);
            replay.redo([before, after]);
        }
        replay.run_until(now, &mut collide);

        let replayed = replay.finish();
        let (own, right) = (crowd.roster.get(self.id)?.root, replayed.root());
        let error = own.position.distance(DVec3::from(right.position));
        let is_off = error > crowd.config().movement.correction_distance
            || own.rotation.dot(DQuat::from_array(right.rotation)).abs() < SAME_HEADING;
        if is_off {
            crowd.take_movement(self.id, replayed)?;
        }
        Ok(is_off)
    }

    fn forget_before(&mut self, step: u64) {
        self.saved.drain(..self.saved.partition_point(|&(saved, _)| saved < step));
    }
}
