//! Writing the clips that an evaluation kept, and the clean ranges of those that it trimmed.

mod plan;
mod sources;

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::store::{Cell, Finished, Table};
use crate::error::{AtPath, require};
use crate::files::{self, LockFile};
use crate::formats::Conversion;
use crate::{Error, Result, Unit, Up};
use plan::{Fate, Plan, PlannedFile};
use sources::Sources;

pub(crate) const INDEX: &str = "index.csv";
/// Marks a folder as a clean dataset, and says what it was made from.
const MARK: &str = "afterswing-clean.json";
const LOCK: &str = ".clean.lock";
#[rustfmt::skip]
const COLUMNS: [&str; 10] = [
    "file", "frames", "fps", "unit", "up", "source", "clip", "first_frame", "last_frame", "source_fps",
];
const FILES_AT_ONCE: usize = 256;

/// How a clean dataset is written. With no rate, unit or up axis, each file keeps its own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CleanOptions {
    /// The frames per second to resample all clips to.
    pub rate: Option<f64>,
    /// The unit of length to write. GLB keeps its own.
    pub unit: Option<Unit>,
    /// The axis that points up in the written files. GLB keeps its own.
    pub up: Option<Up>,
    /// The folder that the evaluation's file names are relative to, if the paths that it was given
    /// no longer lead there.
    pub source: Option<PathBuf>,
}

/// What [`clean`] wrote and left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cleaned {
    /// How many files the clean dataset has, besides its index.
    pub files: u64,
    /// How many of those an earlier run had written.
    pub resumed: u64,
    /// How many clips are there whole.
    pub kept: u64,
    /// How many clips are there as their clean ranges.
    pub trimmed: u64,
    /// How many rows are left out for their verdict or their error.
    pub dropped: u64,
    /// How many clips are left out because a copy is there.
    pub duplicates: u64,
    /// For each source file whose clips could not be written, its name and why.
    pub failures: Vec<String>,
    /// What the clean dataset lacks or does not follow, in words for the user.
    pub warnings: Vec<String>,
}

/// Writes the sound clips of a finished `evaluation` into `out`, a file each, with an index back to
/// their sources. It runs in the current rayon pool, and goes on where an earlier run stopped.
/// `progress` gets how many more source files are done, and how many there are.
///
/// # Errors
///
/// If `evaluation` is not a finished one; if the rate is outside 0.001 to 100,000; or if `out` holds
/// anything but this same clean dataset, or cannot be written. A source that is missing or has
/// changed is only among the [`failures`](Cleaned::failures).
pub fn clean(
    evaluation: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &CleanOptions,
    mut progress: impl FnMut(usize, usize),
) -> Result<Cleaned> {
    let out = out.as_ref();
    if let Some(rate) = options.rate {
        require!((1e-3..=1e5).contains(&rate), "a rate of {rate} is outside 0.001 to 100000");
    }
    let evaluation = Finished::open(evaluation.as_ref())?;
    let conversion = Conversion { rate: options.rate, unit: options.unit, up: options.up };
    let sources = Sources::new(&evaluation, options.source.as_deref(), conversion)?;
    let plan = Plan::new(&evaluation, conversion)?;
    let _lock = claim(out, plan.fingerprint)?;

    let mut cleaned = Cleaned::default();
    let mut index = Table::create(&out.join(INDEX), COLUMNS)?;
    let mut unconverted = 0;
    let mut has_npy = false;
    let all = plan.files;
    for batch in &plan.into_files()?.chunks(FILES_AT_ONCE) {
        let batch: Vec<_> = batch.try_collect()?;
        let outcomes = batch.par_iter().with_max_len(1).map(|file| sources.write(file, out));
        for (file, outcome) in batch.iter().zip(Vec::from_par_iter(outcomes)) {
            match outcome {
                Ok(resumed) => {
                    cleaned.resumed += resumed;
                    cleaned.count(file);
                    let mut pieces = file.clips.iter().flat_map(|clip| &clip.pieces);
                    has_npy |= pieces.any(|piece| piece.name.ends_with(".npy"));
                    unconverted += list(file, conversion, &mut index)?;
                }
                Err(error) => cleaned.failures.push(error.to_string()),
            }
        }
        progress(batch.len(), all);
    }
    let mut index = index.finish()?;
    index.sync()?;
    index.commit()?;

    cleaned.warnings.extend(evaluation.shard_warning());
    if unconverted > 0 {
        let problem = "GLB cannot take another unit or up axis, and the index has each file's own";
        cleaned.warnings.push(format!("{problem}: {unconverted} of {} differ", cleaned.files));
    }
    if has_npy && let Some(rate) = options.rate {
        cleaned
            .warnings
            .push(format!("a .npy file cannot state its rate; read it with --fps {rate}"));
    }
    if cleaned.files == 0 && cleaned.failures.is_empty() {
        cleaned.warnings.push("the evaluation has no clip to keep or to trim".to_owned());
    }
    Ok(cleaned)
}

