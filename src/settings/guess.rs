//! Chains and regions for a skeleton that came with no config.

use toml::{Table, Value};

use super::{BodyPart, Draft, Preset, presets, spring_bones};
use crate::Skeleton;
use crate::rig::anatomy::{Anatomy, Limb, Side};
use crate::rig::strands::{StrandKind, strands};
use crate::rig::tips::{TIP_LENGTH, virtual_tip};

const SIDES: [Side; 2] = [Side::Left, Side::Right];
/// A hand below this share of the figure's height is a paw, which would skate if it trailed.
const PAW_HEIGHT: f64 = 0.2;
/// A figure stands if its legs have this much of their direction along the vertical.
const STANDING: f64 = 0.7;

impl Draft {
    /// The guess from names, with the springs that the skeleton's file declares in place of its chains.
    pub fn guess(skeleton: &Skeleton) -> Self {
        let mut draft = Self::guess_from_names(skeleton);
        if !skeleton.spring_bones().chains.is_empty() {
            let [springs, colliders] = spring_bones::tables(skeleton);
            draft.0.remove("follow_through");
            draft.0.insert("spring".to_owned(), springs.into());
            draft.0.insert("collider".to_owned(), colliders.into());
        }
        draft
    }

    /// Strands and arms become chains, and lone leaf bones springs. Arms, legs and the neck become
    /// regions.
    pub fn guess_from_names(skeleton: &Skeleton) -> Self {
        let anatomy = Anatomy::of(skeleton);
        let rest = skeleton.rest_pose();
        let entry = |limb: Limb, keys: [&str; 2]| -> Table {
            let name = |joint: usize| Value::from(skeleton.joints()[joint].name.as_str());
            keys.into_iter().map(str::to_owned).zip([name(limb.top), name(limb.bottom)]).collect()
        };
        let arms = || SIDES.into_iter().filter_map(|side| anatomy.arm(side));
        let legs = SIDES.into_iter().filter_map(|side| anatomy.leg(side));
        let forelegs = SIDES.into_iter().filter_map(|side| anatomy.foreleg(side));
        let standing = skeleton.standing_positions();
        let [low, high] = skeleton.bounds();
        let is_vertical =
            |leg: Limb| (standing[leg.top] - standing[leg.bottom]).normalize_or_zero().y > STANDING;
        // Only a figure that stands shows which of its hands are paws.
        let stands = legs.clone().next().is_none() || legs.clone().any(is_vertical);
        let hangs_free =
            |arm: &Limb| !stands || standing[arm.bottom].y - low.y > PAW_HEIGHT * (high.y - low.y);

        let strands = strands(skeleton).into_iter().map(|it| (part_of(it.kind), it.limb));
        let free_arms = arms().filter(hangs_free).map(|arm| (BodyPart::Arm, arm));
        let mut chains = Vec::new();
        let mut springs = Vec::new();
        for (part, limb) in strands.chain(free_arms) {
            let mut module = entry(limb, ["anchor_bone", "falloff_bone"]);
            module.insert("preset".to_owned(), part.name().into());
            if rest[limb.top].position != rest[limb.bottom].position {
                module.insert("trail_seconds".to_owned(), presets::trail_seconds(part).into());
                chains.push(module);
            } else if limb.top == limb.bottom
                && virtual_tip(skeleton, &rest, limb.top, TIP_LENGTH).is_some()
            {
                springs.push(module);
            }
        }
        let regions = arms().chain(forelegs).chain(legs).chain(anatomy.neck());
        let regions: Vec<_> = regions.map(|limb| entry(limb, ["base_bone", "tip_bone"])).collect();
        let keys = ["preset", "region", "follow_through", "spring"].map(str::to_owned);
        let values = [Preset::Mocap.name().into(), regions.into(), chains.into(), springs.into()];
        Self(keys.into_iter().zip(values).collect())
    }
}

fn part_of(kind: StrandKind) -> BodyPart {
    match kind {
        StrandKind::Tail => BodyPart::Tail,
        StrandKind::Hair => BodyPart::Hair,
        StrandKind::Ear => BodyPart::Ear,
        StrandKind::Cape => BodyPart::Cape,
        StrandKind::Skirt => BodyPart::Skirt,
        StrandKind::Bust => BodyPart::Bust,
    }
}
