//! VRM 0.x's `secondaryAnimation`, in which a group's values apply to all that hangs from its bones.

use glam::DVec3;
use serde::Deserialize;
use serde_json::Value;

use super::Reader;
use super::chain::{Listed, colliders_of};
use super::nodes::Place;
use crate::Result;
use crate::rig::spring_bones::{BonePhysics, Centre, ColliderShape};

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct UnityVector {
    x: f64,
    y: f64,
    z: f64,
}

impl UnityVector {
    /// Version 0 converts nodes to glTF's axes, and leaves these vectors in Unity's.
    fn to_gltf(self) -> DVec3 {
        DVec3::new(self.x, self.y, -self.z)
    }
}

#[derive(Deserialize)]
struct ColliderGroup {
    node: i64,
    #[serde(default)]
    colliders: Vec<Sphere>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sphere {
    offset: UnityVector,
    radius: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BoneGroup {
    comment: Option<String>,
    /// The specification spells it like this.
    #[serde(rename = "stiffiness")]
    stiffness: Option<f64>,
    gravity_power: f64,
    gravity_dir: Option<UnityVector>,
    drag_force: Option<f64>,
    hit_radius: f64,
    center: Option<i64>,
    bones: Vec<i64>,
    collider_groups: Vec<i64>,
}

/// What the chains of one group share.
struct Shared {
    name: String,
    physics: BonePhysics,
    centre: Centre,
    colliders: Vec<usize>,
}

impl Reader<'_> {
    pub(super) fn read_version_0(&mut self, extension: &Value) {
        let groups = self.each(extension, "colliderGroups", Self::add_spheres);
        self.each(extension, "boneGroups", |reader, group: BoneGroup| {
            let down = group.gravity_dir.map_or(DVec3::NEG_Y, UnityVector::to_gltf);
            let shared = Shared {
                name: group.comment.unwrap_or_default(),
                physics: BonePhysics {
                    stiffness: group.stiffness.unwrap_or(1.0),
                    gravity: down * group.gravity_power,
                    drag: group.drag_force.unwrap_or(0.4),
                    radius: group.hit_radius,
                },
                centre: reader.centre(group.center)?,
                colliders: colliders_of(&reader.pick(
                    "colliderGroups",
                    &groups,
                    &group.collider_groups,
                )),
            };
            for bone in group.bones {
                let added = reader.nodes.get(bone).and_then(|top| reader.add_tree(top, &shared));
                reader.or_warn(&format!("the chain at nodes[{bone}]"), added);
            }
            Ok(())
        });
    }

    fn add_spheres(&mut self, group: ColliderGroup) -> Result<Vec<usize>> {
        let add = |sphere: Sphere| {
            let shape =
                ColliderShape::Sphere { centre: sphere.offset.to_gltf(), radius: sphere.radius };
            self.add_collider(group.node, shape)
        };
        group.colliders.into_iter().map(add).collect()
    }

    /// Adds the chain that starts at `top`, and those that branch from it.
    fn add_tree(&mut self, top: Place, shared: &Shared) -> Result<()> {
        let mut branches = self.add_branch(top, shared)?;
        while let Some(branch) = branches.pop() {
            let added = self.add_branch(branch, shared);
            let subject = format!("the chain at nodes[{}]", branch.node);
            branches.extend(self.or_warn(&subject, added).unwrap_or_default());
        }
        Ok(())
    }

    /// Each node aims at its first child. Returns the other children, which start chains of their own.
    fn add_branch(&mut self, top: Place, shared: &Shared) -> Result<Vec<Place>> {
        let mut nodes = Vec::new();
        let mut branches = Vec::new();
        let mut next = Some(top);
        while let Some(node) = next {
            nodes.push((node, shared.physics));
            let mut children = self.nodes.children(node).filter(|_| node.is_joint);
            next = children.next();
            branches.extend(children.filter(|child| child.is_joint));
        }
        let Shared { name, centre, colliders, .. } = shared;
        self.add_chain(Listed { name, nodes, has_tip: true, centre: *centre, colliders })?;
        branches.reverse();
        Ok(branches)
    }
}
