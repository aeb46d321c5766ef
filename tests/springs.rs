//! A spring is the damped oscillator, at any rate and scale. It rests, and stays out of colliders.

#![allow(clippy::disallowed_methods)]

use std::f64::consts::TAU;

use crate::support::random::Random;
use crate::support::*;
use afterswing::settings::Config;
use afterswing::{Crowd, Flags, Rig, Root, Teleport};
use glam::{DQuat, Vec3};

const ONE: &str = "anchor_bone = 'j0'; falloff_bone = 'j1'; frequency_hz = 2; damping_ratio = 0.2";
const FOUR: &str = "falloff_bone = 'j4'";

/// A metre that hangs from the origin, in as many segments as the spring has.
fn hanging(spring: &str, others: &str, scale: f32) -> Puppet {
    let config = configured(&[&format!("spring = [{}]", entry(&[ONE, spring])), others]);
    let segments = config.spring[0].falloff_bone[1..].parse().unwrap();
    Puppet::scaled(&strand(segments, [0.0, -1.0 / segments as f32, 0.0]), &config, scale)
}

fn tip(puppet: &Puppet) -> Vec3 {
    position(puppet.pose().last().unwrap())
}

/// The offset of an oscillator `time` after it was given a speed of 1.
fn impulse_response(hertz: f64, ratio: f64, time: f64) -> f64 {
    let (omega, beat) = (TAU * hertz, TAU * hertz * (1.0 - ratio * ratio).abs().sqrt());
    let swing = match ratio {
        1.0 => time,
        ..1.0 => (beat * time).sin() / beat,
        _ => (beat * time).sinh() / beat,
    };
    swing * (-ratio * omega * time).exp()
}

#[test]
fn small_swings_match_the_analytic_oscillator_at_any_rate() {
    for (changes, hertz, ratio, felt) in [
        ("", 2.0, 0.2, 1.0),
        ("frequency_hz = 5; damping_ratio = 0", 5.0, 0.0, 1.0),
        ("damping_ratio = 1", 2.0, 1.0, 1.0),
        ("damping_ratio = 2.5", 2.0, 2.5, 1.0),
        ("frequency_curve = [[0, 9], [1, 1.5]]; damping_curve = [[0, 9], [1, 2]]", 3.0, 0.4, 1.0),
        ("inherit_root_motion = 0.75", 2.0, 0.2, 0.25),
        ("inherit_root_motion = 1", 2.0, 0.2, 0.0),
    ] {
        for rate in [30, 60, 120] {
            let mut puppet = hanging(changes, &format!("simulation.fixed_rate_hz = {rate}"), 1.0);
            puppet.step();
            for step in 1..=rate {
                puppet.walk([0.1 / f64::from(rate), 0.0, 0.0], 1);
                let time = f64::from(step) / f64::from(rate);
                assert_near(
                    tip(&puppet).x,
                    -0.1 * felt * impulse_response(hertz, ratio, time),
                    2e-6,
                );
            }
        }
    }
}

#[test]
fn steady_forces_lean_it_to_their_balance_without_a_kick() {
    let sideways = DQuat::from_rotation_z(TAU / 4.0).into();
    for (changes, rotation, speed, lean) in [
        ("wind = [3, 0, 0]", Root::IDENTITY.rotation, 0.0, 3.0),
        ("drag = 2", Root::IDENTITY.rotation, 1.2, -2.4),
        ("gravity = 4", sideways, 0.0, -4.0),
    ] {
        let mut puppet = hanging(changes, "", 1.0);
        puppet.root.rotation = rotation;
        puppet.crowd.teleport(puppet.id, puppet.root, Teleport::ResetHistory).unwrap();
        let balance = lean / (2.0 * TAU).powi(2);
        let shares = Vec::from_iter((0..300).map(|_| {
            puppet.walk([speed / 60.0, 0.0, 0.0], 1);
            f64::from(tip(&puppet).x / -tip(&puppet).y) / balance
        }));
        assert!(shares[0] == 0.0 && shares[5] < 0.01 && shares.iter().all(|&it| it < 1.05));
        assert_near(shares[299], 1.0, 1e-3);
    }
}

#[test]
fn it_comes_to_rest_exactly_and_steady_motion_excites_nothing() {
    let mut puppet = hanging(FOUR, "", 1.0);
    let source = puppet.pose().to_vec();
    puppet.walk([0.03125, 0.0, 0.0], 30);
    assert_eq!(puppet.pose(), source, "a character that spawns in motion");
    puppet.walk([0.0; 3], 5);
    assert!(furthest(puppet.pose(), &source) > 0.05);
    puppet.walk([0.0; 3], 400);
    assert_eq!(puppet.pose(), source);
}

