//! A bulk call takes handles, does what the single calls do, and changes nothing if it fails.

use afterswing::settings::Config;
use afterswing::{
    ActionMark, CharacterId, Crowd, NameList, Owner, Play, Result, Root, Source, Spawn, TagSource,
    Transform, scene,
};

fn three_walkers() -> (Crowd, Vec<CharacterId>) {
    let config = Config::from_toml(include_str!("../bindings/scene/scene.toml")).unwrap();
    let mut crowd = Crowd::new(&scene::standard_rig(), &config, 4).unwrap();
    let ids = crowd.spawn_many(&[Spawn::at(Root::IDENTITY).playing(Play::clip(1)); 3]).unwrap();
    crowd.step();
    (crowd, ids)
}

#[test]
fn a_handle_is_a_names_place_in_its_list() {
    let (crowd, _) = three_walkers();
    let listed = NameList::ALL.iter().map(|&list| Vec::from_iter(crowd.names(list)).join(" "));
    let expected = [
        "Alarm Hit",
        "hair tail",
        "RightHand Head",
        "strike",
        "Action Action.Wave State State.Sprinting",
        "puppet torch",
        "states",
        "runner",
    ];
    assert_eq!(Vec::from_iter(listed), expected);
    for &list in NameList::ALL {
        for (handle, name) in crowd.names(list).enumerate() {
            assert_eq!(crowd.find(list, name).unwrap(), handle);
        }
        assert!(crowd.find(list, "nobody").unwrap_err().to_string().contains("closest"));
    }
}

#[test]
fn each_character_gets_its_own_value() -> Result<()> {
    let (mut bulk, ids) = three_walkers();
    let (mut single, _) = three_walkers();
    let weights = [0.25, 0.5, 1.0];
    let directions = [[1.0, 0.0, 0.0], [0.0; 3], [0.0, 2.0, 0.0]];
    let numbers = [0.5, 1.5, 2.5];
    let sources = numbers.map(|seconds| Source::move_to([1.0; 3], seconds));
    let targets = numbers.map(|number| [number; 3]);
    bulk.send_signals(&ids, 1, &weights, &directions)?;
    bulk.hold_signals(&ids, 0, &weights)?;
    bulk.set_responses_by_handle(&ids, 1, &weights)?;
    bulk.set_authored_stages(&ids, 1, &numbers.map(Some), &weights)?;
    bulk.play_montages(&ids, 0, &numbers)?;
    bulk.add_sources(&ids, 7, &sources)?;
    bulk.set_source_targets(&ids, 7, &targets)?;
    bulk.set_translation_scales(&ids, &numbers.map(Some))?;
    bulk.set_controller_pitches(&ids, &numbers.map(Some))?;
    bulk.set_items_by_handle(&ids, &[Some(0), None, Some(1)])?;
    for (at, &id) in ids.iter().enumerate() {
        single.send_signal(id, "Hit", weights[at], directions[at])?;
        single.hold_signal(id, "Alarm", weights[at])?;
        single.set_response(id, "tail", weights[at])?;
        single.set_authored_stage(id, "Head", Some(numbers[at]), weights[at])?;
        single.play_montage(id, "strike", numbers[at])?;
        single.add_source(id, 7, sources[at].clone())?;
        single.set_source_target(id, 7, targets[at])?;
        single.set_translation_scale(id, Some(numbers[at]))?;
        single.set_controller_pitch(id, Some(numbers[at]))?;
        single.set_item(id, [Some("puppet"), None, Some("torch")][at])?;
    }
    assert!(bulk.snapshot() == single.snapshot());
    bulk.step();
    assert_eq!(bulk.phases(&ids, 1)?[2], bulk.phase(ids[2], "Head")?);
    assert_eq!(bulk.responses(&ids, 1)?[2], 1.0);
    Ok(())
}

