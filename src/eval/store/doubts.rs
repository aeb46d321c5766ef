//! Gathers what the user should check before relying on an evaluation.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::eval::row::Analysis;
use crate::eval::{ClipResult, FileResult, Status};

/// How many files a doubt names.
const EXAMPLES: usize = 3;
/// Two units or rates differ if one is more than this many times the other.
const DIFFERENT: f64 = 1.01;
/// A sound capture's lowest joint seldom rests more metres over its floor, at a human's size.
const HIGH_FLOOR: f64 = 0.07;

/// Something about some of an evaluation's files that may make their results wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Doubt {
    /// What is in doubt: `unit_uncertain`, `up_uncertain`, `rate_uncertain`, `floor_uncertain`,
    /// `mixed_units`, `mixed_axes`, `mixed_rates`, `no_feet`, `parts_left_out`, `analysis_failed` or
    /// `no_clips`.
    pub kind: String,
    /// How many files the doubt is about. Of mixed readings, those that differ from the most
    /// common.
    pub files: u64,
    /// The names of the first few files that the doubt is about.
    pub examples: Vec<String>,
    /// The command line's flag that settles the doubt, if one does.
    pub flag: String,
    /// The whole doubt, as a sentence for the user.
    pub message: String,
}

impl Doubt {
    /// The doubt about a dataset in which no clip was measured.
    pub(super) fn no_clips(skipped: u64, unreadable: u64) -> Self {
        Self {
            kind: "no_clips".to_owned(),
            files: unreadable + skipped,
            examples: Vec::new(),
            flag: String::new(),
            message: format!(
                "no clip was found; skipped.txt has the reasons of the skipped files ({skipped}), \
                 and clips.csv the errors of the rest ({unreadable})"
            ),
        }
    }
}

/// A count of files, and the first few by name, each with a detail that may be empty.
#[derive(Default)]
struct Files {
    count: u64,
    examples: Vec<(String, String)>,
}

impl Files {
    /// Files must come in the order of their names.
    fn add(&mut self, name: &str) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push((name.to_owned(), String::new()));
        }
    }

    fn doubt(&self, kind: &str, problem: &str, flag: &str, advice: &str) -> Option<Doubt> {
        if self.count == 0 {
            return None;
        }
        let noun = if self.count == 1 { "file" } else { "files" };
        let named = self.examples.iter().map(|(name, detail)| format!("{name}{detail}")).join(", ");
        let rest = if self.count > self.examples.len() as u64 { " and more" } else { "" };
        Some(Doubt {
            kind: kind.to_owned(),
            files: self.count,
            examples: self.examples.iter().map(|(name, _)| name.clone()).collect(),
            flag: flag.to_owned(),
            message: format!("{} {noun} {problem}: {named}{rest}; {flag} {advice}", self.count),
        })
    }
}

/// For each skeleton, the files that were read with each value of one property.
struct FilesByValue<T>(BTreeMap<u64, BTreeMap<T, Files>>);

impl<T> Default for FilesByValue<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Ord> FilesByValue<T> {
    fn add(&mut self, skeleton: u64, value: T, file: &str) {
        self.0.entry(skeleton).or_default().entry(value).or_default().add(file);
    }

    /// The files whose value is not the most common one of their skeleton. `contrast` words a value
    /// against that one, or gives `None` if the two count as the same.
    fn outliers(&self, contrast: impl Fn(&T, &T) -> Option<String>) -> Files {
        let mut all = Files::default();
        for values in self.0.values() {
            let Some((usual, _)) = values.iter().rev().max_by_key(|(_, files)| files.count) else {
                continue;
            };
            for (value, files) in values {
                let Some(detail) = contrast(value, usual) else { continue };
                all.count += files.count;
                let examples = files.examples.iter();
                all.examples
                    .extend(examples.map(|(name, _)| (name.clone(), format!(" ({detail})"))));
            }
        }
        all.examples.sort();
        all.examples.truncate(EXAMPLES);
        all
    }
}

/// For [`FilesByValue::outliers`], on the bits of positive numbers.
fn contrast_numbers(unit: &str) -> impl Fn(&u64, &u64) -> Option<String> {
    move |&value, &usual| {
        let [value, usual] = [value, usual].map(f64::from_bits);
        let differs = value.max(usual) > DIFFERENT * value.min(usual) * (1.0 + 1e-12);
        differs.then(|| format!("{value} {unit}, not {usual}"))
    }
}

