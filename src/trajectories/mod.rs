//! A crowd simulator's moving points, and the characters that walk along them.

mod columns;
mod gait;
mod player;
mod sqlite;
mod store;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use player::TrajectoryPlayer;

use crate::error::{AtPath, require};
use crate::{Result, Unit};
use store::{Sorter, Store, Track};

/// What a trajectory table does not say, or says wrongly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TrajectoryOptions {
    /// Frames per second, for a table that counts frames.
    pub fps: Option<f64>,
    /// The unit of length. It is metres unless the table names another.
    pub unit: Option<Unit>,
}

/// Agents' positions over time, checked and sorted into a temporary file.
///
/// Memory grows with the number of agents, and not with the number of rows.
#[derive(Debug)]
pub struct Trajectories {
    store: Store,
    notes: Vec<String>,
}

impl Trajectories {
    /// Reads a table as CSV or PedPy text, or JuPedSim's SQLite output, whichever it is.
    pub fn open(path: impl AsRef<Path>, options: &TrajectoryOptions) -> Result<Self> {
        let path = path.as_ref();
        options.fps.map_or(Ok(()), check_fps)?;
        let (mut file, mut start) = (File::open(path).at(path)?, Vec::new());
        (&mut file).take(sqlite::MAGIC.len() as u64).read_to_end(&mut start).at(path)?;
        let (mut sorter, mut notes) = (Sorter::default(), Vec::new());
        let read = if start == sqlite::MAGIC {
            sqlite::read(path, options, &mut sorter, &mut notes)
        } else {
            table::read(start.chain(file), path, options, &mut sorter, &mut notes)
        };
        let store = read.and_then(|()| sorter.finish()).map_err(|error| error.in_file(path))?;
        Ok(Self { store, notes })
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

    /// The table's earliest time, which is the crowd's time 0.
    pub fn start_time(&self) -> f64 {
        self.store.tracks[0].start
    }

    /// Seconds from there to its latest.
    pub fn duration(&self) -> f64 {
        self.store.tracks.iter().map(|track| track.end).fold(f64::MIN, f64::max) - self.start_time()
    }

    /// The steps at `rate` that reach the table's latest time.
    pub fn steps(&self, rate: f64) -> u64 {
        self.store.tracks.iter().map(|track| self.stay(track, rate).1).max().unwrap_or(0)
    }

    /// The most agents in one step at `rate`, which is the capacity that a crowd needs.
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

    /// An agent's first step, and the one after its last. They enclose its first and last point.
    fn stay(&self, track: &Track, rate: f64) -> (u64, u64) {
        // A time that is meant to be on a step must not count as just beside it.
        const SLACK: f64 = 1e-3;
        let [start, end] = [track.start, track.end].map(|time| (time - self.start_time()) * rate);
        let first = ((start + SLACK).floor() as u64).saturating_sub(1);
        (first, ((end - SLACK).ceil() as u64).max(first + 1))
    }
}

fn check_fps(fps: f64) -> Result<()> {
    require!((1e-3..=1e5).contains(&fps), "a frame rate of {fps} is outside 0.001 to 100000");
    Ok(())
}

const UNKNOWN_RATE: &str = "the frame rate is unknown: the table counts frames and states no \
    `framerate`; give it with --trajectory-fps";
