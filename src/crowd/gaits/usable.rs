//! Which of one type's cuts are used, and which follows which.

use super::report::Report;
use super::takes::Cut;

/// A clip whose hips are lower than this share of the highest's, for their legs, crouches or lies.
const UPRIGHT: f64 = 0.8;
/// Stands are shared out if they are at most this many times as lively as the calmest.
const CALM: f64 = 1.6;
/// A gait follows another if it is this many times as fast. Gaits within that of each other are shared out.
const FASTER: f64 = 1.3;

/// The cuts of one type of agent.
pub(super) struct Usable<'a> {
    pub stands: Vec<&'a Cut<'a>>,
    /// Slowest first.
    pub moving: Vec<&'a Cut<'a>>,
}

impl<'a> Usable<'a> {
    pub fn among(cuts: impl Iterator<Item = &'a Cut<'a>> + Clone, report: &mut Report) -> Self {
        let posture = |cut: &Cut| cut.hip_height / cut.leg_length;
        let tallest = cuts.clone().filter(|cut| !cut.stands()).map(posture).fold(0.0, f64::max);
        let (upright, low): (Vec<_>, Vec<_>) =
            cuts.partition(|cut| posture(cut) >= UPRIGHT * tallest);
        for cut in low {
            report.leave_out(cut.clip, "it crouches, sits or lies");
        }
        let (stands, mut moving): (Vec<_>, Vec<_>) =
            upright.into_iter().partition(|cut| cut.stands());
        let calmest = stands.iter().map(|cut| cut.poses.liveliness()).fold(f64::MAX, f64::min);
        let (stands, lively): (Vec<_>, Vec<_>) =
            stands.into_iter().partition(|cut| cut.poses.liveliness() <= CALM * calmest);
        for cut in lively {
            report.leave_out(cut.clip, "another clip stands more calmly");
        }
        moving.sort_by(|a, b| a.cycle.speed().total_cmp(&b.cycle.speed()));
        Self { stands, moving }
    }

    /// The gaits that an agent may have as its slowest: any walk, or else those near the slowest.
    pub fn firsts(&self) -> Vec<&'a Cut<'a>> {
        let walks = Vec::from_iter(self.moving.iter().copied().filter(|cut| cut.walks()));
        if walks.is_empty() { self.next_after(0.0, false) } else { walks }
    }

    /// The slowest gaits that are clearly faster than `speed`. No walk follows a run.
    pub fn next_after(&self, speed: f64, may_walk: bool) -> Vec<&'a Cut<'a>> {
        let is_next = |cut: &&Cut| cut.cycle.speed() > FASTER * speed && (may_walk || !cut.walks());
        let mut faster = Vec::from_iter(self.moving.iter().copied().filter(is_next));
        if let Some(&slowest) = faster.first() {
            let limit = FASTER * slowest.cycle.speed();
            faster.retain(|cut| cut.cycle.speed() <= limit && cut.walks() == slowest.walks());
        }
        faster
    }

    /// Enough ladders for every clip to have its turn, and for the first gaits to have equal shares.
    pub fn styles(&self) -> usize {
        let firsts = self.firsts().len();
        (self.moving.len() - firsts).max(self.stands.len()).max(1).next_multiple_of(firsts)
    }
}
