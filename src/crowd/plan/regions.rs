//! Plans the measurement of regions.

use afterswing_kernels::Span;
use afterswing_kernels::energy::{Ranges, Weights};
use afterswing_kernels::smoothing::{Filters, Frame};

use super::{Builder, radians};
use crate::Result;
use crate::settings::{Config, InputSource, SignalSettings};

pub(in crate::crowd) struct RegionsPlan {
    /// Each region's base and tip, among the watched joints.
    pub ends: Vec<[usize; 2]>,
    /// The motion that energies come from.
    pub frame: Frame,
    pub filters: Filters,
    pub ranges: Ranges,
    pub weights: Weights,
}

impl Builder<'_> {
    pub(super) fn regions(&mut self) -> Result<RegionsPlan> {
        let config = self.config;
        let mut ends = Vec::new();
        for (index, region) in config.region.iter().enumerate() {
            let table = format!("region[{index}]");
            let base = self.joint(&table, "base_bone", &region.base_bone)?;
            let tip = self.joint(&table, "tip_bone", &region.tip_bone)?;
            ends.push([self.watch(base), self.watch(tip)]);
        }
        let (frame, motions) = match config.phase.input_source {
            InputSource::RootRelative => (Frame::Model, &mut self.state.model_motions),
            InputSource::FullMotion => (Frame::World, &mut self.state.world_motions),
        };
        *motions = ends.len();
        self.state.energies = ends.len();
        let (filters, ranges) = (filters(config), ranges(&self.signals));
        Ok(RegionsPlan { ends, frame, filters, ranges, weights: weights(config) })
    }
}

/// The share of a new sample that enters an average of that rate in one step.
pub(super) fn smoothing_share(config: &Config, rate: f64) -> f32 {
    SignalSettings::exponential_smoothing_alpha(rate, config.simulation.fixed_delta_seconds())
        as f32
}

fn filters(config: &Config) -> Filters {
    let (signals, share) = (&config.signals, |rate| smoothing_share(config, rate));
    Filters {
        rate: config.simulation.fixed_rate_hz as f32,
        velocity: share(signals.region_velocity_smoothing_rate),
        tip_velocity: share(signals.region_tip_velocity_smoothing_rate),
        angular_velocity: share(signals.region_angular_velocity_smoothing_rate),
        acceleration: share(signals.region_acceleration_smoothing_rate),
        angular_acceleration: share(signals.region_angular_acceleration_smoothing_rate),
    }
}

pub(super) fn ranges(signals: &SignalSettings) -> Ranges {
    let linear = |min: f64, max: f64| Span::new(min as f32, max as f32);
    let angular = |min: f64, max: f64| Span::new(radians(min), radians(max));
    Ranges {
        speed: linear(signals.min_region_speed, signals.max_region_speed),
        tip_speed: linear(signals.min_region_tip_speed, signals.max_region_tip_speed),
        acceleration: linear(signals.min_region_acceleration, signals.max_region_acceleration),
        angular_speed: angular(
            signals.min_region_angular_speed_degrees,
            signals.max_region_angular_speed_degrees,
        ),
        angular_acceleration: angular(
            signals.min_region_angular_acceleration_degrees,
            signals.max_region_angular_acceleration_degrees,
        ),
    }
}

fn weights(config: &Config) -> Weights {
    let phase = &config.phase;
    let quickest = phase.trend_smoothing_rate * (1.0 + phase.adaptive_trend_response);
    Weights {
        rate: config.simulation.fixed_rate_hz as f32,
        angular_action: phase.angular_action_weight as f32,
        linear_preparation: phase.linear_preparation_weight as f32,
        angular_preparation: phase.angular_preparation_weight as f32,
        calm_trend: smoothing_share(config, phase.trend_smoothing_rate),
        decisive_trend: smoothing_share(config, quickest),
    }
}
