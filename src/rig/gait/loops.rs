//! Loops that stay on the spot, and what can be made of one: a stand, a shorter stride, a way back.

use glam::{DQuat, DVec3};

use super::cycle::{Cycle, Swing};
use super::take::Take;
use crate::Result;
use crate::math::{DTransform, Planar};
use crate::rig::anatomy::Anatomy;
use crate::rig::legs::Leg;
use crate::rig::{Clip, Skeleton, Transform};

/// How far into its stance a foot is flat and under the body.
const MID_STANCE: f64 = 0.4;

/// Local poses at even times, the last of which leads into the first. The body faces +Z over the origin.
///
/// It keeps the sway and the turn of its hips, which a clip that plays from its file gives to the root.
#[derive(Clone)]
pub(crate) struct Loop<'a> {
    skeleton: &'a Skeleton,
    legs: &'a [Leg],
    /// The topmost joint of the body. Those above it rest.
    top: usize,
    poses: Vec<Vec<DTransform>>,
    pub seconds: f64,
    pub swings: Vec<Swing>,
}

impl<'a> Loop<'a> {
    /// So many poses of a cycle, from a `phase` of it on. What differs between its two ends is spread
    /// evenly over it.
    pub fn cut(take: &Take<'a>, cycle: &Cycle, count: usize, phase: f64) -> Self {
        let sample = |share: f64| {
            let mut pose = take.skeleton.rest_pose();
            take.clip
                .sample(cycle.first as f64 + share * (cycle.last - cycle.first) as f64, &mut pose);
            make_relative(&mut pose, take, steady_root(take, cycle, share));
            pose
        };
        let [start, end] = [0.0, 1.0].map(sample);
        let closed = |index: usize| {
            let share = (phase + index as f64 / count as f64).fract();
            let mut pose = sample(share);
            for ((local, start), end) in pose.iter_mut().zip(&start).zip(&end) {
                let middle = start.slerp(*end, 0.5);
                let trend = start.slerp(*end, share);
                local.position += middle.position - trend.position;
                local.scale += middle.scale - trend.scale;
                local.rotation = middle.rotation * trend.rotation.conjugate() * local.rotation;
            }
            pose
        };
        let shifted =
            |swing: &Swing| Swing { middle: (swing.middle - phase).rem_euclid(1.0), ..*swing };
        Self {
            skeleton: take.skeleton,
            legs: take.legs,
            top: take.top,
            poses: (0..count).map(closed).collect(),
            seconds: cycle.seconds,
            swings: cycle.swings.iter().map(shifted).collect(),
        }
    }

    /// A cycle with its seam closed, at the take's own rate and place, and travelling as it does there.
    pub fn closed_clip(take: &Take, cycle: &Cycle) -> Result<Clip> {
        let count = (cycle.last - cycle.first).max(1);
        let mut closed = Loop::cut(take, cycle, count, 0.0);
        closed.poses.push(closed.poses[0].clone());
        for index in 0..=count {
            closed.move_body(index, steady_root(take, cycle, index as f64 / count as f64));
        }
        let transforms = closed.poses.into_iter().flatten().map(Transform::narrow).collect();
        let clip = Clip::new(take.clip.name(), take.clip.fps(), take.skeleton.len(), transforms)?;
        Ok(clip.measured_from(take.clip.origin().into()))
    }

    /// A clip that ends with its first pose.
    pub fn to_clip(&self, name: &str) -> Result<Clip> {
        let poses = self.poses.iter().chain(&self.poses[..1]);
        let transforms = poses.flatten().map(|&local| Transform::narrow(local)).collect();
        Clip::new(name, self.poses.len() as f64 / self.seconds, self.skeleton.len(), transforms)
    }

    /// One of its poses in model space.
    pub fn model_pose(&self, index: usize) -> Vec<DTransform> {
        let mut pose = self.poses[index].clone();
        self.skeleton.compose(&mut pose);
        pose
    }

    /// A joint's mean position in model space.
    pub fn mean_position(&self, joint: usize) -> DVec3 {
        let positions = (0..self.poses.len()).map(|index| self.model_pose(index)[joint].position);
        positions.sum::<DVec3>() / self.poses.len() as f64
    }

    /// A toe's mean position in model space while it is planted.
    pub fn planted_position(&self, leg: usize) -> DVec3 {
        let toe = self.legs[leg].toe;
        let Some(swing) = self.swings.get(leg) else { return self.mean_position(toe) };
        let during = [0.3, 0.4, 0.5, 0.6, 0.7].map(|share| self.in_stance(swing, share));
        during.iter().map(|&index| self.model_pose(index)[toe].position).sum::<DVec3>() / 5.0
    }

    /// The mean height of the planted toes, in metres.
    pub fn sole_height(&self) -> f64 {
        let heights = (0..self.legs.len()).map(|leg| self.planted_position(leg).y);
        heights.sum::<f64>() / self.legs.len() as f64
    }

    /// The height of the top of the head in its first pose, in metres.
    pub fn height(&self) -> f64 {
        /// The share of a person's height that is above the joint of the head.
        const SKULL: f64 = 0.1;
        let pose = self.model_pose(0);
        let top =
            |joints: &[usize]| joints.iter().map(|&it| pose[it].position.y).fold(0.0, f64::max);
        match Anatomy::of(self.skeleton).neck() {
            // Ears, hair and hats do not count.
            Some(neck) => pose[neck.bottom].position.y / (1.0 - SKULL),
            None => top(&self.skeleton.branch(self.top)),
        }
    }

