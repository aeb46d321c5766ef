//! The source pose: advancing clips and roots, sampling, blending, and going to model space.

use afterswing_kernels::blend::Blend;
use afterswing_kernels::model_space::{FillConstants, ModelSpace};
use afterswing_kernels::sample::Sample;
use afterswing_kernels::{Column, LANES, LaneSet, TransformColumn};
use glam::{DQuat, DVec3};

use super::scratch::Taps;
use super::{Lanes, Scratch, Seats, Step};
use crate::crowd::Detail;
use crate::crowd::character::Character;
use crate::crowd::cues::Boundary;
use crate::crowd::playback::MAX_FADING;
use crate::crowd::supplied::SuppliedPose;
use crate::math::{narrow_rotation, narrow_vector};
use crate::rig::timeline::Moment;
use crate::rig::tracks::Tracks;

impl Taps {
    #[inline]
    fn set(&mut self, lane: usize, tracks: &Tracks, clip: u32, moment: Moment) {
        let first = tracks.first_rows[clip as usize];
        self.clips[lane] = clip;
        self.earlier[lane] = first + moment.earlier;
        self.later[lane] = first + moment.later;
        self.share.0[lane] = moment.share as f32;
    }
}

impl Step<'_> {
    /// The scalar part of a step: moves each root and finds each clip's rows.
    pub(super) fn advance(
        &self,
        detail: Detail,
        seats: &mut Seats,
        scratch: &mut Scratch,
    ) -> Lanes {
        let (rig, settings) = (&self.plan.rig, &self.plan.config.simulation);
        let seconds = settings.fixed_delta_seconds();
        let mut lanes = Lanes::default();
        scratch.taps = Taps::default();
        for (lane, seat) in seats.iter_mut().enumerate() {
            let (mut from, mut to) = (DQuat::IDENTITY, DQuat::IDENTITY);
            let (mut travel, mut scale) = (DVec3::ZERO, 1.0);
            if let Some(character) = seat {
                let before = character.root;
                let stride = match detail {
                    Detail::Asleep => character.playback.advance(0.0, rig),
                    _ => character.advance(seconds, self.time, rig, settings),
                };
                scratch.taps.set(lane, rig.tracks(), character.playback.cursor.clip, stride.moment);
                (from, to, scale) = (before.rotation, character.root.rotation, character.scale);
                travel = character.root.position - before.position;
                character.pending.cut |= stride.crossed_cut;
                self.note(lane, character, &mut lanes);
            }
            scratch.root.previous_rotation.set_lane(lane, narrow_rotation(from));
            scratch.root.rotation.set_lane(lane, narrow_rotation(to));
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
        lanes.controlled.insert_if(lane, character.controls.is_some());
        lanes.fading.insert_if(lane, !character.playback.fading.is_empty());
        if let Some(pose) = character.supplied_pose() {
            lanes.supplied.insert_if(lane, true);
            lanes
                .breaks
                .stale
                .insert_if(lane, pose.is_stale(self.time, &self.plan.config.simulation));
        }
    }

    /// Leaves the local pose in `scratch.pose`.
    pub(super) fn sample(
        &self,
        detail: Detail,
        seats: &Seats,
        lanes: &Lanes,
        scratch: &mut Scratch,
    ) {
        let Scratch { taps, pose, spare, .. } = scratch;
        if lanes.supplied == lanes.occupied {
            return self.sample_supplied(detail, seats, pose);
        }
        self.sample_clips(taps, pose);
        if (lanes.fading | lanes.supplied).any() {
            self.fill_constants(pose);
            self.blend_fades(seats, spare, pose);
        }
        if lanes.supplied.any() {
            self.sample_supplied(detail, seats, spare);
            let share = &Column::splat(1.0);
            Blend { lanes: lanes.supplied, share, other: spare, pose }.run(self.isa);
        }
    }

    /// Returns the lanes whose pose is not finite.
    pub(super) fn to_model_space(&self, lanes: &Lanes, scratch: &mut Scratch) -> LaneSet {
        let tracks = self.plan.rig.tracks();
        let whole = (lanes.fading | lanes.supplied).any();
        let joints = if whole { &tracks.joints_without_constants } else { &tracks.joints };
        ModelSpace { joints, scale: &scratch.root.scale, pose: &mut scratch.pose }.run(self.isa)
    }

    fn sample_clips(&self, taps: &Taps, pose: &mut [TransformColumn]) {
        let Tracks { animated, per_clip, .. } = self.plan.rig.tracks();
        let (pose, share) = (bytemuck::cast_slice_mut(pose), &taps.share);
        let earlier = &taps.earlier.map(|row| animated.row(row));
        let later = &taps.later.map(|row| animated.row(row));
        Sample { earlier, later, share, targets: &animated.targets, pose }.run(self.isa);
        if !per_clip.targets.is_empty() {
            let rows = &taps.clips.map(|clip| per_clip.row(clip as usize));
            Sample { earlier: rows, later: rows, share, targets: &per_clip.targets, pose }
                .run(self.isa);
        }
    }

    fn fill_constants(&self, pose: &mut [TransformColumn]) {
        FillConstants { joints: &self.plan.rig.tracks().joints, pose }.run(self.isa);
    }

    fn blend_fades(
        &self,
        seats: &Seats,
        other: &mut [TransformColumn],
        pose: &mut [TransformColumn],
    ) {
        let rig = &self.plan.rig;
        for layer in 0..MAX_FADING {
            let (mut taps, mut share, mut lanes) =
                (Taps::default(), Column::default(), LaneSet::NONE);
            for (lane, seat) in seats.iter().enumerate() {
                let Some(playback) = seat.as_ref().map(|it| &it.playback) else { continue };
                let Some(cursor) = playback.fading.get(layer).map(|it| &it.cursor) else {
                    continue;
                };
                let moment = rig.timelines()[cursor.clip as usize].locate(cursor.frame);
                taps.set(lane, rig.tracks(), cursor.clip, moment);
                share.0[lane] = playback.share(layer) as f32;
                lanes.insert_if(lane, true);
            }
            if !lanes.any() {
                return;
            }
            self.sample_clips(&taps, other);
            self.fill_constants(other);
            Blend { lanes, share: &share, other, pose }.run(self.isa);
        }
    }

    fn sample_supplied(&self, detail: Detail, seats: &Seats, pose: &mut [TransformColumn]) {
        let supplied = seats.each_ref().map(|seat| seat.as_ref()?.supplied_pose());
        // Lanes without a pose of their own borrow a neighbour's, and their result goes unused.
        let Some(any) = supplied.into_iter().flatten().next() else { return };
        let supplied: [_; LANES] = supplied.map(|pose| pose.unwrap_or(any));
        let share = |pose: &SuppliedPose| match detail {
            Detail::Asleep => 1.0,
            _ => pose.share(self.time, &self.plan.config.simulation) as f32,
        };
        Sample {
            earlier: &supplied.map(|pose| &pose.previous[..]),
            later: &supplied.map(|pose| &pose.latest[..]),
            share: &Column(supplied.map(share)),
            targets: &self.plan.rig.tracks().whole_pose_targets,
            pose: bytemuck::cast_slice_mut(pose),
        }
        .run(self.isa);
    }
}
