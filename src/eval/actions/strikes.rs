//! The strokes that could be a punch, a cut, a throw or a kick. Lengths are metres, and speeds m/s.

use glam::Vec3;

use super::body::{Body, Limb, Role, highest, highest_near, samples};
use super::candidate::{Candidate, HARD, HOOK_SPEED, Kind};
use super::strokes::Stroke;

/// The shortest way of a hand's strike, and of a foot's.
const ARM_WAY: f32 = 0.2;
const LEG_WAY: f32 = 0.4;
/// A thrust lengthens the arm by this, and an arm that gets this much shorter is being drawn in.
const STRAIGHTENING: f32 = 0.12;
const FOLDING: f32 = 0.1;
/// The least speed of a thrust, of a sweep, and of a sweep that could be an arm let fall.
const THRUST_SPEED: f32 = 1.5;
const SWEEP_SPEED: f32 = 2.2;
const DOWNWARD_SPEED: f32 = 3.0;
/// An arm hangs if this share of its reach is downward.
const HANGING: f32 = 0.75;
/// A sweep takes the hand to no less than this far below the shoulder.
const SWEEP_DEPTH: f32 = 0.1;
/// Arms that sweep while the hips rise or sink this fast belong to a jump, unless they have this
/// multiple of the hips' speed, as in a lunge.
const JUMPING: f32 = 1.3;
const LUNGING: f32 = 4.0;
/// A body that leans by more degrees than this walks on its arms.
const ON_ALL_FOURS: f32 = 60.0;
/// From this pace on, arms swing with the gait. A strike must then be this fast, come this near to
/// the shoulder's height, and have this multiple of the speed of the swings around it.
const GAIT_PACE: f32 = 0.8;
const GAIT_SPEED: f32 = 3.0;
const GAIT_DEPTH: f32 = 0.05;
const ARM_STANDS_OUT: f32 = 1.5;
/// Only a body that runs this fast swings its arms as hard as a blow.
const SPRINT_PACE: f32 = 3.0;
/// A high kick is this fast, and takes a foot to no less than this far below the hip, at this reach.
const HIGH_KICK_SPEED: f32 = 3.0;
const HIGH_KICK_DEPTH: f32 = 0.25;
const HIGH_KICK_REACH: f32 = 0.6;
/// A low kick is this fast, with this multiple of the other feet's speed within so many seconds.
/// It is also faster than the hands then, as the step of a lunge is not.
const LOW_KICK_SPEED: f32 = 4.0;
const LEG_STANDS_OUT: f32 = 1.7;
const STEP_SECONDS: f32 = 0.7;

pub(super) fn all(body: &Body) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (index, limb) in body.limbs.iter().enumerate() {
        for &stroke in &limb.strokes {
            let kind = match limb.role {
                Role::Arm => arm_strike(body, limb, &stroke),
                Role::Leg => is_kick(body, index, &stroke).then_some(Kind::Kick),
                Role::Head => None,
            };
            candidates.extend(kind.map(|kind| Candidate { kind, limb: index, stroke }));
        }
    }
    candidates
}

fn arm_strike(body: &Body, arm: &Limb, stroke: &Stroke) -> Option<Kind> {
    let first = arm.reach[stroke.start];
    let last = arm.reach[stroke.end];
    let lengthening = last.length() - first.length();
    // A hook shortens the arm too.
    let hooks = stroke.speed >= HOOK_SPEED && stroke.way.z > 0.0;
    let is_drawn_in = lengthening < -FOLDING && !hooks;
    if stroke.way.length() < ARM_WAY || is_drawn_in || body.lean[stroke.peak] > ON_ALL_FOURS {
        return None;
    }
    let top = highest(arm.reach[stroke.samples()].iter().map(|reach| reach.y));
    let is_hard = stroke.speed >= HARD && body.pace[stroke.peak] < SPRINT_PACE;
    if !is_hard
        && body.pace[stroke.peak] > GAIT_PACE
        && (stroke.speed < GAIT_SPEED || top < -GAIT_DEPTH || is_like_its_neighbours(body, stroke))
    {
        return None;
    }

    let hangs = last.y < -HANGING * last.length();
    let longest = highest(arm.reach[stroke.peak..=stroke.end].iter().map(|it| it.length()));
    let shortest = -highest(arm.reach[stroke.start..=stroke.peak].iter().map(|it| -it.length()));
    if longest - shortest > STRAIGHTENING && lengthening > 0.0 && !hangs {
        return (stroke.speed >= THRUST_SPEED).then_some(Kind::Thrust);
    }
    let sweeps = stroke.speed >= if hangs { DOWNWARD_SPEED } else { SWEEP_SPEED }
        && top > -SWEEP_DEPTH
        && highest_near(&body.climb, stroke.peak, 0.3) < JUMPING.max(stroke.speed / LUNGING);
    (sweeps || is_hard).then_some(Kind::Sweep)
}

/// Whether an arm goes the same way nearly as fast, a step or a stride away.
fn is_like_its_neighbours(body: &Body, stroke: &Stroke) -> bool {
    let from_the_side = |way: Vec3| way.with_x(0.0);
    let is_alike = |other: &Stroke| {
        other.peak.abs_diff(stroke.peak) > samples(0.2)
            && from_the_side(other.way).dot(from_the_side(stroke.way)) > 0.0
            && other.speed * ARM_STANDS_OUT >= stroke.speed
    };
    let stride = samples(1.0);
    body.limbs_of(Role::Arm).any(|(_, arm)| {
        let first = arm.strokes.partition_point(|other| other.peak + stride <= stroke.peak);
        let later = arm.strokes[first..].iter();
        later.take_while(|other| other.peak < stroke.peak + stride).any(is_alike)
    })
}

fn is_kick(body: &Body, leg: usize, stroke: &Stroke) -> bool {
    if stroke.speed < HIGH_KICK_SPEED || stroke.way.length() < LEG_WAY {
        return false;
    }
    // A runner's heel gets as high, but on a folded leg.
    let is_high = |reach: &Vec3| reach.y > -HIGH_KICK_DEPTH && reach.length() > HIGH_KICK_REACH;
    if stroke.way.y > 0.0 && body.limbs[leg].reach[stroke.samples()].iter().any(is_high) {
        return true;
    }
    // In a gait, another foot does the same a step earlier or later.
    let fastest = |role: Role| {
        let others = body.limbs_of(role).filter(|&(index, _)| index != leg);
        highest(others.map(|(_, other)| highest_near(&other.speed, stroke.peak, STEP_SECONDS)))
    };
    stroke.speed > LOW_KICK_SPEED
        && stroke.way.z > 0.0
        && stroke.end < body.last_sample()
        && stroke.speed > LEG_STANDS_OUT * fastest(Role::Leg).max(0.0)
        && stroke.speed > fastest(Role::Arm)
}
