//! A chain trails its own past exactly as documented, and its guards hold.

#![allow(clippy::disallowed_methods)]

use crate::support::random::Random;
use crate::support::*;
use afterswing::settings::*;
use afterswing::{Crowd, Flags, Joint, Rig, Skeleton, Transform, scene};
use glam::{Quat, Vec3};

const DOWN: [f32; 3] = [0.0, -0.5, 0.0];

/// How far behind the target of a single hanging segment is, in steps of a steady sideways walk.
fn steps_behind(config: &Config, response: Option<f32>) -> f32 {
    let mut puppet = Puppet::new(&strand(1, DOWN), config);
    if let Some(weight) = response {
        puppet.crowd.set_response(puppet.id, "j1", weight).unwrap();
    }
    puppet.walk([0.001, 0.0, 0.0], 80);
    let segment = puppet.segment(0);
    segment.x / segment.y * 0.5 / 0.001
}

/// Each segment's turn away from where its parent would have carried it, in degrees.
fn bends(puppet: &Puppet) -> Vec<f32> {
    let pose = puppet.pose();
    let parent = |index: usize| index.checked_sub(1).map_or(Transform::IDENTITY, |it| pose[it]);
    (0..pose.len() - 1)
        .map(|index| degrees_between(parent(index).rotation, pose[index].rotation))
        .collect()
}

#[test]
fn the_tip_aims_at_where_it_was_one_frame_less_than_the_buffer_ago() {
    for frames in [2, 3, 8, 33, 64] {
        assert_near(steps_behind(&chained(1, frames, |_| ()), None), frames - 1, 1e-2);
    }
}

#[test]
fn the_curve_sets_each_joint_s_age_between_frames_and_is_clamped() {
    for (weight, steps) in [(0.5, 3.5), (0.1, 0.7), (0.0, 0.0), (-3.0, 0.0), (4.0, 7.0)] {
        let config =
            chained(1, 8, |it| it.buffer_weight_to_history_curve = Curve::line(0.0, weight));
        assert_near(steps_behind(&config, None), steps, 1e-2);
    }
    let mut puppet = Puppet::new(&strand(4, DOWN), &chained(4, 9, |_| ()));
    puppet.walk([0.001, 0.0, 0.0], 20);
    for (index, joint) in puppet.pose().iter().enumerate() {
        assert_near(joint.position[0], -0.002 * index as f64, 1e-6);
    }
}

#[test]
fn driver_modes_combine_weight_response_and_intensity() {
    let behind = |mode, response, intensity, strength| {
        let mut config = chained(1, 11, |it| {
            it.buffer_weight_to_history_curve = Curve::line(0.0, 0.6);
            (it.driver_mode, it.history_strength_at_max) = (mode, strength);
        });
        config.simulation.master_effect_intensity = intensity;
        // With ten steps of history, this is ten times the effective weight.
        steps_behind(&config, response) / 10.0
    };
    for (mode, response, intensity, strength, weight) in [
        (DriverMode::MotionOnly, None, 1.0, 1.0, 0.6),
        (DriverMode::MotionOnly, None, 0.5, 1.0, 0.3),
        (DriverMode::MotionOnly, None, 3.0, 1.0, 1.8),
        (DriverMode::SignalGated, None, 1.0, 1.0, 0.0),
        (DriverMode::SignalGated, Some(0.5), 1.0, 1.0, 0.3),
        (DriverMode::SignalGated, Some(1.0), 1.0, 0.25, 0.15),
        (DriverMode::SignalGated, Some(0.5), 3.0, 1.0, 0.6),
        (DriverMode::SignalBoost, None, 1.0, 1.0, 0.6),
        (DriverMode::SignalBoost, Some(0.5), 1.0, 1.0, 0.9),
        (DriverMode::SignalBoost, Some(1.0), 1.0, 1.0, 1.0),
        (DriverMode::SignalBoost, Some(1.0), 2.0, 1.0, 2.0),
        (DriverMode::SignalBoost, Some(1.0), 0.0, 1.0, 0.0),
    ] {
        assert_near(behind(mode, response, intensity, strength), weight, 1e-3);
    }
    let mut puppet =
        Puppet::new(&strand(1, DOWN), &chained(1, 8, |it| it.driver_mode = DriverMode::MotionOnly));
    assert_fails(puppet.crowd.set_response(puppet.id, "j1", 1.0), &["motion_only"]);
}

