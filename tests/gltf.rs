//! glTF means what its specification says, and nothing in it leads out of its folder.

use crate::support::gltf::Gltf;
use crate::support::*;
use afterswing::{Asset, ImportOptions};
use glam::{Mat4, Quat, Vec3};
use serde_json::json;

/// The hand's place at a time, which must be a whole frame at 120 a second.
fn hand(gltf: &Gltf, time: f64) -> Vec3 {
    let baked = plain(&gltf.read().unwrap().rig().unwrap(), 0, 120.0);
    position(baked.frames().nth((time * 120.0).round() as usize).unwrap().last().unwrap())
}

#[track_caller]
fn assert_at(found: Vec3, expected: [f32; 3]) {
    assert!(found.distance(expected.into()) < 1e-4, "{found} is not {expected:?}");
}

fn bending() -> Gltf {
    let mut gltf = Gltf::arm();
    gltf.channel(
        1,
        "rotation",
        "LINEAR",
        &[0.0, 1.0],
        &[about(Vec3::Z, 0.0), about(Vec3::Z, 90.0)].concat(),
    );
    gltf
}

#[test]
fn each_sampler_interpolates_in_its_own_way() {
    assert_at(hand(&bending(), 1.0 / 3.0), [-0.5, 1.0 + 0.75f32.sqrt(), 0.0]);
    let slide = |interpolation: &str, values: &[f32], time: f64| {
        let mut gltf = Gltf::arm();
        gltf.channel(2, "translation", interpolation, &[0.0, 2.0], values);
        hand(&gltf, time)
    };
    let ends = [0.0, 1.0, 0.0, 0.1, 1.0, 0.0];
    assert_at(slide("LINEAR", &ends, 0.5), [0.025, 2.0, 0.0]);
    assert_at(slide("STEP", &ends, 1.99), [0.0, 2.0, 0.0]);
    assert_at(slide("STEP", &ends, 2.0), [0.1, 2.0, 0.0]);
    // It leaves at 1 m/s along Z, and arrives at rest.
    let cubic = [[9.0; 3], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3], [1.0, 1.0, 0.0], [9.0; 3]];
    assert_at(slide("CUBICSPLINE", cubic.as_flattened(), 0.5), [0.15625, 2.0, 0.28125]);
}

#[test]
fn a_flip_of_sign_between_keys_takes_the_short_way() {
    let mut gltf = Gltf::arm();
    let keys = [about(Vec3::Z, 0.0), about(Vec3::Z, 90.0).map(|part| -part)];
    gltf.channel(1, "rotation", "LINEAR", &[0.0, 1.0], &keys.concat());
    assert_at(hand(&gltf, 0.5), hand(&bending(), 0.5).into());
    assert!(
        played(&gltf.read().unwrap().rig().unwrap(), 0, 0.51)[2].distance(hand(&gltf, 0.5)) < 0.02
    );
}

#[test]
fn matrix_nodes_and_scaled_ancestors_place_what_is_below_them() {
    let mut gltf = bending();
    let matrix = Mat4::from_scale_rotation_translation(
        Vec3::splat(0.5),
        Quat::from_array(about(Vec3::Y, 90.0)),
        Vec3::X,
    );
    gltf.json["nodes"][0]["matrix"] = json!(matrix.to_cols_array());
    assert_at(hand(&gltf, 1.0), [1.0, 0.5, 0.5]);
    assert!(gltf.read().unwrap().warnings.is_empty());

    let mut mirrored = bending();
    mirrored.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    assert_at(hand(&mirrored, 1.0), [1.0, 1.0, 0.0]);
    mirrored.json["nodes"][0]["scale"] = json!([1, 2, 1]);
    assert!(mirrored.read().unwrap().warnings[0].contains("\"base\" has a non-uniform scale"));
}

