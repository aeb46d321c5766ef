//! Which of a skeleton's joints make up the body, as against dummy roots and props.

use glam::DVec3;

use super::Skeleton;
use super::anatomy::{Anatomy, Limb, Side};
use super::strands::{StrandKind, strands};

/// Fingers, toes and the skull reach at most this share of a limb's length beyond it.
const EXTREMITY: f64 = 0.6;
/// A link above the pelvis that is at one time this many times as long as at another is travel.
const ELASTIC: f64 = 1.5;
/// The most dummy joints above a pelvis that is known only by its three children.
const MAX_DUMMIES: usize = 2;

/// A skeleton's body, as some poses show it. Lengths are in the poses' unit.
pub(crate) struct Body {
    /// The joints of the body, parents first. There is at least one.
    pub joints: Vec<usize>,
    /// The pelvis, or else the body's top joint.
    pub centre: usize,
    /// The longest path along its bones.
    pub span: f64,
    /// Whether the names tell of two arms.
    pub has_arms: bool,
    head: Option<usize>,
    legs: Vec<Limb>,
}

impl Body {
    /// Each of `poses` has the world position of every joint, and there is at least one.
    pub fn of(skeleton: &Skeleton, poses: &[&[DVec3]]) -> Self {
        let anatomy = Anatomy::of(skeleton);
        let sides = [Side::Left, Side::Right];
        let legs = Vec::from_iter(sides.into_iter().filter_map(|side| anatomy.leg(side)));
        let arms = Vec::from_iter(sides.into_iter().filter_map(|side| anatomy.arm(side)));
        let head = anatomy.head();

        let hips = anatomy.hips().and_then(|hips| skeleton.common_ancestor(&hips));
        let pelvis = hips.or_else(|| anatomy.pelvis());
        let limbs = legs.iter().chain(&arms).map(|limb| limb.top);
        let top = match pelvis {
            Some(pelvis) => {
                skeleton.common_ancestor(&Vec::from_iter(limbs.chain(head).chain([pelvis])))
            }
            None => below_dummies(skeleton),
        };
        let centre = pelvis.or(top).unwrap_or(0);

        let mut is_body = vec![top.is_none(); skeleton.len()];
        for joint in top.map_or(Vec::new(), |top| skeleton.branch(top)) {
            is_body[joint] = true;
        }
        let lengths = bone_lengths(skeleton, poses, centre);
        if legs.len() == 2 && arms.len() == 2 {
            let own = limbs_and_extremities(skeleton, &anatomy, &legs, &arms, &lengths);
            for (is_body, is_own) in is_body.iter_mut().zip(own) {
                *is_body &= is_own;
            }
        }
        for prop in anatomy.props() {
            is_body[prop] = false;
        }
        is_body[centre] = true;

        let bone = |joint: usize, parent: usize| {
            if is_body[joint] && is_body[parent] { lengths[joint] } else { None }
        };
        let span = skeleton.longest_path(bone);
        let joints = (0..skeleton.len()).filter(|&joint| is_body[joint]).collect();
        Self { joints, centre, span, has_arms: arms.len() == 2, head, legs }
    }

    /// Whether the names tell where the feet are.
    pub fn has_legs(&self) -> bool {
        !self.legs.is_empty()
    }

    /// The mean of the directions from the feet to the hips and to the head, or without legs from
    /// the centre to the head. It is near 1 long for a body that stands straight.
    pub fn posture(&self, pose: &[DVec3]) -> Option<DVec3> {
        let head = self.head.map(|head| pose[head]);
        if self.legs.is_empty() {
            return (head? - pose[self.centre]).try_normalize();
        }
        let mean = |end: fn(&Limb) -> usize| {
            self.legs.iter().map(|leg| pose[end(leg)]).sum::<DVec3>() / self.legs.len() as f64
        };
        let feet = mean(|leg| leg.bottom);
        let hips = mean(|leg| leg.top);
        let toward = |part: DVec3| (part - feet).normalize_or_zero();
        Some((toward(hips) + toward(head.unwrap_or(hips))) / 2.0)
    }
}

/// The pelvis of a skeleton whose names say nothing, if only single joints lie above it.
fn below_dummies(skeleton: &Skeleton) -> Option<usize> {
    let children = |parent: Option<usize>| {
        Vec::from_iter((0..skeleton.len()).filter(|&it| skeleton.joints()[it].parent == parent))
    };
    let mut joint = None;
    for _ in 0..=MAX_DUMMIES {
        let &[only] = &children(joint)[..] else { return None };
        joint = Some(only);
        if children(joint).len() >= 3 {
            return joint;
        }
    }
    None
}

/// Each joint's median distance from its parent. `None` for a link that carries travel.
fn bone_lengths(skeleton: &Skeleton, poses: &[&[DVec3]], centre: usize) -> Vec<Option<f64>> {
    let above_centre = Vec::from_iter(skeleton.lineage(centre).skip(1));
    let mut lengths = Vec::with_capacity(poses.len());
    let length = |(index, joint): (usize, &super::Joint)| {
        let parent = joint.parent?;
        lengths.clear();
        lengths.extend(poses.iter().map(|pose| pose[index].distance(pose[parent])));
        lengths.sort_by(f64::total_cmp);
        let is_elastic = lengths[lengths.len() - 1] > ELASTIC * lengths[0];
        (!is_elastic || !above_centre.contains(&parent)).then(|| lengths[lengths.len() / 2])
    };
    skeleton.joints().iter().enumerate().map(length).collect()
}

/// For each joint of a body with arms and legs, whether it leads to a hand, a foot, the head or the
/// tip of a tail, or is close beyond one. Anything else is carried or worn.
fn limbs_and_extremities(
    skeleton: &Skeleton,
    anatomy: &Anatomy,
    legs: &[Limb],
    arms: &[Limb],
    lengths: &[Option<f64>],
) -> Vec<bool> {
    let reach = |limb: &Limb| {
        let bones = skeleton.lineage(limb.bottom).take_while(|&joint| joint != limb.top);
        EXTREMITY * bones.filter_map(|joint| lengths[joint]).sum::<f64>()
    };
    let ends = legs.iter().chain(arms).map(|limb| (limb.bottom, reach(limb)));
    let head = anatomy.head().map(|head| (head, reach(&arms[0])));
    let tails = strands(skeleton).into_iter().filter(|strand| strand.kind == StrandKind::Tail);
    let tails = tails.map(|tail| (tail.limb.bottom, 0.0));

    let mut is_own = vec![false; skeleton.len()];
    // For each joint at or beyond an end, how much further the body may reach.
    let mut reach_left = vec![None; skeleton.len()];
    for (end, reach) in ends.chain(head).chain(tails) {
        reach_left[end] = Some(reach);
        for joint in skeleton.lineage(end) {
            is_own[joint] = true;
        }
    }
    for (index, joint) in skeleton.joints().iter().enumerate() {
        let inherited = joint.parent.and_then(|parent| reach_left[parent]);
        let left = inherited.map(|reach| reach - lengths[index].unwrap_or(0.0));
        if !is_own[index] && left.is_some_and(|left| left >= 0.0) {
            is_own[index] = true;
            reach_left[index] = left;
        }
    }
    is_own
}
