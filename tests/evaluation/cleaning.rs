//! `clean` writes exactly the frames that an evaluation passed, and leaves its input alone.

use std::fs;

use afterswing::Up;

use super::*;

const EVAL: &str = "eval data --set eval.positions_fps=60 --out out";

fn load(desk: &Desk, name: &str) -> Asset {
    let options = if name.ends_with(".npy") { at_rate(FPS) } else { ImportOptions::default() };
    Asset::load(desk.path(name), &options).unwrap()
}

/// Gives every row that was measured a verdict, as a table that is the result of any limits would.
fn judge(desk: &Desk, verdict: impl Fn(&str, &str) -> (&'static str, &'static str)) {
    let mut table = String::new();
    for line in desk.text("out/clips.jsonl").lines() {
        let mut row: serde_json::Value = serde_json::from_str(line).unwrap();
        if row["status"] == "ok" {
            let (verdict, ranges) =
                verdict(row["file"].as_str().unwrap(), row["clip"].as_str().unwrap());
            row["verdict"] = verdict.into();
            row["clean_ranges"] = ranges.into();
        }
        table += &format!("{row}\n");
    }
    desk.write("out/clips.jsonl", table);
}

fn drifting(speed: f64) -> Vec<f64> {
    figure(|time, _| DVec3::X * speed * time)
}

/// A file of each format, with no two alike.
fn formats() -> Desk {
    let desk = walks(&["data/deep/walk.bvh"]);
    desk.write("data/arm.fbx", include_bytes!("../../fixtures/arm.fbx"));
    desk.exits(0, "bake walk.bvh --rate 45 --chain RightArm RightHand -o data/walk.glb");
    desk.write("data/points.npy", floats(&[241, 22, 3], &drifting(0.01)));
    let batch = [drifting(0.03), drifting(0.05)].concat();
    let turned = (0..batch.len())
        .map(|at| batch[at / (241 * 66) * 241 * 66 + at % 241 * 66 + at / 241 % 66]);
    let batch = floats(&[2, 22, 3, 241], &Vec::from_iter(turned));
    let lengths = floats(&[2], &[100.0, 241.0]);
    desk.write("data/batch.npz", npz(&[("motion", &batch), ("lengths", &lengths)]));
    desk.write("data/smpl.npz", smpl::amass(52, true));
    desk.write("data/broken.bvh", "HIERARCHY {");
    desk.exits(0, EVAL);
    // The GLB is near enough to the walk to be its copy, and here it must be written too.
    desk.write(
        "out/clips.jsonl",
        desk.text("out/clips.jsonl").replace("_of\":\"deep/walk.bvh", "_of\":\""),
    );
    desk
}

/// Checks each written file against the frames that the index says it has, and returns their names.
fn check_against_sources(desk: &Desk, out: &str, step: usize) -> Vec<String> {
    let index = rows(desk, &format!("{out}/index.csv"));
    for row in &index {
        let number = |column: &str| row[column].parse::<f64>().unwrap();
        let mut options = at_rate(number("source_fps"));
        let source = Asset::load(desk.path(&format!("data/{}", row["source"])), &options).unwrap();
        let clip = source.clips.iter().position(|clip| clip.name() == row["clip"]).unwrap();
        let all = positions_of(&source, clip);
        let poses =
            all.chunks(source.skeleton.joints().len()).take(number("last_frame") as usize + 1);
        let expected = poses.skip(number("first_frame") as usize).step_by(step).flatten();

        options.fps = row["file"].ends_with(".npy").then(|| number("fps"));
        if !row["file"].ends_with(".glb") {
            options.unit = row["unit"].parse().ok();
            options.up = row["up"].parse().ok();
        }
        let piece = Asset::load(desk.path(&format!("{out}/{}", row["file"])), &options).unwrap();
        let [clip] = &piece.clips[..] else { panic!("{} has several clips", row["file"]) };
        assert_eq!(clip.frames().len() as f64, number("frames"), "{}", row["file"]);
        assert!((clip.fps() - number("fps")).abs() < 1e-3, "{}", row["file"]);
        assert_same_points(&positions_of(&piece, 0), &Vec::from_iter(expected.copied()), 1e-4);
    }
    index.into_iter().map(|row| row["file"].clone()).collect()
}

#[test]
fn whole_clips_and_ranges_keep_their_format_and_their_motion() {
    let desk = formats();
    judge(&desk, |file, _| if file.ends_with("bvh") { ("drop", "") } else { ("keep", "") });
    let summary = desk.json("clean out --out whole");
    assert_eq!((&summary["trimmed"], &summary["dropped"]), (&0.into(), &2.into()));
    let names = check_against_sources(&desk, "whole", 1);
    assert!(names[0].starts_with("arm") && names[0].ends_with(".glb"));
    let rest = ["batch_motion_0.npz", "batch_motion_1.npz", "points.npy", "smpl.npz", "walk.glb"];
    assert!(names.ends_with(&rest.map(String::from)), "{names:?}");

    judge(&desk, |file, _| if file == "arm.fbx" { ("drop", "") } else { ("trim", "2-12 15-30") });
    assert_eq!(desk.json("clean out --out parts")["files"], 12);
    assert!(check_against_sources(&desk, "parts", 1).contains(&"deep/walk_15-30.bvh".to_owned()));
    let hierarchy = WALK.split("Frames").next().unwrap();
    assert!(desk.text("parts/deep/walk_2-12.bvh").starts_with(hierarchy));
    let archive = zip::ZipArchive::new(fs::File::open(desk.path("parts/smpl_2-12.npz")).unwrap());
    assert_eq!(archive.unwrap().len(), 6, "markers, betas and the gender go with the poses");
}

