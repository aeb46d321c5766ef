//! The settings of movement and montages, resolved against a rig.

use std::sync::Arc;

use crate::crowd::ground::Ground;
use crate::crowd::planner::{Planner, smoothing_share};
use crate::crowd::supplied::TeleportLimits;
use crate::settings::{Config, MontageSettings};
use crate::{Error, Result, Rig};

/// A looping section must not take a step countless passes, in seconds.
const SHORTEST_SECTION: f64 = 0.01;

/// All that moving a root needs besides the character, so that a replay can run outside a step.
pub(crate) struct MovementPlan {
    pub rig: Rig,
    pub config: Arc<Config>,
    /// The length of a step in seconds, and the steps in a second.
    pub seconds: f64,
    pub rate: f64,
    pub ground: Option<Arc<dyn Ground>>,
    pub montages: Vec<MontagePlan>,
    /// The speed that sliding loses in a step, in m/s.
    pub braking: f64,
    /// The sine and cosine of half the widest turn in a step.
    pub turn: (f64, f64),
    pub steps_between_queries: u32,
    /// The share of a correction's visible error that a step leaves.
    pub error_kept: f64,
    pub teleport: TeleportLimits,
    /// Whether the ends of clips and montages are events.
    pub raises_ends: bool,
}

pub(crate) struct MontagePlan {
    pub clip: usize,
    pub sections: Vec<SectionPlan>,
}

pub(crate) struct SectionPlan {
    /// Where the section starts and ends, in seconds into the clip.
    pub start: f64,
    pub end: f64,
    pub next: Option<usize>,
}

impl MovementPlan {
    pub fn new(planner: &Planner) -> Result<Self> {
        let config = planner.config;
        let settings = &config.movement;
        let seconds = config.simulation.fixed_delta_seconds();
        let turn = (settings.rotation_rate_degrees * seconds).min(180.0).to_radians();
        let shown = smoothing_share(config, 1.0 / settings.network_smoothing_time);
        let mut montages = Vec::new();
        for (index, montage) in config.montage.iter().enumerate() {
            montages.push(MontagePlan::new(&format!("montage[{index}]"), montage, planner.rig)?);
        }
        Ok(Self {
            rig: planner.rig.clone(),
            config: config.clone(),
            seconds,
            rate: config.simulation.fixed_rate_hz,
            ground: None,
            montages,
            braking: settings.braking_deceleration * seconds,
            turn: libm::sincos(turn / 2.0),
            steps_between_queries: (planner.steps(settings.ground_trace_interval) - 1.0) as u32,
            error_kept: 1.0 - f64::from(shown),
            teleport: TeleportLimits::new(&config.simulation),
            // A program that is older than these kinds of event may take them for its own signals.
            raises_ends: config
                .output
                .end_events
                .unwrap_or(planner.gaits.is_some() || config.feet.enabled == Some(true)),
        })
    }
}

impl MontagePlan {
    fn new(table: &str, montage: &MontageSettings, rig: &Rig) -> Result<Self> {
        let clip = rig.find_clip(&montage.clip).map_err(Error::in_setting(table, "clip"))?;
        let given = &montage.sections;
        let duration = rig.clips()[clip].duration();
        let mut sections = Vec::new();
        for (index, section) in given.iter().enumerate() {
            let table = format!("{table}.sections[{index}]");
            let start = section.time;
            let end = given.get(index + 1).map_or(duration, |next| next.time);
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
        Ok(Self { clip, sections })
    }
}
