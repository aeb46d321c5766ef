//! The joints that chains move, and the colliders, as the viewer draws them.

use glam::DVec3;

use crate::Schema;
use crate::settings::{Config, Shape};

/// A point in the space of a joint, or of the root.
type Attached = (Option<usize>, DVec3);

/// What a config does to a skeleton, by joint.
pub(crate) struct Parts {
    /// The joints that modules move.
    pub(super) moved: Vec<usize>,
    pub(super) tips: Vec<usize>,
    /// Each collider's shape and radius, and its two points with their joints.
    pub(super) colliders: Vec<(Shape, f64, [Attached; 2])>,
    /// Whether the chains are a guess at what a recording had.
    pub is_guessed: bool,
}

impl Parts {
    /// Whatever names a joint that is not published is left out.
    pub fn of(config: &Config, schema: &Schema) -> Self {
        let find = |name: &str| schema.joints.iter().position(|joint| joint == name);
        let chains = config.follow_through.iter().map(|it| [&it.anchor_bone, &it.falloff_bone]);
        let springs = config.spring.iter().map(|it| [&it.anchor_bone, &it.falloff_bone]);
        let ends = Vec::from_iter(
            chains.chain(springs).filter_map(|[anchor, tip]| find(anchor).zip(find(tip))),
        );
        let mut moved = Vec::new();
        for (joint, &parent) in schema.parents.iter().enumerate() {
            let parent = parent as usize;
            if moved.binary_search(&parent).is_ok() || ends.iter().any(|end| end.0 == parent) {
                moved.push(joint);
            }
        }
        let holder = |name: &str| if name.is_empty() { Some(None) } else { find(name).map(Some) };
        let colliders = config.collider.iter().filter_map(|it| {
            let bone = holder(&it.bone)?;
            let centre = DVec3::from(it.center);
            let other = match it.shape {
                Shape::Capsule if !it.end_bone.is_empty() => (holder(&it.end_bone)?, it.end.into()),
                Shape::Capsule => (bone, it.end.into()),
                Shape::Plane => (bone, centre + DVec3::from(it.normal).normalize_or_zero() * 0.2),
                Shape::Sphere => (bone, centre),
            };
            Some((it.shape, it.radius, [(bone, centre), other]))
        });
        let tips = ends.iter().map(|end| end.1).collect();
        Self { moved, tips, colliders: colliders.collect(), is_guessed: false }
    }
}
