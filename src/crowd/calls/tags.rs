//! A character's tags, and the properties that follow them.

use super::handles::NameList;
use crate::crowd::engine::Crowd;
use crate::crowd::stages::held::{Tags, TagsPlan};
use crate::error::{find_name, require};
use crate::settings::PropertyKind;
use crate::{CharacterId, Result};

/// A property's value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// Whether the character has the tag.
    Bool(bool),
    /// The tag's count.
    Int(i32),
    /// The tag's count, as a float.
    Float(f32),
}

impl Crowd {
    /// Adds one to a character's count of a tag of `[tags]`.
    ///
    /// # Errors
    ///
    /// If the id is stale, there is no such tag, or the character is bound to a tag source.
    pub fn add_tag(&mut self, id: CharacterId, tag: &str) -> Result<()> {
        self.add_tag_to_many(&[id], tag)
    }

    /// [`Crowd::add_tag`] for many.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn add_tag_to_many(&mut self, ids: &[CharacterId], tag: &str) -> Result<()> {
        self.add_tag_by_handle(ids, self.find(NameList::Tags, tag)?)
    }

    /// [`Crowd::add_tag_to_many`], with the tag's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn add_tag_by_handle(&mut self, ids: &[CharacterId], tag: usize) -> Result<()> {
        self.count_tag(ids, tag, 1)
    }

    /// Takes one from the count of exactly that tag, unless it is 0.
    ///
    /// # Errors
    ///
    /// As for [`Crowd::add_tag`].
    pub fn remove_tag(&mut self, id: CharacterId, tag: &str) -> Result<()> {
        self.remove_tag_from_many(&[id], tag)
    }

    /// [`Crowd::remove_tag`] for many.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn remove_tag_from_many(&mut self, ids: &[CharacterId], tag: &str) -> Result<()> {
        self.remove_tag_by_handle(ids, self.find(NameList::Tags, tag)?)
    }

    /// [`Crowd::remove_tag_from_many`], with the tag's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn remove_tag_by_handle(&mut self, ids: &[CharacterId], tag: usize) -> Result<()> {
        self.count_tag(ids, tag, -1)
    }

    /// How often a character holds a tag and its descendants.
    ///
    /// # Errors
    ///
    /// If the id is stale, or there is no such tag.
    pub fn tag_count(&self, id: CharacterId, tag: &str) -> Result<u32> {
        let tag = self.stages.items.plan.tags.find(tag)?;
        Ok(self.holder(id)?.map_or(0, |holder| holder.tags.count(tag)))
    }

    /// [`Crowd::tag_count`] for many, with the tag's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for one.
    pub fn tag_counts(&self, ids: &[CharacterId], tag: usize) -> Result<Vec<u32>> {
        self.check_handle(NameList::Tags, tag)?;
        ids.iter().map(|&id| Ok(self.holder(id)?.map_or(0, |it| it.tags.count(tag)))).collect()
    }

    /// The tags that a character holds itself, in alphabetical order.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn tags(&self, id: CharacterId) -> Result<impl Iterator<Item = &str>> {
        let own = self.holder(id)?.into_iter().flat_map(|holder| holder.tags.own());
        Ok(own.map(|(tag, _)| self.stages.items.plan.tags.names[tag].as_str()))
    }

    /// One of a character's `[[property]]` values.
    ///
    /// # Errors
    ///
    /// If the id is stale, or there is no such property.
    pub fn property(&self, id: CharacterId, name: &str) -> Result<Property> {
        let properties = &self.config.property;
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

    fn count_tag(&mut self, ids: &[CharacterId], tag: usize, by: i64) -> Result<()> {
        self.check_handle(NameList::Tags, tag)?;
        for &id in ids {
            let is_bound = self.holder(id)?.is_some_and(|holder| holder.next_lookup.is_some());
            require!(!is_bound, "character {id} takes its tags from a source; unbind it first");
        }
        ids.iter().try_for_each(|&id| self.change_tags(id, |tags, plan| tags.change(tag, by, plan)))
    }

    /// The one place where tags change, and so where all that follows from them is worked out.
    pub(super) fn change_tags(
        &mut self,
        id: CharacterId,
        change: impl FnOnce(&mut Tags, &TagsPlan),
    ) -> Result<()> {
        let (holder, plan) = self.holder_mut(id)?;
        change(&mut holder.tags, &plan.tags);
        self.resolutions += u64::from(holder.resolve(plan));
        let (block, lane) = self.roster.get(id)?;
        if let Some(holder) = block.tables.items.get(lane) {
            holder
                .write_properties(&self.stages.items.plan, self.publisher.properties_of(id.row()));
        }
        Ok(())
    }
}
