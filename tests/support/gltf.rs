//! Writes small glTF documents.

use afterswing::{Asset, ImportOptions};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub struct Gltf {
    pub json: Value,
    pub blob: Vec<u8>,
}

impl Gltf {
    pub fn new(nodes: Value) -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "nodes": nodes, "accessors": [], "bufferViews": [], "animations": [],
        });
        Self { json, blob: Vec::new() }
    }

    /// `base`, then `elbow` a metre above it, then `hand` a metre above that.
    pub fn arm() -> Self {
        Self::new(json!([
            { "name": "base", "children": [1] },
            { "name": "elbow", "translation": [0, 1, 0], "children": [2] },
            { "name": "hand", "translation": [0, 1, 0] },
        ]))
    }

    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        let entries = self.json[list].as_array_mut().unwrap();
        entries.push(entry);
        entries.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        self.blob.resize(self.blob.len().next_multiple_of(4), 0);
        let view = json!({ "buffer": 0, "byteOffset": self.blob.len(), "byteLength": bytes.len() });
        self.blob.extend(bytes);
        self.push("bufferViews", view)
    }

    pub fn floats(&mut self, numbers: &[f32], width: usize) -> usize {
        let (view, kind) =
            (self.view(bytemuck::cast_slice(numbers)), ["SCALAR", "", "VEC3", "VEC4"][width - 1]);
        self.push("accessors", json!({ "bufferView": view, "componentType": 5126, "count": numbers.len() / width, "type": kind }))
    }

    pub fn animation(&mut self, name: &str) {
        self.push("animations", json!({ "name": name, "channels": [], "samplers": [] }));
    }

    /// Adds a channel to the latest animation, and returns its values' accessor.
    pub fn channel(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        times: &[f32],
        values: &[f32],
    ) -> usize {
        if self.json["animations"][0].is_null() {
            self.animation("clip");
        }
        let (input, output) =
            (self.floats(times, 1), self.floats(values, if path == "rotation" { 4 } else { 3 }));
        let animation = self.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
        let samplers = animation["samplers"].as_array_mut().unwrap();
        samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        let channel =
            json!({ "sampler": samplers.len() - 1, "target": { "node": node, "path": path } });
        animation["channels"].as_array_mut().unwrap().push(channel);
        output
    }

    pub fn with_uri(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.blob.len(), "uri": uri }]);
        json.to_string()
    }

    pub fn text(&self) -> String {
        self.with_uri(&format!(
            "data:application/octet-stream;base64,{}",
            BASE64_STANDARD.encode(&self.blob)
        ))
    }

    pub fn read(&self) -> afterswing::Result<Asset> {
        Asset::from_bytes(self.text().as_bytes(), "test.gltf", &ImportOptions::default())
    }
}
