//! The means of several evaluations' metrics, with their 95% intervals.

use std::path::Path;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value};

use super::store::Finished;
use crate::Result;

/// Columns of numbers that say how a clip was read, and are no measure of it.
const NOT_METRICS: [&str; 7] = ["frames", "fps", "fault_frame", "joints", "unit", "floor", "size"];
const VERDICTS: [&str; 3] = ["keep", "trim", "drop"];

/// The 97.5% point of the normal distribution, and of Student's t with few degrees of freedom.
const NORMAL: f64 = 1.959_963_985;
const STUDENT: [f64; 6] = [12.706_205, 4.302_653, 3.182_446, 2.776_445, 2.570_582, 2.446_912];

/// A mean over the clips that have a value, and its 95% interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Estimate {
    pub mean: f64,
    /// The interval's ends. The mean of one clip has none.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// How many clips have a value.
    pub n: u64,
}

#[derive(Serialize)]
pub(crate) struct Set {
    /// The evaluation's folder, as it was given.
    pub name: String,
    pub clips: u64,
    pub errors: u64,
    pub metrics_version: u32,
    #[serde(skip)]
    estimates: Vec<(String, Estimate)>,
}

#[derive(Serialize)]
pub(crate) struct Metric {
    pub name: String,
    /// An estimate for each set, or `None` where no clip has the metric.
    pub sets: Vec<Option<Estimate>>,
}

#[derive(Serialize)]
pub(crate) struct Comparison {
    pub sets: Vec<Set>,
    pub metrics: Vec<Metric>,
    /// Why the sets may not be comparable.
    pub warnings: Vec<String>,
}

/// What `afterswing compare --json` prints, for the Python package.
///
/// # Errors
///
/// If a folder is not a finished evaluation.
#[doc(hidden)]
pub fn compare_as_json(folders: &[impl AsRef<Path>]) -> Result<String> {
    Ok(serde_json::json!(compare(folders)?).to_string())
}

pub(crate) fn compare(folders: &[impl AsRef<Path>]) -> Result<Comparison> {
    let mut evaluations = Vec::new();
    let mut sets = Vec::new();
    for folder in folders.iter().map(AsRef::as_ref) {
        let evaluation = Finished::open(folder)?;
        sets.push(summarise(folder.components().as_path(), &evaluation)?);
        evaluations.push(evaluation);
    }
    let mut warnings = Vec::from_iter(evaluations.iter().filter_map(Finished::shard_warning));
    for (set, evaluation) in sets.iter().zip(&evaluations) {
        let pair = format!("{} and {}", sets[0].name, set.name);
        if set.clips == 0 {
            warnings.push(format!("{} has no clip that was measured", set.name));
        }
        if set.metrics_version != sets[0].metrics_version {
            warnings.push(format!(
                "{pair} have metrics_version {} and {}, so a metric may not mean the same in both",
                sets[0].metrics_version, set.metrics_version
            ));
        } else if let Some(key) = first_difference(&evaluations[0], evaluation) {
            warnings.push(format!("{pair} were evaluated with different settings, such as {key}"));
        }
    }
    let names = sets.iter().flat_map(|set| &set.estimates).map(|(name, _)| name).unique();
    let metric = |name: &String| {
        let estimate = |set: &Set| set.estimates.iter().find(|it| it.0 == *name).map(|it| it.1);
        Metric { name: name.clone(), sets: sets.iter().map(estimate).collect() }
    };
    Ok(Comparison { metrics: names.map(metric).collect(), sets, warnings })
}

/// A setting of measuring or judging that differs. Those of reading belong to each set's own files.
fn first_difference(one: &Finished, other: &Finished) -> Option<String> {
    let [own, theirs] = [one, other].map(|it| &it.settings()["config"]);
    for (table, value) in own.as_object()? {
        let Some(keys) = value.as_object() else {
            if theirs[table] != *value {
                return Some(table.clone());
            }
            continue;
        };
        for (key, value) in keys.iter().filter(|(key, _)| !key.starts_with("positions_")) {
            if theirs[table][key] != *value {
                return Some(format!("{table}.{key}"));
            }
        }
    }
    None
}

