//! A VRM file's spring bones are read, take the place of the guess, and swing as its specification says.

#![allow(clippy::disallowed_methods)]

mod reading;
mod specification;
mod swinging;

use crate::support::gltf::Gltf;
use afterswing::Asset;
use afterswing::settings::Config;
use serde_json::{Value, json};

const HIPS: usize = 1;
const HEAD: usize = 2;
/// The nodes of a strand of hair, from the head down. Its last is in no skin.
const HAIR: [usize; 5] = [3, 4, 5, 6, 7];
/// A node on the head that is in no skin, is turned and is twice the size.
const HOLDER: usize = 8;
/// A joint that branches from the second of the hair.
const RIBBON: usize = 9;

/// A root, hips and a head with hair, and the given `extensions`.
fn avatar(extensions: Value) -> Gltf {
    let quarter_turn = [0.0, 0.5f32.sqrt(), 0.0, 0.5f32.sqrt()];
    let mut gltf = Gltf::new(json!([
        { "name": "Root", "children": [HIPS] },
        { "name": "Hips", "translation": [0, 0.9, 0], "children": [HEAD] },
        { "name": "Head", "translation": [0, 0.6, 0], "children": [3, HOLDER] },
        { "name": "Hair1", "translation": [0, 0.05, -0.1], "children": [4] },
        { "name": "Hair2", "translation": [0, -0.05, -0.06], "children": [5, RIBBON] },
        { "name": "Hair3", "translation": [0, -0.12, -0.01], "children": [6] },
        { "name": "Hair4", "translation": [0.01, -0.1, 0], "children": [7] },
        { "name": "Hair4_end", "translation": [0, -0.06, 0] },
        { "name": "Holder", "translation": [0, -0.2, 0], "rotation": quarter_turn, "scale": [2, 2, 2] },
        { "name": "Ribbon", "translation": [0.03, 0, -0.04] },
    ]));
    gltf.json["skins"] = json!([{ "joints": [0, HIPS, HEAD, 3, 4, 5, 6, RIBBON] }]);
    gltf.json["extensions"] = extensions;
    gltf
}

/// A spring of version 1 on `nodes`, each with the same `values`.
fn spring(nodes: &[usize], values: Value) -> Value {
    let joint = |&node: &usize| {
        let mut joint = values.clone();
        joint["node"] = node.into();
        joint
    };
    json!({ "joints": Value::from_iter(nodes.iter().map(joint)) })
}

/// The extensions of a version 1 file, in which group 0 has all of the `colliders`.
fn version_1(springs: Value, colliders: Value) -> Value {
    let group = Vec::from_iter(0..colliders.as_array().unwrap().len());
    json!({ "VRMC_springBone": {
        "specVersion": "1.0", "springs": springs, "colliders": colliders, "colliderGroups": [{ "colliders": group }],
    }})
}

fn read(extensions: Value) -> (Asset, Config) {
    let asset = avatar(extensions).read().unwrap();
    let config = Config::guess(&asset.skeleton).unwrap();
    (asset, config)
}
