//! A rig's clips as uniform rows, ready for the sampling kernel.
//!
//! Clips are mixed within a block, so they all share one row layout. A joint's position, scale
//! or rotation is stored per frame only if some clip animates it, per clip if clips disagree
//! about it, as they do about bone lengths, and otherwise not at all.

use std::ops::Range;

use afterswing_kernels::model_space::Joint;
use afterswing_kernels::{Column, LANES};

use super::timeline::Timeline;
use super::{Clip, Skeleton, Transform};

const FLOATS_PER_JOINT: usize = 8;
const POSITION: Range<usize> = 0..3;
const SCALE: Range<usize> = 3..4;
const ROTATION: Range<usize> = 4..8;

/// Rows of the same values, picked from whole poses.
#[derive(Debug)]
pub(crate) struct Table {
    /// The pose column of each value. Padding points just past the pose.
    pub targets: Vec<[u16; LANES]>,
    values: Vec<Column>,
}

impl Table {
    /// An empty table of the given pose columns.
    fn new(columns: &[usize], joints: usize) -> Self {
        let spare = joints * FLOATS_PER_JOINT;
        let group = |columns: &[usize]| {
            std::array::from_fn(|value| *columns.get(value).unwrap_or(&spare) as u16)
        };
        Self { targets: columns.chunks(LANES).map(group).collect(), values: Vec::new() }
    }

    fn push(&mut self, pose: &[Transform]) {
        let floats: &[f32] = bytemuck::cast_slice(pose);
        let pick = |column: u16| floats.get(usize::from(column)).copied().unwrap_or(0.0);
        self.values.extend(self.targets.iter().map(|group| Column(group.map(pick))));
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[Column] {
        &self.values[index * self.targets.len()..][..self.targets.len()]
    }
}

#[derive(Debug)]
pub(crate) struct Tracks {
    /// The hierarchy in breadth-first order, with the parts that never change.
    pub joints: Vec<Joint>,
    /// The same, for a pose that holds every part.
    pub joints_without_constants: Vec<Joint>,
    /// The sampling kernel's targets for a row that is a whole pose.
    pub whole_pose_targets: Vec<[u16; LANES]>,
    /// A row per frame of every clip.
    pub animated: Table,
    /// The row of `animated` at which each clip starts.
    pub first_rows: Vec<usize>,
    /// A row per clip.
    pub per_clip: Table,
}

impl Tracks {
    pub fn of(skeleton: &Skeleton, clips: &[Clip], timelines: &[Timeline]) -> Self {
        let columns = skeleton.len() * FLOATS_PER_JOINT;
        let (mut moves, mut differs) = (vec![false; columns], vec![false; columns]);
        let mut openings: Vec<Vec<Transform>> = Vec::new();
        for (index, (clip, timeline)) in clips.iter().zip(timelines).enumerate() {
            for_each_pose(skeleton, clip, timeline, |pose| {
                if openings.len() == index {
                    openings.push(pose.to_vec());
                    mark_changes(&mut differs, &openings[0], pose);
                }
                mark_changes(&mut moves, &openings[index], pose);
            });
        }

        let (mut animated, mut per_clip, mut joints) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (joint, opening)) in skeleton.joints().iter().zip(&openings[0]).enumerate() {
            let mut is_constant = |part: Range<usize>| {
                let first = index * FLOATS_PER_JOINT;
                let part = first + part.start..first + part.end;
                if moves[part.clone()].contains(&true) {
                    animated.extend(part);
                } else if differs[part.clone()].contains(&true) {
                    per_clip.extend(part);
                } else {
                    return true;
                }
                false
            };
            joints.push(Joint {
                index: index as u16,
                parent: joint.parent.map(|parent| parent as u16),
                position: is_constant(POSITION).then_some(opening.position),
                scale: is_constant(SCALE).then_some(opening.scale),
                rotation: is_constant(ROTATION).then_some(opening.rotation),
            });
        }
        joints.sort_by_cached_key(|joint| skeleton.lineage(joint.index.into()).count());

        let mut animated = Table::new(&animated, skeleton.len());
        let mut per_clip = Table::new(&per_clip, skeleton.len());
        let (mut first_rows, mut rows) = (Vec::new(), 0);
        for ((clip, timeline), opening) in clips.iter().zip(timelines).zip(&openings) {
            first_rows.push(rows);
            rows += clip.frames().len();
            for_each_pose(skeleton, clip, timeline, |pose| animated.push(pose));
            per_clip.push(opening);
        }
        let bare = |joint: &Joint| Joint { position: None, scale: None, rotation: None, ..*joint };
        Self {
            joints_without_constants: joints.iter().map(bare).collect(),
            whole_pose_targets: Table::new(&Vec::from_iter(0..columns), skeleton.len()).targets,
            joints,
            animated,
            first_rows,
            per_clip,
        }
    }
}

/// Visits each frame with its root motion removed and its signs aligned to the frame before.
fn for_each_pose(
    skeleton: &Skeleton,
    clip: &Clip,
    timeline: &Timeline,
    mut visit: impl FnMut(&[Transform]),
) {
    let mut pose = vec![Transform::IDENTITY; skeleton.len()];
    for (frame, authored) in clip.frames().enumerate() {
        for ((stored, authored), joint) in pose.iter_mut().zip(authored).zip(skeleton.joints()) {
            let local = match joint.parent {
                Some(_) => *authored,
                None => timeline.relative_to_root(frame, authored),
            };
            *stored = local.aligned_with(stored);
        }
        visit(&pose);
    }
}

fn mark_changes(changed: &mut [bool], before: &[Transform], after: &[Transform]) {
    let (before, after): (&[f32], &[f32]) =
        (bytemuck::cast_slice(before), bytemuck::cast_slice(after));
    for ((changed, before), after) in changed.iter_mut().zip(before).zip(after) {
        *changed |= before != after;
    }
}
