//! A mesh or a grid of heights is a ground, from code, from a file and on the command line.

mod command;
mod files;
mod queries;

use afterswing::Ground;
use glam::DVec3;
use serde_json::json;

use crate::support::gltf::Gltf;

type Triangle = [[f64; 3]; 3];

const NO_FLOOR: f64 = f64::NEG_INFINITY;

/// The parallelogram at `corner`, wound toward `first × second`.
fn quad(corner: DVec3, first: DVec3, second: DVec3) -> Vec<Triangle> {
    let [a, b, c, d] = [corner, corner + first, corner + first + second, corner + second];
    vec![[a, b, c].map(Into::into), [a, c, d].map(Into::into)]
}

/// A level square that is wound upward, with its least X and Z at `corner`.
fn square(corner: [f64; 3], side: f64) -> Vec<Triangle> {
    quad(corner.into(), DVec3::Z * side, DVec3::X * side)
}

/// Ten treads and their risers, 2 m wide, that climb 17 cm for each 30 cm along +X from the origin.
fn stairs() -> Vec<Triangle> {
    let mut triangles = Vec::new();
    for step in 0..10 {
        let nose = DVec3::new(0.3 * f64::from(step), 0.17 * f64::from(step + 1), 0.0);
        triangles.extend(quad(nose, DVec3::Z * 2.0, DVec3::X * 0.3));
        triangles.extend(quad(nose, DVec3::Z * 2.0, DVec3::Y * -0.17));
    }
    triangles
}

/// A document whose one node shows `triangles`.
fn model(triangles: &[Triangle]) -> Gltf {
    let mut gltf = Gltf::new(json!([{ "mesh": 0 }]));
    let numbers = triangles.as_flattened().as_flattened().iter().map(|&it| it as f32);
    let positions = gltf.floats(&Vec::from_iter(numbers), 3);
    gltf.json["meshes"] = json!([{ "primitives": [{ "attributes": { "POSITION": positions } }] }]);
    gltf
}

/// A `.npy` file of float64.
fn array(shape: &str, values: &[f64]) -> Vec<u8> {
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape}), }}");
    [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{header:117}\n").as_bytes(),
        bytemuck::cast_slice(values),
    ]
    .concat()
}

/// The height and the normal under a point. Both of a ground's calls must agree on the height.
fn surface(ground: &dyn Ground, point: [f64; 3]) -> (f64, DVec3) {
    let mut alone = [NO_FLOOR];
    let mut heights = [NO_FLOOR];
    let mut normals = [[0.0; 3]];
    ground.heights(&[point], &mut alone);
    ground.surfaces(&[point], &mut heights, &mut normals);
    assert_eq!(alone[0].to_bits(), heights[0].to_bits());
    (heights[0], normals[0].into())
}

fn height(ground: &dyn Ground, point: [f64; 3]) -> f64 {
    surface(ground, point).0
}
