//! Reading the source pose: continuity, and each region's motion and energies.

use afterswing_kernels::LaneSet;
use afterswing_kernels::discontinuity::{Discontinuity, Outcome};
use afterswing_kernels::energy::Energy;
use afterswing_kernels::smoothing::{Frame, Smoothing};

use super::{Lanes, Scratch, Step};
use crate::crowd::state::State;

impl Step<'_> {
    pub(super) fn check_continuity(
        &self,
        lanes: &Lanes,
        state: &mut State,
        scratch: &mut Scratch,
    ) -> Outcome {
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

    /// Returns the lanes whose motion is not finite.
    pub(super) fn measure_regions(
        &self,
        lanes: &Lanes,
        state: &mut State,
        scratch: &Scratch,
    ) -> LaneSet {
        let plan = &self.plan.regions;
        let pauses_in_fades = self.plan.config.phase.rebase_on_anim_state_transitions;
        let mut non_finite = LaneSet::NONE;
        for (region, &[base, tip]) in plan.ends.iter().enumerate() {
            let motion = match plan.frame {
                Frame::Model => &mut state.model_motions[region],
                Frame::World => &mut state.world_motions[region],
            };
            let broken = Smoothing {
                filters: &plan.filters,
                frame: plan.frame,
                outcome: lanes.outcome,
                rebase: if pauses_in_fades { lanes.fading } else { LaneSet::NONE },
                root: &scratch.root,
                base: (&state.watched[base], &scratch.previous[base]),
                tip: (&state.watched[tip], &scratch.previous[tip]),
                motion,
            }
            .run(self.isa);
            non_finite |= Energy {
                ranges: &plan.ranges,
                weights: &plan.weights,
                scale: &scratch.root.scale,
                motion,
                reset: lanes.outcome.reset,
                broken,
                energies: &mut state.energies[region],
            }
            .run(self.isa);
        }
        non_finite
    }
}
