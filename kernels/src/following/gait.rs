//! What an agent keeps of its gait and of its feet, from one step to the next.

use bytemuck::{Pod, Zeroable};

use crate::lanes::Column;
use crate::math::LevelColumn;

/// Where each agent is in its gait, and what that gait is like. Speeds are at scale 1.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Pace {
    /// How far through the gait's cycle it is, 0 to 1.
    pub phase: Column,
    /// Cycles a second.
    pub cadence: Column,
    /// 1 unless it stands.
    pub stepping: Column,
    /// Seconds since it changed gait.
    pub age: Column,
    /// Its speed in m/s as the choice of a gait sees it, which is negative if it walks backward.
    pub speed: Column,
    /// The square of the gait's cadence is these times 1, the speed, and the speed's square.
    pub law: [Column; 3],
    /// The gait's cadence at its own speed.
    pub own_cadence: Column,
    /// The least and the greatest `speed` that the gait is kept for.
    pub range: [Column; 2],
    /// 1 if the gait has two legs, of which one is always down.
    pub walks: Column,
}

crate::state!(Pace { phase, cadence, stepping, age, speed, law, own_cadence, range, walks });

/// One foot of each agent.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Print {
    /// Where the toe is.
    pub toe: LevelColumn,
    /// Where it lands.
    pub goal: LevelColumn,
    /// The root's height when the body is over that place, from where it is now.
    pub(crate) rise: Column,
    /// How far through its swing it is, at the start of the step and at its end. It is 1 when planted.
    pub progress: [Column; 2],
    /// The way that the body will face over it, from the way that it faces now.
    pub(crate) twist: Column,
    /// The gait's phase at which it lifts.
    pub lift: Column,
    /// The share of the gait's cycle for which it swings.
    pub swing: Column,
    /// Where it is in mid-stance, in the body's axes at scale 1.
    pub home: LevelColumn,
}

crate::state!(Print { toe, goal, rise, progress, twist, lift, swing, home });
