//! The stage that turns signals and phases into each module's response weight.

mod hits;
mod rules;

use afterswing_kernels::response::{Envelope, Response, Stimulus};
use afterswing_kernels::{Column, LaneSet};

pub(crate) use hits::Hit;
pub(crate) use rules::Rule;

use super::held::Holding;
use super::movement::Motion;
use super::phases::{ActionGroups, Phases};
use super::signals::Signals;
use crate::crowd::characters::Characters;
use crate::crowd::layout::{Axes, Layout, Piece};
use crate::crowd::planner::Planner;
use crate::crowd::stage::{LaneFlags, Own, Stage, Step};
use crate::crowd::table::Table;
use crate::{Error, Result};
use rules::Trigger;

pub(crate) struct Respond {
    pub rules: Vec<Rule>,
    /// How many chains and springs there are.
    pub modules: usize,
    pub envelopes: Piece<Envelope>,
}

/// What the rules and the caller ask of each module in this step. It is empty below full detail.
#[derive(Default)]
pub(crate) struct Responses<'a> {
    pub weights: &'a [Column],
    /// This is also empty if no rule pushes.
    pub hits: &'a [Hit],
}

impl Stage for Respond {
    /// The weight that the caller holds for each module.
    type Tables = Table<Vec<f32>>;
    type Record = Vec<f32>;
    type Scratch = (Vec<Column>, Vec<Hit>);

    fn plan(planner: &mut Planner, layout: &mut Layout) -> Result<Self> {
        let groups = ActionGroups::of(planner.config);
        let mut rules = Vec::new();
        for (index, settings) in planner.config.response.iter().enumerate() {
            let blame =
                |(key, problem)| Error::setting(format!("response[{index}].{key}"), problem);
            rules.push(Rule::new(planner, settings, groups.as_ref()).map_err(blame)?);
        }
        let envelopes = layout.claim_each("envelope", Axes::Model, rules.len());
        Ok(Self { rules, modules: planner.config.modules().count(), envelopes })
    }

    fn scratch(&self) -> Self::Scratch {
        let pushed = if self.rules.iter().any(|rule| rule.push != 0.0) { self.modules } else { 0 };
        (vec![Column::default(); self.modules], vec![Hit::default(); pushed])
    }

    fn save(&self, table: &Self::Tables, lane: usize) -> Option<Vec<f32>> {
        table.get(lane).cloned()
    }

    fn restore(&self, record: Vec<f32>, table: &mut Self::Tables, lane: usize) -> Option<()> {
        (record.len() == self.modules).then(|| table.set(lane, Some(record)))
    }
}

impl Respond {
    /// A module's weight is the largest of its rules' and the caller's.
    #[inline]
    pub fn run<'a>(
        &self,
        step: &Step,
        mut own: Own<'a, Self>,
        characters: &Characters,
        motion: &Motion,
        holding: &Holding,
        signals: &Signals,
        phases: &Phases,
        flags: &LaneFlags,
    ) -> Responses<'a> {
        let reset = own.outcome(flags).reset;
        let (weights, hits) = own.scratch;
        for hit in hits.iter_mut() {
            hit.lanes = LaneSet::NONE;
        }
        weights.fill(Column::default());
        for (lane, held) in own.tables.iter() {
            for (column, &weight) in weights.iter_mut().zip(held) {
                column.0[lane] = weight;
            }
        }
        for (rule, envelope) in self.rules.iter().zip(own.state.take(&self.envelopes)) {
            let mut listening = LaneSet::ALL;
            if !rule.clips.is_empty() {
                listening = LaneSet::NONE;
                for lane in characters.occupied.iter() {
                    let mut cursors = holding.shown_cursors(characters, motion, lane);
                    listening.set(lane, cursors.any(|cursor| rule.clips.contains(&cursor.clip)));
                }
            }
            let stimulus = &stimulus(step, &rule.trigger, signals, phases);
            let weight = &mut weights[rule.module];
            Response { shape: &rule.shape, stimulus, listening, reset, envelope, weight }
                .run(step.isa);
            if rule.push != 0.0 {
                hits[rule.module].add(step, rule, listening, characters, signals, phases);
            }
        }
        Responses { weights, hits }
    }
}

#[inline]
fn stimulus(step: &Step, trigger: &Trigger, signals: &Signals, phases: &Phases) -> Stimulus {
    let mut stimulus = Stimulus::NONE;
    match trigger {
        Trigger::Actor(signal) => stimulus.hear(step.isa, &signals.actor[*signal]),
        Trigger::Sent(signal) => stimulus.hear(step.isa, &signals.sent[*signal]),
        Trigger::Region { signal, regions } => {
            for &region in regions {
                stimulus.hear(step.isa, &signals.regions[region][*signal]);
            }
        }
        Trigger::Stages { regions, coverage } => {
            for &(region, group) in regions {
                let leader = group.map(|group| (&phases.leaders[group], region));
                stimulus.hear_stage(step.isa, &phases.states[region], coverage, leader);
            }
        }
    }
    stimulus
}
