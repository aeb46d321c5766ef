//! `[root_motion]`, `[movement]` and `[[montage]]`: what moves a root.

use super::schema::{LARGE, choices, settings};
use crate::Result;
use crate::error::find_name;

choices! {
    /// Where the extracted joint is held in model space.
    pub enum RootLock {
        /// The joint is held over the root, facing +Z.
        Identity = "identity",
        /// The joint is held where the rest pose has it.
        RestPose = "rest_pose",
        /// The joint is held where the clip's first frame has it.
        FirstFrame = "first_frame",
    }
}

settings! {
    /// What is taken out of clips and given to the root.
    pub struct RootMotionSettings {
        /// The joint whose travel and yaw are the root's. Empty means the pelvis, facing as the
        /// line between the hips does.
        bone: String = String::new();
        /// Whether the extracted joint's height moves the root too, instead of staying in the pose.
        extract_height: bool = false;
        /// Where the extracted joint is held in model space.
        root_lock: RootLock = RootLock::Identity;
        /// A factor on the root travel of clips and montages.
        translation_scale: f64 = 1.0, 0.0..=100.0;
    }
}

settings! {
    /// Walking, falling, and corrections from a server. There is gravity only over a ground.
    pub struct MovementSettings {
        /// Downward acceleration in the air, in m/s².
        gravity: f64 = 9.81, 0.0..=1000.0;
        /// The fastest fall, in m/s.
        terminal_velocity: f64 = 40.0, 0.0..=1000.0;
        /// The drop that a walker steps down instead of falling, beyond a slope of 45 degrees, in
        /// metres.
        max_step_height: f64 = 0.45, 0.0..=1000.0;
        /// How fast the velocity that a source or a fall leaves is lost on the ground, in m/s².
        braking_deceleration: f64 = 20.0, 0.0..=LARGE;
        /// How fast a character turns to a heading that it is given, in degrees a second.
        rotation_rate_degrees: f64 = 540.0, 1.0..=LARGE;
        /// Seconds between ground queries in the air.
        ground_trace_interval: f64 = 0.033, 0.0..=1.0;
        /// The ground distance that is reported when no ground is nearer, in metres.
        max_ground_trace_distance: f64 = 1000.0, 1.0..=LARGE;
        /// The position error beyond which an owning client takes a server's correction, in metres.
        correction_distance: f64 = 0.02, 0.0..=1000.0;
        /// The time constant with which a correction shows, in seconds.
        network_smoothing_time: f64 = 0.1, 0.0..=10.0;
        /// The size beyond which a correction is a teleport and is not smoothed, in metres.
        max_smoothing_distance: f64 = 2.5, 0.0..=LARGE;
    }
}

settings! {
    /// A part of a montage, which lasts until the next begins.
    pub struct Section {
        /// The section's name, which is unique in its montage.
        name: String = String::new();
        /// The section's start, in seconds into the clip.
        time: f64 = 0.0, 0.0..=LARGE;
        /// The section that plays after this one. Empty means the next in order.
        next: String = String::new();
    }
}

impl Section {
    /// A section that leads to the next in order.
    pub fn new(name: impl Into<String>, time: f64) -> Self {
        Self { name: name.into(), time, ..Self::default() }
    }
}

settings! {
    /// A clip that plays once over the base clip.
    pub struct MontageSettings {
        /// The name by which the montage is played. Empty means the clip's name.
        name: String = String::new();
        /// The name of the clip that the montage plays.
        clip: String = String::new();
        /// Seconds over which the montage takes over the pose.
        blend_in: f64 = 0.25, 0.0..=1000.0;
        /// Seconds over which the montage hands the pose back, before its end or after it is
        /// stopped.
        blend_out: f64 = 0.25, 0.0..=1000.0;
        /// Whether the montage moves the root, to the exclusion of everything else.
        root_motion: bool = true;
        /// The montage's sections in order, as `{ name = "loop", time = 0.4, next = "loop" }`. It
        /// starts with the first.
        sections: Vec<Section> = Vec::new();
    }
}

impl MontageSettings {
    /// A montage of a whole clip, with every other setting at its default.
    pub fn new(clip: impl Into<String>) -> Self {
        Self { clip: clip.into(), ..Self::default() }
    }

    pub(crate) fn label(&self) -> &str {
        if self.name.is_empty() { &self.clip } else { &self.name }
    }

    pub(crate) fn find_section(&self, name: &str) -> Result<usize> {
        find_name("section", name, self.sections.iter().map(|section| section.name.as_str()))
    }
}
