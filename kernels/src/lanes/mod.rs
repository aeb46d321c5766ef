//! Sixteen floats at a time: how they are stored, and the back ends that compute on them.

mod column;
mod floats;
mod isa;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Not, Sub};

pub use column::{Column, LaneSet};
pub(crate) use floats::{F32, Mask, Operand, Select};
pub use isa::Isa;
pub(crate) use isa::{Backend, dispatch};

/// Characters in a block.
pub const LANES: usize = 16;

/// What a back end supplies. A value of the type proves that the CPU can run it.
///
/// Every operation is exactly rounded, so all back ends give the same bits.
pub(crate) trait Simd: Copy {
    type Floats: Copy
        + Add<Output = Self::Floats>
        + Sub<Output = Self::Floats>
        + Mul<Output = Self::Floats>
        + Div<Output = Self::Floats>;
    type Bools: Copy
        + BitAnd<Output = Self::Bools>
        + BitOr<Output = Self::Bools>
        + Not<Output = Self::Bools>;

    /// Whether the registers hold sixteen columns at once.
    const HOLDS_A_TILE: bool = false;

    /// Runs `work` with this instruction set enabled. It reaches only what is inlined into it.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;

    fn broadcast(self, value: f32) -> Self::Floats;
    fn read(self, values: &[f32; LANES]) -> Self::Floats;
    fn to_array(self, values: Self::Floats) -> [f32; LANES];
    fn sqrt(self, values: Self::Floats) -> Self::Floats;
    fn abs(self, values: Self::Floats) -> Self::Floats;
    fn less(self, left: Self::Floats, right: Self::Floats) -> Self::Bools;
    fn less_or_equal(self, left: Self::Floats, right: Self::Floats) -> Self::Bools;
    fn choose(self, mask: Self::Bools, yes: Self::Floats, no: Self::Floats) -> Self::Floats;
    fn pack(self, mask: Self::Bools) -> u16;
    fn unpack(self, bits: u16) -> Self::Bools;

    /// Calls `take` with each lane's number and its values across `columns`. Handing them over one
    /// by one spares a back end with few registers from holding all sixteen.
    fn transpose(self, columns: &[Column; LANES], take: impl FnMut(usize, Self::Floats));

    /// Stores past the cache where the CPU can.
    ///
    /// # Safety
    /// [`finish_streaming`](crate::memory::finish_streaming) must run before anything else touches `target`.
    #[allow(unsafe_code)]
    #[inline(always)]
    unsafe fn stream(self, values: Self::Floats, target: &mut Column) {
        target.0 = self.to_array(values);
    }

    #[inline(always)]
    fn splat(self, value: f32) -> F32<Self> {
        F32 { simd: self, raw: self.broadcast(value) }
    }
}
