//! Real files give their expected values. `AFTERSWING_CORPUS` names the corpus's folder.

mod actions;
mod evaluation;
mod formats;
mod retargeting;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};

use actions::*;
use afterswing::settings::{Config, FollowThroughSettings};
use afterswing::{
    Asset, BakeOptions, Clip, Crowd, Detail, Flags, ImportOptions, Joint, Play, Rig, Root,
    Skeleton, Spawn, Transform, Up, bake,
};
use evaluation::*;
use formats::*;
use glam::{DVec3, Vec3};
use libtest_mimic::{Arguments, Trial};
use retargeting::*;
use support::*;

macro_rules! named {
    ($($test:ident),* $(,)?) => { [$((stringify!($test), $test as fn(&Corpus))),*] };
}

fn main() {
    let tests = named![
        every_bvh_file_matches_its_expected_positions,
        every_file_opens_and_survives_being_written,
        every_gltf_file_matches_its_expected_positions,
        every_fbx_file_matches_the_evaluation_of_ufbx,
        playback_stays_within_a_millimetre_of_each_source_curve,
        units_axes_and_body_parts_are_detected,
        cuts_are_found_and_clean_takes_have_none,
        the_leading_t_pose_causes_no_whip_at_any_start_time,
        a_chain_from_the_head_turns_under_20_degrees_a_step_in_a_jump,
        a_walk_travels_the_way_its_root_faces,
        an_evaluation_finds_the_listed_events_and_no_jump_in_a_walk_or_a_run,
        mocap_finds_kicks_stops_and_turns_and_nothing_in_a_stand,
        each_strike_is_one_main_action_and_one_action_of_its_region,
        a_plain_walk_run_or_stand_has_no_main_action_and_no_signal,
        a_walker_s_stops_turns_and_hop_are_heard,
        a_jump_lands_before_the_next,
        captured_clips_fit_both_avatars,
        actors_of_one_studio_keep_their_bodies_unless_asked,
    ];
    let folder = std::env::var_os("AFTERSWING_CORPUS").map(PathBuf::from);
    let trials = tests.map(|(name, test)| {
        let (ignored, folder) = (folder.is_none(), folder.clone());
        let run =
            move || folder.map(|it| test(&Corpus(it))).ok_or("AFTERSWING_CORPUS is not set".into());
        Trial::test(name, run).with_ignored_flag(ignored)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}

struct Corpus(PathBuf);

impl Corpus {
    /// The rows of a table, without its header.
    fn table(&self, name: &str) -> Vec<Vec<String>> {
        let text = std::fs::read_to_string(self.0.join(name)).unwrap();
        text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
    }

    fn bvh_files(&self, prefix: &str) -> Vec<String> {
        let rows = self.table("index.tsv").into_iter();
        let files: Vec<_> = rows
            .filter(|row| row[1] == "bvh" && row[0].starts_with(prefix))
            .map(|row| row[0].clone())
            .collect();
        assert!(!files.is_empty());
        files
    }

    fn asset(&self, file: impl AsRef<Path>) -> Asset {
        Asset::load(self.0.join(file), &ImportOptions::default()).unwrap()
    }

    fn rig(&self, file: &str) -> Rig {
        self.asset(file).rig().unwrap()
    }

    /// The times at which one pass of a clip raises a kind of event, under the guessed config.
    fn times(&self, file: &str, kind: &str, region: Option<&str>) -> Vec<f64> {
        let rig = self.rig(file);
        let mut crowd = Crowd::new(&rig, &Config::guess(rig.skeleton()).unwrap(), 1).unwrap();
        crowd.spawn(Spawn::at(Root::IDENTITY).playing(Play::clip(0).once())).unwrap();
        let mut log = Log::default();
        for _ in 0..(rig.clips()[0].duration() * 60.0) as usize {
            crowd.step();
            log.note(&crowd);
        }
        let wanted = log.of(kind).filter(|entry| entry.region.as_deref() == region);
        wanted.map(|entry| entry.time).collect()
    }
}

fn units_axes_and_body_parts_are_detected(corpus: &Corpus) {
    for (prefix, unit, up) in [
        ("cmu/", "cmu", Up::Y),
        ("cmu-daz/", "cm", Up::Y),
        ("cmu-max/131", "cmu", Up::Y),
        ("cmu-max/scaled", "m", Up::Y),
        ("accad/", "cm", Up::Y),
        ("makehuman/", "dm", Up::Z),
        ("motion-matching/", "cm", Up::Y),
        ("animated-drawings/rokoko", "cm", Up::Y),
    ] {
        for file in corpus.bvh_files(prefix) {
            let asset = corpus.asset(&file);
            assert_eq!(
                (asset.unit.to_string().as_str(), asset.up, &asset.warnings),
                (unit, up, &Vec::new()),
                "{file}"
            );
            let guess = Config::guess(&asset.skeleton).unwrap();
            // MakeHuman's rig has a bust beside its arms.
            let chains = if prefix == "makehuman/" { 4 } else { 2 };
            assert_eq!((guess.follow_through.len(), guess.region.len()), (chains, 5), "{file}");
        }
    }
    for file in corpus.bvh_files("animated-drawings/fair1") {
        let asset = corpus.asset(&file);
        assert_eq!((asset.up, asset.unit_uncertain), (Up::Z, true), "{file}");
    }
}

fn cuts_are_found_and_clean_takes_have_none(corpus: &Corpus) {
    let cuts = |file: &str| corpus.rig(file).cuts(0).unwrap();
    corpus.bvh_files("cmu/").iter().for_each(|file| assert_eq!(cuts(file)[0], 1, "{file}"));
    corpus
        .bvh_files("cmu-daz/")
        .iter()
        .for_each(|file| assert_eq!(cuts(file), Vec::from_iter(1..=8), "{file}"));
    for file in [corpus.bvh_files("accad/"), corpus.bvh_files("cmu-max/")].concat() {
        assert!(cuts(&file).is_empty(), "{file}");
    }
    assert_eq!((cuts("cmu/07_12.bvh"), cuts("cmu/09_10.bvh")), (vec![1, 2], vec![1, 5]));
}

/// An arm that starts before the cut must move just like one that first appears after it.
fn the_leading_t_pose_causes_no_whip_at_any_start_time(corpus: &Corpus) {
    let mut config = Config::default();
    config.follow_through.push(FollowThroughSettings::new("RightArm", "RightHand", 8));
    for file in corpus.bvh_files("cmu/") {
        let rig = corpus.rig(&file);
        let (duration, cut) = (rig.clips()[0].duration(), 1.0 / 120.0);
        let slow = [0.0, 0.001, 0.003, 0.005, 0.008]
            .map(|time| Play::clip(0).once().speed(0.05).from_time(time));
        let wrapping =
            [0.017, 0.02, 0.025, 0.03, 0.1].map(|left| Play::clip(0).from_time(duration - left));
        for play in slow.into_iter().chain(wrapping) {
            let mut crowd = Crowd::new(&rig, &config, 2).unwrap();
            let ids = crowd.spawn_many(&[Spawn::at(Root::IDENTITY).playing(play); 2]).unwrap();
            crowd.set_detail(ids[1], Detail::PoseOnly).unwrap();
            let (mut time, mut crossed) = (crowd.playing(ids[0]).unwrap().1, false);
            for _ in 0..25 {
                let mut ahead = Crowd::new(&rig, &config, 2).unwrap();
                ahead.restore(&crowd.snapshot()).unwrap();
                ahead.step();
                let next = ahead.playing(ids[0]).unwrap().1;
                let crosses = next < time || (time < cut - 1e-9 && next >= cut - 1e-9);
                if crosses {
                    crowd.set_detail(ids[1], Detail::Full).unwrap();
                }
                crowd.step();
                (time, crossed) = (next, crossed || crosses);
                let frame = crowd.frame().unwrap();
                assert!(
                    !crosses || frame.flags()[0].contains(Flags::HISTORY_RESET),
                    "{file}, {play:?}"
                );
                assert!(!crossed || frame.pose(0) == frame.pose(1), "{file}, {play:?}");
            }
            assert!(crossed, "{file}, {play:?}");
        }
    }
}

fn a_chain_from_the_head_turns_under_20_degrees_a_step_in_a_jump(corpus: &Corpus) {
    let asset = corpus.asset("cmu/02_04.bvh");
    for segments in [1, 3, 5, 6] {
        let mut joints = asset.skeleton.joints().to_vec();
        let (head, first) = (asset.skeleton.find("Head").unwrap(), joints.len());
        joints.push(Joint::new("Hair0", Some(head), Transform::at([0.0, 0.05, -0.1])));
        for index in 1..=segments {
            let rest = Transform::at([0.0, -0.3 / segments as f32, 0.0]);
            joints.push(Joint::new(format!("Hair{index}"), Some(joints.len() - 1), rest));
        }
        let hair = || joints[first..].iter().map(|joint| joint.rest);
        let frames = asset.clips[0].frames().flat_map(|frame| frame.iter().copied().chain(hair()));
        let clip = Clip::new("jump", 120.0, joints.len(), frames.collect()).unwrap();
        let rig = Rig::new(Skeleton::new(joints).unwrap(), vec![clip]).unwrap();
        let mut config = Config::default();
        config.follow_through.push(FollowThroughSettings::new(
            "Hair0",
            format!("Hair{segments}"),
            8,
        ));

        let [solved, source] = [config, Config::default()]
            .map(|it| bake(&rig, 0, &it, &BakeOptions::at_rate(60.0)).unwrap());
        let effect =
            solved.frames().zip(source.frames()).map(|(a, b)| furthest(a, b)).fold(0.0, f32::max);
        assert!(effect > 0.05, "the chain moved only {effect} m");
        let poses: Vec<_> = solved.frames().skip(1).collect();
        for (pair, joint) in
            poses.windows(2).flat_map(|pair| (first..first + segments).map(move |it| (pair, it)))
        {
            let turn = degrees_between(pair[0][joint].rotation, pair[1][joint].rotation);
            assert!(turn < 20.0, "{segments} segments turn by {turn}°");
        }
    }
}

fn a_walk_travels_the_way_its_root_faces(corpus: &Corpus) {
    for file in
        ["cmu/02_01.bvh", "cmu-daz/07_01.bvh", "accad/Male1_B3_Walk.bvh", "accad/Male1_C03_Run.bvh"]
    {
        let mut crowd = Crowd::new(&corpus.rig(file), &Config::default(), 1).unwrap();
        let id = crowd.spawn(Spawn::at(Root::IDENTITY)).unwrap();
        (0..60).for_each(|_| crowd.step());
        let travelled = DVec3::from(crowd.root(id).unwrap().position).as_vec3();
        assert!(
            travelled.length() > 0.8 && degrees_apart(travelled, Vec3::Z) < 25.0,
            "{file}: {travelled}"
        );
    }
}

fn mocap_finds_kicks_stops_and_turns_and_nothing_in_a_stand(corpus: &Corpus) {
    let kicks = corpus.table("expected/events.tsv").into_iter().filter(|row| row[1] == "kick");
    let kicks: Vec<_> = kicks.collect();
    assert_eq!(kicks.len(), 2);
    for row in kicks {
        let (peak, foot) = (row[2].parse::<f64>().unwrap(), row[3].split(' ').next());
        let actions = corpus.times(&row[0], "Stage.Action", foot);
        assert!(actions.iter().any(|time| (peak - 0.3..=peak).contains(time)), "{actions:?}");
    }
    let stand = "accad/Male1_A1_Stand.bvh";
    for region in Config::guess(&corpus.asset(stand).skeleton).unwrap().region {
        assert_eq!(corpus.times(stand, "Stage.Action", Some(&region.tip_bone)), [0.0; 0]);
    }
    let count = |take: &str, kind: &str| {
        corpus.times(&corpus.bvh_files(&format!("accad/Male1_{take}_"))[0], kind, None).len()
    };
    assert_eq!([count("C02", "Motion.SpeedDrop"), count("C03", "Motion.SpeedDrop")], [1, 0]);
    let turns = ["C11", "C13", "C14", "C16", "C03"].map(|it| count(it, "Motion.DirectionChange"));
    assert_eq!(turns, [1, 1, 1, 1, 0]);
}
