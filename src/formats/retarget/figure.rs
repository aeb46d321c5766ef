//! One side of a retargeting: a skeleton, and what its file shows of it.

use super::geometry::{between, quantile};
use crate::math::DTransform;
use crate::{Clip, Skeleton, Transform};

/// The most poses that are taken from a file's clips.
const SAMPLES: usize = 200;
/// The seconds over which a sample's speeds are measured.
const SPEED_INTERVAL: f64 = 0.05;

/// A pose of a clip, in world space.
pub(super) struct Sample {
    pub pose: Vec<DTransform>,
    /// Each joint's speed, in m/s.
    pub speeds: Vec<f64>,
}

pub(super) struct Figure<'a> {
    pub skeleton: &'a Skeleton,
    /// The rest pose, in world space.
    pub rest: Vec<DTransform>,
    /// Poses spread evenly over the file's own clips, if it has any.
    pub samples: Vec<Sample>,
    /// The human bones that the file states, by their VRM names.
    pub stated: Vec<(String, usize)>,
    /// Whether the file has bare positions, so that its rest pose and rotations are made up.
    pub is_points: bool,
    /// Whether its floor is where its clips have it. If not, it is at height 0.
    pub keeps_floor: bool,
}

impl<'a> Figure<'a> {
    /// Each of `clips` has the joints of `skeleton`.
    pub fn new(skeleton: &'a Skeleton, clips: &[Clip]) -> Self {
        let rest = skeleton.rest_pose();
        let samples = samples(skeleton, clips);
        Self { skeleton, rest, samples, stated: Vec::new(), is_points: false, keeps_floor: true }
    }

    pub fn name(&self, joint: usize) -> &'a str {
        &self.skeleton.joints()[joint].name
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.skeleton.joints()[joint].parent
    }

    /// Each joint's children.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.skeleton.len()];
        for joint in 0..self.skeleton.len() {
            if let Some(parent) = self.parent(joint) {
                children[parent].push(joint);
            }
        }
        children
    }

    /// Whether `joint` descends from `top`, and is not `top` itself.
    pub fn is_below(&self, joint: usize, top: usize) -> bool {
        self.skeleton.lineage(joint).skip(1).any(|it| it == top)
    }

    /// The joints after `top`, down to `bottom`. There are none unless one descends from the other.
    pub fn path_after(&self, top: usize, bottom: usize) -> Vec<usize> {
        self.skeleton.chain(top, bottom).into_iter().flatten().skip(1).collect()
    }

    /// The distance from a joint to its parent at rest, in metres.
    pub fn offset(&self, joint: usize) -> f64 {
        self.parent(joint).map_or(0.0, |parent| between(&self.rest, parent, joint).length())
    }

    /// The usual distance between two joints in the clips, or else at rest, in metres.
    pub fn posed_distance(&self, one: usize, other: usize) -> f64 {
        let distances = self.samples.iter().map(|it| between(&it.pose, one, other).length());
        quantile(distances, 0.5).unwrap_or_else(|| between(&self.rest, one, other).length())
    }

    /// For each joint, the length of the longest path down from it at rest, in metres.
    pub fn reaches(&self) -> Vec<f64> {
        let mut reaches = vec![0.0; self.skeleton.len()];
        for joint in (0..self.skeleton.len()).rev() {
            if let Some(parent) = self.parent(joint) {
                reaches[parent] = f64::max(reaches[parent], reaches[joint] + self.offset(joint));
            }
        }
        reaches
    }
}

/// A frame of local transforms, in world space.
pub(super) fn world_pose(skeleton: &Skeleton, locals: &[Transform]) -> Vec<DTransform> {
    let mut pose = Vec::from_iter(locals.iter().map(Transform::widen));
    skeleton.compose(&mut pose);
    pose
}

fn samples(skeleton: &Skeleton, clips: &[Clip]) -> Vec<Sample> {
    let clips = clips.iter().filter(|clip| !clip.is_placeholder());
    let total: usize = clips.clone().map(|clip| clip.frames().len()).sum();
    let frames = clips.flat_map(|clip| (0..clip.frames().len()).map(move |frame| (clip, frame)));
    let sample = |(clip, frame): (&Clip, usize)| {
        let step = ((SPEED_INTERVAL * clip.fps()) as usize).max(1);
        let has_later = frame + step < clip.frames().len();
        let other = if has_later { frame + step } else { frame.saturating_sub(step) };
        let seconds = other.abs_diff(frame).max(1) as f64 / clip.fps();
        let pose = world_pose(skeleton, clip.frame(frame));
        let other = world_pose(skeleton, clip.frame(other));
        let speeds = pose.iter().zip(other).map(|(a, b)| a.position.distance(b.position) / seconds);
        Sample { speeds: speeds.collect(), pose }
    };
    frames.step_by(total.div_ceil(SAMPLES).max(1)).map(sample).collect()
}
