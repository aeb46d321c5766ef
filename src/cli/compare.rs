//! `afterswing compare`.

use std::io;
use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use super::args::CompareArgs;
use super::console;
use crate::Result;
use crate::error::AtPath;
use crate::eval::compare::{Comparison, Estimate};
use crate::files::as_text;

pub(super) fn compare(args: &CompareArgs) -> Result<()> {
    let comparison = crate::eval::compare::compare(&args.folders)?;
    console::warn_all(&comparison.warnings);
    if args.json {
        console::print_json(&json!(comparison))
    } else if args.csv {
        let text = csv(&comparison).at(Path::new("standard output"))?;
        console::print(String::from_utf8_lossy(&text).trim_end())
    } else {
        console::print(table(&comparison))
    }
}

fn csv(comparison: &Comparison) -> io::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let columns = comparison.sets.iter().cartesian_product(["mean", "low", "high", "n"]);
    table.write_field("metric")?;
    table.write_record(columns.map(|(set, part)| format!("{}_{part}", as_text(&set.name))))?;
    for metric in &comparison.metrics {
        table.write_field(as_text(&metric.name).as_bytes())?;
        let numbers = metric.sets.iter().flat_map(|estimate| match estimate {
            Some(it) => [Some(it.mean), it.low, it.high, Some(it.n as f64)],
            None => [None, None, None, Some(0.0)],
        });
        table.write_record(numbers.map(|it| it.map_or(String::new(), |it| it.to_string())))?;
    }
    table.into_inner().map_err(|error| error.into_error())
}

fn table(comparison: &Comparison) -> String {
    let sets = &comparison.sets;
    let row = |label: &str, cells: Vec<String>| [vec![label.to_owned()], cells].concat();
    let mut rows = vec![
        row("mean [95% interval]", sets.iter().map(|set| set.name.clone()).collect()),
        row("clips", sets.iter().map(|set| set.clips.to_string()).collect()),
        row("errors", sets.iter().map(|set| set.errors.to_string()).collect()),
    ];
    for metric in &comparison.metrics {
        let cells = metric.sets.iter().zip(sets).map(|(it, set)| cell(it.as_ref(), set.clips));
        rows.push(row(&metric.name, cells.collect()));
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths = Vec::from_iter((0..=sets.len()).filter_map(width));
    let line = |row: &Vec<String>| {
        let mut cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}"));
        cells.join("   ").trim_end().to_owned()
    };
    rows.iter().map(line).join("\n")
}

/// An estimate, and how many of the set's `clips` it is over if that is not all.
fn cell(estimate: Option<&Estimate>, clips: u64) -> String {
    let Some(estimate) = estimate else { return "-".to_owned() };
    let margin = estimate.high.map_or(0.0, |high| high - estimate.mean);
    // Three digits of the mean, or as many more as it takes to show two of the margin.
    let decimals = |number: f64, digits: f64| {
        if number == 0.0 { 0.0 } else { digits - 1.0 - libm::log10(number.abs()).floor() }
    };
    let decimals = decimals(estimate.mean, 3.0).max(decimals(margin, 2.0)).clamp(0.0, 8.0) as usize;
    let mut text = format!("{:.decimals$}", estimate.mean);
    if let (Some(low), Some(high)) = (estimate.low, estimate.high) {
        text += &format!(" [{low:.decimals$}, {high:.decimals$}]");
    }
    if estimate.n < clips {
        text += &format!(" n={}", estimate.n);
    }
    text
}
