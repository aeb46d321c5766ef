//! The parts of a glTF document that grow with each character.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

use super::curves::{Curve, Part};
use super::figure::Figure;
use super::spool::Spool;
use crate::formats::gltf::animation::PATHS;
use crate::formats::gltf::builder::FLOAT;

pub(super) struct Lists {
    pub nodes: Spool,
    pub skins: Spool,
    pub accessors: Spool,
    pub channels: Spool,
    pub samplers: Spool,
    /// The nodes with a skin. glTF ignores their transforms, so they belong at the top of the scene.
    pub skinned: Spool,
    /// Each character's root node.
    pub roots: Spool,
    /// The numbers of all curves, and the index of the buffer view that holds them.
    pub keys: Spool,
    view: usize,
}

impl Lists {
    /// Lists that wait in `folder`. With none, they only count their bytes.
    pub fn new(folder: Option<&Path>, view: usize) -> io::Result<Self> {
        let spool = || Spool::new(folder);
        Ok(Self {
            nodes: spool()?,
            skins: spool()?,
            accessors: spool()?,
            channels: spool()?,
            samplers: spool()?,
            skinned: spool()?,
            roots: spool()?,
            keys: spool()?,
            view,
        })
    }

    pub fn bytes(&self) -> u64 {
        let Self { nodes, skins, accessors, channels, samplers, skinned, roots, keys, .. } = self;
        let all = [nodes, skins, accessors, channels, samplers, skinned, roots, keys];
        all.iter().map(|spool| spool.bytes).sum()
    }

    /// Adds a copy of `figure` that `curves` move.
    pub fn add(&mut self, figure: &Figure, id: u64, curves: &[Curve]) -> io::Result<()> {
        let first_node = self.nodes.entries;
        let first_skin = self.skins.entries;
        let in_file = |nodes: &[usize]| Value::from_iter(nodes.iter().map(|it| first_node + it));
        let mut nodes = Vec::from_iter(figure.nodes.iter().map(|node| node.fields.clone()));
        nodes[0].insert("name".to_owned(), format!("character {id}").into());
        for curve in curves {
            let path = PATHS[curve.part as usize];
            // A node holds its first value itself, and needs no channel if that is its only one.
            if !curve.is_visibility {
                nodes[curve.node].insert(path.to_owned(), first_value(curve));
            }
            if curve.is_visibility || curve.times.len() > 1 {
                let sampler = self.add_sampler(curve)?;
                let target = json!({ "node": first_node + curve.node, "path": path });
                self.channels.push(&json!({ "sampler": sampler, "target": target }))?;
            }
        }

        self.roots.push(&first_node.into())?;
        for (node, fields) in figure.nodes.iter().zip(nodes) {
            let mut entry = Value::Object(fields);
            if !node.children.is_empty() {
                entry["children"] = in_file(&node.children);
            }
            if let Some(skin) = node.skin {
                entry["skin"] = (first_skin + skin).into();
                entry["name"] = format!("{} {id}", entry["name"].as_str().unwrap_or("mesh")).into();
                self.skinned.push(&self.nodes.entries.into())?;
            }
            self.nodes.push(&entry)?;
        }
        for skin in &figure.skins {
            let mut entry = json!({ "joints": in_file(&skin.joints) });
            if let Some(accessor) = skin.inverse_binds {
                entry["inverseBindMatrices"] = accessor.into();
            }
            self.skins.push(&entry)?;
        }
        Ok(())
    }

    fn add_sampler(&mut self, curve: &Curve) -> io::Result<usize> {
        let count = curve.times.len();
        let mut input = self.accessor(&curve.times, count, "SCALAR")?;
        input["min"] = json!([curve.times[0]]);
        input["max"] = json!([curve.times[count - 1]]);
        let shape = if curve.part == Part::Rotation { "VEC4" } else { "VEC3" };
        let output = self.accessor(&curve.values, count, shape)?;
        let input = self.accessors.push(&input)?;
        let output = self.accessors.push(&output)?;
        let mut sampler = json!({ "input": input, "output": output });
        if curve.is_visibility {
            sampler["interpolation"] = "STEP".into();
        }
        self.samplers.push(&sampler)
    }

    fn accessor(&mut self, numbers: &[f32], count: usize, shape: &str) -> io::Result<Value> {
        let offset = self.keys.bytes;
        self.keys.append(bytemuck::cast_slice(numbers))?;
        Ok(json!({
            "bufferView": self.view, "byteOffset": offset, "componentType": FLOAT, "count": count, "type": shape,
        }))
    }
}

fn first_value(curve: &Curve) -> Value {
    curve.values[..curve.values.len() / curve.times.len()].into()
}
