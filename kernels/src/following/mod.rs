//! Makes a walker of a moving point: a body that trails it smoothly, and footprints under that.
//!
//! Positions are metres from the root in world axes, so each step takes the root's travel off them.
//! Angles are radians from +Z toward +X.

mod gait;
mod steer;
mod stride;

pub use gait::{Pace, Print};
pub use steer::{Course, Steer, SteerInput, SteerLimits};
pub(crate) use stride::COMMITTED;
pub use stride::{GaitChange, Stride, StrideLimits};

use crate::lanes::{F32, Simd};

/// The share of its way that a swinging foot has made, at a `progress` of 0 to 1 through the swing's
/// time. A real foot gets up to speed at once and keeps it, so this peaks lower than an ease does.
#[inline(always)]
pub(crate) fn way_made<S: Simd>(progress: F32<S>) -> F32<S> {
    let centred = progress + progress - 1.0;
    let squared = centred * centred;
    0.5 + centred * (0.625 - 0.125 * squared * squared)
}

/// The share of what is left of a way that it takes to get from one share of all of it to another.
/// A goal that moves meanwhile is still met at the end, with no jump.
#[inline(always)]
pub(crate) fn pull<S: Simd>(from: F32<S>, to: F32<S>) -> F32<S> {
    (1.0 - (1.0 - to) / (1.0 - from).max(1e-5)).saturate()
}
