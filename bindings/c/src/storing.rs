//! Snapshots and recordings.

use std::ffi::c_char;

use afterswing::Recorder;

use crate::AfterswingCrowd;
use crate::boundary::{
    AfterswingStatus, Failure, Out, Outcome, bad_argument, guard, many, one, one_mut, text,
};

fn not_recording() -> Failure {
    bad_argument("the crowd is not being recorded".to_owned())
}

fn check_not_recording(crowd: &AfterswingCrowd) -> Outcome {
    match crowd.recorder {
        Some(_) => Err(bad_argument("the crowd is being recorded; finish that first".to_owned())),
        None => Ok(()),
    }
}

/// Points at the whole crowd as bytes. They are valid until this call is repeated.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `bytes` and `size` must have room
/// for their results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_snapshot(
    crowd: *mut AfterswingCrowd,
    bytes: *mut *const u8,
    size: *mut usize,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for room for the results.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, pool, lent, .. } = one_mut(crowd, "crowd")?;
        let bytes = Out::new(bytes, 1, "bytes")?;
        let size = Out::new(size, 1, "size")?;
        lent.snapshot = pool.threads()?.install(|| crowd.snapshot());
        bytes.fill([lent.snapshot.as_ptr()]);
        size.fill([lent.snapshot.len()]);
        Ok(())
    })
}

/// Goes back to a snapshot of a crowd with the same files, capacity and config. There is then no
/// frame until the next step. A crowd that is being recorded refuses.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `bytes` must have `size` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_restore(
    crowd: *mut AfterswingCrowd,
    size: usize,
    bytes: *const u8,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd and the bytes.
    guard(|| unsafe {
        let whole = one_mut(crowd, "crowd")?;
        check_not_recording(whole)?;
        let AfterswingCrowd { crowd, pool, .. } = whole;
        let bytes = many(bytes, size, "bytes")?;
        Ok(pool.threads()?.install(|| crowd.restore(bytes))?)
    })
}

/// Records every step from the next on into a folder. With `steps` above 0, it first checks that
/// the disk has room for so many.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `folder` must end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_start_recorder(
    crowd: *mut AfterswingCrowd,
    folder: *const c_char,
    steps: u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd and the string.
    guard(|| unsafe {
        let whole = one_mut(crowd, "crowd")?;
        check_not_recording(whole)?;
        let folder = text(folder, "folder")?;
        if steps > 0 {
            Recorder::check_room(folder, &whole.crowd, steps)?;
        }
        whole.recorder = Some(Recorder::create(folder, &whole.crowd)?);
        Ok(())
    })
}

/// Adds agents.csv to the recording, which gives the name that stands behind each id.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `agents` and `names` must each have
/// `count` entries, and each name must end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_name_agents(
    crowd: *const AfterswingCrowd,
    count: usize,
    agents: *const u64,
    names: *const *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, the arrays and the strings.
    guard(|| unsafe {
        let recorder = one(crowd, "crowd")?.recorder.as_ref().ok_or_else(not_recording)?;
        let names = many(names, count, "names")?.iter().map(|&name| text(name, "a name"));
        let names = names.collect::<Outcome<Vec<_>>>()?;
        Ok(recorder
            .name_agents(names.into_iter().zip(many(agents, count, "agents")?.iter().copied()))?)
    })
}

/// Marks the recording complete, and puts it in the place of any earlier one. Recording stops even
/// if this fails.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_finish_recorder(
    crowd: *mut AfterswingCrowd,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd.
    guard(|| unsafe {
        Ok(one_mut(crowd, "crowd")?.recorder.take().ok_or_else(not_recording)?.finish()?)
    })
}

/// Removes what has been recorded. Any earlier recording stays as it was. Recording stops even if
/// this fails.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_discard_recorder(
    crowd: *mut AfterswingCrowd,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd.
    guard(|| unsafe {
        Ok(one_mut(crowd, "crowd")?.recorder.take().ok_or_else(not_recording)?.discard()?)
    })
}
