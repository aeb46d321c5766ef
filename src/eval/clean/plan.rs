//! Which frames of which clips a clean dataset holds, and under what names.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Component, Path};

use itertools::Itertools;
use serde::Deserialize;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::error::require;
use crate::eval::Verdict;
use crate::eval::store::{Finished, label};
use crate::formats::Conversion;
use crate::{Error, Result};

/// The most letters of a clip's name that go into a file's.
const NAME_LETTERS: usize = 40;

/// The columns that cleaning needs. Every version has all but the last.
#[derive(Deserialize)]
pub(super) struct Row {
    file: String,
    pub clip: String,
    pub frames: Option<usize>,
    pub fps: Option<f64>,
    verdict: Verdict,
    clean_ranges: String,
    pub format: String,
    pub unit: Option<f64>,
    pub up: String,
    #[serde(default)]
    duplicate_of: String,
}

/// What the journal knows of a file, and the table does not.
#[derive(Deserialize)]
pub(super) struct Source {
    pub file: String,
    pub folder: String,
    #[serde(default)]
    pub checksum: Option<u64>,
    clips: Vec<SourceClip>,
}

#[derive(Deserialize)]
struct SourceClip {
    index: usize,
    #[serde(default)]
    first_frame: usize,
}

/// What becomes of a clip.
pub(super) enum Fate {
    Dropped,
    Duplicate,
    Whole,
    Trimmed,
}

/// One file of the clean dataset.
pub(super) struct Piece {
    /// The file's path within that dataset, with `/`.
    pub name: String,
    /// The frames that it takes from its clip.
    pub frames: Range<usize>,
}

pub(super) struct PlannedClip {
    pub row: Row,
    /// The clip's place in its file.
    pub index: usize,
    pub fate: Fate,
    pub pieces: Vec<Piece>,
}

pub(super) struct PlannedFile {
    pub source: Source,
    pub clips: Vec<PlannedClip>,
}

/// Each file that has rows, with those.
fn files(evaluation: &Finished) -> Result<impl Iterator<Item = Result<(Source, Vec<Row>)>>> {
    let mut rows = evaluation.rows::<Row>()?.peekable();
    let mut sources = evaluation.files::<Source>()?.filter_ok(|source| !source.clips.is_empty());
    let differs = || {
        let problem = "the evaluation's table does not match its journal; eval --resume mends it";
        Error::Argument(problem.to_owned())
    };
    Ok(std::iter::from_fn(move || {
        rows.peek()?;
        Some(sources.next().unwrap_or_else(|| Err(differs())).and_then(|source| {
            let own: Vec<Row> = rows.by_ref().take(source.clips.len()).try_collect()?;
            let is_own = own.iter().filter(|row| row.file == source.file).count();
            if is_own == source.clips.len() { Ok((source, own)) } else { Err(differs()) }
        }))
    }))
}

/// The label that a clip shares with its copies.
fn family(row: &Row, source: &Source) -> String {
    if row.duplicate_of.is_empty() {
        label(&row.file, &row.clip, source.clips.len() > 1)
    } else {
        row.duplicate_of.clone()
    }
}

pub(super) struct Plan<'a> {
    evaluation: &'a Finished,
    conversion: Conversion,
    /// For each clip that has copies, the best verdict among them all.
    best: HashMap<String, Verdict>,
    /// How many files have rows.
    pub files: usize,
    /// A hash of all that decides the clean dataset's files.
    pub fingerprint: u64,
}

impl<'a> Plan<'a> {
    pub fn new(evaluation: &'a Finished, conversion: Conversion) -> Result<Self> {
        let mut best = HashMap::new();
        for row in evaluation.rows::<Row>()? {
            let original = row?.duplicate_of;
            if !original.is_empty() {
                best.insert(original, Verdict::Drop);
            }
        }
        let mut hash = Xxh3::new();
        hash.update(format!("{conversion:?}").as_bytes());
        let mut count = 0;
        for file in files(evaluation)? {
            let (source, rows) = file?;
            count += 1;
            for row in rows {
                let family = family(&row, &source);
                if let Some(best) = best.get_mut(&family)
                    && (row.verdict as u8) < *best as u8
                {
                    *best = row.verdict;
                }
                let Row { file, clip, frames, fps, verdict, clean_ranges, unit, up, .. } = row;
                let facts = (file, clip, frames, fps, verdict, clean_ranges, unit, up, family);
                hash.update(format!("{facts:?} {:?}", source.checksum).as_bytes());
            }
        }
        Ok(Self { evaluation, conversion, best, files: count, fingerprint: hash.digest() })
    }

