//! The nodes and skins that each character gets a copy of, and which of them the recording moves.

use glam::{DVec3, DVec4};
use serde_json::{Map, Value};

use crate::Transform;
use crate::formats::keyed::{Space, Trs};
use crate::math::DTransform;

/// Indices of nodes and skins count within the figure.
pub(super) struct Figure {
    /// The first is the character's root, which every node hangs from that has no skin.
    pub nodes: Vec<Node>,
    pub skins: Vec<Skin>,
    /// Parents come first.
    pub driven: Vec<Driven>,
    /// The unit and axes of the nodes' transforms.
    pub space: Space,
}

#[derive(Default)]
pub(super) struct Node {
    /// The glTF node's fields, but for those that name nodes or skins.
    pub fields: Map<String, Value>,
    pub children: Vec<usize>,
    pub skin: Option<usize>,
}

pub(super) struct Skin {
    pub joints: Vec<usize>,
    /// The accessor of the inverse bind matrices, which all copies share.
    pub inverse_binds: Option<usize>,
}

/// A node that follows one of the recording's joints.
pub(super) struct Driven {
    pub node: usize,
    pub joint: usize,
    /// The index among [`Figure::driven`] of the nearest such node above it.
    pub above: Option<usize>,
    /// Its parent in the space of that node, or else in model space, in the engine's unit and axes.
    pub between: DTransform,
    /// Its own transform in the model.
    pub rest: Trs,
}

impl Figure {
    /// The parent of a driven node in model space, for a recorded pose.
    pub fn parent_of(&self, driven: &Driven, pose: &[Transform]) -> DTransform {
        match driven.above {
            Some(above) => pose[self.driven[above].joint].widen() * driven.between,
            None => driven.between,
        }
    }

    /// The translation, rotation and scale that put a driven node where a recorded pose has it.
    pub fn local(&self, driven: &Driven, pose: &[Transform]) -> [DVec4; 3] {
        let rest = &driven.rest;
        let local = self.parent_of(driven, pose).inverse() * pose[driven.joint].widen();
        let local = self.space.to_file(local);
        // Under a parent of no size, any transform will do.
        if !local.position.extend(local.scale).as_vec4().is_finite() {
            let rotation = rest.rotation.normalize().into();
            return [rest.translation.extend(0.0), rotation, rest.scale.extend(0.0)];
        }
        // The engine's one scale has lost the differences between the model's axes, and its mirroring.
        let size = rest.uniform().scale;
        let shape = if size == 0.0 { DVec3::ONE } else { rest.scale / size };
        let rotation = local.rotation * rest.mirror().conjugate();
        [local.position.extend(0.0), rotation.normalize().into(), (shape * local.scale).extend(0.0)]
    }
}