#[derive(Default)]
pub(super) struct Doubts {
    /// The height that a fixed floor would have, unless the user chose how floors are found.
    floor_height: Option<f64>,
    high_floors: Files,
    uncertain_units: Files,
    uncertain_axes: Files,
    uncertain_rates: Files,
    footless: Files,
    partial: Files,
    failed: Files,
    units: FilesByValue<u64>,
    axes: FilesByValue<String>,
    rates: FilesByValue<u64>,
}

impl Doubts {
    /// `settings` are the manifest's.
    pub fn new(settings: &Value) -> Self {
        let eval = &settings["config"]["eval"];
        let floor_height =
            if eval["floor"] == "auto" { eval["floor_height"].as_f64() } else { None };
        Self { floor_height, ..Self::default() }
    }

    pub fn add(&mut self, result: &FileResult) {
        let file = &result.file;
        let count_if = |files: &mut Files, holds: fn(&ClipResult) -> bool| {
            if result.clips.iter().any(holds) {
                files.add(file);
            }
        };
        count_if(&mut self.uncertain_units, |clip| clip.row.unit_uncertain == Some(true));
        count_if(&mut self.uncertain_axes, |clip| clip.row.up_uncertain == Some(true));
        count_if(&mut self.uncertain_rates, |clip| clip.row.rate_uncertain == Some(true));
        let is_high = |clip: &ClipResult| {
            Some(clip.row.floor? - self.floor_height? > HIGH_FLOOR * clip.row.size?)
        };
        if result.clips.iter().any(|clip| is_high(clip) == Some(true)) {
            self.high_floors.add(file);
        }
        // Only a clip with feet is known to be in place or not.
        count_if(&mut self.footless, |clip| {
            !clip.row.unchecked.is_empty() && clip.row.in_place.is_none()
        });
        count_if(&mut self.partial, |clip| clip.analysis == Analysis::Partial);
        count_if(&mut self.failed, |clip| clip.analysis == Analysis::Failed);
        // A file's clips share its unit and axis, and its first clip speaks for its rate.
        if let Some(clip) = result.clips.iter().find(|clip| clip.row.status == Status::Ok)
            && let (Some(skeleton), Some(unit), Some(fps)) =
                (clip.skeleton, clip.row.unit, clip.row.fps)
        {
            self.units.add(skeleton, unit.to_bits(), file);
            self.axes.add(skeleton, clip.row.up.clone(), file);
            self.rates.add(skeleton, fps.to_bits(), file);
        }
    }

    pub fn finish(self) -> Vec<Doubt> {
        const STATES: &str = "states it";
        const FOR_ALL: &str = "states one for all files, if they do not really differ";
        let mixed =
            |what: &str| format!("read with another {what} than most with the same skeleton");
        let units = self.units.outliers(contrast_numbers("m"));
        let rates = self.rates.outliers(contrast_numbers("fps"));
        let axes =
            self.axes.outliers(|up, usual| (up != usual).then(|| format!("{up}, not {usual}")));
        let doubts = [
            self.uncertain_units.doubt("unit_uncertain", "with a doubtful unit", "--unit", STATES),
            self.uncertain_axes.doubt("up_uncertain", "with a doubtful up axis", "--up", STATES),
            self.uncertain_rates.doubt(
                "rate_uncertain",
                "with steps too fast or too slow for the frame rate",
                "--fps",
                STATES,
            ),
            self.high_floors.doubt(
                "floor_uncertain",
                "that may hover, with a floor detected over 7 cm up",
                "--set",
                "eval.floor=fixed judges that, and eval.floor=detect accepts it",
            ),
            units.doubt("mixed_units", &mixed("unit"), "--unit", FOR_ALL),
            axes.doubt("mixed_axes", &mixed("up axis"), "--up", FOR_ALL),
            rates.doubt("mixed_rates", &mixed("rate"), "--fps", FOR_ALL),
            self.footless.doubt(
                "no_feet",
                "with no feet found, and so not checked for skating",
                "--config",
                "names those of bare positions, in eval.positions_feet",
            ),
            self.partial.doubt(
                "parts_left_out",
                "analysed without some stated regions, chains or rules",
                "--config",
                "names them, and the message column says why",
            ),
            self.failed.doubt(
                "analysis_failed",
                "measured but not analysed",
                "--resume",
                "tries again, and the message column says why",
            ),
        ];
        doubts.into_iter().flatten().collect()
    }
}
