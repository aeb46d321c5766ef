//! Orientation warping gives its known answers, and the analysis does not see it.

use crate::support::*;
use afterswing::settings::{Config, WarpSettings};
use afterswing::{Crowd, Detail, Flags, Joint, Play, Root, Skeleton, Spawn, Transform, scene};
use glam::{DQuat, DVec3, Quat, Vec3};

const WARP: &str = "root_bone = 'Hips'; spine_bones = ['Spine', 'Chest']; ik_bones = ['Foot']
    rotation_interp_speed = 0";

fn body(changes: &str) -> Puppet {
    let joints = [
        ("Hips", None),
        ("Spine", Some(0)),
        ("Chest", Some(1)),
        ("Nose", Some(2)),
        ("Foot", Some(0)),
        ("Toe", Some(4)),
    ];
    let joints =
        joints.map(|(name, parent)| Joint::new(name, parent, Transform::at([0.0, 0.1, 1.0])));
    let config = configured(&[&within("warp", WARP), &within("warp", changes)]);
    Puppet::new(&Skeleton::new(joints.into()).unwrap(), &config)
}

fn toward(degrees: f64, speed: f64) -> [f64; 3] {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    [sin * speed, 0.0, cos * speed]
}

/// Runs a step with those velocities, and returns the applied and the target angle.
fn warp(puppet: &mut Puppet, locomotion: [f64; 3], animated: [f64; 3]) -> [f32; 2] {
    puppet.crowd.set_warp_velocities(puppet.id, Some([locomotion, animated])).unwrap();
    puppet.step();
    let warp = puppet.crowd.warp(puppet.id).unwrap();
    [warp.applied, warp.target]
}

#[track_caller]
fn assert_yaws(puppet: &Puppet, degrees: [f32; 6]) {
    let pose = puppet.pose();
    for (index, (joint, degrees)) in pose.iter().zip(degrees).enumerate() {
        assert_near(degrees_between(joint.rotation, about(Vec3::Y, degrees)), 0.0, 1e-3);
        if let Some(parent) = puppet.crowd.rig().skeleton().joints()[index].parent {
            let offset = Quat::from_array(pose[parent].rotation) * Vec3::new(0.0, 0.1, 1.0);
            assert!(position(joint).distance(position(&pose[parent]) + offset) < 1e-5);
        }
    }
}

#[test]
fn a_quarter_turn_is_shared_between_the_root_and_the_spine_and_spares_an_ik_foot() {
    for (changes, sign, yaws) in [
        ("", 1.0, [45.0, 67.5, 90.0, 90.0, 0.0, 0.0]),
        ("", -1.0, [45.0, 67.5, 90.0, 90.0, 0.0, 0.0]),
        ("distributed_alpha = 0; ik_bones = []", 1.0, [90.0; 6]),
        ("distributed_alpha = 1", 1.0, [0.0, 45.0, 90.0, 90.0, 0.0, 0.0]),
        ("spine_bones = []", 1.0, [90.0, 90.0, 90.0, 90.0, 0.0, 0.0]),
        ("enabled = false", 1.0, [0.0; 6]),
    ] {
        let mut puppet = body(changes);
        let [applied, target] = warp(&mut puppet, toward(90.0 * sign, 1.0), toward(0.0, 3.0));
        [applied, target].into_iter().for_each(|angle| assert_near(angle, 90.0 * sign, 1e-4));
        assert_yaws(&puppet, yaws.map(|yaw| yaw * sign as f32));
    }
}

#[test]
fn the_target_is_the_wrapped_difference_and_0_past_the_threshold_or_at_rest() {
    for (changes, locomotion, animated, target) in [
        ("", toward(-170.0, 1.0), toward(170.0, 1.0), 20.0),
        ("", toward(135.0, 1.0), toward(0.0, 1.0), 135.0),
        ("", toward(135.01, 1.0), toward(0.0, 1.0), 0.0),
        ("angle_threshold_degrees = 180", toward(179.9, 1.0), toward(0.0, 1.0), 179.9),
        ("", [0.09, 9.0, 0.0], toward(0.0, 1.0), 0.0),
        ("", toward(90.0, 1.0), toward(0.0, 0.09), 0.0),
        ("min_root_motion_speed = 0", toward(90.0, 1.0), toward(0.0, 0.09), 90.0),
        ("min_root_motion_speed = 0", [0.0; 3], [0.0; 3], 0.0),
    ] {
        assert_near(warp(&mut body(changes), locomotion, animated)[1], target, 1e-3);
    }
}

#[test]
fn the_angle_follows_the_short_way_round_even_while_disabled_until_it_is_reset() {
    let mut puppet = body("rotation_interp_speed = 6; angle_threshold_degrees = 180");
    puppet.crowd.set_warp_enabled(puppet.id, false).unwrap();
    let follow =
        |puppet: &mut Puppet, degrees: f64| warp(puppet, toward(degrees, 1.0), toward(0.0, 1.0))[0];
    for expected in [17.0, 32.3, 46.07] {
        assert_near(follow(&mut puppet, 170.0), expected, 1e-3);
    }
    assert_yaws(&puppet, [0.0; 6]);
    (0..200).for_each(|_| _ = follow(&mut puppet, 170.0));
    puppet.crowd.set_warp_enabled(puppet.id, true).unwrap();
    assert_near(follow(&mut puppet, -170.0), 172.0, 1e-3);
    assert_yaws(&puppet, [86.0, 129.0, 172.0, 172.0, 0.0, 0.0]);
    puppet.crowd.reset_warp(puppet.id).unwrap();
    assert_near(follow(&mut puppet, 50.0), 5.0, 1e-3);
    assert_near(follow(&mut body("rotation_interp_speed = 100"), 50.0), 50.0, 1e-3);
}

