//! Bends each leg as two bones, so that its foot is where it should be.

use super::{FeetLimits, Footing, LegPlan};
use crate::lanes::{F32, Isa, LaneSet, Mask, Simd, dispatch_in_loop};
use crate::math::{Quat, TINY, TransformColumn, Vec3};

/// No leg gets straighter than this share of its length, unless its clip has it so.
const STRAIGHTEST: f32 = 0.9995;
/// A knee points its usual way by at least this share of the leg's length, so it cannot flip.
const LEAST_BULGE: f32 = 0.02;
/// The share of a foot's twist that its knee follows.
const KNEE_TWIST: f32 = 0.6;

/// Solves the legs of a pose whose body has been moved already. Other lanes keep their bits.
pub struct Reach<'a> {
    /// The limits.
    pub limits: &'a FeetLimits,
    /// The legs.
    pub legs: &'a [LegPlan],
    /// One for each leg, as [`Support`](super::Support) left it.
    pub footings: &'a [Footing],
    /// The lanes to solve.
    pub lanes: LaneSet,
    /// The pose in model space, of which only the legs are read and changed.
    pub pose: &'a mut [TransformColumn],
}

impl Reach<'_> {
    /// Runs the kernel, and returns the lanes in which a leg had no finite solution and was left alone.
    pub fn run(mut self, isa: Isa) -> LaneSet {
        dispatch_in_loop!(isa, |simd| {
            let mut failed = LaneSet::NONE;
            for leg in 0..self.legs.len() {
                failed |= self.solve(simd, leg).lanes();
            }
            failed & self.lanes
        })
    }

    #[inline(always)]
    fn solve<S: Simd>(&mut self, simd: S, leg: usize) -> Mask<S> {
        let plan = &self.legs[leg];
        let footing = &self.footings[leg];
        let position = |index: usize| &self.pose[plan.joints[index]].position;
        let hip = position(0).load(simd);
        let knee = position(1).load(simd);
        let ankle = position(2).load(simd);
        let toe = position(3).load(simd);
        let thigh = knee - hip;
        let shin = ankle - knee;
        let [upper, lower] = [thigh.length(), shin.length()];
        let length = upper + lower;

        let (was_down, was_long) = direction(ankle - hip);
        let goal = footing.ankle.load(simd);
        let (down, wanted) = direction(goal - hip);
        let shortest = (upper - lower).abs() + length * 0.05;
        let distance = soften(wanted, was_long, length, self.limits.soft_extension);
        let distance = distance.max(shortest.min(was_long)).max(TINY);

        // The whole leg swings to its goal, and then the knee opens or closes in its own plane.
        let twist = Quat::about_y(footing.twist.load(simd) * KNEE_TWIST);
        let swing = Quat::arc(twist * was_down, down) * twist;
        let usual = self.pose[plan.joints[0]].rotation.load(simd) * Vec3::splat(simd, plan.bend);
        let (usual, _) = direction(usual - was_down * usual.dot(was_down));
        let bulge = thigh - was_down * thigh.dot(was_down);
        let bulge = bulge + usual * (length * LEAST_BULGE - bulge.dot(usual)).max(0.0);
        let (outward, _) = direction(swing * bulge);
        let along = ((upper - lower) * length / distance + distance) * 0.5;
        let new_thigh = down * along + outward * (upper * upper - along * along).max(0.0).sqrt();
        let new_shin = down * distance - new_thigh;
        let thigh_turn = Quat::arc(swing * thigh, new_thigh) * swing;
        let shin_turn = Quat::arc(swing * shin, new_shin) * swing;

        let new_ankle = hip + down * distance;
        let new_toe = footing.toe.load(simd) + (new_ankle - goal);
        let failed = (thigh_turn.w + shin_turn.w + new_toe.sum()).non_finite();
        let lanes = self.lanes.load(simd) & !failed;
        let [toes_turn, foot_turn] = &footing.turns;
        let [thighs, shins, feet, toes] = &plan.bones;
        carry(self.pose, thighs, [hip, hip], thigh_turn, lanes);
        carry(self.pose, shins, [knee, hip + new_thigh], shin_turn, lanes);
        carry(self.pose, feet, [ankle, new_ankle], foot_turn.load(simd), lanes);
        carry(self.pose, toes, [toe, new_toe], toes_turn.load(simd), lanes);
        failed
    }
}

/// A vector's direction, and its length.
#[inline(always)]
fn direction<S: Simd>(vector: Vec3<S>) -> (Vec3<S>, F32<S>) {
    let length = vector.length();
    (vector * (1.0 / length.max(TINY)), length)
}

/// The distance from hip to ankle, which eases toward a straight leg instead of snapping to it.
#[inline(always)]
fn soften<S: Simd>(wanted: F32<S>, animated: F32<S>, length: F32<S>, start: f32) -> F32<S> {
    let start = (length * start).max(animated);
    let room = (length * STRAIGHTEST - start).max(0.0);
    let excess = (wanted - start).max(0.0);
    wanted.min(start) + room * excess / (room + excess).max(TINY)
}

/// Turns a bone's joints about the first, and moves that one `from` a place `to` another.
#[inline(always)]
fn carry<S: Simd>(
    pose: &mut [TransformColumn],
    joints: &[usize],
    [from, to]: [Vec3<S>; 2],
    turn: Quat<S>,
    lanes: Mask<S>,
) {
    let simd = lanes.simd;
    for (index, &joint) in joints.iter().enumerate() {
        let joint = &mut pose[joint];
        let position = if index == 0 { to } else { to + turn * (joint.position.load(simd) - from) };
        let rotation = joint.rotation.load(simd);
        joint.position.store_in(lanes, position);
        joint.rotation.store(lanes.select(turn * rotation, rotation));
    }
}
