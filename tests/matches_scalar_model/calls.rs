//! Seeded calls, each made on the crowd and on the model's performer.

use afterswing::{CharacterId, Crowd, Play, Result, Root, Teleport};
use glam::{DQuat, DVec3};

use super::random_scene::{HALF_WIDTH, RandomScene, TAGS};
use crate::reference::{Clips, Cursor, Performer, Place};
use crate::support::random::Random;

/// A place on the ground, or up to two metres above it.
pub fn any_root(random: &mut Random, scene: &RandomScene) -> Root {
    let [x, z] = [(); 2].map(|()| random.within(-HALF_WIDTH, HALF_WIDTH));
    let floor = scene.terrain.as_ref().and_then(|terrain| terrain.height(DVec3::new(x, 0.0, z)));
    let lift = if random.chance(0.3) { random.within(0.0, 2.0) } else { 0.0 };
    Root::new([x, floor.unwrap_or(0.0) + lift, z], random.within(0.0, 360.0))
}

/// The same way to play a clip, for the crowd and for the model.
pub fn any_play(random: &mut Random, scene: &RandomScene, clips: &Clips) -> (Play, Cursor) {
    let clip = random.below(scene.rig.clips().len());
    let time = random.within(0.0, scene.rig.clips()[clip].duration());
    let mut cursor = Cursor::new(clips, clip, time);
    cursor.speed = any_speed(random);
    let play = Play::clip(clip).from_time(time).speed(cursor.speed);
    if random.chance(0.2) { (play.once(), cursor.once()) } else { (play, cursor) }
}

fn any_speed(random: &mut Random) -> f64 {
    random.within(0.5, 1.5) * random.pick(&[1.0, 1.0, 1.0, -1.0])
}

/// One character, as the crowd and as the model have it.
pub struct Caller<'a> {
    pub crowd: &'a mut Crowd,
    pub id: CharacterId,
    pub performer: &'a mut Performer,
    pub scene: &'a RandomScene,
    pub clips: &'a Clips,
}

impl Caller<'_> {
    /// Makes one call of any kind but a teleport.
    pub fn call(&mut self, random: &mut Random) -> Result<()> {
        match random.below(20) {
            0..4 => {
                let fade = if random.chance(0.1) { 0.0 } else { random.within(0.05, 0.6) };
                self.play(random, fade)
            }
            4 => {
                let speed = any_speed(random);
                self.performer.cursor().speed = speed;
                self.crowd.set_speed(self.id, speed)
            }
            5..12 => self.change_overlay(random),
            12..18 => self.steer(random),
            _ => self.change_warp(random),
        }
    }

    pub fn play(&mut self, random: &mut Random, fade: f64) -> Result<()> {
        let (play, cursor) = any_play(random, self.scene, self.clips);
        self.performer.play(cursor, fade);
        self.crowd.play(self.id, play.fade(fade))
    }

    pub fn teleport(&mut self, random: &mut Random) -> Result<()> {
        let root = any_root(random, self.scene);
        self.performer.teleport(Place::from_root(root));
        self.crowd.teleport(self.id, root, Teleport::ResetHistory)
    }

    fn change_overlay(&mut self, random: &mut Random) -> Result<()> {
        let overlay = &mut self.performer.overlay;
        let items = &self.scene.config.item;
        match random.below(9) {
            0..3 => {
                overlay.item = random.chance(0.8).then(|| random.below(items.len()));
                self.crowd.set_item(self.id, overlay.item.map(|item| items[item].name.as_str()))
            }
            3 if !overlay.tags.is_empty() => {
                let tag = overlay.tags.swap_remove(random.below(overlay.tags.len()));
                self.crowd.remove_tag(self.id, tag)
            }
            3..6 => {
                let tag = random.pick(&TAGS);
                overlay.tags.push(tag);
                self.crowd.add_tag(self.id, tag)
            }
            6 => {
                overlay.controller_pitch = random.chance(0.6).then(|| random.within(-90.0, 90.0));
                self.crowd.set_controller_pitch(self.id, overlay.controller_pitch)
            }
            _ => {
                overlay.aim_pitch = random.within(-90.0, 90.0) + random.pick(&[0.0, 360.0]);
                self.crowd.set_aim_pitch(self.id, overlay.aim_pitch)
            }
        }
    }

    fn steer(&mut self, random: &mut Random) -> Result<()> {
        let walker = &mut self.performer.walker;
        match random.below(6) {
            0 => {
                walker.given_velocity = None;
                walker.heading = None;
                self.crowd.release_root(self.id)
            }
            1 => {
                let degrees = random.within(-180.0, 180.0);
                walker.heading = Some(DQuat::from_rotation_y(degrees.to_radians()));
                self.crowd.set_heading(self.id, degrees)
            }
            // The engine ignores a given velocity in the air if the character left the ground while
            // it was braking from a landing. The documents make no such exception, nor does the model.
            _ if walker.braking => Ok(()),
            _ => {
                let rise = if random.chance(0.4) { random.within(-1.0, 4.0) } else { 0.0 };
                let velocity = random.vector(2.5).as_dvec3().with_y(rise);
                walker.set_velocity(velocity, self.scene.terrain.as_ref());
                self.crowd.set_velocity(self.id, velocity.into())
            }
        }
    }

    fn change_warp(&mut self, random: &mut Random) -> Result<()> {
        let warp = &mut self.performer.warp;
        match random.below(4) {
            _ if self.scene.config.warp.root_bone.is_empty() => Ok(()),
            0 => {
                let enabled = random.chance(0.6);
                warp.enabled = Some(enabled);
                self.crowd.set_warp_enabled(self.id, enabled)
            }
            1 => {
                warp.yaw = 0.0;
                self.crowd.reset_warp(self.id)
            }
            _ => {
                let velocities = [(); 2].map(|()| random.vector(1.5).as_dvec3());
                warp.velocities = random.chance(0.6).then_some(velocities);
                let arrays = warp.velocities.map(|both| both.map(Into::into));
                self.crowd.set_warp_velocities(self.id, arrays)
            }
        }
    }
}
