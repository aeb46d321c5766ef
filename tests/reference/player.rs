//! Looping a clip: its travel and heading move the root, and the rest stays in the pose.

use afterswing::{Clip, Rig};
use glam::{DQuat, DVec3, Quat, Vec3};

use super::{Hints, Joint, Place, compose, feet};

/// Clips without cuts, on a skeleton whose first joint is the pelvis.
pub struct Clips(Vec<Prepared>);

struct Prepared {
    fps: f64,
    frames: Vec<Vec<Joint>>,
    path: Vec<Place>,
    /// Whether the last pose differs from the first.
    seam: bool,
    floor: f32,
}

impl Place {
    fn then(self, step: Self) -> Self {
        Self {
            position: self.position + self.rotation * step.position,
            rotation: self.rotation * step.rotation,
        }
    }

    fn to(self, target: Self) -> Self {
        let undo = self.rotation.inverse();
        Self {
            position: undo * (target.position - self.position),
            rotation: undo * target.rotation,
        }
    }
}

impl Clips {
    pub fn new(rig: &Rig) -> Self {
        let clips = rig.clips().iter().enumerate();
        Self(
            clips
                .map(|(index, clip)| prepare(rig, clip, rig.rows_per_frame(index).unwrap()))
                .collect(),
        )
    }
}

/// A clip's frames, and `rows - 1` more along the arcs between each two.
fn subdivide(clip: &Clip, rows: usize) -> Vec<Vec<Joint>> {
    let frames: Vec<Vec<_>> =
        clip.frames().map(|it| it.iter().map(Joint::from_transform).collect()).collect();
    let row = |row: usize| {
        let (from, to) = (&frames[row / rows], &frames[row.div_ceil(rows)]);
        let share = (row % rows) as f32 / rows as f32;
        let blend = |(from, to): (&Joint, &Joint)| Joint {
            position: from.position.lerp(to.position, share),
            rotation: from
                .rotation
                .as_dquat()
                .normalize()
                .slerp(to.rotation.as_dquat().normalize(), share.into())
                .as_quat(),
            scale: from.scale + (to.scale - from.scale) * share,
        };
        from.iter().zip(to).map(blend).collect()
    };
    (0..=(frames.len() - 1) * rows).map(row).collect()
}

fn prepare(rig: &Rig, clip: &Clip, rows: usize) -> Prepared {
    let skeleton = rig.skeleton();
    let parents: Vec<_> = skeleton.joints().iter().map(|joint| joint.parent).collect();
    let hips = skeleton.find("LeftThigh").ok().zip(skeleton.find("RightThigh").ok());
    let posed = |local: &[Joint]| {
        let mut pose = local.to_vec();
        compose(&parents, 0..local.len(), 1.0, local, &mut pose);
        pose
    };
    let (mut frames, mut path) = (Vec::new(), Vec::new());
    for mut local in subdivide(clip, rows) {
        let pose = posed(&local);
        let left =
            hips.map_or(pose[0].rotation * Vec3::X, |(l, r)| pose[l].position - pose[r].position);
        let forward = left.cross(Vec3::Y);
        let (ground, heading) =
            (pose[0].position.with_y(0.0), Quat::from_rotation_y(forward.x.atan2(forward.z)));
        local[0].position -= ground;
        local[0].rotation = heading.inverse() * local[0].rotation;
        path.push(Place { position: ground.as_dvec3(), rotation: heading.as_dquat().normalize() });
        frames.push(local);
    }
    let (first, last) = (posed(&frames[0]), posed(&frames[frames.len() - 1]));
    let seam = first.iter().zip(last).any(|(a, b)| a.position.distance(b.position) > 1e-3);
    let lowest = |local: &Vec<Joint>| {
        let pose = posed(local);
        feet(skeleton).iter().map(|&foot| pose[foot].position.y).fold(f32::MAX, f32::min)
    };
    let mut heights: Vec<_> = frames.iter().map(lowest).collect();
    heights.sort_by(f32::total_cmp);
    Prepared {
        fps: clip.fps() * rows as f64,
        floor: heights[heights.len() / 20],
        frames,
        path,
        seam,
    }
}

pub struct Player {
    pub root: Place,
    clip: usize,
    frame: f64,
}

impl Prepared {
    fn locate(&self, frame: f64) -> (usize, f64) {
        let earlier = (frame as usize).min(self.frames.len() - 2);
        (earlier, frame - earlier as f64)
    }

    fn place(&self, frame: f64) -> Place {
        let (earlier, share) = self.locate(frame);
        let (from, to) = (self.path[earlier], self.path[earlier + 1]);
        Place {
            position: from.position.lerp(to.position, share),
            rotation: from.rotation.lerp(to.rotation, share),
        }
    }
}

impl Player {
    pub fn new(clips: &Clips, clip: usize, time: f64, root: Place) -> Self {
        Self { root, clip, frame: time * clips.0[clip].fps }
    }

    /// Moves on, samples the local pose, and returns what the clip says about the step.
    pub fn advance(
        &mut self,
        clips: &Clips,
        seconds: f64,
        scale: f32,
        local: &mut [Joint],
    ) -> Hints {
        let clip = &clips.0[self.clip];
        let (end, mut target, mut cut) =
            ((clip.frames.len() - 1) as f64, self.frame + seconds * clip.fps, false);
        let mut travel = Place { position: DVec3::ZERO, rotation: DQuat::IDENTITY };
        while target >= end {
            travel = travel.then(clip.place(self.frame).to(clip.place(end)));
            (self.frame, target, cut) = (0.0, target - end, clip.seam);
        }
        travel = travel.then(clip.place(self.frame).to(clip.place(target)));
        travel.position *= f64::from(scale);
        self.root = self.root.then(travel);
        self.root.rotation = self.root.rotation.normalize();
        self.frame = target;

        let (earlier, share) = clip.locate(target);
        let (from, to, share) = (&clip.frames[earlier], &clip.frames[earlier + 1], share as f32);
        for ((joint, from), to) in local.iter_mut().zip(from).zip(to) {
            *joint = Joint {
                position: from.position.lerp(to.position, share),
                rotation: from.rotation.lerp(to.rotation, share),
                scale: from.scale + (to.scale - from.scale) * share,
            };
        }
        Hints { cut, floor: clip.floor, ..Hints::default() }
    }
}
