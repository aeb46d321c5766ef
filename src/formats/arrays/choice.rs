//! Which of an archive's arrays are clips.

use std::collections::HashSet;

use itertools::Itertools;

use super::layout::{Content, Layout};
use super::npy::{Header, Kind};
use crate::MAX_JOINTS;
use crate::rig::anatomy::words;

/// Words in the names of arrays that have the shape of positions, and hold something else.
#[rustfmt::skip]
const NOT_POSITIONS: [&str; 36] = [
    "vel", "vels", "velocity", "velocities", "linvel", "angvel", "qvel", "cvel", "acc", "accel",
    "acceleration", "accelerations", "rot", "rots", "rotation", "rotations", "rotmat", "rotmats",
    "rotvec", "orient", "orientation", "orientations", "euler", "angles", "dof", "qpos", "force",
    "forces", "torque", "torques", "contact", "contacts", "normals", "verts", "vertices", "mesh",
];
/// Words in the names of points that stand for a body only where its joints are not there.
const MARKERS: [&str; 3] = ["marker", "markers", "landmarks"];

/// An array with the shape of a clip, or of a batch.
pub(super) type Candidate<'a> = (&'a Header, Layout);

/// The arrays that may be clips, and those whose names say that they are something else.
pub(super) fn choose(headers: &[Header]) -> (Vec<Candidate<'_>>, Vec<Candidate<'_>>) {
    let floats = headers.iter().filter(|header| header.kind == Kind::Float);
    let mut candidates = Vec::from_iter(floats.filter_map(|it| Some((it, Layout::of(&it.shape)?))));
    if candidates.len() > 1 {
        candidates.retain(|(_, layout)| layout.width / 3 <= MAX_JOINTS);
    }
    let has_word = |(header, layout): &Candidate, list: &[&str]| {
        layout.content == Content::Points
            && words(&header.name).iter().any(|word| list.contains(&word.as_str()))
    };
    let size = |(_, layout): &Candidate| (layout.batch, layout.frames);
    let is_plain = |it: &Candidate| !has_word(it, &NOT_POSITIONS) && !has_word(it, &MARKERS);
    let sure = candidates.iter().filter(|it| is_plain(it) && !it.1.needs_bones);
    let sure_sizes: HashSet<_> = sure.map(size).collect();
    candidates.into_iter().partition(|candidate| {
        // What lies beside positions has their frames. Without those, a name may be a clip's.
        let is_beside = sure_sizes.contains(&size(candidate));
        if has_word(candidate, &NOT_POSITIONS) {
            !is_beside && !sure_sizes.is_empty() && !candidate.1.needs_bones
        } else {
            !is_beside || (is_plain(candidate) && !candidate.1.needs_bones)
        }
    })
}

/// The names and shapes of some arrays, for a message.
pub(super) fn listed<'a>(headers: impl Iterator<Item = &'a Header>) -> String {
    const SHOWN: usize = 6;
    let headers = Vec::from_iter(headers);
    let shown = headers.iter().take(SHOWN).map(|header| header.describe()).join(", ");
    match headers.len() {
        0 => "no array of numbers".to_owned(),
        1..=SHOWN => shown,
        count => format!("{shown} and {} more", count - SHOWN),
    }
}
