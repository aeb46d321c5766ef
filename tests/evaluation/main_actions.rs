//! Each strike or gesture is one main action, with its leading region and its times.

use afterswing::eval::ClipEvent;

use super::*;
use crate::support::{assert_near, eased};

const HEAD: usize = 15;
const LEFT_HAND: usize = 20;
const RIGHT_HAND: usize = 21;
const RIGHT_FOOT: [usize; 2] = [8, 11];

fn events(change: impl Fn(f64, usize) -> DVec3, config: &str) -> Vec<ClipEvent> {
    let result = evaluate(&figure(change), config);
    let events = Vec::from_iter(result.events.into_iter().filter(|it| it.kind.starts_with("Main")));
    assert_eq!(result.row.metrics.main_actions, Some(events.len() as f64 / 3.0));
    events
}

/// The start, peak and end of the one action, which a region with `word` in its name must lead.
#[track_caller]
fn only(events: Vec<ClipEvent>, word: &str) -> [f64; 3] {
    let kinds = Vec::from_iter(events.iter().map(|event| event.kind.as_str()));
    assert_eq!(kinds, ["MainAction.Start", "MainAction", "MainAction.End"], "{events:?}");
    assert!(events.iter().all(|it| it.region.to_lowercase().contains(word)), "{events:?}");
    [0, 1, 2].map(|index| events[index].time)
}

/// The move of `joint` as it turns about `pivot` by so many `degrees` about `axis`.
fn swung(joint: usize, pivot: usize, axis: DVec3, degrees: f64) -> DVec3 {
    let arm = DVec3::from(STANDING[joint]) - DVec3::from(STANDING[pivot]);
    glam::DQuat::from_axis_angle(axis, degrees.to_radians()) * arm - arm
}

/// A hand in a guard, which is `out` of the way to a straight arm.
fn punching(out: f64) -> DVec3 {
    DVec3::new(0.0, 0.5, 0.17 + 0.33 * out)
}

fn punch(time: f64, at: f64) -> f64 {
    eased(time, &[(at - 0.4, 0.0), (at - 0.1, -0.2), (at + 0.1, 1.0), (at + 0.3, 0.0)])
}

fn one_punch(time: f64, joint: usize) -> DVec3 {
    if joint == RIGHT_HAND { punching(punch(time, 2.0)) } else { DVec3::ZERO }
}

#[test]
fn a_punch_is_one_though_its_way_back_is_nearly_as_fast() {
    let found = only(events(one_punch, ""), "right");
    for (found, expected) in found.into_iter().zip([1.9, 2.0, 2.1]) {
        assert_near(found, expected, 0.05);
    }
}

#[test]
fn a_quick_left_and_right_are_two() {
    let one_two = |time: f64, joint: usize| match joint {
        LEFT_HAND => punching(punch(time, 1.7)),
        _ => one_punch(time, joint),
    };
    assert_eq!(peaks(events(one_two, "")), [1.7, 2.0]);
}

fn peaks(events: Vec<ClipEvent>) -> Vec<f64> {
    let peaks = events.into_iter().filter(|event| event.kind == "MainAction");
    peaks.map(|event| (event.time * 10.0).round() / 10.0).collect()
}

#[test]
fn a_light_jab_counts_while_the_body_steps_in() {
    let jab_and_cross = |time: f64, joint: usize| {
        let hand = match joint {
            LEFT_HAND => punching(eased(time, &[(1.62, 0.3), (1.78, 0.85), (2.0, 0.3)])),
            _ => one_punch(time, joint),
        };
        hand + DVec3::Z * eased(time, &[(1.0, 0.0), (2.4, 1.4)])
    };
    assert_eq!(peaks(events(jab_and_cross, "")), [1.7, 2.0]);
}

#[test]
fn the_punches_of_a_flurry_are_found_one_by_one() {
    let flurry = |time: f64, joint: usize| match joint {
        LEFT_HAND => punching(punch(time, 1.84)),
        _ => one_punch(time, joint),
    };
    assert_eq!(peaks(events(flurry, "")), [1.8, 2.0]);
}

#[test]
fn a_hand_that_resumes_or_shifts_its_guard_is_none() {
    let resumes = |time: f64, joint: usize| match joint {
        LEFT_HAND => punching(eased(time, &[(1.9, 0.5), (2.1, -0.3), (2.6, -0.3), (2.84, 0.5)])),
        _ => one_punch(time, joint),
    };
    assert_eq!(peaks(events(resumes, "")), [2.0]);
    let shifts = |time: f64, joint: usize| match joint {
        LEFT_HAND => punching(0.0) + DVec3::X * eased(time, &[(1.85, 0.0), (2.15, 0.33)]),
        _ => DVec3::ZERO,
    };
    assert_eq!(events(shifts, ""), []);
}

