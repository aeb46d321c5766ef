//! Bare positions read the same however numpy stored them.

use afterswing::{Asset, ImportOptions};
use glam::{DVec3, Vec3};

use super::*;
use crate::support::*;

fn read(bytes: &[u8], options: &ImportOptions) -> afterswing::Result<Asset> {
    Asset::from_bytes(bytes, "clip.npy", options)
}

#[test]
fn every_layout_gives_the_stored_positions() {
    let values = figure(|time, _| DVec3::X * time);
    let plain_file = npy("<f8", "False", "241, 22, 3", bytemuck::cast_slice(&values));
    let narrow = Vec::from_iter(values.iter().flat_map(|&it| (it as f32).to_be_bytes()));
    let turned = Vec::from_iter(
        (0..values.len()).map(|at| values[at % 241 * 66 + at / 241 % 22 * 3 + at / (241 * 22)]),
    );
    let (rate, betas) =
        (npy("<i8", "False", "", &60i64.to_le_bytes()), npy("<f8", "False", "1,", &[0; 8]));
    let pickle = npy("|O", "False", "", b"\x80\x04N.");
    for (bytes, options) in [
        (plain_file.clone(), at_rate(FPS)),
        (npy(">f4", "False", "241, 22, 3", &narrow), at_rate(FPS)),
        (npy("<f8", "True", "241, 22, 3", bytemuck::cast_slice(&turned)), at_rate(FPS)),
        (npy("<f8", "False", "1, 241, 22, 3", bytemuck::cast_slice(&values)), at_rate(FPS)),
        (
            npz(&[("betas", &betas), ("meta", &pickle), ("joints", &plain_file), ("fps", &rate)]),
            ImportOptions::default(),
        ),
    ] {
        let baked = plain(&read(&bytes, &options).unwrap().rig().unwrap(), 0, FPS);
        let found = Vec::from_iter(baked.frames().flatten().flat_map(|joint| joint.position));
        assert_eq!(found.len(), values.len());
        assert!(
            found
                .iter()
                .zip(&values)
                .all(|(&found, stored)| (f64::from(found) - stored).abs() < 1e-5)
        );
    }
}

#[test]
fn humanml3d_features_turn_and_travel() {
    let mut frame = [0.0; 263];
    // A quarter turn to the left in each frame, and a metre straight ahead after it.
    frame[..7].copy_from_slice(&[-std::f64::consts::FRAC_PI_4, 0.0, 1.0, 0.9, 0.1, 0.8, 0.0]);
    let asset = Asset::from_positions(&frame.repeat(3), &[3, 263], &at_rate(20.0)).unwrap();
    let baked = plain(&asset.rig().unwrap(), 0, 20.0);
    let expected = [
        ([0.0, 0.9, 0.0], [0.1, 0.8, 0.0]),
        ([1.0, 0.9, 0.0], [1.0, 0.8, -0.1]),
        ([1.0, 0.9, -1.0], [0.9, 0.8, -1.0]),
    ];
    for (pose, (pelvis, hip)) in baked.frames().zip(expected) {
        assert!(
            position(&pose[0]).distance(Vec3::from(pelvis))
                + position(&pose[1]).distance(Vec3::from(hip))
                < 1e-5
        );
    }
}

#[test]
fn an_unknown_order_gets_what_needs_no_bones() {
    let asset = Asset::from_positions(
        &figure(|_, _| DVec3::ZERO)[..240 * 66],
        &[240, 11, 3],
        &at_rate(FPS),
    );
    assert_fails(asset, &["do not fill"]);
    let some = Vec::from_iter(
        figure(|_, _| DVec3::ZERO).chunks(66).flat_map(|frame| frame[..51].to_vec()),
    );
    let row = evaluator("")
        .evaluate(&Asset::from_positions(&some, &[241, 17, 3], &at_rate(FPS)).unwrap())
        .remove(0)
        .row;
    assert!(row.message.contains("no order of 17 joints") && row.metrics.jerk_mean.is_some());
    assert_eq!(
        [row.metrics.bone_length_drift, row.metrics.foot_skate, row.metrics.actions],
        [None; 3]
    );
}

#[test]
fn a_file_that_cannot_be_used_says_why() {
    let whole = npy("<f4", "False", "2, 22, 3", &[0; 528]);
    assert_fails(read(&whole, &ImportOptions::default()), &["clip.npy", "--fps"]);
    for (bytes, words) in [
        (npy("<f4", "False", "2000000, 22, 3", &[0; 528]), "cut off"),
        (npy("<f4", "False", "2000000000, 22, 3", &[0; 528]), "2 GiB"),
        (npy("<f4", "False", "99999999999, 99999999999, 3", &[]), "declares"),
        (npy("<f4", "False", "0xFFFFFFFFFFF, 0xFFFFFFFFFFF, 3", &[]), "not whole numbers"),
        (npy("<f4", "False", "0, 22, 3", &[]), "empty"),
        (npy("<f16", "False", "2, 22, 3", &[0; 2112]), "not float16, float32 or float64"),
        (npy("<f4", "False", "2, 66", &[0; 528]), "[frames, joints, 3]"),
        (npy("<f4", "False", "2, 22, 3", &[0xFF; 528]), "not finite in any frame"),
    ] {
        assert_fails(read(&bytes, &at_rate(FPS)), &["clip.npy", words]);
    }
    for bytes in [npz(&[("joints", &whole)]), whole] {
        assert!((0..bytes.len()).all(|len| read(&bytes[..len], &at_rate(FPS)).is_err()));
    }
}

#[test]
fn a_bad_number_counts_in_any_feature_and_a_bad_clip_costs_only_its_own_row() {
    let mut features = vec![0.5; 3 * 10 * 263];
    features[200] = f64::NAN;
    features[10 * 263..20 * 263].fill(f64::NAN);
    let desk = desk::Desk::new();
    desk.write("batch.npy", npy("<f8", "False", "3, 10, 263", bytemuck::cast_slice(&features)));
    desk.exits(0, "eval batch.npy --fps 20 --out out");
    let lines = desk.text("out/clips.jsonl");
    let rows = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let found = Vec::from_iter(rows.map(|row| {
        format!("{} {} {}", row["clip"], row["status"], row["non_finite"]).replace('"', "")
    }));
    assert_eq!(found, ["batch_0 ok 1", "batch_1 error null", "batch_2 ok 0"]);
    assert!(desk.exits(0, "inspect batch.npy --fps 20").1.contains("\"batch_1\" is left out"));
}

#[test]
fn rotations_in_the_shape_of_positions_get_a_warning() {
    let mut random = random::Random(0);
    let angles = Vec::from_iter((0..50 * 72).map(|_| random.within(-1.0, 1.0)));
    let warnings = |values: &[f64], shape| {
        Asset::from_positions(values, shape, &at_rate(FPS)).unwrap().warnings
    };
    assert!(warnings(&angles, &[50, 24, 3])[0].contains("rotations"));
    assert!(warnings(&figure(|_, _| DVec3::ZERO), &[241, 22, 3]).is_empty());
}
