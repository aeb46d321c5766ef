//! `[phase]`: energies, and the six stages of an action.

use super::schema::{LARGE, choices, ordered, settings};
use crate::{Error, Result};

choices! {
    /// A stage of an action. Its number is its place here, from 0.
    pub enum Stage {
        /// The region is at rest, between cycles.
        StartingPose = "starting_pose",
        /// The region winds up for an action.
        Anticipation = "anticipation",
        /// The region makes its stroke, up to the peak.
        Action = "action",
        /// The region carries on past the peak.
        Overshoot = "overshoot",
        /// The region comes back against the action.
        Recoil = "recoil",
        /// The region comes to rest.
        Settle = "settle",
    }
}

impl Stage {
    /// All six stages, in order.
    pub const ALL: [Self; 6] = Self::VARIANTS;

    /// Reads a value of an authored curve: the whole part is the stage, and the rest its progress.
    pub fn decode(value: f64) -> Option<(Self, f64)> {
        (0.0..6.0).contains(&value).then(|| (Self::ALL[value as usize], value.fract()))
    }
}

choices! {
    /// Which motion gives a region its energies.
    pub enum InputSource {
        /// Motion in model space, which leaves out the root's travel and turning.
        RootRelative = "root_relative",
        /// Motion through the world.
        FullMotion = "full_motion",
    }
}

choices! {
    /// When stages are detected.
    pub enum ActivationScope {
        /// Stages are always detected.
        Continuous = "continuous",
        /// Stages are detected only between the start and the end of a montage, or of an action
        /// that the caller marks.
        ActionWindow = "action_window",
        /// The scope is `action_window` if montage boundaries are used, and otherwise `continuous`.
        Automatic = "automatic",
    }
}

choices! {
    /// What the stages' times are measured in.
    pub enum TimeBasis {
        /// The stages' times stretch with the region's learnt tempo.
        ActionTempo = "action_tempo",
        /// The stages' times are plain seconds.
        FixedSeconds = "fixed_seconds",
    }
}

choices! {
    /// A set of the four energy thresholds.
    pub enum Sensitivity {
        /// The default thresholds.
        Balanced = "balanced",
        /// Higher thresholds, which detect only clear actions.
        Conservative = "conservative",
        /// Lower thresholds, which detect faint actions too.
        Sensitive = "sensitive",
        /// Thresholds that match no other sensitivity.
        Custom = "custom",
    }
}

/// The keys that a sensitivity sets.
pub(super) const SENSITIVITY_KEYS: [&str; 4] =
    ["entry_energy", "preparation_entry_energy", "action_energy", "settle_energy"];

impl Sensitivity {
    pub(super) fn thresholds(self) -> Option<[f64; 4]> {
        match self {
            Self::Conservative => Some([0.16, 0.14, 0.5, 0.07]),
            Self::Balanced => Some([0.12, 0.1, 0.4, 0.06]),
            Self::Sensitive => Some([0.08, 0.06, 0.28, 0.04]),
            Self::Custom => None,
        }
    }

    /// The thresholds that are to those of `phase` as this sensitivity's are to the balanced ones.
    pub(super) fn scaled(self, phase: &PhaseSettings) -> Option<[f64; 4]> {
        let own = self.thresholds()?;
        let balanced = Self::Balanced.thresholds()?;
        let base = phase.thresholds();
        // Rounding keeps the digits that a person would have written.
        Some(std::array::from_fn(|at| (base[at] * own[at] / balanced[at] * 1e6).round() / 1e6))
    }
}

