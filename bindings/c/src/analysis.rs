//! Signals, responses, marks and phases.

use afterswing::{ActionMark, Phase};

use crate::AfterswingCrowd;
use crate::boundary::{AfterswingStatus, Out, guard, many, many_of, many_or_none, numbered};
use crate::control::{crowd_and_ids, crowd_and_ids_to_read};

/// Where a region is in its cycle, after the latest step.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingPhase {
    /// The region's `AfterswingStage`.
    pub stage: u32,
    /// How far through the stage the region is, 0 to 1.
    pub progress: f32,
    /// How pronounced the stage is, 0 to 1.
    pub strength: f32,
    /// The action's direction in world axes: a unit vector, or zero.
    pub action_axis: [f32; 3],
    /// How many cycles have begun since the character last came to full detail.
    pub cycle: u32,
    /// Whether the region is in a cycle and leads its action group, or has none.
    pub dominant: bool,
    /// Whether the stage comes from authored timing, and not from detection.
    pub authored: bool,
    /// How hard the region moves, 0 to 1.
    pub action_energy: f32,
    /// How hard the region accelerates, 0 to 1.
    pub preparation_energy: f32,
    /// The smoothed change of action energy, per second.
    pub trend: f32,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

impl AfterswingPhase {
    fn of(phase: Phase) -> Self {
        Self {
            stage: phase.stage as u32,
            progress: phase.progress,
            strength: phase.strength,
            action_axis: phase.action_axis,
            cycle: phase.cycle,
            dominant: phase.dominant,
            authored: phase.authored,
            action_energy: phase.action_energy,
            preparation_energy: phase.preparation_energy,
            trend: phase.trend,
            reserved: [0; 2],
        }
    }
}

/// Sends a custom signal for the next step. A magnitude is 0 to 1. A direction, which may be zero,
/// goes into the event.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `magnitudes` must each
/// have `count` entries, and `directions` three numbers for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_send_signals(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    signal: u32,
    magnitudes: *const f32,
    directions: *const f32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let magnitudes = many(magnitudes, count, "magnitudes")?;
        let directions = many_of(directions, count, "directions")?;
        Ok(crowd.send_signals(ids, signal as usize, magnitudes, directions)?)
    })
}

/// Holds a custom signal at each magnitude, until it is held at 0.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `magnitudes` must each
/// have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_hold_signals(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    signal: u32,
    magnitudes: *const f32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.hold_signals(ids, signal as usize, many(magnitudes, count, "magnitudes")?)?)
    })
}

/// Says how many metres each character is above the ground. Null `metres` goes back to their feet.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `metres` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_ground_distances(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    metres: *const f32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_ground_distances(ids, &many_or_none(metres, count, "metres")?)?)
    })
}

/// Says that characters have run into something, which briefly silences their locomotion signals.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_report_collisions(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.report_collisions(ids)?)
    })
}

/// Gives characters an `AfterswingActionMark` for the next step's stage analysis.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_mark_actions(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    mark: u32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.mark_actions(ids, numbered(ActionMark::ALL, mark, "mark")?)?)
    })
}

/// Times a region from the caller's own curve. A value is the stage's number plus its progress, and
/// a strength is 0 to 1. Null `values` hands the region back.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids`, `values` and `strengths` must
/// each have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_authored_stages(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    region: u32,
    values: *const f64,
    strengths: *const f32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let values = many_or_none(values, count, "values")?;
        let strengths = many(strengths, count, "strengths")?;
        Ok(crowd.set_authored_stages(ids, region as usize, &values, strengths)?)
    })
}

/// Writes a region's stage and energies for each character.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `phases` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_phases(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    region: u32,
    phases: *mut AfterswingPhase,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        let out = Out::new(phases, count, "phases")?;
        out.fill(crowd.phases(ids, region as usize)?.into_iter().map(AfterswingPhase::of));
        Ok(())
    })
}

/// Holds a module's response weight, 0 to 1, until it is set again.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `weights` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_responses(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    module: u32,
    weights: *const f32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_responses_by_handle(ids, module as usize, many(weights, count, "weights")?)?)
    })
}

/// Writes a module's response weight for each character: the largest of its rules' and the
/// caller's.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `weights` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_responses(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    module: u32,
    weights: *mut f32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        let out = Out::new(weights, count, "weights")?;
        out.fill(crowd.responses(ids, module as usize)?);
        Ok(())
    })
}

/// Switches a chain or a spring off or on. One that comes on again starts from rest.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `enabled` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_modules_enabled(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    module: u32,
    enabled: *const bool,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let enabled = many(enabled, count, "enabled")?;
        Ok(crowd.set_modules_enabled_by_handle(ids, module as usize, enabled)?)
    })
}

/// Writes whether a chain or a spring is on for each character.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `enabled` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_modules_enabled(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    module: u32,
    enabled: *mut bool,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        let out = Out::new(enabled, count, "enabled")?;
        out.fill(crowd.modules_enabled(ids, module as usize)?);
        Ok(())
    })
}