impl Cleaned {
    fn count(&mut self, file: &PlannedFile) {
        for clip in &file.clips {
            self.files += clip.pieces.len() as u64;
            match clip.fate {
                Fate::Whole => self.kept += 1,
                Fate::Trimmed => self.trimmed += 1,
                Fate::Dropped => self.dropped += 1,
                Fate::Duplicate => self.duplicates += 1,
            }
        }
    }
}

/// Takes a folder that is new, empty, or begun with the same `fingerprint`. Files appear there whole,
/// so each that exists is finished.
fn claim(out: &Path, fingerprint: u64) -> Result<LockFile> {
    fs::create_dir_all(out).at(out)?;
    let path = out.join(MARK);
    let mark = json!({
        "kind": "afterswing clean dataset",
        "fingerprint": format!("{fingerprint:016x}"),
    });
    if path.try_exists().at(&path)? {
        let earlier = serde_json::from_slice::<Value>(&files::read_input(&path)?).ok();
        if earlier.as_ref() != Some(&mark) {
            let problem = "it was written from other results or flags, so it is left alone";
            return Err(Error::file(out, problem));
        }
    } else {
        for entry in out.read_dir().at(out)? {
            let path = entry.at(out)?.path();
            // A new volume has this folder, and a kill may have left a draft of the mark.
            if !path.ends_with("lost+found") && !files::is_draft(&path) {
                let problem = "it is not empty and not a clean dataset, so it is left alone";
                return Err(Error::file(out, problem));
            }
        }
        files::write_whole(&path, |file| writeln!(file, "{mark:#}"))?;
    }
    LockFile::acquire(&out.join(LOCK))?
        .ok_or_else(|| Error::file(out, "another run is writing here"))
}

/// Adds a file's pieces to the index. Returns how many lack the unit or the axis that was asked for.
fn list(file: &PlannedFile, conversion: Conversion, index: &mut Table) -> Result<u64> {
    let mut unconverted = 0;
    for clip in file.clips.iter().filter(|clip| !clip.pieces.is_empty()) {
        let row = &clip.row;
        let fps = row.fps.unwrap_or(f64::NAN);
        let own_unit = Unit::new(row.unit.unwrap_or(f64::NAN))?;
        let (unit, up) = conversion.space(&row.format, own_unit, row.up.parse()?);
        if conversion.unit.is_some_and(|it| it != unit) || conversion.up.is_some_and(|it| it != up)
        {
            unconverted += clip.pieces.len() as u64;
        }
        for piece in &clip.pieces {
            index.add([
                Cell::Text(&piece.name),
                Cell::Number(conversion.frames(piece.frames.len(), fps) as f64),
                Cell::Number(conversion.rate.unwrap_or(fps)),
                Cell::Number(unit.metres()),
                Cell::Text(&up.to_string()),
                Cell::Text(&file.source.file),
                Cell::Text(&row.clip),
                Cell::Number(piece.frames.start as f64),
                Cell::Number((piece.frames.end - 1) as f64),
                Cell::Number(fps),
            ])?;
        }
    }
    Ok(unconverted)
}
