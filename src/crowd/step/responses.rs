//! Running the response rules.

use afterswing_kernels::LaneSet;
use afterswing_kernels::response::{Response, Stimulus};

use super::{Lanes, Scratch, Seats, Step};
use crate::crowd::plan::Source;
use crate::crowd::state::State;

impl Step<'_> {
    /// Raises each module's entry of `scratch.responses` to its rules' weights.
    pub(super) fn respond(
        &self,
        seats: &Seats,
        lanes: &Lanes,
        state: &mut State,
        scratch: &mut Scratch,
    ) {
        for (rule, envelope) in self.plan.rules.iter().zip(&mut *state.envelopes) {
            let mut stimulus = Stimulus::NONE;
            match &rule.source {
                Source::Actor(signal) => stimulus.hear(self.isa, &scratch.actor_signals[*signal]),
                Source::Sent(signal) => stimulus.hear(self.isa, &scratch.sent[*signal]),
                Source::Region { signal, regions } => {
                    for &region in regions {
                        stimulus.hear(self.isa, &scratch.region_signals[region][*signal]);
                    }
                }
                Source::Stages { regions, coverage } => {
                    for &(region, group) in regions {
                        let leader = group.map(|group| (&state.leaders[group], region));
                        stimulus.hear_stage(self.isa, &state.phases[region], coverage, leader);
                    }
                }
            }
            let mut listening = LaneSet::ALL;
            if !rule.clips.is_empty() {
                listening = LaneSet::NONE;
                for (lane, seat) in seats.iter().enumerate() {
                    let mut cursors = seat.iter().flat_map(|character| character.cursors());
                    listening.insert_if(lane, cursors.any(|it| rule.clips.contains(&it.clip)));
                }
            }
            let (shape, weight) = (&rule.shape, &mut scratch.responses[rule.module]);
            Response {
                shape,
                stimulus: &stimulus,
                listening,
                reset: lanes.outcome.reset,
                envelope,
                weight,
            }
            .run(self.isa);
        }
    }
}
