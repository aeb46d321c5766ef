//! Gives a human figure of bare positions the rotations that its body shows.
//!
//! As it is read, each joint only follows one bone, so its roll drifts and means nothing.

use glam::{DQuat, DVec3};

use super::figure::{Figure, world_pose};
use super::geometry::{align, arc, between, fade, twist};
use super::humanoid::{Humanoid, Limb};
use crate::math::{DTransform, slerp, turn_about};
use crate::{Clip, Result, Transform};

/// The sines of the bends between which a knee or an elbow comes to decide its limb's roll.
const BEND: [f64; 2] = [0.15, 0.6];

/// The same positions, with each joint turned as from a T-pose.
pub(super) fn with_rotations(figure: &Figure, human: &Humanoid, clip: &Clip) -> Result<Clip> {
    let mut transforms = Vec::with_capacity(clip.frames().len() * clip.joints());
    for frame in clip.frames() {
        let mut pose = world_pose(figure.skeleton, frame);
        let mut rotations = vec![None; pose.len()];
        turn_trunk(human, &pose, &mut rotations);
        turn_limbs(human, &pose, &mut rotations);
        for (joint, rotation) in rotations.into_iter().enumerate() {
            let above = figure.parent(joint).map_or(DTransform::IDENTITY, |it| pose[it]);
            pose[joint].rotation = rotation.unwrap_or(above.rotation);
            transforms.push(Transform::narrow(above.inverse() * pose[joint]));
        }
    }
    let turned = Clip::new(clip.name(), clip.fps(), clip.joints(), transforms)?;
    Ok(turned.measured_from(clip.origin().into()))
}

fn turn_trunk(human: &Humanoid, pose: &[DTransform], rotations: &mut [Option<DQuat>]) {
    let upright = |left: DVec3, up: DVec3| align([DVec3::X, DVec3::Y], [left, up]);
    let waist = human.spine[human.spine.len() / 2];
    let top = human.neck.first().copied().or(human.head);
    let hips = upright(human.left(pose), between(pose, human.hips, waist));
    let shoulders = between(pose, human.arms[1].top, human.arms[0].top);
    let chest = upright(shoulders, top.map_or(human.up(pose), |top| between(pose, waist, top)));
    rotations[human.hips] = Some(hips);
    for (index, &joint) in human.spine.iter().enumerate() {
        rotations[joint] = Some(slerp(hips, chest, (index + 1) as f64 / human.spine.len() as f64));
    }
    if let (Some(&neck), Some(head)) = (human.neck.first(), human.head) {
        rotations[neck] = Some(arc(chest * DVec3::Y, between(pose, neck, head)) * chest);
    }
}

fn turn_limbs(human: &Humanoid, pose: &[DTransform], rotations: &mut [Option<DQuat>]) {
    let hips = rotations[human.hips].unwrap_or_default();
    let chest = rotations[human.chest()].unwrap_or_default();
    for (arm, outward) in human.arms.into_iter().zip([DVec3::X, DVec3::NEG_X]) {
        let [upper, lower] = turns(pose, arm, chest, [outward, DVec3::Z]);
        rotations[arm.top] = Some(upper);
        rotations[arm.middle] = Some(lower);
    }
    for (leg, toes) in human.legs.into_iter().zip(human.toes) {
        let [thigh, shin] = turns(pose, leg, hips, [DVec3::NEG_Y, DVec3::NEG_Z]);
        rotations[leg.top] = Some(thigh);
        rotations[leg.middle] = Some(shin);
        let foot = |toes| arc(shin * DVec3::Z, between(pose, leg.end, toes)) * shin;
        rotations[leg.end] = toes.map(foot);
    }
}

/// The rotations of a limb's two bones. In a T-pose it lies `along` one direction, and would bend
/// `toward` another.
fn turns(pose: &[DTransform], limb: Limb, trunk: DQuat, [along, toward]: [DVec3; 2]) -> [DQuat; 2] {
    let [upper, lower] = limb.directions(pose);
    let swung = arc(trunk * along, upper) * trunk;
    let hinge = upper.cross(lower);
    let is_folded = upper.dot(lower) < 0.0;
    let certainty = if is_folded { 1.0 } else { 1.0 - fade(hinge.length(), BEND) };
    let roll = twist(upper, swung * along.cross(toward), hinge) * certainty;
    let top = turn_about(upper.normalize_or(DVec3::Y), roll) * swung;
    [top, arc(upper, lower) * top]
}
