//! How a character comes into a crowd, how much work it gets, and how it is moved at once.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::cursor::Play;
use super::stored;
use crate::error::require;
use crate::{Result, Root};

/// A new character: where it stands, how large it is and what it plays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Spawn {
    pub(crate) root: Root,
    pub(crate) scale: f32,
    pub(crate) play: Play,
    /// What frames and events call it, in place of its id.
    pub(crate) label: Option<NonZeroU64>,
}

impl Spawn {
    /// At `root`, at scale 1, looping the rig's first clip.
    pub fn at(root: Root) -> Self {
        Self { root, scale: 1.0, play: Play::clip(0), label: None }
    }

    /// Scales the pose, the clips' travel and the linear thresholds.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Plays this instead.
    pub fn playing(self, play: Play) -> Self {
        Self { play, ..self }
    }
}

/// How much work a character gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Detail {
    /// Everything that is configured.
    Full,
    /// It moves and animates, with no secondary motion and no analysis.
    PoseOnly,
    /// Its clip and root stand still, and it shows its source pose. It costs next to nothing.
    Asleep,
}

impl Detail {
    /// Every level, from the most work to the least. Its place here is its number in the bindings.
    pub const ALL: [Self; 3] = [Self::Full, Self::PoseOnly, Self::Asleep];

    pub(crate) fn save(self) -> stored::Detail {
        match self {
            Self::Full => stored::Detail::Full,
            Self::PoseOnly => stored::Detail::PoseOnly,
            Self::Asleep => stored::Detail::Asleep,
        }
    }

    pub(crate) fn restore(record: stored::Detail) -> Self {
        match record {
            stored::Detail::Full => Self::Full,
            stored::Detail::PoseOnly => Self::PoseOnly,
            stored::Detail::Asleep => Self::Asleep,
        }
    }
}

/// What a teleport does to secondary motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Teleport {
    /// History is dropped, and the next step shows the source pose.
    ResetHistory,
    /// History moves and turns with the character, as if nothing had happened.
    CarryHistory,
}

pub(crate) fn checked_scale(scale: f32) -> Result<f32> {
    require!((1e-3..=1e3).contains(&scale), "a scale of {scale} is outside 0.001 to 1000");
    Ok(scale)
}
