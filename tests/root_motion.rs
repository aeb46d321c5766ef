//! Clips and montages move the root along the same path at any rate.

use crate::support::walker::*;
use crate::support::*;
use afterswing::settings::Config;
use afterswing::{Crowd, Flags, Play, Root, Source, Spawn};
use glam::{DVec3, Vec3};

const RATES: [u32; 3] = [15, 60, 240];

#[test]
fn deltas_compose_to_the_same_path_through_turns_many_loops_and_backward_play() {
    for speed in [1.0, 0.37, -1.0, 77.7, -500.1] {
        for rate in RATES {
            let mut walker = Walker::new(&at_rate(rate), Play::clip(TURN).speed(speed));
            for fifths in 1..=20 {
                let (sin, cos) = libm::sincos((speed * 18.0 * f64::from(fifths)).to_radians());
                assert_at(walker.run(0.2), [1.0 - cos, 0.0, sin], 1e-3);
            }
        }
    }
}

#[test]
fn a_one_shot_turn_totals_its_angle_as_a_clip_and_as_a_montage() {
    for rate in RATES {
        let mut clip = Walker::new(&at_rate(rate), Play::clip(TURN).once().speed(0.93));
        let mut montage =
            Walker::standing(&format!("{}; montage = [{{ clip = 'turn' }}]", at_rate(rate)));
        montage.crowd.play_montage(montage.id, "turn", 0.93).unwrap();
        for walker in [&mut clip, &mut montage] {
            assert_at(walker.run(2.0), [1.0, 0.0, 1.0], 1e-5);
            assert_near(walker.heading(), 90.0, 1e-4);
        }
    }
}

#[test]
fn a_crossfade_between_clips_that_face_differently_does_not_drift_sideways() {
    let mut walker = Walker::new("", Play::clip(WALK));
    walker.run(0.3);
    walker.crowd.play(walker.id, Play::clip(SIDELONG).fade(0.5)).unwrap();
    assert_at(walker.run(1.7), [0.0, 0.0, 2.0], 1e-5);
}

#[test]
fn extraction_chooses_its_joint_its_height_its_lock_and_its_scale() {
    let after_half = |changes: &str, clip: usize| {
        let mut walker = Walker::new(&within("root_motion", changes), Play::clip(clip));
        (walker.run(0.5), position(&walker.crowd.pose(walker.id).unwrap()[0]).as_dvec3())
    };
    let (side, ahead) = (1.0 - 0.5f64.sqrt(), 0.5f64.sqrt());
    for (changes, clip, root, hips) in [
        ("", TURN, [side, 0.0, ahead], [0.0, 1.25, 0.0]),
        ("extract_height = true", TURN, [side, 0.25, ahead], [0.0; 3]),
        (
            "extract_height = true; root_lock = 'first_frame'",
            TURN,
            [side, 0.25, ahead],
            [0.0, 1.0, 0.0],
        ),
        ("", SIDELONG, [0.0, 0.0, 0.5], [0.0, 1.0, 0.0]),
        ("root_lock = 'rest_pose'", SIDELONG, [0.0, 0.0, 0.5], [0.0, 1.0, 0.25]),
        ("root_lock = 'first_frame'", SIDELONG, [0.5, 0.0, 0.0], [7.0, 1.0, 3.0]),
        ("translation_scale = 3", WALK, [0.0, 0.0, 1.5], [0.0, 1.0, 0.0]),
        ("bone = 'j2'", BOW, [0.0; 3], [0.0, 1.0, -0.75f64.sqrt() / 2.0]),
    ] {
        assert_at(after_half(changes, clip).0, root, 1e-5);
        assert_at(after_half(changes, clip).1, hips, 1e-5);
    }
}

