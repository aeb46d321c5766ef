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
            let triangles = gltf::read_triangles(bytes, path)?;
            return Self::of_mesh(triangles, metres, options.up.unwrap_or(Up::Y));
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

    fn of_mesh(mut triangles: Vec<[[f64; 3]; 3]>, metres: f64, up: Up) -> Result<Self> {
        for corner in triangles.as_flattened_mut() {
            *corner = up.convert((DVec3::from(*corner) * metres).into());
        }
        let mesh = MeshGround::new(&triangles).map_err(|error| match error {
            Error::Argument(problem) => {
                Error::Argument(format!("{problem}; see --ground-up and --ground-unit"))
            }
            other => other,
        })?;
        Ok(Self { bounds: mesh.bounds().map(Into::into), ground: Arc::new(mesh) })
    }
}

impl fmt::Debug for GroundAsset {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("GroundAsset").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}
