//! A clip's joint positions, frame by frame.

use std::ops::Range;

use glam::Vec3;

use super::runs::runs;
use crate::rig::survey::{Survey, bones};
use crate::{Clip, Skeleton};

/// A clip's world positions.
pub(in crate::eval) struct Motion<'a> {
    positions: &'a [Vec3],
    pub joints: usize,
    pub frames: usize,
    pub fps: f64,
    /// The file's own number for frame 0 here.
    pub first_frame: usize,
    /// The figure's size as a multiple of a human's.
    pub size: f32,
    /// The joint that each one's bone starts at.
    pub bones: Vec<Option<usize>>,
    /// The runs of frames with no cut and nothing missing. A lone frame between breaks is in none.
    pub shots: Vec<Range<usize>>,
}

impl<'a> Motion<'a> {
    pub fn new(survey: &'a Survey, clip: &Clip, skeleton: &Skeleton, first_frame: usize) -> Self {
        let frames = survey.cuts.len();
        let mut breaks = [&survey.cuts[..], &[true]].concat();
        for &frame in clip.missing.iter() {
            breaks[frame..frame + 2].fill(true);
        }
        let shots = runs(frames, |frame| breaks[frame])
            .filter(|shot| shot.len() > 1 || frames == 1)
            .collect();
        let positions = &survey.positions[..];
        let size = skeleton.stature() as f32;
        let bones = bones(
            &Vec::from_iter(skeleton.joints().iter().map(|it| it.parent)),
            &positions[..skeleton.len()],
        );
        Self {
            positions,
            bones,
            joints: skeleton.len(),
            frames,
            fps: clip.fps(),
            first_frame,
            size,
            shots,
        }
    }

    #[inline]
    pub fn frame(&self, frame: usize) -> &'a [Vec3] {
        &self.positions[frame * self.joints..][..self.joints]
    }

    /// The numbers of `N` frames from `first` on.
    #[inline(always)]
    pub(super) fn window<const N: usize>(&self, first: usize) -> [&'a [f32]; N] {
        let numbers = bytemuck::cast_slice(self.positions);
        let len = 3 * self.joints;
        let mut window = [&numbers[..0]; N];
        for (offset, frame) in window.iter_mut().enumerate() {
            *frame = &numbers[(first + offset) * len..][..len];
        }
        window
    }

    /// The first frame of each run of `len` that lies within a shot.
    pub(super) fn starts(&self, len: usize) -> impl Iterator<Item = usize> + Clone {
        self.shots.iter().flat_map(move |shot| shot.start..(shot.end + 1).saturating_sub(len))
    }

    /// The furthest that a joint moves into `frame`.
    pub fn largest_move(&self, frame: usize) -> f32 {
        let moves = self.frame(frame).iter().zip(self.frame(frame - 1));
        moves.map(|(now, before)| now.distance(*before)).fold(0.0, f32::max)
    }
}
