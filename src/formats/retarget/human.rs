//! The plan for two human figures, whose joints pair by the bones that they are.

use glam::DQuat;

use super::figure::Figure;
use super::geometry::between;
use super::humanoid::Humanoid;
use super::plan::{Driver, Plan};
use super::reference::{Basis, Reference};
use super::{ground, t_pose};
use crate::math::DTransform;

/// A human figure, with its joint axes worked out.
pub(super) struct Human<'a> {
    pub figure: &'a Figure<'a>,
    pub body: &'a Humanoid,
    pub reference: Reference,
    /// Each joint's world rotation in a T-pose that faces +Z.
    pub t_pose: Vec<DQuat>,
}

impl<'a> Human<'a> {
    pub fn new(figure: &'a Figure<'a>, body: &'a Humanoid) -> Self {
        let reference = Reference::of(figure, body);
        let t_pose = t_pose::rotations(figure, body, &reference);
        Self { figure, body, reference, t_pose }
    }

    fn legs(&self) -> Vec<ground::Leg> {
        let limbs = Vec::from_iter(self.body.legs.into_iter().zip(self.body.toes));
        ground::legs(self.figure, &limbs, &self.t_pose, self.reference.basis == Basis::Rest)
    }

    /// The bone that a joint is, or else hangs from.
    fn part_of(&self, joint: usize) -> Option<&str> {
        self.figure.skeleton.lineage(joint).find_map(|it| self.body.bone_of(it))
    }

    /// The rest pose's local transforms. Where that pose means nothing, the rotations are those of
    /// the reference pose.
    fn relaxed_pose(&self) -> Vec<DTransform> {
        let joints = self.figure.skeleton.joints();
        let mut locals = Vec::from_iter(joints.iter().map(|joint| joint.rest.widen()));
        if self.reference.basis == Basis::Motion {
            let pose = &self.reference.pose;
            for joint in self.figure.skeleton.branch(self.body.hips).into_iter().skip(1) {
                let above = joints[joint].parent.map_or(DQuat::IDENTITY, |it| pose[it].rotation);
                locals[joint].rotation = above.conjugate() * pose[joint].rotation;
            }
        }
        locals
    }

    /// Where each bone of `chain` starts and ends, as shares of the way up to the joint `end`.
    fn spans(&self, chain: &[usize], end: Option<usize>) -> Vec<[f64; 2]> {
        let joints = Vec::from_iter(chain.iter().copied().chain(end));
        let length = |bone: &[usize]| between(&self.reference.pose, bone[0], bone[1]).length();
        let mut lengths = Vec::from_iter(joints.windows(2).map(length));
        lengths.resize(chain.len(), 0.0);
        let total = lengths.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mut start = 0.0;
        let span = |length: f64| {
            start += length / total;
            [start - length / total, start]
        };
        lengths.into_iter().map(span).collect()
    }
}

/// `by_name` has, for each joint of the target, the source's joint of a like name.
pub(super) fn plan(source: &Human, target: &Human, by_name: &[Option<usize>]) -> Plan {
    let theirs = source.body;
    let ours = target.body;
    let mut drivers = vec![None; by_name.len()];
    // Tails, hair and twist joints go by name, if they hang from the same part of both bodies.
    for (joint, &partner) in by_name.iter().enumerate() {
        if let Some(partner) = partner
            && ours.bone_of(joint).is_none()
            && theirs.bone_of(partner).is_none()
            && target.part_of(joint).is_some_and(|part| source.part_of(partner) == Some(part))
        {
            drivers[joint] = Some(Driver::of(partner));
        }
    }
    for (bone, &joint) in &ours.labels {
        drivers[joint] = theirs.labels.get(bone).copied().map(Driver::of);
    }
    let has_own_pelvis = ours.pelvis != ours.hips;
    drivers[ours.hips] = Some(Driver::of(if has_own_pelvis { theirs.hips } else { theirs.pelvis }));
    drivers[ours.pelvis] = Some(Driver::of(theirs.pelvis));

    let spine = |human: &Human| {
        let body = human.body;
        (body.spine.clone(), human.spans(&body.spine, body.neck.first().copied().or(body.head)))
    };
    let neck =
        |human: &Human| (human.body.neck.clone(), human.spans(&human.body.neck, human.body.head));
    spread(&mut drivers, spine(source), spine(target));
    spread(&mut drivers, neck(source), neck(target));
    drivers[ours.chest()] = Some(Driver::of(theirs.chest()));

    let limbs = |body: &Humanoid| body.legs.into_iter().chain(body.arms).flat_map(|it| it.bones());
    for ([partner, partner_end], [joint, end]) in limbs(theirs).zip(limbs(ours)) {
        drivers[joint] = Some(Driver { aim: Some([partner_end, end]), ..Driver::of(partner) });
    }
    Plan {
        drivers,
        source_axes: source.t_pose.clone(),
        target_axes: target.t_pose.clone(),
        undriven: target.relaxed_pose(),
        pelvis: [ours.hips, theirs.hips],
        carriers: Vec::new(),
        keeps_size: false,
        legs: source.legs().into_iter().zip(target.legs()).map(<[_; 2]>::from).collect(),
    }
}

/// A chain's joints, and the span of each one's bone.
type Chain = (Vec<usize>, Vec<[f64; 2]>);

/// Drives one chain by another. If their counts differ, each bone turns as the mean of the bones
/// that cover the same stretch, which keeps the direction of the whole.
fn spread(drivers: &mut [Option<Driver>], (theirs, their_spans): Chain, (ours, our_spans): Chain) {
    for (index, (&joint, [start, end])) in ours.iter().zip(our_spans).enumerate() {
        if theirs.len() == ours.len() {
            drivers[joint] = Some(Driver::of(theirs[index]));
            continue;
        }
        let overlaps = their_spans.iter().map(|span| end.min(span[1]) - start.max(span[0]));
        let sources = Vec::from_iter(theirs.iter().copied().zip(overlaps).filter(|it| it.1 > 0.0));
        drivers[joint] = if sources.is_empty() {
            theirs.get(index * theirs.len() / ours.len()).copied().map(Driver::of)
        } else {
            Some(Driver { sources, aim: None })
        };
    }
}