#[test]
fn one_rate_unit_and_axis_are_set_without_moving_a_joint() {
    let desk = formats();
    judge(&desk, |file, _| match file {
        "deep/walk.bvh" | "smpl.npz" => ("trim", "3-29"),
        _ => ("drop", ""),
    });
    desk.exits(0, "clean out --out slow --rate 10 --unit m --up y");
    assert_eq!(check_against_sources(&desk, "slow", 3), ["deep/walk_3-29.bvh", "smpl_3-29.npz"]);
    assert_eq!(load(&desk, "slow/smpl_3-29.npz").up, Up::Y);
    assert_eq!(load(&desk, "slow/deep/walk_3-29.bvh").unit.metres(), 1.0);

    judge(&desk, |_, _| ("keep", ""));
    assert!(desk.exits(0, "clean out --out turned --unit mm --up z").1.contains("GLB cannot"));
    check_against_sources(&desk, "turned", 1);
    assert!(desk.exits(0, "clean out --out fast --rate 90").1.contains("read it with --fps 90"));
    let points = load(&desk, "turned/points.npy");
    assert_eq!((points.unit.metres(), points.up), (0.001, Up::Z));
}

#[test]
fn what_is_written_is_kept_by_a_new_evaluation() {
    let desk = Desk::new();
    let jumping = figure(|time, _| DVec3::X * f64::from(time > 2.0));
    desk.write("data/cut.npy", floats(&[241, 22, 3], &jumping));
    assert_eq!(desk.json(EVAL)["trim"], 1);
    desk.exits(0, "clean out --out clean");
    let again = desk.json("eval clean --fps 60 --out again");
    assert_eq!((&again["clips"], &again["keep"]), (&2.into(), &2.into()));
}

#[test]
fn of_copies_the_first_with_the_best_verdict_is_written_and_names_never_clash() {
    let desk = walks(&["data/a.bvh", "data/b.bvh", "data/c.bvh", "data/d.bvh"]);
    desk.write("data/e.npy", floats(&[241, 22, 3], &drifting(0.01)));
    desk.write("data/e.NPY", floats(&[241, 22, 3], &drifting(0.05)));
    desk.exits(0, EVAL);
    judge(&desk, |file, _| match file {
        "a.bvh" => ("drop", ""),
        "b.bvh" => ("trim", "1-31"),
        _ => ("keep", ""),
    });
    assert_eq!(desk.json("clean out --out clean")["duplicates"], 2);
    assert_eq!(column(&desk, "clean/index.csv", "file"), ["c.bvh", "e.npy", "e~1.npy"]);
}

#[test]
fn a_second_run_finishes_the_first_and_nothing_else_is_replaced() {
    let desk = formats();
    judge(&desk, |_, _| ("keep", ""));
    let files = desk.json("clean out --out clean")["files"].as_u64().unwrap();
    let [index, smpl] =
        ["clean/index.csv", "clean/smpl.npz"].map(|it| fs::read(desk.path(it)).unwrap());
    for name in ["clean/index.csv", "clean/smpl.npz"] {
        fs::remove_file(desk.path(name)).unwrap();
    }
    assert_eq!(desk.json("clean out --out clean")["resumed"], files - 1);
    assert!(
        [index, smpl]
            == ["clean/index.csv", "clean/smpl.npz"].map(|it| fs::read(desk.path(it)).unwrap())
    );

    desk.fails(1, "clean out --out clean --rate 20", &["other results or flags"]);
    for taken in ["data", "out", "."] {
        desk.fails(1, &format!("clean out --out {taken}"), &["not empty"]);
    }
    desk.fails(1, "clean data --out new", &["not an evaluation"]);
}

#[test]
fn a_source_that_moved_or_changed_costs_only_its_own_clips() {
    let desk = formats();
    judge(&desk, |_, _| ("keep", ""));
    fs::rename(desk.path("data"), desk.path("moved")).unwrap();
    assert!(desk.exits(1, "clean out --out clean").1.contains("give --source"));
    desk.write("moved/points.npy", floats(&[241, 22, 3], &drifting(0.5)));
    let errors = desk.exits(1, "clean out --source moved --out clean").1;
    assert!(
        errors.contains("points.npy: it has changed") && errors.contains("of 1 file"),
        "{errors}"
    );
    let sources = column(&desk, "clean/index.csv", "source");
    assert!(
        sources.contains(&"smpl.npz".to_owned()) && !sources.contains(&"points.npy".to_owned())
    );
}
