//! The stage that swings spring chains.

mod colliders;
mod joints;
mod tuning;

use afterswing_kernels::follow_through::{Apply, Change, Delay, Follower, Link, Transfer};
use afterswing_kernels::root::RootStep;
use afterswing_kernels::root_axes::RootAxes;
use afterswing_kernels::spring::{Mass, Push, Solid, Spring, Tuning};
use afterswing_kernels::{Column, TransformColumn};

use super::responses::Responses;
use crate::Result;
use crate::crowd::layout::{Axes, Layout, Piece};
use crate::crowd::planner::Planner;
use crate::crowd::stage::{LaneFlags, Own, Stage, Step};
use crate::crowd::switches::SwitchedOff;
use crate::settings::CompositionMode;
use joints::Joints;

/// The springs, in the order in which they are solved.
pub(crate) struct SwingSprings(Vec<SpringPlan>);

struct SpringPlan {
    /// Its index among the config's springs, and among all modules.
    index: usize,
    module: usize,
    links: Vec<Link>,
    followers: Vec<Follower>,
    tuning: Tuning,
    /// Whether it is solved on the kept source pose.
    solves_source: bool,
    warmth: Piece<Column>,
    masses: Piece<Mass>,
}

pub(crate) struct SpringScratch {
    axes: RootAxes,
    solids: Vec<Solid>,
    changes: Vec<Change>,
}

impl Stage for SwingSprings {
    type Tables = SwitchedOff;
    type Record = Vec<usize>;
    type Scratch = SpringScratch;

    fn plan(planner: &mut Planner, layout: &mut Layout) -> Result<Self> {
        let config = planner.config;
        let all_colliders = colliders::all(planner)?;
        let mut springs = Vec::new();
        for (index, spring) in config.spring.iter().enumerate() {
            let table = format!("spring[{index}]");
            let joints = Joints::of(planner, &table, spring)?;
            let colliders = colliders::of(planner, &table, spring, &all_colliders)?;
            let tuning = tuning::of(&config.simulation, spring, &joints, colliders);
            springs.push((index, tuning, joints));
        }
        joints::warn_of_dummy_centres(planner);
        // A spring that hangs from another comes after it, whatever the order of the config.
        springs.sort_by_key(|(_, _, joints)| joints.chain[0]);
        let plan = |(index, tuning, joints): (_, _, Joints)| {
            SpringPlan::new(planner, layout, index, tuning, &joints)
        };
        Ok(Self(springs.into_iter().map(plan).collect()))
    }

    fn save(&self, off: &SwitchedOff, lane: usize) -> Option<Vec<usize>> {
        off.get(lane).cloned()
    }

    fn restore(&self, record: Vec<usize>, off: &mut SwitchedOff, lane: usize) -> Option<()> {
        off.restore_modules(lane, record, self.0.len())
    }

    fn scratch(&self) -> Self::Scratch {
        let longest = self.0.iter().map(|spring| spring.links.len()).max().unwrap_or(0);
        let colliders = self.0.iter().map(|spring| spring.tuning.colliders.len()).max();
        SpringScratch {
            axes: RootAxes::default(),
            solids: vec![Solid::default(); colliders.unwrap_or(0)],
            changes: vec![Change::default(); longest],
        }
    }
}

impl SpringPlan {
    fn new(
        planner: &mut Planner,
        layout: &mut Layout,
        index: usize,
        tuning: Tuning,
        joints: &Joints,
    ) -> Self {
        let chain = &joints.chain;
        let attachments = tuning.colliders.iter().flat_map(colliders::joints).flatten();
        let needed = chain.iter().copied().chain(attachments).chain(joints.centre);
        for joint in needed.clone() {
            planner.read[joint] = true;
        }
        let is_additive =
            planner.config.spring[index].composition_mode == CompositionMode::Additive;
        let is_moved = chain.iter().any(|&joint| planner.changed[joint]);
        let solves_source = is_additive && is_moved && planner.keep_if_changed(needed);
        let link =
            |&joint: &usize| Link { joint, watched: planner.watch(joint), delay: Delay::default() };
        // What is kept in a centre's axes turns with the character.
        let axes = if joints.centre.is_some() { Axes::Model } else { Axes::World };
        Self {
            links: chain.iter().map(link).collect(),
            index,
            module: planner.config.follow_through.len() + index,
            followers: planner.followers(chain),
            tuning,
            solves_source,
            warmth: layout.claim("warmth", Axes::Model, [[index, 0]]),
            masses: layout.claim("mass", axes, (1..=joints.segments()).map(|link| [index, link])),
        }
    }
}

impl SwingSprings {
    #[inline]
    pub fn run(
        &self,
        step: &Step,
        mut own: Own<Self>,
        root: &RootStep,
        responses: &Responses,
        source: &[TransformColumn],
        pose: &mut [TransformColumn],
        flags: &mut LaneFlags,
    ) {
        let outcome = own.outcome(flags);
        let SpringScratch { axes, solids, changes } = own.scratch;
        if !self.0.is_empty() {
            axes.set(step.isa, root);
        }
        for spring in &self.0 {
            let SpringPlan { links, followers, .. } = spring;
            own.ahead.prefetch_some();
            let tuning = &spring.tuning;
            let base = if spring.solves_source { source } else { &*pose };
            let warmth = &mut own.state.take(&spring.warmth)[0];
            let masses = own.state.take(&spring.masses);
            if let Some(hit) = responses.hits.get(spring.module).filter(|hit| hit.lanes.any()) {
                let velocity = &hit.velocity;
                Push { tuning, lanes: hit.lanes, velocity, axes, base, masses }.run(step.isa);
            }
            Spring {
                links,
                tuning,
                response: &responses.weights[spring.module],
                outcome: own.tables.outcome(spring.index, outcome),
                root,
                axes,
                base,
                warmth,
                masses,
                solids,
                changes,
                ahead: own.ahead,
            }
            .run(step.isa);
            if spring.solves_source {
                Transfer { links, from: source, to: pose, changes }.run(step.isa);
            }
            flags.non_finite |= Apply { links, followers, changes, pose }.run(step.isa);
        }
    }
}
