//! The part of a block that is lanes: one run of columns, cut into typed pieces.

use afterswing_kernels::discontinuity::{Continuity, Watched};
use afterswing_kernels::energy::Energies;
use afterswing_kernels::follow_through::DirectionState;
use afterswing_kernels::phase::PhaseState;
use afterswing_kernels::response::Envelope;
use afterswing_kernels::signals::{ActorState, RegionSignalState};
use afterswing_kernels::smoothing::RegionMotion;
use afterswing_kernels::spring::Mass;
use afterswing_kernels::{Column, QuatColumn, Vec3Column};
use glam::DQuat;

use super::gauge::Gauge;
use crate::math;

macro_rules! block_state {
    ($($(#[$doc:meta])* $piece:ident: $type:ty,)*) => {
        /// How many of each piece a block has. What is not configured has none.
        #[derive(Clone, Debug, Default)]
        pub(super) struct StateLayout {
            $(pub $piece: usize,)*
        }

        /// A block's state.
        pub(super) struct State<'a> {
            $($(#[$doc])* pub $piece: &'a mut [$type],)*
        }

        /// The same, for reading.
        #[allow(dead_code)]
        pub(super) struct StateView<'a> {
            $(pub $piece: &'a [$type],)*
        }

        impl StateLayout {
            pub fn columns(&self) -> usize {
                (0 $(+ self.$piece * size_of::<$type>())*) / size_of::<Column>()
            }

            #[inline]
            pub fn view<'a>(&self, mut columns: &'a [Column]) -> StateView<'a> {
                let mut take = |bytes: usize| {
                    let piece = columns.split_off(..bytes / size_of::<Column>());
                    piece.expect("a block holds all of its layout")
                };
                StateView {
                    $($piece: bytemuck::cast_slice(take(self.$piece * size_of::<$type>())),)*
                }
            }

            #[inline]
            pub fn cut<'a>(&self, mut columns: &'a mut [Column]) -> State<'a> {
                let mut take = |bytes: usize| {
                    let piece = columns.split_off_mut(..bytes / size_of::<Column>());
                    piece.expect("a block holds all of its layout")
                };
                State {
                    $($piece: bytemuck::cast_slice_mut(take(self.$piece * size_of::<$type>())),)*
                }
            }
        }
    };
}

// In the order of a step, so that the hardware prefetcher sees one stream.
block_state! {
    watched: Watched,
    continuity: Continuity,
    /// Regions' motion in model axes.
    model_motions: RegionMotion,
    /// Regions' motion in world axes.
    world_motions: RegionMotion,
    energies: Energies,
    actor: ActorState,
    /// Regions' motion for their signals, which no crossfade pauses.
    signal_motions: RegionMotion,
    region_signals: RegionSignalState,
    phases: PhaseState,
    /// Each action group's leading region.
    leaders: Column,
    envelopes: Envelope,
    warmths: Column,
    masses: Mass,
    /// The ring of root travel.
    travels: Vec3Column,
    model_directions: DirectionState,
    world_directions: DirectionState,
    gauges: Gauge,
    model_positions: Vec3Column,
    world_positions: Vec3Column,
    model_rotations: QuatColumn,
    world_rotations: QuatColumn,
}

impl State<'_> {
    /// Turns a lane's state that is in world axes. A `steered` velocity does not turn with it.
    pub fn turn_lane(&mut self, lane: usize, turn: DQuat, steered: bool) {
        // Action axes are in the axes of the analysed motion.
        let world_phases = self.phases.iter_mut().take(self.world_motions.len());
        let vectors = (self.watched.iter_mut().map(|joint| &mut joint.travel))
            .chain(self.world_motions.iter_mut().flat_map(RegionMotion::vectors))
            .chain(self.world_directions.iter_mut().map(|guard| &mut guard.recent))
            .chain(world_phases.map(|phase| &mut phase.axis))
            .chain(self.actor.iter_mut().filter(|_| !steered).flat_map(ActorState::vectors))
            .chain(self.signal_motions.iter_mut().flat_map(RegionMotion::vectors))
            .chain(self.region_signals.iter_mut().flat_map(RegionSignalState::vectors))
            .chain(self.masses.iter_mut().flat_map(Mass::vectors))
            .chain(&mut *self.travels)
            .chain(&mut *self.world_positions);
        for vector in vectors {
            vector
                .set_lane(lane, math::narrow_vector(turn * math::widen_vector(vector.lane(lane))));
        }
        for rotation in &mut *self.world_rotations {
            let turned = turn * math::widen_rotation(rotation.lane(lane));
            rotation.set_lane(lane, math::narrow_rotation(turned));
        }
    }
}

impl StateLayout {
    /// The column at which each kind of ring starts, in their order. They end the state.
    pub fn ring_starts(&self) -> [usize; 4] {
        let [vector, rotation] =
            [size_of::<Vec3Column>(), size_of::<QuatColumn>()].map(|it| it / size_of::<Column>());
        let world_rotations = self.columns() - self.world_rotations * rotation;
        let model_rotations = world_rotations - self.model_rotations * rotation;
        let world_positions = model_rotations - self.world_positions * vector;
        let first = world_positions - self.model_positions * vector;
        [first, world_positions, model_rotations, world_rotations]
    }
}
