//! Puts a node's collider on the skeleton.

use glam::{DQuat, DVec3};

use super::Reader;
use crate::Result;
use crate::error::require;
use crate::math::DTransform;
use crate::rig::spring_bones::{BoneCollider, ColliderShape};
use crate::settings::schema::LARGE;

/// Every bone may be tested against every collider, so their number is bounded.
const MAX_COLLIDERS: usize = 1024;
/// The largest radius that a setting takes, in metres.
pub(super) const MAX_RADIUS: f64 = 1000.0;

impl Reader<'_> {
    /// Adds a collider that is in a node's space and the file's unit, and returns its index.
    pub(super) fn add_collider(&mut self, node: i64, shape: ColliderShape) -> Result<usize> {
        let index = self.found.colliders.len();
        require!(index < MAX_COLLIDERS, "it is past the limit of {MAX_COLLIDERS} colliders");
        let place = self.nodes.get(node)?;
        let point = |point: DVec3| {
            let local = self.space.to_engine(DTransform::rigid(point, DQuat::IDENTITY));
            let point = (place.offset * local).position;
            require!(point.length() <= LARGE, "it is not within {LARGE} m of its joint");
            Ok(point)
        };
        let size = |radius: f64| {
            let radius = radius * self.space.metres * place.offset.scale.abs();
            let is_in_range = (0.0..=MAX_RADIUS).contains(&radius);
            require!(is_in_range, "its radius of {radius} m is outside 0 to {MAX_RADIUS}");
            Ok(radius)
        };
        let shape = match shape {
            ColliderShape::Sphere { centre, radius } => {
                ColliderShape::Sphere { centre: point(centre)?, radius: size(radius)? }
            }
            ColliderShape::Capsule { ends: [from, to], radius } => {
                ColliderShape::Capsule { ends: [point(from)?, point(to)?], radius: size(radius)? }
            }
            ColliderShape::Plane { point: on_plane, normal } => {
                let normal = (point(normal.normalize_or_zero())? - point(DVec3::ZERO)?).normalize();
                require!(normal.is_finite(), "its normal is zero");
                ColliderShape::Plane { point: point(on_plane)?, normal }
            }
        };
        self.found.colliders.push(BoneCollider { joint: place.joint, shape });
        Ok(index)
    }
}
