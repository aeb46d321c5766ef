//! Making a crowd, stepping it and reading it.

use std::ffi::c_char;
use std::path::Path;
use std::ptr::null;

use afterswing::settings::Config;
use afterswing::{Asset, Clip, Crowd, ImportOptions, scene};

use crate::boundary::{
    AfterswingStatus, Failure, Out, Outcome, bad_argument, check_reserved, free, guard, many, one,
    one_mut, text,
};
use crate::frame::{AfterswingFrame, Names};
use crate::pool::Pool;

/// Characters that share a skeleton, its clips and a config.
pub struct AfterswingCrowd {
    pub(crate) crowd: Crowd,
    pool: Pool,
    names: Names,
}

/// What a crowd is made from. All but `capacity` may be left zero.
#[repr(C)]
pub struct AfterswingCrowdOptions {
    /// The most characters that the crowd holds.
    pub capacity: usize,
    /// Animation files, of which the first gives the skeleton. With none, the standard scene's creature.
    pub files: *const *const c_char,
    /// The number of entries in `files`.
    pub file_count: usize,
    /// A TOML config's path. With no config, chains and regions are guessed from the joints' names,
    /// and a VRM file's own springs replace the chains.
    pub config_path: *const c_char,
    /// A TOML config's text, in place of `config_path`.
    pub config_text: *const c_char,
    /// The files' unit: m, dm, cm, mm, in, cmu or a number of metres. Null reads or detects it.
    pub unit: *const c_char,
    /// The files' up axis: y or z. Null reads or detects it.
    pub up: *const c_char,
    /// The axis that the files' rest pose faces along, such as z or -y. Null detects it.
    pub forward: *const c_char,
    /// The files' frames per second. 0 reads it.
    pub fps: f64,
    /// A file that gives the skeleton, in place of the first.
    pub skeleton: *const c_char,
    /// How many threads the crowd steps on. 0 means one per core.
    pub threads: usize,
    /// Must be zero.
    pub reserved: [u64; 8],
}

/// What `afterswing_crowd_advance` did.
#[repr(C)]
pub struct AfterswingAdvance {
    /// How many fixed steps ran.
    pub steps: u32,
    /// The share of a step that has passed since the last, for a renderer to blend by.
    pub alpha: f64,
    /// The seconds that were dropped, because catching up would have taken too many steps.
    pub dropped_seconds: f64,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

/// Loads the files and the config that `options` name, and makes their crowd.
///
/// # Safety
///
/// Each string in `options` must be null or end in NUL, and `files` must have `file_count` of them.
unsafe fn build(options: &AfterswingCrowdOptions) -> Outcome<AfterswingCrowd> {
    check_reserved(&options.reserved, "the options")?;
    let optional = |pointer: *const c_char, name| {
        if pointer.is_null() {
            return Ok(None);
        }
        // SAFETY: this is given only the options' strings, for which the caller vouches.
        unsafe { text(pointer, name) }.map(Some)
    };
    let mut files = Vec::new();
    // SAFETY: the caller vouches for the length of the list.
    for &file in unsafe { many(options.files, options.file_count, "files") }? {
        // SAFETY: the caller vouches for each string of the list.
        files.push(unsafe { text(file, "a file") }?);
    }
    let mut import = ImportOptions::default();
    import.unit = optional(options.unit, "unit")?.map(str::parse).transpose()?;
    import.up = optional(options.up, "up")?.map(str::parse).transpose()?;
    import.forward = optional(options.forward, "forward")?.map(str::parse).transpose()?;
    import.fps = Some(options.fps).filter(|&fps| fps != 0.0);
    let skeleton = optional(options.skeleton, "skeleton")?.map(Path::new);
    let has_files = !files.is_empty() || skeleton.is_some();
    if !has_files && import != ImportOptions::default() {
        return Err(bad_argument("unit, up, forward and fps need a file".to_owned()));
    }
    let asset = has_files.then(|| Asset::load_all(&files, skeleton, &import)).transpose()?;
    let rig = asset.as_ref().map_or_else(|| Ok(scene::standard_rig()), Asset::rig)?;
    let config = match (
        optional(options.config_path, "config_path")?,
        optional(options.config_text, "config_text")?,
    ) {
        (Some(_), Some(_)) => {
            return Err(bad_argument("give config_path or config_text, not both".to_owned()));
        }
        (Some(path), None) => Config::load(path)?,
        (None, Some(toml)) => Config::from_toml(toml)?,
        (None, None) if asset.is_some() => Config::guess(rig.skeleton())?,
        (None, None) => scene::standard_config(),
    };
    let crowd = Crowd::new(&rig, &config, options.capacity)?;
    let clips = Vec::from_iter(rig.clips().iter().map(|clip| clip.name().to_owned()));
    let warnings =
        [asset.as_ref().map_or(&[][..], |it| &it.warnings), rig.warnings(), crowd.warnings()]
            .concat();
    Ok(AfterswingCrowd {
        names: Names::new(crowd.schema(), &clips, &warnings),
        pool: Pool::new(options.threads)?,
        crowd,
    })
}

/// Makes an empty crowd, and writes its pointer to `crowd`.
///
/// # Safety
///
/// Each string in `options` must be null or end in NUL, and `files` must have `file_count` of them.
/// `crowd` must have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_new(
    options: *const AfterswingCrowdOptions,
    crowd: *mut *mut AfterswingCrowd,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the options, their strings and room for the result.
    guard(|| unsafe {
        let out = Out::new(crowd, 1, "crowd")?;
        out.fill([Box::into_raw(Box::new(build(one(options, "options")?)?))]);
        Ok(())
    })
}

