//! Clips move the root, loop, crossfade and keep their cuts and bone lengths.

use crate::support::*;
use afterswing::settings::Config;
use afterswing::{
    Asset, CharacterId, Clip, Crowd, Detail, Flags, ImportOptions, Joint, Play, Rig, Root,
    Skeleton, Spawn, Transform, scene,
};
use glam::{DVec3, Vec3};

fn playing(rig: &Rig, rate: f64, spawn: Spawn) -> (Crowd, CharacterId) {
    let mut config = Config::default();
    config.simulation.fixed_rate_hz = rate;
    let mut crowd = Crowd::new(rig, &config, 1).unwrap();
    let id = crowd.spawn(spawn).unwrap();
    (crowd, id)
}

fn position_after(rig: &Rig, rate: f64, seconds: f64, spawn: Spawn) -> DVec3 {
    let (mut crowd, id) = playing(rig, rate, spawn);
    (0..(seconds * rate) as usize).for_each(|_| crowd.step());
    crowd.root(id).unwrap().position.into()
}

fn walk() -> Rig {
    Asset::load(WALK_BVH, &ImportOptions::default()).unwrap().rig().unwrap()
}

#[test]
fn a_looping_walk_keeps_going_at_its_heading_scale_and_speed() {
    let rig = scene::standard_rig();
    let walking = |heading, play: Play| Spawn::at(Root::new([0.0; 3], heading)).playing(play);
    let walk = Play::clip(rig.find_clip("walk").unwrap());
    // The hips are turned 5° right at the first frame, and the root faces as they do.
    for (spawn, expected) in [
        (walking(-5.0, walk), DVec3::Z * 12.5),
        (walking(85.0, walk).scale(2.0), DVec3::X * 25.0),
        (walking(-5.0, walk.speed(-0.5)), DVec3::Z * -6.25),
        (walking(-5.0, walk.once()), DVec3::Z * 1.25),
    ] {
        let found = position_after(&rig, 60.0, 10.0, spawn);
        assert!(found.distance(expected) < 1e-2, "{found} is not {expected}");
    }
}

#[test]
fn a_turning_path_is_the_same_at_any_rate_and_with_many_loops_in_a_step() {
    let rig = scene::standard_rig();
    for speed in [1.0, -1.0, 97.0, -97.0] {
        let spawn = Spawn::at(Root::IDENTITY).playing(Play::clip(6).speed(speed).from_time(0.2));
        let [coarse, fine] = [15.0, 240.0].map(|rate| position_after(&rig, rate, 4.0, spawn));
        assert!(coarse.distance(fine) < 1e-6 && coarse.length() > 0.1);
    }
}

#[test]
fn a_loop_leaves_out_the_leading_t_pose_and_a_clean_seam_is_no_cut() {
    let rig = walk();
    assert_eq!(rig.cuts(0).unwrap(), [1]);
    let hand = rig.skeleton().find("LeftHand").unwrap();
    let (mut crowd, id) = playing(&rig, 60.0, Spawn::at(Root::IDENTITY));
    for _ in 0..180 {
        crowd.step();
        assert!(crowd.pose(id).unwrap()[hand].position[0] < 0.45);
        assert!(!crowd.frame().unwrap().flags()[0].contains(Flags::POSE_CUT));
    }
    assert_near(crowd.root(id).unwrap().position[2], 3.6, 1e-3);
}

#[test]
fn sampling_holds_before_a_cut_and_crossing_it_resets_without_travel() {
    let skeleton = strand(2, [0.0, 1.0, 0.0]);
    let clip = animate(&skeleton, 30.0, 31, |time, pose| {
        let later = f32::from(time > 0.49);
        pose[0].position = [0.5 * later, 0.0, time];
        pose[1].rotation = about(Vec3::X, 20.0 * later);
    });
    let rig = Rig::new(skeleton, vec![clip]).unwrap();
    assert_eq!(rig.cuts(0).unwrap(), [15]);
    let (mut crowd, id) =
        playing(&rig, 240.0, Spawn::at(Root::IDENTITY).playing(Play::clip(0).once()));
    for step in 1..=240 {
        crowd.step();
        let bend =
            degrees_between(crowd.pose(id).unwrap()[1].rotation, Transform::IDENTITY.rotation);
        assert_near(bend, if step < 120 { 0.0 } else { 20.0 }, 1e-3);
        let flags = crowd.frame().unwrap().flags()[0];
        assert_eq!(flags.contains(Flags::POSE_CUT | Flags::HISTORY_RESET), step == 120);
    }
    assert!(DVec3::from(crowd.root(id).unwrap().position).distance(DVec3::Z * 29.0 / 30.0) < 1e-5);
}

#[test]
fn a_sprint_from_the_first_frame_and_the_built_in_clips_have_no_cuts() {
    let skeleton = strand(2, [0.0, 1.0, 0.0]);
    let sprint = animate(&skeleton, 120.0, 60, |time, pose| pose[0].position[2] = 40.0 * time);
    assert!(Rig::new(skeleton, vec![sprint]).unwrap().cuts(0).unwrap().is_empty());
    let (mut crowd, _) = standard_scene(&scene::standard_config(), 64);
    crowd.step();
    for _ in 0..400 {
        crowd.step();
        assert!(crowd.frame().unwrap().flags().iter().all(|&flags| flags == Flags::ALIVE));
    }
}

