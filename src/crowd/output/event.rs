use bytemuck::{Pod, Zeroable};

use crate::CharacterId;
use crate::settings::Config;

/// A signal, a region's entry into a stage, a clip's end or a footstep. Its memory is the 40-byte record of a feed.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Event {
    /// The step in which it happened, which ends at `(step + 1) / rate` seconds.
    pub step: u64,
    /// The character.
    pub id: CharacterId,
    /// An index into [`Schema::event_kinds`](super::Schema::event_kinds).
    pub kind: u32,
    /// An index into [`Schema::regions`](super::Schema::regions), or -1 for the whole character.
    pub region: i32,
    /// 0 to 1.
    pub magnitude: f32,
    /// A unit vector in world axes, or zero if there is no direction.
    pub direction: [f32; 3],
}

/// The numbers of [`Event::kind`], which recordings and feeds hold, and so never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum EventKind {
    JumpStart = 0,
    Falling = 1,
    VerticalImpact = 2,
    SpeedDrop = 3,
    SpeedBurst = 4,
    DirectionChange = 5,
    Acceleration = 6,
    RegionSpeed = 7,
    RegionAcceleration = 8,
    RegionAngularSpeed = 9,
    RegionTipSpeed = 10,
    RegionAngularAcceleration = 11,
    RegionDirectionChange = 12,
    StartingPose = 13,
    Anticipation = 14,
    Action = 15,
    Overshoot = 16,
    Recoil = 17,
    Settle = 18,
    /// The first of the caller's own signals. The others follow it, and then the ends and the footsteps.
    FirstCustom = 19,
}

impl EventKind {
    /// The names of a clip's end and of a montage's.
    pub const ENDS: [&str; 2] = ["Clip.End", "Montage.End"];
    /// The whole character's signals, in their kernel's order.
    pub const OF_ACTOR: [Self; 7] = [
        Self::JumpStart,
        Self::Falling,
        Self::VerticalImpact,
        Self::SpeedDrop,
        Self::SpeedBurst,
        Self::DirectionChange,
        Self::Acceleration,
    ];
    /// A region's signals, in their kernel's order.
    pub const OF_REGION: [Self; 6] = [
        Self::RegionSpeed,
        Self::RegionAcceleration,
        Self::RegionAngularSpeed,
        Self::RegionTipSpeed,
        Self::RegionAngularAcceleration,
        Self::RegionDirectionChange,
    ];
    /// The entry into each stage, by the stage's number.
    pub const OF_STAGE: [Self; 6] = [
        Self::StartingPose,
        Self::Anticipation,
        Self::Action,
        Self::Overshoot,
        Self::Recoil,
        Self::Settle,
    ];

    /// The number of a clip's end, which that of a montage's follows.
    pub fn first_end(config: &Config) -> u32 {
        Self::custom(config.signals.custom_signal_names.len())
    }

    /// The number of the first leg's footstep, which the other legs' follow.
    pub fn first_footstep(config: &Config) -> u32 {
        Self::first_end(config) + Self::ENDS.len() as u32
    }

    /// The number of the custom signal with that index.
    pub fn custom(index: usize) -> u32 {
        Self::FirstCustom as u32 + index as u32
    }
}
