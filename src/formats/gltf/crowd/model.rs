//! A user's glTF or VRM model, as the figure that each character gets.

use std::collections::HashMap;

use glam::{DMat3, DQuat, DVec3};
use serde_json::{Map, Value, json};

use super::figure::{Driven, Figure, Node, Skin};
use super::{Build, fit};
use crate::error::require;
use crate::formats::Origin;
use crate::formats::gltf::builder::Builder;
use crate::formats::gltf::document::{Document, fault};
use crate::formats::gltf::{extensions, hierarchy, repair};
use crate::formats::keyed::Space;
use crate::math::DTransform;
use crate::{Asset, Result, Up};

const TRANSFORM_FIELDS: [&str; 4] = ["matrix", "translation", "rotation", "scale"];
const MESH_FIELDS: [&str; 2] = ["mesh", "weights"];
/// The parts of a document that are about its own nodes, and mean nothing for the copies.
const DROPPED: [&str; 6] = ["nodes", "skins", "scenes", "scene", "animations", "cameras"];
/// The document's extensions that name no node. The others, such as VRM's, are dropped.
const KEPT_EXTENSIONS: [&str; 2] = ["KHR_materials_variants", "KHR_xmp_json_ld"];
/// It changes what accessors may hold, and has no entry anywhere.
const QUANTIZATION: &str = "KHR_mesh_quantization";
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// The figure, and the document that holds its meshes and materials.
pub(super) fn figure(
    model: &Asset,
    build: Build,
    warnings: &mut Vec<String>,
) -> Result<(Figure, Builder)> {
    let Origin::Gltf(source) = &model.origin else {
        return Err(fault("the model must be glTF, GLB or VRM; convert it, and record on that"));
    };
    require!(source.joints() == model.skeleton.len(), "the model's skeleton is not its file's");
    let space = model.space();
    let Copied { mut nodes, skins, copy_of } = copy_nodes(&source.document, &source.nodes, space)?;
    require!(
        nodes.iter().any(|node| node.fields.contains_key("mesh")),
        "the model has no mesh; without a model, the bones get a simple body"
    );

    let partners = fit::partners(&model.skeleton, build, warnings)?;
    let mut driven = Vec::new();
    // For each joint, the nearest driven one at or above it, and its own transform in that one's space.
    let mut holders: Vec<(Option<usize>, DTransform)> = Vec::new();
    for (index, joint) in model.skeleton.joints().iter().enumerate() {
        let (above, between) = joint.parent.map_or((None, DTransform::IDENTITY), |it| holders[it]);
        let rest = source.rest[index];
        let Some(partner) = partners[index] else {
            holders.push((above, between * space.to_engine(rest.uniform())));
            continue;
        };
        let node = copy_of[&source.nodes[index]];
        nodes[node].fields.remove("matrix");
        nodes[node].fields.insert("name".to_owned(), joint.name.clone().into());
        holders.push((Some(driven.len()), DTransform::IDENTITY));
        driven.push(Driven { node, joint: partner, above, between, rest });
    }

    let mut shared = Builder::around(&source.document, warnings)?;
    repair::mend_skins(&mut shared, &source.document);
    keep_only_appearance(&mut shared.json);
    Ok((Figure { nodes, skins, driven, space }, shared))
}

/// The nodes and skins of a document's default scene, as a figure has them.
struct Copied {
    nodes: Vec<Node>,
    skins: Vec<Skin>,
    /// For each of the document's nodes that was copied, the index of its copy.
    copy_of: HashMap<usize, usize>,
}

fn copy_nodes(document: &Document, joints: &[usize], space: Space) -> Result<Copied> {
    let parents = hierarchy::parents(document)?;
    let elsewhere = hierarchy::in_other_scenes_only(document, parents.len());
    let is_shown = |node: &usize| !elsewhere[*node] || joints.contains(node);
    let tops = (0..parents.len()).filter(|&node| parents[node].is_none()).filter(is_shown);

    let mut nodes = vec![Node::default()];
    if space.metres != 1.0 || space.up != Up::Y {
        nodes[0].children.push(1);
        nodes.push(conversion(space));
    }
    let mut open = Vec::from_iter(tops.rev().map(|top| (top, nodes.len() - 1)));
    let mut copy_of = HashMap::new();
    let mut skins = Vec::new();
    while let Some((index, parent)) = open.pop() {
        let entry = &document.json["nodes"][index];
        require!(entry["extensions"].get(INSTANCING).is_none(), "the model has GPU instances");
        let mut fields = pick(entry, &["name"]);
        let mut mesh = pick(entry, &MESH_FIELDS);
        if let Some(skin) = entry["skin"].as_u64().filter(|_| mesh.contains_key("mesh")) {
            if !skins.contains(&skin) {
                skins.push(skin);
            }
            mesh.extend(fields.clone());
            let skin = skins.iter().position(|&it| it == skin);
            nodes.push(Node { fields: std::mem::take(&mut mesh), children: Vec::new(), skin });
            if entry["children"].is_null() && !joints.contains(&index) {
                continue;
            }
        }
        fields.extend(pick(entry, &TRANSFORM_FIELDS));
        fields.extend(mesh);
        let copy = nodes.len();
        nodes.push(Node { fields, ..Node::default() });
        nodes[parent].children.push(copy);
        copy_of.insert(index, copy);
        open.extend(hierarchy::children(document, index).rev().map(|child| (child, copy)));
    }

    let copy_skin = |index: u64| {
        let skin: gltf::json::Skin = document.get("skins", index as usize)?;
        let joints = skin.joints.iter().map(|joint| copy_of.get(&joint.value()).copied());
        let missing = || fault(format!("skins[{index}] has a joint that is not in the scene"));
        Ok(Skin {
            joints: joints.collect::<Option<_>>().ok_or_else(missing)?,
            inverse_binds: skin.inverse_bind_matrices.map(|accessor| accessor.value()),
        })
    };
    let skins = skins.into_iter().map(copy_skin).collect::<Result<_>>()?;
    Ok(Copied { nodes, skins, copy_of })
}

fn pick(entry: &Value, keys: &[&str]) -> Map<String, Value> {
    keys.iter().filter_map(|&key| Some((key.to_owned(), entry.get(key)?.clone()))).collect()
}

/// A node that takes the model's unit and axes to the engine's.
fn conversion(space: Space) -> Node {
    let [x, y, z] = DVec3::AXES.map(|axis| DVec3::from(space.up.convert(axis.into())));
    let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, z));
    let entry = json!({ "rotation": rotation, "scale": DVec3::splat(space.metres) });
    Node { fields: pick(&entry, &TRANSFORM_FIELDS), ..Node::default() }
}

fn keep_only_appearance(json: &mut Value) {
    let Some(fields) = json.as_object_mut() else { return };
    fields.retain(|key, _| !DROPPED.contains(&key.as_str()));
    let kept = pick(&fields.remove("extensions").unwrap_or_default(), &KEPT_EXTENSIONS);
    if !kept.is_empty() {
        fields.insert("extensions".to_owned(), kept.into());
    }
    for list in ["extensionsUsed", "extensionsRequired"] {
        let Some(Value::Array(mut names)) = fields.remove(list) else { continue };
        let is_used = |name: &str| fields.values().any(|part| extensions::has_key(part, name));
        names.retain(|name| name.as_str().is_some_and(|it| it == QUANTIZATION || is_used(it)));
        if !names.is_empty() {
            fields.insert(list.to_owned(), names.into());
        }
    }
}
