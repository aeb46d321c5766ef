//! The back end for every target, through `wide`.

use bytemuck::{cast, cast_ref};
use wide::{f32x4, f32x16, i32x16, u32x4, u32x16};

use super::{Column, LANES, LaneSet, Quad, Simd, Whole};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

/// Four of a block's lanes.
#[derive(Clone, Copy)]
pub(crate) struct Quarter {
    /// 0 for the lowest lanes, to 3.
    index: usize,
}

/// What is the same for any number of lanes.
macro_rules! lane_operations {
    ($floats:ty) => {
        type Floats = $floats;
        type Bools = $floats;

        #[inline(always)]
        fn broadcast(self, value: f32) -> $floats {
            <$floats>::splat(value)
        }

        #[inline(always)]
        fn sqrt(self, values: $floats) -> $floats {
            values.sqrt()
        }

        #[inline(always)]
        fn abs(self, values: $floats) -> $floats {
            values.abs()
        }

        #[inline(always)]
        fn less(self, left: $floats, right: $floats) -> $floats {
            left.simd_lt(right)
        }

        #[inline(always)]
        fn less_or_equal(self, left: $floats, right: $floats) -> $floats {
            left.simd_le(right)
        }

        #[inline(always)]
        fn equal(self, left: $floats, right: $floats) -> $floats {
            left.simd_eq(right)
        }

        // Only x86's own instructions treat NaNs and zeros as the trait asks.
        #[cfg(target_arch = "x86_64")]
        #[allow(clippy::disallowed_methods)]
        #[inline(always)]
        fn lesser(self, left: $floats, right: $floats) -> $floats {
            left.fast_min(right)
        }

        #[cfg(target_arch = "x86_64")]
        #[allow(clippy::disallowed_methods)]
        #[inline(always)]
        fn greater(self, left: $floats, right: $floats) -> $floats {
            left.fast_max(right)
        }

        #[inline(always)]
        fn choose(self, mask: $floats, yes: $floats, no: $floats) -> $floats {
            mask.select(yes, no)
        }

        #[inline(always)]
        fn keep(self, mask: $floats, values: $floats) -> $floats {
            mask & values
        }
    };
}

impl Simd for Portable {
    lane_operations!(f32x16);

    #[inline(always)]
    fn read(self, values: &[f32; LANES]) -> f32x16 {
        f32x16::from_array(*values)
    }

    #[inline(always)]
    fn write(self, values: f32x16, target: &mut [f32; LANES]) {
        *target = values.to_array();
    }

    #[inline(always)]
    fn pack(self, mask: f32x16) -> u16 {
        mask.to_bitmask() as u16
    }

    #[inline(always)]
    fn unpack(self, bits: u16) -> f32x16 {
        let lane_bits = u32x16::from_array(std::array::from_fn(|lane| 1 << lane));
        cast((u32x16::splat(bits.into()) & lane_bits).simd_eq(lane_bits))
    }

    #[inline(always)]
    fn join_quads(self, [a, b, c, d]: [&Quad; 4]) -> f32x16 {
        cast([
            f32x4::from_array(*a),
            f32x4::from_array(*b),
            f32x4::from_array(*c),
            f32x4::from_array(*d),
        ])
    }

    #[inline(always)]
    fn swizzle<const ORDER: i32>(self, values: f32x16) -> f32x16 {
        let mut quads: [f32x4; 4] = cast(values);
        for (index, quad) in quads.iter_mut().enumerate() {
            *quad = Quarter { index }.swizzle::<ORDER>(*quad);
        }
        cast(quads)
    }
}

impl Simd for Quarter {
    lane_operations!(f32x4);

    #[inline(always)]
    fn lanes(self) -> LaneSet {
        LaneSet(0xF << (4 * self.index))
    }

    #[inline(always)]
    fn read(self, values: &[f32; LANES]) -> f32x4 {
        f32x4::from_array(values.as_chunks().0[self.index])
    }

    #[inline(always)]
    fn write(self, values: f32x4, target: &mut [f32; LANES]) {
        target.as_chunks_mut().0[self.index] = values.to_array();
    }

    #[inline(always)]
    fn pack(self, mask: f32x4) -> u16 {
        (mask.to_bitmask() as u16) << (4 * self.index)
    }

    #[inline(always)]
    fn unpack(self, bits: u16) -> f32x4 {
        let lane_bits = u32x4::from_array([1, 2, 4, 8]);
        cast((u32x4::splat((bits >> (4 * self.index)).into()) & lane_bits).simd_eq(lane_bits))
    }

    #[inline(always)]
    fn join_quads(self, quads: [&Quad; 4]) -> f32x4 {
        f32x4::from_array(*quads[self.index])
    }

    #[inline(always)]
    fn swizzle<const ORDER: i32>(self, values: f32x4) -> f32x4 {
        let from = values.to_array();
        let pick = |place: i32| from[(ORDER >> (2 * place) & 3) as usize];
        f32x4::from_array([pick(0), pick(1), pick(2), pick(3)])
    }
}

impl Whole for Portable {
    type Part = Quarter;

    #[inline(always)]
    fn parts(self) -> impl Iterator<Item = Self::Part> {
        (0..4).map(|index| Quarter { index })
    }

    #[inline(always)]
    fn for_each_part(self, mut work: impl FnMut(Quarter)) {
        work(Quarter { index: 0 });
        work(Quarter { index: 1 });
        work(Quarter { index: 2 });
        work(Quarter { index: 3 });
    }

    // Kept out of the dispatcher, whose stack frame the other back ends would pay for.
    #[inline(never)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn convert(self, words: &[i32; LANES], shift: u32) -> f32x16 {
        (i32x16::from_array(*words) << shift).round_float()
    }

    #[inline(always)]
    fn split_quads(self, values: f32x16) -> [Quad; 4] {
        cast(values)
    }

    #[inline(always)]
    fn transpose_quads(self, rows: [f32x16; 4]) -> [f32x16; 4] {
        let [a, b, c, d]: [[f32x4; 4]; 4] = cast(rows);
        let mut transposed = [[f32x4::ZERO; 4]; 4];
        for quad in 0..4 {
            let matrix = f32x4::transpose([a[quad], b[quad], c[quad], d[quad]]);
            for (row, values) in transposed.iter_mut().zip(matrix) {
                row[quad] = values;
            }
        }
        cast(transposed)
    }

    #[inline(always)]
    fn transpose(self, columns: &[Column; LANES], mut take: impl FnMut(usize, f32x16)) {
        let quads: &[[[f32x4; 4]; 4]; 4] = cast_ref(columns);
        for quad in 0..4 {
            let mut rows = [[f32x4::ZERO; 4]; 4];
            for (quarter, [a, b, c, d]) in quads.iter().enumerate() {
                let tile = f32x4::transpose([a[quad], b[quad], c[quad], d[quad]]);
                for (row, values) in rows.iter_mut().zip(tile) {
                    row[quarter] = values;
                }
            }
            for (row, &values) in rows.iter().enumerate() {
                take(4 * quad + row, cast(values));
            }
        }
    }
}
