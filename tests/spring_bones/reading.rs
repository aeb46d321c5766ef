//! What the two versions of the extension become, and what a faulty one does.

use afterswing::settings::{Shape, SpringModel};
use afterswing::{Crowd, ImportOptions};
use serde_json::json;

use super::*;
use crate::support::assert_near;
use crate::support::desk::Desk;

#[track_caller]
fn assert_at(found: [f64; 3], expected: [f64; 3]) {
    let apart = glam::DVec3::from(found).distance(expected.into());
    assert!(apart < 1e-5, "{found:?} is not {expected:?}");
}

/// Hair with a sphere on the head, and a capsule and a plane on a node that is no joint.
fn with_colliders() -> Value {
    let mut hair = spring(&HAIR, json!({ "hitRadius": 0.01, "gravityPower": 0.2 }));
    hair["name"] = "back hair".into();
    hair["colliderGroups"] = json!([0, 0]);
    let plane = json!({ "shape": { "plane": { "offset": [0, 0, 0.5] } } });
    let colliders = json!([
        { "node": HEAD, "shape": { "sphere": { "offset": [0, 0.1, 0], "radius": 0.08 } } },
        { "node": HOLDER, "shape": { "capsule": { "tail": [0, 0, 0.1], "radius": 0.03 } } },
        {
            "node": HOLDER,
            "shape": { "sphere": { "radius": 10000 } },
            "extensions": { "VRMC_springBone_extended_collider": plane },
        },
    ]);
    version_1(json!([hair]), colliders)
}

#[test]
fn nodes_in_no_skin_become_tips_and_offsets_and_add_no_joints() {
    let (asset, config) = read(with_colliders());
    assert!(asset.warnings.is_empty() && config.follow_through.is_empty());
    assert_eq!(asset.skeleton.joints(), read(Value::Null).0.skeleton.joints());
    let [hair] = &config.spring[..] else { panic!("{:?}", config.spring) };
    assert_eq!([&hair.anchor_bone, &hair.falloff_bone], ["Hair1", "Hair4"]);
    assert_eq!((hair.model, hair.radius), (SpringModel::Pendulum, 0.01));
    assert_at(hair.tip, [0.0, -0.06, 0.0]);
    assert_eq!(hair.colliders, ["Head_0", "Head_1", "Head_2"]);

    let [sphere, capsule, plane] = &config.collider[..] else { panic!("{:?}", config.collider) };
    assert_eq!(
        [sphere.shape, capsule.shape, plane.shape],
        [Shape::Sphere, Shape::Capsule, Shape::Plane]
    );
    assert_eq!([sphere.radius, capsule.radius], [0.08, 0.06]);
    assert_at(sphere.center, [0.0, 0.1, 0.0]);
    assert_at(capsule.center, [0.0, -0.2, 0.0]);
    assert_at(capsule.end, [0.2, -0.2, 0.0]);
    assert_at(plane.center, [1.0, -0.2, 0.0]);
    assert_at(plane.normal, [1.0, 0.0, 0.0]);
}

#[test]
fn a_stated_unit_and_up_axis_apply_to_the_springs_too() {
    let mut options = ImportOptions::default();
    options.unit = Some("dm".parse().unwrap());
    options.up = Some("z".parse().unwrap());
    let asset = Asset::from_bytes(avatar(with_colliders()).text().as_bytes(), "a.vrm", &options);
    let config = Config::guess(&asset.unwrap().skeleton).unwrap();
    let usual = read(with_colliders()).1;
    assert_near(config.spring[0].frequency_hz, usual.spring[0].frequency_hz, 1e-4);
    assert_at(config.spring[0].wind, [0.0, 0.0, usual.spring[0].gravity / 10.0]);
    assert_at(config.spring[0].tip, [0.0, 0.0, 0.006]);
    assert_at(config.collider[0].center, [0.0, 0.0, -0.01]);
    assert_near(config.collider[0].radius, 0.008, 1e-9);
}

#[test]
fn version_0_has_a_chain_for_each_branch_and_its_vectors_in_unity_s_axes() {
    let (asset, config) = read(json!({ "VRM": { "secondaryAnimation": {
        "boneGroups": [{
            "bones": [HAIR[0]], "center": HEAD, "colliderGroups": [0],
            "gravityPower": 0.8, "gravityDir": { "x": 0, "y": 0, "z": 1 }, "dragForce": 0.4,
        }],
        "colliderGroups": [{ "node": HEAD, "colliders": [{ "offset": { "x": 0.1, "y": 0.2, "z": 0.3 }, "radius": 0.05 }] }],
    }}}));
    assert!(asset.warnings.is_empty());
    let ends = config.spring.iter().map(|it| [&it.anchor_bone, &it.falloff_bone, &it.center_bone]);
    assert_eq!(Vec::from_iter(ends), [["Hair1", "Hair4", "Head"], ["Ribbon", "Ribbon", "Head"]]);
    assert_at(config.spring[1].wind, [0.0, 0.0, -60.0]);
    assert_at(config.collider[0].center, [0.1, 0.2, -0.3]);
}

#[test]
fn a_file_that_declares_no_chain_gets_the_guess() {
    let empty = json!({ "VRM": { "secondaryAnimation": { "boneGroups": [{ "bones": [] }] } } });
    let (asset, config) = read(empty);
    assert!(asset.warnings.is_empty());
    assert_eq!(config.follow_through[0].anchor_bone, "Hair1");
}

