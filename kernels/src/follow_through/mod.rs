//! Follow-through: each joint of a chain aims at where it was a few steps ago.
//!
//! A step runs [`Trail`] once, then for each chain [`Gain`], a solver and [`Apply`]. A solver
//! leaves the pose alone and describes its result as one [`Change`] per chain joint.

mod apply;
mod bend_guard;
mod gain;
mod history;
mod replay;
mod trail;
mod world;

pub use apply::{Apply, Change, Follower, Transfer};
pub use bend_guard::BendLimits;
pub(crate) use gain::SHORT_SEGMENT;
use gain::short_segment;
pub use gain::{DirectionGuard, DirectionState, Drive, Gain, PoseCutLimits};
pub use history::{Delay, History};
pub use replay::{ComponentSolve, LeafDelay};
pub use trail::Trail;
pub use world::WorldSolve;
pub(crate) use world::aim;

/// One joint of a chain.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// Its index in the pose.
    pub joint: usize,
    /// Its index among the watched joints.
    pub watched: usize,
    /// How far it trails.
    pub delay: Delay,
}

/// A chain's effect in one step, as decided by [`Gain`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Strength {
    /// The factor on the authored weights, before each is capped.
    pub(crate) drive: crate::Column,
    /// The direction-change guard's share of history to keep.
    pub retention: crate::Column,
    /// The chain's length in metres.
    pub(crate) length: crate::Column,
    /// Lanes whose history starts again.
    pub(crate) restart: crate::LaneSet,
    /// Lanes in which this chain's own pose-cut check fired.
    pub cut: crate::LaneSet,
}
