//! The plan for two figures of any build, whose joints pair by name.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};

use super::figure::Figure;
use super::geometry::{arc, between, centre};
use super::ground::{self, Leg};
use super::humanoid::Limb;
use super::labels::{SIDES, middle_of, toes_of};
use super::plan::{Driver, Plan};
use crate::math::{bounds, turn_about};
use crate::rig::anatomy::Anatomy;

/// A joint travels if it moves on its parent by more than this share of the figure's span.
const TRAVEL: f64 = 0.01;

/// A paired joint of the target and its nearest paired ancestor, and their partners.
#[derive(Clone, Copy)]
pub(super) struct Bone {
    /// The source's upper and lower joint.
    pub source: [usize; 2],
    /// The target's upper and lower joint.
    pub target: [usize; 2],
}

/// The bones that both figures have, parents first.
pub(super) fn shared_bones(target: &Figure, partners: &[Option<usize>]) -> Vec<Bone> {
    let bone = |joint: usize| {
        let lower = partners[joint]?;
        let mut above = target.skeleton.lineage(joint).skip(1);
        let (top, upper) = above.find_map(|it| Some((it, partners[it]?)))?;
        Some(Bone { source: [upper, lower], target: [top, joint] })
    };
    (0..partners.len()).filter_map(bone).collect()
}

/// Whether the paired joints form one chain with no fork.
pub(super) fn is_bare_chain(target: &Figure, partners: &[Option<usize>]) -> bool {
    let bones = shared_bones(target, partners);
    bones.windows(2).all(|pair| pair[0].target[1] == pair[1].target[0])
}

/// `partners` has, for each joint of the target, the source's. `None` if none has one.
pub(super) fn plan(source: &Figure, target: &Figure, partners: &[Option<usize>]) -> Option<Plan> {
    let pelvis = pelvis(source, target, partners)?;
    let is_carrier =
        |joint: usize| target.parent(joint).is_none() || target.is_below(pelvis, joint);
    let carriers = (0..partners.len()).filter(|&joint| is_carrier(joint));
    Some(Plan {
        drivers: partners.iter().map(|partner| partner.map(Driver::of)).collect(),
        source_axes: source.rest.iter().map(|joint| joint.rotation).collect(),
        target_axes: posed_alike(source, target, partners, pelvis),
        undriven: target.skeleton.joints().iter().map(|joint| joint.rest.widen()).collect(),
        pelvis: [pelvis, partners[pelvis]?],
        carriers: carriers.filter_map(|joint| Some([joint, partners[joint]?])).collect(),
        legs: legs(source, target, partners, pelvis),
        keeps_size: false,
    })
}

/// The target's joint that carries its travel: the lowest one that moves on its parent in the source
/// and has half of the paired joints below it, or else the highest paired one.
fn pelvis(source: &Figure, target: &Figure, partners: &[Option<usize>]) -> Option<usize> {
    let mut paired_below = Vec::from_iter(partners.iter().map(|it| usize::from(it.is_some())));
    let paired: usize = paired_below.iter().sum();
    for joint in (0..partners.len()).rev() {
        if let Some(parent) = target.parent(joint) {
            paired_below[parent] += paired_below[joint];
        }
    }
    let span = source.skeleton.rest_span();
    let travels = |partner: usize| {
        let Some(parent) = source.parent(partner) else { return true };
        let poses = source.samples.iter().map(|it| &it.pose).chain([&source.rest]);
        let offsets =
            poses.map(|it| it[parent].rotation.conjugate() * between(it, parent, partner));
        let [low, high] = bounds(offsets);
        low.distance(high) > TRAVEL * span
    };
    let is_trunk = |joint: &usize| partners[*joint].is_some() && 2 * paired_below[*joint] > paired;
    let mut trunk = (0..partners.len()).filter(is_trunk);
    let moving = trunk.clone().rfind(|&joint| partners[joint].is_some_and(travels));
    moving.or(trunk.next()).or_else(|| partners.iter().position(Option::is_some))
}

/// The quarter turns about Y that best take the target's rest pose to the source's.
pub(super) fn facing(source: &Figure, target: &Figure, partners: &[Option<usize>]) -> DQuat {
    let pairs = partners.iter().enumerate().filter_map(|(joint, it)| Some(((*it)?, joint)));
    let (theirs, ours): (Vec<_>, Vec<_>) = pairs.unzip();
    let their_centre = centre(&source.rest, &theirs);
    let our_centre = centre(&target.rest, &ours);
    let mut sine = 0.0;
    let mut cosine = 0.0;
    for (partner, joint) in theirs.into_iter().zip(ours) {
        let to = (source.rest[partner].position - their_centre).with_y(0.0);
        let from = (target.rest[joint].position - our_centre).with_y(0.0);
        sine += from.cross(to).y;
        cosine += from.dot(to);
    }
    turn_about(DVec3::Y, (libm::atan2(sine, cosine) / FRAC_PI_2).round() * FRAC_PI_2)
}

/// The target's world rotations when it faces as the source does at rest, and each of its bones that
/// does not fork points as the source's does.
fn posed_alike(
    source: &Figure,
    target: &Figure,
    partners: &[Option<usize>],
    pelvis: usize,
) -> Vec<DQuat> {
    let mut bones_from = vec![Vec::new(); partners.len()];
    for bone in shared_bones(target, partners) {
        bones_from[bone.target[0]].push(bone);
    }
    let facing = facing(source, target, partners);
    let mut turns: Vec<DQuat> = Vec::with_capacity(partners.len());
    for (joint, bones) in bones_from.iter().enumerate() {
        let mut turn = target.parent(joint).map_or(facing, |parent| turns[parent]);
        if let [Bone { source: [upper, lower], target: [_, end] }] = bones[..]
            && target.is_below(joint, pelvis)
        {
            let own = turn * between(&target.rest, joint, end);
            turn = arc(own, between(&source.rest, upper, lower)) * turn;
        }
        turns.push(turn);
    }
    turns.into_iter().zip(&target.rest).map(|(turn, joint)| turn * joint.rotation).collect()
}

/// The legs that names tell of, and that both figures have.
fn legs(
    source: &Figure,
    target: &Figure,
    partners: &[Option<usize>],
    pelvis: usize,
) -> Vec<[Leg; 2]> {
    let anatomy = Anatomy::of(target.skeleton);
    let named = SIDES.into_iter().flat_map(|(side, _)| [anatomy.leg(side), anatomy.foreleg(side)]);
    let pair = |leg: crate::rig::anatomy::Limb| {
        let ours = [leg.top, middle_of(target, &anatomy, leg)?, leg.bottom];
        let theirs = [partners[ours[0]]?, partners[ours[1]]?, partners[ours[2]]?];
        let toes = toes_of(target, &anatomy, leg.bottom).filter(|&it| partners[it].is_some());
        let limb = |[top, middle, end]: [usize; 3]| Limb { top, middle, end };
        let is_whole = target.is_below(leg.top, pelvis) && source.is_below(theirs[2], theirs[0]);
        is_whole.then(|| ((limb(theirs), toes.and_then(|it| partners[it])), (limb(ours), toes)))
    };
    let (theirs, ours): (Vec<_>, Vec<_>) = named.flatten().filter_map(pair).unzip();
    let measured = |figure: &Figure, limbs: &[_]| {
        let standing = Vec::from_iter(figure.rest.iter().map(|joint| joint.rotation));
        ground::legs(figure, limbs, &standing, true)
    };
    let theirs = measured(source, &theirs);
    theirs.into_iter().zip(measured(target, &ours)).map(<[_; 2]>::from).collect()
}