    /// The mean speed of its joints, in m/s.
    pub fn liveliness(&self) -> f64 {
        let poses = Vec::from_iter((0..self.poses.len()).map(|index| self.model_pose(index)));
        let moves = poses.array_windows().flat_map(|[from, to]| from.iter().zip(to));
        let way: f64 = moves.map(|(from, to)| from.position.distance(to.position)).sum();
        way / self.skeleton.len() as f64 / self.seconds
    }

    /// Raises or lowers it until its planted toes are at a `height`, since takes disagree on the floor.
    pub fn with_sole_at(mut self, height: f64) -> Self {
        let rise = height - self.sole_height();
        for index in 0..self.poses.len() {
            self.shift_body(index, DVec3::Y * rise);
        }
        self
    }

    /// The gait's mean pose, on legs that are each as they are in mid-stance.
    pub fn standing(&self) -> Self {
        let mut pose = self.poses[0].clone();
        for (count, other) in self.poses.iter().enumerate().skip(1) {
            for (mean, &local) in pose.iter_mut().zip(other) {
                *mean = mean.slerp(local, 1.0 / (count + 1) as f64);
            }
        }
        let mut model = pose.clone();
        self.skeleton.compose(&mut model);
        for (leg, swing) in self.legs.iter().zip(&self.swings) {
            let index = self.in_stance(swing, MID_STANCE);
            for joint in self.skeleton.branch(leg.hip) {
                pose[joint] = self.poses[index][joint];
            }
            // The pelvis is tilted then, and level here.
            let parent = self.skeleton.joints()[leg.hip].parent;
            let above = parent.map_or(DQuat::IDENTITY, |parent| model[parent].rotation);
            pose[leg.hip].rotation = above.conjugate() * self.model_pose(index)[leg.hip].rotation;
        }
        let stand = Self { poses: vec![pose], seconds: 1.0, swings: Vec::new(), ..*self };
        stand.with_sole_at(self.sole_height())
    }

    /// The gait with only a `share` of its swing about a `stand`. It keeps all of its sway from side to
    /// side, as a slow walker does, and that share of its flight if it `may_fly`.
    pub fn shortened(&self, stand: &Self, share: f64, may_fly: bool) -> Self {
        let sole = self.sole_height();
        let mut short = self.clone();
        for index in 0..self.poses.len() {
            for (local, standing) in short.poses[index].iter_mut().zip(&stand.poses[0]) {
                *local = standing.slerp(*local, share);
            }
            let whole = self.model_pose(index);
            let model = short.model_pose(index);
            let [before, now] = [&whole, &model].map(|pose| {
                self.legs.iter().map(|leg| pose[leg.toe].position.y).fold(f64::MAX, f64::min)
            });
            let lowest = if may_fly { sole + (before - sole) * share } else { sole };
            let sway = whole[self.top].position.x - model[self.top].position.x;
            short.shift_body(index, DVec3::new(sway, lowest - now, 0.0));
        }
        short
    }

    /// The same played backward, from the same phase.
    pub fn reversed(&self) -> Self {
        let mut reversed = self.clone();
        reversed.poses[1..].reverse();
        for swing in &mut reversed.swings {
            swing.middle = (-swing.middle).rem_euclid(1.0);
        }
        reversed
    }

    /// The index of the pose that is a `share` of the way through a foot's stance.
    fn in_stance(&self, swing: &Swing, share: f64) -> usize {
        let phase = swing.middle + swing.share / 2.0 + share * (1.0 - swing.share);
        (phase * self.poses.len() as f64).round() as usize % self.poses.len()
    }

    fn shift_body(&mut self, index: usize, shift: DVec3) {
        self.move_body(index, DTransform::rigid(shift, DQuat::IDENTITY));
    }

    /// Moves the body of one pose in model space.
    fn move_body(&mut self, index: usize, by: DTransform) {
        let parent = self.skeleton.joints()[self.top].parent;
        let above = parent.map_or(DTransform::IDENTITY, |parent| self.model_pose(index)[parent]);
        let top = &mut self.poses[index][self.top];
        *top = above.inverse() * by * above * *top;
    }
}

/// Where the body would be, a `share` of the way through a cycle, if it went straight and evenly.
fn steady_root(take: &Take, cycle: &Cycle, share: f64) -> DTransform {
    let frames = cycle.first..=cycle.last;
    let count = (cycle.last - cycle.first + 1) as f64;
    let middle = frames.map(|frame| take.pelvis(frame)).sum::<DVec3>() / count;
    let at = middle + (take.pelvis(cycle.last) - take.pelvis(cycle.first)) * (share - 0.5);
    let heading = if cycle.swings.is_empty() { cycle.heading } else { cycle.course() };
    Planar::new(at.x, at.z, heading).to_transform()
}

/// Makes a local pose relative to a `root`. The joints above the body go to their rest, so that loops
/// from different places of different takes can be blended.
fn make_relative(pose: &mut [DTransform], take: &Take, root: DTransform) {
    let joints = take.skeleton.joints();
    let dummies = Vec::from_iter(take.skeleton.lineage(take.top).skip(1));
    let rest = take.skeleton.rest_pose();
    let mut world = pose.to_vec();
    take.skeleton.compose(&mut world);
    for (index, joint) in joints.iter().enumerate() {
        if dummies.contains(&index) {
            pose[index] = joint.rest.widen();
        } else if joint.parent.is_none_or(|parent| dummies.contains(&parent)) {
            let above = joint.parent.map_or(DTransform::IDENTITY, |parent| rest[parent]);
            pose[index] = above.inverse() * root.inverse() * world[index];
        }
    }
}