fn summarise(name: &Path, evaluation: &Finished) -> Result<Set> {
    let mut set = Set {
        name: name.display().to_string(),
        clips: 0,
        errors: 0,
        metrics_version: evaluation.metrics_version(),
        estimates: Vec::new(),
    };
    let mut verdicts = [0; VERDICTS.len()];
    let mut copies = None;
    let mut columns: Vec<(String, Moments)> = Vec::new();
    for row in evaluation.rows::<Map<String, Value>>()? {
        let row = row?;
        let text = |column: &str| row.get(column).and_then(Value::as_str);
        if text("status") != Some("ok") {
            set.errors += 1;
            continue;
        }
        if set.clips == 0 {
            let names = row.keys().filter(|name| !NOT_METRICS.contains(&name.as_str()));
            columns.extend(names.map(|name| (name.clone(), Moments::default())));
        }
        set.clips += 1;
        for (count, verdict) in verdicts.iter_mut().zip(VERDICTS) {
            *count += u64::from(text("verdict") == Some(verdict));
        }
        if let Some(original) = text("duplicate_of") {
            *copies.get_or_insert(0) += u64::from(!original.is_empty());
        }
        for (name, moments) in &mut columns {
            if let Some(value) = row.get(name).and_then(Value::as_f64) {
                moments.add(value);
            }
        }
    }
    if set.clips > 0 {
        let counts = VERDICTS.into_iter().zip(verdicts).chain(copies.map(|it| ("duplicate", it)));
        for (name, count) in counts {
            set.estimates.push((format!("{name}_share"), share(count, set.clips)));
        }
    }
    columns.retain(|(_, moments)| moments.count > 0);
    set.estimates.extend(columns.into_iter().map(|(name, moments)| (name, moments.estimate())));
    Ok(set)
}

/// A running mean and spread, by Welford's method.
#[derive(Default)]
struct Moments {
    count: u64,
    mean: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        self.count += 1;
        let step = value - self.mean;
        self.mean += step / self.count as f64;
        self.squares += step * (value - self.mean);
    }

    /// The mean, with Student's interval.
    fn estimate(&self) -> Estimate {
        let Self { count, mean, squares } = *self;
        let error = (squares / (count as f64 * (count as f64 - 1.0))).sqrt();
        let margin = (count > 1).then(|| student(count - 1) * error);
        let [low, high] = [-1.0, 1.0].map(|sign| margin.map(|margin| mean + sign * margin));
        Estimate { mean, low, high, n: count }
    }
}

/// The 97.5% point of Student's t. Past the table, Fisher's expansion is within 0.0001 of it.
fn student(freedom: u64) -> f64 {
    const TERMS: [f64; 4] = [2.372_271, 2.822_499, 2.555_850, 1.589_534];
    let expansion = || TERMS.iter().rev().fold(0.0, |sum, term| (sum + term) / freedom as f64);
    STUDENT.get(freedom as usize - 1).copied().unwrap_or_else(|| NORMAL + expansion())
}

/// A share of clips with Wilson's interval, which stays within 0 to 1 and is not empty at either.
fn share(count: u64, clips: u64) -> Estimate {
    let mean = count as f64 / clips as f64;
    let pull = NORMAL * NORMAL / clips as f64;
    let centre = (mean + pull / 2.0) / (1.0 + pull);
    let margin = (pull * mean * (1.0 - mean) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    let low = if count == 0 { 0.0 } else { centre - margin };
    let high = if count == clips { 1.0 } else { centre + margin };
    Estimate { mean, low: Some(low), high: Some(high), n: clips }
}

#[test]
fn student_s_points_match_the_published_tables() {
    for (freedom, point) in [(1, 12.7062), (7, 2.3646), (10, 2.2281), (30, 2.0423), (1000, 1.9623)]
    {
        assert!((student(freedom) - point).abs() < 2e-4, "{freedom}");
    }
}
