//! A moment of a clip, small enough to put in a report.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::quality::Motion;
use super::row::ClipRow;
use crate::pages::Packed;

/// How many of the worst clips a report shows.
pub(super) const WORST: usize = 24;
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
    pub fn around(fault: usize, motion: &Motion, floor: f32) -> Self {
        let reach =
            ((SECONDS_AROUND * motion.fps) as usize).min(MAX_POINTS / motion.joints / 2).max(1);
        let frames = fault.saturating_sub(reach)..motion.frames.min(fault + reach + 1);
        let centre =
            (motion.frame(fault).iter().sum::<Vec3>() / motion.joints as f32).with_y(floor);
        let points = frames
            .clone()
            .flat_map(|frame| motion.frame(frame))
            .flat_map(|at| (at - centre).to_array());
        let parents = motion.bones.clone();
        Self { parents, first: frames.start, positions: Packed::new(&Vec::from_iter(points)) }
    }
}

/// The worst clips so far. One that is not among them now will never be shown.
#[derive(Debug, Default)]
pub(super) struct Leaders(Mutex<Vec<(Reverse<u64>, String, String)>>);

impl Leaders {
    /// It ranks as the report does, so that the order of arrival does not decide what that has.
    pub fn admit(&self, severity: f64, row: &ClipRow) -> bool {
        let mut leaders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = (Reverse(severity.to_bits()), row.file.clone(), row.clip.clone());
        let rank = leaders.partition_point(|leader| *leader < entry);
        leaders.insert(rank, entry);
        leaders.truncate(WORST);
        rank < WORST
    }
}
