//! glTF, GLB and VRM.

mod animation;
mod document;
mod write;

use std::path::Path;
use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3};
use gltf::json::{Node as JsonNode, Skin};

pub(super) use write::write;

use super::keyed::{Keyed, Node, Space, Trs, check_joint_count};
use super::{Asset, ImportOptions, Origin, Unit, Up};
use crate::error::require;
use crate::math::{widen_rotation, widen_vector};
use crate::{Error, Result};
use document::{Document, GLB_MAGIC};

/// What writing back to a file needs of it.
#[derive(Debug)]
pub(super) struct Source {
    document: Document,
    /// Each joint's node, and its rest transform as written.
    nodes: Vec<usize>,
    rest: Arc<[Trs]>,
}

impl Source {
    pub fn joints(&self) -> usize {
        self.nodes.len()
    }
}

/// Whether these bytes are a GLB, or start like JSON.
pub(super) fn is_gltf(bytes: &[u8]) -> bool {
    let mut letters = bytes.iter().take(1024).filter(|byte| byte.is_ascii_graphic());
    bytes.starts_with(GLB_MAGIC) || letters.next() == Some(&b'{')
}

/// Those that can be had.
pub(super) fn buffers(bytes: &[u8], path: &Path) -> Vec<Vec<u8>> {
    Document::parse(bytes, path).into_iter().flat_map(|it| it.buffers).flatten().collect()
}

pub(super) fn read(bytes: &[u8], path: &Path, options: &ImportOptions) -> Result<Asset> {
    let document = Document::parse(bytes, path)?;
    let (nodes, indices) = hierarchy(&document)?;
    let mut joints = vec![None; document.count("nodes")];
    indices.iter().enumerate().for_each(|(joint, &node)| joints[node] = Some(joint));
    let rest = Arc::from_iter(nodes.iter().map(|node| node.rest));
    let bytes = bytes.len() + document.buffers.iter().flatten().map(Vec::len).sum::<usize>();
    let mut room = (1 << 20) + animation::NUMBERS_PER_BYTE * bytes;
    let takes = (0..document.count("animations")).map(|index| {
        let blame = |error: Error| Error::Argument(format!("animations[{index}]: {error}"));
        animation::read(&document, index, (&joints, &rest), &mut room).map_err(blame)
    });
    let takes = takes.collect::<Result<_>>()?;
    let space =
        Space { metres: options.unit.map_or(1.0, Unit::metres), up: options.up.unwrap_or(Up::Y) };
    let points = document.json["animations"]
        .as_array()
        .into_iter()
        .flatten()
        .any(animation::points_at_nodes);
    let warnings = Vec::from_iter(
        points.then(|| "motion through KHR_animation_pointer is left out".to_owned()),
    );
    let asset = Keyed { nodes, takes, space, bytes, warnings }.into_asset(options)?;
    Ok(Asset { origin: Origin::Gltf(Arc::new(Source { document, nodes: indices, rest })), ..asset })
}

/// The joints, depth first, and each one's node. With skins they are the skins' joints, the
/// animated nodes, and all above those. Otherwise they are all nodes.
fn hierarchy(document: &Document) -> Result<(Vec<Node>, Vec<usize>)> {
    let count = document.count("nodes");
    require!(count > 0, "it has no nodes");
    let children = |node: usize| {
        let listed = document.json["nodes"][node]["children"].as_array().into_iter().flatten();
        listed.map(|child| child.as_u64().unwrap_or(u64::MAX) as usize)
    };
    let mut parents = vec![None; count];
    for (parent, child) in (0..count).flat_map(|node| children(node).map(move |it| (node, it))) {
        require!(child < count, "nodes[{parent}] has a child that is not a node");
        require!(parents[child].replace(parent).is_none(), "nodes[{child}] has two parents");
    }
    let mut marked = Vec::new();
    for index in 0..document.count("skins") {
        marked.extend(document.get::<Skin>("skins", index)?.joints.iter().map(|it| it.value()));
    }
    let mut wanted = vec![marked.is_empty(); count];
    let animations = document.json["animations"].as_array().into_iter().flatten();
    marked.extend(animations.flat_map(animation::targets).map(|(node, ..)| node));
    while let Some(node) = marked.pop() {
        require!(node < count, "there is no nodes[{node}]");
        marked.extend(parents[node].filter(|_| !std::mem::replace(&mut wanted[node], true)));
        wanted[node] = true;
    }
    let total = wanted.iter().filter(|&&is_wanted| is_wanted).count();
    check_joint_count(total)?;

    let tops = (0..count).rev().filter(|&node| wanted[node] && parents[node].is_none());
    let (mut nodes, mut indices, mut open) =
        (Vec::new(), Vec::new(), Vec::from_iter(tops.map(|it| (it, None))));
    while let Some((index, parent)) = open.pop() {
        let node: JsonNode = document.get("nodes", index)?;
        let name = node.name.clone().filter(|name| !name.is_empty());
        open.extend(
            children(index).rev().filter(|&it| wanted[it]).map(|it| (it, Some(nodes.len()))),
        );
        nodes.push(Node {
            name: name.unwrap_or_else(|| format!("node_{index}")),
            parent,
            rest: rest(&node),
        });
        indices.push(index);
    }
    require!(nodes.len() == total, "its nodes form a cycle");
    Ok((nodes, indices))
}

fn rest(node: &JsonNode) -> Trs {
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
