//! A body on four legs.

use afterswing::{Joint, Plane, Skeleton};

use super::*;

/// Two pairs of the creature's legs a metre apart, with the front pair a quarter of a cycle behind.
pub fn quadruped() -> Rig {
    let standard = scene::standard_rig();
    let own = &standard.skeleton().joints()[..9];
    let mut joints = own.to_vec();
    joints.push(Joint::new("Chest", Some(0), Transform::at([0.0, 0.0, 1.0])));
    for joint in &own[1..] {
        let name = joint.name.replace("Left", "LeftFront").replace("Right", "RightFront");
        joints.push(Joint::new(name, joint.parent.map(|parent| parent + 9), joint.rest));
    }
    let skeleton = Skeleton::new(joints).unwrap();
    let walk = Vec::from_iter(standard.clips()[WALK].frames());
    let clip = animate(&skeleton, 30.0, 31, |time, pose| {
        let frame = (time * 30.0).round() as usize;
        let fore = walk[(frame + 22) % 30];
        pose[..9].copy_from_slice(&walk[frame][..9]);
        pose[10..].copy_from_slice(&fore[1..9]);
        let undo = Quat::from_array(pose[0].rotation).inverse();
        pose[9].rotation = (undo * Quat::from_array(fore[0].rotation)).into();
        pose[9].position =
            (undo * Vec3::new(0.0, fore[0].position[1] - pose[0].position[1], 1.0)).into();
    });
    Rig::new(skeleton, vec![clip]).unwrap()
}

#[test]
fn four_feet_step_in_their_clip_s_order_and_stay_planted() {
    for speed in [0.3, 0.7, 1.25] {
        let along =
            |time: f64| Agent::at(1, [speed * time.min(6.0), 0.0, 0.0]).velocity([speed, 0.0, 0.0]);
        let film = Film::of_agent(&mut crowd_of(&quadruped(), "", None), 10.0, along);
        let order = ["LeftFoot", "LeftFrontFoot", "RightFoot", "RightFrontFoot"];
        let place = |name: &str| order.iter().position(|it| *it == name).unwrap();
        let steps = &film.footsteps[..film.steps_between(0.0, 6.0)];
        assert!(
            steps.len() > 12
                && steps.array_windows().all(|[a, b]| (place(&a.1) + 1) % 4 == place(&b.1))
        );
        assert_eq!((film.steps_between(9.0, 10.0), film.resets), (0, 0));
        for leg in &film.legs {
            let still = film.frames[..360]
                .array_windows()
                .filter(|[a, b]| (a[leg[3]].x - b[leg[3]].x).abs() < 1e-4);
            assert!(still.count() > 190);
        }
    }
}

#[test]
fn a_body_on_four_legs_pitches_to_a_slope() {
    let slope = Plane::new([0.0; 3], [-0.3, 1.0, 0.0]).unwrap();
    let mut crowd = crowd_of(&quadruped(), "", Some(Arc::new(slope)));
    let film = Film::of_agent(&mut crowd, 6.0, |time| straight(0.8)(time).on_ground());
    let back = film.frames[120..].iter().map(|frame| frame[9] - frame[0]).sum::<DVec3>();
    assert_near(back.y / back.x, 0.3, 0.05);
    assert!(film.mean_slide() < 0.01);
}
