//! One file for each promise. They share a program, because building one each would take minutes.

mod reference;
mod support;

mod action_boundaries;
mod actor_signals;
mod bake;
mod baked_clips;
mod bulk_calls;
mod bvh;
mod character_state;
mod clips;
mod clock;
mod command_line;
mod damaged_input;
mod discontinuities;
mod evaluation;
mod export;
mod feed;
mod follow_through;
mod gltf;
mod ground;
mod ground_meshes;
mod guessed_parts;
mod imports;
mod interchange;
mod interruptions;
mod live_control;
mod matches_scalar_model;
mod modules;
mod montages;
mod notifies;
mod pendulums;
mod phases;
mod public_api;
mod reading;
mod recording;
mod regions;
mod replication;
mod responses;
mod retargeting;
mod root_motion;
mod same_bits;
mod sampling;
mod settings;
mod snapshots;
mod sources;
mod spring_bones;
mod springs;
mod strokes;
mod trajectories;
mod version_1;
mod walking;
mod warp;

#[test]
fn every_test_file_is_built() {
    let listed = [include_str!("main.rs"), include_str!("../Cargo.toml")].concat();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().display();
        if path.extension().is_some_and(|it| it == "rs") || path.join("mod.rs").exists() {
            assert!(
                [format!("mod {name};"), format!("name = \"{name}\"")]
                    .iter()
                    .any(|it| listed.contains(it)),
                "{name}"
            );
        }
    }
}
