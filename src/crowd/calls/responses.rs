//! Holding and reading modules' response weights.

use super::handles::NameList;
use crate::crowd::engine::Crowd;
use crate::error::require;
use crate::{CharacterId, Result};

impl Crowd {
    /// Holds a module's response weight for a character at `weight`, 0 to 1, until it is set again.
    ///
    /// # Errors
    ///
    /// If the id is stale, no single module of that name takes responses, or the weight is out of
    /// range.
    pub fn set_response(&mut self, id: CharacterId, module: &str, weight: f32) -> Result<()> {
        self.set_responses(&[id], module, &[weight])
    }

    /// [`Crowd::set_response`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_responses(
        &mut self,
        ids: &[CharacterId],
        module: &str,
        weights: &[f32],
    ) -> Result<()> {
        self.set_responses_by_handle(ids, self.find(NameList::Modules, module)?, weights)
    }

    /// [`Crowd::set_responses`], with the module's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn set_responses_by_handle(
        &mut self,
        ids: &[CharacterId],
        module: usize,
        weights: &[f32],
    ) -> Result<()> {
        self.check_responsive(module)?;
        let check = |&weight: &f32| {
            require!(
                (0.0..=1.0).contains(&weight),
                "a response weight of {weight} is outside 0 to 1"
            );
            Ok(weight)
        };
        self.update(ids, weights.iter(), check, |crowd, id, weight| {
            let (block, lane, stages) = crowd.touch(id)?;
            let none = || vec![0.0; stages.responses.modules];
            block.tables.responses.get_or_insert_with(lane, none)[module] = weight;
            Ok(())
        })
    }

    /// A module's response weight: the largest of its rules' and of [`Crowd::set_response`]'s.
    ///
    /// # Errors
    ///
    /// If the id is stale, or no single module of that name takes responses.
    pub fn response(&self, id: CharacterId, module: &str) -> Result<f32> {
        self.response_of(id, self.config.responsive_module(module)?)
    }

    /// [`Crowd::response`] for many, with the module's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for one.
    pub fn responses(&self, ids: &[CharacterId], module: usize) -> Result<Vec<f32>> {
        self.check_responsive(module)?;
        ids.iter().map(|&id| self.response_of(id, module)).collect()
    }

    fn check_responsive(&self, module: usize) -> Result<()> {
        self.config.responsive_module(self.check_handle(NameList::Modules, module)?).map(drop)
    }

    fn response_of(&self, id: CharacterId, module: usize) -> Result<f32> {
        let (block, lane) = self.roster.get(id)?;
        let held = block.tables.responses.get(lane).map_or(0.0, |weights| weights[module]);
        let Some((columns, _)) = self.full_state(id)? else { return Ok(held) };
        let stage = &self.stages.responses;
        let all = stage.rules.iter().zip(stage.envelopes.view(stage.slot.of(columns)));
        let own = all.filter(|(rule, _)| rule.module == module);
        Ok(own.map(|(_, envelope)| envelope.weight.0[lane]).fold(held, f32::max))
    }
}
