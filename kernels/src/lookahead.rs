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
/// So short a rest of a run gets no request, since the CPU's own prefetcher runs on into it.
const SHORT_REST: usize = 3 * LINE;

/// The memory that will be read after one block, most urgent first.
#[derive(Default)]
pub struct Forecast {
    runs: Vec<Range<usize>>,
    /// An address in each page of those, and of what its readers fetch themselves.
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
        self.runs.push(addresses.start..addresses.end.saturating_sub(SHORT_REST));
        self.cover_pages(addresses);
    }

    /// Adds some addresses that their reader fetches itself, so that only their pages are looked up.
    #[inline]
    pub fn cover_pages(&mut self, addresses: Range<usize>) {
        let mut address = addresses.start;
        while address < addresses.end {
            self.pages.push(address);
            address = address / PAGE * PAGE + PAGE;
        }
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
