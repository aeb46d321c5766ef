//! Puts clips on another skeleton when files are loaded, so that a step costs nothing more.
//!
//! Start at `decision`. `pairing` finds which joint drives which, as `human` or `creature` plans it.
//! `transfer` then poses each frame, and `planting` and `reach` keep the feet where they stood.

mod agreement;
mod creature;
mod decision;
mod figure;
mod geometry;
mod ground;
mod human;
mod humanoid;
mod labels;
mod names;
mod overrides;
mod pairing;
mod plan;
mod planting;
mod points;
mod reach;
mod reference;
mod rejoin;
mod shape;
mod subject;
mod t_pose;
mod transfer;

use super::Asset;
use super::matching::Matching;
use crate::Result;
use crate::settings::{RetargetPair, RetargetSettings};
use decision::Decision;
pub(crate) use decision::Fitting;
pub(super) use overrides::SharedPairs;

/// How one file's clips were put on a skeleton.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointMap {
    /// For each joint of the skeleton, the name of the clips' joint that drives it. Where a spine
    /// joint blends several, it is the one with the most weight.
    pub sources: Vec<Option<String>>,
    /// Whether the clips were retargeted. If not, they keep their own bone lengths.
    pub is_retargeted: bool,
    /// Why the clips were retargeted, or that their proportions differ, in words for their user.
    pub note: Option<String>,
}

impl Asset {
    /// Takes over another file's clips, and retargets them as `settings` say.
    ///
    /// A retargeted clip has this skeleton's bone lengths and joint axes. Its travel and hip height
    /// scale with the legs, and a foot that was planted stays planted.
    ///
    /// ```
    /// use afterswing::settings::{RetargetMode, RetargetSettings};
    /// use afterswing::{Asset, ImportOptions};
    ///
    /// let clips = Asset::load("fixtures/walk.bvh", &ImportOptions::default())?;
    /// let mut small = ImportOptions::default();
    /// small.unit = Some("0.006".parse()?);
    /// let mut child = Asset::load("fixtures/walk.bvh", &small)?;
    ///
    /// let mut settings = RetargetSettings::default();
    /// settings.mode = RetargetMode::Always;
    /// assert!(child.append_with(clips, &settings)?.is_retargeted);
    /// # Ok::<(), afterswing::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the two are not both human and fewer than half of the smaller skeleton's joints have a
    /// partner by name; the message names the missing bones. If a pair names an unknown joint or
    /// bone, or a clip cannot be sampled on this skeleton.
    pub fn append_with(&mut self, other: Self, settings: &RetargetSettings) -> Result<JointMap> {
        let fitting = Fitting { settings: settings.clone(), needs_one_body: false };
        self.append_fitted(other, &fitting, &Vec::from_iter(settings.pairs.iter().enumerate()))
    }

    /// `pairs` are those of the settings that are for this file, each with its index.
    pub(super) fn append_fitted(
        &mut self,
        other: Self,
        fitting: &Fitting,
        pairs: &[(usize, &RetargetPair)],
    ) -> Result<JointMap> {
        self.remember_own_clips();
        let map = match decision::decide(&other, self, fitting, pairs)? {
            Decision::Match(note) => {
                JointMap { sources: self.append_matched(&other)?, is_retargeted: false, note }
            }
            Decision::Retarget(done) => {
                match done.main_bones {
                    Some(bones) => self.skeleton.call_joints(bones.into_iter()),
                    None => self.warn_of_undriven(&done.sources),
                }
                self.clips.extend(done.clips);
                JointMap { sources: done.sources, is_retargeted: true, note: Some(done.note) }
            }
        };
        self.sources.extend(other.sources);
        self.unit_uncertain |= other.unit_uncertain;
        self.up_uncertain |= other.up_uncertain;
        Ok(map)
    }

    /// Keeps the file's own clips apart from those that join them, since they show its axes and floor.
    pub(super) fn remember_own_clips(&mut self) {
        self.own_clips.get_or_insert_with(|| self.clips.clone());
    }

    /// Takes the other file's clips as they are, and returns the name of each joint's partner.
    fn append_matched(&mut self, other: &Self) -> Result<Vec<Option<String>>> {
        if self.skeleton.has_hierarchy_of(&other.skeleton) {
            self.clips.extend_from_slice(&other.clips);
            return Ok(other.skeleton.names().map(|name| Some(name.to_owned())).collect());
        }
        let matching = Matching::new(&other.skeleton, &self.skeleton)?;
        let clips = other.clips.iter().map(|clip| matching.apply(clip.clone()));
        self.clips.extend(clips.collect::<Result<Vec<_>>>()?);
        let name = |partner: usize| other.skeleton.joints()[partner].name.clone();
        let sources = Vec::from_iter(matching.partners().iter().map(|partner| partner.map(name)));
        self.warn_of_undriven(&sources);
        Ok(sources)
    }

    fn warn_of_undriven(&mut self, sources: &[Option<String>]) {
        let Some(first) = sources.iter().position(Option::is_none) else { return };
        let first = &self.skeleton.joints()[first].name;
        let count = sources.iter().filter(|source| source.is_none()).count();
        self.warnings.push(format!(
            "joints that the clips do not have stay at rest: {count}, from {first:?}"
        ));
    }
}