#[test]
fn normalised_and_sparse_accessors_read_like_plain_ones() {
    let mut packed = bending();
    let view = packed.view(bytemuck::cast_slice(&[0i16, 0, 0, 32767, 0, 0, 23170, 23170]));
    packed.json["accessors"][1] = json!({ "bufferView": view, "componentType": 5122, "normalized": true, "count": 2, "type": "VEC4" });
    assert_at(hand(&packed, 0.5), hand(&bending(), 0.5).into());

    let mut sparse = Gltf::arm();
    let output = sparse.channel(2, "translation", "LINEAR", &[0.0, 1.0, 2.0], &[7.0; 9]);
    let (indices, values) =
        (sparse.view(&[1]), sparse.view(bytemuck::cast_slice(&[1f32, 0.0, 0.0])));
    sparse.json["accessors"][output] = json!({
        "componentType": 5126, "count": 3, "type": "VEC3",
        "sparse": { "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } },
    });
    assert_at(hand(&sparse, 1.5), [0.5, 1.0, 0.0]);
}

#[test]
fn short_channels_hold_and_negative_times_shift_the_clip() {
    let mut gltf = bending();
    gltf.channel(0, "translation", "LINEAR", &[-1.0, 2.0], &[0.0, 0.0, 0.0, 0.0, 0.0, 3.0]);
    gltf.animation("");
    gltf.channel(0, "scale", "LINEAR", &[0.0], &[2.0; 3]);
    let asset = gltf.read().unwrap();
    let clips = Vec::from_iter(asset.clips.iter().map(|clip| (clip.name(), clip.duration())));
    assert_eq!(clips, [("clip", 3.0), ("animation_1", 0.0)]);
    assert_at(hand(&gltf, 0.5), [0.0, 2.0, 0.5]);
    assert_at(hand(&gltf, 2.5), [-1.0, 1.0, 2.5]);
    assert_at(
        position(&plain(&asset.rig().unwrap(), 1, 30.0).frames().next().unwrap()[2]),
        [0.0, 4.0, 0.0],
    );
}

#[test]
fn a_skin_picks_the_joints_and_neither_a_mesh_nor_an_image_is_read() {
    let mut gltf = bending();
    gltf.push("nodes", json!({ "name": "body", "mesh": 0, "skin": 0 }));
    gltf.json["nodes"][1]["name"].take();
    gltf.json["skins"] = json!([{ "joints": [2] }]);
    gltf.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    gltf.json["meshes"] = json!([{ "primitives": [{ "attributes": { "POSITION": 99 } }] }]);
    gltf.json["images"] = json!([{ "uri": "missing.png" }]);
    let asset = gltf.read().unwrap();
    assert_eq!(
        Vec::from_iter(asset.skeleton.joints().iter().map(|it| &it.name)),
        ["base", "node_1", "hand"]
    );
}

#[test]
fn a_buffer_may_be_in_the_folder_and_nowhere_else() {
    let (top, gltf) = (tempfile::tempdir().unwrap(), bending());
    let (folder, outside) = (top.path().join("model"), top.path().join("outside.bin"));
    std::fs::create_dir_all(folder.join("data")).unwrap();
    std::fs::write(folder.join("data/my arm.bin"), &gltf.blob).unwrap();
    std::fs::write(&outside, &gltf.blob).unwrap();
    // The content decides the format, whatever the name.
    let load = |uri: &str| {
        Asset::from_bytes(
            gltf.with_uri(uri).as_bytes(),
            folder.join("arm.bvh"),
            &ImportOptions::default(),
        )
    };
    for uri in ["data/my%20arm.bin", "./data/my arm.bin", "data\\my arm.bin"] {
        assert_eq!(load(uri).unwrap().clips, gltf.read().unwrap().clips, "{uri}");
    }
    let file_url = format!("file://{}", outside.display());
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut escapes = vec![
        "../outside.bin",
        "%2e%2e/outside.bin",
        outside.to_str().unwrap(),
        &file_url,
        "https://host.invalid/a.bin",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("link.bin")).unwrap();
        escapes.push("link.bin");
    }
    escapes
        .into_iter()
        .for_each(|uri| assert_fails(load(uri), &["arm.bvh", "out of the file's folder"]));
    assert_fails(load("lost.bin"), &["lost.bin"]);
}

#[test]
fn a_damaged_document_names_its_fault() {
    for (pointer, value, words) in [
        ("/asset/version", json!("1.0"), "glTF 2"),
        ("/nodes/1/children", json!([0]), "cycle"),
        ("/nodes/1/children", json!([7]), "not a node"),
        ("/nodes/0/children", json!([1, 2]), "two parents"),
        ("/accessors/1/count", json!(2_000_000_000), "too short"),
        ("/accessors/1/count", json!(1), "1 values for 2 keys"),
        ("/accessors/1/type", json!("VEC3"), "not 4 wide"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "too short"),
        ("/animations/0/samplers/0/interpolation", json!("SMOOTH"), "interpolation"),
    ] {
        let mut gltf = bending();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        assert_fails(gltf.read(), &["test.gltf", words]);
    }
    for (times, words) in
        [([1.0, 0.0], "in order"), ([0.0, f32::NAN], "not finite"), ([0.0, 1e9], "too long")]
    {
        let mut gltf = Gltf::arm();
        gltf.channel(0, "scale", "LINEAR", &times, &[1.0; 6]);
        assert_fails(gltf.read(), &[words]);
    }
}

#[test]
fn extras_may_be_anything_and_motion_through_a_pointer_is_reported() {
    let mut gltf = bending();
    for list in ["nodes", "accessors", "bufferViews"] {
        gltf.json[list][0]["extras"] = "a note".into();
    }
    gltf.json["animations"][0]["samplers"][0]["extras"] = 7.into();
    let pointer = json!({ "KHR_animation_pointer": { "pointer": "/nodes/2/scale" } });
    let channel = json!({ "sampler": 0, "target": { "path": "pointer", "extensions": pointer } });
    gltf.json["animations"][0]["channels"].as_array_mut().unwrap().push(channel);
    let asset = gltf.read().unwrap();
    assert_eq!(asset.clips, bending().read().unwrap().clips);
    assert!(asset.warnings[0].contains("KHR_animation_pointer"));
}
