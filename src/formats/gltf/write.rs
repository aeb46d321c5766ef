//! A baked clip as GLB: into the document that its skeleton came from, or into a new one.

use std::borrow::Cow;

use glam::{DVec3, DVec4};
use gltf::binary::{Glb, Header};
use serde_json::{Value, json};

use super::Source;
use super::animation::PATHS;
use crate::formats::keyed::{Space, Trs};
use crate::formats::{Asset, Origin, Up};
use crate::{Baked, Error, Result, Skeleton};

const FLOAT: u32 = 5126;
/// A channel that stays this near its node's own value is left out.
const UNMOVED: f64 = 1e-6;

/// A document whose data is being gathered into one buffer.
struct Builder {
    json: Value,
    blob: Vec<u8>,
}

impl Builder {
    /// Appends to one of the document's lists, and returns the index.
    fn push(&mut self, list: &str, entry: Value) -> usize {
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

    fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.append(bytes);
        self.push(
            "bufferViews",
            json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() }),
        )
    }

    fn accessor(&mut self, numbers: &[f32], width: usize) -> usize {
        let (view, count) = (self.view(bytemuck::cast_slice(numbers)), numbers.len() / width);
        let shape = if width == 1 { "SCALAR".to_owned() } else { format!("VEC{width}") };
        let mut accessor =
            json!({ "bufferView": view, "componentType": FLOAT, "count": count, "type": shape });
        if width == 1 {
            (accessor["min"], accessor["max"]) = (json!([numbers[0]]), json!([numbers[count - 1]]));
        }
        self.push("accessors", accessor)
    }

    /// A skeleton alone. The skin makes importers take its nodes for bones.
    fn bare(skeleton: &Skeleton) -> Self {
        let joints = skeleton.joints();
        let below =
            |parent| Vec::from_iter((0..joints.len()).filter(|&it| joints[it].parent == parent));
        let node = |(index, joint): (usize, &crate::Joint)| {
            let (rest, children) = (joint.rest, below(Some(index)));
            let mut node = json!({
                "name": joint.name, "translation": rest.position, "rotation": rest.rotation, "scale": vec![rest.scale; 3],
            });
            if !children.is_empty() {
                node["children"] = children.into();
            }
            node
        };
        let mut json = json!({
            "asset": { "version": "2.0", "generator": "afterswing" },
            "scene": 0,
            "scenes": [{ "nodes": below(None) }],
            "nodes": Value::from_iter(joints.iter().enumerate().map(node)),
            "buffers": [{}],
        });
        if below(None).len() == 1 {
            json["skins"] = json!([{ "joints": Vec::from_iter(0..joints.len()) }]);
        }
        Self { json, blob: Vec::new() }
    }

    /// All that a document has, with its buffers and images brought inside.
    fn around(source: &Source) -> Result<Self> {
        let document = &source.document;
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
            let extensions = view.get_mut("extensions").and_then(Value::as_object_mut);
            extensions.into_iter().flat_map(|it| it.values_mut()).for_each(relocate);
        }
        for index in 0..document.count("images") {
            let Some(uri) = document.json["images"][index]["uri"].as_str() else { continue };
            // One that is missing or out of reach keeps its URI, and must not cost the animation.
            let Ok(bytes) = document.fetch(uri) else { continue };
            let (view, image) = (built.view(&bytes), &mut built.json["images"][index]);
            (image["bufferView"], image["mimeType"]) = (view.into(), media_type(&bytes).into());
            image.as_object_mut().map(|image| image.remove("uri"));
        }
        Ok(built)
    }

    /// A node with a matrix cannot be animated.
    fn unfold_matrix(&mut self, node: usize, rest: &Trs) {
        let node = &mut self.json["nodes"][node];
        if node.as_object_mut().and_then(|node| node.remove("matrix")).is_some() {
            let parts =
                [json!(rest.translation), json!(rest.rotation.normalize()), json!(rest.scale)];
            PATHS.into_iter().zip(parts).for_each(|(path, part)| node[path] = part);
        }
    }

    fn finish(mut self) -> Result<Vec<u8>> {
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

fn media_type(image: &[u8]) -> &'static str {
    match image {
        [0xFF, 0xD8, ..] => "image/jpeg",
        [b'R', b'I', b'F', b'F', ..] => "image/webp",
        [0xAB, b'K', ..] => "image/ktx2",
        _ => "image/png",
    }
}

fn parts(trs: &Trs) -> [DVec4; 3] {
    [trs.translation.extend(0.0), trs.rotation.normalize().into(), trs.scale.extend(0.0)]
}

/// A joint's translations, rotations and scales, with no flip of sign between rotations.
fn tracks(baked: &Baked, joint: usize, rest: &Trs, space: Space) -> [Vec<DVec4>; 3] {
    let (mut tracks, mut before) = ([const { Vec::new() }; 3], parts(rest)[1]);
    let size = rest.uniform().scale;
    let shape = if size == 0.0 { DVec3::ONE } else { rest.scale / size };
    for frame in 0..baked.frames().len() {
        let local = space.to_file(baked.local(frame, joint));
        let rotation = DVec4::from(local.rotation * rest.mirror().conjugate());
        before = rotation * 1f64.copysign(rotation.dot(before));
        let values = [local.position.extend(0.0), before, (shape * local.scale).extend(0.0)];
        tracks.iter_mut().zip(values).for_each(|(track, value)| track.push(value));
    }
    tracks
}

/// The file's only animation is the baked clip.
pub(in crate::formats) fn write(asset: &Asset, baked: &Baked) -> Result<Vec<u8>> {
    let skeleton = &asset.skeleton;
    let (mut built, space, nodes) = match &asset.origin {
        Origin::Gltf(source) => {
            let nodes =
                Vec::from_iter(source.nodes.iter().copied().zip(source.rest.iter().copied()));
            (Builder::around(source)?, asset.space(), nodes)
        }
        _ => {
            let rest = skeleton.joints().iter().map(|joint| joint.rest.widen());
            let rest = rest.map(|it| Trs {
                translation: it.position,
                rotation: it.rotation,
                scale: DVec3::splat(it.scale),
            });
            (Builder::bare(skeleton), Space { metres: 1.0, up: Up::Y }, rest.enumerate().collect())
        }
    };
    let times =
        Vec::from_iter((0..baked.frames().len()).map(|it| (it as f64 / baked.rate()) as f32));
    let (input, mut channels, mut samplers) = (built.accessor(&times, 1), Vec::new(), Vec::new());
    for (joint, (node, rest)) in nodes.iter().enumerate() {
        for (path, track) in tracks(baked, joint, rest, space).into_iter().enumerate() {
            let own = parts(rest)[path];
            let moves = track.iter().any(|it| it.distance(own) > UNMOVED * own.length().max(1.0));
            // An animation needs a channel, and the last one will do.
            if moves || (channels.is_empty() && joint == nodes.len() - 1 && path == 1) {
                let width = if path == 1 { 4 } else { 3 };
                let numbers =
                    track.iter().flat_map(|it| it.as_vec4().to_array().into_iter().take(width));
                let output = built.accessor(&Vec::from_iter(numbers), width);
                built.unfold_matrix(*node, rest);
                channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": PATHS[path] } }));
                samplers.push(json!({ "input": input, "output": output }));
            }
        }
    }
    built.json["animations"] =
        json!([{ "name": baked.name(), "channels": channels, "samplers": samplers }]);
    built.finish()
}
