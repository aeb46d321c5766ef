//! Steering characters, and asking how they move.

use std::sync::Arc;

use super::{Ground, Source, SourceId};
use crate::crowd::{CharacterId, Crowd};
use crate::error::require;
use crate::math::Planar;
use crate::{Result, Root};

/// How a character moved in the latest step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// Its root's velocity, in m/s.
    pub velocity: [f64; 3],
    /// Whether it is in the air over the crowd's ground.
    pub falling: bool,
    /// 0 while it walks. In the air it is the metres to the ground at the last query, and at most
    /// `movement.max_ground_trace_distance`. `None` without a ground, or with a root that is set.
    pub ground_distance: Option<f64>,
    /// The height of the ground that the last query found, if it found any.
    pub ground_height: Option<f64>,
    /// The seconds since that query.
    pub ground_age: f64,
}

impl Crowd {
    /// Gives the crowd a ground to walk on and to fall to, or takes it away. A snapshot does not
    /// hold it.
    pub fn set_ground(&mut self, ground: Option<Arc<dyn Ground>>) {
        for character in self.roster.characters_mut() {
            character.body.air.take_if(|_| ground.is_none());
            character.body.forget_ground();
        }
        self.plan.ground = ground;
    }

    /// Turns a character toward `heading`, in degrees from +Z toward +X, at
    /// `movement.rotation_rate_degrees`. Its base clip no longer turns it, until
    /// [`Crowd::release_root`] or a montage that drives the root.
    pub fn set_heading(&mut self, id: CharacterId, heading: f64) -> Result<()> {
        self.set_headings(&[id], &[heading])
    }

    /// [`Crowd::set_heading`] for many.
    pub fn set_headings(&mut self, ids: &[CharacterId], headings: &[f64]) -> Result<()> {
        let check = |&heading: &f64| {
            require!(heading.is_finite(), "a heading of {heading} is not finite");
            Ok(heading)
        };
        self.update(ids, headings.iter(), check, |crowd, id, heading| {
            let rotation = Planar::new(0.0, 0.0, heading.to_radians()).rotation();
            crowd.touch(id).map(|character| character.body.heading = Some(rotation))
        })
    }

    /// Starts a source with the next step, in place of any that this character has under `name`.
    /// A root that the caller sets takes none.
    pub fn add_source(&mut self, id: CharacterId, name: SourceId, source: Source) -> Result<()> {
        let character = self.touch(id)?;
        require!(
            character.supplied_root().is_none(),
            "character {id} has its root set by the caller; release it first"
        );
        character.controls_mut().sources.add(name, source)
    }

    /// Ends a source now, with its finish. One that has ended already is no error.
    pub fn remove_source(&mut self, id: CharacterId, name: SourceId) -> Result<()> {
        let character = self.touch(id)?;
        if let Some(controls) = &mut character.controls {
            controls.sources.remove(name, &mut character.body);
        }
        Ok(())
    }

    /// Moves the target of a move-to, or the centre of a radial source.
    pub fn set_source_target(
        &mut self,
        id: CharacterId,
        name: SourceId,
        target: [f64; 3],
    ) -> Result<()> {
        self.touch(id)?.controls_mut().sources.retarget(name, target.into())
    }

    /// Whether a source is still running.
    pub fn has_source(&self, id: CharacterId, name: SourceId) -> Result<bool> {
        Ok(self.roster.get(id)?.controls.as_ref().is_some_and(|it| it.sources.contains(name)))
    }

    /// Scales the travel of a character's clips and montages, and not its pose. `None` goes back
    /// to `root_motion.translation_scale`.
    pub fn set_translation_scale(&mut self, id: CharacterId, scale: Option<f64>) -> Result<()> {
        check_translation_scale(scale)?;
        self.touch(id).map(|character| character.controls_mut().translation_scale = scale)
    }

    /// Takes the animation's root motion that has built up while the caller set the root. It is in
    /// the root's own frame as of the last call. Any other root has consumed its motion already.
    pub fn consume_root_motion(&mut self, id: CharacterId) -> Result<Root> {
        let supplied = self.touch(id)?.controls.as_mut().and_then(|it| it.root.as_mut());
        let take = |it: &mut Planar| std::mem::replace(it, Planar::IDENTITY);
        let motion = supplied.map_or(Planar::IDENTITY, |it| take(&mut it.unconsumed));
        Ok(Root { position: motion.position().into(), rotation: motion.rotation().into() })
    }

    /// How a character moved in the latest step.
    pub fn movement(&self, id: CharacterId) -> Result<Movement> {
        let character = self.roster.get(id)?;
        let ground_distance = character.ground_distance(&self.plan);
        let air = character.body.air.filter(|_| ground_distance.is_some());
        let floor = air.map_or(character.root.position.y, |air| air.floor);
        let waited =
            air.map_or(0, |air| self.plan.movement.steps_between_queries.saturating_sub(air.wait));
        Ok(Movement {
            velocity: character.body.measured.into(),
            falling: air.is_some(),
            ground_distance,
            ground_height: ground_distance.and(Some(floor)).filter(|&floor| floor > f64::MIN),
            ground_age: f64::from(waited) * self.plan.seconds,
        })
    }
}

pub(in crate::crowd) fn check_translation_scale(scale: Option<f64>) -> Result<()> {
    let scale = scale.unwrap_or(1.0);
    require!((0.0..=100.0).contains(&scale), "a translation scale of {scale} is outside 0 to 100");
    Ok(())
}
