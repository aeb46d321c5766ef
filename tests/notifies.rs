//! A notify raises its signal once for each pass, whatever plays its clip and however.

use crate::support::walker::*;
use crate::support::*;
use afterswing::{Agent, Crowd, Play, PresentationRequest, scene};
use glam::Vec3;

/// Notifies in one of the walker's clips, which last a second.
fn notifies(clip: &str, times: &[f64]) -> String {
    let entries =
        times.iter().map(|time| format!("{{ clip = '{clip}', time = {time}, signal = 'Tap' }}"));
    format!(
        "signals.custom_signal_names = ['Tap']; notify = [{}]",
        Vec::from_iter(entries).join(", ")
    )
}

fn taps(walker: &Walker) -> Vec<f64> {
    walker.log.of("Tap").map(|entry| entry.time).collect()
}

#[test]
fn a_loop_fires_once_a_lap_at_any_speed_step_and_direction() {
    for time in [0.0, 0.25, 0.5, 0.777, 1.0] {
        for rate in [15, 60, 240] {
            for speed in [0.5, 1.0, 3.0, 50.0, 1000.0, -1.0, -3.0, -1000.0f64] {
                let room = "output.events_per_character = 1000";
                let config = format!("{}; {}; {room}", notifies("walk", &[time]), at_rate(rate));
                let mut walker = Walker::new(&config, Play::clip(WALK).speed(speed));
                walker.run(4.0);
                let found = taps(&walker);
                assert_eq!(found.len() as f64, 4.0 * speed.abs(), "{time}, {rate} Hz, × {speed}");
                let first = (time * speed.signum()).rem_euclid(1.0) / speed.abs();
                for (lap, found) in found.iter().enumerate() {
                    let late = found - (first + lap as f64 / speed.abs());
                    assert!((-1e-6..1.0001 / f64::from(rate)).contains(&late), "{late} s late");
                }
            }
        }
    }
}

#[test]
fn a_clip_that_plays_once_fires_once_at_either_end_and_a_paused_one_never() {
    let config = notifies("walk", &[0.0, 0.5, 1.0]);
    let once = Play::clip(WALK).once();
    for (play, count) in [
        (once, 3),
        (once.speed(900.0), 3),
        (once.from_time(1.0).speed(-1.0), 3),
        (once.from_time(0.5), 2),
        (once.from_time(0.6), 1),
        (once.from_time(0.5).speed(0.0), 0),
        (Play::clip(STAND), 0),
    ] {
        let mut walker = Walker::new(&config, play);
        walker.run(3.0);
        assert_eq!(taps(&walker).len(), count, "{play:?}");
    }
}

#[test]
fn turning_back_passes_again_and_a_jump_over_it_does_not() {
    let mut walker = Walker::new(&notifies("walk", &[0.5]), Play::clip(WALK));
    walker.run(0.6);
    walker.crowd.set_speed(walker.id, -1.0).unwrap();
    walker.run(0.2);
    assert_eq!(taps(&walker).len(), 2);
    walker.crowd.play(walker.id, Play::clip(WALK).from_time(0.7)).unwrap();
    walker.run(0.2);
    assert_eq!(taps(&walker).len(), 2);
}

#[test]
fn collision_and_a_rollback_neither_lose_nor_double_a_pass() {
    let config = notifies("walk", &[0.0, 0.5]);
    let [mut free, mut walled] = [(); 2].map(|()| Walker::new(&config, Play::clip(WALK)));
    free.run(3.0);
    for _ in 0..6 {
        walled.run_against(0.5, Some(wall));
        walled.crowd.restore(&walled.crowd.snapshot()).unwrap();
    }
    assert_eq!((taps(&free).len(), taps(&free)), (6, taps(&walled)));
}

