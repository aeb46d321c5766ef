//! `run --ground`.

use afterswing::Recording;

use super::*;
use crate::support::desk::Desk;
use crate::support::*;

/// The stderr of a run along a table that goes from (1, 1) to (3, 1) at height 0.
fn following(triangles: &[Triangle], flags: &str) -> String {
    let desk = Desk::new();
    desk.write("table.csv", "id,time,x,y\n1,0,1,1\n1,1,2,1\n1,2,3,1\n");
    desk.write("hall.gltf", model(triangles).text());
    desk.exits(0, &format!("run --trajectories table.csv --ground hall.gltf --steps 1 {flags}")).1
}

#[test]
fn a_walker_starts_on_the_nearest_floor_and_follows_it() {
    let desk = Desk::new();
    let ramp = quad(DVec3::new(-5.0, 1.5, -5.0), DVec3::new(0.0, 2.0, 20.0), DVec3::X * 10.0);
    desk.write("ramp.gltf", model(&[ramp, square([-5.0, 9.0, -5.0], 20.0)].concat()).text());
    desk.write("ramp.npy", array("2, 2", &[3.5, 3.5, 1.5, 1.5]));
    for ground in ["ramp.gltf", "ramp.npy --ground-spacing 20 --ground-origin -5,-15"] {
        let flags = "--characters 1 --seconds 2 --out out --set movement.max_step_height=0.3";
        let (_, said) = desk.exits(0, &format!("run walk.bvh {flags} --ground {ground}"));
        assert!(!said.contains("warning"), "{said}");
        let recording = Recording::open(desk.path("out")).unwrap();
        let places = Vec::from_iter(recording.frames().map(|frame| frame.roots()[0].position));
        for [_, y, z] in &places {
            assert_near(*y, 2.0 + 0.1 * z, 1e-6);
        }
        assert!(places[119][2] > 1.0);
    }
}

#[test]
fn a_ground_that_is_not_under_the_table_gets_a_warning() {
    let fitting = following(&square([0.0, 0.0, -4.0], 4.0), "");
    assert!(fitting.contains("x 0 to 4, y 0 to 4, height 0 to 0 m"), "{fitting}");
    assert!(!fitting.contains("warning"), "{fitting}");
    let in_mm = square([0.0, 0.0, -4000.0], 4000.0);
    assert!(!following(&in_mm, "--ground-unit mm").contains("warning"));
    // A table with no heights takes those of any floor.
    assert!(!following(&square([0.0, -3.0, -4.0], 4.0), "").contains("warning"));
    for (triangles, words) in [
        (in_mm, "4000 m across"),
        (square([0.0; 3], 4.0), "with y mirrored"),
        (square([0.0, 0.0, -2.5], 2.5), "33% of the table's points"),
        (square([9.0, 0.0, -4.0], 4.0), "100% of the table's points"),
    ] {
        let said = following(&triangles, "");
        assert!(said.contains("warning: hall.gltf") && said.contains(words), "{said}");
    }
}

#[test]
fn the_command_says_who_falls_and_what_it_cannot_do() {
    let desk = Desk::new();
    desk.write("small.gltf", model(&square([-1.0, 0.0, -1.0], 4.0)).text());
    let line = "run walk.bvh --characters 3 --steps 1 --ground small.gltf";
    let (_, said) = desk.exits(0, &format!("{line} --set movement.correction_distance=1"));
    assert!(said.contains("no floor is under 1 of 3 characters"), "{said}");
    assert!(said.contains("does not use movement.correction_distance"), "{said}");
    desk.fails(1, &format!("{line} --feed small.gltf"), &["would replace the input"]);
    desk.fails(1, "run --ground walk.bvh", &["walk.bvh", "expected a ground"]);
    desk.fails(1, "run --scene busy --ground small.gltf", &["busy scene"]);
    desk.fails(2, "run --ground-unit cm", &["--ground <FILE>"]);
}
