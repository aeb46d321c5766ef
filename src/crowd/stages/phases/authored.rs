//! Stages that are given, by a clip's timing or by the caller, in place of detected ones.

use std::collections::HashSet;

use afterswing_kernels::phase::Authored;

use crate::crowd::cursor::Cursor;
use crate::crowd::planner::Planner;
use crate::crowd::stage::Step;
use crate::math::narrow_vector;
use crate::settings::Stage;
use crate::{Error, Result};

/// The caller's curve for one region: the stage's number plus its progress, and the strength.
pub(crate) type GivenStage = Option<(f64, f32)>;

/// The clip and the region of each `[[authored_timing]]`.
pub(super) struct Timings(Vec<(usize, usize)>);

impl Timings {
    pub fn new(planner: &Planner) -> Result<Self> {
        let mut timed = Vec::new();
        let mut seen = HashSet::new();
        for (index, timing) in planner.config.authored_timing.iter().enumerate() {
            let table = format!("authored_timing[{index}]");
            let clip =
                planner.rig.find_clip(&timing.clip).map_err(Error::in_setting(&table, "clip"))?;
            let region =
                planner.region(&timing.region).map_err(Error::in_setting(&table, "region"))?;
            if !seen.insert((clip, region)) {
                return Err(Error::setting(table, "this clip already has timing for this region"));
            }
            timed.push((clip, region));
        }
        Ok(Self(timed))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives a lane the timing of the clip that `cursor` is in. `regions` has an entry for each.
    pub fn gather(&self, step: &Step, lane: usize, cursor: &Cursor, regions: &mut [Authored]) {
        let (playing, time) = step.rig.source_time(cursor.clip as usize, cursor.row);
        for (&(clip, region), timing) in self.0.iter().zip(&step.config.authored_timing) {
            if clip == playing {
                let stage = timing.at(time, step.rig.clips()[clip].duration());
                let axis = narrow_vector(timing.action_axis.into());
                author(&mut regions[region], lane, stage, timing.strength as f32, axis);
            }
        }
    }
}

/// Gives a lane the caller's stages.
pub(super) fn gather_given(lane: usize, given: &[GivenStage], regions: &mut [Authored]) {
    for (given, region) in given.iter().zip(regions) {
        if let Some((value, strength)) = *given {
            author(region, lane, Stage::decode(value), strength, [0.0; 3]);
        }
    }
}

fn author(
    authored: &mut Authored,
    lane: usize,
    stage: Option<(Stage, f64)>,
    strength: f32,
    axis: [f32; 3],
) {
    let Some((stage, progress)) = stage else { return };
    authored.lanes.set(lane, true);
    authored.stage.0[lane] = f32::from(stage as u8);
    authored.progress.0[lane] = progress as f32;
    authored.strength.0[lane] = strength;
    authored.axis.set_lane(lane, axis);
}
