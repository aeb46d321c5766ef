//! A moment of a clip, small enough to put in a report.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::quality::Motion;
use crate::pages::Packed;

const SECONDS_AROUND: f64 = 1.0;
const MAX_POINTS: usize = 8000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Excerpt {
    parents: Vec<Option<usize>>,
    /// The clip's frame that it starts with.
    first: usize,
    /// Frame after frame, with the floor at 0 and the body at the origin in the faulty one.
    positions: Packed,
}

impl Excerpt {
    /// `fault` counts the file's own frames.
    pub fn around(fault: usize, motion: &Motion, floor: f32) -> Self {
        let fault = fault - motion.first_frame;
        let reach =
            ((SECONDS_AROUND * motion.fps) as usize).min(MAX_POINTS / motion.joints / 2).max(1);
        let frames = fault.saturating_sub(reach)..motion.frames.min(fault + reach + 1);
        let centre =
            (motion.frame(fault).iter().sum::<Vec3>() / motion.joints as f32).with_y(floor);
        let mut points = Vec::with_capacity(frames.len() * motion.joints);
        for frame in frames.clone() {
            points.extend(motion.frame(frame).iter().map(|at| at - centre));
        }
        let parents = motion.bones.clone();
        Self {
            parents,
            first: motion.first_frame + frames.start,
            positions: Packed::new(bytemuck::cast_slice(&points)),
        }
    }
}
