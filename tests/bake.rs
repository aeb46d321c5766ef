//! A baked frame is the source at exactly its time, plus the secondary change.

use crate::support::*;
use afterswing::settings::Config;
use afterswing::{Asset, BakeOptions, ImportOptions, Rig, bake};
use glam::Vec3;

#[test]
fn without_secondary_motion_every_frame_is_where_the_file_has_it() {
    let rig = Asset::load(WALK_BVH, &ImportOptions::default()).unwrap().rig().unwrap();
    let baked = bake(&rig, 0, &Config::default(), &BakeOptions::default()).unwrap();
    assert_eq!((baked.rate(), baked.frames().len()), (30.0, 32));
    for (baked, source) in baked.frames().zip(rig.clips()[0].frames()) {
        assert!(furthest(&baked[..1], &source[..1]) < 1e-6);
    }
    let doubled = bake(&rig, 0, &Config::default(), &BakeOptions::at_rate(60.0)).unwrap();
    let hips: Vec<_> = doubled.frames().map(|frame| position(&frame[0])).collect();
    assert_eq!((hips.len(), hips[1]), (63, hips[0]), "the T-pose holds until its cut");
    assert!(hips[3].distance((hips[2] + hips[4]) / 2.0) < 1e-6);
    assert_eq!(
        [24.0, 7.0, 0.5].map(|rate| bake(&rig, 0, &Config::default(), &BakeOptions::at_rate(rate))
            .unwrap()
            .frames()
            .len()),
        [25, 8, 1]
    );
}

#[test]
fn the_change_has_no_added_latency_at_any_rate() {
    let skeleton = strand(1, [0.0, -0.5, 0.0]);
    let accelerating =
        animate(&skeleton, 600.0, 601, |time, pose| pose[0].position[0] = 0.2 * time * time);
    let rig = Rig::new(skeleton, vec![accelerating]).unwrap();
    for rate in [25.0, 60.0, 200.0] {
        let baked = bake(&rig, 0, &chained(1, 7, |_| ()), &BakeOptions::at_rate(rate)).unwrap();
        for (frame, pose) in baked.frames().enumerate().skip(rate as usize / 5) {
            let time = frame as f32 / rate as f32;
            let (segment, behind) = (
                position(&pose[1]) - position(&pose[0]),
                0.2 * (time * time - (time - 0.1) * (time - 0.1)),
            );
            assert_near(pose[0].position[0], 0.2 * time * time, 1e-6);
            assert_near(segment.x / segment.y * 0.5, behind, 1e-5);
            assert_near(segment.length(), 0.5, 1e-6);
        }
    }
}

#[test]
fn a_change_does_not_leak_across_a_cut() {
    let skeleton = strand(1, [0.0, -0.5, 0.0]);
    let clip = animate(&skeleton, 120.0, 120, |time, pose| {
        pose[0].position[0] = if time < 0.505 { time } else { 5.0 }
    });
    let baked = bake(
        &Rig::new(skeleton, vec![clip]).unwrap(),
        0,
        &chained(1, 8, |_| ()),
        &BakeOptions::default(),
    )
    .unwrap();
    let swing: Vec<_> = baked
        .frames()
        .map(|it| degrees_apart(position(&it[1]) - position(&it[0]), Vec3::NEG_Y))
        .collect();
    assert!(swing[60] > 10.0 && swing[61..].iter().all(|&degrees| degrees < 1e-3));
}
