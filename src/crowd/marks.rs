//! What calls between two steps leave for the second.

use super::stored;
use crate::settings::PhaseSettings;

/// A boundary in a character's animation, for the stage analysis.
///
/// Of several marks before one step, a start wins over an end, an end over a reset, and a reset
/// over a rebase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ActionMark {
    /// Opens an action window, and arms every region for a new cycle at once.
    Start,
    /// Closes the window and the current cycle. The next cycle waits for quiet.
    End,
    /// [`ActionMark::Start`], if `use_montage_action_boundaries` is on.
    MontageStart,
    /// The same, if `treat_montage_sections_as_separate_actions` is on as well.
    MontageSection,
    /// [`ActionMark::End`], if `use_montage_action_boundaries` is on.
    MontageEnd,
    /// The next step's motion is a change of animation: keep the stages, and restart velocities.
    Rebase,
    /// The same, and forget the stages too.
    Reset,
}

impl ActionMark {
    /// Every mark. Its place here is its number in the bindings.
    pub const ALL: &[Self] = &[
        Self::Start,
        Self::End,
        Self::MontageStart,
        Self::MontageSection,
        Self::MontageEnd,
        Self::Rebase,
        Self::Reset,
    ];

    pub(crate) fn boundary(self, phase: &PhaseSettings) -> Boundary {
        let montages = phase.use_montage_action_boundaries;
        match self {
            Self::Start => Boundary::Start,
            Self::End => Boundary::Cancel,
            Self::MontageStart if montages => Boundary::Start,
            Self::MontageSection
                if montages && phase.treat_montage_sections_as_separate_actions =>
            {
                Boundary::Start
            }
            Self::MontageEnd if montages => Boundary::Cancel,
            Self::MontageStart | Self::MontageSection | Self::MontageEnd => Boundary::None,
            Self::Rebase => Boundary::Rebase,
            Self::Reset => Boundary::Reset,
        }
    }
}

/// The mark that waits for the next step, in order of precedence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Boundary {
    #[default]
    None,
    Rebase,
    Reset,
    Cancel,
    Start,
}

/// What the next step has to know about calls since the last.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pending {
    /// Its lane holds no usable history.
    pub fresh: bool,
    /// Its lane holds nothing of its own at all, which implies `fresh`.
    pub is_new: bool,
    /// Nobody saw it here a step ago, so nothing needs to ease in.
    pub appeared: bool,
    /// The caller teleported it.
    pub teleported: bool,
    /// Its pose jumps.
    pub cut: bool,
    /// Its supplied pose comes after too long a silence.
    pub gap: bool,
    /// It ran into something.
    pub collided: bool,
    pub boundary: Boundary,
}

impl Pending {
    pub fn save(&self) -> stored::Pending {
        let Self { fresh, is_new, appeared, teleported, cut, gap, collided, boundary } = *self;
        let boundary = match boundary {
            Boundary::None => stored::Boundary::None,
            Boundary::Rebase => stored::Boundary::Rebase,
            Boundary::Reset => stored::Boundary::Reset,
            Boundary::Cancel => stored::Boundary::Cancel,
            Boundary::Start => stored::Boundary::Start,
        };
        stored::Pending {
            fresh,
            seated: is_new,
            appeared,
            teleported,
            cut,
            gap,
            collided,
            boundary,
        }
    }

    pub fn restore(record: &stored::Pending) -> Self {
        let stored::Pending { fresh, seated, appeared, teleported, cut, gap, collided, .. } =
            *record;
        let boundary = match record.boundary {
            stored::Boundary::None => Boundary::None,
            stored::Boundary::Rebase => Boundary::Rebase,
            stored::Boundary::Reset => Boundary::Reset,
            stored::Boundary::Cancel => Boundary::Cancel,
            stored::Boundary::Start => Boundary::Start,
        };
        Self { fresh, is_new: seated, appeared, teleported, cut, gap, collided, boundary }
    }
}
