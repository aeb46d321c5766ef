//! Playing montages, and moving between their sections.

use std::ffi::c_char;

use afterswing::{CharacterId, NameList};

use crate::AfterswingCrowd;
use crate::boundary::{AfterswingStatus, Out, guard, index_or_none, many, one_mut, text};
use crate::control::{crowd_and_ids, crowd_and_ids_to_read};

/// Where a character is in its montage.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingMontagePosition {
    /// The montage's handle, or -1 if none plays.
    pub montage: i32,
    /// The section's index in the montage's `sections`, or -1.
    pub section: i32,
    /// The seconds into the montage's clip.
    pub time: f64,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

/// Plays a montage at each speed. One that is playing blends out.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `speeds` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_play_montages(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    montage: u32,
    speeds: *const f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.play_montages(ids, montage as usize, many(speeds, count, "speeds")?)?)
    })
}

/// Blends out any montage that these characters play.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_stop_montages(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.stop_montages(ids)?)
    })
}

/// Blends to a section of the montage that a character plays, now.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `section` must end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_jump_to_section(
    crowd: *mut AfterswingCrowd,
    id: u64,
    section: *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd and the string.
    guard(|| unsafe {
        let crowd = &mut one_mut(crowd, "crowd")?.crowd;
        Ok(crowd.jump_to_section(CharacterId::from_bits(id), text(section, "section")?)?)
    })
}

/// Says which section follows the current one, this time. That is how a loop is left.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `section` must end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_next_section(
    crowd: *mut AfterswingCrowd,
    id: u64,
    section: *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd and the string.
    guard(|| unsafe {
        let crowd = &mut one_mut(crowd, "crowd")?.crowd;
        Ok(crowd.set_next_section(CharacterId::from_bits(id), text(section, "section")?)?)
    })
}

/// Blends to a time in the clip of the montage that a character plays, now.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_seek_montage(
    crowd: *mut AfterswingCrowd,
    id: u64,
    seconds: f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd.
    guard(|| unsafe {
        let crowd = &mut one_mut(crowd, "crowd")?.crowd;
        Ok(crowd.seek_montage(CharacterId::from_bits(id), seconds)?)
    })
}

/// Writes where each character is in its montage.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `positions` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_montages(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    positions: *mut AfterswingMontagePosition,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(positions, count, "positions")?.fill_for(ids, |id| {
            let mut position =
                AfterswingMontagePosition { montage: -1, section: -1, time: 0.0, reserved: [0; 2] };
            if let Some(playing) = crowd.montage(id)? {
                let montage = crowd.find(NameList::Montages, playing.name)?;
                let mut sections = crowd.config().montage[montage].sections.iter();
                position.montage = montage as i32;
                position.section =
                    index_or_none(sections.position(|it| it.name == playing.section));
                position.time = playing.time;
            }
            Ok(position)
        })
    })
}
