//! Makes the target's clip from the source's, by a plan.

use glam::DVec3;

use super::creature::shared_bones;
use super::figure::{Figure, world_pose};
use super::geometry::{between, quantile};
use super::plan::Plan;
use super::planting::{Foot, Planting};
use super::{ground, reach};
use crate::math::DTransform;
use crate::rig::cuts;
use crate::{Clip, Result, Transform, memory};

/// The most frames of a clip that its size is measured in.
const SIZE_SAMPLES: usize = 15;

pub(super) struct Transfer<'a> {
    pub source: &'a Figure<'a>,
    pub target: &'a Figure<'a>,
    pub plan: &'a Plan,
}

impl Transfer<'_> {
    pub fn apply(&self, clip: &Clip) -> Result<Clip> {
        let Self { source, target, plan } = *self;
        let joints = target.skeleton.len();
        let frames = clip.frames().len();
        // Preparing a clip takes about as much again, twice over.
        let bytes = 3.0 * frames as f64 * (joints * size_of::<Transform>()) as f64;
        memory::check_fits(bytes, &format!("clip {:?}", clip.name()))?;

        let [source_size, _] = self.sizes(clip);
        let scale = self.scale(clip);
        let mut transforms = Vec::with_capacity(frames * joints);
        let mut source_positions = Vec::with_capacity(frames * clip.joints());
        let mut feet = vec![Vec::with_capacity(frames); plan.legs.len()];
        for frame in clip.frames() {
            let theirs = world_pose(source.skeleton, frame);
            let mut ours = plan.pose(target, &theirs, scale);
            transforms.extend(ours.iter().copied().map(Transform::narrow));
            source_positions.extend(theirs.iter().map(|joint| joint.position.as_vec3()));
            target.skeleton.compose(&mut ours);
            for (track, [their_leg, our_leg]) in feet.iter_mut().zip(&plan.legs) {
                track.push([Foot::of(their_leg, &theirs), Foot::of(our_leg, &ours)]);
            }
        }

        if !feet.is_empty() && source_size > 0.0 {
            let planting = Planting { fps: clip.fps(), scale, leg_length: source_size };
            let (is_cut, _) = cuts::find(&source_positions, clip.fps(), source.skeleton);
            let mut start = 0;
            for run in is_cut.chunk_by(|_, &is_cut| !is_cut) {
                let end = start + run.len();
                let feet = Vec::from_iter(feet.iter().map(|track| &track[start..end]));
                self.plant(&planting, &feet, &mut transforms[start * joints..end * joints]);
                start = end;
            }
        }
        let moved = Clip::new(clip.name(), clip.fps(), joints, transforms)?;
        Ok(moved.with_take(clip.take()).measured_from(DVec3::from(clip.origin()) * scale))
    }

    /// The target's size over the size that `clip` has.
    pub fn scale(&self, clip: &Clip) -> f64 {
        let [source, target] = self.sizes(clip);
        if (target / source).is_normal() && !self.plan.keeps_size { target / source } else { 1.0 }
    }

    /// The mean length of a leg in `clip` and on the target, in metres. With no legs, it is that of
    /// all shared bones. A clip may have other lengths than its file's rest pose.
    fn sizes(&self, clip: &Clip) -> [f64; 2] {
        let Self { source, target, plan } = *self;
        let mut bones = shared_bones(target, &plan.partners());
        bones.retain(|bone| target.is_below(bone.target[1], plan.pelvis[0]));
        let size = |side: usize, figure: &Figure, pose: &[DTransform]| -> f64 {
            if plan.legs.is_empty() {
                let ends = bones.iter().map(|bone| [bone.source, bone.target][side]);
                return ends.map(|[upper, lower]| between(pose, upper, lower).length()).sum();
            }
            let lengths = plan.legs.iter().map(|it| ground::length(figure, it[side].limb, pose));
            lengths.sum::<f64>() / plan.legs.len() as f64
        };
        let frames = clip.frames().step_by(clip.frames().len().div_ceil(SIZE_SAMPLES));
        let posed = frames.map(|frame| size(0, source, &world_pose(source.skeleton, frame)));
        [quantile(posed, 0.5).unwrap_or(0.0), size(1, target, &target.rest)]
    }

    /// Corrects a run of frames that has no cut.
    fn plant(&self, planting: &Planting, feet: &[&[[Foot; 2]]], transforms: &mut [Transform]) {
        let Self { target, plan, .. } = *self;
        let corrections = planting.corrections(feet);
        for (index, frame) in transforms.chunks_mut(target.skeleton.len()).enumerate() {
            let world = world_pose(target.skeleton, frame);
            let mut locals = Vec::from_iter(frame.iter().map(Transform::widen));
            plan.move_body(target, &mut locals, &world, DVec3::Y * corrections.lift[index]);
            for ([_, leg], offsets) in plan.legs.iter().zip(&corrections.offsets) {
                reach::move_foot(target, leg.limb, offsets[index], &world, &mut locals);
            }
            for (stored, local) in frame.iter_mut().zip(locals) {
                *stored = Transform::narrow(local);
            }
        }
    }
}
