//! What every character has, and every step touches.

use std::num::NonZeroU64;

use afterswing_kernels::{Column, LANES, LaneSet};

use super::body::Body;
use super::cursor::{Cursor, Cursors};
use super::marks::{ActionMark, Boundary, Pending};
use super::place::{Place, Places};
use super::spawn::{Detail, checked_scale};
use super::stored;
use crate::settings::PhaseSettings;
use crate::{CharacterId, Rig};

/// One character outside a block: on its way in, out or to another lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Character {
    pub id: CharacterId,
    /// What frames and events call it, in place of its id.
    pub label: Option<NonZeroU64>,
    pub root: Place,
    pub scale: f32,
    pub body: Body,
    /// Its place in its base clip.
    pub cursor: Cursor,
    pub pending: Pending,
    /// Whether it is between the start and the end of a marked action.
    pub in_window: bool,
    /// While it sleeps: how many slots of the ring do not show it yet.
    pub unpublished: u8,
}

/// The characters of one block, with an array for each field of [`Character`].
///
/// A step makes several short passes over them, and each reads only the arrays that it needs. What
/// only some characters have is in the side tables of the stage that uses it.
#[derive(Debug, Default)]
pub(crate) struct Characters {
    pub occupied: LaneSet,
    pub in_window: LaneSet,
    /// The lanes whose entry of `pending` may hold anything.
    has_pending: LaneSet,
    pub scales: Column,
    pub cursors: Cursors,
    pub roots: Places,
    pub bodies: [Body; LANES],
    pub ids: [CharacterId; LANES],
    labels: [Option<NonZeroU64>; LANES],
    pending: [Pending; LANES],
    pub unpublished: [u8; LANES],
}

impl Characters {
    /// Fills an empty lane.
    pub fn put(&mut self, lane: usize, character: Character) {
        self.occupied.set(lane, true);
        self.in_window.set(lane, character.in_window);
        self.scales.0[lane] = character.scale;
        self.cursors.set(lane, character.cursor);
        self.roots.set(lane, character.root);
        self.bodies[lane] = character.body;
        self.ids[lane] = character.id;
        self.labels[lane] = character.label;
        *self.pending_mut(lane) = character.pending;
        self.unpublished[lane] = character.unpublished;
    }

    pub fn get(&self, lane: usize) -> Character {
        Character {
            id: self.ids[lane],
            label: self.labels[lane],
            root: self.roots.get(lane),
            scale: self.scales.0[lane],
            body: self.bodies[lane],
            cursor: self.cursors.get(lane),
            pending: self.pending[lane],
            in_window: self.in_window.contains(lane),
            unpublished: self.unpublished[lane],
        }
    }

    /// Empties a lane.
    pub fn take(&mut self, lane: usize) -> Character {
        let character = self.get(lane);
        for lanes in [&mut self.occupied, &mut self.in_window, &mut self.has_pending] {
            lanes.set(lane, false);
        }
        character
    }

    /// What frames and events call a character.
    #[inline]
    pub fn published_id(&self, lane: usize) -> CharacterId {
        self.labels[lane].map_or(self.ids[lane], |label| CharacterId::from_bits(label.get()))
    }

    /// The same for every lane.
    #[inline(always)]
    pub fn published_ids(&self) -> [CharacterId; LANES] {
        let mut ids = self.ids;
        for (lane, id) in ids.iter_mut().enumerate() {
            *id = self.published_id(lane);
        }
        ids
    }

    /// The occupied lanes whose row does not follow that of a character in the lane before.
    #[inline(always)]
    pub fn run_starts(&self) -> LaneSet {
        let first = self.ids[0].row() as u32;
        let strays = (0..LANES).fold(0, |all, lane| {
            all | (self.ids[lane].row() as u32 ^ first.wrapping_add(lane as u32))
        });
        let mut follows = LaneSet::ALL;
        if strays != 0 {
            for lane in 1..LANES {
                follows.set(lane, self.ids[lane].row() == self.ids[lane - 1].row() + 1);
            }
        }
        self.occupied & !(follows & LaneSet(self.occupied.0 << 1))
    }

    #[inline]
    pub fn pending(&self, lane: usize) -> &Pending {
        &self.pending[lane]
    }

    #[inline]
    pub fn pending_mut(&mut self, lane: usize) -> &mut Pending {
        self.has_pending.set(lane, true);
        &mut self.pending[lane]
    }

    /// The lanes that nobody saw where they are a step ago.
    #[inline]
    pub fn appeared(&self) -> LaneSet {
        let mut appeared = LaneSet::NONE;
        for lane in self.has_pending.iter() {
            appeared.insert_if(lane, self.pending[lane].appeared);
        }
        appeared
    }

    /// Notes a pose cut for the next step, if `is_cut`.
    #[inline]
    pub fn cut_if(&mut self, lane: usize, is_cut: bool) {
        if is_cut {
            self.pending_mut(lane).cut = true;
        }
    }

    /// Takes all that is pending, each with its lane.
    #[inline]
    pub fn take_pending(&mut self) -> impl Iterator<Item = (usize, Pending)> {
        let lanes = std::mem::take(&mut self.has_pending);
        lanes.iter().map(|lane| (lane, std::mem::take(&mut self.pending[lane])))
    }

    pub fn mark(&mut self, lane: usize, mark: ActionMark, settings: &PhaseSettings) {
        let boundary = mark.boundary(settings);
        let pending = self.pending_mut(lane);
        pending.boundary = pending.boundary.max(boundary);
        let starts = pending.boundary == Boundary::Start;
        if boundary >= Boundary::Cancel {
            self.in_window.set(lane, starts);
        }
    }
}

impl Character {
    pub fn save(&self, detail: Detail, rig: &Rig) -> stored::Character {
        stored::Character {
            id: self.id.to_bits(),
            label: self.label,
            detail: detail.save(),
            root: self.root.save(),
            scale: self.scale,
            body: self.body.save(),
            cursor: self.cursor.save(rig),
            pending: self.pending.save(),
            in_window: self.in_window,
        }
    }

    /// `None` if no step could run it.
    pub fn restore(record: &stored::Character, rig: &Rig) -> Option<Self> {
        Some(Self {
            id: CharacterId::from_bits(record.id),
            label: record.label,
            root: Place::restore(&record.root)?,
            scale: checked_scale(record.scale).ok()?,
            body: Body::restore(&record.body)?,
            cursor: Cursor::restore(&record.cursor, rig)?,
            pending: Pending::restore(&record.pending),
            in_window: record.in_window,
            unpublished: 0,
        })
    }
}
