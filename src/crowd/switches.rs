//! The modules that the caller has switched off for some characters.

use afterswing_kernels::discontinuity::Outcome;

use super::table::Table;

/// For each such character, the indices of those modules in their stage's list of the config.
pub(crate) type SwitchedOff = Table<Vec<usize>>;

impl SwitchedOff {
    pub fn switch(&mut self, lane: usize, module: usize, enabled: bool) {
        let mut modules = self.take(lane).unwrap_or_default();
        modules.retain(|&other| other != module);
        if !enabled {
            modules.push(module);
            modules.sort_unstable();
        }
        self.set(lane, Some(modules).filter(|modules| !modules.is_empty()));
    }

    pub fn is_enabled(&self, lane: usize, module: usize) -> bool {
        self.get(lane).is_none_or(|modules| !modules.contains(&module))
    }

    /// The step's `outcome` for one module. One that is off is reset in every step, so it shows the
    /// source pose and later starts from rest.
    #[inline]
    pub fn outcome(&self, module: usize, mut outcome: Outcome) -> Outcome {
        for lane in self.lanes().iter() {
            if !self.is_enabled(lane, module) {
                outcome.reset.set(lane, true);
                outcome.suppressed.set(lane, false);
            }
        }
        outcome
    }

    /// Takes a character's list from a snapshot. `None` unless the stage has all of those modules.
    pub fn restore_modules(&mut self, lane: usize, off: Vec<usize>, count: usize) -> Option<()> {
        off.iter().all(|&module| module < count).then(|| self.set(lane, Some(off)))
    }
}
