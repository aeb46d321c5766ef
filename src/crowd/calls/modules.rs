//! Switching a character's chains and springs off and on.

use super::handles::NameList;
use crate::crowd::engine::Crowd;
use crate::{CharacterId, Result};

impl Crowd {
    /// Switches a chain or a spring off or on for a character, from the next step.
    ///
    /// A module that is off changes nothing of the pose. When it comes on again it starts from
    /// rest, as after a reset.
    ///
    /// # Errors
    ///
    /// If the id is stale, or no single module has that name.
    pub fn set_module_enabled(
        &mut self,
        id: CharacterId,
        module: &str,
        enabled: bool,
    ) -> Result<()> {
        self.set_modules_enabled(&[id], module, &[enabled])
    }

    /// [`Crowd::set_module_enabled`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_modules_enabled(
        &mut self,
        ids: &[CharacterId],
        module: &str,
        enabled: &[bool],
    ) -> Result<()> {
        self.set_modules_enabled_by_handle(ids, self.find(NameList::Modules, module)?, enabled)
    }

    /// [`Crowd::set_modules_enabled`], with the module's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn set_modules_enabled_by_handle(
        &mut self,
        ids: &[CharacterId],
        module: usize,
        enabled: &[bool],
    ) -> Result<()> {
        self.check_handle(NameList::Modules, module)?;
        let spring = module.checked_sub(self.config.follow_through.len());
        self.update(ids, enabled.iter().copied(), Ok, |crowd, id, enabled| {
            let (block, lane, _) = crowd.touch(id)?;
            match spring {
                Some(spring) => block.tables.springs.switch(lane, spring, enabled),
                None => block.tables.follow_through.switch(lane, module, enabled),
            }
            Ok(())
        })
    }

    /// Whether a chain or a spring is on for a character. All are, until they are switched off.
    ///
    /// # Errors
    ///
    /// If the id is stale, or no single module has that name.
    pub fn module_enabled(&self, id: CharacterId, module: &str) -> Result<bool> {
        self.is_module_enabled(id, self.find(NameList::Modules, module)?)
    }

    /// [`Crowd::module_enabled`] for many, with the module's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for one.
    pub fn modules_enabled(&self, ids: &[CharacterId], module: usize) -> Result<Vec<bool>> {
        self.check_handle(NameList::Modules, module)?;
        ids.iter().map(|&id| self.is_module_enabled(id, module)).collect()
    }

    fn is_module_enabled(&self, id: CharacterId, module: usize) -> Result<bool> {
        let (block, lane) = self.roster.get(id)?;
        Ok(match module.checked_sub(self.config.follow_through.len()) {
            Some(spring) => block.tables.springs.is_enabled(lane, spring),
            None => block.tables.follow_through.is_enabled(lane, module),
        })
    }
}
