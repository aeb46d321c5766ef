//! Presentation actions: clips that play once in place of the held pose.

use serde::{Deserialize, Serialize};

use super::Held;
use crate::Result;
use crate::crowd::layers::fitted;
use crate::crowd::plan::{ItemPose, Plan};
use crate::crowd::{CharacterId, Crowd};
use crate::settings::{ItemSettings, PresentationSettings};

/// Rounding must not leave a sliver of an action for one more step, in seconds.
const SLACK: f64 = 1e-9;
/// A quicker blend would be a pop, in seconds.
const MIN_BLEND: f64 = 0.1;

/// The answer to a request for a presentation action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub enum PresentationRequest {
    /// It plays, as this instance. Each character counts its own from 1.
    Started(u64),
    /// The character has no item, or an invalid one.
    NoItem,
    /// Its item has no action with that tag.
    NoSuchAction,
    /// Its item is in custom mode.
    Unsupported,
}

/// A character's presentation action after the latest frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Presentation<'a> {
    /// As [`PresentationRequest::Started`] gave it.
    pub instance: u64,
    /// The item that it belongs to.
    pub item: &'a ItemSettings,
    /// Its tag and clip.
    pub action: &'a PresentationSettings,
    /// Seconds to blend in and out, as fitted to the clip.
    pub blends: [f64; 2],
    /// Seconds into the clip.
    pub time: f64,
    /// The clip's length in seconds.
    pub duration: f64,
    /// Whether it ended in the latest frame. After the next, it is gone.
    pub terminal: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Action {
    pub instance: u64,
    /// Among its item's.
    pub index: usize,
    /// Whether the held pose is coming back.
    pub is_leaving: bool,
    time: f64,
    /// The caller's frame in which it ended.
    ended: Option<u64>,
}

impl Action {
    /// Seconds to blend in and out.
    pub fn blends(&self, item: usize, plan: &Plan) -> [f64; 2] {
        let settings = &plan.config.item[item].presentation_actions[self.index];
        let duration = plan.rig.clips()[plan.items.items[item].actions[self.index]].duration();
        fitted([settings.blend_in, settings.blend_out], duration / settings.play_rate)
            .map(|it| it.max(MIN_BLEND))
    }
}

impl Held {
    #[inline]
    pub(super) fn advance_action(&mut self, frame: u64, plan: &Plan) {
        self.action.take_if(|action| action.ended.is_some_and(|ended| ended < frame));
        let (Some(action), Some(item)) = (&mut self.action, self.item) else { return };
        let settings = &plan.config.item[item].presentation_actions[action.index];
        let duration = plan.rig.clips()[plan.items.items[item].actions[action.index]].duration();
        let left = (duration - action.time) / settings.play_rate;
        // However short it is, it starts before it leaves.
        if !action.is_leaving && action.time > 0.0 && left < action.blends(item, plan)[1] + SLACK {
            (action.is_leaving, self.changed) = (true, true);
        }
        action.time = (action.time + plan.seconds * settings.play_rate).min(duration);
        if action.time > duration - SLACK && action.ended.is_none() {
            (action.ended, action.is_leaving, self.changed) = (Some(frame), true, true);
        }
    }
}

impl Crowd {
    /// Plays the action that a character's item has for `tag`, in place of any that is playing.
    pub fn play_presentation(&mut self, id: CharacterId, tag: &str) -> Result<PresentationRequest> {
        self.plan.tags.find(tag)?;
        let (character, plan) = self.touch_with_plan(id)?;
        let Some((item, held)) = character.held.as_mut().and_then(|it| Some((it.item?, it))) else {
            return Ok(PresentationRequest::NoItem);
        };
        let index = plan.config.item[item].presentation_actions.iter().position(|it| it.tag == tag);
        Ok(match (&plan.items.items[item].pose, index) {
            (ItemPose::Invalid, _) => PresentationRequest::NoItem,
            (ItemPose::Custom, _) => PresentationRequest::Unsupported,
            (ItemPose::Automatic(_), None) => PresentationRequest::NoSuchAction,
            (ItemPose::Automatic(_), Some(index)) => {
                let instance = held.actions_played.saturating_add(1);
                held.action =
                    Some(Action { instance, index, is_leaving: false, time: 0.0, ended: None });
                (held.actions_played, held.changed) = (instance, true);
                PresentationRequest::Started(instance)
            }
        })
    }

    /// Cancels a character's presentation action, if it has one. It leaves no terminal state.
    pub fn stop_presentation(&mut self, id: CharacterId) -> Result<()> {
        if let Some(held) = &mut self.touch(id)?.held {
            held.changed |= held.action.take().is_some();
        }
        Ok(())
    }

    /// A character's presentation action, if one plays or ended in the latest frame.
    pub fn presentation(&self, id: CharacterId) -> Result<Option<Presentation<'_>>> {
        let held = self.roster.get(id)?.held.as_ref();
        let playing = held.and_then(|held| held.action.as_ref().zip(held.item));
        let is_current = |action: &Action| action.ended.is_none_or(|it| it == self.clock.frames);
        Ok(playing.filter(|(action, _)| is_current(action)).map(|(action, item)| Presentation {
            instance: action.instance,
            item: &self.config().item[item],
            action: &self.config().item[item].presentation_actions[action.index],
            blends: action.blends(item, &self.plan),
            time: action.time,
            duration: self.rig().clips()[self.plan.items.items[item].actions[action.index]]
                .duration(),
            terminal: action.ended.is_some(),
        }))
    }
}
