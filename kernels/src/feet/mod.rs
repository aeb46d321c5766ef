//! Keeps planted feet still and on the ground, in three kernels with the ground's answers after the first.
//!
//! [`Aim`] finds where each toe goes across the ground, [`Support`] how high it and the body are, and
//! [`Reach`] bends the legs. State is in metres from the root in world axes, and roots are upright.

mod aim;
mod reach;
mod support;

use bytemuck::{Pod, Zeroable};

pub use aim::{Aim, Guide};
pub use reach::Reach;
pub use support::Support;

use crate::lanes::{Column, LaneSet};
use crate::math::{LevelColumn, QuatColumn, Vec3Column};

/// What all feet share. Lengths are metres at scale 1.
#[derive(Clone, Copy, Debug)]
pub struct FeetLimits {
    /// The length of a step, in seconds.
    pub seconds: f32,
    /// The share of a release that one step takes.
    pub release_share: f32,
    /// The share of its length beyond which a leg straightens ever more slowly.
    pub soft_extension: f32,
    /// The furthest that the pelvis drops.
    pub max_drop: f32,
    /// The tangent of the steepest tilt of a foot.
    pub max_slope: f32,
    /// The least that an agent's toe rises in a step.
    pub step_height: f32,
    /// The most by which the ground of a foot's next print differs from its last.
    pub max_rise: f32,
}

/// One leg of the rig.
#[derive(Clone, Debug)]
pub struct LegPlan {
    /// The hip, the knee, the ankle and the toe.
    pub joints: [usize; 4],
    /// For each of those, the joints that move with it, down to the next.
    pub bones: [Vec<usize>; 4],
    /// The way that the knee points, in the hip joint's own axes.
    pub bend: [f32; 3],
    /// The body's left, in the ankle's own axes.
    pub left: [f32; 3],
    /// Metres from the hip by way of the knee to the ankle, at scale 1.
    pub length: f32,
    /// Metres that the sole reaches behind the toe joint, at scale 1.
    pub heel: f32,
    /// The same ahead of it.
    pub tip: f32,
    /// The height of an agent's planted toe over the ground, at scale 1.
    pub sole: f32,
}

/// How each character's body stands over its feet.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Stance {
    /// The smoothed height of the ground under the feet.
    rise: Column,
    /// The smoothed pitch of a body on more than two legs, in radians about model X.
    pub pitch: Column,
    /// How far the pelvis is lowered from there.
    drop: Column,
    /// How far an agent has come to rest, 0 to 1.
    rest: Column,
}

crate::state!(Stance { rise, pitch, drop, rest });

/// One foot of each character.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Foot {
    /// Where the toe is.
    pub toe: LevelColumn,
    /// The way that the foot faces, in radians from +Z toward +X.
    yaw: Column,
    /// The same two, as the clip had them.
    animated_toe: LevelColumn,
    animated_yaw: Column,
    /// 1 while it is planted.
    planted: Column,
    /// How far it is through letting go, 0 to 1.
    release: Column,
    /// Where it was last planted.
    pub print: LevelColumn,
    /// The steps for which it has swung since.
    pub swung: Column,
    /// The ground that it moves over, and the ground that it lands on.
    ground: Surface,
    landing: Surface,
}

crate::state!(Foot {
    toe,
    yaw,
    animated_toe,
    animated_yaw,
    planted,
    release,
    print,
    swung,
    ground,
    landing
});

/// The ground at one point.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Surface {
    /// Its height. In an answer, negative infinity means that there is none.
    pub height: Column,
    /// Its rise for each metre along X and along Z.
    pub slope: LevelColumn,
}

crate::state!(Surface { height, slope });

/// A question to the ground, and its answer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Probe {
    /// The lanes that ask.
    pub lanes: LaneSet,
    /// Where.
    pub point: LevelColumn,
    /// What is there, in those lanes.
    pub surface: Surface,
}

/// What the kernels hand on about one foot within a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footing {
    /// Under the tip and the heel of its next print, and under the end that is next to meet an edge.
    pub probes: [Probe; 3],
    /// The lanes in which it has just come down.
    pub landed: LaneSet,
    /// Its next print.
    goal: LevelColumn,
    /// The height of that where no ground is found.
    usual_rise: Column,
    /// The shares of the way to that print's height that this step takes it, going up and going down.
    pulls: [Column; 2],
    /// 0 at the ends of an agent's swing, and 1 midway.
    arc: Column,
    /// Its turn away from the clip's, in radians.
    twist: Column,
    /// Where the toe joint goes, in model space.
    toe: Vec3Column,
    /// Where the ankle goes.
    ankle: Vec3Column,
    /// The turn of the toes, and that of the foot, whose heel may lift too.
    turns: [QuatColumn; 2],
}
