//! Every pace from a creep to a run, and the changes between them.

use super::*;
use crate::support::random::Random;

#[test]
fn feet_stay_planted_from_a_creep_to_a_brisk_walk() {
    for speed in [0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 1.25, 1.6, 1.95] {
        Film::of_agent(&mut creatures(""), 8.0, straight(speed)).assert_walks_well();
    }
}

#[test]
fn a_slower_agent_takes_both_shorter_and_fewer_steps() {
    let per_minute = |speed: f64| {
        Film::of_agent(&mut creatures(""), 22.0, straight(speed)).steps_between(2.0, 22.0) as f64
            * 3.0
    };
    let [slow, middle, own] = [0.2, 0.6, 1.25].map(per_minute);
    assert_near(own, 120.0, 3.0);
    assert!(45.0 <= slow && slow < middle && middle < own, "{slow} {middle}");
    assert!(0.2 / slow < 0.6 / middle && 0.6 / middle < 1.25 / own);
}

#[test]
fn an_agent_that_stands_takes_no_step_however_its_point_jitters() {
    let noise = |time: f64| Random((time * 600.0) as u64).vector(0.02).as_dvec3().with_y(0.0);
    let film = Film::of_agent(&mut creatures(""), 10.0, |time| Agent::at(1, noise(time).into()));
    film.assert_walks_well();
    assert_eq!(film.footsteps, []);
    let hips = |frame: usize| film.hips(frame)[0];
    assert!((1..600).all(|frame| hips(frame).distance(hips(frame - 1)) < 0.002));
    assert_near(film.facing(599), film.facing(0), 1.0);
}

#[test]
fn with_no_lag_the_body_is_on_its_point() {
    let lag = |changes: &str| {
        let film = Film::of_agent(&mut creatures(changes), 2.0, straight(1.0));
        film.roots[119].x - film.frames[119][0].x
    };
    assert_near(lag(""), 0.13, 0.03);
    assert_near(lag("trajectories.max_lag = 0"), 0.0, 1e-3);
}

#[test]
fn an_agent_stops_with_its_feet_together_and_turns_back() {
    let no_idle = "trajectories.clips = ['walk']";
    for (changes, seed) in [("", 0), ("", 1), (no_idle, 2), (no_idle, 3)] {
        let along = |time: f64| keyed(time, &[(0.0, 0.0), (3.0, 3.0), (7.0, 3.0), (10.0, 0.0)]);
        let agent =
            |time: f64| Agent::at(1, [along(time), 0.0, 0.0]).velocity([1.0, 0.0, 0.0]).seed(seed);
        let film = Film::of_agent(&mut creatures(changes), 10.0, agent);
        film.assert_walks_well();
        assert_eq!(film.steps_between(5.5, 7.0), 0);
        let [left, right] = [0, 1].map(|leg| film.frames[410][film.legs[leg][2]]);
        assert!((left.x - right.x).abs() < 0.1 && (left.z - right.z).abs() < 0.3, "{left} {right}");
        assert_near(film.facing(410), 90.0, 8.0);
        assert_near(film.facing(599), -90.0, 8.0);
    }
}

#[test]
fn an_agent_turns_on_the_spot_in_small_steps() {
    let agent =
        |time: f64| Agent::at(1, [0.0; 3]).heading(keyed(time, &[(1.0, 0.0), (2.5, 180.0)]));
    let film = Film::of_agent(&mut creatures(""), 6.0, agent);
    film.assert_walks_well();
    assert!((4..=8).contains(&film.footsteps.len()) && film.steps_between(5.0, 6.0) == 0);
    for leg in &film.legs {
        let foot = film.frames[359][leg[3]] - film.frames[359][leg[2]];
        assert_near(foot.x.atan2(foot.z).to_degrees().abs(), 180.0, 15.0);
    }
}