#[test]
fn motion_builds_up_under_a_root_that_is_set_and_is_consumed_once() {
    let mut walker = Walker::new("root_motion.translation_scale = 2", Play::clip(TURN));
    walker.run(0.5);
    assert_eq!(walker.crowd.consume_root_motion(walker.id).unwrap(), Root::IDENTITY);
    walker.crowd.set_root(walker.id, Root::new([0.5, 0.0, 0.5], 0.0)).unwrap();
    assert_at(walker.run(1.0), [0.5, 0.0, 0.5], 0.0);
    let motion = walker.crowd.consume_root_motion(walker.id).unwrap();
    assert_at(motion.position.into(), [2.0, 0.0, 2.0], 1e-5);
    assert_near(motion.rotation[1], 0.5f64.sqrt(), 1e-6);
    assert_eq!(walker.crowd.consume_root_motion(walker.id).unwrap(), Root::IDENTITY);
}

fn bow_of(walker: &Walker) -> f32 {
    degrees_between(walker.crowd.pose(walker.id).unwrap()[1].rotation, about(Vec3::X, 0.0))
}

#[test]
fn a_montage_blends_over_the_base_clip_and_may_leave_it_the_root() {
    for (root_motion, travel) in [(true, 1.0), (false, 2.0)] {
        let montage = entry(&[&format!(
            "clip = 'bow'; blend_in = 0.2; blend_out = 0.4; root_motion = {root_motion}"
        )]);
        let mut walker = Walker::new(&format!("montage = [{montage}]"), Play::clip(WALK));
        walker.crowd.play_montage(walker.id, "bow", 1.0).unwrap();
        for (seconds, degrees) in [(0.1, 30.0), (0.1, 60.0), (0.4, 60.0), (0.2, 30.0), (0.2, 0.0)] {
            walker.run(seconds);
            assert_near(bow_of(&walker), degrees, 0.01);
        }
        assert_eq!(walker.crowd.montage(walker.id).unwrap(), None);
        assert_at(walker.run(1.0), [0.0, 0.0, travel], 1e-5);
    }
}

#[test]
fn one_montage_drives_the_root_at_a_time_and_excludes_every_source() {
    let mut walker = Walker::standing("montage = [{ clip = 'walk' }, { clip = 'bow' }]");
    let (crowd, id) = (&mut walker.crowd, walker.id);
    crowd.add_source(id, 1, Source::constant([5.0, 0.0, 0.0]).lasting(0.5)).unwrap();
    crowd.add_source(id, 2, Source::constant([1.0, 0.0, 0.0]).additive()).unwrap();
    crowd.play_montage(id, "walk", 1.0).unwrap();
    assert_at(walker.run(0.6), [0.0, 0.0, 0.6], 1e-5);
    walker.crowd.play_montage(id, "bow", 1.0).unwrap();
    assert_at(walker.run(0.5), [0.0, 0.0, 0.6], 1e-5);
    walker.crowd.stop_montage(id).unwrap();
    assert_at(walker.run(0.125), [8.0 / 60.0, 0.0, 0.6], 1e-5);
    assert!((20.0..30.0).contains(&bow_of(&walker)));
}

const LOOPED: &str = "montage = [{ name = 'pace', clip = 'walk', sections = [{ name = 'in' }, \
    { name = 'loop', time = 0.25, next = 'loop' }, { name = 'out', time = 0.55 }] }]";

#[test]
fn sections_loop_until_they_are_led_on_or_jumped_out_of() {
    for rate in RATES {
        let mut walker = Walker::standing(&format!("{LOOPED}; {}", at_rate(rate)));
        walker.crowd.play_montage(walker.id, "pace", 1.0).unwrap();
        assert_at(walker.run(3.0), [0.0, 0.0, 3.0], 1e-5);
        let at = walker.crowd.montage(walker.id).unwrap().unwrap();
        assert_eq!((at.name, at.section), ("pace", "loop"));
        assert_near(at.time, 0.3, 1e-9);
        let snapshot = walker.crowd.snapshot();
        walker.crowd.set_next_section(walker.id, "out").unwrap();
        assert_at(walker.run(2.0), [0.0, 0.0, 3.7], 1e-5);
        walker.crowd.restore(&snapshot).unwrap();
        walker.crowd.jump_to_section(walker.id, "out").unwrap();
        assert_at(walker.run(2.0), [0.0, 0.0, 3.45], 1e-5);
        assert_fails(walker.crowd.jump_to_section(walker.id, "out"), &["plays no montage"]);
    }
}

