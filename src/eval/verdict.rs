//! From findings to a verdict. It needs nothing but a clip's result, so limits can be changed later.

use std::ops::Range;

use itertools::Itertools;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::quality::{Fault, Finding, GRAVITY};
use super::row::{ClipEvent, ClipResult, ClipRow, Verdict, rounded};
use crate::settings::EvalSettings;

/// A clip that skates steadily has stretches that are up to this many times as fast.
const SLIDES_IN_SKATE: f64 = 3.0;

/// Whether a key of `[eval]` is a limit, which has no say in what is measured.
fn is_limit(key: &str) -> bool {
    key.starts_with("max_") || key.starts_with("min_")
}

/// An evaluation's `settings`, as its manifest has them, without the limits.
pub(super) fn without_limits(mut settings: Value) -> Value {
    if let Value::Object(eval) = &mut settings["config"]["eval"] {
        eval.retain(|key, _| !is_limit(key));
    }
    // What an assignment does to `[eval]` is in the config already.
    for list in ["set", "stated"] {
        if let Value::Array(assignments) = &mut settings[list] {
            assignments.retain(|it| !it[0].as_str().is_some_and(|key| key.starts_with("eval.")));
        }
    }
    settings
}

/// A hash by which a result tells whether it was judged under these settings.
pub(super) fn hash_of(limits: &EvalSettings) -> u64 {
    xxh3_64(json!(limits).to_string().as_bytes())
}

/// A finding beside its limit.
struct Judged<'a> {
    finding: &'a Finding<String>,
    /// The metric whose limit applies.
    metric: &'static str,
    is_past: bool,
    /// The value over the limit, if the limit is on the finding's own size.
    excess: Option<f64>,
}

/// Fills in a measured clip's verdict, its clean ranges and the events of its faults.
pub(super) fn judge(result: &mut ClipResult, limits: &EvalSettings) {
    let (Some(frames), Some(fps)) = (result.row.frames, result.row.fps) else { return };
    let first = result.first_frame;
    let frames = frames.saturating_sub(first);
    let mut judged =
        Vec::from_iter(result.findings.iter().map(|it| compare(it, &result.row, limits)));
    // A clip that skates throughout has no slides to tell apart.
    if judged.iter().any(|it| it.is_past && it.finding.fault == Fault::FootSkate) {
        judged.retain(|it| it.finding.fault != Fault::Slide);
    }
    let faults = Vec::from_iter(judged.iter().filter(|it| it.is_past));
    let spoiling = judged.iter().filter(|it| it.is_past || is_jump(it.finding.fault));
    let ranges = clean_ranges(spoiling.map(|it| it.finding), frames, fps, limits);
    let clean_share = ranges.iter().map(Range::len).sum::<usize>() as f64 / frames as f64;

    let row = &mut result.row;
    let is_local = |fault: &&Judged| fault.finding.frames.len() < frames;
    row.verdict = if faults.is_empty() {
        Verdict::Keep
    } else if faults.iter().all(is_local) && clean_share >= limits.min_clean_share {
        Verdict::Trim
    } else {
        Verdict::Drop
    };
    row.reasons = faults.iter().map(|fault| fault.metric).unique().join(" ");
    let span = |range: &Range<usize>| format!("{}-{}", first + range.start, first + range.end - 1);
    row.clean_ranges = ranges.iter().map(span).join(" ");

    // A leading reference pose is the dullest fault, so the last cut is shown, and the first of any other kind.
    let rank = |fault: &&&Judged| {
        let Finding { fault: kind, frames, frame, .. } = fault.finding;
        let frame = if *kind == Fault::Cut { *frame as i64 } else { -(*frame as i64) };
        (fault.excess.unwrap_or(1.0).to_bits(), frames.len(), *kind != Fault::Cut, frame)
    };
    let worst = faults.iter().max_by_key(rank);
    row.fault_frame = worst.map(|fault| first + fault.finding.frame);
    let spoiled = 1.0 - clean_share;
    let severity = match row.verdict {
        Verdict::Keep => 0.0,
        Verdict::Trim => spoiled,
        Verdict::Drop => 1.0 + worst.and_then(|fault| fault.excess).unwrap_or(spoiled),
    };
    result.severity = rounded(severity, 6);

    // What has a size is an event once it is past its limit, and what is counted always is.
    let shown = judged.iter().filter(|it| it.is_past || it.excess.is_none());
    result.events.retain(|event| event.last_frame.is_none());
    result.events.splice(0..0, shown.map(|it| event(it.finding, first, fps)));
    result.events.sort_by(|a, b| a.time.total_cmp(&b.time));
}

