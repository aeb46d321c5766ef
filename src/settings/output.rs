//! `[output]`: what a step publishes.

use super::schema::{LARGE, choices, settings};

choices! {
    /// An array of a frame, with an entry per row.
    pub enum Channel {
        /// Each joint's transform, in model space.
        Pose = "pose",
        /// The character's place in the world.
        Root = "root",
        /// Who holds the row; 0 for nobody.
        Id = "id",
        /// Each region's action energy.
        Energy = "energy",
        /// Each region's stage.
        Stage = "stage",
        /// What happened to the character.
        Flags = "flags",
        /// Each joint's row-major 3×4 matrix from the rest pose to the pose.
        Skinning = "skinning",
        /// Each `[[property]]`'s value.
        Property = "property",
    }
}

settings! {
    /// What goes into frames, and so into a feed or a recording.
    pub struct OutputSettings {
        /// The arrays to publish.
        channels: Vec<Channel> = vec![
            Channel::Pose, Channel::Root, Channel::Id, Channel::Energy, Channel::Stage, Channel::Flags,
        ];
        /// The joints to publish, which keep the skeleton's order. Empty means all.
        joints: Vec<String> = Vec::new();
        /// Publishes only the steps whose number is a multiple of this.
        every_nth_step: u32 = 1, 1.0..=LARGE;
        /// How many frames are kept. More give a feed's readers longer to finish with one.
        slots: u32 = 3, 2.0..=255.0;
        /// The most events that a frame holds, per character of capacity. More are counted as
        /// dropped.
        events_per_character: f64 = 4.0, 0.0..=1000.0;
    }
}
