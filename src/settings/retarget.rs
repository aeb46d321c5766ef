//! `[retarget]`: how one file's clips are put on another's skeleton.

use super::schema::{choices, settings};

choices! {
    /// When clips are retargeted, instead of being matched by name as they are.
    pub enum RetargetMode {
        /// When names or joint axes disagree. With `run --trajectories`, also when proportions do.
        Auto = "auto",
        /// Whenever the two skeletons differ.
        Always = "always",
        /// Never. Joints of the same name go where the clip has them, with its bone lengths.
        Never = "never",
    }
}

settings! {
    /// How clips are put on another file's skeleton. It acts when files are loaded.
    pub struct RetargetSettings {
        /// When clips are retargeted. `auto` is when names or joint axes disagree, and with
        /// `run --trajectories` also when proportions do. `--retarget` wins over this key.
        mode: RetargetMode = RetargetMode::Auto;
        /// Pairs of joints that win over those that are found. With any, `auto` retargets.
        pairs: Vec<RetargetPair> = Vec::new();
    }
}

settings! {
    /// A joint of the character, and the joint of the clips that drives it.
    pub struct RetargetPair {
        /// The character's joint. It may be empty if `bone` is given.
        joint: String = String::new();
        /// The clips' joint. If it and `bone` are empty, `joint` stays at rest.
        source: String = String::new();
        /// The human bone that the joints are, by its VRM name, such as `leftLowerArm`. Empty
        /// leaves that to be found.
        bone: String = String::new();
    }
}

impl RetargetPair {
    /// The character's `joint`, driven by the clips' joint `source`.
    pub fn new(joint: impl Into<String>, source: impl Into<String>) -> Self {
        Self { joint: joint.into(), source: source.into(), bone: String::new() }
    }
}