#[test]
fn an_agent_with_a_heading_goes_sideways_and_backward() {
    for (heading, facing) in [(0.0, 90.0), (40.0, 90.0), (-90.0, -90.0)] {
        let mut crowd = creatures("");
        let film = Film::of_agent(&mut crowd, 5.0, |time| straight(0.6)(time).heading(heading));
        film.assert_walks_well();
        assert_near(heading_of(&crowd, crowd.agent(1).unwrap()), heading, 0.01);
        assert_near(film.facing(299), facing, 8.0);
    }
}

#[test]
fn a_walk_turns_into_a_run_in_step() {
    let mut crowd = creatures("");
    let film = Film::of_agent(&mut crowd, 10.0, |time| Agent::at(1, [0.0, 0.0, 0.2 * time * time]));
    assert_eq!(crowd.playing(crowd.agent(1).unwrap()).unwrap().0, RUN);
    assert_eq!(film.resets, 0);
    film.assert_legs_are_sound();
    for [before, after] in film.footsteps[2..].array_windows() {
        assert!(
            before.1 != after.1 && (0.25..0.85).contains(&(after.0 - before.0)),
            "{before:?} {after:?}"
        );
    }
}

#[test]
fn a_footstep_names_its_foot_and_has_the_speed_of_its_swing() {
    let film = Film::of_agent(&mut creatures("feet.max_footstep_speed = 5"), 4.0, straight(1.25));
    assert_eq!(film.steps_between(1.0, 4.0), 6);
    for (time, name, magnitude) in &film.footsteps[1..] {
        let leg = film.legs[["LeftFoot", "RightFoot"].iter().position(|it| it == name).unwrap()];
        let frame = (time / STEP).round() as usize - 1;
        let moved = |frame: usize| (film.frames[frame][leg[3]] - film.frames[frame - 1][leg[3]]).x;
        assert!(moved(frame).abs() < 1e-4 && moved(frame - 3) > 0.01);
        // A stride of 1.25 m in 0.4 s.
        assert_near(*magnitude, 3.125 / 5.0, 0.06);
    }
}

#[test]
fn with_feet_off_the_clips_are_paced_and_no_footstep_is_raised() {
    for speed in [0.3, 0.7, 1.25] {
        let film = Film::of_agent(&mut creatures("feet.enabled = false"), 4.0, straight(speed));
        assert!(
            (1e-3..0.15 * speed).contains(&film.mean_slide()),
            "{speed}: {}",
            film.mean_slide()
        );
        assert_eq!(film.footsteps, []);
    }
}

#[test]
fn the_walk_is_the_same_at_any_rate_scale_and_distance() {
    let steps = |rate: u32, scale: f32, far: f64| {
        let mut crowd = creatures(&format!("simulation.fixed_rate_hz = {rate}"));
        let speed = f64::from(scale).sqrt();
        let mut film = Film::default();
        for tick in 1..=100 {
            let time = 0.1 * f64::from(tick) * speed;
            crowd
                .follow(&[Agent::at(1, [far + speed * time, 0.0, far]).scale(scale)], 0.1 * speed)
                .unwrap();
            let shoot = |crowd: &Crowd| {
                film.shoot(crowd, crowd.agent(1).unwrap());
                Ok(())
            };
            crowd.advance_with(0.1 * speed, shoot).unwrap();
        }
        assert!(film.mean_slide() < 0.01);
        film.footsteps.len() as f64
    };
    let usual = steps(60, 1.0, 0.0);
    for (rate, scale, far) in
        [(30, 1.0, 0.0), (120, 1.0, 0.0), (60, 0.5, 0.0), (60, 3.0, 0.0), (60, 1.0, 1e5)]
    {
        assert_near(steps(rate, scale, far), usual, 1.0);
    }
}

#[test]
fn a_shuffling_foot_lifts_by_the_step_height() {
    for share in [0.15, 0.25] {
        let mut crowd = creatures(&format!("feet.step_height = {share}"));
        let film = Film::of_agent(&mut crowd, 4.0, straight(0.2));
        let highest = film.frames.iter().map(|frame| frame[film.legs[0][3]].y).fold(0.0, f64::max);
        assert_near(highest, share * 0.84, 0.01);
    }
}
