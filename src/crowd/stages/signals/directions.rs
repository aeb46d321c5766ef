//! Which way each detected signal points.

use afterswing_kernels::Vec3Column;
use glam::{DQuat, DVec3};

use super::Signals;
use crate::crowd::output::EventKind;
use crate::math::widen_vector;
use crate::settings::{DirectionMode, SignalSettings};

/// The direction of one of a whole character's signals, in world axes. It is not normalised.
pub(crate) fn actor_direction(
    kind: EventKind,
    lane: usize,
    rotation: DQuat,
    signals: &Signals,
    settings: &SignalSettings,
) -> DVec3 {
    let Some((state, last_step)) = signals.actor_state else { return DVec3::ZERO };
    let [drop_start, turn_start] = state.starts();
    let (mode, previous, is_planar) = match kind {
        EventKind::JumpStart => (settings.jump_start_direction_mode, last_step, false),
        EventKind::Falling => (settings.falling_direction_mode, last_step, false),
        EventKind::VerticalImpact => (settings.vertical_impact_direction_mode, last_step, false),
        EventKind::SpeedDrop => (settings.speed_drop_direction_mode, drop_start, true),
        EventKind::SpeedBurst => (settings.speed_burst_direction_mode, last_step, true),
        EventKind::DirectionChange => (settings.direction_change_direction_mode, turn_start, true),
        _ => (settings.acceleration_direction_mode, last_step, false),
    };
    let kept = if is_planar { DVec3::ONE.with_y(0.0) } else { DVec3::ONE };
    let [mut velocity, mut previous] =
        [&state.velocity, previous].map(|it| widen_vector(it.lane(lane)) * kept);
    // A burst fires in the step after its peak, by which a sudden one may have stopped.
    if kind == EventKind::SpeedBurst && velocity.length_squared() < previous.length_squared() {
        std::mem::swap(&mut velocity, &mut previous);
    }
    let up = rotation * DVec3::Y;
    match mode {
        DirectionMode::WorldUp => DVec3::Y,
        DirectionMode::WorldDown => DVec3::NEG_Y,
        DirectionMode::OwnerUp | DirectionMode::ComponentUp => up,
        DirectionMode::OwnerDown | DirectionMode::ComponentDown => -up,
        DirectionMode::Velocity => velocity,
        DirectionMode::OppositeVelocity => -velocity,
        DirectionMode::PreviousVelocity => previous,
        DirectionMode::OppositePreviousVelocity => -previous,
        DirectionMode::VelocityChange => velocity - previous,
        DirectionMode::OppositeVelocityChange => previous - velocity,
    }
}

/// The same for a region's: the measured vector, or for a direction change the change of velocity.
pub(crate) fn region_direction(
    kind: EventKind,
    region: usize,
    lane: usize,
    scale: f32,
    signals: &Signals,
) -> DVec3 {
    let motion = &signals.region_motions[region];
    let own = |vector: &Vec3Column| widen_vector(vector.lane(lane));
    match kind {
        EventKind::RegionSpeed => own(&motion.velocity),
        EventKind::RegionAcceleration => own(&motion.acceleration),
        EventKind::RegionAngularSpeed => own(&motion.angular_velocity),
        EventKind::RegionTipSpeed => own(&motion.tip_velocity),
        EventKind::RegionAngularAcceleration => own(&motion.angular_acceleration),
        _ => {
            own(&motion.velocity)
                - own(signals.region_states[region].turn_start()) * f64::from(scale)
        }
    }
}
