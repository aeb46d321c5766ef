//! The pose from which a human figure's joint axes are judged.

use glam::{DAffine3, DQuat, DVec3, DVec4};

use super::figure::Figure;
use super::geometry::{angle, between};
use super::humanoid::Humanoid;
use crate::math::{DTransform, widen_vector};

/// In a neutral pose, the most degrees between a leg's bones and straight down.
const LEG_SPREAD: f64 = 40.0;
/// The most degrees between a limb's bone and the mirror image of the other side's.
const ASYMMETRY: f64 = 20.0;
/// The fewest degrees between an upper arm and straight up, and the most bend of an elbow.
const ARM_RAISE: f64 = 45.0;
const ELBOW_BEND: f64 = 60.0;
/// Poses whose straightness is this far below the best one's add nothing to the mean.
const STRAIGHTNESS_RANGE: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Basis {
    /// The rest pose, which is a T-pose, an A-pose or one with the arms down.
    Rest,
    /// The pose that the mesh is bound in, which is one of those.
    Bind,
    /// The mean of the straightest poses that there are, since neither of the others is neutral.
    Motion,
}

pub(super) struct Reference {
    /// The pose in world space. It may face any way, and need not be upright.
    pub pose: Vec<DTransform>,
    pub basis: Basis,
}

impl Reference {
    pub fn of(figure: &Figure, human: &Humanoid) -> Self {
        if !figure.is_points {
            // VRM requires a T-pose, which need not look like one on a stylised body.
            if !figure.stated.is_empty() || is_neutral(human, &figure.rest) {
                return Self { pose: figure.rest.clone(), basis: Basis::Rest };
            }
            let bound = bind_pose(figure);
            if is_neutral(human, &bound) {
                return Self { pose: bound, basis: Basis::Bind };
            }
        }
        Self { pose: mean_standing_pose(figure, human), basis: Basis::Motion }
    }
}

fn bind_pose(figure: &Figure) -> Vec<DTransform> {
    let bound = |(columns, rest): ([[f32; 3]; 4], &DTransform)| {
        let [x, y, z, translation] = columns.map(widen_vector);
        let inverse = DAffine3::from_cols(x, y, z, translation).inverse();
        // A mirrored joint has the sign in its one scale, and none in its rotation.
        let axes = inverse.matrix3.to_cols_array_2d().map(DVec3::from);
        let [x, y, z] = axes.map(|axis| axis.normalize() * rest.scale.signum());
        let rotation = DQuat::from_mat3(&glam::DMat3::from_cols(x, y, z)).normalize();
        let bound = DTransform { position: inverse.translation, rotation, ..*rest };
        if rotation.is_finite() && bound.position.is_finite() { bound } else { *rest }
    };
    figure.skeleton.inverse_binds().into_iter().zip(&figure.rest).map(bound).collect()
}

/// Whether a pose is straight and symmetric, as a rigger makes it.
fn is_neutral(human: &Humanoid, pose: &[DTransform]) -> bool {
    let up = human.up(pose);
    let left = human.left(pose);
    let within = |one: DVec3, other: DVec3, degrees: f64| angle(one, other) < degrees.to_radians();
    let is_symmetric = [human.legs, human.arms].into_iter().all(|[one, other]| {
        let mut bones = one.directions(pose).into_iter().zip(other.directions(pose));
        bones.all(|(one, other)| within(one, other - 2.0 * left * other.dot(left), ASYMMETRY))
    });
    let [upper_arm, forearm] = human.arms[0].directions(pose);
    is_symmetric
        && within(between(pose, human.arms[1].top, human.arms[0].top), left, ASYMMETRY)
        && human.legs[0].directions(pose).into_iter().all(|bone| within(bone, -up, LEG_SPREAD))
        && !within(upper_arm, up, ARM_RAISE)
        && within(upper_arm, forearm, ELBOW_BEND)
}

/// 1 for a body that stands upright on straight legs, with its shoulders over its hips.
fn straightness(human: &Humanoid, pose: &[DTransform]) -> f64 {
    let up = human.up(pose);
    let bones = human.legs.iter().flat_map(|leg| leg.directions(pose));
    let legs = bones.map(|bone| -bone.dot(up)).sum::<f64>() / 4.0;
    let shoulders = between(pose, human.arms[1].top, human.arms[0].top).normalize_or_zero();
    (2.0 * legs + shoulders.dot(human.left(pose)) + up.y) / 4.0
}

/// The mean of the clips' straightest poses, joint by joint. With no clips it is the rest pose.
fn mean_standing_pose(figure: &Figure, human: &Humanoid) -> Vec<DTransform> {
    let poses = figure.samples.iter().map(|it| (&it.pose, straightness(human, &it.pose)));
    let Some((straightest, best)) = poses.clone().max_by(|a, b| a.1.total_cmp(&b.1)) else {
        return figure.rest.clone();
    };
    let poses = Vec::from_iter(poses.filter(|(_, score)| best - score < STRAIGHTNESS_RANGE));
    let mut mean = straightest.clone();
    // The hips stay as in the straightest pose, since the others face other ways.
    for joint in figure.skeleton.branch(human.hips).into_iter().skip(1) {
        let Some(parent) = figure.parent(joint) else { continue };
        let local = |pose: &[DTransform]| pose[parent].inverse() * pose[joint];
        let first = local(straightest);
        let mut sum = DVec4::ZERO;
        for (pose, score) in &poses {
            let rotation = local(pose).rotation;
            let weight = 1.0 - (best - score) / STRAIGHTNESS_RANGE;
            sum += DVec4::from(rotation) * (weight * weight).copysign(rotation.dot(first.rotation));
        }
        let rotation = sum.try_normalize().map_or(first.rotation, DQuat::from_vec4);
        mean[joint] = mean[parent] * DTransform { rotation, ..first };
    }
    mean
}
