//! glTF, GLB and VRM.

mod accessor;
mod animation;
mod builder;
mod compression;
mod crowd;
mod document;
mod extensions;
mod hierarchy;
mod humanoid;
mod images;
mod rate;
mod repair;
mod skin;
mod spring_bones;
mod triangles;
mod uri;
mod write;

use std::path::Path;
use std::sync::Arc;

#[cfg(feature = "cli")]
pub(crate) use crowd::{Build, Surface};
pub use crowd::{ExportOptions, Exported, export};
pub(super) use triangles::read_triangles;
pub(super) use write::write;

use super::keyed::{Keyed, Space, Trs};
use super::{Asset, ImportOptions, Origin, Unit, Up};
use crate::{Clip, Error, Result};
use animation::Animation;
use document::{Document, GLB_MAGIC};

/// What writing back to a file needs of it.
#[derive(Debug)]
pub(super) struct Source {
    document: Document,
    /// Each joint's node, and its rest transform as written.
    nodes: Vec<usize>,
    rest: Arc<[Trs]>,
    /// Each of the document's animations, and the clip that it became.
    animations: Vec<(Arc<Animation>, Clip)>,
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

/// The bytes of those of a file's buffers that can be had.
pub(super) fn buffers(bytes: &[u8], path: &Path) -> Vec<Vec<u8>> {
    Document::parse(bytes, path).into_iter().flat_map(|it| it.buffers).flatten().collect()
}

pub(super) fn read(bytes: &[u8], path: &Path, options: &ImportOptions) -> Result<Asset> {
    let mut document = Document::parse(bytes, path)?;
    extensions::check_required(&document.json)?;
    super::check_clip_count(document.count("animations"))?;
    let bytes = bytes.len() + document.buffers.iter().flatten().map(Vec::len).sum::<usize>();
    document.unpack_motion(bytes);
    let (nodes, indices) = hierarchy::read(&document)?;
    let mut joint_of = vec![None; document.count("nodes")];
    for (joint, &node) in indices.iter().enumerate() {
        joint_of[node] = Some(joint);
    }
    let rest = Arc::from_iter(nodes.iter().map(|node| node.rest));

    let mut room = (1 << 20) + animation::NUMBERS_PER_BYTE * bytes;
    let mut animations = Vec::new();
    for index in 0..document.count("animations") {
        let animation = Animation::read(&document, index, &joint_of, &rest, &mut room)
            .map_err(|error| Error::Argument(format!("animations[{index}]: {error}")))?;
        animations.push(Arc::new(animation));
    }
    let mut warnings = left_out(&document, &joint_of);
    let inverse_binds = skin::inverse_binds(&document, &joint_of).unwrap_or_else(|error| {
        warnings.push(format!("skinning uses the rest pose, as a skin is unreadable: {error}"));
        Vec::new()
    });

    let space =
        Space { metres: options.unit.map_or(1.0, Unit::metres), up: options.up.unwrap_or(Up::Y) };
    let takes = animations.iter().map(Animation::take).collect();
    let keyed = Keyed { nodes, takes, inverse_binds, space, stated_up: space.up, bytes, warnings };
    let mut asset = keyed.into_asset(options)?;
    let (springs, warnings) = spring_bones::read(&document, &joint_of, &asset.skeleton, space);
    asset.skeleton = asset.skeleton.swinging(springs);
    asset.warnings.extend(warnings);
    let animations = animations.into_iter().zip(asset.clips.iter().cloned()).collect();
    let source = Source { document, nodes: indices, rest, animations };
    Ok(Asset { origin: Origin::Gltf(Arc::new(source)), ..asset })
}

/// A warning for each kind of motion in the document that no joint gets.
fn left_out(document: &Document, joint_of: &[Option<usize>]) -> Vec<String> {
    let mut warnings = Vec::new();
    if document.entries("animations").any(animation::points_at_nodes) {
        warnings.push("motion through KHR_animation_pointer is left out".to_owned());
    }
    let mut targets = document.entries("animations").flat_map(animation::targets);
    if targets.any(|(node, ..)| joint_of[node].is_none()) {
        warnings.push("the motion of nodes outside the default scene is left out".to_owned());
    }
    warnings
}
