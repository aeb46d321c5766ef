//! Root motion sources: pushes, dashes and jumps that no clip holds.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::crowd::place::{Place, checked_velocity};
use crate::crowd::stored;
use crate::error::require;
use crate::settings::Curve;

/// Rounding must not leave a sliver of a source for one more step, in seconds.
pub(super) const SLACK: f64 = 1e-9;

/// Names one of a character's sources. The caller picks it, so that a server and its clients agree.
pub type SourceId = u32;

/// What a source does to its character's velocity when it ends, if it moved it in the latest step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Finish {
    /// The source's last velocity carries on, until the ground brakes it.
    Keep,
    /// This velocity carries on instead, in m/s and world axes.
    Set([f64; 3]),
    /// As `Keep`, but no faster than this many m/s over the ground or upward. A fall is never slowed.
    Clamp(f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Force {
    Constant(DVec3),
    Radial { centre: DVec3, radius: f64, speed: f64, falloff: Option<Curve> },
    MoveTo(DVec3),
    Jump { travel: DVec3, height: f64 },
}

/// Motion that is given to a character's root, in world axes and metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Source {
    pub(super) force: Force,
    pub(super) duration: Option<f64>,
    curve: Option<Curve>,
    pub(super) additive: bool,
    pub(super) priority: i32,
    pub(super) finish: Finish,
}

impl Source {
    fn new(force: Force, duration: Option<f64>) -> Self {
        Self { force, duration, curve: None, additive: false, priority: 0, finish: Finish::Keep }
    }

    /// A steady velocity in m/s, until it is removed.
    pub fn constant(velocity: [f64; 3]) -> Self {
        Self::new(Force::Constant(velocity.into()), None)
    }

    /// `speed` away from `centre` while within `radius` of it; a negative speed pulls. `falloff`
    /// leads from the distance, as a share of the radius, to a factor on the speed.
    pub fn radial(centre: [f64; 3], radius: f64, speed: f64, falloff: Option<Curve>) -> Self {
        Self::new(Force::Radial { centre: centre.into(), radius, speed, falloff }, None)
    }

    /// Arrives at `target` after `seconds`, and stops there. The target may be moved on the way.
    pub fn move_to(target: [f64; 3], seconds: f64) -> Self {
        Self::new(Force::MoveTo(target.into()), Some(seconds)).finish(Finish::Set([0.0; 3]))
    }

    /// Covers `travel` in `seconds`, on an arc that is `height` over the straight line.
    pub fn jump(travel: [f64; 3], height: f64, seconds: f64) -> Self {
        Self::new(Force::Jump { travel: travel.into(), height }, Some(seconds))
    }

    /// Ends after this many seconds.
    pub fn lasting(self, seconds: f64) -> Self {
        Self { duration: Some(seconds), ..self }
    }

    /// Leads from the share of the duration that has passed to a factor on a constant or radial
    /// speed, or to the progress of a move or a jump.
    pub fn curve(self, curve: Curve) -> Self {
        Self { curve: Some(curve), ..self }
    }

    /// Adds to the character's velocity, instead of overriding it.
    pub fn additive(self) -> Self {
        Self { additive: true, ..self }
    }

