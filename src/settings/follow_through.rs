//! `[[follow_through]]`: chains that trail their own past.

use super::schema::{LARGE, choices, ordered, settings};
use super::{BodyPart, Curve, presets};
use crate::Result;

choices! {
    /// How a module's response weight bears on its effect.
    pub enum DriverMode {
        /// The module always has its authored effect, and takes no responses.
        MotionOnly = "motion_only",
        /// The authored effect times the response weight: none without a response.
        SignalGated = "signal_gated",
        /// The authored effect, strengthened by the response weight.
        SignalBoost = "signal_boost",
    }
}

choices! {
    /// How a module combines with those before it.
    pub enum CompositionMode {
        /// The module solves on the source pose, and adds its change to the earlier modules'
        /// result.
        Additive = "additive",
        /// The module solves from the earlier modules' result.
        ReSkinning = "re_skinning",
    }
}

choices! {
    /// What a chain remembers.
    pub enum BufferSpace {
        /// World positions, so that the chain trails the character's travel too.
        World = "world",
        /// Parent-relative rotations, so that only the animation is delayed.
        Component = "component",
    }
}

choices! {
    /// Which pose a chain remembers.
    pub enum HistorySource {
        /// The chain remembers the animation, before any module acts.
        SourcePose = "source_pose",
        /// The chain remembers the result of earlier modules, such as a spring.
        SimulatedGuide = "simulated_guide",
    }
}

choices! {
    /// Which limits apply to a chain's bends.
    pub enum SafetyMode {
        /// Only each joint's bend guard applies.
        SegmentGuard = "segment_guard",
        /// Each joint's bend guard applies, and so does a budget for the whole chain.
        ChainBudget = "chain_budget",
    }
}

choices! {
    /// How a chain of one segment is solved.
    pub enum SingleSegmentMode {
        /// The segment swings about the anchor, and the leaf keeps its local transform.
        RigidSwing = "rigid_swing",
        /// The leaf replays its past position and rotation, so the segment may stretch.
        FullTransformDelay = "full_transform_delay",
    }
}

/// The default `num_frames`, which leaves the length of the trail to `trail_seconds`.
const MIN_FRAMES: u32 = 2;
const MAX_FRAMES: u32 = 64;
const MAX_TRAIL_SECONDS: f64 = 2.0;
/// A trail this near to a whole number of steps is that number, so that 0.0333 s is 2 at 60 Hz.
const WHOLE_STEP_TOLERANCE: f64 = 0.02;

settings! {
    /// A chain whose joints aim at where they were a few steps ago.
    pub struct FollowThroughSettings {
        /// What response rules call this module. Empty means the falloff bone's name.
        name: String = String::new();
        /// The first joint of the chain.
        anchor_bone: String = String::new();
        /// The last joint of the chain, a descendant of the anchor.
        falloff_bone: String = String::new();
        /// The length of the chain's history, in steps, the current one included.
        num_frames: u32 = MIN_FRAMES, 2.0..=64.0;
        /// The age of the chain's oldest history, in seconds, which looks the same at any rate. It
        /// applies if it is above 0 and `num_frames` is left at 2.
        trail_seconds: f64 = 0.0, 0.0..=MAX_TRAIL_SECONDS;
        /// A factor on `num_frames`, whose result is rounded and kept from 2 to 64, or else on
        /// `trail_seconds`, up to 2 seconds.
        simple_lag: f64 = 1.0, 0.0..=5.0;
        /// A factor on the chain budget and the single-segment swing. From 1 to 5 it also raises
        /// the bend guard's start by 30 degrees and its limit by 5.
        simple_looseness: f64 = 1.0, 0.0..=5.0;
        /// A divisor of the direction guard's two times. From 1 to 5 it also lowers the guard's
        /// start by 60 degrees and its retention by 0.2. At 0 the guard is off.
        simple_snap: f64 = 1.0, 0.0..=5.0;
        /// How the response weight bears on the chain's effect.
        driver_mode: DriverMode = DriverMode::SignalBoost;
        /// The chain's response weight at a full response.
        history_strength_at_max: f64 = 1.0, 0.0..=1.0;
        /// How the chain combines with earlier modules.
        composition_mode: CompositionMode = CompositionMode::Additive;
        /// Whether the chain remembers world positions or parent-relative rotations.
        transform_buffer_space: BufferSpace = BufferSpace::World;
        /// Whether the chain remembers the animation or earlier modules' result.
        history_source: HistorySource = HistorySource::SourcePose;
        /// A curve from a joint's place in the chain, 0 to 1, to its share of the history. Values
        /// are kept from 0 to 1.
        buffer_weight_to_history_curve: Curve = Curve::line(0.0, 1.0), -LARGE..=LARGE;
        /// The bend of a joint above which the bend guard eases it, in degrees.
        bend_guard_start_angle_degrees: f64 = 150.0, 0.0..=180.0;
        /// The furthest that a joint bends, in degrees. At 180 the bend guard does nothing.
        bend_guard_limit_angle_degrees: f64 = 175.0, 0.0..=180.0;
        /// Whether the whole chain has a budget for its bends, as well as each joint's bend guard.
        safety_mode: SafetyMode = SafetyMode::ChainBudget;
        /// The most that the chain's bends sum to, in degrees.
        maximum_cumulative_chain_bend_degrees: f64 = 240.0, 1.0..=720.0;
        /// How a chain of one segment is solved.
        single_segment_mode: SingleSegmentMode = SingleSegmentMode::RigidSwing;
        /// The furthest that a rigid single segment swings, in degrees.
        maximum_single_segment_swing_angle_degrees: f64 = 45.0, 1.0..=179.0;
        /// Whether a jump of the source chain resets this chain's history.
        reset_history_on_pose_cut: bool = true;
        /// The move of the tip against the anchor in one step beyond which the chain has jumped, in
        /// chain lengths.
        pose_cut_relative_tip_distance_ratio: f64 = 0.75, 0.1..=3.0;
        /// The turn of a segment or a joint in one step beyond which the chain has jumped, in
        /// degrees.
        pose_cut_segment_angle_degrees: f64 = 90.0, 1.0..=180.0;
        /// Whether the direction guard fades the chain's history when its tip turns back sharply.
        use_direction_change_guard: bool = true;
        /// The turn of the tip's motion above which the direction guard fades history, in degrees.
        direction_change_guard_start_angle_degrees: f64 = 120.0, 0.0..=180.0;
        /// The share of history that the direction guard keeps at a full reversal.
        full_reversal_history_retention: f64 = 0.2, 0.0..=1.0;
        /// The time constant with which the direction guard fades history, in seconds.
        direction_change_attenuation_time: f64 = 0.025, 0.0..=LARGE;
        /// The time constant with which faded history returns, in seconds.
        direction_change_recovery_time: f64 = 0.12, 0.0..=LARGE;
    }
    shorthands {
        /// A kind of part whose starting values the chain takes, tuned at 60 Hz. Stated keys win.
        preset: BodyPart;
    }
}

