//! Each format's files hold the positions that other programs find in them.

use std::collections::BTreeMap;

use afterswing::settings::Config;
use afterswing::{
    Asset, BakeOptions, Crowd, ImportOptions, Play, Root, Spawn, Transform, Up, bake,
};
use glam::{DVec3, Vec3};

use crate::Corpus;
use crate::support::*;

fn extent(points: impl Iterator<Item = Vec3> + Clone) -> f32 {
    (points.clone().reduce(Vec3::max).unwrap() - points.reduce(Vec3::min).unwrap()).max_element()
}

/// The longest path from joint to joint. A human's is 2.25 m.
fn span(pose: &[Transform], rig: &afterswing::Rig) -> f32 {
    let (mut reach, mut longest) = (vec![0f32; pose.len()], 0f32);
    for (index, joint) in rig.skeleton().joints().iter().enumerate().rev() {
        let Some(parent) = joint.parent else { continue };
        let branch = reach[index] + position(&pose[index]).distance(position(&pose[parent]));
        (longest, reach[parent]) = (longest.max(reach[parent] + branch), reach[parent].max(branch));
    }
    longest
}

fn files(corpus: &Corpus) -> Vec<String> {
    corpus.table("index.tsv").into_iter().map(|row| row[0].clone()).collect()
}

pub fn every_bvh_file_matches_its_expected_positions(corpus: &Corpus) {
    let mut expected: BTreeMap<(String, usize), Vec<(String, DVec3)>> = BTreeMap::new();
    for row in corpus.table("expected/bvh-positions.tsv") {
        let at = DVec3::from_array([3, 4, 5].map(|column| row[column].parse().unwrap()));
        expected
            .entry((row[0].clone(), row[1].parse().unwrap()))
            .or_default()
            .push((row[2].clone(), at));
    }
    assert!(corpus.bvh_files("").iter().all(|file| expected.keys().any(|key| key.0 == *file)));
    for ((file, frame), joints) in expected {
        let asset = corpus.asset(&file);
        let (unit, up, rig) = (asset.unit.metres(), asset.up, asset.rig().unwrap());
        let baked = bake(&rig, 0, &Config::default(), &BakeOptions::default()).unwrap();
        let baked = baked.frames().nth(frame).unwrap();

        // The same frame through the kernels, which take the root out of the pose.
        let mut crowd = Crowd::new(&rig, &Config::default(), 1).unwrap();
        let play = Play::clip(0).once().speed(0.0).from_time(frame as f64 / rig.clips()[0].fps());
        let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(play)).unwrap();
        crowd.step();
        let sampled = crowd.pose(id).unwrap();
        let turn = glam::Quat::from_array(baked[0].rotation)
            * glam::Quat::from_array(sampled[0].rotation).inverse();

        let points = || joints.iter().map(|joint| joint.1);
        let size = (points().reduce(DVec3::max).unwrap() - points().reduce(DVec3::min).unwrap())
            .max_element();
        for (name, at) in &joints {
            let joint = rig.skeleton().find(name).unwrap();
            let placed =
                position(&baked[0]) + turn * (position(&sampled[joint]) - position(&sampled[0]));
            for found in [position(&baked[joint]), placed] {
                let found = if up == Up::Z { Vec3::new(found.x, -found.z, found.y) } else { found };
                assert!(
                    (found.as_dvec3() / unit).distance(*at) < 1e-4 * size,
                    "{file}, frame {frame}, {name}"
                );
            }
        }
    }
}

pub fn every_file_opens_and_survives_being_written(corpus: &Corpus) {
    let (folder, files) = (tempfile::tempdir().unwrap(), files(corpus));
    assert_eq!(files.len(), 165);
    for file in files {
        let asset = corpus.asset(&file);
        let (rig, config) = (asset.rig().unwrap(), Config::guess(&asset.skeleton).unwrap());
        let baked = bake(&rig, 0, &config, &BakeOptions::at_rate(5.0)).unwrap();
        let size = extent(baked.frames().next().unwrap().iter().map(position));
        for name in ["out.bvh", "out.glb"] {
            let (path, mut options) = (folder.path().join(name), ImportOptions::default());
            if name == "out.bvh" {
                (options.unit, options.up) = (Some(asset.unit), Some(asset.up));
            }
            asset.save(&baked, &path).unwrap();
            let again = Asset::load(&path, &options).unwrap();
            let after = plain(&again.rig().unwrap(), 0, 5.0);
            assert_eq!(after.frames().len(), baked.frames().len(), "{file}, {name}");
            // BVH puts one ROOT over several.
            let added = again.skeleton.joints().len() - asset.skeleton.joints().len();
            for (before, after) in baked.frames().zip(after.frames()) {
                assert!(
                    furthest(before, &after[added..]) < 1e-4 * size.min(1.0).max(size / 10.0),
                    "{file}, {name}"
                );
            }
        }
    }
}

