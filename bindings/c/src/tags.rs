//! Tags, their sources, and the properties that follow them.

use std::ffi::c_char;

use afterswing::TagSource;

use crate::AfterswingCrowd;
use crate::boundary::{AfterswingStatus, Out, free, guard, one, text};
use crate::control::{crowd_and_ids, crowd_and_ids_to_read};

/// Counted tags that gameplay code owns. Any thread may change them at any time.
pub struct AfterswingTagSource(TagSource);

/// Adds one to each character's count of a tag.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_add_tag(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    tag: u32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.add_tag_by_handle(ids, tag as usize)?)
    })
}

/// Takes one from each character's count of exactly that tag, unless it is 0.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_remove_tag(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    tag: u32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.remove_tag_by_handle(ids, tag as usize)?)
    })
}

/// Writes how often each character holds a tag and its descendants.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `counts` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_tag_counts(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    tag: u32,
    counts: *mut u32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        let out = Out::new(counts, count, "counts")?;
        out.fill(crowd.tag_counts(ids, tag as usize)?);
        Ok(())
    })
}

/// Every row's properties as of now, in the order of their names. A bool is 0 or 1. It is valid
/// until the next call that changes the crowd, and is null if there are none.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_properties(crowd: *const AfterswingCrowd) -> *const f32 {
    // SAFETY: the caller vouches for the crowd.
    let properties = unsafe { one(crowd, "crowd") }.map_or(&[][..], |it| it.crowd.properties());
    if properties.is_empty() { std::ptr::null() } else { properties.as_ptr() }
}

/// Makes a source with no tags, and writes its pointer to `source`.
///
/// # Safety
///
/// `source` must have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_tag_source_new(
    source: *mut *mut AfterswingTagSource,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for room for the result.
    guard(|| unsafe {
        Out::new(source, 1, "source")?.hand_over(AfterswingTagSource(TagSource::default()));
        Ok(())
    })
}

/// Frees a tag source. Characters that are bound to it have no tags from their next tick. Null is
/// allowed.
///
/// # Safety
///
/// `source` must be null, or a live source that no other thread is using. Afterwards it may not be
/// used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_tag_source_free(source: *mut AfterswingTagSource) {
    // SAFETY: a live source is a box from this library, and the caller gives it up.
    unsafe { free(source) }
}

/// Adds one to a tag's count. A crowd that does not know the tag counts its nearest parent that it
/// does.
///
/// # Safety
///
/// `source` must be a live source, and `tag` must end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_tag_source_add(
    source: *const AfterswingTagSource,
    tag: *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the source and the string.
    guard(|| unsafe {
        one(source, "source")?.0.add(text(tag, "tag")?);
        Ok(())
    })
}

/// Takes one from a tag's count, unless it is 0.
///
/// # Safety
///
/// `source` must be a live source, and `tag` must end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_tag_source_remove(
    source: *const AfterswingTagSource,
    tag: *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the source and the string.
    guard(|| unsafe {
        one(source, "source")?.0.remove(text(tag, "tag")?);
        Ok(())
    })
}

/// Makes characters take their tags from a source, in place of those they have. Its changes arrive
/// at the start of the next advance or step.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `source` must be a live source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_bind_tags(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    source: *const AfterswingTagSource,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.bind_tags_to(ids, &one(source, "source")?.0)?)
    })
}

/// Leaves characters with no tags, to be set directly.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_unbind_tags(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.unbind_tags_of_many(ids)?)
    })
}

/// Writes whether each character is bound to a source that still exists.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `bound` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_has_tag_sources(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    bound: *mut bool,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(bound, count, "bound")?.fill_for(ids, |id| crowd.has_tag_source(id))
    })
}
