//! A spring's settings, as the kernel takes them.

use std::f64::consts::TAU;

use afterswing_kernels::spring::{Collider, Model, Oscillator, Pendulum, Tuning};
use glam::DVec3;

use super::joints::Joints;
use crate::crowd::planner::drive;
use crate::math::narrow_vector;
use crate::settings::{SimulationSettings, SpringModel, SpringSettings};

/// A curve cannot take a joint's frequency below this, in Hz: at 0 it would never come back.
const MIN_FREQUENCY: f64 = 0.05;
/// After a reset, an oscillator's steady forces come on over this many periods, so that they cause
/// no swing.
const EASE_IN_PERIODS: f64 = 2.0;
/// A pendulum's come on over this many seconds, since it may hang by gravity alone and have no period.
const EASE_IN_SECONDS: f64 = 0.3;

/// The settings at one joint of a chain.
struct Dynamics {
    /// The undamped frequency, in radians a second.
    omega: f64,
    /// The damping ratio.
    zeta: f64,
    /// Gravity and wind, in m/s².
    acceleration: DVec3,
    /// The acceleration against the joint's velocity, per second.
    drag: f64,
}

pub(super) fn of(
    simulation: &SimulationSettings,
    spring: &SpringSettings,
    joints: &Joints,
    colliders: Vec<Collider>,
) -> Tuning {
    let seconds = simulation.fixed_delta_seconds();
    let segments = joints.segments();
    let places = || (1..=segments).map(|joint| joint as f64 / segments as f64);
    let frequency =
        |place: f64| (spring.frequency_hz * spring.frequency_curve.at(place)).max(MIN_FREQUENCY);
    let acceleration = DVec3::from(spring.wind) - DVec3::Y * spring.gravity;
    let dynamics = places().map(|place| Dynamics {
        omega: TAU * frequency(place),
        zeta: spring.damping_ratio * spring.damping_curve.at(place),
        acceleration: acceleration * spring.force_curve.at(place),
        drag: spring.drag * spring.drag_curve.at(place),
    });
    let (model, ease_in) = match spring.model {
        SpringModel::Oscillator => {
            let slowest = places().map(frequency).fold(f64::INFINITY, f64::min);
            let oscillators = dynamics.map(|joint| oscillator(&joint, seconds)).collect();
            (Model::Oscillators(oscillators), seconds * slowest / EASE_IN_PERIODS)
        }
        SpringModel::Pendulum => {
            let segments = dynamics.map(|joint| pendulum(&joint, seconds)).collect();
            (Model::Pendulums { segments, centre: joints.centre }, seconds / EASE_IN_SECONDS)
        }
    };
    Tuning {
        rate: simulation.fixed_rate_hz as f32,
        model,
        radii: places().map(|it| (spring.radius * spring.radius_curve.at(it)) as f32).collect(),
        tip: joints.tip.map(narrow_vector),
        ease_in: ease_in as f32,
        inherit: spring.inherit_root_motion as f32,
        cone_cosine: libm::cos(spring.cone_angle_degrees.to_radians()) as f32,
        colliders,
        drive: drive(spring.driver_mode, simulation.master_effect_intensity, 1.0),
    }
}

/// The closed-form solution of `x'' + 2ζωx' + ω²x = 0` over one step.
fn oscillator(joint: &Dynamics, seconds: f64) -> Oscillator {
    let Dynamics { omega, zeta, .. } = *joint;
    let decay = zeta * omega;
    let beat = omega * (1.0 - zeta * zeta).abs().sqrt();
    let fade = |rate: f64| libm::exp(-rate * seconds);
    // The decaying cosine, and the decaying sine over its own frequency.
    let (even, odd) = if beat * seconds < 1e-6 {
        (fade(decay), fade(decay) * seconds)
    } else if zeta < 1.0 {
        let (sin, cos) = libm::sincos(beat * seconds);
        (fade(decay) * cos, fade(decay) * sin / beat)
    } else {
        let slow = fade(decay - beat);
        let fast = fade(decay + beat);
        ((slow + fast) / 2.0, (slow - fast) / (2.0 * beat))
    };
    let matrix = [[even + decay * odd, odd], [-omega * omega * odd, even - decay * odd]];
    Oscillator {
        matrix: matrix.map(|row| row.map(|it| it as f32)),
        compliance: (1.0 / (omega * omega)) as f32,
        acceleration: narrow_vector(joint.acceleration),
        drag: joint.drag as f32,
    }
}

/// One step of `x'' + drag·x' + 2ζωu' + ω²u = acceleration`, where `u` is the offset of `x`.
///
/// The derivatives are central differences, and the spring acts on the mean of the offsets one step
/// before and one step after. That is stable at any stiffness.
fn pendulum(joint: &Dynamics, seconds: f64) -> Pendulum {
    let drag = joint.drag * seconds;
    // Less inertia than this would let a strong drag reverse the travel.
    let inertia = (1.0 + drag / 2.0).max(drag);
    let phase = joint.omega * seconds;
    let spring = phase * phase / 2.0;
    let damping = joint.zeta * phase;
    Pendulum {
        retention: (1.0 - drag / inertia) as f32,
        pull: ((spring + damping) / inertia) as f32,
        recoil: ((spring - damping) / inertia) as f32,
        fall: narrow_vector(joint.acceleration * (seconds * seconds / inertia)),
    }
}
