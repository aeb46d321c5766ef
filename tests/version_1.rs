//! What version 1 of each format stored still opens whole. These fixtures are never made anew.

use std::fs;
use std::sync::Arc;

use crate::support::desk::Desk;
use crate::support::readers::{CAPACITY, WALKER};
use crate::support::*;
use afterswing::eval::{Dataset, Evaluator, FileResult, Results};
use afterswing::{Crowd, Detail, FeedReader, MovementState, Plane, Proxy, Recording, WriterState};
use toml::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/v1");

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{FOLDER}/{name}")).unwrap()
}

/// Later versions may add keys.
fn is_within(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Table(old), Value::Table(new)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_within(old, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_within(old, new))
        }
        _ => old == new,
    }
}

#[test]
fn a_config_keeps_every_key_and_value() {
    let texts = [String::from_utf8(fixture("config.toml")).unwrap(), WALKER.1.to_toml()];
    let [old, new] = texts.map(|text| Value::Table(text.parse().unwrap()));
    assert!(is_within(&old, &new));
}

#[test]
fn a_recording_and_a_feed_hold_the_same_two_frames() {
    let recording = Recording::open(format!("{FOLDER}/recording")).unwrap();
    let mut feed = FeedReader::open(format!("{FOLDER}/crowd.feed")).unwrap();
    assert!(recording.is_complete() && feed.writer().unwrap() == WriterState::Finished);
    assert_eq!((recording.schema(), recording.frames().len()), (feed.schema(), 2));
    let mut events = Vec::new();
    for frame in recording.frames() {
        let copy = feed.read_next().unwrap();
        assert_eq!(
            (copy.frame().step(), copy.frame().checksum()),
            (frame.step(), frame.checksum())
        );
        events.extend_from_slice(copy.events());
    }
    let last = recording.frame(1).unwrap();
    assert_eq!(
        (last.step(), last.properties(), last.skinning().len()),
        (29, &[1.0, 0.0, 0.0][..], 75)
    );
    assert_eq!(last.checksum(), 0x9b27_f080_9eb1_2931);
    assert_eq!(recording.events().unwrap(), events);
    let hits = events.iter().filter(|it| feed.schema().event_kinds[it.kind as usize] == "Game.Hit");
    assert_eq!(Vec::from_iter(hits.map(|it| (it.step, it.magnitude))), [(28, 0.5), (29, 0.5)]);
}

#[test]
fn a_snapshot_brings_back_all_that_its_characters_were_doing() {
    let mut crowd = Crowd::new(&WALKER.0, &WALKER.1, CAPACITY).unwrap();
    crowd.set_ground(Some(Arc::new(Plane::level(0.0))));
    crowd.restore(&fixture("crowd.snapshot")).unwrap();
    let recording = Recording::open(format!("{FOLDER}/recording")).unwrap();
    let last = recording.frame(1).unwrap();
    let &[jumper, performer, puppet] = last.ids() else { panic!() };
    assert_eq!([jumper, performer, puppet].map(|id| crowd.root(id).unwrap()), last.roots());
    assert!(crowd.has_source(jumper, 7).unwrap() && crowd.movement(jumper).unwrap().falling);
    assert_eq!(crowd.presentation(jumper).unwrap().unwrap().action.tag, "Action.Wave");
    assert_eq!((crowd.steps(), crowd.tag_count(jumper, "State").unwrap()), (30, 1));
    assert_eq!(crowd.response(jumper, "head").unwrap(), 0.25);
    assert_eq!(crowd.montage(performer).unwrap().unwrap().section, "hold");
    assert_eq!(crowd.detail(puppet).unwrap(), Detail::PoseOnly);

    let state = MovementState::from_bytes(&fixture("movement.state")).unwrap();
    let mut client = Crowd::new(&WALKER.0, &WALKER.1, CAPACITY).unwrap();
    client.restore(&fixture("crowd.snapshot")).unwrap();
    client.set_speed(performer, 0.5).unwrap();
    let mut proxy = Proxy::new(performer);
    proxy.receive(&client, state).unwrap();
    proxy.update(&mut client, 30, |_| ()).unwrap();
    assert_eq!(
        client.export_movement(performer).unwrap(),
        crowd.export_movement(performer).unwrap()
    );

    // The tail's place depends on the history that was restored.
    (0..3).for_each(|_| crowd.step());
    let tail = crowd.pose(jumper).unwrap()[WALKER.0.skeleton().find("Tail3_End").unwrap()];
    assert_near(position(&tail).distance([-0.134, 0.7543, -0.5037].into()), 0.0, 1e-3);
}

