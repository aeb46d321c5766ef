//! A clip reduced to a few numbers, by which its copies are known.
//!
//! A pose is reduced to its centre and to three fixed mixtures of its joints around that. A sketch
//! holds their means over eight windows of time. Means barely change when a clip is resampled, and
//! moving or turning a clip moves or turns them alike. Mirroring does not, because left and right
//! joints have other weights.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec3Swizzles};
use half::f16;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Clip;

const WINDOWS: usize = 8;
/// A window's vectors: the centre, and then the mixtures.
const VECTORS: usize = 4;
/// The centre counts for less than the pose, because its errors add up over a long path.
const PATH_WEIGHT: f64 = 0.25;

/// Resampling changes a clip's length by up to this many seconds. As much of its start is passed
/// over, because a T-pose in the first frame lasts longer at a lower rate.
const SLACK: f64 = 0.1;
/// Timed windows cover one of a ladder of spans, which rise by this many seconds or by this factor,
/// whichever is more. A rung is wider than [`SLACK`], so two copies always share one.
const RUNG_SECONDS: f64 = 0.125;
const RUNG_FACTOR: f64 = 1.05;
/// The shortest span, in seconds. Shorter clips are compared frame by frame alone.
const SHORTEST_SPAN: f64 = 0.375;

/// Copies may differ by this share of how much the pose changes from window to window: if they
/// were resampled, and if they have the same frames.
const RESAMPLED_SHARE: f64 = 0.08;
const SAME_FRAMES_SHARE: f64 = 0.01;
/// Neither of two clips at one rate was resampled from the other, so timed sketches get only this
/// share of their tolerance. An actor can repeat a gesture to within the whole of it.
const SAME_RATE_SHARE: f64 = 0.25;
/// The least and the most by which copies may differ, in metres at a human's size.
const MIN_TOLERANCE: f64 = 0.0005;
const MAX_TOLERANCE: f64 = 0.01;
/// The share of its size to which a stored number is sure to be right.
const PRECISION: f64 = 0.001;

/// How many numbers place a sketch among others.
pub(super) const KEYS: usize = 6;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sketch {
    /// Equal for clips that may be copies, as [`kind`] gives it.
    kind: u32,
    /// The rung of the span that the windows cover. If they cover all frames whatever their rate,
    /// it is minus the number of those.
    span: i32,
    /// The clip's length in seconds.
    seconds: f32,
    fps: f32,
    /// The largest distance from a copy, in metres.
    tolerance: f32,
    /// Window after window, as the bits of float16 metres. The centre is measured from its own mean.
    means: [[u16; 3]; WINDOWS * VECTORS],
}

/// All of a clip's sketches, in base64.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sketches(String);

impl Sketches {
    /// `positions` holds the clip's joints in the world, frame after frame. `size` is the figure's,
    /// as a multiple of a human's.
    pub fn of(clip: &Clip, positions: &[Vec3], size: f64) -> Self {
        let joints = clip.joints();
        let fps = clip.fps();
        let kind = kind(clip, positions);
        let frames = positions.len() / joints;
        let last = (frames - 1) as f64;
        let mut spans = vec![(-(frames as i32), 0.0..last.max(1.0))];
        for (rung, span) in rungs(clip.duration() - SLACK) {
            spans.push((rung, SLACK * fps..(SLACK + span) * fps));
        }
        let edges = Vec::from_iter(spans.iter().flat_map(|(_, frames)| window_edges(frames)));
        let integrals = integrals(positions, joints, &edges);
        let sketch = |((span, frames), integrals): (&(i32, Range<f64>), &[[DVec3; VECTORS]])| {
            let width = (frames.end - frames.start) / WINDOWS as f64;
            let mean = |at: usize| {
                let [from, to] = [0, 1].map(|edge| integrals[at / VECTORS + edge][at % VECTORS]);
                (to - from) / width
            };
            Sketch::new(std::array::from_fn(mean), kind, *span, clip, size)
        };
        let sketches = Vec::from_iter(spans.iter().zip(integrals.chunks(WINDOWS + 1)).map(sketch));
        Self(BASE64_STANDARD.encode(bytemuck::cast_slice(&sketches)))
    }

