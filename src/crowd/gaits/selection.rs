//! Which clips each type of agent may choose from.

use crate::settings::TrajectorySettings;
use crate::{Error, Result, Rig};

pub(super) const USUAL_NAMES: [&str; 4] = ["idle", "walk", "trot", "run"];

/// The clips of agents with no type, and then those of each type.
pub(super) fn clip_sets(rig: &Rig, settings: &TrajectorySettings) -> Result<Vec<Vec<usize>>> {
    let find = |table: &str, names: &[String]| {
        let found = names.iter().map(|name| rig.find_clip(name)).collect::<Result<Vec<_>>>();
        found.map_err(Error::in_setting(table, "clips"))
    };
    let mut sets = vec![find("trajectories", &settings.clips)?];
    for (index, stated) in settings.types.iter().enumerate() {
        sets.push(find(&format!("trajectories.types[{index}]"), &stated.clips)?);
    }
    if sets[0].is_empty() {
        sets[0] = unstated(rig, &sets[1..].concat());
    }
    for index in 1..sets.len() {
        if sets[index].is_empty() {
            sets[index] = sets[0].clone();
        }
    }
    Ok(sets)
}

/// Those with the usual names, or else those that no type has `listed`, or else all.
fn unstated(rig: &Rig, listed: &[usize]) -> Vec<usize> {
    let is_named = |clip: usize, name: &str| rig.clips()[clip].name().eq_ignore_ascii_case(name);
    let mut clips =
        Vec::from_iter((0..rig.clips().len()).filter(|&it| !rig.clips()[it].is_placeholder()));
    if clips.iter().any(|&clip| is_named(clip, "walk")) {
        clips.retain(|&clip| USUAL_NAMES.iter().any(|name| is_named(clip, name)));
    } else if clips.iter().any(|clip| !listed.contains(clip)) {
        clips.retain(|clip| !listed.contains(clip));
    }
    clips
}
