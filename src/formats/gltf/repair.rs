//! Mends the faults of a model's skin that players forgive and Khronos's validator does not.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::builder::{Builder, FLOAT};
use super::document::Document;

/// The validator allows a vertex's weights to sum to 1 within this, for each of them.
const WEIGHT_ROUNDING: f64 = 2e-7;

/// Mends `built`, which is a copy of `document`. What cannot be read stays as it is.
pub(super) fn mend_skins(built: &mut Builder, document: &Document) {
    // Many accessors may share their bytes, and must not make a small file huge.
    let mut room = built.blob.len();
    let mut fits = |numbers: &[f64]| {
        let is_small = 4 * numbers.len() <= room;
        room = room.saturating_sub(4 * numbers.len());
        is_small
    };
    for accessor in strided_matrices(document) {
        let Ok(numbers) = document.numbers(accessor, 16, 0) else { continue };
        if !fits(&numbers) {
            return;
        }
        replace(built, accessor, &numbers, "MAT4");
    }
    for accessor in float_weights(document) {
        let Ok(mut numbers) = document.numbers(accessor, 4, 0) else { continue };
        if !fits(&numbers) {
            return;
        }
        if normalise(&mut numbers) {
            replace(built, accessor, &numbers, "VEC4");
        }
    }
}

fn accessor<'a>(document: &'a Document, index: &Value) -> Option<(usize, &'a Value)> {
    let index = index.as_u64()? as usize;
    Some((index, document.json["accessors"].get(index)?))
}

/// The accessors of inverse bind matrices whose view has a stride, which only vertices may have.
fn strided_matrices(document: &Document) -> BTreeSet<usize> {
    let strided = |skin: &Value| {
        let (index, entry) = accessor(document, &skin["inverseBindMatrices"])?;
        let view = &document.json["bufferViews"][entry["bufferView"].as_u64()? as usize];
        view.get("byteStride").map(|_| index)
    };
    document.entries("skins").filter_map(strided).collect()
}

/// The accessors that hold all of their vertices' weights, as floats.
fn float_weights(document: &Document) -> BTreeSet<usize> {
    let weights = |primitive: &Value| {
        let attributes = &primitive["attributes"];
        let (index, entry) = accessor(document, &attributes["WEIGHTS_0"])?;
        let is_float = entry["componentType"] == FLOAT;
        (is_float && attributes.get("WEIGHTS_1").is_none()).then_some(index)
    };
    let primitives = document.entries("meshes").filter_map(|mesh| mesh["primitives"].as_array());
    primitives.flatten().filter_map(weights).collect()
}

/// Makes each vertex's weights sum to 1, and returns whether any did not.
fn normalise(weights: &mut [f64]) -> bool {
    let mut has_changed = false;
    for vertex in weights.chunks_mut(4) {
        let sum: f64 = vertex.iter().sum();
        let used = vertex.iter().filter(|&&weight| weight != 0.0).count();
        if sum > 0.0 && (sum - 1.0).abs() > WEIGHT_ROUNDING * used as f64 {
            for weight in vertex {
                *weight /= sum;
            }
            has_changed = true;
        }
    }
    has_changed
}

fn replace(built: &mut Builder, accessor: usize, numbers: &[f64], shape: &str) {
    let floats = Vec::from_iter(numbers.iter().map(|&number| number as f32));
    let view = built.view(bytemuck::cast_slice(&floats));
    let entry = &mut built.json["accessors"][accessor];
    let count = entry["count"].take();
    *entry = json!({ "bufferView": view, "componentType": FLOAT, "count": count, "type": shape });
}
