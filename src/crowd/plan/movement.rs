//! Plans movement and montages.

use super::Builder;
use super::regions::smoothing_share;
use crate::settings::MontageSettings;
use crate::{Error, Result};

/// A looping section must not take a step countless passes, in seconds.
const SHORTEST_SECTION: f64 = 0.01;

/// What one step allows.
pub(in crate::crowd) struct MovementPlan {
    /// In m/s.
    pub braking: f64,
    /// The sine and cosine of half the widest turn.
    pub turn: (f64, f64),
    pub steps_between_queries: u32,
    /// The share of a correction's visible error that is left.
    pub error_kept: f64,
}

pub(in crate::crowd) struct SectionPlan {
    /// Seconds into the clip.
    pub start: f64,
    pub end: f64,
    pub next: Option<usize>,
}

pub(in crate::crowd) struct MontagePlan {
    pub clip: usize,
    pub sections: Vec<SectionPlan>,
}

impl Builder<'_> {
    pub(super) fn movement(&self) -> MovementPlan {
        let (settings, seconds) =
            (&self.config.movement, self.config.simulation.fixed_delta_seconds());
        let turn = (settings.rotation_rate_degrees * seconds).min(180.0).to_radians();
        let shown = smoothing_share(self.config, 1.0 / settings.network_smoothing_time);
        MovementPlan {
            braking: settings.braking_deceleration * seconds,
            turn: libm::sincos(turn / 2.0),
            steps_between_queries: (self.steps(settings.ground_trace_interval) - 1.0) as u32,
            error_kept: 1.0 - f64::from(shown),
        }
    }

    pub(super) fn montages(&self) -> Result<Vec<MontagePlan>> {
        let plan = |(index, montage)| self.montage(&format!("montage[{index}]"), montage);
        self.config.montage.iter().enumerate().map(plan).collect()
    }

    fn montage(&self, table: &str, montage: &MontageSettings) -> Result<MontagePlan> {
        let clip = self.rig.find_clip(&montage.clip).map_err(Error::in_setting(table, "clip"))?;
        let (given, duration) = (&montage.sections, self.rig.clips()[clip].duration());
        let mut sections = Vec::new();
        for (index, section) in given.iter().enumerate() {
            let table = format!("{table}.sections[{index}]");
            let (start, end) = (section.time, given.get(index + 1).map_or(duration, |it| it.time));
            if end - start < SHORTEST_SECTION {
                let problem = format!(
                    "{start} must be at least {SHORTEST_SECTION} s before the next section and \
                     the clip's end, at {end}"
                );
                return Err(Error::setting(format!("{table}.time"), problem));
            }
            let next = match section.next.as_str() {
                "" => Some(index + 1).filter(|&next| next < given.len()),
                name => {
                    Some(montage.find_section(name).map_err(Error::in_setting(&table, "next"))?)
                }
            };
            sections.push(SectionPlan { start, end, next });
        }
        if sections.is_empty() {
            sections.push(SectionPlan { start: 0.0, end: duration, next: None });
        }
        Ok(MontagePlan { clip, sections })
    }
}
