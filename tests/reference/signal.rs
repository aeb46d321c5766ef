//! What signals have in common, and those of a region.

use glam::Vec3;

use super::region::{Motion, follow};
use super::{Character, Model, arc, magnitude};

/// A signal or a stage in one step. `kind` indexes the schema's kinds of event.
#[derive(Clone, Copy, Debug)]
pub struct Heard {
    pub kind: usize,
    pub region: Option<usize>,
    pub magnitude: f32,
    pub began: bool,
    /// Whether it is an event.
    pub reported: bool,
}

impl Heard {
    pub fn pulse(kind: usize, magnitude: f32) -> Self {
        Self { kind, region: None, magnitude, began: true, reported: true }
    }

    pub fn in_region(self, region: usize) -> Self {
        Self { region: Some(region), ..self }
    }
}

#[derive(Clone, Default)]
pub struct Cooldown(u32);

impl Cooldown {
    pub fn admits(&mut self, wanted: bool, steps: u32) -> bool {
        self.0 = self.0.saturating_sub(1);
        let fires = wanted && self.0 == 0;
        if fires {
            self.0 = steps;
        }
        fires
    }
}

/// While the signal lasts: the steps since it was last reported.
#[derive(Clone, Default)]
pub struct Lasting(Option<u32>);

impl Lasting {
    pub fn update(
        &mut self,
        kind: usize,
        magnitude: Option<f32>,
        interval: u32,
        first: bool,
    ) -> Option<Heard> {
        let (was, magnitude) = (self.0.take(), magnitude?);
        let began = was.is_none() && !first;
        let reported = began || was.is_some_and(|steps| steps + 1 >= interval);
        self.0 = Some(was.filter(|_| !reported).map_or(0, |steps| steps + 1));
        Some(Heard { kind, region: None, magnitude, began, reported })
    }
}

pub struct TurnRule {
    pub degrees: [f64; 2],
    pub min_speed: f64,
    pub retention: f64,
    pub cooldown: f64,
    /// The seconds without widening that end a turn which is followed, or 0.
    pub settle: f64,
}

#[derive(Clone, Default)]
pub struct Turn {
    /// Newest first.
    past: [Vec3; 4],
    since_sample: u32,
    widest: Option<f32>,
    since_widening: u32,
    cooldown: Cooldown,
}

impl Turn {
    pub fn starting_at(velocity: Vec3) -> Self {
        Self { past: [velocity; 4], ..Self::default() }
    }

    /// The magnitude of a turn that has just stopped widening.
    pub fn update(&mut self, model: &Model, rule: &TurnRule, velocity: Vec3) -> Option<f32> {
        let ([min, max], speed) = (rule.degrees, velocity.length());
        let counts = |past: &&Vec3| {
            speed.min(past.length()) > rule.min_speed as f32
                && speed >= past.length() * rule.retention as f32
        };
        let angle_to = |&past: &Vec3| match arc(past, velocity).length() {
            0.0 if past.dot(velocity) < 0.0 => std::f32::consts::PI,
            angle => angle,
        };
        let angle = self.past.iter().filter(counts).map(angle_to).fold(0.0, f32::max);
        let is_followed = rule.settle > 0.0;
        let growth = if is_followed { (20.0 * rule.settle).to_radians() as f32 } else { 1e-3 };
        let spacing = model.steps(model.signals.direction_change_accumulation_window / 4.0);
        let is_too_slow = !self.past.iter().any(|past| counts(&past));
        let patience =
            if is_followed && is_too_slow { 4 * spacing } else { model.steps(rule.settle) };
        let mut ended = None;
        self.since_widening += 1;
        if angle.to_degrees() >= min as f32 && angle > self.widest.unwrap_or(0.0) + growth {
            (self.widest, self.since_widening) = (Some(angle), 0);
        } else if self.since_widening >= patience {
            ended = self.widest.take().map(|it| if is_followed { it.max(angle) } else { it });
        }

        self.since_sample += 1;
        if ended.is_some() {
            (self.past, self.since_sample) = ([velocity; 4], 0);
        } else if self.since_sample >= spacing && !(is_followed && self.widest.is_some()) {
            self.past.rotate_right(1);
            (self.past[0], self.since_sample) = (velocity, 0);
        }
        let admitted = self.cooldown.admits(ended.is_some(), model.steps(rule.cooldown));
        ended.filter(|_| admitted).map(|angle| magnitude(angle.to_degrees(), min, max))
    }
}

#[derive(Clone, Default)]
pub struct RegionSignals {
    motion: Option<Motion>,
    levels: [Lasting; 5],
    turn: Turn,
}

pub fn detect(model: &Model, character: &mut Character) {
    let Character { now, before, outcome, scale, region_signals, heard, .. } = character;
    let s = &model.signals;
    let enabled = [
        s.enable_region_speed_signal,
        s.enable_region_acceleration_signal,
        s.enable_region_angular_speed_signal,
        s.enable_region_tip_speed_signal,
        s.enable_region_angular_acceleration_signal,
        s.enable_region_direction_change_signal,
    ];
    if !s.enable_region_motion_signals || !enabled.contains(&true) {
        return;
    }
    for (region, (state, &ends)) in region_signals.iter_mut().zip(&model.regions).enumerate() {
        let first = state.motion.is_none();
        if outcome.reset {
            *state = RegionSignals::default();
        } else if !outcome.suppressed {
            state.motion = Some(follow(model, state.motion, [now, before], ends, true));
        }
        let Some(motion) = state.motion else { continue };
        let levels = [
            (motion.velocity / *scale, s.min_region_speed, s.max_region_speed),
            (motion.acceleration / *scale, s.min_region_acceleration, s.max_region_acceleration),
            (
                motion.spin.map(f32::to_degrees),
                s.min_region_angular_speed_degrees,
                s.max_region_angular_speed_degrees,
            ),
            (motion.tip_velocity / *scale, s.min_region_tip_speed, s.max_region_tip_speed),
            (
                motion.spin_up.map(f32::to_degrees),
                s.min_region_angular_acceleration_degrees,
                s.max_region_angular_acceleration_degrees,
            ),
        ];
        for (index, (vector, min, max)) in levels.into_iter().enumerate() {
            let level = &mut state.levels[index];
            let ratio = level.0.map_or(1.0, |_| s.region_signal_release_threshold_ratio);
            let active = enabled[index] && vector.length() > (min * ratio) as f32;
            let size = active.then(|| magnitude(vector.length(), min, max));
            let interval = model.steps(s.region_signal_debug_interval);
            let signal = level.update(7 + index, size, interval, first);
            heard.extend(signal.map(|signal| signal.in_region(region)));
        }
        if first {
            state.turn = Turn::starting_at(levels[0].0);
        } else if enabled[5] {
            let rule = TurnRule {
                degrees: [
                    s.min_region_direction_change_angle_degrees,
                    s.max_region_direction_change_angle_degrees,
                ],
                min_speed: s.min_region_speed,
                retention: 0.0,
                cooldown: s.region_direction_change_cooldown,
                settle: 0.0,
            };
            let size = state.turn.update(model, &rule, levels[0].0);
            heard.extend(size.map(|size| Heard::pulse(12, size).in_region(region)));
        }
    }
}
