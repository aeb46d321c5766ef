use std::ops::BitOr;

use bytemuck::{Pod, Zeroable};

/// What happened to a character in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Flags(u16);

impl Flags {
    /// The row holds a character.
    pub const ALIVE: Self = Self(1);
    /// Its root jumped, or the caller teleported it.
    pub const TELEPORTED: Self = Self(1 << 1);
    /// Its pose, or one of its chains, jumped.
    pub const POSE_CUT: Self = Self(1 << 2);
    /// Its history started again, so it shows the source pose.
    pub const HISTORY_RESET: Self = Self(1 << 3);
    /// Its history went on, but its velocities ignored this step.
    pub const DERIVATIVES_SUPPRESSED: Self = Self(1 << 4);
    /// It sleeps.
    pub const ASLEEP: Self = Self(1 << 5);
    /// Its state stopped being finite, and was reset.
    pub const NON_FINITE: Self = Self(1 << 6);

    /// Whether all of `flags` are set.
    #[inline]
    pub fn contains(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// The number that files hold.
    pub fn bits(self) -> u16 {
        self.0
    }

    #[inline]
    pub(crate) fn when(self, condition: bool) -> Self {
        Self(self.0 * u16::from(condition))
    }
}

impl BitOr for Flags {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
