//! A simple body for a recording's bones, for a crowd that has no model.

use glam::DVec3;
use serde_json::json;

use super::Build;
use super::capsules::Capsules;
use super::figure::{Driven, Figure, Node, Skin};
use crate::formats::gltf::builder::Builder;
use crate::formats::keyed::{Space, Trs};
use crate::math::DTransform;
use crate::rig::anatomy::{Anatomy, Side};
use crate::rig::survey;
use crate::{Joint, Result, Skeleton, Transform};

/// Radii, as shares of the longest path through the body.
const THINNEST: f64 = 0.003;
const LIMB: f64 = 0.028;
const TRUNK: f64 = 0.052;
const HEAD: f64 = 0.046;
/// A limb's radius as a share of the length that is left to its tip.
const TAPER: f64 = 0.09;
/// The name and linear colour of the body's material, and of that for what chains and springs move.
pub(super) const MATERIALS: [(&str, [f64; 4]); 2] =
    [("body", [0.35, 0.42, 0.52, 1.0]), ("secondary", [0.9, 0.3, 0.04, 1.0])];

/// The figure, and the document that holds its mesh. `anchors` name the first joints of chains.
pub(super) fn figure(build: Build, anchors: &[&str]) -> Result<(Figure, Builder)> {
    let skeleton = skeleton(build)?;
    let mut shared = Builder::empty();
    let mut primitives = Vec::new();
    for (capsules, (name, colour)) in capsules(&skeleton, anchors, build.pose).iter().zip(MATERIALS)
    {
        if let Some(mut primitive) = capsules.write(&mut shared) {
            let surface =
                json!({ "baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": 0.7 });
            let material = json!({ "name": name, "pbrMetallicRoughness": surface });
            primitive["material"] = shared.push("materials", material).into();
            primitives.push(primitive);
        }
    }
    let mesh = shared.push("meshes", json!({ "name": "body", "primitives": primitives }));
    let inverse_binds = Some(shared.inverse_binds(&skeleton));

    let named = |name: &str| {
        let mut node = Node::default();
        node.fields.insert("name".to_owned(), name.into());
        node
    };
    let mut nodes = vec![Node::default()];
    let mut driven = Vec::new();
    for (index, joint) in skeleton.joints().iter().enumerate() {
        let node = nodes.len();
        nodes.push(named(&joint.name));
        nodes[joint.parent.map_or(0, |parent| parent + 1)].children.push(node);
        let DTransform { position, rotation, .. } = joint.rest.widen();
        let rest = Trs { translation: position, rotation, scale: DVec3::ONE };
        let between = DTransform::IDENTITY;
        driven.push(Driven { node, joint: index, above: joint.parent, between, rest });
    }
    let skins = vec![Skin { joints: Vec::from_iter(1..nodes.len()), inverse_binds }];
    let mut body = Node { skin: Some(0), ..named("body") };
    body.fields.insert("mesh".to_owned(), mesh.into());
    nodes.push(body);
    Ok((Figure { nodes, skins, driven, space: Space::ENGINE }, shared))
}

/// The skeleton that the body is built on. It has the rest pose's rotations, if the recording holds
/// them, and the bones of `pose`, because a clip may have other lengths than its rest pose.
pub(super) fn skeleton(Build { names, parents, rest, pose }: Build) -> Result<Skeleton> {
    let rest = rest.unwrap_or(pose);
    let mut joints = Vec::new();
    for (index, (name, &parent)) in names.iter().zip(parents).enumerate() {
        let parent = usize::try_from(parent).ok();
        let local = |pose: &[Transform]| match parent {
            Some(parent) => pose[parent].widen().inverse() * pose[index].widen(),
            None => pose[index].widen(),
        };
        let posed = Transform::narrow(DTransform { rotation: local(rest).rotation, ..local(pose) });
        // A joint of no size has no inverse to bind to.
        let is_usable = posed.fault().is_none() && posed.scale != 0.0;
        joints.push(Joint::new(name, parent, if is_usable { posed } else { Transform::IDENTITY }));
    }
    Skeleton::new(joints)
}

