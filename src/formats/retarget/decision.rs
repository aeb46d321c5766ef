//! Decides whether a file's clips need retargeting, and retargets them if so.

use super::figure::Figure;
use super::labels::{self, Labels};
use super::overrides::Overrides;
use super::pairing::Pairing;
use super::subject::Subject;
use super::transfer::Transfer;
use super::{agreement, creature, points};
use crate::formats::Asset;
use crate::formats::matching::Matching;
use crate::settings::{RetargetMode, RetargetPair, RetargetSettings};
use crate::{Clip, Result};

/// How clips are put on a skeleton.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fitting {
    pub settings: RetargetSettings,
    /// Whether a character changes between clips, so that all must have the same proportions.
    pub needs_one_body: bool,
}

pub(super) enum Decision {
    /// The clips go on the joints of the same names as they are, with a note if proportions differ.
    Match(Option<String>),
    Retarget(Retargeted),
}

pub(super) struct Retargeted {
    pub clips: Vec<Clip>,
    /// For each joint of the skeleton, the name of the clips' joint that drives it.
    pub sources: Vec<Option<String>>,
    pub note: String,
    /// The skeleton's hips, head and limbs, if it is a human's.
    pub main_bones: Option<Labels>,
}

/// `pairs` are those of the settings that are for the file `from`, each with its index.
pub(super) fn decide(
    from: &Asset,
    onto: &Asset,
    fitting: &Fitting,
    pairs: &[(usize, &RetargetPair)],
) -> Result<Decision> {
    let mode = fitting.settings.mode;
    if mode == RetargetMode::Never
        || (pairs.is_empty() && from.skeleton.joints() == onto.skeleton.joints())
    {
        return Ok(Decision::Match(None));
    }
    let mut own_clips = onto.own_clips.clone().unwrap_or_default();
    own_clips.retain(|clip| clip.joints() == onto.skeleton.len());
    let plays_own_clips = own_clips.first().is_some_and(|own| onto.clips.contains(own));
    let character = Subject::new(onto, own_clips)?;
    let mut target = Figure { keeps_floor: plays_own_clips, ..character.figure() };
    if target.is_points {
        // Their rotations are made up from the first frame on, so only that one is sound.
        target.samples.clear();
    }
    let mut motion = Subject::new(from, from.clips.clone())?;
    let source = motion.figure();
    let overrides = Overrides::resolve(pairs, &source, &target)?;
    let bodies = overrides.bodies([&source, &target]);
    if source.is_points
        && let [Ok(body), Ok(_)] = &bodies
    {
        let turned = motion.clips.iter().map(|clip| points::with_rotations(&source, body, clip));
        motion.clips = turned.collect::<Result<_>>()?;
    }
    let source = motion.figure();

    let matching = Matching::new(source.skeleton, target.skeleton).ok();
    let same_name = matching.as_ref().map(|matching| matching.partners());
    let pairing = Pairing::new([&source, &target], &bodies, same_name, &overrides)?;
    let mut plan = pairing.plan;
    let partners = plan.partners();
    let compared = same_name.unwrap_or(&partners);
    let misfit = agreement::largest_misfit(&source, &target, compared, plan.pelvis[0]);
    let reason = match pairing.disagreement {
        _ if !pairs.is_empty() => "pairs are given",
        // Bare positions have no axes to disagree on.
        Some(disagreement) if !target.is_points || same_name.is_none() => disagreement,
        _ if mode == RetargetMode::Always => "that is asked for",
        _ if fitting.needs_one_body && misfit.is_some() => "proportions differ",
        _ => return Ok(Decision::Match(misfit.map(|it| describe_misfit(&target, it)))),
    };

    // A bare chain is no body whose proportions need keeping, so only its axes are mended.
    let is_optional = mode == RetargetMode::Auto && pairs.is_empty() && !fitting.needs_one_body;
    if is_optional && same_name.is_some() && creature::is_bare_chain(&target, &partners) {
        plan.keep_positions();
    }
    let transfer = Transfer { source: &source, target: &target, plan: &plan };
    let clips = motion.clips.iter().map(|clip| transfer.apply(clip)).collect::<Result<_>>()?;
    let mut sources = vec![None; onto.skeleton.len()];
    for (joint, partner) in partners.into_iter().enumerate() {
        sources[character.own_joint(joint)?] = partner.map(|it| source.name(it).to_owned());
    }
    let driven = sources.iter().flatten().count();
    let mut note =
        format!("retargeted, because {reason}: {driven} of {} joints are driven", sources.len());
    if plan.keeps_size {
        note.extend(misfit.map(|it| format!("; {}", describe_misfit(&target, it))));
    } else if let Some(clip) = motion.clips.iter().find(|clip| !clip.is_placeholder()) {
        note += &format!(", and travel is scaled by {:.2}", transfer.scale(clip));
    }
    let main_bones = match &bodies[1] {
        Ok(body) if pairing.is_human => Some(main_bones(&character, &body.labels)?),
        _ => None,
    };
    let clips = character.on_own_skeleton(clips)?;
    Ok(Decision::Retarget(Retargeted { clips, sources, note, main_bones }))
}

/// The bones that tell a crowd where a body is, which way it faces and where its feet are.
fn main_bones(character: &Subject, all: &Labels) -> Result<Labels> {
    let mut bones = Labels::new();
    for bone in labels::limb_bones().chain(["hips", "head"].map(str::to_owned)) {
        if let Some(&joint) = all.get(&bone) {
            bones.insert(bone, character.own_joint(joint)?);
        }
    }
    Ok(bones)
}

fn describe_misfit(target: &Figure, (joint, [theirs, ours]): (usize, [f64; 2])) -> String {
    format!(
        "proportions differ, and the clips keep their own: the bone to {:?} is {theirs:.3} m in them \
         and {ours:.3} m on the skeleton; --retarget always uses the skeleton's",
        target.name(joint)
    )
}
