//! Pairs two figures' joints, as humans or else by name, and says how well they agree.

use itertools::Itertools;

use super::figure::Figure;
use super::human::Human;
use super::humanoid::Humanoid;
use super::overrides::Overrides;
use super::plan::Plan;
use super::reference::Basis;
use super::{agreement, creature, human, names};
use crate::{Error, Result};

/// The most joints that a message lists.
const LISTED: usize = 8;

pub(super) struct Pairing {
    pub plan: Plan,
    /// Whether the figures were paired as humans.
    pub is_human: bool,
    /// What keeps clips from going on the target as they are, besides proportions.
    pub disagreement: Option<&'static str>,
}

impl Pairing {
    /// `same_name` has each target joint's partner of exactly its name, if half have one.
    pub fn new(
        [source, target]: [&Figure; 2],
        bodies: &[Result<Humanoid, String>; 2],
        same_name: Option<&[Option<usize>]>,
        overrides: &Overrides,
    ) -> Result<Self> {
        let mut by_name = names::partners(source.skeleton, target.skeleton);
        overrides.apply_to_partners(&mut by_name);
        let shared = by_name.iter().flatten().count();
        let fewest = source.skeleton.len().min(target.skeleton.len());
        let shares_names = 2 * shared >= fewest;

        if let [Ok(theirs), Ok(ours)] = bodies {
            let humans = [Human::new(source, theirs), Human::new(target, ours)];
            // A beast that rears has a human's shape, and not a human's pose.
            let is_doubtful =
                |it: &Human| it.body.is_by_shape && it.reference.basis == Basis::Motion;
            if !shares_names || !humans.iter().any(is_doubtful) {
                let mut pairing = Self::of_humans(&humans, &by_name, same_name);
                overrides.apply_to_plan(&mut pairing.plan);
                return Ok(pairing);
            }
        }
        if shares_names && let Some(plan) = creature::plan(source, target, &by_name) {
            return Ok(Self::of_creatures([source, target], plan, &by_name, same_name));
        }
        let unpaired = (0..by_name.len()).filter(|&joint| by_name[joint].is_none());
        let mut problem = format!(
            "the hierarchy differs: only {shared} of {fewest} joints have the same name, and the \
             clips have no {}",
            listed(&Vec::from_iter(unpaired.map(|joint| target.name(joint))))
        );
        for (subject, body) in ["the clips' figure", "the skeleton"].into_iter().zip(bodies) {
            if let Err(lack) = body {
                problem += &format!("; as a human, {subject} {lack}");
            }
        }
        Err(Error::Argument(problem + "; [retarget] can pair joints"))
    }

    fn of_humans(
        [source, target]: &[Human; 2],
        by_name: &[Option<usize>],
        same_name: Option<&[Option<usize>]>,
    ) -> Self {
        let mut plan = human::plan(source, target, by_name);
        let same_name = same_name.filter(|it| agreement::human_names_agree(source, target, it));
        let axes_agree = same_name.is_some_and(|partners| {
            let hips = target.body.hips;
            agreement::human_axes_agree(source, target)
                && agreement::widest_bone_angle(source.figure, target.figure, partners, hips)
                    < agreement::BUILD_TOLERANCE
        });
        let is_guessed = [source, target].iter().any(|it| it.reference.basis == Basis::Motion);
        if axes_agree && is_guessed {
            share_axes(&mut plan);
        }
        Self { plan, is_human: true, disagreement: disagreement(same_name.is_some(), axes_agree) }
    }

    fn of_creatures(
        [source, target]: [&Figure; 2],
        mut plan: Plan,
        by_name: &[Option<usize>],
        same_name: Option<&[Option<usize>]>,
    ) -> Self {
        let [pelvis, _] = plan.pelvis;
        let names_agree = same_name.is_some_and(|same_name| {
            by_name.iter().zip(same_name).all(|(like, same)| like.is_none() || same.is_some())
        });
        let widest = agreement::widest_bone_angle(source, target, by_name, pelvis);
        let axes_agree = widest < agreement::BUILD_TOLERANCE
            && !agreement::is_rolled(source, target, by_name, pelvis);
        // Figures whose bones all lie this nearly alike are copies of one rig.
        if axes_agree && widest < agreement::LIMB_TOLERANCE {
            share_axes(&mut plan);
        }
        Self { plan, is_human: false, disagreement: disagreement(names_agree, axes_agree) }
    }
}

fn disagreement(names_agree: bool, axes_agree: bool) -> Option<&'static str> {
    match (names_agree, axes_agree) {
        (false, _) => Some("names differ"),
        (true, false) => Some("joint axes differ"),
        (true, true) => None,
    }
}

/// Gives each driven joint its partner's rotation as it is. For two copies of one rig, that is surer
/// than what their rest poses say.
fn share_axes(plan: &mut Plan) {
    for (joint, partner) in plan.partners().into_iter().enumerate() {
        if let Some(partner) = partner {
            plan.target_axes[joint] = plan.source_axes[partner];
        }
    }
}

fn listed(names: &[&str]) -> String {
    let first = names.iter().take(LISTED).map(|name| format!("{name:?}")).join(", ");
    match names.len().saturating_sub(LISTED) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
