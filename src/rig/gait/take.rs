//! One clip in its own world, with the measures that judging its gait needs.

use std::ops::Range;

use glam::DVec3;

use crate::Result;
use crate::rig::facing::Facing;
use crate::rig::heading::HeadingRule;
use crate::rig::legs::{HUMAN_LEG, Leg};
use crate::rig::world::WorldMotion;
use crate::rig::{Clip, Rig, Skeleton};

/// An ancestor of the pelvis that gets further from it than this share of a leg only marks a place.
const DUMMY_DISTANCE: f64 = 0.3;

pub(crate) struct Take<'a> {
    pub skeleton: &'a Skeleton,
    pub clip: &'a Clip,
    pub legs: &'a [Leg],
    world: WorldMotion,
    /// The runs of frames between its cuts.
    pub shots: Vec<Range<usize>>,
    /// The longest of those, without a leading reference pose.
    pub main_shot: Range<usize>,
    /// Whether the main shot's end leads into its start.
    pub is_loop: bool,
    /// The first leg's length in metres.
    pub leg_length: f64,
    /// The topmost joint that is part of the body.
    pub top: usize,
}

impl<'a> Take<'a> {
    /// There must be a leg.
    pub fn of(rig: &'a Rig, index: usize, legs: &'a [Leg]) -> Result<Self> {
        let skeleton = rig.skeleton();
        let clip = &rig.clips()[index];
        let timeline = &rig.timelines()[index];
        let facing = Facing::of(skeleton);
        let world = WorldMotion::of(clip, skeleton, &facing, HeadingRule::Steady)?;

        let frames = clip.frames().len();
        let mut bounds = vec![0];
        bounds.extend(rig.cuts(index)?);
        bounds.push(frames);
        let shots = Vec::from_iter(bounds.array_windows().map(|&[start, end]| start..end));
        let first = timeline.loop_start as usize / timeline.rows_per_frame;
        let looped = shots.iter().map(|shot| shot.start.max(first)..shot.end);
        let main_shot = looped.max_by_key(Range::len).unwrap_or(0..frames);

        let mut take = Self {
            skeleton,
            clip,
            legs,
            world,
            shots,
            main_shot,
            is_loop: !timeline.lap_is_cut,
            leg_length: 0.0,
            top: facing.pelvis,
        };
        let start = take.main_shot.start;
        let chain = skeleton.chain(legs[0].hip, legs[0].ankle).unwrap_or_default();
        let bones = chain
            .array_windows()
            .map(|&[a, b]| take.position(start, a).distance(take.position(start, b)));
        take.leg_length = bones.sum::<f64>().max(1e-6);
        let stays_near = |&joint: &usize| {
            let limit = DUMMY_DISTANCE * take.leg_length;
            let mut frames = take.main_shot.clone();
            frames.all(|frame| take.position(frame, joint).distance(take.pelvis(frame)) <= limit)
        };
        let top = skeleton.lineage(facing.pelvis).take_while(stays_near).last();
        take.top = top.unwrap_or(facing.pelvis);
        Ok(take)
    }

    pub fn position(&self, frame: usize, joint: usize) -> DVec3 {
        self.world.positions[frame * self.skeleton.len() + joint].as_dvec3()
    }

    pub fn pelvis(&self, frame: usize) -> DVec3 {
        self.world.path[frame].0
    }

    /// Radians from +Z toward +X, running on through whole turns.
    pub fn heading(&self, frame: usize) -> f64 {
        self.world.path[frame].1
    }

    /// The factor by which this body's speeds and times exceed a human's in the same gait.
    pub fn pace(&self) -> f64 {
        (self.leg_length / HUMAN_LEG).sqrt()
    }

    /// The whole frames, at least one, nearest to `seconds`.
    pub fn frames_in(&self, seconds: f64) -> usize {
        ((seconds * self.clip.fps()).round() as usize).max(1)
    }

    /// A joint's mean velocity between two frames, in m/s. It is zero if they are the same.
    pub fn velocity(&self, joint: usize, from: usize, to: usize) -> DVec3 {
        let seconds = (to - from).max(1) as f64 / self.clip.fps();
        (self.position(to, joint) - self.position(from, joint)) / seconds
    }
}

/// The frames so far before and after `frame`, as far as they are in its `shot`.
pub(super) fn around(frame: usize, reach: usize, shot: &Range<usize>) -> [usize; 2] {
    [frame.saturating_sub(reach).max(shot.start), (frame + reach).min(shot.end - 1)]
}
