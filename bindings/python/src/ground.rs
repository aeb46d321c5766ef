//! The engine's own grounds.

use std::path::PathBuf;
use std::sync::Arc;

use afterswing::{GroundAsset, GroundOptions, HeightField, MeshGround, Plane};
use pyo3::prelude::*;

use crate::runtime::{Array, In, cast, flat, parse, raise, work};

#[pyclass(frozen)]
pub(crate) struct Ground(pub Arc<dyn afterswing::Ground>);

#[pymethods]
impl Ground {
    #[staticmethod]
    fn plane(point: [f64; 3], normal: [f64; 3]) -> PyResult<Self> {
        Ok(Self(Arc::new(Plane::new(point, normal).map_err(raise)?)))
    }

    #[staticmethod]
    fn height_field(
        corner: [f64; 2],
        spacing: f64,
        columns: usize,
        heights: In<f32>,
    ) -> PyResult<Self> {
        let field = HeightField::new(corner, spacing, columns, heights.as_slice()?.to_vec());
        Ok(Self(Arc::new(field.map_err(raise)?)))
    }

    #[staticmethod]
    fn mesh(py: Python, triangles: In<f64>) -> PyResult<Self> {
        let triangles = cast(&triangles)?.to_vec();
        Ok(Self(Arc::new(work(py, || MeshGround::new(&triangles))?)))
    }

    /// The ground, and the corners of the box around its floors.
    #[staticmethod]
    fn load(
        py: Python,
        path: PathBuf,
        unit: Option<&str>,
        up: Option<&str>,
        spacing: Option<f64>,
        origin: Option<[f64; 2]>,
    ) -> PyResult<(Self, [[f64; 3]; 2])> {
        let mut options = GroundOptions::default();
        options.unit = parse("unit", unit)?;
        options.up = parse("up", up)?;
        options.spacing = spacing;
        options.origin = origin;
        let asset = work(py, || GroundAsset::load(path, &options))?;
        Ok((Self(asset.ground), asset.bounds))
    }

    /// The heights and the normals.
    fn surfaces<'py>(
        &self,
        py: Python<'py>,
        points: In<f64>,
    ) -> PyResult<(Array<'py, f64>, Array<'py, f64>)> {
        let points = cast(&points)?;
        let mut heights = vec![f64::NEG_INFINITY; points.len()];
        let mut normals = vec![[0.0, 1.0, 0.0]; points.len()];
        self.0.surfaces(points, &mut heights, &mut normals);
        Ok((flat(py, &heights), flat(py, &normals)))
    }
}