    /// Each file in turn. Of a clip and its copies, the first with the best verdict is written.
    pub fn into_files(mut self) -> Result<impl Iterator<Item = Result<PlannedFile>>> {
        let mut names = Names::default();
        Ok(files(self.evaluation)?.map(move |file| {
            let (source, rows) = file?;
            let mut clips = Vec::new();
            for (row, clip) in rows.into_iter().zip(&source.clips) {
                let fate = self.fate(&row, &source);
                let whole = clip.first_frame..row.frames.unwrap_or(0);
                let ranges = match fate {
                    Fate::Whole => vec![whole],
                    Fate::Trimmed => ranges(&row.clean_ranges)?,
                    Fate::Dropped | Fate::Duplicate => Vec::new(),
                };
                let mut pieces = Vec::new();
                for frames in ranges {
                    let is_within = !frames.is_empty() && Some(frames.end) <= row.frames;
                    require!(is_within, "{} does not have the frames {frames:?}", row.file);
                    let mut stem = stem(&row, source.clips.len() > 1);
                    if matches!(fate, Fate::Trimmed) {
                        stem += &format!("_{}-{}", frames.start, frames.end - 1);
                    }
                    let extension = self.conversion.extension(&row.format, row.file.as_ref());
                    pieces.push(Piece { name: names.take(&stem, extension), frames });
                }
                clips.push(PlannedClip { row, index: clip.index, fate, pieces });
            }
            Ok(PlannedFile { source, clips })
        }))
    }

    fn fate(&mut self, row: &Row, source: &Source) -> Fate {
        if row.verdict == Verdict::Drop {
            return Fate::Dropped;
        }
        if let Some(best) = self.best.get_mut(&family(row, source)) {
            if *best != row.verdict {
                return Fate::Duplicate;
            }
            // No clip that is written has this verdict, so all later copies are left out.
            *best = Verdict::Drop;
        }
        if row.verdict == Verdict::Keep { Fate::Whole } else { Fate::Trimmed }
    }
}

/// Reads `clean_ranges`.
fn ranges(text: &str) -> Result<Vec<Range<usize>>> {
    let range = |word: &str| {
        let (first, last) = word.split_once('-')?;
        Some(first.parse().ok()?..last.parse::<usize>().ok()?.checked_add(1)?)
    };
    let ranges: Option<_> = text.split_whitespace().map(range).collect();
    ranges.ok_or_else(|| Error::Argument(format!("{text:?} are not ranges of frames")))
}

/// A clip's path in the clean dataset, without an extension. It never leads out of that.
fn stem(row: &Row, has_several: bool) -> String {
    let path = Path::new(&row.file).with_extension("");
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let mut stem = parts.map(|part| part.as_os_str().to_string_lossy()).join("/");
    if has_several {
        // The clips of a batch are named after their file already.
        let own = path.file_name().unwrap_or_default().to_string_lossy() + "_";
        let letters = row.clip.strip_prefix(&*own).unwrap_or(&row.clip).chars().take(NAME_LETTERS);
        stem.push('_');
        stem.extend(letters.map(|it| if it.is_alphanumeric() || it == '-' { it } else { '_' }));
    }
    stem
}

/// Hashes of the names that are taken, in lower case, as some file systems have them.
#[derive(Default)]
struct Names {
    taken: HashSet<u64>,
    /// How many names have clashed. It numbers the next that does.
    clashes: usize,
}

impl Names {
    fn take(&mut self, stem: &str, extension: &str) -> String {
        let mut name = format!("{stem}.{extension}");
        while !self.taken.insert(xxh3_64(name.to_lowercase().as_bytes())) {
            self.clashes += 1;
            name = format!("{stem}~{}.{extension}", self.clashes);
        }
        name
    }
}
