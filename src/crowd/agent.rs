//! A simulator's agent, as a crowd is told of it.

use std::f64::consts::PI;

use glam::DVec3;

use super::place::{Place, checked_velocity};
use super::spawn::checked_scale;
use crate::Result;
use crate::error::require;

/// Where one of a simulator's agents is going to be, for [`Crowd::follow`](crate::Crowd::follow).
///
/// Its scale, type, seed and velocity count only in the call in which it arrives.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Agent {
    pub(crate) id: u64,
    pub(crate) position: DVec3,
    pub(crate) is_on_ground: bool,
    /// Radians from +Z toward +X.
    pub(crate) heading: Option<f64>,
    /// The same, to arrive with if it has no heading.
    pub(crate) first_heading: Option<f64>,
    pub(crate) velocity: DVec3,
    pub(crate) scale: f32,
    /// Its index in `trajectories.types`.
    pub(crate) kind: Option<usize>,
    pub(crate) seed: u64,
}

impl Agent {
    /// The agent that the simulator calls `id`, at a point on the floor in world space.
    pub fn at(id: u64, position: [f64; 3]) -> Self {
        Self {
            id,
            position: position.into(),
            is_on_ground: false,
            heading: None,
            first_heading: None,
            velocity: DVec3::ZERO,
            scale: 1.0,
            kind: None,
            seed: 0,
        }
    }

    /// Takes its height from the crowd's ground, for a simulator that knows none. It arrives on the
    /// storey at the height that it is given, and from there takes the stairs that it walks over.
    pub fn on_ground(self) -> Self {
        Self { is_on_ground: true, ..self }
    }

    /// Faces this many degrees from +Z toward +X, in place of the way that it goes.
    pub fn heading(self, degrees: f64) -> Self {
        Self { heading: Some(degrees * (PI / 180.0)), ..self }
    }

    /// Arrives in mid-stride at this velocity, in m/s and world axes, instead of standing.
    pub fn velocity(self, velocity: [f64; 3]) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// Is this many times the rig's size.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Walks with the clips of the entry of `trajectories.types` that has this index.
    pub fn of_type(self, index: usize) -> Self {
        Self { kind: Some(index), ..self }
    }

    /// With its id, this decides which of several fitting clips it gets, and where in them it starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        require!(self.heading.is_none_or(f64::is_finite), "its heading is not finite");
        Place::check_position(self.position)
    }

    /// Checks what counts only on arrival, in a config with so many `types`.
    pub(crate) fn check_arrival(&self, types: usize) -> Result<()> {
        checked_velocity(self.velocity.into())?;
        checked_scale(self.scale)?;
        let kind = self.kind.filter(|&kind| kind >= types);
        require!(
            kind.is_none(),
            "trajectories.types has {types} entries, and none of index {}",
            kind.unwrap_or(0)
        );
        Ok(())
    }
}
