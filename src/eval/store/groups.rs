//! The report's totals for each folder of a dataset.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::eval::{ClipRow, Status};

/// With more folders than this, they are joined into those above them.
const MAX_GROUPS: usize = 100;
/// Folders that would all be joined into one stay apart. Those past this many are only counted.
const MAX_TOP_GROUPS: usize = 1000;

#[derive(Default)]
struct Totals {
    /// How many rows are to keep, to trim, to drop, and errors.
    verdicts: [u64; 4],
    copies: u64,
    /// For each metric, the sum of its values and their count.
    metrics: Vec<(f64, u64)>,
}

impl Totals {
    fn of(row: &ClipRow) -> Self {
        let mut verdicts = [0; 4];
        verdicts[if row.status == Status::Error { 3 } else { row.verdict as usize }] = 1;
        let metrics = row.metrics.values().map(|it| it.map_or((0.0, 0), |value| (value, 1)));
        Self { verdicts, copies: (!row.duplicate_of.is_empty()).into(), metrics: metrics.collect() }
    }

    fn add(&mut self, other: &Self) {
        for (own, more) in self.verdicts.iter_mut().zip(other.verdicts) {
            *own += more;
        }
        self.copies += other.copies;
        self.metrics.resize(other.metrics.len(), (0.0, 0));
        for ((sum, count), (more, others)) in self.metrics.iter_mut().zip(&other.metrics) {
            *sum += more;
            *count += others;
        }
    }
}

pub(super) struct Groups {
    /// How many parts of a folder's path a group's name has at most.
    depth: usize,
    /// By folder, from where the evaluation ran.
    totals: BTreeMap<String, Totals>,
    /// How many rows are in no group.
    unlisted: u64,
}

impl Default for Groups {
    fn default() -> Self {
        Self { depth: 64, totals: BTreeMap::new(), unlisted: 0 }
    }
}

impl Groups {
    /// `base` is what comes before the row's file in its path.
    pub fn add(&mut self, base: &str, row: &ClipRow) {
        let path = format!("{base}{}", row.file);
        let folder = top_of(path.rsplit_once('/').map_or("", |(it, _)| it), self.depth);
        if let Some(totals) = self.totals.get_mut(&folder) {
            totals.add(&Totals::of(row));
        } else if self.totals.len() >= MAX_TOP_GROUPS {
            self.unlisted += 1;
        } else {
            self.totals.insert(folder, Totals::of(row));
            self.join_if_many();
        }
    }

    fn join_if_many(&mut self) {
        while self.totals.len() > MAX_GROUPS
            && !self.totals.keys().map(|folder| top_of(folder, self.depth - 1)).all_equal()
        {
            self.depth -= 1;
            for (folder, totals) in std::mem::take(&mut self.totals) {
                self.totals.entry(top_of(&folder, self.depth)).or_default().add(&totals);
            }
        }
    }

    /// As `folders.js` reads them.
    pub fn to_json(&self) -> Value {
        let group = |(name, totals): (&String, &Totals)| {
            let means = totals.metrics.iter().map(|&(sum, count)| (sum / count as f64) as f32);
            let means = Vec::from_iter(means);
            json!({ "name": name, "verdicts": totals.verdicts, "copies": totals.copies, "means": means })
        };
        let groups = Value::from_iter(self.totals.iter().map(group));
        json!({ "depth": self.depth, "unlisted": self.unlisted, "groups": groups })
    }
}

fn top_of(folder: &str, depth: usize) -> String {
    folder.split('/').take(depth).join("/")
}
