//! Folders in, tables out.

use std::fs;

use glam::DVec3;

use super::*;

const TABLES: [&str; 10] = [
    "clips.csv",
    "clips.jsonl",
    "events.csv",
    "keep.txt",
    "drop.txt",
    "skipped.txt",
    "energy.npy",
    "stage.npy",
    "contact.npy",
    "index.csv",
];
const RUN: &str = "eval data --arrays --set eval.positions_fps=60";

/// Clips of one hierarchy that differ in length and in bones, other formats, and what is neither.
fn dataset() -> Desk {
    let (desk, rows) = (Desk::new(), WALK.split_once("0.0333333\n").unwrap().1);
    for number in 0..40 {
        let longer = WALK.replace("OFFSET 9 -5 0", &format!("OFFSET 9 -{} 0", 5 + number % 9));
        desk.write(
            &format!("data/s{}/{number}.bvh", number % 3),
            longer + &rows.repeat(number % 4),
        );
    }
    let leap = figure(|time, _| DVec3::Y * (4.9 * (time - 1.0) * (1.6 - time)).max(0.0));
    desk.write("data/leap.npy", npy("<f8", "False", "241, 22, 3", bytemuck::cast_slice(&leap)));
    desk.write("data/Mean.npy", npy("<f4", "False", "263,", &[0; 1052]));
    desk.write("data/arm", include_str!("../../fixtures/arm.fbx"));
    desk.write("data/broken.bvh", WALK.replace("OFFSET 9 -5 0", "OFFSET 9 x 0"));
    desk.write("data/notes.json", "{ \"take\": 2 }");
    desk.write("data/._hidden.bvh", [0, 5, 22, 7]);
    desk
}

fn tables(desk: &Desk, folder: &str) -> Vec<Vec<u8>> {
    TABLES.iter().map(|name| fs::read(desk.path(folder).join(name)).unwrap()).collect()
}

#[test]
fn a_mixed_folder_gives_a_row_for_each_clip_and_each_bad_file() {
    let desk = dataset();
    let summary = desk.json(&format!("{RUN} --out data/out"));
    assert_eq!(
        ["clips", "files", "errors", "skipped"].map(|it| summary[it].as_u64().unwrap()),
        [43, 43, 1, 2]
    );
    assert_eq!(desk.json(&format!("{RUN} --out data/out")), summary);
    assert!(
        desk.text("data/out/clips.csv").starts_with("file,clip,status,message,frames,fps,cuts,")
    );
    assert!(
        desk.text("data/out/events.csv")
            .starts_with("file,clip,time,frame,kind,region,magnitude,last_frame\n")
    );
    let clips = rows(&desk, "data/out/clips.csv");
    assert!(clips.is_sorted_by_key(|row| (&row["file"], &row["clip"])));
    let firsts = clips[..5]
        .iter()
        .map(|row| ["file", "clip", "status", "fps", "gravity"].map(|it| &*row[it]).join(" "));
    assert_eq!(
        Vec::from_iter(firsts),
        [
            "arm bow ok 30 ",
            "arm lean ok 30 ",
            "broken.bvh  error  ",
            "leap.npy leap ok 60 9.8",
            "s0/0.bvh 0 ok 30 "
        ]
    );
    assert!(clips[2]["message"].starts_with("line 8: ") && clips[2]["cuts"].is_empty());
    assert!(rows(&desk, "data/out/events.csv").is_sorted_by_key(|row| (
        &row["file"],
        &row["clip"],
        row["time"].parse::<f64>().unwrap()
    )));
    assert!(
        desk.text("data/out/drop.txt").contains("broken.bvh\n")
            && desk.text("data/out/keep.txt").contains("leap.npy\n")
    );
    let skipped = desk.text("data/out/skipped.txt");
    let names = skipped.lines().map(|line| line.split_once('\t').unwrap().0);
    assert_eq!(Vec::from_iter(names), ["Mean.npy", "notes.json"]);

    desk.exits(1, &format!("{RUN} --strict --out strict"));
    assert_eq!(tables(&desk, "strict"), tables(&desk, "data/out"));
    desk.exits(0, "eval data/leap.npy data/notes.json --out strict");
    let named = rows(&desk, "strict/clips.csv");
    assert!(
        named[0]["file"] == "leap.npy"
            && named[0]["message"].contains("--fps")
            && named[1]["status"] == "error"
    );
    assert!(!desk.path("strict/energy.npy").exists());
}

