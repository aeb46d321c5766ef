use crate::lanes::{F32, Simd};

/// The range over which a measurement's magnitude rises from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub(crate) min: f32,
    per_unit: f32,
}

impl Span {
    /// An empty range acts as a step at `min`.
    pub fn new(min: f32, max: f32) -> Self {
        Self { min, per_unit: 1.0 / (max - min).max(1e-6) }
    }

    #[inline(always)]
    pub(crate) fn magnitude<S: Simd>(self, value: F32<S>) -> F32<S> {
        ((value - self.min) * self.per_unit).saturate()
    }
}
