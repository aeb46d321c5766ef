//! Whether clips can go on a skeleton as they are, joint for joint of the same name.

use super::creature::{Bone, facing, shared_bones};
use super::figure::Figure;
use super::geometry::{angle, angle_apart, between, in_own_axes};
use super::human::Human;
use super::reference::Basis;

/// The most degrees between the axes of two limbs that agree. Actors of one studio differ by less.
pub(super) const LIMB_TOLERANCE: f64 = 12.0;
/// The same for a limb's roll and for the trunk, which a rest pose shows less clearly.
const ROLL_TOLERANCE: f64 = 25.0;
/// The same for any other bone, such as the one from the pelvis to a hip, which varies with the build.
pub(super) const BUILD_TOLERANCE: f64 = 50.0;
/// A bone shorter than this share of the figure's span has no telling direction.
const SHORT: f64 = 0.03;
/// Bones whose lengths differ by less than this share of the span are equally long. That is 2 mm on
/// a human.
const SAME_LENGTH: f64 = 0.001;

/// Whether `same_name` pairs every bone of the limbs and the trunk with its counterpart.
pub(super) fn human_names_agree(
    source: &Human,
    target: &Human,
    same_name: &[Option<usize>],
) -> bool {
    let theirs = source.body;
    let ours = target.body;
    let limbs = ours.legs.iter().chain(&ours.arms).flat_map(|it| [it.top, it.middle, it.end]);
    let trunk = [ours.hips].into_iter().chain(ours.spine.iter().copied()).chain(ours.head);
    limbs.chain(trunk).all(|joint| match same_name[joint] {
        Some(partner) => theirs.bone_of(partner) == ours.bone_of(joint),
        None => Some(joint) == ours.head && theirs.head.is_none(),
    })
}

/// Whether the limbs and the trunk lie alike in the axes of their joints.
pub(super) fn human_axes_agree(source: &Human, target: &Human) -> bool {
    let bones = |human: &Human| {
        Vec::from_iter(human.body.legs.iter().chain(&human.body.arms).flat_map(|it| it.bones()))
    };
    let pairs = Vec::from_iter(bones(source).into_iter().zip(bones(target)));
    let points_alike = |&(theirs, ours): &([usize; 2], [usize; 2])| {
        let bone = Bone { source: theirs, target: ours };
        apart(source.figure, target.figure, bone) < LIMB_TOLERANCE.to_radians()
    };
    if source.figure.is_points || !pairs.iter().all(points_alike) {
        return false;
    }
    // Two guesses from motion differ too much to be compared.
    if [source, target].iter().any(|human| human.reference.basis == Basis::Motion) {
        return true;
    }
    let trunk = [(source.body.hips, target.body.hips), (source.body.chest(), target.body.chest())];
    let mut joints = pairs.iter().map(|(theirs, ours)| (theirs[0], ours[0])).chain(trunk);
    joints.all(|(theirs, ours)| {
        angle_apart(source.t_pose[theirs], target.t_pose[ours]) < ROLL_TOLERANCE.to_radians()
    })
}

/// The most degrees between any long bone's directions on the two figures, each in the axes of its
/// upper joint. The bones above `pelvis` do not count, since they carry travel.
pub(super) fn widest_bone_angle(
    source: &Figure,
    target: &Figure,
    partners: &[Option<usize>],
    pelvis: usize,
) -> f64 {
    let bones = long_bones(source, target, partners, pelvis).into_iter();
    bones.map(|bone| apart(source, target, bone).to_degrees()).fold(0.0, f64::max)
}

/// Whether two rest poses have the same shape and other axes, as a copy with rolled bones does.
pub(super) fn is_rolled(
    source: &Figure,
    target: &Figure,
    partners: &[Option<usize>],
    pelvis: usize,
) -> bool {
    let facing = facing(source, target, partners);
    let bones = long_bones(source, target, partners, pelvis);
    let has_same_shape =
        bones.iter().all(|&Bone { source: [upper, lower], target: [top, end] }| {
            let own = facing * between(&target.rest, top, end);
            angle(own, between(&source.rest, upper, lower)) < LIMB_TOLERANCE.to_radians()
        });
    let has_other_axes = |bone: &Bone| {
        let own = facing * target.rest[bone.target[0]].rotation;
        angle_apart(own, source.rest[bone.source[0]].rotation) > ROLL_TOLERANCE.to_radians()
    };
    has_same_shape && bones.iter().any(has_other_axes)
}

/// The bone whose length differs most between the clips and the target, if any differs: its lower
/// joint on the target, and both lengths in metres.
pub(super) fn largest_misfit(
    source: &Figure,
    target: &Figure,
    partners: &[Option<usize>],
    pelvis: usize,
) -> Option<(usize, [f64; 2])> {
    let bones = shared_bones(target, partners).into_iter();
    let lengths = bones.filter(|bone| target.is_below(bone.target[1], pelvis)).map(|bone| {
        let Bone { source: [upper, lower], target: [top, end] } = bone;
        (end, [source.posed_distance(upper, lower), between(&target.rest, top, end).length()])
    });
    let misfit = |(_, [theirs, ours]): &(usize, [f64; 2])| (theirs - ours).abs();
    let largest = lengths.max_by(|a, b| misfit(a).total_cmp(&misfit(b)));
    largest.filter(|it| misfit(it) > SAME_LENGTH * target.skeleton.rest_span())
}

fn long_bones(
    source: &Figure,
    target: &Figure,
    partners: &[Option<usize>],
    pelvis: usize,
) -> Vec<Bone> {
    let shortest = [source, target].map(|figure| SHORT * figure.skeleton.rest_span());
    let is_long = |&Bone { source: [upper, lower], target: [top, end] }: &Bone| {
        between(&source.rest, upper, lower).length() > shortest[0]
            && between(&target.rest, top, end).length() > shortest[1]
            && target.is_below(end, pelvis)
    };
    shared_bones(target, partners).into_iter().filter(is_long).collect()
}

/// The radians between a bone's directions on the two figures, each in its upper joint's axes.
fn apart(source: &Figure, target: &Figure, bone: Bone) -> f64 {
    let Bone { source: [upper, lower], target: [top, end] } = bone;
    angle(in_own_axes(&source.rest, upper, lower), in_own_axes(&target.rest, top, end))
}
