//! Items, held poses, view pitch and presentation actions.

use afterswing::{NameList, PresentationRequest};

use crate::boundary::{
    AfterswingStatus, Out, Outcome, bad_argument, guard, index_or_none, many, many_of, many_or_none,
};
use crate::control::{crowd_and_ids, crowd_and_ids_to_read};
use crate::{AfterswingCrowd, AfterswingTransform};

/// The overlay settings that are in force for a character.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingOverlay {
    /// The seconds that a change of held pose crossfades for; 0 without a held pose.
    pub blend_time: f64,
    /// The held pose's weight; 0 without one.
    pub blend_weight: f64,
    /// The share of view pitch that the spine takes.
    pub pitch_weight: f64,
    /// The least view pitch that the spine follows.
    pub min_pitch_degrees: f64,
    /// The most view pitch that the spine follows.
    pub max_pitch_degrees: f64,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

/// What became of a request for a presentation action.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum AfterswingAnswer {
    /// The action plays.
    Started = 0,
    /// The character has no item, or an invalid one.
    NoItem = 1,
    /// The character's item has no action with that tag.
    NoSuchAction = 2,
    /// The character's item is in custom mode.
    Unsupported = 3,
}

/// The answer to a request for a presentation action.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingPresentationRequest {
    /// Whether the action plays, and why not.
    pub answer: AfterswingAnswer,
    /// The action's number, which each character counts from 1. It is 0 if none started.
    pub instance: u64,
}

/// A character's presentation action after the latest advance or step.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct AfterswingPresentation {
    /// The number that the request gave the action, or 0 if there is none. All else is then zero
    /// too.
    pub instance: u64,
    /// The handle of the item that the action belongs to.
    pub item: u32,
    /// The handle of the action's tag.
    pub tag: u32,
    /// The seconds to blend in and out, as fitted to the clip.
    pub blends: [f64; 2],
    /// The seconds into the action's clip.
    pub time: f64,
    /// The clip's length in seconds.
    pub duration: f64,
    /// Whether the action has just ended. After the next advance or step, it is gone.
    pub terminal: bool,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

impl AfterswingPresentationRequest {
    fn of(request: PresentationRequest) -> Self {
        let (answer, instance) = match request {
            PresentationRequest::Started(instance) => (AfterswingAnswer::Started, instance),
            PresentationRequest::NoItem => (AfterswingAnswer::NoItem, 0),
            PresentationRequest::NoSuchAction => (AfterswingAnswer::NoSuchAction, 0),
            _ => (AfterswingAnswer::Unsupported, 0),
        };
        Self { answer, instance }
    }
}

fn handle_or_none(&item: &i32) -> Outcome<Option<usize>> {
    match item {
        -1 => Ok(None),
        0.. => Ok(Some(item as usize)),
        _ => Err(bad_argument(format!("there is no item {item}"))),
    }
}

/// Gives each character an item by its handle, or none for -1. A change cancels its presentation
/// action.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `items` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_items(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    items: *const i32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let items = many(items, count, "items")?.iter().map(handle_or_none);
        Ok(crowd.set_items_by_handle(ids, &items.collect::<Outcome<Vec<_>>>()?)?)
    })
}

/// Writes the handle of each character's item, or -1.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `items` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_items(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    items: *mut i32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(items, count, "items")?.fill_for(ids, |id| {
            let item = crowd.item(id)?.map(|item| crowd.find(NameList::Items, &item.name));
            item.transpose().map(index_or_none)
        })
    })
}

/// Writes the handle of the clip that each character's item picks for its tags, or -1.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `clips` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_held_poses(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    clips: *mut i32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(clips, count, "clips")?.fill_for(ids, |id| crowd.held_pose(id).map(index_or_none))
    })
}

/// Writes the settings that each character's overlay follows.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `overlays` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_overlays(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    overlays: *mut AfterswingOverlay,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(overlays, count, "overlays")?.fill_for(ids, |id| {
            let it = crowd.overlay(id)?;
            Ok(AfterswingOverlay {
                blend_time: it.blend_time,
                blend_weight: it.blend_weight,
                pitch_weight: it.pitch_weight,
                min_pitch_degrees: it.min_pitch_degrees,
                max_pitch_degrees: it.max_pitch_degrees,
                reserved: [0; 2],
            })
        })
    })
}

/// Supplies the overlays of items in custom mode, as `afterswing_crowd_set_local_poses` does poses.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `poses` `count * joints`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_overlay_poses(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    joints: usize,
    poses: *const AfterswingTransform,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let poses = many_of(poses, count.saturating_mul(joints), "poses")?;
        Ok(crowd.set_overlay_poses(ids, poses)?)
    })
}

/// Gives the pitch of each character's controller, in degrees that are positive when it looks up.
/// With null `degrees` they have no controller, and their aim counts.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `degrees` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_controller_pitches(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    degrees: *const f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_controller_pitches(ids, &many_or_none(degrees, count, "degrees")?)?)
    })
}

/// Gives the pitch of each character's replicated aim, in degrees that are positive when it looks
/// up.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `degrees` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_aim_pitches(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    degrees: *const f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_aim_pitches(ids, many(degrees, count, "degrees")?)?)
    })
}

/// Writes each character's view pitch, in degrees that are positive when it looks down.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `degrees` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_view_pitches(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    degrees: *mut f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(degrees, count, "degrees")?.fill_for(ids, |id| crowd.view_pitch(id))
    })
}

/// Plays the action that each character's item has for a tag, through the item's mask. `answers`
/// may be null.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `answers` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_play_presentations(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    tag: u32,
    answers: *mut AfterswingPresentationRequest,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let out = Out::optional(answers, count, "answers")?;
        let answers = crowd.play_presentations(ids, tag as usize)?;
        out.fill(answers.into_iter().map(AfterswingPresentationRequest::of));
        Ok(())
    })
}

/// Cancels any presentation action that these characters play.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_stop_presentations(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.stop_presentations(ids)?)
    })
}

/// Writes each character's presentation action.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `presentations` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_presentations(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    presentations: *mut AfterswingPresentation,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(presentations, count, "presentations")?.fill_for(ids, |id| {
            let Some(it) = crowd.presentation(id)? else {
                return Ok(AfterswingPresentation::default());
            };
            Ok(AfterswingPresentation {
                instance: it.instance,
                item: crowd.find(NameList::Items, &it.item.name)? as u32,
                tag: crowd.find(NameList::Tags, &it.action.tag)? as u32,
                blends: it.blends,
                time: it.time,
                duration: it.duration,
                terminal: it.terminal,
                reserved: [0; 2],
            })
        })
    })
}
