//! Finds a human's limbs from a skeleton's shape, where names do not tell.

use glam::DVec3;

use super::figure::Figure;
use super::geometry::{between, centre};
use super::labels::{self, ARM, LEG, Labels, SIDES};
use crate::math::{DTransform, bounds};
use crate::rig::anatomy::Anatomy;

/// The two of a pair of limbs differ in length by at most this share.
const LIKENESS: f64 = 0.2;
/// A limb's two long bones make up at least this share of it. Less means that twist joints split them.
const LONG_BONES: f64 = 0.45;
/// The shortest and the longest arm, in lengths of a leg.
const ARM_LENGTHS: [f64; 2] = [0.3, 1.8];
/// The shoulders are at least this far above the hips, in lengths of a leg.
const TORSO: f64 = 0.15;
/// Toes and knees that lead by less than this share of a leg do not tell which way is forward.
const CLEAR_LEAD: f64 = 0.02;

/// Two branches of one joint that are alike, and could be limbs.
struct Pair {
    /// Each one's top, middle and end joint.
    limbs: [[usize; 3]; 2],
    /// Each one's last joint.
    tips: [usize; 2],
    /// The length of the two long bones of one, in metres.
    length: f64,
}

impl Pair {
    /// Both limbs' top (0), middle (1) or end (2) joints.
    fn joints(&self, part: usize) -> [usize; 2] {
        self.limbs.map(|limb| limb[part])
    }
}

/// Adds the limbs that `labels` lacks, if the figure stands on two legs and has two arms.
pub(super) fn add_limbs(labels: &mut Labels, figure: &Figure) {
    let pose = tallest_pose(figure);
    let pairs = pairs(figure);
    let height = |pair: &Pair, part: usize| centre(pose, &pair.joints(part)).y;
    // Long bones count too, or toes that are modelled one by one would win.
    let depth = |pair: &&Pair| height(pair, 2) - pair.length;
    let Some(legs) = pairs.iter().min_by(|a, b| depth(a).total_cmp(&depth(b))) else { return };
    let could_be_arms = |pair: &&Pair| {
        (ARM_LENGTHS[0]..ARM_LENGTHS[1]).contains(&(pair.length / legs.length))
            && height(pair, 0) - height(legs, 0) > TORSO * legs.length
    };
    // Arms are set wider than braids or the edges of a cape.
    let width = |pair: &&Pair| between(pose, pair.limbs[0][1], pair.limbs[1][1]).length();
    let arms = pairs.iter().filter(could_be_arms).max_by(|a, b| width(a).total_cmp(&width(b)));
    let Some(arms) = arms else { return };
    let Some(left) = leftward(labels, figure, pose, [legs, arms]) else { return };

    for (pair, parts) in [(legs, LEG), (arms, ARM)] {
        let [one, other] = pair.limbs;
        let is_left = between(pose, other[0], one[0]).dot(left) > 0.0;
        let limbs = if is_left { [one, other] } else { [other, one] };
        for ((_, side), limb) in SIDES.into_iter().zip(limbs) {
            for (part, joint) in parts.into_iter().zip(limb) {
                labels::add(labels, format!("{side}{part}"), joint);
            }
        }
    }
}

/// The rest pose, unless the clips show the figure far taller, as they do if it lies or is folded.
fn tallest_pose<'a>(figure: &'a Figure) -> &'a [DTransform] {
    let height = |pose: &&[DTransform]| {
        let [low, high] = bounds(pose.iter().map(|joint| joint.position));
        high.y - low.y
    };
    let poses = figure.samples.iter().map(|sample| &sample.pose[..]);
    let tallest = poses.max_by(|a, b| height(a).total_cmp(&height(b)));
    let rest = &figure.rest[..];
    tallest.filter(|pose| 0.75 * height(pose) > height(&rest)).unwrap_or(rest)
}

