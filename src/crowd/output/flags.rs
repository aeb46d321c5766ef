use std::ops::BitOr;

use bytemuck::{Pod, Zeroable};

/// What happened to a character in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Flags(u16);

/// Declares each flag as a constant, and lists it with its name.
macro_rules! flags {
    ($($(#[doc = $doc:literal])+ $name:ident = $bits:expr,)*) => {
        impl Flags {
            $($(#[doc = $doc])+ pub const $name: Self = Self($bits);)*

            /// Every flag, with the name of its constant.
            pub const ALL: &[(&str, Self)] = &[$((stringify!($name), Self::$name)),*];
        }
    };
}

flags! {
    /// A character holds the row.
    ALIVE = 1,
    /// The character's root jumped, or the caller teleported it.
    TELEPORTED = 1 << 1,
    /// The character's pose, or one of its chains, jumped.
    POSE_CUT = 1 << 2,
    /// The character's history started again, so it shows the source pose.
    HISTORY_RESET = 1 << 3,
    /// The character's history went on, but its velocities ignored this step.
    DERIVATIVES_SUPPRESSED = 1 << 4,
    /// The character sleeps.
    ASLEEP = 1 << 5,
    /// The character's state stopped being finite, and was reset.
    NON_FINITE = 1 << 6,
}

impl Flags {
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
