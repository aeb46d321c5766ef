//! What an evaluation says about a clip, in seconds on the clip's own clock.

use serde::Serialize;

use crate::eval::{ClipResult, FrameArrays, Verdict};

/// A fault or a main action.
#[derive(Serialize)]
struct Stretch {
    kind: String,
    /// The name of its joint or its region.
    joint: String,
    from: f64,
    /// The time of a main action's peak.
    peak: Option<f64>,
    to: f64,
    magnitude: f64,
}

#[derive(Serialize)]
pub(super) struct Remarks {
    verdict: Verdict,
    reasons: String,
    faults: Vec<Stretch>,
    actions: Vec<Stretch>,
    /// The first and the last time of each clean range.
    clean: Vec<[f64; 2]>,
    /// The time at which a foot comes down, and its name.
    footsteps: Vec<(f64, String)>,
}

impl Remarks {
    /// `None` for a clip that could not be evaluated.
    pub fn of(result: &ClipResult) -> Option<Self> {
        let row = &result.row;
        let fps = row.fps?;
        let mut faults = Vec::new();
        let mut actions = Vec::<Stretch>::new();
        for event in &result.events {
            let stretch = |kind: &str, to: f64| Stretch {
                kind: kind.to_owned(),
                joint: event.region.clone(),
                from: event.time,
                peak: None,
                to,
                magnitude: event.magnitude,
            };
            let latest = actions.iter_mut().rfind(|action| action.joint == event.region);
            match (event.kind.as_str(), event.last_frame, latest) {
                (kind, Some(last), _) => faults.push(stretch(kind, last as f64 / fps)),
                ("MainAction.Start", ..) => actions.push(stretch("MainAction", event.time)),
                ("MainAction", _, Some(action)) => action.peak = Some(event.time),
                ("MainAction.End", _, Some(action)) => action.to = event.time,
                _ => (),
            }
        }
        let range = |text: &str| {
            let (first, last) = text.split_once('-')?;
            Some([first.parse::<f64>().ok()? / fps, last.parse::<f64>().ok()? / fps])
        };
        Some(Self {
            verdict: row.verdict,
            reasons: row.reasons.clone(),
            faults,
            actions,
            clean: row.clean_ranges.split(' ').filter_map(range).collect(),
            footsteps: result.arrays.as_ref().map_or(Vec::new(), |arrays| footsteps(arrays, fps)),
        })
    }
}

/// A foot that flickers off the floor for fewer seconds has not stepped.
const SHORTEST_SWING: f64 = 0.15;

fn footsteps(arrays: &FrameArrays, fps: f64) -> Vec<(f64, String)> {
    let mut footsteps = Vec::new();
    for (foot, name) in arrays.feet.iter().enumerate() {
        let contacts = arrays.contact.iter().skip(foot).step_by(arrays.feet.len());
        let mut last_down = 0;
        for (frame, _) in contacts.enumerate().filter(|(_, contact)| **contact == 1) {
            if (frame - last_down) as f64 > (SHORTEST_SWING * fps).max(1.0) {
                footsteps.push((frame as f64 / fps, name.clone()));
            }
            last_down = frame;
        }
    }
    footsteps
}
