//! The pushes that rules give springs, along their signals' directions.

use afterswing_kernels::{LaneSet, Vec3Column};
use glam::DVec3;

use super::rules::{Rule, Trigger};
use crate::crowd::characters::Characters;
use crate::crowd::output::EventKind;
use crate::crowd::stage::Step;
use crate::crowd::stages::phases::{Phases, action_axis};
use crate::crowd::stages::signals::{Signals, actor_direction, region_direction};
use crate::math::{narrow_vector, widen_vector};
use crate::settings::Stage;

/// What pushes one module in this step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hit {
    pub lanes: LaneSet,
    /// The velocity that its tip gains in those lanes, in world axes. Elsewhere it means nothing.
    pub velocity: Vec3Column,
}

impl Hit {
    /// Adds the push of `rule` in the lanes in which it is `listening`, and its signal has begun.
    #[inline(never)]
    pub(super) fn add(
        &mut self,
        step: &Step,
        rule: &Rule,
        listening: LaneSet,
        characters: &Characters,
        signals: &Signals,
        phases: &Phases,
    ) {
        let mut push = |lane: usize, magnitude: f32, direction: DVec3| {
            let speed = rule.push * f64::from(magnitude * characters.scales.0[lane]);
            let mut velocity = direction.normalize_or_zero() * speed;
            if self.lanes.contains(lane) {
                velocity += widen_vector(self.velocity.lane(lane));
            }
            self.velocity.set_lane(lane, narrow_vector(velocity));
            self.lanes.set(lane, true);
        };
        let lanes = listening & characters.occupied;
        let rotation = |lane: usize| characters.roots.rotations.get(lane);
        match &rule.trigger {
            &Trigger::Actor(index) => {
                let kind = EventKind::OF_ACTOR[index];
                let settings = &step.config.signals;
                for lane in (lanes & signals.actor[index].began).iter() {
                    let direction = actor_direction(kind, lane, rotation(lane), signals, settings);
                    push(lane, signals.actor[index].magnitude.0[lane], direction);
                }
            }
            &Trigger::Sent(index) => {
                let onset = &signals.onsets[index];
                for lane in (lanes & signals.sent[index].began).iter() {
                    push(lane, onset.magnitude.0[lane], widen_vector(onset.direction.lane(lane)));
                }
            }
            Trigger::Region { signal: index, regions } => {
                let kind = EventKind::OF_REGION[*index];
                for &region in regions {
                    let signal = &signals.regions[region][*index];
                    for lane in (lanes & signal.began).iter() {
                        let scale = characters.scales.0[lane];
                        let direction = region_direction(kind, region, lane, scale, signals);
                        push(lane, signal.magnitude.0[lane], direction);
                    }
                }
            }
            Trigger::Stages { regions, .. } => {
                for &(region, group) in regions {
                    let state = &phases.states[region];
                    for lane in (lanes & phases.entered[region]).iter() {
                        let leads =
                            group.is_none_or(|it| phases.leaders[it].0[lane] == region as f32);
                        if leads && state.stage.0[lane] == f32::from(Stage::Action as u8) {
                            let axis = action_axis(state, lane, rotation(lane), step.config);
                            push(lane, state.strength.0[lane], axis);
                        }
                    }
                }
            }
        }
    }
}
