//! Matches a model's joints to a recording's, and refuses a model that the poses would distort.

use std::collections::HashMap;

use glam::DVec3;

use super::Build;
use crate::error::require;
use crate::math::DTransform;
use crate::{Result, Skeleton, Transform};

const ADVICE: &str = "record the crowd on this model, with run --skeleton MODEL";
/// A bone shorter than this share of the body has no direction to speak of.
const SHORT_BONE: f64 = 0.01;
/// A bone whose direction in its parent's axes has a lower cosine than this, 30°, is turned.
const TURNED: f64 = 0.866;
/// The share of bones that may be turned, since some joints slide.
const MOST_TURNED: f64 = 0.25;
/// The factor by which recorded bones may be longer or shorter than the model's.
const MOST_STRETCH: f64 = 2.0;
/// Rest poses are the same within this share of the body, and this distance between quaternions.
const SAME_REST: f64 = 0.005;

/// For each of the model's joints, the recording's of that name.
pub(super) fn partners(
    model: &Skeleton,
    build: Build,
    warnings: &mut Vec<String>,
) -> Result<Vec<Option<usize>>> {
    let Build { names, pose, .. } = build;
    let recorded: HashMap<_, _> = names.iter().map(String::as_str).zip(0..).collect();
    let partners = Vec::from_iter(model.names().map(|name| recorded.get(name).copied()));
    let shared = partners.iter().flatten().count();
    require!(
        2 * shared >= names.len().min(model.len()),
        "only {shared} of the recording's {} joints are in the model; {ADVICE}",
        names.len()
    );
    check_bones(model, &partners, pose)?;

    let mut unmatched = model.names().zip(&partners).filter(|(_, partner)| partner.is_none());
    if let Some((first, _)) = unmatched.next() {
        let count = 1 + unmatched.count();
        warnings.push(format!(
            "the model's joints that the recording does not have stay at rest: {count}, from {first:?}"
        ));
    }
    if let Some(rest) = build.rest
        && let Some(joint) = first_difference(model, &partners, rest)
    {
        warnings.push(format!(
            "the recording's rest pose is not the model's, from joint {joint:?}, so the mesh may be \
            stretched or twisted; {ADVICE}, or give both commands the same --unit and --up"
        ));
    }
    Ok(partners)
}

/// A skin keeps its shape if each joint sits in its parent's space about where the model has it.
fn check_bones(model: &Skeleton, partners: &[Option<usize>], pose: &[Transform]) -> Result<()> {
    let rest = model.rest_pose();
    let shortest = SHORT_BONE * model.rest_span();
    let offset = |parent: DTransform, child: DTransform| (parent.inverse() * child).position;
    let mut stretches = Vec::new();
    let mut turned = Vec::new();
    for (index, joint) in model.joints().iter().enumerate() {
        let Some(parent) = joint.parent else { continue };
        let (Some(own), Some(above)) = (partners[index], partners[parent]) else { continue };
        let modelled = offset(rest[parent], rest[index]);
        let recorded = offset(pose[above].widen(), pose[own].widen());
        let is_long = rest[index].position.distance(rest[parent].position) > shortest;
        if is_long && recorded.is_finite() && recorded != DVec3::ZERO {
            stretches.push(recorded.length() / modelled.length());
            if recorded.normalize().dot(modelled.normalize()) < TURNED {
                turned.push(&joint.name);
            }
        }
    }
    // One bone may be the hips on their way from a root, whatever the size of the skeleton.
    if stretches.len() < 3 {
        return Ok(());
    }
    require!(
        turned.len() as f64 <= (MOST_TURNED * stretches.len() as f64).max(1.0),
        "the model's joints have other axes than the recording's, from {:?}; {ADVICE}, or give \
        both commands the same --up",
        turned[0]
    );
    stretches.sort_by(f64::total_cmp);
    let stretch = stretches[stretches.len() / 2];
    require!(
        (1.0 / MOST_STRETCH..=MOST_STRETCH).contains(&stretch),
        "the recording's bones are {stretch:.3} times as long as the model's; {ADVICE}, or give \
        both commands the same --unit"
    );
    Ok(())
}

/// The first joint that is elsewhere in the recording's rest pose than in the model's.
fn first_difference<'a>(
    model: &'a Skeleton,
    partners: &[Option<usize>],
    recorded: &[Transform],
) -> Option<&'a str> {
    let span = model.rest_span();
    for ((name, own), partner) in model.names().zip(model.rest_pose()).zip(partners) {
        let Some(other) = partner.map(|joint| recorded[joint].widen()) else { continue };
        let turn = (own.rotation.conjugate() * other.rotation).xyz().length();
        if own.position.distance(other.position) > SAME_REST * span.max(1e-3) || turn > SAME_REST {
            return Some(name);
        }
    }
    None
}
