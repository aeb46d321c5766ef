//! A crowd can change every frame, and a bad call changes nothing.

use crate::support::random::Random;
use crate::support::*;
use afterswing::settings::Channel;
use afterswing::{
    CharacterId, Crowd, Detail, Error, Flags, Play, Root, Spawn, Teleport, Transform, scene,
};
use glam::{Affine3A, Quat, Vec3};

fn empty(capacity: usize) -> Crowd {
    Crowd::new(&scene::standard_rig(), &scene::standard_config(), capacity).unwrap()
}

fn runner() -> Spawn {
    Spawn::at(Root::IDENTITY).playing(Play::clip(2))
}

#[test]
fn a_row_is_reused_but_an_id_never_is() {
    let mut crowd = empty(2);
    let [first, second] = [(); 2].map(|()| crowd.spawn(runner()).unwrap());
    assert_fails(crowd.spawn(runner()), &["holds 2 of 2"]);
    crowd.step();
    crowd.despawn(first).unwrap();
    let third = crowd.spawn(runner()).unwrap();
    assert!(third != first && third.row() == first.row() && !crowd.contains(first));
    assert!(matches!(crowd.root(first), Err(Error::StaleId(id)) if id == first));
    assert_fails(crowd.pose(third), &["no frame"]);
    crowd.step();
    assert_eq!(crowd.frame().unwrap().ids(), [third, second]);
}

#[test]
fn every_bad_call_is_an_error_that_changes_nothing() {
    let mut crowd = empty(4);
    let ids = crowd.spawn_many(&[runner(); 3]).unwrap();
    let (id, stale) = (ids[0], ids[2]);
    crowd.despawn(stale).unwrap();
    crowd.step();
    let (here, nowhere) = (Root::IDENTITY, Root::new([f64::NAN, 0.0, 0.0], 0.0));
    let unturned = Root { rotation: [0.0; 4], ..here };
    let pose = rest_pose(crowd.rig().skeleton());
    let mut broken = [pose.clone(), pose.clone()].concat();
    broken[70].position[1] = f32::INFINITY;

    let before = crowd.snapshot();
    let mut refuses = |words: &str, call: &dyn Fn(&mut Crowd) -> afterswing::Result<()>| {
        assert_fails(call(&mut crowd), &[words]);
        assert!(crowd.snapshot() == before, "{words}");
    };
    for gone in [stale, CharacterId::NONE, CharacterId::from_bits(u64::MAX)] {
        refuses("not in this crowd", &|it| it.despawn_many(&[id, gone]));
        refuses("not in this crowd", &|it| it.set_roots(&[id, gone], &[here; 2]));
        refuses("not in this crowd", &|it| it.set_details(&[id, gone], &[Detail::Asleep; 2]));
        refuses("not in this crowd", &|it| it.release_root(gone));
    }
    refuses("listed twice", &|it| it.despawn_many(&[id, id]));
    refuses("2 ids were given with 1 values", &|it| it.set_roots(&ids[..2], &[here]));
    refuses("63 transforms", &|it| it.set_local_pose(id, &pose[1..]));
    refuses("joint 6", &|it| it.set_local_poses(&ids[..2], &broken));
    refuses("not finite", &|it| it.set_roots(&ids[..2], &[here, nowhere]));
    refuses("unit quaternion", &|it| {
        it.teleport_many(&ids[..2], &[here, unturned], Teleport::CarryHistory)
    });
    refuses("velocity", &|it| it.set_velocities(&ids[..2], &[[1.0; 3], [f64::NAN; 3]]));
    refuses("scale of NaN", &|it| it.set_scales(&ids[..2], &[2.0, f32::NAN]));
    refuses("speed of inf", &|it| it.set_speed(id, f64::INFINITY));
    refuses("no clip 8", &|it| it.play_many(&ids[..2], &[Play::clip(1), Play::clip(8)]));
    refuses("fade of -1", &|it| it.play(id, Play::clip(1).fade(-1.0)));
    refuses("start time of NaN", &|it| it.play(id, Play::clip(1).from_time(f64::NAN)));
    refuses("closest: \"tail\"", &|it| it.set_response(id, "tale", 1.0));
    refuses("weight of 2", &|it| it.set_response(id, "tail", 2.0));
    refuses("scale of 0", &|it| it.spawn_many(&[runner(), runner().scale(0.0)]).map(drop));
    refuses("no room for 3", &|it| it.spawn_many(&[runner(); 3]).map(drop));
    refuses("frame of -0.1", &|it| it.advance(-0.1).map(drop));
    refuses("frame of NaN", &|it| it.advance(f64::NAN).map(drop));
}