    /// A clip that was not measured has none, and neither has a result that predates them.
    pub fn decode(&self) -> Vec<Sketch> {
        let bytes = BASE64_STANDARD.decode(&self.0).unwrap_or_default();
        bytes.chunks_exact(size_of::<Sketch>()).map(bytemuck::pod_read_unaligned).collect()
    }
}

/// The clip's number of joints. If none of them leaves its place, as when a prop spins, positions say
/// nothing of the clip, and it is a hash of all its transforms instead.
fn kind(clip: &Clip, positions: &[Vec3]) -> u32 {
    let joints = clip.joints();
    if positions.chunks(joints).any(|pose| pose != &positions[..joints]) {
        return joints as u32;
    }
    clip.frames().fold(0, |hash, frame| xxh3_64_with_seed(bytemuck::cast_slice(frame), hash)) as u32
}

/// The highest rung within `seconds`, and the one below if a shorter copy may reach only that.
fn rungs(seconds: f64) -> impl Iterator<Item = (i32, f64)> {
    let next = |span: f64| (span + RUNG_SECONDS).max(span * RUNG_FACTOR);
    let ladder = (0..).zip(std::iter::successors(Some(SHORTEST_SPAN), move |&it| Some(next(it))));
    let within = ladder.take_while(move |&(_, span)| span <= seconds);
    within.filter(move |&(_, span)| next(span) > seconds - SLACK)
}

fn window_edges(frames: &Range<f64>) -> [f64; WINDOWS + 1] {
    let width = (frames.end - frames.start) / WINDOWS as f64;
    std::array::from_fn(|edge| frames.start + width * edge as f64)
}

/// The integral of each vector up to each of `edges`, less a constant. Edges count frames, and
/// joints move in straight lines between those.
fn integrals(positions: &[Vec3], joints: usize, edges: &[f64]) -> Vec<[DVec3; VECTORS]> {
    let last = positions.len() / joints - 1;
    let pose = |frame: usize| &positions[frame.min(last) * joints..][..joints];
    let weights = Vec::from_iter((0..joints).map(|joint| weights(joint, joints)));
    let mut order = Vec::from_iter(0..edges.len());
    order.sort_by(|&a, &b| edges[a].total_cmp(&edges[b]));
    let mut integrals = vec![[DVec3::ZERO; VECTORS]; edges.len()];
    // Summing comes before mixing, so that a frame costs one addition for each of its numbers.
    let mut sums = vec![0.0; 3 * joints];
    let mut summed = 0;
    for edge in order {
        let frame = edges[edge] as usize;
        for whole in summed..frame {
            for (sum, &number) in sums.iter_mut().zip(bytemuck::cast_slice::<_, f32>(pose(whole))) {
                *sum += f64::from(number);
            }
        }
        summed = frame;
        let part = edges[edge] - frame as f64;
        let of_next = part * part / 2.0;
        let of_this = 0.5 + part - of_next;
        let [this, next] = [pose(frame), pose(frame + 1)];
        let mut vectors = [DVec3::ZERO; VECTORS];
        let mut totals = [0.0; VECTORS];
        for (joint, sum) in sums.as_chunks().0.iter().enumerate() {
            let integral = DVec3::from(*sum)
                + of_this * this[joint].as_dvec3()
                + of_next * next[joint].as_dvec3();
            for (vector, weight) in weights[joint].into_iter().enumerate() {
                vectors[vector] += weight * integral;
                totals[vector] += weight;
            }
        }
        let centre = vectors[0];
        for (mixture, total) in vectors.iter_mut().zip(totals).skip(1) {
            *mixture -= total * centre;
        }
        vectors[0] *= PATH_WEIGHT;
        integrals[edge] = vectors;
    }
    integrals
}

/// A joint's weight in each vector. A mixture is off by about as much as its joints are.
fn weights(joint: usize, joints: usize) -> [f64; VECTORS] {
    let random = xxh3_64(&(joint as u64).to_le_bytes()).to_le_bytes();
    let scale = (3.0 / joints as f64).sqrt();
    let mut weights = std::array::from_fn(|it| (f64::from(random[it]) / 127.5 - 1.0) * scale);
    weights[0] = 1.0 / joints as f64;
    weights
}

