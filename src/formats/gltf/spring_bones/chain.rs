//! Puts a run of nodes on the skeleton, as a chain.

use glam::DVec3;
use itertools::Itertools;

use super::Reader;
use super::collider::MAX_RADIUS;
use super::nodes::Place;
use crate::Result;
use crate::error::require;
use crate::formats::gltf::document::fault;
use crate::rig::spring_bones::{BoneChain, BonePhysics, Centre};
use crate::rig::tips::{TIP_LENGTH, virtual_tip};
use crate::settings::schema::LARGE;

/// The strongest gravity, in m/s for each update, whose acceleration a setting takes.
const MAX_GRAVITY: f64 = 8.0;
/// A chain or a tip that is shorter than this many metres has no length.
const MIN_LENGTH: f64 = 1e-6;

/// A chain as a file lists it, in the file's unit and axes.
pub(super) struct Listed<'a> {
    pub name: &'a str,
    /// Each node, and how the bone from it to the next swings.
    pub nodes: Vec<(Place, BonePhysics)>,
    /// Whether the last node swings too, toward a virtual tip.
    pub has_tip: bool,
    pub centre: Centre,
    pub colliders: &'a [usize],
}

impl Reader<'_> {
    pub(super) fn add_chain(&mut self, listed: Listed) -> Result<()> {
        // Nodes below the skeleton move no skin, so the first of them is only the chain's end.
        let on_skeleton = listed.nodes.iter().take_while(|(place, _)| place.is_joint);
        let joints = Vec::from_iter(on_skeleton.filter_map(|(place, _)| place.joint));
        let Some(&last) = joints.last() else {
            return Err(fault("it starts at no joint of a skin"));
        };
        let mut moved = Vec::new();
        for &[joint, next] in joints.array_windows() {
            moved.extend(self.joints_between(joint, Some(next), 1)?);
        }
        let tip = match listed.nodes.get(joints.len()) {
            Some((end, _)) => {
                self.joints_between(last, end.joint, 0)?;
                let holder = self.rest[end.joint.unwrap_or(last)];
                Some((self.rest[last].inverse() * holder * end.offset).position)
            }
            None if listed.has_tip => {
                virtual_tip(self.skeleton, &self.rest, last, TIP_LENGTH * self.space.metres)
            }
            None => None,
        };
        let tip_length = |tip: &DVec3| tip.length() * self.rest[last].scale.abs();
        let tip = tip.filter(|tip| tip_length(tip) > MIN_LENGTH && tip.length() <= LARGE);
        moved.extend(tip.map(|_| last));

        let position = |joint: usize| self.rest[joint].position;
        let lengths =
            joints.array_windows().map(|&[from, to]| position(from).distance(position(to)));
        let lengths = Vec::from_iter(lengths.chain(tip.as_ref().map(tip_length)));
        require!(lengths.iter().sum::<f64>() > MIN_LENGTH, "it has no length");
        if let Some(&shared) = moved.iter().find(|&&joint| self.swings[joint]) {
            return Err(fault(format!("an earlier chain has {:?}", self.name_of(shared))));
        }
        for joint in moved {
            self.swings[joint] = true;
        }

        let physics = listed.nodes.iter().map(|&(_, physics)| self.convert(joints[0], physics));
        let bones = Vec::from_iter(lengths.into_iter().zip(physics));
        let pulls = bones.iter().filter_map(|(_, bone)| bone.gravity.try_normalize());
        if pulls.tuple_windows().any(|(one, next)| one.cross(next).length() > 1e-3) {
            let anchor = self.name_of(joints[0]);
            self.warn(format!(
                "gravity has several directions below {anchor:?}; the strongest's is used"
            ));
        }
        self.found.chains.push(BoneChain {
            name: listed.name.to_owned(),
            joints,
            tip,
            bones,
            centre: listed.centre,
            colliders: listed.colliders.to_vec(),
        });
        Ok(())
    }

    /// A chain's centre. Files write -1 for none.
    pub(super) fn centre(&self, node: Option<i64>) -> Result<Centre> {
        Ok(match node {
            None | Some(-1) => Centre::World,
            Some(node) => self.nodes.get(node)?.joint.map_or(Centre::Character, Centre::Joint),
        })
    }

    /// The joints from `top` down to just above `bottom`, of which there must be at least `fewest`.
    fn joints_between(
        &self,
        top: usize,
        bottom: Option<usize>,
        fewest: usize,
    ) -> Result<Vec<usize>> {
        let joints = bottom.and_then(|bottom| self.skeleton.chain(top, bottom));
        let Some(mut joints) = joints.filter(|joints| joints.len() > fewest) else {
            return Err(fault(format!("the node after {:?} is not below it", self.name_of(top))));
        };
        joints.pop();
        Ok(joints)
    }

    /// A bone of the chain at `anchor` in the engine's unit and axes, and within what settings take.
    fn convert(&mut self, anchor: usize, stated: BonePhysics) -> BonePhysics {
        let metres = self.space.metres;
        let converted = BonePhysics {
            stiffness: stated.stiffness * metres,
            gravity: DVec3::from(self.space.up.convert(stated.gravity.into())) * metres,
            drag: stated.drag,
            radius: stated.radius * metres,
        };
        let gravity = converted.gravity.clamp(DVec3::splat(-LARGE), DVec3::splat(LARGE));
        let limited = BonePhysics {
            stiffness: converted.stiffness.clamp(0.0, LARGE),
            gravity: gravity.clamp_length_max(MAX_GRAVITY),
            drag: converted.drag.clamp(0.0, 1.0),
            radius: converted.radius.clamp(0.0, MAX_RADIUS),
        };
        if limited != converted {
            let anchor = self.name_of(anchor);
            self.warn(format!(
                "a value of the chain at {anchor:?} is out of range; the nearest is used"
            ));
        }
        limited
    }

    fn name_of(&self, joint: usize) -> String {
        self.skeleton.joints()[joint].name.clone()
    }
}

/// The colliders of some groups, each once, in the order in which they are first listed.
pub(super) fn colliders_of(groups: &[&Vec<usize>]) -> Vec<usize> {
    groups.iter().copied().flatten().copied().unique().collect()
}
