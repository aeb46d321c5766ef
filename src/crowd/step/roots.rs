//! The scalar start of a step: moving each root, and finding each clip's rows.

use afterswing_kernels::LANES;
use glam::{DQuat, DVec3};

use super::scratch::Taps;
use super::{Lanes, Scratch, Seats, Step};
use crate::crowd::Detail;
use crate::crowd::character::Character;
use crate::crowd::cues::Boundary;
use crate::crowd::movement::meet_ground;
use crate::crowd::supplied::Place;
use crate::math::{narrow_rotation, narrow_vector};

const NOWHERE: Place = Place { position: DVec3::ZERO, rotation: DQuat::IDENTITY };

impl Step<'_> {
    pub(super) fn move_roots(
        &self,
        detail: Detail,
        seats: &mut Seats,
        scratch: &mut Scratch,
    ) -> Lanes {
        let (plan, rate) = (self.plan, self.plan.config.simulation.fixed_rate_hz);
        let (mut lanes, mut starts) = (Lanes::default(), [NOWHERE; LANES]);
        scratch.taps = Taps::default();
        for (lane, seat) in seats.iter_mut().enumerate() {
            let Some(character) = seat else { continue };
            let (start, stride) = match character.controls.as_mut().and_then(|it| it.moved.take()) {
                Some(moved) => moved,
                None if detail == Detail::Asleep => {
                    (character.root, character.playback.advance(0.0, &plan.rig))
                }
                None => (character.root, character.advance(self.time, plan)),
            };
            if detail != Detail::Asleep {
                character.advance_overlay(self.frame, plan);
            }
            starts[lane] = start;
            let timeline = &plan.rig.timelines()[character.playback.cursor.clip as usize];
            scratch.root.radius.0[lane] = timeline.radius * character.scale;
            scratch.taps.set(
                lane,
                plan.rig.tracks(),
                character.playback.cursor.clip,
                stride.moment,
            );
            if plan.warp.is_some() {
                scratch
                    .warp
                    .animated
                    .set_lane(lane, narrow_vector(stride.travel.position() * rate));
            }
            self.note(lane, character, &mut lanes);
        }
        if detail != Detail::Asleep {
            meet_ground(seats.each_mut().map(Option::as_mut), &starts, plan);
        }

        for (lane, (seat, start)) in seats.iter_mut().zip(starts).enumerate() {
            let (end, scale) = seat.as_ref().map_or((NOWHERE, 1.0), |it| (it.root, it.scale));
            let travel = end.position - start.position;
            if let Some(character) = seat {
                let jumped = character.supplied_root().is_some()
                    && travel.length()
                        > plan.config.simulation.component_teleport_distance_threshold();
                character.body.measured = if jumped { DVec3::ZERO } else { travel * rate };
                lanes.jumped.insert_if(lane, jumped);
            }
            scratch.root.previous_rotation.set_lane(lane, narrow_rotation(start.rotation));
            scratch.root.rotation.set_lane(lane, narrow_rotation(end.rotation));
            scratch.root.travel.set_lane(lane, narrow_vector(travel));
            scratch.root.scale.0[lane] = scale;
        }
        if self.after_gap {
            lanes.breaks.gap = lanes.occupied;
        }
        lanes.outcome.pose_cut = lanes.breaks.cut;
        lanes
    }

    /// Moves what is pending for a character into its lane's masks.
    #[inline]
    fn note(&self, lane: usize, character: &mut Character, lanes: &mut Lanes) {
        let pending = std::mem::take(&mut character.pending);
        lanes.occupied.insert_if(lane, true);
        lanes.moved.insert_if(lane, pending.teleported);
        lanes.breaks.fresh.insert_if(lane, pending.fresh);
        lanes.breaks.cut.insert_if(lane, pending.cut);
        lanes.breaks.gap.insert_if(lane, pending.gap);
        lanes.collided.insert_if(lane, pending.collided);
        lanes.boundaries.fresh.insert_if(lane, pending.seated);
        lanes.boundaries.in_scope.insert_if(lane, character.in_window);
        match pending.boundary {
            Boundary::None => (),
            Boundary::Start => lanes.boundaries.start.insert_if(lane, true),
            Boundary::Cancel => lanes.boundaries.cancel.insert_if(lane, true),
            Boundary::Rebase | Boundary::Reset => {
                lanes.rebase.insert_if(lane, true);
                lanes.boundaries.reset.insert_if(lane, pending.boundary == Boundary::Reset);
            }
        }
        if let Some(controls) = &character.controls {
            lanes.controlled.insert_if(lane, true);
            lanes.in_montage.insert_if(lane, controls.montages.layers.len() > 0);
        }
        if let Some(held) = character.held.as_ref().filter(|held| held.layers.len() > 0) {
            lanes.holding.insert_if(lane, true);
            lanes.regripping.insert_if(lane, held.layers.is_fading());
            lanes.custom.insert_if(lane, held.layers.shown().any(|(it, _)| it.cursor.is_none()));
        }
        lanes.fading.insert_if(lane, !character.playback.fading.is_empty());
        if let Some(pose) = character.supplied_pose() {
            lanes.supplied.insert_if(lane, true);
            lanes
                .breaks
                .stale
                .insert_if(lane, pose.is_stale(self.time, &self.plan.config.simulation));
        }
    }
}
