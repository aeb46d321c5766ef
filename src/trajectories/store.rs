//! Points in a temporary file, agent after agent and in order of time.
//!
//! Tables come in any order and may not fit in memory, so they are sorted in runs and merged.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::num::NonZeroU64;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use itertools::Itertools;

use super::traits::StatedTraits;
use crate::error::{AtPath, require};
use crate::{Error, Result};

/// Points that are sorted at once: 12 MB.
const RUN: usize = 1 << 18;
/// Points that a reader fetches at once.
const BATCH: u64 = 64;
/// An agent first faces toward where it is once it has gone this many metres.
const FIRST_STRIDE: f64 = 0.3;
const MAX_COORDINATE: f64 = 1e10;
/// Where the ids of agents that cannot have their own name as one begin.
const FIRST_MADE_UP_ID: u64 = 1 << 63;
const TIME_UNIT_ADVICE: &str =
    "if the times are not seconds, name their unit, as in --trajectory-columns time_ms=1";

/// In the engine's axes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Point {
    agent: u64,
    pub time: f64,
    pub position: DVec3,
    /// Radians from +Z toward +X, or NaN.
    heading: f64,
}

impl Point {
    /// The table's ground is XY, and its `heading` is degrees from +X toward +Y.
    pub fn from_table(time: f64, [x, y, height]: [f64; 3], heading: Option<f64>) -> Result<Self> {
        let position = DVec3::new(x, height, 0.0 - y);
        require!(position.length() < MAX_COORDINATE, "({x}, {y}) is beyond {MAX_COORDINATE:e} m");
        require!(
            time.abs() < MAX_COORDINATE,
            "the time {time} is beyond {MAX_COORDINATE:e} s; {TIME_UNIT_ADVICE}"
        );
        let heading = heading.map_or(f64::NAN, |degrees| (degrees % 360.0 + 90.0).to_radians());
        Ok(Self { agent: 0, time: time + 0.0, position, heading })
    }

    pub fn heading(&self) -> Option<f64> {
        Some(self.heading).filter(|heading| !heading.is_nan())
    }

    /// The heading in degrees from the table's +X toward its +Y.
    pub fn table_heading(&self) -> Option<f64> {
        self.heading().map(|heading| heading.to_degrees() - 90.0)
    }

    pub fn at_height(self, height: f64) -> Self {
        Self { position: self.position.with_y(height), ..self }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { position: self.position * factor, ..self }
    }

    /// The point as it would be had the table's heading been read as radians.
    pub fn with_heading_in_radians(self) -> Self {
        let heading = self.table_heading().map_or(f64::NAN, |radians| radians + FRAC_PI_2);
        Self { heading, ..self }
    }

    fn order(&self, other: &Self) -> Ordering {
        self.agent.cmp(&other.agent).then(self.time.total_cmp(&other.time))
    }
}

/// Reads a range of a file's points, a batch at a time.
#[derive(Debug)]
pub(super) struct Reader {
    left: Range<u64>,
    /// Last first.
    batch: Vec<Point>,
}

impl Reader {
    pub fn new(range: Range<u64>) -> Self {
        Self { left: range, batch: Vec::new() }
    }

    pub fn next(&mut self, mut file: &File) -> Result<Option<Point>> {
        if self.batch.is_empty() && !self.left.is_empty() {
            let count = BATCH.min(self.left.end - self.left.start);
            self.batch.resize(count as usize, Point::zeroed());
            let start = SeekFrom::Start(self.left.start * size_of::<Point>() as u64);
            in_temp(file.seek(start))?;
            in_temp(file.read_exact(bytemuck::cast_slice_mut(&mut self.batch)))?;
            self.batch.reverse();
            self.left.start += count;
        }
        Ok(self.batch.pop())
    }
}

fn in_temp<T>(result: io::Result<T>) -> Result<T> {
    result.or_else(|cause| Err(cause).at(&std::env::temp_dir()))
}

/// One agent's points.
#[derive(Debug)]
pub(super) struct Track {
    pub name: String,
    pub id: NonZeroU64,
    pub points: Range<u64>,
    pub start: f64,
    pub end: f64,
    /// The way in which it first goes, if it ever does.
    pub first_way: Option<DVec3>,
}

#[derive(Debug)]
pub(super) struct Store {
    pub file: File,
    /// In order of arrival. There is at least one.
    pub tracks: Vec<Track>,
    /// How many rows were left out for being the same as another.
    pub repeats: u64,
    /// Whether any point has a height other than 0.
    pub has_heights: bool,
}

impl Store {
    pub fn points(&self, track: &Track) -> impl Iterator<Item = Result<Point>> {
        read_points(&self.file, track.points.clone())
    }

    /// The same tracks in a new file, with `change` applied to every point. It must keep the time.
    pub fn map(mut self, change: impl Fn(Point) -> Point) -> Result<Self> {
        self.tracks.sort_by_key(|track| track.points.start);
        let end = self.tracks.last().map_or(0, |track| track.points.end);
        let names = self.tracks.into_iter().map(|track| (track.name, track.id)).collect();
        let points = read_points(&self.file, 0..end).map(|point| point.map(&change));
        Ok(Self { repeats: self.repeats, ..write_tracks(points, names)? })
    }
}

fn read_points(file: &File, range: Range<u64>) -> impl Iterator<Item = Result<Point>> {
    let mut reader = Reader::new(range);
    std::iter::from_fn(move || reader.next(file).transpose())
}

