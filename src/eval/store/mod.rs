//! A folder of results. Its journal is the record, and every table is made from that at the end.

mod arrays;
mod journal;
mod manifest;
mod merge;
mod report;
mod tables;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub(super) use journal::JOURNAL;
pub use manifest::Summary;
pub use merge::merge;

use super::{Dataset, DatasetFile, Evaluator, FileResult, METRICS_VERSION};
use crate::error::AtPath;
use crate::files::{self, Pending};
use crate::manifest::FORMAT_VERSION;
use crate::{Error, Result};
use arrays::Arrays;
use journal::{Journal, Line};
use manifest::{KIND, Manifest};
use report::Report;
use tables::Tables;

/// An evaluation's folder, while results are added to it.
///
/// Earlier tables stay whole until [`Results::finish`] replaces them.
#[derive(Debug)]
pub struct Results {
    folder: PathBuf,
    journal: Journal,
    manifest: Manifest,
}

impl Results {
    /// Opens a folder that is missing, empty, or an evaluation's. Any other is refused.
    pub fn create(folder: impl AsRef<Path>, evaluator: &Evaluator) -> Result<Self> {
        let manifest = Manifest {
            kind: KIND.to_owned(),
            format_version: FORMAT_VERSION,
            metrics_version: METRICS_VERSION,
            settings: evaluator.recipe.describe(&evaluator.options),
            ..Manifest::default()
        };
        Ok(Self { folder: folder.as_ref().to_owned(), journal: claim(folder.as_ref())?, manifest })
    }

    /// Those of `files` for which the folder has no result with this content and these settings.
    /// Evaluating only them resumes an earlier run.
    pub fn unfinished(&self, files: &[DatasetFile], evaluator: &Evaluator) -> Vec<DatasetFile> {
        let is_finished = |file: &DatasetFile| {
            let known = self.journal.lines.get(file.name()).and_then(|line| line.content);
            known.is_some_and(|known| {
                file.read()
                    .ok()
                    .flatten()
                    .is_some_and(|it| evaluator.content_hash(file, &it) == known)
            })
        };
        files.par_iter().filter(|file| !is_finished(file)).cloned().collect()
    }

    /// Records results, in any order. A file's latest counts.
    pub fn add(&mut self, results: &[FileResult]) -> Result<()> {
        self.journal.add(results)
    }

    /// Writes the tables and the report of `dataset`, whose every file must have a result.
    pub fn finish(self, dataset: &Dataset) -> Result<Summary> {
        let line = |file: &DatasetFile| match self.journal.lines.get(file.name()) {
            Some(&line) => Ok((&self.journal, line)),
            None => Err(Error::Argument(format!("{} has not been evaluated", file.name()))),
        };
        let lines = dataset.files().iter().map(line).collect::<Result<Vec<_>>>()?;
        let ([shard, shards], dataset) = (dataset.shard, format!("{:016x}", dataset.fingerprint));
        publish(&self.folder, &lines, Manifest { shard, shards, dataset, ..self.manifest.clone() })
    }

    /// The paths of a finished folder's table of clips and of its report.
    pub fn paths(folder: impl AsRef<Path>) -> [PathBuf; 2] {
        [tables::CLIPS, report::REPORT].map(|name| folder.as_ref().join(name))
    }
}

/// Makes sure that a folder is ours, and clears away what a kill left half-written.
fn claim(folder: &Path) -> Result<Journal> {
    std::fs::create_dir_all(folder).at(folder)?;
    let entries =
        folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>).at(folder)?;
    if Manifest::read(folder)?.is_none() && !entries.is_empty() && !folder.join(JOURNAL).exists() {
        return Err(Error::file(
            folder,
            "it is not empty and not an evaluation's, so it is left alone",
        ));
    }
    let journal = Journal::open(folder)?;
    let mut drafts = entries.iter().map(|entry| entry.path()).filter(|path| files::is_draft(path));
    drafts.try_for_each(|path| std::fs::remove_file(&path).at(&path))?;
    Ok(journal)
}

/// Makes every output from journals' lines, which are in the order of their files.
fn publish(folder: &Path, lines: &[(&Journal, Line)], mut manifest: Manifest) -> Result<Summary> {
    let results = || journal::results(lines);
    let has_arrays = manifest.settings["arrays"] == true;
    let mut arrays =
        has_arrays.then(|| Arrays::create(folder, results().map(|it| Ok(it?.0)))).transpose()?;
    let (mut journal, mut tables) =
        (Pending::create(&folder.join(JOURNAL))?, Tables::create(folder)?);
    let mut report = Report::default();
    (manifest.summary, manifest.journal_bytes) = Default::default();
    for result in results() {
        let (result, line) = result?;
        journal.put(line.as_bytes())?;
        manifest.journal_bytes += line.len() as u64;
        manifest.summary.add(&result);
        tables.add(&result)?;
        arrays.iter_mut().try_for_each(|arrays| arrays.add(&result))?;
        report.add(result);
    }
    manifest.summary.seconds = super::row::rounded(manifest.summary.seconds, 3);
    let mut outputs = vec![journal, report.finish(folder, &manifest)?];
    outputs.extend(
        tables
            .finish()?
            .into_iter()
            .chain(arrays.map(Arrays::finish).transpose()?.into_iter().flatten()),
    );
    outputs.par_iter_mut().try_for_each(Pending::sync)?;

    // While old and new tables are mixed, the folder must not pass for whole.
    if Manifest::read(folder)?.is_some() {
        Manifest { complete: false, ..manifest.clone() }.write(folder)?;
        if !has_arrays {
            Arrays::remove(folder)?;
        }
    }
    outputs.into_iter().try_for_each(Pending::commit)?;
    manifest.complete = true;
    manifest.write(folder).map(|()| manifest.summary)
}
