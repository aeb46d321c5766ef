//! A crowd simulator's moving points, and the characters that walk along them.

mod container;
mod plausibility;
mod player;
mod sqlite;
mod store;
mod table;
mod traits;

use std::collections::HashMap;
use std::path::Path;

pub use player::TrajectoryPlayer;
pub(crate) use table::NamedColumns;
pub use traits::AgentTraits;

use crate::error::require;
use crate::{Result, Unit};
use container::Content;
use plausibility::UnitSource;
use store::{Sorter, Store, Track};
use traits::StatureSource;

/// A message lists no more of a table's headings than this.
const MAX_LISTED_HEADINGS: usize = 40;

/// What a trajectory table does not say, or says wrongly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TrajectoryOptions {
    /// Frames per second, for a table that counts frames.
    pub fps: Option<f64>,
    /// The unit of length. Without it, the unit is the one that the table names, or else metres,
    /// unless only centimetres or millimetres give walkers' speeds.
    pub unit: Option<Unit>,
}

/// Agents' positions over time, checked and sorted into a temporary file.
///
/// Memory grows with the number of agents, and not with the number of rows.
#[derive(Debug)]
pub struct Trajectories {
    store: Store,
    /// By id, for the agents that have any.
    traits: HashMap<u64, AgentTraits>,
    notes: Vec<String>,
    warnings: Vec<String>,
}

/// What a reader found out about a table, beside its points.
#[derive(Default)]
struct Report {
    notes: Vec<String>,
    warnings: Vec<String>,
    /// Metres per unit of length.
    metres: f64,
    unit_source: UnitSource,
    /// Whether the table has headings, and does not say that they are degrees.
    angle_unit_is_assumed: bool,
    statures: StatureSource,
}

impl Report {
    /// Names the columns that are not read. It is no warning, as most tables have some.
    fn note_unused<'a>(&mut self, headings: impl Iterator<Item = &'a str>) {
        let mut listed = Vec::from_iter(headings.map(|heading| format!("{heading:?}")));
        if listed.len() > MAX_LISTED_HEADINGS {
            let more = listed.split_off(MAX_LISTED_HEADINGS).len();
            listed.push(format!("and {more} more"));
        }
        if !listed.is_empty() {
            self.notes.push(format!("columns not used: {}", listed.join(", ")));
        }
    }
}

impl Trajectories {
    /// Reads a text table, which may be packed with gzip, or JuPedSim's SQLite output. It knows CSV,
    /// PedPy's text and the tables of Vadere, SUMO, Pathfinder and Viswalk by their content.
    ///
    /// Show the user its [`warnings`](Self::warnings).
    ///
    /// # Errors
    ///
    /// If the file cannot be read, a column or the frame rate is unknown, a row is malformed, a
    /// line is longer than 1 MiB, or the agents typically move faster than anyone can and
    /// `options` gives no unit.
    pub fn open(path: impl AsRef<Path>, options: &TrajectoryOptions) -> Result<Self> {
        Self::read(path.as_ref(), options, &NamedColumns::default())
    }

    /// Like [`open`](Self::open), for a text table whose columns must be named.
    ///
    /// `columns` pairs roles with headings or with numbers from 1, as in `"id=walker,x=3,y=4"`, or
    /// lists the roles in the columns' order, as in `"frame,id,_,x,y"`. The roles are `id`, `time`,
    /// `frame`, `x`, `y`, `z`, `heading`, `bearing`, `scale`, `stature` and `type`, and may have a
    /// unit, as `time_ms` does. A role that is not named keeps the column that its heading gives it,
    /// and `"z="` leaves one out. With `"id="`, all rows are of one agent.
    ///
    /// # Errors
    ///
    /// As for `open`, and if `columns` is malformed or names a column that the table lacks.
    pub fn open_with_columns(
        path: impl AsRef<Path>,
        options: &TrajectoryOptions,
        columns: &str,
    ) -> Result<Self> {
        Self::read(path.as_ref(), options, &columns.parse()?)
    }

    pub(crate) fn read(
        path: &Path,
        options: &TrajectoryOptions,
        named: &NamedColumns,
    ) -> Result<Self> {
        options.fps.map_or(Ok(()), check_fps)?;
        read_table(path, options, named).map_err(|it| it.in_file(path))
    }

