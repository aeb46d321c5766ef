//! A table's agents become characters that pass through its points without skating, however the
//! table was saved.

use crate::support::*;
use afterswing::settings::{Config, WarpSettings};
use afterswing::{
    CharacterId, Crowd, Result, Root, Trajectories, TrajectoryOptions, TrajectoryPlayer, scene,
};
use glam::{DQuat, DVec3};

fn open(bytes: impl AsRef<[u8]>, fps: Option<f64>) -> Result<Trajectories> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut options = TrajectoryOptions::default();
    options.fps = fps;
    Trajectories::open(&file, &options)
}

/// Plays a table on the standard creature, and collects what `watch` sees after each step.
fn play<T>(table: Trajectories, changes: &str, mut watch: impl FnMut(&Crowd) -> T) -> Vec<T> {
    let mut config: Config = configured(&[&within("trajectories", changes)]);
    config.warp = WarpSettings::new("Hips");
    let mut crowd = Crowd::new(&scene::standard_rig(), &config, table.most_at_once(60.0)).unwrap();
    let mut player = TrajectoryPlayer::new(table, &crowd, 0).unwrap();
    std::iter::from_fn(|| player.step(&mut crowd).unwrap().then(|| watch(&crowd))).collect()
}

/// One agent at 20 rows a second. `row` gives what follows the time.
fn agent(seconds: f64, columns: &str, row: impl Fn(f64) -> String) -> Trajectories {
    let times = (0..=(seconds * 20.0) as u32).map(|it| f64::from(it) / 20.0);
    let rows = String::from_iter(times.map(|time| format!("1,{time},{}\n", row(time))));
    open(format!("id,time,{columns}\n{rows}"), None).unwrap()
}

fn only(crowd: &Crowd) -> CharacterId {
    crowd.ids().next().unwrap()
}

fn heading(crowd: &Crowd) -> f64 {
    let ahead = DQuat::from_array(crowd.frame().unwrap().roots()[0].rotation) * DVec3::Z;
    libm::atan2(ahead.x, ahead.z).to_degrees()
}

#[test]
fn agents_come_and_go_under_their_own_ids_and_pass_through_their_points() {
    let rows = [
        ("900", 100.0, [0.0, 0.0, 0.0]),
        ("900", 100.3, [0.3, 0.1, 0.0]),
        ("900", 101.0, [1.0, 1.0, 0.5]),
        ("7", 100.5, [5.0, 5.0, 0.0]),
        ("7", 103.0, [5.0, 8.0, 0.0]),
        ("0", 102.0, [-1.0, 2.0, 0.0]),
        ("=Ann", 102.5, [9.0, 9.0, 0.0]),
    ];
    let text = rows.map(|(id, time, [x, y, z])| format!("{id},{time},{x},{y},{z}\n")).concat();
    let table = open(format!("id,time,x,y,z\n{text}"), None).unwrap();
    let agents = [("900", 900), ("7", 7), ("0", 1 << 63), ("=Ann", (1 << 63) + 1)];
    assert_eq!(Vec::from_iter(table.agents()), agents);
    assert_eq!((table.start_time(), table.duration(), table.most_at_once(60.0)), (100.0, 3.0, 2));

    let frames: Vec<Vec<(u64, Root)>> = play(table, "", |crowd| {
        let frame = crowd.frame().unwrap();
        frame.ids().iter().map(|id| id.to_bits()).zip(frame.roots().iter().copied()).collect()
    });
    assert_eq!(frames.len(), 180);
    for (name, time, [x, y, z]) in rows.into_iter().skip(1) {
        let id = agents.iter().find(|agent| agent.0 == name).unwrap().1;
        let frame = &frames[((time - 100.0) * 60.0f64).round() as usize - 1];
        let root = frame.iter().find(|row| row.0 == id).unwrap().1;
        assert!(
            DVec3::from(root.position).distance(DVec3::new(x, z, -y)) < 1e-9,
            "{name} at {time}"
        );
    }
    let stay = |id: u64| frames.iter().filter(|frame| frame.iter().any(|row| row.0 == id)).count();
    assert_eq!(agents.map(|agent| stay(agent.1)), [60, 151, 1, 1]);
}

