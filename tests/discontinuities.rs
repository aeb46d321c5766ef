//! Teleports, cuts, gaps and prediction errors are found at their thresholds, and cause no whip.

use crate::support::*;
use afterswing::settings::{Config, DiscontinuityMetrics, RegionSettings, SimulationSettings};
use afterswing::{Crowd, Flags, Play, Root, Spawn, Teleport, scene};
use glam::Vec3;

const CALM: Flags = Flags::ALIVE;

/// A strand of radius 1 m that is watched at its middle. The pose distance is 0.75 m.
fn watched(scale: f32, change: fn(&mut SimulationSettings)) -> Puppet {
    let mut config = Config::default();
    config.region.push(RegionSettings::new("j1", "j1"));
    change(&mut config.simulation);
    let mut puppet = Puppet::scaled(&strand(2, [0.0, 1.0, 0.0]), &config, scale);
    puppet.step();
    puppet
}

fn after_moving(metres: f32, scale: f32, change: fn(&mut SimulationSettings)) -> Flags {
    let mut puppet = watched(scale, change);
    puppet.local[1].position[0] += metres / scale;
    puppet.step()
}

fn after_turning(degrees: f32, change: fn(&mut SimulationSettings)) -> Flags {
    let mut puppet = watched(1.0, change);
    puppet.local[1].rotation = about(Vec3::Y, degrees);
    puppet.step()
}

#[test]
fn each_level_of_a_joint_s_jump_has_its_outcome() {
    let (suppressed, reset) = (CALM | Flags::DERIVATIVES_SUPPRESSED, CALM | Flags::HISTORY_RESET);
    let levels = [CALM, suppressed, suppressed, reset, reset, reset | Flags::POSE_CUT];
    assert_eq!(
        [0.18, 0.19, 0.37, 0.38, 0.74, 0.76].map(|it| after_moving(it, 1.0, |_| ())),
        levels
    );
    assert_eq!(
        [0.37, 0.38, 0.74, 0.76, 1.49, 1.51].map(|it| after_moving(it, 2.0, |_| ())),
        levels
    );
    assert_eq!(
        [0.12, 0.13, 0.24, 0.26, 0.49, 0.51].map(|it| after_moving(it, 0.1, |_| ())),
        levels
    );
    assert_eq!([37.0, 38.0, 74.0, 76.0, 149.0, 151.0].map(|it| after_turning(it, |_| ())), levels);

    assert_eq!(after_moving(0.37, 1.0, |it| it.pose_distance_threshold_ratio = 1.5), CALM);
    assert_eq!(after_moving(0.37, 1.0, |it| it.minimum_pose_distance_threshold = 1.5), CALM);
    assert_eq!(
        after_moving(0.37, 1.0, |it| it.source_motion_prediction_threshold_scale = 0.5),
        CALM
    );
    assert_eq!(
        after_moving(0.7, 1.0, |it| it.dynamic_history_cut_threshold_scale = 1.0),
        suppressed
    );
    assert_eq!(
        after_turning(31.0, |it| it.pose_rotation_threshold = 30.0),
        reset | Flags::POSE_CUT
    );
}

#[test]
fn with_resets_off_jumps_are_only_reported() {
    let off: fn(&mut SimulationSettings) = |it| it.reset_on_discontinuity = false;
    assert_eq!(
        [0.3, 0.5, 0.9].map(|it| after_moving(it, 1.0, off)),
        [CALM, CALM, CALM | Flags::POSE_CUT]
    );
    assert_eq!(watched(1.0, off).walk([9.0, 0.0, 0.0], 1), CALM | Flags::TELEPORTED);
}

#[test]
fn a_root_teleports_beyond_its_distance_or_angle() {
    let teleports = |metres: f64, degrees: f64, change| {
        let mut puppet = watched(1.0, change);
        puppet.root = Root::new([metres, 0.0, 0.0], degrees);
        puppet.step().contains(Flags::TELEPORTED | Flags::HISTORY_RESET)
    };
    assert!(
        !teleports(2.99, 149.0, |_| ())
            && teleports(3.01, 0.0, |_| ())
            && teleports(0.0, 151.0, |_| ())
    );
    assert!(teleports(0.11, 0.0, |it| it.component_teleport_distance_threshold = 0.1));
    assert!(teleports(0.0, 11.0, |it| it.component_teleport_rotation_threshold = 10.0));
}

