//! Colliders, as the kernel takes them.

use afterswing_kernels::spring::{Attachment, Collider};
use glam::DVec3;

use crate::crowd::planner::Planner;
use crate::error::unknown_name;
use crate::math::narrow_vector;
use crate::settings::{ColliderSettings, Shape, SpringSettings};
use crate::{Error, Result};

/// Every `[[collider]]`, in order.
pub(super) fn all(planner: &Planner) -> Result<Vec<Collider>> {
    let all = planner.config.collider.iter().enumerate();
    all.map(|(index, settings)| collider(planner, &format!("collider[{index}]"), settings))
        .collect()
}

/// Those of `all` colliders that a spring names.
pub(super) fn of(
    planner: &Planner,
    table: &str,
    spring: &SpringSettings,
    all: &[Collider],
) -> Result<Vec<Collider>> {
    let mut colliders = Vec::new();
    for name in &spring.colliders {
        let Some(&index) = planner.names.colliders.get(name.as_str()) else {
            let names = planner.config.collider.iter().map(|collider| collider.name.as_str());
            return Err(Error::setting(
                format!("{table}.colliders"),
                unknown_name("collider", name, names),
            ));
        };
        colliders.push(all[index]);
    }
    Ok(colliders)
}

/// The joints that a collider moves with.
pub(super) fn joints(collider: &Collider) -> [Option<usize>; 2] {
    match *collider {
        Collider::Sphere { centre: point, .. } | Collider::Plane { point, .. } => {
            [point.joint, None]
        }
        Collider::Capsule { ends, .. } => ends.map(|end| end.joint),
    }
}

fn collider(planner: &Planner, table: &str, collider: &ColliderSettings) -> Result<Collider> {
    let joint = |key: &str, name: &str| {
        (!name.is_empty()).then(|| planner.joint(table, key, name)).transpose()
    };
    let point = Attachment {
        joint: joint("bone", &collider.bone)?,
        offset: narrow_vector(collider.center.into()),
    };
    let end_joint = joint("end_bone", &collider.end_bone)?.or(point.joint);
    let end = Attachment { joint: end_joint, offset: narrow_vector(collider.end.into()) };
    let radius = collider.radius as f32;
    Ok(match collider.shape {
        Shape::Sphere => Collider::Sphere { centre: point, radius },
        Shape::Capsule => Collider::Capsule { ends: [point, end], radius },
        Shape::Plane => Collider::Plane {
            point,
            normal: narrow_vector(DVec3::from(collider.normal).normalize()),
        },
    })
}
