//! Judges each clip as a stand or a gait that agents can use.

use super::report::Report;
use crate::math::wrap_angle;
use crate::rig::gait::{Contacts, Cycle, Loop, Motion, Take};
use crate::rig::legs::Leg;
use crate::{Result, Rig};

/// The poses of a gait's loop, and those of a stand's for each second.
const GAIT_POSES: usize = 48;
const STAND_RATE: f64 = 30.0;
/// A gait goes forward if its course is within this many radians of its heading.
const FORWARD: f64 = 0.5;
/// Two feet take turns if their swings are half a cycle apart, give or take this share of one.
const UNEVENNESS: f64 = 0.2;
/// A gait climbs if it rises or falls by more than this share of its stride.
const MAX_SLOPE: f64 = 0.08;
/// Two feet whose swings add up to more than this share of the cycle are at times both in the air.
const FLIGHT: f64 = 1.1;

/// The loop that has been cut from a clip.
pub(super) struct Cut<'a> {
    pub clip: usize,
    pub cycle: Cycle,
    /// The share of the cycle at which the loop starts. In a gait, the first foot is then in mid-swing.
    pub phase: f64,
    pub poses: Loop<'a>,
    /// The hips' mean height over the planted toes, and the length of a leg, in metres.
    pub hip_height: f64,
    pub leg_length: f64,
}

impl<'a> Cut<'a> {
    /// `None`, with the reason in the `report`, for a clip that agents cannot use.
    pub fn of(
        rig: &'a Rig,
        clip: usize,
        legs: &'a [Leg],
        report: &mut Report,
    ) -> Result<Option<Self>> {
        let take = Take::of(rig, clip, legs)?;
        let mut contacts = Contacts::of(&take);
        let mut motion = Motion::of(&take, &contacts);
        // Only an animator makes a loop, and may have let its feet slide.
        if motion.is_none() && take.is_loop {
            contacts = Contacts::sliding(&take);
            motion = Motion::of(&take, &contacts);
        }
        let (cycle, count) = match motion {
            Some(Motion::Gait(cycle)) => (cycle, GAIT_POSES),
            Some(Motion::Stand(cycle)) => {
                let count = (cycle.seconds * STAND_RATE).ceil() as usize;
                let count = count.min(cycle.last - cycle.first).max(1);
                (cycle, count)
            }
            None => {
                report
                    .leave_out(clip, "it neither stands nor repeats two steps in a straight line");
                return Ok(None);
            }
        };
        if let Some(reason) = fault(&cycle) {
            report.leave_out(clip, reason);
            return Ok(None);
        }
        let phase = cycle.swings.first().map_or(0.0, |swing| swing.middle);
        let poses = Loop::cut(&take, &cycle, count, phase);
        let hip_height = poses.mean_position(legs[0].hip).y - poses.sole_height();
        let cut = Self { clip, cycle, phase, poses, hip_height, leg_length: take.leg_length };
        report.describe(clip, cut.describe(contacts.belt.length() > 0.0));
        Ok(Some(cut))
    }

    pub fn stands(&self) -> bool {
        self.cycle.swings.is_empty()
    }

    /// Whether it has two legs, of which one is always down.
    pub fn walks(&self) -> bool {
        matches!(self.cycle.swings[..], [left, right] if left.share + right.share <= FLIGHT)
    }

    fn describe(&self, is_on_the_spot: bool) -> String {
        let Cycle { first, last, seconds, .. } = self.cycle;
        if self.stands() {
            return format!("stands in frames {first} to {last}");
        }
        let place = if is_on_the_spot { " on the spot" } else { "" };
        let speed = self.cycle.speed();
        format!(
            "goes {speed:.2} m/s{place}, with a cycle of {seconds:.2} s in frames {first} to {last}"
        )
    }
}

fn fault(cycle: &Cycle) -> Option<&'static str> {
    if cycle.swings.is_empty() {
        return None;
    }
    let aside = wrap_angle(cycle.course() - cycle.heading);
    if aside.abs() > FORWARD {
        return Some("it goes sideways or backward");
    }
    if cycle.stride.y.abs() > MAX_SLOPE * cycle.stride.length() {
        return Some("it goes up or down");
    }
    let [left, right] = cycle.swings[..] else { return None };
    let apart = (left.middle - right.middle).rem_euclid(1.0);
    ((apart - 0.5).abs() > UNEVENNESS).then_some("its feet do not take turns")
}
