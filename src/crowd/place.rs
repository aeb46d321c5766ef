//! Roots and velocities that have been checked.

use glam::{DQuat, DVec3};

use super::columnar::Columnar;
use super::stored;
use crate::error::require;
use crate::{Result, Root};

/// Metres from the origin within which f64 still resolves a tenth of a millimetre.
pub(crate) const MAX_DISTANCE: f64 = 1e11;
const MAX_SPEED: f64 = 1e6;

/// A checked [`Root`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub position: DVec3,
    pub rotation: DQuat,
}

/// A [`Place`] for each lane of a block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Places {
    pub positions: Columnar<DVec3, 3>,
    pub rotations: Columnar<DQuat, 4>,
}

impl Places {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Place {
        Place { position: self.positions.get(lane), rotation: self.rotations.get(lane) }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, place: Place) {
        self.positions.set(lane, place.position);
        self.rotations.set(lane, place.rotation);
    }
}

impl Place {
    #[inline]
    pub fn checked(root: &Root) -> Result<Self> {
        Self::check(root)?;
        Ok(Self::of_checked(root))
    }

    #[inline(always)]
    pub fn check(root: &Root) -> Result<()> {
        let rotation = DQuat::from_array(root.rotation);
        Self::check_position(root.position.into())?;
        require!(
            (0.25..=4.0).contains(&rotation.length_squared()),
            "the root rotation {rotation} is not a unit quaternion"
        );
        Ok(())
    }

    /// The place of a root that has passed [`Place::check`].
    #[inline]
    pub fn of_checked(root: &Root) -> Self {
        let rotation = DQuat::from_array(root.rotation).normalize();
        Self { position: root.position.into(), rotation }
    }

    #[inline]
    pub fn check_position(position: DVec3) -> Result<()> {
        require!(
            position.length_squared() <= MAX_DISTANCE * MAX_DISTANCE,
            "the position {position} is not finite, or beyond {MAX_DISTANCE:e} m"
        );
        Ok(())
    }

    #[inline]
    pub fn to_root(self) -> Root {
        Root { position: self.position.to_array(), rotation: self.rotation.to_array() }
    }

    pub fn save(&self) -> stored::Place {
        stored::Place { position: self.position.into(), rotation: self.rotation.into() }
    }

    /// `None` if it would not pass as a root. Its bits stay as they are.
    pub fn restore(record: &stored::Place) -> Option<Self> {
        let place =
            Self { position: record.position.into(), rotation: DQuat::from_array(record.rotation) };
        Self::check(&place.to_root()).is_ok().then_some(place)
    }
}

pub(crate) fn checked_velocity(velocity: [f64; 3]) -> Result<DVec3> {
    let velocity = DVec3::from(velocity);
    require!(
        velocity.length() <= MAX_SPEED,
        "the velocity {velocity} is not finite, or beyond {MAX_SPEED:e} m/s"
    );
    Ok(velocity)
}
