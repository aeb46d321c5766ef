//! Root motion sources: pushes, dashes and jumps that no clip holds.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Body;
use crate::Result;
use crate::crowd::plan::Plan;
use crate::crowd::supplied::{Place, checked_velocity};
use crate::error::require;
use crate::settings::Curve;

/// Rounding must not leave a sliver of a source for one more step, in seconds.
const SLACK: f64 = 1e-9;
/// Far more than a character has any use for. It bounds what a replicated state may hold.
const MAX_SOURCES: usize = 256;

/// Names one of a character's sources. The caller picks it, so that a server and its clients agree.
pub type SourceId = u32;

/// What a source does to its character's velocity when it ends, if it moved it in the latest step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Finish {
    /// The source's last velocity carries on, until the ground brakes it.
    Keep,
    /// This one does.
    Set([f64; 3]),
    /// As `Keep`, but no faster than this over the ground or upward. A fall is never slowed.
    Clamp(f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Force {
    Constant(DVec3),
    Radial { centre: DVec3, radius: f64, speed: f64, falloff: Option<Curve> },
    MoveTo(DVec3),
    Jump { travel: DVec3, height: f64 },
}

/// Motion that is given to a character's root, in world axes and metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Source {
    force: Force,
    duration: Option<f64>,
    curve: Option<Curve>,
    additive: bool,
    priority: i32,
    finish: Finish,
}

impl Source {
    fn new(force: Force, duration: Option<f64>) -> Self {
        Self { force, duration, curve: None, additive: false, priority: 0, finish: Finish::Keep }
    }

    /// A steady velocity, until it is removed.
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

