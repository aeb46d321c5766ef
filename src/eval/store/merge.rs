//! Joining the shards of an evaluation.

use std::collections::BTreeMap;
use std::path::Path;

use super::claim::{Claim, is_unfinished};
use super::journal::Journal;
use super::manifest::Manifest;
use super::{JOURNAL, Summary, publish};
use crate::error::require;
use crate::{Error, Result};

/// More missing shards than this are only counted.
const NAMED: usize = 200;

/// Writes what one run over all shards' files would have. Shards that are missing or unfinished are
/// named in the error, and then nothing is written.
pub fn merge(shards: &[impl AsRef<Path>], out: impl AsRef<Path>) -> Result<Summary> {
    let (out, mut found, mut unfinished) =
        (out.as_ref(), BTreeMap::<u32, (&Path, Manifest)>::new(), Vec::new());
    for folder in shards.iter().map(AsRef::as_ref) {
        let shown = folder.display();
        let Some(manifest) =
            Manifest::read(folder)?.filter(|it| it.complete && !is_unfinished(folder))
        else {
            require!(
                !folder.exists() || folder.join(JOURNAL).exists() || is_unfinished(folder),
                "{shown} is not an evaluation's folder"
            );
            unfinished.push(shown.to_string());
            continue;
        };
        require!(
            folder.canonicalize().ok() != out.canonicalize().ok(),
            "{shown} is a shard, and cannot be the output too"
        );
        if let Some((other, first)) = found.values().next() {
            let (other, differs) = (other.display(), difference(first, &manifest));
            require!(
                differs.is_none(),
                "{shown} and {other} differ in their {}",
                differs.unwrap_or_default()
            );
        }
        let shard = manifest.shard;
        if let Some((other, _)) = found.insert(shard, (folder, manifest)) {
            return Err(Error::Argument(format!(
                "{shown} and {} are both shard {shard}",
                other.display()
            )));
        }
    }
    let unfinished = if unfinished.is_empty() {
        String::new()
    } else {
        format!("; not finished: {}", unfinished.join(", "))
    };
    let Some((_, first)) = found.values().next() else {
        return Err(Error::Argument(format!("there is no shard to merge{unfinished}")));
    };
    let missing = Vec::from_iter(
        (0..first.shards).filter(|it| !found.contains_key(it)).take(NAMED).map(|it| it.to_string()),
    );
    let (count, absent) = (first.shards, (first.shards as usize).saturating_sub(found.len()));
    require!(
        missing.is_empty(),
        "missing {absent} of {count} shards: {}{unfinished}",
        missing.join(", ")
    );

    require!(
        unfinished.is_empty(),
        "every shard is there, and more folders were given{unfinished}"
    );

    let count = |summary: &Summary| summary.files.saturating_add(summary.skipped) as usize;
    let journals =
        found.values().map(|(folder, manifest)| Journal::read(folder, count(&manifest.summary)));
    let journals = journals.collect::<Result<Vec<_>>>()?;
    let lines = journals
        .iter()
        .flat_map(|journal| journal.lines.iter().map(move |(file, &line)| (file, (journal, line))));
    let lines = Vec::from_iter(BTreeMap::from_iter(lines).into_values());
    let (claim, manifest) = (Claim::new(out)?, Manifest { shard: 0, shards: 1, ..first.clone() });
    let summary = publish(out, [&lines, &[]], manifest, |_, _| None)?;
    claim.finish().map(|()| summary)
}

fn difference(a: &Manifest, b: &Manifest) -> Option<&'static str> {
    let checks = [
        (a.shards != b.shards, "number of shards"),
        (a.metrics_version != b.metrics_version, "metrics_version"),
        (a.afterswing_version != b.afterswing_version, "afterswing_version"),
        (a.settings != b.settings, "settings"),
        (a.dataset != b.dataset, "dataset's file names"),
    ];
    checks.into_iter().find_map(|(differs, what)| differs.then_some(what))
}