#[test]
fn steady_speed_and_a_dead_stop_are_continuous_however_fast() {
    let mut puppet = watched(1.0, |_| ());
    assert!(puppet.walk([2.0, 0.0, 0.0], 1).contains(Flags::HISTORY_RESET));
    (0..5).for_each(|_| assert_eq!(puppet.walk([2.0, 0.0, 0.0], 1), CALM));
    assert_eq!(puppet.step(), CALM);
}

#[test]
fn a_teleport_within_a_long_frame_is_not_spread_over_its_substeps() {
    let Puppet { mut crowd, id, .. } = watched(1.0, |_| ());
    crowd.set_root(id, Root::new([4.0, 0.0, 0.0], 0.0)).unwrap();
    let mut seen = Vec::new();
    let look = |crowd: &Crowd| {
        seen.push(crowd.frame().unwrap().flags()[0].contains(Flags::TELEPORTED));
        Ok(())
    };
    crowd.advance_with(3.0 / 60.0, look).unwrap();
    assert_eq!(seen, [true, false, false]);
}

#[test]
fn a_silent_source_goes_stale_and_a_long_gap_resets() {
    let after_silence = |steps: usize, change| {
        let mut puppet = watched(1.0, change);
        (0..steps).for_each(|_| puppet.crowd.step());
        (puppet.crowd.frame().unwrap().flags()[0], puppet.step())
    };
    let stale = CALM | Flags::DERIVATIVES_SUPPRESSED;
    assert_eq!(after_silence(3, |_| ()), (CALM, CALM));
    assert_eq!(after_silence(28, |_| ()), (stale, CALM));
    assert_eq!(after_silence(31, |_| ()), (stale, CALM | Flags::HISTORY_RESET));
    assert_eq!(after_silence(31, |it| it.maximum_continuous_pose_gap = 1.0), (stale, CALM));
    assert_eq!(after_silence(31, |it| it.reset_on_discontinuity = false), (CALM, CALM));

    for (seconds, resets) in [(0.4, false), (0.6, true)] {
        let mut config = scene::standard_config();
        config.simulation.max_substeps = 1;
        let (mut crowd, _) = standard_scene(&config, 1);
        crowd.step();
        crowd.advance(seconds).unwrap();
        assert_eq!(crowd.frame().unwrap().flags()[0].contains(Flags::HISTORY_RESET), resets);
    }
}

#[test]
fn after_a_teleport_a_character_moves_like_one_that_has_just_spawned() {
    let (rig, config) = (scene::standard_rig(), scene::standard_config());
    for (clip, before) in (0..8).flat_map(|clip| [(clip, 1), (clip, 13), (clip, 50)]) {
        let mut crowd = Crowd::new(&rig, &config, 2).unwrap();
        let moved = crowd.spawn(Spawn::at(Root::IDENTITY).playing(Play::clip(clip))).unwrap();
        (0..before).for_each(|_| crowd.step());
        let (far, time) = (Root::new([500.0, 0.0, 80.0], 123.0), crowd.playing(moved).unwrap().1);
        crowd.teleport(moved, far, Teleport::ResetHistory).unwrap();
        let new = crowd.spawn(Spawn::at(far).playing(Play::clip(clip).from_time(time))).unwrap();
        for _ in 0..20 {
            crowd.step();
            assert!(furthest(crowd.pose(moved).unwrap(), crowd.pose(new).unwrap()) < 1e-5);
        }
    }
}

#[test]
fn a_teleport_that_carries_history_leaves_the_pose_as_it_would_have_been() {
    for seed in 0..40 {
        let random = &mut random::Random(seed);
        let rig = random.rig();
        let mut config = random.config(rig.skeleton());
        // The wind does not turn with the character.
        config.spring.iter_mut().for_each(|spring| spring.wind = [0.0; 3]);
        let mut crowd = Crowd::new(&rig, &config, 2).unwrap();
        let ids = crowd.spawn_many(&[Spawn::at(Root::IDENTITY); 2]).unwrap();
        (0..20).for_each(|_| crowd.step());
        crowd
            .teleport(ids[1], Root::new([900.0, 5.0, 1.0], 140.0), Teleport::CarryHistory)
            .unwrap();
        for step in 0..15 {
            crowd.step();
            let frame = crowd.frame().unwrap();
            assert!(furthest(frame.pose(0).unwrap(), frame.pose(1).unwrap()) < 2e-4, "seed {seed}");
            let (stayed, moved) = frame.energies().split_at(frame.energies().len() / 2);
            stayed.iter().zip(moved).for_each(|(&a, &b)| assert_near(a, b, 1e-3));
            let expected =
                if step == 0 { frame.flags()[0] | Flags::TELEPORTED } else { frame.flags()[0] };
            assert_eq!(frame.flags()[1], expected);
        }
    }
}

