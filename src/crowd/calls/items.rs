//! Giving characters items, and asking what they hold.

use super::handles::NameList;
use crate::crowd::engine::Crowd;
use crate::crowd::stages::held::{Holder, ItemsPlan};
use crate::error::require;
use crate::settings::{ItemSettings, OverlayMode};
use crate::{CharacterId, Result, Transform};

/// The overlay settings that are in force for a character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlay {
    /// The seconds that a change of held pose crossfades for; 0 without a held pose.
    pub blend_time: f64,
    /// The held pose's weight; 0 without one.
    pub blend_weight: f64,
    /// The share of view pitch that the spine takes. This and the pitch's limits are the defaults
    /// without an item, or with limits the wrong way round.
    pub pitch_weight: f64,
    /// The least view pitch that the spine follows, in degrees.
    pub min_pitch_degrees: f64,
    /// The most view pitch that the spine follows, in degrees.
    pub max_pitch_degrees: f64,
}

impl Crowd {
    /// Gives a character an `[[item]]`, or none. A change cancels its presentation action.
    ///
    /// # Errors
    ///
    /// If the id is stale, or there is no such item.
    pub fn set_item(&mut self, id: CharacterId, item: Option<&str>) -> Result<()> {
        self.set_items(&[id], item)
    }

    /// [`Crowd::set_item`] for many, who all get the same.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn set_items(&mut self, ids: &[CharacterId], item: Option<&str>) -> Result<()> {
        let item = item.map(|name| self.find(NameList::Items, name)).transpose()?;
        self.update_each(ids, |crowd, id| crowd.give_item(id, item))
    }

    /// [`Crowd::set_item`] for many, with the [handle](Crowd::find) of each one's item.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_items_by_handle(
        &mut self,
        ids: &[CharacterId],
        items: &[Option<usize>],
    ) -> Result<()> {
        for &item in items.iter().flatten() {
            self.check_handle(NameList::Items, item)?;
        }
        self.update(ids, items.iter().copied(), Ok, Self::give_item)
    }

    fn give_item(&mut self, id: CharacterId, item: Option<usize>) -> Result<()> {
        let (holder, plan) = self.holder_mut(id)?;
        self.resolutions += u64::from(holder.set_item(item, plan));
        Ok(())
    }

    /// A character's item.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn item(&self, id: CharacterId) -> Result<Option<&ItemSettings>> {
        let item = self.holder(id)?.and_then(|holder| holder.item);
        Ok(item.map(|item| &self.config.item[item]))
    }

    /// The index of the clip that a character's item picks for its tags. There is none without an
    /// item, with an invalid one, or in custom mode.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn held_pose(&self, id: CharacterId) -> Result<Option<usize>> {
        Ok(self.holder(id)?.and_then(|holder| holder.pose))
    }

    /// The settings that a character's overlay follows, which [`Crowd::item`]'s need not be.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn overlay(&self, id: CharacterId) -> Result<Overlay> {
        let usual = ItemSettings::default();
        let [pitch_weight, min_pitch_degrees, max_pitch_degrees] =
            match self.holder(id)?.and_then(|holder| holder.item) {
                Some(item) => self.stages.items.plan.items[item].pitch,
                None => [usual.pitch_weight, usual.min_pitch_degrees, usual.max_pitch_degrees],
            };
        let [blend_time, blend_weight] = match (self.item(id)?, self.held_pose(id)?) {
            (Some(item), Some(_)) => [item.overlay_blend_time, item.overlay_blend_weight],
            _ => [0.0; 2],
        };
        Ok(Overlay { blend_time, blend_weight, pitch_weight, min_pitch_degrees, max_pitch_degrees })
    }

    /// How often this crowd has picked a held pose. That happens when tags or an item change, and
    /// never in a step.
    #[doc(hidden)]
    pub fn held_pose_resolutions(&self) -> u64 {
        self.resolutions
    }

    /// Supplies the overlay of a custom item for the end of the next tick: a whole pose, as for
    /// [`Crowd::set_local_pose`]. Until the first, the pose passes through.
    ///
    /// # Errors
    ///
    /// As for `set_local_pose`, or if the character holds no item in custom mode.
    pub fn set_overlay_pose(&mut self, id: CharacterId, pose: &[Transform]) -> Result<()> {
        self.set_overlay_poses(&[id], pose)
    }

    /// [`Crowd::set_overlay_pose`] for many, with their poses end to end.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn set_overlay_poses(&mut self, ids: &[CharacterId], poses: &[Transform]) -> Result<()> {
        for &id in ids {
            let is_custom = self.item(id)?.is_some_and(|it| it.overlay_mode == OverlayMode::Custom);
            require!(is_custom, "character {id} holds no item in custom mode");
        }
        let poses = self.checked_poses(ids, poses)?;
        let now = self.clock.now;
        for (&id, pose) in ids.iter().zip(poses) {
            self.holder_mut(id)?.0.supply_pose(pose, now);
        }
        self.has_unstamped_overlays = true;
        Ok(())
    }

    /// A character's tags and item, if it has ever had either.
    pub(super) fn holder(&self, id: CharacterId) -> Result<Option<&Holder>> {
        let (block, lane) = self.roster.get(id)?;
        Ok(block.tables.items.get(lane))
    }

    pub(super) fn holder_mut(&mut self, id: CharacterId) -> Result<(&mut Holder, &ItemsPlan)> {
        let (block, lane, stages) = self.touch(id)?;
        Ok((block.tables.items.get_or_default(lane), &stages.items.plan))
    }
}
