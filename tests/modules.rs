//! A rule can hit a spring, a module can be switched off for one character, and what tuning needs
//! can be published.

use crate::support::striker::*;
use crate::support::*;
use afterswing::settings::{Channel, Config};
use afterswing::{Crowd, Detail, FeedReader, Recorder, Recording, Rig, scene};
use glam::Vec3;

const DOWN: [f32; 3] = [0.0, -0.25, 0.0];
const HIT: &str = "signals.custom_signal_names = ['Hit']
    response = [{ signal = 'Hit', module = 'j4', push = 0.6 }]";

fn hanging(spring: &str) -> Config {
    let spring =
        entry(&["anchor_bone = 'j0'; falloff_bone = 'j4'; driver_mode = 'motion_only'", spring]);
    configured(&[HIT, &format!("spring = [{spring}]")])
}

#[test]
fn a_hit_sends_a_spring_s_tip_along_its_direction_in_the_world() {
    for spring in ["", "model = 'pendulum'", "model = 'pendulum'; center_bone = 'j0'"] {
        let first_move = |magnitude: f32, scale: f32| {
            let mut puppet = Puppet::scaled(&strand(4, DOWN), &hanging(spring), scale);
            puppet.root = afterswing::Root::new([0.0; 3], 90.0);
            puppet.walk([0.0; 3], 120);
            let before = position(&puppet.pose()[4]);
            puppet.crowd.send_signal(puppet.id, "Hit", magnitude, [3.0, 0.0, 0.0]).unwrap();
            puppet.step();
            let moved = position(&puppet.pose()[4]) - before;
            puppet.walk([0.0; 3], 1200);
            assert!(position(&puppet.pose()[4]).distance(before) < 1e-3, "{spring}");
            moved
        };
        // The root faces +X, which is the model's +Z.
        let full = first_move(1.0, 1.0);
        assert!(degrees_apart(full, Vec3::Z) < 2.0, "{spring}: {full}");
        assert_near(full.length() * 60.0, 0.6, 0.1);
        assert_near(first_move(0.5, 1.0).length() / full.length(), 0.5, 0.01);
        assert_near(first_move(1.0, 2.0).length() / full.length(), 2.0, 0.01);
    }
}

#[test]
fn a_push_that_could_do_nothing_is_refused() {
    let build = |config: &Config| Crowd::new(&Rig::new(strand(4, DOWN), Vec::new())?, config, 1);
    let chain =
        configured(&[HIT, "follow_through = [{ anchor_bone = 'j0', falloff_bone = 'j4' }]"]);
    assert_fails(build(&chain), &["response[0].push", "only a spring"]);
    let mut falling = hanging("");
    falling.signals.enable_motion_signals = true;
    falling.response[0].signal = "Motion.Falling".to_owned();
    assert_fails(build(&falling), &["response[0].push", "threshold"]);
}

#[test]
fn a_module_that_is_off_shows_the_source_pose_for_that_character_alone() {
    let mut config = scene::standard_config();
    config.spring = configured(&[
        "spring = [{ name = 'arm', anchor_bone = 'LeftArm', falloff_bone = 'LeftHand' }]",
    ])
    .spring;
    for module in ["tail", "arm"] {
        let mut lacking = config.clone();
        lacking.response.clear();
        lacking.follow_through.retain(|chain| chain.name != module);
        lacking.spring.retain(|spring| spring.name != module);
        let mut crowds = [&config, &config, &lacking].map(|config| standard_scene(config, 20).0);
        let id = crowds[0].ids().nth(3).unwrap();
        crowds[0].set_module_enabled(id, module, false).unwrap();
        // The switch goes with the character to other lanes, and through a snapshot.
        for crowd in &mut crowds {
            crowd.set_detail(id, Detail::PoseOnly).unwrap();
            crowd.set_detail(id, Detail::Full).unwrap();
        }
        let snapshot = crowds[0].snapshot();
        crowds[0].set_module_enabled(id, module, true).unwrap();
        crowds[0].restore(&snapshot).unwrap();
        for crowd in &mut crowds {
            (0..40).for_each(|_| crowd.step());
        }
        let [switched, whole, lacking] = &crowds;
        for other in switched.ids() {
            assert_eq!(switched.module_enabled(other, module).unwrap(), other != id);
            assert_eq!(switched.pose(other).unwrap() == whole.pose(other).unwrap(), other != id);
        }
        assert!(furthest(switched.pose(id).unwrap(), lacking.pose(id).unwrap()) < 1e-6);
        assert_fails(crowds[0].set_module_enabled(id, "tial", false), &["\"tail\""]);
    }
}

#[test]
fn a_chain_that_comes_on_again_starts_from_rest() {
    let mut puppet = Puppet::new(&strand(1, DOWN), &chained(1, 8, |_| ()));
    puppet.crowd.set_module_enabled(puppet.id, "j1", false).unwrap();
    puppet.walk([0.001, 0.0, 0.0], 30);
    assert_eq!(puppet.segment(0), DOWN.into());
    puppet.crowd.set_module_enabled(puppet.id, "j1", true).unwrap();
    for steps in 1..=7 {
        puppet.walk([0.001, 0.0, 0.0], 1);
        assert_near(puppet.segment(0).x, -0.001 * f64::from(steps), 1e-5);
    }
}

#[test]
fn the_channels_for_tuning_hold_what_the_queries_answer() {
    let mut puppet = striker(
        "output.channels = ['flags', 'preparation', 'trend', 'response']
        follow_through = [{ anchor_bone = 'Right', falloff_bone = 'RightTip' }]
        spring = [{ anchor_bone = 'Left', falloff_bone = 'LeftTip' }]
        response = [{ signal = 'Motion.Region.Phase', module = 'LeftTip' }]",
    );
    let folder = tempfile::tempdir().unwrap();
    puppet.crowd.publish_to_feed(folder.path().join("feed")).unwrap();
    let mut recorder = Recorder::create(folder.path().join("out"), &puppet.crowd).unwrap();
    let mut answers = Vec::new();
    for step in 0..60 {
        puppet.swing(1, STRIKE, f64::from(step) / 60.0);
        puppet.step();
        recorder.record(&puppet.crowd).unwrap();
        let phase = puppet.crowd.phase(puppet.id, "right").unwrap();
        let weight = puppet.crowd.response(puppet.id, "LeftTip").unwrap();
        answers.push([phase.preparation_energy, phase.trend, 0.0, weight]);
    }
    recorder.finish().unwrap();
    let recording = Recording::open(folder.path().join("out")).unwrap();
    assert_eq!(recording.schema().modules, ["RightTip", "LeftTip"]);
    let stored =
        recording.frames().map(|it| [it.preparations(), it.trends(), it.responses()].concat());
    assert_eq!(Vec::from_iter(stored), answers);
    assert!([0, 1, 3].iter().all(|&at| answers.iter().any(|answer| answer[at] > 0.1)));
    let mut feed = FeedReader::open(folder.path().join("feed")).unwrap();
    let fed = feed
        .view_latest(|it| [it.preparations().get(0), it.trends().get(0), it.responses().get(1)]);
    assert_eq!(fed, Some([0, 1, 3].map(|at| Some(answers[59][at]))));

    puppet.crowd.set_detail(puppet.id, Detail::PoseOnly).unwrap();
    puppet.step();
    assert_eq!(puppet.crowd.frame().unwrap().bytes(Channel::Response), [0; 8]);
}
