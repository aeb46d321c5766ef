//! Cuts a tip's path into strokes: stretches that go one way, with one peak of speed.

use std::ops::RangeInclusive;

use glam::Vec3;

/// A dip to this share of the lower of two peaks parts their strokes.
const DIP: f32 = 0.6;
/// A stroke also ends where its cosine to the direction at its peak falls below this.
const REVERSAL: f32 = -0.3;
/// Its ends are trimmed to where it has this share of its top speed.
const ONSET: f32 = 0.1;
/// A shorter way than this is noise, in metres.
const SHORTEST: f32 = 0.015;

#[derive(Clone, Copy)]
pub(super) struct Stroke {
    /// The samples at which it starts, is fastest and ends.
    pub start: usize,
    pub peak: usize,
    pub end: usize,
    /// Its top speed, in m/s.
    pub speed: f32,
    /// The way from its start to its end.
    pub way: Vec3,
}

impl Stroke {
    pub fn samples(&self) -> RangeInclusive<usize> {
        self.start..=self.end
    }

    /// The samples that lie between this stroke and another.
    pub fn gap_to(&self, other: &Self) -> usize {
        self.start.saturating_sub(other.end).max(other.start.saturating_sub(self.end))
    }
}

/// The cosine of the angle between two vectors, or 0 if either is zero.
pub(super) fn cosine(first: Vec3, second: Vec3) -> f32 {
    first.normalize_or_zero().dot(second.normalize_or_zero())
}

/// The strokes of a `path`, in order.
pub(super) fn strokes(path: &[Vec3], velocity: &[Vec3], speed: &[f32]) -> Vec<Stroke> {
    let mut strokes = Vec::new();
    let is_against = |sample: usize, peak: usize| {
        velocity[sample].dot(velocity[peak]) < REVERSAL * speed[sample] * speed[peak]
    };
    let mut add = |earliest: usize, peak: usize, mut end: usize| {
        // A back-swing may flow into its stroke with no dip of speed between them.
        let turn = (earliest..peak).rfind(|&sample| is_against(sample, peak));
        let mut start = turn.map_or(earliest, |sample| sample + 1);
        while start < peak && speed[start] < ONSET * speed[peak] {
            start += 1;
        }
        while end > peak && speed[end] < ONSET * speed[peak] {
            end -= 1;
        }
        let way = path[end] - path[start];
        if way.length() > SHORTEST {
            strokes.push(Stroke { start, peak, end, speed: speed[peak], way });
        }
    };
    let mut start = 0;
    let mut peak = 0;
    let mut dip = 0;
    for now in 1..speed.len() {
        if speed[now] < speed[dip] {
            dip = now;
        }
        let has_dipped = dip > peak && speed[dip] < DIP * speed[now].min(speed[peak]);
        let has_reversed = is_against(now, peak);
        if has_dipped || has_reversed {
            let end = if has_dipped { dip } else { now };
            add(start, peak, end);
            start = end;
        }
        if has_dipped || has_reversed || speed[now] > speed[peak] {
            peak = now;
            dip = now;
        }
    }
    add(start, peak, speed.len() - 1);
    strokes
}
