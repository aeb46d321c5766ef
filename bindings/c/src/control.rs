//! Changing many characters at once.

use afterswing::scene::Director;
use afterswing::{CharacterId, Crowd, Detail, Play, Spawn, Teleport};
use bytemuck::cast_slice;

use crate::boundary::{AfterswingStatus, Out, Outcome, bad_argument, guard, many, one_mut};
use crate::{AfterswingCrowd, AfterswingRoot, AfterswingTransform};

/// A clip to play, and how.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingPlay {
    /// An index into the names of clips.
    pub clip: u32,
    /// Not 0 to hold the last frame instead of looping.
    pub once: u32,
    /// The seconds into the clip to start at.
    pub time: f64,
    /// 1 is the clip's own pace.
    pub speed: f64,
    /// The seconds to crossfade from what was playing.
    pub fade: f64,
}

/// A new character.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingSpawn {
    /// Where it stands.
    pub root: AfterswingRoot,
    /// What it plays.
    pub play: AfterswingPlay,
    /// 1 is the skeleton's own size.
    pub scale: f32,
}

/// How much work a character gets.
#[repr(u32)]
pub enum AfterswingDetail {
    /// Everything that is configured.
    Full = 0,
    /// No secondary motion and no analysis.
    PoseOnly = 1,
    /// Its clip and its root stand still.
    Asleep = 2,
}

impl From<&AfterswingPlay> for Play {
    fn from(given: &AfterswingPlay) -> Self {
        let play = Self::clip(given.clip as usize)
            .from_time(given.time)
            .speed(given.speed)
            .fade(given.fade);
        if given.once == 0 { play } else { play.once() }
    }
}

unsafe fn chosen<'a>(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> Outcome<(&'a mut Crowd, &'a [CharacterId])> {
    unsafe { Ok((&mut one_mut(crowd, "crowd")?.crowd, cast_slice(many(ids, count, "ids")?))) }
}

/// The row of every frame that a character keeps for life.
#[unsafe(no_mangle)]
pub extern "C" fn afterswing_row(id: u64) -> usize {
    CharacterId::from_bits(id).row()
}

/// Adds characters, and writes their ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_spawn(
    crowd: *mut AfterswingCrowd,
    count: usize,
    spawns: *const AfterswingSpawn,
    ids: *mut u64,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, out) = (&mut one_mut(crowd, "crowd")?.crowd, Out::new(ids, count, "ids")?);
        let spawn = |it: &AfterswingSpawn| {
            Spawn::at(bytemuck::cast(it.root)).scale(it.scale).playing((&it.play).into())
        };
        let spawned =
            crowd.spawn_many(&Vec::from_iter(many(spawns, count, "spawns")?.iter().map(spawn)))?;
        out.fill(spawned.into_iter().map(CharacterId::to_bits));
        Ok(())
    })
}

/// Fills the crowd on a grid, as `afterswing run FILE` does. The next frame has the ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_populate(
    crowd: *mut AfterswingCrowd,
    seed: u64,
) -> AfterswingStatus {
    guard(|| unsafe { Ok(Director::plain(seed).populate(&mut one_mut(crowd, "crowd")?.crowd)?) })
}

/// Removes characters. Their ids are stale from then on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_despawn(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        Ok(crowd.despawn_many(ids)?)
    })
}

/// Starts a clip on each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_play(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    plays: *const AfterswingPlay,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        Ok(crowd
            .play_many(ids, &Vec::from_iter(many(plays, count, "plays")?.iter().map(Play::from)))?)
    })
}

/// Says where roots are at the end of the next frame. Clips no longer move them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_roots(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    roots: *const AfterswingRoot,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        Ok(crowd.set_roots(ids, cast_slice(many(roots, count, "roots")?))?)
    })
}

/// Gives each a velocity of three numbers in m/s, in place of its clip's travel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_velocities(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    velocities: *const f64,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        Ok(crowd.set_velocities(ids, cast_slice(many(velocities, 3 * count, "velocities")?))?)
    })
}

/// Turns each toward a heading, in degrees from +Z toward +X.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_headings(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    headings: *const f64,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        Ok(crowd.set_headings(ids, cast_slice(many(headings, count, "headings")?))?)
    })
}

/// Lets clips move the roots again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_release_roots(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        Ok(crowd.release_roots(ids)?)
    })
}

/// Changes the pace of the clips that are playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_speeds(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    speeds: *const f64,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        Ok(crowd.set_speeds(ids, cast_slice(many(speeds, count, "speeds")?))?)
    })
}

/// Changes characters' sizes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_scales(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    scales: *const f32,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        Ok(crowd.set_scales(ids, cast_slice(many(scales, count, "scales")?))?)
    })
}

/// Pushes parent-relative poses for the next frame, in place of clips. `joints` must be all of the
/// skeleton's, and `poses` has that many for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_local_poses(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    joints: usize,
    poses: *const AfterswingTransform,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        Ok(crowd.set_local_poses(
            ids,
            cast_slice(many(poses, count.saturating_mul(joints), "poses")?),
        )?)
    })
}

/// Puts characters elsewhere at once. Secondary motion restarts, unless it is carried.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_teleport(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    roots: *const AfterswingRoot,
    carry_history: bool,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        let history = if carry_history { Teleport::CarryHistory } else { Teleport::ResetHistory };
        Ok(crowd.teleport_many(ids, cast_slice(many(roots, count, "roots")?), history)?)
    })
}

/// Gives all of them one `AfterswingDetail`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_detail(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    detail: u32,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, ids) = chosen(crowd, count, ids)?;
        let level = [Detail::Full, Detail::PoseOnly, Detail::Asleep].get(detail as usize).copied();
        let level = level.ok_or_else(|| bad_argument(format!("there is no detail {detail}")))?;
        Ok(crowd.set_details(ids, &vec![level; count])?)
    })
}
