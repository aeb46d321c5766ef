//! A clip's main actions: each punch, kick, throw, bow or wave once, and no step of a gait.
//!
//! The engine's stages are causal and see one region at a time. This sees the whole clip and the
//! whole body, so it can weigh a stroke against those before and after it, and against other limbs'.

mod body;
mod candidate;
mod gestures;
mod kicks;
mod strikes;
mod strokes;

use body::{Body, Part, RATE};
use candidate::strongest;

use super::quality::Motion;
use super::row::{ClipEvent, rounded};
use crate::Skeleton;
use crate::rig::anatomy::Anatomy;
use crate::settings::RegionSettings;

/// A clip with fewer frames a second than this cannot show a stroke.
const LEAST_FPS: f64 = 5.0;
/// A shot of fewer seconds than this cannot hold one.
const SHORTEST_SHOT: f64 = 0.2;

/// The events of each action's start, peak and end. `None` if the skeleton has none of the
/// `regions`, or the clip has too low a rate.
pub(super) fn main_actions(
    motion: &Motion,
    skeleton: &Skeleton,
    pelvis: usize,
    regions: &[RegionSettings],
) -> Option<Vec<[ClipEvent; 3]>> {
    let anatomy = Anatomy::of(skeleton);
    let parts = Part::all(skeleton, &anatomy, regions);
    if parts.is_empty() || motion.fps < LEAST_FPS {
        return None;
    }
    let mut events = Vec::new();
    for shot in &motion.shots {
        if ((shot.len() - 1) as f64) < SHORTEST_SHOT * motion.fps {
            continue;
        }
        let body = Body::of(motion, shot.clone(), pelvis, anatomy.hips(), &parts);
        let mut candidates = strikes::all(&body);
        candidates.extend(kicks::all(&body));
        candidates.extend(gestures::all(&body));
        let first = (motion.first_frame + shot.start) as f64 / motion.fps;
        let time = |sample: usize| first + sample as f64 / f64::from(RATE);
        for action in strongest(candidates, &body) {
            let stroke = action.stroke;
            let event = |kind: &str, sample: usize| ClipEvent {
                time: rounded(time(sample), 4),
                frame: (time(sample) * motion.fps).round() as usize,
                kind: kind.to_owned(),
                region: parts[action.limb].name.to_owned(),
                magnitude: rounded((stroke.speed * motion.size).into(), 4),
                last_frame: None,
            };
            events.push([
                event("MainAction.Start", stroke.start),
                event("MainAction", stroke.peak),
                event("MainAction.End", stroke.end),
            ]);
        }
    }
    Some(events)
}
