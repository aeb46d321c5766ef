//! The commands do what their help says, and a failure is clear and costs nothing.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use crate::support::desk::*;
use crate::support::*;
use afterswing::settings::Config;
use afterswing::{FeedReader, Recording, WriterState, scene};
use assert_cmd::Command;
use serde_json::json;

fn last_checksum(folder: &Path) -> u64 {
    Recording::open(folder).unwrap().frames().last().unwrap().checksum()
}

#[test]
fn run_summarises_and_writes_nothing_unasked() {
    let desk = Desk::new();
    let (summary, _) =
        desk.exits(0, "run --characters 300 --seconds 2 --threads 2 --simd portable");
    for words in [
        "300 characters",
        "120 steps",
        "portable, 2 threads",
        "per second",
        "median",
        "resets     6",
    ] {
        assert!(summary.contains(words), "{summary}");
    }
    assert_eq!(desk.files(), ["walk.bvh"]);
    assert_eq!(desk.json("run --characters 1 --steps 0")["steps"], 0);
}

#[test]
fn run_says_what_it_assumed_and_gives_the_feed_and_the_recording_the_same_bits() {
    let desk = Desk::new();
    let (_, notes) =
        desk.exits(0, "run walk.bvh walk.bvh --characters 20 --seconds 0.51 --out out --feed feed");
    for words in [
        "unit cm (detected)",
        "y up",
        "from the hips",
        "cut into frame 1",
        "Tail1 > Tail3_End",
        "guessed regions",
    ] {
        assert!(notes.contains(words), "{notes}");
    }
    let mut feed = FeedReader::open(desk.path("feed")).unwrap();
    assert_eq!((feed.published(), feed.writer().unwrap()), (31, WriterState::Finished));
    assert_eq!(feed.read_latest().unwrap().frame().checksum(), last_checksum(&desk.path("out")));
    let state = desk.json("inspect feed");
    assert_eq!(
        [&state["writer"], &state["frames"], &state["alive"]],
        [&json!("finished"), &json!(31), &json!(20)]
    );
    assert_eq!(desk.json("inspect out")["complete"], true);
}

