//! Between its keys, a stored clip stays within 1 mm of its source curve, or says that it does not.

use crate::support::gltf::Gltf;
use crate::support::*;
use afterswing::{Rig, Skeleton};
use glam::{Quat, Vec3};

/// The furthest that playback is from `tip` at the end of the hierarchy.
fn worst_error(rig: &Rig, tip: impl Fn(f32) -> Vec3) -> f32 {
    let times = (0..499).map(|step| f64::from(step) / 499.0 * rig.clips()[0].duration());
    times
        .map(|time| played(rig, 0, time).last().unwrap().distance(tip(time as f32)))
        .fold(0.0, f32::max)
}

fn swinging(skeleton: &Skeleton, degrees_per_frame: f32) -> Rig {
    let clip = animate(skeleton, 10.0, 5, |time, pose| {
        pose[1].rotation = about(Vec3::X, 10.0 * time * degrees_per_frame)
    });
    Rig::new(skeleton.clone(), vec![clip]).unwrap()
}

#[test]
fn fast_turns_get_more_rows_and_slow_ones_do_not() {
    let skeleton = strand(3, [0.0, 0.75, 0.0]);
    for (degrees, rows) in [(5.0, 1), (40.0, 2), (100.0, 4), (170.0, 8)] {
        let rig = swinging(&skeleton, degrees);
        let tip = |time: f32| {
            0.75 * Vec3::Y
                + Quat::from_array(about(Vec3::X, 10.0 * time * degrees)) * (1.5 * Vec3::Y)
        };
        assert_eq!(rig.rows_per_frame(0).unwrap(), rows, "{degrees}");
        assert!(worst_error(&rig, tip) < 1e-3 && rig.warnings().is_empty(), "{degrees}");
    }
}

fn arcing(speed: f32) -> Rig {
    let mut gltf = Gltf::arm();
    let keys = [
        [0.0; 3],
        [0.0, 1.0, 0.0],
        [speed, 0.0, 0.0],
        [-speed, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0; 3],
    ];
    gltf.channel(2, "translation", "CUBICSPLINE", &[0.0, 0.25], keys.as_flattened());
    gltf.read().unwrap().rig().unwrap()
}

#[test]
fn a_cubic_curve_is_followed_up_to_8_rows_a_frame_and_then_warned_of() {
    let rig = arcing(4.0);
    let tip = |time: f32| Vec3::new(4.0 * time * (1.0 - 4.0 * time), 2.0, 0.0);
    assert!(rig.rows_per_frame(0).unwrap() > 1 && rig.warnings().is_empty());
    assert!(worst_error(&rig, tip) < 1e-3);

    let wild = arcing(100.0);
    assert_eq!(wild.rows_per_frame(0).unwrap(), 8);
    assert!(wild.warnings()[0].contains("mm off the source curve even with 8 rows"));
}

#[test]
fn a_step_key_holds_until_its_time() {
    let mut gltf = Gltf::arm();
    gltf.channel(
        2,
        "translation",
        "STEP",
        &[0.0, 0.5, 1.0],
        &[0.0, 1.0, 0.0, 0.05, 1.0, 0.0, 0.05, 1.0, 0.0],
    );
    let rig = gltf.read().unwrap().rig().unwrap();
    assert!(
        worst_error(&rig, |time| Vec3::new(if time < 0.5 { 0.0 } else { 0.05 }, 2.0, 0.0)) < 1e-6
    );
    assert_eq!((rig.rows_per_frame(0).unwrap(), rig.cuts(0).unwrap()), (1, vec![]));
}

#[test]
fn a_cut_holds_however_many_rows_there_are() {
    let skeleton = strand(3, [0.0, 0.75, 0.0]);
    let clip = animate(&skeleton, 30.0, 21, |time, pose| {
        pose[1].rotation = about(Vec3::X, 1200.0 * time);
        pose[1].position[0] = if time > 0.32 { 9.0 } else { 0.0 };
    });
    let rig = Rig::new(skeleton, vec![clip]).unwrap();
    assert!(rig.rows_per_frame(0).unwrap() > 1);
    assert_eq!(rig.cuts(0).unwrap(), [10]);
    assert!(played(&rig, 0, 9.9 / 30.0)[3].distance(played(&rig, 0, 9.0 / 30.0)[3]) < 1e-5);
}
