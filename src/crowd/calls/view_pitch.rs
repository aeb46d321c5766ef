//! Where characters look. A camera's pitch is positive upward, and the overlay's downward.

use crate::crowd::engine::Crowd;
use crate::error::require;
use crate::{CharacterId, Result};

impl Crowd {
    /// Gives the pitch of the controller that possesses a character, in degrees that are positive
    /// when it looks up. With `None` it has no controller, and its replicated aim counts.
    ///
    /// # Errors
    ///
    /// If the id is stale, or the pitch is not finite.
    pub fn set_controller_pitch(&mut self, id: CharacterId, degrees: Option<f64>) -> Result<()> {
        self.set_controller_pitches(&[id], &[degrees])
    }

    /// [`Crowd::set_controller_pitch`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_controller_pitches(
        &mut self,
        ids: &[CharacterId],
        degrees: &[Option<f64>],
    ) -> Result<()> {
        let check = |degrees: &Option<f64>| degrees.map(from_camera).transpose();
        self.update(ids, degrees.iter(), check, |crowd, id, pitch| {
            crowd.holder_mut(id)?.0.view.controller = pitch;
            Ok(())
        })
    }

    /// Gives the pitch of a character's replicated aim, in degrees that are positive when it looks
    /// up. 270 is -90.
    ///
    /// # Errors
    ///
    /// If the id is stale, or the pitch is not finite.
    pub fn set_aim_pitch(&mut self, id: CharacterId, degrees: f64) -> Result<()> {
        self.set_aim_pitches(&[id], &[degrees])
    }

    /// [`Crowd::set_aim_pitch`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_aim_pitches(&mut self, ids: &[CharacterId], degrees: &[f64]) -> Result<()> {
        self.update(ids, degrees.iter().copied(), from_camera, |crowd, id, pitch| {
            crowd.holder_mut(id)?.0.view.replicated = pitch;
            Ok(())
        })
    }

    /// A character's view pitch as the overlay takes it: in degrees from -180 to 180, and positive
    /// when it looks down.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn view_pitch(&self, id: CharacterId) -> Result<f64> {
        Ok(self.holder(id)?.map_or(0.0, |holder| holder.view.target()))
    }
}

fn from_camera(degrees: f64) -> Result<f64> {
    require!(degrees.is_finite(), "a pitch of {degrees} is not finite");
    Ok(180.0 - (degrees + 180.0).rem_euclid(360.0))
}
