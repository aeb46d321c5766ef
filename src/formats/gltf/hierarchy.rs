//! Which of a glTF file's nodes are joints, and their rest transforms.

use glam::{DMat4, DQuat, DVec3};
use gltf::json::{Node as JsonNode, Skin};
use serde_json::Value;

use super::animation;
use super::document::Document;
use crate::Result;
use crate::error::require;
use crate::formats::keyed::{Node, Trs, check_joint_count};
use crate::math::{widen_rotation, widen_vector};

/// The joints, depth first, and each one's node. With skins they are the skins' joints, the
/// animated nodes, and all above those. Otherwise they are all nodes. Other scenes than the
/// default one do not count.
pub(super) fn read(document: &Document) -> Result<(Vec<Node>, Vec<usize>)> {
    let parents = parents(document)?;
    let wanted = joints(document, &parents)?;
    let total = wanted.iter().filter(|&&is_wanted| is_wanted).count();
    check_joint_count(total)?;

    let tops = (0..parents.len()).rev().filter(|&node| wanted[node] && parents[node].is_none());
    let mut open = Vec::from_iter(tops.map(|node| (node, None)));
    let mut nodes = Vec::new();
    let mut indices = Vec::new();
    while let Some((index, parent)) = open.pop() {
        let node: JsonNode = document.get("nodes", index)?;
        let children = children(document, index).rev().filter(|&child| wanted[child]);
        open.extend(children.map(|child| (child, Some(nodes.len()))));
        let name = node.name.clone().filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("node_{index}"));
        nodes.push(Node { name, parent, rest: rest(&node) });
        indices.push(index);
    }
    require!(nodes.len() == total, "its nodes form a cycle");
    Ok((nodes, indices))
}

/// What is no index becomes one past any list.
fn indices(list: &Value) -> impl DoubleEndedIterator<Item = usize> {
    list.as_array().into_iter().flatten().map(|it| it.as_u64().unwrap_or(u64::MAX) as usize)
}

pub(super) fn children(document: &Document, node: usize) -> impl DoubleEndedIterator<Item = usize> {
    indices(&document.json["nodes"][node]["children"])
}

pub(super) fn parents(document: &Document) -> Result<Vec<Option<usize>>> {
    let count = document.count("nodes");
    require!(count > 0, "it has no nodes");
    let mut parents = vec![None; count];
    for parent in 0..count {
        for child in children(document, parent) {
            require!(child < count, "nodes[{parent}] has a child that is not a node");
            require!(parents[child].replace(parent).is_none(), "nodes[{child}] has two parents");
        }
    }
    Ok(parents)
}

/// For each node, whether it is a joint.
fn joints(document: &Document, parents: &[Option<usize>]) -> Result<Vec<bool>> {
    let count = parents.len();
    let elsewhere = in_other_scenes_only(document, count);
    let is_here = |node: &usize| elsewhere.get(*node) != Some(&true);
    // A skin that is shown here brings its joints, in whichever scene they are listed.
    let mut is_shown = vec![false; document.count("skins")];
    for node in (0..count).filter(is_here) {
        let skin = document.json["nodes"][node]["skin"].as_u64();
        if let Some(is_shown) = skin.and_then(|skin| is_shown.get_mut(skin as usize)) {
            *is_shown = true;
        }
    }
    let mut marked = Vec::new();
    for (index, is_shown) in is_shown.into_iter().enumerate() {
        let joints = document.get::<Skin>("skins", index)?.joints.into_iter().map(|it| it.value());
        marked.extend(joints.filter(|node| is_shown || is_here(node)));
    }
    if marked.is_empty() {
        marked.extend((0..count).filter(is_here));
    }
    let animated = document.entries("animations").flat_map(animation::targets);
    marked.extend(animated.map(|(node, ..)| node).filter(is_here));

    let mut wanted = vec![false; count];
    while let Some(node) = marked.pop() {
        require!(node < count, "there is no nodes[{node}]");
        if !wanted[node] {
            wanted[node] = true;
            marked.extend(parents[node]);
        }
    }
    Ok(wanted)
}

/// For each node, whether another scene has it and the default one does not. Exporters leave joints
/// out of every scene, and some write an empty default scene, so neither excludes a node.
pub(super) fn in_other_scenes_only(document: &Document, count: usize) -> Vec<bool> {
    let reached = |mut open: Vec<usize>| {
        let mut reached = vec![false; count];
        while let Some(node) = open.pop() {
            if reached.get(node) == Some(&false) {
                reached[node] = true;
                open.extend(children(document, node));
            }
        }
        reached
    };
    let default = document.json["scene"].as_u64().unwrap_or(0) as usize;
    let here = reached(indices(&document.json["scenes"][default]["nodes"]).collect());
    if !here.contains(&true) {
        return here;
    }
    let anywhere =
        reached(document.entries("scenes").flat_map(|scene| indices(&scene["nodes"])).collect());
    anywhere.into_iter().zip(here).map(|(anywhere, here)| anywhere && !here).collect()
}

pub(super) fn rest(node: &JsonNode) -> Trs {
    if let Some(matrix) = node.matrix {
        let (scale, rotation, translation) =
            DMat4::from_cols_array(&matrix.map(f64::from)).to_scale_rotation_translation();
        // A matrix of no size has no rotation either.
        let rotation = if rotation.is_finite() { rotation } else { DQuat::IDENTITY };
        return Trs { translation, rotation, scale };
    }
    Trs {
        translation: node.translation.map_or(DVec3::ZERO, widen_vector),
        rotation: node.rotation.map_or(DQuat::IDENTITY, |it| widen_rotation(it.0)),
        scale: node.scale.map_or(DVec3::ONE, widen_vector),
    }
}
