//! Reading a finished evaluation, whichever columns its version has.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::claim::is_unfinished;
use super::journal::JOURNAL;
use super::manifest::Manifest;
use super::tables::ROWS;
use crate::error::AtPath;
use crate::{Error, Result};

pub(in crate::eval) struct Finished {
    folder: PathBuf,
    manifest: Manifest,
}

impl Finished {
    pub fn open(folder: &Path) -> Result<Self> {
        folder.metadata().at(folder)?;
        let is_under_way = is_unfinished(folder)?;
        match Manifest::read(folder)? {
            Some(manifest) if manifest.complete && !is_under_way => {
                Ok(Self { folder: folder.to_owned(), manifest })
            }
            None if !is_under_way => Err(Error::file(folder, "it is not an evaluation's folder")),
            _ => Err(Error::file(folder, "its evaluation is not finished; eval --resume ends it")),
        }
    }

    /// The resolved settings, as the manifest has them.
    pub fn settings(&self) -> &Value {
        &self.manifest.settings
    }

    pub fn metrics_version(&self) -> u32 {
        self.manifest.metrics_version
    }

    /// A warning if the folder holds only a part of its dataset.
    pub fn shard_warning(&self) -> Option<String> {
        let Manifest { shard, shards, .. } = self.manifest;
        let folder = self.folder.display();
        (shards > 1)
            .then(|| format!("{folder} is only shard {shard} of {shards}; merge joins them"))
    }

    /// The rows of the table of clips. A table that has lost some ends with an error.
    pub fn rows<T: DeserializeOwned>(&self) -> Result<impl Iterator<Item = Result<T>> + use<T>> {
        let path = self.folder.join(ROWS);
        let summary = &self.manifest.summary;
        let count = summary.clips.saturating_add(summary.errors);
        let mut rows = json_lines(path.clone())?;
        let cut_off = move || Error::file(&path, "it is cut off; eval --resume mends it");
        Ok((0..count).map(move |_| rows.next().unwrap_or_else(|| Err(cut_off()))))
    }

    /// The journal's results. Those of the table's files come first, in the table's order.
    pub fn files<T: DeserializeOwned>(&self) -> Result<impl Iterator<Item = Result<T>> + use<T>> {
        json_lines(self.folder.join(JOURNAL))
    }
}

fn json_lines<T: DeserializeOwned>(path: PathBuf) -> Result<impl Iterator<Item = Result<T>>> {
    let lines = BufReader::new(File::open(&path).at(&path)?).lines();
    Ok(lines.zip(1..).map(move |(text, line)| {
        serde_json::from_str(&text.at(&path)?).map_err(|error| Error::File {
            path: path.clone(),
            line: Some(line),
            problem: error.to_string(),
        })
    }))
}
