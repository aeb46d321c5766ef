//! Tags that gameplay code owns, and that characters are bound to.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Mutex, Weak};

use crate::CharacterId;
use crate::sync::lock;

/// Counted tags that any thread may change. Clones share them.
///
/// Characters that are bound to it take a change at the start of their crowd's next tick, and have
/// no tags once the last clone is dropped. A tag that a crowd does not know counts as its nearest
/// parent that it does.
#[derive(Clone, Debug, Default)]
pub struct TagSource(pub(crate) Arc<Mutex<Shared>>);

#[derive(Debug, Default)]
pub(crate) struct Shared {
    pub counts: BTreeMap<String, u32>,
    pub listeners: Vec<Weak<Listener>>,
}

/// A character, and its crowd's list of those whose source has changed.
#[derive(Debug)]
pub(crate) struct Listener(CharacterId, Arc<Mutex<Vec<CharacterId>>>);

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
pub(crate) struct Bindings {
    pub lookup: Option<Arc<dyn TagLookup>>,
    /// By row, the sources that characters were bound to without a lookup. One stays after its
    /// character is unbound, since a snapshot from before then may be restored.
    pub given: HashMap<usize, (CharacterId, Weak<Mutex<Shared>>)>,
    pub bound: HashMap<CharacterId, (Weak<Mutex<Shared>>, Arc<Listener>)>,
    pub changed: Arc<Mutex<Vec<CharacterId>>>,
    /// Each bound character's next lookup, soonest first.
    pub due: VecDeque<(u64, CharacterId)>,
}

impl Bindings {
    pub fn source_of(&self, id: CharacterId) -> Option<TagSource> {
        match self.given.get(&id.row()) {
            Some((owner, source)) if *owner == id => source.upgrade().map(TagSource),
            _ => {
                self.lookup.as_ref().and_then(|it| it.on_character(id).or_else(|| it.on_player(id)))
            }
        }
    }

    pub fn listener(&self, id: CharacterId) -> Arc<Listener> {
        Arc::new(Listener(id, self.changed.clone()))
    }
}
