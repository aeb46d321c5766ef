//! Signals: what a character or a region is doing, in a word.
//!
//! Speeds are divided by the character's scale before they meet a threshold. Times are counts of
//! steps, which f32 holds exactly.

mod actor;
mod flight;
mod locomotion;
mod region;
mod turn;

use bytemuck::{Pod, Zeroable};

pub use actor::{Actor, ActorInput, ActorLimits, ActorSignals, ActorState};
pub use flight::FlightLimits;
pub use locomotion::{BurstLimits, DropLimits};
pub use region::{RegionLimits, RegionSignalState, RegionSignals};
pub use turn::{TurnEnding, TurnLimits};

use crate::lanes::{Column, F32, LaneSet, Mask, Simd};
use crate::math::Span;

/// One signal of a block in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signal {
    /// 0 to 1, and 0 where the signal is absent.
    pub magnitude: Column,
    /// Lanes in which it began.
    pub began: LaneSet,
    /// Lanes that report it: where it began, and now and then while it lasts.
    pub reported: LaneSet,
}

impl Signal {
    #[inline(always)]
    fn pulse<S: Simd>(&mut self, fires: Mask<S>, magnitude: F32<S>) {
        self.magnitude.store(fires.keep(magnitude));
        self.began.store(fires);
        self.reported = self.began;
    }
}

/// A signal that happens in an instant.
#[derive(Clone, Copy, Debug)]
pub struct PulseLimits {
    /// From the threshold to full magnitude.
    pub span: Span,
    /// Steps before it can fire again.
    pub cooldown: f32,
}

/// Steps until a signal may fire again.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
struct Cooldown(Column);

crate::state!(Cooldown { 0 });

impl Cooldown {
    /// The lanes that want to fire and may.
    #[inline(always)]
    fn admit<S: Simd>(&mut self, wants: Mask<S>, steps: f32, restart: Mask<S>) -> Mask<S> {
        let left = restart.pick(0.0, (self.0.load(wants.simd) - 1.0).max(0.0));
        let fires = wants & left.le(0.0) & !restart;
        self.0.store(fires.pick(steps, left));
        fires
    }
}

/// A signal that lasts.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Sustain {
    active: Column,
    /// Steps until the next report.
    wait: Column,
}

crate::state!(Sustain { active, wait });

impl Sustain {
    /// What is already under way at a restart lasts without having begun.
    #[inline(always)]
    fn update<S: Simd>(
        &mut self,
        (active, magnitude): (Mask<S>, F32<S>),
        interval: f32,
        restart: Mask<S>,
        signal: &mut Signal,
    ) {
        let began = active & !self.active.load_mask(active.simd) & !restart;
        let wait = self.wait.load(active.simd) - 1.0;
        let reported = began | (active & wait.le(0.0) & !restart);
        self.active.store_mask(active);
        self.wait.store((reported | restart | !active).pick(interval, wait));
        signal.magnitude.store(active.keep(magnitude));
        signal.began.store(began);
        signal.reported.store(reported);
    }
}
