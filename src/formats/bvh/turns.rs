//! A row's angles as turns about the axes.
//!
//! Library trigonometry would take longer than parsing the numbers, and a series without branches
//! runs on several of them at once.

use std::f64::consts::FRAC_PI_2;

use glam::DQuat;

/// Adding this and taking it away again rounds to a whole number.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// The sine and cosine of half of each number in a row, taken as degrees.
pub(super) struct Turns {
    sines: Vec<f64>,
    cosines: Vec<f64>,
}

impl Turns {
    pub fn new(columns: usize) -> Self {
        Self { sines: vec![0.0; columns], cosines: vec![1.0; columns] }
    }

    pub fn read(&mut self, row: &[f64]) {
        for ((sine, cosine), &degrees) in self.sines.iter_mut().zip(&mut self.cosines).zip(row) {
            (*sine, *cosine) = half_angle(degrees);
        }
    }

    /// `rotation`, then a turn by a column's angle about one of its own axes.
    #[inline]
    pub fn apply(&self, rotation: DQuat, column: usize, axis: usize) -> DQuat {
        let DQuat { x, y, z, w } = rotation;
        let half_turned = match axis {
            0 => DQuat::from_xyzw(w, z, -y, -x),
            1 => DQuat::from_xyzw(-z, w, x, -y),
            _ => DQuat::from_xyzw(y, -x, w, -z),
        };
        rotation * self.cosines[column] + half_turned * self.sines[column]
    }
}

/// Good to 1e-11, up to a sign that both share.
#[inline]
fn half_angle(degrees: f64) -> (f64, f64) {
    let turns = degrees * (1.0 / 360.0);
    let quarter = (turns - ((turns + ROUNDER) - ROUNDER)) * FRAC_PI_2;
    let square = quarter * quarter;
    let series =
        |divisors: [f64; 6]| divisors.iter().rfold(1.0, |sum, it| 1.0 - square * (1.0 / it) * sum);
    let sine = quarter * series([6.0, 20.0, 42.0, 72.0, 110.0, 156.0]);
    let cosine = series([2.0, 12.0, 30.0, 56.0, 90.0, 132.0]);
    (2.0 * sine * cosine, 1.0 - 2.0 * sine * sine)
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::math::turn_about;

    #[test]
    fn turns_match_the_library_at_any_angle() {
        let (start, mut turns) = (DQuat::from_xyzw(0.1, -0.5, 0.7, 0.5), Turns::new(1));
        for step in -3000..3000 {
            let (degrees, axis) = (f64::from(step) * 0.37, step as usize % 3);
            turns.read(&[degrees]);
            let (found, expected) = (
                turns.apply(start, 0, axis),
                start * turn_about(DVec3::AXES[axis], degrees.to_radians()),
            );
            assert!(
                (found - expected).length().min((found + expected).length()) < 1e-11,
                "{degrees}"
            );
        }
    }
}
