//! Fetches what later blocks will need, while this block computes.
//!
//! A large crowd's state comes from main memory in every step, and waiting for it would take as long
//! as all the arithmetic. A core has room for only about 24 misses, and a longer burst of prefetches
//! stalls it for as long as no prefetching would. So each request is for 16 lines, and a step makes
//! one about every 200 ns, also from within its longer kernels. What is left over comes on demand.

use std::cell::Cell;
use std::ops::Range;

use crate::memory::{LINE, prefetch};

/// The bytes that one request is for.
pub const REQUEST: usize = 16 * LINE;

/// Some runs of addresses that are being fetched. The default fetches nothing.
#[derive(Default)]
pub struct Lookahead<'a> {
    runs: &'a [Range<usize>],
    /// How many runs have been begun, and what is left of the latest.
    begun: Cell<usize>,
    next: Cell<usize>,
    end: Cell<usize>,
}

impl<'a> Lookahead<'a> {
    /// Will fetch the `runs` in their order. Each is rounded up to whole requests.
    #[inline]
    pub fn new(runs: &'a [Range<usize>]) -> Self {
        Self { runs, ..Self::default() }
    }

    /// Makes the next request, if anything is left.
    #[inline(always)]
    pub fn prefetch_some(&self) {
        let mut next = self.next.get();
        if next >= self.end.get() {
            std::hint::cold_path();
            let Some(run) = self.runs.get(self.begun.get()) else { return };
            self.begun.set(self.begun.get() + 1);
            self.end.set(run.end);
            next = run.start;
        }
        for line in 0..REQUEST / LINE {
            prefetch(next + line * LINE);
        }
        self.next.set(next + REQUEST);
    }
}
