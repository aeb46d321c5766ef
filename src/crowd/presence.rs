//! Which character stands for each of the agents that a crowd follows.

use std::collections::HashMap;

use crate::CharacterId;

#[derive(Default)]
pub(super) struct Presence {
    /// The latest call's agents with their characters, in its order. The caller may have despawned some.
    listed: Vec<(u64, CharacterId)>,
    characters: HashMap<u64, CharacterId>,
    /// For each row, the index in `listed` of the latest agent that had it.
    indexes: Vec<usize>,
    /// For each of `listed`, whether the call under way has named it.
    is_named: Vec<bool>,
    /// How many of them it has named.
    named: usize,
    /// The index in `listed` that the next agent is expected at.
    next: usize,
    /// When the agents reach their latest points, in seconds on the caller's clock.
    pub arrival: f64,
}

/// What an agent of a new call was in the one before.
pub(super) enum Known {
    New,
    As(CharacterId),
    /// The new call has named it already.
    Twice,
}

impl Presence {
    pub fn character(&self, agent: u64) -> Option<CharacterId> {
        self.characters.get(&agent).copied()
    }

    pub fn begin_call(&mut self) {
        self.is_named.clear();
        self.is_named.resize(self.listed.len(), false);
        self.named = 0;
        self.next = 0;
    }

    /// Simulators keep their agents in order, so nearly all are found with no hashing.
    #[inline]
    pub fn name(&mut self, agent: u64) -> Known {
        let index = match self.listed.get(self.next) {
            Some(&(expected, _)) if expected == agent => self.next,
            _ => match self.characters.get(&agent) {
                Some(character) => self.indexes[character.row()],
                None => return Known::New,
            },
        };
        self.next = index + 1;
        if std::mem::replace(&mut self.is_named[index], true) {
            return Known::Twice;
        }
        self.named += 1;
        Known::As(self.listed[index].1)
    }

    /// The agents that the call under way has not named.
    pub fn unnamed(&self) -> impl Iterator<Item = (u64, CharacterId)> {
        let listed = if self.named == self.listed.len() { &[] } else { &self.listed[..] };
        listed.iter().zip(&self.is_named).filter(|(_, is_named)| !**is_named).map(|(it, _)| *it)
    }

    pub fn remove(&mut self, agent: u64) {
        self.characters.remove(&agent);
    }

    pub fn add(&mut self, agent: u64, character: CharacterId) {
        self.characters.insert(agent, character);
    }

    /// Ends a call whose agents, with their characters, are `listed`. That gets the previous list.
    pub fn list(&mut self, listed: &mut Vec<(u64, CharacterId)>, capacity: usize) {
        self.indexes.resize(capacity, 0);
        std::mem::swap(&mut self.listed, listed);
        for (index, (_, character)) in self.listed.iter().enumerate() {
            self.indexes[character.row()] = index;
        }
    }
}
