//! Controlling orientation warping, and reading its angles.

use std::ffi::c_char;

use afterswing::settings::Config;

use crate::AfterswingCrowd;
use crate::boundary::{
    AfterswingStatus, Out, bad_argument, guard, many, many_or_none, one_mut, text,
};
use crate::control::{crowd_and_ids, crowd_and_ids_to_read};

/// A character's warp after the latest step.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingWarp {
    /// The smoothed yaw, in degrees from +Z toward +X.
    pub applied: f32,
    /// The yaw that the smoothed one follows, in degrees.
    pub target: f32,
    /// Whether the pose shows the yaw.
    pub enabled: bool,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

/// Replaces the config's `[warp]` by that of `toml`, which has no other table. Each character keeps
/// its angle.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `toml` must end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_configure_warp(
    crowd: *mut AfterswingCrowd,
    toml: *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd and the string.
    guard(|| unsafe {
        let mut config = Config::from_toml(text(toml, "toml")?)?;
        let warp = std::mem::take(&mut config.warp);
        if config != Config::from_toml("")? {
            return Err(bad_argument(
                "only [warp] can be changed in a crowd that exists".to_owned(),
            ));
        }
        Ok(one_mut(crowd, "crowd")?.crowd.configure_warp(&warp)?)
    })
}

/// Says whether each character's pose is warped. Its angle is tracked regardless.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `enabled` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_warps_enabled(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    enabled: *const bool,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_warps_enabled(ids, many(enabled, count, "enabled")?)?)
    })
}

/// Clears characters' smoothed yaw.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_reset_warps(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.reset_warps(ids)?)
    })
}

/// Gives each warp the wanted velocity and then the pose's own, in m/s and model axes. Null
/// `velocities` goes back to the root's and the clip's.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `velocities` six numbers for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_warp_velocities(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    velocities: *const f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let velocities = many_or_none(velocities, count, "velocities")?;
        Ok(crowd.set_warp_velocities_of_many(ids, &velocities)?)
    })
}

/// Writes each character's warp.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `warps` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_warps(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    warps: *mut AfterswingWarp,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(warps, count, "warps")?.fill_for(ids, |id| {
            let warp = crowd.warp(id)?;
            Ok(AfterswingWarp {
                applied: warp.applied,
                target: warp.target,
                enabled: warp.enabled,
                reserved: [0; 2],
            })
        })
    })
}
