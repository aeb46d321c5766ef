//! Generated from the engine, by `AFTERSWING_UPDATE_DOCS=1 cargo test -p afterswing-c`.

/// What happened to a character in a step.
#[repr(u32)]
pub enum AfterswingFlag {
    /// A character holds the row.
    Alive = 1,
    /// The character's root jumped, or the caller teleported it.
    Teleported = 2,
    /// The character's pose, or one of its chains, jumped.
    PoseCut = 4,
    /// The character's history started again, so it shows the source pose.
    HistoryReset = 8,
    /// The character's history went on, but its velocities ignored this step.
    DerivativesSuppressed = 16,
    /// The character sleeps.
    Asleep = 32,
    /// The character's state stopped being finite, and was reset.
    NonFinite = 64,
}

/// Where a region is in an action.
#[repr(u32)]
pub enum AfterswingStage {
    /// The region is at rest, between cycles.
    StartingPose = 0,
    /// The region winds up for an action.
    Anticipation = 1,
    /// The region makes its stroke, up to the peak.
    Action = 2,
    /// The region carries on past the peak.
    Overshoot = 3,
    /// The region comes back against the action.
    Recoil = 4,
    /// The region comes to rest.
    Settle = 5,
}

/// How much work a character gets.
#[repr(u32)]
pub enum AfterswingDetail {
    /// Everything that is configured.
    Full = 0,
    /// It moves and animates, with no secondary motion and no analysis.
    PoseOnly = 1,
    /// Its clip and root stand still, and it shows its source pose. It costs next to nothing.
    Asleep = 2,
}

/// A boundary in a character's animation, for the stage analysis.
#[repr(u32)]
pub enum AfterswingActionMark {
    /// Opens an action window, and arms every region for a new cycle at once.
    Start = 0,
    /// Closes the window and the current cycle. The next cycle waits for quiet.
    End = 1,
    /// `Start`, if `use_montage_action_boundaries` is on.
    MontageStart = 2,
    /// The same, if `treat_montage_sections_as_separate_actions` is on as well.
    MontageSection = 3,
    /// `End`, if `use_montage_action_boundaries` is on.
    MontageEnd = 4,
    /// The next step's motion is a change of animation: keep the stages, and restart velocities.
    Rebase = 5,
    /// The same, and forget the stages too.
    Reset = 6,
}
