//! Marks, scopes, crossfades and authored timing decide when there are stages, and whose count.

use crate::support::striker::*;
use crate::support::*;
use afterswing::ActionMark::{self, *};
use afterswing::settings::Stage;
use afterswing::{Crowd, Play, Rig, Root, Spawn};
use glam::Vec3;

/// The stages of a strike, with each mark made just before its time.
fn marked(phase: &str, marks: &[(f64, ActionMark)]) -> String {
    let mut puppet = striker(&within("phase", phase));
    puppet.perform(3.0, |puppet, time| {
        puppet.swing(1, STRIKE, time);
        for &(_, mark) in marks.iter().filter(|(at, _)| (at - time).abs() < 1e-6) {
            puppet.crowd.mark_action(puppet.id, mark).unwrap();
        }
    });
    puppet.log.stages()
}

#[test]
fn stages_are_detected_within_their_scope() {
    let (window, automatic) =
        ("activation_scope = 'action_window'", "activation_scope = 'automatic'");
    let unmontaged = "use_montage_action_boundaries = false";
    assert_eq!([marked(window, &[]), marked(automatic, &[])], ["", ""]);
    assert_eq!(marked(&format!("{automatic}; {unmontaged}"), &[]), "123450");
    for [start, end] in [[Start, End], [MontageStart, MontageEnd]] {
        assert_eq!(marked(window, &[(0.4, start)]), "123450");
        assert_eq!(marked(window, &[(0.4, start), (0.85, end)]), "120");
    }
    assert_eq!(marked(&format!("{window}; {unmontaged}"), &[(0.4, MontageStart)]), "");
    assert_eq!(marked(unmontaged, &[(0.85, MontageEnd)]), "123450");
}

#[test]
fn marks_restart_cancel_rebase_and_reset_in_order_of_precedence() {
    let restarted = marked("", &[(0.85, Start)]);
    assert!(restarted.starts_with("121"), "{restarted}");
    assert_eq!(marked("", &[(0.85, MontageSection)]), "123450");
    let sections = "treat_montage_sections_as_separate_actions = true";
    assert_eq!(marked(sections, &[(0.85, MontageSection)]), restarted);
    assert_eq!(marked("", &[(0.85, End)]), "120");
    assert_eq!(marked("", &[(0.85, Rebase)]), "123450");
    assert_eq!(marked("", &[(1.0, Reset)]), "123150", "the way back is a new start");
    for (winner, loser) in [(Start, End), (End, Reset), (Reset, Rebase)] {
        for both in [[(1.0, winner), (1.0, loser)], [(1.0, loser), (1.0, winner)]] {
            assert_eq!(marked("", &both), marked("", &[(1.0, winner)]), "{both:?}");
        }
    }
}

/// Clips `down` and `up`, in which the right arm holds still.
fn held_arms() -> Rig {
    let skeleton = two_arms();
    let clips = [("down", 0.0), ("up", 140.0)].map(|(name, degrees)| {
        let mut pose = rest_pose(&skeleton);
        pose[1].rotation = about(Vec3::NEG_X, degrees);
        afterswing::Clip::new(name, 1.0, 6, pose.repeat(3)).unwrap()
    });
    Rig::new(skeleton, clips.into()).unwrap()
}

/// Plays `down` for half a second, and then fades to `up`.
fn raise(changes: &str, mut watch: impl FnMut(&Crowd)) -> Log {
    let mut crowd = Crowd::new(&held_arms(), &striker_config(changes), 1).unwrap();
    let (id, mut log) = (crowd.spawn(Spawn::at(Root::IDENTITY)).unwrap(), Log::default());
    for step in 0..145 {
        if step == 30 {
            crowd.play(id, Play::clip(1).fade(0.2).once()).unwrap();
        }
        crowd.step();
        log.note(&crowd);
        watch(&crowd);
    }
    log
}

