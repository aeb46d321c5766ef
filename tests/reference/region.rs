//! A region's smoothed motion and its energies.

use afterswing::settings::InputSource;
use glam::Vec3;

use super::{Character, Model, Sample, magnitude, smoothing, turn_vector};

#[derive(Clone, Copy, Default)]
pub struct Motion {
    pub velocity: Vec3,
    pub tip_velocity: Vec3,
    pub spin: Vec3,
    pub acceleration: Vec3,
    pub spin_up: Vec3,
    pub extension: f32,
}

#[derive(Clone, Default)]
pub struct Region {
    /// The motion that is analysed, once there is a sample of it.
    pub motion: Option<Motion>,
    pub action: f32,
    pub preparation: f32,
    pub trend: f32,
    /// Whether this step's sample went into earlier ones, and whether it was the first.
    pub continues: bool,
    pub seeded: bool,
    primed: bool,
}

fn differentiate(
    model: &Model,
    [now, before]: [&Sample; 2],
    [base, tip]: [usize; 2],
    in_world: bool,
) -> Motion {
    let velocity = |joint: usize| {
        let (is, was) = (now.pose[joint].position, before.pose[joint].position);
        let step = if in_world {
            (now.root.to_world(is) - before.root.to_world(was)).as_vec3()
        } else {
            is - was
        };
        step / model.seconds
    };
    let facing = |at: &Sample| {
        if in_world { at.root.turn() * at.pose[base].rotation } else { at.pose[base].rotation }
    };
    let reach = |at: &Sample| at.pose[tip].position.distance(at.pose[base].position);
    Motion {
        velocity: velocity(base),
        tip_velocity: velocity(tip),
        spin: turn_vector(facing(now) * facing(before).inverse()) / model.seconds,
        extension: (reach(now) - reach(before)) / model.seconds,
        ..Motion::default()
    }
}

/// The averages after one more step. The first sample is taken whole.
pub fn follow(
    model: &Model,
    old: Option<Motion>,
    samples: [&Sample; 2],
    ends: [usize; 2],
    in_world: bool,
) -> Motion {
    let raw = differentiate(model, samples, ends, in_world);
    let Some(old) = old else { return raw };
    let (signals, seconds) = (&model.signals, model.seconds);
    let follow = |old: Vec3, new: Vec3, rate: f64| old.lerp(new, smoothing(rate, seconds));
    let velocity = follow(old.velocity, raw.velocity, signals.region_velocity_smoothing_rate);
    let spin = follow(old.spin, raw.spin, signals.region_angular_velocity_smoothing_rate);
    let tip_rate = signals.region_tip_velocity_smoothing_rate;
    Motion {
        velocity,
        spin,
        tip_velocity: follow(old.tip_velocity, raw.tip_velocity, tip_rate),
        extension: old.extension + (raw.extension - old.extension) * smoothing(tip_rate, seconds),
        acceleration: follow(
            old.acceleration,
            (velocity - old.velocity) / seconds,
            signals.region_acceleration_smoothing_rate,
        ),
        spin_up: follow(
            old.spin_up,
            (spin - old.spin) / seconds,
            signals.region_angular_acceleration_smoothing_rate,
        ),
    }
}

/// Action and preparation energy.
fn energies(model: &Model, motion: Motion, scale: f32) -> (f32, f32) {
    let (s, phase) = (&model.signals, &model.config.phase);
    let speed = |value: f32| magnitude(value / scale, s.min_region_speed, s.max_region_speed);
    let tip = magnitude(
        motion.tip_velocity.length() / scale,
        s.min_region_tip_speed,
        s.max_region_tip_speed,
    );
    let spin = magnitude(
        motion.spin.length().to_degrees(),
        s.min_region_angular_speed_degrees,
        s.max_region_angular_speed_degrees,
    );
    let push = magnitude(
        motion.acceleration.length() / scale,
        s.min_region_acceleration,
        s.max_region_acceleration,
    );
    let spin_up = magnitude(
        motion.spin_up.length().to_degrees(),
        s.min_region_angular_acceleration_degrees,
        s.max_region_angular_acceleration_degrees,
    );
    let action = speed(motion.velocity.length()).max(tip).max(speed(motion.extension.abs()));
    let action = action.max(spin * phase.angular_action_weight as f32);
    let preparation = (push * phase.linear_preparation_weight as f32)
        .max(spin_up * phase.angular_preparation_weight as f32);
    (action.min(1.0), preparation.min(1.0))
}

pub fn measure(model: &Model, character: &mut Character, rebase: bool) {
    let (outcome, phase) = (character.outcome, &model.config.phase);
    let samples = [&character.now, &character.before];
    for (region, &ends) in character.regions.iter_mut().zip(&model.regions) {
        if outcome.reset {
            *region = Region::default();
            continue;
        }
        let takes = !outcome.suppressed && !rebase;
        let continues = takes && region.primed;
        (region.continues, region.seeded) = (continues, takes && !region.primed);
        if takes {
            let in_world = phase.input_source == InputSource::FullMotion;
            let old = region.motion.filter(|_| continues);
            region.motion = Some(follow(model, old, samples, ends, in_world));
        }
        region.primed = !rebase && (takes || region.primed);
        let (action, preparation) =
            energies(model, region.motion.unwrap_or_default(), character.scale);
        let change = if continues { (action - region.action) / model.seconds } else { 0.0 };
        let calm = smoothing(phase.trend_smoothing_rate, model.seconds);
        let quick = smoothing(
            phase.trend_smoothing_rate * (1.0 + phase.adaptive_trend_response),
            model.seconds,
        );
        region.trend +=
            (change - region.trend) * (calm + (quick - calm) * (change.abs() / 4.0).min(1.0));
        (region.action, region.preparation) = (action, preparation);
    }
}
