//! Skinning matrices: from the bind pose to the current one.

use crate::lanes::{Column, Isa, Simd, dispatch};
use crate::math::{Basis, Transform, TransformColumn};

/// Computes a row-major 3×4 matrix per joint.
pub struct Skinning<'a> {
    /// The pose, in model space.
    pub pose: &'a [TransformColumn],
    /// For each joint of `pose`, the inverse of its model-space bind transform.
    pub inverse_binds: &'a [[f32; 8]],
    /// Output.
    pub matrices: &'a mut [[Column; 12]],
}

impl Skinning<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| self.compute(simd));
    }

    #[inline(always)]
    fn compute<S: Simd>(self, simd: S) {
        let joints = self.pose.iter().zip(self.inverse_binds);
        for ((joint, &inverse_bind), matrix) in joints.zip(self.matrices) {
            let Transform { position, scale, rotation } =
                joint.load(simd) * Transform::splat(simd, inverse_bind);
            let axes = Basis::new(rotation);
            let vectors = [axes.x * scale, axes.y * scale, axes.z * scale, position];
            for (across, vector) in vectors.into_iter().enumerate() {
                matrix[across].store(vector.x);
                matrix[4 + across].store(vector.y);
                matrix[8 + across].store(vector.z);
            }
        }
    }
}
