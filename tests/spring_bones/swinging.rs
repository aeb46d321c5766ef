//! How near the hair swings to the specification's update at 60 Hz. `--nocapture` prints the figures.

use std::f64::consts::TAU;

use afterswing::Root;
use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use super::specification::{Collider, Node, Properties, SpringJoint, world_matrix};
use super::*;
use crate::support::*;

/// The body stands for this many seconds, in which gravity comes on, and then moves for so many more.
const STANDING: f64 = 3.0;
const MOVING: f64 = 4.0;
/// Stiffness, drag and gravity: both versions' defaults, and then soft, stiff, limp and heavy hair.
const MATERIALS: [[f64; 3]; 7] = [
    [1.0, 0.5, 0.0],
    [1.0, 0.4, 0.0],
    [0.4, 0.2, 0.1],
    [4.0, 0.1, 0.0],
    [0.75, 0.05, 0.0],
    [0.0, 0.4, 0.5],
    [2.0, 1.0, 1.0],
];

/// The body's place and heading in degrees, and the head's rotation: a walk that sways and nods.
fn motion(time: f64) -> (DVec3, f64, DQuat) {
    let time = (time - STANDING).max(0.0);
    let sway = |hertz: f64| 1.0 - (TAU * hertz * time).cos();
    let place = DVec3::new(0.03 * sway(0.9), 0.02 * sway(1.8), 0.6 * sway(0.25));
    let head = DQuat::from_rotation_y(0.3 * sway(0.7)) * DQuat::from_rotation_x(0.1 * sway(1.3));
    (place, 30.0 * sway(0.3), head)
}

fn properties([stiffness, drag_force, gravity]: [f64; 3]) -> Properties {
    Properties { stiffness, gravity: DVec3::NEG_Y * gravity, drag_force, hit_radius: 0.02 }
}

fn values(properties: Properties) -> Value {
    json!({
        "stiffness": properties.stiffness,
        "dragForce": properties.drag_force,
        "gravityPower": properties.gravity.length(),
        "gravityDir": properties.gravity.normalize_or(DVec3::NEG_Y).to_array(),
        "hitRadius": properties.hit_radius,
    })
}

/// A file's springs, and the same as the specification sees them.
struct Case {
    extensions: Value,
    /// Each swinging node, the position of its tail in its space, and its properties.
    joints: Vec<(usize, DVec3, Properties)>,
    center: Option<usize>,
    colliders: Vec<Collider>,
}

fn nodes() -> Vec<Node> {
    let listed = avatar(Value::Null).json["nodes"].as_array().unwrap().clone();
    let vector = |value: &Value| serde_json::from_value(value.clone()).ok();
    let is_parent = |node: &Value, child: usize| {
        node["children"].as_array().is_some_and(|it| it.contains(&child.into()))
    };
    let node = |(index, node): (usize, &Value)| Node {
        parent: listed.iter().position(|it| is_parent(it, index)),
        translation: vector(&node["translation"]).unwrap_or(DVec3::ZERO),
        rotation: serde_json::from_value(node["rotation"].clone()).unwrap_or(DQuat::IDENTITY),
        scale: vector(&node["scale"]).unwrap_or(DVec3::ONE),
    };
    listed.iter().enumerate().map(node).collect()
}

impl Case {
    /// One spring of version 1 on `chain`, whose nodes take the `materials` in turn.
    fn new(
        chain: &[usize],
        materials: &[Properties],
        center: Option<usize>,
        colliders: &[Collider],
    ) -> Self {
        let nodes = nodes();
        let mut spring = json!({ "joints": [], "center": center, "colliderGroups": [0] });
        let mut joints = Vec::new();
        for (index, (&node, &material)) in chain.iter().zip(materials.iter().cycle()).enumerate() {
            let mut joint = values(material);
            joint["node"] = node.into();
            spring["joints"].as_array_mut().unwrap().push(joint);
            if let Some(&tail) = chain.get(index + 1) {
                let relative =
                    world_matrix(&nodes, Some(node)).inverse() * world_matrix(&nodes, Some(tail));
                joints.push((node, relative.translation, material));
            }
        }
        let listed = colliders.iter().map(|it| {
            let size = json!({ "offset": it.offset, "tail": it.tail, "radius": it.radius });
            let kind = if it.tail == it.offset { "sphere" } else { "capsule" };
            json!({ "node": it.node, "shape": { kind: size } })
        });
        let extensions = version_1(json!([spring]), listed.collect());
        Self { extensions, joints, center, colliders: colliders.to_vec() }
    }

    /// The end of the last swinging bone in model space, at every thirtieth of a second of the motion.
    fn specified(&self) -> Vec<DVec3> {
        let mut nodes = nodes();
        let new =
            |&(node, tail, it): &(_, _, _)| SpringJoint::new(&nodes, node, tail, it, self.center);
        let mut joints = Vec::from_iter(self.joints.iter().map(new));
        let &(last, tail, _) = self.joints.last().unwrap();
        let mut tips = Vec::new();
        for step in 1..=((STANDING + MOVING) * 60.0) as usize {
            let (place, heading, head) = motion(step as f64 / 60.0);
            nodes[0].translation = place;
            nodes[0].rotation = DQuat::from_rotation_y(heading.to_radians());
            nodes[HEAD].rotation = head;
            for joint in &mut joints {
                joint.update(&mut nodes, &self.colliders, 1.0 / 60.0);
            }
            let in_model =
                world_matrix(&nodes, Some(0)).inverse() * world_matrix(&nodes, Some(last));
            tips.push(in_model.transform_point3(tail));
        }
        tips.into_iter().skip(STANDING as usize * 60 + 1).step_by(2).collect()
    }

