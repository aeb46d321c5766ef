//! A montage shows wherever it is entered, hides the clip beneath it, and is one action throughout.

use crate::support::walker::*;
use crate::support::*;
use afterswing::scene::{standard_config, standard_rig};
use afterswing::settings::{ActivationScope, MontageSettings};
use afterswing::{Crowd, Flags, Play, Proxy, Root, Spawn};

const SECTIONS: &str =
    "sections = [{ name = 'a', time = 0 }, { name = 'b', time = 0.4 }, { name = 'c', time = 0.8 }]";

fn performer(clip: &str, changes: &str) -> Walker {
    let mut walker = Walker::standing(&format!(
        "montage = [{{ name = 'm', clip = '{clip}', {SECTIONS} }}]; {changes}"
    ));
    walker.crowd.play_montage(walker.id, "m", 1.0).unwrap();
    walker
}

#[test]
fn its_blends_fit_what_is_left_from_where_it_is_entered() {
    for start in [0.0, 0.5, 0.8] {
        let mut walker = performer("bow", "");
        walker.crowd.seek_montage(walker.id, start).unwrap();
        assert_eq!(walker.crowd.montage(walker.id).unwrap().unwrap().time, start);
        let bends = (0..60).map(|_| {
            walker.crowd.step();
            degrees_between(walker.crowd.pose(walker.id).unwrap()[1].rotation, [0.0, 0.0, 0.0, 1.0])
        });
        assert_near(bends.fold(0.0, f32::max), 60.0, 2.0);
        assert_fails(walker.crowd.seek_montage(walker.id, 0.0), &["plays no montage"]);
    }
    let mut walker = performer("bow", "");
    assert_fails(walker.crowd.seek_montage(walker.id, 1.5), &["outside 0 to 1"]);
    walker.run(0.9);
    assert_fails(walker.crowd.set_next_section(walker.id, "a"), &["blending out already"]);
}

#[test]
fn each_character_has_its_own_translation_scale_which_replicates() {
    let [mut server, mut client] = [(); 2].map(|()| performer("walk", ""));
    server.crowd.set_translation_scale(server.id, Some(2.5)).unwrap();
    let mut proxy = Proxy::new(client.id);
    proxy.receive(&client.crowd, server.crowd.export_movement(server.id).unwrap()).unwrap();
    proxy.update(&mut client.crowd, 0, |_| ()).unwrap();
    [server.run(1.0), client.run(1.0)]
        .into_iter()
        .for_each(|end| assert_at(end, [0.0, 0.0, 2.5], 1e-5));
    assert_fails(server.crowd.set_translation_scale(server.id, Some(-1.0)), &["0 to 100"]);
}

#[test]
fn moving_within_it_starts_no_new_cycle_on_the_server_or_on_a_proxy() {
    let timed = "region = [{ name = 'r', base_bone = 'j1', tip_bone = 'j2' }]
        authored_timing = [{ clip = 'bow', region = 'r', curve = [[0, 2]] }]";
    let [mut server, mut client] = [(); 2].map(|()| performer("bow", timed));
    let mut proxy = Proxy::new(client.id);
    for step in 0..40 {
        match step {
            5 => server.crowd.set_next_section(server.id, "a").unwrap(),
            15 => server.crowd.jump_to_section(server.id, "b").unwrap(),
            _ => (),
        }
        proxy.receive(&client.crowd, server.crowd.export_movement(server.id).unwrap()).unwrap();
        proxy.update(&mut client.crowd, step, |_| ()).unwrap();
        [&mut server, &mut client].into_iter().for_each(|it| _ = it.run(1.0 / 60.0));
        assert_eq!(
            client.crowd.montage(client.id).unwrap(),
            server.crowd.montage(server.id).unwrap()
        );
    }
    assert_eq!([server, client].map(|it| it.crowd.phase(it.id, "r").unwrap().cycle), [1, 1]);
}

/// The stages of 0.9 s of a strike over `base`, with a call before each step.
fn strike(base: &str, act: impl Fn(&mut Crowd, afterswing::CharacterId, u64)) -> Log {
    let (rig, mut config) = (standard_rig(), standard_config());
    config.montage.push(MontageSettings::new("strike"));
    config.phase.activation_scope = ActivationScope::ActionWindow;
    let (mut crowd, mut log) = (Crowd::new(&rig, &config, 1).unwrap(), Log::default());
    let id = crowd
        .spawn(Spawn::at(Root::IDENTITY).playing(Play::clip(rig.find_clip(base).unwrap())))
        .unwrap();
    crowd.step();
    crowd.play_montage(id, "strike", 1.0).unwrap();
    for step in 0..54 {
        act(&mut crowd, id, step);
        crowd.step();
        log.note(&crowd);
        assert!(!crowd.frame().unwrap().flags()[0].contains(Flags::HISTORY_RESET), "step {step}");
    }
    log
}

#[test]
fn a_fade_or_a_cut_beneath_it_disturbs_nothing() {
    let undisturbed = strike("idle", |_, _, _| ()).stages();
    assert!(undisturbed.contains('2'));
    for fade in [0.0, 0.5] {
        let log = strike("idle", |crowd, id, step| {
            if step == 20 {
                crowd.play(id, Play::clip(0).from_time(0.4).fade(fade)).unwrap();
            }
        });
        assert_eq!(log.stages(), undisturbed);
    }
}

#[test]
fn one_that_is_stopped_before_its_first_step_leaves_no_window_open() {
    assert_eq!(strike("strike", |crowd, id, _| crowd.stop_montage(id).unwrap()).stages(), "");
}
