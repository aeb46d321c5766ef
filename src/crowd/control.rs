//! Changing a crowd between steps. Each single call is the bulk call over one character.

use std::slice::from_ref;

use afterswing_kernels::LANES;

use super::character::Character;
use super::plan::Plan;
use super::playback::check_speed;
use super::supplied::{Place, SuppliedPose, SuppliedRoot, checked_velocity};
use super::{CharacterId, Crowd, Detail, Play, Spawn, Teleport};
use crate::error::require;
use crate::{Error, Result, Root, Transform};

impl Crowd {
    /// Adds a character at full detail. It appears in the next step's frame, in its source pose.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<CharacterId> {
        self.check_spawns(from_ref(&spawn))?;
        self.add(&spawn)
    }

    /// [`Crowd::spawn`] for many.
    pub fn spawn_many(&mut self, spawns: &[Spawn]) -> Result<Vec<CharacterId>> {
        self.check_spawns(spawns)?;
        spawns.iter().map(|spawn| self.add(spawn)).collect()
    }

    /// Removes a character. Its row may go to the next one spawned, and its id to nobody.
    pub fn despawn(&mut self, id: CharacterId) -> Result<()> {
        self.roster.remove(id)?;
        self.publisher.vacate(id.row());
        self.update_properties(id);
        Ok(())
    }

    /// [`Crowd::despawn`] for many.
    pub fn despawn_many(&mut self, ids: &[CharacterId]) -> Result<()> {
        ids.iter().try_for_each(|&id| self.roster.locate(id).map(drop))?;
        let mut sorted = ids.to_vec();
        sorted.sort_unstable();
        if let Some([twice, _]) = sorted.array_windows().find(|[a, b]| a == b) {
            return Err(Error::Argument(format!("character {twice} is listed twice")));
        }
        ids.iter().try_for_each(|&id| self.despawn(id))
    }

    /// Plays a clip, in place of any pushed pose. Without a fade the switch is a pose cut.
    pub fn play(&mut self, id: CharacterId, play: Play) -> Result<()> {
        self.play_many(&[id], &[play])
    }

    /// [`Crowd::play`] for many.
    pub fn play_many(&mut self, ids: &[CharacterId], plays: &[Play]) -> Result<()> {
        let rig = self.rig().clone();
        self.update(
            ids,
            plays.iter(),
            |play| play.check(&rig).map(|()| play),
            |crowd, id, play| {
                let character = crowd.touch(id)?;
                let was_pushed =
                    character.controls.as_mut().and_then(|it| it.pose.take()).is_some();
                let play = if was_pushed { play.fade(0.0) } else { *play };
                character.pending.cut |=
                    character.playback.play(&play, &rig) && character.shows_base();
                Ok(())
            },
        )
    }

    /// Changes the pace of the clip that is playing.
    pub fn set_speed(&mut self, id: CharacterId, speed: f64) -> Result<()> {
        self.set_speeds(&[id], &[speed])
    }

    /// [`Crowd::set_speed`] for many.
    pub fn set_speeds(&mut self, ids: &[CharacterId], speeds: &[f64]) -> Result<()> {
        let check = |&speed: &f64| check_speed(speed).map(|()| speed);
        self.update(ids, speeds.iter(), check, |crowd, id, speed| {
            crowd.touch(id).map(|character| character.playback.cursor.speed = speed)
        })
    }

    /// Changes a character's scale.
    pub fn set_scale(&mut self, id: CharacterId, scale: f32) -> Result<()> {
        self.set_scales(&[id], &[scale])
    }

    /// [`Crowd::set_scale`] for many.
    pub fn set_scales(&mut self, ids: &[CharacterId], scales: &[f32]) -> Result<()> {
        self.update(ids, scales.iter().copied(), checked_scale, |crowd, id, scale| {
            crowd.touch(id).map(|character| character.scale = scale)
        })
    }

    /// Says where a character's root is at the end of the next frame. From then on its clips no
    /// longer move it, until [`Crowd::release_root`]. Its sources and any fall end.
    pub fn set_root(&mut self, id: CharacterId, root: Root) -> Result<()> {
        self.set_roots(&[id], &[root])
    }

    /// [`Crowd::set_root`] for many.
    pub fn set_roots(&mut self, ids: &[CharacterId], roots: &[Root]) -> Result<()> {
        self.update(ids, roots.iter(), Place::checked, |crowd, id, place| {
            if crowd.detail(id)? == Detail::Asleep {
                crowd.touch(id)?.place(place, 0.0);
            }
            let (now, settings) = (crowd.clock.now, crowd.config().simulation.clone());
            crowd.supplied_root(id)?.push(place, now, &settings);
            crowd.unstamped.push(id);
            Ok(())
        })
    }

    /// Gives a character a velocity in m/s, in place of its base clip's travel and yaw, until
    /// [`Crowd::release_root`]. It also moves a root that is set, in frames that do not set it.
    ///
    /// Over a ground, an upward part makes a walker jump at that speed.
    pub fn set_velocity(&mut self, id: CharacterId, velocity: [f64; 3]) -> Result<()> {
        self.set_velocities(&[id], &[velocity])
    }

    /// [`Crowd::set_velocity`] for many.
    pub fn set_velocities(&mut self, ids: &[CharacterId], velocities: &[[f64; 3]]) -> Result<()> {
        self.update(ids, velocities.iter().copied(), checked_velocity, |crowd, id, velocity| {
            let now = crowd.clock.now;
            let (character, plan) = crowd.touch_with_plan(id)?;
            let supplied = character.controls.as_mut().and_then(|it| it.root.as_mut());
            character.body.want(velocity, plan.ground.is_some() && supplied.is_none());
            supplied
                .into_iter()
                .for_each(|it| it.set_velocity(velocity, now, &plan.config.simulation));
            Ok(())
        })
    }

    /// Lets a character's clips move its root again.
    pub fn release_root(&mut self, id: CharacterId) -> Result<()> {
        self.release_roots(&[id])
    }

    /// [`Crowd::release_root`] for many.
    pub fn release_roots(&mut self, ids: &[CharacterId]) -> Result<()> {
        self.update(ids, ids.iter(), Ok, |crowd, id, _| {
            let character = crowd.touch(id)?;
            character.body.release();
            character.controls.iter_mut().for_each(|controls| controls.root = None);
            Ok(())
        })
    }

    /// Pushes a character's pose for the end of the next frame, in place of its clips.
    ///
    /// Transforms are relative to each joint's parent, and to the root for top-level joints. That
    /// is the space in which interpolating to a step's time keeps bone lengths.
    pub fn set_local_pose(&mut self, id: CharacterId, pose: &[Transform]) -> Result<()> {
        self.set_local_poses(&[id], pose)
    }

    /// [`Crowd::set_local_pose`] for many, with their poses end to end.
    pub fn set_local_poses(&mut self, ids: &[CharacterId], poses: &[Transform]) -> Result<()> {
        let (joints, count) = (self.rig().skeleton().len(), ids.len());
        require!(
            poses.len() == count * joints,
            "{} transforms were given for {count} poses of {joints} joints",
            poses.len()
        );
        self.check_all(ids, poses.chunks(joints), SuppliedPose::check)?;
        let now = self.clock.now;
        for (&id, pose) in ids.iter().zip(poses.chunks(joints)) {
            let character = self.touch(id)?;
            // Its clips stand still from now on, so a crossfade would never end.
            character.playback.fading.clear();
            SuppliedPose::supply(&mut character.controls_mut().pose, pose, now);
            self.unstamped.push(id);
        }
        Ok(())
    }

    /// Puts a character somewhere else at once, however near or far.
    ///
    /// Any move-to ends, and a heading that was set becomes the new one. Momentum turns along with
    /// carried history, and is otherwise lost.
    pub fn teleport(&mut self, id: CharacterId, root: Root, history: Teleport) -> Result<()> {
        self.teleport_many(&[id], &[root], history)
    }

    /// [`Crowd::teleport`] for many.
    pub fn teleport_many(
        &mut self,
        ids: &[CharacterId],
        roots: &[Root],
        history: Teleport,
    ) -> Result<()> {
        self.update(ids, roots.iter(), Place::checked, |crowd, id, place| {
            let ((detail, seat), time) = (crowd.roster.locate(id)?, crowd.last_step_time());
            let character = crowd.touch(id)?;
            let turn = place.rotation * character.root.rotation.conjugate();
            let is_straight = place.rotation == character.root.rotation;
            character.place(place, time);
            character.pending.teleported = true;
            character
                .body
                .teleport(place.rotation, Some(turn).filter(|_| history == Teleport::CarryHistory));
            let sources = character.controls.as_mut().map(|it| &mut it.sources);
            let pushed = sources.is_some_and(|it| {
                it.drop_moves();
                it.any()
            });
            let steered = pushed || character.body.wanted.is_some();
            if history == Teleport::ResetHistory {
                (character.pending.fresh, character.pending.appeared) = (true, true);
                character.yaw.applied = 0.0;
            }
            if detail == Detail::Full && !character.pending.fresh && !is_straight {
                crowd.plan.state.cut(crowd.blocks.block_mut(seat)).turn_lane(
                    seat % LANES,
                    turn,
                    steered,
                );
            }
            Ok(())
        })
    }

    /// Changes how much work a character gets, which also puts it to sleep and wakes it.
    ///
    /// Secondary motion stops at once below full detail. Back at full detail it grows from the
    /// source pose, so there is no pop.
    pub fn set_detail(&mut self, id: CharacterId, detail: Detail) -> Result<()> {
        self.set_details(&[id], &[detail])
    }

    /// [`Crowd::set_detail`] for many.
    pub fn set_details(&mut self, ids: &[CharacterId], details: &[Detail]) -> Result<()> {
        self.update(ids, details.iter().copied(), Ok, |crowd, id, detail| {
            let (before, time) = (crowd.detail(id)?, crowd.last_step_time());
            if before != detail {
                crowd.roster.transfer(id, detail)?;
                let character = crowd.touch(id)?;
                (character.pending.fresh, character.pending.seated) = (true, true);
                let signals = character.controls.iter_mut().flat_map(|it| &mut it.signals);
                signals.for_each(|sent| sent.onset = None);
                if before == Detail::Asleep {
                    character.pending.appeared = true;
                    // Its velocity must not make up for the time it slept.
                    character.place(character.root, time);
                }
            }
            Ok(())
        })
    }

    /// Holds a module's response weight for a character at `weight`, 0 to 1, until it is set again.
    pub fn set_response(&mut self, id: CharacterId, module: &str, weight: f32) -> Result<()> {
        self.set_responses(&[id], module, &[weight])
    }

    /// [`Crowd::set_response`] for many.
    pub fn set_responses(
        &mut self,
        ids: &[CharacterId],
        module: &str,
        weights: &[f32],
    ) -> Result<()> {
        let (module, modules) =
            (self.config().responsive_module(module)?, self.config().modules().count());
        let check = |&weight: &f32| {
            require!(
                (0.0..=1.0).contains(&weight),
                "a response weight of {weight} is outside 0 to 1"
            );
            Ok(weight)
        };
        self.update(ids, weights.iter(), check, |crowd, id, weight| {
            let responses = &mut crowd.touch(id)?.controls_mut().responses;
            responses.resize(modules, 0.0);
            responses[module] = weight;
            Ok(())
        })
    }

    /// Checks every id and value, and only then applies each.
    pub(super) fn update<Given, Checked>(
        &mut self,
        ids: &[CharacterId],
        values: impl ExactSizeIterator<Item = Given> + Clone,
        check: impl Fn(Given) -> Result<Checked>,
        mut apply: impl FnMut(&mut Self, CharacterId, Checked) -> Result<()>,
    ) -> Result<()> {
        self.check_all(ids, values.clone(), &check)?;
        ids.iter().zip(values).try_for_each(|(&id, value)| apply(self, id, check(value)?))
    }

    fn check_all<Given, Checked>(
        &self,
        ids: &[CharacterId],
        values: impl ExactSizeIterator<Item = Given>,
        check: impl Fn(Given) -> Result<Checked>,
    ) -> Result<()> {
        require!(
            ids.len() == values.len(),
            "{} ids were given with {} values",
            ids.len(),
            values.len()
        );
        ids.iter().zip(values).try_for_each(|(&id, value)| {
            self.roster.locate(id)?;
            check(value)
                .map(drop)
                .map_err(|error| Error::Argument(format!("character {id}: {error}")))
        })
    }

    /// A character that is about to change, so that a sleeper is published again.
    pub(super) fn touch(&mut self, id: CharacterId) -> Result<&mut Character> {
        Ok(self.touch_with_plan(id)?.0)
    }

    pub(super) fn touch_with_plan(&mut self, id: CharacterId) -> Result<(&mut Character, &Plan)> {
        let character = self.roster.get_mut(id)?;
        character.unpublished = self.publisher.slots;
        Ok((character, &self.plan))
    }

    fn supplied_root(&mut self, id: CharacterId) -> Result<&mut SuppliedRoot> {
        let (now, last_step) = (self.clock.now, self.last_step_time());
        let character = self.touch(id)?;
        let since = if character.pending.fresh { now } else { last_step };
        let first = SuppliedRoot::new(character.root, since, character.body.wanted);
        if character.supplied_root().is_none() {
            character.body.stop();
            character.controls_mut().sources = Default::default();
        }
        Ok(character.controls_mut().root.get_or_insert(first))
    }

    fn last_step_time(&self) -> f64 {
        self.clock.now - self.clock.backlog
    }

    fn check_spawns(&self, spawns: &[Spawn]) -> Result<()> {
        let (len, capacity) = (self.len(), self.capacity());
        if spawns.len() > capacity - len {
            let more = spawns.len();
            let problem =
                format!("the crowd holds {len} of {capacity}, and has no room for {more} more");
            return Err(Error::Limit(problem));
        }
        spawns.iter().try_for_each(|spawn| {
            Place::checked(&spawn.root)?;
            checked_scale(spawn.scale)?;
            spawn.play.check(self.rig())
        })
    }

    fn add(&mut self, spawn: &Spawn) -> Result<CharacterId> {
        let place = Place::checked(&spawn.root)?;
        let id = self.roster.add(|id| Character::new(id, place, spawn, &self.plan.rig));
        self.publisher.occupy(id.row());
        self.has_labels |= spawn.label.is_some();
        Ok(id)
    }
}

pub(super) fn checked_scale(scale: f32) -> Result<f32> {
    require!((1e-3..=1e3).contains(&scale), "a scale of {scale} is outside 0.001 to 1000");
    Ok(scale)
}
