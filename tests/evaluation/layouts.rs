//! Every layout of positions gives the same clip, and what is not a clip is named with its reason.

use afterswing::Up;

use super::*;
use crate::support::*;

const FRAMES: usize = 241;

fn walking() -> Vec<f64> {
    figure(|time, _| DVec3::X * 0.1 * time)
}

fn read(bytes: &[u8]) -> Asset {
    Asset::from_bytes(bytes, "clip.npz", &at_rate(FPS)).unwrap()
}

fn integers(values: &[i64]) -> Vec<u8> {
    npy("<i8", "False", &format!("{},", values.len()), bytemuck::cast_slice(values))
}

#[test]
fn flat_columns_frames_last_and_float16_are_the_same_positions() {
    let values = walking();
    let turned = Vec::from_iter((0..values.len()).map(|at| values[at % FRAMES * 66 + at / FRAMES]));
    let halves =
        Vec::from_iter(values.iter().flat_map(|&it| half::f16::from_f64(it).to_le_bytes()));
    for (bytes, metres) in [
        (floats(&[FRAMES, 66], &values), 1e-5),
        (floats(&[1, FRAMES, 66], &values), 1e-5),
        (floats(&[22, 3, FRAMES], &turned), 1e-5),
        (floats(&[1, 22, 3, FRAMES], &turned), 1e-5),
        (npy("<f2", "False", "241, 22, 3", &halves), 1e-3),
        (npz(&[("poses", &floats(&[FRAMES, 22, 3], &values))]), 1e-5),
    ] {
        let asset = read(&bytes);
        assert_eq!((asset.format(), &asset.warnings[..]), ("positions", &[][..]));
        assert_same_points(&positions_of(&asset, 0), &points(&values), metres);
    }
}

#[test]
fn lengths_take_off_padding_or_part_clips_that_lie_end_to_end() {
    let values = walking();
    let mut padded = values.repeat(3);
    padded[100 * 66..FRAMES * 66].fill(0.0);
    let batch = floats(&[3, FRAMES, 22, 3], &padded);
    let asset = read(&npz(&[("motion", &batch), ("lengths", &integers(&[100, 241, 300]))]));
    assert_same_points(&positions_of(&asset, 0), &points(&values[..6600]), 1e-5);
    assert_eq!(Vec::from_iter(asset.clips.iter().map(|it| it.frames().len())), [100, 241]);
    assert!(asset.warnings[0].contains("\"motion_2\" is left out: its length of 300"));

    let too_few = npz(&[("motion", &batch), ("lengths", &integers(&[100, 241]))]);
    assert_fails(Asset::from_bytes(&too_few, "a.npz", &at_rate(FPS)), &["lengths has 2 entries"]);

    let single = floats(&[FRAMES, 22, 3], &values);
    let asset = read(&npz(&[("motion", &single), ("lengths", &integers(&[41, 200]))]));
    assert_same_points(&positions_of(&asset, 1), &points(&values[41 * 66..]), 1e-5);
    let of_bones = read(&npz(&[("motion", &single), ("lengths", &floats(&[2], &[0.4, 0.4]))]));
    assert_eq!(of_bones.clips[0].frames().len(), FRAMES);
}

#[test]
fn kit_s_features_get_its_skeleton_at_a_human_s_size() {
    // SMPL's joints that are nearest to KIT's, at half size in millimetres.
    let joints = [3, 9, 12, 15, 17, 19, 21, 16, 18, 20, 2, 5, 8, 11, 11, 1, 4, 7, 10, 10];
    let mut frame = vec![0.0, 0.0, 10.0, 500.0 * STANDING[0][1]];
    frame.extend(joints.iter().flat_map(|&joint| STANDING[joint]).map(|it| 500.0 * it));
    frame.resize(251, 0.0);
    let asset = read(&floats(&[20, 251], &frame.repeat(20)));
    assert_eq!((asset.unit_uncertain, asset.up), (false, Up::Y));
    assert!(asset.warnings[0].contains("KIT-ML's skeleton"), "{:?}", asset.warnings);
    let last = &positions_of(&asset, 0)[19 * 21..];
    let ankle = last[asset.skeleton.find("left_ankle").unwrap()];
    assert!((0.9..1.1).contains(&last[0].y) && ankle.x > 0.09 && ankle.y < 0.1);
    assert!((last[0].z - 190.0 * asset.unit.metres()).abs() < 1e-5);
    assert!(evaluator("").evaluate(&asset)[0].row.metrics.foot_skate.is_some());
}

