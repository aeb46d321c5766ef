//! Restore and replay give the same bits, and a bad snapshot is refused and changes nothing.

mod sections;
mod version_1;

use crate::support::random::Random;
use crate::support::*;
use afterswing::{Crowd, Detail, Event, Play, Rig, Root, Spawn, Teleport, scene};

/// Frames of uneven length with every kind of call between them. It ends with calls pending.
fn play_out(crowd: &mut Crowd, seed: u64, frames: usize) -> Vec<(u64, Vec<Event>)> {
    let (random, mut seen) = (&mut Random(seed), Vec::new());
    for _ in 0..frames {
        let look = |crowd: &Crowd| {
            seen.push((crowd.frame().unwrap().checksum(), crowd.events().to_vec()));
            Ok(())
        };
        crowd.advance_with(random.within(0.0, 0.04), look).unwrap();
        for _ in 0..8 {
            let id = crowd.ids().nth(random.below(crowd.len())).unwrap();
            let root = Root::new([random.within(0.0, 2.0), 0.0, 0.0], random.within(0.0, 90.0));
            match random.below(9) {
                0 => crowd.play(id, Play::clip(random.below(8)).fade(0.4)),
                1 => crowd.set_root(id, root),
                2 => crowd.set_velocity(id, [1.0, 0.0, 2.0]),
                3 => crowd.teleport(id, root, Teleport::CarryHistory),
                4 => crowd.set_local_pose(id, &rest_pose(crowd.rig().skeleton())),
                5 => crowd
                    .set_detail(id, random.pick(&[Detail::Full, Detail::PoseOnly, Detail::Asleep])),
                6 => crowd.set_response(id, "tail", 0.5),
                7 if crowd.len() < crowd.capacity() => crowd.spawn(Spawn::at(root)).map(drop),
                _ => crowd.despawn(id),
            }
            .unwrap();
        }
    }
    seen
}

fn busy_crowd(characters: usize, frames: usize) -> Crowd {
    let (mut crowd, _) = standard_scene(&scene::standard_config(), characters);
    play_out(&mut crowd, 1, frames);
    crowd
}

#[test]
fn replay_gives_the_same_bits_after_a_rollback_and_in_a_new_crowd_on_other_threads() {
    let mut crowd = busy_crowd(400, 40);
    let snapshot = crowd.snapshot();
    let expected = on_threads(1, || play_out(&mut crowd, 2, 60));
    assert!(expected.len() > 50);

    crowd.restore(&snapshot).unwrap();
    assert!(crowd.snapshot() == snapshot);
    assert!(on_threads(2, || play_out(&mut crowd, 2, 60)) == expected);

    let mut restarted = Crowd::new(&scene::standard_rig(), &scene::standard_config(), 400).unwrap();
    restarted.restore(&snapshot).unwrap();
    assert!(on_threads(3, || play_out(&mut restarted, 2, 60)) == expected);
}

#[test]
fn pendulums_tips_centres_and_timed_trails_go_on_in_a_new_crowd_with_the_same_bits() {
    for seed in 0..20 {
        let random = &mut Random(seed);
        let rig = random.rig();
        let config = random.swinging_config(rig.skeleton());
        let go_on = |crowd: &mut Crowd| {
            (0..25).for_each(|_| crowd.step());
            crowd.frame().unwrap().checksum()
        };
        let mut crowd = Crowd::new(&rig, &config, 20).unwrap();
        scene::Director::standard(seed).populate(&mut crowd).unwrap();
        go_on(&mut crowd);
        let mut restarted = Crowd::new(&rig, &config, 20).unwrap();
        restarted.restore(&crowd.snapshot()).unwrap();
        assert_eq!(go_on(&mut restarted), go_on(&mut crowd), "seed {seed}");
    }
}

