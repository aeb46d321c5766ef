//! The spring chains and colliders that a file declares, in VRM's terms.
//!
//! They belong to the skeleton, so that they go wherever it does. Joints are indices, lengths are
//! metres, and vectors are in the engine's axes.

#![cfg_attr(not(feature = "import"), allow(dead_code))]

use glam::DVec3;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SpringBones {
    pub chains: Vec<BoneChain>,
    pub colliders: Vec<BoneCollider>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BoneChain {
    /// The file's name for the chain, which may be empty or repeated.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub name: String,
    /// Each joint descends from the one before, but need not be its child.
    pub joints: Vec<usize>,
    /// The end of the last joint's bone, in that joint's space, if that bone swings too.
    pub tip: Option<DVec3>,
    /// For each bone that swings: its length at rest, and how it swings.
    pub bones: Vec<(f64, BonePhysics)>,
    pub centre: Centre,
    /// Indices among all of the file's colliders.
    pub colliders: Vec<usize>,
}

/// What a chain's inertia is measured against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Centre {
    World,
    /// A node that no joint moves, which stands for the character as a whole.
    Character,
    Joint(usize),
}

/// How one bone swings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BonePhysics {
    /// The speed that each update adds to the bone's end along its rest direction, in m/s.
    pub stiffness: f64,
    /// The velocity that each update adds to that end, in world space and m/s.
    pub gravity: DVec3,
    /// The share of the end's velocity that each update takes away, from 0 to 1.
    pub drag: f64,
    /// The radius of the end against colliders.
    pub radius: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BoneCollider {
    /// The joint in whose space the collider is, or `None` for the root.
    pub joint: Option<usize>,
    pub shape: ColliderShape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ColliderShape {
    Sphere { centre: DVec3, radius: f64 },
    Capsule { ends: [DVec3; 2], radius: f64 },
    Plane { point: DVec3, normal: DVec3 },
}