#[test]
fn clips_that_share_a_block_keep_their_own_bone_lengths() {
    let clips =
        [0.3, 0.7].map(|length| animate(&strand(2, [0.0, length, 0.0]), 30.0, 2, |_, _| ()));
    let rig = Rig::new(strand(2, [0.0, 0.5, 0.0]), clips.into()).unwrap();
    let mut crowd = Crowd::new(&rig, &Config::default(), 2).unwrap();
    let ids = crowd
        .spawn_many(&[0, 1].map(|clip| Spawn::at(Root::IDENTITY).playing(Play::clip(clip))))
        .unwrap();
    crowd.step();
    assert_eq!([0, 1].map(|index| crowd.pose(ids[index]).unwrap()[2].position[1]), [0.6, 1.4]);
}

#[test]
fn facing_comes_from_the_hips_unless_it_is_stated() {
    // The hips lie along Z, so the body faces -X whatever its joints' axes say.
    let joints = vec![
        Joint::new("Hips", None, Transform::at([0.0, 1.0, 0.0])),
        Joint::new("LeftUpLeg", Some(0), Transform::at([0.0, 0.0, 0.1])),
        Joint::new("RightUpLeg", Some(0), Transform::at([0.0, 0.0, -0.1])),
    ];
    let left_hip = |skeleton: Skeleton| {
        let (mut crowd, id) =
            playing(&Rig::new(skeleton, Vec::new()).unwrap(), 60.0, Spawn::at(Root::IDENTITY));
        crowd.step();
        position(&crowd.pose(id).unwrap()[1])
    };
    let skeleton = Skeleton::new(joints).unwrap();
    assert!(left_hip(skeleton.clone()).distance(Vec3::new(0.1, 1.0, 0.0)) < 1e-6);
    assert!(
        left_hip(skeleton.clone().facing([1.0, 0.0, 0.0]).unwrap())
            .distance(Vec3::new(-0.1, 1.0, 0.0))
            < 1e-6
    );
    assert_fails(skeleton.facing([0.0, 1.0, 0.0]), &["up or down"]);
}

#[test]
fn crossfades_are_smooth_even_when_interrupted_and_end_on_the_new_clip() {
    let mut crowd = Crowd::new(&scene::standard_rig(), &scene::standard_config(), 2).unwrap();
    let ids = crowd.spawn_many(&[Spawn::at(Root::IDENTITY); 2]).unwrap();
    crowd.set_details(&ids, &[Detail::PoseOnly; 2]).unwrap();
    crowd.step();
    let mut last = crowd.pose(ids[0]).unwrap().to_vec();
    for step in 0..70 {
        if step % 7 == 0 && step < 35 {
            let play = Play::clip([7, 1, 0, 5, 7][step / 7]).from_time(0.9);
            crowd.play_many(&ids, &[play.fade(0.5), play]).unwrap();
        }
        crowd.step();
        let limit = if step % 7 == 0 && step < 35 { 0.02 } else { 0.15 };
        assert!(furthest(&last, crowd.pose(ids[0]).unwrap()) < limit, "step {step}");
        last = crowd.pose(ids[0]).unwrap().to_vec();
        let flags = crowd.frame().unwrap().flags();
        assert_eq!(
            [0, 1].map(|row| flags[row].contains(Flags::POSE_CUT)),
            [false, step % 7 == 0 && step < 35]
        );
    }
    assert_eq!(last, crowd.pose(ids[1]).unwrap());
}

#[test]
fn raw_data_that_makes_no_sense_is_refused() {
    let joint = |name: &str, parent| Joint::new(name, parent, Transform::IDENTITY);
    assert_fails(Skeleton::new(Vec::new()), &["at least one"]);
    assert_fails(
        Skeleton::new(vec![joint("a", None), joint("a", Some(0))]),
        &["two joints", "\"a\""],
    );
    assert_fails(Skeleton::new(vec![joint("a", Some(0))]), &["after its parent"]);
    assert_fails(
        Skeleton::new((0..4097).map(|it| joint(&it.to_string(), None)).collect()),
        &["4096"],
    );
    assert_fails(Clip::new("c", 0.0, 1, vec![Transform::IDENTITY]), &["frames a second"]);
    assert_fails(Clip::new("c", 30.0, 2, vec![Transform::IDENTITY; 3]), &["whole frames"]);
    assert_fails(Clip::new("c", 30.0, 0, vec![Transform::IDENTITY]), &["whole frames"]);
    assert_fails(
        Clip::new("c", 30.0, 1, vec![Transform::at([f32::NAN; 3])]),
        &["frame 0", "not finite"],
    );
    let clip = Clip::new("c", 30.0, 1, vec![Transform::IDENTITY]).unwrap();
    assert_fails(Rig::new(strand(1, [1.0; 3]), vec![clip]), &["1 joints", "2"]);
}
