//! The parameters of SMPL, SMPL-H and SMPL-X, as an asset.
//!
//! A model's rest pose has Y up whatever the world's axes are, so only the pelvis is converted. The
//! pelvis lies at `trans` plus its own rest position, which does not turn with it.

mod average;
mod model;
mod parameters;

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use itertools::Itertools;

pub(super) use average::Family;
pub(super) use model::BodyModel;
pub(super) use parameters::MOTION_X_COLUMNS;

use super::cutting::{Form, Source};
use super::layout::Layout;
use super::{ArrayReader, Arrays, Attempt, Context, GAPS_FILLED};
use crate::error::require;
use crate::formats::judge::{Figure, Sample};
use crate::formats::keyed::Space;
use crate::formats::space::origin_for;
use crate::formats::{Asset, ImportOptions, Origin, Unit, Up};
use crate::math::{DTransform, turn_about};
use crate::{Clip, Joint, Result, Skeleton, Transform};
use average::{AverageJoint, BODY_JOINTS};
use parameters::{Parameters, Stored, rotation_vector};

/// All of Motion-X has this rate, and its files do not say so.
const MOTION_X_FPS: f64 = 30.0;
/// A pelvis that is this fast in most frames, in m/s, has a translation in a smaller unit.
const FASTEST: f64 = 15.0;

/// Whether `--array` with this name means the parameters.
pub(super) fn is_pose_name(name: &str) -> bool {
    parameters::WHOLE.contains(&name) || parameters::BODY.contains(&name)
}

pub(super) fn is_betas_name(name: &str) -> bool {
    parameters::BETAS.contains(&name)
}

/// What a clip's parameters need besides its frames.
#[derive(Debug)]
pub(super) struct Shape {
    pub betas: Vec<f64>,
    /// The pelvis's offset from `trans`, in metres.
    pelvis: DVec3,
}

/// A clip's rotation vectors, frame after frame, and its translations, in a file with `space`.
pub(super) fn parameters_of(clip: &Clip, shape: &Shape, space: Space) -> [Vec<DVec3>; 2] {
    let back = turn_to_engine(space.up).conjugate();
    let mut rotations = Vec::new();
    let mut translations = Vec::new();
    for frame in clip.frames() {
        let pelvis = frame[0].widen();
        let position = back * (pelvis.position + DVec3::from(clip.origin()));
        translations.push((position - shape.pelvis) / space.metres);
        rotations.push(rotation_vector(back * pelvis.rotation));
        rotations.extend(frame[1..].iter().map(|joint| rotation_vector(joint.widen().rotation)));
    }
    [rotations, translations]
}

/// `None` if the archive holds no parameters.
pub(super) fn read(
    arrays: &Arrays,
    context: &Context,
    options: &ImportOptions,
    reader: &ArrayReader,
) -> Result<Option<Asset>> {
    let Some(stored) = Stored::gather(arrays, context)? else { return Ok(None) };
    let clips = context.clips(&stored.array, &stored.layout, |take| stored.clip(take))?;
    asset(clips, stored.family, stored.warnings, options, reader).map(Some)
}

/// Reads arrays of Motion-X's columns, each with its name.
pub(super) fn read_motion_x(
    arrays: &[(&str, Layout, &[f64])],
    mut context: Context,
    options: &ImportOptions,
    reader: &ArrayReader,
) -> Result<Asset> {
    let mut warnings = Vec::new();
    if context.fps.is_none() {
        context.fps = Some(MOTION_X_FPS);
        warnings.push(format!("it is read at Motion-X's {MOTION_X_FPS} fps; --fps states another"));
    }
    let mut clips = Vec::new();
    for (name, layout, values) in arrays {
        clips.extend(context.clips(name, layout, |take| {
            let values = layout.clip(values, take.index, take.frames.clone());
            Parameters::of_motion_x(take, &values)
        })?);
    }
    asset(clips, Family::SmplX, warnings, options, reader)
}

/// The joints that a file's parameters turn, and where their rest positions come from.
struct Body<'a> {
    joints: Vec<AverageJoint>,
    model: Option<&'a BodyModel>,
}

impl<'a> Body<'a> {
    fn new(
        family: Family,
        model: Option<&'a BodyModel>,
        clips: &[Parameters],
        warnings: &mut Vec<String>,
    ) -> Self {
        let mut joints = family.average_joints();
        let name = family.name();
        let Some(model) = model else {
            warnings.push(format!(
                "{name} parameters on an average skeleton; --body-model gives the exact joints"
            ));
            return Self { joints, model };
        };
        if family != model.family && family != Family::Body {
            joints.truncate(BODY_JOINTS);
            warnings.push(format!(
                "it has {name}'s joints and {} has {}'s, so only the body's {BODY_JOINTS} are \
                 read, and they may not be exact",
                model.name,
                model.family.name()
            ));
        }
        let known = model.betas();
        if clips.iter().any(|clip| clip.betas.iter().skip(known).any(|&beta| beta != 0.0)) {
            warnings.push(format!("{} has {known} betas, so the rest are not used", model.name));
        }
        Self { joints, model: Some(model) }
    }

    /// Each joint's offset from its parent in a clip's shape, and the pelvis's from `trans`.
    fn offsets(&self, clip: &Parameters) -> Vec<DVec3> {
        let Some(model) = self.model else {
            return self.joints.iter().map(|joint| joint.offset).collect();
        };
        let rest = model.joints(&clip.betas);
        let bones = self.joints.iter().zip(&rest).skip(1).map(|(it, at)| at - rest[it.parent]);
        std::iter::once(rest[0]).chain(bones).collect()
    }

