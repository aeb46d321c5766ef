//! When clips are retargeted, and how a user says otherwise.

use afterswing::Recording;
use afterswing::settings::{RetargetMode, RetargetPair, RetargetSettings};
use glam::Vec3;
use serde_json::json;

use super::figure::Figure;
use super::{frames, in_mode, put_on};
use crate::support::desk::Desk;
use crate::support::*;

#[test]
fn clips_that_agree_on_names_and_axes_stay_as_they_are() {
    let source = Figure::human().performing(&Figure::human().leap());
    let tall = Figure::with_build(0.6, 0.5, 0.13, 2).named(|_, role| format!("avatar:{role}"));
    let (map, found) = put_on(tall.asset(), &source, &RetargetSettings::default());
    assert!(!map.is_retargeted && map.note.unwrap().contains("0.420 m in them and 0.600 m"));
    assert!(found.iter().zip(frames(&source)).all(|(found, own)| furthest(found, &own) < 1e-5));
    assert!(put_on(tall.asset(), &source, &in_mode(RetargetMode::Always)).0.is_retargeted);

    let odd = Figure::human().with_odd_axes();
    assert!(put_on(odd.asset(), &source, &RetargetSettings::default()).0.is_retargeted);
    let (map, found) = put_on(odd.asset(), &source, &in_mode(RetargetMode::Never));
    assert!(!map.is_retargeted && found == frames(&source));
}

#[test]
fn a_limb_that_is_only_rolled_counts_as_other_axes() {
    let plain = Figure::human();
    let mut rolled = plain.clone();
    for role in ["leftUpperLeg", "leftLowerLeg"] {
        rolled.0[plain.find(role)].axes = glam::Quat::from_rotation_y(3.0);
    }
    rolled.assert_follows(rolled.asset(), &plain.performing(&plain.leap()), &plain.leap(), 0.1);
}

#[test]
fn pairs_win_over_what_is_found() {
    let plain = Figure::human();
    let source = plain.performing(&plain.leap());
    let mut rig = plain.clone();
    rig.add("lantern", "chest", [0.0, 0.0, -0.2]);
    let mut settings = RetargetSettings::default();
    settings.pairs = vec![RetargetPair::new("lantern", "head"), RetargetPair::new("head", "")];
    let asset = rig.asset();
    let [lantern, head, neck] = ["lantern", "head", "neck"].map(|role| rig.joint(&asset, role));
    let (map, found) = put_on(asset, &source, &settings);
    assert_eq!(
        (map.sources[lantern].as_deref(), map.sources[head].as_deref()),
        (Some("head"), None)
    );
    let last = &found[found.len() - 1];
    let looking = plain.leap().pop().unwrap().0[plain.find("head")].turn;
    assert!(degrees_between(last[lantern].rotation, looking.to_array()) < 0.1);
    assert!(degrees_between(last[head].rotation, last[neck].rotation) < 0.1);
}

#[test]
fn one_pair_tells_the_sides_of_a_figure_whose_shape_does_not() {
    let plain = Figure::with_build(0.42, 0.42, 0.0, 2);
    let source = plain.performing(&plain.leap());
    let rig = plain.clone().named(|index, _| format!("n{index}")).turned("hips", Vec3::Y, 90.0);
    assert_fails(rig.asset().append(source.clone()), &["has no leftUpperLeg"]);
    let thigh = &rig.0[rig.find("leftUpperLeg")].name;
    let mut as_bone = RetargetPair::new(thigh, "");
    as_bone.bone = "leftUpperLeg".to_owned();
    for pair in [RetargetPair::new(thigh, "leftUpperLeg"), as_bone] {
        let mut settings = RetargetSettings::default();
        settings.pairs.push(pair);
        let (_, found) = put_on(rig.asset(), &source, &settings);
        assert!(found.iter().zip(frames(&source)).all(|(found, own)| furthest(found, &own) < 1e-3));
    }
}

#[test]
fn the_command_line_shows_the_map_and_checks_the_settings() {
    let desk = Desk::new();
    desk.write("avatar.gltf", Figure::human().turned("hips", Vec3::Y, 180.0).gltf().text());
    let inspect = "inspect walk.bvh --skeleton avatar.gltf";
    let (listing, notes) = desk.exits(0, inspect);
    assert!(listing.contains("leftLowerArm <- LeftForeArm") && notes.contains("names differ"));
    desk.write("pairs.toml", "[[retarget.pairs]]\njoint = 'neck'\nsource = 'Tail1'");
    let map = &desk.json(&format!("{inspect} --config pairs.toml"))["retarget"];
    let pair = json!({ "joint": "neck", "source": "Tail1" });
    assert!(map["retargeted"] == true && map["pairs"].as_array().unwrap().contains(&pair));

    let bake = "bake walk.bvh --skeleton avatar.gltf -o out.glb";
    desk.exits(0, bake);
    desk.fails(1, &format!("{bake} --retarget never"), &["only 0 of 21 joints"]);
    desk.fails(1, &format!("{bake} --set retarget.mode=never"), &["only 0 of 21 joints"]);
    desk.exits(0, &format!("{bake} --set retarget.mode=never --retarget auto"));
    for (pair, problem) in [
        ("joint='neck',source='Nek'", "retarget.pairs[0].source: unknown joint"),
        ("joint='nek'", "retarget.pairs[0].joint: unknown joint"),
        ("joint='neck',bone='leftArm'", "retarget.pairs[0].bone: unknown bone"),
        ("source='Neck'", "it needs a joint"),
    ] {
        desk.fails(1, &format!("{bake} --set retarget.pairs=[{{{pair}}}]"), &[problem]);
    }
    assert!(desk.exits(0, "bake walk.bvh -o out.npy --retarget always").1.contains("is not used"));
    desk.exits(2, "eval walk.bvh --out results --retarget always");
}

#[test]
fn a_crowd_that_follows_trajectories_has_one_body() {
    let desk = Desk::new();
    // The second actor has longer thighs and shins.
    let lengthen = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        ["OFFSET", x, y, z] if y.parse::<f64>().unwrap() < -30.0 => format!("OFFSET {x} -50 {z}\n"),
        _ => format!("{line}\n"),
    };
    desk.write("tall.bvh", String::from_iter(desk.text("walk.bvh").lines().map(lengthen)));
    desk.write("paths.csv", include_str!("../../fixtures/crossing.csv"));
    let files = "walk.bvh tall.bvh --unit cm --no-secondary --seconds 1";
    let (_, notes) = desk.exits(0, &format!("run {files} --characters 2"));
    assert!(notes.contains("proportions differ, and the clips keep their own"), "{notes}");

    let thigh_lengths = |flags: &str| {
        desk.exits(
            0,
            &format!("run {files} --trajectories paths.csv --clip tall --out out {flags}"),
        );
        let recording = Recording::open(desk.path("out")).unwrap();
        let joints = &recording.schema().joints;
        let [hip, knee] =
            ["LeftUpLeg", "LeftLeg"].map(|it| joints.iter().position(|name| name == it).unwrap());
        let frame = recording.frames().last().unwrap();
        let pose = frame.pose(0).unwrap();
        position(&pose[hip]).distance(position(&pose[knee]))
    };
    let own = afterswing::Asset::load(WALK_BVH, &Default::default()).unwrap().skeleton;
    let own = position(&own.joints()[own.find("LeftLeg").unwrap()].rest).length();
    assert_near(thigh_lengths(""), own, 1e-3);
    assert_near(thigh_lengths("--retarget never"), 0.5, 1e-3);
}
