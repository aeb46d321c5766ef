//! A skinned mesh of capsules, each of which moves with one joint.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec3;
use serde_json::{Value, json};

use crate::formats::gltf::builder::{Builder, FLOAT};
use crate::math::{self, narrow_vector};

/// The vertices around a capsule, and the rings of them on each of its ends.
const AROUND: u32 = 10;
const RINGS: u32 = 4;

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

#[derive(Default)]
pub(super) struct Capsules {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub joints: Vec<[u16; 4]>,
    pub indices: Vec<u32>,
}

impl Capsules {
    /// Adds a capsule between two `ends`, each a centre in model space and a radius.
    pub fn add(&mut self, joint: usize, ends: [(DVec3, f64); 2]) {
        let along = (ends[1].0 - ends[0].0).normalize_or(DVec3::Y);
        let across = along.any_orthonormal_vector();
        let first = self.positions.len() as u32;
        for ring in 0..2 * RINGS {
            let end = ring / RINGS;
            let (centre, radius) = ends[end as usize];
            // Both ends have a ring on their equator.
            let latitude = FRAC_PI_2 * (f64::from(ring - end) / f64::from(RINGS - 1) - 1.0);
            let meridian = across * libm::cos(latitude) + along * libm::sin(latitude);
            for step in 0..AROUND {
                let normal =
                    math::turn_about(along, TAU * f64::from(step) / f64::from(AROUND)) * meridian;
                self.positions.push(narrow_vector(centre + normal * radius));
                self.normals.push(narrow_vector(normal));
                self.joints.push([joint as u16, 0, 0, 0]);
            }
        }
        for ring in 0..2 * RINGS - 1 {
            let vertex = |ring: u32, step: u32| first + ring * AROUND + step % AROUND;
            for step in 0..AROUND {
                let [a, b] = [step, step + 1].map(|step| vertex(ring, step));
                let [c, d] = [step, step + 1].map(|step| vertex(ring + 1, step));
                // At a pole, one of the two triangles has no area.
                if ring > 0 {
                    self.indices.extend([a, b, d]);
                }
                if ring < 2 * RINGS - 2 {
                    self.indices.extend([a, d, c]);
                }
            }
        }
    }

    /// Adds the data to a document, and returns the mesh's primitive. `None` if there is no capsule.
    pub fn write(&self, built: &mut Builder) -> Option<Value> {
        let count = self.positions.len();
        if count == 0 {
            return None;
        }
        let mut accessor = |bytes: &[u8], kind: u32, shape: &str| {
            let (target, count) =
                if shape == "SCALAR" { (INDICES, self.indices.len()) } else { (VERTICES, count) };
            let view = built.view(bytes);
            built.json["bufferViews"][view]["target"] = target.into();
            let entry =
                json!({ "bufferView": view, "componentType": kind, "count": count, "type": shape });
            built.push("accessors", entry)
        };
        let weights = vec![[1f32, 0.0, 0.0, 0.0]; count];
        let positions = accessor(bytemuck::cast_slice(&self.positions), FLOAT, "VEC3");
        let primitive = json!({
            "attributes": {
                "POSITION": positions,
                "NORMAL": accessor(bytemuck::cast_slice(&self.normals), FLOAT, "VEC3"),
                "JOINTS_0": accessor(bytemuck::cast_slice(&self.joints), UNSIGNED_SHORT, "VEC4"),
                "WEIGHTS_0": accessor(bytemuck::cast_slice(&weights), FLOAT, "VEC4"),
            },
            "indices": accessor(bytemuck::cast_slice(&self.indices), UNSIGNED_INT, "SCALAR"),
        });
        let [low, high] = math::bounds(self.positions.iter().copied().map(math::widen_vector));
        built.json["accessors"][positions]["min"] = json!(low);
        built.json["accessors"][positions]["max"] = json!(high);
        Some(primitive)
    }
}
