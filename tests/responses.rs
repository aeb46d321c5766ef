//! Rules turn signals and stages into modules' weights, and routes that cannot work are refused.

use crate::support::striker::*;
use crate::support::*;
use afterswing::settings::{Config, Stage};
use afterswing::{Crowd, Play, Rig, Root, Spawn, scene};
use glam::Vec3;

const MODULES: &str = "signals.custom_signal_names = ['Hit', 'Wind']
    follow_through = [{ name = 'arm', anchor_bone = 'Left', falloff_bone = 'LeftTip', num_frames = 8, driver_mode = 'signal_gated' }]";
const ON_HIT: &str = "signal = 'Hit'; module = 'arm'; attack = 0.1; hold = 0.2; release = 0.4";

/// The arm's weight after each step. Entry `i` is that of `i` steps after time 0.
fn weights(changes: &str, mut act: impl FnMut(&mut Puppet, usize)) -> Vec<f32> {
    let mut puppet = striker(&format!("{MODULES}; {changes}"));
    let step = |step: usize| {
        let weight = puppet.crowd.response(puppet.id, "arm").unwrap();
        act(&mut puppet, step);
        puppet.step();
        weight
    };
    (0..180).map(step).collect()
}

fn after_hits(rule: &str, hits: &[(usize, f32)]) -> Vec<f32> {
    weights(&format!("response = [{}]", entry(&[ON_HIT, rule])), |puppet, step| {
        for &(_, magnitude) in hits.iter().filter(|hit| hit.0 == step) {
            puppet.crowd.send_signal(puppet.id, "Hit", magnitude, [0.0; 3]).unwrap();
        }
    })
}

#[track_caller]
fn assert_follows(weights: &[f32], keys: &[(f64, f64)]) {
    for (step, &weight) in weights.iter().enumerate() {
        let expected = keyed(step as f64 / 60.0, keys);
        assert!(
            (f64::from(weight) - expected).abs() < 1e-4,
            "step {step}: {weight}, not {expected}"
        );
    }
}

#[test]
fn a_pulse_waits_rises_holds_and_falls() {
    assert_follows(&after_hits("", &[(0, 0.5)]), &[(0.0, 0.0), (0.1, 0.5), (0.3, 0.5), (0.7, 0.0)]);
    let late = after_hits("delay = 0.5; strength = 1.6", &[(0, 0.5)]);
    assert_follows(&late, &[(0.5, 0.0), (0.6, 0.8), (0.8, 0.8), (1.2, 0.0)]);
    assert_eq!(after_hits("attack = 0; hold = 0; release = 0", &[(0, 1.0)])[..3], [0.0, 1.0, 0.0]);
}

#[test]
fn retriggering_starts_from_the_current_weight() {
    let keys = [(0.0, 0.0), (0.1, 1.0), (0.3, 1.0), (0.5, 0.5), (0.6, 0.8), (0.8, 0.8), (1.2, 0.0)];
    assert_follows(&after_hits("", &[(0, 1.0), (30, 0.8)]), &keys);
}

#[test]
fn a_sustained_weight_follows_its_signal_and_rules_take_the_maximum() {
    let wind = entry(&[ON_HIT, "signal = 'Wind'; mode = 'sustained'"]);
    let gusts = |rules: &str| {
        weights(&format!("response = [{rules}]"), |puppet, step| {
            let level = if step < 60 { 0.5 } else { 0.0 };
            puppet.crowd.hold_signal(puppet.id, "Wind", level).unwrap();
            if step == 30 {
                puppet.crowd.send_signal(puppet.id, "Hit", 1.0, [0.0; 3]).unwrap();
            }
        })
    };
    let (alone, hit) = (gusts(&wind), after_hits("", &[(30, 1.0)]));
    assert_follows(&alone, &[(0.0, 0.0), (0.05, 0.5), (1.2, 0.5), (1.4, 0.0)]);
    let both = gusts(&format!("{wind}, {}", entry(&[ON_HIT])));
    assert_eq!(both, Vec::from_iter(alone.iter().zip(hit).map(|(a, b)| a.max(b))));
}

#[test]
fn a_sent_signal_is_an_event_and_bad_ones_are_refused() {
    let mut puppet = striker(MODULES);
    puppet.crowd.send_signal(puppet.id, "Hit", 0.4, [0.0, 0.0, 3.0]).unwrap();
    assert_fails(puppet.crowd.send_signal(puppet.id, "Hat", 1.0, [0.0; 3]), &["closest: \"Hit\""]);
    assert_fails(puppet.crowd.send_signal(puppet.id, "Hit", f32::NAN, [0.0; 3]), &["NaN"]);
    assert_fails(puppet.crowd.hold_signal(puppet.id, "Wind", 2.0), &["0 to 1"]);
    puppet.walk([0.0; 3], 3);
    let hit = puppet.log.only("");
    assert_eq!((hit.kind.as_str(), hit.magnitude, hit.direction), ("Hit", 0.4, Vec3::Z));
}

