//! Which way a region moves, from evidence that may disagree.

use crate::lanes::{F32, Simd};
use crate::math::{TINY, Vec3};
use crate::smoothing::RegionMotion;

/// Each piece of evidence counts as its share of the value that would give full energy.
#[derive(Clone, Copy, Debug)]
pub struct HeadingWeights {
    /// Per m/s of the base, and of the chain's extension.
    pub speed: f32,
    /// Per m/s of the tip.
    pub tip_speed: f32,
    /// Per rad/s of the base.
    pub angular_speed: f32,
    /// Evidence whose cosine to the strongest is below this is left out.
    pub conflict_cosine: f32,
}

impl HeadingWeights {
    /// The weighted sum of the evidence. `reach` runs from the base to the tip.
    #[inline(always)]
    pub(super) fn heading<S: Simd>(
        &self,
        motion: &RegionMotion,
        reach: Vec3<S>,
        per_scale: F32<S>,
    ) -> Vec3<S> {
        let simd = per_scale.simd;
        let outward = reach * (1.0 / reach.length_squared().max(TINY).sqrt());
        let evidence = [
            motion.tip_velocity.load(simd) * (per_scale * self.tip_speed),
            motion.velocity.load(simd) * (per_scale * self.speed),
            motion.angular_velocity.load(simd).cross(outward) * self.angular_speed,
            outward * (motion.extension.load(simd) * per_scale * self.speed),
        ];
        let mut strongest = evidence[0];
        for &piece in &evidence[1..] {
            strongest =
                piece.length_squared().gt(strongest.length_squared()).select(piece, strongest);
        }
        // Signed squares compare like the cosines, without a root or a division.
        let limit =
            strongest.length_squared() * (self.conflict_cosine * self.conflict_cosine.abs());
        let mut sum = Vec3::zero(simd);
        for piece in evidence {
            let dot = piece.dot(strongest);
            let conflicts = (dot * dot.abs() * 1.0001).lt(limit * piece.length_squared());
            sum = conflicts.select(sum, sum + piece);
        }
        sum
    }
}
