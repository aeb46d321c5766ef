//! Trigonometry by polynomials, which round alike everywhere. Errors are under 1e-6.

use std::f32::consts::PI;

use super::TINY;
use crate::lanes::{F32, Simd};

/// Coefficients run from the highest power down.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: F32<S>, coefficients: [f32; N]) -> F32<S> {
    let mut sum = x.simd.splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// `atan(t) / t`, given `t²` from 0 to 1. Abramowitz and Stegun, 4.4.49.
#[inline(always)]
pub(crate) fn atan_ratio<S: Simd>(squared: F32<S>) -> F32<S> {
    const COEFFICIENTS: [f32; 9] = [
        0.002_866_225_7,
        -0.016_165_737,
        0.042_909_615,
        -0.075_289_64,
        0.106_562_64,
        -0.142_089,
        0.199_935_51,
        -0.333_331_45,
        1.0,
    ];
    polynomial(squared, COEFFICIENTS)
}

/// For a tangent from -1 to 1.
#[inline(always)]
pub(crate) fn atan<S: Simd>(tangent: F32<S>) -> F32<S> {
    tangent * atan_ratio(tangent * tangent)
}

/// The angle of the point `(x, y)`, from -π to π; 0 for the origin.
#[inline(always)]
pub(crate) fn atan2<S: Simd>(y: F32<S>, x: F32<S>) -> F32<S> {
    let acute = 2.0 * atan(y.abs() / ((x * x + y * y).sqrt() + x.abs()).max(TINY));
    x.lt(0.0).pick(PI - acute, acute) * y.sign()
}

/// Rounding may carry a cosine past ±1; that counts as ±1.
#[inline(always)]
pub(crate) fn acos<S: Simd>(cosine: F32<S>) -> F32<S> {
    let size = cosine.abs().min(1.0);
    let acute = 2.0 * atan(((1.0 - size) / (1.0 + size)).sqrt());
    cosine.lt(0.0).pick(PI - acute, acute)
}

/// For an angle from -π/2 to π/2, by Taylor series.
#[inline(always)]
pub(crate) fn sin_cos<S: Simd>(angle: F32<S>) -> (F32<S>, F32<S>) {
    const SIN: [f32; 6] =
        [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    const COS: [f32; 7] = [
        1.0 / 479_001_600.0,
        -1.0 / 3_628_800.0,
        1.0 / 40_320.0,
        -1.0 / 720.0,
        1.0 / 24.0,
        -0.5,
        1.0,
    ];
    let squared = angle * angle;
    (angle * polynomial(squared, SIN), polynomial(squared, COS))
}

#[cfg(test)]
#[allow(clippy::disallowed_methods)]
mod tests {
    use super::*;
    use crate::lanes::{Column, Isa, dispatch};

    #[test]
    fn polynomials_match_the_standard_library() {
        for step in -1000..=1000 {
            let x = step as f32 / 1000.0;
            let angle = x * PI / 2.0;
            let found = dispatch!(Isa::PORTABLE, |simd| {
                let (sin, cos) = sin_cos(simd.splat(angle));
                [atan(simd.splat(x)), acos(simd.splat(x)), sin, cos].map(|value| {
                    let mut column = Column::default();
                    column.store(value);
                    column.0[0]
                })
            });
            let expected = [x.atan(), x.acos(), angle.sin(), angle.cos()];
            for (found, expected) in found.into_iter().zip(expected) {
                assert!((found - expected).abs() < 1e-6, "at {x}: {found} is not {expected}");
            }
        }
    }
}
