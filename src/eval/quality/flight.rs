//! How fast a body falls in free flight.

use std::ops::Range;

use super::ground::Ground;
use super::{Fault, Finding, Reading};
use crate::Skeleton;
use crate::eval::row::rounded;

/// The Earth's, in m/s².
pub(in crate::eval) const GRAVITY: f64 = 9.81;
/// A fall that is this many times faster or slower is worth a remark.
const NOTABLE_FACTOR: f64 = 1.7;
/// In flight, all of a human is this many metres up.
const CLEAR: f32 = 0.05;
const MIN_FRAMES: usize = 6;
/// The arc must be this many metres high, and explain this share of what a straight line does not.
const MIN_ARC: f64 = 0.04;
const MIN_FIT: f64 = 0.99;
/// The lowest joint must follow an arc too, if loosely, or the body stands on something.
const MIN_FOOT_ARC: f64 = 0.04;
const MIN_FOOT_FIT: f64 = 0.7;

/// The median acceleration of the centre of mass, over the flights that are parabolas. A wrong one
/// comes from the rate or the unit, so it is a finding on the whole clip.
pub(super) fn gravity(ground: &Ground) -> Option<Finding> {
    let is_flight = |frames: &Range<usize>| frames.len() >= MIN_FRAMES && !ground.stands(frames);
    let flights = Vec::from_iter(ground.flights(CLEAR).filter(is_flight));
    if flights.is_empty() {
        return None;
    }
    let motion = ground.motion;
    let pelvis = ground.body.pelvis;
    let masses = masses(ground.body.skeleton, pelvis);
    let fall = |frames: Range<usize>| {
        let height = |frame: usize| {
            motion.frame(frame).iter().zip(&masses).map(|(at, mass)| f64::from(at.y) * mass).sum()
        };
        let (curvature, fit) = parabola(&Vec::from_iter(frames.clone().map(height)));
        let half = (frames.len() - 1) as f64 / 2.0;
        let (foot_curvature, foot_fit) =
            parabola(&Vec::from_iter(ground.lowest[frames.clone()].iter().map(|&it| it.into())));
        let arc = |curvature: f64| -curvature * half * half / f64::from(motion.size);
        let is_free = arc(curvature) > MIN_ARC
            && fit > MIN_FIT
            && arc(foot_curvature) > MIN_FOOT_ARC
            && foot_fit > MIN_FOOT_FIT;
        let value = (-2.0 * curvature * motion.fps * motion.fps) as f32;
        is_free.then_some(Reading { value, frame: frames.start.midpoint(frames.end) })
    };
    let median = Reading::quantile(flights.into_iter().filter_map(fall).collect(), 0.5)?;
    Some(
        Finding::new(Fault::Gravity, pelvis, 0..motion.frames, median.value).shown_by(median.frame),
    )
}

/// The rate or the unit that would explain a fall far from the Earth's.
pub(super) fn remark(gravity: f64, fps: f64) -> Option<String> {
    let factor = GRAVITY / gravity;
    (factor.max(1.0 / factor) > NOTABLE_FACTOR).then(|| {
        let fps = fps * factor.sqrt();
        format!("its fall fits {fps:.0} fps, or a unit {} times as long", rounded(factor, 2))
    })
}

/// Each joint's share of the body. A bone is taken to be as thick as what hangs from it is long.
fn masses(skeleton: &Skeleton, pelvis: usize) -> Vec<f64> {
    let rest = skeleton.rest_pose();
    let body = skeleton.branch(pelvis);
    let mut reach = vec![0f64; rest.len()];
    let mut masses = vec![0.0; rest.len()];
    for &joint in body[1..].iter().rev() {
        let parent = skeleton.joints()[joint].parent.unwrap_or(pelvis);
        let length = rest[joint].position.distance(rest[parent].position);
        let mass = length * (reach[joint] + length);
        reach[parent] = reach[parent].max(reach[joint] + length);
        masses[joint] += mass;
        masses[parent] += mass;
    }
    masses[pelvis] += f64::MIN_POSITIVE;
    let total: f64 = masses.iter().sum();
    masses.into_iter().map(|mass| mass / total).collect()
}

/// The least-squares factor of the square, and its share of what a straight line leaves.
fn parabola(heights: &[f64]) -> (f64, f64) {
    let count = heights.len() as f64;
    // These three shapes are orthogonal, so each is fitted on its own.
    let line = |at: usize| at as f64 - (count - 1.0) / 2.0;
    let bowl = |at: usize| line(at) * line(at) - (count * count - 1.0) / 12.0;
    let mean = heights.iter().sum::<f64>() / count;
    let fit = |shape: &dyn Fn(usize) -> f64| {
        let along: f64 =
            heights.iter().enumerate().map(|(at, height)| (height - mean) * shape(at)).sum();
        let factor = along / (0..heights.len()).map(|at| shape(at) * shape(at)).sum::<f64>();
        (factor, factor * along)
    };
    let variance: f64 = heights.iter().map(|height| (height - mean) * (height - mean)).sum();
    let (curvature, explained) = fit(&bowl);
    (curvature, explained / (variance - fit(&line).1))
}
