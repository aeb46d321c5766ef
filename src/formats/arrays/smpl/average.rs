//! The joints of the SMPL family, and an average adult's skeleton for them.
//!
//! The offsets are this project's own: round, symmetric figures for a body about 1.7 m tall, in a
//! T-pose that faces +Z with Y up.

use glam::DVec3;

/// The joints that all of the family share, which come first in each.
pub(super) const BODY_JOINTS: usize = 22;

/// The body's joints: each one's parent, and its offset from that in SMPL and in SMPL-X, in
/// millimetres. A right joint mirrors the left one before it. The pelvis is measured from `trans`.
#[rustfmt::skip]
const BODY: [(&str, usize, [i16; 3], [i16; 3]); 14] = [
    ("pelvis",    0, [  0, -220,  30], [  0, -350,  10]),
    ("_hip",      0, [ 65,  -90,  -5], [ 60, -100, -20]),
    ("spine1",    0, [  0,  110, -25], [  0,  110, -25]),
    ("_knee",     1, [ 35, -380,   0], [ 50, -370, -10]),
    ("spine2",    3, [  0,  135,   5], [  0,  130,  -5]),
    ("_ankle",    4, [-10, -400, -40], [-30, -405, -25]),
    ("spine3",    6, [  0,   55,  25], [  0,   55,  25]),
    ("_foot",     7, [ 30,  -55, 120], [ 40,  -60, 120]),
    ("neck",      9, [  0,  210, -40], [  0,  165, -30]),
    ("_collar",   9, [ 80,  120, -35], [ 45,   85, -10]),
    ("head",     12, [  0,   70,  50], [  0,  160,  20]),
    ("_shoulder",13, [ 95,   30, -10], [110,   55, -15]),
    ("_elbow",   16, [260,  -15, -25], [260,  -55, -35]),
    ("_wrist",   18, [250,   10,   0], [250,   10,  -5]),
];
const LEFT_WRIST: usize = 20;
const HEAD: usize = 15;
const LEFT_HAND: [i16; 3] = [85, -10, -15];
const FACE: [(&str, [i16; 3]); 3] =
    [("jaw", [0, -15, 10]), ("left_eye", [30, 45, 65]), ("right_eye", [-30, 45, 65])];
/// The left hand's fingers, each with its three joints' offsets.
#[rustfmt::skip]
const FINGERS: [(&str, [[i16; 3]; 3]); 5] = [
    ("index",  [[ 95,  -5,  20], [30, 0,   0], [25,  0,   0]]),
    ("middle", [[100,   0,  -5], [30, 0,   0], [25,  0,   0]]),
    ("pinky",  [[ 80, -15, -45], [15, 0, -10], [15,  0, -10]]),
    ("ring",   [[ 90,  -5, -30], [30, 0,  -5], [25,  0,  -5]]),
    ("thumb",  [[ 40, -20,  25], [20, 0,  25], [20, -5,  15]]),
];

/// Which joints a set of parameters turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::formats::arrays) enum Family {
    /// The body's alone, with no hands.
    Body,
    Smpl,
    SmplH,
    SmplX,
}

pub(in crate::formats::arrays) struct AverageJoint {
    pub name: String,
    /// The index of the joint's parent. The pelvis has its own.
    pub parent: usize,
    /// The joint's offset from its parent in the rest pose, in metres.
    pub offset: DVec3,
}

impl Family {
    pub fn with_joints(joints: usize) -> Option<Self> {
        let all = [Self::Body, Self::Smpl, Self::SmplH, Self::SmplX];
        all.into_iter().find(|family| family.joints() == joints)
    }

    pub fn joints(self) -> usize {
        match self {
            Self::Body => BODY_JOINTS,
            Self::Smpl => 24,
            Self::SmplH => 52,
            Self::SmplX => 55,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Body | Self::Smpl => "SMPL",
            Self::SmplH => "SMPL-H",
            Self::SmplX => "SMPL-X",
        }
    }

    /// The family's joints in its own order, on the average skeleton.
    pub fn average_joints(self) -> Vec<AverageJoint> {
        let sides = [("left", 0, 1), ("right", 1, -1)];
        let joint = |name: String, parent, mirror: i16, [x, y, z]: [i16; 3]| AverageJoint {
            name,
            parent,
            offset: DVec3::from([mirror * x, y, z].map(f64::from)) / 1000.0,
        };
        let mut joints: Vec<AverageJoint> = Vec::new();
        for (name, parent, smpl, smpl_x) in BODY {
            let offset = if self == Self::SmplX { smpl_x } else { smpl };
            if !name.starts_with('_') {
                joints.push(joint(name.to_owned(), parent, 1, offset));
                continue;
            }
            let is_parent_paired = joints[parent].name.starts_with("left");
            for (side, step, mirror) in sides {
                let parent = if is_parent_paired { parent + step } else { parent };
                joints.push(joint(format!("{side}{name}"), parent, mirror, offset));
            }
        }
        if self == Self::SmplX {
            joints.extend(FACE.map(|(name, offset)| joint(name.to_owned(), HEAD, 1, offset)));
        }
        for (side, step, mirror) in sides {
            let wrist = LEFT_WRIST + step;
            if self == Self::Smpl {
                joints.push(joint(format!("{side}_hand"), wrist, mirror, LEFT_HAND));
            }
            if !matches!(self, Self::SmplH | Self::SmplX) {
                continue;
            }
            for (finger, offsets) in FINGERS {
                for (index, offset) in offsets.into_iter().enumerate() {
                    let parent = if index == 0 { wrist } else { joints.len() - 1 };
                    let name = format!("{side}_{finger}{}", index + 1);
                    joints.push(joint(name, parent, mirror, offset));
                }
            }
        }
        joints
    }
}
