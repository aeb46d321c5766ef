//! View pitch. A camera's is positive when it looks up, and the overlay's when it looks down.

use serde::{Deserialize, Serialize};

use super::Held;
use crate::Result;
use crate::crowd::plan::Plan;
use crate::crowd::{CharacterId, Crowd};
use crate::error::require;

/// A pitch that shows is put on its target from this close, in degrees.
const ARRIVED: f64 = 1e-4;

/// Degrees, positive when looking down.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct View {
    controller: Option<f64>,
    replicated: f64,
    shown: f64,
}

impl View {
    #[inline]
    fn target(&self) -> f64 {
        self.controller.unwrap_or(self.replicated)
    }

    #[inline]
    pub fn follow(&mut self, share: f64) {
        let gap = (self.target() - self.shown) * (1.0 - share);
        self.shown = self.target() - if gap.abs() < ARRIVED { 0.0 } else { gap };
    }

    pub fn is_sound(&self) -> bool {
        [self.target(), self.replicated, self.shown].iter().all(|pitch| pitch.abs() <= 180.0)
    }
}

impl Held {
    /// The radians by which the spine bends forward. It fades with the layers.
    #[inline]
    pub(in crate::crowd) fn pitch(&self, plan: &Plan) -> f32 {
        let degrees = self.layers.shown().map(|(layer, weight)| {
            let [share, min, max] = plan.items.items[layer.mask - 1].pitch;
            weight * share * self.view.shown.clamp(min, max)
        });
        degrees.sum::<f64>().to_radians() as f32
    }
}

fn from_camera(degrees: f64) -> Result<f64> {
    require!(degrees.is_finite(), "a pitch of {degrees} is not finite");
    Ok(180.0 - (degrees + 180.0).rem_euclid(360.0))
}

impl Crowd {
    /// Gives the pitch of the controller that possesses a character, in degrees that are positive
    /// when it looks up. With `None` it has no controller, and its replicated aim counts.
    pub fn set_controller_pitch(&mut self, id: CharacterId, degrees: Option<f64>) -> Result<()> {
        let pitch = degrees.map(from_camera).transpose()?;
        self.touch(id).map(|character| character.held_mut().view.controller = pitch)
    }

    /// Gives the pitch of a character's replicated aim, with the same sign. 270 is -90.
    pub fn set_aim_pitch(&mut self, id: CharacterId, degrees: f64) -> Result<()> {
        self.set_aim_pitches(&[id], &[degrees])
    }

    /// [`Crowd::set_aim_pitch`] for many.
    pub fn set_aim_pitches(&mut self, ids: &[CharacterId], degrees: &[f64]) -> Result<()> {
        self.update(ids, degrees.iter().copied(), from_camera, |crowd, id, pitch| {
            crowd.touch(id).map(|character| character.held_mut().view.replicated = pitch)
        })
    }

    /// A character's view pitch as the overlay takes it: from -180 to 180, and positive when it
    /// looks down.
    pub fn view_pitch(&self, id: CharacterId) -> Result<f64> {
        Ok(self.roster.get(id)?.held.as_ref().map_or(0.0, |held| held.view.target()))
    }
}
