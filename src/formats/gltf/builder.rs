//! A glTF document whose data is gathered into the one buffer of a GLB.

use std::borrow::Cow;

use glam::{Affine3A, Mat4};
use gltf::binary::{Glb, Header};
use serde_json::{Value, json};

use super::animation::PATHS;
use super::document::Document;
use super::images;
use crate::formats::keyed::Trs;
use crate::{Error, Result, Skeleton};

pub(super) const FLOAT: u32 = 5126;

pub(super) struct Builder {
    pub json: Value,
    pub blob: Vec<u8>,
}

impl Builder {
    /// A document with nothing in it.
    pub fn empty() -> Self {
        let asset = json!({ "version": "2.0", "generator": "afterswing" });
        Self { json: json!({ "asset": asset, "buffers": [{}] }), blob: Vec::new() }
    }

    /// Appends to one of the document's lists, and returns the index.
    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        let mut entries =
            self.json[list].take().as_array_mut().map(std::mem::take).unwrap_or_default();
        entries.push(entry);
        let index = entries.len() - 1;
        self.json[list] = entries.into();
        index
    }

    fn append(&mut self, bytes: &[u8]) -> usize {
        self.blob.resize(self.blob.len().next_multiple_of(4), 0);
        self.blob.extend_from_slice(bytes);
        self.blob.len() - bytes.len()
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.append(bytes);
        self.push(
            "bufferViews",
            json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() }),
        )
    }

    pub fn accessor(&mut self, numbers: &[f32], width: usize) -> usize {
        let view = self.view(bytemuck::cast_slice(numbers));
        let count = numbers.len() / width;
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let mut accessor =
            json!({ "bufferView": view, "componentType": FLOAT, "count": count, "type": shape });
        if width == 1 {
            (accessor["min"], accessor["max"]) = (json!([numbers[0]]), json!([numbers[count - 1]]));
        }
        self.push("accessors", accessor)
    }

    /// Adds the accessor of a skeleton's inverse bind matrices.
    pub fn inverse_binds(&mut self, skeleton: &Skeleton) -> usize {
        let column_major =
            |columns| Mat4::from(Affine3A::from_cols_array_2d(&columns)).to_cols_array();
        let numbers = skeleton.inverse_binds().into_iter().flat_map(column_major);
        self.accessor(&Vec::from_iter(numbers), 16)
    }

    /// A skeleton alone. The skin makes importers take its nodes for bones.
    pub fn bare(skeleton: &Skeleton) -> Self {
        let joints = skeleton.joints();
        let below =
            |parent| Vec::from_iter((0..joints.len()).filter(|&it| joints[it].parent == parent));
        let node = |(index, joint): (usize, &crate::Joint)| {
            let rest = joint.rest;
            let children = below(Some(index));
            let mut node = json!({
                "name": joint.name, "translation": rest.position, "rotation": rest.rotation, "scale": vec![rest.scale; 3],
            });
            if !children.is_empty() {
                node["children"] = children.into();
            }
            node
        };
        let mut built = Self::empty();
        built.json["scene"] = 0.into();
        built.json["scenes"] = json!([{ "nodes": below(None) }]);
        built.json["nodes"] = Value::from_iter(joints.iter().enumerate().map(node));
        if below(None).len() == 1 {
            let matrices = built.inverse_binds(skeleton);
            let joints = Vec::from_iter(0..joints.len());
            built.json["skins"] = json!([{ "joints": joints, "inverseBindMatrices": matrices }]);
        }
        built
    }

    /// All that a document has, with its buffers and images brought inside. An image that cannot be
    /// read must not cost the animation, so it keeps its URI and gets a warning.
    pub fn around(document: &Document, warnings: &mut Vec<String>) -> Result<Self> {
        let mut built = Self { json: document.json.clone(), blob: Vec::new() };
        built.json["buffers"] = json!([{}]);
        let mut places = Vec::new();
        for (index, buffer) in document.buffers.iter().enumerate() {
            let described = &document.json["buffers"][index];
            places.push(match buffer {
                Ok(bytes) => (0, built.append(bytes)),
                // It stands for what a decompressor will make.
                Err(_) if described["uri"].is_null() => {
                    (built.push("buffers", described.clone()), 0)
                }
                Err(problem) => return Err(Error::Argument(problem.clone())),
            });
        }
        let relocate = |range: &mut Value| {
            if let Some(&(buffer, start)) =
                range["buffer"].as_u64().and_then(|it| places.get(it as usize))
            {
                let offset = range["byteOffset"].as_u64().unwrap_or(0).saturating_add(start as u64);
                (range["buffer"], range["byteOffset"]) = (buffer.into(), offset.into());
            }
        };
        for view in
            built.json.get_mut("bufferViews").and_then(Value::as_array_mut).into_iter().flatten()
        {
            relocate(view);
            if let Some(extensions) = view.get_mut("extensions").and_then(Value::as_object_mut) {
                extensions.values_mut().for_each(relocate);
            }
        }
        for (index, entry) in document.entries("images").enumerate() {
            match images::read(entry, &document.path) {
                Ok(Some(image)) => {
                    let view = built.view(&image.bytes);
                    if let Some(entry) = built.json["images"][index].as_object_mut() {
                        entry.remove("uri");
                        entry.insert("bufferView".to_owned(), view.into());
                        entry.insert("mimeType".to_owned(), image.media_type.into());
                    }
                }
                Ok(None) => (),
                Err(error) => warnings
                    .push(format!("images[{index}] is not in the GLB, and keeps its URI: {error}")),
            }
        }
        Ok(built)
    }

    /// A node with a matrix cannot be animated.
    pub fn unfold_matrix(&mut self, node: usize, rest: &Trs) {
        let node = &mut self.json["nodes"][node];
        if node.as_object_mut().and_then(|node| node.remove("matrix")).is_some() {
            let parts =
                [json!(rest.translation), json!(rest.rotation.normalize()), json!(rest.scale)];
            for (path, part) in PATHS.into_iter().zip(parts) {
                node[path] = part;
            }
        }
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.json["buffers"][0]["byteLength"] = self.blob.len().into();
        let text = self.json.to_string();
        if text.len() + self.blob.len() > u32::MAX as usize - 64 {
            return Err(Error::Limit("a GLB file holds at most 4 GiB".to_owned()));
        }
        let header = Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = Glb { header, json: text.as_bytes().into(), bin: Some(Cow::Owned(self.blob)) };
        glb.to_vec().map_err(|error| Error::Argument(error.to_string()))
    }
}
