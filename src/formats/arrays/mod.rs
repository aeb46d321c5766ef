//! Bare joint positions, as machine-learning datasets store them in .npy and .npz files.

mod body;
mod humanml;
mod npy;

use std::path::Path;

use glam::DVec3;
use itertools::Itertools;

pub(super) use body::is_known_order;
pub(super) use npy::MAGIC as NPY_MAGIC;
pub(crate) use npy::is_arrays;
pub(super) use npy::read as read_arrays;

use super::judge::{Doubts, Figure, Sample};
use super::keyed::{Space, check_joint_count};
use super::{Asset, ImportOptions, Origin, Unit, Up, check_clip_count};
use crate::error::require;
use crate::{Clip, Error, Result, Transform};

pub(super) const EXPECTED: &str = "expected floats of shape [frames, joints, 3] or [frames, 263]";

const NO_RATE: &str = "positions carry no frame rate; state it with --fps, or among other formats \
    with --set eval.positions_fps=F";

/// How many clips an array holds, and the numbers in a frame.
fn layout(shape: &[usize]) -> Option<(Option<usize>, usize)> {
    match *shape {
        [_, humanml::FEATURES] => Some((None, humanml::FEATURES)),
        [clips, _, humanml::FEATURES] => Some((Some(clips), humanml::FEATURES)),
        [_, joints, 3] => Some((None, joints.saturating_mul(3))),
        [clips, _, joints, 3] => Some((Some(clips), joints.saturating_mul(3))),
        _ => None,
    }
}

/// The array's layout and its rate.
fn check(
    len: usize,
    shape: &[usize],
    options: &ImportOptions,
) -> Result<(Option<usize>, usize, f64)> {
    let wrong = || Error::Argument(format!("{EXPECTED}, found {shape:?}"));
    let (batch, width) = layout(shape).ok_or_else(wrong)?;
    let count = shape.iter().try_fold(1usize, |count, &axis| count.checked_mul(axis));
    require!(count == Some(len), "{len} numbers do not fill {shape:?}");
    require!(len > 0, "an array of shape {shape:?} is empty");
    let fps = options.fps.ok_or_else(|| Error::Argument(NO_RATE.to_owned()))?;
    require!((1e-3..=1e6).contains(&fps), "{fps} frames a second is outside 0.001 to 1000000");
    Ok((batch, width, fps))
}

/// How many numbers each clip of a batch has.
pub(crate) fn check_batch(len: usize, shape: &[usize], options: &ImportOptions) -> Result<usize> {
    let none = || Error::Argument(format!("{shape:?} has no axis of clips"));
    Ok(len / check(len, shape, options)?.0.ok_or_else(none)?)
}

/// One clip's positions, in the array's own unit and axes.
struct Points {
    name: String,
    fps: f64,
    joints: usize,
    /// Frame after frame, each of every joint. All are finite.
    positions: Vec<DVec3>,
    /// For each number of the array that was not, its frame.
    missing: Vec<usize>,
    /// Whether they come from HumanML3D's features, which are defined in metres with Y up.
    are_features: bool,
}

impl Points {
    fn new(name: &str, fps: f64, values: &[f64], width: usize) -> Result<Self> {
        let are_features = width == humanml::FEATURES;
        let joints = if are_features { humanml::JOINTS } else { width / 3 };
        check_joint_count(joints)?;
        let mut positions: Vec<_> = if are_features {
            humanml::positions(values).into_iter().map(DVec3::from).collect()
        } else {
            values.chunks(3).map(DVec3::from_slice).collect()
        };
        (0..joints).try_for_each(|joint| body::fill_gaps(&mut positions, joint, joints))?;
        // Features that positions do not need count too, because a model will read them.
        let numbers = values.iter().enumerate();
        let missing = numbers.filter(|(_, it)| !it.is_finite()).map(|(at, _)| at / width).collect();
        Ok(Self { name: name.to_owned(), fps, joints, positions, missing, are_features })
    }

    fn into_clip(self, space: Space) -> Attempt<Clip> {
        let mut clip = body::clip(&self.name, self.fps, self.positions, self.joints, space)
            .map_err(|error| (self.name, error.to_string()))?;
        clip.missing = self.missing.into();
        Ok(clip)
    }
}

/// Something made of a clip, or the clip's name and why it cannot be used.
type Attempt<T> = Result<T, (String, String)>;

fn clips(
    name: &str,
    values: &[f64],
    shape: &[usize],
    options: &ImportOptions,
) -> Result<Vec<Attempt<Points>>> {
    let (batch, width, fps) = check(values.len(), shape, options)?;
    let digits = (batch.unwrap_or(1) - 1).to_string().len();
    let attempt = |(index, values): (usize, &[f64])| {
        // Padded, so that names sort as their numbers do.
        let name = batch.map_or(name.to_owned(), |_| format!("{name}_{index:0digits$}"));
        Points::new(&name, fps, values, width).map_err(|error| (name, error.to_string()))
    };
    Ok(values.chunks(values.len() / batch.unwrap_or(1)).enumerate().map(attempt).collect())
}