/// An agent's name, without what spreadsheets and NumPy add to a whole number: `7.0`, `7,0` and
/// `7.000000e+00` are all `7`.
pub(super) fn plain_name(name: &str) -> Cow<'_, str> {
    let Some((whole, rest)) = name.split_once(['.', ',']) else { return name.into() };
    if whole.parse::<u64>().is_ok() && ["0", "00"].contains(&rest) {
        return whole.into();
    }
    match name.parse::<f64>() {
        Ok(number) if rest.contains("e+0") && number.fract() == 0.0 => number.to_string().into(),
        _ => name.into(),
    }
}

#[derive(Default)]
pub(super) struct Sorter {
    /// Each agent's number, in order of first mention.
    agents: HashMap<String, u64>,
    unsorted: Vec<Point>,
    file: Option<File>,
    runs: Vec<Range<u64>>,
    pub traits: StatedTraits,
}

impl Sorter {
    pub fn add(&mut self, name: &str, point: Point) -> Result<()> {
        require!(!name.is_empty(), "the id is empty");
        require!(!name.eq_ignore_ascii_case("total"), "a row of totals is not an agent; remove it");
        let count = self.agents.len() as u64;
        let known = self.agents.get(name).copied();
        let agent = known.unwrap_or_else(|| *self.agents.entry(name.to_owned()).or_insert(count));
        self.unsorted.push(Point { agent, ..point });
        if self.unsorted.len() == RUN { in_temp(self.write_run()) } else { Ok(()) }
    }

    fn write_run(&mut self) -> io::Result<()> {
        self.unsorted.sort_unstable_by(Point::order);
        let mut file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        file.write_all(bytemuck::cast_slice(&self.unsorted))?;
        let start = self.runs.last().map_or(0, |run| run.end);
        self.runs.push(start..start + self.unsorted.len() as u64);
        self.file = Some(file);
        self.unsorted.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<Store> {
        in_temp(self.write_run())?;
        let runs = match self.file {
            Some(runs) if !self.agents.is_empty() => runs,
            _ => return Err(Error::Argument("it has no rows".to_owned())),
        };
        let merged =
            (self.runs.into_iter().map(|run| read_points(&runs, run))).kmerge_by(|a, b| {
                a.as_ref().ok().zip(b.as_ref().ok()).is_none_or(|(a, b)| a.order(b).is_lt())
            });
        write_tracks(merged, name_agents(self.agents))
    }
}

/// Each agent's name and id, by its number. Ids do not depend on the order of the rows.
fn name_agents(agents: HashMap<String, u64>) -> Vec<(String, NonZeroU64)> {
    let mut made_up = NonZeroU64::MIN.saturating_add(FIRST_MADE_UP_ID - 1);
    let mut named = Vec::new();
    for (name, number) in agents.into_iter().sorted() {
        let own = name.parse::<NonZeroU64>().ok();
        let own = own.filter(|id| id.get() < FIRST_MADE_UP_ID && id.to_string() == name);
        let next = made_up.saturating_add(own.is_none().into());
        named.push((number, name, own.unwrap_or(std::mem::replace(&mut made_up, next))));
    }
    named.into_iter().sorted().map(|(_, name, id)| (name, id)).collect()
}

fn write_tracks(
    points: impl Iterator<Item = Result<Point>>,
    names: Vec<(String, NonZeroU64)>,
) -> Result<Store> {
    let mut writer = BufWriter::new(in_temp(tempfile::tempfile())?);
    let mut tracks = Vec::<Track>::new();
    let mut names = names.into_iter();
    let mut repeats = 0;
    let mut has_heights = false;
    let mut first = Point::zeroed();
    let mut last = Point::zeroed();
    for point in points {
        let point = point?;
        let written = tracks.last().map_or(0, |track| track.points.end);
        if tracks.is_empty() || point.agent != last.agent {
            let (name, id) = names.next().expect("every agent has a name");
            let start = point.time;
            let end = point.time;
            let points = written..written;
            tracks.push(Track { name, id, points, start, end, first_way: None });
            first = point;
        } else if point.time == last.time {
            let name = &tracks[tracks.len() - 1].name;
            let time = point.time;
            let is_repeat = bytemuck::bytes_of(&point) == bytemuck::bytes_of(&last);
            require!(is_repeat, "agent {name:?} has two different rows at {time} s");
            repeats += 1;
            continue;
        }
        let track = tracks.last_mut().expect("one was added");
        has_heights |= point.position.y != 0.0;
        let way = point.position - first.position;
        (track.points.end, track.end, last) = (written + 1, point.time, point);
        track.first_way =
            track.first_way.or((way.with_y(0.0).length() > FIRST_STRIDE).then_some(way));
        in_temp(writer.write_all(bytemuck::bytes_of(&point)))?;
    }
    let file = in_temp(writer.into_inner().map_err(io::Error::from))?;
    tracks.sort_by(|a, b| a.start.total_cmp(&b.start).then(a.id.cmp(&b.id)));
    let end = tracks.iter().map(|track| track.end).fold(f64::MIN, f64::max);
    require!(end - tracks[0].start <= 1e9, "it lasts for more than 1e9 s; {TIME_UNIT_ADVICE}");
    Ok(Store { file, tracks, repeats, has_heights })
}
