//! `duplicate_of` names copies, however they are stored and however the run is split, and no others.

use glam::DQuat;

use super::*;

/// A figure that waves its left arm and drifts, sampled at `fps` for four seconds.
fn waving(fps: f64, pace: f64, place: impl Fn(DVec3, usize) -> DVec3) -> Vec<DVec3> {
    let point = |frame: usize, joint: usize| {
        let time = frame as f64 / fps;
        let mut at = DVec3::from(STANDING[joint]);
        if joint == 18 || joint == 20 {
            let shoulder = DVec3::from(STANDING[16]);
            at = shoulder + DQuat::from_rotation_z(1.0 + (pace * time).sin()) * (at - shoulder);
        }
        place(at + DVec3::Z * 0.02 * time, joint)
    };
    let frames = 0..(4.0 * fps) as usize;
    frames
        .flat_map(|frame| (0..22).map(move |joint| (frame, joint)))
        .map(|it| point(it.0, it.1))
        .collect()
}

fn file(points: &[DVec3], fps: f64) -> Vec<u8> {
    let positions = floats(&[points.len() / 22, 22, 3], bytemuck::cast_slice(points));
    npz(&[("joints", &positions), ("fps", &floats(&[], &[fps]))])
}

fn dataset() -> Desk {
    let desk = Desk::new();
    let plain = waving(60.0, 3.0, |at, _| at);
    let turn = DQuat::from_rotation_y(2.0);
    let other_side = [0, 2, 1, 3, 5, 4, 6, 8, 7, 9, 11, 10, 12, 14, 13, 15, 17, 16, 19, 18, 21, 20];
    let mirror = |pose: &[DVec3]| other_side.map(|joint| pose[joint] * DVec3::new(-1.0, 1.0, 1.0));
    for (name, points, fps) in [
        ("a", plain.clone(), 60.0),
        ("copy-in-cm-z-up", waving(60.0, 3.0, |at, _| 100.0 * DVec3::new(at.x, -at.z, at.y)), 60.0),
        (
            "copy-moved-turned",
            waving(60.0, 3.0, |at, _| turn * at + DVec3::new(500.0, 0.0, -3.0)),
            60.0,
        ),
        ("copy-relabelled", plain.clone(), 24.0),
        ("copy-renamed", plain.clone(), 60.0),
        ("copy-resampled-turned", waving(20.0, 3.0, |at, _| turn * at), 20.0),
        (
            "other-hand",
            waving(60.0, 3.0, |at, it| at + DVec3::Z * 0.15 * f64::from(it == 21)),
            60.0,
        ),
        ("other-half", plain[..120 * 22].to_vec(), 60.0),
        ("other-mirrored", plain.chunks(22).flat_map(mirror).collect(), 60.0),
        ("other-pace", waving(20.0, 3.2, |at, _| at), 20.0),
        ("other-take", waving(60.0, 3.02, |at, _| at), 60.0),
    ] {
        desk.write(&format!("data/{name}.npz"), file(&points, fps));
    }
    desk
}

#[test]
fn copies_are_named_and_near_misses_are_not() {
    let desk = dataset();
    assert_eq!(desk.json("eval data --out out")["duplicates"], 5);
    for row in rows(&desk, "out/clips.csv") {
        let expected = if row["file"].starts_with("copy") { "a.npz" } else { "" };
        assert_eq!(row["duplicate_of"], expected, "{}", row["file"]);
    }
}

#[test]
fn clips_that_only_turn_a_joint_in_place_are_copies_only_if_they_turn_it_alike() {
    let desk = Desk::new();
    let head = "HIERARCHY ROOT prop { OFFSET 0 0 0 CHANNELS 1 Yrotation }";
    for (name, angle) in [("a", 10), ("b", 20), ("c", 10)] {
        let text = format!("{head}\nMOTION\nFrames: 2\nFrame Time: 0.1\n0\n{angle}\n");
        desk.write(&format!("data/{name}.bvh"), text.replace(" {", "\n{"));
    }
    desk.exits(0, "eval data --out out");
    assert_eq!(column(&desk, "out/clips.csv", "duplicate_of"), ["", "", "a.bvh"]);
}

#[test]
fn shards_and_resumed_runs_name_the_same_copies() {
    let desk = dataset();
    desk.exits(0, "eval data --out whole");
    for shard in 0..3 {
        desk.exits(0, &format!("eval data --shard {shard}/3 --out s{shard}"));
    }
    desk.exits(0, "merge s0 s1 s2 --out merged");
    assert_eq!(desk.text("merged/clips.csv"), desk.text("whole/clips.csv"));

    std::fs::remove_file(desk.path("data/a.npz")).unwrap();
    desk.exits(0, "eval data --resume --out whole");
    let originals = column(&desk, "whole/clips.csv", "duplicate_of");
    assert_eq!(originals[..2], ["", "copy-in-cm-z-up.npz"]);
}

#[test]
fn each_copy_is_found_among_many_clips_of_one_length() {
    let desk = Desk::new();
    let clip = |number: usize| waving(5.0, 1.0 + 0.1 * (number % 40) as f64, |at, _| at);
    let batch = Vec::from_iter((0..100).flat_map(clip));
    desk.write("batch.npy", floats(&[100, 20, 22, 3], bytemuck::cast_slice(&batch)));
    desk.exits(0, "eval batch.npy --fps 5 --out out");
    let original =
        |it: usize| if it < 40 { String::new() } else { format!("batch.npy#batch_{:02}", it % 40) };
    assert_eq!(
        column(&desk, "out/clips.csv", "duplicate_of"),
        Vec::from_iter((0..100).map(original))
    );
}
