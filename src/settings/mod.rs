//! Everything that can be configured, as Rust structs and as TOML.
//!
//! Lengths are metres, times seconds and angles degrees. Start from [`Default`] and set fields:
//!
//! ```
//! use afterswing::settings::{Config, FollowThroughSettings};
//!
//! let mut config = Config::default();
//! config.simulation.fixed_rate_hz = 120.0;
//! config.follow_through.push(FollowThroughSettings::new("Tail1", "Tail6", 16));
//! assert_eq!(Config::from_toml(&config.to_toml())?, config);
//! # Ok::<(), afterswing::Error>(())
//! ```

mod curve;
mod draft;
mod follow_through;
mod guess;
#[cfg(test)]
mod manual;
mod output;
mod phase;
mod region;
pub(crate) mod schema;
mod signals;
mod simulation;

use std::collections::HashSet;
use std::path::Path;

pub use curve::Curve;
pub(crate) use draft::Draft;
pub use follow_through::{
    BufferSpace, CompositionMode, DriverMode, FollowThroughSettings, HistorySource, SafetyMode,
    SingleSegmentMode,
};
pub use output::{Channel, OutputSettings};
pub use phase::{InputSource, PhaseSettings};
pub use region::RegionSettings;
pub use signals::SignalSettings;
pub use simulation::{DiscontinuityMetrics, SimulationSettings};

use crate::error::unknown_name;
use crate::{Error, Result, Skeleton};
use schema::{Setting, settings};

settings! {
    /// All of a crowd's settings. Each field is a table of the TOML file.
    pub struct Config {
        /// The fixed-step clock, and what counts as a break in a character's motion.
        simulation: SimulationSettings = SimulationSettings::default();
        /// The ranges and filters of motion measurements.
        signals: SignalSettings = SignalSettings::default();
        /// How a region's motion becomes energies.
        phase: PhaseSettings = PhaseSettings::default();
        /// What goes into frames, feeds and recordings.
        output: OutputSettings = OutputSettings::default();
        /// A part of the body whose motion is measured.
        region: Vec<RegionSettings> = Vec::new();
        /// A chain whose joints aim at where they were a few steps ago.
        follow_through: Vec<FollowThroughSettings> = Vec::new();
    }
}

impl Config {
    /// Reads and validates a TOML file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Draft::load(path.as_ref())?.resolve()
    }

    /// Parses and validates TOML text.
    pub fn from_toml(text: &str) -> Result<Self> {
        Draft::parse(text, Path::new("config"))?.resolve()
    }

    /// Chains and regions guessed from a skeleton's joint names.
    pub fn guess(skeleton: &Skeleton) -> Result<Self> {
        Draft::guess(skeleton).resolve()
    }

    /// Every setting, as TOML that [`Config::from_toml`] reads back.
    pub fn to_toml(&self) -> String {
        self.to_table().to_string()
    }

    /// Checks all that does not depend on a skeleton. Building a crowd does this too.
    pub fn validate(&self) -> Result<()> {
        schema::check_table(&self.to_table(), Self::KEYS, "")?;
        self.signals.check()?;
        for (index, chain) in self.follow_through.iter().enumerate() {
            chain.check(&format!("follow_through[{index}]"))?;
        }
        let regions = self.region.iter().enumerate();
        check_unique(regions.map(|(index, region)| ("region", index, region.label())))
    }

    /// The index of the module of that name, if it takes responses.
    pub(crate) fn responsive_module(&self, name: &str) -> Result<usize> {
        let modules = || self.follow_through.iter().map(|chain| (chain.label(), chain.driver_mode));
        let mut named = modules().enumerate().filter(|(_, (label, _))| *label == name);
        Err(Error::Argument(match (named.next(), named.next()) {
            (None, _) => unknown_name("module", name, modules().map(|(label, _)| label)),
            (Some(_), Some(_)) => format!("two modules are called {name:?}; give each a name"),
            (Some((_, (_, DriverMode::MotionOnly))), None) => {
                format!(
                    "module {name:?} takes no responses, because its driver_mode is motion_only"
                )
            }
            (Some((index, _)), None) => return Ok(index),
        }))
    }

    /// The defaults, with one default entry in every list.
    #[cfg(any(feature = "cli", test))]
    pub(crate) fn with_one_of_each() -> Self {
        let (region, follow_through) = (vec![Default::default()], vec![Default::default()]);
        Self { region, follow_through, ..Self::default() }
    }

    pub(crate) fn to_table(&self) -> toml::Table {
        toml::Table::try_from(self).expect("every setting has a TOML form")
    }
}

fn check_unique<'a>(entries: impl Iterator<Item = (&'a str, usize, &'a str)>) -> Result<()> {
    let mut seen = HashSet::new();
    for (list, index, name) in entries {
        if !name.is_empty() && !seen.insert(name) {
            let problem = format!("{name:?} is taken; give this one another name");
            return Err(Error::setting(format!("{list}[{index}].name"), problem));
        }
    }
    Ok(())
}
