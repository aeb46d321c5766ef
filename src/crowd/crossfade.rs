//! Fading out what was showing, while something else fades in.

use smallvec::SmallVec;

use super::stored;
use crate::math;

/// How many things can be fading out at once. A further one replaces the faintest, which by then has
/// at most a few percent of the pose.
pub(crate) const MAX_LEAVING: usize = 16;
/// Something with less of the pose than this is not worth sampling.
pub(crate) const FAINT: f64 = 1e-4;

/// A crossfade that may be interrupted. Base clips, montages and overlays all use it.
///
/// An interruption freezes the mix so far, and fades that out as a whole. So the pose never jumps,
/// and one clock serves any number of leaving clips.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Crossfade<T> {
    /// What fades out, heaviest first, each with the weight that it fades from. It is usually one
    /// thing, and then starting a fade allocates nothing.
    pub leaving: SmallVec<[(T, f64); 1]>,
    elapsed_seconds: f64,
    seconds: f64,
}

impl<T> Default for Crossfade<T> {
    fn default() -> Self {
        Self { leaving: SmallVec::new(), elapsed_seconds: 0.0, seconds: 0.0 }
    }
}

impl<T> Crossfade<T> {
    #[inline]
    pub fn is_fading(&self) -> bool {
        self.elapsed_seconds < self.seconds
    }

    /// The eased share of the fade that has gone by, 0 to 1.
    #[inline]
    pub fn progress(&self) -> f64 {
        if self.is_fading() { math::smoothstep(self.elapsed_seconds / self.seconds) } else { 1.0 }
    }

    /// Starts a fade of so many `seconds`. What was fading in toward a weight is `replaced`, and leaves.
    pub fn begin(&mut self, replaced: Option<(T, f64)>, seconds: f64) {
        let progress = self.progress();
        for (_, weight) in &mut self.leaving {
            *weight *= 1.0 - progress;
        }
        self.leaving.retain(|(_, weight)| *weight > FAINT && seconds > 0.0);
        if let Some((item, weight)) = replaced
            && weight * progress > FAINT
            && seconds > 0.0
        {
            let weight = weight * progress;
            let place = self.leaving.partition_point(|&(_, other)| other >= weight);
            self.leaving.insert(place, (item, weight));
            self.leaving.truncate(MAX_LEAVING);
        }
        self.elapsed_seconds = 0.0;
        self.seconds = seconds;
    }

    /// Makes the leaving weights sum to 1, for a fade that has nothing beneath it to show through.
    pub fn normalise(&mut self) {
        let total: f64 = self.leaving.iter().map(|&(_, weight)| weight).sum();
        for (_, weight) in &mut self.leaving {
            *weight /= total;
        }
    }

    /// The share with which the leaving item at `index` blends into the mix of those before it and
    /// of the one that fades in. The weights must be normalised.
    pub fn share(&self, index: usize) -> f64 {
        let progress = self.progress();
        let so_far: f64 = self.leaving[..=index].iter().map(|&(_, weight)| weight).sum();
        self.leaving[index].1 * (1.0 - progress) / (progress + so_far * (1.0 - progress))
    }

    #[inline]
    pub fn advance(&mut self, seconds: f64) {
        if self.is_fading() {
            self.elapsed_seconds += seconds;
            if !self.is_fading() {
                self.leaving.clear();
            }
        }
    }

    pub fn save<R>(&self, save: impl Fn(&T) -> R) -> stored::Crossfade<R> {
        stored::Crossfade {
            leaving: self.leaving.iter().map(|(item, weight)| (save(item), *weight)).collect(),
            elapsed_seconds: self.elapsed_seconds,
            seconds: self.seconds,
        }
    }

    /// `None` if no step could run it.
    pub fn restore<R>(
        record: &stored::Crossfade<R>,
        restore: impl Fn(&R) -> Option<T>,
    ) -> Option<Self> {
        let stored::Crossfade { elapsed_seconds, seconds, .. } = *record;
        let is_sound = record.leaving.len() <= MAX_LEAVING
            && record.leaving.iter().all(|&(_, weight)| weight > 0.0 && weight <= 1.0)
            && [elapsed_seconds, seconds].iter().all(|it| (0.0..f64::INFINITY).contains(it));
        let leaving = record.leaving.iter().map(|(item, weight)| Some((restore(item)?, *weight)));
        let leaving = leaving.collect::<Option<_>>()?;
        is_sound.then_some(Self { leaving, elapsed_seconds, seconds })
    }
}
