//! `[output]`: what a step publishes.

use super::schema::{LARGE, choices, settings};

choices! {
    /// An array of a frame, with an entry per row.
    pub enum Channel {
        /// Each joint's transform, in model space.
        Pose = "pose",
        /// The character's position, in metres, and rotation in world space.
        Root = "root",
        /// The id of the character that holds the row, or 0 for an empty row.
        Id = "id",
        /// Each region's action energy, 0 to 1.
        Energy = "energy",
        /// The number of each region's stage.
        Stage = "stage",
        /// What happened to the character in the step, as bits.
        Flags = "flags",
        /// Each joint's row-major 3×4 matrix from the rest pose to the pose.
        Skinning = "skinning",
        /// Each `[[property]]`'s value.
        Property = "property",
        /// Each region's preparation energy, 0 to 1.
        Preparation = "preparation",
        /// Each region's trend of action energy, per second.
        Trend = "trend",
        /// Each module's response weight: the chains', and then the springs'.
        Response = "response",
    }
}

settings! {
    /// What goes into frames, and so into a feed or a recording.
    pub struct OutputSettings {
        /// The arrays that each frame holds.
        channels: Vec<Channel> = vec![
            Channel::Pose, Channel::Root, Channel::Id, Channel::Energy, Channel::Stage, Channel::Flags,
        ];
        /// The joints to publish, which keep the skeleton's order. Empty means all.
        joints: Vec<String> = Vec::new();
        /// The steps from one frame to the next. Only steps whose number is a multiple of it are
        /// published.
        every_nth_step: u32 = 1, 1.0..=LARGE;
        /// How many frames are kept. More give a feed's readers longer to finish with one.
        slots: u32 = 3, 2.0..=255.0;
        /// The most events that a frame holds, per character of capacity. Further events are
        /// counted as dropped.
        events_per_character: f64 = 4.0, 0.0..=1000.0;
        /// Whether a clip that plays once raises `Clip.End`, and a montage that runs out `Montage.End`.
        /// Unless it is stated, they do in a crowd that plants feet or has followed agents.
        end_events: Option<bool> = None;
    }
}
