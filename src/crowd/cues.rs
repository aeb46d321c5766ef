//! What the caller tells the analysis, and what it can ask in return.

use afterswing_kernels::LANES;
use afterswing_kernels::smoothing::Frame;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::character::Character;
use super::state::StateView;
use super::{CharacterId, Crowd, Detail};
use crate::error::{find_name, require};
use crate::math::{narrow_vector, widen_vector};
use crate::settings::{PhaseSettings, Stage};
use crate::{Error, Result};

/// A boundary in a character's animation, for the stage analysis.
///
/// Of several marks before one step, a start wins over an end, an end over a reset, and a reset
/// over a rebase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ActionMark {
    /// Opens an action window, and arms every region for a new cycle at once.
    Start,
    /// Closes the window and the current cycle. The next cycle waits for quiet.
    End,
    /// [`ActionMark::Start`], if `use_montage_action_boundaries` is on.
    MontageStart,
    /// The same, if `treat_montage_sections_as_separate_actions` is on as well.
    MontageSection,
    /// [`ActionMark::End`], if `use_montage_action_boundaries` is on.
    MontageEnd,
    /// The next step's motion is a change of animation: keep the stages, and restart velocities.
    Rebase,
    /// The same, and forget the stages too.
    Reset,
}

/// The mark that waits for the next step, in order of precedence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Boundary {
    #[default]
    None,
    Rebase,
    Reset,
    Cancel,
    Start,
}

/// One of the caller's signals, for one character.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sent {
    /// The magnitude that is held.
    pub level: f32,
    /// The magnitude and direction of what begins in the next step.
    pub onset: Option<(f32, [f32; 3])>,
}

/// Where a region is in its cycle, after the latest step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Phase {
    /// The stage.
    pub stage: Stage,
    /// How far through the stage it is, 0 to 1.
    pub progress: f32,
    /// 0 to 1.
    pub strength: f32,
    /// The action's direction in world axes: a unit vector, or zero.
    pub action_axis: [f32; 3],
    /// How many cycles have begun since the character last came to full detail.
    pub cycle: u32,
    /// Whether it is in a cycle and leads its action group, or has none.
    pub dominant: bool,
    /// Whether the stage comes from authored timing, and not from detection.
    pub authored: bool,
    /// How hard it moves, 0 to 1.
    pub action_energy: f32,
    /// How hard it accelerates, 0 to 1.
    pub preparation_energy: f32,
    /// The smoothed change of action energy, per second.
    pub trend: f32,
}

impl Character {
    pub(super) fn mark(&mut self, mark: ActionMark, phase: &PhaseSettings) {
        let montages = phase.use_montage_action_boundaries;
        let boundary = match mark {
            ActionMark::Start => Boundary::Start,
            ActionMark::End => Boundary::Cancel,
            ActionMark::MontageStart if montages => Boundary::Start,
            ActionMark::MontageSection
                if montages && phase.treat_montage_sections_as_separate_actions =>
            {
                Boundary::Start
            }
            ActionMark::MontageEnd if montages => Boundary::Cancel,
            ActionMark::MontageStart | ActionMark::MontageSection | ActionMark::MontageEnd => {
                Boundary::None
            }
            ActionMark::Rebase => Boundary::Rebase,
            ActionMark::Reset => Boundary::Reset,
        };
        self.pending.boundary = self.pending.boundary.max(boundary);
        if boundary >= Boundary::Cancel {
            self.in_window = self.pending.boundary == Boundary::Start;
        }
    }
}

impl Crowd {
    /// Sends one of `signals.custom_signal_names` for the next step. `magnitude` is 0 to 1, and
    /// `direction`, which may be zero, goes into the event. Below full detail it is not heard.
    pub fn send_signal(
        &mut self,
        id: CharacterId,
        name: &str,
        magnitude: f32,
        direction: [f32; 3],
    ) -> Result<()> {
        require!(
            direction.iter().all(|part| part.is_finite()),
            "a direction of {direction:?} is not finite"
        );
        let direction = narrow_vector(widen_vector(direction).normalize_or_zero());
        let heard = self.detail(id)? == Detail::Full;
        let sent = self.sent(id, name, magnitude)?;
        if heard && sent.onset.is_none_or(|(louder, _)| magnitude >= louder) {
            sent.onset = Some((magnitude, direction));
        }
        Ok(())
    }

    /// Holds one of `signals.custom_signal_names` at `magnitude`, until it is held at 0.
    pub fn hold_signal(&mut self, id: CharacterId, name: &str, magnitude: f32) -> Result<()> {
        let was = std::mem::replace(&mut self.sent(id, name, magnitude)?.level, magnitude);
        if was == 0.0 && magnitude > 0.0 {
            self.send_signal(id, name, magnitude, [0.0; 3])
        } else {
            Ok(())
        }
    }

    /// Says how many metres a character is above the ground: 0 on it, infinity for far above.
    /// `None` goes back to its feet.
    pub fn set_ground_distance(&mut self, id: CharacterId, metres: Option<f32>) -> Result<()> {
        self.set_ground_distances(&[id], &[metres])
    }

