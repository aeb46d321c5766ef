//! Controlling orientation warping, and reading its angles.

use std::sync::Arc;

use crate::crowd::engine::Crowd;
use crate::crowd::layout::Columns;
use crate::crowd::place::checked_velocity;
use crate::crowd::runner::Runner;
use crate::crowd::stage::Stage;
use crate::crowd::stages::follow::steer_limits;
use crate::crowd::stages::warp::{WarpControls, WarpPlan, is_enabled};
use crate::error::require;
use crate::math::narrow_vector;
use crate::settings::{Config, WarpSettings};
use crate::{CharacterId, Result};

/// A character's warp after the latest step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warp {
    /// The smoothed yaw, in degrees from +Z toward +X.
    pub applied: f32,
    /// The yaw that the smoothed one follows, in degrees from +Z toward +X.
    pub target: f32,
    /// Whether the pose shows the yaw.
    pub enabled: bool,
}

impl Crowd {
    /// Replaces `[warp]`. Each character keeps its angle.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or names a joint that is missing or out of place.
    pub fn configure_warp(&mut self, warp: &WarpSettings) -> Result<()> {
        let config = Config { warp: warp.clone(), ..self.config().clone() };
        config.validate()?;
        let stage = &mut self.stages.warp;
        stage.plan = WarpPlan::new(self.rig.skeleton(), &config)?;
        if let Some(plan) = &mut self.stages.follow.plan {
            plan.steer = steer_limits(&config, plan.steer.size);
        }
        self.config = Arc::new(config);
        if stage.plan.is_none() {
            for block in self.roster.blocks_mut() {
                stage.slot.of_mut(&mut block.common).fill(Default::default());
                for (_, controls) in block.tables.warp.iter_mut() {
                    controls.enabled = None;
                }
                for (_, follower) in block.tables.follow.followers.iter_mut() {
                    follower.warps = None;
                }
            }
        }
        // The scratch was sized for the earlier plan.
        self.runner = Runner::default();
        self.republish_sleepers();
        Ok(())
    }

    /// Says whether a character's pose is warped, whatever `warp.enabled` says. Its angle is
    /// tracked regardless.
    ///
    /// # Errors
    ///
    /// If the id is stale, or there is no warp.
    pub fn set_warp_enabled(&mut self, id: CharacterId, enabled: bool) -> Result<()> {
        self.warp_controls(id)?.enabled = Some(enabled);
        let (block, lane, _) = self.touch(id)?;
        if let Some(follower) = block.tables.follow.followers.get_mut(lane) {
            follower.warps = Some(enabled);
        }
        Ok(())
    }

    /// [`Crowd::set_warp_enabled`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_warps_enabled(&mut self, ids: &[CharacterId], enabled: &[bool]) -> Result<()> {
        self.update(ids, enabled.iter().copied(), Ok, Self::set_warp_enabled)
    }

    /// Clears a character's smoothed yaw.
    ///
    /// # Errors
    ///
    /// If the id is stale, or there is no warp.
    pub fn reset_warp(&mut self, id: CharacterId) -> Result<()> {
        self.check_has_warp()?;
        let (block, lane, stages) = self.touch(id)?;
        stages.warp.reset_lane(Columns(stages.warp.slot.of_mut(&mut block.common)), lane);
        Ok(())
    }

    /// [`Crowd::reset_warp`] for many.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn reset_warps(&mut self, ids: &[CharacterId]) -> Result<()> {
        self.update_each(ids, Self::reset_warp)
    }

    /// Gives the warp `[locomotion, animated]`: the wanted velocity and the pose's own, in m/s and
    /// model axes. `None` goes back to the root's and the clip's.
    ///
    /// # Errors
    ///
    /// If the id is stale, there is no warp, or a velocity is not finite or beyond 1e6 m/s.
    pub fn set_warp_velocities(
        &mut self,
        id: CharacterId,
        velocities: Option<[[f64; 3]; 2]>,
    ) -> Result<()> {
        self.set_warp_velocities_of_many(&[id], &[velocities])
    }

    /// [`Crowd::set_warp_velocities`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_warp_velocities_of_many(
        &mut self,
        ids: &[CharacterId],
        velocities: &[Option<[[f64; 3]; 2]>],
    ) -> Result<()> {
        let check = |pair: &Option<[[f64; 3]; 2]>| {
            pair.iter().flatten().try_for_each(|&it| checked_velocity(it).map(drop))?;
            Ok(pair.map(|both| both.map(|it| narrow_vector(it.into()))))
        };
        self.update(ids, velocities.iter(), check, |crowd, id, pair| {
            crowd.warp_controls(id)?.velocities = pair;
            Ok(())
        })
    }

    /// A character's warp.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn warp(&self, id: CharacterId) -> Result<Warp> {
        let (block, lane) = self.roster.get(id)?;
        let stage = &self.stages.warp;
        let yaw = &stage.yaw.view(stage.slot.of(&block.common))[0];
        Ok(Warp {
            applied: yaw.applied.0[lane].to_degrees(),
            target: yaw.target.0[lane].to_degrees(),
            enabled: stage.plan.is_some() && is_enabled(&block.tables.warp, lane, &self.config),
        })
    }

    fn check_has_warp(&self) -> Result<()> {
        require!(self.stages.warp.plan.is_some(), "there is no warp until warp.root_bone is set");
        Ok(())
    }

    fn warp_controls(&mut self, id: CharacterId) -> Result<&mut WarpControls> {
        self.check_has_warp()?;
        let (block, lane, _) = self.touch(id)?;
        Ok(block.tables.warp.get_or_default(lane))
    }
}
