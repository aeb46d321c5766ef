//! Working out how agents walk, and telling of it.

use std::sync::Arc;

use crate::Result;
use crate::crowd::engine::Crowd;
use crate::crowd::gaits::Gaits;
use crate::crowd::planner::Planner;
use crate::crowd::runner::Runner;
use crate::crowd::step::Stages;

impl Crowd {
    /// Which clips agents use and at what speeds, and why they leave the others, in words.
    ///
    /// # Errors
    ///
    /// If `[trajectories]` names a clip that the rig lacks, or no clip gets anywhere.
    pub fn gait_notes(&self) -> Result<&[String]> {
        Ok(&self.gaits()?.notes)
    }

    /// What keeps agents from walking as well as they could, in words.
    ///
    /// # Errors
    ///
    /// As for [`Crowd::gait_notes`].
    pub fn gait_warnings(&self) -> Result<&[String]> {
        Ok(&self.gaits()?.warnings)
    }

    /// The standing height of an agent at scale 1, in metres.
    #[cfg(feature = "import")]
    pub(crate) fn agent_height(&self) -> Result<f64> {
        Ok(self.gaits()?.height)
    }

    pub(super) fn gaits(&self) -> Result<&Arc<Gaits>> {
        if let Some(gaits) = self.gaits.get() {
            return Ok(gaits);
        }
        let gaits = Arc::new(Gaits::new(&self.rig, &self.config)?);
        Ok(self.gaits.get_or_init(|| gaits))
    }

    /// Plans the stages again, on a rig that has the gaits' loops.
    pub(in crate::crowd) fn learn_gaits(&mut self) -> Result<()> {
        if self.stages.follow.plan.is_some() {
            return Ok(());
        }
        let gaits = self.gaits()?.clone();
        let rig = if gaits.loops.is_empty() {
            self.rig.clone()
        } else {
            self.rig.with_loops(&gaits.loops)?
        };
        let mut planner = Planner::new(&rig, &self.config);
        planner.gaits = Some(gaits);
        let mut stages = Stages::plan(&mut planner)?;
        stages.input.plan.ground = self.stages.input.plan.ground.take();
        for (slot, earlier) in stages.slots_mut().into_iter().zip(self.stages.slots()) {
            slot.restarts = earlier.restarts;
        }
        self.stages = stages;
        self.rig = rig;
        self.runner = Runner::default();
        Ok(())
    }
}
