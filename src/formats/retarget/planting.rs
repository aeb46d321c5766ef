//! Keeps a foot planted wherever the source's is, although the two bodies differ.
//!
//! Speeds and heights are in lengths of the source's leg.

use std::iter::Sum;
use std::ops::Mul;

use glam::DVec3;

use super::geometry::fade;
use super::ground::Leg;
use crate::math::DTransform;

/// A part of a foot that is slower than this, each second, is planted.
const PLANTED_SPEED: f64 = 0.3;
/// That speed rises by this share of the hip's, because a runner's foot never quite stops. A higher
/// speed for all would hold back the feet of a walk on the spot.
const HURRY: f64 = 0.1;
/// The speeds between which a foot comes to count as swinging.
const SWING_SPEEDS: [f64; 2] = [0.2, 2.0];
/// Of the heel and the toes, the slower is the pivot, unless both are slower than this.
const STILL_SPEED: f64 = 0.02;
/// The heights between which a sole ceases to count as on the floor.
const CONTACT_HEIGHTS: [f64; 2] = [0.03, 0.15];
/// A clip may be a loop if a sole ends within this height of where it starts.
const SAME_HEIGHT: f64 = 1e-4;
/// The seconds over which a planted foot's offset may leak away, and a lifted foot's does.
const HOLD_SECONDS: f64 = 5.0;
const RELEASE_SECONDS: f64 = 0.08;
/// The seconds on each side of a frame over which speeds, and the body's lift, are averaged.
const SPEED_WINDOW: f64 = 0.025;
const LIFT_WINDOW: f64 = 0.08;
/// The axes along the floor.
const LEVEL: DVec3 = DVec3::new(1.0, 0.0, 1.0);

/// One foot in one frame, in world space.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    /// The ankle and the toes.
    points: [DVec3; 2],
    hip: DVec3,
    /// The height of the sole above the floor, in metres.
    clearance: f64,
    /// The same for the lower of the sole and the knee.
    support: f64,
}

impl Foot {
    pub fn of(leg: &Leg, pose: &[DTransform]) -> Self {
        let points = [leg.limb.end, leg.toes].map(|joint| pose[joint].position);
        let clearance = leg.clearance(pose);
        let hip = pose[leg.limb.top].position;
        Self { points, hip, clearance, support: clearance.min(leg.knee_clearance(pose)) }
    }
}

/// What a run of frames with no cut needs, in metres.
pub(super) struct Corrections {
    /// For each frame, how far the body rises.
    pub lift: Vec<f64>,
    /// For each leg and frame, how far the foot moves after that.
    pub offsets: Vec<Vec<DVec3>>,
}

pub(super) struct Planting {
    pub fps: f64,
    /// The target's size over the source's.
    pub scale: f64,
    /// The length of the source's leg, in metres.
    pub leg_length: f64,
}

impl Planting {
    /// `feet` has, for each leg and frame, the source's foot and the target's.
    pub fn corrections(&self, feet: &[&[[Foot; 2]]]) -> Corrections {
        let frames = feet.first().map_or(0, |track| track.len());
        let needed_lift = |frame: usize| {
            let lowest = |side: usize| {
                feet.iter().map(|it| it[frame][side].support).fold(f64::INFINITY, f64::min)
            };
            self.height_error(lowest(0), lowest(1))
        };
        let lift =
            smoothed(&Vec::from_iter((0..frames).map(needed_lift)), self.frames(LIFT_WINDOW));
        let offsets = |track: &&[[Foot; 2]]| {
            let speeds = self.speeds(track, DVec3::ONE);
            // A foot that only rises or sinks, as it does at each end of a jump, must not slide either.
            let mut offsets = self.level_offsets(track, &self.speeds(track, LEVEL));
            for (frame, [source, target]) in track.iter().enumerate() {
                let error = self.height_error(source.clearance, target.clearance + lift[frame]);
                // A swinging foot is kept out of the floor, and is not drawn down to it.
                let speed = self.speed_at(track, &speeds, frame);
                offsets[frame].y =
                    if error > 0.0 { error } else { error * fade(speed, SWING_SPEEDS) };
            }
            offsets
        };
        Corrections { offsets: feet.iter().map(offsets).collect(), lift }
    }

    /// How far a sole must rise to clear the floor as the source's does. High up, that is nothing.
    fn height_error(&self, source: f64, target: f64) -> f64 {
        (source * self.scale - target) * fade(source.abs() / self.leg_length, CONTACT_HEIGHTS)
    }

    fn frames(&self, seconds: f64) -> usize {
        (seconds * self.fps) as usize
    }

