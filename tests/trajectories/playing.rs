//! Agents become characters that pass through their points without skating.

use afterswing::{CharacterId, Root};

use super::*;

/// One agent at 20 rows a second. `row` gives what follows the time.
fn agent(seconds: f64, columns: &str, row: impl Fn(f64) -> String) -> Trajectories {
    let times = (0..=(seconds * 20.0) as u32).map(|it| f64::from(it) / 20.0);
    let rows = String::from_iter(times.map(|time| format!("1,{time},{}\n", row(time))));
    open(format!("id,time,{columns}\n{rows}"), None).unwrap()
}

fn only(crowd: &Crowd) -> CharacterId {
    crowd.ids().next().unwrap()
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
    // Under its standing speed an agent keeps its heading, and still steps.
    assert_eq!(clips("standing_speed = 1.3"), [1, 0, 1, 2]);
    let bend = || agent(3.0, "x,y", |time| format!("{},{}", libm::sin(time), libm::cos(time)));
    let turned = |changes: &str| {
        let headings = play(bend(), changes, heading);
        (headings[179] - headings[0]).abs()
    };
    assert!(turned("standing_speed = 1.3") < 1e-3 && turned("") > 120.0);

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
        let hand = play(errand(), changes, |crowd| {
            let pose = crowd.frame().unwrap().poses();
            position(&pose[crowd.rig().skeleton().find("LeftHand").unwrap()]) - position(&pose[0])
        });
        hand[120..230]
            .array_windows()
            .map(|[a, b, c]| (a - 2.0 * b + c).length())
            .fold(0.0, f32::max)
    };
    assert!(jerk("fade = 0") > 3.0 * jerk(""));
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
