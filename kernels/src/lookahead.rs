//! Fetches what later blocks will need, while this block computes.
//!
//! A large crowd's state comes from main memory in every step, and waiting for it would take as long
//! as all the arithmetic. A core has room for only about 24 misses, and a longer burst of prefetches
//! stalls it for as long as no prefetching would. So each request is for 16 lines, and a step makes
//! one about every 200 ns, also from within its longer kernels. What is left over comes on demand.

use std::cell::Cell;
use std::ops::Range;

use crate::memory::{LINE, PAGE, prefetch};

/// The bytes that one request is for.
pub const REQUEST: usize = 16 * LINE;

/// The memory to fetch during one block, most urgent first.
#[derive(Default)]
pub struct Forecast {
    runs: Vec<Range<usize>>,
    /// An address in each page that will be read.
    pages: Vec<usize>,
}

impl Forecast {
    /// Forgets everything.
    #[inline]
    pub fn clear(&mut self) {
        self.runs.clear();
        self.pages.clear();
    }

    /// Adds some addresses to fetch.
    #[inline]
    pub fn cover(&mut self, addresses: Range<usize>) {
        self.runs.push(addresses.start / LINE * LINE..addresses.end);
        self.cover_pages(addresses);
    }

    /// Adds some addresses that their reader fetches itself, so that only their pages are looked up.
    #[inline]
    pub fn cover_pages(&mut self, addresses: Range<usize>) {
        let first = addresses.start / PAGE;
        let pages = first..addresses.end.div_ceil(PAGE);
        self.pages.extend(pages.map(|page| (page * PAGE).max(addresses.start)));
    }

    /// Starts fetching. A prefetch stalls until its address is translated, so all pages are looked
    /// up here, side by side.
    #[inline]
    pub fn start(&self) -> Lookahead<'_> {
        for &page in &self.pages {
            prefetch(page);
        }
        Lookahead { runs: &self.runs, ..Lookahead::default() }
    }
}

/// A [`Forecast`] that is being fetched. The default fetches nothing.
#[derive(Default)]
pub struct Lookahead<'a> {
    runs: &'a [Range<usize>],
    /// How many runs have been begun, and what is left of the latest.
    begun: Cell<usize>,
    next: Cell<usize>,
    end: Cell<usize>,
}

impl Lookahead<'_> {
    /// Makes the next request, if anything is left.
    #[inline(always)]
    pub fn prefetch_some(&self) {
        let next = self.next.get();
        if next + REQUEST <= self.end.get() {
            for line in 0..REQUEST / LINE {
                prefetch(next + line * LINE);
            }
            self.next.set(next + REQUEST);
        } else {
            std::hint::cold_path();
            self.prefetch_across_runs();
        }
    }

    /// It is inlined, because a call would make a kernel spill its registers.
    #[inline(always)]
    fn prefetch_across_runs(&self) {
        let mut next = self.next.get();
        let mut bytes = REQUEST;
        loop {
            let stop = self.end.get().min(next + bytes);
            while next < stop {
                prefetch(next);
                next += LINE;
                bytes -= LINE;
            }
            let Some(run) = self.runs.get(self.begun.get()) else { break };
            if bytes == 0 {
                break;
            }
            self.begun.set(self.begun.get() + 1);
            self.end.set(run.end);
            next = run.start;
        }
        self.next.set(next);
    }
}
