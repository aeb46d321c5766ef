//! Controlling orientation warping, and reading its angles.

use serde::{Deserialize, Serialize};

use super::plan::WarpPlan;
use super::supplied::checked_velocity;
use super::{CharacterId, Crowd};
use crate::Result;
use crate::error::require;
use crate::math::narrow_vector;
use crate::settings::{Config, WarpSettings};

/// A character's warp after the latest step, in degrees from +Z toward +X.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warp {
    /// The smoothed yaw.
    pub applied: f32,
    /// The yaw that it follows.
    pub target: f32,
    /// Whether the pose shows it.
    pub enabled: bool,
}

/// In radians. It is not in the lanes, because a character below full detail is warped too.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Yaw {
    pub applied: f32,
    pub target: f32,
    /// In place of `warp.enabled`.
    pub enabled: Option<bool>,
}

impl Crowd {
    /// Replaces `[warp]`. Each character keeps its angle, and after an error nothing has changed.
    pub fn configure_warp(&mut self, warp: &WarpSettings) -> Result<()> {
        let config = Config { warp: warp.clone(), ..self.config().clone() };
        config.validate()?;
        self.plan.warp = WarpPlan::new(self.rig().skeleton(), &config)?;
        self.plan.config = config;
        if self.plan.warp.is_none() {
            self.roster.characters_mut().for_each(|character| character.yaw = Yaw::default());
        }
        self.scratch.clear();
        self.republish_sleepers();
        Ok(())
    }

    /// Says whether a character's pose is warped, whatever `warp.enabled` says. Its angle is
    /// tracked regardless.
    pub fn set_warp_enabled(&mut self, id: CharacterId, enabled: bool) -> Result<()> {
        self.warped(id).map(|yaw| yaw.enabled = Some(enabled))
    }

    /// Clears a character's smoothed yaw.
    pub fn reset_warp(&mut self, id: CharacterId) -> Result<()> {
        self.warped(id).map(|yaw| yaw.applied = 0.0)
    }

    /// Gives the warp `[locomotion, animated]`: the wanted velocity and the pose's own, in m/s and
    /// model axes. `None` goes back to the root's and the clip's.
    pub fn set_warp_velocities(
        &mut self,
        id: CharacterId,
        velocities: Option<[[f64; 3]; 2]>,
    ) -> Result<()> {
        velocities.iter().flatten().try_for_each(|&it| checked_velocity(it).map(drop))?;
        self.warped(id)?;
        let narrowed = velocities.map(|both| both.map(|it| narrow_vector(it.into())));
        self.touch(id).map(|character| character.controls_mut().warp_velocities = narrowed)
    }

    /// A character's warp.
    pub fn warp(&self, id: CharacterId) -> Result<Warp> {
        let Yaw { applied, target, enabled } = self.roster.get(id)?.yaw;
        let enabled = self.plan.warp.is_some() && enabled.unwrap_or(self.config().warp.enabled);
        Ok(Warp { applied: applied.to_degrees(), target: target.to_degrees(), enabled })
    }

    fn warped(&mut self, id: CharacterId) -> Result<&mut Yaw> {
        require!(self.plan.warp.is_some(), "there is no warp until warp.root_bone is set");
        Ok(&mut self.touch(id)?.yaw)
    }
}
