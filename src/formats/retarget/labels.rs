//! Which joint is which human bone, and what joints' names say about that.

use std::collections::BTreeMap;

use super::figure::Figure;
use crate::rig::anatomy::{Anatomy, Limb, Side};

/// Joints, by the names that VRM 1.0 gives to human bones.
pub(super) type Labels = BTreeMap<String, usize>;

/// Each side, and the word that its bones' names start with.
pub(super) const SIDES: [(Side, &str); 2] = [(Side::Left, "left"), (Side::Right, "right")];
pub(super) const LEG: [&str; 3] = ["UpperLeg", "LowerLeg", "Foot"];
pub(super) const ARM: [&str; 3] = ["UpperArm", "LowerArm", "Hand"];
const THUMB_BONES: [&str; 3] = ["Metacarpal", "Proximal", "Distal"];
const FINGER_BONES: [&str; 3] = ["Proximal", "Intermediate", "Distal"];
/// Each finger, its bones, and the words that its joints' names may contain.
const FINGERS: [(&str, [&str; 3], &[&str]); 5] = [
    ("Thumb", THUMB_BONES, &["thumb"]),
    ("Index", FINGER_BONES, &["index"]),
    ("Middle", FINGER_BONES, &["mid"]),
    ("Ring", FINGER_BONES, &["ring"]),
    ("Little", FINGER_BONES, &["little", "pinky"]),
];
const KNEE_OR_ELBOW: [&str; 10] =
    ["leg", "lowerleg", "shin", "calf", "knee", "tibia", "forearm", "lowerarm", "elbow", "radius"];
/// The bones of the trunk. They are found from where the limbs and the head join it.
pub(super) const TRUNK: [&str; 4] = ["spine", "chest", "upperChest", "neck"];

/// The names of all human bones that can be paired.
pub(super) fn all_bones() -> Vec<String> {
    let mut bones = Vec::from(["hips", "head", "jaw"].map(str::to_owned));
    bones.extend(TRUNK.map(str::to_owned));
    for (_, side) in SIDES {
        let parts = LEG.iter().chain(&ARM).chain(&["Toes", "Shoulder", "Eye"]);
        bones.extend(parts.map(|part| format!("{side}{part}")));
        for (finger, parts, _) in FINGERS {
            bones.extend(parts.map(|part| format!("{side}{finger}{part}")));
        }
    }
    bones
}

/// The bones of the limbs, which every human figure must have.
pub(super) fn limb_bones() -> impl Iterator<Item = String> {
    let parts = LEG.into_iter().chain(ARM);
    parts.flat_map(|part| SIDES.map(|(_, side)| format!("{side}{part}")))
}

/// Gives `bone` to `joint`, unless either is taken.
pub(super) fn add(labels: &mut Labels, bone: String, joint: usize) {
    if !labels.values().any(|&taken| taken == joint) {
        labels.entry(bone).or_insert(joint);
    }
}

/// Adds the hips, the head and the limbs that names tell of.
pub(super) fn add_named(labels: &mut Labels, figure: &Figure) {
    let anatomy = Anatomy::of(figure.skeleton);
    for (side, word) in SIDES {
        for (parts, limb) in [(LEG, anatomy.leg(side)), (ARM, anatomy.arm(side))] {
            let Some(limb) = limb else { continue };
            let joints = [Some(limb.top), middle_of(figure, &anatomy, limb), Some(limb.bottom)];
            for (part, joint) in parts.into_iter().zip(joints) {
                if let Some(joint) = joint {
                    add(labels, format!("{word}{part}"), joint);
                }
            }
        }
    }
    if let Some(pelvis) = anatomy.pelvis() {
        add(labels, "hips".to_owned(), pelvis);
    }
    if let Some(head) = anatomy.head().filter(|&joint| anatomy.stem(joint) == "head") {
        add(labels, "head".to_owned(), head);
    }
}

/// A limb's knee or elbow. Where no name tells, it is the joint nearest to half way.
pub(super) fn middle_of(figure: &Figure, anatomy: &Anatomy, limb: Limb) -> Option<usize> {
    let mut inner = figure.path_after(limb.top, limb.bottom);
    let length: f64 = inner.iter().map(|&joint| figure.offset(joint)).sum();
    inner.pop();
    let off_centre = |joint: &usize| {
        let above: f64 = inner.iter().filter(|&it| it <= joint).map(|&it| figure.offset(it)).sum();
        (above - length / 2.0).abs()
    };
    let top = anatomy.stem(limb.top);
    let is_named = |joint: &usize| {
        anatomy.stem(*joint) != top && KNEE_OR_ELBOW.contains(&anatomy.stem(*joint))
    };
    let nearest = inner.iter().copied().min_by(|a, b| off_centre(a).total_cmp(&off_centre(b)));
    inner.iter().copied().find(is_named).or(nearest)
}

/// The child of `foot` that is named as its toes, or else the one that reaches furthest.
pub(super) fn toes_of(figure: &Figure, anatomy: &Anatomy, foot: usize) -> Option<usize> {
    let reaches = figure.reaches();
    let rank = |joint: usize| {
        let is_named = ["toe", "ball"].iter().any(|word| anatomy.stem(joint).contains(word));
        (is_named, figure.offset(joint) + reaches[joint])
    };
    let children = (foot..figure.skeleton.len()).filter(|&it| figure.parent(it) == Some(foot));
    children.reduce(|best, joint| if rank(joint) > rank(best) { joint } else { best })
}

/// Adds the fingers of `hand` that names tell of. A finger of one joint is left out, because
/// capture systems use one to stand for all, or fill it with noise.
pub(super) fn add_fingers(
    labels: &mut Labels,
    figure: &Figure,
    anatomy: &Anatomy,
    side: &str,
    hand: usize,
) {
    let branch = figure.skeleton.branch(hand);
    for (finger, parts, words) in FINGERS {
        let belongs = |joint: &usize| {
            let stem = anatomy.stem(*joint);
            let is_palm = finger != "Thumb" && stem.contains("carpal");
            words.iter().any(|word| stem.contains(word)) && !is_palm && !stem.ends_with("end")
        };
        let Some(last) = branch[1..].iter().copied().rfind(belongs) else { continue };
        let joints = Vec::from_iter(figure.path_after(hand, last).into_iter().filter(belongs));
        if joints.len() < 2 {
            continue;
        }
        for (part, joint) in parts.into_iter().zip(joints) {
            add(labels, format!("{side}{finger}{part}"), joint);
        }
    }
}
