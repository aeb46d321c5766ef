//! Whether a chain, a spring, a collider or a rule can act, and each of its keys.

use super::{Check, Context, NO_CUSTOM_SIGNALS, Usage, needs};
use crate::settings::{DriverMode, ResponseSettings, SafetyMode, Shape};

impl Context<'_> {
    pub(super) fn entry(&self, list: &str, index: usize) -> Check {
        const NEVER_OPENED: &str = "its driver_mode is signal_gated, and no [[response]] names it";
        let config = self.config;
        let is_open =
            |name: &str, mode| mode != DriverMode::SignalGated || self.driven.contains(name);
        match list {
            "follow_through" => {
                let chain = &config.follow_through[index];
                needs(is_open(chain.label(), chain.driver_mode), NEVER_OPENED)
            }
            "spring" => {
                let spring = &config.spring[index];
                needs(is_open(spring.label(), spring.driver_mode), NEVER_OPENED)
            }
            "collider" => {
                let is_named = self.collided.contains(config.collider[index].name.as_str());
                needs(is_named, "no spring has it among its colliders")
            }
            "notify" => self.is_heard(&config.notify[index].signal),
            "response" => self.rule(&config.response[index]),
            _ => Ok(()),
        }
    }

    fn rule(&self, rule: &ResponseSettings) -> Check {
        let signal = rule.signal.as_str();
        let is_notified = self.usage != Usage::Eval && self.notified.contains(signal);
        needs(is_notified || !self.custom_signals.contains(signal), NO_CUSTOM_SIGNALS)?;
        if self.usage == Usage::Eval {
            needs(rule.clips.is_empty(), "it is for named clips")?;
            needs(!self.springs.contains(rule.module.as_str()), "it is for a spring")?;
        }
        Ok(())
    }

    pub(super) fn entry_key(&self, list: &str, index: usize, key: &str) -> Check {
        match list {
            "follow_through" => self.chain_key(index, key),
            "spring" if key.starts_with("radius") => {
                needs(!self.config.spring[index].colliders.is_empty(), "it has no colliders")
            }
            "collider" => {
                let shape = self.config.collider[index].shape;
                let is_used = match key {
                    "normal" => shape == Shape::Plane,
                    "radius" => shape != Shape::Plane,
                    "end" | "end_bone" => shape == Shape::Capsule,
                    _ => true,
                };
                needs(is_used, "it is for another shape")
            }
            _ => Ok(()),
        }
    }

    fn chain_key(&self, index: usize, key: &str) -> Check {
        let chain = &self.config.follow_through[index];
        if key.starts_with("direction_change_") || key == "full_reversal_history_retention" {
            needs(chain.resolved().use_direction_change_guard, "the direction-change guard is off")
        } else if key.starts_with("pose_cut_") {
            needs(chain.reset_history_on_pose_cut, "reset_history_on_pose_cut is off")
        } else if key == "maximum_cumulative_chain_bend_degrees" {
            needs(chain.safety_mode == SafetyMode::ChainBudget, "safety_mode is segment_guard")
        } else if key == "history_strength_at_max" {
            // In an evaluation, a rule may name a chain that only some skeletons get.
            let may_be_driven = self.usage == Usage::Eval && !self.driven.is_empty();
            needs(may_be_driven || self.driven.contains(chain.label()), "no [[response]] names it")
        } else {
            Ok(())
        }
    }
}
