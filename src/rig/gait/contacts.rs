//! In which of a clip's frames each foot is planted.
//!
//! A foot is planted while its toe is low and still. A clip that walks on the spot is taken to be on a
//! treadmill, whose belt moves as the lowest toes do.

use std::ops::Range;

use glam::DVec3;

use super::take::{Take, around};

/// Seconds over which a toe's velocity is measured, which hides a capture's noise.
const WINDOW: f64 = 1.0 / 40.0;
/// A toe is still below this many m/s on a human, or below this share of the body's speed.
const STILL_SPEED: f64 = 0.3;
const STILL_SHARE: f64 = 0.25;
/// A toe has settled once it is within this many m/s, on a human, of its usual speed in a contact.
const SETTLED_SPEED: f64 = 0.2;
/// On a treadmill a toe only has to go the belt's way, at this share of its speed. Animators seldom keep
/// such a foot at one speed.
const BELT_SHARE: f64 = 0.15;
/// A belt that is slower than this many m/s on a human stands.
const MIN_BELT_SPEED: f64 = 0.15;
/// A toe is low within this share of a leg over the lowest that it gets about then.
const LOW: f64 = 0.12;
/// A toe that hardly moves at all may be this share of a leg higher, as on a stair.
const RAISED: f64 = 0.45;
/// The seconds on each side of a frame, on a human, in which that lowest point is looked for.
const NEARBY: f64 = 0.6;
/// A shorter contact is a scuff, in seconds on a human.
const SHORTEST_CONTACT: f64 = 0.04;
/// A toe that moves by less than this share of a leg between two contacts has only slipped.
const SHORTEST_STEP: f64 = 0.06;

pub(crate) struct Contacts {
    /// For each frame, a bit for each leg whose foot is planted.
    pub planted: Vec<u8>,
    /// The velocity of the ground under a clip that walks on the spot, in m/s. Otherwise it is zero.
    pub belt: DVec3,
    /// Whether a toe that only falls behind the body counts as still.
    allows_sliding: bool,
}

impl Contacts {
    pub fn of(take: &Take) -> Self {
        Self::find(take, false)
    }

    /// For a keyed walk whose feet never rest: a foot is planted while it is low and the body passes it.
    pub fn sliding(take: &Take) -> Self {
        Self::find(take, true)
    }

    fn find(take: &Take, allows_sliding: bool) -> Self {
        let planted = vec![0; take.clip.frames().len()];
        let mut contacts = Self { planted, belt: guess_belt(take), allows_sliding };
        for shot in &take.shots {
            for leg in 0..take.legs.len() {
                contacts.mark(take, leg, shot);
            }
        }
        if contacts.belt != DVec3::ZERO {
            contacts.belt = contacts.planted_velocity(take).unwrap_or(contacts.belt);
        }
        contacts
    }

    /// The same without the ends of a contact in which the toe still comes down or already leaves.
    /// Holding it then would move a foot that does not slide.
    pub fn settled(take: &Take) -> Self {
        let mut contacts = Self::of(take);
        for shot in &take.shots {
            for leg in 0..take.legs.len() {
                let planted = Vec::from_iter(shot.clone().map(|it| contacts.is_planted(it, leg)));
                for run in runs(&planted, true) {
                    contacts.trim(take, leg, shot.start + run.start..shot.start + run.end, shot);
                }
            }
        }
        contacts
    }

    /// Takes the frames off each end of a `contact` in which the toe is clearly faster than in most.
    fn trim(&mut self, take: &Take, leg: usize, contact: Range<usize>, shot: &Range<usize>) {
        let speed = |frame: usize| {
            (take.velocity(take.legs[leg].toe, frame, frame + 1) - self.belt).with_y(0.0).length()
        };
        let speeds = Vec::from_iter((contact.start..contact.end - 1).map(speed));
        let mut sorted = speeds.clone();
        sorted.sort_by(f64::total_cmp);
        let Some(usual) = sorted.get(sorted.len() / 2) else { return };
        let is_fast = |speed: &&f64| **speed > usual + SETTLED_SPEED * take.pace();
        let mut kept = contact.clone();
        // A contact at a shot's end may go on at the start of its loop.
        if contact.start > shot.start {
            kept.start += speeds.iter().take_while(is_fast).count();
        }
        if contact.end < shot.end {
            kept.end -= speeds.iter().rev().take_while(is_fast).count();
        }
        for frame in contact.filter(|frame| !kept.contains(frame)) {
            self.planted[frame] &= !(1 << leg);
        }
    }

    pub fn is_planted(&self, frame: usize, leg: usize) -> bool {
        self.planted[frame] >> leg & 1 != 0
    }

