//! Turns a human figure's reference pose into a T-pose that faces +Z.
//!
//! Two figures in that pose look alike, whatever their joints' axes, so a joint's turn away from it
//! means the same on both.

use glam::{DQuat, DVec3};

use super::figure::{Figure, Sample};
use super::geometry::{align, angle, arc, between, centre, quantile, twist};
use super::ground::rests_on_floor;
use super::humanoid::{Humanoid, Limb};
use super::reference::{Basis, Reference};
use crate::math::{DTransform, turn_about};

/// A body that leans from a world axis by fewer degrees than this stands along that axis.
const UPRIGHT: f64 = 15.0;
/// A knee or an elbow shows its axis when it bends by more than the angle of this sine.
const CLEAR_BEND: f64 = 0.25;
/// A foot that bears weight moves by less than this many lengths of its leg in a second.
const STILL: f64 = 0.2;
/// Its shin leans by fewer degrees than this.
const SHIN_LEAN: f64 = 25.0;
/// The most degrees by which clips may correct the slope of a neutral pose's foot. More is tiptoe.
const FOOT_CORRECTION: f64 = 20.0;
/// A foot shorter than this share of its leg does not show which way it points.
const SHORT_FOOT: f64 = 0.06;

/// Each joint's world rotation in the T-pose.
pub(super) fn rotations(figure: &Figure, human: &Humanoid, reference: &Reference) -> Vec<DQuat> {
    let pose = &reference.pose;
    let body = align([up(human, reference), human.left(pose)], [DVec3::Y, DVec3::X]);
    // For each joint, the turn that takes it from the reference pose to the T-pose.
    let mut turns = vec![body; pose.len()];
    let mut turn_branch = |top: usize, turn: DQuat| {
        for joint in figure.skeleton.branch(top) {
            turns[joint] = turn;
        }
    };
    let straightened = |limb: Limb, along: DVec3, bends_toward: DVec3| {
        let [upper, lower] = limb.directions(pose);
        let top = match hinge(figure, reference, limb) {
            Some(hinge) => align([upper, hinge], [along, along.cross(bends_toward)]),
            None => arc(body * upper, along) * body,
        };
        [top, arc(top * lower, along) * top]
    };
    for (arm, outward) in human.arms.into_iter().zip([DVec3::X, DVec3::NEG_X]) {
        let [upper, lower] = straightened(arm, outward, DVec3::Z);
        turn_branch(arm.top, upper);
        turn_branch(arm.middle, lower);
    }
    let is_on_floor = reference.basis == Basis::Rest && rests_on_floor(figure, &human.legs);
    for (leg, toes) in human.legs.into_iter().zip(human.toes) {
        let [thigh, shin] = straightened(leg, DVec3::NEG_Y, DVec3::NEG_Z);
        turn_branch(leg.top, thigh);
        turn_branch(leg.middle, shin);
        let foot = Foot { figure, reference, leg, toes };
        let flat = if is_on_floor { body } else { foot.levelled(body, shin) };
        turn_branch(leg.end, foot.pointed_forward(flat));
    }
    turns.into_iter().zip(pose).map(|(turn, joint)| (turn * joint.rotation).normalize()).collect()
}

/// The reference pose's up. A rigger stands a figure along an axis, however its spine curves.
fn up(human: &Humanoid, reference: &Reference) -> DVec3 {
    let pose = &reference.pose;
    let torso = human.up(pose);
    if reference.basis == Basis::Motion {
        return torso;
    }
    let shoulders = centre(pose, &human.arms.map(|arm| arm.top));
    let body = shoulders - centre(pose, &human.legs.map(|leg| leg.end));
    let mut axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    axes.find(|&axis| angle(axis, body) < UPRIGHT.to_radians()).unwrap_or(body)
}

/// The axis that a knee or an elbow bends about, in the reference pose. A neutral pose tells how a
/// limb is rolled, and so needs none.
fn hinge(figure: &Figure, reference: &Reference, limb: Limb) -> Option<DVec3> {
    if reference.basis != Basis::Motion {
        return None;
    }
    let mut sum = DVec3::ZERO;
    for pose in figure.samples.iter().map(|it| &it.pose).chain([&reference.pose]) {
        let [upper, lower] = limb.directions(pose);
        let axis = upper.cross(lower);
        if axis.length() > CLEAR_BEND {
            sum += pose[limb.top].rotation.conjugate() * axis * axis.length();
        }
    }
    sum.try_normalize().map(|axis| reference.pose[limb.top].rotation * axis)
}

struct Foot<'a> {
    figure: &'a Figure<'a>,
    reference: &'a Reference,
    leg: Limb,
    toes: Option<usize>,
}

impl Foot<'_> {
    /// The turn that lays the foot flat, for a reference pose that does not stand on a floor.
    /// `body` and `shin` are the turns of those parts.
    fn levelled(&self, body: DQuat, shin: DQuat) -> DQuat {
        let pose = &self.reference.pose;
        let is_neutral = self.reference.basis != Basis::Motion;
        let whole_leg = body * between(pose, self.leg.top, self.leg.end);
        let turn = if is_neutral { arc(whole_leg, DVec3::NEG_Y) * body } else { shin };
        let Some(up) = self.up_when_planted() else { return turn };
        let up = turn * pose[self.leg.end].rotation * up;
        if is_neutral && angle(up, DVec3::Y) > FOOT_CORRECTION.to_radians() {
            return turn;
        }
        arc(up, DVec3::Y) * turn
    }

    /// The world's up in the foot's own axes, while the clips have it flat on the ground.
    fn up_when_planted(&self) -> Option<DVec3> {
        let Limb { middle: knee, end: ankle, .. } = self.leg;
        let toes = self.toes.unwrap_or(ankle);
        let bears_weight = |sample: &&Sample| {
            sample.speeds[ankle].max(sample.speeds[toes]) < STILL * self.leg_length()
                && angle(between(&sample.pose, ankle, knee), DVec3::Y) < SHIN_LEAN.to_radians()
        };
        let poses = self.figure.samples.iter().filter(bears_weight).map(|it| &it.pose[..]);
        // In the other half, the heel may have begun to rise.
        let heel = |pose: &[DTransform]| between(pose, toes, ankle).y;
        let usual = quantile(poses.clone().map(heel), 0.5)?;
        let flat = poses.filter(|pose| heel(pose) <= usual);
        flat.map(|pose| pose[ankle].rotation.conjugate() * DVec3::Y).sum::<DVec3>().try_normalize()
    }

    /// `turn`, and then the yaw that points the toes along +Z.
    fn pointed_forward(&self, turn: DQuat) -> DQuat {
        let Some(toes) = self.toes else { return turn };
        let along = (turn * between(&self.reference.pose, self.leg.end, toes)).with_y(0.0);
        if along.length() < SHORT_FOOT * self.leg_length() || along.z <= 0.0 {
            return turn;
        }
        turn_about(DVec3::Y, twist(DVec3::Y, along, DVec3::Z)) * turn
    }

    fn leg_length(&self) -> f64 {
        let bones = self.leg.bones().into_iter();
        bones.map(|[from, to]| between(&self.reference.pose, from, to).length()).sum()
    }
}
