//! `[[notify]]`: signals at times in clips.

use super::schema::{LARGE, settings};

settings! {
    /// A signal that is raised each time that a character plays through a time in a clip.
    pub struct NotifySettings {
        /// The name of the clip.
        clip: String = String::new();
        /// The time, in seconds into the clip.
        time: f64 = 0.0, 0.0..=LARGE;
        /// The signal, which is one of `signals.custom_signal_names`.
        signal: String = String::new();
        /// The signal's magnitude, 0 to 1.
        magnitude: f64 = 1.0, 0.0..=1.0;
        /// The signal's direction in model space. It may be zero.
        direction: [f64; 3] = [0.0; 3], -LARGE..=LARGE;
    }
}
