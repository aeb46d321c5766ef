//! Frames in which the body, or one limb, holds a pose as no person can. Lengths are for a human.

use std::ops::Range;

use glam::Vec3;

use super::body::LimbJoints;
use super::runs::spells;
use super::{Body, Fault, Finding, Motion};

/// Metres within which a joint has not moved.
const STILL: f32 = 2e-6;
const MIN_REPEATS: usize = 3;
/// Noise on a held pose moves the joints by less than one of these root mean squares of metres in a
/// frame. The lower sets it apart from slow motion around it. The higher allows for a noisy root at the
/// origin, which shakes a body that is far from it.
const MAX_NOISES: [f32; 2] = [0.003, 0.007];
/// Noise gets no further over this many seconds than over one frame. A person drifts.
const DRIFT_SECONDS: f64 = 0.2;
/// The most that the mean square move may grow from one frame to many, in one window and over a run.
const WINDOW_GROWTH: f32 = 2.0;
const RUN_GROWTH: f32 = 1.35;
const MIN_NOISY_SECONDS: f64 = 0.45;
/// A frozen limb's angles stay within this many radians of their first, which is 0.12°.
const LIMB_STILL: f32 = 0.0021;
const MIN_LIMB_SECONDS: f64 = 0.35;
/// Meanwhile the opposite limb's angles stray from their first by a mean of this many radians.
const OPPOSITE_SWING: f32 = 0.008;
/// A living limb gives way as the trunk moves. A frozen one is carried at least this many metres,
/// and this many for each radian by which it changes.
const MIN_CARRY: f32 = 0.003;
const CARRY_PER_RADIAN: f32 = 30.0;
/// Limbs are looked at about this many times a second.
const LIMB_RATE: f64 = 30.0;

/// The runs of frames that repeat the one before them, exactly or but for noise.
pub(super) fn frozen(motion: &Motion, body: &Body) -> Vec<Finding> {
    let repeats = |frame: usize| {
        let [before, now] = motion.window(frame - 1);
        before.iter().zip(now).all(|(before, now)| (now - before).abs() <= STILL * motion.size)
    };
    let mut moves = vec![f32::MAX; motion.frames];
    let mut is_held = vec![false; motion.frames];
    for frame in motion.starts(2).map(|first| first + 1) {
        is_held[frame] = repeats(frame);
        moves[frame] = motion.mean_square_move(frame - 1, frame);
    }
    for most in MAX_NOISES.map(|metres| metres * motion.size) {
        let is_calm = |frame: usize| !is_held[frame] && moves[frame] < most * most;
        let calm = spells(0..motion.frames, is_calm);
        let noisy = Vec::from_iter(calm.flat_map(|frames| held_with_noise(motion, &moves, frames)));
        for run in noisy {
            is_held[run].fill(true);
        }
    }
    let runs = spells(0..motion.frames, |frame| is_held[frame]);
    runs.filter(|run| run.len() >= MIN_REPEATS)
        .map(|run| Finding::new(Fault::Frozen, body.pelvis, run.clone(), motion.seconds(&run)))
        .collect()
}

/// The runs within `calm` in which joints get no further over time. `moves` has the mean square move
/// into each frame.
fn held_with_noise(motion: &Motion, moves: &[f32], calm: Range<usize>) -> Vec<Range<usize>> {
    let lag = motion.frames_in(DRIFT_SECONDS).max(3);
    let shortest = motion.frames_in(MIN_NOISY_SECONDS).max(2 * lag);
    if calm.len() < shortest {
        return Vec::new();
    }
    // The first calm frame repeats the one before it, which so belongs to the pose.
    let far_move = |frame: usize, lag: usize| motion.mean_square_move(frame - 1, frame - 1 + lag);
    let growths =
        (calm.start..=calm.end - lag).map(|it| far_move(it, lag) - WINDOW_GROWTH * moves[it]);
    let growths = Vec::from_iter(growths);
    let is_level = |first: usize| growths[first..][..lag].iter().sum::<f32>() < 0.0;
    let windows = spells(0..growths.len() + 1 - lag, is_level);
    let runs =
        windows.map(|firsts| calm.start + firsts.start..calm.start + firsts.end + 2 * lag - 2);
    let stays = |run: &Range<usize>| {
        let half = run.len() / 2;
        let far: f32 = (run.start..run.start + half).map(|frame| far_move(frame, half)).sum();
        let near: f32 = moves[run.clone()].iter().sum();
        far / (half as f32) < RUN_GROWTH * near / run.len() as f32
    };
    runs.filter(|run| run.len() >= shortest && stays(run)).collect()
}

/// The stretches in which an arm or a leg is rigid while the trunk and the opposite limb move.
pub(super) fn frozen_limbs(motion: &Motion, body: &Body) -> Vec<Finding> {
    let Some(human) = &body.human else { return Vec::new() };
    let stride = motion.frames_in(1.0 / LIMB_RATE);
    let mut findings = Vec::new();
    for shot in &motion.shots {
        let frames = Vec::from_iter(shot.clone().step_by(stride));
        for pair in [human.arms, human.legs] {
            let shapes = pair.map(|limb| {
                Vec::from_iter(frames.iter().map(|&frame| shape(motion.frame(frame), body, limb)))
            });
            for side in (0..2).filter(|&side| body.is_judged(pair[side])) {
                let [top, ..] = pair[side];
                for run in rigid_runs(&shapes[side], motion.frames_in(MIN_LIMB_SECONDS) / stride) {
                    let path = frames[run.clone()].iter().map(|&frame| motion.frame(frame)[top]);
                    let change = range(shapes[side][run.clone()].iter().copied());
                    let is_carried =
                        range(path) > MIN_CARRY.max(CARRY_PER_RADIAN * change) * motion.size;
                    let opposite = &shapes[1 - side][run.clone()];
                    let strays =
                        opposite.iter().map(|&shape| (shape - opposite[0]).abs().max_element());
                    let swing = strays.sum::<f32>() / run.len() as f32;
                    if is_carried && swing > OPPOSITE_SWING {
                        let held = frames[run.start] + 1..frames[run.end - 1] + 1;
                        let seconds = motion.seconds(&held);
                        findings.push(Finding::new(Fault::FrozenLimb, top, held, seconds));
                    }
                }
            }
        }
    }
    findings
}

/// The chords between the directions of a limb's two bones and of the bone that it hangs from. They
/// change with its joints' angles, and not with the body's place.
fn shape(frame: &[Vec3], body: &Body, [top, middle, end]: LimbJoints) -> Vec3 {
    let direction = |from: usize, to: usize| (frame[to] - frame[from]).normalize_or_zero();
    let root = direction(body.parent(top).unwrap_or(top), top);
    let upper = direction(top, middle);
    let lower = direction(middle, end);
    Vec3::new(upper.distance(lower), upper.distance(root), lower.distance(root))
}

/// The runs of more than `shortest` shapes that stay near their first.
fn rigid_runs(shapes: &[Vec3], shortest: usize) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    while start < shapes.len() {
        let is_near = |shape: &&Vec3| shape.abs_diff_eq(shapes[start], LIMB_STILL);
        let len = 1 + shapes[start + 1..].iter().take_while(is_near).count();
        if len > shortest.max(2) {
            runs.push(start..start + len);
        }
        start += len;
    }
    runs
}

/// The widest range of any coordinate.
fn range(points: impl Iterator<Item = Vec3>) -> f32 {
    let bounds = (Vec3::MAX, Vec3::MIN);
    let (least, most) = points.fold(bounds, |(least, most), at| (least.min(at), most.max(at)));
    (most - least).max_element()
}
