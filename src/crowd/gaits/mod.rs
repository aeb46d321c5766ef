//! The ways of walking that a crowd's agents choose from, worked out from its clips.

mod authored;
mod ladder;
mod repertoire;
mod report;
mod selection;
mod stepping;
mod takes;
mod usable;

pub(crate) use ladder::{Gait, Ladder};
pub(crate) use repertoire::Gaits;

use crate::settings::Config;
use crate::{Result, Rig};
use report::Report;

impl Gaits {
    /// Cycles are cut from the clips if every type of agent has one. Otherwise the clips loop as
    /// they are.
    pub fn new(rig: &Rig, config: &Config) -> Result<Self> {
        let sets = selection::clip_sets(rig, &config.trajectories)?;
        let legs = config.feet.legs_of(rig.skeleton())?;
        let mut report = Report::new(rig, config, &sets);
        let mut gaits = match stepping::cut(rig, config, &legs, &sets, &mut report)? {
            Some(gaits) => gaits,
            None => authored::play(rig, config, &sets, &mut report)?,
        };
        (gaits.notes, gaits.warnings) = report.finish(&gaits.ladders);
        Ok(gaits)
    }
}
