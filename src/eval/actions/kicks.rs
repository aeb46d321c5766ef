//! The strokes of a leg that could be a kick. Lengths are metres, and speeds m/s.

use super::body::{Body, RATE, Role, highest, highest_near};
use super::candidate::{Candidate, Kind, among_strokes};
use super::strokes::Stroke;

/// The shortest way of a kick, and its least speed.
const SHORTEST_WAY: f32 = 0.4;
const LEAST_SPEED: f32 = 3.0;
/// A high stroke that sinks by more than this is a way back, unless it starts with this share of its
/// top speed: then it is the second half of a circle.
const SINKING: f32 = 0.2;
const CIRCLING: f32 = 0.6;
/// A foot is raised within this share of its leg's length below the hip, and at this share above
/// another foot. Without the second, a crouch would raise both feet.
const RAISED_DEPTH: f32 = 0.3;
const RAISED_LIFT: f32 = 0.45;
/// A leg is long at this share of its length.
const LONG: f32 = 0.75;
/// A raised knee carries its foot to within this share of the leg's length below the hip, and this
/// share ahead of it. A runner's heel gets as high, but behind it.
const KNEE_DEPTH: f32 = 0.4;
const AHEAD: f32 = 0.25;
/// A low kick is this fast, with this multiple of the other feet's speed within so many seconds.
/// It is also faster than the hands then, as the step of a lunge is not.
const LOW_SPEED: f32 = 4.0;
const STANDING_OUT: f32 = 1.5;
const STEP_SECONDS: f32 = 0.7;
/// A low kick lifts its foot by this share of the leg's length, and a quick step does not.
const LOW_LIFT: f32 = 0.2;

pub(super) fn all(body: &Body) -> Vec<Candidate> {
    among_strokes(body, Role::Leg, |leg, stroke| kick(body, leg, stroke))
}

fn kick(body: &Body, leg: usize, stroke: &Stroke) -> Option<Kind> {
    if stroke.speed < LEAST_SPEED {
        return None;
    }
    // Heights are shares of this, because cartoon figures have short legs for their size.
    let length = body.limbs[leg].length;
    let others = |role: Role| body.limbs_of(role).filter(move |&(index, _)| index != leg);
    let lift = |sample: usize| {
        let height = body.limbs[leg].tip[sample].y;
        // A leg that is the only region of its kind has no other foot to be lifted over.
        let lifts = others(Role::Leg).map(|(_, other)| (height - other.tip[sample].y) / length);
        lifts.reduce(f32::max).unwrap_or(f32::MAX)
    };
    let reach = |sample: usize| body.limbs[leg].reach[sample] / length;
    let lifted = || stroke.samples().filter(|&sample| lift(sample) > RAISED_LIFT).map(reach);
    let is_high = lifted().any(|reach| reach.y > -RAISED_DEPTH && reach.length() > LONG);
    // A spinning kick turns the hips with it, so it may end near where it began.
    let path = body.limbs[leg].speed[stroke.samples()].iter().sum::<f32>() / RATE;
    if is_high && stroke.way.y >= -SINKING && path >= SHORTEST_WAY {
        return Some(Kind::HighKick);
    }
    if stroke.way.length() < SHORTEST_WAY {
        return None;
    }
    if is_high && body.limbs[leg].speed[stroke.start] > CIRCLING * stroke.speed {
        return Some(Kind::OtherKick);
    }
    let is_knee = lifted().any(|reach| reach.y > -KNEE_DEPTH && reach.z > AHEAD);

    // In a gait, another foot does the same a step earlier or later.
    let fastest = |role: Role| {
        let speeds = others(role).map(|(_, it)| highest_near(&it.speed, stroke.peak, STEP_SECONDS));
        highest(speeds).max(0.0)
    };
    let is_low_kick = stroke.speed > LOW_SPEED
        && stroke.samples().any(|sample| lift(sample) > LOW_LIFT)
        && stroke.speed > fastest(Role::Arm);
    let stands_out = stroke.way.z > 0.0
        && stroke.end < body.last_sample()
        && stroke.speed > STANDING_OUT * fastest(Role::Leg);
    (stands_out && (is_knee || is_low_kick)).then_some(Kind::OtherKick)
}
