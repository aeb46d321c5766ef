//! A character's tags, and the properties that follow them.

use serde::{Deserialize, Serialize};

use crate::crowd::plan::{TagSet, TagsPlan};
use crate::crowd::{CharacterId, Crowd};
use crate::error::{find_name, require};
use crate::settings::PropertyKind;
use crate::{Error, Result};

/// A property's value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// Whether the character has the tag.
    Bool(bool),
    /// The tag's count.
    Int(i32),
    /// The same, as a float.
    Float(f32),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tags {
    /// For each tag: how often it is held itself, and with its descendants. Empty means all 0.
    counts: Vec<[u32; 2]>,
    present: TagSet,
}

/// A sum of counts stays exact in the f32 that is published.
const MAX_COUNT: u32 = 1 << 24;

impl Tags {
    pub fn present(&self) -> &TagSet {
        &self.present
    }

    fn count(&self, tag: usize) -> [u32; 2] {
        self.counts.get(tag).copied().unwrap_or_default()
    }

    /// A count stops at 0 and at its limit.
    pub fn change(&mut self, tag: usize, by: i64, plan: &TagsPlan) {
        self.counts.resize(plan.names.len(), [0; 2]);
        let room = MAX_COUNT - plan.lineage(tag).last().map_or(0, |top| self.counts[top][1]);
        let by = by.clamp(-i64::from(self.counts[tag][0]), room.into()) as i32;
        self.counts[tag][0] = self.counts[tag][0].saturating_add_signed(by);
        for above in plan.lineage(tag) {
            self.counts[above][1] = self.counts[above][1].saturating_add_signed(by);
            self.present.set(above, self.counts[above][1] > 0);
        }
    }

    pub fn is_sound(&self, plan: &TagsPlan) -> bool {
        [0, plan.names.len()].contains(&self.counts.len())
            && self.counts.as_flattened().iter().all(|&count| count <= MAX_COUNT)
    }
}

impl Crowd {
    /// Adds one to a character's count of a tag of `[tags]`.
    pub fn add_tag(&mut self, id: CharacterId, tag: &str) -> Result<()> {
        self.add_tag_to_many(&[id], tag)
    }

    /// [`Crowd::add_tag`] for many.
    pub fn add_tag_to_many(&mut self, ids: &[CharacterId], tag: &str) -> Result<()> {
        self.count_tag(ids, tag, 1)
    }

    /// Takes one from the count of exactly that tag, unless it is 0.
    pub fn remove_tag(&mut self, id: CharacterId, tag: &str) -> Result<()> {
        self.remove_tag_from_many(&[id], tag)
    }

    /// [`Crowd::remove_tag`] for many.
    pub fn remove_tag_from_many(&mut self, ids: &[CharacterId], tag: &str) -> Result<()> {
        self.count_tag(ids, tag, -1)
    }

    /// How often a character holds a tag and its descendants.
    pub fn tag_count(&self, id: CharacterId, tag: &str) -> Result<u32> {
        let (tag, held) = (self.plan.tags.find(tag)?, &self.roster.get(id)?.held);
        Ok(held.as_ref().map_or(0, |held| held.tags.count(tag)[1]))
    }

    /// The tags that a character holds itself, in alphabetical order.
    pub fn tags(&self, id: CharacterId) -> Result<impl Iterator<Item = &str>> {
        let counts = self.roster.get(id)?.held.iter().flat_map(|held| &held.tags.counts);
        let held = self.plan.tags.names.iter().zip(counts).filter(|(_, [own, _])| *own > 0);
        Ok(held.map(|(name, _)| name.as_str()))
    }

    /// One of a character's `[[property]]` values.
    pub fn property(&self, id: CharacterId, name: &str) -> Result<Property> {
        let properties = &self.config().property;
        let index = find_name("property", name, properties.iter().map(|it| it.name.as_str()))?;
        self.roster.locate(id)?;
        let value = self.properties()[id.row() * properties.len() + index];
        Ok(match properties[index].kind {
            PropertyKind::Bool => Property::Bool(value > 0.0),
            PropertyKind::Int => Property::Int(value as i32),
            PropertyKind::Float => Property::Float(value),
        })
    }

    /// Every row's properties in the config's order, as of now. A bool is 0 or 1.
    pub fn properties(&self) -> &[f32] {
        &self.publisher.properties
    }

    fn count_tag(&mut self, ids: &[CharacterId], tag: &str, by: i64) -> Result<()> {
        let tag = self.plan.tags.find(tag)?;
        for &id in ids {
            let is_bound =
                self.roster.get(id)?.held.as_ref().is_some_and(|it| it.next_lookup.is_some());
            require!(!is_bound, "character {id} takes its tags from a source; unbind it first");
        }
        ids.iter().try_for_each(|&id| self.change_tags(id, |tags, plan| tags.change(tag, by, plan)))
    }

    /// The one place where tags change, and so where all that follows from them is worked out.
    pub(super) fn change_tags(
        &mut self,
        id: CharacterId,
        change: impl FnOnce(&mut Tags, &TagsPlan),
    ) -> Result<(), Error> {
        let (character, plan) = self.touch_with_plan(id)?;
        let held = character.held_mut();
        change(&mut held.tags, &plan.tags);
        let resolved = held.resolve(plan);
        self.resolutions += u64::from(resolved);
        self.update_properties(id);
        Ok(())
    }

    /// Also for an id that has just left, whose row is cleared.
    pub(in crate::crowd) fn update_properties(&mut self, id: CharacterId) {
        let (tags, settings) = (&self.plan.tags.properties, &self.plan.config.property);
        let row = &mut self.publisher.properties[id.row() * tags.len()..];
        for ((value, &tag), property) in row.iter_mut().zip(tags).zip(settings) {
            let held = self.roster.get(id).ok().and_then(|character| character.held.as_ref());
            let count = held.map_or(0, |held| held.tags.count(tag)[1]);
            *value = if property.kind == PropertyKind::Bool { count.min(1) } else { count } as f32;
        }
    }
}