    /// The same from a crowd that steps at `rate`, with the file's springs or with none.
    fn simulated(&self, rate: usize, has_springs: bool) -> Vec<DVec3> {
        let (asset, mut config) = read(self.extensions.clone());
        assert_eq!(asset.warnings, [""; 0]);
        config.simulation.fixed_rate_hz = rate as f64;
        config.spring.retain(|_| has_springs);
        let &(last, tail, _) = self.joints.last().unwrap();
        let name = avatar(Value::Null).json["nodes"][last]["name"].clone();
        let last = asset.skeleton.find(name.as_str().unwrap()).unwrap();
        let mut puppet = Puppet::new(&asset.skeleton, &config);
        let mut tips = Vec::new();
        for step in 1..=(STANDING + MOVING) as usize * rate {
            let (place, heading, head) = motion(step as f64 / rate as f64);
            puppet.root = Root::new(place.into(), heading);
            puppet.local[HEAD].rotation = head.as_quat().into();
            puppet.step();
            let joint = puppet.pose()[last];
            let rotation = glam::Quat::from_array(joint.rotation).as_dquat();
            tips.push(position(&joint).as_dvec3() + rotation * tail);
        }
        let every = rate / 30;
        tips.into_iter().skip(STANDING as usize * rate + every - 1).step_by(every).collect()
    }

    /// Checks the RMS distance from the specification's tip, as a share of that tip's own RMS swing.
    #[track_caller]
    fn assert_within(&self, share: f64, rate: usize, label: &str) {
        let specified = self.specified();
        let apart = |tips: Vec<DVec3>| {
            let squares = tips.iter().zip(&specified).map(|(a, &b)| a.distance_squared(b));
            (squares.sum::<f64>() / tips.len() as f64).sqrt()
        };
        let swing = apart(self.simulated(rate, false));
        let error = apart(self.simulated(rate, true));
        println!(
            "{label} at {rate} Hz: {:.3} mm of {:.0} mm, {:.2}%",
            error * 1e3,
            swing * 1e3,
            100.0 * error / swing
        );
        assert!(
            swing > 0.005 && error < share * swing,
            "{label} at {rate} Hz: {error} m of {swing}"
        );
    }
}

#[test]
fn at_60_hz_it_is_the_specified_swing_and_at_other_rates_near_it() {
    for material in MATERIALS {
        let case = Case::new(&HAIR, &[properties(material)], None, &[]);
        // Hair with almost no drag rings on, so a small change of frequency adds up.
        let rings = material[1] < 0.1;
        let [at_120, at_30] = if rings { [0.06, 0.23] } else { [0.02, 0.04] };
        for (rate, share) in [(60, 0.0002), (120, at_120), (30, at_30)] {
            case.assert_within(share, rate, &format!("{material:?}"));
        }
    }
}

#[test]
fn values_by_joint_skipped_nodes_and_centres_swing_as_specified() {
    let mixed = [MATERIALS[6], MATERIALS[2], MATERIALS[0], MATERIALS[5]].map(properties);
    let blown = Properties { gravity: DVec3::new(0.3, -0.1, 0.2), ..properties(MATERIALS[1]) };
    for (label, case) in [
        ("values by joint", Case::new(&HAIR, &mixed, None, &[])),
        ("sideways gravity", Case::new(&HAIR, &[blown], None, &[])),
        ("skipped nodes", Case::new(&[3, 5, 7], &mixed, None, &[])),
        ("ending at a joint", Case::new(&HAIR[..3], &mixed, None, &[])),
        ("centre at the root", Case::new(&HAIR, &mixed, Some(0), &[])),
        ("centre at the hips", Case::new(&HAIR, &mixed, Some(HIPS), &[])),
        ("centre at the head", Case::new(&HAIR, &[blown], Some(HEAD), &[])),
    ] {
        case.assert_within(0.0002, 60, label);
    }
}

#[test]
fn against_colliders_it_is_near_the_specified_swing() {
    let back = DVec3::new(0.0, 0.35, -0.02);
    let sphere = Collider { node: HIPS, offset: back, tail: back, radius: 0.13 };
    let capsule = Collider { offset: back - DVec3::X * 0.2, tail: back + DVec3::X * 0.2, ..sphere };
    // Hair that is rooted in a collider cannot get out of it, and must not thrash about in trying.
    let root = DVec3::new(0.0, 0.05, -0.1);
    let around = Collider {
        node: HEAD,
        offset: root,
        tail: root + DVec3::new(0.02, -0.1, 0.0),
        radius: 0.1,
    };
    for (label, collider) in
        [("sphere", sphere), ("capsule", capsule), ("capsule around it", around)]
    {
        for material in &MATERIALS[..3] {
            let case = Case::new(&HAIR, &[properties(*material)], None, &[collider]);
            case.assert_within(0.06, 60, &format!("{material:?} on a {label}"));
            let free = Case::new(&HAIR, &[properties(*material)], None, &[]).specified();
            assert!(case.specified().iter().zip(free).any(|(a, b)| a.distance(b) > 0.05));
        }
    }
}

#[test]
fn a_branch_of_version_0_hangs_from_its_chain_and_ends_7_cm_beyond_its_leaf() {
    let material = properties(MATERIALS[2]);
    let mut case = Case::new(&HAIR, &[material], None, &[]);
    case.joints.push((RIBBON, DVec3::new(0.6, 0.0, -0.8) * 0.07, material));
    case.extensions = json!({ "VRM": { "secondaryAnimation": { "boneGroups": [{
        "bones": [HAIR[0]], "stiffiness": 0.4, "dragForce": 0.2, "gravityPower": 0.1, "center": -1,
    }]}}});
    case.assert_within(0.0002, 60, "a branch");
}
