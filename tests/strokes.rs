//! Under `mocap`, one strike is one Action, and so is one slow gesture.

use crate::support::striker::*;
use crate::support::*;

const MOCAP: &str = "preset = 'mocap'";

fn log(stroke: &Stroke, changes: &str) -> Log {
    let mut puppet = striker(&format!("{MOCAP}; {changes}"));
    let seconds = stroke[stroke.len() - 1].0 + 2.5;
    puppet.perform(seconds, |puppet, time| puppet.swing(1, stroke, time));
    puppet.log
}

fn times(log: &Log, stage: &str) -> Vec<f64> {
    log.of(&format!("Stage.{stage}")).map(|entry| entry.time).collect()
}

/// A wind-up and a way back that are each fast enough for an Action by energy alone.
fn strike(at: f64) -> [(f64, f64); 4] {
    [(at + 0.6, 0.0), (at + 0.85, -25.0), (at + 1.02, 80.0), (at + 1.7, 0.0)]
}

#[test]
fn a_strike_has_one_action_between_its_wind_up_and_its_way_back() {
    let strikes = [strike(0.0), strike(2.0), strike(4.0)].concat();
    assert_eq!(log(&strikes, "phase.detect_strokes = false").count("Stage.Action"), 9);
    for rate in [30, 60, 120] {
        let log = log(&strikes, &format!("simulation.fixed_rate_hz = {rate}"));
        assert_eq!(log.stages(), "123450".repeat(3), "{rate} Hz");
        for (stage, during) in [("Anticipation", 0.6..0.85), ("Action", 0.87..1.02)] {
            let times = times(&log, stage);
            assert!(times.iter().all(|time| during.contains(&(time % 2.0))), "{stage}: {times:?}");
        }
    }
}

#[test]
fn strikes_with_no_rest_between_them_are_found_one_by_one() {
    let punch = |at: f64| [(at, 0.0), (at + 0.5, 45.0)];
    let mut punches = Vec::from_iter((0..9).flat_map(|index| punch(0.5 + 1.2 * f64::from(index))));
    punches.push((11.3, 0.0));
    let actions = times(&log(&punches, ""), "Action");
    assert_eq!(actions.len(), 9);
    assert!(actions.iter().all(|time| (time - 0.5) % 1.2 < 0.35), "{actions:?}");
}

#[test]
fn a_back_swing_that_is_faster_than_the_step_before_it_is_a_wind_up() {
    let kick: &Stroke = &[(0.5, 0.0), (0.9, 25.0), (1.15, -35.0), (1.35, 70.0), (2.2, 0.0)];
    let log = log(kick, "");
    let actions = times(&log, "Action");
    assert!(actions.len() == 2 && actions[1] > 1.15, "{actions:?}");
    assert!(log.stages().contains("412"), "{}", log.stages());
}

#[test]
fn a_far_slower_stroke_is_an_action_only_once_a_strike_has_faded() {
    for (at, actions) in [(2.2, 1), (12.0, 2)] {
        let sway = [(at, 0.0), (at + 0.3, 25.0), (at + 1.0, 0.0)];
        assert_eq!(log(&[&strike(0.0)[..], &sway].concat(), "").count("Stage.Action"), actions);
    }
}

#[test]
fn a_strike_whose_speed_dips_on_the_way_is_one_action() {
    let punch: &Stroke = &[(0.5, 0.0), (0.6, 12.0), (0.72, 60.0), (1.6, 0.0)];
    assert_eq!(log(punch, "").count("Stage.Action"), 1);
}

#[test]
fn a_backward_stroke_is_a_wind_up_unless_it_is_violent() {
    let first = |degrees: f64| times(&log(&[(0.5, 0.0), (0.7, degrees)], ""), "Action").pop();
    assert_eq!(first(-18.0), None);
    assert_near(first(-90.0).unwrap(), 0.6, 0.1);
}

#[test]
fn a_slow_gesture_is_an_action_with_some_strength_and_its_way_back_is_none() {
    let reach: &Stroke = &[(0.5, 0.0), (2.5, 20.0), (3.0, 20.0), (5.0, 0.0)];
    let action = log(reach, "").only("Stage.Action").clone();
    assert!((1.0..2.0).contains(&action.time) && action.magnitude > 0.1, "{action:?}");
    for changes in
        ["phase.detect_strokes = false", "phase.gesture_distance = 0.4", "signals.linear_scale = 4"]
    {
        assert_eq!(log(reach, changes).count("Stage.Action"), 0, "{changes}");
    }
}

#[test]
fn a_wind_up_that_is_held_too_long_lapses_and_the_strike_is_still_found() {
    let held: &Stroke = &[(0.5, 0.0), (0.9, -25.0), (1.5, -25.0), (1.7, 80.0), (2.4, 0.0)];
    assert_eq!(log(held, "").stages(), "123450");
    let hasty = log(held, "phase.gesture_time = 0.5");
    assert!(hasty.stages().starts_with("15"), "{}", hasty.stages());
    assert_near(hasty.only("Stage.Action").time, 1.6, 0.1);
}

#[test]
fn a_sensitivity_finds_more_or_less_than_the_preset() {
    // It is too short for a gesture, so only its energy counts.
    let found = |degrees: f64, sensitivity: &str| {
        let flick: &Stroke = &[(0.5, 0.0), (0.8, degrees)];
        let changes = format!("phase.sensitivity = '{sensitivity}'; phase.gesture_distance = 9");
        log(flick, &changes).count("Stage.Action")
    };
    assert_eq!([found(15.3, "sensitive"), found(15.3, "balanced")], [1, 0]);
    assert_eq!([found(18.2, "balanced"), found(18.2, "conservative")], [1, 0]);
}