#[test]
fn a_failed_call_leaves_pose_and_state_unchanged() {
    let mut puppet = body("rotation_interp_speed = 8");
    warp(&mut puppet, toward(90.0, 1.0), toward(0.0, 1.0));
    let (snapshot, pose) = (puppet.crowd.snapshot(), puppet.pose().to_vec());
    let names = |names: &[&str]| Vec::from_iter(names.iter().map(|&name| name.to_owned()));
    type Change<'a> = &'a dyn Fn(&mut WarpSettings);
    let faults: [(Change, &str); 12] = [
        (&|it| it.root_bone = "Hip".into(), "closest: \"Hips\""),
        (&|it| it.root_bone.clear(), "warp.root_bone: is required"),
        (&|it| it.spine_bones = names(&["Hips"]), "listed twice"),
        (&|it| it.ik_bones = names(&["Spine"]), "listed twice"),
        (&|it| it.spine_bones.reverse(), "must descend"),
        (&|it| it.spine_bones = names(&["Spine"; 33]), "limit of 32"),
        (&|it| it.ik_bones = names(&["Foot"; 17]), "limit of 16"),
        (&|it| it.distributed_alpha = 1.1, "0 to 1"),
        (&|it| it.angle_threshold_degrees = 0.0, "above 0"),
        (&|it| it.angle_threshold_degrees = 181.0, "0 to 180"),
        (&|it| it.rotation_interp_speed = f64::NAN, "0 to 100"),
        (&|it| it.min_root_motion_speed = 101.0, "0 to 100"),
    ];
    for (change, words) in faults {
        let mut settings = puppet.crowd.config().warp.clone();
        change(&mut settings);
        assert_fails(puppet.crowd.configure_warp(&settings), &[words]);
    }
    let velocities = Some([[1.0; 3], [f64::NAN; 3]]);
    assert_fails(puppet.crowd.set_warp_velocities(puppet.id, velocities), &["not finite"]);
    assert!(puppet.crowd.snapshot() == snapshot && puppet.pose() == pose);

    puppet.crowd.configure_warp(&WarpSettings::new("Spine")).unwrap();
    puppet.step();
    assert_yaws(&puppet, [0.0, 22.4, 22.4, 22.4, 0.0, 0.0]);
}

fn sidestepping(config: &Config, detail: Detail) -> Crowd {
    let mut crowd = Crowd::new(&scene::standard_rig(), config, 1).unwrap();
    let id = crowd.spawn(Spawn::at(Root::new([0.0; 3], 20.0)).playing(Play::clip(2))).unwrap();
    crowd.set_detail(id, detail).unwrap();
    crowd.set_velocity(id, toward(80.0, 3.5)).unwrap();
    crowd
}

#[test]
fn a_clip_is_turned_toward_its_root_s_travel_and_the_analysis_does_not_see_it() {
    let mut config = scene::standard_config();
    let mut plain = sidestepping(&config, Detail::Full);
    config.warp = WarpSettings::new("Hips");
    let mut crowds = [Detail::Full, Detail::PoseOnly].map(|detail| sidestepping(&config, detail));
    for step in 0..120 {
        crowds.iter_mut().chain([&mut plain]).for_each(Crowd::step);
        let [warped, plain] = [&crowds[0], &plain].map(|it| (it.frame().unwrap(), it.events()));
        assert_eq!((warped.0.energies(), warped.1), (plain.0.energies(), plain.1));
        assert!(step == 0 || warped.0.flags() == [Flags::ALIVE]);
    }
    // The clip's own travel sways with its hips.
    let applied = crowds[0].warp(crowds[0].ids().next().unwrap()).unwrap().applied;
    assert_near(applied, 60.0, 5.0);
    let turned = DQuat::from_array(Root::new([0.0; 3], applied.into()).rotation);
    let foot = |crowd: &Crowd| -> DVec3 { position(&crowd.frame().unwrap().poses()[3]).as_dvec3() };
    crowds.iter().for_each(|crowd| assert!(foot(crowd).distance(turned * foot(&plain)) < 1e-4));
}

#[test]
fn a_character_that_follows_its_clip_keeps_its_bits() {
    let mut config = scene::standard_config();
    let (mut plain, director) = standard_scene(&config, 16);
    config.warp = WarpSettings::new("Hips");
    let (mut warped, _) = standard_scene(&config, 16);
    for _ in 0..200 {
        [&mut plain, &mut warped].into_iter().for_each(|crowd| director.step(crowd).unwrap());
        assert_eq!(plain.frame().unwrap().checksum(), warped.frame().unwrap().checksum());
    }
}

#[test]
fn a_character_s_own_switch_wins_and_removing_the_warp_clears_its_angle() {
    let mut puppet = body("enabled = false; distributed_alpha = 0; ik_bones = []");
    assert!(!puppet.crowd.warp(puppet.id).unwrap().enabled);
    puppet.crowd.set_warp_enabled(puppet.id, true).unwrap();
    warp(&mut puppet, toward(90.0, 1.0), toward(0.0, 1.0));
    assert_yaws(&puppet, [90.0; 6]);
    puppet.crowd.set_warp_velocities(puppet.id, None).unwrap();
    puppet.crowd.configure_warp(&WarpSettings::default()).unwrap();
    let cleared = puppet.crowd.warp(puppet.id).unwrap();
    assert_eq!((cleared.applied, cleared.enabled), (0.0, false));
    assert_fails(puppet.crowd.reset_warp(puppet.id), &["no warp"]);
}
