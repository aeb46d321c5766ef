//! Where each node is on the skeleton. A chain's end or a collider's holder is often no joint.

use gltf::json::Node;

use crate::Result;
use crate::formats::gltf::document::{Document, fault};
use crate::formats::gltf::hierarchy;
use crate::formats::keyed::Space;
use crate::math::DTransform;

/// A node's place at rest.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: usize,
    /// The joint that the node is, or else the nearest above it.
    pub joint: Option<usize>,
    pub is_joint: bool,
    /// The node's transform in that joint's space, or in model space if there is none.
    pub offset: DTransform,
}

pub(super) struct Nodes<'a> {
    document: &'a Document,
    /// `None` for a node that is unreadable, is in a cycle, or is below such a node.
    places: Vec<Option<Place>>,
}

impl<'a> Nodes<'a> {
    /// The document's lists of children must have been checked.
    pub fn new(document: &'a Document, joint_of: &[Option<usize>], space: Space) -> Self {
        let count = joint_of.len();
        let mut is_top = vec![true; count];
        for child in (0..count).flat_map(|node| hierarchy::children(document, node)) {
            is_top[child] = false;
        }
        let tops = (0..count).filter(|&node| is_top[node]);
        let mut open = Vec::from_iter(tops.map(|node| (node, None, DTransform::IDENTITY)));
        let mut places = vec![None; count];
        while let Some((node, joint_above, offset_above)) = open.pop() {
            let Ok(described) = document.get::<Node>("nodes", node) else { continue };
            let is_joint = joint_of[node].is_some();
            let joint = joint_of[node].or(joint_above);
            let offset = if is_joint {
                DTransform::IDENTITY
            } else {
                offset_above * space.to_engine(hierarchy::rest(&described).uniform())
            };
            places[node] = Some(Place { node, joint, is_joint, offset });
            open.extend(hierarchy::children(document, node).map(|child| (child, joint, offset)));
        }
        Self { document, places }
    }

    pub fn get(&self, node: i64) -> Result<Place> {
        let place = usize::try_from(node).ok().and_then(|node| *self.places.get(node)?);
        place.ok_or_else(|| fault(format!("there is no usable nodes[{node}]")))
    }

    /// A node's children, in file order.
    pub fn children(&self, parent: Place) -> impl Iterator<Item = Place> {
        hierarchy::children(self.document, parent.node).filter_map(|child| self.places[child])
    }
}
