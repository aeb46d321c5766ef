//! The sources that one character has running, and what they do to its velocity.

use glam::DVec3;

use super::plan::MovementPlan;
use super::source::{Finish, Force, SLACK, Source, SourceId};
use crate::Result;
use crate::crowd::body::Body;
use crate::crowd::place::Place;
use crate::crowd::stored;
use crate::error::require;

/// Far more than a character has any use for. It bounds what a replicated state may hold.
const MAX_SOURCES: usize = 256;

#[derive(Clone, Debug, PartialEq)]
struct Active {
    id: SourceId,
    source: Source,
    /// The seconds that the source has run for.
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
pub(crate) struct Overriding {
    pub mean: DVec3,
    pub last: DVec3,
}

/// What a character's sources do in one step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Push {
    pub overriding: Option<Overriding>,
    pub additive: Option<DVec3>,
}

/// A character's sources, oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sources(Vec<Active>);

impl Sources {
    #[inline]
    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn contains(&self, id: SourceId) -> bool {
        self.0.iter().any(|active| active.id == id)
    }

    /// Refuses a source that would be one too many.
    pub fn check_room(&self, id: SourceId) -> Result<()> {
        let has_room = self.0.len() < MAX_SOURCES || self.contains(id);
        require!(has_room, "a character has at most {MAX_SOURCES} sources");
        Ok(())
    }

    /// Starts a source, in place of any with that id.
    pub fn add(&mut self, id: SourceId, source: Source) -> Result<()> {
        source.check()?;
        self.check_room(id)?;
        self.0.retain(|active| active.id != id);
        self.0.push(Active { id, source, age: 0.0, last: DVec3::ZERO, drove: false });
        Ok(())
    }

    pub fn remove(&mut self, id: SourceId, body: &mut Body) {
        for active in self.0.extract_if(.., |active| active.id == id) {
            active.finish(body);
        }
    }

    /// Whether the source with that id is a move-to or a radial one.
    pub fn has_target(&self, id: SourceId) -> bool {
        let force = self.0.iter().find(|it| it.id == id).map(|it| &it.source.force);
        matches!(force, Some(Force::MoveTo(_) | Force::Radial { .. }))
    }

    /// Moves a move-to's target, or a radial source's centre.
    pub fn retarget(&mut self, id: SourceId, place: DVec3) -> Result<()> {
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
    pub fn advance(&mut self, position: DVec3, excluded: bool, plan: &MovementPlan) -> Push {
        let overrides = self.0.iter().enumerate().filter(|(_, it)| !it.source.additive);
        let winner = overrides.max_by_key(|(_, it)| it.source.priority).map(|(index, _)| index);
        let seconds = plan.seconds;
        let mut push = Push::default();
        for (index, Active { source, age, last, drove, .. }) in self.0.iter_mut().enumerate() {
            let end = (*age + seconds).min(source.duration.unwrap_or(f64::MAX));
            let travel = source.travel(position, [*age, end]);
            let ran = (end - *age).max(SLACK);
            *last = match source.force {
                // A sliver of a step makes up for a whole step of the target's motion.
                Force::MoveTo(_) if *age > 0.0 && ran < seconds - SLACK => *last,
                // With no ground to land on, the arc must not go on downward.
                Force::Jump { .. } if plan.ground.is_none() => travel.with_y(0.0) / ran,
                _ => travel / ran,
            };
            *age = end;
            *drove = !excluded && (source.additive || winner == Some(index));
            if *drove && source.additive {
                *push.additive.get_or_insert_default() += travel / seconds;
            } else if *drove {
                push.overriding = Some(Overriding { mean: travel / seconds, last: *last });
            }
        }
        push
    }

    /// Finishes those whose time is up.
    pub fn retire(&mut self, body: &mut Body) {
        let is_over = |it: &mut Active| it.source.duration.is_some_and(|end| it.age > end - SLACK);
        for active in self.0.extract_if(.., is_over) {
            active.finish(body);
        }
    }

    /// Makes the changes that led from `before` to `after`.
    pub fn redo(&mut self, [before, after]: [&Self; 2], body: &mut Body) {
        for ended in before.0.iter().filter(|it| !after.contains(it.id)) {
            self.remove(ended.id, body);
        }
        for changed in after.0.iter().filter(|it| !before.0.contains(it)) {
            self.0.retain(|active| active.id != changed.id);
            self.0.push(changed.clone());
        }
    }

    pub fn save(&self) -> Vec<stored::Active> {
        let save = |&Active { id, ref source, age, last, drove }: &Active| stored::Active {
            id,
            source: source.save(),
            age,
            last: last.into(),
            drove,
        };
        self.0.iter().map(save).collect()
    }

    /// `None` if no step could run them.
    pub fn restore(records: &[stored::Active]) -> Option<Self> {
        let restore = |&stored::Active { id, ref source, age, last, drove }: &stored::Active| {
            let source = Source::restore(source)?;
            let last = DVec3::from(last);
            let is_sound =
                (0.0..=source.duration.unwrap_or(f64::MAX)).contains(&age) && last.is_finite();
            is_sound.then_some(Active { id, source, age, last, drove })
        };
        if records.len() > MAX_SOURCES {
            return None;
        }
        records.iter().map(restore).collect::<Option<_>>().map(Self)
    }
}
