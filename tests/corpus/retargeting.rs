//! Captured clips go on real avatars.

use afterswing::settings::{RetargetMode, RetargetSettings};
use afterswing::{Asset, Transform};
use glam::{Quat, Vec3};

use super::Corpus;
use super::support::*;

/// The rate at which clips are compared. At 120 Hz, noise makes a moving foot look planted.
const RATE: f64 = 30.0;

/// A rig's legs down to the toes and then its arms, each with the left first.
type Limbs = [Vec<String>; 4];

fn limbs(leg: &str, arm: &str, sides: [&str; 2]) -> Limbs {
    let limb = |names: &str, side: &str| names.split(' ').map(|it| it.replace('<', side)).collect();
    [limb(leg, sides[0]), limb(leg, sides[1]), limb(arm, sides[0]), limb(arm, sides[1])]
}

fn motion_builder(prefix: &str) -> Limbs {
    let sides = ["Left", "Right"].map(|side| format!("{prefix}{side}"));
    limbs("<UpLeg <Leg <Foot <ToeBase", "<Arm <ForeArm <Hand", [&sides[0], &sides[1]])
}

/// The last clip of an asset, in world space.
struct Motion {
    frames: Vec<Vec<Transform>>,
    limbs: [Vec<usize>; 4],
}

impl Motion {
    fn of(asset: &Asset, limbs: &Limbs) -> Self {
        let last = asset.clips.len() - 1;
        let baked = plain(&asset.rig().unwrap(), last, RATE);
        let joints =
            |names: &Vec<String>| names.iter().map(|it| asset.skeleton.find(it).unwrap()).collect();
        Self {
            frames: baked.frames().map(<[_]>::to_vec).collect(),
            limbs: limbs.each_ref().map(joints),
        }
    }

    fn at(&self, frame: usize, limb: usize, part: usize) -> Vec3 {
        position(&self.frames[frame][self.limbs[limb][part]])
    }

    fn bone(&self, frame: usize, limb: usize, part: usize) -> Vec3 {
        self.at(frame, limb, part + 1) - self.at(frame, limb, part)
    }

    /// How far a part of a leg moves over the ground into a frame.
    fn slide(&self, frame: usize, leg: usize, part: usize) -> f32 {
        (self.at(frame, leg, part) - self.at(frame - 1, leg, part)).with_y(0.0).length()
    }
}

pub fn captured_clips_fit_both_avatars(corpus: &Corpus) {
    let nodes = [&[7, 8, 9, 10][..], &[3, 4, 5, 6], &[16, 17, 18], &[13, 14, 15]];
    let cesium = nodes.map(|limb| limb.iter().map(|node| format!("node_{node}")).collect());
    let avatars = [
        ("vrm/cool_loops.vrm", motion_builder("mixamorig:"), Vec3::NEG_Z),
        ("khronos/CesiumMan.glb", cesium, Vec3::X),
    ];
    let daz = limbs("<Thigh <Shin <Foot <Foot_End", "<Shldr <ForeArm <Hand", ["l", "r"]);
    for (folder, names) in
        [("cmu/", motion_builder("")), ("cmu-daz/", daz), ("accad/", motion_builder(""))]
    {
        for file in corpus.bvh_files(folder).into_iter().step_by(3) {
            let source = corpus.asset(&file);
            let theirs = Motion::of(&source, &names);
            for (avatar, names, forward) in &avatars {
                let mut target = corpus.asset(avatar);
                target.clips.clear();
                let rest = Motion::of(&resting(&target), names);
                target.append(source.clone()).unwrap();
                let ours = Motion::of(&target, names);
                let case = format!("{file} on {avatar}");
                check_bones(&target, &case);
                check_limbs(&theirs, &ours, &rest, *forward, &case);
                check_feet(&theirs, &ours, &case);
            }
        }
    }
}

fn resting(asset: &Asset) -> Asset {
    let mut asset = asset.clone();
    asset.clips = vec![animate(&asset.skeleton, 30.0, 1, |_, _| ())];
    asset
}

/// Only one joint, the hips, leaves its rest place on its parent.
fn check_bones(asset: &Asset, case: &str) {
    let rest = rest_pose(&asset.skeleton);
    let moves = |joint: &usize| {
        asset.clips[0]
            .frames()
            .any(|it| position(&it[*joint]).distance(position(&rest[*joint])) > 1e-5)
    };
    assert_eq!((0..rest.len()).filter(moves).count(), 1, "{case}");
}

/// Limbs point as the source's do, and bend about the avatar's own knees and elbows.
fn check_limbs(theirs: &Motion, ours: &Motion, rest: &Motion, forward: Vec3, case: &str) {
    for limb in 0..4 {
        let rotation = |motion: &Motion, frame: usize| {
            Quat::from_array(motion.frames[frame][motion.limbs[limb][0]].rotation)
        };
        // CMU's elbows bend 30 degrees off the axis that its rest pose has.
        let (toward, limit) = if limb < 2 { (-forward, 10.0) } else { (forward, 40.0) };
        let hinge = rotation(rest, 0).inverse() * rest.bone(0, limb, 0).cross(toward);
        let mut rolls = Vec::new();
        for frame in 0..ours.frames.len() {
            let bones = [0, 1].map(|part| ours.bone(frame, limb, part));
            for (part, bone) in bones.into_iter().enumerate() {
                assert!(degrees_apart(bone, theirs.bone(frame, limb, part)) < 10.0, "{case}");
            }
            if (35.0..150.0).contains(&degrees_apart(bones[0], bones[1])) {
                rolls.push(degrees_apart(rotation(ours, frame) * hinge, bones[0].cross(bones[1])));
            }
        }
        rolls.sort_by(f32::total_cmp);
        assert!(
            rolls.len() < 4 || rolls[rolls.len() / 2] < limit,
            "{case}: limb {limb} is twisted"
        );
    }
}

/// An ankle or a toe is planted when it is within 3 cm of its low level, and slower than 30 cm/s.
fn check_feet(theirs: &Motion, ours: &Motion, case: &str) {
    let fps = RATE as f32;
    let mut excess = Vec::new();
    for (leg, part) in [(0, 2), (0, 3), (1, 2), (1, 3)] {
        let mut heights =
            Vec::from_iter((0..theirs.frames.len()).map(|it| theirs.at(it, leg, part).y));
        heights.sort_by(f32::total_cmp);
        for frame in 1..heights.len() {
            let own = theirs.slide(frame, leg, part) * fps;
            if own < 0.3 && theirs.at(frame, leg, part).y < heights[heights.len() / 20] + 0.03 {
                excess.push(ours.slide(frame, leg, part) * fps - own);
            }
        }
    }
    let total: f32 = excess.iter().sum();
    assert!(total <= 0.02 * excess.len() as f32, "{case}: {} m/s", total / excess.len() as f32);
}

pub fn actors_of_one_studio_keep_their_bodies_unless_asked(corpus: &Corpus) {
    let mut settings = RetargetSettings::default();
    for file in ["cmu/07_01.bvh", "cmu/09_01.bvh"] {
        let source = corpus.asset(file);
        let mut first = corpus.asset("cmu/02_01.bvh");
        settings.mode = RetargetMode::Auto;
        assert!(first.append_with(source.clone(), &settings).unwrap().note.is_some());
        assert_eq!(first.clips[1], source.clips[0]);

        first.clips.clear();
        settings.mode = RetargetMode::Always;
        first.append_with(source, &settings).unwrap();
        check_bones(&first, file);
    }
}