#[test]
fn a_trail_in_seconds_takes_a_snapshot_of_the_same_trail_in_frames() {
    let rig = scene::standard_rig();
    let timed = afterswing::settings::Config::guess(rig.skeleton()).unwrap();
    let mut counted = timed.clone();
    for chain in &mut counted.follow_through {
        chain.num_frames = (chain.trail_seconds * 60.0).round() as u32 + 1;
        chain.trail_seconds = 0.0;
    }
    let (mut crowd, _) = standard_scene(&counted, 5);
    (0..20).for_each(|_| crowd.step());
    let mut restarted = Crowd::new(&rig, &timed, 5).unwrap();
    restarted.restore(&crowd.snapshot()).unwrap();
    crowd.step();
    restarted.step();
    assert_eq!(restarted.frame().unwrap().checksum(), crowd.frame().unwrap().checksum());

    counted.follow_through[0].num_frames += 1;
    let other = Crowd::new(&rig, &counted, 5).unwrap().snapshot();
    assert_fails(restarted.restore(&other), &["other `follow_through` settings"]);
}

#[test]
fn a_damaged_or_foreign_snapshot_is_refused_and_changes_nothing() {
    let mut crowd = busy_crowd(40, 5);
    let (good, config) = (crowd.snapshot(), scene::standard_config());
    crowd.step();
    let before = crowd.snapshot();
    let mut refuses = |bytes: &[u8], words: &str| {
        assert_fails(crowd.restore(bytes), &[words]);
        assert!(crowd.snapshot() == before);
    };
    refuses(b"", "not a snapshot");
    refuses(b"HIERARCHY ROOT Hips { OFFSET 0 0 0", "not a snapshot");
    refuses(&[&good[..8], &[3, 0, 0, 0], &good[12..]].concat(), "format version 3");
    for at in (20..good.len()).step_by(good.len() / 40) {
        refuses(&good[..at], "damaged");
        refuses(&[&good[..at], &[good[at] ^ 1], &good[at + 1..]].concat(), "damaged");
    }

    let rig = scene::standard_rig();
    let fewer_clips = Rig::new(rig.skeleton().clone(), rig.clips()[..7].to_vec()).unwrap();
    refuses(&Crowd::new(&fewer_clips, &config, 40).unwrap().snapshot(), "other clips");
    refuses(&Crowd::new(&rig, &config, 41).unwrap().snapshot(), "capacity of 41");
    let mut looser = config.clone();
    looser.follow_through[0].simple_looseness = 2.0;
    refuses(&Crowd::new(&rig, &looser, 40).unwrap().snapshot(), "other `follow_through` settings");
}

#[test]
fn damage_behind_a_valid_checksum_is_refused_or_leaves_a_crowd_that_steps() {
    let mut crowd = busy_crowd(20, 3);
    let (good, random) = (crowd.snapshot(), &mut Random(9));
    let config_end =
        good.iter().position(|&byte| byte == b'[').unwrap() + crowd.config().to_toml().len();
    let mut refused = 0;
    for _ in 0..1500 {
        let mut bytes = good.clone();
        bytes[config_end + random.below(6000)] = random.pick(&[0, 1, 2, 127, 255]);
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[20..]);
        bytes[12..20].copy_from_slice(&checksum.to_le_bytes());
        if crowd.restore(&bytes).is_err() {
            refused += 1;
        } else {
            crowd.advance(0.05).unwrap();
            assert_eq!(crowd.ids().count(), crowd.len());
        }
    }
    // Most bytes belong to floats, for which any value will do.
    assert!(refused > 0);
}

#[test]
fn no_frame_of_the_abandoned_future_shows_after_a_rollback() {
    for has_feed in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let (mut crowd, _) = standard_scene(&scene::standard_config(), 3);
        if has_feed {
            crowd.publish_to_feed(folder.path().join("feed")).unwrap();
        }
        let id = crowd.ids().next().unwrap();
        crowd.step();
        let snapshot = crowd.snapshot();
        crowd.step();
        let expected = crowd.frame().unwrap().checksum();
        (0..60).for_each(|_| crowd.step());

        assert!(crowd.restore(b"").is_err() && crowd.previous_frame().is_some());
        crowd.restore(&snapshot).unwrap();
        assert!(crowd.frame().is_none() && crowd.previous_frame().is_none());
        assert_fails(crowd.pose(id), &["no frame"]);
        crowd.step();
        assert_eq!(crowd.frame().unwrap().checksum(), expected);
        assert!(crowd.previous_frame().is_none());
        crowd.step();
        assert_eq!(crowd.previous_frame().unwrap().checksum(), expected);
    }
}
