//! `VRMC_springBone`, with the planes of `VRMC_springBone_extended_collider`.

use glam::DVec3;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::Reader;
use super::chain::{Listed, colliders_of};
use crate::Result;
use crate::error::require;
use crate::formats::gltf::document::{fault, typed};
use crate::rig::spring_bones::{BonePhysics, ColliderShape};

#[derive(Deserialize)]
struct Collider {
    node: i64,
    #[serde(default)]
    shape: Value,
    #[serde(default)]
    extensions: Value,
}

/// The keys of a sphere, a capsule and a plane together.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Dimensions {
    offset: DVec3,
    radius: f64,
    tail: DVec3,
    normal: Option<DVec3>,
    inside: bool,
}

#[derive(Deserialize)]
struct ColliderGroup {
    #[serde(default)]
    colliders: Vec<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spring {
    name: Option<String>,
    joints: Vec<Joint>,
    collider_groups: Vec<i64>,
    center: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Joint {
    node: i64,
    stiffness: Option<f64>,
    gravity_power: Option<f64>,
    gravity_dir: Option<DVec3>,
    drag_force: Option<f64>,
    hit_radius: Option<f64>,
    #[serde(default)]
    extensions: serde_json::Map<String, Value>,
}

impl Joint {
    fn physics(&self) -> BonePhysics {
        BonePhysics {
            stiffness: self.stiffness.unwrap_or(1.0),
            gravity: self.gravity_dir.unwrap_or(DVec3::NEG_Y) * self.gravity_power.unwrap_or(0.0),
            drag: self.drag_force.unwrap_or(0.5),
            radius: self.hit_radius.unwrap_or(0.0),
        }
    }
}

impl Collider {
    fn shape(&self) -> Result<ColliderShape> {
        // Beside an extended shape, the plain one is only a stand-in for older readers.
        let extended = &self.extensions["VRMC_springBone_extended_collider"]["shape"];
        let shape = if extended.is_null() { &self.shape } else { extended };
        let kind = ["sphere", "capsule", "plane"].into_iter().find(|&kind| !shape[kind].is_null());
        let kind = kind.ok_or_else(|| fault("it is no sphere, capsule or plane"))?;
        let Dimensions { offset, radius, tail, normal, inside } =
            typed(&shape[kind]).map_err(fault)?;
        require!(!inside, "afterswing cannot keep bones inside a collider");
        Ok(match kind {
            "sphere" => ColliderShape::Sphere { centre: offset, radius },
            "capsule" => ColliderShape::Capsule { ends: [offset, tail], radius },
            _ => ColliderShape::Plane { point: offset, normal: normal.unwrap_or(DVec3::Z) },
        })
    }
}

impl Reader<'_> {
    pub(super) fn read_version_1(&mut self, extension: &Value) {
        let version = extension["specVersion"].as_str().unwrap_or("1.0");
        if !version.starts_with("1.") {
            return self.warn(format!("they are left out, as version {version:?} is not known"));
        }
        let colliders = self.each(extension, "colliders", |reader, collider: Collider| {
            reader.add_collider(collider.node, collider.shape()?)
        });
        let groups = self.each(extension, "colliderGroups", |reader, group: ColliderGroup| {
            let members = reader.pick("colliders", &colliders, &group.colliders);
            Ok(Vec::from_iter(members.into_iter().copied().unique()))
        });
        self.each(extension, "springs", |reader, spring| reader.add_spring(spring, &groups));
    }

    fn add_spring(&mut self, spring: Spring, groups: &[Option<Vec<usize>>]) -> Result<()> {
        let mut nodes = Vec::new();
        for joint in &spring.joints {
            nodes.push((self.nodes.get(joint.node)?, joint.physics()));
            for extension in joint.extensions.keys() {
                self.warn(format!("{extension} is not applied to joints"));
            }
        }
        let colliders = colliders_of(&self.pick("colliderGroups", groups, &spring.collider_groups));
        self.add_chain(Listed {
            name: &spring.name.unwrap_or_default(),
            // The last joint only ends the chain. An only joint is surely meant to swing.
            has_tip: nodes.len() == 1,
            nodes,
            centre: self.centre(spring.center)?,
            colliders: &colliders,
        })
    }
}