/// The mean speed of a planted foot after the first second, as a share of the body's.
fn skating(table: Trajectories, speed: f64) -> f64 {
    let feet = play(table, "", |crowd| {
        let frame = crowd.frame().unwrap();
        [3, 7].map(|foot| DVec3::from(frame.roots()[0].to_world(frame.poses()[foot].position)))
    });
    let planted = feet[60..].array_windows().flat_map(|[a, b]| [(a[0], b[0]), (a[1], b[1])]);
    let planted = Vec::from_iter(planted.filter(|(a, b)| a.y.max(b.y) < 0.09));
    assert!(planted.len() > 60);
    let slid: f64 = planted.iter().map(|(a, b)| (*a - *b).with_y(0.0).length()).sum();
    slid * 60.0 / planted.len() as f64 / speed
}

#[test]
fn a_planted_foot_slides_under_15_percent_of_the_body_s_speed() {
    for speed in [0.5, 0.9, 1.25, 1.7, 2.0, 2.3, 3.0, 3.5, 4.0] {
        let straight =
            agent(5.0, "x,y", |time| format!("{},{}", 0.6 * speed * time, 0.8 * speed * time));
        let bend = agent(5.0, "x,y", |time| {
            let (sin, cos) = libm::sincos(time * speed / 10.0);
            format!("{},{}", 10.0 * cos, 10.0 * sin)
        });
        let facing = |degrees: u32| {
            agent(5.0, "x,y,heading", |time| format!("{},0,{degrees}", speed * time))
        };
        for (index, table) in [straight, bend, facing(60), facing(170)].into_iter().enumerate() {
            let share = skating(table, speed);
            assert!(share < 0.15, "{speed} m/s, path {index}: {share}");
        }
    }
}

/// It walks along +X, stands and jitters, and runs along its +Y.
fn errand() -> Trajectories {
    agent(6.0, "x,y", |time| {
        let jitter = if time > 2.0 && time < 4.0 { 0.003 * libm::sin(time * 400.0) } else { 0.0 };
        format!("{},{}", 1.2 * time.min(2.0) + jitter, 3.5 * (time - 4.0).max(0.0) - jitter)
    })
}

#[test]
fn the_clip_follows_the_speed_and_the_heading_holds_while_an_agent_stands() {
    let clips = |changes: &str| {
        let mut clips = play(errand(), changes, |crowd| crowd.playing(only(crowd)).unwrap().0);
        clips.dedup();
        clips
    };
    assert_eq!(clips(""), [1, 0, 1, 2]);
    assert_eq!(clips("clips = ['run', 'wave']"), [2, 7, 2]);
    assert_eq!(clips("standing_speed = 1.3"), [0, 2]);

    let headings = play(errand(), "", heading);
    headings[..240].iter().for_each(|&heading| assert_near(heading, 90.0, 2.0));
    assert_near(headings[359].abs(), 180.0, 0.1);
    let sharpest = |headings: &[f64]| {
        headings.array_windows().map(|[a, b]| (a.abs() - b.abs()).abs()).fold(0.0, f64::max)
    };
    assert!(
        sharpest(&headings) < 12.0
            && sharpest(&play(errand(), "heading_smoothing_rate = 0", heading)) > 45.0
    );

    let jerk = |changes: &str| {
        let hands = play(errand(), changes, |crowd| crowd.frame().unwrap().poses().to_vec());
        hands[120..230].array_windows().map(|[a, b]| furthest(a, b)).fold(0.0, f32::max)
    };
    assert!(jerk("fade = 0") > 3.0 * jerk(""));
}

const CLEAN: &str =
    "id,frame,x,y\n3,0,0.5,1.25\n3,1,0.75,1.5\n12,1,-2,4\n3,2,1,1.5\n12,2,-2.25,4\n";

