//! One character's tags and item, and the overlay that they lead to.

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::plan::{ItemPose, ItemsPlan};
use super::tags::Tags;
use super::view::View;
use crate::Transform;
use crate::crowd::cursor::{Cursor, Play};
use crate::crowd::layers::{Layer, Layers, WHOLE_BODY};
use crate::crowd::passage::Passage;
use crate::crowd::stored::{self, restore_optional};
use crate::crowd::supplied::SuppliedPose;
use crate::settings::PropertyKind;

/// What the overlay shows of an item.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Showing {
    /// The held pose with that clip.
    Pose(usize),
    Custom,
    /// The action of that instance.
    Action(u64),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Holder {
    pub layers: Layers,
    pub view: View,
    /// Whether the layers may have to follow a change of item, pose or action.
    changed: bool,
    pub action: Option<Action>,
    pub item: Option<usize>,
    /// The clip that the item's rules pick for the tags.
    pub pose: Option<usize>,
    /// The item and the part of it that the layers last went to.
    showing: Option<(usize, Showing)>,
    /// The caller's overlay pose.
    pub custom: Option<SuppliedPose>,
    /// Whether that was given for the present item.
    has_custom: bool,
    actions_played: u64,
    pub tags: Tags,
    /// While it is bound: the step at which its tag source is looked for again.
    pub next_lookup: Option<u64>,
    /// What the overlay played in its latest step, if the config has notifies. No snapshot needs it.
    pub played: Option<Passage>,
}

/// A [`Holder`] in a snapshot. Its held pose follows from its item and tags.
#[derive(Serialize, Deserialize)]
pub(crate) struct HolderRecord {
    pub layers: stored::Layers,
    pub view: stored::View,
    pub changed: bool,
    pub action: Option<stored::Action>,
    pub item: Option<usize>,
    pub showing: Option<(usize, stored::Showing)>,
    pub custom: Option<stored::SuppliedPose>,
    pub has_custom: bool,
    pub actions_played: u64,
    /// Each tag that is held itself, by its index in alphabetical order, with its count.
    pub tags: Vec<(usize, u32)>,
    pub is_bound: bool,
}

impl Holder {
    /// Takes an item or none. Returns whether that made it pick a held pose.
    pub fn set_item(&mut self, item: Option<usize>, plan: &ItemsPlan) -> bool {
        if self.item == item {
            return false;
        }
        self.item = item;
        self.action = None;
        self.changed = true;
        self.has_custom = false;
        self.resolve(plan)
    }

    /// Picks the held pose, and returns whether that took any resolving.
    pub fn resolve(&mut self, plan: &ItemsPlan) -> bool {
        let before = self.pose.take();
        if let Some(ItemPose::Automatic(resolver)) = self.item.map(|it| &plan.items[it].pose) {
            self.pose = resolver.resolve(self.tags.present());
        }
        self.changed |= self.pose != before;
        self.pose.is_some()
    }

    /// Takes the caller's overlay for the end of the tick that follows `now`.
    pub fn supply_pose(&mut self, pose: &[Transform], now: f64) {
        self.changed |= !std::mem::replace(&mut self.has_custom, true);
        match &mut self.custom {
            Some(supplied) => supplied.push(pose, now),
            None => self.custom = Some(SuppliedPose::new(pose, now)),
        }
    }

    /// Starts its item's action of that index, and returns the instance.
    pub fn start_action(&mut self, index: usize) -> u64 {
        self.actions_played = self.actions_played.saturating_add(1);
        self.action = Some(Action::new(self.actions_played, index));
        self.changed = true;
        self.actions_played
    }

    pub fn stop_action(&mut self) {
        self.changed |= self.action.take().is_some();
    }

    /// Plays one step of the tick of that number, and returns whether a clip crossed a cut. A
    /// character that has just `appeared` shows what it holds at once.
    #[inline]
    pub fn advance(&mut self, tick: u64, appeared: bool, plan: &ItemsPlan) -> bool {
        self.action.take_if(|action| action.ended.is_some_and(|ended| ended < tick));
        let action_time = self.action.filter(|it| it.ended.is_none()).map(|it| it.time);
        if let (Some(action), Some(item)) = (&mut self.action, self.item) {
            self.changed |= action.advance(item, tick, plan);
        }
        if std::mem::take(&mut self.changed) {
            self.follow_change(appeared, plan);
        }
        self.view.follow(if appeared { 1.0 } else { plan.pitch_share });
        if !plan.config.notify.is_empty() {
            self.played = self.passage(action_time, plan);
        }
        self.layers.advance(plan.seconds, &plan.rig)
    }

    /// What this step plays of an action that was at `action_time`, and otherwise of the held pose.
    /// An action counts through its blend-out, in which it is no longer the current layer.
    #[inline(never)]
    fn passage(&self, action_time: Option<f64>, plan: &ItemsPlan) -> Option<Passage> {
        if let (Some(from), Some(action), Some(item)) = (action_time, self.action, self.item) {
            let clip = plan.items[item].actions[action.index];
            let fps = plan.rig.timelines()[clip].fps;
            let rows = (action.time - from) * fps;
            return Some(Passage { clip: clip as u32, from: from * fps, rows, looping: false });
        }
        let (layer, _) = self.layers.current.as_ref()?;
        Some(Passage::ahead_of(&layer.cursor?, plan.seconds, &plan.rig))
    }

