//! Seeded signals, stages and rules, with thresholds low enough for gentle motion to cross.

use afterswing::Skeleton;
use afterswing::settings::*;

use super::random::Random;

impl Random {
    pub(super) fn add_analysis(&mut self, config: &mut Config) {
        self.choose_signals(&mut config.signals);
        self.choose_stages(&mut config.phase);
        config.output.events_per_character = 40.0;
        for region in &mut config.region {
            region.action_group = self.pick(&["", "arms", "arms"]).to_owned();
        }
        for _ in 0..self.below(4) {
            let rule = self.rule(config);
            config.response.extend(rule);
        }
    }

    /// A config with the rules that `mocap` turns on, and with rules that push springs.
    pub fn human_config(&mut self, skeleton: &Skeleton) -> Config {
        let mut config = self.swinging_config(skeleton);
        config.phase.detect_strokes = true;
        config.phase.gesture_distance = self.within(0.02, 0.3);
        config.phase.gesture_time = self.within(0.1, 0.8);
        let signals = &mut config.signals;
        signals.enable_region_motion_phase_signal = true;
        signals.land_every_jump = true;
        signals.direction_change_settle_time = self.within(0.03, 0.3);
        let mut pushing = Vec::new();
        if signals.enable_motion_signals && signals.enable_jump_fall_landing_signals {
            pushing.push("Motion.VerticalImpact");
        }
        if !config.region.is_empty() {
            pushing.push("Motion.Region.Phase");
        }
        for (spring, signal) in config.spring.iter().zip(pushing.iter().rev()) {
            let mut rule = ResponseSettings::new(*signal, &spring.name);
            rule.push = self.within(-1.0, 1.0);
            config.response.push(rule);
        }
        config
    }

    fn choose_signals(&mut self, s: &mut SignalSettings) {
        for enabled in [
            &mut s.enable_motion_signals,
            &mut s.enable_jump_fall_landing_signals,
            &mut s.enable_speed_drop_signal,
            &mut s.enable_speed_burst_signal,
            &mut s.enable_direction_change_signal,
            &mut s.enable_acceleration_signal,
            &mut s.enable_region_speed_signal,
            &mut s.enable_region_acceleration_signal,
            &mut s.enable_region_direction_change_signal,
            &mut s.enable_region_angular_speed_signal,
            &mut s.enable_region_tip_speed_signal,
            &mut s.enable_region_angular_acceleration_signal,
            &mut s.enable_region_motion_phase_signal,
            &mut s.suppress_locomotion_signals_after_collision,
        ] {
            *enabled = self.chance(0.8);
        }
        s.linear_scale = self.pick(&[1.0, 1.0, 0.6]);
        s.actor_velocity_smoothing_rate = self.pick(&[0.0, 12.0]);
        for speed in [
            &mut s.min_jump_speed,
            &mut s.min_falling_speed,
            &mut s.min_vertical_impact_speed,
            &mut s.grounded_velocity_threshold,
            &mut s.min_planar_speed_drop,
            &mut s.min_direction_change_speed,
            &mut s.speed_drop_stop_speed,
            &mut s.speed_drop_rearm_speed_increase,
        ] {
            *speed = self.within(0.02, 0.3);
        }
        for seconds in [
            &mut s.jump_start_cooldown,
            &mut s.min_fall_time,
            &mut s.falling_debug_interval,
            &mut s.vertical_impact_velocity_memory,
            &mut s.speed_drop_settle_time,
            &mut s.speed_drop_cooldown,
            &mut s.acceleration_cooldown,
            &mut s.region_signal_debug_interval,
        ] {
            *seconds = self.pick(&[0.0, 0.1, 0.12, 0.33]);
        }
        s.ground_contact_height = self.within(0.0, 0.05);
        s.min_planar_speed_burst_acceleration = self.within(0.1, 1.0);
        s.min_actor_acceleration = self.within(1.0, 5.0);
        s.min_direction_change_angle_degrees = self.within(10.0, 40.0);
        s.direction_change_accumulation_window = self.within(0.1, 0.8);
        s.min_region_tip_speed = self.within(0.1, 1.5);
        s.max_region_speed = self.within(2.0, 12.0);
        s.region_signal_release_threshold_ratio = self.within(0.3, 1.0);
    }

    fn choose_stages(&mut self, p: &mut PhaseSettings) {
        p.action_energy = self.within(0.05, 0.3);
        p.entry_energy = p.action_energy * self.within(0.4, 0.9);
        p.settle_energy = p.entry_energy * self.within(0.4, 0.9);
        p.preparation_entry_energy = p.action_energy * self.within(0.5, 0.9);
        p.linear_preparation_weight = self.within(0.0, 0.8);
        p.angular_preparation_weight = self.within(0.0, 0.8);
        p.peak_drop_energy = self.within(0.01, 0.06);
        if self.chance(0.2) {
            p.activation_scope = ActivationScope::ActionWindow;
        }
        p.time_basis = self.pick(&[TimeBasis::ActionTempo, TimeBasis::FixedSeconds]);
        p.infer_opposite_action_axis_from_preparation = self.chance(0.5);
        p.detect_chained_actions_during_recovery = self.chance(0.5);
        p.action_commit_direction_dot_threshold = self.within(-0.8, 0.5);
        p.reversal_dot_threshold = self.within(-0.5, 0.5);
        p.direction_conflict_dot_threshold = self.within(-0.8, 0.5);
        p.maximum_anticipation_duration = self.within(0.05, 0.3);
        p.starting_pose_confirmation_time = self.within(0.0, 0.15);
        p.starting_pose_return_tolerance = self.pick(&[0.35, 0.8, 1.0]);
        p.dominance_margin = self.within(0.0, 0.2);
    }

    fn rule(&mut self, config: &Config) -> Option<ResponseSettings> {
        let chains = config.follow_through.iter().map(|it| (&it.name, it.driver_mode));
        let modules = chains.chain(config.spring.iter().map(|it| (&it.name, it.driver_mode)));
        let (module, driver) = self.pick(&Vec::from_iter(modules));
        let (s, regions) = (&config.signals, !config.region.is_empty());
        let flies = s.enable_motion_signals && s.enable_jump_fall_landing_signals;
        let (signal, enabled, lasts) = self.pick(&[
            ("Motion.VerticalImpact", flies, false),
            ("Motion.Falling", flies, true),
            ("Motion.Acceleration", s.enable_motion_signals && s.enable_acceleration_signal, false),
            ("Motion.Region.TipSpeed", regions && s.enable_region_tip_speed_signal, true),
            ("Motion.Region.Phase", regions && s.enable_region_motion_phase_signal, true),
            ("Motion.Region.Phase", regions && s.enable_region_motion_phase_signal, true),
        ]);
        let mut rule = ResponseSettings::new(signal, module);
        if lasts && self.chance(0.5) {
            rule.mode = ResponseMode::Sustained;
        }
        if regions && signal.contains("Region") && self.chance(0.5) {
            rule.region = config.region[self.below(config.region.len())].name.clone();
        }
        rule.strength = self.within(0.5, 3.0);
        [rule.delay, rule.attack, rule.hold, rule.release] =
            [(); 4].map(|()| self.pick(&[0.0, 0.043, 0.21]));
        (enabled && driver != DriverMode::MotionOnly).then_some(rule)
    }
}
