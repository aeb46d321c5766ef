//! Turns the lanes that raised something into events. This is the scalar end of the analysis.

use afterswing_kernels::signals::Signal;
use afterswing_kernels::{LaneSet, Vec3Column};
use glam::DVec3;

use super::{Lanes, Scratch, Seats, Step};
use crate::Event;
use crate::crowd::character::Character;
use crate::crowd::cues::action_axis;
use crate::crowd::state::State;
use crate::math::{narrow_vector, widen_vector};
use crate::settings::DirectionMode;

/// Where each family starts among the kinds of event.
const FIRST_REGION_KIND: usize = 7;
const FIRST_STAGE_KIND: usize = 13;
const FIRST_SENT_KIND: usize = 19;

impl Step<'_> {
    /// Lane by lane, so that the events are usually in order already.
    pub(super) fn emit_events(
        &self,
        seats: &mut Seats,
        lanes: &Lanes,
        state: &State,
        scratch: &mut Scratch,
    ) {
        let detected = scratch.actor_signals.iter().chain(scratch.region_signals.as_flattened());
        let raised = (detected.map(|signal| signal.reported))
            .chain(scratch.sent.iter().map(|signal| signal.began))
            .chain(scratch.entered.iter().copied())
            .fold(LaneSet::NONE, |all, lanes| all | lanes);
        let mut events = std::mem::take(&mut scratch.events);
        for lane in raised.iter() {
            let Some(character) = &mut seats[lane] else { continue };
            let (id, first) = (character.id(), events.len());
            let mut emit = |kind: usize, region: i32, magnitude: f32, direction: DVec3| {
                let (kind, direction) = (kind as u32, narrow_vector(direction.normalize_or_zero()));
                events.push(Event { step: self.number, id, kind, region, magnitude, direction });
            };
            for (kind, magnitude) in reported(&scratch.actor_signals, lane) {
                emit(
                    kind,
                    -1,
                    magnitude,
                    self.actor_direction(kind, lane, character, state, scratch),
                );
            }
            let sent = character.controls.iter_mut().flat_map(|controls| &mut controls.signals);
            for (index, sent) in sent.enumerate().take(scratch.sent.len()) {
                if let Some((magnitude, direction)) = sent.onset.take() {
                    emit(FIRST_SENT_KIND + index, -1, magnitude, widen_vector(direction));
                }
            }
            for region in 0..self.plan.regions.ends.len() {
                let signals = scratch.region_signals.get(region).map_or(&[][..], |signals| signals);
                for (signal, magnitude) in reported(signals, lane) {
                    let direction = region_direction(state, region, signal, lane, character.scale);
                    emit(FIRST_REGION_KIND + signal, region as i32, magnitude, direction);
                }
                if scratch.entered[region].contains(lane) {
                    let phase = &state.phases[region];
                    let axis = action_axis(
                        phase.axis.lane(lane),
                        self.plan.regions.frame,
                        character.root.rotation,
                    );
                    emit(
                        FIRST_STAGE_KIND + phase.stage.0[lane] as usize,
                        region as i32,
                        phase.strength.0[lane],
                        axis,
                    );
                }
            }
            if lanes.non_finite.contains(lane) {
                events.truncate(first);
            }
        }
        scratch.events = events;
    }

    fn actor_direction(
        &self,
        kind: usize,
        lane: usize,
        character: &Character,
        state: &State,
        scratch: &Scratch,
    ) -> DVec3 {
        let (settings, actor) = (&self.plan.config.signals, &state.actor[0]);
        let ([drop_start, turn_start], last_step) = (actor.starts(), &scratch.previous_velocity);
        let (mode, previous, is_planar) = [
            (settings.jump_start_direction_mode, last_step, false),
            (settings.falling_direction_mode, last_step, false),
            (settings.vertical_impact_direction_mode, last_step, false),
            (settings.speed_drop_direction_mode, drop_start, true),
            (settings.speed_burst_direction_mode, last_step, true),
            (settings.direction_change_direction_mode, turn_start, true),
            (settings.acceleration_direction_mode, last_step, false),
        ][kind];
        let kept = if is_planar { DVec3::ONE.with_y(0.0) } else { DVec3::ONE };
        let [velocity, previous] =
            [&actor.velocity, previous].map(|it| widen_vector(it.lane(lane)) * kept);
        let up = character.root.rotation * DVec3::Y;
        match mode {
            DirectionMode::WorldUp => DVec3::Y,
            DirectionMode::WorldDown => DVec3::NEG_Y,
            DirectionMode::OwnerUp | DirectionMode::ComponentUp => up,
            DirectionMode::OwnerDown | DirectionMode::ComponentDown => -up,
            DirectionMode::Velocity => velocity,
            DirectionMode::OppositeVelocity => -velocity,
            DirectionMode::PreviousVelocity => previous,
            DirectionMode::OppositePreviousVelocity => -previous,
            DirectionMode::VelocityChange => velocity - previous,
            DirectionMode::OppositeVelocityChange => previous - velocity,
        }
    }
}

/// The index and magnitude of each signal that `lane` reports.
fn reported(signals: &[Signal], lane: usize) -> impl Iterator<Item = (usize, f32)> {
    let reports =
        signals.iter().enumerate().filter(move |(_, signal)| signal.reported.contains(lane));
    reports.map(move |(index, signal)| (index, signal.magnitude.0[lane]))
}

/// The measured vector; for a direction change, the change of velocity.
fn region_direction(state: &State, region: usize, signal: usize, lane: usize, scale: f32) -> DVec3 {
    let (motion, own) =
        (&state.signal_motions[region], |vector: &Vec3Column| widen_vector(vector.lane(lane)));
    let levels = [
        &motion.velocity,
        &motion.acceleration,
        &motion.angular_velocity,
        &motion.tip_velocity,
        &motion.angular_acceleration,
    ];
    match levels.get(signal) {
        Some(measured) => own(measured),
        None => {
            own(&motion.velocity)
                - own(state.region_signals[region].turn_start()) * f64::from(scale)
        }
    }
}