#[test]
fn a_crowd_that_memory_cannot_hold_is_refused_at_once() {
    let build = |capacity| Crowd::new(&scene::standard_rig(), &scene::standard_config(), capacity);
    assert_fails(build(0), &["at least one"]);
    assert_fails(build(2_000_000_000), &["2000000000 characters", "TB"]);
    assert_fails(build(usize::MAX), &["past the limit"]);
}

#[test]
fn the_caller_can_take_the_root_and_the_pose_and_hand_them_back() {
    let mut crowd = empty(1);
    let id = crowd.spawn(runner()).unwrap();
    let travel = |crowd: &mut Crowd| {
        let start = crowd.root(id).unwrap().position;
        (0..40).for_each(|_| crowd.step());
        glam::DVec3::from(crowd.root(id).unwrap().position).distance(start.into())
    };
    crowd.set_velocity(id, [0.0, 0.0, 1.5]).unwrap();
    assert_near(travel(&mut crowd), 1.0, 1e-9);
    crowd.release_root(id).unwrap();
    assert_near(travel(&mut crowd), 3.5 * 40.0 / 60.0, 1e-4);
    crowd.set_speed(id, 2.0).unwrap();
    crowd.set_scale(id, 0.25).unwrap();
    assert_near(travel(&mut crowd), 3.5 * 20.0 / 60.0, 1e-4);

    crowd.set_local_pose(id, &rest_pose(crowd.rig().skeleton())).unwrap();
    assert_eq!(travel(&mut crowd), 0.0);
    assert_eq!(
        crowd.pose(id).unwrap()[0],
        Transform { scale: 0.25, ..Transform::at([0.0, 0.97 / 4.0, 0.0]) }
    );
    crowd.play(id, Play::clip(1)).unwrap();
    assert!(travel(&mut crowd) > 0.2);
}

#[test]
fn coming_back_to_full_detail_causes_no_pop() {
    for detail in [Detail::PoseOnly, Detail::Asleep] {
        let mut crowd = empty(2);
        let [id, plain] = [(); 2].map(|()| crowd.spawn(runner()).unwrap());
        crowd.set_detail(plain, Detail::PoseOnly).unwrap();
        crowd.set_velocities(&[id, plain], &[[0.0, 0.0, 3.5]; 2]).unwrap();
        (0..20).for_each(|_| crowd.step());
        let effect = |crowd: &Crowd| furthest(crowd.pose(id).unwrap(), crowd.pose(plain).unwrap());
        let full_effect = effect(&crowd);

        crowd.set_details(&[id, plain], &[detail; 2]).unwrap();
        let start = crowd.root(id).unwrap();
        (0..30).for_each(|_| crowd.step());
        assert_eq!(effect(&crowd), 0.0);
        assert_eq!(crowd.root(id).unwrap() == start, detail == Detail::Asleep);
        assert_eq!(
            crowd.frame().unwrap().flags()[0].contains(Flags::ASLEEP),
            detail == Detail::Asleep
        );

        crowd.set_details(&[id, plain], &[Detail::Full, Detail::PoseOnly]).unwrap();
        let (paused_at, mut last) = (crowd.root(id).unwrap().position[2], 0.0);
        crowd.step();
        assert_eq!(effect(&crowd), 0.0);
        assert_near(crowd.root(id).unwrap().position[2], paused_at + 3.5 / 60.0, 1e-9);
        for _ in 0..10 {
            crowd.step();
            assert!((effect(&crowd) - last).abs() < 3.5 / 60.0 * 1.3);
            last = effect(&crowd);
        }
        assert!(last > full_effect / 2.0);
    }
}

