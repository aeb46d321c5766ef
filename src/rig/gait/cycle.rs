//! Finds the stretch of a take that is nearest to being a loop.

use std::ops::Range;

use glam::DVec3;

use super::contacts::{Contacts, runs};
use super::take::{Take, around};

/// The seconds that two steps may take on a human.
const PERIODS: [f64; 2] = [0.3, 2.6];
/// The seconds that a stand's loop lasts at least, if the take has twice that, and at most.
const STAND_SECONDS: [f64; 2] = [3.0, 12.0];
/// Only so many seconds of a take are searched, which bounds the time that a long one costs.
const SEARCHED_SECONDS: f64 = 120.0;
/// A seam's difference in velocity counts as the way that it makes in this many seconds on a human.
const VELOCITY_WEIGHT: f64 = 0.08;
/// A cycle whose ends differ by more than this share of a leg, in the mean, is not steady.
const MAX_SEAM: f64 = 0.12;
/// A cycle is left out if it is slower than this share of the take's fastest, as in a start.
const FULL_SPEED: f64 = 0.8;
/// A stride that is shorter than this share of a leg marks time.
const SHORTEST_STRIDE: f64 = 0.2;
/// The most joints that two poses are compared by.
const COMPARED_JOINTS: usize = 32;

/// What a take shows.
pub(crate) enum Motion {
    /// Every foot stays planted.
    Stand(Cycle),
    /// Every foot steps once, and the body gets somewhere.
    Gait(Cycle),
}

/// When a foot is off the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Swing {
    /// The phase at which it is halfway, 0 to 1.
    pub middle: f64,
    /// The share of the cycle that it lasts.
    pub share: f64,
}

/// Some frames of a take, whose last stands for the first.
pub(crate) struct Cycle {
    pub first: usize,
    pub last: usize,
    pub seconds: f64,
    /// The way that it covers over the ground, in metres and in the take's axes.
    pub stride: DVec3,
    /// The body's mean heading, in radians.
    pub heading: f64,
    /// One for each leg, with phase 0 at the first frame. A stand has none.
    pub swings: Vec<Swing>,
}

impl Motion {
    /// `None` if the take neither stands nor has a steady cycle.
    pub fn of(take: &Take, contacts: &Contacts) -> Option<Self> {
        let start = take.main_shot.start;
        let shot = start..take.main_shot.end.min(start + take.frames_in(SEARCHED_SECONDS));
        let search = Search::new(take, contacts, shot);
        search.gait().map(Self::Gait).or_else(|| search.stand().map(Self::Stand))
    }
}

impl Cycle {
    /// Metres a second over the ground.
    pub fn speed(&self) -> f64 {
        self.stride.with_y(0.0).length() / self.seconds
    }

    /// The way that it goes, in radians from +Z toward +X.
    pub fn course(&self) -> f64 {
        libm::atan2(self.stride.x, self.stride.z)
    }
}

struct Search<'a> {
    take: &'a Take<'a>,
    contacts: &'a Contacts,
    shot: Range<usize>,
    /// For each frame of the shot: some joints' places about the pelvis, and their weighted velocities.
    features: Vec<Vec<DVec3>>,
}

impl<'a> Search<'a> {
    fn new(take: &'a Take, contacts: &'a Contacts, shot: Range<usize>) -> Self {
        let body = take.skeleton.branch(take.top);
        let mut joints = Vec::from_iter(body.iter().step_by(body.len().div_ceil(COMPARED_JOINTS)));
        joints.extend(take.legs.iter().flat_map(|leg| [&leg.knee, &leg.toe]));
        let describe = |frame: usize| {
            let [before, after] = around(frame, take.frames_in(1.0 / 30.0), &shot);
            let weight = VELOCITY_WEIGHT * take.pace();
            let of_joint = |&&joint: &&usize| {
                let place = take.position(frame, joint) - take.pelvis(frame);
                [place, take.velocity(joint, before, after) * weight]
            };
            joints.iter().flat_map(of_joint).collect()
        };
        Self { take, contacts, features: shot.clone().map(describe).collect(), shot }
    }

    /// How far two frames are from matching, as a share of a leg. They are compared in the world's
    /// axes, so a cycle that turns is a poor one.
    fn seam(&self, first: usize, last: usize) -> f64 {
        let [from, to] = [first, last].map(|frame| &self.features[frame - self.shot.start]);
        let squares: f64 = from.iter().zip(to).map(|(a, b)| a.distance_squared(*b)).sum();
        (2.0 * squares / from.len() as f64).sqrt() / self.take.leg_length
    }

