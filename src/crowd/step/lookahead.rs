//! Fetches the next block's memory a little at a time, while this block computes.
//!
//! A large crowd's state comes from main memory in every step, and waiting for it would take as
//! long as all the arithmetic. Asking for all of it at once would stall just the same.

use std::ops::Range;

use afterswing_kernels::memory::prefetch;
use afterswing_kernels::smoothing::Frame;
use afterswing_kernels::{Column, QuatColumn, Vec3Column};

use super::Seats;
use crate::crowd::plan::{Plan, Solver};

const LINE: usize = size_of::<Column>();

/// Lists the columns of a block's state that step number `step` touches. Of a history's ring, that
/// is two entries however long it is.
pub(in crate::crowd) fn list_touched(plan: &Plan, step: u64, touched: &mut Vec<u32>) {
    let ([model_positions, world_positions, model_rotations, world_rotations], mut add) =
        (plan.state.ring_starts(), |columns: Range<usize>| {
            touched.extend(columns.map(|it| it as u32))
        });
    add(0..model_positions);
    for chain in &plan.chains {
        let is_world = chain.frame == Frame::World;
        let positions = (
            if is_world { world_positions } else { model_positions },
            chain.first_position,
            size_of::<Vec3Column>() / LINE,
        );
        let rotations = (
            if is_world { world_rotations } else { model_rotations },
            chain.first_rotation,
            size_of::<QuatColumn>() / LINE,
        );
        let rings = [
            (chain.solver != Solver::Component).then_some(positions),
            (chain.solver != Solver::World).then_some(rotations),
        ];
        for (start, first, width) in rings.into_iter().flatten() {
            let entries = chain.links.iter().flat_map(|link| link.delay.entries_used(step));
            entries.map(|entry| start + (first + entry) * width).for_each(|at| add(at..at + width));
        }
    }
}

#[derive(Default)]
pub(super) struct Lookahead {
    /// The addresses of the next block's state and of its seats.
    state: usize,
    seats: usize,
    /// How many lines of both have been asked for.
    done: usize,
    /// How often this block has paused to ask, and how many lines that makes for each pause of the next.
    pauses: usize,
    quota: usize,
}

impl Lookahead {
    const SEAT_LINES: usize = size_of::<Seats>().div_ceil(LINE);

    /// Blocks lie end to end, so the next starts where this one stops.
    pub fn aim(&mut self, seats: &Seats, columns: &[Column], touched: &[u32]) {
        let quota = (Self::SEAT_LINES + touched.len()).div_ceil(self.pauses.max(1));
        let (state, seats) = (columns.as_ptr_range().end.addr(), seats.as_ptr_range().end.addr());
        *self = Self { state, seats, done: 0, pauses: 0, quota };
    }

    #[inline]
    pub fn pause(&mut self, touched: &[u32]) {
        let (from, to) = (self.done, self.done + self.quota);
        (from..to.min(Self::SEAT_LINES)).for_each(|line| prefetch(self.seats + line * LINE));
        let [from, to] =
            [from, to].map(|it| it.saturating_sub(Self::SEAT_LINES).min(touched.len()));
        touched[from..to].iter().for_each(|&column| prefetch(self.state + column as usize * LINE));
        (self.done, self.pauses) = (self.done + self.quota, self.pauses + 1);
    }
}