    /// A skeleton with `offsets`, whose lowest joint rests on the floor.
    fn skeleton(&self, offsets: &[DVec3]) -> Result<Skeleton> {
        let mut heights = vec![0.0];
        for (joint, offset) in self.joints.iter().zip(offsets).skip(1) {
            heights.push(heights[joint.parent] + offset.y);
        }
        let pelvis = -DVec3::Y * heights.into_iter().fold(0.0, f64::min);
        let joint = |(index, joint): (usize, &AverageJoint)| {
            let position = if index == 0 { pelvis } else { offsets[index] };
            let rest = Transform::narrow(DTransform::rigid(position, DQuat::IDENTITY));
            Joint::new(&joint.name, (index > 0).then_some(joint.parent), rest)
        };
        Skeleton::new(self.joints.iter().enumerate().map(joint).collect())
    }
}

/// A frame's local transforms, in metres and in the file's axes.
fn pose(
    clip: &Parameters,
    frame: usize,
    offsets: &[DVec3],
    metres: f64,
) -> impl Iterator<Item = DTransform> {
    let (vectors, translation) = clip.frame(frame);
    vectors.iter().zip(offsets).enumerate().map(move |(joint, (vector, &offset))| {
        let position = if joint == 0 { offset + translation * metres } else { offset };
        DTransform::rigid(position, turn_about(vector.normalize_or_zero(), vector.length()))
    })
}

/// The turn from the axes of a file with `up` to the engine's.
fn turn_to_engine(up: Up) -> DQuat {
    let [x, y, z] = DVec3::AXES.map(|axis| DVec3::from(up.convert(axis.into())));
    DQuat::from_mat3(&DMat3::from_cols(x, y, z))
}

fn clip(parameters: &Parameters, offsets: &[DVec3], space: Space) -> Result<Clip> {
    let turn = turn_to_engine(space.up);
    let place = |position: DVec3| DVec3::from(space.up.convert(position.into()));
    let origin = origin_for(place(parameters.frame(0).1 * space.metres));
    let mut transforms = Vec::with_capacity(parameters.frames() * offsets.len());
    for frame in 0..parameters.frames() {
        for (joint, mut local) in pose(parameters, frame, offsets, space.metres).enumerate() {
            if joint == 0 {
                local = DTransform::rigid(place(local.position) - origin, turn * local.rotation);
            }
            transforms.push(Transform::narrow(local));
        }
    }
    let take = &parameters.take;
    let mut clip =
        Clip::new(&take.name, take.fps, offsets.len(), transforms)?.measured_from(origin);
    clip.missing = parameters.missing.as_slice().into();
    Ok(clip)
}

/// Whether the translation is too fast for a body in most frames, if it is in metres.
fn is_too_fast(clip: &Parameters) -> bool {
    let steps = (0..clip.frames()).map(|frame| clip.frame(frame).1).tuple_windows();
    2 * steps.filter(|(from, to)| from.distance(*to) * clip.take.fps > FASTEST).count()
        > clip.frames()
}

fn asset(
    attempts: Vec<Attempt<Parameters>>,
    family: Family,
    mut warnings: Vec<String>,
    options: &ImportOptions,
    reader: &ArrayReader,
) -> Result<Asset> {
    let (takes, mut unusable): (Vec<_>, Vec<_>) = attempts.into_iter().partition_result();
    require!(!takes.is_empty(), "{}", unusable[0].1);
    let body = Body::new(family, reader.model.as_ref(), &takes, &mut warnings);
    let offsets = Vec::from_iter(takes.iter().map(|take| body.offsets(take)));
    let mut skeleton = body.skeleton(&offsets[0])?;
    let unit = options.unit.unwrap_or(Unit::METRE);

    let lengths = Vec::from_iter(takes.iter().map(|it| (it.frames(), it.take.fps)));
    let sample = Sample::take(&lengths, |picks| {
        let positions = |&(clip, frame): &(usize, usize)| {
            let mut pose = Vec::from_iter(pose(&takes[clip], frame, &offsets[clip], unit.metres()));
            skeleton.compose(&mut pose);
            pose.iter().map(|joint| joint.position).collect()
        };
        picks.iter().map(positions).collect()
    });
    let figure = Figure::of_positions(&skeleton, sample, true).with_rough_heights();
    let (space, doubts) = figure.detect(&ImportOptions { unit: Some(unit), ..*options }, &[]);

    let mut clips = Vec::new();
    let mut places = Vec::new();
    let mut shapes = Vec::new();
    for (take, offsets) in takes.iter().zip(&offsets) {
        match clip(take, offsets, space) {
            Ok(clip) => {
                clips.push(clip);
                places.push(take.take.clone());
                shapes.push(Shape { betas: take.betas.clone(), pelvis: offsets[0] });
            }
            Err(error) => unusable.push((take.take.name.clone(), error.to_string())),
        }
    }
    require!(!clips.is_empty(), "{}", unusable[0].1);
    if let Some(forward) = options.forward {
        skeleton = skeleton.facing(forward.0)?;
    }
    if clips.iter().any(|clip| !clip.missing.is_empty()) {
        warnings.push(GAPS_FILLED.to_owned());
    }
    let source = Source { takes: places, form: Form::Smpl(shapes) };
    let asset = Asset::new(skeleton, clips, space, Origin::Smpl(Arc::new(source)))?;
    let mut asset = Asset { warnings, unusable, ..asset }.doubted(doubts);
    if options.unit.is_none() && takes.iter().any(is_too_fast) {
        asset.unit_uncertain = true;
        asset.warnings.push(format!(
            "the unit is uncertain: in m, trans moves faster than {FASTEST} m/s; --unit states it"
        ));
    }
    Ok(asset)
}
