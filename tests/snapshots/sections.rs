//! A snapshot has a named, versioned section for each stage, and knows nothing of lanes.

use crate::support::*;
use afterswing::settings::Config;
use afterswing::{Crowd, Detail, MovementState, scene};

/// The magic, the version and the checksum.
const HEADER_BYTES: usize = 20;

fn running_crowd(config: &Config) -> Crowd {
    let (mut crowd, _) = standard_scene(config, 40);
    (0..30).for_each(|_| crowd.step());
    crowd
}

/// Where a section starts: at the length of its name, which its version follows.
fn start_of(section: &str, snapshot: &[u8]) -> usize {
    let name = [&[section.len() as u8], section.as_bytes()].concat();
    snapshot.windows(name.len()).rposition(|bytes| bytes == name).unwrap()
}

fn sealed(mut snapshot: Vec<u8>) -> Vec<u8> {
    let checksum = xxhash_rust::xxh3::xxh3_64(&snapshot[HEADER_BYTES..]);
    snapshot[12..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
    snapshot
}

#[test]
fn a_missing_section_restarts_its_own_stage_and_no_other() {
    let config = scene::standard_config();
    let mut crowd = running_crowd(&config);
    let mut snapshot = crowd.snapshot();
    let section_count = start_of("follow", &snapshot) - 1;
    snapshot[section_count] -= 1;
    snapshot.drain(start_of("follow_through", &snapshot)..start_of("quarantine", &snapshot));

    let mut restored = running_crowd(&config);
    restored.restore(&sealed(snapshot)).unwrap();
    let mut without_chains = running_crowd(&Config::default());
    for crowd in [&mut crowd, &mut restored, &mut without_chains] {
        crowd.step();
    }
    let [whole, restarted, source] =
        [&crowd, &restored, &without_chains].map(|it| it.frame().unwrap());
    assert!(restarted.poses() == source.poses() && whole.poses() != source.poses());
    assert!(restarted.energies() == whole.energies() && restarted.stages() == whole.stages());
    assert!(restarted.roots() == whole.roots());
}

#[test]
fn a_section_of_a_later_release_is_refused_by_name() {
    let mut crowd = running_crowd(&scene::standard_config());
    let snapshot = crowd.snapshot();
    let name = start_of("warp", &snapshot) + 1;

    let mut newer = snapshot.clone();
    newer[name + "warp".len()] = 99;
    assert_fails(crowd.restore(&sealed(newer)), &["\"warp\" has version 99"]);
    let mut unknown = snapshot.clone();
    unknown[name] = b'h';
    assert_fails(crowd.restore(&sealed(unknown)), &["\"harp\"", "does not know"]);
    assert!(crowd.snapshot() == snapshot);
}

#[test]
fn the_same_characters_in_other_lanes_give_the_same_bytes() {
    let snapshots = [false, true].map(|is_reversed| {
        let (mut crowd, _) = standard_scene(&scene::standard_config(), 40);
        let mut ids = Vec::from_iter(crowd.ids());
        crowd.set_details(&ids, &[Detail::PoseOnly; 40]).unwrap();
        if is_reversed {
            ids.reverse();
        }
        crowd.set_details(&ids, &[Detail::Full; 40]).unwrap();
        (0..30).for_each(|_| crowd.step());
        crowd.snapshot()
    });
    assert!(snapshots[0] == snapshots[1]);
}

#[test]
fn a_movement_state_comes_back_whole_from_bytes_and_from_serde() {
    let crowd = running_crowd(&scene::standard_config());
    for id in crowd.ids() {
        let state = crowd.export_movement(id).unwrap();
        assert_eq!(MovementState::from_bytes(&state.to_bytes()).unwrap(), state);
        let json = serde_json::to_string(&state).unwrap();
        assert_eq!(serde_json::from_str::<MovementState>(&json).unwrap(), state);
    }
}

#[test]
fn a_snapshot_from_before_mocap_detected_strokes_opens_under_the_preset() {
    let region = "preset = 'mocap'; region = [{ base_bone = 'LeftArm', tip_bone = 'LeftHand' }]";
    let former = "phase.detect_strokes = false; phase.action_energy = 0.16
        signals.land_every_jump = false; signals.direction_change_accumulation_window = 1";
    let old = running_crowd(&configured(&[region, former]));
    let mut new = running_crowd(&configured(&[region]));
    let mut snapshot = old.snapshot();
    assert_fails(new.restore(&snapshot), &["other `signals` settings"]);

    // An earlier release did not write the key, so it is made a comment here.
    let key = b"detect_strokes";
    let start = snapshot.windows(key.len()).position(|bytes| bytes == key).unwrap();
    snapshot[start] = b'#';
    let snapshot = sealed(snapshot);
    new.restore(&snapshot).unwrap();
    assert!(new.ids().all(|id| new.root(id).unwrap() == old.root(id).unwrap()));
    new.step();
    assert!(new.frame().unwrap().stages().iter().all(|&stage| stage == 0));
    let mut other = running_crowd(&configured(&[region, "signals.min_jump_speed = 2"]));
    assert_fails(other.restore(&snapshot), &["other `signals` settings"]);
}
