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

mod authored;
mod curve;
mod draft;
mod eval;
mod feet;
mod follow_through;
mod guess;
mod held;
#[cfg(test)]
mod manual;
mod movement;
mod notify;
mod output;
mod phase;
mod presets;
mod region;
mod response;
mod retarget;
pub(crate) mod schema;
mod signals;
mod simulation;
mod spring;
mod spring_bones;
mod trajectories;
#[cfg(feature = "import")]
mod unused;
mod warp;

use std::collections::HashSet;
use std::path::Path;

pub use authored::{AuthoredTimingSettings, Marker};
pub use curve::Curve;
pub(crate) use draft::Draft;
pub use eval::{EvalSettings, Floor};
pub use feet::{FeetSettings, LegSettings};
pub use follow_through::{
    BufferSpace, CompositionMode, DriverMode, FollowThroughSettings, HistorySource, SafetyMode,
    SingleSegmentMode,
};
pub use held::{
    HeldPoseEntry, HeldPoseRule, ItemSettings, OverlayMode, OverlaySettings, PresentationSettings,
    PropertyKind, PropertySettings, TagSettings, WeightedBone,
};
pub use movement::{MontageSettings, MovementSettings, RootLock, RootMotionSettings, Section};
pub use notify::NotifySettings;
pub use output::{Channel, OutputSettings};
pub use phase::{ActivationScope, InputSource, PhaseSettings, Sensitivity, Stage, TimeBasis};
pub use presets::{BodyPart, Preset};
pub use region::RegionSettings;
pub use response::{ResponseMode, ResponseSettings, Route};
pub use retarget::{RetargetMode, RetargetPair, RetargetSettings};
pub use signals::{DirectionMode, SignalSettings};
pub use simulation::{DiscontinuityMetrics, SimulationSettings};
pub use spring::{ColliderSettings, Shape, SpringModel, SpringSettings};
pub use trajectories::{AgentTypeSettings, TrajectorySettings};
#[cfg(feature = "import")]
pub(crate) use unused::Usage;
pub use warp::WarpSettings;

use crate::error::{find_name, unknown_name};
use crate::{Error, Result, Skeleton};
use schema::{Setting, settings};

settings! {
    /// All of a crowd's settings. Each field is a table of the TOML file.
    ///
    /// A config is plain data that names joints, clips and regions by text, so one config can serve
    /// any rig that has those names. A crowd checks it and resolves the names once, when it is
    /// built, so that a step looks nothing up and cannot fail on a setting. An unknown key or a
    /// value out of range is refused instead of clamped, because a typo that quietly changes the
    /// motion is hard to find.
    pub struct Config {
        /// The fixed-step clock, and what counts as a break in a character's motion.
        simulation: SimulationSettings = SimulationSettings::default();
        /// What is detected about a character's and its regions' motion. Each `min` is the
        /// threshold, and magnitude reaches 1 at the `max`. Linear thresholds grow with a
        /// character's scale.
        signals: SignalSettings = SignalSettings::default();
        /// How a region's motion becomes energies, and its energies stages.
        phase: PhaseSettings = PhaseSettings::default();
        /// How clips are put on another file's skeleton. It acts when files are loaded.
        retarget: RetargetSettings = RetargetSettings::default();
        /// What is taken out of clips and given to the root.
        root_motion: RootMotionSettings = RootMotionSettings::default();
        /// Walking, falling, and corrections from a server. There is gravity only over a ground.
        movement: MovementSettings = MovementSettings::default();
        /// How a pose is turned so that its clip's travel lines up with the root's.
        warp: WarpSettings = WarpSettings::default();
        /// How the points of a trajectory table, or of a live simulator, become walking characters.
        trajectories: TrajectorySettings = TrajectorySettings::default();
        /// How planted feet are kept still, and on the ground.
        feet: FeetSettings = FeetSettings::default();
        /// The tags that characters can have.
        tags: TagSettings = TagSettings::default();
        /// Where held poses show, and how view pitch bends the spine.
        overlay: OverlaySettings = OverlaySettings::default();
        /// What goes into frames, feeds and recordings.
        output: OutputSettings = OutputSettings::default();
        /// How `eval` measures and judges clips. Lengths are for a human, and scale with the figure.
        eval: EvalSettings = EvalSettings::default();
        /// A part of the body whose motion is measured.
        region: Vec<RegionSettings> = Vec::new();
        /// A chain whose joints aim at where they were a few steps ago.
        follow_through: Vec<FollowThroughSettings> = Vec::new();
        /// A chain whose joints are damped springs toward their animated positions.
        spring: Vec<SpringSettings> = Vec::new();
        /// A solid that springs stay out of. It moves and scales with its joint.
        collider: Vec<ColliderSettings> = Vec::new();
        /// A rule that raises a module's response weight. Several rules on one module take the
        /// maximum.
        response: Vec<ResponseSettings> = Vec::new();
        /// A region's stages while a clip plays, in place of detection. Give a curve or markers.
        authored_timing: Vec<AuthoredTimingSettings> = Vec::new();
        /// A signal that is raised each time that a character plays through a time in a clip.
        notify: Vec<NotifySettings> = Vec::new();
        /// A clip that plays once over the base clip.
        montage: Vec<MontageSettings> = Vec::new();
        /// A value that follows a tag's count, which includes the counts of the tag's descendants.
        property: Vec<PropertySettings> = Vec::new();
        /// Something that a character can hold, and the poses for holding it.
        item: Vec<ItemSettings> = Vec::new();
    }
    shorthands {
        /// Thresholds for game characters, which are the defaults, or for captured people.
        /// `mocap` also turns on actor signals and stages. Stated keys win.
        preset: Preset;
    }
}

