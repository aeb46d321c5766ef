//! Letting time pass.

use std::ffi::c_void;

use afterswing::{Crowd, Move, Recorder};

use crate::AfterswingCrowd;
use crate::boundary::{AfterswingStatus, Out, User, guard, one_mut};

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

/// Where one step would take a character, in world space and metres.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingMove {
    /// The character that moves.
    pub id: u64,
    /// The root's position before the step.
    pub from: [f64; 3],
    /// The proposed velocity, in m/s.
    pub velocity: [f64; 3],
    /// The position that the velocity leads to. Change it to where the root really ends up. If it
    /// is left not finite, the character stays where it is.
    pub to: [f64; 3],
}

/// The caller's own collision, which may change the `to` of each move. It
/// may run on one of the crowd's threads, and must neither throw nor call this library on the crowd.
pub type AfterswingCollide =
    Option<unsafe extern "C" fn(user: *mut c_void, count: usize, moves: *mut AfterswingMove)>;

/// A callback as the engine takes it. A null one changes nothing.
///
/// # Safety
///
/// `collide` must be safe to call with `user`, for as long as the result is used.
pub(crate) unsafe fn collision(
    collide: AfterswingCollide,
    user: *mut c_void,
) -> impl FnMut(&mut [Move]) + Send {
    let user = User(user);
    let mut shown = Vec::new();
    move |moves| {
        let Some(collide) = collide else { return };
        shown.clear();
        shown.extend(moves.iter().map(|it| AfterswingMove {
            id: it.id.to_bits(),
            from: it.from,
            velocity: it.velocity,
            to: it.to,
        }));
        // SAFETY: the array has that many entries, and the caller vouches for the callback.
        unsafe { collide(user.pointer(), shown.len(), shown.as_mut_ptr()) };
        for (real, shown) in moves.iter_mut().zip(&shown) {
            real.id = afterswing::CharacterId::from_bits(shown.id);
            real.to = shown.to;
        }
    }
}

fn record(recorder: &mut Option<Recorder>, crowd: &Crowd) -> afterswing::Result<()> {
    recorder.as_mut().map_or(Ok(()), |recorder| recorder.record(crowd))
}

/// Runs one fixed step. If its recorder fails, the step has still run.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_step(crowd: *mut AfterswingCrowd) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, pool, recorder, .. } = one_mut(crowd, "crowd")?;
        pool.threads()?.install(|| crowd.step());
        Ok(record(recorder, crowd)?)
    })
}

/// Lets `seconds` pass, and runs the fixed steps that are due. `done` may be null. If its recorder
/// fails, the steps after that one stay due.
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
    // SAFETY: the caller makes the same promises, and there is no callback.
    unsafe { afterswing_crowd_advance_against(crowd, seconds, None, std::ptr::null_mut(), done) }
}

/// Advances, and shows `collide` every proposed move before each step's poses. The ground comes
/// after it. `collide` and `user` may be null.
///
/// # Safety
///
/// As for `afterswing_crowd_advance`, and `collide` must be safe to call with `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_advance_against(
    crowd: *mut AfterswingCrowd,
    seconds: f64,
    collide: AfterswingCollide,
    user: *mut c_void,
    done: *mut AfterswingAdvance,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, the callback, and `done` unless it is null.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, pool, recorder, .. } = one_mut(crowd, "crowd")?;
        let out = Out::optional(done, 1, "done")?;
        let collide = collide.map(|collide| collision(Some(collide), user));
        let after_step = |crowd: &Crowd| record(recorder, crowd);
        let it = pool.threads()?.install(|| match collide {
            Some(collide) => crowd.advance_against(seconds, collide, after_step),
            None => crowd.advance_with(seconds, after_step),
        })?;
        out.fill([AfterswingAdvance {
            steps: it.steps,
            alpha: it.alpha,
            dropped_seconds: it.dropped_seconds,
            reserved: [0; 2],
        }]);
        Ok(())
    })
}