#[test]
fn a_fault_in_the_last_entry_changes_nobody() {
    let (mut crowd, ids) = three_walkers();
    let [first, second, third] = ids[..] else { unreachable!() };
    let dash = Source::move_to([1.0; 3], 1.0);
    crowd.add_source(first, 1, dash.clone()).unwrap();
    crowd.set_root(third, Root::IDENTITY).unwrap();
    crowd.set_item(first, Some("puppet")).unwrap();
    crowd.set_item(second, Some("torch")).unwrap();
    crowd.play_montage(first, "strike", 1.0).unwrap();
    crowd.step();
    let pair = [first, second];
    let stale = [second, first, CharacterId::NONE];
    let pose = [Transform::at([0.0; 3]); 128];
    let before = crowd.snapshot();
    let mut refuses = |words: &str, call: &dyn Fn(&mut Crowd) -> Result<()>| {
        let message = call(&mut crowd).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        assert!(crowd.snapshot() == before, "{message}");
    };
    refuses("no custom signal 2 among 2", &|it| it.hold_signals(&pair, 2, &[1.0; 2]));
    refuses("magnitude of 2", &|it| it.send_signals(&pair, 0, &[1.0, 2.0], &[[0.0; 3]; 2]));
    refuses("with 1 directions", &|it| it.send_signals(&pair, 0, &[1.0; 2], &[[0.0; 3]]));
    refuses("stage of 6", &|it| {
        it.set_authored_stages(&pair, 0, &[Some(1.0), Some(6.0)], &[1.0; 2])
    });
    refuses("no region 2", &|it| it.phases(&pair, 2).map(drop));
    refuses("no module 2", &|it| it.set_responses_by_handle(&pair, 2, &[1.0; 2]));
    refuses("no module 2", &|it| it.set_modules_enabled_by_handle(&pair, 2, &[false; 2]));
    refuses("no montage 1", &|it| it.play_montages(&pair, 1, &[1.0; 2]));
    refuses("speed of 0", &|it| it.play_montages(&pair, 0, &[1.0, 0.0]));
    refuses("no item 2", &|it| it.set_items_by_handle(&pair, &[None, Some(2)]));
    refuses("no tag 4", &|it| it.add_tag_by_handle(&pair, 4));
    refuses("no tag 4", &|it| it.play_presentations(&pair, 4).map(drop));
    refuses("custom mode", &|it| it.set_overlay_poses(&pair, &pose));
    refuses("release it first", &|it| it.add_sources(&[second, third], 2, &vec![dash.clone(); 2]));
    refuses("no move-to", &|it| it.set_source_targets(&pair, 1, &[[0.0; 3]; 2]));
    refuses("not finite", &|it| it.set_controller_pitches(&pair, &[Some(1.0), Some(f64::NAN)]));

    let gone = "not in this crowd";
    refuses(gone, &|it| it.report_collisions(&stale));
    refuses(gone, &|it| it.mark_actions(&stale, ActionMark::Start));
    refuses(gone, &|it| it.stop_montages(&stale));
    refuses(gone, &|it| it.remove_sources(&stale, 1));
    refuses(gone, &|it| it.play_presentations(&stale, 1).map(drop));
    refuses(gone, &|it| it.set_warps_enabled(&stale, &[false; 3]));
    refuses(gone, &|it| it.bind_tags_to(&stale, &TagSource::default()));
    refuses(gone, &|it| it.consume_root_motions(&[third, CharacterId::NONE]).map(drop));
}

#[test]
fn a_given_tag_source_outlasts_rechecks_and_a_restore_but_not_its_owner() -> Result<()> {
    let (mut crowd, ids) = three_walkers();
    let source = TagSource::default();
    source.add("State.Sprinting");
    crowd.bind_tags_to(&ids[..2], &source)?;
    let snapshot = crowd.snapshot();
    let state = crowd.find(NameList::Tags, "State")?;
    crowd.unbind_tags_of_many(&ids[..1])?;
    assert_eq!(crowd.tag_counts(&ids, state)?, [0, 1, 0]);

    crowd.restore(&snapshot)?;
    source.add("State");
    for _ in 0..70 {
        crowd.step();
    }
    assert_eq!(crowd.tag_counts(&ids, state)?, [2, 2, 0]);
    drop(source);
    crowd.step();
    assert_eq!(crowd.tag_counts(&ids, state)?, [0, 0, 0]);
    Ok(())
}

#[test]
fn an_input_ends_only_once() {
    let (crowd, ids) = three_walkers();
    let mut owner = Owner::new(ids[0]);
    owner.begin_input(&crowd, 1).unwrap();
    owner.end_input(&crowd).unwrap();
    assert_eq!(owner.end_input(&crowd).unwrap_err().to_string(), "no input has begun");
}
