//! Which character sits in which lane, and holds which row.
//!
//! Each level of detail has its own run of blocks, so that a block does one kind of work. Rows
//! belong to the output and never change; lanes do, whenever that frees a block.

use afterswing_kernels::{Column, LANES};
use serde::{Deserialize, Serialize};

use super::character::Character;
use super::{CharacterId, Detail};
use crate::memory::Pages;
use crate::{Error, Result};

pub(super) const DETAILS: [Detail; 3] = [Detail::Full, Detail::PoseOnly, Detail::Asleep];

pub(super) const ROW_BYTES: usize = size_of::<Row>();

/// The characters of one level of detail.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tier {
    /// Whole blocks of lanes.
    pub seats: Vec<Option<Character>>,
    /// Every empty seat. The last is filled first.
    vacant: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Row {
    generation: u32,
    seat: Option<(Detail, u32)>,
}

/// Everything about the characters but their lanes' state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Roster {
    pub tiers: [Tier; 3],
    rows: Vec<Row>,
    /// Rows that have been used and are empty now. The last is filled first.
    free_rows: Vec<u32>,
}

/// The state of every block at full detail.
pub(super) struct Blocks {
    pages: Pages,
    /// Columns per block.
    pub stride: usize,
}

impl Blocks {
    pub fn new(capacity: usize, stride: usize) -> Result<Self> {
        let bytes = capacity.div_ceil(LANES) * stride * size_of::<Column>();
        Ok(Self { pages: Pages::zeroed(bytes, "the crowd's state")?, stride })
    }

    pub fn columns(&self) -> &[Column] {
        bytemuck::cast_slice(&self.pages)
    }

    pub fn columns_mut(&mut self) -> &mut [Column] {
        bytemuck::cast_slice_mut(&mut self.pages)
    }

    /// The block that holds `seat`.
    pub fn block(&self, seat: usize) -> &[Column] {
        &self.columns()[seat / LANES * self.stride..][..self.stride]
    }

    pub fn block_mut(&mut self, seat: usize) -> &mut [Column] {
        let stride = self.stride;
        &mut self.columns_mut()[seat / LANES * stride..][..stride]
    }

    fn copy_lane(&mut self, from: usize, to: usize) {
        let (source, target) = (from / LANES * self.stride, to / LANES * self.stride);
        let (stride, columns) = (self.stride, self.columns_mut());
        for column in 0..stride {
            columns[target + column].0[to % LANES] = columns[source + column].0[from % LANES];
        }
    }
}

impl Tier {
    fn seat(&mut self, character: Character) -> u32 {
        if self.vacant.is_empty() {
            let first = self.seats.len();
            self.seats.resize(first + LANES, None);
            self.vacant.extend((first..first + LANES).rev().map(|seat| seat as u32));
        }
        let seat = self.vacant.pop().expect("a block was just added");
        self.seats[seat as usize] = Some(character);
        seat
    }

    fn unseat(&mut self, seat: u32) -> Character {
        self.vacant.push(seat);
        self.seats[seat as usize].take().expect("a row points at an occupied seat")
    }
}

impl Roster {
    pub fn len(&self) -> usize {
        self.rows.len() - self.free_rows.len()
    }

    /// Rows that have been used and are empty now.
    pub fn free_rows(&self) -> &[u32] {
        &self.free_rows
    }

    pub fn rows_used(&self) -> usize {
        self.rows.len()
    }

    /// In row order.
    pub fn ids(&self) -> impl Iterator<Item = CharacterId> {
        let taken = self.rows.iter().enumerate().filter(|(_, row)| row.seat.is_some());
        taken.map(|(index, row)| CharacterId::new(index, row.generation))
    }

    pub fn characters(&self) -> impl Iterator<Item = &Character> {
        self.tiers.iter().flat_map(|tier| &tier.seats).flatten()
    }

    pub fn characters_mut(&mut self) -> impl Iterator<Item = &mut Character> {
        self.tiers.iter_mut().flat_map(|tier| &mut tier.seats).flatten()
    }

    #[inline]
    pub fn locate(&self, id: CharacterId) -> Result<(Detail, usize)> {
        let row = self.rows.get(id.row());
        let row = row.filter(|row| CharacterId::new(id.row(), row.generation) == id);
        let (detail, seat) = row.and_then(|row| row.seat).ok_or(Error::StaleId(id))?;
        Ok((detail, seat as usize))
    }