    fn mark(&mut self, take: &Take, leg: usize, shot: &Range<usize>) {
        let toe = take.legs[leg].toe;
        let mut planted = Vec::from_iter(shot.clone().map(|it| self.is_still(take, toe, it, shot)));
        let shortest = take.frames_in(SHORTEST_CONTACT * take.pace());
        let is_inner = |run: &Range<usize>| run.start > 0 && run.end < shot.len();
        for run in runs(&planted, true) {
            if is_inner(&run) && run.len() < shortest {
                planted[run].fill(false);
            }
        }
        for run in runs(&planted, false) {
            let before = shot.start + run.start.saturating_sub(1);
            let after = (shot.start + run.end).min(shot.end - 1);
            let moves =
                (before..=after).map(|it| take.position(it, toe) - take.position(before, toe));
            // On a treadmill, only a move against the belt is a step. Exporters hold a loop's end frames.
            let furthest = match self.belt.try_normalize() {
                Some(back) if run.len() < shot.len() => {
                    moves.map(|it| -it.dot(back)).fold(0.0, f64::max)
                }
                None if is_inner(&run) => moves.map(DVec3::length).fold(0.0, f64::max),
                _ => f64::MAX,
            };
            if furthest <= SHORTEST_STEP * take.leg_length {
                planted[run].fill(true);
            }
        }
        for (bits, is_planted) in self.planted[shot.clone()].iter_mut().zip(planted) {
            *bits |= u8::from(is_planted) << leg;
        }
    }

    fn is_still(&self, take: &Take, toe: usize, frame: usize, shot: &Range<usize>) -> bool {
        let [before, after] = around(frame, take.frames_in(WINDOW), shot);
        // The slower side counts, so that a contact keeps its first and last frame.
        let sides = [[before, frame], [frame, after]].into_iter().filter(|[from, to]| from < to);
        let velocities = sides.map(|[from, to]| take.velocity(toe, from, to) - self.belt);
        let level = |velocity: &DVec3| velocity.with_y(0.0).length();
        let velocity = velocities.min_by(|a, b| level(a).total_cmp(&level(b))).unwrap_or_default();

        let body = take.velocity(take.top, before, after);
        let limit = (STILL_SPEED * take.pace()).max(STILL_SHARE * level(&body));
        let own = take.velocity(toe, before, after);
        let is_passed =
            self.allows_sliding && (body - own).dot(body) > BELT_SHARE * body.length_squared();
        let is_carried = is_passed || own.dot(self.belt) > BELT_SHARE * self.belt.length_squared();
        if !is_carried && (self.belt != DVec3::ZERO || level(&velocity) > limit) {
            return false;
        }
        let [first, last] = around(frame, take.frames_in(NEARBY * take.pace()), shot);
        let nearby = (first..=last).step_by(take.frames_in(WINDOW));
        let lowest = nearby.map(|it| take.position(it, toe).y).fold(f64::MAX, f64::min);
        let height = (take.position(frame, toe).y - lowest) / take.leg_length;
        height < LOW || (height < RAISED && velocity.length() < limit / 2.0)
    }

    /// The mean level velocity of the planted toes, if any stays planted from one frame to the next.
    fn planted_velocity(&self, take: &Take) -> Option<DVec3> {
        let mut sum = DVec3::ZERO;
        let mut count = 0.0;
        for frame in take.main_shot.clone().skip(1) {
            for (index, leg) in take.legs.iter().enumerate() {
                if self.is_planted(frame - 1, index) && self.is_planted(frame, index) {
                    sum += take.velocity(leg.toe, frame - 1, frame).with_y(0.0);
                    count += 1.0;
                }
            }
        }
        (count > 0.0).then(|| sum / count)
    }
}

/// The median velocity of the toes in the lowest quarter of their frames, unless the body travels.
fn guess_belt(take: &Take) -> DVec3 {
    let shot = &take.main_shot;
    let start = take.pelvis(shot.start);
    let strays = |frame: usize| (take.pelvis(frame) - start).with_y(0.0).length() > take.leg_length;
    if shot.clone().any(strays) {
        return DVec3::ZERO;
    }
    let mut velocities = Vec::new();
    for leg in take.legs {
        let height = |frame: &usize| take.position(*frame, leg.toe).y;
        let mut frames = Vec::from_iter(shot.clone());
        frames.sort_by(|a, b| height(a).total_cmp(&height(b)));
        for &frame in &frames[..frames.len().div_ceil(4)] {
            let [before, after] = around(frame, take.frames_in(WINDOW), shot);
            velocities.push(take.velocity(leg.toe, before, after));
        }
    }
    let mut median = |axis: usize| {
        velocities.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        velocities[velocities.len() / 2][axis]
    };
    let belt = DVec3::new(median(0), 0.0, median(2));
    let travel = take.velocity(take.top, shot.start, shot.end - 1).with_y(0.0);
    let is_treadmill = belt.length() > (MIN_BELT_SPEED * take.pace()).max(2.0 * travel.length());
    if is_treadmill { belt } else { DVec3::ZERO }
}

/// The runs of one `value`.
pub(super) fn runs<T: PartialEq>(values: &[T], value: T) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    for run in values.chunk_by(|a, b| a == b) {
        if run[0] == value {
            runs.push(start..start + run.len());
        }
        start += run.len();
    }
    runs
}
