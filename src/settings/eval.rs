//! `[eval]`: how a dataset is measured and judged.

use super::schema::{LARGE, choices, settings};

choices! {
    /// Where a clip's floor comes from.
    pub enum Floor {
        /// `fixed` for bare positions, and `detect` for files with a skeleton.
        Auto = "auto",
        /// The level that the lowest joint rests at.
        Detect = "detect",
        /// `floor_height`.
        Fixed = "fixed",
    }
}

settings! {
    /// How `eval` measures and judges clips.
    pub struct EvalSettings {
        /// The rate of bare positions that state none. Unlike `--fps`, it leaves other files
        /// alone. 0 means none.
        positions_fps: f64 = 0.0, 0.0..=1e5;
        /// Where the floor comes from. `auto` is `fixed` for bare positions, and otherwise `detect`.
        floor: Floor = Floor::Auto;
        /// The height of a fixed floor.
        floor_height: f64 = 0.0, -LARGE..=LARGE;
        /// A foot this near the floor touches it.
        contact_height: f64 = 0.05, 0.0..=LARGE;
        /// The most cuts in a clip that is kept whole.
        max_cuts: u32 = 0;
        /// The most pops in one.
        max_pops: u32 = 0;
        /// The most seconds of frozen frames in one.
        max_frozen: f64 = 0.1, 0.0..=LARGE;
        /// The most numbers in one that are not finite.
        max_non_finite: u32 = 0;
        /// A clip past only those four is trimmed if its clean ranges are this share of it,
        /// and otherwise dropped.
        min_clean_share: f64 = 0.75, 0.0..=1.0;
        /// A clean range is at least this many seconds, or half of the clip.
        min_clean_seconds: f64 = 1.0, 0.0..=LARGE;
        /// A clip with more jitter is dropped.
        max_jitter: f64 = 0.008, 0.0..=LARGE;
        /// A clip with faster foot skating is dropped.
        max_foot_skate: f64 = 0.5, 0.0..=LARGE;
        /// A clip with deeper ground penetration is dropped.
        max_ground_penetration: f64 = 0.12, 0.0..=LARGE;
        /// A clip that floats for more seconds is dropped.
        max_floating: f64 = 0.5, 0.0..=LARGE;
        /// A clip with more bone-length drift is dropped.
        max_bone_length_drift: f64 = 0.05, 0.0..=LARGE;
        /// A clip that falls this many times faster or slower than gravity is dropped.
        max_gravity_factor: f64 = 1.7, 1.0..=LARGE;
    }
}
