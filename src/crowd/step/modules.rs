//! Running the modules that change the pose: springs, and then follow-through chains.

use afterswing_kernels::LaneSet;
use afterswing_kernels::follow_through::{
    Apply, ComponentSolve, Gain, History, LeafDelay, Strength, Trail, Transfer, WorldSolve,
};
use afterswing_kernels::smoothing::Frame;
use afterswing_kernels::spring::Spring;

use super::{Lanes, Scratch, Step};
use crate::crowd::gauge::Gauge;
use crate::crowd::plan::{ChainPlan, Solver};
use crate::crowd::state::State;

impl Step<'_> {
    /// Saves the joints whose source transform is needed after a module has changed them.
    pub(super) fn keep_source(&self, scratch: &mut Scratch) {
        for &joint in &self.plan.kept {
            scratch.spare[joint] = scratch.pose[joint];
        }
    }

    pub(super) fn swing_springs(
        &self,
        lanes: &mut Lanes,
        state: &mut State,
        scratch: &mut Scratch,
    ) {
        let Scratch { root, pose, spare: kept, changes, responses, ahead, .. } = scratch;
        for (spring, warmth) in self.plan.springs.iter().zip(&mut *state.warmths) {
            let (links, followers) = (&spring.links, &spring.followers);
            ahead.pause(self.touched);
            Spring {
                links,
                tuning: &spring.tuning,
                response: &responses[spring.module],
                outcome: lanes.outcome,
                root,
                base: if spring.solves_kept { kept } else { pose },
                masses: &mut state.masses[spring.first_mass..],
                warmth,
                changes,
            }
            .run(self.isa);
            if spring.solves_kept {
                Transfer { links, from: kept, to: pose, changes }.run(self.isa);
            }
            lanes.non_finite |= Apply { links, followers, changes, pose }.run(self.isa);
        }
    }

    pub(super) fn follow_through(
        &self,
        lanes: &mut Lanes,
        state: &mut State,
        scratch: &mut Scratch,
    ) {
        if !state.travels.is_empty() {
            let (step, root, reset) = (self.number, &scratch.root, lanes.outcome.reset);
            Trail { step, root, reset, travels: state.travels, since: &mut scratch.trail }
                .run(self.isa);
        }
        let mut strength = Strength::default();
        for (index, chain) in self.plan.chains.iter().enumerate() {
            let directions = match chain.frame {
                Frame::World => &mut *state.world_directions,
                Frame::Model => &mut *state.model_directions,
            };
            scratch.ahead.pause(self.touched);
            Gain {
                links: &chain.links,
                frame: chain.frame,
                drive: chain.drive,
                response: &scratch.responses[chain.module],
                pose_cut: chain.pose_cut.as_ref(),
                direction: chain
                    .direction
                    .as_ref()
                    .map(|(guard, at)| (guard, &mut directions[*at])),
                outcome: lanes.outcome,
                watched: state.watched,
                previous: &scratch.previous,
                strength: &mut strength,
            }
            .run(self.isa);
            lanes.outcome.pose_cut |= strength.cut;
            scratch.ahead.pause(self.touched);
            let bent = self.solve(chain, &strength, state, scratch);
            if let Some(gauge) = state.gauges.get_mut(index) {
                *gauge = Gauge::new(&scratch.changes[chain.links.len() - 1], &strength, bent);
            }
            scratch.ahead.pause(self.touched);
            let (links, followers) = (&chain.links, &chain.followers);
            lanes.non_finite |=
                Apply { links, followers, changes: &scratch.changes, pose: &mut scratch.pose }
                    .run(self.isa);
        }
    }

    /// Leaves the chain's changes in `scratch.changes`, and returns where its bend guard acted.
    fn solve(
        &self,
        chain: &ChainPlan,
        strength: &Strength,
        state: &mut State,
        scratch: &mut Scratch,
    ) -> LaneSet {
        let Scratch { root, pose, spare: kept, changes, .. } = scratch;
        let (positions, rotations, since) = match chain.frame {
            Frame::World => {
                (&mut *state.world_positions, &mut *state.world_rotations, &scratch.trail)
            }
            Frame::Model => {
                (&mut *state.model_positions, &mut *state.model_rotations, &scratch.no_trail)
            }
        };
        let history = History {
            step: self.number,
            positions: &mut positions[chain.first_position..],
            rotations: &mut rotations[chain.first_rotation..],
        };
        let ChainPlan { ref links, limits, frame, parent, .. } = *chain;
        let recorded = if chain.records_kept { &*kept } else { &*pose };
        match chain.solver {
            Solver::World => {
                let base = if chain.solves_kept { &*kept } else { &*pose };
                let bent = WorldSolve {
                    links,
                    limits,
                    strength,
                    root,
                    since,
                    recorded,
                    base,
                    history,
                    changes,
                }
                .run(self.isa);
                if chain.solves_kept {
                    Transfer { links, from: kept, to: pose, changes }.run(self.isa);
                }
                bent
            }
            Solver::Component => {
                ComponentSolve { links, parent, limits, strength, recorded, pose, history, changes }
                    .run(self.isa)
            }
            Solver::LeafDelay => LeafDelay {
                links,
                frame,
                limits,
                strength,
                root,
                since,
                recorded,
                pose,
                history,
                changes,
            }
            .run(self.isa),
        }
    }
}