#[test]
fn the_master_intensity_multiplies_a_tip_s_trail_in_either_space() {
    for space in [BufferSpace::World, BufferSpace::Component] {
        for segments in [1, 4] {
            let trail = |intensity: f64| {
                let mut config = chained(segments, 8, |it| it.transform_buffer_space = space);
                config.simulation.master_effect_intensity = intensity;
                let skeleton = strand(segments, DOWN);
                let mut puppets = [config, Config::default()].map(|it| Puppet::new(&skeleton, &it));
                for puppet in &mut puppets {
                    puppet.perform(0.5, |puppet, time| {
                        for joint in &mut puppet.local {
                            joint.rotation = about(Vec3::Z, 5.0 * time as f32);
                        }
                    });
                }
                furthest(puppets[0].pose(), puppets[1].pose())
            };
            assert_near(trail(3.0) / trail(1.0), 3.0, 0.02);
        }
    }
}

#[test]
fn lag_looseness_and_snap_reach_their_spans_and_change_nothing_at_one() {
    let resolve = |lag, looseness, snap| {
        let mut chain = FollowThroughSettings::new("a", "b", 8);
        (chain.simple_lag, chain.simple_looseness, chain.simple_snap) = (lag, looseness, snap);
        chain.resolved()
    };
    assert_eq!(resolve(1.0, 1.0, 1.0), FollowThroughSettings::new("a", "b", 8));
    let doubled = resolve(1.0, 2.0, 2.0);
    let angles = [
        doubled.bend_guard_start_angle_degrees,
        doubled.bend_guard_limit_angle_degrees,
        doubled.maximum_single_segment_swing_angle_degrees,
    ];
    assert_eq!(angles, [157.5, 176.25, 90.0]);
    assert_near(doubled.full_reversal_history_retention, 0.15, 1e-12);
    assert_eq!([0.0, 0.7, 2.0, 5.0].map(|lag| resolve(lag, 1.0, 1.0).num_frames), [2, 6, 16, 40]);
    assert_near(steps_behind(&chained(1, 20, |it| it.simple_lag = 5.0), None), 63.0, 1e-2);

    let loose = resolve(1.0, 5.0, 1.0);
    assert_eq!(
        (loose.bend_guard_start_angle_degrees, loose.bend_guard_limit_angle_degrees),
        (180.0, 180.0)
    );
    assert_eq!(loose.maximum_cumulative_chain_bend_degrees, 720.0);
    assert_eq!(loose.maximum_single_segment_swing_angle_degrees, 179.0);
    assert_eq!(resolve(1.0, 2.0, 1.0).maximum_cumulative_chain_bend_degrees, 480.0);
    assert_eq!(resolve(1.0, 0.0, 1.0).maximum_single_segment_swing_angle_degrees, 1.0);

    let snappy = resolve(1.0, 1.0, 5.0);
    assert_eq!(
        (snappy.direction_change_guard_start_angle_degrees, snappy.full_reversal_history_retention),
        (60.0, 0.0)
    );
    assert_near(snappy.direction_change_attenuation_time, 0.005, 1e-12);
    assert_near(snappy.direction_change_recovery_time, 0.024, 1e-12);
    assert!(!resolve(1.0, 1.0, 0.0).use_direction_change_guard);
}

#[test]
fn a_still_character_and_a_weight_of_zero_give_the_source_pose() {
    for seed in 0..100 {
        let random = &mut Random(seed);
        let skeleton = random.skeleton();
        let (mut config, motion) = (random.config(&skeleton), random.motion(&skeleton));
        let moves = seed % 2 == 0;
        if moves {
            config.simulation.master_effect_intensity = 0.0;
        } else {
            for spring in &mut config.spring {
                (spring.gravity, spring.wind, spring.colliders) = (0.0, [0.0; 3], Vec::new());
            }
        }
        let mut puppets =
            [Puppet::new(&skeleton, &config), Puppet::new(&skeleton, &Config::default())];
        for step in 0..70 {
            let time = if moves { step as f32 / 60.0 } else { 0.0 };
            for puppet in &mut puppets {
                puppet.local = motion.local_pose(time);
                puppet.root = if moves { motion.root(time) } else { puppet.root };
                puppet.step();
            }
            assert_eq!(puppets[0].pose(), puppets[1].pose(), "seed {seed}, step {step}");
        }
    }
}

