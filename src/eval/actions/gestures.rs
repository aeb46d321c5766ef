//! What could be a wave, a raised hand or a bow. Lengths are metres, and speeds m/s.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::body::{Body, Limb, Role, highest, samples};
use super::candidate::{Candidate, Kind};
use super::strokes::{Stroke, cosine};

/// A body that goes slower than this stands.
const STANDING: f32 = 0.5;
/// A hand is up at no less than this far below the shoulder. A walker's must be above it.
const RAISED_DEPTH: f32 = 0.2;

/// A wave has at least this many swings, each of at most so many seconds, with such pauses at most.
const SWINGS: usize = 4;
const SWING_SECONDS: f32 = 1.0;
const PAUSE_SECONDS: f32 = 0.2;
/// Swings of under this length may be the bobbing of a guard.
const SMALL_SWING: f32 = 0.08;
/// A hand is high up while it stays this far above the shoulder, if on average it is this far.
const UP_HEIGHT: f32 = 0.05;
const HIGH_HEIGHT: f32 = 0.15;
/// Waves with at most so many seconds between them are one.
const BETWEEN_WAVES: f32 = 1.0;

/// A hand is raised by this way, for between so many seconds. For longer, it is a posture.
const RAISE_WAY: f32 = 0.2;
const RAISE_SECONDS: [f32; 2] = [0.5, 15.0];

/// A bow leans by this many degrees more than before, and than upright.
const BOW_DEPTH: f32 = 12.0;
/// In a bow of under this depth, the feet stay under this speed on the way down. A boxer who ducks
/// as far is on the move.
const DEEP_BOW: f32 = 20.0;
const STILL_FEET: f32 = 1.0;
/// In a bow the body goes no faster than this, and the hips sink by less than this.
const BOW_PACE: f32 = 0.6;
const CROUCH: f32 = 0.2;

pub(super) fn all(body: &Body) -> Vec<Candidate> {
    let mut waves = Vec::new();
    let mut others = Vec::new();
    for (limb, arm) in body.limbs_of(Role::Arm) {
        for stroke in even_waves(body, arm).into_iter().chain(high_waves(body, arm)) {
            waves.push(Candidate { kind: Kind::Wave, limb, stroke });
        }
        for stroke in arm.strokes.iter().filter_map(|stroke| raise(body, arm, stroke)) {
            others.push(Candidate { kind: Kind::Raise, limb, stroke });
        }
    }
    if let Some((limb, head)) = body.limbs_of(Role::Head).next() {
        for stroke in bows(body, head) {
            others.push(Candidate { kind: Kind::Bow, limb, stroke });
        }
    }
    others.extend(joined(waves));
    others
}

/// Runs of like swings, each of which undoes the one before.
fn even_waves(body: &Body, arm: &Limb) -> Vec<Stroke> {
    let goes_on = |before: &Stroke, next: &Stroke| {
        before.gap_to(next) <= samples(PAUSE_SECONDS)
            && cosine(before.way, next.way) < -0.5
            && (0.5..2.0).contains(&(before.speed / next.speed))
            && is_swing(body, arm, before)
            && is_swing(body, arm, next)
    };
    let mut waves = Vec::new();
    for swings in arm.strokes.chunk_by(goes_on) {
        if mean(swings.iter().map(|swing| swing.way.length())) > SMALL_SWING {
            waves.extend(wave(swings, swings[0].start..=swings[swings.len() - 1].end));
        }
    }
    waves
}

/// Spells with the hand high up, in which it swings however little or unevenly.
fn high_waves(body: &Body, arm: &Limb) -> Vec<Stroke> {
    let is_up = |reach: &Vec3| reach.y > UP_HEIGHT;
    let mut waves = Vec::new();
    let mut start = 0;
    for spell in arm.reach.chunk_by(|a, b| is_up(a) == is_up(b)) {
        let end = start + spell.len() - 1;
        if mean(spell.iter().map(|reach| reach.y)) > HIGH_HEIGHT {
            let first = arm.strokes.partition_point(|stroke| stroke.peak < start);
            let within = arm.strokes[first..].iter().take_while(|stroke| stroke.peak <= end);
            let swings = Vec::from_iter(within.filter(|it| is_swing(body, arm, it)).copied());
            waves.extend(wave(&swings, start..=end));
        }
        start = end + 1;
    }
    waves
}

/// A wave over some `samples`, if it has enough `swings`. Its peak is that of the fastest.
fn wave(swings: &[Stroke], samples: RangeInclusive<usize>) -> Option<Stroke> {
    let fastest = swings.iter().max_by(|a, b| a.speed.total_cmp(&b.speed))?;
    let (start, end) = samples.into_inner();
    (swings.len() >= SWINGS).then_some(Stroke { start, end, ..*fastest })
}

