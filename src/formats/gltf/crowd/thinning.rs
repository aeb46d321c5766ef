//! Chooses the keys that a curve needs to stay within an error.

use glam::DVec4;

/// Players blend rotations along the arc or along the chord. For quaternions that are `c` apart, and
/// at most a half turn, the two ways differ by less than this times `c³` radians.
const ARC_OR_CHORD: f64 = 0.06;

/// A value at each of some times. There is at least one.
pub(super) struct Samples<'a> {
    pub times: &'a [f32],
    pub values: &'a [DVec4],
    /// Whether the values are unit quaternions, each on the same side as the one before. Their
    /// errors are in radians.
    pub are_rotations: bool,
}

impl Samples<'_> {
    /// The indices of the samples to keep, and the largest error that blending between them has at
    /// the others. It is at most `allowed`. A curve that stays at its first value keeps only that.
    pub fn thin(&self, allowed: f64) -> (Vec<usize>, f64) {
        let last = self.values.len() - 1;
        let drift = self.values.iter().map(|&it| self.distance(self.values[0], it));
        let drift = drift.fold(0.0, f64::max);
        if drift <= allowed {
            return (vec![0], drift);
        }
        let mut kept = vec![0];
        let mut worst = 0f64;
        let mut from = 0;
        while from < last {
            let (to, error) = self.furthest(from, allowed);
            kept.push(to);
            worst = worst.max(error);
            from = to;
        }
        (kept, worst)
    }

    /// A far sample that a straight blend may go to, and that blend's error. The span doubles until it
    /// fails and is then bisected, so a long curve takes no quadratic time.
    fn furthest(&self, from: usize, allowed: f64) -> (usize, f64) {
        let mut good = from + 1;
        let mut good_error = 0.0;
        let mut bad = self.values.len();
        while good + 1 < bad {
            let doubled = good + (good - from);
            let tried = if doubled < bad { doubled } else { good.midpoint(bad) };
            let error = self.error_between(from, tried);
            if error <= allowed {
                good = tried;
                good_error = error;
            } else {
                bad = tried;
            }
        }
        (good, good_error)
    }

    fn error_between(&self, from: usize, to: usize) -> f64 {
        let first = self.values[from];
        let last = self.values[to];
        if self.are_rotations && first.dot(last) <= 0.0 {
            return f64::INFINITY;
        }
        let elapsed = |index: usize| f64::from(self.times[index]) - f64::from(self.times[from]);
        let mut worst = 0f64;
        for index in from + 1..to {
            let blend = first + (last - first) * (elapsed(index) / elapsed(to));
            let blend = if self.are_rotations { blend.normalize() } else { blend };
            worst = worst.max(self.distance(blend, self.values[index]));
        }
        let chord = if self.are_rotations { first.distance(last) } else { 0.0 };
        worst + ARC_OR_CHORD * chord * chord * chord
    }

    fn distance(&self, a: DVec4, b: DVec4) -> f64 {
        // A quaternion turns by half of its rotation's angle.
        a.distance(b) * if self.are_rotations { 2.0 } else { 1.0 }
    }
}
