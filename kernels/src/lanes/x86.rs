//! The AVX2 and AVX-512 back ends, through `fearless_simd`.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use fearless_simd::{Avx2, Avx512, Simd as _, f32x16, mask32x16, prelude::*};

use super::{Column, LANES};

macro_rules! common_operations {
    () => {
        type Floats = f32x16<Self>;
        type Bools = mask32x16<Self>;

        #[inline(always)]
        fn enable<R>(self, work: impl FnOnce() -> R) -> R {
            self.vectorize(work)
        }

        #[inline(always)]
        fn broadcast(self, value: f32) -> Self::Floats {
            self.splat_f32x16(value)
        }

        #[inline(always)]
        fn read(self, values: &[f32; LANES]) -> Self::Floats {
            f32x16::load_array_ref(self, values)
        }

        #[inline(always)]
        fn to_array(self, values: Self::Floats) -> [f32; LANES] {
            values.to_array()
        }

        #[inline(always)]
        fn sqrt(self, values: Self::Floats) -> Self::Floats {
            values.sqrt()
        }

        #[inline(always)]
        fn abs(self, values: Self::Floats) -> Self::Floats {
            values.abs()
        }

        #[inline(always)]
        fn less(self, left: Self::Floats, right: Self::Floats) -> Self::Bools {
            left.simd_lt(right)
        }

        #[inline(always)]
        fn less_or_equal(self, left: Self::Floats, right: Self::Floats) -> Self::Bools {
            left.simd_le(right)
        }

        #[inline(always)]
        fn choose(self, mask: Self::Bools, yes: Self::Floats, no: Self::Floats) -> Self::Floats {
            mask.select(yes, no)
        }

        #[inline(always)]
        fn pack(self, mask: Self::Bools) -> u16 {
            mask.to_bitmask() as u16
        }

        #[inline(always)]
        fn unpack(self, bits: u16) -> Self::Bools {
            mask32x16::from_bitmask(self, bits.into())
        }
    };
}

impl super::Simd for Avx512 {
    common_operations!();

    #[inline(always)]
    fn transpose(self, rows: [Self::Floats; LANES]) -> [Self::Floats; LANES] {
        // Each perfect shuffle moves one bit of the row number into the column number.
        riffle(riffle(riffle(riffle(rows))))
    }

    #[inline(always)]
    unsafe fn stream(self, values: Self::Floats, target: &mut Column) {
        // SAFETY: `self` proves AVX-512, a column is 64 aligned bytes, and the caller fences.
        unsafe { _mm512_stream_ps(target.0.as_mut_ptr(), values.into()) }
    }
}

#[inline(always)]
fn riffle(rows: [f32x16<Avx512>; LANES]) -> [f32x16<Avx512>; LANES] {
    let mut mixed = rows;
    for row in 0..LANES / 2 {
        (mixed[2 * row], mixed[2 * row + 1]) = rows[row].interleave(rows[row + LANES / 2]);
    }
    mixed
}

impl super::Simd for Avx2 {
    common_operations!();

    #[inline(always)]
    fn transpose(self, rows: [Self::Floats; LANES]) -> [Self::Floats; LANES] {
        let zero: __m256 = self.splat_f32x8(0.0).into();
        let mut tiles = [[[zero; 8]; 2]; 2];
        for row in 0..LANES {
            let (left, right) = rows[row].split();
            tiles[0][row / 8][row % 8] = left.into();
            tiles[1][row / 8][row % 8] = right.into();
        }
        let mut columns = rows;
        for (across, [top, bottom]) in tiles.into_iter().enumerate() {
            let (top, bottom) = (transpose_tile(self, top), transpose_tile(self, bottom));
            for column in 0..8 {
                columns[8 * across + column] =
                    self.combine_f32x8(top[column].simd_into(self), bottom[column].simd_into(self));
            }
        }
        columns
    }

    #[inline(always)]
    unsafe fn stream(self, values: Self::Floats, target: &mut Column) {
        let (low, high) = values.split();
        let target = target.0.as_mut_ptr();
        // SAFETY: `self` proves AVX2, a column is 64 aligned bytes, and the caller fences.
        unsafe {
            _mm256_stream_ps(target, low.into());
            _mm256_stream_ps(target.add(8), high.into());
        }
    }
}

fearless_simd::kernel!(
    #[inline(always)]
    fn transpose_tile(_simd: Avx2, rows: [__m256; 8]) -> [__m256; 8] {
        let (mut pairs, mut quads, mut columns) = (rows, rows, rows);
        for row in [0, 2, 4, 6] {
            pairs[row] = _mm256_unpacklo_ps(rows[row], rows[row + 1]);
            pairs[row + 1] = _mm256_unpackhi_ps(rows[row], rows[row + 1]);
        }
        for (from, to) in [(0, 0), (1, 2), (4, 4), (5, 6)] {
            quads[to] = _mm256_shuffle_ps::<0x44>(pairs[from], pairs[from + 2]);
            quads[to + 1] = _mm256_shuffle_ps::<0xEE>(pairs[from], pairs[from + 2]);
        }
        for row in 0..4 {
            columns[row] = _mm256_permute2f128_ps::<0x20>(quads[row], quads[row + 4]);
            columns[row + 4] = _mm256_permute2f128_ps::<0x31>(quads[row], quads[row + 4]);
        }
        columns
    }
);