impl FollowThroughSettings {
    /// A chain of `num_frames` between two joints, with every other setting at its default.
    pub fn new(anchor: impl Into<String>, falloff: impl Into<String>, num_frames: u32) -> Self {
        let anchor_bone = anchor.into();
        let falloff_bone = falloff.into();
        Self { anchor_bone, falloff_bone, num_frames, ..Self::default() }
    }

    /// A chain between two joints, with a starting point for that kind of part at 60 Hz.
    pub fn preset(part: BodyPart, anchor: impl Into<String>, falloff: impl Into<String>) -> Self {
        let anchor_bone = anchor.into();
        let falloff_bone = falloff.into();
        Self { anchor_bone, falloff_bone, ..presets::part("follow_through", part) }
    }

    /// The settings in effect: Lag, Looseness and Snap are folded into the rest, and left at 1.
    pub fn resolved(&self) -> Self {
        let looseness = self.simple_looseness;
        let snap = self.simple_snap;
        let loosened = (looseness - 1.0) / 4.0;
        let snapped = (snap - 1.0) / 4.0;
        let limit = (self.bend_guard_limit_angle_degrees + 5.0 * loosened).clamp(0.0, 180.0);
        let start = (self.bend_guard_start_angle_degrees + 30.0 * loosened).min(limit).max(0.0);
        let quickened =
            |seconds: f64| if snap > 0.0 { (seconds / snap).min(LARGE) } else { seconds };
        let (frames, seconds) = if self.is_timed() {
            (MIN_FRAMES, self.trail_seconds * self.simple_lag)
        } else {
            ((f64::from(self.num_frames) * self.simple_lag).round() as u32, 0.0)
        };
        Self {
            num_frames: frames.clamp(MIN_FRAMES, MAX_FRAMES),
            trail_seconds: seconds.min(MAX_TRAIL_SECONDS),
            bend_guard_start_angle_degrees: start,
            bend_guard_limit_angle_degrees: limit,
            maximum_cumulative_chain_bend_degrees: (self.maximum_cumulative_chain_bend_degrees
                * looseness)
                .clamp(1.0, 720.0),
            maximum_single_segment_swing_angle_degrees: (self
                .maximum_single_segment_swing_angle_degrees
                * looseness)
                .clamp(1.0, 179.0),
            use_direction_change_guard: self.use_direction_change_guard && snap > 0.0,
            direction_change_guard_start_angle_degrees: (self
                .direction_change_guard_start_angle_degrees
                - 60.0 * snapped)
                .clamp(0.0, 180.0),
            full_reversal_history_retention: (self.full_reversal_history_retention - 0.2 * snapped)
                .clamp(0.0, 1.0),
            direction_change_attenuation_time: quickened(self.direction_change_attenuation_time),
            direction_change_recovery_time: quickened(self.direction_change_recovery_time),
            simple_lag: 1.0,
            simple_looseness: 1.0,
            simple_snap: 1.0,
            ..self.clone()
        }
    }

    /// Whether `trail_seconds` gives the length of the trail.
    pub(crate) fn is_timed(&self) -> bool {
        self.trail_seconds > 0.0 && self.num_frames == MIN_FRAMES
    }

    /// The age of a resolved chain's oldest history, in steps at `rate`.
    pub(crate) fn trail_steps(&self, rate: f64) -> f32 {
        if !self.is_timed() {
            return (self.num_frames - 1) as f32;
        }
        let steps = self.trail_seconds * rate;
        let whole = steps.round().max(1.0);
        if (steps - whole).abs() < WHOLE_STEP_TOLERANCE { whole as f32 } else { steps as f32 }
    }

    /// Replaces `trail_seconds` by `num_frames`, if that makes the same chain at `rate`.
    pub(crate) fn prefer_frames(&mut self, rate: f64) {
        let steps = self.trail_steps(rate);
        if self.simple_lag == 1.0 && steps.fract() == 0.0 && steps < MAX_FRAMES as f32 {
            self.num_frames = steps as u32 + 1;
            self.trail_seconds = 0.0;
        }
    }

    pub(crate) fn label(&self) -> &str {
        if self.name.is_empty() { &self.falloff_bone } else { &self.name }
    }

    pub(super) fn check(&self, table: &str) -> Result<()> {
        ordered!(table, self, bend_guard_start_angle_degrees <= bend_guard_limit_angle_degrees);
        self.buffer_weight_to_history_curve
            .check(&format!("{table}.buffer_weight_to_history_curve"))
    }
}
