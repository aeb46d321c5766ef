//! The directions that a segment is free to take.
//!
//! Seen from the segment's start, each collider leaves a cone of directions free. So does the cone
//! limit, and one function enforces them all.

use crate::lanes::{F32, Mask, Select, Simd};
use crate::math::{TINY, Vec3};

/// Cones whose axes make a smaller squared sine than this have no corner worth finding.
const PARALLEL: f32 = 0.01;

/// The directions within an angle of `axis`.
#[derive(Clone, Copy)]
pub(super) struct Cone<S: Simd> {
    pub axis: Vec3<S>,
    pub cosine: F32<S>,
}

impl<S: Simd> Cone<S> {
    /// The nearest unit direction in the cone.
    #[inline(always)]
    pub fn confine(&self, direction: Vec3<S>) -> Vec3<S> {
        let Self { axis, cosine } = *self;
        let cosine = cosine.min(1.0).max(-1.0);
        let aside = direction - axis * direction.dot(axis);
        // Dead opposite the axis, any side will do.
        let zero = cosine.simd.splat(0.0);
        let any = axis.x.abs().gt(0.5).select(
            Vec3 { x: -axis.y, y: axis.x, z: zero },
            Vec3 { x: zero, y: -axis.z, z: axis.y },
        );
        let aside = aside.length_squared().lt(1e-8).select(any, aside);
        axis * cosine + aside * ((1.0 - cosine * cosine) / aside.length_squared().max(TINY)).sqrt()
    }

    /// The nearest unit direction in this cone and, if the two meet, in an `earlier` one too.
    /// Going from one to the other in turn would take many passes to climb out of a narrow wedge.
    #[inline(always)]
    pub fn confine_with(&self, earlier: &Self, direction: Vec3<S>) -> Vec3<S> {
        let confined = self.confine(direction);
        let agreement = self.axis.dot(earlier.axis);
        let across = self.axis.cross(earlier.axis);
        let spread = across.length_squared();
        let per_spread = 1.0 / spread.max(TINY);
        let own_share = (self.cosine - agreement * earlier.cosine) * per_spread;
        let earlier_share = (earlier.cosine - agreement * self.cosine) * per_spread;
        let between = self.axis * own_share + earlier.axis * earlier_share;
        let left = 1.0 - between.length_squared();
        let corner = between + across * ((left * per_spread).sqrt() * direction.dot(across).sign());
        let is_wedged = confined.dot(earlier.axis).lt(earlier.cosine);
        (is_wedged & spread.gt(PARALLEL) & left.ge(0.0)).select(corner, confined)
    }
}

impl<S: Simd> Select<S> for Cone<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self { axis: mask.select(yes.axis, no.axis), cosine: mask.select(yes.cosine, no.cosine) }
    }
}
