//! Keeps an agent's clip in step with its gait.

use afterswing_kernels::following::{Pace, Print};

use crate::Rig;
use crate::crowd::cursor::{Cursor, Play};
use crate::crowd::gaits::{Gait, Ladder};

/// Makes a lane's columns those of one of a ladder's gaits.
pub(super) fn take_up(
    ladder: &Ladder,
    index: usize,
    lane: usize,
    pace: &mut Pace,
    prints: &mut [Print],
) {
    let gait = &ladder.gaits[index];
    let laws = pace.law.iter_mut().zip(gait.law);
    for (column, value) in laws.chain(pace.range.iter_mut().zip(ladder.range(index))) {
        column.0[lane] = value as f32;
    }
    pace.own_cadence.0[lane] = gait.cadence as f32;
    pace.walks.0[lane] = f32::from(gait.walks);
    pace.age.0[lane] = 0.0;
    for (print, footfall) in prints.iter_mut().zip(&gait.footfalls) {
        print.lift.0[lane] = footfall.lift as f32;
        print.swing.0[lane] = footfall.swing as f32;
        print.home.set_lane(lane, footfall.home.map(|part| part as f32));
    }
}

/// A cursor that is a `share` of the way through a clip's loop.
pub(super) fn cursor_at(rig: &Rig, clip: usize, share: f64) -> Cursor {
    let timeline = &rig.timelines()[clip];
    let row = timeline.loop_start + share * (timeline.end - timeline.loop_start);
    Cursor::new(&Play::clip(clip).from_time(row / timeline.fps), rig)
}

/// The share of its clip's loop that shows a gait's phase, or the other way round.
#[inline(always)]
pub(super) fn directed(gait: &Gait, share: f64) -> f64 {
    if gait.plays_backward { 1.0 - share } else { share }
}

/// The speed at which a gait's clip makes so many cycles a second.
#[inline(always)]
pub(super) fn clip_speed(gait: &Gait, cadence: f32) -> f64 {
    /// No clip is paced by a larger factor.
    const MAX_SPEED: f64 = 100.0;
    // `max` also replaces the NaN of a stand, which has no cadence.
    let speed = (f64::from(cadence) / gait.cadence).max(0.0);
    let speed = speed.min(MAX_SPEED);
    if gait.plays_backward { -speed } else { speed }
}
