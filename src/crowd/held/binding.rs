//! Tags that gameplay code owns, and that characters are bound to.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::tags::Tags;
use crate::Result;
use crate::crowd::{CharacterId, Crowd};
use crate::error::require;

/// Counted tags that any thread may change. Clones share them.
///
/// Characters that are bound to it take a change at the start of their crowd's next frame, and have
/// no tags once the last clone is dropped. A tag that a crowd does not know counts as its nearest
/// parent that it does.
#[derive(Clone, Debug, Default)]
pub struct TagSource(Arc<Mutex<Shared>>);

#[derive(Debug, Default)]
struct Shared {
    counts: BTreeMap<String, u32>,
    listeners: Vec<Weak<Listener>>,
}

/// A character, and its crowd's list of those whose source has changed.
#[derive(Debug)]
struct Listener(CharacterId, Arc<Mutex<Vec<CharacterId>>>);

/// Nothing here can be left half-done by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    fn notify(&mut self) {
        let tell = |listener: Arc<Listener>| lock(&listener.1).push(listener.0);
        self.listeners.retain(|listener| listener.upgrade().map(tell).is_some());
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.notify();
    }
}

impl TagSource {
    /// Adds one to a tag's count.
    pub fn add(&self, tag: &str) {
        let mut shared = lock(&self.0);
        let count = shared.counts.entry(tag.to_owned()).or_default();
        *count = count.saturating_add(1);
        shared.notify();
    }

    /// Takes one from it, unless it is 0.
    pub fn remove(&self, tag: &str) {
        let mut shared = lock(&self.0);
        if let Some(count) = shared.counts.get_mut(tag).filter(|count| **count > 0) {
            *count -= 1;
            shared.notify();
        }
    }
}

/// Finds a character's tag source, which may not exist yet and may be replaced.
pub trait TagLookup: Send + Sync {
    /// The source on the character itself.
    fn on_character(&self, id: CharacterId) -> Option<TagSource>;

    /// The one on the player who controls it, which is asked for if the character has none.
    fn on_player(&self, _id: CharacterId) -> Option<TagSource> {
        None
    }
}

/// The part of binding that no snapshot can hold.
#[derive(Default)]
pub(in crate::crowd) struct Bindings {
    lookup: Option<Arc<dyn TagLookup>>,
    bound: HashMap<CharacterId, (Weak<Mutex<Shared>>, Arc<Listener>)>,
    changed: Arc<Mutex<Vec<CharacterId>>>,
    /// Each bound character's next lookup, soonest first.
    due: VecDeque<(u64, CharacterId)>,
}

impl Crowd {
    /// Says where [`Crowd::bind_tags`] looks. A snapshot does not hold it.
    pub fn set_tag_lookup(&mut self, lookup: Arc<dyn TagLookup>) {
        self.bindings.lookup = Some(lookup);
    }

    /// Makes a character take its tags from a source, in place of those it has. The source is
    /// looked for now, and then every `tags.recheck_interval`. While there is none, it has no tags.
    pub fn bind_tags(&mut self, id: CharacterId) -> Result<()> {
        require!(self.bindings.lookup.is_some(), "binding tags needs a lookup; set one first");
        self.unbind_tags(id)?;
        self.look_up(id)
    }

    /// Leaves a character with no tags, to be set directly.
    pub fn unbind_tags(&mut self, id: CharacterId) -> Result<()> {
        self.touch(id)?.held_mut().next_lookup = None;
        self.bindings.bound.remove(&id);
        self.read_source(id)
    }

    /// Whether a character's source has been found, and still exists.
    pub fn has_tag_source(&self, id: CharacterId) -> Result<bool> {
        self.roster.locate(id)?;
        Ok(self.bindings.bound.get(&id).is_some_and(|(source, _)| source.strong_count() > 0))
    }

    /// Runs the lookups that are due, and reads the sources that have changed.
    pub(in crate::crowd) fn follow_tag_sources(&mut self) {
        let due = self.bindings.due.partition_point(|&(step, _)| step <= self.clock.steps);
        for _ in 0..due {
            let Some((step, id)) = self.bindings.due.pop_front() else { break };
            match self.roster.get(id).map(|it| it.held.as_ref()?.next_lookup) {
                Ok(next) if next == Some(step) => drop(self.look_up(id)),
                Ok(_) => (),
                Err(_) => drop(self.bindings.bound.remove(&id)),
            }
        }
        let mut changed = std::mem::take(&mut *lock(&self.bindings.changed));
        changed.sort_unstable();
        changed.dedup();
        // One that has been unbound or despawned since is passed over.
        changed.retain(|id| self.bindings.bound.contains_key(id));
        changed.into_iter().for_each(|id| drop(self.read_source(id)));
    }

    /// After a restore, every bound character looks for its source in the next frame.
    pub(in crate::crowd) fn rebind_tags(&mut self) {
        self.bindings = Bindings { lookup: self.bindings.lookup.take(), ..Bindings::default() };
        for character in self.roster.characters_mut() {
            let id = character.id();
            if let Some(next) = character.held.as_mut().and_then(|it| it.next_lookup.as_mut()) {
                *next = self.clock.steps;
                self.bindings.due.push_back((*next, id));
                self.bindings.bound.insert(id, (Weak::new(), self.bindings.listener(id)));
            }
        }
    }

    fn look_up(&mut self, id: CharacterId) -> Result<()> {
        let (settings, bindings) = (&self.plan.config, &mut self.bindings);
        let steps = (settings.tags.recheck_interval * settings.simulation.fixed_rate_hz).round();
        let next = self.clock.steps + (steps as u64).max(1);
        self.roster.get_mut(id)?.held_mut().next_lookup = Some(next);
        bindings.due.push_back((next, id));

        let lookup = bindings.lookup.as_ref();
        let found = lookup.and_then(|it| it.on_character(id).or_else(|| it.on_player(id)));
        let before = bindings.bound.get(&id).map(|(source, _)| source.as_ptr());
        if before == found.as_ref().map(|source| Arc::as_ptr(&source.0)) {
            return Ok(());
        }
        bindings.bound.remove(&id);
        if let Some(TagSource(source)) = &found {
            let (listener, mut shared) = (bindings.listener(id), lock(source));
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
                plan.nearest(name).into_iter().for_each(|tag| tags.change(tag, count.into(), plan));
            }
        })
    }
}

impl Bindings {
    fn listener(&self, id: CharacterId) -> Arc<Listener> {
        Arc::new(Listener(id, self.changed.clone()))
    }
}