/// The tip at every thirtieth of a second of a dance, at scale 1.
fn danced(rate: u32, scale: f32) -> Vec<Vec3> {
    let spring = format!("{FOUR}; gravity = 3; wind = [0, 0, 2]; drag = 1");
    let mut puppet = hanging(&spring, &format!("simulation.fixed_rate_hz = {rate}"), scale);
    let mut tips = Vec::new();
    puppet.perform(3.0, |puppet, time| {
        tips.push(tip(puppet) / scale);
        let sway = |hertz: f64| 1.0 - (TAU * hertz * time).cos();
        puppet.root = Root::new(
            [0.2 * sway(1.5), 0.05 * sway(2.0), 0.1 * sway(0.7)].map(|it| it * f64::from(scale)),
            40.0 * sway(0.5),
        );
        puppet.local[0].rotation = about(Vec3::X, 15.0 * sway(1.0) as f32);
    });
    tips.into_iter().step_by(rate as usize / 30).collect()
}

#[test]
fn it_looks_the_same_at_any_rate_and_scale() {
    let usual = danced(60, 1.0);
    assert!(usual.iter().any(|tip| tip.x.abs() > 0.2));
    for (rate, scale, tolerance) in
        [(30, 1.0, 0.015), (120, 1.0, 0.0075), (60, 0.1, 1e-4), (60, 8.0, 1e-4)]
    {
        let apart = danced(rate, scale).into_iter().zip(&usual).map(|(a, &b)| a.distance(b));
        let apart = apart.fold(0.0, f32::max);
        assert!(apart < tolerance, "{apart} m at {rate} Hz and scale {scale}");
    }
}

/// Shakes the root and the anchor as hard as is still continuous, and checks after every step.
fn shake(puppet: &mut Puppet, seed: u64, mut check: impl FnMut(&Puppet)) {
    let (random, mut velocity) = (&mut Random(seed), Vec3::ZERO);
    for _ in 0..600 {
        velocity = (velocity + random.vector(0.06)) * 0.9;
        puppet.local[0].rotation = about(random.vector(1.0).normalize(), 4.0);
        puppet.walk(velocity.as_dvec3().into(), 1);
        check(puppet);
    }
}

#[test]
fn no_joint_bends_past_the_cone_and_lengths_are_kept() {
    let (mut puppet, mut widest) =
        (hanging(&format!("{FOUR}; cone_angle_degrees = 25"), "", 1.0), 0f32);
    shake(&mut puppet, 1, |puppet| {
        (0..4).for_each(|index| assert_near(puppet.segment(index).length(), 0.25, 1e-5));
        let bends =
            (0..3).map(|index| degrees_apart(puppet.segment(index), puppet.segment(index + 1)));
        widest = bends.fold(widest, f32::max);
    });
    assert_near(widest, 25.0, 0.01);
}

#[test]
fn it_stays_finite_and_out_of_its_colliders_under_violent_motion() {
    let colliders = "collider = [\
        { name = 'ball', center = [0.4, -0.7, 0], radius = 0.25 }, \
        { name = 'bar', shape = 'capsule', center = [-0.3, -0.2, -1], end = [-0.3, -0.9, 1], radius = 0.1 }, \
        { name = 'wall', shape = 'plane', center = [0, 0, -0.2], normal = [0, 0, 5] }]";
    let spring = format!(
        "{FOUR}; cone_angle_degrees = 120; radius = 0.04; colliders = ['ball', 'bar', 'wall']"
    );
    let (start, line) = (Vec3::new(-0.3, -0.2, -1.0), Vec3::new(0.0, -0.7, 2.0));
    for (seed, scale) in (0..20).zip([1.0, 0.6, 2.0].into_iter().cycle()) {
        let mut nearest = [f32::MAX; 3];
        shake(&mut hanging(&spring, colliders, scale), seed, |puppet| {
            for at in puppet.pose().iter().map(|joint| position(joint) / scale) {
                let on_bar =
                    start + line * ((at - start).dot(line) / line.dot(line)).clamp(0.0, 1.0);
                let gaps = [
                    at.distance(Vec3::new(0.4, -0.7, 0.0)) - 0.25,
                    at.distance(on_bar) - 0.1,
                    at.z + 0.2,
                ];
                assert!(at.is_finite());
                nearest = std::array::from_fn(|index| nearest[index].min(gaps[index]));
            }
        });
        assert!(nearest.iter().all(|gap| (0.039..0.042).contains(gap)), "seed {seed}: {nearest:?}");
    }
}

