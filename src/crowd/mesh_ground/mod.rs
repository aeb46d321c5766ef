//! A ground of triangles, which may have storeys above each other.

mod face;
mod grid;
mod index;
mod solids;

use std::fmt;

use glam::{DVec2, DVec3};

use super::ground::Ground;
use crate::error::require;
use crate::{Error, Result, memory};
use face::{Face, TOLERANCE};
use index::Index;

const MAX_TRIANGLES: usize = 1 << 24;
/// Further from the origin, in metres, rounding would open cracks between faces.
const MAX_COORDINATE: f64 = 1e9;
/// The most memory that a triangle needs while the ground is built.
const BYTES_PER_TRIANGLE: f64 = 800.0;

/// Floors, ramps and stairs as triangles. A point gets the highest floor that is not above it, so
/// storeys may lie above each other.
///
/// Faces steeper than 70° are walls, and are no floor. Nor is the underside of a closed solid, such
/// as a slab or a step. Any other face is a floor, whichever way it is wound.
#[derive(Clone)]
pub struct MeshGround {
    /// In order of their highest corner, from the top down.
    faces: Vec<Face>,
    index: Index,
}

impl MeshGround {
    /// Prepares `triangles`, each of three corners in world space and metres.
    ///
    /// # Errors
    ///
    /// If there are more than 2²⁴ triangles, a corner is not within 1e9 m of the origin, or no
    /// triangle is a floor.
    pub fn new(triangles: &[[[f64; 3]; 3]]) -> Result<Self> {
        Self::check_size(triangles.len())?;
        for corner in triangles.as_flattened() {
            require!(
                DVec3::from(*corner).length() <= MAX_COORDINATE,
                "the corner {corner:?} is not within {MAX_COORDINATE:e} m of the origin"
            );
        }
        let undersides = solids::undersides(triangles);
        let mut faces = Vec::new();
        for (triangle, is_underside) in triangles.iter().zip(undersides) {
            if !is_underside {
                faces.extend(Face::floor(triangle.map(DVec3::from)));
            }
        }
        require!(
            !faces.is_empty(),
            "none of the {} triangles is level enough to stand on",
            triangles.len()
        );
        faces.sort_by(|a, b| b.top.total_cmp(&a.top));
        let index = Index::new(&faces);
        Ok(Self { faces, index })
    }

    /// Refuses a number of triangles that is past the limit, or too many for this machine.
    pub(crate) fn check_size(triangles: usize) -> Result<()> {
        if triangles > MAX_TRIANGLES {
            return Err(Error::Limit(format!(
                "the ground is past the limit of {MAX_TRIANGLES} triangles"
            )));
        }
        memory::check_fits(triangles as f64 * BYTES_PER_TRIANGLE, "the ground")
    }

    /// The lowest and the highest corner of the box around all floors, in world space.
    #[cfg(feature = "import")]
    pub(crate) fn bounds(&self) -> [DVec3; 2] {
        let mut low = DVec3::INFINITY;
        let mut high = DVec3::NEG_INFINITY;
        for face in &self.faces {
            low = low.min(DVec3::new(face.bounds.low.x, face.bottom, face.bounds.low.y));
            high = high.max(DVec3::new(face.bounds.high.x, face.top, face.bounds.high.y));
        }
        [low, high]
    }

    /// The height of the floor under a point, and its face. With none, the height is −∞.
    #[inline(always)]
    fn floor_under(&self, [x, y, z]: [f64; 3]) -> (f64, Option<&Face>) {
        let place = DVec2::new(x, z);
        let ceiling = y + TOLERANCE;
        let mut highest = f64::NEG_INFINITY;
        let mut found = None;
        for &number in self.index.faces_near(place) {
            let face = &self.faces[number as usize];
            if face.top <= highest {
                break;
            }
            if face.bottom <= ceiling && face.covers(place) {
                let height = face.height_at(place);
                if highest < height && height <= ceiling {
                    highest = height;
                    found = Some(face);
                    if height >= face.top {
                        break;
                    }
                }
            }
        }
        (highest, found)
    }
}

impl Ground for MeshGround {
    fn heights(&self, points: &[[f64; 3]], heights: &mut [f64]) {
        for (&point, height) in points.iter().zip(heights) {
            *height = self.floor_under(point).0;
        }
    }

    fn surfaces(&self, points: &[[f64; 3]], heights: &mut [f64], normals: &mut [[f64; 3]]) {
        for ((&point, height), normal) in points.iter().zip(heights).zip(normals) {
            let (found, face) = self.floor_under(point);
            *height = found;
            *normal = face.map_or(DVec3::Y, |face| face.normal).into();
        }
    }
}

impl fmt::Debug for MeshGround {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("MeshGround").field("floors", &self.faces.len()).finish()
    }
}
