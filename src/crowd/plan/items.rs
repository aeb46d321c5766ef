//! Plans the items: their masks, held poses, actions and share of view pitch.

use std::collections::BTreeMap;

use afterswing_kernels::bend::Pivot;

use super::regions::smoothing_share;
use super::resolver::Resolver;
use super::warp::pivots;
use super::{Builder, TagsPlan};
use crate::settings::{ItemSettings, OverlayMode, WeightedBone};
use crate::{Error, Result};

pub(in crate::crowd) enum ItemPose {
    Automatic(Resolver),
    Custom,
    /// The pose passes through.
    Invalid,
}

pub(in crate::crowd) struct ItemPlan {
    pub pose: ItemPose,
    /// Each presentation action's clip.
    pub actions: Vec<usize>,
    /// The share of view pitch, and its least and most in degrees.
    pub pitch: [f64; 3],
}

#[derive(Default)]
pub(in crate::crowd) struct ItemsPlan {
    /// Item `i` has mask `i + 1`.
    pub items: Vec<ItemPlan>,
    pub spine: Vec<Pivot>,
    /// The share of the way to the view's pitch that one step covers.
    pub pitch_share: f64,
}

type Weights = BTreeMap<usize, f64>;

impl Builder<'_> {
    /// Adds each item's mask to `masks`.
    pub(super) fn items(
        &mut self,
        tags: &TagsPlan,
        masks: &mut Vec<Vec<f32>>,
    ) -> Result<ItemsPlan> {
        let (config, overlay) = (self.config, &self.config.overlay);
        let (usual, spine) = (self.weights("overlay", "mask", &overlay.mask)?, self.spine()?);
        let mut items = Vec::new();
        for (index, item) in config.item.iter().enumerate() {
            let table = format!("item[{index}]");
            let own = self.weights(&table, "mask", &item.mask)?;
            let branches = if own.is_empty() { &usual } else { &own };
            let weight = |joint| self.skeleton.lineage(joint).find_map(|it| branches.get(&it));
            let mask = Vec::from_iter((0..self.skeleton.len()).map(weight));
            let outside = spine.iter().find(|pivot| mask[pivot.joint].is_none());
            let planned = self.item(&table, item, tags, branches.is_empty())?;
            if let Some(pivot) = outside.filter(|_| planned.pitch[0] > 0.0 && !branches.is_empty())
            {
                let problem = format!(
                    "view pitch would bend {:?}, which is outside it; list that with a weight of \
                     0, or set pitch_weight to 0",
                    self.skeleton.joints()[pivot.joint].name
                );
                return Err(Error::setting(format!("{table}.mask"), problem));
            }
            masks.push(mask.iter().map(|weight| weight.map_or(0.0, |&it| it as f32)).collect());
            items.push(planned);
        }
        let pitch_share = smoothing_share(config, overlay.pitch_interp_speed).into();
        Ok(ItemsPlan { items, spine, pitch_share })
    }

    fn item(
        &mut self,
        table: &str,
        item: &ItemSettings,
        tags: &TagsPlan,
        is_bare: bool,
    ) -> Result<ItemPlan> {
        let (mut faults, mut notes, usual) = (Vec::new(), Vec::new(), ItemSettings::default());
        if item.name.is_empty() {
            return Err(Error::setting(format!("{table}.name"), "is required"));
        }
        let (resolver, actions) =
            (self.resolver(table, item, tags, &mut faults)?, self.actions(table, item, tags)?);
        let mut pose = ItemPose::Automatic(resolver);
        if item.overlay_mode == OverlayMode::Custom {
            let poses = item.held_pose_animation_rules.len() + item.held_pose_animations.len();
            if poses + actions.len() + item.fallback_held_pose_animation.len() > 0 {
                notes.push("its held poses and actions are not used in custom mode".to_owned());
            }
            (pose, faults) = (ItemPose::Custom, Vec::new());
        }
        faults.extend(is_bare.then(|| "neither it nor [overlay] has a mask".to_owned()));
        if !faults.is_empty() {
            pose = ItemPose::Invalid;
            notes.extend(faults.iter().map(|fault| format!("{fault}, so the item has no overlay")));
        }
        let solve = if item.min_pitch_degrees <= item.max_pitch_degrees {
            item
        } else {
            notes.push("min_pitch_degrees exceeds max_pitch_degrees, so the defaults apply".into());
            &usual
        };
        self.warnings.extend(notes.iter().map(|note| format!("{table} {:?}: {note}", item.name)));
        let pitch = [solve.pitch_weight, solve.min_pitch_degrees, solve.max_pitch_degrees];
        Ok(ItemPlan { pose, actions, pitch })
    }

    fn actions(&self, table: &str, item: &ItemSettings, tags: &TagsPlan) -> Result<Vec<usize>> {
        let mut clips = Vec::new();
        for (index, action) in item.presentation_actions.iter().enumerate() {
            let table = format!("{table}.presentation_actions[{index}]");
            tags.find(&action.tag).map_err(Error::in_setting(&table, "tag"))?;
            if item.presentation_actions[..index].iter().any(|other| other.tag == action.tag) {
                let problem = format!("{:?} already has an action", action.tag);
                return Err(Error::setting(format!("{table}.tag"), problem));
            }
            let clip = self.rig.find_clip(&action.animation);
            clips.push(clip.map_err(Error::in_setting(&table, "animation"))?);
        }
        Ok(clips)
    }

    fn weights(&self, table: &str, key: &str, bones: &[WeightedBone]) -> Result<Weights> {
        let mut weights = Weights::new();
        for WeightedBone { bone, weight } in bones {
            if weights.insert(self.joint(table, key, bone)?, *weight).is_some() {
                let problem = format!("{bone:?} is listed twice");
                return Err(Error::setting(format!("{table}.{key}"), problem));
            }
        }
        Ok(weights)
    }

    fn spine(&self) -> Result<Vec<Pivot>> {
        let weights = self.weights("overlay", "spine", &self.config.overlay.spine)?;
        let (total, joints) = (weights.values().sum::<f64>(), Vec::from_iter(weights.keys()));
        let is_chain = joints.array_windows().all(|&[a, b]| self.skeleton.chain(*a, *b).is_some());
        if !weights.is_empty() && (total == 0.0 || !is_chain) {
            return Err(Error::setting("overlay.spine", "must be one chain, with some weight"));
        }
        let shares = weights.iter().map(|(&joint, weight)| (joint, Some(weight / total)));
        Ok(pivots(self.skeleton, &shares.collect()))
    }
}
