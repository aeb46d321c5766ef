//! A region's smoothed motion, energies and signals are the documented numbers.

#![allow(clippy::disallowed_methods)]

use crate::support::*;
use afterswing::Phase;
use glam::{DVec3, Vec3};

const RAW: &str = "region_velocity_smoothing_rate = 0; region_acceleration_smoothing_rate = 0
    region_angular_velocity_smoothing_rate = 0; region_tip_velocity_smoothing_rate = 0
    region_angular_acceleration_smoothing_rate = 0";

/// What moves, as a function of time.
#[derive(Clone, Copy)]
enum Mover {
    /// Both ends, along X.
    Base(fn(f64) -> f64),
    /// The tip alone, across the region.
    Tip(fn(f64) -> f64),
    /// The tip alone, away from the base.
    Reach(fn(f64) -> f64),
    /// The base about the region's own axis, in degrees.
    Twist(fn(f64) -> f64),
    Root(fn(f64) -> f64),
}

/// A region a kilometre long, so that a tip which moves across it does not extend it. It rests for
/// two steps first.
fn moved(mover: Mover, seconds: f64, signals: &str, phase: &str) -> Puppet {
    let region = "region = [{ name = 'limb', base_bone = 'j0', tip_bone = 'j1' }]";
    let length = if matches!(mover, Mover::Tip(_)) { 1000.0 } else { 1.0 };
    let config = configured(&[
        region,
        &within("signals", RAW),
        &within("signals", signals),
        &within("phase", phase),
    ]);
    let mut puppet = Puppet::new(&strand(1, [0.0, length, 0.0]), &config);
    puppet.step();
    puppet.perform(seconds, |puppet, time| match mover {
        Mover::Base(at) => puppet.local[0].position[0] = at(time) as f32,
        Mover::Tip(at) => puppet.local[1].position[0] = at(time) as f32,
        Mover::Reach(at) => puppet.local[1].position[1] = 1.0 + at(time) as f32,
        Mover::Twist(at) => puppet.local[0].rotation = about(Vec3::Y, at(time) as f32),
        Mover::Root(at) => puppet.root.position[0] = at(time),
    });
    puppet
}

fn energies(mover: Mover, seconds: f64, signals: &str, phase: &str) -> Phase {
    let puppet = moved(mover, seconds, signals, phase);
    puppet.crowd.phase(puppet.id, "limb").unwrap()
}

const SLIDE: Mover = Mover::Base(|time| 6.5 * time);
const FLICK: Mover = Mover::Tip(|time| 4.8 * time);
const SPIN: Mover = Mover::Twist(|time| 765.0 * time);
const PUSH: Mover = Mover::Base(|time| 10.0 * time * time);
const WIND: Mover = Mover::Twist(|time| 1324.0 * time * time);

#[test]
fn action_energy_is_the_largest_of_four_magnitudes() {
    for (mover, signals, phase, expected) in [
        (SLIDE, "", "", 0.5),
        (SLIDE, "min_region_speed = 6; max_region_speed = 7; max_region_tip_speed = 99", "", 0.5),
        (FLICK, "", "", 0.2),
        (FLICK, "min_region_tip_speed = 4; max_region_tip_speed = 5", "", 0.8),
        (Mover::Reach(|time| 6.5 * time), "", "", 0.5),
        (SPIN, "", "", 0.325),
        (SPIN, "", "angular_action_weight = 1.5", 0.75),
        (
            SPIN,
            "min_region_angular_speed_degrees = 0; max_region_angular_speed_degrees = 765",
            "",
            0.65,
        ),
        (Mover::Root(|time| 6.5 * time), "", "", 0.0),
        (Mover::Root(|time| 6.5 * time), "", "input_source = 'full_motion'", 0.5),
    ] {
        assert_near(energies(mover, 0.2, signals, phase).action_energy, expected, 1e-3);
    }
}

#[test]
fn preparation_energy_is_the_larger_of_two_weighted_accelerations() {
    let angular = "min_region_angular_acceleration_degrees = 0
        max_region_angular_acceleration_degrees = 2648";
    for (mover, signals, phase, expected) in [
        (PUSH, "", "", 0.15),
        (PUSH, "", "linear_preparation_weight = 2", 0.4),
        (PUSH, "min_region_acceleration = 10; max_region_acceleration = 30", "", 0.375),
        (WIND, "", "", 0.065),
        (WIND, "", "angular_preparation_weight = 2", 0.2),
        (WIND, angular, "", 0.65),
    ] {
        assert_near(energies(mover, 0.2, signals, phase).preparation_energy, expected, 1e-3);
    }
}

