//! One character's curves, thinned so that all their errors together stay within the tolerance.
//!
//! An error at a joint moves everything below it. So each joint takes a share of what the joints
//! above it have left, in metres at the furthest point that it moves.

use glam::{DVec3, DVec4};

use super::figure::Figure;
use super::stays::{self, Selection, Stay};
use super::thinning::Samples;
use crate::math::{DTransform, widen_vector};
use crate::{Recording, Result, Transform};

/// The tolerance also holds for skin that is this many metres from its joint.
const SKIN: f64 = 0.1;
/// A crowd further than this many metres from the origin is stored relative to its middle.
const FAR: f64 = 1000.0;
/// The share of the time between two frames that a jump takes.
const JUMP: f64 = 0.05;

/// A part of a node's transform. The order is that of glTF's paths.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Translation,
    Rotation,
    Scale,
}

/// The keys of one part of a node.
pub(super) struct Curve {
    pub node: usize,
    pub part: Part,
    pub times: Vec<f32>,
    /// Four numbers for each rotation, and three for each other value.
    pub values: Vec<f32>,
    /// Whether it switches the character on and off, in steps.
    pub is_visibility: bool,
}

pub(super) struct Animator<'a> {
    recording: &'a Recording,
    figure: &'a Figure,
    selection: &'a Selection,
    tolerance: f64,
    /// The world position that roots are measured from.
    pub origin: DVec3,
}

/// A character's recorded frames, with one more before each jump that holds the frame before it.
#[derive(Default)]
struct Moments<'a> {
    times: Vec<f32>,
    roots: Vec<DTransform>,
    poses: Vec<&'a [Transform]>,
}

/// What hangs from a node.
#[derive(Clone, Copy)]
struct Branch {
    /// The most metres from the node to a point that it moves.
    reach: f64,
    /// The most nodes on a way down, itself included.
    depth: u32,
}

impl<'a> Animator<'a> {
    pub fn new(
        recording: &'a Recording,
        figure: &'a Figure,
        selection: &'a Selection,
        tolerance: f64,
    ) -> Self {
        let middle = stays::middle(recording, &selection.stays).round();
        let origin = if middle.length() > FAR { middle } else { DVec3::ZERO };
        Self { recording, figure, selection, tolerance, origin }
    }

    /// The visibility, and then each part of the root and of every driven node.
    pub fn curves(&self, stay: &Stay) -> Result<Vec<Curve>> {
        let Moments { times, roots, poses } = self.moments(stay)?;
        let (whole, branches) = self.branches(&poses);
        let mut curves = vec![self.visibility(stay)];
        // Returns the metres of error that the curve has, if one unit of its own moves by `lever`.
        let mut add = |node: usize, part: Part, values: Vec<DVec4>, lever: f64, share: f64| {
            let (curve, error) = thinned(node, part, &times, values, share / lever.max(1e-9));
            curves.push(curve);
            error * lever
        };

        let share = self.tolerance / f64::from(whole.depth);
        let positions = roots.iter().map(|root| (root.position - self.origin).extend(0.0));
        let rotations = roots.iter().map(|root| root.rotation.into());
        let mut used_by_root = add(0, Part::Translation, positions.collect(), 1.0, share / 2.0);
        used_by_root += add(0, Part::Rotation, rotations.collect(), whole.reach, share / 2.0);

        let mut left_below = Vec::new();
        for (driven, branch) in self.figure.driven.iter().zip(branches) {
            let mut values = [const { Vec::new() }; 3];
            let mut parent_scale = 0f64;
            for pose in &poses {
                parent_scale = parent_scale.max(self.figure.parent_of(driven, pose).scale.abs());
                for (values, value) in values.iter_mut().zip(self.figure.local(driven, pose)) {
                    values.push(value);
                }
            }
            let [translations, rotations, scales] = values;
            let sizes = scales.iter().map(|scale| scale.truncate().abs().min_element());
            let smallest = sizes.fold(f64::MAX, f64::min).max(1e-9);
            let unit = parent_scale * self.figure.space.metres;

            let left = driven.above.map_or(self.tolerance - used_by_root, |it| left_below[it]);
            let share = left.max(0.0) / f64::from(branch.depth);
            let node = driven.node;
            // Translation and scale seldom change, and leave nearly all of the share to the rotation.
            let mut used = add(node, Part::Scale, scales, branch.reach / smallest, share / 4.0);
            used += add(node, Part::Translation, translations, unit, (share - used) / 2.0);
            used += add(node, Part::Rotation, rotations, branch.reach, share - used);
            left_below.push(left - used);
        }
        Ok(curves)
    }