impl Config {
    /// A preset's thresholds, with no regions or modules yet.
    pub fn preset(preset: Preset) -> Self {
        presets::named("config", preset.name())
    }

    /// Reads and validates a TOML file.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the file cannot be read, [`Error::Limit`] if it is over 2 GiB, and
    /// otherwise as [`Config::from_toml`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Draft::load(path.as_ref())?.resolve()
    }

    /// Parses and validates TOML text.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if the text is not TOML. [`Error::Setting`] if a key is unknown, a value has
    /// the wrong type, or [`Config::validate`] fails.
    pub fn from_toml(text: &str) -> Result<Self> {
        Draft::parse(text, Path::new("config"))?.resolve()
    }

    /// Chains and regions guessed from a skeleton's joint names, with the `mocap` preset. If the
    /// skeleton's file declares spring bones, they and their colliders take the place of the chains.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] if the guessed settings fail [`Config::validate`]. A skeleton in which no
    /// part is recognised is not an error.
    pub fn guess(skeleton: &Skeleton) -> Result<Self> {
        Draft::guess(skeleton).resolve()
    }

    /// Every setting, as TOML that [`Config::from_toml`] reads back.
    pub fn to_toml(&self) -> String {
        self.to_table().to_string()
    }

    /// Checks every setting that does not depend on a skeleton. Building a crowd does this too.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`], with the key, for the first value that is out of range or at odds with
    /// another, or the first name that is used twice.
    pub fn validate(&self) -> Result<()> {
        schema::check_table(&self.to_table(), Self::KEYS, "")?;
        self.signals.check()?;
        self.phase.check()?;
        self.warp.check()?;
        check_unique("property", self.property.iter().map(|it| it.name.as_str()))?;
        check_unique("trajectories.types", self.trajectories.types.iter().map(|it| &*it.name))?;
        check_unique("item", self.item.iter().map(|it| it.name.as_str()))?;
        check_unique("montage", self.montage.iter().map(MontageSettings::label))?;
        check_each("montage", &self.montage, |montage, table| {
            check_unique(&format!("{table}.sections"), montage.sections.iter().map(|it| &*it.name))
        })?;
        check_each("follow_through", &self.follow_through, FollowThroughSettings::check)?;
        check_each("spring", &self.spring, SpringSettings::check)?;
        check_each("collider", &self.collider, ColliderSettings::check)?;
        check_each("authored_timing", &self.authored_timing, AuthoredTimingSettings::check)?;
        check_unique("region", self.region.iter().map(RegionSettings::label))?;
        check_unique("collider", self.collider.iter().map(|collider| collider.name.as_str()))
    }

    /// Whether stages are detected without a caller that marks actions.
    #[cfg(feature = "import")]
    pub(crate) fn detects_stages_unprompted(&self) -> bool {
        !self.region.is_empty()
            && self.signals.detects_stages()
            && !self.phase.needs_action_window()
    }

    pub(crate) fn find_region(&self, name: &str) -> Result<usize> {
        find_name("region", name, self.region.iter().map(RegionSettings::label))
    }

    /// Modules are numbered through the follow-through chains, and on through the springs.
    pub(crate) fn modules(&self) -> impl Iterator<Item = (&str, DriverMode)> {
        let chains = self.follow_through.iter().map(|chain| (chain.label(), chain.driver_mode));
        chains.chain(self.spring.iter().map(|spring| (spring.label(), spring.driver_mode)))
    }

    /// The index and the driver mode of the one module of that name.
    pub(crate) fn find_module(&self, name: &str) -> Result<(usize, DriverMode)> {
        let mut named = self.modules().enumerate().filter(|(_, (label, _))| *label == name);
        Err(Error::Argument(match (named.next(), named.next()) {
            (None, _) => unknown_name("module", name, self.modules().map(|(label, _)| label)),
            (Some(_), Some(_)) => format!("two modules are called {name:?}; give each a name"),
            (Some((index, (_, mode))), None) => return Ok((index, mode)),
        }))
    }

    /// The index of the module of that name, if it takes responses.
    pub(crate) fn responsive_module(&self, name: &str) -> Result<usize> {
        match self.find_module(name)? {
            (_, DriverMode::MotionOnly) => Err(Error::Argument(format!(
                "module {name:?} takes no responses, because its driver_mode is motion_only"
            ))),
            (index, _) => Ok(index),
        }
    }

    /// The defaults, with one default entry in every list.
    #[cfg(any(feature = "import", test))]
    pub(crate) fn with_one_of_each() -> Self {
        Self {
            region: vec![Default::default()],
            follow_through: vec![Default::default()],
            spring: vec![Default::default()],
            collider: vec![Default::default()],
            response: vec![Default::default()],
            authored_timing: vec![Default::default()],
            notify: vec![Default::default()],
            property: vec![Default::default()],
            item: vec![Default::default()],
            montage: vec![Default::default()],
            ..Self::default()
        }
    }

    pub(crate) fn to_table(&self) -> toml::Table {
        toml::Table::try_from(self).expect("every setting has a TOML form")
    }
}

fn check_each<T>(list: &str, entries: &[T], check: fn(&T, &str) -> Result<()>) -> Result<()> {
    for (index, entry) in entries.iter().enumerate() {
        check(entry, &format!("{list}[{index}]"))?;
    }
    Ok(())
}

fn check_unique<'a>(list: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::new();
    for (index, name) in names.enumerate() {
        if !name.is_empty() && !seen.insert(name) {
            let problem = format!("{name:?} is taken; give this one another name");
            return Err(Error::setting(format!("{list}[{index}].name"), problem));
        }
    }
    Ok(())
}
