//! Finds the undersides of a mesh's solids.
//!
//! Winding alone cannot tell: models often have floors that are wound downward, and losing a floor is
//! far worse than keeping an underside. So only a closed piece loses faces, and its own shape says
//! which way it is wound.

use std::collections::HashMap;

use glam::DVec3;

/// A closed piece that is this many metres high on average may be a room, whose lower side is the
/// floor.
const HEADROOM: f64 = 1.8;

type Triangle = [[f64; 3]; 3];

/// One triangle's side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// The numbers of its two corners, the lower first.
    ends: [u32; 2],
    triangle: u32,
    /// 1 if the triangle runs from the first end to the second, and else −1.
    direction: i32,
}

/// Sums over a piece's triangles. Areas are as seen from above.
#[derive(Clone, Copy, Default)]
struct Shape {
    /// Negative if the piece is wound inside out.
    volume: f64,
    area: f64,
}

/// For each triangle, whether it is on the underside of a solid.
pub(super) fn undersides(triangles: &[Triangle]) -> Vec<bool> {
    let sides = sorted_sides(triangles);
    let piece_of = pieces(&sides, triangles.len());
    let is_open = open_pieces(&sides, &piece_of);

    let mut shapes = vec![Shape::default(); triangles.len()];
    for (triangle, &piece) in triangles.iter().zip(&piece_of) {
        let area = upward_area(triangle);
        let mean_height = triangle.iter().map(|corner| corner[1]).sum::<f64>() / 3.0;
        shapes[piece].volume += area * (mean_height - triangles[piece][0][1]);
        shapes[piece].area += area.max(0.0);
    }
    let is_underside = |(triangle, piece): (&Triangle, usize)| {
        let Shape { volume, area } = shapes[piece];
        let is_solid = !is_open[piece] && volume.abs() < HEADROOM * area;
        is_solid && upward_area(triangle) * volume < 0.0
    };
    triangles.iter().zip(piece_of).map(is_underside).collect()
}

/// The area as seen from above, which is negative if the triangle is wound downward.
fn upward_area(triangle: &Triangle) -> f64 {
    let [a, b, c] = triangle.map(DVec3::from);
    (b - a).cross(c - a).y / 2.0
}

/// All sides, with those that have the same ends next to each other.
fn sorted_sides(triangles: &[Triangle]) -> Vec<Side> {
    let mut numbers = HashMap::new();
    let mut sides = Vec::with_capacity(3 * triangles.len());
    for (corners, triangle) in triangles.iter().zip(0..) {
        let [a, b, c] = corners.map(|corner| {
            let next = numbers.len() as u32;
            // Adding 0 makes one number of the two zeros.
            *numbers.entry(corner.map(|it| (it + 0.0).to_bits())).or_insert(next)
        });
        if a == b || b == c || c == a {
            continue;
        }
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let direction = if from < to { 1 } else { -1 };
            sides.push(Side { ends: [from.min(to), from.max(to)], triangle, direction });
        }
    }
    sides.sort_unstable();
    sides
}

/// Each triangle's piece, named by its first triangle. Where more than two triangles meet, solids
/// only touch, and may be wound differently, so they stay apart.
fn pieces(sides: &[Side], triangles: usize) -> Vec<usize> {
    fn first_of(links: &mut [usize], mut triangle: usize) -> usize {
        while links[triangle] != triangle {
            links[triangle] = links[links[triangle]];
            triangle = links[triangle];
        }
        triangle
    }
    let mut links = Vec::from_iter(0..triangles);
    for meeting in sides.chunk_by(|a, b| a.ends == b.ends) {
        if let [a, b] = meeting {
            let [a, b] = [a, b].map(|side| first_of(&mut links, side.triangle as usize));
            links[a.max(b)] = a.min(b);
        }
    }
    (0..triangles).map(|triangle| first_of(&mut links, triangle)).collect()
}

/// For each piece, whether it has a rim or is not wound in one way throughout.
fn open_pieces(sides: &[Side], piece_of: &[usize]) -> Vec<bool> {
    let mut is_open = vec![false; piece_of.len()];
    let mut balance = vec![0; piece_of.len()];
    for meeting in sides.chunk_by(|a, b| a.ends == b.ends) {
        for side in meeting {
            balance[piece_of[side.triangle as usize]] += side.direction;
        }
        for side in meeting {
            let piece = piece_of[side.triangle as usize];
            is_open[piece] |= std::mem::take(&mut balance[piece]) != 0;
        }
    }
    is_open
}
