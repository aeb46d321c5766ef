//! Puts clips from one hierarchy on another, by joint name.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::require;
use crate::math::DTransform;
use crate::rig::Curves;
use crate::rig::anatomy::without_namespace as bare;
use crate::{Clip, Result, Skeleton};

/// For each joint of the target, the source's of that name.
pub(super) struct Matching {
    source: Skeleton,
    target: Skeleton,
    partners: Vec<Option<usize>>,
    /// For each of those, the target's world scale at rest over the source's.
    scales: Vec<f64>,
}

impl Matching {
    pub fn new(source: &Skeleton, target: &Skeleton) -> Result<Arc<Self>> {
        // The first of each name wins, and a whole name wins over a bare one.
        let names =
            source.joints().iter().enumerate().rev().map(|(index, it)| (it.name.as_str(), index));
        let known: HashMap<_, _> =
            names.clone().map(|(it, at)| (bare(it), at)).chain(names).collect();
        let partner = |name: &str| known.get(name).or(known.get(bare(name))).copied();
        let partners = Vec::from_iter(target.names().map(partner));
        let shared = partners.iter().flatten().count();
        let fewest = source.len().min(target.len());
        require!(
            2 * shared >= fewest,
            "the hierarchy differs: only {shared} of {fewest} joints have the same name"
        );
        let theirs = source.rest_pose();
        let ours = target.rest_pose();
        let ratio = |(joint, partner): (&DTransform, &Option<usize>)| {
            partner
                .map(|it| joint.scale / theirs[it].scale)
                .filter(|it| it.is_normal())
                .unwrap_or(1.0)
        };
        let scales = ours.iter().zip(&partners).map(ratio).collect();
        Ok(Arc::new(Self { source: source.clone(), target: target.clone(), partners, scales }))
    }

    /// For each joint of the target, the source's of that name.
    pub fn partners(&self) -> &[Option<usize>] {
        &self.partners
    }

    pub fn apply(self: &Arc<Self>, clip: Clip) -> Result<Clip> {
        let size = [clip.frames().len(), self.target.len()];
        let curves = Arc::new(Matched { matching: self.clone(), clip: clip.clone() });
        Ok(Clip::from_curves(clip.name(), clip.fps(), size, curves, clip.take())?
            .measured_from(clip.origin().into()))
    }
}

struct Matched {
    matching: Arc<Matching>,
    clip: Clip,
}

impl Curves for Matched {
    /// Joints are matched in the world, so that nodes which only one side has make no difference.
    fn sample(&self, frame: f64, pose: &mut [DTransform]) {
        let Matching { source, target, partners, scales } = &*self.matching;
        let mut theirs = vec![DTransform::IDENTITY; source.len()];
        self.clip.sample(frame, &mut theirs);
        source.compose(&mut theirs);
        let mut world = Vec::<DTransform>::with_capacity(pose.len());
        for (index, joint) in target.joints().iter().enumerate() {
            let above = joint.parent.map_or(DTransform::IDENTITY, |parent| world[parent]);
            let placed = partners[index]
                .map(|it| DTransform { scale: theirs[it].scale * scales[index], ..theirs[it] });
            // Under a parent of no size there is no local position to tell.
            let local = placed.map(|it| above.inverse() * it).filter(|it| it.position.is_finite());
            pose[index] = local.unwrap_or_else(|| joint.rest.widen());
            world.push(above * pose[index]);
        }
    }
}
