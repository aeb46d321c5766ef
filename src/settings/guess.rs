//! Chains and regions for a skeleton that came with no config.

use toml::{Table, Value};

use super::{BodyPart, Draft, Preset};
use crate::Skeleton;
use crate::rig::anatomy::{Anatomy, Limb, Side};

const SIDES: [Side; 2] = [Side::Left, Side::Right];

impl Draft {
    /// Tails, hair, ears, capes and arms become chains. Arms, legs and the neck become regions.
    pub fn guess(skeleton: &Skeleton) -> Self {
        let anatomy = Anatomy::of(skeleton);
        let rest = skeleton.rest_pose();
        let entry = |limb: Limb, keys: [&str; 2]| -> Table {
            let name = |joint: usize| Value::from(skeleton.joints()[joint].name.as_str());
            keys.into_iter().map(str::to_owned).zip([name(limb.top), name(limb.bottom)]).collect()
        };
        let arms = || SIDES.into_iter().filter_map(|side| anatomy.arm(side));
        let legs = SIDES.into_iter().filter_map(|side| anatomy.leg(side));

        let kinds = [
            (BodyPart::Tail, anatomy.strands(&["tail"])),
            (BodyPart::Hair, anatomy.strands(&["hair", "ponytail", "braid"])),
            (BodyPart::Ear, anatomy.strands(&["ear"])),
            (BodyPart::Cape, anatomy.strands(&["cape", "cloak"])),
            (BodyPart::Arm, arms().collect()),
        ];
        let mut chains = Vec::new();
        for (part, limbs) in kinds {
            let has_length = |limb: &Limb| rest[limb.top].position != rest[limb.bottom].position;
            for limb in limbs.into_iter().filter(has_length) {
                let mut chain = entry(limb, ["anchor_bone", "falloff_bone"]);
                chain.insert("preset".to_owned(), part.name().into());
                chains.push(chain);
            }
        }
        let regions = arms().chain(legs).chain(anatomy.neck());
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
