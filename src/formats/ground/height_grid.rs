//! Heights on a map's grid, whose x runs east and whose y runs north.

use glam::{DVec2, DVec3};

use crate::error::require;
use crate::formats::arrays;
use crate::{Error, HeightField, Result};

/// GIS programs mark holes with numbers such as −3.4e38, which no height reaches.
const MAX_HEIGHT: f64 = 1e9;

/// All lengths are in the file's unit.
pub(super) struct HeightGrid {
    /// The x and y of the sample with the least of both.
    pub south_west: DVec2,
    pub spacing: f64,
    pub columns: usize,
    /// Row after row from the north, each from the west. A hole is NaN.
    pub heights: Vec<f64>,
}

impl HeightGrid {
    /// Reads an array whose `[j, i]` is the height at `origin + spacing × (i, j)`.
    pub fn from_array(bytes: &[u8], spacing: Option<f64>, origin: [f64; 2]) -> Result<Self> {
        let arrays = arrays::Arrays::open(bytes)?;
        let numeric = || arrays.headers.iter().filter(|header| header.is_numeric());
        let mut found = Vec::from_iter(numeric().filter(|header| header.shape.len() == 2));
        require!(found.len() < 2, "it has {} arrays of two axes; save one alone", found.len());
        let Some(array) = found.pop() else {
            let shapes = Vec::from_iter(numeric().map(|header| &header.shape));
            return Err(Error::Argument(format!(
                "expected heights of shape [rows, columns] as floats or integers, and found the \
                shapes {shapes:?}"
            )));
        };
        let values = arrays.numbers(array)?;
        let Some(spacing) = spacing else {
            return Err(Error::Argument(
                "an array does not say how far apart its heights are; give --ground-spacing".into(),
            ));
        };
        let columns = array.shape[1];
        let heights = values.chunks(columns.max(1)).rev().flatten().copied().collect();
        Ok(Self { south_west: origin.into(), spacing, columns, heights })
    }

    /// The field in world space, and the box around it. A unit of the file is `metres` long.
    pub fn into_field(self, metres: f64) -> Result<(HeightField, [DVec3; 2])> {
        let to_metres = |height: &f64| {
            if height.abs() <= MAX_HEIGHT { (height * metres) as f32 } else { f32::NAN }
        };
        let heights = Vec::from_iter(self.heights.iter().map(to_metres));
        let lowest = heights.iter().copied().fold(f32::INFINITY, f32::min);
        let highest = heights.iter().copied().fold(f32::NEG_INFINITY, f32::max);

        let rows = heights.len() / self.columns.max(1);
        let spacing = self.spacing * metres;
        let size = (DVec2::new(self.columns as f64, rows as f64) - 1.0) * spacing;
        let south_west = self.south_west * metres;
        let north_east = south_west + size;
        let field =
            HeightField::new([south_west.x, -north_east.y], spacing, self.columns, heights)?;
        require!(lowest <= highest, "all of its heights are missing");
        let low = DVec3::new(south_west.x, lowest.into(), -north_east.y);
        let high = DVec3::new(north_east.x, highest.into(), -south_west.y);
        Ok((field, [low, high]))
    }
}