/// The one unit and up axis of clips that all have so many `joints`.
fn detect(clips: &[Points], joints: usize, options: &ImportOptions) -> Result<(Space, Doubts)> {
    let lengths = Vec::from_iter(clips.iter().map(|it| (it.positions.len() / joints, it.fps)));
    let sample = Sample::take(&lengths, |picks| {
        let pose =
            |&(clip, frame): &(usize, usize)| &clips[clip].positions[frame * joints..][..joints];
        picks.iter().map(|pick| pose(pick).to_vec()).collect()
    });
    let skeleton = body::skeleton(&vec![Transform::IDENTITY; joints])?;
    let figure = Figure::of_positions(&skeleton, sample, is_known_order(joints));
    Ok(if clips.iter().all(|clip| clip.are_features) {
        figure.detect(&ImportOptions { up: options.up.or(Some(Up::Y)), ..*options }, &[Unit::METRE])
    } else {
        figure.detect(options, &Unit::METRIC)
    })
}

/// An archive may hold other points too, such as markers. The first array decides.
fn asset(attempts: Vec<Attempt<Points>>, options: &ImportOptions) -> Result<Asset> {
    let (mut points, mut unusable): (Vec<_>, Vec<_>) = attempts.into_iter().partition_result();
    require!(!points.is_empty(), "{}", unusable[0].1);
    let joints = points.iter().find(|it| is_known_order(it.joints)).unwrap_or(&points[0]).joints;
    let others = points.extract_if(.., |clip| clip.joints != joints);
    let mut warnings = Vec::from_iter(
        others.map(|it| format!("{:?} is left out: it does not have {joints} joints", it.name)),
    );
    let (space, doubts) = detect(&points, joints, options)?;
    let (clips, failed): (Vec<_>, Vec<_>) =
        points.into_iter().map(|it| it.into_clip(space)).partition_result();
    unusable.extend(failed);
    require!(!clips.is_empty(), "{}", unusable[0].1);
    let mut skeleton = body::skeleton(clips[0].frame(0))?;
    if let Some(forward) = options.forward {
        skeleton = skeleton.facing(space.up.convert(forward.0))?;
    }
    if !is_known_order(joints) {
        warnings.push(format!(
            "no order of {joints} joints is known, so there are no bones, feet or regions"
        ));
    }
    let gappy = clips.iter().filter(|clip| !clip.missing.is_empty()).count();
    warnings.extend((gappy > 0).then(|| {
        "numbers that are not finite are filled in from the frames around them".to_owned()
    }));
    if is_known_order(joints) && clips.iter().all(body::has_no_bones) {
        warnings.push(
            "its bones keep no length, so it may hold rotations and not positions".to_owned(),
        );
    }
    let asset = Asset::new(skeleton, clips, space, Origin::Positions)?;
    Ok(Asset { warnings, unusable, ..asset }.doubted(doubts))
}

pub(super) fn from_positions(
    values: &[f64],
    shape: &[usize],
    options: &ImportOptions,
) -> Result<Asset> {
    asset(clips("clip", values, shape, options)?, options)
}

pub(super) fn read(
    bytes: &[u8],
    path: &Path,
    options: &ImportOptions,
    usual_fps: Option<f64>,
) -> Result<Option<Asset>> {
    let is_rate = |name: &str| ["fps", "mocap_framerate", "mocap_frame_rate"].contains(&name);
    let mut count = 0usize;
    let arrays = npy::read(bytes, |name, shape| {
        let Some((batch, _)) = layout(shape) else { return Ok(is_rate(name)) };
        count = count.saturating_add(batch.unwrap_or(1));
        check_clip_count(count).map(|()| true)
    })?;
    let (rates, arrays): (Vec<_>, Vec<_>) = arrays.into_iter().partition(|it| is_rate(&it.name));
    let stated = rates.first().and_then(|rate| rate.values.first().copied());
    let options = ImportOptions { fps: options.fps.or(stated).or(usual_fps), ..*options };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut all = Vec::new();
    for array in arrays.into_iter().filter(|array| array.is_float) {
        let name = if array.name.is_empty() { &*stem } else { &array.name };
        let attempts = clips(name, &array.values, &array.shape, &options);
        all.extend(
            attempts.unwrap_or_else(|error| vec![Err((name.to_owned(), error.to_string()))]),
        );
    }
    (!all.is_empty()).then(|| asset(all, &options)).transpose()
}
