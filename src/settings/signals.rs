//! `[signals]`: the ranges and filters of the motion measurements.

use super::schema::{LARGE, ordered, sanitized, settings};
use crate::Result;

settings! {
    /// The ranges and filters of motion measurements. Linear ranges grow with a character's scale.
    pub struct SignalSettings {
        /// The base speed at which a region's magnitude starts, in m/s.
        min_region_speed: f64 = 1.0, 0.0..=LARGE;
        /// The base speed at which it reaches 1.
        max_region_speed: f64 = 12.0, 0.01..=LARGE;
        /// The base acceleration at which a region's magnitude starts, in m/s².
        min_region_acceleration: f64 = 5.0, 0.0..=LARGE;
        /// The base acceleration at which it reaches 1.
        max_region_acceleration: f64 = 80.0, 0.01..=LARGE;
        /// The angular speed at which a region's magnitude starts, in degrees a second.
        min_region_angular_speed_degrees: f64 = 90.0, 0.0..=LARGE;
        /// The angular speed at which it reaches 1.
        max_region_angular_speed_degrees: f64 = 1440.0, 1.0..=LARGE;
        /// The tip speed at which a region's magnitude starts, in m/s.
        min_region_tip_speed: f64 = 1.5, 0.0..=LARGE;
        /// The tip speed at which it reaches 1.
        max_region_tip_speed: f64 = 18.0, 0.01..=LARGE;
        /// The angular acceleration at which a region's magnitude starts, in degrees/s².
        min_region_angular_acceleration_degrees: f64 = 720.0, 0.0..=LARGE;
        /// The angular acceleration at which it reaches 1.
        max_region_angular_acceleration_degrees: f64 = 20000.0, 1.0..=LARGE;
        /// How fast a region's smoothed velocity follows, per second. 0 means no smoothing.
        region_velocity_smoothing_rate: f64 = 18.0, 0.0..=LARGE;
        /// The same for its acceleration.
        region_acceleration_smoothing_rate: f64 = 12.0, 0.0..=LARGE;
        /// The same for its angular velocity.
        region_angular_velocity_smoothing_rate: f64 = 18.0, 0.0..=LARGE;
        /// The same for its tip velocity and its extension.
        region_tip_velocity_smoothing_rate: f64 = 18.0, 0.0..=LARGE;
        /// The same for its angular acceleration.
        region_angular_acceleration_smoothing_rate: f64 = 12.0, 0.0..=LARGE;
    }
}

impl SignalSettings {
    /// The share of a new sample that enters an average of that `rate` over `seconds`.
    /// It is 0 for a step of no length, and 1 for a rate that is not positive.
    pub fn exponential_smoothing_alpha(rate: f64, seconds: f64) -> f64 {
        match (sanitized(seconds, 0.0, 0.0, f64::MAX), sanitized(rate, 0.0, 0.0, f64::MAX)) {
            (0.0, _) => 0.0,
            (_, 0.0) => 1.0,
            (seconds, rate) => -libm::expm1(-rate * seconds),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        ordered!(
            "signals",
            self,
            min_region_speed <= max_region_speed,
            min_region_acceleration <= max_region_acceleration,
            min_region_angular_speed_degrees <= max_region_angular_speed_degrees,
            min_region_tip_speed <= max_region_tip_speed,
            min_region_angular_acceleration_degrees <= max_region_angular_acceleration_degrees,
        );
        Ok(())
    }
}
