//! Times the stages of a step, when asked to.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Input,
    Sample,
    Overlay,
    ModelSpace,
    Discontinuity,
    Smoothing,
    Signals,
    Phases,
    Warp,
    Springs,
    FollowThrough,
    Publish,
}

const NAMES: [&str; 12] = [
    "input",
    "sample",
    "overlay",
    "model_space",
    "discontinuity",
    "smoothing",
    "signals",
    "phases",
    "warp",
    "springs",
    "follow_through",
    "publish",
];

#[derive(Default)]
pub(in crate::crowd) struct Stopwatch {
    /// When the current stage began, while timing is on.
    since: Option<Instant>,
    totals: [Duration; NAMES.len()],
}

#[cfg(feature = "cli")]
impl Stopwatch {
    pub fn running() -> Self {
        Self { since: Some(Instant::now()), ..Self::default() }
    }

    pub fn totals(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        NAMES.into_iter().zip(self.totals)
    }
}

impl Stopwatch {
    #[inline]
    pub(super) fn start(&mut self) {
        self.since = self.since.map(|_| Instant::now());
    }

    #[inline]
    pub(super) fn lap(&mut self, stage: Stage) {
        if let Some(since) = &mut self.since {
            let now = Instant::now();
            self.totals[stage as usize] += now - std::mem::replace(since, now);
        }
    }
}
