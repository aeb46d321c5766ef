//! `afterswing clean`.

use indicatif::HumanCount;
use serde_json::json;

use super::args::{CleanArgs, MachineArgs, SimdChoice};
use super::console::{self, Progress, count};
use crate::Result;
use crate::error::require;
use crate::eval::CleanOptions;

/// More failures than this are only counted.
const FAILURES_SHOWN: usize = 10;

pub(super) fn clean(args: &CleanArgs) -> Result<()> {
    let options =
        CleanOptions { rate: args.rate, unit: args.unit, up: args.up, source: args.source.clone() };
    let mut progress = None;
    let advance = |files: usize, all: usize| {
        let progress = progress.get_or_insert_with(|| Progress::of_files(all, all as u64));
        progress.advance(files, files as u64);
    };
    let pool = MachineArgs { threads: args.threads, simd: SimdChoice::Auto }.pool()?;
    let cleaned =
        pool.install(|| crate::eval::clean(&args.evaluation, &args.out, &options, advance))?;
    drop(progress);
    console::warn_all(&cleaned.warnings);
    console::warn_all(&cleaned.failures[..cleaned.failures.len().min(FAILURES_SHOWN)]);
    if cleaned.resumed > 0 {
        console::note(format_args!("resumed: {} had been written", count(cleaned.resumed, "file")));
    }
    if args.json {
        console::print_json(&json!(cleaned))?;
    } else {
        let [kept, trimmed, dropped, duplicates] =
            [cleaned.kept, cleaned.trimmed, cleaned.dropped, cleaned.duplicates].map(HumanCount);
        console::print_fields(&[
            ("written", format!("{} in {}", count(cleaned.files, "file"), args.out.display())),
            ("clips", format!("{kept} whole, {trimmed} trimmed")),
            ("left out", format!("{dropped} to drop, {duplicates} as duplicates")),
            ("index", args.out.join(crate::eval::clean::INDEX).display().to_string()),
        ])?;
    }
    require!(
        cleaned.failures.is_empty(),
        "the clips of {} are missing; the same command tries them again",
        count(cleaned.failures.len(), "file")
    );
    Ok(())
}