    /// Fills its row of the properties.
    pub fn write_properties(&self, plan: &ItemsPlan, row: &mut [f32]) {
        for ((value, &tag), property) in
            row.iter_mut().zip(&plan.tags.properties).zip(&plan.config.property)
        {
            let count = self.tags.count(tag);
            *value = if property.kind == PropertyKind::Bool { count.min(1) } else { count } as f32;
        }
    }

    /// The radians by which the spine bends forward. It fades with the layers.
    #[inline]
    pub fn pitch(&self, plan: &ItemsPlan) -> f32 {
        let degrees = self.layers.shown().map(|(layer, weight)| {
            let [share, min, max] = plan.items[layer.mask - 1].pitch;
            weight * share * self.view.shown.clamp(min, max)
        });
        degrees.sum::<f64>().to_radians() as f32
    }

    fn wanted(&self, plan: &ItemsPlan) -> Option<(usize, Showing)> {
        let item = self.item?;
        let showing = match (&plan.items[item].pose, &self.action) {
            (ItemPose::Custom, _) => {
                (self.has_custom && self.custom.is_some()).then_some(Showing::Custom)
            }
            (_, Some(action)) if !action.is_leaving => Some(Showing::Action(action.instance)),
            _ => self.pose.map(Showing::Pose),
        };
        Some((item, showing?))
    }

    #[cold]
    fn follow_change(&mut self, at_once: bool, plan: &ItemsPlan) {
        let wanted = self.wanted(plan);
        let before = std::mem::replace(&mut self.showing, wanted);
        if wanted == before {
            return;
        }
        let Some((item, showing)) = wanted.or(before) else { return };
        let settings = &plan.config.item[item];
        let action = if self.item == Some(item) { self.action } else { None };
        let (play, seconds) = match (showing, action, before) {
            (Showing::Action(_), Some(action), _) => {
                let clip = plan.items[item].actions[action.index];
                let speed = settings.presentation_actions[action.index].play_rate;
                (Some(Play::clip(clip).once().speed(speed)), action.blends(item, plan)[0])
            }
            (Showing::Pose(clip), Some(action), Some((_, Showing::Action(_)))) => {
                (Some(Play::clip(clip)), action.blends(item, plan)[1])
            }
            (Showing::Pose(clip), ..) => (Some(Play::clip(clip)), settings.overlay_blend_time),
            _ => (None, settings.overlay_blend_time),
        };
        let weight = settings.overlay_blend_weight;
        let layer = (wanted.is_some() && weight > 0.0).then(|| {
            let cursor = play.map(|play| Cursor::new(&play, &plan.rig));
            (Layer { cursor, mask: item + 1 }, weight)
        });
        self.layers.switch(layer, if at_once { 0.0 } else { seconds });
    }

    pub fn save(&self, plan: &ItemsPlan) -> HolderRecord {
        let save_showing = |showing| match showing {
            Showing::Pose(clip) => stored::Showing::Pose(clip),
            Showing::Custom => stored::Showing::Custom,
            Showing::Action(instance) => stored::Showing::Action(instance),
        };
        HolderRecord {
            layers: self.layers.save(&plan.rig),
            view: self.view.save(),
            changed: self.changed,
            action: self.action.map(Action::save),
            item: self.item,
            showing: self.showing.map(|(item, showing)| (item, save_showing(showing))),
            custom: self.custom.as_ref().map(SuppliedPose::save),
            has_custom: self.has_custom,
            actions_played: self.actions_played,
            tags: self.tags.own().collect(),
            is_bound: self.next_lookup.is_some(),
        }
    }

    /// `None` if no step could run it. A bound one is due to look for its source at once.
    pub fn restore(record: &HolderRecord, plan: &ItemsPlan) -> Option<Self> {
        let rig = &plan.rig;
        let known = |&item: &usize| (item < plan.items.len()).then_some(item);
        let item = restore_optional(&record.item, known)?;
        let custom = restore_optional(&record.custom, |pose| SuppliedPose::restore(pose, rig))?;
        let has_source = |layer: &Layer| {
            (WHOLE_BODY + 1..plan.masks.len()).contains(&layer.mask)
                && (layer.cursor.is_some() || custom.is_some())
        };
        let showing = restore_optional(&record.showing, |(item, showing)| {
            let showing = match *showing {
                stored::Showing::Pose(clip) => Showing::Pose(clip),
                stored::Showing::Custom => Showing::Custom,
                stored::Showing::Action(instance) => Showing::Action(instance),
            };
            Some((known(item)?, showing))
        })?;
        let mut holder = Self {
            layers: Layers::restore(&record.layers, rig, has_source)?,
            view: View::restore(&record.view)?,
            changed: false,
            action: restore_optional(&record.action, |it| Action::restore(it, item, plan))?,
            item,
            pose: None,
            showing,
            custom,
            has_custom: record.has_custom,
            actions_played: record.actions_played,
            tags: Tags::restore(&record.tags, &plan.tags)?,
            next_lookup: record.is_bound.then_some(0),
            played: None,
        };
        holder.resolve(plan);
        holder.changed = record.changed;
        Some(holder)
    }
}
