//! `[tags]`, `[[property]]`, `[overlay]` and `[[item]]`: what a character is and what it holds.

use super::schema::{LARGE, choices, settings};

settings! {
    /// The tags that characters can have.
    pub struct TagSettings {
        /// Dotted names, such as `State.Crouching`. Each declares its parents too.
        names: Vec<String> = Vec::new();
        /// Seconds between looks for a bound character's tag source.
        recheck_interval: f64 = 0.5, 0.0..=1000.0;
    }
}

choices! {
    /// What a property makes of its tag's count.
    pub enum PropertyKind {
        /// Whether it is above 0.
        Bool = "bool",
        /// The count.
        Int = "int",
        /// The count, as a float.
        Float = "float",
    }
}

settings! {
    /// A value that follows a tag's count, which includes its descendants'.
    pub struct PropertySettings {
        /// What it is read by.
        name: String = String::new();
        /// The tag.
        tag: String = String::new();
        /// Its type.
        kind: PropertyKind = PropertyKind::Bool;
    }
}

settings! {
    /// A joint, and how much it counts.
    pub struct WeightedBone {
        /// The joint's name.
        bone: String = String::new();
        /// 0 to 1.
        weight: f64 = 1.0, 0.0..=1.0;
    }
}

impl WeightedBone {
    /// Gathers the fields.
    pub fn new(bone: impl Into<String>, weight: f64) -> Self {
        Self { bone: bone.into(), weight }
    }
}

settings! {
    /// Where held poses show, and how view pitch bends the spine.
    pub struct OverlaySettings {
        /// The branches that items cover, as `{ bone = "Spine1", weight = 1.0 }`. A joint has the
        /// weight of the nearest listed one at or above it.
        mask: Vec<WeightedBone> = Vec::new();
        /// The joints that share view pitch, parent to child, in proportion to their weights.
        spine: Vec<WeightedBone> = Vec::new();
        /// How fast the pitch that shows follows the view, per second. 0 means no smoothing.
        pitch_interp_speed: f64 = 12.0, 0.0..=LARGE;
    }
}

choices! {
    /// Where an item's overlay pose comes from.
    pub enum OverlayMode {
        /// Its rules pick a clip by the character's tags.
        Automatic = "automatic",
        /// The caller supplies it.
        Custom = "custom",
    }
}

settings! {
    /// A held pose for a combination of tags.
    pub struct HeldPoseRule {
        /// The character must have all of these.
        required_tags: Vec<String> = Vec::new();
        /// It must have none of these.
        blocked_tags: Vec<String> = Vec::new();
        /// The highest wins, then the rule with the most tags, then the first.
        priority: i32 = 0, -LARGE..=LARGE;
        /// The clip to loop.
        animation: String = String::new();
    }
}

settings! {
    /// A held pose for one tag.
    pub struct HeldPoseEntry {
        /// The tag.
        tag: String = String::new();
        /// The clip to loop.
        animation: String = String::new();
    }
}

settings! {
    /// A clip that plays once in place of the held pose.
    pub struct PresentationSettings {
        /// The tag that it is played by.
        tag: String = String::new();
        /// The clip.
        animation: String = String::new();
        /// Seconds over which it takes over from the held pose.
        blend_in: f64 = 0.2, 0.1..=1000.0;
        /// Seconds over which it hands back, as it ends.
        blend_out: f64 = 0.2, 0.1..=1000.0;
        /// Scales its pace.
        play_rate: f64 = 1.0, 0.01..=100.0;
    }
}

settings! {
    /// Something that a character can hold, and the poses for holding it.
    pub struct ItemSettings {
        /// What it is equipped by.
        name: String = String::new();
        /// Where its pose comes from.
        overlay_mode: OverlayMode = OverlayMode::Automatic;
        /// The branches that it covers. Empty means `overlay.mask`.
        mask: Vec<WeightedBone> = Vec::new();
        /// Tried first.
        held_pose_animation_rules: Vec<HeldPoseRule> = Vec::new();
        /// Tried next, in order.
        held_pose_animations: Vec<HeldPoseEntry> = Vec::new();
        /// The clip for when nothing matches. An automatic item needs one.
        fallback_held_pose_animation: String = String::new();
        /// How much of the overlay shows.
        overlay_blend_weight: f64 = 1.0, 0.0..=1.0;
        /// Seconds of crossfade to, from and between its held poses. A shorter one would pop.
        overlay_blend_time: f64 = 0.2, 0.1..=1000.0;
        /// The share of view pitch that the spine takes.
        pitch_weight: f64 = 1.0, 0.0..=1.0;
        /// The least view pitch that counts, in degrees. Looking up is negative.
        min_pitch_degrees: f64 = -60.0, -90.0..=90.0;
        /// The most.
        max_pitch_degrees: f64 = 60.0, -90.0..=90.0;
        /// What it can be asked to play.
        presentation_actions: Vec<PresentationSettings> = Vec::new();
    }
}
