//! Whether a key of `[signals]` or `[phase]` can act.

use std::ops::Range;

use super::{Check, Context, NO_CUSTOM_SIGNALS, Usage, needs};
use crate::settings::ActivationScope;

const NO_LISTENER: &str = "no [[response]] listens";
const NO_REGION: &str = "there is no [[region]]";
const SWITCHED_OFF: &str = "that signal is not enabled";

/// The keys of `[phase]` that shape energies, which are measured even if stages are not.
const ENERGY_KEYS: [&str; 7] = [
    "input_source",
    "rebase_on_anim_state_transitions",
    "trend_smoothing_rate",
    "adaptive_trend_response",
    "angular_action_weight",
    "linear_preparation_weight",
    "angular_preparation_weight",
];

/// Places in `SignalSettings::actor_signals`.
const FLIGHT: Range<usize> = 0..3;
const SPEED_DROP: Range<usize> = 3..4;
const SPEED_BURST: Range<usize> = 4..5;
const TURN: Range<usize> = 5..6;
const ACCELERATION: Range<usize> = 6..7;
const ANY_OF_ACTOR: Range<usize> = 0..7;
/// Places in `SignalSettings::region_signals`.
const REGION_TURN: Range<usize> = 5..6;
const ANY_OF_REGION: Range<usize> = 0..6;

impl Context<'_> {
    pub(super) fn signals_key(&self, key: &str) -> Check {
        let has = |word: &str| key.contains(word);
        if key == "custom_signal_names" {
            needs(self.usage != Usage::Eval && !self.notified.is_empty(), NO_CUSTOM_SIGNALS)
        } else if has("collision") {
            Err("only a program can report a collision")
        } else if has("direction_mode") && !self.usage.publishes_frames() {
            Err("only recordings and feeds hold an event's direction")
        } else if key == "linear_scale" {
            self.energies().or(self.actor_signals(ANY_OF_ACTOR))
        } else if key == "direction_change_accumulation_window" {
            self.region_signals(REGION_TURN).or(self.actor_signals(TURN))
        } else if has("region") {
            self.region_key(key)
        } else if key.starts_with("enable_") {
            // A switch acts by being off too, so only the one above it counts.
            let is_on = key == "enable_motion_signals" || self.config.signals.enable_motion_signals;
            needs(is_on, "enable_motion_signals is off")?;
            needs(self.usage != Usage::Bake || !self.heard.is_empty(), NO_LISTENER)
        } else if has("jump") || has("fall") || has("impact") || has("ground") {
            self.actor_signals(FLIGHT)
        } else if has("speed_drop") {
            self.actor_signals(SPEED_DROP)
        } else if has("speed_burst") {
            self.actor_signals(SPEED_BURST)
        } else if has("direction_change") {
            self.actor_signals(TURN)
        } else if has("acceleration") {
            self.actor_signals(ACCELERATION)
        } else {
            self.actor_signals(ANY_OF_ACTOR)
        }
    }

    fn region_key(&self, key: &str) -> Check {
        if key.starts_with("enable_") {
            needs(!self.config.region.is_empty(), NO_REGION)?;
            let is_on = self.config.signals.enable_region_motion_signals;
            needs(
                is_on || key == "enable_region_motion_signals",
                "enable_region_motion_signals is off",
            )?;
            needs(self.usage != Usage::Bake || !self.heard.is_empty(), NO_LISTENER)
        } else if key.contains("direction_change") {
            self.region_signals(REGION_TURN)
        } else if key == "region_motion_phase_signal_name" {
            needs(!self.config.region.is_empty(), NO_REGION)
        } else if key.starts_with("region_signal_") || key.ends_with("_signal_name") {
            self.region_signals(ANY_OF_REGION)
        } else {
            // The ranges and the smoothing rates serve both.
            self.region_signals(ANY_OF_REGION).or(self.energies())
        }
    }

    pub(super) fn phase_key(&self, key: &str) -> Check {
        const NO_WINDOW: &str = "only a program can open an action window, so no stage is detected";
        let config = self.config;
        self.energies()?;
        match key {
            "rebase_on_anim_state_transitions" => {
                needs(self.usage.has_trajectories(), "only run --trajectories crossfades")
            }
            "use_montage_action_boundaries"
                if config.phase.activation_scope == ActivationScope::Automatic =>
            {
                Ok(())
            }
            "use_montage_action_boundaries" | "treat_montage_sections_as_separate_actions" => {
                Err("only a program can play a montage")
            }
            "gesture_distance" | "gesture_time" if !config.phase.detect_strokes => {
                Err("detect_strokes is off")
            }
            "action_commit_direction_dot_threshold" | "direction_conflict_dot_threshold"
                if config.phase.detect_strokes =>
            {
                Err("detect_strokes is on, and has its own rules for an action's direction")
            }
            _ if ENERGY_KEYS.contains(&key) || !config.authored_timing.is_empty() => Ok(()),
            _ => {
                needs(config.signals.detects_stages(), "stages are not enabled in [signals]")?;
                needs(!config.phase.needs_action_window(), NO_WINDOW)
            }
        }
    }

    /// A bake writes only poses, so there a signal acts only through a rule.
    pub(super) fn is_heard(&self, signal: &str) -> Check {
        needs(self.usage != Usage::Bake || self.heard.contains(signal), NO_LISTENER)
    }

    /// Whether regions' energies can be seen, as they are or through stages.
    fn energies(&self) -> Check {
        needs(!self.config.region.is_empty(), NO_REGION)?;
        self.is_heard(&self.config.signals.region_motion_phase_signal_name)
    }

    /// Whether any of the character's signals at `places` can act.
    fn actor_signals(&self, places: Range<usize>) -> Check {
        needs(self.config.signals.enable_motion_signals, "enable_motion_signals is off")?;
        self.any_acts(&self.config.signals.actor_signals()[places])
    }

    /// Whether any of a region's signals at `places` can act.
    fn region_signals(&self, places: Range<usize>) -> Check {
        needs(!self.config.region.is_empty(), NO_REGION)?;
        self.any_acts(&self.config.signals.region_signals()[places])
    }

    fn any_acts(&self, signals: &[(&str, bool)]) -> Check {
        let enabled = signals.iter().filter(|(_, is_on)| *is_on);
        enabled.map(|(name, _)| self.is_heard(name)).reduce(Result::or).unwrap_or(Err(SWITCHED_OFF))
    }
}
