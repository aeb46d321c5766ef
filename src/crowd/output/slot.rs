//! Where each part of a frame lies in a slot, and writing its rows from many threads.

use std::marker::PhantomData;
use std::ops::Range;

use afterswing_kernels::memory::{LINE, PAGE, prefetch};
use afterswing_kernels::tiles::Rows;
use bytemuck::Pod;

use super::{CHANNELS, Event, Frame, Schema};
use crate::settings::Channel;

/// Every part of a slot starts on a multiple of this, as GPU uploads prefer.
pub(crate) const SLOT_ALIGN: usize = 256;

/// Byte ranges in a slot's body. A channel that is not published has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct SlotLayout {
    pub channels: [Option<Range<usize>>; CHANNELS.len()],
    /// Each of these three holds one u64.
    pub step: Range<usize>,
    pub event_count: Range<usize>,
    pub events_dropped: Range<usize>,
    pub events: Range<usize>,
    pub bytes: usize,
}

impl SlotLayout {
    pub fn new(schema: &Schema, channels: &[Channel], max_events: usize) -> Self {
        let mut bytes = 0;
        let mut take = |len: usize| {
            let start = bytes;
            bytes = (start + len).next_multiple_of(SLOT_ALIGN);
            start..start + len
        };
        let step = take(8);
        let event_count = take(8);
        let events_dropped = take(8);
        let channels = CHANNELS.map(|channel| {
            channels.contains(&channel).then(|| take(schema.characters * schema.row_bytes(channel)))
        });
        let events = take(max_events * size_of::<Event>());
        Self { channels, step, event_count, events_dropped, events, bytes }
    }

    pub fn has(&self, channel: Channel) -> bool {
        self.channels[channel as usize].is_some()
    }

    pub fn max_events(&self) -> usize {
        self.events.len() / size_of::<Event>()
    }

    pub fn frame<'a>(&self, schema: &'a Schema, body: &'a [u8]) -> Frame<'a> {
        let step = bytemuck::pod_read_unaligned(&body[self.step.clone()]);
        let range = |channel: Channel| self.channels[channel as usize].clone().unwrap_or(0..0);
        Frame::new(schema, step, |channel| &body[range(channel)])
    }
}

/// Lets each block write its own characters' rows, wherever in the slot they are.
pub(crate) struct RowWriter<'a> {
    body: *mut u8,
    /// Each channel's offset and bytes per row.
    channels: [(usize, usize); CHANNELS.len()],
    rows: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

#[allow(unsafe_code)]
// SAFETY: the pointer stands for a `&mut [u8]`, and `row` requires that rows are not shared.
unsafe impl Sync for RowWriter<'_> {}

impl<'a> RowWriter<'a> {
    pub fn new(body: &'a mut [u8], layout: &SlotLayout, rows: usize) -> Self {
        let channels = layout.channels.clone().map(|range| {
            let range = range.unwrap_or(0..0);
            assert!(range.end <= body.len(), "a slot holds all of its layout");
            (range.start, range.len() / rows)
        });
        Self { body: body.as_mut_ptr(), channels, rows, borrow: PhantomData }
    }

    /// A channel's rows, if it is published and each holds a whole number of `T`.
    #[inline]
    pub fn channel<T: Pod>(&'a self, channel: Channel) -> Option<ChannelWriter<'a, T>> {
        let (offset, bytes) = self.channels[channel as usize];
        let first = self.body.wrapping_add(offset).cast::<T>();
        let fits = bytes > 0 && bytes.is_multiple_of(size_of::<T>()) && first.is_aligned();
        let len = bytes / size_of::<T>();
        fits.then_some(ChannelWriter { first, len, rows: self.rows, borrow: PhantomData })
    }

    /// Asks for the lines of each small channel that some rows take. Streaming a pose needs none of
    /// its lines, but does need each of its pages to be looked up.
    #[inline]
    pub fn prefetch(&self, rows: Range<usize>) {
        for &(offset, len) in self.channels.iter().filter(|(_, len)| *len > 0) {
            let stride = if len > 4 * LINE { PAGE } else { LINE };
            let mut address = self.body.addr() + offset + rows.start * len;
            let end = address + rows.len() * len;
            while address < end {
                prefetch(address);
                address += stride;
            }
        }
    }
}

/// The rows of one channel.
pub(crate) struct ChannelWriter<'a, T> {
    first: *mut T,
    /// How many values a row has.
    len: usize,
    rows: usize,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T> ChannelWriter<'a, T> {
    /// The rows of some `lanes`, which start at row `first`.
    ///
    /// # Safety
    /// No other slice of the same rows and channel may be alive.
    #[allow(unsafe_code)]
    #[inline(always)]
    pub unsafe fn rows(&self, first: usize, lanes: Range<usize>) -> Rows<'a, T> {
        assert!(first < self.rows && lanes.len() <= self.rows - first);
        // SAFETY: the rows lie in their channel, which `RowWriter::new` checked to lie in the borrowed
        // slot, and which is aligned for plain data. The caller has these rows to itself.
        let values = unsafe {
            std::slice::from_raw_parts_mut(self.first.add(first * self.len), lanes.len() * self.len)
        };
        Rows { first_lane: lanes.start, len: self.len, values }
    }
}
