//! A feed's readers get whole frames, and learn what they missed and what became of the writer.

use std::fs;
use std::path::PathBuf;

use crate::support::*;
use afterswing::settings::Channel;
use afterswing::{Crowd, Detail, FeedReader, WriterState, scene};

fn feeding(characters: usize) -> (Crowd, PathBuf, tempfile::TempDir) {
    let mut config = scene::standard_config();
    config.output.channels.push(Channel::Skinning);
    let (folder, (mut crowd, _)) =
        (tempfile::tempdir().unwrap(), standard_scene(&config, characters));
    let path = folder.path().join("crowd.feed");
    crowd.publish_to_feed(&path).unwrap();
    (crowd, path, folder)
}

#[test]
fn copies_and_views_show_what_a_private_crowd_computes() {
    let (mut crowd, path, _folder) = feeding(19);
    let (mut private, _) = standard_scene(crowd.config(), 19);
    let [mut copier, mut viewer] = [(); 2].map(|()| FeedReader::open(&path).unwrap());
    assert!(copier.read_latest().is_none() && copier.schema() == crowd.schema());
    for step in 0..150 {
        for crowd in [&mut crowd, &mut private] {
            let id = crowd.ids().nth(1).unwrap();
            match step {
                10 => crowd.despawn(id).unwrap(),
                20 => crowd.set_detail(id, Detail::Asleep).unwrap(),
                _ => (),
            }
            crowd.step();
        }
        let (frame, copy) = (private.frame().unwrap(), copier.read_next().unwrap());
        assert_eq!(
            (copy.number(), copy.frame().step(), copy.frame().checksum()),
            (step, step, frame.checksum())
        );
        assert_eq!(
            (copy.events(), crowd.frame().unwrap().checksum()),
            (private.events(), frame.checksum())
        );
        let same = viewer.view_latest(|view| {
            view.poses().iter().eq(frame.poses().iter().copied())
                && view.roots().iter().eq(frame.roots().iter().copied())
                && view.ids().iter().eq(frame.ids().iter().copied())
                && view.flags().iter().eq(frame.flags().iter().copied())
                && view.energies().iter().eq(frame.energies().iter().copied())
                && view.stages().iter().eq(frame.stages().iter().copied())
                && view.skinning().iter().eq(frame.skinning().iter().copied())
                && view.ids().get(19).is_none()
        });
        assert_eq!(same, Some(true));
        assert!(copier.read_next().is_none() && viewer.read_latest().is_none());
    }
}

#[test]
fn a_reader_counts_missed_frames_and_an_overwritten_view_is_withheld() {
    let (mut crowd, path, _folder) = feeding(2);
    let mut reader = FeedReader::open(&path).unwrap();
    crowd.step();
    assert_eq!(reader.read_next().unwrap().number(), 0);
    (0..10).for_each(|_| crowd.step());
    assert_eq!((reader.read_next().unwrap().number(), reader.missed()), (8, 7));
    assert_eq!((reader.read_latest().unwrap().number(), reader.missed()), (10, 8));

    crowd.step();
    assert_eq!(reader.view_latest(|_| (0..2).for_each(|_| crowd.step())), Some(()));
    assert_eq!(reader.view_latest(|_| (0..3).for_each(|_| crowd.step())), None);
}

#[test]
fn one_writer_at_a_time_and_readers_hear_of_its_end_and_its_successor() {
    let (mut crowd, path, _folder) = feeding(2);
    (0..5).for_each(|_| crowd.step());
    let (mut reader, last) = (FeedReader::open(&path).unwrap(), crowd.frame().unwrap().checksum());
    let (mut second, _) = standard_scene(&scene::standard_config(), 7);
    assert_fails(second.publish_to_feed(&path), &["already has a writer"]);
    assert_eq!(reader.writer().unwrap(), WriterState::Live);

    drop(crowd);
    assert_eq!(reader.writer().unwrap(), WriterState::Finished);
    assert_eq!(FeedReader::open(&path).unwrap().read_latest().unwrap().frame().checksum(), last);
    second.publish_to_feed(&path).unwrap();
    second.step();
    assert_eq!(reader.writer().unwrap(), WriterState::Restarted);
    assert_eq!(reader.read_latest().unwrap().frame().checksum(), last);
    assert_eq!(FeedReader::open(&path).unwrap().schema().characters, 7);
}

#[test]
fn frame_numbers_go_on_through_a_rollback() {
    let (mut crowd, path, _folder) = feeding(2);
    let snapshot = crowd.snapshot();
    (0..4).for_each(|_| crowd.step());
    crowd.restore(&snapshot).unwrap();
    crowd.step();
    assert_eq!(
        FeedReader::open(&path).unwrap().view_latest(|view| (view.number(), view.step())),
        Some((4, 0))
    );
}

#[test]
fn a_truncated_foreign_or_newer_file_is_refused_and_never_overwritten() {
    let (crowd, path, folder) = feeding(2);
    drop(crowd);
    let (good, other) = (fs::read(&path).unwrap(), folder.path().join("other"));
    let open = |bytes: &[u8]| {
        fs::write(&other, bytes).unwrap();
        FeedReader::open(&other)
    };
    for len in [30, 4096, 5000, good.len() / 2, good.len() - 1] {
        assert_fails(open(&good[..len]), &["truncated"]);
    }
    assert_fails(open(&[&good[..8], &[2], &good[9..]].concat()), &["format version 2"]);
    let edited = |from: &str, to: &str| {
        let at = good.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
        open(&[&good[..at], to.as_bytes(), &good[at + to.len()..]].concat())
    };
    assert_fails(edited("\"slots\":3", "\"slots\":0"), &["damaged"]);
    assert_fails(edited("\"slots\":3", "\"slots\":9"), &["truncated"]);
    assert_fails(edited("[2,64,8]", "[9,64,8]"), &["\"pose\""]);
    assert!(!edited("\"skinning\"", "\"sparkles\"").unwrap().has(Channel::Skinning));

    assert_fails(open(b""), &["not an afterswing feed"]);
    assert_fails(open(b"my thesis, the only copy of it"), &["not an afterswing feed"]);
    assert_fails(
        standard_scene(&scene::standard_config(), 1).0.publish_to_feed(&other),
        &["left as it is"],
    );
    assert_eq!(fs::read(&other).unwrap(), b"my thesis, the only copy of it");
}
