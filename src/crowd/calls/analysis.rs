//! What the caller tells the analysis, and what it can ask in return.

use super::handles::{NameList, check_pairs};
use crate::crowd::engine::Crowd;
use crate::crowd::marks::ActionMark;
use crate::crowd::spawn::Detail;
use crate::crowd::stages::phases::action_axis;
use crate::crowd::stages::signals::Sent;
use crate::error::require;
use crate::math::{narrow_vector, widen_vector};
use crate::settings::Stage;
use crate::{CharacterId, Result};

/// Where a region is in its cycle, after the latest step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Phase {
    /// The stage that the region is in.
    pub stage: Stage,
    /// How far through the stage the region is, 0 to 1.
    pub progress: f32,
    /// How pronounced the stage is, 0 to 1.
    pub strength: f32,
    /// The action's direction in world axes: a unit vector, or zero.
    pub action_axis: [f32; 3],
    /// How many cycles have begun since the character last came to full detail.
    pub cycle: u32,
    /// Whether the region is in a cycle and leads its action group, or has none.
    pub dominant: bool,
    /// Whether the stage comes from authored timing, and not from detection.
    pub authored: bool,
    /// How hard the region moves, 0 to 1.
    pub action_energy: f32,
    /// How hard the region accelerates, 0 to 1.
    pub preparation_energy: f32,
    /// The smoothed change of action energy, per second.
    pub trend: f32,
}

impl Crowd {
    /// Sends one of `signals.custom_signal_names` for the next step. `magnitude` is 0 to 1, and
    /// `direction`, which may be zero, goes into the event. Below full detail it is not heard.
    ///
    /// # Errors
    ///
    /// If the id is stale, there is no such signal, the magnitude is out of range, or the direction
    /// is not finite.
    pub fn send_signal(
        &mut self,
        id: CharacterId,
        name: &str,
        magnitude: f32,
        direction: [f32; 3],
    ) -> Result<()> {
        self.send_signals(&[id], self.find(NameList::Signals, name)?, &[magnitude], &[direction])
    }

