//! An asset as retargeting sees it, and the way back to the asset's own joints.

use std::sync::Arc;

use super::figure::Figure;
use super::rejoin::rejoined;
use crate::error::require;
use crate::formats::matching::Matching;
use crate::formats::{Asset, Origin};
use crate::{Clip, Result, Skeleton};

pub(super) struct Subject<'a> {
    asset: &'a Asset,
    /// The skeleton with its loose limbs attached, if it has any.
    rejoined: Option<Skeleton>,
    /// The clips, on that skeleton.
    pub clips: Vec<Clip>,
}

impl<'a> Subject<'a> {
    pub fn new(asset: &'a Asset, mut clips: Vec<Clip>) -> Result<Self> {
        let joints = asset.skeleton.len();
        require!(
            clips.iter().all(|clip| clip.joints() == joints),
            "a clip does not have the {joints} joints of its skeleton"
        );
        let mut subject = Self { asset, rejoined: None, clips: Vec::new() };
        if subject.stated_bones().is_empty() {
            subject.rejoined = rejoined(&asset.skeleton);
        }
        if let Some(rejoined) = &subject.rejoined {
            clips = moved(clips, &Matching::new(&asset.skeleton, rejoined)?)?;
        }
        Ok(Self { clips, ..subject })
    }

    pub fn figure(&self) -> Figure<'_> {
        let skeleton = self.rejoined.as_ref().unwrap_or(&self.asset.skeleton);
        let is_points = matches!(self.asset.origin, Origin::Positions(_));
        Figure { stated: self.stated_bones(), is_points, ..Figure::new(skeleton, &self.clips) }
    }

    /// Clips of [`Self::figure`], on the asset's own skeleton.
    pub fn on_own_skeleton(&self, clips: Vec<Clip>) -> Result<Vec<Clip>> {
        match &self.rejoined {
            Some(rejoined) => moved(clips, &Matching::new(rejoined, &self.asset.skeleton)?),
            None => Ok(clips),
        }
    }

    /// The asset's own index of a joint of [`Self::figure`].
    pub fn own_joint(&self, joint: usize) -> Result<usize> {
        match &self.rejoined {
            Some(rejoined) => self.asset.skeleton.find(&rejoined.joints()[joint].name),
            None => Ok(joint),
        }
    }

    fn stated_bones(&self) -> Vec<(String, usize)> {
        let Origin::Gltf(source) = &self.asset.origin else { return Vec::new() };
        let mut bones = source.human_bones();
        bones.retain(|&(_, joint)| joint < self.asset.skeleton.len());
        bones
    }
}

/// Only the frames are kept, because a clip with curves would blend across a cut.
fn moved(clips: Vec<Clip>, matching: &Arc<Matching>) -> Result<Vec<Clip>> {
    clips.into_iter().map(|clip| Ok(matching.apply(clip)?.without_curves())).collect()
}