fn checksums(table: Result<Trajectories>) -> Vec<u64> {
    play(table.unwrap(), "", |crowd| crowd.frame().unwrap().checksum())
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let blanks = rows.replace(',', " \t");
    let reordered =
        CLEAN.lines().map(|line| Vec::from_iter(line.rsplit(',')).join(",") + ",note\n");
    let expected = checksums(open(CLEAN, Some(4.0)));
    for text in [
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n,,,\n\n# a comment\n"),
        CLEAN.replace("\n3,", "\n3.0,").trim_end().to_owned(),
        format!("\u{feff}{}", CLEAN.to_uppercase()),
        format!("Run 4, x and y of each id\n\n{CLEAN}{rows}"),
        format!("\"Agent ID\",\"Frame\",\"pos_x (m)\",\"pos_y (m)\"\n{rows}"),
        format!("# {header}\n{rows}"),
        format!("{header}\n{}", Vec::from_iter(rows.lines().rev()).join("\n")),
        blanks.clone(),
        reordered.collect(),
    ] {
        assert!(checksums(open(&text, Some(4.0))) == expected, "{text:?}");
    }
    let utf16 =
        Vec::from_iter(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes));
    let in_centimetres =
        "3 0 50 125 176\n3 1 75 150 176\n3 2 100 150 176\n12 1 -200 400 170\n12 2 -225 400 170\n";
    for (bytes, fps) in [
        (utf16, Some(4.0)),
        ([b"# caf\xe9\n", CLEAN.as_bytes()].concat(), Some(4.0)),
        (format!("# framerate: 4.00 fps\n{blanks}").into(), None),
        (format!("# run 3, framerate: 4\n# body heights are in cm\n{blanks}").into(), None),
        (format!("# take 7 at 4 fps\n# X,Y: coordinates (in cm)\n{in_centimetres}").into(), None),
        (format!("#framerate: 25\n#ID\tFR\tX\tY\n{blanks}").into(), Some(4.0)),
        (format!("# framerate: 4\n# id frame x/cm y/cm z/cm\n{in_centimetres}").into(), None),
        (
            "id,time_ms,x,y\n3,0,.5,1.25\n3,250,.75,1.5\n12,250,-2,4\n3,500,1,1.5\n12,500,-2.25,4"
                .into(),
            None,
        ),
    ] {
        assert!(checksums(open(&bytes, fps)) == expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_table_that_is_longer_than_one_sorted_run_is_merged() {
    let row = |it: u32| {
        format!("{},{},{},0\n", it % 1000 + 1, 299 - it / 1000, f64::from(299 - it / 1000) / 60.0)
    };
    let table =
        open(format!("id,frame,x,y\n{}", String::from_iter((0..300_000).map(row))), Some(60.0));
    let steps = play(table.unwrap(), "", |crowd| {
        let frame = crowd.frame().unwrap();
        assert!(frame.roots().iter().all(|root| (root.position[0] - frame.time()).abs() < 1e-9));
    });
    assert_eq!(steps.len(), 299);
}

#[test]
fn what_is_wrong_with_a_table_is_named() {
    for (text, fps, words) in [
        (CLEAN.to_owned(), None, &["frame rate is unknown"][..]),
        (CLEAN.replace(",y", ",why"), Some(4.0), &["column y is missing", "\"why\""]),
        (CLEAN.replace("frame", "step"), Some(4.0), &["column time or frame is missing"]),
        (CLEAN.replace(",y", ",pos_x"), Some(4.0), &["\"x\" and \"pos_x\""]),
        (CLEAN.replace("frame", "time"), Some(4.0), &["no frames"]),
        (CLEAN.replace("0.75", "NaN"), Some(4.0), &[":3:", "\"x\"", "\"NaN\""]),
        (CLEAN.replace("0.75", "0,75"), Some(4.0), &[":3:", "5 values", "4 headings"]),
        (CLEAN.replace(",-2,4", ""), Some(4.0), &[":4:", "\"x\""]),
        (CLEAN.replace("0.75", "1e300"), Some(4.0), &[":3:", "beyond"]),
        (CLEAN.replace("3,2,", "3,1,"), Some(4.0), &["agent \"3\"", "two different rows"]),
        ("id,time,x,y\n".to_owned(), None, &["no rows"]),
        ("1,0,0,0\n".to_owned(), None, &["no headings"]),
        (String::new(), None, &["expected columns"]),
        ("SQLite format 3\0 and no more".to_owned(), None, &["JuPedSim"]),
    ] {
        assert_fails(open(text, fps), words);
    }
    (0..CLEAN.len()).for_each(|len| drop(open(&CLEAN[..len], Some(4.0))));
    let crowd = Crowd::new(&scene::standard_rig(), &Config::default(), 1).unwrap();
    assert_fails(
        TrajectoryPlayer::new(open(CLEAN, Some(4.0)).unwrap(), &crowd, 0),
        &["2 agents at once"],
    );
}