    /// [`Crowd::send_signal`] for many, with the signal's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn send_signals(
        &mut self,
        ids: &[CharacterId],
        signal: usize,
        magnitudes: &[f32],
        directions: &[[f32; 3]],
    ) -> Result<()> {
        self.check_handle(NameList::Signals, signal)?;
        check_pairs(magnitudes.len(), directions.len(), "directions")?;
        let check = |(&magnitude, &direction): (&f32, &[f32; 3])| {
            require!(
                direction.iter().all(|part| part.is_finite()),
                "a direction of {direction:?} is not finite"
            );
            Ok((checked_magnitude(magnitude)?, direction))
        };
        let onsets = magnitudes.iter().zip(directions);
        self.update(ids, onsets, check, |crowd, id, (magnitude, direction)| {
            crowd.raise_onset(id, signal, magnitude, direction)
        })
    }

    /// Holds one of `signals.custom_signal_names` at `magnitude`, until it is held at 0.
    ///
    /// # Errors
    ///
    /// As for [`Crowd::send_signal`].
    pub fn hold_signal(&mut self, id: CharacterId, name: &str, magnitude: f32) -> Result<()> {
        self.hold_signals(&[id], self.find(NameList::Signals, name)?, &[magnitude])
    }

    /// [`Crowd::hold_signal`] for many, with the signal's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn hold_signals(
        &mut self,
        ids: &[CharacterId],
        signal: usize,
        magnitudes: &[f32],
    ) -> Result<()> {
        self.check_handle(NameList::Signals, signal)?;
        self.update(ids, magnitudes.iter().copied(), checked_magnitude, |crowd, id, magnitude| {
            let was = std::mem::replace(&mut crowd.sent(id, signal)?.level, magnitude);
            if was == 0.0 && magnitude > 0.0 {
                crowd.raise_onset(id, signal, magnitude, [0.0; 3])?;
            }
            Ok(())
        })
    }

    /// Says how many metres a character is above the ground: 0 on it, infinity for far above.
    /// `None` goes back to its feet.
    ///
    /// # Errors
    ///
    /// If the id is stale, or the distance is NaN.
    pub fn set_ground_distance(&mut self, id: CharacterId, metres: Option<f32>) -> Result<()> {
        self.set_ground_distances(&[id], &[metres])
    }

    /// [`Crowd::set_ground_distance`] for many.
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_ground_distances(
        &mut self,
        ids: &[CharacterId],
        metres: &[Option<f32>],
    ) -> Result<()> {
        let check = |&metres: &Option<f32>| {
            require!(
                metres.is_none_or(|it| !it.is_nan()),
                "a ground distance of NaN is not a number"
            );
            Ok(metres)
        };
        self.update(ids, metres.iter(), check, |crowd, id, metres| {
            let (block, lane, _) = crowd.touch(id)?;
            block.tables.signals.ground_distances.set(lane, metres);
            Ok(())
        })
    }

    /// Says that a character has run into something, which briefly silences its locomotion signals.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn report_collision(&mut self, id: CharacterId) -> Result<()> {
        self.report_collisions(&[id])
    }

    /// [`Crowd::report_collision`] for many.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn report_collisions(&mut self, ids: &[CharacterId]) -> Result<()> {
        self.update_each(ids, |crowd, id| {
            let (block, lane, _) = crowd.touch(id)?;
            block.characters.pending_mut(lane).collided = true;
            Ok(())
        })
    }

    /// Marks a boundary for the next step's stage analysis.
    ///
    /// # Errors
    ///
    /// If the id is stale.
    pub fn mark_action(&mut self, id: CharacterId, mark: ActionMark) -> Result<()> {
        self.mark_actions(&[id], mark)
    }

    /// [`Crowd::mark_action`] for many, who all get the same.
    ///
    /// # Errors
    ///
    /// As for one, and then none is changed.
    pub fn mark_actions(&mut self, ids: &[CharacterId], mark: ActionMark) -> Result<()> {
        self.update_each(ids, |crowd, id| {
            let mover = crowd.mover(id)?;
            mover.characters.mark(mover.lane, mark, &mover.plan.config.phase);
            Ok(())
        })
    }

    /// Times a region from the caller's own curve, whose `value` is the stage's number plus its
    /// progress, at a `strength` of 0 to 1. `None` hands the region back.
    ///
    /// # Errors
    ///
    /// If the id is stale, there is no such region, regions have no stages, or a number is out of
    /// range.
    pub fn set_authored_stage(
        &mut self,
        id: CharacterId,
        region: &str,
        value: Option<f64>,
        strength: f32,
    ) -> Result<()> {
        self.set_authored_stages(
            &[id],
            self.find(NameList::Regions, region)?,
            &[value],
            &[strength],
        )
    }

    /// [`Crowd::set_authored_stage`] for many, with the region's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for one, or if the lists differ in length.
    pub fn set_authored_stages(
        &mut self,
        ids: &[CharacterId],
        region: usize,
        values: &[Option<f64>],
        strengths: &[f32],
    ) -> Result<()> {
        self.check_handle(NameList::Regions, region)?;
        check_pairs(values.len(), strengths.len(), "strengths")?;
        require!(
            self.stages.phases.groups.is_some(),
            "stages need enable_region_motion_phase_signal, or authored timing"
        );
        let check = |(&value, &strength): (&Option<f64>, &f32)| {
            require!((0.0..=1.0).contains(&strength), "a strength of {strength} is outside 0 to 1");
            let Some(value) = value else { return Ok(None) };
            require!(Stage::decode(value).is_some(), "a stage of {value} is outside 0 up to 6");
            Ok(Some((value, strength)))
        };
        let regions = self.config.region.len();
        self.update(ids, values.iter().zip(strengths), check, |crowd, id, stage| {
            let (block, lane, _) = crowd.touch(id)?;
            block.tables.phases.get_or_insert_with(lane, || vec![None; regions])[region] = stage;
            Ok(())
        })
    }

    /// A region's stage and energies. Below full detail, it is at rest.
    ///
    /// # Errors
    ///
    /// If the id is stale, or there is no such region.
    pub fn phase(&self, id: CharacterId, region: &str) -> Result<Phase> {
        self.phase_of(id, self.find(NameList::Regions, region)?)
    }

    /// [`Crowd::phase`] for many, with the region's [handle](Crowd::find).
    ///
    /// # Errors
    ///
    /// As for one.
    pub fn phases(&self, ids: &[CharacterId], region: usize) -> Result<Vec<Phase>> {
        self.check_handle(NameList::Regions, region)?;
        ids.iter().map(|&id| self.phase_of(id, region)).collect()
    }

    fn phase_of(&self, id: CharacterId, region: usize) -> Result<Phase> {
        let mut phase = Phase {
            stage: Stage::StartingPose,
            progress: 0.0,
            strength: 0.0,
            action_axis: [0.0; 3],
            cycle: 0,
            dominant: false,
            authored: false,
            action_energy: 0.0,
            preparation_energy: 0.0,
            trend: 0.0,
        };
        let Some((columns, lane)) = self.full_state(id)? else { return Ok(phase) };
        let regions = &self.stages.smoothing;
        let energies = &regions.energies.view(regions.slot.of(columns))[region];
        phase.action_energy = energies.action.0[lane];
        phase.preparation_energy = energies.preparation.0[lane];
        phase.trend = energies.trend.0[lane];

        let phases = &self.stages.phases;
        let Some(groups) = &phases.groups else { return Ok(phase) };
        let own = &phases.states.view(phases.slot.of(columns))[region];
        let leaders = phases.leaders.view(phases.slot.of(columns));
        let rotation = self.roster.get(id)?.0.characters.roots.rotations.get(lane);
        let leads = |group: usize| leaders[group].0[lane] == region as f32;
        phase.stage =
            Stage::decode(own.stage.0[lane].into()).map_or(Stage::StartingPose, |it| it.0);
        phase.progress = own.progress.0[lane];
        phase.strength = own.strength.0[lane];
        phase.cycle = own.cycle.0[lane] as u32;
        phase.authored = own.was_authored.0[lane] > 0.0;
        phase.action_axis =
            narrow_vector(action_axis(own, lane, rotation, &self.config).normalize_or_zero());
        phase.dominant =
            phase.stage != Stage::StartingPose && groups.group_of(region).is_none_or(leads);
        Ok(phase)
    }

    /// Of several onsets before one step, the loudest counts.
    fn raise_onset(
        &mut self,
        id: CharacterId,
        signal: usize,
        magnitude: f32,
        direction: [f32; 3],
    ) -> Result<()> {
        let direction = narrow_vector(widen_vector(direction).normalize_or_zero());
        let is_heard = self.detail(id)? == Detail::Full;
        let sent = self.sent(id, signal)?;
        if is_heard && sent.onset.is_none_or(|(louder, _)| magnitude >= louder) {
            sent.onset = Some((magnitude, direction));
        }
        Ok(())
    }

    fn sent(&mut self, id: CharacterId, signal: usize) -> Result<&mut Sent> {
        let count = self.config.signals.custom_signal_names.len();
        let (block, lane, _) = self.touch(id)?;
        let all =
            block.tables.signals.sent.get_or_insert_with(lane, || vec![Sent::default(); count]);
        Ok(&mut all[signal])
    }
}

fn checked_magnitude(magnitude: f32) -> Result<f32> {
    require!((0.0..=1.0).contains(&magnitude), "a magnitude of {magnitude} is outside 0 to 1");
    Ok(magnitude)
}
