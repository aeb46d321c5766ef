//! What a character's body shows: its base clip or the caller's pose, and its scale.

use std::slice::Chunks;

use crate::crowd::cursor::{Play, check_speed};
use crate::crowd::engine::Crowd;
use crate::crowd::spawn::checked_scale;
use crate::crowd::supplied::SuppliedPose;
use crate::error::require;
use crate::{CharacterId, Result, Transform};

impl Crowd {
    /// Plays a clip, in place of any supplied pose. Without a fade the switch is a pose cut.
    ///
    /// # Errors
    ///
    /// If the id is stale, the rig has no such clip, or a time or the speed is out of range.
    pub fn play(&mut self, id: CharacterId, play: Play) -> Result<()> {
        self.play_many(&[id], &[play])
    }

    /// [`Crowd::play`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn play_many(&mut self, ids: &[CharacterId], plays: &[Play]) -> Result<()> {
        self.check_all(ids, plays.iter(), |play| play.check(&self.rig))?;
        for (&id, play) in ids.iter().zip(plays) {
            self.mover(id)?.play(play);
        }
        Ok(())
    }

    /// The index of the clip that a character plays, and its time in it in seconds.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn playing(&self, id: CharacterId) -> Result<(usize, f64)> {
        let (block, lane) = self.roster.get(id)?;
        let cursor = block.characters.cursors.get(lane);
        Ok(self.rig.source_time(cursor.clip as usize, cursor.row))
    }

    /// The pace of the clip that a character plays. 1 is the clip's own.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn speed(&self, id: CharacterId) -> Result<f64> {
        let (block, lane) = self.roster.get(id)?;
        Ok(block.characters.cursors.speeds[lane])
    }

    /// Changes the pace of the clip that is playing. 1 is the clip's own.
    ///
    /// # Errors
    ///
    /// If the id is stale, or the speed is outside -1000 to 1000.
    pub fn set_speed(&mut self, id: CharacterId, speed: f64) -> Result<()> {
        self.set_speeds(&[id], &[speed])
    }

    /// [`Crowd::set_speed`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_speeds(&mut self, ids: &[CharacterId], speeds: &[f64]) -> Result<()> {
        let check = |&speed: &f64| check_speed(speed).map(|()| speed);
        self.update(ids, speeds.iter(), check, |crowd, id, speed| {
            let (block, lane, _) = crowd.touch(id)?;
            block.characters.cursors.speeds[lane] = speed;
            Ok(())
        })
    }

    /// Changes a character's scale.
    ///
    /// # Errors
    ///
    /// If the id is stale, or the scale is outside 0.001 to 1000.
    pub fn set_scale(&mut self, id: CharacterId, scale: f32) -> Result<()> {
        self.set_scales(&[id], &[scale])
    }

    /// [`Crowd::set_scale`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_scales(&mut self, ids: &[CharacterId], scales: &[f32]) -> Result<()> {
        self.update(ids, scales.iter().copied(), checked_scale, |crowd, id, scale| {
            let (block, lane, _) = crowd.touch(id)?;
            block.characters.scales.0[lane] = scale;
            Ok(())
        })
    }

    /// Supplies a character's pose for the end of the next tick, in place of its clips.
    ///
    /// Transforms are relative to each joint's parent, and to the root for top-level joints. That
    /// is the space in which interpolating to a step's time keeps bone lengths.
    ///
    /// # Errors
    ///
    /// If the id is stale, or `pose` is not one usable transform for each joint.
    pub fn set_local_pose(&mut self, id: CharacterId, pose: &[Transform]) -> Result<()> {
        self.set_local_poses(&[id], pose)
    }

    /// [`Crowd::set_local_pose`] for many, with their poses end to end.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn set_local_poses(&mut self, ids: &[CharacterId], poses: &[Transform]) -> Result<()> {
        let poses = self.checked_poses(ids, poses)?;
        let now = self.clock.now;
        for (&id, pose) in ids.iter().zip(poses) {
            self.mover(id)?.supply_pose(pose, now);
        }
        self.has_unstamped_movement = true;
        Ok(())
    }

    /// Cuts `poses` into one usable pose for each character.
    pub(super) fn checked_poses<'a>(
        &self,
        ids: &[CharacterId],
        poses: &'a [Transform],
    ) -> Result<Chunks<'a, Transform>> {
        let joints = self.rig.skeleton().len();
        require!(
            poses.len() == ids.len() * joints,
            "{} transforms were given for {} poses of {joints} joints",
            poses.len(),
            ids.len()
        );
        self.check_all(ids, poses.chunks(joints), SuppliedPose::check)?;
        Ok(poses.chunks(joints))
    }
}
