//! Writes a solved chain, and all that hangs from it, into the pose.

use bytemuck::{Pod, Zeroable};

use super::Link;
use crate::lanes::{Isa, LaneSet, Mask, Simd, Whole, dispatch, in_parts};
use crate::math::{Quat, QuatColumn, TransformColumn, Vec3, Vec3Column};

/// What a solver does to one chain joint, in model space.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Change {
    /// The turn about the joint.
    pub(crate) turn: QuatColumn,
    /// The joint's move.
    pub shift: Vec3Column,
}

impl Change {
    #[inline(always)]
    pub(crate) fn set<S: Simd>(&mut self, turn: Quat<S>, shift: Vec3<S>) {
        self.turn.store(turn);
        self.shift.store(shift);
    }

    #[inline(always)]
    pub(crate) fn store_in<S: Simd>(&mut self, lanes: Mask<S>, turn: Quat<S>, shift: Vec3<S>) {
        let simd = lanes.simd;
        self.set(
            lanes.select(turn, self.turn.load(simd)),
            lanes.select(shift, self.shift.load(simd)),
        );
    }
}

/// A joint that is not in a chain but moves with it.
#[derive(Clone, Copy, Debug)]
pub struct Follower {
    /// Its index in the pose.
    pub joint: usize,
    /// The index in the chain of its nearest ancestor there.
    pub link: usize,
}

/// Applies a solver's changes.
pub struct Apply<'a> {
    /// The chain, anchor first.
    pub links: &'a [Link],
    /// Its side branches and its tip's descendants.
    pub followers: &'a [Follower],
    /// One change per link.
    pub changes: &'a [Change],
    /// The pose, in model space.
    pub pose: &'a mut [TransformColumn],
}

impl Apply<'_> {
    /// Runs the kernel, and returns the lanes whose change was not finite.
    pub fn run(mut self, isa: Isa) -> LaneSet {
        dispatch!(isa, |simd| self.apply(simd))
    }

    #[inline(always)]
    fn apply<S: Whole>(&mut self, whole: S) -> LaneSet {
        // Followers go first, because they turn about their chain joint's old position.
        for follower in self.followers {
            let change = &self.changes[follower.link];
            let pivot = self.links[follower.link].joint;
            in_parts!(whole, |simd| {
                let turn = change.turn.load(simd);
                let pivot = self.pose[pivot].position.load(simd);
                let joint = &mut self.pose[follower.joint];
                let position = joint.position.load(simd);
                let moved = change.shift.load(simd) + turn.displace(position - pivot);
                joint.position.store(position + moved);
                joint.rotation.store(turn * joint.rotation.load(simd));
            });
        }
        for (link, change) in self.links.iter().zip(self.changes) {
            let joint = &mut self.pose[link.joint];
            in_parts!(whole, |simd| {
                joint.position.store(joint.position.load(simd) + change.shift.load(simd));
                joint.rotation.store(change.turn.load(simd) * joint.rotation.load(simd));
            });
        }
        // Each change builds on the one before, so the last shows a fault in any.
        let last = &self.changes[self.links.len() - 1];
        (last.shift.load(whole).sum() + last.turn.load(whole).w).non_finite().lanes()
    }
}

/// Additive composition: redoes on one pose the bends that were solved on another.
pub struct Transfer<'a> {
    /// The chain, anchor first.
    pub links: &'a [Link],
    /// The pose that the changes were solved on.
    pub from: &'a [TransformColumn],
    /// The pose that they are wanted for.
    pub to: &'a [TransformColumn],
    /// Changes to `from` on entry, to `to` on return.
    pub changes: &'a mut [Change],
}

impl Transfer<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| {
            let mut inherited = Quat::identity(simd);
            for (link, change) in self.links.iter().zip(&mut *self.changes) {
                let turn = change.turn.load(simd);
                let axes = self.from[link.joint].rotation.load(simd);
                change.turn.store(axes.inverse().carry(inherited.inverse() * turn));
                inherited = turn;
            }
            accumulate(simd, self.links, self.to, self.changes);
        });
    }
}

/// Replaces bends in each joint's own axes, held in `turn`, by the changes that they add up to.
#[inline(always)]
pub(super) fn accumulate<S: Simd>(
    simd: S,
    links: &[Link],
    pose: &[TransformColumn],
    changes: &mut [Change],
) {
    let mut turn = Quat::identity(simd);
    let mut shift = Vec3::zero(simd);
    let mut parent = pose[links[0].joint].position.load(simd);
    for (link, change) in links.iter().zip(changes) {
        let joint = pose[link.joint].load(simd);
        shift = shift + turn.displace(joint.position - parent);
        turn = turn * joint.rotation.carry(change.turn.load(simd));
        change.set(turn, shift);
        parent = joint.position;
    }
}
