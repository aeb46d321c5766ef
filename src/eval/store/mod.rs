//! A folder of results. Its journal is the record, and every table is made from that at the end.

mod arrays;
mod claim;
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

use super::excerpt::Excerpt;
use super::{Dataset, DatasetFile, EvalOptions, Evaluator, FileResult, METRICS_VERSION};
use crate::files::Pending;
use crate::manifest::FORMAT_VERSION;
use crate::{Error, Result};
use arrays::Arrays;
use claim::Claim;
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
    claim: Claim,
    journal: Journal,
    options: EvalOptions,
    manifest: Manifest,
}

impl Results {
    /// Opens a folder that is missing, empty, or an evaluation's. Any other is refused.
    pub fn create(folder: impl AsRef<Path>, evaluator: &Evaluator) -> Result<Self> {
        let manifest = Manifest {
            kind: KIND.to_owned(),
            format_version: FORMAT_VERSION,
            metrics_version: METRICS_VERSION,
            afterswing_version: env!("CARGO_PKG_VERSION").to_owned(),
            settings: evaluator.recipe.describe(&evaluator.options),
            ..Manifest::default()
        };
        let (folder, options) = (folder.as_ref().to_owned(), evaluator.options.clone());
        let (claim, journal) = (Claim::new(&folder)?, Journal::open(&folder)?);
        Ok(Self { folder, claim, journal, options, manifest })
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
    /// The results of other files stay in the journal, for a later run to resume from.
    pub fn finish(self, dataset: &Dataset) -> Result<Summary> {
        let line = |file: &DatasetFile| match self.journal.lines.get(file.name()) {
            Some(&line) => Ok((&self.journal, line)),
            None => Err(Error::Argument(format!("{} has not been evaluated", file.name()))),
        };
        let lines = dataset.files().iter().map(line).collect::<Result<Vec<_>>>()?;
        let others = self.journal.lines.iter().filter(|(name, _)| dataset.file(name).is_none());
        let others = Vec::from_iter(others.map(|(_, &line)| (&self.journal, line)));
        // A clip that was not among the worst when it was evaluated may be so now.
        let excerpt = |name: &str, index: usize| {
            let files = std::slice::from_ref(dataset.file(name)?);
            let result = Evaluator::new(&self.options).ok()?.evaluate_files(files).pop()?;
            result.clips.into_iter().find(|clip| clip.index == index)?.excerpt
        };
        let ([shard, shards], dataset) = (dataset.shard, format!("{:016x}", dataset.fingerprint));
        let manifest = Manifest { shard, shards, dataset, ..self.manifest };
        let summary = publish(&self.folder, [&lines, &others], manifest, excerpt)?;
        self.claim.finish().map(|()| summary)
    }

    /// The paths of a finished folder's table of clips and of its report.
    #[cfg(feature = "cli")]
    pub(crate) fn paths(folder: impl AsRef<Path>) -> [PathBuf; 2] {
        [tables::CLIPS, report::REPORT].map(|name| folder.as_ref().join(name))
    }
}

/// Makes every output from journals' `lines`, which are in the order of their files. The `others`
/// are only kept. `excerpt` makes one that the report lacks, for a file's clip.
fn publish(
    folder: &Path,
    [lines, others]: [&[(&Journal, Line)]; 2],
    mut manifest: Manifest,
    excerpt: impl Fn(&str, usize) -> Option<Excerpt>,
) -> Result<Summary> {
    let results = || journal::results(lines);
    let has_arrays = manifest.settings["arrays"] == true;
    let mut arrays =
        has_arrays.then(|| Arrays::create(folder, results().map(|it| Ok(it?.0)))).transpose()?;
    let (mut journal, mut tables) =
        (Pending::create(&folder.join(JOURNAL))?, Tables::create(folder)?);
    let mut report = Report::default();
    manifest.summary = Summary::default();
    for result in results() {
        let (result, line) = result?;
        journal.put(line.as_bytes())?;
        manifest.summary.add(&result);
        tables.add(&result)?;
        arrays.iter_mut().try_for_each(|arrays| arrays.add(&result))?;
        report.add(result);
    }
    journal::results(others).try_for_each(|other| journal.put(other?.1.as_bytes()))?;
    manifest.summary.seconds = super::row::rounded(manifest.summary.seconds, 3);
    let mut outputs = vec![journal, report.finish(folder, &manifest, excerpt)?];
    outputs.extend(
        tables
            .finish()?
            .into_iter()
            .chain(arrays.map(Arrays::finish).transpose()?.into_iter().flatten()),
    );
    outputs.par_iter_mut().try_for_each(Pending::sync)?;

    // While old and new tables are mixed, the folder must not pass for whole.
    if let Some(old) = Manifest::read(folder)? {
        let had_arrays = old.settings["arrays"] == true;
        Manifest { complete: false, ..old }.write(folder)?;
        if had_arrays && !has_arrays {
            Arrays::remove(folder)?;
        }
    }
    outputs.into_iter().try_for_each(Pending::commit)?;
    manifest.complete = true;
    manifest.write(folder).map(|()| manifest.summary)
}