#[test]
fn a_montage_fires_in_the_sections_that_it_plays_and_hides_the_base_clip_s() {
    let sections = "[{ name = 'a', time = 0, next = 'c' }, { name = 'b', time = 0.4 }, { name = 'c', time = 0.8 }]";
    let montage = format!("montage = [{{ name = 'm', clip = 'bow', sections = {sections} }}]");
    let performed = |notifies: String, speed: f64| {
        let mut walker = Walker::standing(&format!("{montage}; {notifies}"));
        walker.crowd.play_montage(walker.id, "m", speed).unwrap();
        walker.run(1.0);
        taps(&walker).len()
    };
    for speed in [1.0, 100.0] {
        assert_eq!(performed(notifies("bow", &[0.0, 0.4, 0.6, 0.8, 1.0]), speed), 3);
    }
    assert_eq!(performed(notifies("stand", &[0.3, 0.9]), 1.0), 1);
}

#[test]
fn a_held_pose_fires_and_so_does_an_action_up_to_its_end() {
    let item = "tags.names = ['Bow']; overlay.mask = [{ bone = 'j1' }]
        item = [{ name = 'hat', fallback_held_pose_animation = 'turn', presentation_actions = [{ tag = 'Bow', animation = 'bow' }] }]";
    for (clip, count) in [("bow", 3), ("turn", 3)] {
        let mut walker =
            Walker::standing(&format!("{item}; {}", notifies(clip, &[0.0, 0.5, 0.99])));
        walker.crowd.set_item(walker.id, Some("hat")).unwrap();
        if clip == "bow" {
            let request = walker.crowd.play_presentation(walker.id, "Bow").unwrap();
            assert_eq!(request, PresentationRequest::Started(1));
        }
        walker.run(if clip == "bow" { 2.0 } else { 1.0 });
        assert_eq!(taps(&walker).len(), count, "{clip}");
    }
}

#[test]
fn an_agent_fires_once_in_each_cycle_of_its_gait() {
    let mut crowd =
        Crowd::new(&scene::standard_rig(), &configured(&[&notifies("walk", &[0.3])]), 1).unwrap();
    let mut log = Log::default();
    for step in 0..600 {
        crowd
            .follow(&[Agent::at(1, [0.0, 0.0, 1.3 * f64::from(step) / 60.0])], 1.0 / 60.0)
            .unwrap();
        crowd.step();
        log.note(&crowd);
    }
    let cycles = log.count("Footstep.LeftFoot");
    assert!(cycles > 6 && log.count("Tap").abs_diff(cycles) <= 1, "{log:?}");
}

#[test]
fn a_notify_has_its_magnitude_turns_with_the_root_and_drives_rules() {
    let mut walker = Walker::new(
        "signals.custom_signal_names = ['Tap']
        notify = [{ clip = 'turn', time = 1, signal = 'Tap', magnitude = 0.5, direction = [0, 0, 2] }]
        spring = [{ anchor_bone = 'j0', falloff_bone = 'j2' }]
        response = [{ signal = 'Tap', module = 'j2', attack = 0 }]",
        Play::clip(TURN).once(),
    );
    walker.run(1.0);
    let tap = walker.log.only("Tap");
    assert!(tap.magnitude == 0.5 && degrees_apart(tap.direction, Vec3::X) < 0.1, "{tap:?}");
    assert_eq!(walker.crowd.response(walker.id, "j2").unwrap(), 0.5);
}

#[test]
fn a_notify_that_could_never_fire_is_refused() {
    let build = |config: String| Crowd::new(&walking_rig(), &configured(&[&config]), 1);
    assert_fails(build(notifies("wolk", &[0.5])), &["notify[0].clip", "\"walk\""]);
    assert_fails(build(notifies("walk", &[0.5, 1.5])), &["notify[1].time", "past the clip's end"]);
    let undeclared = notifies("walk", &[0.5]) + "; signals.custom_signal_names = []";
    assert_fails(build(undeclared), &["notify[0].signal", "custom_signal_names"]);
}

#[test]
fn the_command_line_raises_notifies_and_calls_none_of_their_settings_unused() {
    let desk = desk::Desk::new();
    desk.write("config.toml", layered(&[&notifies("walk", &[0.5])]));
    let (_, notes) =
        desk.exits(0, "run walk.bvh --config config.toml --characters 1 --seconds 3 --out out");
    assert!(!notes.contains("does not use") && desk.text("out/events.csv").contains(",Tap,"));
    let (_, notes) = desk.exits(0, "eval walk.bvh --config config.toml --out judged");
    assert!(notes.contains("[notify]"), "{notes}");
}
