//! Turning names into the handles that bulk calls take.

use crate::crowd::engine::Crowd;
use crate::error::{find_name, require};
use crate::{Error, Result};

/// One of a config's lists of names. A name's index in its list is its handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NameList {
    /// `signals.custom_signal_names`.
    Signals,
    /// The follow-through chains, and then the springs.
    Modules,
    /// Each `[[region]]`.
    Regions,
    /// Each `[[montage]]`.
    Montages,
    /// The tags of `[tags]` and all their parents, in alphabetical order.
    Tags,
    /// Each `[[item]]`.
    Items,
    /// Each `[[property]]`.
    Properties,
    /// `trajectories.types`.
    AgentTypes,
}

impl NameList {
    /// Every list.
    pub const ALL: &[Self] = &[
        Self::Signals,
        Self::Modules,
        Self::Regions,
        Self::Montages,
        Self::Tags,
        Self::Items,
        Self::Properties,
        Self::AgentTypes,
    ];

    /// What one of the list's entries is called in a message.
    fn entry(self) -> &'static str {
        match self {
            Self::Signals => "custom signal",
            Self::Modules => "module",
            Self::Regions => "region",
            Self::Montages => "montage",
            Self::Tags => "tag",
            Self::Items => "item",
            Self::Properties => "property",
            Self::AgentTypes => "agent type",
        }
    }
}

impl Crowd {
    /// The names of a list, in the order of their handles.
    pub fn names(&self, list: NameList) -> impl Iterator<Item = &str> + Clone {
        (0..).map_while(move |handle| self.name(list, handle))
    }

    /// The handle of a name. It holds for every crowd with the same config.
    ///
    /// # Errors
    ///
    /// If the list has no such name, or has it twice.
    pub fn find(&self, list: NameList, name: &str) -> Result<usize> {
        match list {
            NameList::Modules => Ok(self.config.find_module(name)?.0),
            NameList::Tags => self.stages.items.plan.tags.find(name),
            _ => find_name(list.entry(), name, self.names(list)),
        }
    }

    /// The name behind a handle that a caller gave.
    pub(super) fn check_handle(&self, list: NameList, handle: usize) -> Result<&str> {
        self.name(list, handle).ok_or_else(|| {
            let entry = list.entry();
            let count = self.names(list).count();
            Error::Argument(format!("there is no {entry} {handle} among {count}, counted from 0"))
        })
    }

    fn name(&self, list: NameList, handle: usize) -> Option<&str> {
        let config = &*self.config;
        Some(match list {
            NameList::Signals => config.signals.custom_signal_names.get(handle)?,
            NameList::Modules => config.modules().nth(handle)?.0,
            NameList::Regions => config.region.get(handle)?.label(),
            NameList::Montages => config.montage.get(handle)?.label(),
            NameList::Tags => self.stages.items.plan.tags.names.get(handle)?,
            NameList::Items => &config.item.get(handle)?.name,
            NameList::Properties => &config.property.get(handle)?.name,
            NameList::AgentTypes => &config.trajectories.types.get(handle)?.name,
        })
    }
}

/// Refuses a second list of values that is not as long as the first.
pub(super) fn check_pairs(first: usize, second: usize, what: &str) -> Result<()> {
    require!(first == second, "{first} values were given with {second} {what}");
    Ok(())
}
