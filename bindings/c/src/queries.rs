//! Who is in a crowd, where each is and what each plays.

use afterswing::{CharacterId, Detail};

use crate::boundary::{AfterswingStatus, Out, bad_argument, guard, one};
use crate::control::crowd_and_ids_to_read;
use crate::{AfterswingCrowd, AfterswingRoot};

/// How a crowd stands.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingCrowdState {
    /// How many characters there are.
    pub len: usize,
    /// How many there is room for.
    pub capacity: usize,
    /// How many steps have run.
    pub steps: u64,
    /// Steps per second.
    pub fixed_rate_hz: f64,
    /// Zero, and room for later versions.
    pub reserved: [u64; 4],
}

/// The clip that a character plays.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingPlaying {
    /// The clip's handle.
    pub clip: u32,
    /// The seconds into the clip.
    pub time: f64,
    /// The clip's pace. 1 is its own.
    pub speed: f64,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

/// Says how many characters and steps there are.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `state` must have room for the
/// result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_state(
    crowd: *const AfterswingCrowd,
    state: *mut AfterswingCrowdState,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for room for the result.
    guard(|| unsafe {
        let crowd = &one(crowd, "crowd")?.crowd;
        Out::new(state, 1, "state")?.fill([AfterswingCrowdState {
            len: crowd.len(),
            capacity: crowd.capacity(),
            steps: crowd.steps(),
            fixed_rate_hz: crowd.schema().fixed_rate_hz,
            reserved: [0; 4],
        }]);
        Ok(())
    })
}

/// Writes every character's id, in row order. `room` must be at least the state's `len`.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have room for `room`
/// entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_ids(
    crowd: *const AfterswingCrowd,
    room: usize,
    ids: *mut u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of the array.
    guard(|| unsafe {
        let crowd = &one(crowd, "crowd")?.crowd;
        if room < crowd.len() {
            return Err(bad_argument(format!("{} ids do not fit in {room}", crowd.len())));
        }
        Out::new(ids, room, "ids")?.fill(crowd.ids().map(CharacterId::to_bits));
        Ok(())
    })
}

/// Writes whether each id names one of the crowd's characters.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `found` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_contains(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    found: *mut bool,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(found, count, "found")?.fill_for(ids, |id| Ok(crowd.contains(id)))
    })
}

/// Writes each character's `AfterswingDetail`.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `details` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_details(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    details: *mut u32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(details, count, "details")?.fill_for(ids, |id| {
            let detail = crowd.detail(id)?;
            Ok(Detail::ALL.iter().take_while(|&&it| it != detail).count() as u32)
        })
    })
}

/// Writes each character's root in world space, after the latest step, teleport or restore.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `roots` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_roots(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    roots: *mut AfterswingRoot,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(roots, count, "roots")?.fill_for(ids, |id| crowd.root(id).map(bytemuck::cast))
    })
}

/// Writes each character's clip, with its time and speed.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `playing` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_playing(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    playing: *mut AfterswingPlaying,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(playing, count, "playing")?.fill_for(ids, |id| {
            let (clip, time) = crowd.playing(id)?;
            Ok(AfterswingPlaying {
                clip: clip as u32,
                time,
                speed: crowd.speed(id)?,
                reserved: [0; 2],
            })
        })
    })
}
