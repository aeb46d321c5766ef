//! Where a bone that leads to no joint is taken to end.

use glam::DVec3;

use super::Skeleton;
use crate::math::DTransform;

/// The length of such a bone in metres, as VRM 0.x has it.
pub(crate) const TIP_LENGTH: f64 = 0.07;

/// The point that is `length` beyond `joint` along the bone which leads to it, in the joint's space.
/// `rest` is the rest pose in model space. `None` if no bone leads there, or the joint has no size.
pub(crate) fn virtual_tip(
    skeleton: &Skeleton,
    rest: &[DTransform],
    joint: usize,
    length: f64,
) -> Option<DVec3> {
    let own = rest[joint];
    let mut bones = skeleton.lineage(joint).map(|above| own.position - rest[above].position);
    // A joint may sit on its parent, to within rounding.
    let bone = bones.find(|bone| bone.length() > 1e-4 * length)?;
    let tip = own.rotation.conjugate() * bone.normalize() * (length / own.scale);
    tip.is_finite().then_some(tip)
}
