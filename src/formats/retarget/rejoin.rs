//! Gives a rig whose limbs hang loose the hierarchy that its body has.
//!
//! Constraints hold such a rig together in the tool that made it, and files keep none. Rigify's limbs
//! come loose from its spine, and a foot that is its own IK target from its leg.

use std::collections::HashMap;

use glam::DVec3;

use super::labels::SIDES;
use crate::math::DTransform;
use crate::rig::anatomy::{Anatomy, without_namespace};
use crate::{Joint, Skeleton, Transform};

/// What Rigify calls the bones that move the mesh, and the hidden bones that those copy.
const DEFORMING: &str = "DEF-";
const ORIGINAL: &str = "ORG-";

/// The same joints and rest pose with other parents, if any limb is loose. Rigify's controls are
/// left out.
pub(super) fn rejoined(skeleton: &Skeleton) -> Option<Skeleton> {
    let deforming = deforming_bones(skeleton);
    let body = deforming.as_ref().unwrap_or(skeleton);
    let mut parents = parents(body);
    attach_to_spine(body, &mut parents);
    attach_feet(body, &mut parents);
    if parents == self::parents(body) {
        return deforming;
    }
    rebuilt(body, &parents, |_| true)
}

fn parents(skeleton: &Skeleton) -> Vec<Option<usize>> {
    skeleton.joints().iter().map(|joint| joint.parent).collect()
}

/// The deforming bones of a Rigify rig that was saved with its controls.
fn deforming_bones(skeleton: &Skeleton) -> Option<Skeleton> {
    let names = Vec::from_iter(skeleton.names().map(without_namespace));
    let deforming =
        names.iter().zip(0..).filter_map(|(it, at)| Some((it.strip_prefix(DEFORMING)?, at)));
    let deforming: HashMap<&str, usize> = deforming.collect();
    let twin = |joint: usize| {
        let name = names[joint];
        deforming.get(name.strip_prefix(DEFORMING).or(name.strip_prefix(ORIGINAL))?).copied()
    };
    if !(0..names.len()).any(|joint| twin(joint).is_some_and(|twin| twin != joint)) {
        return None;
    }
    let parent = |joint: usize| skeleton.lineage(joint).filter_map(twin).find(|&it| it != joint);
    let parents = Vec::from_iter((0..names.len()).map(parent));
    rebuilt(skeleton, &parents, |joint| names[joint].starts_with(DEFORMING))
}

/// If the arms are siblings of the spine, hangs each sibling from the part of the spine beside it.
fn attach_to_spine(skeleton: &Skeleton, parents: &mut [Option<usize>]) -> Option<()> {
    let anatomy = Anatomy::of(skeleton);
    let is_spine =
        |joint: &usize| anatomy.side(*joint).is_none() && anatomy.stem(*joint) == "spine";
    let base = anatomy.pelvis().or_else(|| (0..skeleton.len()).find(is_spine))?;
    let arms = [anatomy.arm(SIDES[0].0)?.top, anatomy.arm(SIDES[1].0)?.top];
    let thighs = anatomy.hips()?;
    let trunk = skeleton.branch(base);
    let holder = parents[base];
    // A pelvis that is beside the spine, as Daz has it, is no loose rig.
    let spine = Vec::from_iter(trunk.iter().copied().filter(is_spine));
    if spine.is_empty() || arms.iter().any(|arm| trunk.contains(arm)) {
        return None;
    }
    let rest = skeleton.rest_positions();
    let loose =
        Vec::from_iter((0..skeleton.len()).filter(|&it| parents[it] == holder && it != base));
    for &joint in &loose {
        let is_collar = |it: &usize| {
            anatomy.stem(*it) == "shoulder"
                && anatomy.side(*it) == anatomy.side(joint)
                && *it != joint
        };
        let collar = loose.iter().copied().find(is_collar).filter(|_| arms.contains(&joint));
        let under = spine.iter().copied().filter(|&it| rest[it].y <= rest[joint].y);
        let beside = nearest(&rest, under, joint).filter(|_| !thighs.contains(&joint));
        parents[joint] = collar.or(beside).or(Some(base));
    }
    Some(())
}

/// Hangs a foot that is not on its leg from the leg's second joint, which is the knee.
fn attach_feet(skeleton: &Skeleton, parents: &mut [Option<usize>]) -> Option<()> {
    let anatomy = Anatomy::of(skeleton);
    for ((side, _), thigh) in SIDES.into_iter().zip(anatomy.hips()?) {
        let is_foot =
            |joint: &usize| anatomy.side(*joint) == Some(side) && anatomy.stem(*joint) == "foot";
        if anatomy.leg(side).is_none() {
            let foot = (0..skeleton.len()).find(is_foot)?;
            parents[foot] = Some(*skeleton.branch(thigh).get(1)?);
        }
    }
    Some(())
}

fn nearest(positions: &[DVec3], joints: impl Iterator<Item = usize>, to: usize) -> Option<usize> {
    let distance = |joint: &usize| positions[*joint].distance(positions[to]);
    joints.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// The joints that `is_kept` under `parents`, depth first. `None` if those form a circle.
fn rebuilt(
    skeleton: &Skeleton,
    parents: &[Option<usize>],
    is_kept: impl Fn(usize) -> bool,
) -> Option<Skeleton> {
    let rest = skeleton.rest_pose();
    let kept = Vec::from_iter((0..skeleton.len()).filter(|&joint| is_kept(joint)));
    let children =
        |of: Option<usize>| kept.iter().rev().copied().filter(move |&it| parents[it] == of);
    let mut open = Vec::from_iter(children(None).map(|joint| (joint, None)));
    let mut joints = Vec::new();
    while let Some((joint, new_parent)) = open.pop() {
        open.extend(children(Some(joint)).map(|child| (child, Some(joints.len()))));
        let above = parents[joint].map_or(DTransform::IDENTITY, |parent| rest[parent]);
        let local = Transform::narrow(above.inverse() * rest[joint]);
        joints.push(Joint::new(&skeleton.joints()[joint].name, new_parent, local));
    }
    if joints.len() < kept.len() {
        return None;
    }
    Skeleton::new(joints).ok()
}
