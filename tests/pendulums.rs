//! A pendulum starts without a kick, comes fully to rest, and looks the same at any scale.

#![allow(clippy::disallowed_methods)]

use std::f64::consts::TAU;

use crate::support::*;
use afterswing::{Root, Teleport};
use glam::Vec3;

const CHAIN: &str = "model = 'pendulum'; anchor_bone = 'j1'; falloff_bone = 'j4'
    frequency_hz = 4; damping_ratio = 0.2; drag = 20; cone_angle_degrees = 180";

/// Three segments of 10 cm that stick out along X.
fn outstretched(spring: &str, rate: u32, scale: f32) -> Puppet {
    let spring = format!("spring = [{}]", entry(&[CHAIN, spring]));
    let config = configured(&[&spring, &format!("simulation.fixed_rate_hz = {rate}")]);
    Puppet::scaled(&strand(4, [0.1, 0.0, 0.0]), &config, scale)
}

#[test]
fn it_comes_to_rest_exactly_at_any_rate() {
    for rate in [15, 30, 60, 120, 240] {
        for forces in ["", "gravity = 30"] {
            let mut puppet = outstretched(forces, rate, 1.0);
            let source = puppet.pose().to_vec();
            puppet.walk([0.0, 0.0, 1.0 / f64::from(rate)], rate as usize);
            assert!(furthest(puppet.pose(), &source) > 0.02);
            puppet.walk([0.0; 3], 6 * rate as usize);
            let resting = puppet.pose().to_vec();
            assert_eq!(resting == source, forces.is_empty(), "{rate} Hz");
            for _ in 0..20 {
                puppet.step();
                assert_eq!(puppet.pose(), resting, "{rate} Hz, {forces}");
            }
        }
    }
}

#[test]
fn gravity_and_drag_come_on_gently_and_lean_it_to_their_balance_at_any_rate() {
    let stiffness = (4.0 * TAU).powi(2) * 0.1;
    for rate in [30, 60, 120] {
        let mut puppet = outstretched("gravity = 30; frequency_curve = [[0, 1]]", rate, 1.0);
        let travel = [0.0, 0.0, 2.0 / f64::from(rate)];
        puppet.walk(travel, 1);
        assert!(degrees_apart(puppet.segment(1), Vec3::X) < 1.0);
        puppet.walk(travel, 4 * rate as usize);
        let balance = Vec3::new(stiffness as f32, -30.0, -40.0);
        assert_near(degrees_apart(puppet.segment(1), balance), 0.0, 0.05);
    }
}

#[test]
fn it_looks_the_same_at_any_scale_and_through_a_teleport() {
    for centre in ["", "center_bone = 'j0'"] {
        let danced = |scale: f32, teleports: bool| {
            let mut puppet = outstretched(&format!("gravity = 10; {centre}"), 60, scale);
            let mut tips = Vec::new();
            for step in 0..90 {
                if teleports && step == 45 {
                    puppet.root = Root::new([500.0, 0.0, 0.0], 120.0);
                    puppet.crowd.teleport(puppet.id, puppet.root, Teleport::CarryHistory).unwrap();
                }
                puppet.local[1].rotation = about(Vec3::Y, 40.0 * (step as f32 / 6.0).sin());
                puppet.step();
                tips.push(position(&puppet.pose()[4]) / scale);
            }
            tips
        };
        let usual = danced(1.0, false);
        for (scale, teleports) in [(0.1, false), (8.0, false), (1.0, true)] {
            for (found, &expected) in danced(scale, teleports).into_iter().zip(&usual) {
                assert_near(found.distance(expected), 0.0, 1e-4);
            }
        }
    }
}

#[test]
fn a_small_swing_of_a_long_chain_is_in_proportion_to_an_intensity_above_1() {
    let widest = |intensity: f64| {
        let spring = entry(&[CHAIN, "falloff_bone = 'j9'; damping_ratio = 1"]);
        let intensity = format!("simulation.master_effect_intensity = {intensity}");
        let config = configured(&[&format!("spring = [{spring}]"), &intensity]);
        let mut puppet = Puppet::new(&strand(9, [0.1, 0.0, 0.0]), &config);
        let mut widest = 0f32;
        puppet.perform(2.0, |puppet, time| {
            widest = widest.max(puppet.pose()[9].position[2].abs());
            puppet.root = Root::new([0.0, 0.0, 1e-3 * (1.0 - (TAU * time).cos())], 0.0);
        });
        widest
    };
    assert_near(widest(2.0) / widest(1.0), 2.0, 0.05);
    assert_eq!(widest(0.0), 0.0);
}

#[test]
fn it_comes_to_rest_on_a_collider_and_inside_one_that_it_cannot_leave() {
    let under = "center = [0.25, -0.1, 0], radius = 0.05";
    let around = "shape = 'capsule', center = [0.1, 0, 0], end = [0.2, -0.04, 0.02], radius = 0.12";
    for collider in [under, around] {
        let spring = entry(&[CHAIN, "gravity = 60; colliders = ['c']"]);
        let config = configured(&[&format!(
            "spring = [{spring}]; collider = [{{ name = 'c', {collider} }}]"
        )]);
        let mut puppet = Puppet::new(&strand(4, [0.1, 0.0, 0.0]), &config);
        puppet.walk([0.0; 3], 600);
        let resting = puppet.pose().to_vec();
        puppet.perform(0.5, |puppet, _| assert_near(furthest(puppet.pose(), &resting), 0.0, 1e-5));
    }
}

#[test]
fn a_joint_whose_source_pose_is_inside_a_collider_is_not_flung_out_of_it() {
    let spring = format!("spring = [{}]", entry(&[CHAIN, "colliders = ['c']"]));
    let ball = "collider = [{ name = 'c', center = [0.22, -0.02, 0], radius = 0.05 }]";
    for rate in [30, 60, 120] {
        let config = configured(&[&spring, ball, &format!("simulation.fixed_rate_hz = {rate}")]);
        let mut puppet = Puppet::new(&strand(4, [0.1, 0.0, 0.0]), &config);
        let mut heights = Vec::new();
        puppet.perform(3.0, |puppet, _| heights.push(puppet.pose()[2].position[1]));
        let resting = heights[heights.len() - 1];
        let highest = heights.into_iter().fold(0.0, f32::max);
        assert!(resting > 0.02 && highest < 1.05 * resting, "{rate} Hz: {highest}, {resting}");
    }
}
