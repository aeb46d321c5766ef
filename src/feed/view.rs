//! A feed's frame: in place, or copied out.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;

use crate::crowd::output::SlotLayout;
use crate::settings::Channel;
use crate::{CharacterId, Event, Flags, Frame, Root, Schema, Transform};

/// An array in memory that the writer may overwrite.
///
/// It hands out values and never references, because a Rust reference promises that what it points
/// to does not change.
#[derive(Clone, Copy, Debug)]
pub struct FeedSlice<'a, T> {
    words: &'a [AtomicU64],
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> FeedSlice<'_, T> {
    /// The number of entries in the array.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the array has no entries, as for a channel that is not published.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A copy of the entry at `index`, or `None` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        (index < self.len).then(|| self.load(index))
    }

    /// A copy of each entry, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> {
        (0..self.len).map(|index| self.load(index))
    }

    /// Where the array starts, for a copy to a GPU. It is valid for reads while the view lives.
    pub fn as_ptr(&self) -> *const T {
        self.words.as_ptr().cast()
    }

    /// Every element type is either whole words, or divides one.
    #[inline]
    fn load(&self, index: usize) -> T {
        let mut value = T::zeroed();
        let start = index * size_of::<T>();
        let parts = bytemuck::bytes_of_mut(&mut value).chunks_mut(8);
        for (part, word) in parts.zip(&self.words[start / 8..]) {
            let word = word.load(Ordering::Relaxed).to_ne_bytes();
            part.copy_from_slice(&word[start % 8..][..part.len()]);
        }
        value
    }
}

/// A frame where it lies in the feed. Its arrays are those of [`Frame`].
#[derive(Debug)]
pub struct FeedView<'a> {
    number: u64,
    described: &'a Arc<(Schema, SlotLayout)>,
    body: &'a [AtomicU64],
}

impl<'a> FeedView<'a> {
    pub(super) fn new(
        number: u64,
        described: &'a Arc<(Schema, SlotLayout)>,
        body: &'a [AtomicU64],
    ) -> Self {
        Self { number, described, body }
    }

    /// The frame's number in the feed, counted from 0.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The number of the step that the frame shows. After a rollback it goes back, while the
    /// frame's number goes on.
    pub fn step(&self) -> u64 {
        self.word(&self.layout().step)
    }

    /// Each row's joints, in model space, as in [`Frame::poses`].
    pub fn poses(&self) -> FeedSlice<'a, Transform> {
        self.channel(Channel::Pose)
    }

    /// Each row's root, in world space, as in [`Frame::roots`].
    pub fn roots(&self) -> FeedSlice<'a, Root> {
        self.channel(Channel::Root)
    }

    /// The character that holds each row, as in [`Frame::ids`].
    pub fn ids(&self) -> FeedSlice<'a, CharacterId> {
        self.channel(Channel::Id)
    }

    /// Each row's flags, as in [`Frame::flags`].
    pub fn flags(&self) -> FeedSlice<'a, Flags> {
        self.channel(Channel::Flags)
    }

    /// The action energy of each row's regions, 0 to 1, as in [`Frame::energies`].
    pub fn energies(&self) -> FeedSlice<'a, f32> {
        self.channel(Channel::Energy)
    }

    /// The action stage of each row's regions, as in [`Frame::stages`].
    pub fn stages(&self) -> FeedSlice<'a, u8> {
        self.channel(Channel::Stage)
    }

    /// Each row's skinning matrices, as in [`Frame::skinning`].
    pub fn skinning(&self) -> FeedSlice<'a, [[f32; 4]; 3]> {
        self.channel(Channel::Skinning)
    }

    /// Each row's properties, as in [`Frame::properties`].
    pub fn properties(&self) -> FeedSlice<'a, f32> {
        self.channel(Channel::Property)
    }

    /// The preparation energy of each row's regions, as in [`Frame::preparations`].
    pub fn preparations(&self) -> FeedSlice<'a, f32> {
        self.channel(Channel::Preparation)
    }

    /// The trend of each row's regions, as in [`Frame::trends`].
    pub fn trends(&self) -> FeedSlice<'a, f32> {
        self.channel(Channel::Trend)
    }

    /// The response weights of each row's modules, as in [`Frame::responses`].
    pub fn responses(&self) -> FeedSlice<'a, f32> {
        self.channel(Channel::Response)
    }

    /// The events since the frame before.
    pub fn events(&self) -> FeedSlice<'a, Event> {
        let all = self.array(self.layout().events.clone());
        FeedSlice { len: self.word(&self.layout().event_count).min(all.len as u64) as usize, ..all }
    }

    /// How many more events there were than the frame has room for.
    pub fn events_dropped(&self) -> u64 {
        self.word(&self.layout().events_dropped)
    }

    pub(super) fn to_frame(&self) -> FeedFrame {
        let layout = self.layout();
        let ends = layout.channels.iter().flatten().chain([&layout.step]).map(|range| range.end);
        let used = &self.body[..ends.max().unwrap_or(0).div_ceil(8)];
        FeedFrame {
            number: self.number,
            described: Arc::clone(self.described),
            body: used.iter().map(|word| word.load(Ordering::Relaxed)).collect(),
            events: self.events().iter().collect(),
            events_dropped: self.events_dropped(),
        }
    }

    fn layout(&self) -> &'a SlotLayout {
        &self.described.1
    }

    fn word(&self, range: &Range<usize>) -> u64 {
        self.body[range.start / 8].load(Ordering::Relaxed)
    }

    fn channel<T>(&self, channel: Channel) -> FeedSlice<'a, T> {
        self.array(self.layout().channels[channel as usize].clone().unwrap_or(0..0))
    }

    fn array<T>(&self, bytes: Range<usize>) -> FeedSlice<'a, T> {
        let words = &self.body[bytes.start / 8..bytes.end.div_ceil(8)];
        FeedSlice { words, len: bytes.len() / size_of::<T>(), element: PhantomData }
    }
}

/// A whole frame, copied out of a feed.
#[derive(Clone, Debug)]
pub struct FeedFrame {
    number: u64,
    described: Arc<(Schema, SlotLayout)>,
    body: Vec<u64>,
    events: Vec<Event>,
    events_dropped: u64,
}

impl FeedFrame {
    /// The frame's number in the feed, counted from 0.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The copied frame's arrays.
    pub fn frame(&self) -> Frame<'_> {
        let (schema, layout) = &*self.described;
        layout.frame(schema, bytemuck::cast_slice(&self.body))
    }

    /// The events since the frame before.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// How many more events there were than the frame had room for.
    pub fn events_dropped(&self) -> u64 {
        self.events_dropped
    }
}
