//! Playing presentation actions, and asking about them.

use super::handles::NameList;
use crate::crowd::engine::Crowd;
use crate::crowd::stages::held::ItemPose;
use crate::settings::{ItemSettings, PresentationSettings};
use crate::{CharacterId, Result};

/// The answer to a request for a presentation action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub enum PresentationRequest {
    /// The action plays, as this instance. Each character counts its own from 1.
    Started(u64),
    /// The character has no item, or an invalid one.
    NoItem,
    /// The character's item has no action with that tag.
    NoSuchAction,
    /// The character's item is in custom mode.
    Unsupported,
}

/// A character's presentation action after the latest tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Presentation<'a> {
    /// The number that [`PresentationRequest::Started`] gave the action.
    pub instance: u64,
    /// The item that the action belongs to.
    pub item: &'a ItemSettings,
    /// The action's tag and clip.
    pub action: &'a PresentationSettings,
    /// Seconds to blend in and out, as fitted to the clip.
    pub blends: [f64; 2],
    /// Seconds into the action's clip.
    pub time: f64,
    /// The clip's length in seconds.
    pub duration: f64,
    /// Whether the action ended in the latest tick. After the next, it is gone.
    pub terminal: bool,
}

impl Crowd {
    /// Plays the action that a character's item has for `tag`, in place of any that is playing.
    ///
    /// # Errors
    ///
    /// If the id is stale, or `[tags]` has no such tag.
    pub fn play_presentation(&mut self, id: CharacterId, tag: &str) -> Result<PresentationRequest> {
        self.request_presentation(id, self.find(NameList::Tags, tag)?)
    }

    /// [`Crowd::play_presentation`] for many, with the tag's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn play_presentations(
        &mut self,
        ids: &[CharacterId],
        tag: usize,
    ) -> Result<Vec<PresentationRequest>> {
        self.check_handle(NameList::Tags, tag)?;
        let mut answers = Vec::with_capacity(ids.len());
        self.update_each(ids, |crowd, id| {
            answers.push(crowd.request_presentation(id, tag)?);
            Ok(())
        })?;
        Ok(answers)
    }

    fn request_presentation(&mut self, id: CharacterId, tag: usize) -> Result<PresentationRequest> {
        let Some(item) = self.holder(id)?.and_then(|holder| holder.item) else {
            return Ok(PresentationRequest::NoItem);
        };
        let (holder, plan) = self.holder_mut(id)?;
        let actions = &plan.config.item[item].presentation_actions;
        let index = actions.iter().position(|it| it.tag == plan.tags.names[tag]);
        Ok(match (&plan.items[item].pose, index) {
            (ItemPose::Invalid, _) => PresentationRequest::NoItem,
            (ItemPose::Custom, _) => PresentationRequest::Unsupported,
            (ItemPose::Automatic(_), None) => PresentationRequest::NoSuchAction,
            (ItemPose::Automatic(_), Some(index)) => {
                PresentationRequest::Started(holder.start_action(index))
            }
        })
    }

    /// Cancels a character's presentation action, if it has one. It leaves no terminal state.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn stop_presentation(&mut self, id: CharacterId) -> Result<()> {
        self.stop_presentations(&[id])
    }

    /// [`Crowd::stop_presentation`] for many.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn stop_presentations(&mut self, ids: &[CharacterId]) -> Result<()> {
        self.update_each(ids, |crowd, id| {
            if crowd.holder(id)?.is_some() {
                crowd.holder_mut(id)?.0.stop_action();
            }
            Ok(())
        })
    }

    /// A character's presentation action, if one plays or ended in the latest tick.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn presentation(&self, id: CharacterId) -> Result<Option<Presentation<'_>>> {
        let playing = self.holder(id)?.and_then(|holder| holder.action.zip(holder.item));
        let Some((action, item)) = playing else { return Ok(None) };
        if action.ended.is_some_and(|tick| tick != self.clock.ticks) {
            return Ok(None);
        }
        let plan = &self.stages.items.plan;
        let settings = &self.config.item[item];
        Ok(Some(Presentation {
            instance: action.instance,
            item: settings,
            action: &settings.presentation_actions[action.index],
            blends: action.blends(item, plan),
            time: action.time,
            duration: action.duration(item, plan),
            terminal: action.ended.is_some(),
        }))
    }
}
