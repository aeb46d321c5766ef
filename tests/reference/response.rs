//! Response rules.

use afterswing::settings::{InputSource, RegionSettings, ResponseMode, ResponseSettings};
use glam::Vec3;

use super::{Character, Model};

pub struct Rule {
    settings: ResponseSettings,
    module: usize,
    /// The kind of signal, or `None` for the stages.
    kind: Option<usize>,
    region: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Envelope {
    weight: f32,
    /// A pulse's starting weight, its top, and its steps so far.
    pulse: (f32, f32, u32),
    pace: Option<f32>,
    heard_steps: u32,
    unwanted_steps: u32,
}

impl Rule {
    pub fn new(model: &Model, settings: &ResponseSettings) -> Self {
        let (config, s) = (&model.config, &model.signals);
        let chains = config.follow_through.iter().map(|chain| &chain.name);
        let mut modules = chains.chain(config.spring.iter().map(|spring| &spring.name));
        let names = [
            &s.jump_start_signal_name,
            &s.falling_signal_name,
            &s.vertical_impact_signal_name,
            &s.speed_drop_signal_name,
            &s.speed_burst_signal_name,
            &s.direction_change_signal_name,
            &s.acceleration_signal_name,
            &s.region_speed_signal_name,
            &s.region_acceleration_signal_name,
            &s.region_angular_speed_signal_name,
            &s.region_tip_speed_signal_name,
            &s.region_angular_acceleration_signal_name,
            &s.region_direction_change_signal_name,
        ];
        let is_own = |it: &RegionSettings| !it.name.is_empty() && it.name == settings.region;
        Self {
            module: modules.position(|name| *name == settings.module).unwrap(),
            kind: names.iter().position(|name| **name == settings.signal),
            region: config.region.iter().position(is_own),
            settings: settings.clone(),
        }
    }

    /// The loudest stage's magnitude, and its pace.
    fn stage(&self, model: &Model, character: &Character) -> (f32, Option<f32>) {
        let s = &self.settings;
        let coverage = [
            0.0,
            s.anticipation_weight,
            s.action_weight,
            s.overshoot_weight,
            s.recoil_weight,
            s.settle_weight,
        ];
        let mut loudest = (0.0, None);
        for (region, phase) in character.phases.iter().enumerate() {
            let magnitude = coverage[phase.stage as usize] as f32 * phase.strength;
            if self.hears(model, character, region) && magnitude > loudest.0 {
                loudest = (magnitude, Some(phase.pace));
            }
        }
        loudest
    }

    /// The velocity that the rule gives its spring's tip. The model knows the directions of an
    /// impact and of an action.
    fn push(&self, model: &Model, character: &Character) -> Vec3 {
        const IMPACT: usize = 2;
        const ACTION: usize = 15;
        let turn = character.now.root.turn();
        let mut push = Vec3::ZERO;
        for heard in &character.heard {
            let direction = match (self.kind, heard.kind, heard.region) {
                (Some(IMPACT), IMPACT, _) => turn * Vec3::Y,
                (None, ACTION, Some(region)) if self.hears(model, character, region) => {
                    let axis = character.phases[region].axis.normalize_or_zero();
                    let is_in_world = model.config.phase.input_source == InputSource::FullMotion;
                    if is_in_world { axis } else { turn * axis }
                }
                _ => continue,
            };
            push += direction * heard.magnitude;
        }
        push * self.settings.push as f32 * character.scale
    }

    /// Whether a rule on the stages listens to a region now.
    fn hears(&self, model: &Model, character: &Character, region: usize) -> bool {
        let group = model.groups.iter().position(|members| members.contains(&region));
        self.region.is_none_or(|own| own == region)
            && group.is_none_or(|group| character.leaders[group] == Some(region))
    }

    fn update(&self, model: &Model, character: &Character, envelope: &mut Envelope) {
        let s = &self.settings;
        let steps = |seconds: f64| (seconds * model.config.simulation.fixed_rate_hz) as f32;
        let [delay, attack, hold, release] = [s.delay, s.attack, s.hold, s.release].map(steps);
        let signals = character.heard.iter().filter(|heard| {
            Some(heard.kind) == self.kind && (self.region.is_none() || heard.region == self.region)
        });
        let is_level = matches!(self.kind, Some(1 | 7..=11));
        let follows =
            s.mode == ResponseMode::Sustained || (s.mode == ResponseMode::Automatic && is_level);
        if self.kind.is_some() && !follows {
            let onsets = signals.filter(|heard| heard.began).map(|heard| heard.magnitude);
            if let Some(magnitude) = onsets.reduce(f32::max) {
                envelope.pulse = (envelope.weight, magnitude * s.strength as f32, 0);
            }
            envelope.pulse.2 += 1;
            let (from, top, age) = envelope.pulse;
            let ramp = |start: f32, length: f32| match age as f32 - start {
                ..=0.0 => 0.0,
                past => (past / length).min(1.0),
            };
            let fallen = ramp(delay + (attack + hold).max(1.0), release);
            envelope.weight = (from + (top - from) * ramp(delay, attack)) * (1.0 - fallen);
            return;
        }
        let (magnitude, pace) = match self.kind {
            Some(_) => (signals.map(|heard| heard.magnitude).fold(0.0, f32::max), None),
            None => self.stage(model, character),
        };
        envelope.pace = pace.or(envelope.pace);
        let pace = envelope.pace.unwrap_or(1.0);
        envelope.heard_steps = if magnitude > 0.0 { envelope.heard_steps + 1 } else { 0 };
        let due = envelope.heard_steps as f32 > pace * delay;
        let target = if due { magnitude * s.strength as f32 } else { 0.0 };
        if target >= envelope.weight {
            envelope.unwanted_steps = 0;
            envelope.weight = target.min(envelope.weight + 1.0 / (pace * attack));
        } else {
            envelope.unwanted_steps += 1;
            if envelope.unwanted_steps as f32 > pace * hold {
                envelope.weight = target.max(envelope.weight - 1.0 / (pace * release));
            }
        }
    }
}

pub fn respond(model: &Model, character: &mut Character) {
    character.weights.copy_from_slice(&character.responses);
    character.pushes.fill(Vec3::ZERO);
    for (index, rule) in model.rules.iter().enumerate() {
        let mut envelope = std::mem::take(&mut character.envelopes[index]);
        if character.outcome.reset {
            envelope = Envelope::default();
        }
        rule.update(model, character, &mut envelope);
        character.weights[rule.module] = character.weights[rule.module].max(envelope.weight);
        character.envelopes[index] = envelope;
        let push = rule.push(model, character);
        character.pushes[rule.module] += push;
    }
}
