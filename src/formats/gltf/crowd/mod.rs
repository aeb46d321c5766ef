//! A recording as one animated glTF scene, with a copy of one figure for each character.

mod body;
mod build;
mod capsules;
mod curves;
mod figure;
mod fit;
mod lists;
#[cfg(feature = "cli")]
mod meshes;
mod model;
mod scene;
mod spool;
mod stays;
#[cfg(feature = "cli")]
mod surface;
mod thinning;

use std::ops::RangeInclusive;
use std::path::Path;

use glam::DVec3;
use rayon::prelude::*;

use crate::error::require;
use crate::settings::Channel;
use crate::{Asset, Error, Recording, Result, files, memory};
pub(crate) use build::Build;
use curves::Animator;
use scene::{MAX_BYTES, Scene};
use stays::{Selection, Stay};
#[cfg(feature = "cli")]
pub(crate) use surface::Surface;

/// How many characters are thinned at once, for each thread.
const BATCH: usize = 2;
/// How many characters of a larger crowd are tried to foresee the file's size.
const SAMPLED: usize = 16;
/// How far too high that forecast may be.
const FORECAST_ERROR: f64 = 1.25;

/// Which part of a recording [`export`] writes, and how exactly.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The times of the frames to write, in seconds on the recording's clock. The default is all.
    pub times: RangeInclusive<f64>,
    /// The ids of the characters to write. Empty means all.
    pub ids: Vec<RangeInclusive<u64>>,
    /// The most characters to write. Those that start nearest the middle of the crowd are kept.
    pub characters: Option<usize>,
    /// How far leaving out keys may move a joint, or any point within 10 cm of it, in metres. The
    /// default is 5 mm, and the range 0 to 1 m.
    pub tolerance: f64,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self { times: 0.0..=f64::INFINITY, ids: Vec::new(), characters: None, tolerance: 0.005 }
    }
}

/// What [`export`] wrote.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exported {
    /// How many characters the scene has.
    pub characters: usize,
    /// How many of the recording's frames it covers.
    pub frames: usize,
    /// The length of its animation, in seconds.
    pub duration: f64,
    /// How many keys all its curves have.
    pub keys: u64,
    /// The size of the file.
    pub bytes: u64,
    /// What was left out or found doubtful, in words.
    pub warnings: Vec<String>,
}

/// Writes a recording as a GLB file with one animation, in which characters appear, move and leave.
///
/// Each character is a skinned copy of `model`, which is the glTF or VRM asset whose skeleton the
/// crowd had. Without one, the bones get a simple body. The recording is read a character at a time,
/// so it may be larger than memory. The file appears whole or not at all.
///
/// # Errors
///
/// [`Error::Limit`] if the file would pass the 4 GiB that a GLB can hold. Others if `path` does not
/// end in `.glb` or cannot be written, if the recording lacks poses or roots, if `options` choose no
/// frame or no character, or if the model has no mesh or does not fit the recording's joints.
pub fn export(
    recording: &Recording,
    model: Option<&Asset>,
    path: impl AsRef<Path>,
    options: &ExportOptions,
) -> Result<Exported> {
    let path = path.as_ref();
    if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("glb")) {
        return Err(Error::file(path, "the output's name must end in .glb"));
    }
    files::check_spares_inputs(path, model.map_or(&[][..], |model| &model.sources))?;
    let tolerance = options.tolerance;
    require!((0.0..=1.0).contains(&tolerance), "a tolerance of {tolerance} m is outside 0 to 1");
    for channel in [Channel::Pose, Channel::Root] {
        let name = channel.name();
        require!(recording.has(channel), "the recording has no {name}; see output.channels");
    }

    let mut warnings = Vec::new();
    if !recording.is_complete() {
        warnings.push("the recording was cut short, or is still being written".to_owned());
    }
    let selection = Selection::new(recording, options)?;
    let (_, pose) = selection.stays[0].placed(recording, selection.stays[0].frames.start)?;
    let build = Build::recorded(recording, pose);
    let chains = recording.rigging().chains.iter().flatten();
    let (figure, assets) = match model {
        Some(model) => model::figure(model, build, &mut warnings)?,
        None => body::figure(build, &Vec::from_iter(chains.map(|it| it.anchor_bone.as_str())))?,
    };
    let animator = Animator::new(recording, &figure, &selection, tolerance);
    if animator.origin != DVec3::ZERO {
        warnings.push(format!(
            "the crowd is around {}, where renderers lose precision; clear the position of the node \
            \"crowd\" to bring it to the origin",
            animator.origin
        ));
    }

    let mut scene = Scene::create(path, &figure, assets, animator.origin)?;
    let foreseen = forecast(&selection.stays, &animator, &scene)?;
    if foreseen > FORECAST_ERROR * MAX_BYTES as f64 {
        return Err(scene::too_large(&format!("about {}", memory::size(foreseen))));
    }
    let mut keys = 0;
    for batch in selection.stays.chunks(BATCH * rayon::current_num_threads()) {
        let animated: Vec<_> = batch.par_iter().map(|stay| animator.curves(stay)).collect();
        for (stay, curves) in batch.iter().zip(animated) {
            let curves = curves?;
            keys += curves.iter().map(|curve| curve.times.len() as u64).sum::<u64>();
            scene.add(stay.id, &curves)?;
        }
    }
    let frames = selection.frames.len();
    Ok(Exported {
        characters: selection.stays.len(),
        frames,
        duration: (frames - 1) as f64 * selection.interval,
        keys,
        bytes: scene.finish()?,
        warnings,
    })
}

/// About how many bytes the characters will take, or 0 for a crowd too small to be worth a trial.
fn forecast(stays: &[Stay], animator: &Animator, scene: &Scene) -> Result<f64> {
    if stays.len() < 4 * SAMPLED {
        return Ok(0.0);
    }
    let bytes_of = |index: usize| {
        let stay = &stays[index * stays.len() / SAMPLED];
        scene.bytes_of(stay.id, &animator.curves(stay)?)
    };
    let sampled = (0..SAMPLED).into_par_iter().map(bytes_of).collect::<Result<Vec<_>>>()?;
    Ok(sampled.iter().sum::<u64>() as f64 * stays.len() as f64 / SAMPLED as f64)
}
