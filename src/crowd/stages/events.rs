//! The stage that turns lanes which raised something into events. It is the analysis's scalar end.

use afterswing_kernels::LaneSet;
use afterswing_kernels::signals::Signal;
use glam::DVec3;

use super::phases::{Phases, action_axis};
use super::signals::{Signals, actor_direction, region_direction};
use crate::Result;
use crate::crowd::characters::Characters;
use crate::crowd::layout::Layout;
use crate::crowd::output::{Event, EventKind};
use crate::crowd::planner::Planner;
use crate::crowd::stage::{LaneFlags, Own, Stage, Step};
use crate::math::{narrow_vector, widen_vector};

pub(crate) struct EmitEvents;

impl Stage for EmitEvents {
    type Tables = ();
    type Record = ();
    type Scratch = ();

    fn plan(_: &mut Planner, _: &mut Layout) -> Result<Self> {
        Ok(Self)
    }

    fn scratch(&self) {}
}

impl EmitEvents {
    /// Goes lane by lane, so that the events are usually in order already.
    #[inline]
    pub fn run(
        &self,
        step: &Step,
        _: Own<Self>,
        characters: &Characters,
        signals: &Signals,
        phases: &Phases,
        flags: &LaneFlags,
        events: &mut Vec<Event>,
    ) {
        let mut raised = LaneSet::NONE;
        for signals in [signals.actor, signals.regions.as_flattened(), signals.sent] {
            for signal in signals {
                raised |= signal.reported;
            }
        }
        for &entered in phases.entered {
            raised |= entered;
        }
        for lane in (raised & characters.occupied & !flags.non_finite).iter() {
            emit_lane(step, lane, characters, signals, phases, events);
        }
    }
}

fn emit_lane(
    step: &Step,
    lane: usize,
    characters: &Characters,
    signals: &Signals,
    phases: &Phases,
    events: &mut Vec<Event>,
) {
    let id = characters.ids[lane];
    let rotation = characters.roots.rotations.get(lane);
    let mut emit = |kind: u32, region: Option<usize>, magnitude: f32, direction: DVec3| {
        let region = region.map_or(-1, |region| region as i32);
        let direction = narrow_vector(direction.normalize_or_zero());
        events.push(Event { step: step.number, id, kind, region, magnitude, direction });
    };
    for (kind, magnitude) in reported(&EventKind::OF_ACTOR, signals.actor, lane) {
        let direction = actor_direction(kind, lane, rotation, signals, &step.config.signals);
        emit(kind as u32, None, magnitude, direction);
    }
    for (index, (signal, onset)) in signals.sent.iter().zip(signals.onsets).enumerate() {
        if signal.reported.contains(lane) {
            let direction = widen_vector(onset.direction.lane(lane));
            emit(EventKind::custom(index), None, onset.magnitude.0[lane], direction);
        }
    }
    for region in 0..step.config.region.len() {
        let own = signals.regions.get(region).map_or(&[][..], |own| own);
        for (kind, magnitude) in reported(&EventKind::OF_REGION, own, lane) {
            let direction =
                region_direction(kind, region, lane, characters.scales.0[lane], signals);
            emit(kind as u32, Some(region), magnitude, direction);
        }
        if phases.entered.get(region).is_some_and(|lanes| lanes.contains(lane)) {
            let state = &phases.states[region];
            let kind = EventKind::OF_STAGE[state.stage.0[lane] as usize];
            let axis = action_axis(state, lane, rotation, step.config);
            emit(kind as u32, Some(region), state.strength.0[lane], axis);
        }
    }
}

/// The kind and magnitude of each of `signals` that `lane` reports.
fn reported(
    kinds: &[EventKind],
    signals: &[Signal],
    lane: usize,
) -> impl Iterator<Item = (EventKind, f32)> {
    let reports =
        kinds.iter().zip(signals).filter(move |(_, signal)| signal.reported.contains(lane));
    reports.map(move |(&kind, signal)| (kind, signal.magnitude.0[lane]))
}