#[test]
fn each_average_closes_its_gap_exponentially() {
    let share = 1.0 - f64::exp(-1.0);
    for (mover, signals, expected) in [
        (SLIDE, "region_velocity_smoothing_rate = 10", (6.5 * share - 1.0) / 11.0),
        (FLICK, "region_tip_velocity_smoothing_rate = 10", (4.8 * share - 1.5) / 16.5),
        (
            SPIN,
            "region_angular_velocity_smoothing_rate = 10",
            0.65 * (765.0 * share - 90.0) / 1350.0,
        ),
    ] {
        let signals = format!(
            "{signals}; {}",
            if expected > 0.25 { "max_region_tip_speed = 99" } else { "" }
        );
        assert_near(energies(mover, 0.1, &signals, "").action_energy, expected, 1e-3);
    }
    // The first step of a steady acceleration shows half of it.
    let share = 1.0 - f64::exp(-2.0) * (1.0 + f64::exp(1.0 / 6.0)) / 2.0;
    let pushed = energies(PUSH, 0.2, "region_acceleration_smoothing_rate = 10", "");
    assert_near(pushed.preparation_energy, 0.75 * (20.0 * share - 5.0) / 75.0, 1e-3);
    let wound = energies(WIND, 0.2, "region_angular_acceleration_smoothing_rate = 10", "");
    assert_near(wound.preparation_energy, 0.65 * (2648.0 * share - 720.0) / 19280.0, 1e-3);
}

#[test]
fn the_trend_is_the_slope_of_action_energy_and_follows_a_decisive_change_faster() {
    let trend = |phase: &str| energies(PUSH, 0.15, "", phase).trend;
    assert_near(trend("trend_smoothing_rate = 0"), 20.0 / 11.0, 1e-2);
    let [calm, usual, eager] = [0, 2, 4]
        .map(|it| trend(&format!("trend_smoothing_rate = 5; adaptive_trend_response = {it}")));
    assert!(0.5 < calm && calm < usual && usual < eager && eager < 20.0 / 11.0);
}

#[test]
fn each_region_signal_has_its_switch_its_name_and_its_magnitude() {
    let corner = |signals: &str| {
        let mut puppet = moved(Mover::Root(|time| 3.0 * time), 0.5, signals, "");
        for direction in [DVec3::Z, DVec3::X] {
            puppet.walk((direction * 0.05).into(), 20);
        }
        puppet.log
    };
    for (switch, name, kind, mover, magnitude, direction) in [
        (
            "enable_region_speed_signal",
            "region_speed_signal_name",
            "Speed",
            Some(SLIDE),
            0.5,
            Vec3::X,
        ),
        (
            "enable_region_tip_speed_signal",
            "region_tip_speed_signal_name",
            "TipSpeed",
            Some(FLICK),
            0.2,
            Vec3::X,
        ),
        (
            "enable_region_angular_speed_signal",
            "region_angular_speed_signal_name",
            "AngularSpeed",
            Some(SPIN),
            0.5,
            Vec3::Y,
        ),
        (
            "enable_region_acceleration_signal",
            "region_acceleration_signal_name",
            "Acceleration",
            Some(PUSH),
            0.2,
            Vec3::X,
        ),
        (
            "enable_region_angular_acceleration_signal",
            "region_angular_acceleration_signal_name",
            "AngularAcceleration",
            Some(WIND),
            0.1,
            Vec3::Y,
        ),
        (
            "enable_region_direction_change_signal",
            "region_direction_change_signal_name",
            "DirectionChange",
            None,
            0.5,
            (Vec3::X - Vec3::Z).normalize(),
        ),
    ] {
        let run = |signals: &str| {
            mover.map_or_else(|| corner(signals), |it| moved(it, 0.2, signals, "").log)
        };
        let (on, log) = (format!("{switch} = true"), run(&format!("{switch} = true")));
        let (kind, last) = (format!("Motion.Region.{kind}"), log.0.last().unwrap());
        assert_eq!((log.count(&kind), last.region.as_deref()), (2, Some("limb")), "{kind}");
        assert_near(last.magnitude, magnitude, 1e-3);
        assert!(last.direction.abs_diff_eq(direction, 1e-3), "{kind}: {}", last.direction);
        assert_eq!(run(&format!("{on}; {name} = 'Mine'")).count("Mine"), 2);
        assert_eq!(run("").count(""), 0);
        assert_eq!(run(&format!("{on}; enable_region_motion_signals = false")).count(""), 0);
    }
    let turns =
        |signals: &str| corner(&format!("enable_region_direction_change_signal = true; {signals}"));
    assert_eq!(turns("min_region_direction_change_angle_degrees = 91").count(""), 0);
    assert_eq!(turns("region_direction_change_cooldown = 0.5").count(""), 1);
    assert_near(
        turns("max_region_direction_change_angle_degrees = 110").first("").magnitude,
        0.75,
        1e-3,
    );
}

#[test]
fn a_region_signal_lasts_down_to_its_release_and_is_reported_at_intervals() {
    // 2 m/s for a third of a second, then 0.8 m/s, then 2 m/s again.
    let waver =
        Mover::Base(|time| keyed(time, &[(0.0, 0.0), (0.3, 0.6), (0.6, 0.84), (0.9, 1.44)]));
    let reports = |signals: &str| {
        moved(waver, 1.2, &format!("enable_region_speed_signal = true; {signals}"), "")
            .log
            .count("")
    };
    let rarely = "region_signal_debug_interval = 9";
    assert_eq!(reports(rarely), 1);
    assert_eq!(reports(&format!("{rarely}; region_signal_release_threshold_ratio = 0.9")), 2);
    assert_eq!([reports(""), reports("region_signal_debug_interval = 0.25")], [7, 4]);
}
