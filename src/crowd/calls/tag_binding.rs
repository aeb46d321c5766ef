//! Keeping characters' tags in step with the sources that they are bound to.

use std::sync::Arc;

use crate::crowd::engine::Crowd;
use crate::crowd::stages::held::Tags;
use crate::crowd::tag_source::{TagLookup, TagSource};
use crate::error::require;
use crate::sync::lock;
use crate::{CharacterId, Result};

impl Crowd {
    /// Says where [`Crowd::bind_tags`] looks. A snapshot does not hold it.
    pub fn set_tag_lookup(&mut self, lookup: Arc<dyn TagLookup>) {
        self.bindings.lookup = Some(lookup);
    }

    /// Makes a character take its tags from a source, in place of those it has. The source is
    /// looked for now, and then every `tags.recheck_interval`. While there is none, it has no tags.
    ///
    /// # Errors
    ///
    /// If the id is stale, or no lookup has been set.
    pub fn bind_tags(&mut self, id: CharacterId) -> Result<()> {
        require!(self.bindings.lookup.is_some(), "binding tags needs a lookup; set one first");
        self.unbind_tags(id)?;
        self.bindings.given.remove(&id.row());
        self.look_up(id)
    }

    /// Makes characters take their tags from this source, with no lookup. They do not keep it alive.
    ///
    /// # Errors
    ///
    /// If an id is stale, and then none is changed.
    pub fn bind_tags_to(&mut self, ids: &[CharacterId], source: &TagSource) -> Result<()> {
        self.update_each(ids, |crowd, id| {
            crowd.unbind_tags(id)?;
            crowd.bindings.given.insert(id.row(), (id, Arc::downgrade(&source.0)));
            crowd.look_up(id)
        })
    }

    /// Leaves a character with no tags, to be set directly.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn unbind_tags(&mut self, id: CharacterId) -> Result<()> {
        self.holder_mut(id)?.0.next_lookup = None;
        self.bindings.bound.remove(&id);
        self.read_source(id)
    }

    /// [`Crowd::unbind_tags`] for many.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn unbind_tags_of_many(&mut self, ids: &[CharacterId]) -> Result<()> {
        self.update_each(ids, Self::unbind_tags)
    }

    /// Whether a character's source has been found, and still exists.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn has_tag_source(&self, id: CharacterId) -> Result<bool> {
        self.roster.locate(id)?;
        Ok(self.bindings.bound.get(&id).is_some_and(|(source, _)| source.strong_count() > 0))
    }

    /// Runs the lookups that are due, and reads the sources that have changed.
    pub(super) fn follow_tag_sources(&mut self) {
        let due = self.bindings.due.partition_point(|&(step, _)| step <= self.clock.steps);
        for _ in 0..due {
            let Some((step, id)) = self.bindings.due.pop_front() else { break };
            match self.holder(id).map(|holder| holder?.next_lookup) {
                Ok(next) if next == Some(step) => drop(self.look_up(id)),
                Ok(_) => (),
                Err(_) => drop(self.bindings.bound.remove(&id)),
            }
        }
        let mut changed = std::mem::take(&mut *lock(&self.bindings.changed));
        changed.sort_unstable();
        changed.dedup();
        for id in changed {
            // One that has been unbound or despawned since is passed over.
            if self.bindings.bound.contains_key(&id) {
                drop(self.read_source(id));
            }
        }
    }

    fn look_up(&mut self, id: CharacterId) -> Result<()> {
        let steps =
            (self.config.tags.recheck_interval * self.config.simulation.fixed_rate_hz).round();
        let next = self.clock.steps + (steps as u64).max(1);
        let (block, lane) = self.roster.get_mut(id)?;
        block.tables.items.get_or_default(lane).next_lookup = Some(next);
        let bindings = &mut self.bindings;
        bindings.due.push_back((next, id));

        let found = bindings.source_of(id);
        let before = bindings.bound.get(&id).map(|(source, _)| source.as_ptr());
        if before == found.as_ref().map(|source| Arc::as_ptr(&source.0)) {
            return Ok(());
        }
        bindings.bound.remove(&id);
        if let Some(TagSource(source)) = &found {
            let listener = bindings.listener(id);
            let mut shared = lock(source);
            shared.listeners.retain(|listener| listener.strong_count() > 0);
            shared.listeners.push(Arc::downgrade(&listener));
            bindings.bound.insert(id, (Arc::downgrade(source), listener));
        }
        self.read_source(id)
    }

    fn read_source(&mut self, id: CharacterId) -> Result<()> {
        let source = self.bindings.bound.get(&id).and_then(|(source, _)| source.upgrade());
        self.change_tags(id, |tags, plan| {
            *tags = Tags::default();
            let Some(source) = &source else { return };
            for (name, &count) in &lock(source).counts {
                if let Some(tag) = plan.nearest(name) {
                    tags.change(tag, count.into(), plan);
                }
            }
        })
    }
}
