//! Some frames of a clip, as a file of their own.

use std::ops::Range;
use std::path::Path;

use super::arrays::ArrayCutter;
use super::keyed::Space;
use super::{Asset, Origin, Unit, Up, bvh, gltf};
use crate::error::AtPath;
use crate::{Baked, Clip, Result, text};

/// The rate, unit and up axis to write. Each that is `None` stays the source's own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conversion {
    pub rate: Option<f64>,
    pub unit: Option<Unit>,
    pub up: Option<Up>,
}

impl Conversion {
    /// Whether anything is stated. Then every file is written anew, also one that needs no change,
    /// so that a dataset's files all have one form.
    pub fn is_some(self) -> bool {
        self.rate.is_some() || self.unit.is_some() || self.up.is_some()
    }

    /// The extension of what is written from a `source` of that [`Asset::format`].
    pub fn extension(self, format: &str, source: &Path) -> &'static str {
        let is_npy = source.extension().is_some_and(|it| it.eq_ignore_ascii_case("npy"));
        match format {
            "bvh" => "bvh",
            "smpl" if self.is_some() => "npz",
            "smpl" | "positions" if is_npy => "npy",
            "smpl" | "positions" => "npz",
            _ => "glb",
        }
    }

    /// The unit and up axis of what is written from a source that was read with `unit` and `up`.
    pub fn space(self, format: &str, unit: Unit, up: Up) -> (Unit, Up) {
        match format {
            "gltf" => (unit, up),
            "fbx" => (Unit::METRE, Up::Y),
            _ => (self.unit.unwrap_or(unit), self.up.unwrap_or(up)),
        }
    }

    /// How many frames are written for so many `frames` at `fps`.
    pub fn frames(self, frames: usize, fps: f64) -> usize {
        self.rate.map_or(frames, |rate| ((frames - 1) as f64 / fps * rate + 0.001) as usize + 1)
    }
}

/// Cuts pieces from one file. Without a conversion, BVH and arrays keep their own numbers.
pub(crate) struct Cutter<'a> {
    /// The file's asset, with the unit and up axis to write.
    asset: Asset,
    bytes: &'a [u8],
    arrays: Option<ArrayCutter<'a>>,
    conversion: Conversion,
}

impl<'a> Cutter<'a> {
    /// `asset` was read from `bytes`.
    pub fn new(asset: &'a Asset, bytes: &'a [u8], conversion: Conversion) -> Result<Self> {
        let arrays = match &asset.origin {
            Origin::Positions(source) | Origin::Smpl(source) => {
                Some(ArrayCutter::new(source, bytes)?)
            }
            _ => None,
        };
        let (unit, up) = conversion.space(asset.format(), asset.unit, asset.up);
        Ok(Self { asset: Asset { unit, up, ..asset.clone() }, bytes, arrays, conversion })
    }

    /// The file of some `frames` of a clip, which must have them.
    pub fn cut(&self, clip: usize, frames: Range<usize>) -> Result<Vec<u8>> {
        let asset = &self.asset;
        let source = &asset.clips[clip];
        if let Some(arrays) = &self.arrays {
            if !self.conversion.is_some() {
                return arrays.cut(clip, frames);
            }
            let space = Space { metres: asset.unit.metres(), up: asset.up };
            return arrays.convert(clip, &self.resample(source, frames)?, &asset.skeleton, space);
        }
        let is_bvh = matches!(asset.origin, Origin::Bvh);
        if is_bvh && !self.conversion.is_some() {
            return Ok(bvh::cut(&text::decode_all(self.bytes), frames, source.fps())?.into_bytes());
        }
        let baked = Baked::unchanged(self.resample(source, frames)?, &asset.skeleton);
        if !is_bvh {
            return Ok(gltf::write(asset, &baked)?.0);
        }
        let mut bytes = Vec::new();
        bvh::write(asset, &baked, &mut bytes).at(source.name().as_ref())?;
        Ok(bytes)
    }

    fn resample(&self, clip: &Clip, frames: Range<usize>) -> Result<Clip> {
        let rate = self.conversion.rate.unwrap_or(clip.fps());
        // A GLB keeps a clip's other channels, such as morph weights, only if it is the file's own.
        if rate == clip.fps() && frames.len() == clip.frames().len() {
            return Ok(clip.clone());
        }
        let count = self.conversion.frames(frames.len(), clip.fps());
        let last = (frames.end - 1) as f64;
        let frame_of = |at: usize| (frames.start as f64 + at as f64 * clip.fps() / rate).min(last);
        Ok(clip.resampled(rate, count, frame_of)?.measured_from(clip.origin().into()))
    }
}
