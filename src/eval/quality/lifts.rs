//! A body that goes on walking some centimetres over its floor. Lengths are for a human.
//!
//! In sound captures the floor slopes and the two feet rest apart by as much, so a height alone shows
//! nothing. What shows is that the level of all footfalls changes at once, with no step up.

use std::ops::Range;

use itertools::Itertools;

use super::Reading;
use super::ground::Ground;
use super::runs::spells;

/// The body is looked at about this many times a second.
const RATE: f64 = 30.0;
/// Levels are compared over up to this many seconds on each side, which hold a stance of each foot.
const SIDE_SECONDS: f64 = 1.2;
/// The seconds that a change of level may take, and the fewest on each side of it.
const CHANGE_SECONDS: f64 = 0.3;
/// The metres by which a lift changes the level. Where it changes by more, the ground is uneven.
const LIFT: Range<f32> = 0.053..0.145;
/// A foot is planted while it moves by fewer metres a second, within this many metres of the lowest
/// joint, and with the hips at least this many above it.
const PLANTED_SPEED: f32 = 0.6;
const PLANTED_HEIGHT: f32 = 0.02;
const UPRIGHT: f32 = 0.5;
/// In a step up both feet move by fewer metres a second, and this share of the change is between them.
const STRADDLE_SPEED: f32 = 0.35;
const STRADDLE_SHARE: f32 = 0.85;

/// A foot's lowest height, and the speed of its stillest joint.
#[derive(Clone, Copy)]
struct Foot {
    height: f32,
    speed: f32,
}

/// One shot, at [`RATE`].
struct Samples<'a> {
    ground: &'a Ground<'a>,
    frames: Vec<usize>,
    /// The height of the lowest joint in each.
    lowest: Vec<f32>,
    stride: usize,
}

/// The stretches in which a body with two feet is lifted over a floor that was detected.
pub(super) fn lifts(ground: &Ground) -> Vec<Range<usize>> {
    let motion = ground.motion;
    if ground.is_fixed || ground.body.soles.len() != 2 {
        return Vec::new();
    }
    let stride = motion.frames_in(1.0 / RATE);
    let of_shot = |shot: &Range<usize>| {
        let frames = Vec::from_iter((shot.start..shot.end.saturating_sub(stride)).step_by(stride));
        let lowest = frames.iter().map(|&frame| ground.lowest[frame]).collect();
        let samples = Samples { ground, frames, lowest, stride };
        let end = |sample: usize| samples.frames.get(sample).copied().unwrap_or(shot.end);
        Vec::from_iter(samples.lifts().into_iter().map(|it| end(it.start)..end(it.end)))
    };
    motion.shots.iter().flat_map(of_shot).collect()
}

impl Samples<'_> {
    fn lifts(&self) -> Vec<Range<usize>> {
        let motion = self.ground.motion;
        let count = self.frames.len();
        let [side, change] =
            [SIDE_SECONDS, CHANGE_SECONDS].map(|it| (motion.frames_in(it) / self.stride).max(1));
        let mut is_lifted = vec![false; count];
        for start in change..count.saturating_sub(2 * change) {
            let before = start.saturating_sub(side)..start;
            let after = start + change..count.min(start + change + side);
            for (lower, higher) in [(&before, &after), (&after, &before)] {
                let Some((base, rise)) = self.rise(lower, higher) else { continue };
                if rise > LIFT.end * motion.size {
                    return Vec::new();
                }
                let halfway = base + rise / 2.0;
                let is_new = !is_lifted[higher.start] && halfway > self.ground.level;
                if is_new && !self.straddles(before.start..after.end, rise) {
                    let is_high = |sample: &usize| self.lowest[*sample] > halfway;
                    let earlier = (0..higher.start).rev().take_while(is_high);
                    for sample in earlier.chain((higher.start..count).take_while(is_high)) {
                        is_lifted[sample] = true;
                    }
                }
            }
        }
        spells(0..count, |sample| is_lifted[sample]).collect()
    }

    /// The lowest height within `lower`, and how far both that and the usual footfall are higher
    /// within `higher`, if that is enough for a lift.
    fn rise(&self, lower: &Range<usize>, higher: &Range<usize>) -> Option<(f32, f32)> {
        let least = LIFT.start * self.ground.motion.size;
        let bottom = |samples: &Range<usize>| {
            self.lowest[samples.clone()].iter().fold(f32::MAX, |a, &b| if b < a { b } else { a })
        };
        // Nearly all samples end here.
        if self.lowest[higher.start] <= self.ground.level {
            return None;
        }
        let base = bottom(lower);
        if self.lowest[higher.clone()].iter().any(|&height| height <= base + least) {
            return None;
        }
        let rise = (bottom(higher) - base).min(self.footfall(higher)? - self.footfall(lower)?);
        (rise > least).then_some((base, rise))
    }

    /// The median height of planted feet.
    fn footfall(&self, samples: &Range<usize>) -> Option<f32> {
        let Ground { motion, body, .. } = *self.ground;
        let mut heights = Vec::new();
        for sample in samples.clone() {
            let frame = self.frames[sample];
            let hips = motion.frame(frame)[body.pelvis].y;
            for foot in self.feet(sample) {
                if foot.speed < PLANTED_SPEED * motion.size
                    && foot.height < self.lowest[sample] + PLANTED_HEIGHT * motion.size
                    && foot.height < hips - UPRIGHT * motion.size
                {
                    heights.push(Reading { value: foot.height, frame });
                }
            }
        }
        Reading::quantile(heights, 0.5).map(|it| it.value)
    }

    /// Whether the feet ever stand on two levels that are about `rise` apart, as on a kerb.
    fn straddles(&self, samples: Range<usize>, rise: f32) -> bool {
        let still = STRADDLE_SPEED * self.ground.motion.size;
        samples.filter_map(|sample| self.feet(sample).collect_tuple()).any(|(left, right)| {
            left.speed.max(right.speed) < still
                && (left.height - right.height).abs() > STRADDLE_SHARE * rise
        })
    }

    fn feet(&self, sample: usize) -> impl Iterator<Item = Foot> {
        let Ground { motion, body, .. } = *self.ground;
        let [from, to] = [0, self.stride].map(|later| motion.frame(self.frames[sample] + later));
        let rate = (motion.fps / self.stride as f64) as f32;
        body.soles.iter().map(move |sole| {
            let moves = sole.iter().map(|&joint| from[joint].distance(to[joint]));
            Foot {
                height: sole.iter().map(|&joint| from[joint].y).fold(f32::MAX, f32::min),
                speed: moves.fold(f32::MAX, f32::min) * rate,
            }
        })
    }
}
