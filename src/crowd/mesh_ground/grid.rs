//! Equal cells over a rectangle of the ground, and which of them a face reaches into.

use std::ops::Range;

use glam::DVec2;

use super::face::{Face, Rectangle, TOLERANCE};

/// How many cells lie along a typical face, if there is room. Most cells then hold one face a storey.
const CELLS_ALONG_FACE: f64 = 16.0;

/// Cells are numbered row after row. Columns run along X, and rows along Z.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    corner: DVec2,
    cells_per_metre: DVec2,
    columns: u32,
    rows: u32,
}

impl Grid {
    /// A grid of at most `most_cells` over `area`, to suit the median size of `faces` there.
    pub fn fitted<'a>(
        area: Rectangle,
        faces: impl Iterator<Item = &'a Face>,
        most_cells: usize,
    ) -> Self {
        let mut sizes = Vec::from_iter(faces.map(|face| face.bounds.intersection(area).size()));
        let middle = sizes.len() / 2;
        let median = DVec2::from([0, 1].map(|axis| {
            sizes.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
        }));
        let most = most_cells.max(1) as f64;
        let wanted = CELLS_ALONG_FACE * area.size() / median.max(DVec2::splat(TOLERANCE));
        let shrink = (most / wanted.element_product()).sqrt().min(1.0);
        let counts = (wanted * shrink).floor().clamp(DVec2::ONE, DVec2::splat(most));
        Self {
            corner: area.low,
            cells_per_metre: counts / area.size(),
            columns: counts.x as u32,
            rows: counts.y as u32,
        }
    }

    pub fn cell_count(&self) -> usize {
        (self.columns * self.rows) as usize
    }

    /// The cell that holds `place`. A place outside the grid gets any cell.
    #[inline(always)]
    pub fn cell_at(&self, place: DVec2) -> usize {
        // Adding this rounds to a whole number and leaves it in the low bits, for less than a cast.
        const ROUNDING: f64 = (3u64 << 51) as f64;
        let rounded = (place - self.corner) * self.cells_per_metre - 0.5 + ROUNDING;
        let column = rounded.x.to_bits() as u32;
        let row = rounded.y.to_bits() as u32;
        if column < self.columns && row < self.rows { self.number(column, row) } else { 0 }
    }

    pub fn area_of(&self, cell: usize) -> Rectangle {
        self.area_at(cell as u32 % self.columns, cell as u32 / self.columns)
    }

    /// The cells that `face` may reach into, as a range for each row.
    pub fn cells_under(&self, face: &Face) -> impl Iterator<Item = Range<usize>> {
        let rows = self.row_at(face.bounds.low.y)..=self.row_at(face.bounds.high.y);
        rows.map(move |row| {
            let strip = self.area_at(0, row);
            let [left, right] = face.span_between(strip.low.y, strip.high.y);
            self.number(self.column_at(left), row)..self.number(self.column_at(right), row) + 1
        })
    }

    fn column_at(&self, x: f64) -> u32 {
        (((x - self.corner.x) * self.cells_per_metre.x) as u32).min(self.columns - 1)
    }

    fn row_at(&self, z: f64) -> u32 {
        (((z - self.corner.y) * self.cells_per_metre.y) as u32).min(self.rows - 1)
    }

    #[inline(always)]
    fn number(&self, column: u32, row: u32) -> usize {
        (row * self.columns + column) as usize
    }

    /// A cell's area, with a margin for the places that rounding puts into it.
    fn area_at(&self, column: u32, row: u32) -> Rectangle {
        let low = self.corner + DVec2::new(column.into(), row.into()) / self.cells_per_metre;
        let high = low + self.cells_per_metre.recip();
        Rectangle { low: low - TOLERANCE, high: high + TOLERANCE }
    }
}