#[test]
fn lengths_are_kept_in_the_standard_scene() {
    let (mut crowd, director) = standard_scene(&scene::standard_config(), 32);
    let (mut source, _) = standard_scene(&Config::default(), 32);
    let joints = crowd.rig().skeleton().joints().to_vec();
    let offset = |pose: &[Transform], joint: usize, parent: usize| {
        let axes = Quat::from_array(pose[parent].rotation).normalize();
        axes.inverse() * (position(&pose[joint]) - position(&pose[parent]))
    };
    for _ in 0..300 {
        director.step(&mut crowd).unwrap();
        director.step(&mut source).unwrap();
        for id in crowd.ids() {
            let poses = [&crowd, &source].map(|crowd| crowd.pose(id).unwrap());
            for (index, joint) in joints.iter().enumerate() {
                let Some(parent) = joint.parent else { continue };
                // The child stays where its parent's rotation puts it, so the length does too.
                let [found, wanted] = poses.map(|pose| offset(pose, index, parent));
                assert!(found.distance(wanted) < 1e-4 * wanted.length());
            }
        }
    }
}

#[test]
fn a_chain_that_moves_toward_its_own_tip_does_not_flip() {
    let mut puppet = Puppet::new(&strand(3, [0.0, -0.1, 0.0]), &chained(3, 8, |_| ()));
    for _ in 0..20 {
        puppet.walk([0.0005, -0.1, 0.0], 1);
        assert!((0..3).all(|index| degrees_apart(puppet.segment(index), Vec3::NEG_Y) < 2.0));
    }
}

#[test]
fn bends_ease_toward_the_limit_and_never_pass_it_or_the_budget() {
    let bent = |speed: f64, change: fn(&mut FollowThroughSettings)| {
        let mut puppet = Puppet::new(&strand(3, [0.0, -0.1, 0.0]), &chained(3, 10, change));
        puppet.walk([speed, 0.0, 0.0], 12);
        bends(&puppet)
    };
    let guarded: fn(&mut FollowThroughSettings) = |it| {
        (it.bend_guard_start_angle_degrees, it.bend_guard_limit_angle_degrees) = (20.0, 30.0);
    };
    let mut last = 0.0;
    for speed in (1..200).map(|step| f64::from(step) * 0.001) {
        let (free, eased) = (bent(speed, |_| ())[0], bent(speed, guarded));
        assert!(if free < 20.0 { free == eased[0] } else { eased[0] < free && eased[0] > 20.0 });
        assert!(eased[0] > last && eased[0] - last < 2.0 && eased.iter().all(|&bend| bend < 30.0));
        last = eased[0];
    }
    let off = bent(0.1, |it| {
        (it.bend_guard_start_angle_degrees, it.bend_guard_limit_angle_degrees) = (20.0, 180.0)
    });
    assert_near(off[0], bent(0.1, |_| ())[0], 1e-3);

    let budgeted = bent(0.1, |it| {
        (it.bend_guard_start_angle_degrees, it.bend_guard_limit_angle_degrees) = (20.0, 20.0);
        it.maximum_cumulative_chain_bend_degrees = 50.0;
    });
    budgeted
        .into_iter()
        .zip([20.0, 20.0, 10.0])
        .for_each(|(bend, expected)| assert_near(bend, expected, 1e-3));
    let unbudgeted = bent(0.1, |it| {
        it.maximum_cumulative_chain_bend_degrees = 50.0;
        it.safety_mode = SafetyMode::SegmentGuard;
    });
    assert!(unbudgeted.iter().sum::<f32>() > 70.0);
}

