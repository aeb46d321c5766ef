//! `[[response]]`: rules from signals to modules' weights.

use super::schema::{LARGE, choices, settings};

choices! {
    /// How a rule's weight follows its signal.
    pub enum ResponseMode {
        /// The mode is `sustained` for the stages and for the detected signals that last, and
        /// otherwise `pulse`.
        Automatic = "automatic",
        /// The weight rises and falls once each time the signal begins.
        Pulse = "pulse",
        /// The weight follows the signal's magnitude for as long as the signal lasts.
        Sustained = "sustained",
    }
}

choices! {
    /// Whose stages a rule follows, where regions share an action group.
    pub enum Route {
        /// The rule follows its own region's stages, while that region leads the group.
        Compete = "compete",
        /// The rule follows the stages of whichever region leads the group. It must list its
        /// `clips`.
        Broadcast = "broadcast",
    }
}

settings! {
    /// A rule that raises a module's response weight. Several rules on one module take the maximum.
    pub struct ResponseSettings {
        /// The name of the signal that the rule follows, or the name of the stages.
        signal: String = String::new();
        /// The name of the follow-through chain or the spring that the rule drives.
        module: String = String::new();
        /// The region whose signal or stages the rule follows. Empty means the strongest of all.
        region: String = String::new();
        /// The clips during which the rule listens. Empty means always.
        clips: Vec<String> = Vec::new();
        /// How the rule's weight follows the signal.
        mode: ResponseMode = ResponseMode::Automatic;
        /// The rule's weight at the signal's full magnitude.
        strength: f64 = 1.0, 0.0..=100.0;
        /// The speed that a spring's tip gains along the signal's direction when the signal begins
        /// at full magnitude, in m/s. A rule on the stages pushes as an action begins.
        push: f64 = 0.0, -100.0..=100.0;
        /// Seconds from the signal until the rule's weight rises.
        delay: f64 = 0.0, 0.0..=1000.0;
        /// Seconds over which the rule's weight rises. A sustained weight takes this long from 0 to
        /// 1.
        attack: f64 = 0.05, 0.0..=LARGE;
        /// Seconds for which the rule's weight holds before it falls.
        hold: f64 = 0.1, 0.0..=1000.0;
        /// Seconds over which the rule's weight falls. A sustained weight takes this long from 1 to
        /// 0.
        release: f64 = 0.3, 0.0..=LARGE;
        /// Whose stages a rule on the stages follows in an action group.
        route: Route = Route::Compete;
        /// The factor from the stage's strength to the magnitude during anticipation, for a rule on
        /// the stages.
        anticipation_weight: f64 = 0.0, 0.0..=1.0;
        /// The factor from the stage's strength to the magnitude during the action.
        action_weight: f64 = 0.55, 0.0..=1.0;
        /// The factor from the stage's strength to the magnitude during the overshoot.
        overshoot_weight: f64 = 1.0, 0.0..=1.0;
        /// The factor from the stage's strength to the magnitude during the recoil.
        recoil_weight: f64 = 0.45, 0.0..=1.0;
        /// The factor from the stage's strength to the magnitude during the settle.
        settle_weight: f64 = 0.15, 0.0..=1.0;
    }
}

impl ResponseSettings {
    /// A rule from a signal to a module, with every other setting at its default.
    pub fn new(signal: impl Into<String>, module: impl Into<String>) -> Self {
        Self { signal: signal.into(), module: module.into(), ..Self::default() }
    }

    /// Each stage's weight, by number.
    pub(crate) fn coverage(&self) -> [f64; 6] {
        let Self {
            anticipation_weight,
            action_weight,
            overshoot_weight,
            recoil_weight,
            settle_weight,
            ..
        } = *self;
        [0.0, anticipation_weight, action_weight, overshoot_weight, recoil_weight, settle_weight]
    }
}
