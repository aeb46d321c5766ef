//! Small files that claim a lot.

use serde_json::json;

const WALK: &str = include_str!("../../fixtures/walk.bvh");
const ARM: &str = include_str!("../../fixtures/arm.fbx");
const DEPTH: usize = 100_000;

fn gltf(children: impl Fn(usize) -> Option<usize>, nodes: usize) -> String {
    let nodes = (0..nodes).map(|node| json!({ "children": Vec::from_iter(children(node)) }));
    json!({ "asset": { "version": "2.0" }, "nodes": Vec::from_iter(nodes) }).to_string()
}

fn fbx(links: impl Iterator<Item = (usize, usize)>, nodes: usize) -> String {
    let models: String =
        (1..=nodes).map(|id| format!("Model: {id}, \"Model::n\", \"Null\" {{\n}}\n")).collect();
    let links: String =
        links.map(|(child, parent)| format!("C: \"OO\",{child},{parent}\n")).collect();
    format!(
        "{}Objects: {{\n{models}}}\nConnections: {{\n{links}}}\n",
        &ARM[..ARM.find("Objects").unwrap()]
    )
}

/// Each file's name and text, and what its error says if it is refused.
pub fn files() -> [(&'static str, String, Option<&'static str>); 9] {
    [
        ("two billion frames.bvh", WALK.replace("Frames: 32", "Frames: 2000000000"), None),
        (
            "two billion frames.fbx",
            ARM.replace("\"\",46186158000\n", "\"\",3079077200000000000\n"),
            Some("too long"),
        ),
        (
            "deep.bvh",
            format!("HIERARCHY\nROOT a {{\n{}", "JOINT a {\n".repeat(DEPTH)),
            Some("limit of 4096"),
        ),
        (
            "deep.gltf",
            gltf(|node| (node + 1 < DEPTH).then_some(node + 1), DEPTH),
            Some("limit of 4096"),
        ),
        ("deep.fbx", fbx((1..=DEPTH).map(|id| (id, id - 1)), DEPTH), Some("limit")),
        (
            "wide and long.bvh",
            format!("HIERARCHY\nROOT a {{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n{}}}\nMOTION\nFrames: 1\nFrame Time: 0.1\n{}", "End Site { OFFSET 0 1 0 }\n".repeat(4000), "0\n".repeat(10_000)),
            Some("far too many"),
        ),
        (
            "empty animations.gltf",
            json!({ "asset": { "version": "2.0" }, "nodes": vec![json!({}); 4096], "animations": vec![json!({}); 10_000] }).to_string(),
            Some("too long"),
        ),
        ("cycle.gltf", gltf(|node| Some((node + 1) % 3), 3), Some("cycle")),
        ("cycle.fbx", fbx([(1, 2), (2, 1)].into_iter(), 2), Some("Cyclic")),
    ]
}
