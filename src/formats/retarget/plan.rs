//! How a source's joints drive a target's, and the pose that follows from that.

use glam::{DQuat, DVec3};

use super::figure::Figure;
use super::geometry::{arc, between, centre, in_own_axes};
use super::ground::Leg;
use crate::math::{DTransform, slerp};

/// What turns one joint of the target.
#[derive(Clone, Debug)]
pub(super) struct Driver {
    /// The source's joints, each with its weight. There is at least one.
    pub sources: Vec<(usize, f64)>,
    /// The joints at the far end of the source's and the target's bone, if both must point alike.
    pub aim: Option<[usize; 2]>,
}

impl Driver {
    pub fn of(source: usize) -> Self {
        Self { sources: vec![(source, 1.0)], aim: None }
    }

    /// The source's joint that has the most weight.
    pub fn main_source(&self) -> usize {
        self.sources.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |&(joint, _)| joint)
    }
}

pub(super) struct Plan {
    /// For each joint of the target, its driver. One with none rides along.
    pub drivers: Vec<Option<Driver>>,
    /// Each joint's world rotation on the source and on the target, in poses that look alike.
    pub source_axes: Vec<DQuat>,
    pub target_axes: Vec<DQuat>,
    /// The target's local transforms, for all that is not driven.
    pub undriven: Vec<DTransform>,
    /// The target's joint that carries the body, and the source's joint that places it.
    pub pelvis: [usize; 2],
    /// Further pairs of the same kind, whose positions are only scaled.
    pub carriers: Vec<[usize; 2]>,
    /// Each of the source's legs, and the target's that follows it. They hang from the pelvis.
    pub legs: Vec<[Leg; 2]>,
    /// Whether the clips keep their own size, instead of taking the target's.
    pub keeps_size: bool,
}

impl Plan {
    /// For each joint of the target, the source's joint that drives it most.
    pub fn partners(&self) -> Vec<Option<usize>> {
        self.drivers.iter().map(|it| it.as_ref().map(Driver::main_source)).collect()
    }

    /// Makes each driven joint go where its partner is, so that only the joints' axes change.
    pub fn keep_positions(&mut self) {
        let pairs = self.partners().into_iter().enumerate();
        self.carriers = pairs.filter_map(|(joint, partner)| Some([joint, partner?])).collect();
        self.legs.clear();
        self.keeps_size = true;
    }

    /// The target's local transforms for a world-space pose of the source, before feet are planted.
    /// `scale` is the target's size over the source's.
    pub fn pose(&self, target: &Figure, source: &[DTransform], scale: f64) -> Vec<DTransform> {
        let mut locals = self.undriven.clone();
        let mut world: Vec<DTransform> = Vec::with_capacity(locals.len());
        for (joint, local) in locals.iter_mut().enumerate() {
            let above = target.parent(joint).map_or(DTransform::IDENTITY, |it| world[it]);
            if let Some(driver) = &self.drivers[joint] {
                let rotation = self.rotation(target, joint, driver, source);
                local.rotation = (above.rotation.conjugate() * rotation).normalize();
            }
            if let Some([_, partner]) = self.carriers.iter().find(|[it, _]| *it == joint) {
                let wanted = source[*partner].position * scale;
                shift(local, above, wanted - (above * *local).position);
            }
            world.push(above * *local);
        }
        self.move_body(target, &mut locals, &world, self.misplacement(source, &world, scale));
        locals
    }

    /// Moves the body of a pose by a world-space offset. `world` is that pose, composed.
    pub fn move_body(
        &self,
        target: &Figure,
        locals: &mut [DTransform],
        world: &[DTransform],
        offset: DVec3,
    ) {
        let [pelvis, _] = self.pelvis;
        let above = target.parent(pelvis).map_or(DTransform::IDENTITY, |it| world[it]);
        shift(&mut locals[pelvis], above, offset);
    }

    /// A driven joint's world rotation.
    fn rotation(
        &self,
        target: &Figure,
        joint: usize,
        driver: &Driver,
        source: &[DTransform],
    ) -> DQuat {
        let mut turn = DQuat::IDENTITY;
        let mut total = 0.0;
        for &(partner, weight) in &driver.sources {
            let own = source[partner].rotation * self.source_axes[partner].conjugate();
            total += weight;
            turn = if total == weight { own } else { slerp(turn, own, weight / total) };
        }
        let rotation = turn * self.target_axes[joint];
        let Some([source_end, own_end]) = driver.aim else { return rotation };
        let bone = rotation * in_own_axes(&target.rest, joint, own_end);
        arc(bone, between(source, driver.main_source(), source_end)) * rotation
    }

    /// The offset that takes the target's body to the source's place, scaled. Heights are measured
    /// from the ankles, because feet do not grow with legs.
    fn misplacement(&self, source: &[DTransform], target: &[DTransform], scale: f64) -> DVec3 {
        if self.legs.is_empty() {
            let [own, partner] = self.pelvis;
            return source[partner].position * scale - target[own].position;
        }
        let over_ankles = |side: usize, pose: &[DTransform]| {
            let tops = Vec::from_iter(self.legs.iter().map(|it| it[side].limb.top));
            let ankles: f64 = self.legs.iter().map(|it| it[side].ankle_height).sum();
            centre(pose, &tops) - DVec3::Y * ankles / tops.len() as f64
        };
        over_ankles(0, source) * scale - over_ankles(1, target)
    }
}

/// Moves a joint by a world-space offset. Under a parent of no size it cannot move.
fn shift(local: &mut DTransform, parent: DTransform, offset: DVec3) {
    let offset = parent.rotation.conjugate() * offset / parent.scale;
    if offset.is_finite() {
        local.position += offset;
    }
}
