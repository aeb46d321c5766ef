//! The rules for strokes, as a `match` on the current stage.

use afterswing::settings::Stage::{self, *};
use glam::Vec3;

use super::{Evidence, Phase, cosine};

/// What the rules see of a tip besides its energies. Vectors are in model axes, at scale 1.
#[derive(Clone, Copy)]
pub struct Tip {
    pub velocity: Vec3,
    pub extension: f32,
    pub is_above_base: bool,
    /// The root's speed along its own +Z.
    pub advance: f32,
    /// From the axes of the analysed motion to the model's.
    pub to_model: glam::Quat,
    pub scale: f32,
    /// The gesture distance, with the linear scale.
    pub distance: f32,
    /// The speed at which it alone reaches the action threshold.
    pub action_speed: f32,
}

impl Tip {
    fn still_speed(&self) -> f32 {
        self.distance / 1.5
    }

    fn folds(&self) -> bool {
        self.extension <= -0.3 * self.velocity.length()
    }

    fn delivers(&self) -> bool {
        !self.folds() && cosine(self.velocity, Vec3::Z) > 0.15
    }

    fn goes_back(&self) -> bool {
        self.velocity.z <= -0.15 * self.velocity.length()
    }
}

impl Phase {
    /// The stage to move to, and whether a cycle begins with it.
    pub(super) fn decide_by_strokes(&self, e: &Evidence, tip: &Tip) -> Option<(Stage, bool)> {
        let p = e.settings;
        let away = (e.tip - self.start) / tip.scale;
        let strong = e.energy >= p.action_energy as f32;
        let rebounds = e.rising && e.energy - self.trough > p.peak_drop_energy as f32;
        let may_chain = p.detect_chained_actions_during_recovery || !self.had_action;
        match self.stage {
            _ if !self.lasted(self.steps, p.minimum_phase_duration, e) => None,
            StartingPose if self.armed => {
                let confirmed =
                    e.stirs && self.lasted(self.pending_steps, p.anticipation_confirmation_time, e);
                let has_left = away.length() >= tip.distance / 2.0;
                (confirmed || strong || has_left).then_some((Anticipation, true))
            }
            StartingPose => (rebounds && may_chain).then_some((Anticipation, true)),
            Anticipation => self.after_wind_up(e, tip, away).map(|stage| (stage, false)),
            Action => {
                let along = tip.velocity.dot((tip.to_model * self.axis).normalize_or_zero());
                let stalls = e.energy <= p.settle_energy as f32 && along <= tip.still_speed();
                let fell = self.peak - e.energy > p.peak_drop_energy as f32
                    && (self.steps as f32 + 1e-3) * e.seconds >= 0.15;
                (fell || stalls).then_some((Overshoot, false))
            }
            Settle if !self.had_action && self.commits(e, tip, away) => Some((Action, false)),
            _ => {
                let stirs = may_chain && e.energy >= p.entry_energy as f32;
                let chains = self.had_action && self.is_strong(e, tip) && rebounds;
                if stirs && chains && self.is_new_action(e, tip) {
                    let draws_back = tip.goes_back() && e.energy < 6.0 * p.action_energy as f32;
                    Some((if draws_back { Anticipation } else { Action }, true))
                } else if stirs && self.winds_up_again(e, tip, away) {
                    Some((Anticipation, true))
                } else {
                    self.recover(e).map(|stage| (stage, false))
                }
            }
        }
    }

    fn after_wind_up(&self, e: &Evidence, tip: &Tip, away: Vec3) -> Option<Stage> {
        let p = e.settings;
        let near = tip.distance / 2.0;
        let excursion = self.excursion / tip.scale;
        let turns_back = away.length() >= near
            && cosine(tip.velocity, away) < -0.6
            && self.is_strong(e, tip)
            && e.energy >= self.peak
            && !tip.goes_back();
        let held = (self.steps as f32 + 1e-3) * e.seconds >= p.gesture_time as f32;
        let raised = excursion >= tip.distance
            && (away.y >= tip.distance || tip.is_above_base)
            && away.y > -near
            && away.z > -near;
        let was_decisive = self.peak >= 3.5 * p.action_energy as f32;
        let was_action = held && self.is_calm(tip) && (raised || was_decisive);
        if self.commits(e, tip, away) || turns_back || was_action {
            return Some(Action);
        }
        let gives_up = self.lasted(self.steps, p.maximum_anticipation_duration, e)
            || (e.quiet && self.lasted(self.quiet_steps, p.anticipation_cancellation_time, e));
        let is_overdue = if excursion >= near { held } else { gives_up };
        (is_overdue && e.energy < p.action_energy as f32).then_some(Settle)
    }

    fn is_new_action(&self, e: &Evidence, tip: &Tip) -> bool {
        let agreement = cosine(tip.velocity, tip.to_model * self.axis);
        let repeats = agreement > if tip.delivers() { 0.0 } else { 0.5 };
        (repeats && self.stage != Overshoot) || e.energy > 1.2 * self.peak
    }

    fn winds_up_again(&self, e: &Evidence, tip: &Tip, away: Vec3) -> bool {
        let axis = (tip.to_model * self.axis).normalize_or_zero();
        match self.stage {
            Recoil => tip.velocity.dot(axis) < 0.0 && away.dot(axis) < -2.0 * tip.distance,
            Settle => e.rising && (tip.velocity.dot(away) > 0.0 || tip.velocity.dot(axis) > 0.0),
            _ => false,
        }
    }

    fn is_strong(&self, e: &Evidence, tip: &Tip) -> bool {
        e.energy >= e.settings.action_energy as f32
            && tip.velocity.length() >= 0.85 * self.recent_speed
    }

    /// Whether the last strike has faded enough for a gesture to count.
    fn is_calm(&self, tip: &Tip) -> bool {
        0.85 * self.recent_speed <= tip.action_speed
    }

    /// Whether the motion is an action, with or without a wind-up.
    fn commits(&self, e: &Evidence, tip: &Tip, away: Vec3) -> bool {
        let threshold = e.settings.action_energy as f32;
        let reaches = away.z >= tip.distance
            && away.z > away.y
            && tip.velocity.z > tip.still_speed()
            && tip.advance < tip.still_speed()
            && !tip.folds();
        let decisive = e.energy >= 3.5 * threshold && !tip.goes_back();
        let violent = e.energy >= 6.0 * threshold && !tip.folds();
        let strikes = self.is_strong(e, tip) && (tip.delivers() || decisive || violent);
        strikes || (reaches && self.is_calm(tip))
    }
}
