//! `Crowd::follow`, as a simulator calls it.

use afterswing::{Detail, Play, Root, Spawn};

use super::*;

fn circling(id: u64, time: f64) -> Agent {
    let (sin, cos) = (0.3 * time + id as f64).sin_cos();
    Agent::at(id, [4.0 * cos, 0.0, 4.0 * sin])
}

#[test]
fn any_tick_is_followed_with_no_time_lost() {
    for (tick, parts) in [(0.01, 1), (0.04, 1), (0.1, 1), (0.1, 6), (0.4, 1), (1.0, 1)] {
        let mut crowd = creatures("");
        let mut film = Film::default();
        crowd.follow(&[circling(1, 0.0)], 0.0).unwrap();
        for number in 1..=(6.0f64 / tick).round() as u32 {
            crowd.follow(&[circling(1, f64::from(number) * tick)], tick).unwrap();
            for _ in 0..parts {
                let shoot = |crowd: &Crowd| {
                    film.shoot(crowd, crowd.agent(1).unwrap());
                    Ok(())
                };
                assert_eq!(
                    crowd.advance_with(tick / f64::from(parts), shoot).unwrap().dropped_seconds,
                    0.0
                );
            }
        }
        assert_eq!(film.frames.len(), 360, "{tick}");
        film.assert_walks_well();
        assert!(
            film.roots[359].distance(DVec3::new(4.0 * 2.8f64.cos(), 0.0, 4.0 * 2.8f64.sin()))
                < 1e-6
        );
        assert!(
            film.roots.array_windows().all(|[a, b]| (a.distance(*b) / STEP - 1.2).abs() < 0.01)
        );
    }
}

#[test]
fn agents_come_and_go_under_their_own_ids_beside_other_characters() {
    let mut crowd = Crowd::new(&scene::standard_rig(), &Config::default(), 4).unwrap();
    let own = crowd.spawn(Spawn::at(Root::IDENTITY).playing(Play::clip(RUN))).unwrap();
    let tick = |crowd: &mut Crowd, ids: &[u64]| {
        crowd.follow(&Vec::from_iter(ids.iter().map(|&id| circling(id, 0.0))), 0.1).unwrap();
        crowd.advance(0.1).unwrap();
        Vec::from_iter(crowd.frame().unwrap().ids()[1..].iter().map(|id| id.to_bits()))
    };
    assert_eq!(tick(&mut crowd, &[70, 0, 5]), [70, 1 << 63, 5]);
    let kept = crowd.agent(5).unwrap();
    assert_eq!(tick(&mut crowd, &[5, 9, 70]), [70, 9, 5]);
    assert_eq!((crowd.agent(5), crowd.agent(0)), (Some(kept), None));
    crowd.despawn(kept).unwrap();
    assert_eq!(crowd.agent(5), None);
    assert_eq!(tick(&mut crowd, &[9, 5]), [5, 9, 0]);
    assert_eq!(tick(&mut crowd, &[]), [0; 3]);
    assert_eq!((crowd.len(), crowd.playing(own).unwrap().0), (1, RUN));
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut crowd = creatures("");
    let sound = circling(1, 0.0);
    crowd.follow(&[sound], 0.1).unwrap();
    crowd.advance(0.1).unwrap();
    let before = crowd.snapshot();
    let new = circling(2, 0.0);
    for (agents, words) in [
        (vec![new, sound, sound], "agent 1: it is listed twice"),
        (vec![new, new], "agent 2: it is listed twice"),
        (vec![new, Agent::at(1, [f64::NAN; 3])], "agent 1: the position"),
        (vec![sound.heading(f64::INFINITY)], "heading"),
        (vec![new.scale(0.0)], "scale"),
        (vec![new.velocity([f64::NAN; 3])], "velocity"),
        (vec![new.of_type(0)], "trajectories.types"),
        ((2..43).map(|id| circling(id, 0.0)).collect(), "room for 40"),
    ] {
        assert_fails(crowd.follow(&agents, 0.1), &[words]);
    }
    assert_fails(crowd.follow(&[], f64::NAN), &["0 to 10"]);
    assert!(crowd.snapshot() == before);
}

#[test]
fn an_agent_that_jumps_or_wakes_takes_its_feet_along() {
    let mut crowd = creatures("");
    let mut teleports = 0;
    for tick in 0..40 {
        let at = DVec3::new(if tick < 10 { 0.0 } else { 50.0 }, 0.0, 0.1 * f64::from(tick));
        crowd.follow(&[Agent::at(1, at.into())], 0.1).unwrap();
        let id = crowd.agent(1).unwrap();
        let detail =
            [Detail::Full, Detail::PoseOnly, Detail::Asleep, Detail::Full][tick as usize / 10];
        crowd.set_detail(id, if tick == 10 { Detail::Full } else { detail }).unwrap();
        let watch = |crowd: &Crowd| {
            teleports += usize::from(crowd.frame().unwrap().flags()[0].contains(Flags::TELEPORTED));
            let toe = position(&crowd.pose(id).unwrap()[4]);
            assert!(toe.length() < 0.8 && toe.y < 0.2, "{toe} in tick {tick}");
            Ok(())
        };
        crowd.advance_with(0.1, watch).unwrap();
        assert_eq!(crowd.root(id).unwrap().position, at.to_array());
    }
    assert_eq!(teleports, 1);
}

#[test]
fn a_gesture_leaves_the_feet_planted_and_a_jump_takes_them_along() {
    let perform = |montage: &str, speed: f64| {
        let mut crowd = creatures("montage = [{ clip = 'wave' }, { clip = 'jump' }]");
        Film::of_agent(&mut crowd, 1.0, |time| straight(speed)(time - 1.0));
        crowd.play_montage(crowd.agent(1).unwrap(), montage, 1.0).unwrap();
        Film::of_agent(&mut crowd, 2.4, straight(speed))
    };
    let highest =
        |film: &Film, joint: usize| film.frames.iter().map(|it| it[joint].y).fold(0.0, f64::max);
    let wave = perform("wave", 1.0);
    wave.assert_walks_well();
    assert!(highest(&wave, scene::standard_rig().skeleton().find("LeftHand").unwrap()) > 1.7);
    assert!(wave.footsteps.len() >= 4);
    let jump = perform("jump", 0.0);
    jump.assert_legs_are_sound();
    assert!(highest(&jump, 4) > 0.7);
}
