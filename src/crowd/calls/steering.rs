//! Steering characters by velocity, heading and sources, and asking how they move.

use std::sync::Arc;

use crate::crowd::engine::Crowd;
use crate::crowd::ground::Ground;
use crate::crowd::place::{Place, checked_velocity};
use crate::crowd::stages::movement::{Source, SourceId, check_translation_scale};
use crate::error::require;
use crate::math::Planar;
use crate::{CharacterId, Result};

/// How a character moved in the latest step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// The root's velocity, in m/s and world axes.
    pub velocity: [f64; 3],
    /// Whether the character is in the air over the crowd's ground.
    pub falling: bool,
    /// The metres to the ground: 0 while it walks, and in the air as of the last query, at most
    /// `movement.max_ground_trace_distance`. `None` without a ground, or with a root that is set.
    pub ground_distance: Option<f64>,
    /// The world height in metres of the ground that the last query found, if it found any.
    pub ground_height: Option<f64>,
    /// The seconds since the last query of the ground.
    pub ground_age: f64,
}

impl Crowd {
    /// Gives the crowd a ground to walk on and to fall to, or takes it away. A snapshot does not
    /// hold it.
    pub fn set_ground(&mut self, ground: Option<Arc<dyn Ground>>) {
        for body in self.roster.blocks_mut().flat_map(|block| &mut block.characters.bodies) {
            if ground.is_none() {
                body.air = None;
            }
            body.forget_ground();
        }
        self.stages.input.plan.ground = ground;
    }

    /// Gives a character a velocity in m/s and world axes, in place of its base clip's travel and
    /// yaw, until [`Crowd::release_root`]. It also moves a root that is set, in ticks that do not
    /// set it.
    ///
    /// Over a ground, an upward part makes a walker jump at that speed.
    ///
    /// # Errors
    ///
    /// If the id is stale, or the velocity is not finite or beyond 1e6 m/s.
    pub fn set_velocity(&mut self, id: CharacterId, velocity: [f64; 3]) -> Result<()> {
        self.set_velocities(&[id], &[velocity])
    }