/// Whether a clean range ends there even if the limits allow for it.
fn is_jump(fault: Fault) -> bool {
    matches!(fault, Fault::Cut | Fault::Pop | Fault::Flip | Fault::NonFinite)
}

fn compare<'a>(finding: &'a Finding<String>, row: &ClipRow, limits: &EvalSettings) -> Judged<'a> {
    let metrics = &row.metrics;
    let size = row.size.unwrap_or(1.0);
    let magnitude = f64::from(finding.magnitude);
    let in_all = |metric: &'static str, total: Option<f64>, limit: f64| Judged {
        finding,
        metric,
        is_past: total.is_some_and(|total| total > limit),
        excess: None,
    };
    let each = |metric: &'static str, value: f64, limit: f64| Judged {
        finding,
        metric,
        is_past: value > limit,
        excess: Some(if value > limit { (value / limit).min(1e6) } else { 0.0 }),
    };
    match finding.fault {
        Fault::Cut => in_all("cuts", metrics.cuts, limits.max_cuts.into()),
        Fault::Pop => in_all("pops", metrics.pops, limits.max_pops.into()),
        Fault::MinorPop => in_all("minor_pops", metrics.minor_pops, f64::INFINITY),
        Fault::Flip => in_all("flips", metrics.flips, limits.max_flips.into()),
        Fault::Frozen => in_all("frozen", metrics.frozen, limits.max_frozen),
        Fault::FrozenLimb => in_all("frozen_limb", metrics.frozen_limb, limits.max_frozen_limb),
        Fault::Interpolated => {
            in_all("interpolated", metrics.interpolated, limits.max_interpolated)
        }
        Fault::NonFinite => in_all("non_finite", metrics.non_finite, limits.max_non_finite.into()),
        Fault::Jitter => each("jitter", magnitude, limits.max_jitter * size),
        Fault::FootSkate => each("foot_skate", magnitude, limits.max_foot_skate * size),
        Fault::Slide => each(
            "slide",
            magnitude,
            limits.max_slide.max(SLIDES_IN_SKATE * limits.max_foot_skate) * size,
        ),
        Fault::GroundPenetration => {
            each("ground_penetration", magnitude, limits.max_ground_penetration * size)
        }
        Fault::Floating => in_all("floating", metrics.floating, limits.max_floating),
        Fault::BoneLengthDrift => {
            each("bone_length_drift", magnitude, limits.max_bone_length_drift * size)
        }
        Fault::Gravity => {
            let factor = (magnitude / GRAVITY).max(GRAVITY / magnitude);
            each("gravity", factor, limits.max_gravity_factor)
        }
        Fault::HeadBackward | Fault::TwistedLimb | Fault::ReversedJoint | Fault::ElbowInTorso => {
            in_all("impossible_pose", metrics.impossible_pose, limits.max_impossible_pose)
        }
    }
}

/// The runs of frames between `faults` that are long enough to use.
fn clean_ranges<'a>(
    faults: impl Iterator<Item = &'a Finding<String>>,
    frames: usize,
    fps: f64,
    limits: &EvalSettings,
) -> Vec<Range<usize>> {
    // A cut lies between two frames, and spoils neither.
    let spoiled = |fault: &Finding<String>| match fault.fault {
        Fault::Cut => fault.frame..fault.frame,
        _ => fault.frames.clone(),
    };
    let breaks = faults.map(spoiled).sorted_by_key(|it| (it.start, it.end));
    let shortest = ((limits.min_clean_seconds * fps) as usize).min(frames / 2).max(2).min(frames);
    let mut ranges = Vec::new();
    let mut start = 0;
    for gap in breaks.chain(std::iter::once(frames..frames)) {
        let range = start..gap.start;
        if range.len() >= shortest {
            ranges.push(range);
        }
        start = start.max(gap.end);
    }
    ranges
}

fn event(finding: &Finding<String>, first_frame: usize, fps: f64) -> ClipEvent {
    let frame = first_frame + finding.frames.start;
    ClipEvent {
        time: rounded(frame as f64 / fps, 4),
        frame,
        kind: format!("{:?}", finding.fault),
        region: finding.joint.clone(),
        magnitude: rounded(finding.magnitude.into(), 4),
        last_frame: Some(first_frame + finding.frames.end - 1),
    }
}
