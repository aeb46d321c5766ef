//! Making a crowd, stepping it and reading it.

use std::ffi::c_char;
use std::ptr::null;

use afterswing::settings::Config;
use afterswing::{Asset, Crowd, ImportOptions, scene};

use crate::boundary::{
    AfterswingStatus, Failure, Out, Outcome, bad_argument, free, guard, many, one, one_mut, text,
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
    /// The most characters that it holds.
    pub capacity: usize,
    /// Animation files, of which the first gives the skeleton. With none, the standard scene's creature.
    pub files: *const *const c_char,
    /// How many those are.
    pub file_count: usize,
    /// A TOML config's path. With no config, chains and regions are guessed from the joints' names.
    pub config_path: *const c_char,
    /// Or its text.
    pub config_text: *const c_char,
    /// The files' unit: m, dm, cm, mm, in, cmu or a number of metres. Null reads or detects it.
    pub unit: *const c_char,
    /// Their up axis: y or z. Null reads or detects it.
    pub up: *const c_char,
    /// The threads that it steps on. 0 means one per core.
    pub threads: usize,
}

/// What `afterswing_crowd_advance` did.
#[repr(C)]
pub struct AfterswingAdvance {
    /// Fixed steps run.
    pub steps: u32,
    /// The share of a step that has passed since the last, for a renderer to blend by.
    pub alpha: f64,
    /// The time that was dropped, because catching up would have taken too many steps.
    pub dropped_seconds: f64,
}

unsafe fn build(options: &AfterswingCrowdOptions) -> Outcome<AfterswingCrowd> {
    let optional = |pointer: *const c_char, name| {
        (!pointer.is_null()).then(|| unsafe { text(pointer, name) }).transpose()
    };
    let files = unsafe { many(options.files, options.file_count, "files") }?
        .iter()
        .map(|&file| unsafe { text(file, "a file") });
    let (files, mut import) = (files.collect::<Outcome<Vec<_>>>()?, ImportOptions::default());
    import.unit = optional(options.unit, "unit")?.map(str::parse).transpose()?;
    import.up = optional(options.up, "up")?.map(str::parse).transpose()?;
    let asset = (!files.is_empty()).then(|| Asset::load_all(&files, None, &import)).transpose()?;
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

/// Makes an empty crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_new(
    options: *const AfterswingCrowdOptions,
    crowd: *mut *mut AfterswingCrowd,
) -> AfterswingStatus {
    guard(|| unsafe {
        let out = Out::new(crowd, 1, "crowd")?;
        out.fill([Box::into_raw(Box::new(build(one(options, "options")?)?))]);
        Ok(())
    })
}

/// Ends its threads, closes its feed and frees it. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_free(crowd: *mut AfterswingCrowd) {
    unsafe { free(crowd) }
}

/// Entry `index` of an `AfterswingNames` list, or null past its end. It lives as long as the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_name(
    crowd: *const AfterswingCrowd,
    list: u32,
    index: usize,
) -> *const c_char {
    unsafe { one(crowd, "crowd") }.map_or(null(), |it| it.names.get(list, index))
}

/// For each joint of a frame, its parent's index or -1. It lives as long as the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_parents(crowd: *const AfterswingCrowd) -> *const i32 {
    unsafe { one(crowd, "crowd") }.map_or(null(), |it| it.names.parents.as_ptr())
}

/// Runs one fixed step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_step(crowd: *mut AfterswingCrowd) -> AfterswingStatus {
    guard(|| unsafe {
        let AfterswingCrowd { crowd, pool, .. } = one_mut(crowd, "crowd")?;
        pool.threads.install(|| crowd.step());
        Ok(())
    })
}

/// Lets `seconds` pass, and runs the fixed steps that are due. `done` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_advance(
    crowd: *mut AfterswingCrowd,
    seconds: f64,
    done: *mut AfterswingAdvance,
) -> AfterswingStatus {
    guard(|| unsafe {
        let AfterswingCrowd { crowd, pool, .. } = one_mut(crowd, "crowd")?;
        let out = Out::new(done, usize::from(!done.is_null()), "done")?;
        let it = pool.threads.install(|| crowd.advance(seconds))?;
        out.fill([AfterswingAdvance {
            steps: it.steps,
            alpha: it.alpha,
            dropped_seconds: it.dropped_seconds,
        }]);
        Ok(())
    })
}

/// Points at the latest frame, with no copy. It is valid until the next call that changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_frame(
    crowd: *const AfterswingCrowd,
    frame: *mut AfterswingFrame,
) -> AfterswingStatus {
    guard(|| unsafe {
        let (crowd, out) = (&one(crowd, "crowd")?.crowd, Out::new(frame, 1, "frame")?);
        let frame = crowd
            .frame()
            .ok_or_else(|| Failure(AfterswingStatus::NoFrame, "no step has run".to_owned()))?;
        out.fill([AfterswingFrame::of(&frame, crowd.events(), crowd.events_dropped())]);
        Ok(())
    })
}

/// Writes frames into a feed from the next step on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_publish_to_feed(
    crowd: *mut AfterswingCrowd,
    path: *const c_char,
) -> AfterswingStatus {
    guard(|| unsafe { Ok(one_mut(crowd, "crowd")?.crowd.publish_to_feed(text(path, "path")?)?) })
}
