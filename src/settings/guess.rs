//! Chains and regions for a skeleton that came with no config.

use toml::{Table, Value};

use super::{BodyPart, Draft, Preset, presets};
use crate::Skeleton;
use crate::rig::anatomy::{Anatomy, Limb, STRANDS, Side};

const SIDES: [Side; 2] = [Side::Left, Side::Right];
/// A hand below this share of the figure's height is a paw, which would skate if it trailed.
const PAW_HEIGHT: f64 = 0.2;
/// A figure stands if its legs have this much of their direction along the vertical.
const STANDING: f64 = 0.7;

impl Draft {
    /// Tails, hair, ears, capes and arms become chains. Arms, legs and the neck become regions.
    pub fn guess(skeleton: &Skeleton) -> Self {
        let anatomy = Anatomy::of(skeleton);
        let rest = skeleton.rest_positions();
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

        let strands = [BodyPart::Tail, BodyPart::Hair, BodyPart::Ear, BodyPart::Cape].into_iter();
        let strands = strands.zip(STRANDS.map(|stems| anatomy.strands(stems)));
        let kinds = strands.chain([(BodyPart::Arm, arms().filter(hangs_free).collect())]);
        let mut chains = Vec::new();
        for (part, limbs) in kinds {
            let has_length = |limb: &Limb| rest[limb.top] != rest[limb.bottom];
            for limb in limbs.into_iter().filter(has_length) {
                let mut chain = entry(limb, ["anchor_bone", "falloff_bone"]);
                chain.insert("preset".to_owned(), part.name().into());
                chain.insert("trail_seconds".to_owned(), presets::trail_seconds(part).into());
                chains.push(chain);
            }
        }
        let regions = arms().chain(forelegs).chain(legs).chain(anatomy.neck());
        let regions: Vec<_> = regions.map(|limb| entry(limb, ["base_bone", "tip_bone"])).collect();
        let values = [Preset::Mocap.name().into(), regions.into(), chains.into()];
        Self(
            ["preset", "region", "follow_through"]
                .map(str::to_owned)
                .into_iter()
                .zip(values)
                .collect(),
        )
    }
}
