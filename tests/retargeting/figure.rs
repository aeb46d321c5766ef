//! Generates one body in many rigs, so that the right result on each is known.

use afterswing::{Asset, Clip, Transform};
use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::frames;
use crate::support::gltf::Gltf;
use crate::support::{degrees_between, position};

pub const FPS: f64 = 30.0;

/// A joint at rest, in world space.
#[derive(Clone)]
pub struct Part {
    /// What the joint is, whatever a rig calls it.
    pub role: String,
    pub name: String,
    pub parent: Option<usize>,
    pub position: Vec3,
    /// Its turn from the first pose, and its axes in that pose.
    pub turn: Quat,
    pub axes: Quat,
}

#[derive(Clone, Default)]
pub struct Figure(pub Vec<Part>);

impl Figure {
    /// A human in a T-pose that faces +Z, with VRM's names.
    pub fn human() -> Self {
        Self::with_build(0.42, 0.42, 0.13, 2)
    }

    /// The lengths are in metres, and `spine` counts the joints between the hips and the neck.
    pub fn with_build(thigh: f32, shin: f32, foot: f32, spine: usize) -> Self {
        let mut figure = Self::default();
        figure.add("hips", "", [0.0, thigh + shin + 0.12, 0.0]);
        let mut below = "hips".to_owned();
        for index in 1..=spine {
            let role = if index == spine { "chest".to_owned() } else { format!("spine{index}") };
            figure.add(&role, &below, [0.0, 0.3 / spine as f32, 0.0]);
            below = role;
        }
        figure.add("neck", "chest", [0.0, 0.2, 0.0]);
        figure.add("head", "neck", [0.0, 0.12, 0.0]);
        let arm = [("Shoulder", [0.04, 0.15, 0.0]), ("UpperArm", [0.14, 0.0, 0.0])];
        let forearm = [("LowerArm", [0.28, 0.0, 0.0]), ("Hand", [0.26, 0.0, 0.0])];
        let leg = [("UpperLeg", [0.09, -0.04, 0.0]), ("LowerLeg", [0.0, -thigh, 0.0])];
        let foot = [("Foot", [0.0, -shin, 0.0]), ("Toes", [0.0, -0.06, foot])];
        for (top, limb) in [("chest", [arm, forearm]), ("hips", [leg, foot])] {
            for (side, sign) in [("left", 1.0), ("right", -1.0)] {
                let mut above = top.to_owned();
                for (part, [x, y, z]) in limb.concat() {
                    figure.add(&format!("{side}{part}"), &above, [x * sign, y, z]);
                    above = format!("{side}{part}");
                }
            }
        }
        figure
    }

    /// Adds a joint. An empty `parent` is none.
    pub fn add(&mut self, role: &str, parent: &str, offset: [f32; 3]) {
        let parent = (!parent.is_empty()).then(|| self.find(parent));
        self.0.push(Part {
            role: role.to_owned(),
            name: role.to_owned(),
            parent,
            position: parent.map_or(Vec3::ZERO, |it| self.0[it].position) + Vec3::from(offset),
            turn: Quat::IDENTITY,
            axes: Quat::IDENTITY,
        });
    }

    pub fn find(&self, role: &str) -> usize {
        self.0.iter().position(|part| part.role == role).expect(role)
    }

    /// The index that a role has in an asset of this figure.
    pub fn joint(&self, asset: &Asset, role: &str) -> usize {
        asset.skeleton.find(&self.0[self.find(role)].name).unwrap()
    }

    /// Names each joint from its index and its role.
    pub fn named(mut self, name: impl Fn(usize, &str) -> String) -> Self {
        for (index, part) in self.0.iter_mut().enumerate() {
            part.name = name(index, &part.role);
        }
        self
    }

    /// With other axes on every joint.
    pub fn with_odd_axes(mut self) -> Self {
        for (index, part) in self.0.iter_mut().enumerate() {
            let axis = Vec3::new(1.0, (index % 3) as f32 - 1.0, (index % 5) as f32 - 2.0);
            part.axes = Quat::from_axis_angle(axis.normalize(), 0.7 + index as f32);
        }
        self
    }