settings! {
    /// How a region's motion becomes energies, and its energies stages.
    pub struct PhaseSettings {
        /// Which motion gives a region its energies. Region signals always use motion through the
        /// world.
        input_source: InputSource = InputSource::RootRelative;
        /// When stages are detected.
        activation_scope: ActivationScope = ActivationScope::Continuous;
        /// Whether a montage's start and end count as an action's.
        use_montage_action_boundaries: bool = true;
        /// Whether each section of a montage starts a new action, when montages count as actions.
        treat_montage_sections_as_separate_actions: bool = false;
        /// Whether analysis pauses during a crossfade, so that the blend is not taken for motion.
        rebase_on_anim_state_transitions: bool = true;
        /// Whether the stages' times, and those of rules that follow them, stretch with tempo.
        time_basis: TimeBasis = TimeBasis::ActionTempo;
        /// Whether stages go by where a region's tip moves, as well as by energy. A strike's wind-up
        /// and way back are then no actions however fast they are, and a slow gesture is one.
        detect_strokes: bool = false;
        /// How far a tip must go from its place of rest for slow motion to be a gesture, in metres,
        /// when strokes are detected.
        gesture_distance: f64 = 0.12, 0.001..=LARGE;
        /// Seconds after which a tip that has left its place of rest is no longer winding up, when
        /// strokes are detected.
        gesture_time: f64 = 1.5, 0.01..=LARGE;
        /// The action energy at which a region leaves the starting pose.
        entry_energy: f64 = 0.12, 0.0..=1.0;
        /// The preparation energy at which a region leaves the starting pose.
        preparation_entry_energy: f64 = 0.1, 0.0..=1.0;
        /// The action energy at which a region commits to an action.
        action_energy: f64 = 0.4, 0.0..=1.0;
        /// The action energy up to which a region counts as quiet.
        settle_energy: f64 = 0.06, 0.0..=1.0;
        /// The seconds by which a rising energy is projected ahead to open anticipation.
        maximum_prediction_lead_time: f64 = 0.1, 0.0..=0.25;
        /// Whether anticipation is taken to move against the action.
        infer_opposite_action_axis_from_preparation: bool = true;
        /// The least cosine between the motion and the predicted action axis that commits to an
        /// action, when anticipation is taken to move against it.
        action_commit_direction_dot_threshold: f64 = 0.0, -1.0..=1.0;
        /// Seconds of evidence that open anticipation.
        anticipation_confirmation_time: f64 = 0.025, 0.0..=0.05;
        /// Seconds of quiet that cancel anticipation.
        anticipation_cancellation_time: f64 = 0.04, 0.0..=0.2;
        /// Seconds without an action that cancel anticipation.
        maximum_anticipation_duration: f64 = 0.1, 0.01..=LARGE;
        /// The fall of action energy from its peak that begins the overshoot.
        peak_drop_energy: f64 = 0.06, 0.0..=1.0;
        /// The cosine between the motion and the action axis at or below which the recoil begins.
        reversal_dot_threshold: f64 = -0.1, -1.0..=1.0;
        /// Seconds of quiet that end the settle.
        settle_duration: f64 = 0.08, 0.01..=LARGE;
        /// The share of its furthest excursion within which a region's tip must return for the
        /// settle to end. 1 turns this off.
        starting_pose_return_tolerance: f64 = 0.35, 0.0..=1.0;
        /// Seconds of quiet in the starting pose that arm the next cycle.
        starting_pose_confirmation_time: f64 = 0.15, 0.0..=0.5;
        /// The least seconds from one stage to the next.
        minimum_phase_duration: f64 = 0.025, 0.0..=LARGE;
        /// Whether a new rise of energy during recovery is a new action.
        detect_chained_actions_during_recovery: bool = false;
        /// The trend of action energy above which it is rising, in energy per second. A quiet
        /// region's trend is within this of 0.
        trend_threshold: f64 = 0.4, 0.0..=LARGE;
        /// How fast the trend follows the slope of action energy, per second. 0 means no smoothing.
        trend_smoothing_rate: f64 = 14.0, 0.0..=LARGE;
        /// The multiple of its rate by which the trend follows faster while energy changes
        /// decisively.
        adaptive_trend_response: f64 = 2.0, 0.0..=4.0;
        /// The weight of angular speed in action energy.
        angular_action_weight: f64 = 0.65, 0.0..=2.0;
        /// The weight of acceleration in preparation energy.
        linear_preparation_weight: f64 = 0.75, 0.0..=2.0;
        /// The weight of angular acceleration in preparation energy.
        angular_preparation_weight: f64 = 0.65, 0.0..=2.0;
        /// The cosine to a region's strongest motion below which another of its motions is left out
        /// of its heading.
        direction_conflict_dot_threshold: f64 = -0.25, -1.0..=1.0;
        /// The tempo that is expected before any is learnt, in seconds from commitment to peak.
        default_action_tempo_seconds: f64 = 0.1, 0.01..=1.0;
        /// The quickest tempo that is learnt, in seconds.
        minimum_action_tempo_seconds: f64 = 0.05, 0.01..=1.0;
        /// The slowest tempo that is learnt, in seconds.
        maximum_action_tempo_seconds: f64 = 0.25, 0.01..=1.0;
        /// The share of an action's tempo that enters the tempo expected of the next.
        action_tempo_learning_rate: f64 = 0.35, 0.0..=1.0;
        /// The least strength of anticipation.
        minimum_anticipation_strength: f64 = 0.15, 0.0..=1.0;
        /// The least strength of a stage during recovery, as a share of the action's peak.
        recovery_peak_retention: f64 = 0.2, 0.0..=1.0;
        /// The energy by which a region must exceed its group's leader to take over.
        dominance_margin: f64 = 0.15, 0.0..=1.0;
    }
    shorthands {
        /// A factor on each of the preset's four energy thresholds. Stated thresholds win.
        sensitivity: Sensitivity;
    }
}

