//! Turns ticks of any length into whole fixed steps.

use super::stored;
use crate::settings::SimulationSettings;

/// The share of a step by which a sum of rounded frame times may fall short and still count.
const SLACK: f64 = 1e-4;

/// What one call to [`Crowd::advance`](crate::Crowd::advance) did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advance {
    /// Fixed steps run.
    pub steps: u32,
    /// Seconds that were dropped, because catching up would have passed the substep limit.
    pub dropped_seconds: f64,
    /// The share of a step that has passed since the last one, 0 to 1. A renderer blends the
    /// previous frame toward the latest by this much.
    pub alpha: f64,
}

/// Times are seconds of the caller's ticks, dropped ones included.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    /// The end of the latest tick.
    pub now: f64,
    /// Time that no step has consumed yet. Kept apart from `now`, so it never loses precision.
    pub backlog: f64,
    /// Steps run.
    pub steps: u64,
    /// Ticks begun.
    pub ticks: u64,
}

impl Clock {
    /// Adds a tick, and says how many steps are due. The limit on those grows by the seconds that are
    /// `covered` by agents' points.
    pub fn admit(&mut self, seconds: f64, covered: f64, settings: &SimulationSettings) -> Advance {
        let step = settings.fixed_delta_seconds();
        let limit = settings.sanitized_max_accumulated_time() + covered;
        let whole_steps = |seconds: f64| (seconds / step + SLACK).floor();
        let wanted = self.backlog + seconds;
        self.now += seconds;
        // A mere remainder is kept, or a limit of one step would lose time on every tick.
        self.backlog = if whole_steps(wanted) > whole_steps(limit) { limit } else { wanted };
        let steps = whole_steps(self.backlog);
        Advance {
            steps: steps as u32,
            dropped_seconds: wanted - self.backlog,
            alpha: settings.render_interpolation_alpha(self.backlog, steps * step),
        }
    }

    /// When the latest step ended.
    pub fn last_step_time(&self) -> f64 {
        self.now - self.backlog
    }

    pub fn save(&self) -> stored::Clock {
        stored::Clock {
            now: self.now,
            backlog: self.backlog,
            steps: self.steps,
            frames: self.ticks,
        }
    }

    /// `None` if no crowd could have got there.
    pub fn restore(record: &stored::Clock) -> Option<Self> {
        let stored::Clock { now, backlog, steps, frames: ticks } = *record;
        let is_plausible = now.is_finite() && backlog.abs() < 12.0 && steps.max(ticks) < 1 << 62;
        is_plausible.then_some(Self { now, backlog, steps, ticks })
    }

    /// Consumes one step, and returns its number and the time at which it ends.
    pub fn take_step(&mut self, settings: &SimulationSettings) -> (u64, f64) {
        self.backlog -= settings.fixed_delta_seconds();
        self.steps += 1;
        (self.steps - 1, self.now - self.backlog)
    }
}
