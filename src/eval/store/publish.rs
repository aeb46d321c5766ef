//! Makes a folder's outputs from journals, and puts them in the place of the earlier ones.

use std::path::Path;

use rayon::prelude::*;

use super::arrays::Arrays;
use super::copies::Copies;
use super::doubts::{Doubt, Doubts};
use super::journal::{self, JOURNAL, Journal, Line};
use super::manifest::{Manifest, Summary};
use super::report::{Report, ShownClip};
use super::tables::Tables;
use crate::Result;
use crate::error::AtPath;
use crate::eval::excerpt::Excerpt;
use crate::eval::row::rounded;
use crate::files::Pending;

/// Makes every output from journals' `lines`, which are in the order of their files. The `others`
/// are only kept. `excerpt` makes one that the report lacks, for a file's clip.
pub(super) fn publish(
    folder: &Path,
    lines: &[(&Journal, Line)],
    others: &[(&Journal, Line)],
    mut manifest: Manifest,
    excerpt: impl Fn(&str, usize) -> Option<Excerpt>,
) -> Result<Summary> {
    let mut arrays = None;
    if manifest.has_arrays() {
        arrays = Some(Arrays::create(folder, journal::results(lines))?);
    }
    let mut copies = Copies::find(folder, lines)?;
    let mut tables = Tables::create(folder)?;
    let mut report = Report::default();
    let mut doubts = Doubts::default();
    let mut summary = Summary::default();
    let mut names = Vec::new();
    for result in journal::results(lines) {
        let mut result = result?;
        copies.mark(&mut result);
        summary.add(&result);
        doubts.add(&result);
        tables.add(&result)?;
        if let Some(arrays) = &mut arrays {
            arrays.add(&result)?;
        }
        names.push(result.file.clone());
        report.add(result);
    }
    summary.seconds = rounded(summary.seconds, 3);
    summary.doubts = doubts.finish();
    // One shard of a sound dataset may get no clip.
    if summary.clips == 0 && manifest.shards == 1 {
        summary.doubts.push(Doubt::no_clips(summary.skipped, summary.files));
    }
    manifest.summary = summary;

    let mut journal = write_journal(folder, lines, &names, &report.worst(excerpt))?;
    for &(source, line) in others {
        journal.put(&source.text(line)?)?;
    }
    let mut outputs = vec![journal, report.finish(folder, &manifest)?];
    outputs.extend(tables.finish()?);
    if let Some(arrays) = arrays {
        outputs.extend(arrays.finish()?);
    }
    outputs.par_iter_mut().try_for_each(Pending::sync)?;
    replace(folder, outputs, manifest)
}

/// Copies `lines`, with excerpts for exactly the `worst` clips. Which others had one depends on how
/// the files fell into batches, and a later merge cannot make the ones that it needs.
fn write_journal(
    folder: &Path,
    lines: &[(&Journal, Line)],
    names: &[String],
    worst: &[&ShownClip],
) -> Result<Pending> {
    let path = folder.join(JOURNAL);
    let mut journal = Pending::create(&path)?;
    for (&(source, line), name) in lines.iter().zip(names) {
        let mut text = source.text(line)?;
        if line.has_excerpts || worst.iter().any(|shown| shown.file == *name) {
            let mut result = source.parse(&text)?;
            for clip in &mut result.clips {
                let shown = worst.iter().find(|it| it.file == *name && it.index == clip.index);
                clip.excerpt = shown.and_then(|shown| shown.excerpt.clone());
            }
            text = serde_json::to_vec(&result).at(&path)?;
            text.push(b'\n');
        }
        journal.put(&text)?;
    }
    Ok(journal)
}

/// Renames `outputs` into place. While old and new files are mixed, the manifest says that the
/// folder is not complete, and the journal holds all that it takes to make them again.
fn replace(folder: &Path, outputs: Vec<Pending>, manifest: Manifest) -> Result<Summary> {
    let earlier = Manifest::read(folder)?;
    let had_arrays = earlier.as_ref().is_some_and(Manifest::has_arrays);
    let mut interim = Manifest { complete: false, ..earlier.unwrap_or_else(|| manifest.clone()) };
    // If this run stops halfway, the next must know that there are arrays to clear away.
    if let Some(arrays) = interim.settings.get_mut("arrays") {
        *arrays = (had_arrays || manifest.has_arrays()).into();
    }
    interim.write(folder)?;
    if had_arrays && !manifest.has_arrays() {
        Arrays::remove(folder)?;
    }
    for output in outputs {
        output.commit()?;
    }
    let manifest = Manifest { complete: true, ..manifest };
    manifest.write(folder).map(|()| manifest.summary)
}
