//! What a character is and what it holds: its tags, its item, and the overlay that they lead to.

mod binding;
mod item;
mod presentation;
mod tags;
mod view;

use afterswing_kernels::Column;
use afterswing_kernels::memory::prefetch;
use serde::{Deserialize, Serialize};

pub(super) use binding::Bindings;
pub use binding::{TagLookup, TagSource};
pub use item::Overlay;
pub use presentation::{Presentation, PresentationRequest};
pub use tags::Property;

use super::Play;
use super::character::Character;
use super::layers::{Layer, Layers};
use super::plan::{ItemPose, Plan};
use super::playback::Cursor;
use super::supplied::SuppliedPose;
use presentation::Action;
use tags::Tags;
use view::View;

/// What the overlay shows of an item.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Showing {
    Pose(usize),
    Custom,
    /// By its instance.
    Action(u64),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Held {
    pub layers: Layers,
    view: View,
    /// Whether the layers may have to follow a change of item, pose or action.
    changed: bool,
    action: Option<Action>,
    item: Option<usize>,
    /// The clip that the item's rules pick for the tags.
    pose: Option<usize>,
    /// The item and the part of it that the layers last went to.
    showing: Option<(usize, Showing)>,
    /// The caller's overlay pose.
    pub custom: Option<SuppliedPose>,
    /// Whether that was given for the present item.
    has_custom: bool,
    actions_played: u64,
    tags: Tags,
    /// While it is bound: the step at which its tag source is looked for again.
    next_lookup: Option<u64>,
}

impl Held {
    /// Picks the held pose, and returns whether that took any resolving.
    fn resolve(&mut self, plan: &Plan) -> bool {
        let before = self.pose.take();
        if let Some(ItemPose::Automatic(resolver)) = self.item.map(|it| &plan.items.items[it].pose)
        {
            self.pose = resolver.resolve(self.tags.present());
        }
        self.changed |= self.pose != before;
        self.pose.is_some()
    }

    fn wanted(&self, plan: &Plan) -> Option<(usize, Showing)> {
        let item = self.item?;
        let showing = match (&plan.items.items[item].pose, &self.action) {
            (ItemPose::Custom, _) => {
                self.custom.as_ref().filter(|_| self.has_custom).map(|_| Showing::Custom)
            }
            (_, Some(action)) if !action.is_leaving => Some(Showing::Action(action.instance)),
            _ => self.pose.map(Showing::Pose),
        };
        Some((item, showing?))
    }

    /// A character with no past shows what it holds `at_once`.
    #[cold]
    fn follow_change(&mut self, at_once: bool, plan: &Plan) {
        let (wanted, items) = (self.wanted(plan), &plan.config.item);
        let before = std::mem::replace(&mut self.showing, wanted);
        let Some((item, showing)) = wanted.or(before).filter(|_| wanted != before) else { return };
        let action = self.action.as_ref().map(|it| (it, it.blends(item, plan)));
        let (play, seconds) = match (showing, action, before) {
            (Showing::Action(_), Some((action, [blend_in, _])), _) => {
                let clip = plan.items.items[item].actions[action.index];
                let speed = items[item].presentation_actions[action.index].play_rate;
                (Some(Play::clip(clip).once().speed(speed)), blend_in)
            }
            (Showing::Pose(clip), Some((_, [_, blend_out])), Some((_, Showing::Action(_)))) => {
                (Some(Play::clip(clip)), blend_out)
            }
            (Showing::Pose(clip), ..) => (Some(Play::clip(clip)), items[item].overlay_blend_time),
            _ => (None, items[item].overlay_blend_time),
        };
        let (cursor, weight) =
            (play.map(|it| Cursor::new(&it, &plan.rig)), items[item].overlay_blend_weight);
        let layer =
            (wanted.is_some() && weight > 0.0).then_some(Layer { cursor, mask: item + 1, weight });
        self.layers.switch(layer, if at_once { 0.0 } else { seconds });
    }

    /// Whether a step could run this, as it must if it comes from outside.
    pub fn is_sound(&self, plan: &Plan) -> bool {
        let (items, clips) = (&plan.items.items, plan.rig.clips().len());
        let actions = self.item.map_or(Some(0), |item| Some(items.get(item)?.actions.len()));
        let has_source = |(layer, _): (&Layer, f64)| {
            layer.mask > 0 && (layer.cursor.is_some() || self.custom.is_some())
        };
        actions.is_some_and(|count| self.action.as_ref().is_none_or(|it| it.index < count))
            && self.pose.is_none_or(|clip| clip < clips)
            && self.showing.is_none_or(|(item, _)| item < items.len())
            && self.layers.is_sound(&plan.rig, plan.masks.len())
            && self.layers.shown().all(has_source)
            && self.custom.as_ref().is_none_or(|pose| pose.fits(&plan.rig))
            && self.tags.is_sound(&plan.tags)
            && self.view.is_sound()
    }
}

impl Character {
    fn held_mut(&mut self) -> &mut Held {
        self.held.get_or_insert_default()
    }

    /// It is on the heap, where the lookahead does not reach.
    #[inline]
    pub(super) fn prefetch_held(&self) {
        let Some(held) = self.held.as_deref() else { return };
        let start = std::ptr::from_ref(held).addr();
        (start..start + size_of::<Held>()).step_by(size_of::<Column>()).for_each(prefetch);
    }

    /// Plays one step of the overlay, in the caller's frame of that number.
    #[inline]
    pub(super) fn advance_overlay(&mut self, frame: u64, plan: &Plan) {
        let Some(held) = &mut self.held else { return };
        held.advance_action(frame, plan);
        if std::mem::take(&mut held.changed) {
            held.follow_change(self.pending.appeared, plan);
        }
        self.pending.cut |= held.layers.advance(plan.seconds, &plan.rig);
        held.view.follow(if self.pending.appeared { 1.0 } else { plan.items.pitch_share });
    }
}
