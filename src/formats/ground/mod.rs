//! Grounds from files: glTF meshes and height grids.

mod esri;
mod height_grid;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::{Unit, Up, arrays, gltf};
use crate::error::require;
use crate::{Error, Ground, MeshGround, Result, files, text};
use height_grid::HeightGrid;

/// What a ground's file does not say, or says wrongly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GroundOptions {
    /// The unit of all lengths in the file and in these options. The default is metres.
    pub unit: Option<Unit>,
    /// A mesh's up axis. The default is Y, as glTF prescribes.
    pub up: Option<Up>,
    /// The distance between neighbouring heights of a `.npy` grid, which needs it.
    pub spacing: Option<f64>,
    /// The `x y` of a `.npy` grid's first height, in a trajectory table's axes. The default is 0 0.
    pub origin: Option<[f64; 2]>,
}

/// A ground that was read from a file.
#[derive(Clone)]
#[non_exhaustive]
pub struct GroundAsset {
    /// The ground, for [`Crowd::set_ground`](crate::Crowd::set_ground).
    pub ground: Arc<dyn Ground>,
    /// The lowest and the highest corner of the box around its floors, in world space and metres.
    pub bounds: [[f64; 3]; 2],
}

impl GroundAsset {
    /// Reads a glTF or GLB mesh, an ESRI ASCII grid or a `.npy` array of heights, whichever the
    /// file's content is.
    ///
    /// A grid's x and y are a trajectory table's, which are the world's X and −Z.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is malformed, is past a size limit or has no floor; if a mesh is
    /// compressed; if a `.npy` grid has no spacing; or if an option is not for this kind of file.
    pub fn load(path: impl AsRef<Path>, options: &GroundOptions) -> Result<Self> {
        let path = path.as_ref();
        Self::read(&files::read_input(path)?, path, options).map_err(|error| error.in_file(path))
    }

    fn read(bytes: &[u8], path: &Path, options: &GroundOptions) -> Result<Self> {
        let metres = options.unit.map_or(1.0, Unit::metres);
        let is_array = arrays::is_arrays(bytes);
        require!(
            is_array || (options.spacing.is_none() && options.origin.is_none()),
            "--ground-spacing and --ground-origin are for .npy grids, and this is none"
        );
        if gltf::is_gltf(bytes) {
            return Self::of_mesh(&mesh_triangles(bytes, path, options)?);
        }
        let grid = if is_array {
            HeightGrid::from_array(bytes, options.spacing, options.origin.unwrap_or_default())?
        } else {
            esri::read(&text::decode_all(bytes), path)?
        };
        require!(options.up.is_none(), "--ground-up is for meshes, and this is a grid of heights");
        let (field, bounds) = grid.into_field(metres)?;
        Ok(Self { ground: Arc::new(field), bounds: bounds.map(Into::into) })
    }

    fn of_mesh(triangles: &[[[f64; 3]; 3]]) -> Result<Self> {
        let mesh = MeshGround::new(triangles).map_err(|error| match error {
            Error::Argument(problem) => {
                Error::Argument(format!("{problem}; see --ground-up and --ground-unit"))
            }
            other => other,
        })?;
        Ok(Self { bounds: mesh.bounds().map(Into::into), ground: Arc::new(mesh) })
    }
}

/// A glTF file's triangles, in world space and metres.
fn mesh_triangles(
    bytes: &[u8],
    path: &Path,
    options: &GroundOptions,
) -> Result<Vec<[[f64; 3]; 3]>> {
    let metres = options.unit.map_or(1.0, Unit::metres);
    let up = options.up.unwrap_or(Up::Y);
    let mut triangles = gltf::read_triangles(bytes, path)?;
    for corner in triangles.as_flattened_mut() {
        *corner = up.convert((DVec3::from(*corner) * metres).into());
    }
    Ok(triangles)
}

/// The triangles that show a ground's file: all of a mesh, or a grid's heights in and near the box `around`.
#[cfg(feature = "cli")]
pub(crate) fn ground_triangles(
    path: &Path,
    options: &GroundOptions,
    around: [DVec3; 2],
) -> Result<Vec<[[f64; 3]; 3]>> {
    /// The cells along each side, and the metres that they reach past the box.
    const CELLS: usize = 200;
    const MARGIN: f64 = 10.0;

    let bytes = files::read_input(path)?;
    let asset = GroundAsset::read(&bytes, path, options).map_err(|error| error.in_file(path))?;
    if gltf::is_gltf(&bytes) {
        return mesh_triangles(&bytes, path, options);
    }
    let [least, most] = asset.bounds.map(DVec3::from);
    let [low, high] = [around[0] - MARGIN, around[1] + MARGIN].map(|it| it.max(least).min(most));
    let corner = |column: usize, row: usize| {
        let share = DVec3::new(column as f64, 0.0, row as f64) / CELLS as f64;
        let point = (low + (high - low) * share).with_y(most.y).to_array();
        let mut heights = [f64::NEG_INFINITY];
        asset.ground.heights(&[point], &mut heights);
        [point[0], heights[0], point[2]]
    };
    let mut triangles = Vec::new();
    for (column, row) in itertools::iproduct!(0..CELLS, 0..CELLS) {
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(x, z)| corner(column + x, row + z));
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    triangles.retain(|corners| corners.iter().all(|corner| corner[1].is_finite()));
    Ok(triangles)
}

impl fmt::Debug for GroundAsset {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("GroundAsset").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}
