//! The source pose: sampling, blending, and going to model space.

use afterswing_kernels::blend::Blend;
use afterswing_kernels::model_space::{FillConstants, ModelSpace};
use afterswing_kernels::sample::Sample;
use afterswing_kernels::{Column, LANES, LaneSet, TransformColumn};

use super::scratch::Taps;
use super::{Lanes, Scratch, Seats, Step};
use crate::crowd::Detail;
use crate::crowd::playback::MAX_FADING;
use crate::crowd::supplied::SuppliedPose;
use crate::rig::tracks::Tracks;

impl Step<'_> {
    /// Leaves the local pose in `scratch.pose`.
    pub(super) fn sample(
        &self,
        detail: Detail,
        seats: &Seats,
        lanes: &Lanes,
        scratch: &mut Scratch,
    ) {
        scratch.ahead.pause(self.touched);
        let Scratch { taps, pose, spare, .. } = scratch;
        let supplied = || seats.each_ref().map(|seat| seat.as_ref()?.supplied_pose());
        if lanes.supplied == lanes.occupied {
            return self.sample_supplied(detail, supplied(), pose);
        }
        self.sample_clips(taps, pose);
        if lanes.need_constants() {
            self.fill_constants(pose);
            self.blend_fades(seats, spare, pose);
        }
        if lanes.supplied.any() {
            self.sample_supplied(detail, supplied(), spare);
            let share = &Column::splat(1.0);
            Blend { lanes: lanes.supplied, share, other: spare, pose }.run(self.isa);
        }
    }

    /// Returns the lanes whose pose is not finite.
    pub(super) fn to_model_space(&self, lanes: &Lanes, scratch: &mut Scratch) -> LaneSet {
        scratch.ahead.pause(self.touched);
        let tracks = self.plan.rig.tracks();
        let whole = lanes.need_constants();
        let joints = if whole { &tracks.joints_without_constants } else { &tracks.joints };
        ModelSpace { joints, scale: &scratch.root.scale, pose: &mut scratch.pose }.run(self.isa)
    }

    pub(super) fn sample_clips(&self, taps: &Taps, pose: &mut [TransformColumn]) {
        let Tracks { animated, per_clip, .. } = self.plan.rig.tracks();
        let (pose, share) = (bytemuck::cast_slice_mut(pose), &taps.share);
        let (earlier, later) = (&animated.rows(&taps.earlier), &animated.rows(&taps.later));
        Sample { earlier, later, share, targets: &animated.targets, pose }.run(self.isa);
        if !per_clip.targets.is_empty() {
            let rows = &per_clip.rows(&taps.clips.map(|clip| clip as usize));
            Sample { earlier: rows, later: rows, share, targets: &per_clip.targets, pose }
                .run(self.isa);
        }
    }

    pub(super) fn fill_constants(&self, pose: &mut [TransformColumn]) {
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
                taps.set(lane, rig.tracks(), cursor.clip, cursor.moment(rig));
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

    pub(super) fn sample_supplied(
        &self,
        detail: Detail,
        supplied: [Option<&SuppliedPose>; LANES],
        pose: &mut [TransformColumn],
    ) {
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