    /// The speeds of the source's ankle and toes along some `axes`, from each frame to the next.
    fn speeds(&self, track: &[[Foot; 2]], axes: DVec3) -> Vec<[f64; 2]> {
        let [ankle, toes] = [0, 1].map(|point| {
            let moves = Vec::from_iter(track.windows(2).map(|step| moved(step, 0, point) * axes));
            // Moves are averaged before they are measured, so that a capture's noise cancels.
            let moves = smoothed(&moves, self.frames(SPEED_WINDOW)).into_iter();
            moves.map(|it| it.length() * self.fps / self.leg_length)
        });
        ankle.zip(toes).map(<[f64; 2]>::from).collect()
    }

    /// The speed of the slower part of the source's foot in a frame. Both ends of a loop get the
    /// same, so that it still closes.
    fn speed_at(&self, track: &[[Foot; 2]], speeds: &[[f64; 2]], frame: usize) -> f64 {
        let last = track.len() - 1;
        let seam = (track[0][0].clearance - track[last][0].clearance).abs() / self.leg_length;
        let step = if frame == last && seam < SAME_HEIGHT { 0 } else { frame };
        speeds.get(step).or(speeds.last()).map_or(0.0, |&[ankle, toes]| ankle.min(toes))
    }

    /// The small, smooth, level offsets with which a planted foot moves no more than the source's.
    fn level_offsets(&self, track: &[[Foot; 2]], speeds: &[[f64; 2]]) -> Vec<DVec3> {
        // A giant keeps less of the source's slide, since what its legs cannot mend is larger.
        let kept = self.scale.min(1.0 / self.scale);
        let link = |(step, &[ankle, toes]): (&[[Foot; 2]], &[f64; 2])| {
            let errors = [0, 1].map(|point| moved(step, 0, point) * kept - moved(step, 1, point));
            let motion = |speed: f64| squared(squared(speed) + squared(STILL_SPEED));
            let error = errors[0].lerp(errors[1], motion(ankle) / (motion(ankle) + motion(toes)));
            let hip_speed = step[0][0].hip.distance(step[1][0].hip) * self.fps / self.leg_length;
            let looseness = 1.0 + squared(ankle.min(toes) / (PLANTED_SPEED + HURRY * hip_speed));
            let hold = squared(HOLD_SECONDS * self.fps / squared(looseness));
            let stiffness = hold + squared(RELEASE_SECONDS * self.fps);
            Link { stiffness, change: error.with_y(0.0) * hold / stiffness }
        };
        relaxed(&Vec::from_iter(track.windows(2).zip(speeds).map(link)))
    }
}

/// How far a point of the source's (0) or the target's (1) foot moves between two frames.
fn moved(step: &[[Foot; 2]], side: usize, point: usize) -> DVec3 {
    step[1][side].points[point] - step[0][side].points[point]
}

/// How an offset should change from one frame to the next, and how much that matters.
struct Link {
    change: DVec3,
    stiffness: f64,
}

/// The offsets that minimise their own squares plus each link's stiffness times its squared error.
/// The first and the last are zero, so that a loop still closes. This is Thomas's algorithm.
fn relaxed(links: &[Link]) -> Vec<DVec3> {
    // Each offset is its entry of `offsets`, plus its entry of `shares` times the next offset.
    let mut offsets = vec![DVec3::ZERO; links.len() + 1];
    let mut shares = vec![0.0; links.len() + 1];
    for frame in 1..links.len() {
        let before = &links[frame - 1];
        let after = &links[frame];
        let diagonal = 1.0 + before.stiffness * (1.0 - shares[frame - 1]) + after.stiffness;
        let pull = before.stiffness * (before.change + offsets[frame - 1]);
        offsets[frame] = (pull - after.stiffness * after.change) / diagonal;
        shares[frame] = after.stiffness / diagonal;
    }
    for frame in (1..links.len()).rev() {
        let next = offsets[frame + 1];
        offsets[frame] += shares[frame] * next;
    }
    offsets
}

/// A triangular mean over `reach` values on each side. It narrows toward the ends, which stay.
fn smoothed<T>(values: &[T], reach: usize) -> Vec<T>
where
    T: Copy + Sum + Mul<f64, Output = T>,
{
    const MAX_REACH: usize = 100;
    let mean = |index: usize| {
        let reach = reach.min(MAX_REACH).min(index).min(values.len() - 1 - index);
        let weighted = |it: usize| values[it] * (reach + 1 - it.abs_diff(index)) as f64;
        (index - reach..=index + reach).map(weighted).sum::<T>()
            * (1.0 / squared((reach + 1) as f64))
    };
    (0..values.len()).map(mean).collect()
}

fn squared(value: f64) -> f64 {
    value * value
}