fn with(change: fn(&mut SimulationSettings)) -> SimulationSettings {
    let mut settings = SimulationSettings::default();
    change(&mut settings);
    settings
}

#[test]
fn threshold_helpers_clamp_and_fall_back() {
    let broken = with(|it| {
        it.component_teleport_distance_threshold = f64::NAN;
        it.component_teleport_rotation_threshold = f64::INFINITY;
        it.minimum_pose_distance_threshold = f64::NAN;
        it.pose_distance_threshold_ratio = f64::NAN;
        it.pose_rotation_threshold = f64::NAN;
        it.source_motion_prediction_threshold_scale = f64::NAN;
        it.dynamic_history_cut_threshold_scale = f64::NAN;
    });
    let tiny = with(|it| {
        it.component_teleport_distance_threshold = 0.0;
        it.component_teleport_rotation_threshold = 0.0;
        it.minimum_pose_distance_threshold = 0.0;
        it.pose_distance_threshold_ratio = 0.0;
        it.pose_rotation_threshold = 0.0;
        it.source_motion_prediction_threshold_scale = 0.0;
        it.dynamic_history_cut_threshold_scale = 0.0;
    });
    let all = |it: &SimulationSettings| {
        [
            it.component_teleport_distance_threshold(),
            it.component_teleport_rotation_threshold(),
            it.pose_distance_threshold(0.0),
            it.pose_distance_threshold(2.0),
            it.pose_rotation_threshold(),
            it.source_motion_position_error_threshold(2.0),
            it.source_motion_rotation_error_threshold(),
            it.dynamic_history_position_error_threshold(2.0),
            it.dynamic_history_rotation_error_threshold(),
        ]
    };
    assert_eq!(all(&broken), [3.0, 150.0, 0.5, 1.5, 150.0, 0.375, 37.5, 0.75, 75.0]);
    assert_eq!(all(&broken), all(&SimulationSettings::default()));
    let floors = [0.1, 1.0, 0.1, 0.2, 1.0, 0.025, 5.0, 0.025, 5.0];
    all(&tiny).into_iter().zip(floors).for_each(|(found, floor)| assert_near(found, floor, 1e-9));
    let crossed = with(|it| it.source_motion_prediction_threshold_scale = 0.8);
    assert_eq!(crossed.dynamic_history_rotation_error_threshold(), 120.0);
}

#[test]
fn decision_helpers_need_both_an_error_and_growth() {
    let decide = |settings: &SimulationSettings, [error, now, before]: [f64; 3], angular: bool| {
        let mut step = DiscontinuityMetrics::default();
        if angular {
            step.rotation_prediction_error_degrees = error * 100.0;
            step.current_rotation_distance_degrees = now * 100.0;
            step.previous_rotation_distance_degrees = before * 100.0;
        } else {
            step.position_prediction_error = error;
            (step.current_translation_distance, step.previous_translation_distance) = (now, before);
        }
        (
            settings.should_suppress_source_motion(&step, 2.0),
            settings.should_reset_dynamic_history(&step, 2.0),
        )
    };
    let (on, off) = (SimulationSettings::default(), with(|it| it.reset_on_discontinuity = false));
    for angular in [false, true] {
        assert_eq!(decide(&on, [0.375, 1.0, 0.0], angular), (false, false));
        assert_eq!(decide(&on, [0.5, 0.09375, 0.0], angular), (true, false));
        assert_eq!(decide(&on, [0.8, 1.0, 0.875], angular), (true, false));
        assert_eq!(decide(&on, [0.8, 1.0, 0.0], angular), (true, true));
        assert_eq!(decide(&on, [0.8, 0.0, 1.0], angular), (false, false));
        assert_eq!(decide(&off, [0.8, 1.0, 0.0], angular), (false, false));
    }
}