/// The least distance between the segment from `start` to `end` and the points of a collider's axis.
fn clearance([start, end]: [Vec3; 2], axis: [Vec3; 2]) -> f32 {
    let points = (0..=400).map(|index| axis[0].lerp(axis[1], index as f32 / 400.0));
    let gap = |point: Vec3| {
        let share = (point - start).dot(end - start) / start.distance_squared(end);
        start.lerp(end, share.clamp(0.0, 1.0)).distance(point)
    };
    points.map(gap).fold(f32::MAX, f32::min)
}

#[test]
fn a_collider_that_is_smaller_than_a_segment_cannot_slip_between_its_joints() {
    let centre = Vec3::new(0.01, -0.375, 0.0);
    let bar = "shape = 'capsule'; center = [0.01, -0.3, -0.5]; end = [0.01, -0.45, 0.5]";
    let bar_axis = [Vec3::new(0.01, -0.3, -0.5), Vec3::new(0.01, -0.45, 0.5)];
    for model in ["oscillator", "pendulum"] {
        for (shape, axis) in [("center = [0.01, -0.375, 0]", [centre; 2]), (bar, bar_axis)] {
            let collider = format!("collider = [{}]", entry(&["name = 'c'; radius = 0.05", shape]));
            let spring = format!("{FOUR}; model = '{model}'; colliders = ['c']");
            let mut puppet = hanging(&spring, &collider, 1.0);
            let nearest = |puppet: &Puppet| {
                let segments =
                    puppet.pose().array_windows().map(|ends| ends.each_ref().map(position));
                segments.map(|ends| clearance(ends, axis)).fold(f32::MAX, f32::min)
            };
            puppet.walk([0.0; 3], 300);
            assert_near(nearest(&puppet), 0.05, 5e-4);
            shake(&mut puppet, 3, |puppet| {
                let is_reset =
                    puppet.crowd.frame().unwrap().flags()[0].contains(Flags::HISTORY_RESET);
                assert!(
                    is_reset || nearest(puppet) > 0.0495,
                    "{model}, {shape}: {}",
                    nearest(puppet)
                );
            });
        }
    }
}

#[test]
fn a_segment_does_not_jump_as_a_collider_moves_over_its_start() {
    let ball = "collider = [{ name = 'c', bone = 'j0', center = [0.03, -0.2, 0], radius = 0.1 }]";
    let spring = "spring = [{ anchor_bone = 'j1', falloff_bone = 'j2', colliders = ['c'], cone_angle_degrees = 180 }]";
    let mut puppet = Puppet::new(&strand(2, [0.0, -0.5, 0.0]), &configured(&[ball, spring]));
    let mut bends = Vec::new();
    for step in 0..2000 {
        puppet.local[1].position = [0.0, -1e-4 * step as f32, 0.0];
        puppet.step();
        bends.push(degrees_apart(puppet.segment(1), Vec3::NEG_Y));
    }
    // The first steps, in which the start is still far from the ball, bring it out of its rest pose.
    assert!(bends[5..].array_windows().all(|[before, now]| (now - before).abs() < 1.0));
    assert!(bends.iter().any(|&bend| bend > 45.0) && bends[1999] < 1.0);
}

#[test]
fn a_leaf_bone_swings_as_it_would_toward_a_child() {
    let still = "frequency_hz = 2; damping_ratio = 0.2; anchor_bone = 'j1'";
    let turns = |joints: usize, spring: &str, model: &str| {
        let spring = entry(&[still, spring, &format!("model = '{model}'")]);
        let config = configured(&[&format!("spring = [{spring}]")]);
        let mut puppet = Puppet::scaled(&strand(joints, [0.0, -0.07, 0.0]), &config, 1.5);
        puppet.step();
        Vec::from_iter((0..40).map(|_| {
            puppet.walk([0.005, 0.0, 0.002], 1);
            puppet.pose()[1].rotation
        }))
    };
    for model in ["oscillator", "pendulum"] {
        let expected = turns(2, "falloff_bone = 'j2'", model);
        assert!(expected.iter().any(|&it| degrees_between(it, about(Vec3::X, 0.0)) > 5.0));
        for (joints, spring) in
            [(1, "falloff_bone = 'j1'"), (2, "falloff_bone = 'j1'; tip = [0, -0.07, 0]")]
        {
            for (found, &expected) in turns(joints, spring, model).into_iter().zip(&expected) {
                assert_near(degrees_between(found, expected), 0.0, 0.01);
            }
        }
    }
}

