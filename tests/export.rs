//! A recording knows its characters' build, and exports as a scene. `test_export.py` checks scenes
//! with a player of its own, and with Khronos's validator.

use afterswing::{Asset, ExportOptions, ImportOptions, Recording, Transform, export, scene};
use glam::DVec3;
use serde_json::{Value, json};

use crate::support::desk::Desk;
use crate::support::*;

const SPRING: &str = "[[spring]]\nanchor_bone = 'Tail1'\nfalloff_bone = 'Tail3'\ncolliders = ['seat']\n\
    [[collider]]\nname = 'seat'\nshape = 'capsule'\nbone = 'Hips'\nend_bone = 'Spine'\nradius = 0.125";

#[test]
fn a_scene_that_is_read_back_plays_as_its_recording() {
    let desk = Desk::new();
    desk.exits(0, "run --characters 3 --steps 61 --out out");
    let recording = Recording::open(desk.path("out")).unwrap();
    let id = recording.frame(0).unwrap().ids()[2].to_bits();
    let mut options = ExportOptions::default();
    options.ids.push(id..=id);
    options.tolerance = 0.002;
    let exported = export(&recording, None, desk.path("crowd.glb"), &options).unwrap();
    assert_eq!((exported.characters, exported.frames, exported.duration), (1, 61, 1.0));

    let rig =
        Asset::load(desk.path("crowd.glb"), &ImportOptions::default()).unwrap().rig().unwrap();
    let baked = plain(&rig, 0, 60.0);
    assert_eq!(baked.frames().len(), 61);
    for (frame, played) in recording.frames().zip(baked.frames()) {
        for (name, joint) in frame.schema().joints.iter().zip(frame.pose(2).unwrap()) {
            let expected = DVec3::from(frame.roots()[2].to_world(joint.position));
            let found = position(&played[rig.skeleton().find(name).unwrap()]);
            assert_near(found.as_dvec3().distance(expected), 0.0, 0.002);
        }
    }

    let again = on_threads(3, || export(&recording, None, desk.path("again.glb"), &options));
    assert_eq!(again.unwrap(), exported);
    assert_fails(export(&recording, None, desk.path("crowd.gltf"), &options), &["end in .glb"]);
    options.tolerance = f64::NAN;
    assert_fails(export(&recording, None, desk.path("crowd.glb"), &options), &["tolerance"]);
}

#[test]
fn the_scene_has_the_same_bytes_on_any_number_of_threads() {
    let desk = Desk::new();
    desk.exits(0, "run walk.bvh --characters 70 --steps 8 --out out");
    let recording = Recording::open(desk.path("out")).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let path = desk.path("crowd.glb");
        on_threads(threads, || export(&recording, None, &path, &ExportOptions::default())).unwrap();
        std::fs::read(path).unwrap()
    });
    assert!(one == three);
}

#[test]
fn the_manifest_has_the_rest_pose_of_the_published_joints() {
    let desk = Desk::new();
    desk.exits(0, "run --characters 1 --steps 1 --out out --set output.joints=['Tail1','Hips']");
    let mut manifest: Value = serde_json::from_str(&desk.text("out/manifest.json")).unwrap();
    let rest: Vec<[f32; 8]> = serde_json::from_value(manifest["rest_pose"].clone()).unwrap();
    let rest: &[Transform] = bytemuck::cast_slice(&rest);
    let rig = scene::standard_rig();
    let skeleton = rig.skeleton();
    let mut expected = glam::Vec3::ZERO;
    let mut above = skeleton.find("Tail1").ok();
    while let Some(joint) = above.map(|index| &skeleton.joints()[index]) {
        expected = glam::Quat::from_array(joint.rest.rotation) * expected + position(&joint.rest);
        above = joint.parent;
    }
    assert_eq!(rest.len(), 2);
    assert_near(position(&rest[1]).distance(expected), 0.0, 1e-6);

    manifest["rest_pose"].as_array_mut().unwrap().pop();
    desk.write("out/manifest.json", manifest.to_string());
    assert_fails(Recording::open(desk.path("out")), &["manifest.json", "rest_pose"]);
}

#[test]
fn the_viewer_draws_the_chains_and_colliders_that_the_manifest_lists() {
    let desk = Desk::new();
    desk.write("spring.toml", SPRING);
    desk.exits(0, "run walk.bvh --characters 1 --steps 3 --config spring.toml --out out");
    let manifest: Value = serde_json::from_str(&desk.text("out/manifest.json")).unwrap();
    let chain = json!({ "kind": "spring", "anchor_bone": "Tail1", "falloff_bone": "Tail3" });
    assert_eq!(manifest["chains"], json!([chain]));
    assert_eq!(manifest["colliders"][0]["radius"], 0.125);

    let page = |flags: &str| {
        desk.exits(0, &format!("view out -o page.html {flags}"));
        desk.text("page.html")
    };
    assert!(page("") == page("--config spring.toml"));
    assert!(page("") != page("--no-secondary"));
}

#[test]
fn the_command_spares_its_model_and_explains_wrong_usage() {
    let desk = Desk::new();
    desk.exits(0, "run walk.bvh --characters 1 --steps 3 --out out");
    desk.exits(0, "bake walk.bvh -o model.glb");
    desk.fails(1, "export out -o model.glb --model model.glb", &["would replace the input"]);
    desk.fails(1, "export walk.bvh -o crowd.glb", &["run --out", "bake"]);
    desk.fails(2, "export out -o crowd.glb --ids 9-3", &["rising range"]);
    desk.fails(2, "export out -o crowd.glb --tolerance -1", &["from 0 to 1"]);
    assert_eq!(desk.files(), ["model.glb", "out", "walk.bvh"]);
}
