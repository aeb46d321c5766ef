//! Cleaning a dataset, and an evaluation's doubts. It is only ever added to.

#![allow(clippy::type_complexity)]

use std::path::PathBuf;

use afterswing::eval::{CleanOptions, Cleaned, Doubt, Summary, clean};
use afterswing::{Result, Unit, Up};

const _: fn(PathBuf, PathBuf, &CleanOptions, fn(usize, usize)) -> Result<Cleaned> = clean;

const _: fn(CleanOptions) -> (Option<f64>, Option<Unit>, Option<Up>, Option<PathBuf>) =
    |it| (it.rate, it.unit, it.up, it.source);
const _: fn(Cleaned) -> ([u64; 6], [Vec<String>; 2]) = |it| {
    let counts = [it.files, it.resumed, it.kept, it.trimmed, it.dropped, it.duplicates];
    (counts, [it.failures, it.warnings])
};
const _: fn(Doubt) -> ([String; 3], u64, Vec<String>) =
    |it| ([it.kind, it.flag, it.message], it.files, it.examples);
const _: fn(Summary) -> (u64, Vec<Doubt>) = |it| (it.duplicates, it.doubts);

const fn is_plain<T: Clone + std::fmt::Debug + Default + PartialEq + Send + Sync>() {}
const _: () = is_plain::<(CleanOptions, Cleaned, Doubt)>();