#[test]
fn starts_sections_and_ends_are_the_analyser_s_boundaries() {
    let cycles = |phase: &str| {
        let config = configured(&[
            "signals.enable_region_motion_phase_signal = true; phase.activation_scope = 'automatic'
            phase.input_source = 'full_motion'; signals.min_region_speed = 0; signals.max_region_speed = 2
            region = [{ base_bone = 'j0', tip_bone = 'j0' }]",
            LOOPED,
            &within("phase", phase),
        ]);
        let mut crowd = Crowd::new(&walking_rig(), &config, 1).unwrap();
        let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(Play::clip(WALK))).unwrap();
        let mut counts = Vec::new();
        for step in 0..200 {
            match step {
                50 => crowd.play_montage(id, "pace", 1.0).unwrap(),
                100 => crowd.set_next_section(id, "out").unwrap(),
                _ => (),
            }
            crowd.step();
            assert!(step == 0 || !crowd.frame().unwrap().flags()[0].contains(Flags::HISTORY_RESET));
            let phase = crowd.phase(id, "j0").unwrap();
            counts.extend(
                [49, 60, 199].contains(&step).then_some((phase.cycle, phase.stage as u8 > 0)),
            );
        }
        counts
    };
    assert_eq!(cycles(""), [(0, false), (1, true), (1, false)]);
    let by_section = cycles("treat_montage_sections_as_separate_actions = true");
    assert_eq!(by_section, [(0, false), (1, true), (4, false)]);
}

#[test]
fn a_given_velocity_and_heading_replace_the_clip_s_until_they_are_released() {
    let mut walker = Walker::new("movement.rotation_rate_degrees = 100", Play::clip(TURN));
    walker.crowd.set_velocity(walker.id, [2.0, 0.0, 0.0]).unwrap();
    assert_at(walker.run(0.5), [1.0, 0.0, 0.0], 1e-9);
    walker.crowd.set_heading(walker.id, 270.0).unwrap();
    for heading in [-50.0, -90.0] {
        walker.run(0.5);
        assert_near(walker.heading(), heading, 1e-6);
    }
    walker.crowd.release_root(walker.id).unwrap();
    assert_at(walker.run(1.0) - DVec3::X * 3.0, [-1.0, 0.0, 1.0], 1e-5);
}

#[test]
fn bad_montages_are_refused_by_name() {
    for (text, words) in [
        ("montage = [{ clip = 'wlak' }]", ["montage[0].clip", "closest: \"walk\""]),
        ("montage = [{ clip = 'walk' }, { clip = 'walk' }]", ["montage[1].name", "taken"]),
        (
            "montage = [{ clip = 'walk', sections = [{ time = 1 }] }]",
            ["sections[0].time", "clip's end"],
        ),
        (
            "montage = [{ clip = 'walk', sections = [{ name = 'a', next = 'b' }] }]",
            ["sections[0].next", "\"b\""],
        ),
        ("root_motion.bone = 'j7'", ["root_motion.bone", "unknown joint"]),
    ] {
        assert_fails(
            Config::from_toml(text).and_then(|it| Crowd::new(&walking_rig(), &it, 1)),
            &words,
        );
    }
    let mut walker = Walker::standing(LOOPED);
    assert_fails(walker.crowd.play_montage(walker.id, "pac", 1.0), &["closest: \"pace\""]);
    assert_fails(walker.crowd.play_montage(walker.id, "pace", f64::NAN), &["speed of NaN"]);
}
