//! Movement states, and the two kinds of client. Times are the server's step counts.

use std::ffi::c_void;

use afterswing::{CharacterId, MovementState, Owner, Proxy};

use crate::boundary::{AfterswingStatus, Out, free, guard, many, one, one_mut};
use crate::stepping::collision;
use crate::{AfterswingCollide, AfterswingCrowd, AfterswingRoot};

/// Shows a character that a server controls.
pub struct AfterswingProxy(Proxy);

/// Predicts a character that this client controls, and takes the server's corrections.
pub struct AfterswingOwner(Owner);

/// Points at a character's movement state, for a proxy or an owner in a crowd with the same files,
/// config and ground. It is valid until this call is repeated.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `bytes` and `size` must have room
/// for their results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_export_movement(
    crowd: *mut AfterswingCrowd,
    id: u64,
    bytes: *mut *const u8,
    size: *mut usize,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for room for the results.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, lent, .. } = one_mut(crowd, "crowd")?;
        let bytes = Out::new(bytes, 1, "bytes")?;
        let size = Out::new(size, 1, "size")?;
        lent.movement = crowd.export_movement(CharacterId::from_bits(id))?.to_bytes();
        bytes.fill([lent.movement.as_ptr()]);
        size.fill([lent.movement.len()]);
        Ok(())
    })
}

/// Writes how many steps a movement state's crowd had run, and its root. Either pointer may be
/// null.
///
/// # Safety
///
/// `bytes` must have `size` entries. `step` and `root` must each be null or have room for the
/// result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_movement_state_read(
    size: usize,
    bytes: *const u8,
    step: *mut u64,
    root: *mut AfterswingRoot,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the bytes, and for room for the results.
    guard(|| unsafe {
        let step = Out::optional(step, 1, "step")?;
        let root = Out::optional(root, 1, "root")?;
        let state = MovementState::from_bytes(many(bytes, size, "bytes")?)?;
        step.fill([state.step()]);
        root.fill([bytemuck::cast(state.root())]);
        Ok(())
    })
}

/// Makes a proxy for a character of the client's own crowd, and writes its pointer to `proxy`.
///
/// # Safety
///
/// `proxy` must have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_proxy_new(
    id: u64,
    proxy: *mut *mut AfterswingProxy,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for room for the result.
    guard(|| unsafe {
        Out::new(proxy, 1, "proxy")?
            .hand_over(AfterswingProxy(Proxy::new(CharacterId::from_bits(id))));
        Ok(())
    })
}

/// Frees a proxy. Null is allowed.
///
/// # Safety
///
/// `proxy` must be null, or a live proxy that no other thread is using. Afterwards it may not be
/// used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_proxy_free(proxy: *mut AfterswingProxy) {
    // SAFETY: a live proxy is a box from this library, and the caller gives it up.
    unsafe { free(proxy) }
}

/// Makes an owner for a character of the client's own crowd, and writes its pointer to `owner`.
///
/// # Safety
///
/// `owner` must have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_owner_new(
    id: u64,
    owner: *mut *mut AfterswingOwner,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for room for the result.
    guard(|| unsafe {
        Out::new(owner, 1, "owner")?
            .hand_over(AfterswingOwner(Owner::new(CharacterId::from_bits(id))));
        Ok(())
    })
}

/// Frees an owner. Null is allowed.
///
/// # Safety
///
/// `owner` must be null, or a live owner that no other thread is using. Afterwards it may not be
/// used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_owner_free(owner: *mut AfterswingOwner) {
    // SAFETY: a live owner is a box from this library, and the caller gives it up.
    unsafe { free(owner) }
}

/// Buffers a movement state. They may come in any order, twice or not at all.
///
/// # Safety
///
/// `proxy` and `crowd` must be live, and no other thread may be using them. `bytes` must have
/// `size` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_proxy_receive(
    proxy: *mut AfterswingProxy,
    crowd: *const AfterswingCrowd,
    size: usize,
    bytes: *const u8,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the proxy, the crowd and the bytes.
    guard(|| unsafe {
        let state = MovementState::from_bytes(many(bytes, size, "bytes")?)?;
        Ok(one_mut(proxy, "proxy")?.0.receive(&one(crowd, "crowd")?.crowd, state)?)
    })
}

/// Goes back to the newest state that is not after the server's step `now`, and replays from there.
/// Call it before a step. `collide` and `user` may be null.
///
/// # Safety
///
/// `proxy` and `crowd` must be live, and no other thread may be using them. `collide` must be safe
/// to call with `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_proxy_update(
    proxy: *mut AfterswingProxy,
    crowd: *mut AfterswingCrowd,
    now: u64,
    collide: AfterswingCollide,
    user: *mut c_void,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the proxy, the crowd and the callback.
    guard(|| unsafe {
        let crowd = &mut one_mut(crowd, "crowd")?.crowd;
        Ok(one_mut(proxy, "proxy")?.0.update(crowd, now, collision(collide, user))?)
    })
}

/// Begins an input, which the server should repeat when it has run `now` steps. Change the
/// character, and call `afterswing_owner_end_input` before the next step.
///
/// # Safety
///
/// `owner` and `crowd` must be live, and no other thread may be using them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_owner_begin_input(
    owner: *mut AfterswingOwner,
    crowd: *const AfterswingCrowd,
    now: u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the owner and the crowd.
    guard(|| unsafe {
        Ok(one_mut(owner, "owner")?.0.begin_input(&one(crowd, "crowd")?.crowd, now)?)
    })
}

/// Saves what the input did to the character's velocity, heading, clip, montage, sources and root.
///
/// # Safety
///
/// `owner` and `crowd` must be live, and no other thread may be using them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_owner_end_input(
    owner: *mut AfterswingOwner,
    crowd: *const AfterswingCrowd,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the owner and the crowd.
    guard(|| unsafe { Ok(one_mut(owner, "owner")?.0.end_input(&one(crowd, "crowd")?.crowd)?) })
}

/// Replays the saved inputs from the server's state to `now`, and takes the result if it is too far
/// off. `corrected` says whether it was. It, `collide` and `user` may be null.
///
/// # Safety
///
/// `owner` and `crowd` must be live, and no other thread may be using them. `bytes` must have
/// `size` entries, `collide` must be safe to call with `user`, and `corrected` must be null or have
/// room for the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_owner_correct(
    owner: *mut AfterswingOwner,
    crowd: *mut AfterswingCrowd,
    size: usize,
    bytes: *const u8,
    now: u64,
    collide: AfterswingCollide,
    user: *mut c_void,
    corrected: *mut bool,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the owner, the crowd, the bytes, the callback and the result.
    guard(|| unsafe {
        let out = Out::optional(corrected, 1, "corrected")?;
        let state = MovementState::from_bytes(many(bytes, size, "bytes")?)?;
        let crowd = &mut one_mut(crowd, "crowd")?.crowd;
        out.fill([one_mut(owner, "owner")?.0.correct(
            crowd,
            &state,
            now,
            collision(collide, user),
        )?]);
        Ok(())
    })
}