impl PhaseSettings {
    /// Whether stages are detected only while the caller, or a montage, has an action open.
    pub(crate) fn needs_action_window(&self) -> bool {
        match self.activation_scope {
            ActivationScope::Continuous => false,
            ActivationScope::ActionWindow => true,
            ActivationScope::Automatic => self.use_montage_action_boundaries,
        }
    }

    fn thresholds(&self) -> [f64; 4] {
        [self.entry_energy, self.preparation_entry_energy, self.action_energy, self.settle_energy]
    }

    /// Sets the four energy thresholds to those that the sensitivity has under [`Preset::Game`].
    /// [`Sensitivity::Custom`] changes nothing.
    ///
    /// [`Preset::Game`]: super::Preset::Game
    pub fn apply_sensitivity(&mut self, sensitivity: Sensitivity) {
        if let Some(thresholds) = sensitivity.thresholds() {
            [
                self.entry_energy,
                self.preparation_entry_energy,
                self.action_energy,
                self.settle_energy,
            ] = thresholds;
        }
    }

    /// The sensitivity whose thresholds these are, give or take rounding.
    pub fn sensitivity(&self) -> Sensitivity {
        let own = self.thresholds();
        let is_own = |theirs: [f64; 4]| own.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-4);
        let presets = [Sensitivity::Balanced, Sensitivity::Conservative, Sensitivity::Sensitive];
        presets
            .into_iter()
            .find(|it| it.thresholds().is_some_and(is_own))
            .unwrap_or(Sensitivity::Custom)
    }

    /// The factor on the stages' times at a `tempo` in seconds; 1 where tempo does not apply.
    pub fn action_timing_scale(&self, tempo: f64) -> f64 {
        let usual = self.default_action_tempo_seconds;
        if self.time_basis == TimeBasis::ActionTempo
            && tempo.is_finite()
            && usual.is_finite()
            && usual > 0.0
        {
            tempo.min(self.maximum_action_tempo_seconds).max(self.minimum_action_tempo_seconds)
                / usual
        } else {
            1.0
        }
    }

    /// The largest value of [`PhaseSettings::action_timing_scale`].
    pub fn maximum_action_timing_scale(&self) -> f64 {
        self.action_timing_scale(self.maximum_action_tempo_seconds)
    }

    pub(super) fn check(&self) -> Result<()> {
        ordered!(
            "phase",
            self,
            minimum_action_tempo_seconds <= default_action_tempo_seconds,
            default_action_tempo_seconds <= maximum_action_tempo_seconds,
        );
        let [entry, preparation, action, settle] = SENSITIVITY_KEYS;
        for ((low, value), (high, limit)) in [
            ((settle, self.settle_energy), (entry, self.entry_energy)),
            ((entry, self.entry_energy), (action, self.action_energy)),
            ((preparation, self.preparation_entry_energy), (action, self.action_energy)),
        ] {
            if value >= limit {
                let problem = format!("{value} must be below {high}, which is {limit}");
                return Err(Error::setting(format!("phase.{low}"), problem));
            }
        }
        Ok(())
    }
}