    fn gait(&self) -> Option<Cycle> {
        let take = self.take;
        let [shortest, longest] = PERIODS.map(|seconds| take.frames_in(seconds * take.pace()));
        let last = self.shot.end - 1;
        let lifts = self.count_lifts();
        let is_cycle = |first: usize, last: usize| {
            self.steps_once(&lifts, first, last)
                && self.stride(first, last).length() > SHORTEST_STRIDE * take.leg_length
        };
        let start = self.shot.start;
        let turn = (take.heading(last) - take.heading(start)).abs();
        if take.is_loop && last > start && is_cycle(start, last) && turn < 0.1 {
            return Some(self.cycle(start, last, true));
        }

        let mut found = Vec::new();
        for first in self.shot.clone().step_by(take.frames_in(1.0 / 40.0)) {
            let ends =
                (first + shortest..=last.min(first + longest)).filter(|&it| is_cycle(first, it));
            let best =
                ends.map(|end| (self.seam(first, end), end)).min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((seam, end)) = best.filter(|&(seam, _)| seam <= MAX_SEAM) {
                let speed = self.stride(first, end).length() / (end - first) as f64;
                found.push((seam, speed, first, end));
            }
        }
        let fastest = found.iter().map(|it| it.1).fold(0.0, f64::max);
        found.retain(|it| it.1 >= FULL_SPEED * fastest);
        let (_, _, first, end) = found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(self.cycle(first, end, true))
    }

    /// For each leg and each frame of the shot, how often the foot has left the ground by then.
    fn count_lifts(&self) -> Vec<Vec<usize>> {
        let count = |leg: usize| {
            let mut lifts = vec![0];
            for frame in self.shot.clone().skip(1) {
                lifts.push(lifts[lifts.len() - 1] + usize::from(self.lifts(leg, frame - 1, frame)));
            }
            lifts
        };
        (0..self.take.legs.len()).map(count).collect()
    }

    fn lifts(&self, leg: usize, from: usize, to: usize) -> bool {
        self.contacts.is_planted(from, leg) && !self.contacts.is_planted(to, leg)
    }

    /// Whether each foot leaves the ground once, when the frames are played as a loop.
    fn steps_once(&self, lifts: &[Vec<usize>], first: usize, last: usize) -> bool {
        lifts.iter().enumerate().all(|(leg, lifts)| {
            let within = lifts[last - 1 - self.shot.start] - lifts[first - self.shot.start];
            within + usize::from(self.lifts(leg, last - 1, first)) == 1
        })
    }

    fn stride(&self, first: usize, last: usize) -> DVec3 {
        let seconds = (last - first) as f64 / self.take.clip.fps();
        self.take.pelvis(last) - self.take.pelvis(first) - self.contacts.belt * seconds
    }

    /// The longest run of frames with every foot planted, if that is most of the take.
    fn stand(&self) -> Option<Cycle> {
        let take = self.take;
        let all = u8::MAX >> (u8::BITS as usize - take.legs.len());
        let planted = runs(&self.contacts.planted[self.shot.clone()], all);
        let longest = planted.into_iter().max_by_key(Range::len)?;
        let longest = self.shot.start + longest.start..self.shot.start + longest.end;
        if 2 * longest.len() <= self.shot.len() || self.contacts.belt != DVec3::ZERO {
            return None;
        }
        let last = longest.end - 1;
        if longest == self.shot && take.is_loop {
            return Some(self.cycle(longest.start, last, false));
        }
        let shortest = take.frames_in(STAND_SECONDS[0]).min(longest.len() / 2);
        let most = take.frames_in(STAND_SECONDS[1]);
        let stride = take.frames_in(0.1);
        let spans = longest.step_by(stride).flat_map(|first| {
            (first + shortest..=last.min(first + most)).step_by(stride).map(move |end| (first, end))
        });
        let seams = spans.map(|(first, end)| (self.seam(first, end), first, end));
        let (seam, first, end) = seams.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (seam <= MAX_SEAM).then(|| self.cycle(first, end, false))
    }

    fn cycle(&self, first: usize, last: usize, has_steps: bool) -> Cycle {
        let frames = (last - first).max(1);
        let headings = (first..first + frames).map(|frame| self.take.heading(frame));
        let stepping = if has_steps { self.take.legs.len() } else { 0 };
        Cycle {
            first,
            last,
            seconds: frames as f64 / self.take.clip.fps(),
            stride: self.stride(first, last),
            heading: headings.sum::<f64>() / frames as f64,
            swings: (0..stepping).map(|leg| self.swing(leg, first, frames)).collect(),
        }
    }

    /// A foot swings from its last planted frame to its next.
    fn swing(&self, leg: usize, first: usize, frames: usize) -> Swing {
        let lift =
            (0..frames).position(|at| self.lifts(leg, first + at, first + (at + 1) % frames));
        let lifted =
            (first..first + frames).filter(|&it| !self.contacts.is_planted(it, leg)).count();
        let share = ((lifted + 1) as f64 / frames as f64).min(0.9);
        Swing { middle: (lift.unwrap_or(0) as f64 / frames as f64 + share / 2.0).fract(), share }
    }
}
