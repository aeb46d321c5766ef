//! `[[response]]`: rules from signals to modules' weights.

use super::schema::{LARGE, choices, settings};

choices! {
    /// How a rule's weight follows its signal.
    pub enum ResponseMode {
        /// `sustained` for the stages and for the detected signals that last, and otherwise `pulse`.
        Automatic = "automatic",
        /// It plays out once each time the signal begins.
        Pulse = "pulse",
        /// It follows the magnitude for as long as the signal lasts.
        Sustained = "sustained",
    }
}

choices! {
    /// Whose stages a rule follows, where regions share an action group.
    pub enum Route {
        /// Its own region's, while that leads the group.
        Compete = "compete",
        /// Those of whichever region leads the group. The rule must list its `clips`.
        Broadcast = "broadcast",
    }
}

settings! {
    /// A rule that raises a module's response weight. Several on one module take the maximum.
    pub struct ResponseSettings {
        /// The name of a signal, or the stages' name.
        signal: String = String::new();
        /// The name of a follow-through chain or a spring.
        module: String = String::new();
        /// For a region's signal or the stages: the region. Empty means the strongest of all.
        region: String = String::new();
        /// The rule listens only while one of these clips plays. Empty means always.
        clips: Vec<String> = Vec::new();
        /// How the weight follows the signal.
        mode: ResponseMode = ResponseMode::Automatic;
        /// The weight at full magnitude.
        strength: f64 = 1.0, 0.0..=100.0;
        /// Seconds before the rise.
        delay: f64 = 0.0, 0.0..=1000.0;
        /// Seconds of rise. A sustained weight takes this long from 0 to 1.
        attack: f64 = 0.05, 0.0..=LARGE;
        /// Seconds before the fall.
        hold: f64 = 0.1, 0.0..=1000.0;
        /// Seconds of fall. A sustained weight takes this long from 1 to 0.
        release: f64 = 0.3, 0.0..=LARGE;
        /// For the stages: whose are followed in an action group.
        route: Route = Route::Compete;
        /// For the stages: the magnitude is the stage's strength times this during anticipation.
        anticipation_weight: f64 = 0.0, 0.0..=1.0;
        /// The same during the action.
        action_weight: f64 = 0.55, 0.0..=1.0;
        /// The same during the overshoot.
        overshoot_weight: f64 = 1.0, 0.0..=1.0;
        /// The same during the recoil.
        recoil_weight: f64 = 0.45, 0.0..=1.0;
        /// The same during the settle.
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
