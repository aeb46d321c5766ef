//! The scalar start of a step: moving each root, and finding each clip's rows.

use afterswing_kernels::{LANES, LaneSet};
use glam::{DQuat, DVec3};

use super::{Lanes, Scratch, Seats, Step};
use crate::crowd::Detail;
use crate::crowd::character::{Character, Pending};
use crate::crowd::cues::Boundary;
use crate::crowd::movement::meet_ground;
use crate::crowd::playback::Stride;
use crate::crowd::supplied::Place;
use crate::math::{Planar, narrow_rotation, narrow_vector};

const NOWHERE: Place = Place { position: DVec3::ZERO, rotation: DQuat::IDENTITY };

impl Step<'_> {
    pub(super) fn move_roots(
        &self,
        detail: Detail,
        seats: &mut Seats,
        scratch: &mut Scratch,
    ) -> Lanes {
        let (plan, mut lanes, mut starts) = (self.plan, Lanes::default(), [NOWHERE; LANES]);
        let (mut plain, mut unsettled, mut travels) =
            (LaneSet::NONE, LaneSet::NONE, [Planar::IDENTITY; LANES]);
        // Each pass is short, so that the CPU has several lanes of it under way at once.
        for (lane, seat) in seats.iter_mut().enumerate() {
            if lane.is_multiple_of(2) {
                scratch.ahead.pause(self.touched);
            }
            seat.iter().for_each(Character::prefetch_held);
            match seat {
                Some(character) if detail != Detail::Asleep && character.is_plain(plan) => {
                    let stride = character.play_plainly(plan);
                    self.record_stride(lane, character, stride, scratch);
                    travels[lane] = stride.travel;
                    plain.insert_if(lane, true);
                }
                Some(character) => {
                    let stride;
                    (starts[lane], stride) = self.advance(detail, character);
                    self.record_stride(lane, character, stride, scratch);
                    unsettled.insert_if(lane, true);
                }
                None => vacate(lane, scratch),
            }
        }
        for (lane, seat) in seats.iter_mut().enumerate() {
            let Some(character) = seat else { continue };
            if plain.contains(lane) {
                let start = character.root;
                character.follow_plainly(travels[lane], plan);
                self.record_travel(lane, character, start, scratch);
            }
            self.output.iter().for_each(|(writer, _)| writer.prefetch(character.id().row()));
            if detail != Detail::Asleep {
                character.advance_overlay(self.frame, plan);
            }
            self.note(lane, character, &mut lanes);
        }
        if plan.ground.is_some() && detail != Detail::Asleep {
            meet_ground(seats.each_mut().map(Option::as_mut), &starts, plan);
        }
        for lane in unsettled.iter() {
            let Some(character) = &mut seats[lane] else { continue };
            self.record_travel(lane, character, starts[lane], scratch);
            let reach = plan.config.simulation.component_teleport_distance_threshold();
            if character.supplied_root().is_some()
                && character.root.position.distance(starts[lane].position) > reach
            {
                character.body.measured = DVec3::ZERO;
                lanes.jumped.insert_if(lane, true);
            }
        }
        if self.after_gap {
            lanes.breaks.gap = lanes.occupied;
        }
        lanes.outcome.pose_cut = lanes.breaks.cut;
        lanes
    }

    /// Returns where the root was.
    #[inline(never)]
    fn advance(&self, detail: Detail, character: &mut Character) -> (Place, Stride) {
        match character.controls.as_mut().and_then(|it| it.moved.take()) {
            Some(moved) => moved,
            None if detail == Detail::Asleep => {
                (character.root, character.playback.advance(0.0, &self.plan.rig))
            }
            None => (character.root, character.advance(self.time, self.plan)),
        }
    }

    #[inline(always)]
    fn record_stride(
        &self,
        lane: usize,
        character: &Character,
        stride: Stride,
        scratch: &mut Scratch,
    ) {
        let (plan, clip) = (self.plan, character.playback.cursor.clip);
        scratch.taps.set(lane, plan.rig.tracks(), clip, stride.moment);
        scratch.root.scale.0[lane] = character.scale;
        scratch.root.radius.0[lane] = plan.rig.timelines()[clip as usize].radius * character.scale;
        if plan.warp.is_some() {
            let animated = stride.travel.position() * plan.config.simulation.fixed_rate_hz;
            scratch.warp.animated.set_lane(lane, narrow_vector(animated));
        }
    }

    #[inline(always)]
    fn record_travel(
        &self,
        lane: usize,
        character: &mut Character,
        start: Place,
        scratch: &mut Scratch,
    ) {
        let travel = character.root.position - start.position;
        character.body.measured = travel * self.plan.config.simulation.fixed_rate_hz;
        scratch.root.previous_rotation.set_lane(lane, narrow_rotation(start.rotation));
        scratch.root.rotation.set_lane(lane, narrow_rotation(character.root.rotation));
        scratch.root.travel.set_lane(lane, narrow_vector(travel));
    }

    /// Moves what is pending for a character into its lane's masks.
    #[inline(always)]
    fn note(&self, lane: usize, character: &mut Character, lanes: &mut Lanes) {
        lanes.occupied.insert_if(lane, true);
        let has_extras = character.controls.is_some()
            | character.held.is_some()
            | !character.playback.fading.is_empty();
        if has_extras | character.in_window | (character.pending != Pending::default()) {
            self.note_all(lane, character, lanes);
        }
    }

    #[inline(never)]
    fn note_all(&self, lane: usize, character: &mut Character, lanes: &mut Lanes) {
        let pending = std::mem::take(&mut character.pending);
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
            lanes.performing.insert_if(lane, controls.montages.layers.current.is_some());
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

/// An empty lane stands still at the first clip's start, so that its arithmetic is harmless.
fn vacate(lane: usize, scratch: &mut Scratch) {
    let (taps, root) = (&mut scratch.taps, &mut scratch.root);
    (taps.clips[lane], taps.earlier[lane], taps.later[lane], taps.share.0[lane]) = (0, 0, 0, 0.0);
    root.previous_rotation.set_lane(lane, narrow_rotation(NOWHERE.rotation));
    root.rotation.set_lane(lane, narrow_rotation(NOWHERE.rotation));
    root.travel.set_lane(lane, [0.0; 3]);
    root.scale.0[lane] = 1.0;
}