#[test]
fn low_cuts_of_both_hands_to_the_left_and_to_the_right_are_two() {
    let cuts = |time: f64, joint: usize| {
        let left = eased(time, &[(1.05, -0.25), (1.35, 0.25), (2.35, 0.25), (2.65, -0.25)]);
        match joint {
            LEFT_HAND | RIGHT_HAND => DVec3::new(left, 0.85, 0.15) - DVec3::from(STANDING[joint]),
            _ => DVec3::ZERO,
        }
    };
    assert_eq!(peaks(events(cuts, "")), [1.2, 2.5]);
}

#[test]
fn a_hook_to_the_body_is_one() {
    let hook = |time: f64, joint: usize| {
        let angles = [(1.2, 0.0), (1.88, -40.0), (2.12, 65.0), (3.5, 0.0)];
        let moved = swung(joint, 17, DVec3::NEG_X, eased(time, &angles));
        if joint == RIGHT_HAND { moved } else { DVec3::ZERO }
    };
    assert_near(only(events(hook, ""), "right")[1], 2.0, 0.05);
}

/// The move of a hand that swings up from behind at about 6 m/s, and sinks back.
fn uppercut(time: f64, hand: usize, at: f64) -> DVec3 {
    let angles = [(at - 0.7, 0.0), (at - 0.17, -30.0), (at + 0.17, 130.0), (at + 1.5, 0.0)];
    let shoulder = if hand == LEFT_HAND { 16 } else { 17 };
    swung(hand, shoulder, DVec3::NEG_X, eased(time, &angles))
}

#[test]
fn a_left_and_a_right_uppercut_are_two_strikes_and_no_raised_hand() {
    let both = |time: f64, joint: usize| match joint {
        LEFT_HAND => uppercut(time, joint, 1.6),
        RIGHT_HAND => uppercut(time, joint, 2.0),
        _ => DVec3::ZERO,
    };
    let found = events(both, "");
    let peaks = found.iter().filter(|event| event.kind == "MainAction");
    assert_eq!(Vec::from_iter(peaks.map(|event| (event.time * 10.0).round())), [16.0, 20.0]);
    assert!(found.iter().all(|event| event.time < 2.3), "{found:?}");
}

#[test]
fn the_quick_step_of_a_lunge_is_no_kick() {
    let lunge = |time: f64, joint: usize| match joint {
        _ if RIGHT_FOOT.contains(&joint) => {
            swung(joint, 2, DVec3::NEG_X, eased(time, &[(1.0, 0.0), (1.8, -20.0), (2.0, 25.0)]))
        }
        LEFT_HAND => uppercut(time, joint, 2.0),
        _ => DVec3::ZERO,
    };
    assert_near(only(events(lunge, ""), "left")[1], 2.0, 0.05);
}

#[test]
fn a_kick_is_one_with_the_arms_that_it_throws_about() {
    let kick = |time: f64, joint: usize| {
        let degrees = eased(time, &[(1.4, 0.0), (1.85, -35.0), (2.15, 75.0), (2.7, 0.0)]);
        match joint {
            _ if RIGHT_FOOT.contains(&joint) => swung(joint, 2, DVec3::NEG_X, degrees),
            LEFT_HAND => swung(joint, 16, DVec3::NEG_X, 1.2 * degrees),
            _ => DVec3::ZERO,
        }
    };
    assert_near(only(events(kick, ""), "right")[1], 2.0, 0.05);
}

#[test]
fn a_kick_at_a_ball_is_one_though_it_ends_below_its_back_swing() {
    let kick = |time: f64, joint: usize| {
        let degrees = eased(time, &[(1.0, 0.0), (1.87, -68.0), (2.13, 35.0), (3.0, 0.0)]);
        let moved = swung(joint, 2, DVec3::NEG_X, degrees);
        if RIGHT_FOOT.contains(&joint) { moved } else { DVec3::ZERO }
    };
    assert_near(only(events(kick, ""), "right")[1], 2.0, 0.05);
}

#[test]
fn a_high_kick_leads_an_arm_that_is_flung_far_faster() {
    let kick = |time: f64, joint: usize| match joint {
        _ if RIGHT_FOOT.contains(&joint) => {
            swung(joint, 2, DVec3::NEG_X, eased(time, &[(1.7, 0.0), (2.3, 100.0), (3.2, 0.0)]))
        }
        LEFT_HAND => {
            swung(joint, 16, DVec3::Z, eased(time, &[(1.5, 0.0), (1.7, 170.0), (3.0, 0.0)]))
        }
        _ => DVec3::ZERO,
    };
    assert_near(only(events(kick, ""), "right")[1], 2.0, 0.05);
}

