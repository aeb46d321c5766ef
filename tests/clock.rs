//! Frames of any length give the same fixed steps, and time beyond the limit is reported.

use crate::support::*;
use afterswing::settings::{Config, SimulationSettings};
use afterswing::{Crowd, Rig, Root, Spawn, Transform};
use glam::Vec3;

const NAN: f64 = f64::NAN;

fn clocked(rate: f64, substeps: u32, accumulated: f64) -> SimulationSettings {
    let mut settings = SimulationSettings::default();
    (settings.fixed_rate_hz, settings.max_substeps, settings.max_accumulated_time) =
        (rate, substeps, accumulated);
    settings
}

fn crowd(simulation: SimulationSettings) -> Crowd {
    let mut config = Config::default();
    config.simulation = simulation;
    Puppet::new(&strand(1, [0.0, 1.0, 0.0]), &config).crowd
}

#[test]
fn helpers_clamp_the_rate_the_substeps_and_the_catch_up() {
    let step = |rate| clocked(rate, 4, 0.1).fixed_delta_seconds();
    assert_eq!([100.0, 1.0, 1e3, NAN].map(step), [100.0, 15.0, 240.0, 60.0].map(|rate| 1.0 / rate));
    assert_eq!([0, 7, 99].map(|it| clocked(60.0, it, 0.1).sanitized_max_substeps()), [1, 7, 16]);
    let catch_up = |seconds| clocked(100.0, 4, seconds).sanitized_max_accumulated_time();
    assert_eq!([0.0, 0.025, 0.25, NAN].map(catch_up), [0.01, 0.025, 0.04, 0.04]);
    let gap = |seconds| {
        let mut settings = SimulationSettings::default();
        settings.maximum_continuous_pose_gap = seconds;
        settings.maximum_continuous_pose_gap()
    };
    assert_eq!([0.0, 1.0, 9.0, NAN].map(gap), [0.1, 1.0, 2.0, 0.5]);
}

#[test]
fn time_helpers_answer_for_any_input() {
    let mut settings = clocked(16.0, 2, 0.25);
    assert_eq!([1.0, NAN].map(|now| settings.earliest_allowed_fixed_time(now)), [0.875, 0.0]);
    let frames = [
        [1.5, 1.0, 3.0],
        [0.0, 1.0, 3.0],
        [9.0, 1.0, 3.0],
        [0.0, 1.0, 1.0],
        [0.0, 3.0, 1.0],
        [NAN, 1.0, 3.0],
    ];
    assert_eq!(
        frames.map(|[a, b, c]| settings.frame_interpolation_alpha(a, b, c)),
        [0.25, 0.0, 1.0, 1.0, 1.0, 1.0]
    );
    let renders = [[1.03125, 1.0], [0.5, 1.0], [2.0, 1.0], [NAN, 1.0], [1.0, f64::NEG_INFINITY]];
    assert_eq!(
        renders.map(|[now, last]| settings.render_interpolation_alpha(now, last)),
        [0.5, 0.0, 1.0, 0.0, 0.0]
    );
    let ages = [[1.125, 1.0], [1.13, 1.0], [0.0, 1.0], [f64::INFINITY, 1.0]];
    assert_eq!(
        ages.map(|[now, sample]| settings.is_pose_sample_stale(now, sample)),
        [false, true, false, false]
    );
    let gaps = [[1.0, 1.5], [1.0, 1.51], [2.0, 1.0], [1.0, f64::INFINITY]];
    assert_eq!(
        gaps.map(|[a, b]| settings.should_reset_for_pose_source_gap(a, b)),
        [false, true, false, false]
    );
    settings.reset_on_discontinuity = false;
    assert!(!settings.should_reset_for_pose_source_gap(1.0, 9.0));
}

#[test]
fn time_accumulates_into_whole_steps_and_the_rest_is_the_alpha() {
    let mut crowd = crowd(clocked(100.0, 4, 0.25));
    for (seconds, steps, alpha) in
        [(0.004, 0, 0.4), (0.0, 0, 0.4), (0.008, 1, 0.2), (0.035, 3, 0.7)]
    {
        let advance = crowd.advance(seconds).unwrap();
        assert_eq!((advance.steps, advance.dropped_seconds), (steps, 0.0));
        assert_near(advance.alpha, alpha, 1e-9);
    }
    assert_eq!((crowd.frame().unwrap().step(), crowd.previous_frame().unwrap().step()), (4, 3));
}

#[test]
fn time_beyond_either_limit_is_dropped_and_reported() {
    for (substeps, accumulated, steps) in [(4, 0.25, 4), (16, 0.25, 16), (16, 0.03, 3), (4, 0.0, 1)]
    {
        let advance = crowd(clocked(100.0, substeps, accumulated)).advance(1.0).unwrap();
        assert_eq!(advance.steps, steps);
        assert_near(advance.dropped_seconds, 1.0 - 0.01 * f64::from(steps), 1e-9);
    }
    let mut single = crowd(clocked(60.0, 1, 0.25));
    assert_eq!((0..144).map(|_| single.advance(1.0 / 144.0).unwrap().steps).sum::<u32>(), 60);
}

/// Every step's pose, for constant-velocity input that arrives `fps` times a second.
fn driven_at(fps: u32, by_velocity: bool) -> Vec<Vec<Transform>> {
    let skeleton = strand(4, [0.0, -0.2, 0.0]);
    let config = chained(4, 8, |it| it.use_direction_change_guard = true);
    let mut crowd =
        Crowd::new(&Rig::new(skeleton.clone(), Vec::new()).unwrap(), &config, 1).unwrap();
    let id = crowd.spawn(Spawn::at(Root::IDENTITY)).unwrap();
    let (mut local, mut poses) = (rest_pose(&skeleton), Vec::new());
    crowd.set_local_pose(id, &local).unwrap();
    crowd.advance(0.0).unwrap();
    if by_velocity {
        crowd.set_velocity(id, [2.0, 0.0, -1.0]).unwrap();
    }
    for frame in 1..=3 * fps {
        let time = f64::from(frame) / f64::from(fps);
        if !by_velocity {
            crowd.set_root(id, Root::new([2.0 * time, 0.0, -time], 40.0 * time)).unwrap();
        }
        local[1].rotation = about(Vec3::X, 30.0 * time as f32);
        crowd.set_local_pose(id, &local).unwrap();
        let keep = |crowd: &Crowd| crowd.pose(id).map(|pose| poses.push(pose.to_vec()));
        // Engines usually hold their frame time in f32.
        crowd.advance_with((1.0 / fps as f32).into(), keep).unwrap();
    }
    assert_near(crowd.root(id).unwrap().position[0], 6.0, 1e-5);
    poses
}

#[test]
fn constant_velocity_input_gives_the_same_steps_at_30_60_and_144_fps() {
    for by_velocity in [false, true] {
        let expected = driven_at(60, by_velocity);
        assert_eq!(expected.len(), 180);
        assert!(expected[179][1].position[0].abs() + expected[179][1].position[2].abs() > 0.03);
        for found in [30, 144].map(|fps| driven_at(fps, by_velocity)) {
            assert_eq!(found.len(), 180);
            assert!(found.iter().zip(&expected).all(|(a, b)| furthest(a, b) < 1e-4));
        }
    }
}
