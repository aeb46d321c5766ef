//! A recording as one animated glTF scene.

use std::path::PathBuf;

use afterswing::{ExportOptions, Recording};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::asset::Asset;
use crate::runtime::{from_json, to_json, work};

#[derive(Deserialize)]
struct Choice {
    start: Option<f64>,
    end: Option<f64>,
    ids: Vec<u64>,
    characters: Option<usize>,
    tolerance: f64,
}

/// What was written, as JSON.
#[pyfunction]
pub(crate) fn export(
    py: Python,
    recording: PathBuf,
    out: PathBuf,
    model: Option<&Asset>,
    choice: &str,
) -> PyResult<String> {
    let choice = from_json::<Choice>(choice)?;
    let mut options = ExportOptions::default();
    options.times =
        choice.start.unwrap_or(*options.times.start())..=choice.end.unwrap_or(*options.times.end());
    options.ids = choice.ids.iter().map(|&id| id..=id).collect();
    options.characters = choice.characters;
    options.tolerance = choice.tolerance;
    let model = model.map(|model| &model.0);
    let it = work(py, || afterswing::export(&Recording::open(recording)?, model, out, &options))?;
    to_json(&json!({
        "characters": it.characters,
        "frames": it.frames,
        "duration": it.duration,
        "keys": it.keys,
        "bytes": it.bytes,
        "warnings": it.warnings,
    }))
}
