//! The strokes of an arm that could be a punch, a cut or a throw. Lengths are metres, and speeds m/s.

use glam::Vec3;

use super::body::{Body, Limb, Role, highest, highest_near, samples};
use super::candidate::{Candidate, HARD, Kind, among_strokes, is_hook};
use super::strokes::Stroke;

/// The shortest way of a strike, and how much it lengthens the arm if it is a thrust.
const SHORTEST_WAY: f32 = 0.2;
const STRAIGHTENING: f32 = 0.12;
/// A jab that goes forward at the shoulder's height needs only this share of each.
const JAB: f32 = 0.67;
/// An arm that gets this much shorter is being drawn in.
const FOLDING: f32 = 0.1;
/// A hand that goes back by more than this does not thrust.
const RETREAT: f32 = 0.1;
/// A thrust that is too slow for a sweep goes forward by this share of its way.
const AIMED: f32 = 0.3;
/// Hands that stay this near each other hold one weapon, whose cut goes at least this far.
const GRIP: f32 = 0.3;
const CUT_WAY: f32 = 0.4;
/// The swing of a gait starts this far behind the shoulder.
const BEHIND: f32 = 0.1;
/// The least speed of a thrust, of a sweep, and of a sweep that could be an arm let fall.
const THRUST_SPEED: f32 = 1.5;
const SWEEP_SPEED: f32 = 2.2;
const DOWNWARD_SPEED: f32 = 3.0;
/// An arm hangs if this share of its reach is downward.
const HANGING: f32 = 0.75;
/// A hand is at the shoulder's height from this far below it.
const SHOULDER_DEPTH: f32 = 0.1;
/// Arms that sweep while the hips rise or sink this fast belong to a jump, unless they have this
/// multiple of the hips' speed, as in a lunge.
const JUMPING: f32 = 1.3;
const LUNGING: f32 = 4.0;
/// A body that leans by more degrees than this walks on its arms.
const ON_ALL_FOURS: f32 = 60.0;
/// A hand of this speed sweeps at any height.
const LOW_SWEEP_SPEED: f32 = 6.0;
/// Only a body that runs this fast swings its arms as hard as a blow.
const SPRINT_PACE: f32 = 3.0;
/// Arms swing with a gait from this pace on, or while each foot takes a step of this length.
const GAIT_PACE: f32 = 0.8;
const STEP_LENGTH: f32 = 0.35;
/// The seconds to either side in which those steps, and the swings around a stroke, are sought.
const STRIDE_SECONDS: f32 = 1.0;
/// A sweep must then be this fast, come this near to the shoulder's height, and have this multiple
/// of the speed of the swings around it.
const GAIT_SPEED: f32 = 3.0;
const GAIT_DEPTH: f32 = 0.05;
const STANDING_OUT: f32 = 1.5;

pub(super) fn all(body: &Body) -> Vec<Candidate> {
    among_strokes(body, Role::Arm, |arm, stroke| strike(body, &body.limbs[arm], stroke))
}

fn strike(body: &Body, arm: &Limb, stroke: &Stroke) -> Option<Kind> {
    if body.lean[stroke.peak] > ON_ALL_FOURS {
        None
    } else if is_thrust(body, arm, stroke) {
        Some(Kind::Thrust)
    } else {
        let sweeps = is_two_handed(body, arm, stroke) || is_sweep(body, arm, stroke);
        sweeps.then_some(Kind::Sweep)
    }
}

/// Both hands on one weapon cut at any height, and do not swing with a gait.
fn is_two_handed(body: &Body, arm: &Limb, stroke: &Stroke) -> bool {
    let grips =
        |other: &Limb| stroke.samples().all(|at| other.tip[at].distance(arm.tip[at]) < GRIP);
    stroke.speed >= SWEEP_SPEED
        && stroke.way.length() >= CUT_WAY
        && body.limbs_of(Role::Arm).filter(|(_, other)| grips(other)).count() >= 2
}

fn hangs(reach: Vec3) -> bool {
    reach.y < -HANGING * reach.length()
}

