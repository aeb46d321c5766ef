//! Reading meshes and grids.

use afterswing::{GroundAsset, GroundOptions, Result};

use super::*;
use crate::support::*;

const ESRI: &str = "ncols 3\nnrows 2\nxllcorner 9\nyllcorner 19\ncellsize 2\nNODATA_value -1\n\
    5 6 -1\n1 2 3\n";

fn load_with(
    bytes: impl AsRef<[u8]>,
    state: impl FnOnce(&mut GroundOptions),
) -> Result<GroundAsset> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut options = GroundOptions::default();
    state(&mut options);
    GroundAsset::load(&file, &options)
}

fn load(bytes: impl AsRef<[u8]>) -> Result<GroundAsset> {
    load_with(bytes, |_| ())
}

#[test]
fn each_node_of_the_default_scene_places_its_mesh() {
    let mut gltf = model(&square([0.0; 3], 1.0));
    let half = std::f64::consts::FRAC_1_SQRT_2;
    gltf.json["nodes"] = json!([
        { "translation": [500_000.125, 2, 0], "rotation": [0, half, 0, half], "children": [1] },
        { "scale": [3, 1, -1], "mesh": 0 },
        { "matrix": [1, 0.5, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1], "mesh": 0 },
        { "translation": [0, 5, 0], "mesh": 0 },
    ]);
    gltf.json["scenes"] = json!([{ "nodes": [3] }, { "nodes": [0, 2] }]);
    gltf.json["scene"] = 1.into();
    let asset = load(gltf.text()).unwrap();
    assert_near(height(&*asset.ground, [499_999.13, 9.0, -2.9]), 2.0, 1e-9);
    assert_eq!(height(&*asset.ground, [499_999.12, 9.0, -2.9]), NO_FLOOR);
    assert_near(height(&*asset.ground, [0.5, 9.0, 0.5]), 1.25, 1e-9);
}

#[test]
fn indices_strips_and_fans_give_the_same_floor() {
    let corners = [0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0];
    let with = |mode: u32, indices: &[u8]| {
        let mut gltf = Gltf::new(json!([{ "mesh": 0 }]));
        gltf.floats(&corners, 3);
        let view = gltf.view(indices);
        let count = indices.len();
        let accessor =
            json!({ "bufferView": view, "componentType": 5121, "count": count, "type": "SCALAR" });
        gltf.push("accessors", accessor);
        let primitive = json!({ "attributes": { "POSITION": 0 }, "indices": 1, "mode": mode });
        gltf.json["meshes"] = json!([{ "primitives": [primitive] }]);
        load(gltf.text())
    };
    for asset in [with(4, &[0, 1, 2, 0, 2, 3]), with(5, &[0, 1, 3, 2]), with(6, &[0, 1, 2, 3])] {
        let ground = asset.unwrap().ground;
        for [x, z] in [[0.1, 0.5], [0.9, 0.5], [0.5, 0.1], [0.5, 0.9]] {
            assert_eq!(height(&*ground, [x, 2.0, z]), 1.0);
        }
    }
    assert_fails(with(1, &[0, 1, 2, 3]), &["no triangles"]);
    assert_fails(with(4, &[0, 1, 4]), &["meshes[0]", "no vertex 4"]);
}

#[test]
fn a_mesh_may_be_in_another_unit_and_have_another_axis_up() {
    let z_up = model(&quad(DVec3::Z * 50.0, DVec3::X * 100.0, DVec3::Y * 200.0)).text();
    assert_fails(load(&z_up), &["level enough", "--ground-up"]);
    let asset = load_with(&z_up, |options| {
        options.up = "z".parse().ok();
        options.unit = "cm".parse().ok();
    });
    assert_eq!(height(&*asset.unwrap().ground, [0.9, 1.0, -1.9]), 0.5);
}

#[test]
fn a_mesh_that_cannot_be_read_whole_is_refused() {
    let changed = |change: fn(&mut serde_json::Value)| {
        let mut gltf = model(&stairs());
        change(&mut gltf.json);
        load(gltf.text())
    };
    let draco = changed(|it| it["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert_fails(draco, &["without compression"]);
    let instanced =
        changed(|it| it["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": {} }));
    assert_fails(instanced, &["instances"]);
    assert_fails(changed(|it| it["nodes"][0]["children"] = json!([0])), &["no triangles"]);
    assert_fails(changed(|it| it["accessors"][0]["count"] = u64::MAX.into()), &["too short"]);
    assert_fails(load_with(model(&stairs()).text(), |it| it.spacing = Some(1.0)), &[".npy"]);

    let mut repeated = model(&vec![stairs(); 200].concat());
    repeated.json["nodes"] = vec![json!({ "mesh": 0 }); 3000].into();
    assert_fails(load(repeated.text()), &["limit of 16777216 triangles"]);
}

#[test]
fn a_grid_s_y_runs_north_like_a_table_s() {
    let centred = ESRI.replace("xllcorner 9\nyllcorner 19", "XLLCENTER 10,0\r\nYLLCENTER 20,0");
    let from_numpy = load_with(array("2, 3", &[1.0, 2.0, 3.0, 5.0, 6.0, f64::NAN]), |options| {
        options.spacing = Some(2.0);
        options.origin = Some([10.0, 20.0]);
    });
    let with_gdal_s_holes = ESRI.replace("-1", "-3.4028234663852885981e+38");
    for asset in [load(ESRI), load(centred), load(with_gdal_s_holes), from_numpy] {
        let asset = asset.unwrap();
        let at = |x: f64, y: f64| height(&*asset.ground, [x, 0.0, -y]);
        assert_eq!([at(10.0, 20.0), at(11.0, 20.0), at(10.0, 22.0)], [1.0, 1.5, 5.0]);
        assert!(!at(13.0, 21.0).is_finite() && !at(9.9, 21.0).is_finite());
        assert_eq!(asset.bounds, [[10.0, 1.0, -22.0], [14.0, 6.0, -20.0]]);
    }
    let in_cm = load_with(ESRI, |options| options.unit = "cm".parse().ok()).unwrap();
    assert_near(height(&*in_cm.ground, [0.11, 0.0, -0.21]), 0.035, 1e-7);
}

#[test]
fn a_faulty_grid_is_refused_with_the_reason() {
    for (from, to, words) in [
        ("1 2 3", "1 2", "has 5 heights"),
        ("1 2 3", "1 x 3", ":8: expected a number, found \"x\""),
        ("nrows 2", "nrows 1e18", "has 6 heights"),
        ("nrows 2", "nrows 2.5", "not a count"),
        ("cellsize 2\n", "", "no cellsize"),
        ("cellsize 2", "cellsize 0", "spacing of 0"),
        ("cellsize 2", "dx 2\ndy 3", "2 by 3"),
        ("xllcorner 9", "xllcorner nan", "not finite"),
        ("5 6 -1\n1 2 3", "-1 -1 -1 -1 -1 -1", "all of its heights are missing"),
        ("ncols", "id,time", "expected a ground"),
    ] {
        assert_fails(load(ESRI.replace(from, to)), &[words]);
    }
    assert_fails(load_with(ESRI, |it| it.up = "z".parse().ok()), &["is for meshes"]);
    assert_fails(load(array("2, 2", &[0.0; 4])), &["--ground-spacing"]);
    let spaced = |bytes| load_with(bytes, |options| options.spacing = Some(1.0));
    assert_fails(spaced(array("4,", &[0.0; 4])), &["[rows, columns]", "[[4]]"]);
    assert_fails(spaced(array("3, 0", &[])), &["0 heights"]);
}