    /// What was corrected, left out or found doubtful in the table, in words.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How the table was read, in words.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Each agent's name in the table, and the id that frames and events give it, in order of
    /// arrival. An agent named by a whole number from 1 up to 2⁶³ has that number as its id.
    pub fn agents(&self) -> impl ExactSizeIterator<Item = (&str, u64)> {
        self.store.tracks.iter().map(|track| (track.name.as_str(), track.id.get()))
    }

    /// The size and type that the table gives the agent with this id from [`agents`](Self::agents).
    /// For any other id, all are `None`.
    pub fn traits(&self, id: u64) -> &AgentTraits {
        self.traits.get(&id).unwrap_or(const { &AgentTraits::NONE })
    }

    /// The table's earliest time, in seconds on its own clock. It is the crowd's time 0.
    pub fn start_time(&self) -> f64 {
        self.store.tracks[0].start
    }

    /// The seconds from the table's earliest time to its latest.
    pub fn duration(&self) -> f64 {
        self.store.tracks.iter().map(|track| track.end).fold(f64::MIN, f64::max) - self.start_time()
    }

    /// The number of steps, at `rate` steps a second, that reach the table's latest time.
    pub fn steps(&self, rate: f64) -> u64 {
        self.store.tracks.iter().map(|track| self.stay(track, rate).1).max().unwrap_or(0)
    }

    /// The most agents in one step at `rate` steps a second, which is the capacity that a crowd
    /// needs.
    pub fn most_at_once(&self, rate: f64) -> usize {
        let stays = self.store.tracks.iter().map(|track| self.stay(track, rate));
        let mut changes = Vec::from_iter(stays.flat_map(|(first, end)| [(first, 1), (end, -1)]));
        changes.sort_unstable();
        let present = changes.iter().scan(0i64, |present, (_, change)| {
            *present += change;
            Some(*present)
        });
        present.max().unwrap_or(0) as usize
    }

    /// Whether the table says how high its agents are. If not, a ground does.
    #[cfg(feature = "cli")]
    pub(crate) fn has_heights(&self) -> bool {
        self.store.has_heights
    }

    /// About `count` of the table's points, evenly spread, in world space. There is at least one.
    #[cfg(feature = "cli")]
    pub(crate) fn some_positions(&self, count: u64) -> Result<Vec<glam::DVec3>> {
        let total = self.store.tracks.iter().map(|track| track.points.end).max().unwrap_or(0);
        let mut positions = Vec::new();
        for index in (0..total).step_by(total.div_ceil(count) as usize) {
            let point = store::Reader::new(index..index + 1).next(&self.store.file)?;
            positions.extend(point.map(|point| point.position));
        }
        Ok(positions)
    }

    /// An agent's first step, and the one after its last. They enclose its first and last point.
    fn stay(&self, track: &Track, rate: f64) -> (u64, u64) {
        // A time that is meant to be on a step must not count as just beside it.
        const SLACK: f64 = 1e-3;
        let [start, end] = [track.start, track.end].map(|time| (time - self.start_time()) * rate);
        let first = ((start + SLACK).floor() as u64).saturating_sub(1);
        (first, ((end - SLACK).ceil() as u64).max(first + 1))
    }
}

fn read_table(
    path: &Path,
    options: &TrajectoryOptions,
    named: &NamedColumns,
) -> Result<Trajectories> {
    let mut report = Report::default();
    let mut sorter = Sorter::default();
    match container::open(path)? {
        Content::Sqlite => {
            require!(
                named.is_empty(),
                "--trajectory-columns is for text tables, and this is SQLite"
            );
            sqlite::read(path, options, &mut sorter, &mut report)?;
        }
        Content::Text(bytes) => table::read(bytes, path, options, named, &mut sorter, &mut report)?,
    }
    let mut stated = std::mem::take(&mut sorter.traits);
    let store = stated.settle_height(sorter.finish()?, &mut report)?;
    let store = plausibility::check(store, &mut report)?;
    let traits = stated.check(&store, &mut report)?;
    report.notes.push(format!("unit {}", Unit::new(report.metres)?));
    if store.repeats > 0 {
        let repeats = store.repeats;
        report.warnings.push(format!("rows that repeat another are read once ({repeats} in all)"));
    }
    Ok(Trajectories { store, traits, notes: report.notes, warnings: report.warnings })
}

fn check_fps(fps: f64) -> Result<()> {
    require!((1e-3..=1e5).contains(&fps), "a frame rate of {fps} is outside 0.001 to 100000");
    Ok(())
}

const UNKNOWN_RATE: &str = "the frame rate is unknown: the table counts frames and states no \
    `framerate`; give it with --trajectory-fps";
