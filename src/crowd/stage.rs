//! What a stage of a step is, and what it is given.

use std::ops::{Deref, DerefMut};

use afterswing_kernels::discontinuity::{Breaks, Outcome};
use afterswing_kernels::lookahead::Lookahead;
use afterswing_kernels::phase::Boundaries;
use afterswing_kernels::{Column, Isa, LaneSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ground::Ground;
use super::layout::{Columns, Layout};
use super::output::RowWriter;
use super::planner::Planner;
use super::spawn::Detail;
use super::table::Tables;
use crate::rig::model_rows::ModelRows;
use crate::settings::Config;
use crate::{Result, Rig};

/// One part of a step. The type itself is the stage's plan: its settings, resolved against a rig.
///
/// It also has a `run`, which is no part of this trait because its signature is its own. That takes
/// the [`Step`], the stage's [`Own`] and then whatever it reads and writes of other stages'.
pub(crate) trait Stage: Sized {
    /// The version of its section in a snapshot. It rises with any change to what that holds.
    const VERSION: u32 = 1;
    /// What it keeps for only some of a block's characters.
    type Tables: Tables;
    /// The stored form of one character's entries in those.
    type Record: Serialize + DeserializeOwned;
    /// Its working memory on one thread. Nothing in it outlives a block.
    type Scratch;

    /// Resolves its settings, and claims the columns of its state.
    fn plan(planner: &mut Planner, layout: &mut Layout) -> Result<Self>;

    /// Takes in what later stages have asked of the planner.
    fn finish_plan(&mut self, _: &Planner, _: &mut Layout) {}

    fn scratch(&self) -> Self::Scratch;

    /// Works out what is the same for every block in the step of that number.
    fn start_step(&mut self, _number: u64) {}

    /// A character's record, if its tables hold anything.
    fn save(&self, _: &Self::Tables, _lane: usize) -> Option<Self::Record> {
        None
    }

    /// Puts a record into the tables. `None` if no step could run it, as it may be damaged.
    fn restore(&self, _: Self::Record, _: &mut Self::Tables, _lane: usize) -> Option<()> {
        None
    }

    /// Drops a lane's history for a teleport, in a stage that runs at every level of detail. The
    /// others do that in their next step, which they are told is a reset.
    fn reset_lane(&self, _: Columns, _lane: usize) {}
}

/// A stage's place in a crowd.
pub(crate) struct StageInfo {
    /// Its name in a benchmark and in a snapshot, which is why it never changes.
    pub name: &'static str,
    pub version: u32,
    /// Whether it runs only at full detail. Such stages' columns lie apart from the others'.
    pub is_full: bool,
    pub layout: Layout,
    /// Its first column among those.
    pub first: usize,
    /// Whether the next step starts its state anew in every lane, because a snapshot lacked it.
    pub restarts: bool,
}

impl StageInfo {
    pub fn runs_at(&self, detail: Detail) -> bool {
        !self.is_full || detail == Detail::Full
    }

    /// The stage's own of a block's `columns`.
    pub fn of<'a>(&self, columns: &'a [Column]) -> &'a [Column] {
        &columns[self.first..][..self.layout.columns()]
    }

    pub fn of_mut<'a>(&self, columns: &'a mut [Column]) -> &'a mut [Column] {
        &mut columns[self.first..][..self.layout.columns()]
    }
}

/// A stage with its slot.
pub(crate) struct Planned<S> {
    pub stage: S,
    pub slot: StageInfo,
}

impl<S: Stage> Planned<S> {
    pub fn new(name: &'static str, is_full: bool, planner: &mut Planner) -> Result<Self> {
        let mut layout = Layout::default();
        let stage = S::plan(planner, &mut layout)?;
        let slot =
            StageInfo { name, version: S::VERSION, is_full, layout, first: 0, restarts: false };
        Ok(Self { stage, slot })
    }

    /// Ends the plan, and puts the stage's columns after the `used` ones.
    pub fn finish(&mut self, planner: &Planner, used: &mut usize) {
        self.stage.finish_plan(planner, &mut self.slot.layout);
        self.slot.layout.finish();
        self.slot.first = *used;
        *used += self.slot.layout.columns();
    }

    /// Takes what is the stage's own, from the start of the block's remaining `columns`.
    #[inline(always)]
    pub fn own<'a>(
        &self,
        columns: &mut &'a mut [Column],
        tables: &'a mut S::Tables,
        scratch: &'a mut S::Scratch,
        ahead: &'a Lookahead<'a>,
    ) -> Own<'a, S> {
        let columns = columns.split_off_mut(..self.slot.layout.columns());
        let state = Columns(columns.expect("a block holds all that its stages claimed"));
        let restart = if self.slot.restarts { LaneSet::ALL } else { LaneSet::NONE };
        Own { state, tables, scratch, ahead, restart }
    }
}

impl<S> Deref for Planned<S> {
    type Target = S;
    fn deref(&self) -> &S {
        &self.stage
    }
}

impl<S> DerefMut for Planned<S> {
    fn deref_mut(&mut self) -> &mut S {
        &mut self.stage
    }
}

/// What all blocks of one level of detail share in a step.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub rig: &'a Rig,
    /// The rig's rows in model space, if the crowd plays them.
    pub model_rows: Option<&'a ModelRows>,
    pub config: &'a Config,
    pub ground: Option<&'a dyn Ground>,
    pub isa: Isa,
    pub detail: Detail,
    pub number: u64,
    /// The number of the caller's tick, a call to `advance`, that the step is part of.
    pub tick: u64,
    /// When the step ends, in seconds on the caller's clock.
    pub time: f64,
    /// Whether the tick before this step was too long to be continuous.
    pub after_gap: bool,
    /// Where rows go, if this step is published.
    pub output: Option<&'a RowWriter<'a>>,
    /// Whether rows are written with streaming stores.
    pub is_streaming: bool,
}

/// What is one stage's alone while it runs on a block.
pub(crate) struct Own<'a, S: Stage> {
    pub state: Columns<'a>,
    pub tables: &'a mut S::Tables,
    pub scratch: &'a mut S::Scratch,
    pub ahead: &'a Lookahead<'a>,
    /// The lanes whose state starts anew in this stage, whatever the others do.
    pub restart: LaneSet,
}

impl<S: Stage> Own<'_, S> {
    /// The step's outcome, as this stage must take it.
    #[inline]
    pub fn outcome(&self, flags: &LaneFlags) -> Outcome {
        let Outcome { reset, suppressed, .. } = flags.outcome;
        Outcome {
            reset: reset | self.restart,
            suppressed: suppressed & !self.restart,
            ..flags.outcome
        }
    }
}

/// What a step has found out about a block's lanes.
#[derive(Clone, Copy, Default)]
pub(crate) struct LaneFlags {
    /// Lanes that the caller teleported.
    pub teleported: LaneSet,
    /// Lanes that ran into something.
    pub collided: LaneSet,
    /// Lanes whose analysis is told to ignore this step's motion.
    pub rebase: LaneSet,
    pub boundaries: Boundaries,
    pub breaks: Breaks,
    pub outcome: Outcome,
    /// Lanes in which a stage has met a number that is not finite.
    pub non_finite: LaneSet,
}