#[test]
fn a_single_segment_swings_rigidly_or_replays_its_leaf() {
    let walked = |change: fn(&mut FollowThroughSettings)| {
        let mut puppet = Puppet::new(&strand(1, DOWN), &chained(1, 11, change));
        for step in 1..=15 {
            puppet.local[1].rotation = about(Vec3::Z, 2.0 * step as f32);
            puppet.walk([0.1, 0.0, 0.0], 1);
        }
        puppet
    };
    let rigid = walked(|it| it.maximum_single_segment_swing_angle_degrees = 35.0);
    assert_near(degrees_apart(rigid.segment(0), Vec3::NEG_Y), 35.0, 1e-3);
    assert_near(degrees_between(rigid.pose()[0].rotation, rigid.pose()[1].rotation), 30.0, 1e-3);
    assert!(rigid.crowd.warnings().is_empty());

    let replayed = walked(|it| it.single_segment_mode = SingleSegmentMode::FullTransformDelay);
    assert!(replayed.segment(0).distance(Vec3::new(-1.0, -0.5, 0.0)) < 1e-5);
    assert_near(degrees_between(replayed.pose()[1].rotation, about(Vec3::Z, 10.0)), 0.0, 1e-3);
    assert!(replayed.crowd.warnings()[0].contains("thin"));
}

#[test]
fn component_space_delays_local_rotations_and_ignores_the_root() {
    let config = chained(2, 11, |it| it.transform_buffer_space = BufferSpace::Component);
    let mut puppet = Puppet::new(&strand(2, DOWN), &config);
    puppet.walk([0.05, 0.0, 0.0], 15);
    assert_eq!(puppet.pose()[2].position, [0.0, -1.0, 0.0]);
    for step in 1..=20 {
        puppet.local[1].rotation = about(Vec3::X, step as f32);
        puppet.walk([0.05, 0.0, 0.0], 1);
    }
    assert_near(degrees_between(puppet.pose()[1].rotation, about(Vec3::X, 15.0)), 0.0, 1e-3);
}

#[test]
fn a_jump_of_the_source_chain_resets_only_its_own_history() {
    let jump = |joint: usize, axis: Vec3, degrees: f32, change: fn(&mut FollowThroughSettings)| {
        let mut config = chained(2, 8, change);
        config.simulation.reset_on_discontinuity = false;
        config.simulation.minimum_pose_distance_threshold = 10.0;
        let mut puppet = Puppet::new(&strand(2, DOWN), &config);
        puppet.walk([0.02, 0.0, 0.0], 10);
        puppet.local[joint].rotation = about(axis, degrees);
        let flags = puppet.walk([0.02, 0.0, 0.0], 1);
        let is_source = puppet.pose()[1].position[0].abs() < 1e-6;
        assert_eq!(flags.contains(Flags::POSE_CUT), is_source);
        assert!(!flags.contains(Flags::HISTORY_RESET));
        is_source
    };
    // A swing of 44.05° moves the tip by three quarters of the chain's length.
    assert!(!jump(0, Vec3::X, 43.0, |_| ()) && jump(0, Vec3::X, 45.0, |_| ()));
    assert!(!jump(0, Vec3::X, 45.0, |it| it.pose_cut_relative_tip_distance_ratio = 1.0));
    assert!(!jump(0, Vec3::X, 45.0, |it| it.reset_history_on_pose_cut = false));
    assert!(!jump(1, Vec3::X, 89.0, |_| ()) && jump(1, Vec3::X, 91.0, |_| ()));
    assert!(!jump(1, Vec3::Y, 89.0, |_| ()) && jump(1, Vec3::Y, 91.0, |_| ()));
    assert!(jump(0, Vec3::X, 21.0, |it| it.pose_cut_segment_angle_degrees = 20.0));
}

#[test]
fn the_direction_guard_hides_history_at_a_sharp_turn_and_brings_it_back() {
    // The share of the unguarded lag that shows in each step after a turn.
    let shown = |degrees: f64, change: fn(&mut FollowThroughSettings)| {
        let guarded = chained(1, 2, |it| {
            it.use_direction_change_guard = true;
            change(it);
        });
        let mut puppets =
            [guarded, chained(1, 2, |_| ())].map(|it| Puppet::new(&strand(1, DOWN), &it));
        puppets.iter_mut().for_each(|puppet| _ = puppet.walk([0.005, 0.0, 0.0], 5));
        let (sin, cos) = degrees.to_radians().sin_cos();
        let step = |_| {
            let [guarded, free] = puppets.each_mut().map(|puppet| {
                puppet.walk([0.005 * cos, 0.0, 0.005 * sin], 1);
                puppet.segment(0).with_y(0.0).length()
            });
            guarded / free
        };
        Vec::from_iter((0..120).map(step))
    };
    let instant: fn(&mut FollowThroughSettings) = |it| it.direction_change_attenuation_time = 0.0;
    assert_near(shown(180.0, instant)[0], 0.2, 1e-3);
    assert_near(shown(150.0, instant)[0], 0.6, 1e-3);
    assert_eq!(shown(119.0, instant)[0], 1.0);
    assert!(shown(119.0, |it| it.direction_change_guard_start_angle_degrees = 60.0)[0] < 0.9);
    assert_eq!(shown(180.0, |it| it.full_reversal_history_retention = 1.0)[0], 1.0);

    let eased = shown(180.0, |_| ());
    assert_near(eased[0], 1.0 - 0.8 * (1.0 - (-1.0f64 / 60.0 / 0.025).exp()), 1e-3);
    assert_near((1.0 - eased[6]) / (1.0 - eased[0]), (-0.1f64 / 0.12).exp(), 1e-3);
    assert_near(eased[119], 1.0, 1e-5);
    assert_near(shown(180.0, |it| it.direction_change_recovery_time = 0.0)[1], 1.0, 1e-6);
}

