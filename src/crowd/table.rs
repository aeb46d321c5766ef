//! Side tables: what only some of a block's characters have.

use afterswing_kernels::memory::addresses;
use afterswing_kernels::{LANES, LaneSet};

use super::forecast::Forecast;

/// An entry for some lanes of a block.
///
/// The entries lie on the heap once there is one, so a feature that nobody uses costs a block two
/// words. The mask lets a step visit just the lanes that have one.
#[derive(Debug)]
pub(crate) struct Table<T> {
    lanes: LaneSet,
    entries: Option<Box<[Option<T>; LANES]>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { lanes: LaneSet::NONE, entries: None }
    }
}

impl<T> Table<T> {
    /// The lanes that have an entry.
    #[inline]
    pub fn lanes(&self) -> LaneSet {
        self.lanes
    }

    #[inline]
    pub fn has(&self, lane: usize) -> bool {
        self.lanes.contains(lane)
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Option<&T> {
        self.entries.as_ref()?[lane].as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, lane: usize) -> Option<&mut T> {
        self.entries.as_mut()?[lane].as_mut()
    }

    #[inline]
    pub fn get_or_insert_with(&mut self, lane: usize, make: impl FnOnce() -> T) -> &mut T {
        self.lanes.set(lane, true);
        let entries = self.entries.get_or_insert_with(|| Box::new([const { None }; LANES]));
        entries[lane].get_or_insert_with(make)
    }

    pub fn get_or_default(&mut self, lane: usize) -> &mut T
    where
        T: Default,
    {
        self.get_or_insert_with(lane, T::default)
    }

    #[inline]
    pub fn take(&mut self, lane: usize) -> Option<T> {
        self.lanes.set(lane, false);
        self.entries.as_mut()?[lane].take()
    }

    /// Gives a lane an entry, or none.
    pub fn set(&mut self, lane: usize, entry: Option<T>) {
        self.take(lane);
        if let Some(entry) = entry {
            self.get_or_insert_with(lane, || entry);
        }
    }

    /// Each entry, with its lane.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        let entries = self.entries.as_deref();
        self.lanes.iter().filter_map(move |lane| Some((lane, entries?[lane].as_ref()?)))
    }

    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut T)> {
        let entries = self.entries.as_deref_mut().map_or(&mut [][..], |entries| entries);
        entries.iter_mut().enumerate().filter_map(|(lane, entry)| Some((lane, entry.as_mut()?)))
    }
}

/// A stage's side tables for one block.
pub(crate) trait Tables: Default {
    /// Moves a lane's entries into an empty lane of another block, or drops them.
    fn move_lane(&mut self, lane: usize, to: Option<(&mut Self, usize)>);

    /// Adds the memory that the entries lie in.
    fn cover(&self, forecast: &mut Forecast);
}

impl Tables for () {
    fn move_lane(&mut self, _: usize, _: Option<(&mut Self, usize)>) {}

    #[inline]
    fn cover(&self, _: &mut Forecast) {}
}

impl<T> Tables for Table<T> {
    fn move_lane(&mut self, lane: usize, to: Option<(&mut Self, usize)>) {
        if let (Some(entry), Some((other, other_lane))) = (self.take(lane), to) {
            other.set(other_lane, Some(entry));
        }
    }

    #[inline]
    fn cover(&self, forecast: &mut Forecast) {
        if self.lanes.any()
            && let Some(entries) = &self.entries
        {
            let first = self.lanes.0.trailing_zeros() as usize;
            forecast.cover(addresses(&entries[first..=self.lanes.0.ilog2() as usize]));
        }
    }
}

/// Declares a struct whose fields are all [`Tables`].
macro_rules! tables {
    ($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Default)]
        pub(crate) struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $crate::crowd::table::Tables for $name {
            fn move_lane(&mut self, lane: usize, mut to: Option<(&mut Self, usize)>) {
                $(
                    let target = to.as_mut().map(|(other, lane)| (&mut other.$field, *lane));
                    $crate::crowd::table::Tables::move_lane(&mut self.$field, lane, target);
                )*
            }

            #[inline]
            fn cover(&self, forecast: &mut $crate::crowd::forecast::Forecast) {
                $($crate::crowd::table::Tables::cover(&self.$field, forecast);)*
            }
        }
    };
}
pub(crate) use tables;