#[test]
fn a_crossfade_is_not_an_action_unless_rebasing_is_off() {
    assert_eq!(raise("", |_| ()).stages(), "");
    assert_eq!(
        raise("phase.rebase_on_anim_state_transitions = false", |_| ()).count("Stage.Action"),
        1
    );
    let tip_speed = raise("signals.enable_region_tip_speed_signal = true", |_| ());
    assert!(tip_speed.count("Motion.Region.TipSpeed") > 0);
}

#[test]
fn markers_and_curves_time_a_clip_s_stages() {
    let markers = "markers = [{ time = 0.5, stage = 'anticipation' }, { time = 1, stage = 'action' }, \
        { time = 1.5, stage = 'starting_pose' }]";
    let curve = "curve = [[0.5, 0], [0.5, 1], [1.5, 3], [1.5, 0]]";
    for timing in [markers, curve] {
        let own = "clip = 'up'; region = 'right'; strength = 0.6; action_axis = [2, 0, 0]";
        let changes = format!(
            "signals.enable_region_motion_phase_signal = false; authored_timing = [{}]",
            entry(&[own, timing])
        );
        let mut progress = Vec::new();
        let log = raise(&changes, |crowd| {
            progress.push(crowd.phase(crowd.ids().next().unwrap(), "right").unwrap().progress);
        });
        assert_eq!(log.stages(), "120");
        let action = log.only("Stage.Action");
        assert_eq!((action.time, action.magnitude, action.direction), (1.5, 0.6, Vec3::X));
        assert_near(progress[104], 0.5, 1e-4);
    }
}

#[test]
fn the_caller_s_own_curve_replaces_detection_until_it_is_handed_back() {
    let mut puppet = striker("");
    puppet.perform(3.0, |puppet, time| {
        puppet.swing(1, STRIKE, time);
        let value = (time < 2.0).then_some(if time < 1.0 { 4.5 } else { 2.0 });
        puppet.crowd.set_authored_stage(puppet.id, "right", value, 0.3).unwrap();
    });
    let phase = puppet.crowd.phase(puppet.id, "right").unwrap();
    assert_eq!((puppet.log.stages().as_str(), phase.cycle), ("420", 2));
    assert_fails(puppet.crowd.set_authored_stage(puppet.id, "right", Some(6.0), 1.0), &["6"]);
    assert_fails(puppet.crowd.set_authored_stage(puppet.id, "rigth", None, 1.0), &["\"right\""]);
}

#[test]
fn the_most_energetic_region_leads_its_group_until_another_clearly_exceeds_it() {
    let leaders = |margin: f64, left: &Stroke| {
        let regions = [("right", "Right"), ("left", "Left")].map(|(name, bone)| {
            entry(&[&format!("name = '{name}'; base_bone = '{bone}'; tip_bone = '{bone}Tip'; action_group = 'arms'")])
        });
        let mut puppet = striker(&format!(
            "phase.dominance_margin = {margin}; region = [{}]",
            regions.join(", ")
        ));
        let mut leaders = Vec::new();
        puppet.perform(3.0, |puppet, time| {
            puppet.swing(1, STRIKE, time);
            puppet.swing(3, left, time);
            let phases =
                ["right", "left"].map(|it| (it, puppet.crowd.phase(puppet.id, it).unwrap()));
            let leading = Vec::from_iter(phases.iter().filter(|it| it.1.dominant).map(|it| it.0));
            let in_cycle = phases.iter().any(|it| it.1.stage != Stage::StartingPose);
            assert_eq!(leading.len(), usize::from(in_cycle));
            leaders.extend(leading);
        });
        leaders.dedup();
        leaders
    };
    let sooner: &Stroke = &[(0.3, 0.0), (0.6, 100.0), (2.2, -150.0)];
    assert_eq!(leaders(0.15, STRIKE), ["right"]);
    assert_eq!(leaders(0.15, sooner), ["left", "right", "left"]);
    assert_eq!(leaders(1.0, sooner), ["left"]);
}

