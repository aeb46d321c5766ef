//! Spheres, capsules and planes, and where they are in a pose.

use crate::lanes::{Column, F32, Simd};
use crate::math::{TransformColumn, Vec3, Vec3Column};
use crate::root::RootStep;

/// A point that moves with a joint, or with the root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attachment {
    /// The joint.
    pub joint: Option<usize>,
    /// In the joint's own space.
    pub offset: [f32; 3],
}

/// A solid that springs stay out of.
#[derive(Clone, Copy, Debug)]
pub enum Collider {
    /// All within `radius` of a point.
    Sphere {
        /// The point.
        centre: Attachment,
        /// Metres, at the scale of the point's joint.
        radius: f32,
    },
    /// All within `radius` of the line between two points.
    Capsule {
        /// The line's ends.
        ends: [Attachment; 2],
        /// Metres, at the scale of the first end's joint.
        radius: f32,
    },
    /// All behind a plane.
    Plane {
        /// A point on it.
        point: Attachment,
        /// A unit vector to the free side, in the space of the point's joint.
        normal: [f32; 3],
    },
}

/// A [`Collider`] in one step's model space. It is placed once, and tested for every segment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Solid {
    /// A sphere's centre, a capsule's first end or a point of a plane.
    pub(super) point: Vec3Column,
    /// The way to a capsule's other end, or a plane's normal.
    pub(super) axis: Vec3Column,
    /// A sphere's or a capsule's radius, in metres.
    pub(super) radius: Column,
}

impl Attachment {
    #[inline(always)]
    fn locate<S: Simd>(
        &self,
        simd: S,
        root: &RootStep,
        pose: &[TransformColumn],
    ) -> (Vec3<S>, F32<S>) {
        let offset = Vec3::splat(simd, self.offset);
        match self.joint {
            Some(joint) => {
                let joint = pose[joint].load(simd);
                (joint.position + joint.rotation * (offset * joint.scale), joint.scale.abs())
            }
            None => (offset * root.scale.load(simd), root.scale.load(simd)),
        }
    }
}

impl Collider {
    #[inline(always)]
    pub(super) fn place<S: Simd>(
        &self,
        simd: S,
        root: &RootStep,
        pose: &[TransformColumn],
        solid: &mut Solid,
    ) {
        match *self {
            Self::Sphere { centre, radius } => {
                let (centre, scale) = centre.locate(simd, root, pose);
                solid.point.store(centre);
                solid.radius.store(scale * radius);
            }
            Self::Capsule { ends, radius } => {
                let (from, scale) = ends[0].locate(simd, root, pose);
                let (to, _) = ends[1].locate(simd, root, pose);
                solid.point.store(from);
                solid.axis.store(to - from);
                solid.radius.store(scale * radius);
            }
            Self::Plane { point, normal } => {
                let mut normal = Vec3::splat(simd, normal);
                if let Some(joint) = point.joint {
                    normal = pose[joint].rotation.load(simd) * normal;
                }
                solid.point.store(point.locate(simd, root, pose).0);
                solid.axis.store(normal);
            }
        }
    }
}