/// Ends a crowd's threads, closes its feed and frees it. Null is allowed.
///
/// # Safety
///
/// `crowd` must be null, or a live crowd that no other thread is using. Afterwards, neither it nor
/// any pointer that it gave out may be used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_free(crowd: *mut AfterswingCrowd) {
    // SAFETY: a live crowd is a box from `afterswing_crowd_new`, and the caller gives it up.
    unsafe { free(crowd) }
}

/// Entry `index` of an `AfterswingNames` list, or null past its end. It lives as long as the crowd.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_name(
    crowd: *const AfterswingCrowd,
    list: u32,
    index: usize,
) -> *const c_char {
    // SAFETY: the caller vouches for the crowd.
    unsafe { one(crowd, "crowd") }.map_or(null(), |it| it.names.get(list, index))
}

/// For each joint of a frame, its parent's index or -1. It lives as long as the crowd.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_parents(crowd: *const AfterswingCrowd) -> *const i32 {
    // SAFETY: the caller vouches for the crowd.
    unsafe { one(crowd, "crowd") }.map_or(null(), |it| it.names.parents.as_ptr())
}

/// The joints of the whole skeleton, of which a frame may have only some. 0 for a null crowd.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_skeleton_joints(crowd: *const AfterswingCrowd) -> usize {
    // SAFETY: the caller vouches for the crowd.
    unsafe { one(crowd, "crowd") }.map_or(0, |it| it.crowd.rig().skeleton().joints().len())
}

/// A clip's length in seconds, or -1 if there is no such clip.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_clip_duration(
    crowd: *const AfterswingCrowd,
    clip: u32,
) -> f64 {
    // SAFETY: the caller vouches for the crowd.
    let clips = unsafe { one(crowd, "crowd") }.map_or(&[][..], |it| it.crowd.rig().clips());
    clips.get(clip as usize).map_or(-1.0, Clip::duration)
}

/// Runs one fixed step.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_step(crowd: *mut AfterswingCrowd) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, pool, .. } = one_mut(crowd, "crowd")?;
        pool.threads()?.install(|| crowd.step());
        Ok(())
    })
}

/// Lets `seconds` pass, and runs the fixed steps that are due. `done` may be null.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `done` must be null or have room for
/// the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_advance(
    crowd: *mut AfterswingCrowd,
    seconds: f64,
    done: *mut AfterswingAdvance,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for `done` unless it is null.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, pool, .. } = one_mut(crowd, "crowd")?;
        let out = Out::new(done, usize::from(!done.is_null()), "done")?;
        let it = pool.threads()?.install(|| crowd.advance(seconds))?;
        out.fill([AfterswingAdvance {
            steps: it.steps,
            alpha: it.alpha,
            dropped_seconds: it.dropped_seconds,
            reserved: [0; 2],
        }]);
        Ok(())
    })
}

/// Points at the latest frame, with no copy. It is valid until the next call that changes the crowd.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using, and `frame` must have room for the
/// result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_frame(
    crowd: *const AfterswingCrowd,
    frame: *mut AfterswingFrame,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for room for a frame.
    guard(|| unsafe {
        let crowd = &one(crowd, "crowd")?.crowd;
        let out = Out::new(frame, 1, "frame")?;
        let frame = crowd
            .frame()
            .ok_or_else(|| Failure(AfterswingStatus::NoFrame, "no step has run".to_owned()))?;
        out.fill([AfterswingFrame::of(&frame, crowd.events(), crowd.events_dropped())]);
        Ok(())
    })
}

/// Points at the frame before the latest, which a renderer blends from. It comes with no events,
/// and is valid until the next call that changes the crowd.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using, and `frame` must have room for the
/// result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_previous_frame(
    crowd: *const AfterswingCrowd,
    frame: *mut AfterswingFrame,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for room for a frame.
    guard(|| unsafe {
        let crowd = &one(crowd, "crowd")?.crowd;
        let out = Out::new(frame, 1, "frame")?;
        let none = || Failure(AfterswingStatus::NoFrame, "there is no earlier frame".to_owned());
        out.fill([AfterswingFrame::of(&crowd.previous_frame().ok_or_else(none)?, &[], 0)]);
        Ok(())
    })
}

/// Writes frames into a feed from the next step on.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using, and `path` must end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_publish_to_feed(
    crowd: *mut AfterswingCrowd,
    path: *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd and the string.
    guard(|| unsafe { Ok(one_mut(crowd, "crowd")?.crowd.publish_to_feed(text(path, "path")?)?) })
}
