//! Playing montages, and moving between their sections.

use super::handles::NameList;
use crate::crowd::engine::Crowd;
use crate::crowd::marks::ActionMark;
use crate::crowd::stages::movement::{Playing, SPEEDS};
use crate::error::require;
use crate::{CharacterId, Error, Result};

/// Where a character is in its montage.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MontagePosition<'a> {
    /// The montage's name.
    pub name: &'a str,
    /// The section's name, or an empty one if there are none.
    pub section: &'a str,
    /// Seconds into the montage's clip.
    pub time: f64,
}

impl Crowd {
    /// Plays a `[[montage]]` at `speed`. One that is playing blends out, and stops driving the
    /// root at once.
    ///
    /// # Errors
    ///
    /// If the id is stale, there is no such montage, or the speed is outside 0.01 to 100.
    pub fn play_montage(&mut self, id: CharacterId, name: &str, speed: f64) -> Result<()> {
        self.play_montages(&[id], self.find(NameList::Montages, name)?, &[speed])
    }

    /// [`Crowd::play_montage`] for many, with the montage's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn play_montages(
        &mut self,
        ids: &[CharacterId],
        montage: usize,
        speeds: &[f64],
    ) -> Result<()> {
        self.check_handle(NameList::Montages, montage)?;
        let check = |&speed: &f64| {
            require!(
                SPEEDS.contains(&speed),
                "a montage's speed of {speed} is outside 0.01 to 100"
            );
            Ok(speed)
        };
        self.update(ids, speeds.iter(), check, |crowd, id, speed| {
            let mut mover = crowd.mover(id)?;
            mover.switch_montage(Some(Playing::new(montage, 0.0, speed, mover.plan)));
            Ok(())
        })
    }

    /// Blends a character's montage out, if it has one.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn stop_montage(&mut self, id: CharacterId) -> Result<()> {
        self.stop_montages(&[id])
    }

    /// [`Crowd::stop_montage`] for many.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn stop_montages(&mut self, ids: &[CharacterId]) -> Result<()> {
        self.update_each(ids, |crowd, id| {
            crowd.mover(id)?.switch_montage(None);
            Ok(())
        })
    }

    /// Blends to a section of the montage that is playing, now.
    ///
    /// # Errors
    ///
    /// If the id is stale, no montage is playing, or it has no such section.
    pub fn jump_to_section(&mut self, id: CharacterId, section: &str) -> Result<()> {
        let montage = self.required_montage(id)?.montage;
        let section = self.config.montage[montage].find_section(section)?;
        self.seek_montage(id, self.stages.input.plan.montages[montage].sections[section].start)?;
        self.mark_action(id, ActionMark::MontageSection)
    }

    /// Blends to a time in the clip of the montage that is playing, now. Straight after
    /// [`Crowd::play_montage`], that is where it starts.
    ///
    /// # Errors
    ///
    /// If the id is stale, no montage is playing, or the time is outside its clip.
    pub fn seek_montage(&mut self, id: CharacterId, seconds: f64) -> Result<()> {
        let Playing { montage, cursor, .. } = *self.required_montage(id)?;
        let end = self.rig.clips()[cursor.clip as usize].duration();
        require!((0.0..=end).contains(&seconds), "a time of {seconds} s is outside 0 to {end}");
        let mut mover = self.mover(id)?;
        let to = Playing::new(montage, seconds, cursor.speed, mover.plan);
        let lane = mover.lane;
        mover.change_montages(|montages, characters| montages.blend_to(Some(to), characters, lane));
        Ok(())
    }

    /// Says which section follows the current one, this time. That is how a loop is left.
    ///
    /// # Errors
    ///
    /// As for [`Crowd::jump_to_section`], or if the montage is blending out already.
    pub fn set_next_section(&mut self, id: CharacterId, section: &str) -> Result<()> {
        let mut playing = self.required_montage(id)?.clone();
        playing.next = Some(self.config.montage[playing.montage].find_section(section)?);
        let (block, lane, _) = self.touch(id)?;
        let montages = block.tables.input.montages.get_or_default(lane);
        require!(montages.layers.current.is_some(), "the montage is blending out already");
        montages.playing = Some(playing);
        Ok(())
    }

    /// Where a character is in its montage, if it plays one.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn montage(&self, id: CharacterId) -> Result<Option<MontagePosition<'_>>> {
        let Some(playing) = self.playing_montage(id)? else { return Ok(None) };
        let settings = &self.config.montage[playing.montage];
        Ok(Some(MontagePosition {
            name: settings.label(),
            section: settings.sections.get(playing.section).map_or("", |section| &section.name),
            time: playing.cursor.time(&self.rig),
        }))
    }

    fn playing_montage(&self, id: CharacterId) -> Result<Option<&Playing>> {
        let (block, lane) = self.roster.get(id)?;
        Ok(block.tables.input.playing_montage(lane))
    }

    fn required_montage(&self, id: CharacterId) -> Result<&Playing> {
        let none = || Error::Argument(format!("character {id} plays no montage"));
        self.playing_montage(id)?.ok_or_else(none)
    }
}
