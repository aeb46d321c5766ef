//! `[phase]`: energies.

use super::schema::{LARGE, choices, settings};

choices! {
    /// Which motion gives a region its energies.
    pub enum InputSource {
        /// Motion in model space, which leaves out the root's travel and turning.
        RootRelative = "root_relative",
        /// Motion through the world.
        FullMotion = "full_motion",
    }
}

settings! {
    /// How a region's motion becomes energies.
    pub struct PhaseSettings {
        /// Which motion is analysed.
        input_source: InputSource = InputSource::RootRelative;
        /// The weight of angular speed in action energy.
        angular_action_weight: f64 = 0.65, 0.0..=2.0;
        /// The weight of acceleration in preparation energy.
        linear_preparation_weight: f64 = 0.75, 0.0..=2.0;
        /// The weight of angular acceleration in preparation energy.
        angular_preparation_weight: f64 = 0.65, 0.0..=2.0;
        /// How fast the energy trend follows, per second. 0 means no smoothing.
        trend_smoothing_rate: f64 = 14.0, 0.0..=LARGE;
        /// While energy changes decisively, the trend follows faster by this multiple of its rate.
        adaptive_trend_response: f64 = 2.0, 0.0..=4.0;
        /// Whether analysis pauses during a crossfade, so that the blend is not taken for motion.
        rebase_on_anim_state_transitions: bool = true;
    }
}