/// Makes one wave of those that overlap or nearly so, of whichever hand. The fastest leads.
fn joined(mut waves: Vec<Candidate>) -> Vec<Candidate> {
    waves.sort_by_key(|wave| wave.stroke.start);
    let mut joined = Vec::<Candidate>::new();
    for wave in waves {
        match joined.last_mut() {
            Some(last) if last.stroke.gap_to(&wave.stroke) <= samples(BETWEEN_WAVES) => {
                let start = last.stroke.start;
                let end = last.stroke.end.max(wave.stroke.end);
                if wave.stroke.speed > last.stroke.speed {
                    *last = wave;
                }
                last.stroke = Stroke { start, end, ..last.stroke };
            }
            _ => joined.push(wave),
        }
    }
    joined
}

/// Whether a raised hand goes from side to side, and not to and fro as in punches or a gait.
fn is_swing(body: &Body, arm: &Limb, stroke: &Stroke) -> bool {
    let depth = if body.pace[stroke.peak] > STANDING { 0.0 } else { RAISED_DEPTH };
    let width = range(arm.tip[stroke.samples()].iter().map(|tip| tip.x));
    // A boxer's twisting shoulders carry a guard from side to side as well.
    let by_the_arm = arm.reach[stroke.end].distance(arm.reach[stroke.start]);
    stroke.end - stroke.start <= samples(SWING_SECONDS)
        && by_the_arm > 0.5 * stroke.way.length()
        && stroke.way.truncate().length() > 1.5 * stroke.way.z.abs()
        && width > 0.4 * stroke.way.length()
        && arm.reach[stroke.samples()].iter().any(|reach| reach.y > -depth)
}

/// The gesture that `stroke` opens, if the hand stays up and then goes back. That finds a wave from
/// the wrist, which hardly moves the arm's tip.
fn raise(body: &Body, arm: &Limb, stroke: &Stroke) -> Option<Stroke> {
    let length = stroke.way.length();
    if length < RAISE_WAY || stroke.way.y < -0.05 || arm.reach[stroke.end].y < -RAISED_DEPTH {
        return None;
    }
    let [shortest, longest] = RAISE_SECONDS.map(samples);
    let mut later = arm.tip[stroke.end..].iter().take(longest);
    let held = later.position(|tip| tip.distance(arm.tip[stroke.start]) <= length / 2.0)?;
    let halfway_back = stroke.end + held;
    let way_back = arm.strokes.partition_point(|it| it.end < halfway_back);
    let way_back = arm.strokes.get(way_back).filter(|it| it.start <= halfway_back);
    let gesture = Stroke { end: way_back.map_or(halfway_back, |it| it.end), ..*stroke };
    let stands = highest_pace(body, stroke.start..=halfway_back) < STANDING;
    (held >= shortest && stands).then_some(gesture)
}

fn bows(body: &Body, head: &Limb) -> Vec<Stroke> {
    let lean = &body.lean;
    let mut bows = Vec::new();
    let mut upright = 0;
    let mut deepest = 0;
    for now in 0..lean.len() {
        if lean[now] > lean[deepest] {
            deepest = now;
        }
        let depth = lean[deepest] - lean[upright];
        let has_bowed = depth.min(lean[deepest]) >= BOW_DEPTH;
        let starts_anew = if has_bowed { lean[upright] + depth / 2.0 } else { lean[upright] };
        if lean[now] < starts_anew {
            if has_bowed {
                bows.extend(bow(body, head, [upright, deepest, now]));
            }
            upright = now;
            deepest = now;
        }
    }
    bows
}

/// The bow that a lean is, from the samples at which it is least, greatest and halfway back.
fn bow(body: &Body, head: &Limb, [upright, deepest, halfway]: [usize; 3]) -> Option<Stroke> {
    let lean = &body.lean;
    let nearly_upright = lean[upright] + 0.1 * (lean[deepest] - lean[upright]);
    let start = (upright..deepest).rfind(|&sample| lean[sample] <= nearly_upright)?;
    let is_back = |&sample: &usize| lean[sample] <= nearly_upright.max(lean[sample + 1]);
    let end = (halfway..body.last_sample()).find(is_back).unwrap_or(body.last_sample());
    let peak = (start..=deepest).max_by(|&a, &b| head.speed[a].total_cmp(&head.speed[b]))?;
    let way = head.tip[deepest] - head.tip[start];
    let feet = body.limbs_of(Role::Leg).flat_map(|(_, leg)| &leg.speed[start..=deepest]);
    let stays = highest_pace(body, start..=end) < BOW_PACE
        && (lean[deepest] - lean[upright] >= DEEP_BOW || highest(feet.copied()) < STILL_FEET)
        && range(body.height[start..=end].iter().copied()) < CROUCH;
    stays.then_some(Stroke { start, peak, end, speed: head.speed[peak], way })
}

fn highest_pace(body: &Body, samples: RangeInclusive<usize>) -> f32 {
    highest(body.pace[samples].iter().copied())
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len() as f32;
    values.sum::<f32>() / count
}

fn range(values: impl Iterator<Item = f32> + Clone) -> f32 {
    highest(values.clone()) + highest(values.map(|value| -value))
}