#[test]
fn a_shallow_bow_is_one_but_a_duck_between_steps_is_none() {
    let lean = |time: f64, joint: usize| {
        let degrees = eased(time, &[(1.0, 0.0), (1.6, 16.0), (2.4, 0.0)]);
        let is_above_hips = joint >= 12 || [3, 6, 9].contains(&joint);
        if is_above_hips { swung(joint, 0, DVec3::X, degrees) } else { DVec3::ZERO }
    };
    assert_near(only(events(lean, ""), "head")[1], 1.3, 0.05);
    let duck = |time: f64, joint: usize| match joint {
        _ if RIGHT_FOOT.contains(&joint) => DVec3::Z * eased(time, &[(1.2, 0.0), (1.5, 0.3)]),
        _ => lean(time, joint),
    };
    assert_eq!(events(duck, ""), []);
}

#[test]
fn a_slow_march_with_high_arms_is_none() {
    let march = |time: f64, joint: usize| {
        let swing = (std::f64::consts::TAU * 0.75 * time).sin();
        let limb = match joint {
            7 | 10 => swung(joint, 1, DVec3::X, 20.0 * swing),
            8 | 11 => swung(joint, 2, DVec3::X, -20.0 * swing),
            LEFT_HAND => swung(joint, 16, DVec3::X, -75.0 * swing - 25.0),
            RIGHT_HAND => swung(joint, 17, DVec3::X, 75.0 * swing - 25.0),
            _ => DVec3::ZERO,
        };
        limb + DVec3::Z * 0.6 * time
    };
    assert_eq!(events(march, ""), []);
}

#[test]
fn a_slow_bow_is_one_from_upright_to_upright() {
    let bow = |time: f64, joint: usize| {
        let degrees = eased(time, &[(0.3, 0.0), (1.7, 30.0), (2.2, 30.0), (3.7, 0.0)]);
        let is_above_hips = joint >= 12 || [3, 6, 9].contains(&joint);
        if is_above_hips { swung(joint, 0, DVec3::X, degrees) } else { DVec3::ZERO }
    };
    assert!(bow(2.0, HEAD).z > 0.25);
    let [start, peak, end] = only(events(bow, ""), "head");
    assert!(start < 0.7 && (peak - 1.0).abs() < 0.15 && end > 3.2, "{start}, {peak}, {end}");
}

#[test]
fn a_wave_is_one_from_the_arm_or_from_the_wrist() {
    for width in [25.0, 0.0] {
        let wave = |time: f64, joint: usize| {
            let up = eased(time, &[(0.2, 0.0), (1.0, 1.0), (3.0, 1.0), (3.8, 0.0)]);
            let degrees = up * (150.0 + width * (9.0 * time).sin());
            if joint == LEFT_HAND { swung(joint, 16, DVec3::Z, degrees) } else { DVec3::ZERO }
        };
        let [start, _, end] = only(events(wave, ""), "left");
        assert!(start < 1.3 && end > 2.7, "{start} to {end}");
    }
}

#[test]
fn an_uneven_wave_of_both_hands_is_one() {
    let wave = |time: f64, joint: usize| {
        let degrees = 140.0 + 25.0 * (9.0 * time).sin() + 12.0 * (14.0 * time).sin();
        match joint {
            LEFT_HAND => swung(joint, 16, DVec3::Z, degrees),
            RIGHT_HAND => swung(joint, 17, DVec3::NEG_Z, degrees - 10.0),
            _ => DVec3::ZERO,
        }
    };
    let [start, _, end] = only(events(wave, ""), "");
    assert!(start < 0.3 && end > 3.7, "{start} to {end}");
}

#[test]
fn standing_walking_and_running_are_none() {
    for (pace, degrees, hertz) in [(0.0, 0.0, 0.0), (1.3, 22.0, 0.9), (4.0, 45.0, 1.5)] {
        let gait = |time: f64, joint: usize| {
            let swing = degrees * (std::f64::consts::TAU * hertz * time).sin();
            let limb = match joint {
                7 | 10 => swung(joint, 1, DVec3::X, swing),
                8 | 11 => swung(joint, 2, DVec3::X, -swing),
                LEFT_HAND => swung(joint, 16, DVec3::X, -swing - degrees),
                RIGHT_HAND => swung(joint, 17, DVec3::X, swing - degrees),
                _ => DVec3::ZERO,
            };
            limb + DVec3::Z * pace * time
        };
        assert_eq!(events(gait, ""), [], "at {pace} m/s");
    }
}

#[test]
fn they_need_regions_but_no_stages_and_follow_the_first_version_s_columns() {
    only(events(one_punch, "signals.enable_region_motion_phase_signal = false"), "right");
    assert_eq!(evaluate(&figure(one_punch), "region = []").row.metrics.main_actions, None);
    let desk = Desk::new();
    desk.exits(0, "eval walk.bvh --out out");
    let released = include_str!("../../fixtures/v1/evaluation/clips.csv").lines().next().unwrap();
    assert!(desk.text("out/clips.csv").starts_with(&format!("{released},")));
    assert_eq!(column(&desk, "out/clips.csv", "main_actions"), ["0"]);
}