    /// Of the sources that override, the highest priority wins, and then the newest.
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Says what the source does to the character's velocity when it ends.
    pub fn finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let check_size = |what: &str, value: f64, min: f64| {
            require!((min..=1e6).contains(&value), "a {what} of {value} is outside {min} to 1e6");
            Ok(())
        };
        let check_curve = |curve: &Curve| {
            let mut numbers = curve.0.as_flattened().iter();
            numbers.try_for_each(|&number| check_size("curve's number", number, -1e6))?;
            curve.check("curve")
        };
        match &self.force {
            Force::Constant(velocity) => checked_velocity((*velocity).into()).map(drop)?,
            Force::Radial { centre, radius, speed, falloff } => {
                Place::check_position(*centre)?;
                check_size("radius", *radius, 1e-6)?;
                check_size("speed", *speed, -1e6)?;
                falloff.iter().try_for_each(check_curve)?;
            }
            Force::MoveTo(target) => Place::check_position(*target)?,
            Force::Jump { travel, height } => {
                check_size("distance", travel.length(), 0.0)?;
                check_size("height", *height, -1e6)?;
            }
        }
        let is_path = matches!(self.force, Force::MoveTo(_) | Force::Jump { .. });
        let needs_duration = is_path || self.curve.is_some();
        require!(self.duration.is_some() || !needs_duration, "a curve needs a duration");
        self.duration.map_or(Ok(()), |seconds| check_size("duration", seconds, 1e-6))?;
        self.curve.iter().try_for_each(check_curve)?;
        match self.finish {
            Finish::Keep => Ok(()),
            Finish::Set(velocity) => checked_velocity(velocity).map(drop),
            Finish::Clamp(speed) => check_size("speed", speed, 0.0),
        }
    }

    /// How far it moves a character that is at `position`, from one of its times to another.
    pub(super) fn travel(&self, position: DVec3, [start, end]: [f64; 2]) -> DVec3 {
        let share = |time: f64| self.duration.map_or(0.0, |duration| time / duration);
        let shaped = |time: f64| self.curve.as_ref().map(|curve| curve.at(share(time)));
        let exposure = (end - start) * shaped(start.midpoint(end)).unwrap_or(1.0);
        let [from, to] = [start, end].map(|time| shaped(time).unwrap_or(share(time)));
        match &self.force {
            Force::Constant(velocity) => *velocity * exposure,
            Force::Radial { centre, radius, speed, falloff } => {
                let away = position - *centre;
                let distance = position.distance(*centre);
                let factor = falloff.as_ref().map_or(1.0, |curve| curve.at(distance / radius));
                let metres = if distance < *radius { speed * factor * exposure } else { 0.0 };
                // A pull ends at the centre, instead of jittering about it.
                away.normalize_or_zero() * metres.max(-distance)
            }
            Force::MoveTo(target) => {
                let [from, to] = [from, to].map(|progress| progress.min(1.0));
                (*target - position)
                    * if from > 1.0 - SLACK { 1.0 } else { (to - from) / (1.0 - from) }
            }
            Force::Jump { travel, height } => {
                let arc = |progress: f64| 4.0 * height * progress * (1.0 - progress);
                *travel * (to - from) + DVec3::Y * (arc(to) - arc(from))
            }
        }
    }

    pub(super) fn save(&self) -> stored::Source {
        let points = |curve: &Option<Curve>| curve.as_ref().map(|curve| curve.0.clone());
        let force = match self.force {
            Force::Constant(velocity) => stored::Force::Constant(velocity.into()),
            Force::Radial { centre, radius, speed, ref falloff } => stored::Force::Radial {
                centre: centre.into(),
                radius,
                speed,
                falloff: points(falloff),
            },
            Force::MoveTo(target) => stored::Force::MoveTo(target.into()),
            Force::Jump { travel, height } => stored::Force::Jump { travel: travel.into(), height },
        };
        let finish = match self.finish {
            Finish::Keep => stored::Finish::Keep,
            Finish::Set(velocity) => stored::Finish::Set(velocity),
            Finish::Clamp(speed) => stored::Finish::Clamp(speed),
        };
        let Self { duration, additive, priority, .. } = *self;
        stored::Source { force, duration, curve: points(&self.curve), additive, priority, finish }
    }

    /// `None` if a call would refuse it.
    pub(super) fn restore(record: &stored::Source) -> Option<Self> {
        let force = match record.force {
            stored::Force::Constant(velocity) => Force::Constant(velocity.into()),
            stored::Force::Radial { centre, radius, speed, ref falloff } => Force::Radial {
                centre: centre.into(),
                radius,
                speed,
                falloff: falloff.clone().map(Curve),
            },
            stored::Force::MoveTo(target) => Force::MoveTo(target.into()),
            stored::Force::Jump { travel, height } => Force::Jump { travel: travel.into(), height },
        };
        let finish = match record.finish {
            stored::Finish::Keep => Finish::Keep,
            stored::Finish::Set(velocity) => Finish::Set(velocity),
            stored::Finish::Clamp(speed) => Finish::Clamp(speed),
        };
        let stored::Source { duration, additive, priority, .. } = *record;
        let curve = record.curve.clone().map(Curve);
        Some(Self { force, duration, curve, additive, priority, finish })
            .filter(|source| source.check().is_ok())
    }
}
