//! What a table says about each agent as a whole: its size and its type.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use super::Report;
use super::store::{Point, Store};
use crate::{Result, Unit};

/// Scales outside this range are more likely percentages, or a map's.
const SCALES: RangeInclusive<f64> = 0.1..=10.0;
/// The statures of people, from toddlers up, in metres.
const STATURES: RangeInclusive<f64> = 0.7..=2.3;
/// Statures outside this range of metres are not used.
const USABLE_STATURES: RangeInclusive<f64> = 0.2..=10.0;

/// What a table says about one agent, beside where it goes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AgentTraits {
    /// The agent's size as a factor of the rig's, from the column `scale`.
    pub scale: Option<f64>,
    /// The agent's standing height in metres, from the column `stature`. It is `None` for an agent
    /// that has a [`scale`](Self::scale).
    pub stature: Option<f64>,
    /// The text in the column `type`, such as `child`.
    pub kind: Option<String>,
}

impl AgentTraits {
    pub(super) const NONE: Self = Self { scale: None, stature: None, kind: None };
}

/// A value of an agent's earliest row that has one.
struct Earliest<T> {
    time: f64,
    value: T,
    /// Whether another of the agent's rows has another value.
    changes: bool,
}

/// One column's value for each agent, by the agent's name.
pub(super) struct TraitColumn<T>(BTreeMap<String, Earliest<T>>);

impl<T> Default for TraitColumn<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> TraitColumn<T> {
    pub fn add<V>(&mut self, name: &str, time: f64, value: V)
    where
        T: PartialEq<V> + From<V>,
    {
        let Some(earliest) = self.0.get_mut(name) else {
            self.0.insert(name.to_owned(), Earliest { time, value: value.into(), changes: false });
            return;
        };
        let differs = earliest.value != value;
        earliest.changes |= differs;
        if time < earliest.time {
            earliest.time = time;
            earliest.value = value.into();
        }
    }

    fn changing_agent(&self) -> Option<&str> {
        self.0.iter().find(|(_, earliest)| earliest.changes).map(|(name, _)| name.as_str())
    }

    fn warn_of_changes(&self, role: &str, warnings: &mut Vec<String>) {
        if let Some(name) = self.changing_agent() {
            warnings.push(format!(
                "the {role} of agent {name:?} changes; each agent keeps that of its earliest row"
            ));
        }
    }

    fn take(&mut self, name: &str) -> Option<T> {
        self.0.remove(name).map(|earliest| earliest.value)
    }
}

impl TraitColumn<f64> {
    fn count_within(&self, range: &RangeInclusive<f64>, factor: f64) -> usize {
        self.0.values().filter(|it| range.contains(&(it.value * factor))).count()
    }

    /// The first of `units`, in metres, in which most of the values are people's statures.
    fn unit_of_statures(&self, units: &[f64]) -> Option<f64> {
        let fits = |metres: &f64| 2 * self.count_within(&STATURES, *metres) > self.0.len();
        units.iter().copied().find(fits)
    }

    fn multiply(&mut self, factor: f64) {
        for earliest in self.0.values_mut() {
            earliest.value *= factor;
        }
    }

    fn keep_within(&mut self, range: RangeInclusive<f64>, role: &str, warnings: &mut Vec<String>) {
        let mut outside = self.0.extract_if(.., |_, it| !range.contains(&it.value));
        if let Some((name, Earliest { value, .. })) = outside.next() {
            warnings.push(format!(
                "agent {name:?} has a {role} of {value}, which is outside {} to {} and is not used \
                ({} in all)",
                range.start(),
                range.end(),
                1 + outside.count()
            ));
        }
    }
}

/// The traits as the rows state them, before any check.
#[derive(Default)]
pub(super) struct StatedTraits {
    pub scales: TraitColumn<f64>,
    /// In the table's own numbers.
    pub statures: TraitColumn<f64>,
    pub kinds: TraitColumn<String>,
}

/// What the headings say about the column of statures.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StatureSource {
    /// Metres per unit, if the table names the column's own unit.
    pub unit: Option<f64>,
    /// Whether the column is headed `height`, and was read as the elevation too.
    pub may_be_elevation: bool,
}

impl StatedTraits {
    /// Decides whether a column headed `height` holds statures or elevations, and drops the other
    /// reading. Returns the store, whose heights are 0 if they were statures.
    pub fn settle_height(&mut self, store: Store, report: &mut Report) -> Result<Store> {
        if !report.statures.may_be_elevation {
            return Ok(store);
        }
        let heights = std::mem::take(&mut self.statures);
        let unit = heights.unit_of_statures(&likely_units(report));
        let Some(metres) = unit.filter(|_| heights.changing_agent().is_none()) else {
            return Ok(store);
        };
        if heights.count_within(&STATURES, metres) < heights.0.len() {
            report.warnings.push(
                "\"height\" is read as the elevation, but never changes, and for most agents is \
                that of a person; if it is, say so with --trajectory-columns stature=height"
                    .to_owned(),
            );
            return Ok(store);
        }
        report.warnings.push(format!(
            "\"height\" never changes and is that of a person in {}, so it is read as people's own \
            heights; if it is the elevation, say so with --trajectory-columns z=height",
            Unit::new(metres)?
        ));
        report.statures.unit = Some(metres);
        self.statures = heights;
        store.map(|point: Point| point.at_height(0.0))
    }

    /// The usable traits by agent id, for those agents that have any.
    pub fn check(
        mut self,
        store: &Store,
        report: &mut Report,
    ) -> Result<HashMap<u64, AgentTraits>> {
        self.statures_to_metres(report)?;
        let warnings = &mut report.warnings;
        self.scales.warn_of_changes("scale", warnings);
        self.statures.warn_of_changes("stature", warnings);
        self.kinds.warn_of_changes("type", warnings);
        self.scales.keep_within(SCALES, "scale", warnings);
        self.statures.keep_within(USABLE_STATURES, "stature", warnings);
        if self.statures.0.keys().any(|name| self.scales.0.contains_key(name)) {
            warnings.push("where an agent has a scale and a stature, the scale is used".to_owned());
        }

        let mut by_id = HashMap::new();
        for track in &store.tracks {
            let scale = self.scales.take(&track.name);
            let stature = if scale.is_none() { self.statures.take(&track.name) } else { None };
            let traits = AgentTraits { scale, stature, kind: self.kinds.take(&track.name) };
            if traits != AgentTraits::NONE {
                by_id.insert(track.id.get(), traits);
            }
        }
        Ok(by_id)
    }

    fn statures_to_metres(&mut self, report: &mut Report) -> Result<()> {
        let fitting = self.statures.unit_of_statures(&likely_units(report));
        let metres = report.statures.unit.or(fitting).unwrap_or(report.metres);
        if report.statures.unit.is_none() && metres != report.metres {
            report.warnings.push(format!(
                "the statures are read in {}, since that way they are people's; for another unit, \
                name the column as in --trajectory-columns stature_inch=stature",
                Unit::new(metres)?
            ));
        }
        self.statures.multiply(metres);
        Ok(())
    }
}

/// The units that statures may be in, in metres and best first. Tables often give positions in one
/// unit and statures in another.
fn likely_units(report: &Report) -> Vec<f64> {
    report.statures.unit.map_or(vec![report.metres, 1.0, 0.01, 0.001], |stated| vec![stated])
}
