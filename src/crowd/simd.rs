//! The instruction sets that a crowd can run on.

use afterswing_kernels::Isa;

use crate::{Error, Result};

/// An instruction set. All of them give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// AVX-512, as of Ice Lake and Zen 4.
    Avx512,
    /// AVX2.
    Avx2,
    /// What every CPU of the build's target has: SSE2 on x86-64, NEON on 64-bit Arm.
    Portable,
}

impl Simd {
    /// Those that this CPU has, widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Avx512, Self::Avx2, Self::Portable].into_iter().filter(|simd| simd.isa().is_ok())
    }

    /// The widest that this CPU has, on which a new crowd runs.
    pub fn widest() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// `avx512`, `avx2` or `portable`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Portable => "portable",
        }
    }

    pub(crate) fn isa(self) -> Result<Isa> {
        let isa = match self {
            Self::Avx512 => Isa::avx512(),
            Self::Avx2 => Isa::avx2(),
            Self::Portable => Some(Isa::PORTABLE),
        };
        isa.ok_or_else(|| Error::Argument(format!("this CPU cannot run {}", self.name())))
    }
}
