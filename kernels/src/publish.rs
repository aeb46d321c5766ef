//! Transposes a block's columns into one contiguous row per character.

use crate::lanes::{Column, Isa, LANES, Simd, dispatch};

/// Writes each lane of `columns` to that character's row.
pub struct Publish<'a, 'rows> {
    /// What to write.
    pub columns: &'a [Column],
    /// Each lane's row, as long as `columns`. Empty lanes have none.
    pub rows: [Option<&'rows mut [f32]>; LANES],
}

impl Publish<'_, '_> {
    /// Runs the kernel.
    pub fn run(mut self, isa: Isa) {
        dispatch!(isa, |simd| self.store(simd));
    }

    /// The same, storing past the cache. That pays when a frame is too large to stay in it.
    ///
    /// # Safety
    /// This thread must call [`finish_streaming`](crate::memory::finish_streaming) before anything
    /// else touches the rows. Until then the stores drain while it does other work.
    #[allow(unsafe_code)]
    pub unsafe fn run_streaming(mut self, isa: Isa) {
        if self.rows.iter().flatten().all(|row| is_whole_lines(row)) {
            dispatch!(isa, |simd| self.stream(simd));
        } else {
            self.run(isa);
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, simd: S) {
        let (groups, rest) = self.columns.as_chunks::<LANES>();
        for (group, columns) in groups.iter().enumerate() {
            let values = transposed(simd, columns);
            for (row, &values) in self.rows.iter_mut().zip(&values) {
                if let Some(row) = row {
                    row.as_chunks_mut::<LANES>().0[group] = simd.to_array(values);
                }
            }
        }
        for (lane, row) in self.rows.iter_mut().enumerate() {
            let Some(row) = row else { continue };
            for (value, column) in row.as_chunks_mut::<LANES>().1.iter_mut().zip(rest) {
                *value = column.0[lane];
            }
        }
    }

    #[allow(unsafe_code)]
    #[inline(always)]
    fn stream<S: Simd>(&mut self, simd: S) {
        let mut lines: [&mut [Column]; LANES] = Default::default();
        for (lines, row) in lines.iter_mut().zip(&mut self.rows) {
            if let Some(row) = row {
                *lines = bytemuck::cast_slice_mut(row);
            }
        }
        for (group, columns) in self.columns.as_chunks::<LANES>().0.iter().enumerate() {
            let values = transposed(simd, columns);
            for lane in 0..LANES {
                if let Some(line) = lines[lane].get_mut(group) {
                    // SAFETY: each line is written once, and the caller of `run_streaming` fences.
                    unsafe { simd.stream(values[lane], line) };
                }
            }
        }
    }
}

fn is_whole_lines(row: &[f32]) -> bool {
    bytemuck::try_cast_slice::<f32, Column>(row).is_ok()
}

#[inline(always)]
fn transposed<S: Simd>(simd: S, columns: &[Column; LANES]) -> [S::Floats; LANES] {
    let mut values = [simd.broadcast(0.0); LANES];
    for (value, column) in values.iter_mut().zip(columns) {
        *value = column.load(simd).raw;
    }
    simd.transpose(values)
}
