//! The stretch of a clip that one step plays, and how often that passes a time.

use super::cursor::{Cursor, wrap};
use crate::Rig;
use crate::rig::timeline::Timeline;

/// A cursor that is meant to stop on a row may miss it by this many rows.
const SLACK: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Passage {
    pub clip: u32,
    /// The row that it starts at, and the rows that it goes on by. They are negative backward.
    pub from: f64,
    pub rows: f64,
    pub looping: bool,
}

impl Passage {
    /// What `cursor` plays in its next `seconds`.
    pub fn ahead_of(cursor: &Cursor, seconds: f64, rig: &Rig) -> Self {
        let rows = cursor.speed * rig.timelines()[cursor.clip as usize].fps * seconds;
        Self { clip: cursor.clip, from: cursor.row, rows, looping: cursor.looping }
    }

    /// How often it passes `row` of its clip's `timeline`.
    ///
    /// A row is passed on leaving it, so that a clip which starts on one passes it without any
    /// state to say so. The end of a clip that plays once is never left, and is passed on arrival.
    /// Each count is a difference of what lies behind the two ends, so no pass is lost or doubled
    /// between steps.
    pub fn passes(&self, row: f64, timeline: &Timeline) -> u64 {
        let loops = self.looping && timeline.end > timeline.loop_start;
        let (to, laps) = wrap(self.from + self.rows, self.looping, timeline);
        // A loop's end is its start, and so is whatever it leaves out before that.
        let is_on_seam = loops && !(timeline.loop_start..timeline.end - SLACK).contains(&row);
        let row = if is_on_seam { timeline.loop_start } else { row };
        let count = if self.rows >= 0.0 {
            let mark = if loops { row + SLACK } else { (row + SLACK).min(timeline.end - SLACK) };
            laps + i64::from(mark < to) - i64::from(mark < self.from)
        } else {
            let mark = match (loops, row < timeline.loop_start + SLACK) {
                (true, true) => timeline.end - SLACK,
                (true, false) => row - SLACK,
                (false, _) => (row - SLACK).max(SLACK),
            };
            -laps + i64::from(mark > to) - i64::from(mark > self.from)
        };
        count.max(0) as u64
    }
}
