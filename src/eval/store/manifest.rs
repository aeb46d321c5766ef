//! What a folder of results says about itself.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Doubt;
use crate::eval::{FileResult, Status, Verdict};
use crate::manifest::check_version;
use crate::{Error, Result, files, text};

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const KIND: &str = "afterswing evaluation";

/// An evaluation's totals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Summary {
    /// How many files have rows.
    pub files: u64,
    /// How many files are not animation.
    pub skipped: u64,
    /// How many clips were measured, which are those to keep, to trim and to drop.
    pub clips: u64,
    /// How many clips are within every limit.
    pub keep: u64,
    /// How many clips are within every limit only in their clean ranges.
    pub trim: u64,
    /// How many measured clips are past a limit that trimming cannot mend.
    pub drop: u64,
    /// How many measured clips are copies of earlier ones, whatever their verdicts.
    pub duplicates: u64,
    /// How many rows have an error.
    pub errors: u64,
    /// The length of all measured clips, in seconds.
    pub seconds: f64,
    /// How many clips are past each metric's limit.
    pub reasons: BTreeMap<String, u64>,
    /// What to check before relying on the results.
    pub doubts: Vec<Doubt>,
}

impl Summary {
    pub(super) fn add(&mut self, result: &FileResult) {
        if result.clips.is_empty() {
            self.skipped += 1;
        } else {
            self.files += 1;
        }
        for clip in &result.clips {
            let row = &clip.row;
            if row.status == Status::Error {
                self.errors += 1;
                continue;
            }
            self.clips += 1;
            self.duplicates += u64::from(!row.duplicate_of.is_empty());
            match row.verdict {
                Verdict::Keep => self.keep += 1,
                Verdict::Trim => self.trim += 1,
                Verdict::Drop => self.drop += 1,
            }
            if let (Some(frames), Some(fps)) = (row.frames, row.fps) {
                let keyed = frames.saturating_sub(clip.first_frame);
                self.seconds += keyed.saturating_sub(1) as f64 / fps;
            }
            for reason in row.reasons.split_whitespace() {
                *self.reasons.entry(reason.to_owned()).or_default() += 1;
            }
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    pub kind: String,
    pub format_version: u32,
    pub metrics_version: u32,
    pub afterswing_version: String,
    /// Whether the tables beside it are whole.
    pub complete: bool,
    pub shard: u32,
    pub shards: u32,
    /// A hash of the names of all shards' files.
    pub dataset: String,
    pub summary: Summary,
    pub settings: Value,
}

impl Manifest {
    /// `None` if the folder has none, or has something else's.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        let absent = [ErrorKind::NotFound, ErrorKind::NotADirectory, ErrorKind::IsADirectory];
        let bytes = match files::read_input(&path) {
            Ok(bytes) => bytes,
            Err(Error::Io { cause, .. }) if absent.contains(&cause.kind()) => return Ok(None),
            Err(error) => return Err(error),
        };
        let json = serde_json::from_str::<Value>(&text::decode_all(&bytes)).ok();
        let Some(json) = json.filter(|json| json["kind"] == KIND) else { return Ok(None) };
        check_version(json["format_version"].as_u64().unwrap_or(0), &path)?;
        serde_json::from_value(json).map(Some).map_err(|error| Error::file(&path, error))
    }

    /// Whether the folder has, or may have, the files of `--arrays`.
    pub fn has_arrays(&self) -> bool {
        self.settings["arrays"] == true
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        files::write_whole(&folder.join(MANIFEST), |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            file.write_all(b"\n")
        })
    }
}
