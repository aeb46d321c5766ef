//! Finds the few faces near a place.
//!
//! It is a grid whose crowded cells hold finer grids. One grid alone cannot serve a square kilometre
//! of floor with a staircase on it, and a tree would cost every query a dozen levels.

use std::collections::VecDeque;

use glam::DVec2;

use super::face::{Face, Rectangle};
use super::grid::Grid;

/// A cell with more faces than this gets a finer grid, if that helps.
const CROWDED: usize = 8;
const MAX_DEPTH: usize = 6;
/// The most cells of one grid: so many for each face, and some more. Every query passes the
/// outermost grid, so that one is given more.
const CELLS_PER_FACE: usize = 8;
const SPARE_CELLS: usize = 64;
const SPARE_OUTERMOST_CELLS: usize = 1 << 16;
/// The most entries of one grid, for each cell that it may have.
const ENTRIES_PER_CELL: usize = 3;
/// The most cells and entries of all grids together: so many for each face, and some more.
const ROOM_PER_FACE: usize = 64;
const SPARE_ROOM: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
enum Cell {
    /// A range of [`Index::entries`].
    Faces { start: u32, end: u32 },
    /// An index into [`Index::finer`].
    Finer(u32),
}

/// A grid, and where its cells start in [`Index::cells`].
#[derive(Clone, Copy, Debug)]
struct Level {
    grid: Grid,
    first_cell: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Index {
    outermost: Level,
    finer: Vec<Level>,
    cells: Vec<Cell>,
    /// The numbers of each cell's faces, in rising order.
    entries: Vec<u32>,
}

impl Index {
    /// `faces` must not be empty.
    pub fn new(faces: &[Face]) -> Self {
        let area = faces.iter().fold(Rectangle::EMPTY, |area, face| area.union(face.bounds));
        let all = Vec::from_iter(0..faces.len() as u32);
        let division = Division::new(area, faces, &all, SPARE_OUTERMOST_CELLS);
        let outermost = Level { grid: division.grid, first_cell: 0 };
        let mut index =
            Self { outermost, finer: Vec::new(), cells: Vec::new(), entries: Vec::new() };
        index.append(division);
        index.refine(faces);
        index
    }

    /// The numbers of all faces that may cover `place`, in rising order.
    #[inline(always)]
    pub fn faces_near(&self, place: DVec2) -> &[u32] {
        let mut level = &self.outermost;
        loop {
            match self.cells[level.first_cell + level.grid.cell_at(place)] {
                Cell::Faces { start, end } => return &self.entries[start as usize..end as usize],
                Cell::Finer(number) => level = &self.finer[number as usize],
            }
        }
    }

    /// Divides crowded cells, the largest first, while there is room.
    fn refine(&mut self, faces: &[Face]) {
        let room = ROOM_PER_FACE * faces.len() + SPARE_ROOM;
        let mut open = VecDeque::from([(self.outermost, 1)]);
        while let Some((level, depth)) = open.pop_front() {
            for cell in 0..level.grid.cell_count() {
                let Cell::Faces { start, end } = self.cells[level.first_cell + cell] else {
                    continue;
                };
                let crowd = &self.entries[start as usize..end as usize];
                if crowd.len() <= CROWDED {
                    continue;
                }
                let area = level.grid.area_of(cell);
                if is_stacked(area, faces, crowd) {
                    continue;
                }
                let division = Division::new(area, faces, crowd, SPARE_CELLS);
                let cells = division.grid.cell_count();
                let entries = division.entries.len();
                let halves_the_faces = 2 * entries <= crowd.len() * cells;
                let fits = self.cells.len() + self.entries.len() + cells + entries <= room;
                if !(halves_the_faces && fits) {
                    continue;
                }
                let finer = Level { grid: division.grid, first_cell: self.cells.len() };
                self.cells[level.first_cell + cell] = Cell::Finer(self.finer.len() as u32);
                self.finer.push(finer);
                self.append(division);
                if depth + 1 < MAX_DEPTH {
                    open.push_back((finer, depth + 1));
                }
            }
        }
    }

    fn append(&mut self, division: Division) {
        let mut start = self.entries.len() as u32;
        for count in division.counts {
            self.cells.push(Cell::Faces { start, end: start + count });
            start += count;
        }
        self.entries.extend(division.entries);
    }
}

/// Whether a quarter of the faces with these `numbers` lie above each other in the middle of `area`.
/// No grid can tell those apart.
fn is_stacked(area: Rectangle, faces: &[Face], numbers: &[u32]) -> bool {
    let middle = area.low.midpoint(area.high);
    4 * numbers.iter().filter(|&&it| faces[it as usize].covers(middle)).count() >= numbers.len()
}

/// Some faces, sorted into the cells of one grid.
struct Division {
    grid: Grid,
    /// How many faces each cell has, and their numbers, cell after cell.
    counts: Vec<u32>,
    entries: Vec<u32>,
}

impl Division {
    fn new(area: Rectangle, faces: &[Face], numbers: &[u32], spare_cells: usize) -> Self {
        let chosen = numbers.iter().map(|&number| &faces[number as usize]);
        let mut most_cells = CELLS_PER_FACE * numbers.len() + spare_cells;
        let most_entries = ENTRIES_PER_CELL * most_cells;
        // Large faces are entered in many cells, so the grid gets coarser until they fit.
        let (grid, counts) = loop {
            let grid = Grid::fitted(area, chosen.clone(), most_cells);
            match count_faces(&grid, chosen.clone(), most_entries) {
                Some(counts) => break (grid, counts),
                None => most_cells = grid.cell_count() / 2,
            }
        };

        let mut next = Vec::with_capacity(counts.len());
        let mut total = 0;
        for &count in &counts {
            next.push(total);
            total += count as usize;
        }
        let mut entries = vec![0; total];
        for (face, &number) in chosen.zip(numbers) {
            for cell in grid.cells_under(face).flatten() {
                entries[next[cell]] = number;
                next[cell] += 1;
            }
        }
        Self { grid, counts, entries }
    }
}

/// How many of `faces` reach into each cell. `None` if that makes more than `most` in all.
fn count_faces<'a>(
    grid: &Grid,
    faces: impl Iterator<Item = &'a Face>,
    mut most: usize,
) -> Option<Vec<u32>> {
    let mut counts = vec![0; grid.cell_count()];
    for cell in faces.flat_map(|face| grid.cells_under(face)).flatten() {
        most = most.checked_sub(1)?;
        counts[cell] += 1;
    }
    Some(counts)
}
