//! Choosing a back end at run time.

use super::column::LaneSet;
use super::portable::Portable;

/// An instruction set that this CPU has been found to support.
#[derive(Clone, Copy, Debug)]
pub struct Isa(pub(crate) Backend);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Backend {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
}

impl Isa {
    /// Whatever the compiler's target has: SSE2 on x86-64, NEON on 64-bit Arm.
    pub const PORTABLE: Self = Self(Backend::Portable(Portable));

    /// The widest that the CPU has.
    pub fn widest() -> Self {
        Self::avx512().or_else(Self::avx2).unwrap_or(Self::PORTABLE)
    }

    /// AVX2, if the CPU has it.
    pub fn avx2() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        return fearless_simd::Level::new().as_avx2().map(|simd| Self(Backend::Avx2(simd)));
        #[cfg(not(target_arch = "x86_64"))]
        None
    }

    /// AVX-512 as of Ice Lake and Zen 4, if the CPU has it.
    pub fn avx512() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        return fearless_simd::Level::new().as_avx512().map(|simd| Self(Backend::Avx512(simd)));
        #[cfg(not(target_arch = "x86_64"))]
        None
    }
}

/// Compiles `$body` once per back end, and runs the copy for `$isa`.
macro_rules! dispatch {
    ($isa:expr, |$simd:ident| $body:expr) => {
        match $isa.0 {
            $crate::lanes::Backend::Portable($simd) => $crate::lanes::dispatch!(@enable $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::lanes::Backend::Avx2($simd) => $crate::lanes::dispatch!(@enable $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::lanes::Backend::Avx512($simd) => $crate::lanes::dispatch!(@enable $simd, $body),
        }
    };
    (@enable $simd:ident, $body:expr) => {
        $crate::lanes::Whole::enable($simd, #[inline(always)] move || $body)
    };
}
pub(crate) use dispatch;

/// Runs `$body` on all lanes of `$whole`, a register at a time.
macro_rules! in_parts {
    ($whole:expr, |$simd:ident| $body:expr) => {
        $crate::lanes::Whole::for_each_part(
            $whole,
            #[inline(always)]
            |$simd| $body,
        )
    };
}
pub(crate) use in_parts;

/// [`dispatch`] and [`in_parts`] in one, which merges the results.
macro_rules! dispatch_in_parts {
    ($isa:expr, |$simd:ident| $body:expr) => {
        $crate::lanes::dispatch!($isa, |whole| {
            let mut result = Default::default();
            $crate::lanes::in_parts!(whole, |$simd| {
                $crate::lanes::Merge::merge(&mut result, $body, $crate::lanes::Simd::lanes($simd))
            });
            result
        })
    };
}
pub(crate) use dispatch_in_parts;

/// The same with one copy of `$body` in a loop, for a kernel so long that more would slow the build.
macro_rules! dispatch_in_loop {
    ($isa:expr, |$simd:ident| $body:expr) => {
        $crate::lanes::dispatch!($isa, |whole| {
            let mut result = Default::default();
            for $simd in $crate::lanes::Whole::parts(whole) {
                $crate::lanes::Merge::merge(&mut result, $body, $crate::lanes::Simd::lanes($simd));
            }
            result
        })
    };
}
pub(crate) use dispatch_in_loop;

/// A kernel's result, which can be put together from those for parts of the lanes.
pub(crate) trait Merge: Default {
    /// Takes what `part` says about `lanes`, of which nothing has been said yet.
    fn merge(&mut self, part: Self, lanes: LaneSet);
}

impl Merge for () {
    fn merge(&mut self, (): (), _: LaneSet) {}
}

impl Merge for LaneSet {
    #[inline(always)]
    fn merge(&mut self, part: Self, lanes: LaneSet) {
        *self |= part & lanes;
    }
}

impl Isa {
    /// Runs plain code that is compiled for this instruction set, so that its loops get wider.
    /// `work` and all that it calls must be `#[inline(always)]`.
    #[inline(always)]
    pub fn widen<R>(self, work: impl FnOnce() -> R) -> R {
        dispatch!(self, |_simd| work())
    }
}
