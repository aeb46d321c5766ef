//! Gaits come from takes as they were captured, and the crowd says what became of each.

use afterswing::{BakeOptions, bake};

use super::*;

#[track_caller]
fn assert_noted(crowd: &Crowd, words: &[&str]) {
    let notes = crowd.gait_notes().unwrap();
    assert!(
        notes.iter().any(|note| words.iter().all(|word| note.contains(word))),
        "{words:?} in {notes:#?}"
    );
}

#[test]
fn raw_takes_give_the_gaits_that_they_were_made_from() {
    let rig =
        rig_of(vec![raw_take(IDLE, "A1", 200), raw_take(WALK, "B3", 103), raw_take(RUN, "C3", 47)]);
    let crowd = crowd_of(&rig, "", None);
    assert_noted(&crowd, &["\"A1\" stands", "used for standing"]);
    assert_noted(&crowd, &["\"B3\" goes 1.25 m/s", "cycle of 1.00 s", "from 0.00 to 2.18 m/s"]);
    assert_noted(&crowd, &["\"C3\" goes 3.50 m/s", "cycle of 0.67 s", "from 2.18 m/s up"]);
    assert_eq!(crowd.gait_warnings().unwrap(), [""; 0]);

    for speed in [0.2, 1.25] {
        let film = Film::of_agent(&mut crowd_of(&rig, "", None), 5.0, straight(speed));
        film.assert_walks_well();
        let lowest = film.frames.iter().map(|frame| frame[film.legs[0][3]].y).fold(1.0, f64::min);
        assert_near(lowest, 0.02, 0.02);
        // The arm's drift does not come back as a jump at the seam.
        let hand = rig.skeleton().find("LeftHand").unwrap();
        assert!(film.frames.array_windows().all(|[a, b]| (a[hand].z - b[hand].z).abs() < 0.01));
    }
}

#[test]
fn a_clip_on_the_spot_gets_its_speed_from_its_planted_feet() {
    let rig = rig_of(vec![laps(WALK, "treadmill", 31, |_, pose| pose[0].position[2] = 0.0)]);
    let mut crowd = crowd_of(&rig, "", None);
    assert_noted(&crowd, &["goes 1.2", "on the spot"]);
    let film = Film::of_agent(&mut crowd, 11.0, straight(1.25));
    film.assert_walks_well();
    assert_near(film.steps_between(1.0, 11.0) as f64, 20.0, 1.0);
}

#[test]
fn a_keyed_loop_whose_feet_never_rest_is_a_gait() {
    let asset = afterswing::Asset::load("fixtures/walk.bvh", &Default::default()).unwrap();
    for speed in [0.2, 1.2] {
        let mut crowd = crowd_of(&asset.rig().unwrap(), "", None);
        assert_noted(&crowd, &["goes 1.20 m/s", "cycle of 1.00 s"]);
        Film::of_agent(&mut crowd, 5.0, straight(speed)).assert_walks_well();
    }
}

#[test]
fn each_clip_that_is_left_out_gets_its_reason() {
    let backward = Vec::from_iter(laps(WALK, "", 70, |_, _| ()).frames().map(<[_]>::to_vec));
    let backward =
        Clip::new("back", 30.0, 64, backward.into_iter().rev().flatten().collect()).unwrap();
    let uphill = laps(WALK, "uphill", 70, |time, pose| pose[0].position[1] += 0.2 * time);
    let clips = vec![
        raw_take(WALK, "ahead", 70),
        backward,
        uphill,
        raw_take(3, "leap", 72),
        raw_take(IDLE, "calm", 91),
        raw_take(7, "hello", 73),
    ];
    let rig = rig_of(clips);
    let crowd = crowd_of(&rig, "", None);
    assert_noted(&crowd, &["not used", "backward", "\"back\""]);
    assert_noted(&crowd, &["not used", "up or down", "\"uphill\""]);
    assert_noted(&crowd, &["not used", "\"leap\""]);
    assert_noted(&crowd, &["not used", "calmly", "\"hello\""]);
    assert_noted(&creatures(""), &["not used", "trajectories.clips", "\"jump\", \"strike\""]);

    let crowd = crowd_of(&rig, "trajectories.clips = ['ahead', 'back']", None);
    assert!(
        crowd.gait_warnings().unwrap()[0].contains("\"back\" is listed for agents, but not used")
    );
    let mut crowd = crowd_of(&rig, "trajectories.clips = ['calm']", None);
    assert_fails(crowd.follow(&[Agent::at(1, [0.0; 3])], STEP), &["a clip that travels"]);
    assert!(crowd.is_empty());
}

#[test]
fn a_rig_with_no_known_legs_follows_with_its_clips_as_they_are_and_says_so() {
    let config = configured(&["trajectories.clips = ['stand', 'walk']"]);
    let mut crowd = Crowd::new(&walker::walking_rig(), &config, 1).unwrap();
    assert!(crowd.gait_warnings().unwrap()[0].contains("feet.legs"));
    let mut times = Vec::new();
    for step in 1..=120 {
        crowd.follow(&[straight(0.5)(f64::from(step) * STEP)], STEP).unwrap();
        crowd.step();
        times.push(crowd.playing(crowd.agent(1).unwrap()).unwrap());
    }
    assert_eq!(times[119].0, walker::WALK);
    assert_near((times[119].1 - times[59].1).rem_euclid(1.0), 0.5, 1e-3);
}

#[test]
fn baking_a_raw_take_as_a_loop_gives_one_closed_cycle() {
    let rig = rig_of(vec![raw_take(WALK, "B3", 103)]);
    let mut options = BakeOptions::default();
    options.looping = true;
    let baked = bake(&rig, 0, &Config::default(), &options).unwrap();
    assert!(
        baked.warnings()[0].contains("steadiest cycle") && baked.warnings()[0].contains("1.25 m/s")
    );
    let frames = Vec::from_iter(baked.frames());
    assert_eq!(frames.len(), 31);
    let stride = Quat::from_rotation_y(2.0) * Vec3::Z * 1.25;
    for (first, last) in frames[0].iter().zip(frames[30]) {
        assert!((position(first) + stride).distance(position(last)) < 1e-3);
        assert!(degrees_between(first.rotation, last.rotation) < 0.01);
    }
    // It lies where the take has it, with its planted foot still.
    assert!(position(&frames[0][0]).distance(Vec3::new(30.0, 1.1, -8.0)) < 4.0);
    let still =
        frames.array_windows().filter(|[a, b]| position(&a[4]).distance(position(&b[4])) < 2e-3);
    assert!(still.count() >= 17);
}
