//! `[trajectories]`: how moving points become walking characters.

use super::schema::{LARGE, settings};

settings! {
    /// The clips of one type of agent.
    pub struct AgentTypeSettings {
        /// The text in a table's `type` column that picks this type.
        name: String = String::new();
        /// The clips that its agents choose from. Empty means those of agents with no type.
        clips: Vec<String> = Vec::new();
    }
}

impl AgentTypeSettings {
    /// A type that walks with these clips.
    pub fn new(
        name: impl Into<String>,
        clips: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { name: name.into(), clips: clips.into_iter().map(Into::into).collect() }
    }
}

settings! {
    /// How the points of a trajectory table, or of a live simulator, become walking characters.
    pub struct TrajectorySettings {
        /// The clips that an agent chooses from by its speed. Empty means those named idle, walk,
        /// trot and run, or else all, less those that only a type lists.
        clips: Vec<String> = Vec::new();
        /// Types of agent with clips of their own, as `{ name = "child", clips = ["skip"] }`.
        types: Vec<AgentTypeSettings> = Vec::new();
        /// Seconds of crossfade when an agent changes clip.
        fade: f64 = 0.25, 0.0..=10.0;
        /// The speed below which an agent keeps its heading, and steps only once it has left its feet
        /// behind, in m/s.
        standing_speed: f64 = 0.15, 0.0..=100.0;
        /// How fast an agent's heading follows its travel, per second. 0 means no smoothing, and no
        /// limit to its turns.
        heading_smoothing_rate: f64 = 8.0, 0.0..=LARGE;
        /// The fastest that an agent turns, in degrees a second.
        max_turn_rate_degrees: f64 = 165.0, 1.0..=LARGE;
        /// The furthest that the body trails its point in order to move smoothly, in metres on a
        /// human. 0 keeps it on the point, jitter and all.
        max_lag: f64 = 0.18, 0.0..=2.0;
    }
}
