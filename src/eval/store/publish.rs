//! Makes a folder's outputs from journals, and puts them in the place of the earlier ones.

use std::path::Path;

use rayon::prelude::*;

use super::arrays::Arrays;
use super::copies::Copies;
use super::doubts::{Doubt, Doubts};
use super::journal::{self, JOURNAL, PARSED_AT_ONCE, Source};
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
    lines: &[Source],
    others: &[Source],
    mut manifest: Manifest,
    excerpt: impl Fn(&str, usize) -> Option<Excerpt>,
) -> Result<Summary> {
    let mut arrays = None;
    if manifest.has_arrays() {
        arrays = Some(Arrays::create(folder, journal::results(lines))?);
    }
    let mut copies = Copies::find(folder, lines)?;
    let mut tables = Tables::create(folder)?;
    let mut report = Report::create(folder)?;
    let mut doubts = Doubts::new(&manifest.settings);
    let mut summary = Summary::default();
    for lines in lines.chunks(PARSED_AT_ONCE) {
        let mut results = journal::results(lines).collect::<Result<Vec<_>>>()?;
        for result in &mut results {
            copies.mark(result);
        }
        tables.add(&results)?;
        for result in results {
            summary.add(&result);
            doubts.add(&result);
            if let Some(arrays) = &mut arrays {
                arrays.add(&result)?;
            }
            report.add(result).at(folder)?;
        }
    }
    summary.seconds = rounded(summary.seconds, 3);
    summary.doubts = doubts.finish();
    // One shard of a sound dataset may get no clip.
    if summary.clips == 0 && manifest.shards == 1 {
        summary.doubts.push(Doubt::no_clips(summary.skipped, summary.files));
    }
    manifest.summary = summary;

    let mut journal = write_journal(folder, lines, &report.worst(excerpt))?;
    for &(source, line) in others {
        journal.put(&source.text(line)?)?;
    }
    let mut outputs = vec![journal, report.finish(folder, &manifest)?];
    outputs.extend(tables.finish());
    if let Some(arrays) = arrays {
        outputs.extend(arrays.finish()?);
    }
    outputs.par_iter_mut().try_for_each(Pending::sync)?;
    replace(folder, outputs, manifest)
}

/// Copies `lines`, with excerpts for exactly the `worst` clips. Which others had one depends on how
/// the files fell into batches, and a later merge cannot make the ones that it needs.
fn write_journal(folder: &Path, lines: &[Source], worst: &[&ShownClip]) -> Result<Pending> {
    let path = folder.join(JOURNAL);
    let with_excerpts = |(place, (source, line), text): (usize, &Source, Result<Vec<u8>>)| {
        let shown = Vec::from_iter(worst.iter().filter(|shown| shown.line == place));
        if usize::from(line.excerpts) == shown.len() && shown.iter().all(|it| it.is_stored) {
            return text;
        }
        let mut result = source.parse(&text?)?;
        for clip in &mut result.clips {
            let shown = shown.iter().find(|shown| shown.index == clip.index);
            clip.excerpt = shown.and_then(|shown| shown.excerpt.clone());
        }
        let mut text = serde_json::to_vec(&result).at(&path)?;
        text.push(b'\n');
        Ok(text)
    };
    let mut journal = Pending::create(&path)?;
    for (chunk, lines) in lines.chunks(PARSED_AT_ONCE).enumerate() {
        let places = (chunk * PARSED_AT_ONCE..).zip(lines);
        let texts = Vec::from_iter(places.map(|(place, it)| (place, it, it.0.text(it.1))));
        for text in Vec::from_par_iter(texts.into_par_iter().map(with_excerpts)) {
            journal.put(&text?)?;
        }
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