#[test]
fn under_churn_every_frame_shows_exactly_who_is_there() {
    let (mut crowd, random) = (empty(200), &mut Random(5));
    let mut ids = Vec::new();
    for step in 0..300 {
        let growing = step % 100 < 50;
        for _ in 0..random.below(12) {
            if ids.len() < 200 && random.chance(if growing { 0.8 } else { 0.2 }) {
                ids.push(crowd.spawn(runner()).unwrap());
            } else if !ids.is_empty() {
                crowd.despawn(ids.swap_remove(random.below(ids.len()))).unwrap();
            }
            if !ids.is_empty() {
                crowd
                    .set_detail(
                        random.pick(&ids),
                        random.pick(&[Detail::Full, Detail::PoseOnly, Detail::Asleep]),
                    )
                    .unwrap();
                crowd
                    .set_root(random.pick(&ids), Root::new([f64::from(step), 0.0, 0.0], 0.0))
                    .unwrap();
            }
        }
        crowd.step();
        let frame = crowd.frame().unwrap();
        assert_eq!(crowd.len(), ids.len());
        for row in 0..200 {
            let pose: &[u8] = bytemuck::cast_slice(frame.pose(row).unwrap());
            match ids.iter().find(|id| id.row() == row) {
                Some(&id) => {
                    assert_eq!(
                        (frame.ids()[row], frame.roots()[row]),
                        (id, crowd.root(id).unwrap())
                    );
                    assert_eq!(
                        frame.flags()[row].contains(Flags::ASLEEP),
                        crowd.detail(id).unwrap() == Detail::Asleep
                    );
                }
                None => assert!(
                    frame.ids()[row] == CharacterId::NONE && pose.iter().all(|&byte| byte == 0)
                ),
            }
        }
    }
}

#[test]
fn churn_leaves_no_empty_blocks_behind() {
    let (mut thinned, _) = standard_scene(&scene::standard_config(), 1600);
    thinned.step();
    thinned.despawn_many(&Vec::from_iter(thinned.ids().filter(|id| id.row() % 16 != 0))).unwrap();
    thinned.step();
    // A snapshot holds every block that a step runs.
    assert!(thinned.snapshot().len() < 130 * thinned.bytes_per_character());
}

#[test]
fn output_narrows_to_channels_joints_and_steps_and_skinning_maps_rest_to_pose() {
    let mut config = scene::standard_config();
    let (mut whole, _) = standard_scene(&config, 3);
    config.output.channels = vec![Channel::Skinning, Channel::Pose];
    config.output.joints = ["Tail6", "Hips", "Head"].map(str::to_owned).into();
    config.output.every_nth_step = 4;
    let (mut narrow, _) = standard_scene(&config, 3);
    (0..9).for_each(|_| whole.step());
    (0..11).for_each(|_| narrow.step());

    let frame = narrow.frame().unwrap();
    assert_eq!((frame.step(), narrow.previous_frame().unwrap().step()), (8, 4));
    assert_eq!(
        (&frame.schema().joints[..], &frame.schema().parents[..]),
        (&["Hips", "Tail6", "Head"].map(str::to_owned)[..], &[-1, 0, 0][..])
    );
    assert!(frame.roots().is_empty() && frame.ids().is_empty() && frame.energies().is_empty());
    let tail =
        whole.frame().unwrap().pose(2).unwrap()[whole.rig().skeleton().find("Tail6").unwrap()];
    assert_eq!(frame.pose(2).unwrap()[1], tail);

    let (vertex, offset) = (Vec3::new(0.0, 0.8, -0.87), Vec3::new(0.1, 0.2, 0.3));
    let skinned = frame.skinning()[2 * 3 + 1]
        .map(|row| glam::Vec4::from(row).dot((vertex + offset).extend(1.0)));
    let joint = Affine3A::from_scale_rotation_translation(
        Vec3::splat(tail.scale),
        Quat::from_array(tail.rotation),
        position(&tail),
    );
    assert!(Vec3::from(skinned).distance(joint.transform_point3(offset)) < 1e-5);
}

#[test]
fn events_come_in_order_and_those_that_do_not_fit_are_counted() {
    let events = |room: f64| {
        let mut config = afterswing::scene::standard_config();
        config.signals.enable_region_speed_signal = true;
        config.signals.region_signal_debug_interval = 0.0;
        config.output.events_per_character = room;
        let (mut crowd, _) = standard_scene(&config, 300);
        (0..20).for_each(|_| crowd.step());
        (crowd.events().to_vec(), crowd.events_dropped() as usize)
    };
    let (all, none) = events(20.0);
    assert!(none == 0 && all.is_sorted_by_key(|it| (it.id.row(), it.region, it.kind)));
    assert_eq!(events(0.1), (all[..30].to_vec(), all.len() - 30));
}