    pub fn get(&self, id: CharacterId) -> Result<&Character> {
        let (detail, seat) = self.locate(id)?;
        self.tiers[detail as usize].seats[seat].as_ref().ok_or(Error::StaleId(id))
    }

    #[inline]
    pub fn get_mut(&mut self, id: CharacterId) -> Result<&mut Character> {
        let (detail, seat) = self.locate(id)?;
        self.tiers[detail as usize].seats[seat].as_mut().ok_or(Error::StaleId(id))
    }

    pub fn add(&mut self, make: impl FnOnce(CharacterId) -> Character) -> CharacterId {
        let row = self.free_rows.pop().map_or(self.rows.len(), |row| row as usize);
        if row == self.rows.len() {
            self.rows.push(Row::default());
        }
        let id = CharacterId::new(row, self.rows[row].generation);
        self.rows[row].seat =
            Some((Detail::Full, self.tiers[Detail::Full as usize].seat(make(id))));
        id
    }

    pub fn remove(&mut self, id: CharacterId) -> Result<()> {
        let (detail, seat) = self.locate(id)?;
        self.tiers[detail as usize].unseat(seat as u32);
        let row = &mut self.rows[id.row()];
        *row = Row { generation: row.generation.wrapping_add(1), seat: None };
        self.free_rows.push(id.row() as u32);
        Ok(())
    }

    /// Moves a character to another tier. Its history stays behind.
    pub fn transfer(&mut self, id: CharacterId, to: Detail) -> Result<()> {
        let (from, seat) = self.locate(id)?;
        let character = self.tiers[from as usize].unseat(seat as u32);
        self.rows[id.row()].seat = Some((to, self.tiers[to as usize].seat(character)));
        Ok(())
    }

    /// Empties the last blocks into vacant seats, until no tier has a whole block to spare.
    ///
    /// This waits for the step, because a spawn usually takes a vacated seat first, and a move
    /// touches every cache line of two blocks.
    pub fn compact(&mut self, blocks: &mut Blocks) {
        for (tier, detail) in self.tiers.iter_mut().zip(DETAILS) {
            let spare = tier.vacant.len() / LANES * LANES;
            if spare == 0 {
                continue;
            }
            let kept = tier.seats.len() - spare;
            tier.vacant.retain(|&seat| (seat as usize) < kept);
            for from in kept..tier.seats.len() {
                let Some(character) = tier.seats[from].take() else { continue };
                let (row, has_history) = (character.id().row(), !character.pending.seated);
                let to = tier.seat(character);
                self.rows[row].seat = Some((detail, to));
                if detail == Detail::Full && has_history {
                    blocks.copy_lane(from, to as usize);
                }
            }
            tier.seats.truncate(kept);
        }
    }

    /// Whether rows and seats point at each other, as they must in a snapshot that is restored.
    pub fn is_consistent(&self, capacity: usize) -> bool {
        let lists_each_once = |list: &[u32], empty: &mut dyn Iterator<Item = bool>| {
            let mut sorted = list.to_vec();
            sorted.sort_unstable();
            sorted
                .into_iter()
                .eq((0..).zip(empty).filter_map(|(index, empty)| empty.then_some(index)))
        };
        let tiers_agree = self.tiers.iter().zip(DETAILS).all(|(tier, detail)| {
            let mut seats = tier.seats.iter().enumerate();
            tier.seats.len().is_multiple_of(LANES)
                && tier.seats.len() <= capacity.next_multiple_of(LANES)
                && lists_each_once(&tier.vacant, &mut tier.seats.iter().map(Option::is_none))
                && seats.all(|(seat, character)| {
                    let seated = |it: &Character| self.locate(it.id()).ok() == Some((detail, seat));
                    character.as_ref().is_none_or(seated)
                })
        });
        let seated: usize = self.tiers.iter().map(|tier| tier.seats.iter().flatten().count()).sum();
        tiers_agree
            && self.rows.len() <= capacity
            && lists_each_once(&self.free_rows, &mut self.rows.iter().map(|row| row.seat.is_none()))
            && seated == self.len()
    }
}