    /// With a joint and all below it turned about a world axis.
    pub fn turned(mut self, role: &str, axis: Vec3, degrees: f32) -> Self {
        let top = self.find(role);
        let pivot = self.0[top].position;
        let turn = Quat::from_axis_angle(axis, degrees.to_radians());
        for joint in 0..self.0.len() {
            if std::iter::successors(Some(joint), |&it| self.0[it].parent).any(|it| it == top) {
                let part = &mut self.0[joint];
                part.position = pivot + turn * (part.position - pivot);
                part.turn = turn * part.turn;
            }
        }
        self
    }

    pub fn moved(mut self, offset: Vec3) -> Self {
        for part in &mut self.0 {
            part.position += offset;
        }
        self
    }

    fn local(&self, joint: usize) -> Transform {
        let part = &self.0[joint];
        let above = part.parent.map(|parent| &self.0[parent]);
        let undo = above.map_or(Quat::IDENTITY, |it| (it.turn * it.axes).inverse());
        let offset = undo * (part.position - above.map_or(Vec3::ZERO, |it| it.position));
        let rotation = (undo * part.turn * part.axes).normalize().to_array();
        Transform { rotation, ..Transform::at(offset.into()) }
    }

    pub fn gltf(&self) -> Gltf {
        let node = |joint: usize| {
            let children = (0..self.0.len()).filter(|&it| self.0[it].parent == Some(joint));
            let local = self.local(joint);
            json!({
                "name": self.0[joint].name,
                "translation": local.position,
                "rotation": local.rotation,
                "children": Value::from_iter(children),
            })
        };
        Gltf::new((0..self.0.len()).map(node).collect())
    }

    pub fn asset(&self) -> Asset {
        self.gltf().read().unwrap()
    }

    /// An asset that rests as this figure does, with a clip of the same figure in `poses`.
    pub fn performing(&self, poses: &[Self]) -> Asset {
        let mut asset = self.asset();
        let index = |name: &str| self.0.iter().position(|part| part.name == name).unwrap();
        let order = Vec::from_iter(asset.skeleton.joints().iter().map(|it| index(&it.name)));
        let locals = poses.iter().flat_map(|pose| order.iter().map(|&joint| pose.local(joint)));
        asset.clips.push(Clip::new("clip", FPS, order.len(), locals.collect()).unwrap());
        asset
    }

    /// From standing with the arms down, into a turning leap in which every part moves.
    pub fn leap(&self) -> Vec<Self> {
        let pose = |frame: usize| {
            let share = frame.saturating_sub(20) as f32 / 25.0;
            let bend = 20.0 + 50.0 * share;
            let mut pose = self.clone();
            for (side, sign) in [("left", 1.0), ("right", -1.0)] {
                pose = pose
                    .turned(&format!("{side}Hand"), Vec3::X, 20.0 * share)
                    .turned(&format!("{side}LowerArm"), Vec3::Y, -sign * bend)
                    .turned(&format!("{side}UpperArm"), Vec3::Z, -sign * (80.0 - 50.0 * share))
                    .turned(&format!("{side}LowerLeg"), Vec3::X, 70.0 * share)
                    .turned(&format!("{side}UpperLeg"), Vec3::X, -35.0 * share)
                    .turned(&format!("{side}UpperLeg"), Vec3::Y, sign * 25.0 * share);
            }
            pose.turned("head", Vec3::Y, 30.0 * share)
                .turned("chest", Vec3::X, 20.0 * share)
                .turned("hips", Vec3::Y, 40.0 + 90.0 * share)
                .moved(Vec3::new(1.0, 0.8, 0.5) * share)
        };
        (0..46).map(pose).collect()
    }

    /// Checks that `source`'s clip on `target`, which is this figure, has each role where `expected`
    /// has it, and its flesh turned the same way.
    #[track_caller]
    pub fn assert_follows(&self, mut target: Asset, source: &Asset, expected: &[Self], slack: f32) {
        target.append(source.clone()).unwrap();
        let found = frames(&target);
        assert_eq!(found.len(), expected.len());
        for (frame, pose) in found.iter().zip(expected) {
            for wanted in &pose.0 {
                let joint = &frame[self.joint(&target, &wanted.role)];
                let rotation = wanted.turn * self.0[self.find(&wanted.role)].axes;
                let metres = position(joint).distance(wanted.position);
                let degrees = degrees_between(joint.rotation, rotation.to_array());
                assert!(
                    metres < 0.01 * slack && degrees < slack,
                    "{} is off by {metres} m and {degrees} degrees",
                    wanted.role
                );
            }
        }
    }
}