fn pairs(figure: &Figure) -> Vec<Pair> {
    let children = figure.children();
    let reaches = figure.reaches();
    let extent = |joint: &usize| figure.offset(*joint) + reaches[*joint];
    let longest_child = |joint: &usize| {
        children[*joint].iter().copied().max_by(|a, b| extent(a).total_cmp(&extent(b)))
    };
    let mut pairs = Vec::new();
    for siblings in children.iter().filter(|siblings| siblings.len() > 1) {
        let mut limbs = Vec::new();
        for &top in siblings {
            let path = Vec::from_iter(std::iter::successors(Some(top), longest_child));
            if let Some((limb, length)) = long_bones(figure, &path) {
                limbs.push((limb, length, path[path.len() - 1], figure.skeleton.branch(top).len()));
            }
        }
        for (index, &(one, length, tip, size)) in limbs.iter().enumerate() {
            let alike = limbs[index + 1..].iter().filter(|other| {
                // One hand may hold a few more joints than the other.
                (other.1 - length).abs() < LIKENESS * length && other.3.abs_diff(size) <= size / 3
            });
            pairs.extend(alike.map(|it| Pair { limbs: [one, it.0], tips: [tip, it.2], length }));
        }
    }
    pairs
}

/// The ends of the two longest bones in a row along `path`, and their length together.
fn long_bones(figure: &Figure, path: &[usize]) -> Option<([usize; 3], f64)> {
    let distance = |from: usize, to: usize| between(&figure.rest, from, to).length();
    let whole: f64 = path[1..].iter().map(|&joint| figure.offset(joint)).sum();
    let best = |stride: usize| {
        let limbs = path.windows(2 * stride + 1).map(|it| [it[0], it[stride], it[2 * stride]]);
        let shorter = |it: &[usize; 3]| distance(it[0], it[1]).min(distance(it[1], it[2]));
        let limb = limbs.max_by(|a, b| shorter(a).total_cmp(&shorter(b)))?;
        let length = distance(limb[0], limb[1]) + distance(limb[1], limb[2]);
        (length > LONG_BONES * whole).then_some((limb, length))
    };
    best(1).or_else(|| best(2))
}

/// The direction of the body's left: from a joint whose side is known, or else from the way that
/// the body faces.
fn leftward(
    labels: &Labels,
    figure: &Figure,
    pose: &[DTransform],
    [legs, arms]: [&Pair; 2],
) -> Option<DVec3> {
    let anatomy = Anatomy::of(figure.skeleton);
    let side_of = |joint: usize| {
        let (bone, _) = labels.iter().find(|&(_, &labelled)| labelled == joint)?;
        SIDES.into_iter().find(|(_, word)| bone.starts_with(word)).map(|(side, _)| side)
    };
    for pair in [legs, arms] {
        for (own, other) in [(0, 1), (1, 0)] {
            let outward = between(pose, pair.limbs[other][0], pair.limbs[own][0]);
            let mut joints = pair.limbs[own].into_iter();
            if let Some(side) = joints.find_map(|it| side_of(it).or(anatomy.side(it))) {
                return Some(if side == SIDES[0].0 { outward } else { -outward });
            }
        }
    }
    let across = between(pose, legs.limbs[0][0], legs.limbs[1][0]).try_normalize()?;
    let normal = across.cross(DVec3::Y);
    let [hips, knees, ankles] = [0, 1, 2].map(|part| centre(pose, &legs.joints(part)));
    let toes_lead = centre(pose, &legs.tips) - ankles;
    let knees_lead = knees - (hips + ankles) / 2.0;
    let lead = (toes_lead + knees_lead).dot(normal);
    let forward = match figure.skeleton.stated_forward() {
        Some(stated) => stated,
        None if lead.abs() > CLEAR_LEAD * legs.length => normal * lead.signum(),
        None => DVec3::Z,
    };
    Some(DVec3::Y.cross(forward)).filter(|left| left.dot(across).abs() > 0.5)
}