#[test]
fn a_fault_is_named_and_what_is_left_can_be_used() {
    let hair = spring(&HAIR[2..], json!({}));
    let with = |key: &str, value: Value| {
        let mut spring = spring(&HAIR[..2], json!({}));
        spring[key] = value;
        spring
    };
    let sphere = |size: Value| json!([{ "node": HEAD, "shape": { "sphere": size } }]);
    let valued = |values: Value| spring(&HAIR[..2], values);
    let grouped = with("colliderGroups", json!([0]));
    let mut twisted = spring(&HAIR[..3], json!({ "gravityPower": 1 }));
    twisted["joints"][1]["gravityDir"] = json!([1, 0, 0]);
    for (faulty, colliders, springs, words) in [
        (
            spring(&[3, 99], json!({})),
            json!([]),
            1,
            "springs[1] is left out: there is no usable nodes[99]",
        ),
        (spring(&[4, 3], json!({})), json!([]), 1, "the node after \"Hair2\" is not below it"),
        (spring(&[3, 3], json!({})), json!([]), 1, "the node after \"Hair1\" is not below it"),
        (spring(&[3, HOLDER], json!({})), json!([]), 1, "the node after \"Hair1\" is not below it"),
        (spring(&[3, 6], json!({})), json!([]), 1, "an earlier chain has \"Hair3\""),
        (spring(&[HOLDER], json!({})), json!([]), 1, "no joint of a skin"),
        (spring(&[0], json!({})), json!([]), 1, "it has no length"),
        (valued(json!({ "stiffness": "firm" })), json!([]), 1, "\"firm\""),
        (with("center", json!(99)), json!([]), 1, "nodes[99]"),
        (with("colliderGroups", json!([7])), json!([]), 2, "there is no colliderGroups[7]"),
        (valued(json!({ "dragForce": 3, "stiffness": -1 })), json!([]), 2, "out of range"),
        (
            valued(json!({ "gravityPower": 1e300, "stiffness": 1e300 })),
            json!([]),
            2,
            "out of range",
        ),
        (
            valued(json!({ "extensions": { "VRMC_springBone_limit": {} } })),
            json!([]),
            2,
            "_limit is not applied",
        ),
        (twisted, json!([]), 2, "gravity has several directions"),
        (
            grouped.clone(),
            sphere(json!({ "radius": -1 })),
            2,
            "colliders[0] is left out: its radius",
        ),
        (grouped.clone(), sphere(json!({ "offset": [1e30, 0, 0] })), 2, "not within"),
        (grouped.clone(), sphere(json!({ "inside": true })), 2, "inside a collider"),
        (grouped, json!([{ "node": -1, "shape": { "sphere": {} } }]), 2, "nodes[-1]"),
    ] {
        let (asset, config) = read(version_1(json!([hair, faulty]), colliders));
        assert!(
            matches!(&asset.warnings[..], [only] if only.contains(words)),
            "{words}: {:?}",
            asset.warnings
        );
        assert_eq!(config.spring.len(), springs, "{words}");
        Crowd::new(&asset.rig().unwrap(), &config, 1).unwrap();
    }
}

#[test]
fn the_commands_list_print_and_use_the_file_s_springs() {
    let desk = Desk::new();
    let mut gltf = avatar(with_colliders());
    gltf.channel(
        HIPS,
        "translation",
        "LINEAR",
        &[0.0, 0.5, 1.0],
        &[0.0, 0.9, 0.0, 0.3, 0.9, 0.0, 0.0, 0.9, 0.0],
    );
    desk.write("avatar.vrm", gltf.text());
    let listed = json!([{
        "name": "back hair",
        "joints": ["Hair1", "Hair2", "Hair3", "Hair4"],
        "colliders": ["Head_0", "Head_1", "Head_2"],
    }]);
    assert_eq!(desk.json("inspect avatar.vrm")["springs"], listed);
    assert_eq!(desk.json("inspect walk.bvh")["springs"], json!([]));

    let baked = |flags: &str| {
        let (_, notes) = desk.exits(0, &format!("bake avatar.vrm -o out.npy {flags}"));
        assert!(!notes.contains("does not use"), "{notes}");
        (std::fs::read(desk.path("out.npy")).unwrap(), notes)
    };
    let (usual, notes) = baked("");
    assert!(notes.contains("the file's springs: Hair1 > Hair4"), "{notes}");
    desk.write("printed.toml", desk.exits(0, "init avatar.vrm").0);
    assert!(baked("--config printed.toml").0 == usual && baked("--no-secondary").0 != usual);

    let replaced = desk.exits(0, "init avatar.vrm --chain Hair1 Hair3").0;
    assert!(Config::from_toml(&replaced).unwrap().spring.is_empty());
}

#[test]
fn a_centre_above_the_pelvis_is_the_character_and_a_config_that_names_it_gets_a_warning() {
    let mut hair = spring(&HAIR, json!({}));
    hair["center"] = 0.into();
    let (asset, mut config) = read(version_1(json!([hair]), json!([])));
    let warnings = |config: &Config| {
        Crowd::new(&asset.rig().unwrap(), config, 1).unwrap().warnings().join("\n")
    };
    assert_eq!(
        (config.spring[0].center_bone.as_str(), config.spring[0].inherit_root_motion),
        ("", 1.0)
    );
    assert_eq!(warnings(&config), "");

    config.spring[0].inherit_root_motion = 0.0;
    config.spring[0].center_bone = "Root".to_owned();
    assert!(warnings(&config).contains("\"Root\" is above the pelvis"));
}
