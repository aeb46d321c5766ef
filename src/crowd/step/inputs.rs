//! Gathers into lanes what the caller and the clips tell the analysis.

use afterswing_kernels::signals::Signal;
use afterswing_kernels::{Column, LaneSet};

use super::{Lanes, Scratch, Seats, Step};
use crate::crowd::character::Controls;
use crate::crowd::playback::Cursor;
use crate::math::narrow_vector;
use crate::settings::Stage;

impl Step<'_> {
    pub(super) fn gather_inputs(&self, seats: &Seats, lanes: &Lanes, scratch: &mut Scratch) {
        scratch.responses.fill(Column::default());
        scratch.sent.fill(Signal::default());
        scratch.authored.iter_mut().for_each(|authored| authored.lanes = LaneSet::NONE);
        if self.plan.actor.is_some() {
            self.gather_movement(seats, lanes, scratch);
        }
        let timed = self.plan.phases.as_ref().is_some_and(|phases| !phases.authored.is_empty());
        for lane in if timed { lanes.occupied } else { lanes.controlled }.iter() {
            let Some(character) = &seats[lane] else { continue };
            if timed {
                character.cursors().for_each(|cursor| self.gather_timing(lane, cursor, scratch));
            }
            if let Some(controls) = &character.controls {
                self.gather_controls(lane, controls, scratch);
            }
        }
    }

    fn gather_controls(&self, lane: usize, controls: &Controls, scratch: &mut Scratch) {
        for (column, &weight) in scratch.responses.iter_mut().zip(&controls.responses) {
            column.0[lane] = weight;
        }
        for (signal, sent) in scratch.sent.iter_mut().zip(&controls.signals) {
            signal.magnitude.0[lane] =
                sent.level.max(sent.onset.map_or(0.0, |(magnitude, _)| magnitude));
            signal.began.insert_if(lane, sent.onset.is_some());
        }
        for (region, &authored) in controls.authored.iter().enumerate().take(scratch.authored.len())
        {
            if let Some((value, strength)) = authored {
                author(scratch, region, lane, Stage::decode(value), strength, [0.0; 3]);
            }
        }
    }

    /// A character that its clips move is judged by its pelvis and its feet, and any other by its
    /// root.
    fn gather_movement(&self, seats: &Seats, lanes: &Lanes, scratch: &mut Scratch) {
        let (input, rig) = (&mut scratch.actor_input, &self.plan.rig);
        (input.has_velocity, input.has_clearance) = (LaneSet::NONE, LaneSet::NONE);
        input.collided = lanes.collided;
        for (lane, seat) in seats.iter().enumerate() {
            let Some(character) = seat else { continue };
            let (body, supplied) = (&character.body, character.supplied_root());
            let is_driven = body.wanted.is_some() || supplied.is_some();
            if is_driven {
                let velocity = supplied.and_then(|root| root.velocity).unwrap_or(body.measured);
                input.velocity.set_lane(lane, narrow_vector(velocity));
                input.has_velocity.insert_if(lane, true);
            }
            let queried =
                character.ground_distance(self.plan).map(|_| body.clearance(character.root));
            let given = character.controls.as_ref().and_then(|controls| controls.ground_distance);
            let clearance = given.or(queried.filter(|_| is_driven));
            input.has_clearance.insert_if(lane, clearance.is_some());
            input.ground.0[lane] = clearance.unwrap_or_else(|| {
                let cursor = &character.playback.cursor;
                let floor = rig.timelines()[cursor.clip as usize].floor(cursor.frame);
                queried.map_or(floor, |metres| floor - metres / character.scale)
            });
        }
    }

    fn gather_timing(&self, lane: usize, cursor: &Cursor, scratch: &mut Scratch) {
        let Some(phases) = &self.plan.phases else { return };
        let playing = &self.plan.rig.clips()[cursor.clip as usize];
        for (&(clip, region), timing) in
            phases.authored.iter().zip(&self.plan.config.authored_timing)
        {
            if clip == cursor.clip as usize {
                let stage = timing.at(cursor.time(&self.plan.rig), playing.duration());
                let axis = narrow_vector(timing.action_axis.into());
                author(scratch, region, lane, stage, timing.strength as f32, axis);
            }
        }
    }
}

fn author(
    scratch: &mut Scratch,
    region: usize,
    lane: usize,
    stage: Option<(Stage, f64)>,
    strength: f32,
    axis: [f32; 3],
) {
    let (authored, Some((stage, progress))) = (&mut scratch.authored[region], stage) else {
        return;
    };
    authored.lanes.insert_if(lane, true);
    authored.stage.0[lane] = f32::from(stage as u8);
    authored.progress.0[lane] = progress as f32;
    authored.strength.0[lane] = strength;
    authored.axis.set_lane(lane, axis);
}
