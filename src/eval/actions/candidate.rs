//! What might be a main action, and which of several that overlap is the one.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::body::{Body, Role, highest, samples};
use super::strokes::Stroke;

/// The least seconds between the peaks of two thrusts, and of two kicks. Nearer ones are one push
/// of both hands, or one kick.
const BETWEEN_THRUSTS: f32 = 0.14;
const BETWEEN_KICKS: f32 = 0.4;
/// A stroke within this many seconds of a strike may be its wind-up or its way back...
const NEIGHBOURING: f32 = 1.0;
/// ...and is one, whichever way it goes, if it has under this share of the strike's speed.
const LESSER: f32 = 0.6;
/// A thrust with under this share is a hand that goes back to its guard.
const FAR_LESSER: f32 = 0.45;
/// A hook goes forward by this many metres, at this many m/s.
const HOOK_WAY: f32 = 0.1;
const HOOK_SPEED: f32 = 4.0;
/// It is a strike of its own with this share of another's speed, and so many seconds from that.
const RIVALLING: f32 = 0.65;
const BETWEEN_HOOKS: f32 = 0.25;
/// A hand at this many m/s deals a blow, and is no wind-up, way back or swing of a step.
pub(super) const HARD: f32 = 7.5;
/// The least seconds between the peaks of two such blows or two hooks of one arm, and between those
/// of a blow and a kick.
const BETWEEN_BLOWS: f32 = 0.35;
const BETWEEN_BLOW_AND_KICK: f32 = 0.7;
/// A hand that goes up by more metres than this has been lifted from hanging, unless it has the
/// speed of an uppercut.
const LIFT: f32 = 0.4;
const UPPERCUT_SPEED: f32 = 4.5;
/// A hand goes back to its guard at least this many seconds after a strike's peak, and on an arm
/// with under this share of its length.
const AFTER_A_STRIKE: f32 = 0.5;
const BENT: f32 = 0.9;
/// A way back has under this share of its strike's speed, unless it follows within a second.
const NEARLY_AS_FAST: f32 = 0.85;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// An arm straightens, as in a punch.
    Thrust,
    /// An arm sweeps, as in a cut or a throw.
    Sweep,
    /// A long leg comes near the hip's height.
    HighKick,
    /// Any other kick, or a raised knee.
    OtherKick,
    Wave,
    Bow,
    /// A hand is held up, and then goes back.
    Raise,
}

pub(super) fn is_hook(stroke: &Stroke) -> bool {
    stroke.speed >= HOOK_SPEED && stroke.way.z > HOOK_WAY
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
            // No arm outranks it, however fast a spin flings that.
            Kind::HighKick => 100.0 + speed,
            Kind::OtherKick => 5.0 + speed,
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
            Kind::HighKick | Kind::OtherKick => [0.9, 0.9],
            Kind::Wave => [0.75, 0.75],
            Kind::Bow => [0.5, 0.5],
            Kind::Raise => [0.5, 0.75],
        };
        self.stroke.start.saturating_sub(samples(before))..=self.stroke.end + samples(after)
    }

    /// Whether a hand goes back to where it was when `action` began. The arm that balances a strike
    /// does that forward, as a punch would, but it stays bent.
    fn resumes_its_guard(&self, action: &Self, body: &Body) -> bool {
        let arm = &body.limbs[self.limb];
        let own = &self.stroke;
        let guard = arm.reach[action.stroke.start];
        let last = arm.reach[own.end];
        let length = highest(body.limbs_of(Role::Arm).map(|(_, arm)| arm.length));
        own.peak >= action.stroke.peak + samples(AFTER_A_STRIKE)
            && own.speed < NEARLY_AS_FAST * action.stroke.speed
            && last.length() < BENT * length
            && last.distance(guard) < 0.6 * arm.reach[own.start].distance(guard)
    }

    fn is_part_of(&self, action: &Self, body: &Body) -> bool {
        use Kind::{Bow, HighKick, OtherKick, Raise, Sweep, Thrust, Wave};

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
        let between = if self.limb == action.limb { BETWEEN_BLOWS } else { BETWEEN_HOOKS };
        let is_rival_hook =
            is_hook(own) && own.speed >= RIVALLING * theirs.speed && apart >= samples(between);
        let is_recovery = is_near && self.resumes_its_guard(action, body);
        // Cuts to the left and to the right undo each other, but neither is the slower.
        let is_rival_cut =
            own.speed >= NEARLY_AS_FAST * theirs.speed && apart >= samples(NEIGHBOURING);
        match (self.kind, action.kind) {
            (Wave | Bow | Raise, Thrust | Sweep | HighKick | OtherKick) => {
                overlaps || is_far_lesser
            }
            (Wave | Bow | Raise, _) => overlaps,
            (Thrust | Sweep, Thrust | Sweep) if is_recovery => true,
            (Thrust, Thrust) => apart < samples(BETWEEN_THRUSTS) || is_far_lesser,
            (Thrust | Sweep, Thrust | Sweep) if is_rival_hook || is_rival_cut => false,
            (Thrust | Sweep, Thrust | Sweep) if own.speed >= HARD => apart < samples(BETWEEN_BLOWS),
            (Thrust | Sweep, HighKick | OtherKick) if own.speed >= HARD => {
                apart < samples(BETWEEN_BLOW_AND_KICK)
            }
            (Thrust, Sweep) => is_claimed || is_far_lesser,
            (HighKick | OtherKick, HighKick | OtherKick) => {
                goes_against || apart < samples(BETWEEN_KICKS)
            }
            (Sweep, Thrust | Sweep) => is_claimed || goes_against || is_lesser,
            (Sweep, HighKick | OtherKick) => is_claimed || is_lesser,
            _ => is_claimed,
        }
    }
}

/// The strokes of the limbs in a `role` that have a kind. `kind_of` gets each with its limb's index.
pub(super) fn among_strokes(
    body: &Body,
    role: Role,
    kind_of: impl Fn(usize, &Stroke) -> Option<Kind>,
) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (index, limb) in body.limbs_of(role) {
        for &stroke in &limb.strokes {
            if let Some(kind) = kind_of(index, &stroke) {
                candidates.push(Candidate { kind, limb: index, stroke });
            }
        }
    }
    candidates
}

/// The candidates that are no part of one with a higher rank.
pub(super) fn strongest(
    mut candidates: Vec<Candidate>,
    body: &Body,
) -> impl Iterator<Item = Candidate> {
    candidates.sort_by(|a, b| b.rank().total_cmp(&a.rank()));
    // Looking only at the actions nearby keeps a long clip's cost in proportion to its length.
    let mut by_start = BTreeMap::<(usize, usize), Candidate>::new();
    let mut longest = 0;
    let margin = samples(NEIGHBOURING);
    for (index, candidate) in candidates.into_iter().enumerate() {
        let Stroke { start, end, .. } = candidate.stroke;
        let nearby = (start.saturating_sub(longest + margin), 0)..=(end + margin, usize::MAX);
        if !by_start.range(nearby).any(|(_, action)| candidate.is_part_of(action, body)) {
            longest = longest.max(end - start);
            by_start.insert((start, index), candidate);
        }
    }
    by_start.into_values()
}