#[test]
fn invalid_timing_is_refused_by_name() {
    let valid = "clip = 'up'; region = 'right'; curve = [[0, 1]]";
    let twice = format!("{0}, {0}", entry(&[valid]));
    let backward = "curve = []; markers = [{ time = 1 }, { time = 0 }]";
    for (timings, words) in [
        (entry(&[valid, "clip = 'upp'"]), ["authored_timing[0].clip", "closest: \"up\""]),
        (entry(&[valid, "region = 'left'"]), ["authored_timing[0].region", "\"left\""]),
        (
            entry(&[valid, "markers = [{ time = 0 }]"]),
            ["authored_timing[0]", "either a curve or markers"],
        ),
        (entry(&[valid, backward]), ["authored_timing[0].markers", "in order"]),
        (twice, ["authored_timing[1]", "already"]),
    ] {
        let text = format!(
            "authored_timing = [{timings}]\nregion = [{{ name = 'right', base_bone = 'Right', tip_bone = 'RightTip' }}]"
        );
        let config = afterswing::settings::Config::from_toml(&text);
        assert_fails(config.and_then(|it| Crowd::new(&held_arms(), &it, 1)), &words);
    }
}

#[test]
fn an_authored_cycle_teaches_no_tempo_and_starts_again_at_a_mark() {
    let strike_after = |authored_cycles: usize| {
        let mut puppet = striker("");
        for value in [1.0, 2.0, 3.0, 0.0].repeat(authored_cycles) {
            puppet.crowd.set_authored_stage(puppet.id, "right", Some(value), 1.0).unwrap();
            puppet.step();
            assert!(puppet.crowd.phase(puppet.id, "right").unwrap().authored);
        }
        puppet.crowd.set_authored_stage(puppet.id, "right", None, 1.0).unwrap();
        let mut phases = Vec::new();
        puppet.perform(3.0, |puppet, time| {
            puppet.swing(1, STRIKE, time);
            let phase = puppet.crowd.phase(puppet.id, "right").unwrap();
            phases.push((phase.stage, phase.progress));
        });
        phases
    };
    assert_eq!(strike_after(5), strike_after(0));

    let mut puppet = striker("");
    puppet.crowd.set_authored_stage(puppet.id, "right", Some(2.0), 1.0).unwrap();
    for _ in 0..2 {
        puppet.crowd.mark_action(puppet.id, Start).unwrap();
        puppet.walk([0.0; 3], 2);
    }
    assert_eq!(
        (puppet.log.stages().as_str(), puppet.crowd.phase(puppet.id, "right").unwrap().cycle),
        ("22", 2)
    );
}

#[test]
fn an_authored_curve_hands_back_to_detection_where_it_leaves_the_stages() {
    let mut authored = Vec::new();
    raise(
        "authored_timing = [{ clip = 'up', region = 'right', curve = [[1, 2], [1, -1]] }]",
        |crowd| {
            authored.push(crowd.phase(crowd.ids().next().unwrap(), "right").unwrap().authored);
        },
    );
    authored.dedup();
    assert_eq!(authored, [false, true, false]);
}

#[test]
fn the_starting_pose_lasts_the_minimum_duration_too() {
    let twice: &Stroke =
        &[(0.5, 0.0), (0.8, 120.0), (1.2, 0.0), (3.9, 0.0), (4.2, 120.0), (4.6, 0.0), (4.9, 120.0)];
    let mut puppet =
        striker("phase.minimum_phase_duration = 0.7; phase.time_basis = 'fixed_seconds'");
    puppet.perform(7.0, |puppet, time| puppet.swing(1, twice, time));
    let times = Vec::from_iter(puppet.log.of("Stage.").map(|entry| entry.time));
    assert!(puppet.log.stages().contains("01") && times[0] < 0.65, "{:?}", puppet.log);
    assert!(times.array_windows().all(|[a, b]| b - a > 0.69), "{times:?}");
}
