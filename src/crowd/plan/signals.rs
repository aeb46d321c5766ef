//! Plans the signals of characters and regions.

use afterswing_kernels::Span;
use afterswing_kernels::signals::{
    ActorLimits, BurstLimits, DropLimits, FlightLimits, PulseLimits, RegionLimits, TurnLimits,
};

use super::regions::{ranges, smoothing_share};
use super::{Builder, radians};
use crate::settings::SignalSettings;

impl Builder<'_> {
    /// The whole steps that cover `seconds`.
    pub(super) fn steps(&self, seconds: f64) -> f32 {
        (seconds * self.config.simulation.fixed_rate_hz - 1e-6).ceil().max(0.0) as f32
    }

    fn pulse(&self, min: f64, max: f64, cooldown: f64) -> PulseLimits {
        PulseLimits { span: Span::new(min as f32, max as f32), cooldown: self.steps(cooldown) }
    }

    fn turn(
        &self,
        [min, max]: [f64; 2],
        cooldown: f64,
        min_speed: f64,
        retention: f64,
    ) -> TurnLimits {
        TurnLimits {
            angle: PulseLimits {
                span: Span::new(radians(min), radians(max)),
                cooldown: self.steps(cooldown),
            },
            min_speed: min_speed as f32,
            retention: retention as f32,
            spacing: self.steps(self.signals.direction_change_accumulation_window / 4.0),
        }
    }

    pub(super) fn actor(&mut self) -> Option<ActorLimits> {
        let s = &self.signals;
        let [flight, _, _, drop, burst, turn, acceleration] = s.actor_signals().map(|(_, on)| on);
        if !(flight || drop || burst || turn || acceleration) {
            return None;
        }
        self.state.actor = 1;
        let silence = self.steps(s.locomotion_collision_suppression_window);
        Some(ActorLimits {
            rate: self.config.simulation.fixed_rate_hz as f32,
            pelvis: self.rig.pelvis(),
            feet: self.rig.feet().to_vec(),
            smoothing: smoothing_share(self.config, s.actor_velocity_smoothing_rate),
            collision_steps: if s.suppress_locomotion_signals_after_collision {
                silence
            } else {
                0.0
            },
            flight: flight.then(|| self.flight(s)),
            drop: drop.then(|| self.drop(s)),
            burst: burst.then(|| self.burst(s)),
            turn: turn.then(|| {
                let angles =
                    [s.min_direction_change_angle_degrees, s.max_direction_change_angle_degrees];
                let retention = s.min_direction_change_speed_retention_ratio;
                self.turn(
                    angles,
                    s.direction_change_cooldown,
                    s.min_direction_change_speed,
                    retention,
                )
            }),
            acceleration: acceleration.then(|| {
                self.pulse(
                    s.min_actor_acceleration,
                    s.max_actor_acceleration,
                    s.acceleration_cooldown,
                )
            }),
        })
    }

    fn flight(&self, s: &SignalSettings) -> FlightLimits {
        FlightLimits {
            contact_height: s.ground_contact_height as f32,
            probe_distance: s.ground_probe_distance as f32,
            grounded_speed: s.grounded_velocity_threshold as f32,
            jump: self.pulse(s.min_jump_speed, s.max_jump_speed, s.jump_start_cooldown),
            falling: Span::new(s.min_falling_speed as f32, s.max_falling_speed as f32),
            min_falling_magnitude: s.min_falling_magnitude as f32,
            falling_interval: self.steps(s.falling_debug_interval),
            min_air_steps: self.steps(s.min_fall_time),
            impact: self.pulse(
                s.min_vertical_impact_speed,
                s.max_vertical_impact_speed,
                s.vertical_impact_cooldown,
            ),
            // The step of the landing has already lost its speed.
            impact_memory: self.steps(s.vertical_impact_velocity_memory).max(1.0),
        }
    }

    fn drop(&self, s: &SignalSettings) -> DropLimits {
        DropLimits {
            loss: self.pulse(
                s.min_planar_speed_drop,
                s.max_planar_speed_drop,
                s.speed_drop_cooldown,
            ),
            window: self.steps(s.speed_drop_accumulation_window),
            settle_steps: self.steps(s.speed_drop_settle_time).max(1.0),
            stop_speed: s.speed_drop_stop_speed as f32,
            recovery: s.speed_drop_recovery_threshold as f32,
            rearm: s.speed_drop_rearm_speed_increase as f32,
        }
    }

    fn burst(&self, s: &SignalSettings) -> BurstLimits {
        let min = s.min_planar_speed_burst_acceleration;
        BurstLimits {
            gain: self.pulse(min, s.max_planar_speed_burst_acceleration, s.speed_burst_cooldown),
            smoothing: smoothing_share(self.config, s.speed_burst_smoothing_rate),
            release: (min * s.speed_burst_release_threshold_ratio) as f32,
        }
    }

    pub(super) fn region_signals(&mut self) -> Option<RegionLimits> {
        let (s, regions) = (&self.signals, self.config.region.len());
        let on = s.region_signals().map(|(_, on)| on);
        if regions == 0 || !on.contains(&true) {
            return None;
        }
        (self.state.signal_motions, self.state.region_signals) = (regions, regions);
        let all = ranges(s);
        let spans = [
            all.speed,
            all.acceleration,
            all.angular_speed,
            all.tip_speed,
            all.angular_acceleration,
        ];
        let angles = [
            s.min_region_direction_change_angle_degrees,
            s.max_region_direction_change_angle_degrees,
        ];
        Some(RegionLimits {
            levels: std::array::from_fn(|index| on[index].then_some(spans[index])),
            turn: on[5].then(|| {
                self.turn(angles, s.region_direction_change_cooldown, s.min_region_speed, 0.0)
            }),
            release: s.region_signal_release_threshold(1.0) as f32,
            interval: self.steps(s.region_signal_debug_interval),
        })
    }
}