#[test]
fn branches_follow_a_zero_length_segment_passes_through_and_a_chain_may_hang_from_another() {
    let mut joints = strand(2, DOWN).joints().to_vec();
    joints.push(Joint::new("knot", Some(2), Transform::IDENTITY));
    joints.push(Joint::new("end", Some(3), Transform::at(DOWN)));
    joints.push(Joint::new("side", Some(1), Transform::at([0.0, 0.0, 0.3])));
    joints.push(Joint::new("tassel", Some(5), Transform::at(DOWN)));
    let skeleton = Skeleton::new(joints).unwrap();
    let walked = |chains: &[(&str, &str)]| {
        let mut config = Config::default();
        config.follow_through =
            chains.iter().map(|&(a, b)| FollowThroughSettings::new(a, b, 8)).collect();
        let mut puppet = Puppet::new(&skeleton, &config);
        puppet.walk([0.02, 0.0, 0.0], 12);
        puppet.pose().to_vec()
    };
    let one = walked(&[("j0", "end")]);
    assert_eq!(one[2].rotation, one[1].rotation);
    assert!(position(&one[2]).distance(position(&one[3])) < 1e-6);
    assert_eq!(one[6].rotation, one[1].rotation);

    let both = walked(&[("side", "tassel"), ("j0", "end")]);
    assert_eq!(both, walked(&[("j0", "end"), ("side", "tassel")]));
    assert_eq!(both[..5], one[..5]);
    let own_bend =
        degrees_between(walked(&[("side", "tassel")])[5].rotation, Transform::IDENTITY.rotation);
    assert_near(degrees_between(both[5].rotation, one[5].rotation), own_bend, 1e-3);
}

#[test]
fn invalid_chains_are_refused_by_name() {
    let mut joints = strand(2, DOWN).joints().to_vec();
    joints.push(Joint::new("knot", Some(2), Transform::IDENTITY));
    joints.push(Joint::new("side", Some(0), Transform::at(DOWN)));
    let rig = Rig::new(Skeleton::new(joints).unwrap(), Vec::new()).unwrap();
    for (anchor, tip, words) in [
        ("", "j2", &["follow_through[0].anchor_bone", "required"][..]),
        ("j0", "knott", &["follow_through[0].falloff_bone", "\"knott\"", "closest: \"knot\""]),
        ("j1", "j1", &["must differ"]),
        ("j2", "j0", &["must descend"]),
        ("j1", "side", &["must descend"]),
        ("j2", "knot", &["no length"]),
    ] {
        let config =
            chained(1, 8, |it| (it.anchor_bone, it.falloff_bone) = (anchor.into(), tip.into()));
        assert_fails(Crowd::new(&rig, &config, 1), words);
    }
    assert_fails(
        Crowd::new(&rig, &chained(1, 1, |_| ()), 1),
        &["num_frames", "1 is outside", "2 to 64"],
    );
    let crossed = chained(1, 8, |it| it.bend_guard_start_angle_degrees = 176.0);
    assert_fails(Crowd::new(&rig, &crossed, 1), &["bend_guard_start", "176", "175"]);
    let unsorted = chained(1, 8, |it| it.buffer_weight_to_history_curve.0.reverse());
    assert_fails(Crowd::new(&rig, &unsorted, 1), &["buffer_weight_to_history_curve", "order"]);
}
