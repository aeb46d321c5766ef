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

    /// The joint that moves furthest into `frame`, and by how many metres.
    pub(super) fn largest_move(&self, frame: usize) -> (usize, f32) {
        let pairs = self.frame(frame).iter().zip(self.frame(frame - 1));
        let moves = pairs.map(|(now, before)| now.distance(*before)).enumerate();
        moves.fold((0, 0.0), |most, next| if next.1 > most.1 { next } else { most })
    }

    /// The mean over the joints of the square of their distance between two frames.
    pub(super) fn mean_square_move(&self, from: usize, to: usize) -> f32 {
        let [(from, from_rest), (to, to_rest)] =
            [from, to].map(|frame| self.window::<1>(frame)[0].as_chunks::<8>());
        let square = |(from, to): (&f32, &f32)| (to - from) * (to - from);
        let mut sums = [0.0; 8];
        for (from, to) in from.iter().zip(to) {
            for (sum, pair) in sums.iter_mut().zip(from.iter().zip(to)) {
                *sum += square(pair);
            }
        }
        let rest = from_rest.iter().zip(to_rest).map(square);
        sums.into_iter().chain(rest).sum::<f32>() / self.joints as f32
    }

    /// The nearest whole number of frames to `seconds`, and at least one.
    pub(super) fn frames_in(&self, seconds: f64) -> usize {
        ((seconds * self.fps).round() as usize).clamp(1, u32::MAX as usize)
    }

    pub(super) fn seconds(&self, frames: &Range<usize>) -> f32 {
        (frames.len() as f64 / self.fps) as f32
    }
}
