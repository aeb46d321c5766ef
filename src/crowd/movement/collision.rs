//! Letting the caller's own collision decide where each step ends.

use glam::DVec3;

use crate::crowd::character::Character;
use crate::crowd::plan::Plan;
use crate::crowd::supplied::MAX_DISTANCE;
use crate::crowd::{CharacterId, Crowd, Detail};

/// Moving a root by no more than this over the ground is rounding, not a collision, in metres.
const NUDGE: f64 = 1e-3;

/// Where one step would take a character, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The character.
    pub id: CharacterId,
    /// Where its root is.
    pub from: [f64; 3],
    /// The proposed velocity, in m/s.
    pub velocity: [f64; 3],
    /// Where that leads. Change it to where the root really ends up. If it is left not finite,
    /// the character stays where it is.
    pub to: [f64; 3],
}

impl Character {
    /// The move that it has just made from `from`.
    pub(super) fn proposal(&self, from: DVec3, plan: &Plan) -> Move {
        let to = self.root.position;
        let velocity = (to - from) * plan.config.simulation.fixed_rate_hz;
        Move { id: self.id(), from: from.into(), velocity: velocity.into(), to: to.into() }
    }

    pub(super) fn accept(&mut self, from: DVec3, real: [f64; 3], plan: &Plan) {
        let real = Some(DVec3::from(real)).filter(|it| it.length() <= MAX_DISTANCE).unwrap_or(from);
        let blocked = real.cmpne(self.root.position);
        if blocked.any() && !self.body.pushed {
            let allowed = (real - from) * plan.config.simulation.fixed_rate_hz;
            self.body.velocity = DVec3::select(blocked, allowed, self.body.velocity);
        }
        self.pending.collided |= (real - self.root.position).with_y(0.0).length() > NUDGE;
        self.root.position = real;
    }
}

impl Crowd {
    /// Moves every root ahead of the step that ends at `time`, so that `collide` sees all at once.
    pub(in crate::crowd) fn propose(&mut self, time: f64, collide: &mut dyn FnMut(&mut [Move])) {
        let (plan, tiers) = (&self.plan, &mut self.roster.tiers[..Detail::Asleep as usize]);
        let free = |seat: &&mut Character| seat.supplied_root().is_none();
        self.moves.clear();
        for character in tiers.iter_mut().flat_map(|it| &mut it.seats).flatten().filter(free) {
            let (from, stride) = (character.root, character.advance(time, plan));
            character.controls_mut().moved = Some((from, stride));
            self.moves.push(character.proposal(from.position, plan));
        }
        collide(&mut self.moves);
        // The caller may have sorted them.
        for real in &self.moves {
            if let Ok(character) = self.roster.get_mut(real.id)
                && let Some((from, _)) = character.controls_mut().moved
            {
                character.accept(from.position, real.to, plan);
            }
        }
    }
}