    /// What it leaves when it ends.
    pub fn finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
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
    fn travel(&self, position: DVec3, [start, end]: [f64; 2]) -> DVec3 {
        let share = |time: f64| self.duration.map_or(0.0, |duration| time / duration);
        let shaped = |time: f64| self.curve.as_ref().map(|curve| curve.at(share(time)));
        let exposure = (end - start) * shaped(start.midpoint(end)).unwrap_or(1.0);
        let [from, to] = [start, end].map(|time| shaped(time).unwrap_or(share(time)));
        match &self.force {
            Force::Constant(velocity) => *velocity * exposure,
            Force::Radial { centre, radius, speed, falloff } => {
                let (away, distance) = (position - *centre, position.distance(*centre));
                let factor = falloff.as_ref().map_or(1.0, |curve| curve.at(distance / radius));
                let metres = if distance < *radius { speed * factor * exposure } else { 0.0 };
                // A pull ends at the centre, instead of jittering about it.
                away.normalize_or_zero() * metres.max(-distance)
            }
            Force::MoveTo(target) => {
                let (from, to) = (from.min(1.0), to.min(1.0));
                (*target - position)
                    * if from > 1.0 - SLACK { 1.0 } else { (to - from) / (1.0 - from) }
            }
            Force::Jump { travel, height } => {
                let arc = |progress: f64| 4.0 * height * progress * (1.0 - progress);
                *travel * (to - from) + DVec3::Y * (arc(to) - arc(from))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Active {
    id: SourceId,
    source: Source,
    /// Seconds gone by.
    age: f64,
    /// Its velocity over the part of the latest step in which it ran.
    last: DVec3,
    /// Whether that moved the character.
    drove: bool,
}

impl Active {
    fn finish(&self, body: &mut Body) {
        if !self.drove {
            return;
        }
        if self.source.additive {
            body.velocity += self.last;
        }
        let velocity = body.velocity;
        body.velocity = match self.source.finish {
            Finish::Keep => velocity,
            Finish::Set(velocity) => velocity.into(),
            Finish::Clamp(speed) => {
                velocity.with_y(0.0).clamp_length_max(speed).with_y(velocity.y.min(speed))
            }
        };
        body.sliding = true;
    }
}

/// The winning override's velocity: over the whole step, and over the part in which it ran.
#[derive(Clone, Copy)]
pub(super) struct Overriding {
    pub mean: DVec3,
    pub last: DVec3,
}

/// What a character's sources do in one step.
#[derive(Clone, Copy, Default)]
pub(super) struct Push {
    pub overriding: Option<Overriding>,
    pub additive: Option<DVec3>,
}

/// A character's sources, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::crowd) struct Sources(Vec<Active>);

impl Sources {
    #[inline]
    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn contains(&self, id: SourceId) -> bool {
        self.0.iter().any(|active| active.id == id)
    }

    /// Starts a source, in place of any with that id.
    pub(super) fn add(&mut self, id: SourceId, source: Source) -> Result<()> {
        source.check()?;
        let has_room = self.0.len() < MAX_SOURCES || self.contains(id);
        require!(has_room, "a character has at most {MAX_SOURCES} sources");
        self.0.retain(|active| active.id != id);
        self.0.push(Active { id, source, age: 0.0, last: DVec3::ZERO, drove: false });
        Ok(())
    }

    pub(super) fn remove(&mut self, id: SourceId, body: &mut Body) {
        self.0.extract_if(.., |active| active.id == id).for_each(|active| active.finish(body));
    }

    /// Moves a move-to's target, or a radial source's centre.
    pub(super) fn retarget(&mut self, id: SourceId, place: DVec3) -> Result<()> {
        Place::check_position(place)?;
        let force = self.0.iter_mut().find(|it| it.id == id).map(|it| &mut it.source.force);
        let Some(Force::MoveTo(target) | Force::Radial { centre: target, .. }) = force else {
            let problem = format!("no move-to or radial source {id} is running");
            return Err(crate::Error::Argument(problem));
        };
        *target = place;
        Ok(())
    }

    /// Ends those that lead to a place.
    pub fn drop_moves(&mut self) {
        self.0.retain(|active| !matches!(active.source.force, Force::MoveTo(_)));
    }

    /// Their time runs on even while they are `excluded`.
    pub(super) fn advance(&mut self, position: DVec3, excluded: bool, plan: &Plan) -> Push {
        let overrides = self.0.iter().enumerate().filter(|(_, it)| !it.source.additive);
        let winner = overrides.max_by_key(|(_, it)| it.source.priority).map(|(index, _)| index);
        let (mut push, seconds) = (Push::default(), plan.seconds);
        for (index, Active { source, age, last, drove, .. }) in self.0.iter_mut().enumerate() {
            let end = (*age + seconds).min(source.duration.unwrap_or(f64::MAX));
            let (travel, ran) = (source.travel(position, [*age, end]), (end - *age).max(SLACK));
            *last = match source.force {
                // A sliver of a step makes up for a whole step of the target's motion.
                Force::MoveTo(_) if *age > 0.0 && ran < seconds - SLACK => *last,
                // With no ground to land on, the arc must not go on downward.
                Force::Jump { .. } if plan.ground.is_none() => travel.with_y(0.0) / ran,
                _ => travel / ran,
            };
            (*age, *drove) = (end, !excluded && (source.additive || winner == Some(index)));
            if *drove && source.additive {
                *push.additive.get_or_insert_default() += travel / seconds;
            } else if *drove {
                push.overriding = Some(Overriding { mean: travel / seconds, last: *last });
            }
        }
        push
    }

    /// Finishes those whose time is up.
    pub(super) fn retire(&mut self, body: &mut Body) {
        let is_over = |it: &mut Active| it.source.duration.is_some_and(|end| it.age > end - SLACK);
        self.0.extract_if(.., is_over).for_each(|active| active.finish(body));
    }

    /// Makes the changes that led from `before` to `after`.
    pub(super) fn redo(&mut self, [before, after]: [&Self; 2], body: &mut Body) {
        before.0.iter().filter(|it| !after.contains(it.id)).for_each(|it| self.remove(it.id, body));
        for changed in after.0.iter().filter(|it| !before.0.contains(it)) {
            self.0.retain(|active| active.id != changed.id);
            self.0.push(changed.clone());
        }
    }

    pub fn is_sound(&self) -> bool {
        let sound = |it: &Active| {
            (0.0..=it.source.duration.unwrap_or(f64::MAX)).contains(&it.age)
                && it.last.is_finite()
                && it.source.check().is_ok()
        };
        self.0.len() <= MAX_SOURCES && self.0.iter().all(sound)
    }
}