/// A desk with the evaluation in `old`.
fn old_evaluation() -> Desk {
    let desk = Desk::new();
    for entry in fs::read_dir(format!("{FOLDER}/evaluation")).unwrap().map(Result::unwrap) {
        desk.write(
            &format!("old/{}", entry.file_name().display()),
            fs::read(entry.path()).unwrap(),
        );
    }
    desk
}

#[test]
fn an_evaluation_merges_to_its_own_tables_and_takes_a_new_run() {
    let desk = old_evaluation();
    assert_eq!(desk.json("merge old --out new")["clips"], 3);
    for table in ["clips.csv", "events.csv", "index.csv"] {
        let [old, new] = ["old", "new"].map(|folder| {
            let reader = csv::Reader::from_path(desk.path(folder).join(table)).unwrap();
            Vec::from_iter(
                reader.into_deserialize::<toml::Table>().map(|row| Value::Table(row.unwrap())),
            )
        });
        assert!(!old.is_empty() && is_within(&old.into(), &new.into()), "{table}");
    }
    assert!(fs::read(desk.path("new/energy.npy")).unwrap() == fixture("evaluation/energy.npy"));
    assert_eq!(desk.json("eval walk.bvh --resume --out old")["clips"], 1);
}

#[test]
fn an_evaluation_is_compared_and_cleaned_with_the_columns_that_it_has() {
    let desk = old_evaluation();
    desk.exits(0, "eval walk.bvh --out new");
    let comparison = desk.json("compare old new");
    assert!(comparison["warnings"][0].as_str().unwrap().contains("metrics_version 1 and"));
    let metrics = comparison["metrics"].as_array().unwrap();
    let sets = |name: &str| &metrics.iter().find(|it| it["name"] == name).unwrap()["sets"];
    assert!(sets("cuts")[0]["n"] == 3 && sets("duplicate_share")[0].is_null());

    desk.write("data/arm.fbx", include_bytes!("../fixtures/arm.fbx"));
    assert_eq!(desk.json("clean old --out clean")["kept"], 2);
    assert!(desk.text("clean/index.csv").contains("arm_lean.glb,61,30,1,y,arm.fbx,lean,0,60,30"));
}

#[test]
fn an_evaluation_s_results_are_never_mixed_with_newer_ones() {
    let desk = old_evaluation();
    desk.exits(0, "merge old --out merged");
    assert!(desk.text("merged/manifest.json").contains("\"metrics_version\": 1"));
    desk.exits(0, "eval walk.bvh --arrays --out new");
    desk.fails(1, "merge old new --out no", &["differ in their metrics_version"]);

    let journal = desk.text("old/afterswing-journal.jsonl");
    let stored: FileResult = serde_json::from_str(journal.lines().last().unwrap()).unwrap();
    let evaluator = Evaluator::new(&Default::default()).unwrap();
    let mut results = Results::create(desk.path("old"), &evaluator).unwrap();
    assert!(results.add(&[stored]).is_err());
    let error = results.finish(&Dataset::find(&[desk.path("walk.bvh")]).unwrap()).unwrap_err();
    assert!(error.to_string().contains("walk.bvh was evaluated with metrics_version 1"));

    desk.write("data/walk.bvh", desk.text("walk.bvh"));
    assert!(desk.exits(0, "eval data --arrays --resume --out old").1.contains("resumed: 0 files"));
}