#[test]
fn colliders_move_with_their_bones() {
    // A bar from the body to the right arm's tip, which is raised into the left arm's way.
    let config = configured(&[
        "collider = [{ name = 'bar', shape = 'capsule', bone = 'Right', end_bone = 'RightTip', center = [0, -0.5, 0] }]",
        "spring = [{ anchor_bone = 'Left', falloff_bone = 'LeftTip', colliders = ['bar'] }]",
    ]);
    let mut puppet = Puppet::new(&striker::two_arms(), &config);
    let tip = |puppet: &Puppet| position(&puppet.pose()[4]);
    puppet.local[1].rotation = about(Vec3::X, 30.0);
    puppet.walk([0.0; 3], 200);
    assert_near(tip(&puppet).z, 0.0, 1e-4);
    puppet.perform(2.0, |puppet, time| puppet.swing(1, &[(0.0, -30.0), (1.0, 10.0)], time));
    // The arm rests on the bar's upper end, which is half a metre from the body.
    let beside_bar = (0.1f32 / 0.5).asin().to_degrees();
    assert_near(degrees_apart(tip(&puppet), Vec3::NEG_Y), 10.0 + beside_bar, 0.2);
}

#[test]
fn later_modules_add_to_a_spring_or_solve_from_it_and_may_record_it() {
    let windy = "anchor_bone = 'j0', falloff_bone = 'j1', wind = [10, 0, 0]";
    // A turn about the chain's own axis moves only what the first spring has bent aside.
    let spun = |others: &str| {
        let mut puppet = hanging("wind = [20, 0, 0]; inherit_root_motion = 1", others, 1.0);
        puppet.walk([0.0; 3], 300);
        puppet.perform(0.3, |puppet, time| puppet.root = Root::new([0.0; 3], 200.0 * time));
        tip(&puppet)
    };
    let chain = |changes: &str| {
        let own = "anchor_bone = 'j0'; falloff_bone = 'j1'; num_frames = 12";
        spun(&format!("follow_through = [{}]", entry(&[own, changes])))
    };
    let (alone, reskinning) = (spun(""), "composition_mode = 're_skinning'");
    assert!(alone.with_y(0.0).length() > 0.1);
    assert!(chain("").distance(alone) < 1e-5);
    assert!(chain(reskinning).distance(alone) < 1e-5);
    assert!(
        chain(&format!("{reskinning}; history_source = 'simulated_guide'")).distance(alone) > 0.01
    );

    let stacked = |mode: &str| {
        let springs = format!(
            "spring = [{{ {windy} }}, {{ anchor_bone = 'j0', falloff_bone = 'j1', gravity = 200, composition_mode = '{mode}' }}]"
        );
        let mut puppet = hanging("", &springs, 1.0);
        puppet.walk([0.0; 3], 400);
        tip(&puppet).x
    };
    assert_near(stacked("additive"), 0.0405, 1e-3);
    assert_near(stacked("re_skinning"), 0.0405 / 1.81, 1e-3);
}

#[test]
fn invalid_springs_and_colliders_are_refused_by_name() {
    for (spring, collider, words) in [
        ("falloff_bone = 'j0'", "", ["spring[0].falloff_bone", "must differ"]),
        ("colliders = ['bal']", "", ["spring[0].colliders", "closest: \"ball\""]),
        ("rigid_bones = ['j1']", "", ["spring[0].rigid_bones", "between the chain's ends"]),
        ("center_bone = 'j0'", "", ["spring[0].center_bone", "only a pendulum"]),
        ("center_bone = 'j9'; model = 'pendulum'", "", ["spring[0].center_bone", "unknown joint"]),
        (
            "center_bone = 'j0'; model = 'pendulum'; inherit_root_motion = 0.5",
            "",
            ["spring[0].center_bone", "inherit_root_motion must be 0"],
        ),
        ("frequency_curve = []", "", ["spring[0].frequency_curve", "one or more"]),
        ("", "bone = 'j9'", ["collider[0].bone", "unknown joint"]),
        ("", "normal = [1, 0, 0]", ["collider[0].normal", "a sphere has no use"]),
        ("", "shape = 'plane'; normal = [0, 0, 0]", ["collider[0].normal", "zero"]),
        ("", "name = ''", ["collider[0].name", "required"]),
    ] {
        let (spring, collider) = (entry(&[ONE, spring]), entry(&["name = 'ball'", collider]));
        let config = Config::from_toml(&format!("spring = [{spring}]\ncollider = [{collider}]"));
        let rig = Rig::new(strand(1, [0.0, -1.0, 0.0]), Vec::new()).unwrap();
        assert_fails(config.and_then(|config| Crowd::new(&rig, &config, 1)), &words);
    }
}