#[test]
fn tables_are_the_same_on_any_threads_and_from_shards() {
    let desk = dataset();
    desk.exits(0, &format!("{RUN} --out whole --threads 1"));
    desk.exits(0, &format!("{RUN} --out threaded --threads 3 --simd portable"));
    (0..7).for_each(|shard| {
        drop(desk.exits(0, &format!("{RUN} --shard {shard}/7 --out part{shard}")))
    });
    desk.exits(0, "merge part6 part1 part2 part3 part4 part5 part0 --out merged");
    assert!(
        tables(&desk, "threaded") == tables(&desk, "whole")
            && tables(&desk, "merged") == tables(&desk, "whole")
    );
    assert!(
        ["report.html", "manifest.json", JOURNAL]
            .iter()
            .all(|it| desk.text(&format!("merged/{it}")) == desk.text(&format!("whole/{it}")))
    );

    assert!(desk.text(&format!("threaded/{JOURNAL}")) == desk.text(&format!("whole/{JOURNAL}")));

    fs::remove_file(desk.path("part5/manifest.json")).unwrap();
    desk.fails(
        1,
        "merge part0 part1 part3 part4 part5 part6 --out no",
        &["missing 2 of 7 shards: 2, 5", "not finished: part5"],
    );
    desk.fails(1, "merge part0 part0 --out no", &["both shard 0"]);
    desk.fails(1, "merge part0 data --out no", &["data is not an evaluation's"]);
    desk.exits(0, &format!("{RUN} --set eval.max_cuts=9 --shard 1/7 --out part1"));
    desk.fails(1, "merge part0 part1 --out no", &["differ in their settings"]);
    desk.fails(2, "eval data --shard 7/7 --out no", &["I from 0"]);
    assert!(!desk.path("no").exists());
}

#[test]
fn a_run_resumes_from_wherever_it_was_killed() {
    let desk = dataset();
    desk.exits(0, &format!("{RUN} --out whole"));
    let journal = fs::read(desk.path("whole").join(JOURNAL)).unwrap();
    for len in [0, 1, journal.len() / 3, journal.len() - 1] {
        desk.write(&format!("cut{len}/{JOURNAL}"), &journal[..len]);
        desk.write(&format!("cut{len}/.afterswing-draft"), "half a table");
        desk.exits(0, &format!("{RUN} --resume --out cut{len}"));
        assert!(tables(&desk, &format!("cut{len}")) == tables(&desk, "whole"), "{len}");
        assert!(!desk.path(&format!("cut{len}/.afterswing-draft")).exists());
    }
}

#[test]
fn resuming_redoes_what_changed_and_only_that() {
    let desk = dataset();
    let resume = |more: &str| desk.exits(0, &format!("{RUN} --resume --out out {more}")).1;
    assert!(resume("").contains("resumed: 0 files") && resume("").contains("resumed: 43 files"));
    desk.write("data/s0/0.bvh", WALK.replace("OFFSET 9 -5 0", "OFFSET 8 -5 0"));
    fs::remove_file(desk.path("data/s1/1.bvh")).unwrap();
    assert!(resume("").contains("resumed: 41 files"));
    desk.exits(0, &format!("{RUN} --out fresh"));
    assert!(tables(&desk, "out") == tables(&desk, "fresh"));
    assert!(resume("--set eval.floor=fixed").contains("resumed: 0 files"));
}

#[test]
fn other_units_and_z_up_give_the_same_metrics() {
    let desk = Desk::new();
    desk.exits(0, "bake walk.bvh --no-secondary -o data/a.glb");
    let mut asset = afterswing::Asset::load(desk.path("walk.bvh"), &Default::default()).unwrap();
    let baked = crate::support::plain(&asset.rig().unwrap(), 0, 30.0);
    for (unit, up) in [("cm", "y"), ("mm", "z"), ("in", "z")] {
        (asset.unit, asset.up) = (unit.parse().unwrap(), up.parse().unwrap());
        asset.save(&baked, desk.path(&format!("data/{unit}.bvh"))).unwrap();
    }
    desk.exits(0, "eval data --out out");
    let clips = rows(&desk, "out/clips.csv");
    assert_eq!(
        Vec::from_iter(clips.iter().map(|row| format!("{} {}", row["unit"], row["up"]))),
        ["1 y", "0.01 y", "0.0254 z", "0.001 z"]
    );
    // Only BVH has End Sites, which jerk leaves out.
    let pairs = clips.iter().flat_map(|row| {
        row.iter().filter(|(column, _)| {
            *column != "unit" && (*column != "jerk_mean" || row["format"] == "bvh")
        })
    });
    for (column, value) in pairs {
        if let (Ok(found), Ok(expected)) = (value.parse::<f64>(), clips[1][column].parse::<f64>()) {
            assert!(
                (found - expected).abs() <= 1.1e-4 * expected.abs().max(1.0),
                "{column}: {found}, not {expected}"
            );
        }
    }
}