#[test]
fn every_flag_that_should_change_a_run_does() {
    let desk = Desk::new();
    let checksum = |flags: &str| {
        desk.exits(0, &format!("run --characters 9 --steps 20 --out out {flags}"));
        last_checksum(&desk.path("out"))
    };
    let mut checksums = Vec::from(
        [
            "",
            "--clip run",
            "--clip 1",
            "--seed 1",
            "--no-secondary",
            "--chain Tail1 Tail4",
            "--set follow_through.num_frames=4",
            "--set follow_through.1.num_frames=4",
            "--set follow_through[0].transform_buffer_space=component",
            "walk.bvh",
            "walk.bvh --unit in",
            "walk.bvh --up z",
            "walk.bvh --forward -x",
            "walk.bvh --fps 24",
        ]
        .map(checksum),
    );
    assert_eq!(checksum("--threads 1 --simd portable --realtime"), checksums[0]);
    checksums.sort();
    assert!(checksums.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn bake_writes_a_plain_npy() {
    let desk = Desk::new();
    assert_eq!(desk.json("bake walk.bvh -o baked/walk.npy --rate 60 --no-secondary")["frames"], 63);
    let file = npyz::NpyFile::new(fs::File::open(desk.path("baked/walk.npy")).unwrap()).unwrap();
    assert_eq!(file.shape(), [63, 25, 8]);
    assert_eq!(file.into_vec::<f32>().unwrap()[..8], [0.0, 0.96, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn inspect_lists_joints_and_clips() {
    let desk = Desk::new();
    let found = desk.json("inspect walk.bvh");
    assert_eq!(found["joints"][0], json!({ "name": "Hips", "parent": -1 }));
    assert_eq!(found["joints"][4], json!({ "name": "LeftFoot_End", "parent": 3 }));
    let clip =
        json!({ "name": "walk", "frames": 32, "fps": 30.0, "duration": 31.0 / 30.0, "cuts": [1] });
    assert_eq!(
        [&found["clips"][0], &found["unit"], &found["up"]],
        [&clip, &json!(0.01), &json!("y")]
    );
    assert!(desk.exits(0, "inspect walk.bvh").0.contains("LeftArm > LeftHand"));
}

#[test]
fn init_prints_the_config_that_would_have_been_used() {
    let desk = Desk::new();
    let standard = desk.exits(0, "init").0;
    assert_eq!(Config::from_toml(&standard).unwrap(), scene::standard_config());
    let defaults = standard
        .lines()
        .filter_map(|line| line.strip_prefix("# "))
        .filter(|line| line.contains(" = "));
    assert!(defaults.count() > 50);

    fs::write(desk.path("walk.toml"), desk.exits(0, "init walk.bvh").0).unwrap();
    desk.exits(0, "bake walk.bvh -o guessed.npy");
    assert!(!desk.exits(0, "bake walk.bvh -o stated.npy --config walk.toml").1.contains("guessed"));
    assert!(
        fs::read(desk.path("guessed.npy")).unwrap() == fs::read(desk.path("stated.npy")).unwrap()
    );
}

/// Each warning's subject and settings, without its reason.
fn unused(desk: &Desk, line: &str) -> Vec<String> {
    let (_, notes) = desk.exits(0, line);
    let lists = notes.lines().filter_map(|note| note.split_once(" does not use "));
    let names = lists.flat_map(|(_, rest)| rest.split(": ").next().unwrap().split(", "));
    names.map(str::to_owned).collect()
}

const RUN: &str = "run walk.bvh --characters 2 --steps 30";
const BAKE: &str = "bake walk.bvh -o out.npy";
const VIEW: &str = "view walk.bvh";
const BENCH: &str = "bench --characters 1";
const EVAL: &str = "eval walk.bvh --out results";

#[test]
fn every_command_warns_of_what_only_a_program_can_drive() {
    let desk = Desk::new();
    desk.write(
        "inert.toml",
        "signals.custom_signal_names = ['Hit']
        movement.gravity = 100
        overlay.mask = [{ bone = 'Hips' }]
        montage = [{ clip = 'walk' }]
        item = [{ name = 'torch', fallback_held_pose_animation = 'walk' }]
        tags.names = ['Wet']
        property = [{ name = 'wet', tag = 'Wet' }]",
    );
    desk.exits(0, &format!("{RUN} --out recording"));
    for command in [RUN, BAKE, VIEW, BENCH, EVAL, "view recording"] {
        assert_eq!(
            unused(&desk, &format!("{command} --config inert.toml")).join(" "),
            "signals.custom_signal_names [movement] [overlay] [montage] [item] [tags] [property]",
        );
    }
}

#[test]
fn a_setting_gets_a_warning_only_where_it_cannot_act() {
    let desk = Desk::new();
    desk.write("walkers.csv", "id,time,x,y\n1,0,0,0\n1,1,1,0\n");
    for (set, name, idle, acting) in [
        ("eval.max_cuts=3", "[eval]", BAKE, EVAL),
        ("eval.max_cuts=3", "[eval]", RUN, VIEW),
        ("output.slots=4", "[output]", VIEW, BENCH),
        ("output.every_nth_step=2", "[output]", BAKE, RUN),
        ("signals.min_jump_speed=1", "signals.min_jump_speed", BAKE, VIEW),
        ("phase.action_energy=0.3", "phase.action_energy", BAKE, RUN),
        ("simulation.max_substeps=2", "simulation.max_substeps", RUN, &format!("{RUN} --realtime")),
        ("trajectories.fade=1", "[trajectories]", RUN, "run --trajectories walkers.csv"),
        ("root_motion.translation_scale=2", "[root_motion]", EVAL, VIEW),
        ("signals.falling_direction_mode=world_up", "signals.falling_direction_mode", EVAL, RUN),
    ] {
        assert_eq!(unused(&desk, &format!("{idle} --set {set}")), [name]);
        assert_eq!(unused(&desk, &format!("{acting} --set {set}")), [""; 0]);
    }
    let collider = "collider=[{name='ball'}]";
    for (set, name) in [
        ("trajectories.fade=1", "[trajectories]"),
        ("warp.root_bone=Hips", "[warp]"),
        ("simulation.max_substeps=2", "simulation.max_substeps"),
        ("signals.speed_burst_cooldown=1", "signals.speed_burst_cooldown"),
        ("phase.activation_scope=action_window", "phase.activation_scope"),
        ("region=[] --set phase.sensitivity=sensitive", "phase.sensitivity"),
        ("follow_through.1.driver_mode=signal_gated", "follow_through[1]"),
        ("follow_through.history_strength_at_max=0.5", "follow_through.history_strength_at_max"),
        (collider, "collider[0]"),
    ] {
        assert_eq!(unused(&desk, &format!("{VIEW} --set {set}")), [name]);
    }
    desk.exits(0, &format!("{RUN} --out recording"));
    let sets = "--set follow_through.num_frames=4 --set follow_through.0.anchor_bone=Tail2";
    assert_eq!(unused(&desk, &format!("view recording {sets}")), ["follow_through.num_frames"]);
}

#[test]
fn what_init_prints_and_the_standard_scene_get_no_warning() {
    let desk = Desk::new();
    desk.write("standard.toml", desk.exits(0, "init").0);
    desk.write("walk.toml", desk.exits(0, "init walk.bvh").0);
    desk.write("every_key.toml", scene::standard_config().to_toml());
    let standard =
        ["run --characters 1 --steps 1", "view --characters 1 --seconds 0.1", BENCH, EVAL];
    for (commands, configs) in [
        (standard, ["", "--config standard.toml", "--config every_key.toml"]),
        ([RUN, BAKE, VIEW, EVAL], ["--no-secondary", "--config walk.toml", "--chain Tail1 Tail2"]),
    ] {
        for command in commands {
            for config in configs {
                assert_eq!(
                    unused(&desk, &format!("{command} {config}")),
                    [""; 0],
                    "{command} {config}"
                );
            }
        }
    }
}

#[test]
fn no_setting_that_gets_a_warning_changes_a_run() {
    let desk = Desk::new();
    let recorded = |config: &toml::Table| {
        desk.write("config.toml", config.to_string());
        let names = unused(&desk, "run --characters 8 --steps 90 --config config.toml --out out");
        (names, last_checksum(&desk.path("out")), desk.text("out/events.csv"))
    };
    let standard: toml::Table = scene::standard_config().to_toml().parse().unwrap();
    let switches = standard["signals"].as_table().unwrap().iter().filter(|it| it.1.is_bool());
    for (switch, value) in switches {
        let mut base = standard.clone();
        base.remove("response");
        base["signals"][switch] = (!value.as_bool().unwrap()).into();
        let nudged = |is_chosen: &dyn Fn(&str, &str) -> bool| {
            let mut config = base.clone();
            for table in ["signals", "phase", "movement"] {
                for (key, value) in config[table].as_table_mut().unwrap() {
                    if let Some(number) = value.as_float().filter(|_| is_chosen(table, key)) {
                        *value = (number * 0.6).into();
                    }
                }
            }
            config
        };
        let (names, ..) = recorded(&nudged(&|_, _| true));
        assert!(names.len() > 1, "{switch}");
        let (_, checksum, events) = recorded(&nudged(&|table, key| {
            names.contains(&format!("[{table}]")) || names.contains(&format!("{table}.{key}"))
        }));
        let (_, plain_checksum, plain_events) = recorded(&base);
        assert!(checksum == plain_checksum && events == plain_events, "{switch}");
    }
}

#[test]
fn bench_reports_the_same_hash_however_it_runs() {
    let desk = Desk::new();
    let [one, other] = ["--threads 1 --simd portable", "--threads 2"]
        .map(|it| desk.json(&format!("bench --characters 150 {it}")));
    assert_eq!(
        [&one["hash"], &one["simd"], &one["threads"]],
        [&other["hash"], &json!("portable"), &json!(1)]
    );
    assert_eq!([&one["characters"], &one["joints"]], [&json!(150), &json!(64)]);
    let number = |pointer: &str| one.pointer(pointer).unwrap().as_f64().unwrap();
    assert_near(number("/ns_per_character"), number("/step_ms/p50") * 1e6 / 150.0, 1e-6);
    assert!(number("/step_ms/p99") >= number("/step_ms/p50") && number("/stages/sample") > 0.0);
    assert!(number("/bytes_per_character") > 1000.0 && number("/memory_floor_ms") > 0.0);

    desk.write("saved.json", other.to_string());
    let later = desk.json("bench --characters 150 --threads 2 --compare saved.json");
    let [now, then] = [&later, &other].map(|it| it["step_ms"]["p50"].as_f64().unwrap());
    assert_near(later["runs"][0]["against_saved"].as_f64().unwrap(), now / then, 1e-9);
    let (table, notes) =
        desk.exits(0, "bench --characters 150 --threads 2 --no-secondary --compare saved.json");
    assert!(table.contains("× saved") && notes.contains("the saved hash differs"));
    desk.fails(1, "bench --compare walk.bvh", &["walk.bvh", "bench --json"]);
}

#[test]
fn the_busy_scene_is_the_same_however_it_runs_and_is_not_the_standard_one() {
    let desk = Desk::new();
    let [one, other, standard] = [
        "--scene busy --threads 1 --simd portable",
        "--scene busy --threads 2",
        "--scene standard",
    ]
    .map(|it| desk.json(&format!("bench --characters 300 {it}")));
    assert_eq!([&one["scene"], &one["hash"]], [&json!("busy"), &other["hash"]]);
    assert_ne!(one["hash"], standard["hash"]);
    desk.fails(2, "run walk.bvh --scene busy", &["--scene"]);
}

#[test]
fn a_failure_names_its_cause_and_leaves_earlier_output_intact() {
    let desk = Desk::new();
    desk.exits(0, "run walk.bvh --characters 3 --steps 3 --out out");
    desk.exits(0, "bake walk.bvh -o walk.npy");
    let text = fs::read_to_string(WALK_BVH).unwrap();
    fs::write(desk.path("bad.bvh"), text.replace("OFFSET 9 -5 0", "OFFSET 9 x 0")).unwrap();
    fs::write(desk.path("other.fbx"), include_str!("../fixtures/arm.fbx")).unwrap();
    fs::write(desk.path("bad.toml"), "[simulation]\nfixed_rate_hz = sixty").unwrap();
    let state = || {
        (desk.files(), last_checksum(&desk.path("out")), fs::read(desk.path("walk.npy")).unwrap())
    };
    let before = state();
    for command in ["run --out out", "bake -o walk.npy"] {
        for (rest, words) in [
            ("bad.bvh", &["bad.bvh:8:", "\"x\""][..]),
            ("missing.bvh", &["missing.bvh"]),
            ("walk.bvh --chain RightArm RightHnad", &["\"RightHnad\"", "closest: \"RightHand\""]),
            (
                "walk.bvh --set simulation.fixed_rate_hz=500",
                &["simulation.fixed_rate_hz", "500", "15 to 240"],
            ),
            ("walk.bvh --set simulation.fixed_rate=50", &["closest: \"fixed_rate_hz\""]),
            ("walk.bvh --set follow_through.7.num_frames=4", &["has 3 [[follow_through]]"]),
            ("walk.bvh --config bad.toml", &["bad.toml:2:"]),
            ("walk.bvh --clip wlak", &["closest: \"walk\""]),
            ("walk.bvh --forward y", &["up or down"]),
        ] {
            desk.fails(1, &format!("{command} {rest}"), words);
        }
    }
    desk.fails(
        1,
        "run walk.bvh other.fbx --out out",
        &["other.fbx", "does not fit the skeleton of walk.bvh", "only 0 of 3"],
    );
    desk.fails(1, "run --characters 2 --out out --feed walk.bvh", &["not an afterswing feed"]);
    desk.fails(1, "run --characters 4000000000 --out out", &["past the limit"]);
    desk.fails(1, "run --seconds 1000000 --out out", &["the recording would take"]);
    desk.fails(1, "bake walk.bvh -o walk.bvh", &["would replace the input"]);
    desk.fails(1, "bake walk.bvh -o walk.fbx", &[".npy, .bvh or .glb"]);
    assert!(state() == before);
}

#[test]
fn wrong_usage_exits_with_2() {
    let desk = Desk::new();
    for line in [
        "",
        "dance",
        "bake walk.bvh",
        "run --steps 1 --seconds 1",
        "run --characters 0",
        "run --seconds nan",
        "run --unit cm",
        "run walk.bvh --unit furlong",
        "run --set x",
        "run --chain Hips",
    ] {
        desk.fails(2, line, &["--help"]);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ended = std::process::Command::new(BINARY)
        .arg("init")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty());
}

/// A limit on file size makes writes fail as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_is_an_error_and_keeps_what_was_whole() {
    let desk = Desk::new();
    desk.exits(0, "bake walk.bvh -o walk.npy");
    let before = fs::read(desk.path("walk.npy")).unwrap();
    let add = |number: usize| {
        desk.write(&format!("data/{number}.bvh"), include_str!("../fixtures/walk.bvh"))
    };
    add(0);
    desk.exits(0, "eval data --out data/results");
    let table = desk.text("data/results/clips.csv");
    (1..60).for_each(add);
    for line in [
        "run --characters 500 --feed feed",
        "run --characters 4 --out out",
        "bake walk.bvh -o walk.npy --rate 999",
        "eval data --out data/results",
    ] {
        let script = format!("trap '' XFSZ; ulimit -f 200; exec \"$0\" {line}");
        Command::new("sh")
            .current_dir(desk.0.path())
            .args(["-c", &script, BINARY])
            .assert()
            .code(1);
    }
    assert_eq!(desk.files(), ["data", "out", "walk.bvh", "walk.npy"]);
    assert_eq!(desk.text("data/results/clips.csv"), table);
    assert_eq!(desk.json("eval data --resume --out data/results")["clips"], 60);
    assert!(fs::read(desk.path("walk.npy")).unwrap() == before);
    let recording = Recording::open(desk.path("out")).unwrap();
    assert!(!recording.is_complete() && recording.frames().len() > 5);
}

#[test]
fn every_command_takes_every_format_whatever_its_name() {
    let desk = Desk::new();
    desk.exits(0, "bake walk.bvh --loop -o walk.glb");
    fs::rename(desk.path("walk.glb"), desk.path("glb.dat")).unwrap();
    fs::write(desk.path("fbx.dat"), include_str!("../fixtures/arm.fbx")).unwrap();
    for file in ["glb.dat", "fbx.dat"] {
        for command in ["inspect", "init", "run --steps 2 --clip 0", "bake -o out.bvh"] {
            desk.exits(0, &format!("{command} {file}"));
        }
    }
    desk.exits(0, "bake walk.bvh --skeleton glb.dat -o moved.glb");
    desk.exits(0, "run walk.bvh moved.glb --steps 2");
    desk.fails(1, "bake fbx.dat --clip 2 -o out.bvh", &["no clip 2 among 2 clips"]);
    desk.fails(1, "bake fbx.dat --skeleton glb.dat -o out.bvh", &["does not fit"]);
}

#[cfg(target_os = "linux")]
#[test]
fn what_is_past_a_limit_is_refused_under_a_memory_cap() {
    let desk = Desk::new();
    for line in [
        "run --characters 4000000000",
        "run --characters 2000000",
        "bench --characters 4000000000",
        "view --characters 4000000000",
        "bake walk.bvh -o walk.npy --rate 1000000",
    ] {
        let mut command = Command::new("sh");
        command.current_dir(desk.0.path()).args([
            "-c",
            &format!("ulimit -v 1000000; exec \"$0\" {line}"),
            BINARY,
        ]);
        let ended = command.output().unwrap();
        assert!(
            matches!(ended.status.code(), Some(1 | 2)) && ended.stderr.starts_with(b"error: "),
            "{line}: {ended:?}"
        );
    }
}
