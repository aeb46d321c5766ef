//! From files and flags to a skeleton and clips, with a word on what was assumed.

use std::path::{Path, PathBuf};

use super::args::ImportArgs;
use super::console::{self, count};
use super::retarget;
use crate::error::{find_name, require};
use crate::formats::Fitting;
use crate::rig::facing::Facing;
use crate::{ArrayOptions, Asset, Clip, ImportOptions, JointMap, Result, Rig, Skeleton, scene};

impl ImportArgs {
    pub fn options(&self) -> ImportOptions {
        ImportOptions { unit: self.unit, up: self.up, forward: self.forward, fps: self.fps }
    }

    pub fn array_options(&self) -> ArrayOptions {
        ArrayOptions { array: self.array.clone(), body_model: self.body_model.clone() }
    }

    /// The clips of all `paths` on one skeleton, and the last file's map if it has one.
    /// `visit` sees each file as it was read.
    pub fn gather<'a>(
        &'a self,
        paths: &'a [PathBuf],
        fitting: &Fitting,
        mut visit: impl FnMut(&'a Path, &Asset),
    ) -> Result<Option<(Asset, Option<JointMap>)>> {
        let has_two_files = paths.len() + self.skeleton.iter().len() > 1;
        if let Some(warning) = retarget::unused(&fitting.settings, has_two_files) {
            console::warn(warning);
        }
        if paths.is_empty() {
            return Ok(None);
        }
        let mut first = None;
        let (all, mut maps) = Asset::gather(
            paths,
            self.skeleton.as_deref(),
            &self.options(),
            &self.array_options(),
            fitting,
            |path, asset, has_clips| {
                first.get_or_insert((path, asset.warnings.len()));
                if has_clips {
                    visit(path, asset);
                }
            },
        )?;
        // Only the later files' warnings say whose they are.
        for (index, warning) in all.warnings.iter().enumerate() {
            match first.filter(|&(_, own)| index < own) {
                Some((path, _)) => console::warn(format_args!("{}: {warning}", path.display())),
                None => console::warn(warning),
            }
        }
        for (path, map) in &maps {
            if let Some(note) = &map.note {
                console::note(format_args!("{}: {note}", path.display()));
            }
        }
        Ok(Some((all, maps.pop().map(|(_, map)| map))))
    }

    /// One rig for all `paths`, or the standard one for none, with all its clips or the chosen one.
    pub fn rig(
        &self,
        paths: &[PathBuf],
        choice: Choice,
        fitting: &Fitting,
    ) -> Result<(Rig, Option<Asset>)> {
        let mut files = Vec::new();
        let gathered = self.gather(paths, fitting, |path, asset| {
            files.push((path, self.describe(asset), asset.clips.len()))
        })?;
        let gathered = gathered.map(|(asset, _)| asset);
        let standard;
        let (skeleton, clips) = match &gathered {
            Some(asset) => (&asset.skeleton, &asset.clips[..]),
            None => {
                standard = scene::standard_rig();
                (standard.skeleton(), standard.clips())
            }
        };
        let real = (0..clips.len()).filter(|&index| !clips[index].is_placeholder());
        let kept = match choice {
            Choice::All => real.collect(),
            Choice::First => real.take(1).collect(),
            Choice::Named(name) => vec![choose_clip(clips, name)?],
        };
        let rig = Rig::new(skeleton.clone(), kept.iter().map(|&it| clips[it].clone()).collect())?;
        let mut first = 0;
        for (path, assumed, clips) in files {
            let is_own = |clip: &usize| (first..first + clips).contains(&kept[*clip]);
            let own = Vec::from_iter((0..kept.len()).filter(is_own));
            first += clips;
            let content = match own[..] {
                [clip] if clips == 1 => describe_cuts(&rig.cuts(clip)?),
                [clip] => {
                    format!(
                        "clip {:?} of {clips}, {}",
                        rig.clips()[clip].name(),
                        describe_cuts(&rig.cuts(clip)?)
                    )
                }
                _ => count(own.len(), "clip"),
            };
            console::note(format_args!("{}: {assumed}; {content}", path.display()));
        }
        console::warn_all(rig.warnings());
        Ok((rig, gathered))
    }

    pub fn describe(&self, asset: &Asset) -> String {
        let found = match asset.format() {
            "bvh" | "positions" | "smpl" => "detected",
            _ => "the file's",
        };
        let source = |stated: bool| if stated { "given" } else { found };
        let unit = source(self.unit.is_some());
        let up = source(self.up.is_some());
        let facing = describe_facing(&asset.skeleton);
        format!("unit {} ({unit}), {} up ({up}), facing {facing}", asset.unit, asset.up)
    }
}

/// Which clips a command wants. A take that moves nothing is chosen only by name.
#[derive(Clone, Copy)]
pub(super) enum Choice<'a> {
    All,
    First,
    /// By name, or else by index.
    Named(&'a str),
}

pub(super) fn choose_clip(clips: &[Clip], choice: &str) -> Result<usize> {
    find_name("clip", choice, clips.iter().map(Clip::name)).or_else(|unknown| {
        let index = choice.parse().map_err(|_| unknown)?;
        let clips = clips.len();
        require!(
            index < clips,
            "there is no clip {index} among {}, counted from 0",
            count(clips, "clip")
        );
        Ok(index)
    })
}

pub(super) fn describe_facing(skeleton: &Skeleton) -> &'static str {
    match (skeleton.stated_forward(), Facing::of(skeleton).hips) {
        (Some(_), _) => "as given",
        (None, Some(_)) => "from the hips",
        (None, None) => "the rest pose's +Z",
    }
}

pub(super) fn describe_cuts(cuts: &[usize]) -> String {
    const SHOWN: usize = 10;
    let frames: Vec<_> = cuts.iter().take(SHOWN).map(usize::to_string).collect();
    match cuts.len() {
        0 => "no cuts".to_owned(),
        1 => format!("a cut into frame {}", frames[0]),
        2..=SHOWN => format!("cuts into frames {}", frames.join(", ")),
        all => format!("cuts into frames {} and {} more", frames.join(", "), all - SHOWN),
    }
}