/// A thrust counts at any pace, since a gait straightens an arm in front only as it swings
/// up from behind.
fn is_thrust(body: &Body, arm: &Limb, stroke: &Stroke) -> bool {
    let first = arm.reach[stroke.start];
    let last = arm.reach[stroke.end];
    let longest = highest(arm.reach[stroke.peak..=stroke.end].iter().map(|it| it.length()));
    let shortest = -highest(arm.reach[stroke.start..=stroke.peak].iter().map(|it| -it.length()));
    let is_jab = last.y > -SHOULDER_DEPTH && stroke.way.z > 0.5 * stroke.way.length();
    let share = if is_jab { JAB } else { 1.0 };
    // A slow hand that goes out to the side only shifts its guard.
    let is_aimed = stroke.speed >= SWEEP_SPEED || stroke.way.z > AIMED * stroke.way.length();
    // A swing that the shot cuts short has not yet shown that it ends hanging.
    let may_be_a_swing = (hangs(first) && first.z < -BEHIND) || stroke.end == body.last_sample();
    stroke.speed >= THRUST_SPEED
        && is_aimed
        && stroke.way.length() >= share * SHORTEST_WAY
        && longest - shortest > share * STRAIGHTENING
        && last.length() > first.length()
        && stroke.way.z > -RETREAT
        && !hangs(last)
        && !(may_be_a_swing && is_in_gait(body, stroke.peak))
}

fn is_sweep(body: &Body, arm: &Limb, stroke: &Stroke) -> bool {
    let last = arm.reach[stroke.end];
    // A hook shortens the arm too, and may land well below the shoulder.
    let hooks = is_hook(stroke) && !hangs(last);
    let is_drawn_in = last.length() - arm.reach[stroke.start].length() < -FOLDING && !hooks;
    if stroke.way.length() < SHORTEST_WAY || is_drawn_in {
        return false;
    }
    if stroke.speed >= HARD && body.pace[stroke.peak] < SPRINT_PACE {
        return true;
    }
    let is_in_gait = is_in_gait(body, stroke.peak);
    if is_in_gait && is_like_its_neighbours(body, stroke) {
        return false;
    }
    if stroke.speed >= LOW_SWEEP_SPEED {
        return true;
    }
    let top = highest(arm.reach[stroke.samples()].iter().map(|reach| reach.y));
    if is_in_gait && (stroke.speed < GAIT_SPEED || top < -GAIT_DEPTH) {
        return false;
    }
    stroke.speed >= if hangs(last) { DOWNWARD_SPEED } else { SWEEP_SPEED }
        && (top > -SHOULDER_DEPTH || hooks)
        && highest_near(&body.climb, stroke.peak, 0.3) < JUMPING.max(stroke.speed / LUNGING)
}

fn from_the_side(way: Vec3) -> Vec3 {
    way.with_x(0.0)
}

/// The steps find a slow march, and a run on the spot.
fn is_in_gait(body: &Body, sample: usize) -> bool {
    let is_step = |stroke: &Stroke| from_the_side(stroke.way).length() > STEP_LENGTH;
    let steps = |leg: &Limb| leg.strokes_near(sample, STRIDE_SECONDS).any(is_step);
    let stepping = body.limbs_of(Role::Leg).filter(|(_, leg)| steps(leg)).count();
    body.pace[sample] > GAIT_PACE || stepping >= 2
}

/// Whether an arm goes the same way nearly as fast, a step or a stride away.
fn is_like_its_neighbours(body: &Body, stroke: &Stroke) -> bool {
    let is_alike = |other: &Stroke| {
        other.peak.abs_diff(stroke.peak) > samples(0.2)
            && from_the_side(other.way).dot(from_the_side(stroke.way)) > 0.0
            && other.speed * STANDING_OUT >= stroke.speed
    };
    body.limbs_of(Role::Arm)
        .any(|(_, arm)| arm.strokes_near(stroke.peak, STRIDE_SECONDS).any(is_alike))
}