#[test]
#[cfg(unix)]
fn odd_names_stay_text() {
    let (desk, names) = (Desk::new(), ["-1.bvh", "<b>a,\"b\"\n.bvh", "=cmd.bvh", "@x'.bvh"]);
    names.iter().for_each(|name| desk.write(&format!("data/{name}"), WALK));
    desk.exits(0, "eval data --arrays --out out");
    let escaped = ["'-1.bvh", names[1], "'=cmd.bvh", "'@x'.bvh"];
    for table in ["out/clips.csv", "out/events.csv", "out/index.csv"] {
        let mut files = Vec::from_iter(
            rows(&desk, table)
                .into_iter()
                .map(|row| (row["file"].clone(), row["clip"].clone() + ".bvh")),
        );
        files.dedup();
        assert_eq!(files, escaped.map(|name| (name.to_owned(), name.to_owned())));
    }
    let lines = desk.text("out/clips.jsonl");
    assert_eq!(
        Vec::from_iter(
            lines
                .lines()
                .map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap()["file"].clone())
        ),
        names
    );
    assert_eq!((desk.text("out/keep.txt") + &desk.text("out/drop.txt")).lines().count(), 4);
    assert!(!desk.text("out/report.html").contains("<b>a"));
}

#[test]
fn what_is_not_ours_is_left_alone() {
    let desk = dataset();
    desk.exits(0, "run walk.bvh --characters 1 --steps 1 --out recording");
    let before = desk.text("recording/manifest.json");
    ["recording", "data"]
        .iter()
        .for_each(|out| desk.fails(1, &format!("eval data --out {out}"), &["left alone"]));
    assert_eq!(desk.text("recording/manifest.json"), before);
    desk.fails(1, "eval lost --out no", &["lost"]);
    desk.fails(1, "eval data --set eval.max_jiter=1 --out no", &["closest: \"max_jitter\""]);
    assert!(!desk.path("no").exists());
}

#[test]
fn a_narrower_run_loses_neither_other_results_nor_the_user_s_files() {
    let desk = dataset();
    desk.exits(0, "eval data --fps 30 --out out");
    desk.write("out/index.csv", "mine");
    desk.exits(0, "eval data/arm --fps 30 --resume --out out");
    assert!(desk.exits(0, "eval data --fps 30 --resume --out out").1.contains("resumed: 42 files"));
    assert_eq!(desk.text("out/index.csv"), "mine");
}

#[test]
fn a_resumed_report_shows_the_clips_that_are_now_the_worst() {
    let desk = Desk::new();
    (0..60).for_each(|number| desk.write(&format!("data/s{}/{number}.bvh", number / 30), WALK));
    desk.exits(0, &format!("{RUN} --threads 1 --out out"));
    fs::remove_dir_all(desk.path("data/s0")).unwrap();
    ["--resume --out out", "--out fresh"]
        .iter()
        .for_each(|rest| drop(desk.exits(0, &format!("{RUN} {rest}"))));
    assert!(desk.text("out/report.html") == desk.text("fresh/report.html"));
    desk.exits(0, "merge out --out merged");
    assert!(desk.text("merged/report.html") == desk.text("fresh/report.html"));
}

#[test]
fn a_merge_ignores_stray_logs_and_refuses_a_shard_that_is_being_redone() {
    let desk = dataset();
    for shard in 0..2 {
        desk.write(&format!("data/slurm-{shard}.out"), "started");
        desk.exits(0, &format!("{RUN} --shard {shard}/2 --out part{shard}"));
    }
    desk.exits(0, "merge part0 part1 --out merged");
    desk.fails(1, "merge part0 part1 prat2 --out no", &["not finished: prat2"]);
    drop(afterswing::eval::Results::create(desk.path("part1"), &evaluator("")).unwrap());
    desk.fails(1, "merge part0 part1 --out no", &["not finished: part1"]);
}
