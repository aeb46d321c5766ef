//! Reading the source pose: continuity, regions' motion, signals and stages.

use afterswing_kernels::LaneSet;
use afterswing_kernels::discontinuity::{Discontinuity, Outcome};
use afterswing_kernels::energy::Energy;
use afterswing_kernels::phase::{Analyser, Boundaries, Dominance};
use afterswing_kernels::signals::{Actor, RegionSignals};
use afterswing_kernels::smoothing::{Frame, Smoothing};

use super::{Lanes, Scratch, Step};
use crate::crowd::plan::Scope;
use crate::crowd::state::State;

impl Step<'_> {
    pub(super) fn check_continuity(
        &self,
        lanes: &Lanes,
        state: &mut State,
        scratch: &mut Scratch,
    ) -> Outcome {
        scratch.ahead.pause(self.touched);
        Discontinuity {
            thresholds: &self.plan.thresholds,
            breaks: lanes.breaks,
            root: &scratch.root,
            pose: &scratch.pose,
            joints: &self.plan.watched,
            watched: state.watched,
            continuity: &mut state.continuity[0],
            previous: &mut scratch.previous,
        }
        .run(self.isa)
    }

    pub(super) fn measure_regions(
        &self,
        lanes: &mut Lanes,
        state: &mut State,
        scratch: &mut Scratch,
    ) {
        let plan = &self.plan.regions;
        let pauses_in_fades = self.plan.config.phase.rebase_on_anim_state_transitions;
        // A crossfade beneath a montage must not blind the analysis to the montage.
        let fading = (lanes.fading & !lanes.performing) | lanes.regripping;
        let rebase = lanes.rebase | if pauses_in_fades { fading } else { LaneSet::NONE };
        let motions = match plan.frame {
            Frame::Model => &mut *state.model_motions,
            Frame::World => &mut *state.world_motions,
        };
        for (region, (&[base, tip], motion)) in plan.ends.iter().zip(motions).enumerate() {
            scratch.ahead.pause(self.touched);
            scratch.continuations[region] = Smoothing {
                filters: &plan.filters,
                frame: plan.frame,
                outcome: lanes.outcome,
                rebase,
                root: &scratch.root,
                base: (&state.watched[base], &scratch.previous[base]),
                tip: (&state.watched[tip], &scratch.previous[tip]),
                motion,
            }
            .run(self.isa);
            lanes.non_finite |= Energy {
                ranges: &plan.ranges,
                weights: &plan.weights,
                scale: &scratch.root.scale,
                motion,
                reset: lanes.outcome.reset,
                broken: scratch.continuations[region].broken,
                energies: &mut state.energies[region],
            }
            .run(self.isa);
        }
    }

    pub(super) fn detect_signals(
        &self,
        lanes: &mut Lanes,
        state: &mut State,
        scratch: &mut Scratch,
    ) {
        scratch.ahead.pause(self.touched);
        let (outcome, root) = (lanes.outcome, &scratch.root);
        if let Some(limits) = &self.plan.actor {
            lanes.non_finite |= Actor {
                limits,
                outcome,
                root,
                pose: &scratch.pose,
                input: &scratch.actor_input,
                state: &mut state.actor[0],
                previous_velocity: &mut scratch.previous_velocity,
                signals: &mut scratch.actor_signals,
            }
            .run(self.isa);
        }
        let Some(limits) = &self.plan.region_signals else { return };
        for (region, &[base, tip]) in self.plan.regions.ends.iter().enumerate() {
            let motion = &mut state.signal_motions[region];
            let continuation = Smoothing {
                filters: &self.plan.regions.filters,
                frame: Frame::World,
                outcome,
                rebase: LaneSet::NONE,
                root,
                base: (&state.watched[base], &scratch.previous[base]),
                tip: (&state.watched[tip], &scratch.previous[tip]),
                motion,
            }
            .run(self.isa);
            lanes.non_finite |= RegionSignals {
                limits,
                scale: &root.scale,
                motion,
                restart: outcome.reset | continuation.seeded,
                state: &mut state.region_signals[region],
                signals: &mut scratch.region_signals[region],
            }
            .run(self.isa);
        }
    }

    pub(super) fn analyse_phases(&self, lanes: &Lanes, state: &mut State, scratch: &mut Scratch) {
        let (regions, Some(plan)) = (&self.plan.regions, &self.plan.phases) else { return };
        let in_scope = match plan.scope {
            Scope::Never => LaneSet::NONE,
            Scope::InWindow => lanes.boundaries.in_scope,
            Scope::Always => LaneSet::ALL,
        };
        let reset = lanes.boundaries.reset | lanes.outcome.reset;
        let boundaries = Boundaries { in_scope, reset, ..lanes.boundaries };
        let motions = match regions.frame {
            Frame::Model => &*state.model_motions,
            Frame::World => &*state.world_motions,
        };
        for (region, ends) in regions.ends.iter().enumerate() {
            scratch.ahead.pause(self.touched);
            scratch.entered[region] = Analyser {
                limits: &plan.limits,
                weights: &plan.weights,
                frame: regions.frame,
                root: &scratch.root,
                ends: ends.map(|joint| &state.watched[joint]),
                motion: &motions[region],
                energies: &state.energies[region],
                continuation: scratch.continuations[region],
                boundaries,
                authored: &scratch.authored[region],
                state: &mut state.phases[region],
            }
            .run(self.isa);
        }
        let (margin, phases, energies) =
            (self.plan.config.phase.dominance_margin as f32, &*state.phases, &*state.energies);
        for (members, leader) in plan.groups.iter().zip(&mut *state.leaders) {
            Dominance { members, margin, phases, energies, reset, leader }.run(self.isa);
        }
    }
}