#[test]
fn what_lies_beside_positions_is_no_clip_unless_it_is_picked() {
    let desk = Desk::new();
    let array = floats(&[FRAMES, 22, 3], &walking());
    let names = ["body_lin_vel_w", "body_pos_w", "markers", "dof_pos", "vertices"];
    desk.write("robot.npz", npz(&names.map(|name| (name, &array[..]))));
    let shorter = floats(&[100, 22, 3], &walking()[..6600]);
    desk.write("takes.npz", npz(&[("walk", &array), ("rotation_left", &shorter)]));
    desk.exits(0, "eval robot.npz takes.npz --fps 60 --out all");
    assert_eq!(column(&desk, "all/clips.csv", "clip"), ["body_pos_w", "rotation_left", "walk"]);
    assert!(column(&desk, "all/clips.csv", "message")[0].contains("body_lin_vel_w [241, 22, 3]"));

    desk.exits(0, "eval robot.npz takes.npz --fps 60 --array markers --out picked");
    let picked = rows(&desk, "picked/clips.csv");
    assert_eq!((&*picked[0]["clip"], &*picked[1]["status"]), ("markers", "error"));
    assert!(picked[1]["message"].contains("unknown array \"markers\""));
    assert_eq!(
        desk.json("inspect robot.npz --fps 60 --array markers")["clips"][0]["name"],
        "markers"
    );
}

#[test]
fn each_skipped_file_has_its_reason_and_finding_no_clip_is_a_doubt() {
    let desk = Desk::new();
    let pickle = npy("|O", "False", "", b"\x80\x04N.");
    let mut random = random::Random(1);
    let noise = Vec::from_iter((0..50 * 768).map(|_| random.within(-1.0, 1.0)));
    let cases: [(&str, Vec<u8>, &str); 8] = [
        ("audio.npy", floats(&[50, 768], &noise), "keep no bones"),
        ("dict.npz", npz(&[("arr_0", &pickle)]), "a.dtype == object"),
        ("mean.npy", floats(&[263], &noise[..263]), "found [263]"),
        ("model.pt", npz(&[]), "torch.load"),
        ("motion.pkl", b"\x80\x04N.".to_vec(), "encoding='latin1'"),
        ("notes.txt", b"notes".to_vec(), "not BVH"),
        ("results.npy", pickle.clone(), "np.load(f, allow_pickle=True).item()"),
        ("speeds.npz", npz(&[("vel", &floats(&[FRAMES, 22, 3], &walking()))]), "--array"),
    ];
    for (name, bytes, _) in &cases {
        desk.write(&format!("data/{name}"), bytes);
    }
    assert!(desk.exits(0, "eval data --fps 20 --out out").1.contains("warning: no clip was found"));
    let skipped = desk.text("out/skipped.txt");
    assert_eq!(skipped.lines().count(), cases.len());
    for (line, (name, _, words)) in skipped.lines().zip(&cases) {
        assert!(line.starts_with(&format!("{name}\t")) && line.contains(words), "{line}");
    }
    assert!(desk.exits(1, "eval data --fps 20 --strict --out out").1.contains("error: no clip"));
    desk.fails(1, "inspect data/motion.pkl", &["pickle", "np.savez"]);

    // An empty shard of a dataset with clips is no failure.
    for shard in 0..2 {
        desk.exits(0, &format!("eval walk.bvh --strict --shard {shard}/2 --out shard{shard}"));
    }
}
