//! Making a crowd, stepping it and reading it.

use std::ffi::{CString, c_char};
use std::path::Path;
use std::ptr::null;

use afterswing::settings::{Config, RetargetSettings};
use afterswing::{ArrayOptions, Asset, Clip, Crowd, ImportOptions, Recorder, Simd, scene};

use crate::AfterswingPool;
use crate::boundary::{
    AfterswingStatus, Failure, Out, Outcome, bad_argument, c_string, check_reserved, free, guard,
    many, one, one_mut, optional_text, text,
};
use crate::frame::AfterswingFrame;
use crate::names::Names;

/// Characters that share a skeleton, its clips and a config.
pub struct AfterswingCrowd {
    pub(crate) crowd: Crowd,
    pub(crate) pool: AfterswingPool,
    pub(crate) names: Names,
    pub(crate) recorder: Option<Recorder>,
    pub(crate) lent: Lent,
}

/// Results that the caller has pointers into. Each lasts until the call that made it is repeated.
#[derive(Default)]
pub(crate) struct Lent {
    pub snapshot: Vec<u8>,
    pub movement: Vec<u8>,
    pub config: CString,
    pub gait_notes: CString,
    pub gait_warnings: CString,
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
    /// A file that gives the skeleton, in place of the first. The config's `[retarget]` says how
    /// clips are put on it.
    pub skeleton: *const c_char,
    /// How many threads the crowd steps on. 0 means one per core.
    pub threads: usize,
    /// Must be zero.
    pub reserved: [u64; 8],
}

/// Loads the files and the config that `options` name, and makes their crowd.
///
/// # Safety
///
/// Each string in `options` must be null or end in NUL, and `files` must have `file_count` of them.
unsafe fn build(
    options: &AfterswingCrowdOptions,
    mut pool: AfterswingPool,
) -> Outcome<AfterswingCrowd> {
    check_reserved(&options.reserved, "the options")?;
    // SAFETY: this is given only the options' strings, for which the caller vouches.
    let optional = |pointer, name| unsafe { optional_text(pointer, name) };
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
    let stated = match (
        optional(options.config_path, "config_path")?,
        optional(options.config_text, "config_text")?,
    ) {
        (Some(_), Some(_)) => {
            return Err(bad_argument("give config_path or config_text, not both".to_owned()));
        }
        (Some(path), None) => Some(Config::load(path)?),
        (None, Some(toml)) => Some(Config::from_toml(toml)?),
        (None, None) => None,
    };
    let capacity = options.capacity;
    let (crowd, names) = pool.threads()?.install(|| {
        if has_files {
            return from_files(&files, skeleton, &import, stated, capacity);
        }
        let config = stated.unwrap_or_else(scene::standard_config);
        let rig = scene::standard_rig();
        let crowd = Crowd::new(&rig, &config, capacity)?;
        let names = Names::of_crowd(&crowd, &[rig.warnings(), crowd.warnings()].concat(), &[]);
        Ok((crowd, names))
    })?;
    Ok(AfterswingCrowd { crowd, pool, names, recorder: None, lent: Lent::default() })
}

fn from_files(
    files: &[&str],
    skeleton: Option<&Path>,
    import: &ImportOptions,
    stated: Option<Config>,
    capacity: usize,
) -> afterswing::Result<(Crowd, Names)> {
    let retarget = stated.as_ref().map_or_else(RetargetSettings::default, |it| it.retarget.clone());
    let arrays = ArrayOptions::default();
    let (asset, maps) = Asset::load_all_retargeted(files, skeleton, import, &arrays, &retarget)?;
    let rig = asset.rig()?;
    let config = stated.map_or_else(|| Config::guess(rig.skeleton()), Ok)?;
    let crowd = Crowd::new(&rig, &config, capacity)?;
    let warnings = [&asset.warnings[..], rig.warnings(), crowd.warnings()].concat();
    let names = Names::of_crowd(&crowd, &warnings, &maps);
    Ok((crowd, names))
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
        let options = one(options, "options")?;
        out.hand_over(build(options, AfterswingPool::new(options.threads)?)?);
        Ok(())
    })
}

/// Makes an empty crowd that works on a pool's threads, and starts none of its own.
/// `options->threads` must be 0.
///
/// # Safety
///
/// As for `afterswing_crowd_new`, and `pool` must be a live pool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_new_in_pool(
    options: *const AfterswingCrowdOptions,
    pool: *const AfterswingPool,
    crowd: *mut *mut AfterswingCrowd,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the options, their strings, the pool and room for the result.
    guard(|| unsafe {
        let out = Out::new(crowd, 1, "crowd")?;
        let options = one(options, "options")?;
        if options.threads != 0 {
            return Err(bad_argument("a crowd in a pool takes no count of threads".to_owned()));
        }
        out.hand_over(build(options, one(pool, "pool")?.clone())?);
        Ok(())
    })
}

/// Ends a crowd's own threads, closes its feed and frees it. A recording that has not been finished
/// stays unfinished. Null is allowed.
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

/// Points at every setting of the crowd, as TOML. It is valid until this call is repeated.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `toml` must have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_config(
    crowd: *mut AfterswingCrowd,
    toml: *mut *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for room for the result.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, lent, .. } = one_mut(crowd, "crowd")?;
        let out = Out::new(toml, 1, "toml")?;
        lent.config = c_string(&crowd.config().to_toml());
        out.fill([lent.config.as_ptr()]);
        Ok(())
    })
}

/// Switches the instruction set to avx512, avx2 or portable, which changes speed and never results.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `name` must end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_simd(
    crowd: *mut AfterswingCrowd,
    name: *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd and the string.
    guard(|| unsafe {
        let name = text(name, "name")?;
        let simd = Simd::available().find(|simd| simd.name() == name);
        let simd = simd.ok_or_else(|| bad_argument(format!("this CPU cannot run {name:?}")))?;
        Ok(one_mut(crowd, "crowd")?.crowd.set_simd(simd)?)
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
