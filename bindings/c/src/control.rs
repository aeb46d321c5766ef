//! Changing many characters at once.

use afterswing::scene::Director;
use afterswing::{CharacterId, Crowd, Detail, Play, Root, Spawn, Teleport};
use bytemuck::cast_slice;

use crate::boundary::{
    AfterswingStatus, Out, Outcome, check_reserved, guard, many, numbered, one, one_mut,
};
use crate::{AfterswingCrowd, AfterswingRoot, AfterswingTransform};

/// A clip to play, and how. Start from `afterswing_default_play`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingPlay {
    /// The clip, as an index into the names of clips.
    pub clip: u32,
    /// Not 0 to hold the last frame instead of looping.
    pub once: u32,
    /// The seconds into the clip to start at.
    pub time: f64,
    /// A factor on the clip's pace. 1 is its own.
    pub speed: f64,
    /// The seconds to crossfade from what was playing.
    pub fade: f64,
    /// Must be zero.
    pub reserved: [u64; 2],
}

/// A new character. Start from `afterswing_default_spawn`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingSpawn {
    /// Where the character stands, in world space.
    pub root: AfterswingRoot,
    /// What the character plays.
    pub play: AfterswingPlay,
    /// A factor on the character's size. 1 is the skeleton's own.
    pub scale: f32,
    /// Must be zero.
    pub reserved: [u64; 2],
}

impl AfterswingPlay {
    fn checked(&self) -> Outcome<Play> {
        check_reserved(&self.reserved, "a play")?;
        let play =
            Play::clip(self.clip as usize).from_time(self.time).speed(self.speed).fade(self.fade);
        Ok(if self.once == 0 { play } else { play.once() })
    }
}

impl AfterswingSpawn {
    fn checked(&self) -> Outcome<Spawn> {
        check_reserved(&self.reserved, "a spawn")?;
        Ok(Spawn::at(bytemuck::cast(self.root)).scale(self.scale).playing(self.play.checked()?))
    }
}

/// Loops `clip` from its start, at its own pace, with no fade.
#[unsafe(no_mangle)]
pub extern "C" fn afterswing_default_play(clip: u32) -> AfterswingPlay {
    AfterswingPlay { clip, once: 0, time: 0.0, speed: 1.0, fade: 0.0, reserved: [0; 2] }
}

/// A character at the origin, facing +Z, at scale 1, looping the first clip.
#[unsafe(no_mangle)]
pub extern "C" fn afterswing_default_spawn() -> AfterswingSpawn {
    let root = bytemuck::cast(Root::IDENTITY);
    let play = afterswing_default_play(0);
    AfterswingSpawn { root, play, scale: 1.0, reserved: [0; 2] }
}

/// Borrows a crowd, and the ids that a call is about.
///
/// # Safety
///
/// As `one_mut` for `crowd`, and as `many` for `ids`.
pub(crate) unsafe fn crowd_and_ids<'a>(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> Outcome<(&'a mut Crowd, &'a [CharacterId])> {
    // SAFETY: the caller makes the promises that both calls need.
    unsafe { Ok((&mut one_mut(crowd, "crowd")?.crowd, cast_slice(many(ids, count, "ids")?))) }
}

/// The same for a call that changes nothing.
///
/// # Safety
///
/// As `one` for `crowd`, and as `many` for `ids`.
pub(crate) unsafe fn crowd_and_ids_to_read<'a>(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> Outcome<(&'a Crowd, &'a [CharacterId])> {
    // SAFETY: the caller makes the promises that both calls need.
    unsafe { Ok((&one(crowd, "crowd")?.crowd, cast_slice(many(ids, count, "ids")?))) }
}

/// The row of every frame that a character keeps for life.
#[unsafe(no_mangle)]
pub extern "C" fn afterswing_row(id: u64) -> usize {
    CharacterId::from_bits(id).row()
}

/// Adds characters, and writes their ids.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `spawns` must have `count` entries,
/// and `ids` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_spawn(
    crowd: *mut AfterswingCrowd,
    count: usize,
    spawns: *const AfterswingSpawn,
    ids: *mut u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let crowd = &mut one_mut(crowd, "crowd")?.crowd;
        let out = Out::new(ids, count, "ids")?;
        let spawns = many(spawns, count, "spawns")?.iter().map(AfterswingSpawn::checked);
        let spawned = crowd.spawn_many(&spawns.collect::<Outcome<Vec<_>>>()?)?;
        out.fill(spawned.into_iter().map(CharacterId::to_bits));
        Ok(())
    })
}

/// Fills the crowd on a grid, as `afterswing run FILE` does. The next frame has the ids.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_populate(
    crowd: *mut AfterswingCrowd,
    seed: u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd.
    guard(|| unsafe { Ok(Director::plain(seed).populate(&mut one_mut(crowd, "crowd")?.crowd)?) })
}

/// Removes characters. Their ids are stale from then on.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_despawn(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.despawn_many(ids)?)
    })
}

/// Starts a clip on each character.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `plays` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_play(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    plays: *const AfterswingPlay,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let plays = many(plays, count, "plays")?.iter().map(AfterswingPlay::checked);
        Ok(crowd.play_many(ids, &plays.collect::<Outcome<Vec<_>>>()?)?)
    })
}

/// Says where roots are in world space at the end of the next advance or step. Clips no longer move
/// them.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `roots` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_roots(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    roots: *const AfterswingRoot,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_roots(ids, cast_slice(many(roots, count, "roots")?))?)
    })
}

/// Gives each character a velocity in m/s and world axes, in place of its clip's travel.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `velocities` three numbers for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_velocities(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    velocities: *const f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_velocities(ids, cast_slice(many(velocities, 3 * count, "velocities")?))?)
    })
}

/// Turns each character toward a heading, in degrees from +Z toward +X.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `headings` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_headings(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    headings: *const f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_headings(ids, cast_slice(many(headings, count, "headings")?))?)
    })
}

/// Lets clips move the roots again.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_release_roots(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.release_roots(ids)?)
    })
}

/// Changes the pace of the clips that are playing. 1 is a clip's own.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `speeds` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_speeds(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    speeds: *const f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_speeds(ids, cast_slice(many(speeds, count, "speeds")?))?)
    })
}

/// Changes characters' sizes. 1 is the skeleton's own.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `scales` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_scales(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    scales: *const f32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_scales(ids, cast_slice(many(scales, count, "scales")?))?)
    })
}

/// Pushes parent-relative poses for the end of the next advance or step, in place of clips.
/// `joints` must be `afterswing_crowd_skeleton_joints`, and `poses` has that many for each.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `poses` `count * joints`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_local_poses(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    joints: usize,
    poses: *const AfterswingTransform,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_local_poses(
            ids,
            cast_slice(many(poses, count.saturating_mul(joints), "poses")?),
        )?)
    })
}

/// Puts characters elsewhere at once. Secondary motion restarts, unless it is carried.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `roots` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_teleport(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    roots: *const AfterswingRoot,
    carry_history: bool,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let history = if carry_history { Teleport::CarryHistory } else { Teleport::ResetHistory };
        Ok(crowd.teleport_many(ids, cast_slice(many(roots, count, "roots")?), history)?)
    })
}

/// Gives each character an `AfterswingDetail`.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `details` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_details(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    details: *const u32,
) -> AfterswingStatus {
    let level = |&detail: &u32| numbered(&Detail::ALL, detail, "detail");
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let levels = many(details, count, "details")?.iter().map(level);
        Ok(crowd.set_details(ids, &levels.collect::<Outcome<Vec<_>>>()?)?)
    })
}
