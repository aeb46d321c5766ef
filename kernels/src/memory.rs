//! Moving memory without computing on it.

use std::ops::Range;

use crate::lanes::{Column, Isa, Simd, Whole, dispatch};

/// The bytes of a cache line.
pub const LINE: usize = size_of::<Column>();
/// The bytes that one translation of an address is good for. A virtual machine's host may split
/// larger pages.
pub const PAGE: usize = 4096;

/// Whether so many bytes of clips' rows stay in the cache beside a crowd's state.
#[inline]
pub fn is_cached(bytes: usize) -> bool {
    bytes <= 8 << 20
}

/// The addresses that some values take.
#[inline]
pub fn addresses<T>(values: &[T]) -> Range<usize> {
    let Range { start, end } = values.as_ptr_range();
    start.addr()..end.addr()
}

/// Asks for the cache line at an address, without waiting for it. Any address will do.
#[inline(always)]
pub fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(address));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Orders this thread's streaming stores before every later store.
#[inline]
pub fn finish_streaming() {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 CPU has SSE.
    unsafe {
        std::arch::x86_64::_mm_sfence()
    };
}

/// A step's traffic with none of its work, which shows what memory alone costs.
pub struct Traffic<'a> {
    /// Each is read and written.
    pub state: &'a mut [Column],
    /// Each is written past the cache.
    pub output: &'a mut [Column],
}

impl Traffic<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| {
            for column in self.state {
                column.store(column.load(simd) + 1.0);
            }
            for column in self.output {
                // SAFETY: each is written once, and the fence below ends the borrow.
                #[allow(unsafe_code)]
                unsafe {
                    simd.stream(simd.broadcast(1.0), column)
                };
            }
            finish_streaming();
        });
    }
}
