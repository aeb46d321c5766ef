//! The pairs of `[retarget]`, resolved against two figures.

use super::figure::Figure;
use super::humanoid::Humanoid;
use super::labels::{self, Labels, TRUNK};
use super::plan::{Driver, Plan};
use crate::error::find_name;
use crate::settings::{RetargetPair, RetargetSettings};
use crate::{Error, Result, Skeleton};

/// Shares out pairs among files that name their joints differently.
pub(in crate::formats) struct SharedPairs<'a> {
    pairs: &'a [RetargetPair],
    is_used: Vec<bool>,
    files_left: usize,
}

impl<'a> SharedPairs<'a> {
    pub fn new(settings: &'a RetargetSettings, files: usize) -> Self {
        let pairs = &settings.pairs;
        Self { pairs, is_used: vec![false; pairs.len()], files_left: files }
    }

    /// The pairs whose source a file has, each with its index. The last file also gets those that no
    /// file had, so that a misspelt name is an error.
    pub fn for_next_file(&mut self, skeleton: &Skeleton) -> Vec<(usize, &'a RetargetPair)> {
        self.files_left = self.files_left.saturating_sub(1);
        let mut chosen = Vec::new();
        for (index, pair) in self.pairs.iter().enumerate() {
            let fits = pair.source.is_empty() || skeleton.names().any(|name| name == pair.source);
            if fits || (self.files_left == 0 && !self.is_used[index]) {
                self.is_used[index] = true;
                chosen.push((index, pair));
            }
        }
        chosen
    }
}

#[derive(Default)]
pub(super) struct Overrides {
    /// The bones that are given for the source's and for the target's joints.
    bones: [Labels; 2],
    /// Each joint of the target that is named, and what drives it, if anything does.
    pairs: Vec<(usize, Option<usize>)>,
}

impl Overrides {
    /// Each of `pairs` comes with its index in the settings.
    pub fn resolve(
        pairs: &[(usize, &RetargetPair)],
        source: &Figure,
        target: &Figure,
    ) -> Result<Self> {
        let mut overrides = Self::default();
        for &(index, pair) in pairs {
            let table = format!("retarget.pairs[{index}]");
            let find = |figure: &Figure, key: &str, name: &str| match name {
                "" => Ok(None),
                _ => figure.skeleton.find(name).map(Some).map_err(Error::in_setting(&table, key)),
            };
            let joint = find(target, "joint", &pair.joint)?;
            let partner = find(source, "source", &pair.source)?;
            if joint.is_none() && (pair.bone.is_empty() || partner.is_none()) {
                return Err(Error::setting(table, "it needs a joint, or a source and a bone"));
            }
            if !pair.bone.is_empty() {
                let known = labels::all_bones();
                find_name("bone", &pair.bone, known.iter().map(String::as_str))
                    .map_err(Error::in_setting(&table, "bone"))?;
                if TRUNK.contains(&pair.bone.as_str()) && (joint.is_none() || partner.is_none()) {
                    let problem = "the spine and the neck are found from the limbs and the head, so \
                        a pair in them needs both a joint and a source";
                    return Err(Error::setting(table, problem));
                }
                for (bones, joint) in overrides.bones.iter_mut().zip([partner, joint]) {
                    bones.extend(joint.map(|joint| (pair.bone.clone(), joint)));
                }
            }
            if let Some(joint) = joint
                && (partner.is_some() || pair.bone.is_empty())
            {
                overrides.pairs.push((joint, partner));
            }
        }
        Ok(overrides)
    }

    /// The source's and the target's human body, or what each lacks. A pair tells one side a bone
    /// that the other side knows, unless the first has its own name for it.
    pub fn bodies(&self, figures: [&Figure; 2]) -> [Result<Humanoid, String>; 2] {
        let known = [0, 1].map(|side| Humanoid::known_bones(figures[side], &self.bones[side]));
        [0, 1].map(|side| {
            let mut bones = known[side].clone();
            for &(joint, partner) in &self.pairs {
                let Some(partner) = partner else { continue };
                let joints = [partner, joint];
                if let Some((bone, _)) = known[1 - side].iter().find(|it| *it.1 == joints[1 - side])
                {
                    labels::add(&mut bones, bone.clone(), joints[side]);
                }
            }
            Humanoid::find(figures[side], &bones)
        })
    }

    /// Puts the pairs into a list of each target joint's partner.
    pub fn apply_to_partners(&self, partners: &mut [Option<usize>]) {
        for &(joint, partner) in &self.pairs {
            partners[joint] = partner;
        }
    }

    /// Puts the pairs into a plan. A leg that they change no longer follows its source's foot.
    pub fn apply_to_plan(&self, plan: &mut Plan) {
        for &(joint, partner) in &self.pairs {
            let found = plan.drivers[joint].as_ref();
            if found.is_some_and(|it| it.aim.is_some() && Some(it.main_source()) == partner) {
                continue;
            }
            plan.drivers[joint] = partner.map(Driver::of);
            plan.legs.retain(|[_, leg]| joint != leg.limb.top && joint != leg.limb.middle);
        }
    }
}