    /// [`Crowd::set_ground_distance`] for many.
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
            crowd.touch(id).map(|character| character.controls_mut().ground_distance = metres)
        })
    }

    /// Says that a character has run into something, which briefly silences its locomotion signals.
    pub fn report_collision(&mut self, id: CharacterId) -> Result<()> {
        self.touch(id).map(|character| character.pending.collided = true)
    }

    /// Marks a boundary for the next step's stage analysis.
    pub fn mark_action(&mut self, id: CharacterId, mark: ActionMark) -> Result<()> {
        self.touch_with_plan(id).map(|(character, plan)| character.mark(mark, &plan.config.phase))
    }

    /// Times a region from the caller's own curve, whose `value` is the stage's number plus its
    /// progress, at a `strength` of 0 to 1. `None` hands the region back.
    pub fn set_authored_stage(
        &mut self,
        id: CharacterId,
        region: &str,
        value: Option<f64>,
        strength: f32,
    ) -> Result<()> {
        let (index, regions) = (self.config().find_region(region)?, self.config().region.len());
        require!(
            self.plan.phases.is_some(),
            "stages need enable_region_motion_phase_signal, or authored timing"
        );
        require!((0.0..=1.0).contains(&strength), "a strength of {strength} is outside 0 to 1");
        if let Some(value) = value.filter(|&value| Stage::decode(value).is_none()) {
            return Err(Error::Argument(format!("a stage of {value} is outside 0 up to 6")));
        }
        let authored = &mut self.touch(id)?.controls_mut().authored;
        authored.resize(regions, None);
        authored[index] = value.map(|value| (value, strength));
        Ok(())
    }

    /// A region's stage and energies. Below full detail, it is at rest.
    pub fn phase(&self, id: CharacterId, region: &str) -> Result<Phase> {
        let region = self.config().find_region(region)?;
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
        let Some((state, lane)) = self.lane_of(id)? else { return Ok(phase) };
        let energies = &state.energies[region];
        phase.action_energy = energies.action.0[lane];
        phase.preparation_energy = energies.preparation.0[lane];
        phase.trend = energies.trend.0[lane];
        if let (Some(plan), Some(own)) = (&self.plan.phases, state.phases.get(region)) {
            phase.stage =
                Stage::decode(own.stage.0[lane].into()).map_or(Stage::StartingPose, |it| it.0);
            (phase.progress, phase.strength) = (own.progress.0[lane], own.strength.0[lane]);
            (phase.cycle, phase.authored) =
                (own.cycle.0[lane] as u32, own.was_authored.0[lane] > 0.0);
            let axis = action_axis(
                own.axis.lane(lane),
                self.plan.regions.frame,
                self.roster.get(id)?.root.rotation,
            );
            phase.action_axis = narrow_vector(axis.normalize_or_zero());
            let leads = |group: usize| state.leaders[group].0[lane] == region as f32;
            phase.dominant =
                phase.stage != Stage::StartingPose && plan.group_of(region).is_none_or(leads);
        }
        Ok(phase)
    }

    /// A module's response weight: the largest of its rules' and of [`Crowd::set_response`]'s.
    pub fn response(&self, id: CharacterId, module: &str) -> Result<f32> {
        let module = self.config().responsive_module(module)?;
        let controls = self.roster.get(id)?.controls.as_ref();
        let held =
            controls.and_then(|controls| controls.responses.get(module)).copied().unwrap_or(0.0);
        let Some((state, lane)) = self.lane_of(id)? else { return Ok(held) };
        let own =
            self.plan.rules.iter().zip(state.envelopes).filter(|(rule, _)| rule.module == module);
        Ok(own.map(|(_, envelope)| envelope.weight.0[lane]).fold(held, f32::max))
    }

    /// A character's block and lane, if a step has filled them.
    pub(super) fn lane_of(&self, id: CharacterId) -> Result<Option<(StateView<'_>, usize)>> {
        let (detail, seat) = self.roster.locate(id)?;
        let has_state = detail == Detail::Full && !self.roster.get(id)?.pending.seated;
        Ok(has_state.then(|| (self.plan.state.view(self.blocks.block(seat)), seat % LANES)))
    }

    fn sent(&mut self, id: CharacterId, name: &str, magnitude: f32) -> Result<&mut Sent> {
        require!((0.0..=1.0).contains(&magnitude), "a magnitude of {magnitude} is outside 0 to 1");
        let names = &self.config().signals.custom_signal_names;
        let (index, count) =
            (find_name("custom signal", name, names.iter().map(String::as_str))?, names.len());
        let signals = &mut self.touch(id)?.controls_mut().signals;
        signals.resize(count, Sent::default());
        Ok(&mut signals[index])
    }
}

/// An action axis of the analysed motion, in world axes.
pub(super) fn action_axis(axis: [f32; 3], frame: Frame, root: glam::DQuat) -> DVec3 {
    match frame {
        Frame::Model => root * widen_vector(axis),
        Frame::World => widen_vector(axis),
    }
}