/// The capsules of each of [`MATERIALS`].
pub(super) fn capsules(skeleton: &Skeleton, anchors: &[&str], pose: &[Transform]) -> [Capsules; 2] {
    let at = skeleton.rest_positions();
    let parents = Vec::from_iter(skeleton.joints().iter().map(|joint| joint.parent));
    let parents =
        survey::bones(&parents, &Vec::from_iter(pose.iter().map(|it| it.position.into())));
    let length = |joint: usize| parents[joint].map(|parent| at[joint].distance(at[parent]));
    let span = skeleton.longest_path(|joint, _| length(joint));
    if span <= 0.0 {
        return balls(&at);
    }

    let mut to_tip = vec![0f64; at.len()];
    for joint in (0..at.len()).rev() {
        if let (Some(parent), Some(length)) = (parents[joint], length(joint)) {
            to_tip[parent] = to_tip[parent].max(to_tip[joint] + length);
        }
    }
    let anatomy = Anatomy::of(skeleton);
    let trunk = trunk(skeleton, &anatomy);
    let is_secondary = moved_by_chains(skeleton, anchors);
    let limb_radius = |to_tip: f64| (THINNEST * span + TAPER * to_tip).min(LIMB * span);
    let mut parts = <[Capsules; 2]>::default();
    for joint in 0..at.len() {
        let (Some(parent), Some(length)) = (parents[joint], length(joint)) else { continue };
        let [upper, lower] = if trunk.contains(&joint) && trunk.contains(&parent) {
            [TRUNK * span; 2]
        } else {
            [to_tip[joint] + length, to_tip[joint]].map(limb_radius)
        };
        if length > 0.0 {
            let part = &mut parts[usize::from(is_secondary[parent])];
            // Two colours on one surface would flicker where they meet.
            let upper = if is_secondary[parent] { 0.95 * upper } else { upper };
            part.add(parent, [(at[parent], upper), (at[joint], lower)]);
        }
    }
    if let Some(head) = anatomy.head() {
        let tip = (0..at.len()).filter(|&it| parents[it] == Some(head)).map(|it| at[it] - at[head]);
        let neck = parents[head].map_or(DVec3::Y, |parent| at[head] - at[parent]);
        let way = tip.sum::<DVec3>().normalize_or(neck.normalize_or(DVec3::Y)) * HEAD * span;
        parts[0].add(head, [0.5, 0.9].map(|share| (at[head] + way * share, HEAD * span)));
    }
    parts
}

/// A ball at each joint, for a skeleton with no bones.
fn balls(positions: &[DVec3]) -> [Capsules; 2] {
    const RADIUS: f64 = 0.05;
    let mut parts = <[Capsules; 2]>::default();
    for (joint, &position) in positions.iter().enumerate() {
        parts[0].add(joint, [(position, RADIUS); 2]);
    }
    parts
}

/// The joints from the pelvis to where the arms or forelegs part, if the names tell.
fn trunk(skeleton: &Skeleton, anatomy: &Anatomy) -> Vec<usize> {
    let find = || {
        let shoulder = |side| Some(anatomy.arm(side).or_else(|| anatomy.foreleg(side))?.top);
        let chest = skeleton.common_ancestor(&[shoulder(Side::Left)?, shoulder(Side::Right)?])?;
        let [left, right] = anatomy.hips()?;
        skeleton.chain(skeleton.common_ancestor(&[left, right, chest])?, chest)
    };
    find().unwrap_or_default()
}

/// For each joint, whether it is a chain's anchor or hangs from one.
fn moved_by_chains(skeleton: &Skeleton, anchors: &[&str]) -> Vec<bool> {
    let mut is_moved = Vec::<bool>::new();
    for joint in skeleton.joints() {
        let is_anchor = anchors.contains(&joint.name.as_str());
        is_moved.push(is_anchor || joint.parent.is_some_and(|parent| is_moved[parent]));
    }
    is_moved
}
