//! Fetches what later blocks will need, while this block computes.
//!
//! A large crowd's state comes from main memory in every step, and waiting for it would take as long
//! as all the arithmetic. A core has room for only about 24 misses, and a longer burst of prefetches
//! stalls it for as long as no prefetching would. So each request is for 16 lines, and a step makes
//! one about every 200 ns, also from within its longer kernels. What is left over comes on demand.

use std::cell::Cell;
use std::ops::Range;

use crate::lanes::Column;
use crate::memory::prefetch;

/// Memory is listed in strides of so many bytes, two of which are a request.
const STRIDE: usize = 8 * size_of::<Column>();
/// The bytes that one translation of an address is good for. A virtual machine's host may split
/// larger pages.
const PAGE: usize = 4096;

/// The memory to fetch during one block. Its addresses are kept less `base`, wrapping.
#[derive(Default)]
pub struct Forecast {
    base: usize,
    strides: Vec<usize>,
    /// An address in each page of the strides.
    pages: Vec<usize>,
    /// How many of the first strides and pages are a block's state, and so the same for every block.
    state_strides: usize,
    state_pages: usize,
}

impl Forecast {
    /// Starts again with the columns of its state that each block touches. The runs are in order.
    pub fn set_state(&mut self, runs: &[Range<usize>]) {
        self.strides.clear();
        self.pages.clear();
        let mut covered = 0;
        for run in runs {
            let start = (run.start * size_of::<Column>()).max(covered);
            for offset in (start..run.end * size_of::<Column>()).step_by(STRIDE) {
                self.strides.push(offset);
                covered = offset + STRIDE;
                if self.pages.last().is_none_or(|last| last / PAGE < offset / PAGE) {
                    self.pages.push(offset);
                }
            }
        }
        self.state_strides = self.strides.len();
        self.state_pages = self.pages.len();
    }

    /// Forgets all but the state, which now starts at the address `base`.
    #[inline]
    pub fn move_to(&mut self, base: usize) {
        self.base = base;
        self.strides.truncate(self.state_strides);
        self.pages.truncate(self.state_pages);
    }

    /// Adds some addresses. The last stride ends with them, so that little is wasted.
    #[inline]
    pub fn cover(&mut self, addresses: Range<usize>) {
        let start = addresses.start.wrapping_sub(self.base);
        let last = addresses.len().saturating_sub(STRIDE);
        let offsets = (0..addresses.len().div_ceil(STRIDE)).map(|index| (index * STRIDE).min(last));
        self.strides.extend(offsets.map(|offset| start.wrapping_add(offset)));
        self.pages.push(start);
        let mut page = (addresses.start + 1).next_multiple_of(PAGE);
        while page < addresses.end {
            self.pages.push(page.wrapping_sub(self.base));
            page += PAGE;
        }
    }

    /// Starts fetching. A prefetch stalls until its address is translated, so all pages are looked
    /// up here, side by side.
    #[inline]
    pub fn start(&self) -> Lookahead<'_> {
        for &page in &self.pages {
            prefetch(self.base.wrapping_add(page));
        }
        Lookahead { requests: self.strides.as_chunks().0, base: self.base, made: Cell::new(0) }
    }
}

/// A [`Forecast`] that is being fetched. The default fetches nothing.
#[derive(Default)]
pub struct Lookahead<'a> {
    requests: &'a [[usize; 2]],
    base: usize,
    made: Cell<usize>,
}

impl Lookahead<'_> {
    /// Makes the next request, if one is left.
    #[inline(always)]
    pub fn prefetch_some(&self) {
        let Some(strides) = self.requests.get(self.made.get()) else { return };
        self.made.set(self.made.get() + 1);
        for &stride in strides {
            let address = self.base.wrapping_add(stride);
            for line in 0..STRIDE / size_of::<Column>() {
                prefetch(address.wrapping_add(line * size_of::<Column>()));
            }
        }
    }
}
