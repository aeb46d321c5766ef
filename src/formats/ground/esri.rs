//! ESRI's ASCII grid, `.asc`, which GIS programs and surveys give terrain in.

use std::collections::HashMap;
use std::path::Path;

use glam::DVec2;

use super::height_grid::HeightGrid;
use crate::error::require;
use crate::{Error, Result, memory, text};

/// `dx` and `dy` are GDAL's, in place of `cellsize`.
const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];
/// What marks a hole, unless the header names something else.
const USUAL_HOLE: f64 = -9999.0;
/// A height takes two bytes of text or more, and this many bytes of memory for each.
const MEMORY_PER_BYTE: f64 = 6.0;

pub(super) fn read(content: &str, path: &Path) -> Result<HeightGrid> {
    let number = |word: &str| {
        // ArcGIS writes the decimal mark of its locale.
        let parsed = word.parse::<f64>().or_else(|_| word.replace(',', ".").parse());
        parsed.map_err(|_| Error::File {
            path: path.to_owned(),
            line: Some(text::line_at(content, word.as_ptr().addr() - content.as_ptr().addr())),
            problem: format!("expected a number, found \"{word:.40}\""),
        })
    };
    let mut words = content.split_whitespace().peekable();
    let mut header = Header::default();
    while let Some(key) = words.peek().and_then(|word| find_key(word)) {
        let Some(value) = words.nth(1) else { break };
        require!(header.0.insert(key, number(value)?).is_none(), "the header has {key} twice");
    }
    require!(
        !header.0.is_empty(),
        "expected a ground as a glTF or GLB mesh, an ESRI ASCII grid or a .npy array"
    );

    memory::check_fits(content.len() as f64 * MEMORY_PER_BYTE, "the ground")?;
    let hole = header.0.get("nodata_value").copied().unwrap_or(USUAL_HOLE);
    let mut heights = Vec::new();
    for word in words {
        let height = number(word)?;
        heights.push(if height == hole { f64::NAN } else { height });
    }

    let columns = header.count("ncols")?;
    let rows = header.count("nrows")?;
    require!(
        columns.checked_mul(rows) == Some(heights.len()),
        "it declares {rows} rows of {columns} heights, and has {} heights",
        heights.len()
    );
    let spacing = header.spacing()?;
    let south_west = DVec2::new(
        header.first_centre("xllcenter", "xllcorner", spacing)?,
        header.first_centre("yllcenter", "yllcorner", spacing)?,
    );
    Ok(HeightGrid { south_west, spacing, columns, heights })
}

fn find_key(word: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(word))
}

#[derive(Default)]
struct Header(HashMap<&'static str, f64>);

impl Header {
    fn get(&self, key: &str) -> Result<f64> {
        self.0.get(key).copied().ok_or_else(|| Error::Argument(format!("the header has no {key}")))
    }

    fn count(&self, key: &str) -> Result<usize> {
        let count = self.get(key)?;
        require!(count >= 2.0 && count.fract() == 0.0, "{key} is {count}, and not a count from 2");
        Ok(count as usize)
    }

    fn spacing(&self) -> Result<f64> {
        let (Ok(dx), Ok(dy)) = (self.get("dx"), self.get("dy")) else {
            return self.get("cellsize");
        };
        require!(
            (dx - dy).abs() <= 1e-6 * dx,
            "its cells are {dx} by {dy}; resample it to squares"
        );
        Ok(dx)
    }

    /// Along one axis, where the first height is. That is in the middle of its cell.
    fn first_centre(&self, centre: &str, corner: &str, spacing: f64) -> Result<f64> {
        self.get(centre).or_else(|_| Ok(self.get(corner)? + spacing / 2.0))
    }
}