pub fn every_gltf_file_matches_its_expected_positions(corpus: &Corpus) {
    let rows = corpus.table("expected/gltf-positions.tsv");
    for group in rows.chunk_by(|a, b| a[..3] == b[..3]) {
        let (rig, time) = (corpus.rig(&group[0][0]), group[0][2].parse::<f64>().unwrap());
        let baked = plain(&rig, group[0][1].parse().unwrap(), 120.0);
        let pose = baked.frames().nth((time * 120.0).round() as usize).unwrap();
        let expected =
            |row: &Vec<String>| Vec3::from([5, 6, 7].map(|it| row[it].parse::<f32>().unwrap()));
        let size = extent(group.iter().map(expected));
        for row in group {
            let name = if row[4].is_empty() { format!("node_{}", row[3]) } else { row[4].clone() };
            let found = position(&pose[rig.skeleton().find(&name).unwrap()]);
            assert!(found.distance(expected(row)) <= 1e-4 * size, "{row:?}: {found}");
        }
    }
}

pub fn every_fbx_file_matches_the_evaluation_of_ufbx(corpus: &Corpus) {
    for file in files(corpus).into_iter().filter(|file| file.ends_with(".fbx")) {
        let options = ufbx::LoadOpts {
            target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
            target_unit_meters: 1.0,
            ..Default::default()
        };
        let scene =
            ufbx::load_memory(&std::fs::read(corpus.0.join(&file)).unwrap(), options).unwrap();
        let rig = corpus.rig(&file);
        for (clip, stack) in scene.anim_stacks.iter().enumerate() {
            // This rate falls between the file's frames.
            let baked = plain(&rig, clip, 7.0);
            for (frame, pose) in baked.frames().enumerate().take(40) {
                let time = stack.time_begin + frame as f64 / 7.0;
                let evaluated =
                    ufbx::evaluate_scene(&scene, &stack.anim, time, Default::default()).unwrap();
                for (joint, found) in rig.skeleton().joints().iter().zip(pose) {
                    let at = &evaluated.find_node(&joint.name).unwrap().node_to_world;
                    let miss =
                        position(found).distance(DVec3::new(at.m03, at.m13, at.m23).as_vec3());
                    assert!(
                        miss < 1e-5 * extent(pose.iter().map(position)),
                        "{file}, {time}, {}: {miss}",
                        joint.name
                    );
                }
            }
        }
    }
}

pub fn playback_stays_within_a_millimetre_of_each_source_curve(corpus: &Corpus) {
    let files = [
        "accad/Male1_A11_CrawlForward.bvh",
        "cmu/02_05.bvh",
        "cmu-fbx/135_01.fbx",
        "khronos/CesiumMan.glb",
        "mesh2motion/fox.glb",
    ];
    for file in files {
        let rig = corpus.rig(file);
        assert!(rig.warnings().is_empty(), "{file}");
        for clip in 0..rig.clips().len() {
            let mut crowd = Crowd::new(&rig, &Config::default(), 1).unwrap();
            let play = Play::clip(clip).once().speed(60.0 / 77.0);
            let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(play)).unwrap();
            for source in plain(&rig, clip, 77.0).frames().skip(1) {
                crowd.step();
                // The crowd's root starts elsewhere, so both are seen from the second joint.
                let seen = |pose: &[Transform]| {
                    let undo = glam::Quat::from_array(pose[1].rotation).inverse();
                    Vec::from_iter(pose.iter().map(|it| {
                        Transform::at((undo * (position(it) - position(&pose[1]))).into())
                    }))
                };
                let miss = furthest(&seen(source), &seen(crowd.pose(id).unwrap()));
                assert!(
                    miss < 1e-3 * (span(source, &rig) / 2.25).max(1.0),
                    "{file}, clip {clip}, step {}: {miss}",
                    crowd.steps()
                );
            }
        }
    }
}