    /// The animation's time at a frame of the recording, or between two.
    fn time(&self, frame: f64) -> f32 {
        ((frame - self.selection.frames.start as f64) * self.selection.interval) as f32
    }

    fn moments(&self, stay: &Stay) -> Result<Moments<'a>> {
        let mut moments = Moments::default();
        let mut add = |time: f32, frame: usize| -> Result<()> {
            let (root, pose) = stay.placed(self.recording, frame)?;
            moments.times.push(time);
            moments.roots.push(root);
            moments.poses.push(pose);
            Ok(())
        };
        for frame in stay.frames.clone() {
            let time = self.time(frame as f64);
            // A renderer's frames fall between the recording's, and must not show half a jump.
            if frame > stay.frames.start && stay.jumps_into(self.recording, frame) {
                add(self.time(frame as f64 - JUMP).min(time.next_down()), frame - 1)?;
            }
            add(time, frame)?;
        }
        Ok(moments)
    }

    /// The branch of the root, and that of each driven node.
    fn branches(&self, poses: &[&[Transform]]) -> (Branch, Vec<Branch>) {
        let all = &self.figure.driven;
        let mut whole = Branch { reach: SKIN, depth: 1 };
        let mut branches = vec![whole; all.len()];
        for (index, driven) in all.iter().enumerate().rev() {
            let length_in = |pose: &&[Transform]| {
                let from = driven.above.map_or([0.0; 3], |above| pose[all[above].joint].position);
                widen_vector(pose[driven.joint].position).distance(widen_vector(from))
            };
            let length = poses.iter().map(length_in).fold(0.0, f64::max);
            let own = branches[index];
            let above = driven.above.map_or(&mut whole, |above| &mut branches[above]);
            above.reach = above.reach.max(length + own.reach);
            above.depth = above.depth.max(own.depth + 1);
        }
        (whole, branches)
    }

    /// glTF cannot hide a node, so an absent character has no size. It switches halfway between two
    /// frames, where rounding cannot move the switch to another frame.
    fn visibility(&self, stay: &Stay) -> Curve {
        let all = &self.selection.frames;
        let mut keys = vec![(0.0, stay.frames.start == all.start)];
        if stay.frames.start > all.start {
            keys.push((self.time(stay.frames.start as f64 - 0.5), true));
        }
        if stay.frames.end < all.end {
            keys.push((self.time(stay.frames.end as f64 - 0.5), false));
        }
        // This key gives the animation its full length, even if nothing moves.
        if all.len() > 1 {
            keys.push((self.time(all.end as f64 - 1.0), stay.frames.end == all.end));
        }
        Curve {
            node: 0,
            part: Part::Scale,
            times: keys.iter().map(|&(time, _)| time).collect(),
            values: keys.iter().flat_map(|&(_, is_there)| [f32::from(is_there); 3]).collect(),
            is_visibility: true,
        }
    }
}

/// The curve through those of `values` that keep it within `allowed`, and the error that it has.
fn thinned(
    node: usize,
    part: Part,
    times: &[f32],
    mut values: Vec<DVec4>,
    allowed: f64,
) -> (Curve, f64) {
    let are_rotations = part == Part::Rotation;
    if are_rotations {
        for index in 1..values.len() {
            if values[index].dot(values[index - 1]) < 0.0 {
                values[index] = -values[index];
            }
        }
    }
    let (kept, error) = Samples { times, values: &values, are_rotations }.thin(allowed);
    let width = if are_rotations { 4 } else { 3 };
    let numbers = |&index: &usize| values[index].as_vec4().to_array().into_iter().take(width);
    let curve = Curve {
        node,
        part,
        times: kept.iter().map(|&index| times[index]).collect(),
        values: kept.iter().flat_map(numbers).collect(),
        is_visibility: false,
    };
    (curve, error)
}