#[test]
fn the_stages_drive_a_rule_with_their_coverage() {
    let stages = "signal = 'Stages'; module = 'arm'; attack = 0; hold = 0; release = 0";
    let custom = "anticipation_weight = 0.1; action_weight = 0.2; overshoot_weight = 0.3
        recoil_weight = 0.4; settle_weight = 0.5";
    for (changes, coverage) in
        [("", [0.0, 0.0, 0.55, 1.0, 0.45, 0.15]), (custom, [0.0, 0.1, 0.2, 0.3, 0.4, 0.5])]
    {
        let (rule, mut expected) = (entry(&[stages, changes]), Vec::new());
        let named =
            format!("signals.region_motion_phase_signal_name = 'Stages'; response = [{rule}]");
        let found = weights(&named, |puppet, step| {
            let phase = puppet.crowd.phase(puppet.id, "right").unwrap();
            expected.push(coverage[phase.stage as usize] * phase.strength);
            puppet.swing(1, STRIKE, step as f64 / 60.0);
        });
        assert!(found == expected && found.iter().any(|&weight| weight > 0.1));
    }
}

/// The standard creature strikes with its right arm. Whether the tail's weight ever rises.
fn tail_responds(rule: &str) -> bool {
    let mut config = scene::standard_config();
    let own = entry(&["signal = 'Motion.Region.Phase'; module = 'tail'", rule]);
    config.response = configured(&[&format!("response = [{own}]")]).response;
    let mut crowd = Crowd::new(&scene::standard_rig(), &config, 1).unwrap();
    let strike = Play::clip(crowd.rig().find_clip("strike").unwrap());
    let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(strike)).unwrap();
    (0..120).any(|_| {
        crowd.step();
        let acts = crowd.phase(id, "RightHand").unwrap().stage == Stage::Overshoot;
        acts && crowd.response(id, "tail").unwrap() > 0.2
    })
}

#[test]
fn a_rule_hears_its_own_region_and_clips_or_the_group_s_broadcast() {
    assert!(tail_responds("") && tail_responds("region = 'RightHand'; clips = ['strike']"));
    assert!(!tail_responds("region = 'RightHand'; clips = ['walk', 'run']"));
    assert!(!tail_responds("region = 'LeftHand'; clips = ['strike']"));
    assert!(tail_responds("region = 'LeftHand'; clips = ['strike']; route = 'broadcast'"));
}

#[test]
fn a_weight_drives_chains_and_springs_under_the_master_intensity() {
    let limb = "name = 'arm', anchor_bone = 'Left', falloff_bone = 'LeftTip', driver_mode = 'signal_gated'";
    for module in
        [format!("follow_through = [{{ {limb} }}]"), format!("spring = [{{ {limb}, drag = 3 }}]")]
    {
        let lag = |magnitude: f32, intensity: f64| {
            let mut puppet = striker(&format!(
                "signals.custom_signal_names = ['Hit']; {module}; response = [{}]
                simulation.master_effect_intensity = {intensity}",
                entry(&[ON_HIT, "mode = 'sustained'"])
            ));
            puppet.crowd.hold_signal(puppet.id, "Hit", magnitude).unwrap();
            puppet.walk([0.02, 0.0, 0.0], 120);
            -puppet.pose()[4].position[0]
        };
        assert!(lag(1.0, 1.0) > 0.01, "{module}");
        assert_eq!([lag(0.0, 1.0), lag(1.0, 0.0)], [0.0; 2]);
        assert_near(lag(0.5, 1.0), lag(1.0, 1.0) / 2.0, 1e-5);
        assert_eq!(lag(1.0, 0.5), lag(0.5, 1.0));
    }
}

#[test]
fn a_route_that_could_carry_nothing_is_refused_with_the_rule_that_it_breaks() {
    let (stages, landing) = ("signal = 'Motion.Region.Phase'", "signal = 'Motion.VerticalImpact'");
    let (staged, moving) = (
        "signals.enable_region_motion_phase_signal = true",
        "signals.enable_motion_signals = true",
    );
    let region = "region = [{ name = 'right', base_bone = 'Right', tip_bone = 'RightTip' }]";
    let deaf = MODULES.replace("signal_gated", "motion_only");
    let broadcast = "route = 'broadcast'; clips = ['rest']; region = 'right'";
    for (rule, others, key, words) in [
        (&["signal = 'Hut'"][..], &[][..], "signal", "closest: \"Hit\""),
        (&["module = 'leg'"], &[], "module", "unknown module \"leg\""),
        (&[], &[deaf.as_str()], "module", "motion_only"),
        (&["clips = ['walk']"], &[], "clips", "unknown clip \"walk\""),
        (&["region = 'right'"], &[region], "region", "whole character"),
        (&["action_weight = 1"], &[], "signal", "only the stages have weights"),
        (&["route = 'broadcast'"], &[], "route", "only the stages have a route"),
        (&[landing], &[], "signal", "not enabled"),
        (&[landing, "mode = 'sustained'"], &[moving], "mode", "needs a pulse"),
        (&[stages], &[region], "signal", "enable_region_motion_phase_signal"),
        (&[stages], &[staged], "signal", "needs a [[region]]"),
        (&[stages, "mode = 'pulse'"], &[staged, region], "mode", "sustained"),
        (&[stages, "region = 'left'"], &[staged, region], "region", "unknown region"),
        (&[stages, "route = 'broadcast'"], &[staged, region], "route", "needs the clips"),
        (&[stages, broadcast], &[staged, region], "route", "action group"),
    ] {
        let rule = format!("response = [{}]", entry(&[&[ON_HIT], rule].concat()));
        let config = Config::from_toml(&layered(&[&[MODULES, &rule], others].concat())).unwrap();
        let crowd = Crowd::new(&Rig::new(two_arms(), Vec::new()).unwrap(), &config, 1);
        assert_fails(crowd, &[&format!("response[0].{key}"), words]);
    }
}
