//! A thread's working memory. Nothing in it outlives a block, except what is counted.

use afterswing_kernels::discontinuity::Placement;
use afterswing_kernels::follow_through::Change;
use afterswing_kernels::overlay::Cover;
use afterswing_kernels::phase::Authored;
use afterswing_kernels::root::RootStep;
use afterswing_kernels::signals::{ActorInput, ActorSignals, Signal};
use afterswing_kernels::smoothing::Continuation;
use afterswing_kernels::warp::WarpState;
use afterswing_kernels::{Column, LANES, LaneSet, TransformColumn, Vec3Column};

use super::Stopwatch;
use super::lookahead::Lookahead;
use crate::Event;
use crate::crowd::output::Selection;
use crate::crowd::plan::Plan;
use crate::crowd::playback::MAX_FADING;
use crate::rig::timeline::Moment;
use crate::rig::tracks::Tracks;

/// Where in a rig's tables each lane samples.
#[derive(Default)]
pub(super) struct Taps {
    pub clips: [u32; LANES],
    pub earlier: [usize; LANES],
    pub later: [usize; LANES],
    pub share: Column,
}

impl Taps {
    #[inline]
    pub fn set(&mut self, lane: usize, tracks: &Tracks, clip: u32, moment: Moment) {
        let first = tracks.first_rows[clip as usize];
        self.clips[lane] = clip;
        self.earlier[lane] = first + moment.earlier;
        self.later[lane] = first + moment.later;
        self.share.0[lane] = moment.share as f32;
    }
}

pub(in crate::crowd) struct Scratch {
    pub(super) ahead: Lookahead,
    pub(super) root: RootStep,
    pub(super) taps: Taps,
    /// The passes that blend the block's layers.
    pub(super) covers: Vec<Cover>,
    pub(super) layer_taps: Vec<Taps>,
    pub(super) warp: WarpState,
    /// The pose being worked on. Its extra last joint takes the padding of sampled rows.
    pub(super) pose: Vec<TransformColumn>,
    /// A second pose: a crossfade's other side, then the kept source, then the published joints.
    pub(super) spare: Vec<TransformColumn>,
    pub(super) previous: Vec<Placement>,
    pub(super) actor_input: ActorInput,
    pub(super) previous_velocity: Vec3Column,
    pub(super) actor_signals: ActorSignals,
    /// One for each of the caller's signals.
    pub(super) sent: Vec<Signal>,
    /// These have an entry per region, where they are in use.
    pub(super) region_signals: Vec<[Signal; 6]>,
    pub(super) continuations: Vec<Continuation>,
    pub(super) authored: Vec<Authored>,
    /// The lanes that entered a stage.
    pub(super) entered: Vec<LaneSet>,
    pub(super) trail: Vec<Vec3Column>,
    /// The trail of a chain that ignores the root: all zeros.
    pub(super) no_trail: Vec<Vec3Column>,
    pub(super) changes: Vec<Change>,
    /// Each module's response weight.
    pub(super) responses: Vec<Column>,
    pub(super) matrices: Vec<[Column; 12]>,
    pub events: Vec<Event>,
    pub resets: u64,
    pub stopwatch: Stopwatch,
}

impl Scratch {
    pub fn new(plan: &Plan, selection: &Selection, max_events: usize) -> Self {
        fn zeros<T: Clone + Default>(count: usize) -> Vec<T> {
            vec![T::default(); count]
        }
        let links =
            plan.chains.iter().map(|it| &it.links).chain(plan.springs.iter().map(|it| &it.links));
        let pivots = plan.warp.iter().map(|warp| warp.pivots.len()).chain([plan.items.spine.len()]);
        let longest = links.map(Vec::len).chain(pivots).max().unwrap_or(0);
        let frames = plan.config.follow_through.iter().map(|chain| chain.resolved().num_frames);
        Self {
            ahead: Lookahead::default(),
            root: RootStep::default(),
            taps: Taps::default(),
            covers: Vec::with_capacity(2 * (MAX_FADING + 1)),
            layer_taps: Vec::with_capacity(MAX_FADING + 1),
            warp: WarpState::default(),
            pose: zeros(plan.rig.skeleton().len() + 1),
            spare: zeros(plan.rig.skeleton().len() + 1),
            previous: zeros(plan.watched.len()),
            actor_input: ActorInput::default(),
            previous_velocity: Vec3Column::default(),
            actor_signals: ActorSignals::default(),
            sent: zeros(plan.config.signals.custom_signal_names.len()),
            region_signals: zeros(plan.state.region_signals),
            continuations: zeros(plan.regions.ends.len()),
            authored: zeros(plan.state.phases),
            entered: zeros(plan.regions.ends.len()),
            trail: zeros(plan.state.travels + 1),
            no_trail: zeros(frames.max().unwrap_or(0) as usize),
            changes: zeros(longest),
            responses: zeros(plan.config.modules().count()),
            matrices: zeros(selection.inverse_binds.len()),
            events: Vec::with_capacity(max_events),
            resets: 0,
            stopwatch: Stopwatch::default(),
        }
    }
}
