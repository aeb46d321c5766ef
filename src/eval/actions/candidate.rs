//! What might be a main action, and which of several that overlap is the one.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::body::samples;
use super::strokes::Stroke;

/// The least seconds between the peaks of two thrusts, and of two kicks. Nearer ones are one push
/// of both hands, or one kick.
const BETWEEN_THRUSTS: f32 = 0.18;
const BETWEEN_KICKS: f32 = 0.4;
/// A stroke within this many seconds of a strike may be its wind-up or its way back...
const NEIGHBOURING: f32 = 1.0;
/// ...and is one, whichever way it goes, if it has under this share of the strike's speed.
const LESSER: f32 = 0.6;
/// A thrust with under this share is a hand that goes back to its guard.
const FAR_LESSER: f32 = 0.45;
/// The other arm's sweep is a strike of its own if it goes forward at this many m/s, with this
/// share of the speed, and so many seconds apart.
pub(super) const HOOK_SPEED: f32 = 4.0;
const RIVALLING: f32 = 0.65;
const BETWEEN_HOOKS: f32 = 0.25;
/// A hand at this many m/s deals a blow, and is no wind-up, way back or swing of a step.
pub(super) const HARD: f32 = 7.5;
/// The least seconds between the peaks of two such blows.
const BETWEEN_BLOWS: f32 = 0.35;
/// A hand that goes up by more metres than this has been lifted from hanging, unless it has the
/// speed of an uppercut.
const LIFT: f32 = 0.4;
const UPPERCUT_SPEED: f32 = 4.5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// An arm straightens, as in a punch.
    Thrust,
    /// An arm sweeps, as in a cut or a throw.
    Sweep,
    Kick,
    Wave,
    Bow,
    /// A hand is held up, and then goes back.
    Raise,
}

pub(super) struct Candidate {
    pub kind: Kind,
    /// The index of the limb that leads.
    pub limb: usize,
    /// For a gesture: from its first motion to its last, with the peak of its fastest way out.
    pub stroke: Stroke,
}

impl Candidate {
    /// Which of two that overlap is the action, as the speed of a sweep that would match it.
    ///
    /// A kick throws the arms about and a punch leans the trunk, but neither works the other way.
    fn rank(&self) -> f32 {
        let speed = self.stroke.speed;
        match self.kind {
            // A wave outranks its own swings and its way up, but a bobbing guard outranks no punch.
            Kind::Wave => 4.0 + 2.0 * speed,
            Kind::Kick => 5.0 + speed,
            Kind::Thrust => (1.5 * speed).min(HARD).max(speed),
            Kind::Sweep => speed,
            Kind::Bow => 2.4,
            // A quick lift is also a sweep, which it must outrank.
            Kind::Raise if self.stroke.way.y > LIFT && speed < UPPERCUT_SPEED => speed + 0.01,
            Kind::Raise => 0.1 * speed,
        }
    }

    /// The samples in which other motion of the body belongs to this action.
    fn claim(&self) -> RangeInclusive<usize> {
        let [before, after] = match self.kind {
            Kind::Thrust | Kind::Sweep => [0.3, 0.3],
            Kind::Kick => [0.6, 0.9],
            Kind::Wave => [0.75, 0.75],
            Kind::Bow => [0.5, 0.5],
            Kind::Raise => [0.5, 0.75],
        };
        self.stroke.start.saturating_sub(samples(before))..=self.stroke.end + samples(after)
    }

    fn is_part_of(&self, action: &Self) -> bool {
        let own = &self.stroke;
        let theirs = &action.stroke;
        let claim = action.claim();
        let apart = own.peak.abs_diff(theirs.peak);
        let is_near = own.gap_to(theirs) < samples(NEIGHBOURING);
        let goes_against = is_near && own.way.dot(theirs.way) < 0.0;
        let is_lesser = is_near && own.speed < LESSER * theirs.speed;
        let is_claimed = claim.contains(&own.peak);
        let overlaps = own.start <= *claim.end() && own.end >= *claim.start();
        let is_far_lesser = is_near && own.speed < FAR_LESSER * theirs.speed;
        let is_other_hook = self.limb != action.limb
            && own.way.z > 0.0
            && own.speed >= HOOK_SPEED.max(RIVALLING * theirs.speed)
            && apart >= samples(BETWEEN_HOOKS);
        match (self.kind, action.kind) {
            (Kind::Wave | Kind::Raise, Kind::Thrust | Kind::Kick) => overlaps || is_far_lesser,
            (Kind::Wave | Kind::Bow | Kind::Raise, _) => overlaps,
            (Kind::Thrust, Kind::Thrust) => apart < samples(BETWEEN_THRUSTS) || is_far_lesser,
            (Kind::Thrust | Kind::Sweep, Kind::Thrust | Kind::Sweep) if is_other_hook => false,
            (Kind::Thrust | Kind::Sweep, Kind::Thrust | Kind::Sweep) if own.speed >= HARD => {
                apart < samples(BETWEEN_BLOWS)
            }
            (Kind::Thrust, Kind::Sweep) => is_claimed || is_far_lesser,
            (Kind::Kick, Kind::Kick) => goes_against || apart < samples(BETWEEN_KICKS),
            (Kind::Sweep, Kind::Thrust | Kind::Sweep) => is_claimed || goes_against || is_lesser,
            (Kind::Sweep, Kind::Kick) => is_claimed || is_lesser,
            _ => is_claimed,
        }
    }
}

/// The candidates that are no part of one with a higher rank.
pub(super) fn strongest(mut candidates: Vec<Candidate>) -> impl Iterator<Item = Candidate> {
    candidates.sort_by(|a, b| b.rank().total_cmp(&a.rank()));
    // Looking only at the actions nearby keeps a long clip's cost in proportion to its length.
    let mut by_start = BTreeMap::<(usize, usize), Candidate>::new();
    let mut longest = 0;
    let margin = samples(NEIGHBOURING);
    for (index, candidate) in candidates.into_iter().enumerate() {
        let Stroke { start, end, .. } = candidate.stroke;
        let nearby = (start.saturating_sub(longest + margin), 0)..=(end + margin, usize::MAX);
        if !by_start.range(nearby).any(|(_, action)| candidate.is_part_of(action)) {
            longest = longest.max(end - start);
            by_start.insert((start, index), candidate);
        }
    }
    by_start.into_values()
}
