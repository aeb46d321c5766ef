//! Reading a feed.

use std::ffi::c_char;
use std::ptr::null;

use afterswing::{FeedFrame, FeedReader, WriterState};

use crate::boundary::{AfterswingStatus, Failure, Out, free, guard, one, one_mut, text};
use crate::frame::AfterswingFrame;
use crate::names::Names;

/// A reader of a feed. It never holds the writer up.
pub struct AfterswingFeed {
    reader: FeedReader,
    names: Names,
    copy: Option<FeedFrame>,
}

/// What has become of a feed's writer.
#[repr(u32)]
pub enum AfterswingWriter {
    /// The writer holds the feed open.
    Live = 0,
    /// The writer closed the feed.
    Finished = 1,
    /// The writer ended without closing the feed.
    Dead = 2,
    /// Another writer has put a new feed at the path. Open that to follow it.
    Restarted = 3,
}

/// How a feed and its reader stand.
#[repr(C)]
pub struct AfterswingFeedState {
    /// How many frames have been published.
    pub published: u64,
    /// How many frames went by unread, between the first and the last that were read.
    pub missed: u64,
    /// What has become of the writer.
    pub writer: AfterswingWriter,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

/// Maps the feed at `path`, and writes a pointer to its reader to `feed`.
///
/// # Safety
///
/// `path` must end in NUL, and `feed` must have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_feed_open(
    path: *const c_char,
    feed: *mut *mut AfterswingFeed,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the string, and for room for the result.
    guard(|| unsafe {
        let out = Out::new(feed, 1, "feed")?;
        let reader = FeedReader::open(text(path, "path")?)?;
        let names = Names::of_schema(reader.schema());
        out.hand_over(AfterswingFeed { reader, names, copy: None });
        Ok(())
    })
}

/// Unmaps a feed and frees its reader. Null is allowed.
///
/// # Safety
///
/// `feed` must be null, or a live feed that no other thread is using. Afterwards, neither it nor
/// any pointer that it gave out may be used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_feed_free(feed: *mut AfterswingFeed) {
    // SAFETY: a live feed is a box from `afterswing_feed_open`, and the caller gives it up.
    unsafe { free(feed) }
}

/// Entry `index` of an `AfterswingNames` list, or null past its end. It lives as long as the feed.
///
/// # Safety
///
/// `feed` must be a live feed that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_feed_name(
    feed: *const AfterswingFeed,
    list: u32,
    index: usize,
) -> *const c_char {
    // SAFETY: the caller vouches for the feed.
    unsafe { one(feed, "feed") }.map_or(null(), |it| it.names.get(list, index))
}

/// For each joint of a frame, its parent's index or -1. It lives as long as the feed.
///
/// # Safety
///
/// `feed` must be a live feed that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_feed_parents(feed: *const AfterswingFeed) -> *const i32 {
    // SAFETY: the caller vouches for the feed.
    unsafe { one(feed, "feed") }.map_or(null(), |it| it.names.parents.as_ptr())
}

/// Copies the `latest` frame, or else the oldest in the ring, if it has not been read. The copy is
/// whole, and is valid until the next read that gives OK.
///
/// # Safety
///
/// `feed` must be a live feed that no other thread is using, and `frame` must have room for the
/// result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_feed_read(
    feed: *mut AfterswingFeed,
    latest: bool,
    frame: *mut AfterswingFrame,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the feed, and for room for the result.
    guard(|| unsafe {
        let feed = one_mut(feed, "feed")?;
        let out = Out::new(frame, 1, "frame")?;
        let read = if latest { feed.reader.read_latest() } else { feed.reader.read_next() };
        let copy = feed.copy.insert(read.ok_or_else(|| {
            Failure(AfterswingStatus::NoFrame, "there is no new frame".to_owned())
        })?);
        out.fill([AfterswingFrame::of(&copy.frame(), copy.events(), copy.events_dropped())]);
        Ok(())
    })
}

/// Says how a feed and its writer stand. This takes a few system calls, so ask when frames stop
/// coming.
///
/// # Safety
///
/// `feed` must be a live feed that no other thread is using, and `state` must have room for the
/// result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_feed_state(
    feed: *const AfterswingFeed,
    state: *mut AfterswingFeedState,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the feed, and for room for the result.
    guard(|| unsafe {
        let reader = &one(feed, "feed")?.reader;
        let out = Out::new(state, 1, "state")?;
        let writer = match reader.writer()? {
            WriterState::Live => AfterswingWriter::Live,
            WriterState::Finished => AfterswingWriter::Finished,
            WriterState::Restarted => AfterswingWriter::Restarted,
            _ => AfterswingWriter::Dead,
        };
        out.fill([AfterswingFeedState {
            published: reader.published(),
            missed: reader.missed(),
            writer,
            reserved: [0; 2],
        }]);
        Ok(())
    })
}