    /// [`Crowd::set_velocity`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_velocities(&mut self, ids: &[CharacterId], velocities: &[[f64; 3]]) -> Result<()> {
        let now = self.clock.now;
        self.update(ids, velocities.iter().copied(), checked_velocity, |crowd, id, velocity| {
            crowd.mover(id)?.set_velocity(velocity, now);
            Ok(())
        })
    }

    /// Turns a character toward `heading`, in degrees from +Z toward +X, at
    /// `movement.rotation_rate_degrees`. Its base clip no longer turns it, until
    /// [`Crowd::release_root`] or a montage that drives the root.
    ///
    /// # Errors
    ///
    /// If the id is stale, or the heading is not finite.
    pub fn set_heading(&mut self, id: CharacterId, heading: f64) -> Result<()> {
        self.set_headings(&[id], &[heading])
    }

    /// [`Crowd::set_heading`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_headings(&mut self, ids: &[CharacterId], headings: &[f64]) -> Result<()> {
        let check = |&heading: &f64| {
            require!(heading.is_finite(), "a heading of {heading} is not finite");
            Ok(heading)
        };
        self.update(ids, headings.iter(), check, |crowd, id, heading| {
            let (block, lane, _) = crowd.touch(id)?;
            let rotation = Planar::new(0.0, 0.0, heading.to_radians()).rotation();
            block.characters.bodies[lane].heading = Some(rotation);
            Ok(())
        })
    }

    /// Starts a source with the next step, in place of any that this character has under `name`.
    ///
    /// # Errors
    ///
    /// If the id is stale, the caller sets the character's root, one of the source's numbers is out
    /// of range, or the character has 256 sources already.
    pub fn add_source(&mut self, id: CharacterId, name: SourceId, source: Source) -> Result<()> {
        self.check_root_is_free(id)?;
        self.mover(id)?.change_sources(|sources, _| sources.add(name, source))
    }

    /// [`Crowd::add_source`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn add_sources(
        &mut self,
        ids: &[CharacterId],
        name: SourceId,
        sources: &[Source],
    ) -> Result<()> {
        self.check_all(ids, sources.iter(), Source::check)?;
        for &id in ids {
            self.check_root_is_free(id)?;
            let (block, lane) = self.roster.get(id)?;
            if let Some(running) = block.tables.input.sources.get(lane) {
                running.check_room(name)?;
            }
        }
        ids.iter()
            .zip(sources)
            .try_for_each(|(&id, source)| self.add_source(id, name, source.clone()))
    }

    /// Ends a source now, with its finish. One that has ended already is no error.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn remove_source(&mut self, id: CharacterId, name: SourceId) -> Result<()> {
        self.mover(id)?.change_sources(|sources, body| sources.remove(name, body));
        Ok(())
    }

    /// [`Crowd::remove_source`] for many.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn remove_sources(&mut self, ids: &[CharacterId], name: SourceId) -> Result<()> {
        self.update_each(ids, |crowd, id| crowd.remove_source(id, name))
    }

    /// Moves the target of a move-to, or the centre of a radial source, to a world position.
    ///
    /// # Errors
    ///
    /// If the id is stale, no such source is running, or the position is unusable.
    pub fn set_source_target(
        &mut self,
        id: CharacterId,
        name: SourceId,
        target: [f64; 3],
    ) -> Result<()> {
        self.mover(id)?.change_sources(|sources, _| sources.retarget(name, target.into()))
    }

    /// [`Crowd::set_source_target`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_source_targets(
        &mut self,
        ids: &[CharacterId],
        name: SourceId,
        targets: &[[f64; 3]],
    ) -> Result<()> {
        for &id in ids {
            let (block, lane) = self.roster.get(id)?;
            require!(
                block.tables.input.sources.get(lane).is_some_and(|it| it.has_target(name)),
                "character {id}: no move-to or radial source {name} is running"
            );
        }
        let check = |&target: &[f64; 3]| Place::check_position(target.into()).map(|()| target);
        self.update(ids, targets.iter(), check, |crowd, id, target| {
            crowd.set_source_target(id, name, target)
        })
    }

    /// Whether a source is still running.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn has_source(&self, id: CharacterId, name: SourceId) -> Result<bool> {
        let (block, lane) = self.roster.get(id)?;
        Ok(block.tables.input.sources.get(lane).is_some_and(|sources| sources.contains(name)))
    }

    /// Scales the travel of a character's clips and montages, and not its pose. `None` goes back
    /// to `root_motion.translation_scale`.
    ///
    /// # Errors
    ///
    /// If the id is stale, or the scale is outside 0 to 100.
    pub fn set_translation_scale(&mut self, id: CharacterId, scale: Option<f64>) -> Result<()> {
        self.set_translation_scales(&[id], &[scale])
    }

    /// [`Crowd::set_translation_scale`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_translation_scales(
        &mut self,
        ids: &[CharacterId],
        scales: &[Option<f64>],
    ) -> Result<()> {
        let check = |&scale: &Option<f64>| check_translation_scale(scale).map(|_| scale);
        self.update(ids, scales.iter(), check, |crowd, id, scale| {
            let (block, lane, _) = crowd.touch(id)?;
            block.tables.input.translation_scales.set(lane, scale);
            Ok(())
        })
    }

    /// How a character moved in the latest step.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn movement(&self, id: CharacterId) -> Result<Movement> {
        let (block, lane) = self.roster.get(id)?;
        let plan = &self.stages.input.plan;
        let body = &block.characters.bodies[lane];
        let is_grounded = plan.ground.is_some() && !block.tables.input.supplied_roots.has(lane);
        let air = if is_grounded { body.air } else { None };
        let floor = air.map_or(block.characters.roots.positions.get(lane).y, |air| air.floor);
        let waited = air.map_or(0, |air| plan.steps_between_queries.saturating_sub(air.wait));
        Ok(Movement {
            velocity: body.measured.into(),
            falling: air.is_some(),
            ground_distance: is_grounded.then(|| air.map_or(0.0, |air| air.distance)),
            ground_height: (is_grounded && floor > f64::MIN).then_some(floor),
            ground_age: f64::from(waited) * plan.seconds,
        })
    }

    pub(super) fn check_root_is_free(&self, id: CharacterId) -> Result<()> {
        let (block, lane) = self.roster.get(id)?;
        require!(
            !block.tables.input.supplied_roots.has(lane),
            "character {id} has its root set by the caller; release it first"
        );
        Ok(())
    }
}
