//! Where a figure's floor is, and how high its feet are above it.

use glam::DQuat;

use super::figure::Figure;
use super::geometry::{between, in_own_axes, quantile};
use super::humanoid::Limb;
use crate::math::DTransform;

/// A figure whose lowest joint is within these heights, in lengths of its leg, is on the floor at 0.
const NEAR_FLOOR: [f64; 2] = [-0.03, 0.25];
/// The same for a take, which may also have its hips at 0 instead of its feet.
const NEAR_CAPTURED_FLOOR: [f64; 2] = [-1.4, 0.25];
/// A leg stands if its hip is this share of its length above its ankle.
const STANDING: f64 = 0.5;
/// A kneeling knee's joint is this share of its leg's length above the floor.
const KNEE_RADIUS: f64 = 0.05;
/// A figure has a foot on the floor in at least this share of its poses.
const GROUNDED_SHARE: f64 = 0.25;

/// A leg that stands on the ground. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub limb: Limb,
    /// The toes' joint, or the ankle if the foot has none.
    pub toes: usize,
    /// The world heights of the ankle and of the toes, when the foot is flat on the floor.
    pub ankle_height: f64,
    toes_height: f64,
    /// The world height of the knee, when it is on the floor.
    knee_height: f64,
}

impl Leg {
    /// The height of the lowest part of the sole above the floor, in a world-space pose.
    pub fn clearance(&self, pose: &[DTransform]) -> f64 {
        let heel = pose[self.limb.end].position.y - self.ankle_height;
        heel.min(pose[self.toes].position.y - self.toes_height)
    }

    /// The same for the knee.
    pub fn knee_clearance(&self, pose: &[DTransform]) -> f64 {
        pose[self.limb.middle].position.y - self.knee_height
    }
}

/// The length of a limb along its joints, in a world-space pose.
pub(super) fn length(figure: &Figure, limb: Limb, pose: &[DTransform]) -> f64 {
    let joints = figure.skeleton.chain(limb.top, limb.end).unwrap_or_default();
    joints.windows(2).map(|bone| between(pose, bone[0], bone[1]).length()).sum()
}

/// Whether the rest pose stands with its feet on a floor at height 0, as an avatar does.
pub(super) fn rests_on_floor(figure: &Figure, legs: &[Limb]) -> bool {
    let stands = |leg: &Limb| {
        let size = length(figure, *leg, &figure.rest);
        let foot = figure.skeleton.branch(leg.end).into_iter();
        let lowest = foot.map(|joint| figure.rest[joint].position.y).fold(f64::INFINITY, f64::min);
        (NEAR_FLOOR[0]..NEAR_FLOOR[1]).contains(&(lowest / size))
            && between(&figure.rest, leg.end, leg.top).y > STANDING * size
    };
    legs.iter().all(stands)
}

/// Measures `limbs`, each with its toes. `standing` has each joint's world rotation when its foot is
/// flat, and `trusts_rest` says whether the rest pose is such a pose.
pub(super) fn legs(
    figure: &Figure,
    limbs: &[(Limb, Option<usize>)],
    standing: &[DQuat],
    trusts_rest: bool,
) -> Vec<Leg> {
    let only_limbs = Vec::from_iter(limbs.iter().map(|&(limb, _)| limb));
    let is_on_floor = trusts_rest && rests_on_floor(figure, &only_limbs);
    let leg = |&(limb, toes): &(Limb, Option<usize>)| {
        let toes = toes.unwrap_or(limb.end);
        let knee_height = KNEE_RADIUS * length(figure, limb, &figure.rest);
        if is_on_floor {
            let [ankle_height, toes_height] = [limb.end, toes].map(|it| figure.rest[it].position.y);
            return Leg { limb, toes, ankle_height, toes_height, knee_height };
        }
        let pose = figure.samples.first().map_or(&figure.rest, |sample| &sample.pose);
        let drop = -(standing[limb.end] * in_own_axes(pose, limb.end, toes)).y;
        Leg { limb, toes, ankle_height: drop.max(0.0), toes_height: (-drop).max(0.0), knee_height }
    };
    let mut legs = Vec::from_iter(limbs.iter().map(leg));
    if !is_on_floor
        && figure.keeps_floor
        && let Some(floor) = captured_floor(figure, &legs)
    {
        for leg in &mut legs {
            leg.ankle_height += floor;
            leg.toes_height += floor;
            leg.knee_height += floor;
        }
    }
    legs
}

/// The clearance that standing legs keep returning to. One far above 0 is a platform or a flight.
fn captured_floor(figure: &Figure, legs: &[Leg]) -> Option<f64> {
    let size = length(figure, legs.first()?.limb, &figure.samples.first()?.pose);
    let lowest = figure.samples.iter().filter_map(|sample| {
        let stands =
            |leg: &&Leg| between(&sample.pose, leg.limb.end, leg.limb.top).y > STANDING * size;
        legs.iter().filter(stands).map(|leg| leg.clearance(&sample.pose)).reduce(f64::min)
    });
    let floor = quantile(lowest, GROUNDED_SHARE)?;
    (NEAR_CAPTURED_FLOOR[0]..NEAR_CAPTURED_FLOOR[1]).contains(&(floor / size)).then_some(floor)
}