impl Sketch {
    fn new(
        mut means: [DVec3; WINDOWS * VECTORS],
        kind: u32,
        span: i32,
        clip: &Clip,
        size: f64,
    ) -> Self {
        let usual: [DVec3; VECTORS] = std::array::from_fn(|vector| {
            means[vector..].iter().step_by(VECTORS).sum::<DVec3>() / WINDOWS as f64
        });
        let mut change = 0.0;
        for window in means.chunks_mut(VECTORS) {
            window[0] -= usual[0];
            change += (1..VECTORS).map(|it| window[it].distance_squared(usual[it])).sum::<f64>();
        }
        let change = (change / means.len() as f64).sqrt();
        let extent = means.iter().map(|it| it.length_squared()).sum::<f64>() / means.len() as f64;
        let share = if span < 0 { SAME_FRAMES_SHARE } else { RESAMPLED_SHARE };
        let tolerance = (share * change).max(MIN_TOLERANCE * size).min(MAX_TOLERANCE * size);
        Self {
            kind,
            span,
            seconds: clip.duration() as f32,
            fps: clip.fps() as f32,
            tolerance: tolerance.max(PRECISION * extent.sqrt()) as f32,
            means: means.map(|mean| mean.to_array().map(|it| f16::from_f32(it as f32).to_bits())),
        }
    }

    fn means(&self) -> [DVec3; WINDOWS * VECTORS] {
        self.means.map(|bits| DVec3::from(bits.map(|it| f16::from_bits(it).to_f64())))
    }

    /// A hash that is equal for all sketches that can be compared.
    pub fn group(&self) -> u32 {
        xxh3_64(bytemuck::bytes_of(&[self.kind, self.span as u32])) as u32
    }

    /// Millimetres that moving and turning leave alone. Each is a mean over half of the windows.
    pub fn keys(&self) -> [i16; KEYS] {
        let means = self.means();
        let key = |half: usize, vector: usize, measure: fn(DVec3) -> f64| {
            let windows = means.chunks(VECTORS).skip(half * WINDOWS / 2).take(WINDOWS / 2);
            let sum: f64 = windows.map(|window| measure(window[vector])).sum();
            (1000.0 * sum / (WINDOWS / 2) as f64) as i16
        };
        let height = |vector: DVec3| vector.y;
        let reach = |vector: DVec3| vector.xz().length();
        [
            key(0, 0, reach),
            key(0, 1, height),
            key(1, 2, height),
            key(0, 3, reach),
            key(1, 1, reach),
            key(1, 3, height),
        ]
    }

    /// The furthest that a copy's [`keys`](Self::keys) can be before they are rounded, which is when
    /// all of its difference lies in their windows. It is less for a copy that `has_same_rate`.
    pub fn key_tolerance(&self, has_same_rate: bool) -> f64 {
        let share = if self.span >= 0 && has_same_rate { SAME_RATE_SHARE } else { 1.0 };
        1000.0 * share * f64::from(self.tolerance) * ((2 * VECTORS) as f64).sqrt()
    }

    pub fn fps(&self) -> f32 {
        self.fps
    }

    /// Whether the two are as near as copies are, once one is turned to face as the other does.
    pub fn matches(&self, other: &Self) -> bool {
        let is_as_long = self.span < 0 || f64::from(self.seconds - other.seconds).abs() <= SLACK;
        if (self.kind, self.span) != (other.kind, other.span) || !is_as_long {
            return false;
        }
        let mut squares = 0.0;
        let mut along = 0.0;
        let mut across = 0.0;
        for (own, theirs) in self.means().into_iter().zip(other.means()) {
            squares += own.length_squared() + theirs.length_squared() - 2.0 * own.y * theirs.y;
            along += own.xz().dot(theirs.xz());
            across += own.xz().perp_dot(theirs.xz());
        }
        let least_squares = squares - 2.0 * (along * along + across * across).sqrt();
        let mut tolerance = f64::from(self.tolerance.min(other.tolerance));
        if self.span >= 0 && self.fps == other.fps {
            tolerance *= SAME_RATE_SHARE;
        }
        least_squares / (WINDOWS * VECTORS) as f64 <= tolerance * tolerance
    }
}
