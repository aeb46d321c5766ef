//! Giving characters items, and asking what they hold.

use crate::crowd::supplied::SuppliedPose;
use crate::crowd::{CharacterId, Crowd};
use crate::error::{find_name, require};
use crate::settings::{ItemSettings, OverlayMode};
use crate::{Result, Transform};

/// The overlay settings that are in force for a character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlay {
    /// Seconds to crossfade; 0 without a held pose.
    pub blend_time: f64,
    /// The held pose's weight; 0 without one.
    pub blend_weight: f64,
    /// The share of view pitch. This and its limits are the defaults without an item, or with
    /// limits the wrong way round.
    pub pitch_weight: f64,
    /// The least pitch.
    pub min_pitch_degrees: f64,
    /// The most.
    pub max_pitch_degrees: f64,
}

impl Crowd {
    /// Gives a character an `[[item]]`, or none. A change cancels its presentation action.
    pub fn set_item(&mut self, id: CharacterId, item: Option<&str>) -> Result<()> {
        self.set_items(&[id], item)
    }

    /// [`Crowd::set_item`] for many, who all get the same.
    pub fn set_items(&mut self, ids: &[CharacterId], item: Option<&str>) -> Result<()> {
        let names = self.config().item.iter().map(|item| item.name.as_str());
        let item = item.map(|name| find_name("item", name, names)).transpose()?;
        self.update(ids, ids.iter(), Ok, |crowd, id, _| {
            let (character, plan) = crowd.touch_with_plan(id)?;
            let held = character.held_mut();
            if held.item != item {
                (held.item, held.action, held.changed) = (item, None, true);
                held.has_custom = false;
                let resolved = held.resolve(plan);
                crowd.resolutions += u64::from(resolved);
            }
            Ok(())
        })
    }

    /// A character's item.
    pub fn item(&self, id: CharacterId) -> Result<Option<&ItemSettings>> {
        let item = self.roster.get(id)?.held.as_ref().and_then(|held| held.item);
        Ok(item.map(|item| &self.config().item[item]))
    }

    /// The index of the clip that a character's item picks for its tags. There is none without an
    /// item, with an invalid one, or in custom mode.
    pub fn held_pose(&self, id: CharacterId) -> Result<Option<usize>> {
        Ok(self.roster.get(id)?.held.as_ref().and_then(|held| held.pose))
    }

    /// The settings that a character's overlay follows, which [`Crowd::item`]'s need not be.
    pub fn overlay(&self, id: CharacterId) -> Result<Overlay> {
        let (posed, usual) = (self.item(id)?.zip(self.held_pose(id)?), ItemSettings::default());
        let item = self.roster.get(id)?.held.as_ref().and_then(|held| held.item);
        let [pitch_weight, min_pitch_degrees, max_pitch_degrees] = item.map_or(
            [usual.pitch_weight, usual.min_pitch_degrees, usual.max_pitch_degrees],
            |item| self.plan.items.items[item].pitch,
        );
        let [blend_time, blend_weight] =
            posed.map_or([0.0; 2], |(it, _)| [it.overlay_blend_time, it.overlay_blend_weight]);
        Ok(Overlay { blend_time, blend_weight, pitch_weight, min_pitch_degrees, max_pitch_degrees })
    }

    /// How often this crowd has picked a held pose. That happens when tags or an item change, and
    /// never in a step.
    pub fn held_pose_resolutions(&self) -> u64 {
        self.resolutions
    }

    /// Supplies the overlay of a custom item for the end of the next frame: a whole pose, as for
    /// [`Crowd::set_local_pose`]. Until the first, the pose passes through.
    pub fn set_overlay_pose(&mut self, id: CharacterId, pose: &[Transform]) -> Result<()> {
        let is_custom = self.item(id)?.is_some_and(|it| it.overlay_mode == OverlayMode::Custom);
        require!(is_custom, "character {id} holds no item in custom mode");
        let (joints, now) = (self.rig().skeleton().len(), self.clock.now);
        require!(pose.len() == joints, "{} transforms were given for {joints} joints", pose.len());
        SuppliedPose::check(pose)?;
        let held = self.touch(id)?.held_mut();
        held.changed |= !std::mem::replace(&mut held.has_custom, true);
        SuppliedPose::supply(&mut held.custom, pose, now);
        self.unstamped.push(id);
        Ok(())
    }
}
