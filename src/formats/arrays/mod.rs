//! Motion as machine-learning datasets store it in .npy and .npz files: bare joint positions,
//! features, and SMPL's parameters.

mod body;
mod choice;
mod cutting;
mod features;
mod layout;
mod npy;
mod order;
mod pickles;
mod points;
mod smpl;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub(super) use cutting::{ArrayCutter, Source};
pub(crate) use npy::is_arrays;
pub(super) use npy::{Arrays, MAGIC as NPY_MAGIC};
pub(crate) use pickles::pickle_advice;

use super::{Asset, Found, ImportOptions, check_clip_count};
use crate::error::{require, unknown_name};
use crate::settings::EvalSettings;
use crate::{Error, Result};
use choice::Candidate;
use layout::{Content, Layout};
use npy::{Header, Kind};
use order::JointOrder;
use points::{Bones, Points};
use smpl::BodyModel;

const EXPECTED: &str = "expected floats of shape [frames, joints, 3], [frames, joints × 3] or \
    [clips, joints, 3, frames], 263, 251 or 322 columns, or SMPL's poses";
const NO_RATE: &str = "it carries no frame rate; state it with --fps, or among other formats with \
    --set eval.positions_fps=F";
const GAPS_FILLED: &str = "numbers that are not finite are filled in from the frames around them";

/// The names under which an archive states its rate, and the frames of each clip before padding.
const RATES: [&str; 6] =
    ["fps", "mocap_framerate", "mocap_frame_rate", "frame_rate", "framerate", "frameRate"];
const LENGTHS: [&str; 3] = ["lengths", "m_length", "m_lengths"];

/// How .npy and .npz files are read, besides what [`ImportOptions`] says for every format.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ArrayOptions {
    /// The name of the one array to read from each archive. `None` reads those that are clips.
    pub array: Option<String>,
    /// An SMPL, SMPL-H or SMPL-X model as `.npz`, which gives parameters their exact joints. `None`
    /// puts them on an average skeleton.
    pub body_model: Option<PathBuf>,
}

/// [`ArrayOptions`] and the settings for bare positions, checked and loaded once for many files.
#[derive(Debug, Default)]
pub(crate) struct ArrayReader {
    array: Option<String>,
    model: Option<BodyModel>,
    order: Option<JointOrder>,
    /// The rate of arrays that state none.
    usual_fps: Option<f64>,
}

/// What is known of a clip besides its numbers.
#[derive(Clone, Debug)]
struct Take {
    name: String,
    fps: f64,
    /// The name and the layout of the array that the clip is in.
    array: String,
    layout: Layout,
    /// The clip's index along its array's axis of clips, or 0 if there is none.
    index: usize,
    /// The clip's frames in its array.
    frames: Range<usize>,
}

/// Something made of a clip, or the clip's name and why it cannot be used.
type Attempt<T> = Result<T, (String, String)>;

/// What an archive says about all its clips.
struct Context<'a> {
    fps: Option<f64>,
    /// How many frames each clip has: before its padding, or among clips that lie end to end.
    lengths: Option<Vec<f64>>,
    /// The name of a clip whose array has none.
    stem: &'a str,
}

impl Context<'_> {
    /// Calls `make` for each clip of an array.
    fn clips<T>(
        &self,
        array: &str,
        layout: &Layout,
        make: impl Fn(Take) -> Result<T>,
    ) -> Result<Vec<Attempt<T>>> {
        let frames = layout.frames as f64;
        require!(layout.clips() > 0 && frames > 0.0 && layout.width > 0, "its array is empty");
        let fps = self.fps.ok_or_else(|| Error::Argument(NO_RATE.to_owned()))?;
        require!((1e-3..=1e6).contains(&fps), "{fps} frames a second is outside 0.001 to 1000000");
        let lengths = self.lengths_of(layout)?;
        let name =
            if array.is_empty() || layout.content == Content::Smpl { self.stem } else { array };
        let is_alone = layout.batch.is_none() && lengths.len() == 1;
        // Padded, so that names sort as their numbers do.
        let digits = (lengths.len() - 1).to_string().len();
        let mut attempts = Vec::new();
        let mut start = 0;
        for (number, length) in lengths.into_iter().enumerate() {
            let name = if is_alone { name.to_owned() } else { format!("{name}_{number:0digits$}") };
            if length.fract() != 0.0 || !(1.0..=frames).contains(&length) {
                let problem =
                    format!("its length of {length} is no whole number from 1 to {frames}");
                attempts.push(Err((name, problem)));
                continue;
            }
            let frames = start..start + length as usize;
            let index = if layout.batch.is_some() { number } else { 0 };
            if layout.batch.is_none() {
                start = frames.end;
            }
            let take = Take {
                name: name.clone(),
                fps,
                array: array.to_owned(),
                layout: *layout,
                index,
                frames,
            };
            attempts.push(make(take).map_err(|error| (name, error.to_string())));
        }
        Ok(attempts)
    }

    /// How many frames each clip of an array has.
    fn lengths_of(&self, layout: &Layout) -> Result<Vec<f64>> {
        let frames = layout.frames as f64;
        let Some(lengths) = &self.lengths else { return Ok(vec![frames; layout.clips()]) };
        let count = lengths.len();
        if let Some(clips) = layout.batch {
            require!(count == clips, "lengths has {count} entries, and the clips are {clips}");
            return Ok(lengths.clone());
        }
        check_clip_count(count)?;
        let lie_end_to_end =
            lengths.iter().all(|&it| it >= 0.0) && lengths.iter().sum::<f64>() == frames;
        // Other lengths beside a single clip are those of something else, such as its bones.
        Ok(if count == 1 || lie_end_to_end { lengths.clone() } else { vec![frames] })
    }

    fn points(&self, name: &str, layout: &Layout, values: &[f64]) -> Result<Vec<Attempt<Points>>> {
        self.clips(name, layout, |take| {
            let values = layout.clip(values, take.index, take.frames.clone());
            Points::new(take, &values, layout.width)
        })
    }

    /// The bones that the first clip of an array of points shows.
    fn bones(&self, layout: &Layout, values: &[f64]) -> Bones {
        if values.is_empty() {
            return Bones::None;
        }
        let length = self.lengths_of(layout).map_or(0, |lengths| lengths[0] as usize);
        let frames = if (1..layout.frames).contains(&length) { length } else { layout.frames };
        Bones::of(&layout.clip(values, 0, 0..frames), layout.width / 3)
    }
}

impl ArrayReader {
    pub fn new(options: &ArrayOptions, settings: &EvalSettings) -> Result<Self> {
        Ok(Self {
            array: options.array.clone(),
            model: options.body_model.as_deref().map(BodyModel::load).transpose()?,
            order: JointOrder::stated(settings)?,
            usual_fps: Some(settings.positions_fps).filter(|&rate| rate > 0.0),
        })
    }

    /// A hash of the body model's joints, by which a changed model is noticed.
    pub fn model_hash(&self) -> Option<u64> {
        self.model.as_ref().map(BodyModel::hash)
    }

    /// How many numbers each clip of a batch in memory has.
    pub fn check_batch(
        &self,
        len: usize,
        shape: &[usize],
        options: &ImportOptions,
    ) -> Result<usize> {
        let layout = layout_in_memory(len, shape)?;
        require!(layout.batch.is_some(), "{shape:?} has no axis of clips");
        if layout.content != Content::MotionX {
            self.context_in_memory(options).clips("", &layout, |_| Ok(()))?;
        }
        Ok(len / layout.clips())
    }

    /// Reads an array that is in memory.
    pub fn read_values(
        &self,
        values: &[f64],
        shape: &[usize],
        options: &ImportOptions,
    ) -> Result<Asset> {
        let layout = layout_in_memory(values.len(), shape)?;
        let context = self.context_in_memory(options);
        if layout.content == Content::MotionX {
            return smpl::read_motion_x(&[("", layout, values)], context, options, self);
        }
        points::asset(context.points("", &layout, values)?, options, self)
    }

    fn context_in_memory(&self, options: &ImportOptions) -> Context<'static> {
        Context { fps: options.fps.or(self.usual_fps), lengths: None, stem: "clip" }
    }

    /// Reads a .npy or .npz file.
    pub(super) fn read(&self, bytes: &[u8], path: &Path, options: &ImportOptions) -> Result<Found> {
        let arrays = Arrays::open(bytes)?;
        let numbers = |names: &[&str]| arrays.find(names).map(|it| arrays.numbers(it)).transpose();
        let stated_fps = numbers(&RATES)?.and_then(|rates| rates.first().copied());
        let context = Context {
            fps: options.fps.or(stated_fps).or(self.usual_fps),
            lengths: numbers(&LENGTHS)?,
            stem: &path.file_stem().unwrap_or_default().to_string_lossy(),
        };
        let mut picked = None;
        if let Some(name) = self.array.as_deref().filter(|_| arrays.is_archive()) {
            picked = arrays.headers.iter().find(|header| header.name == name);
            if picked.is_none() {
                let names = arrays.headers.iter().map(|header| header.name.as_str());
                return Ok(Found::Nothing(unknown_name("array", name, names)));
            }
        }
        if picked.is_none_or(|header| smpl::is_pose_name(&header.name))
            && let Some(asset) = smpl::read(&arrays, &context, options, self)?
        {
            return Ok(Found::Animation(Box::new(asset)));
        }
        let (chosen, left_out) = match picked {
            Some(header) => {
                let layout = Layout::of(&header.shape).filter(|_| header.is_numeric());
                let sure = layout.map(|it| (header, Layout { needs_bones: false, ..it }));
                (Vec::from_iter(sure), Vec::new())
            }
            None => choice::choose(&arrays.headers),
        };
        let Some(mut asset) = self.read_chosen(&arrays, &chosen, context, options)? else {
            return Ok(Found::Nothing(why_no_clip(&arrays, picked)));
        };
        let left_out =
            Vec::from_iter(left_out.iter().filter(|it| !it.1.needs_bones).map(|it| it.0));
        if !left_out.is_empty() {
            let listed = choice::listed(left_out.into_iter());
            asset.warnings.push(format!("not read as clips: {listed}; --array picks one"));
        }
        Ok(Found::Animation(Box::new(asset)))
    }

    /// `None` if none of the `chosen` arrays turns out to hold a body.
    fn read_chosen(
        &self,
        arrays: &Arrays,
        chosen: &[Candidate],
        context: Context,
        options: &ImportOptions,
    ) -> Result<Option<Asset>> {
        check_clip_count(chosen.iter().fold(0, |sum, it| it.1.clips().saturating_add(sum)))?;
        let mut motion_x = Vec::new();
        let mut attempts = Vec::new();
        for (header, layout) in chosen {
            let name = header.name.as_str();
            let values = arrays.numbers(header)?;
            if layout.content == Content::MotionX {
                motion_x.push((name, *layout, values));
                continue;
            }
            let is_stated = self.order.as_ref().is_some_and(|it| 3 * it.len() == layout.width);
            if layout.needs_bones && !is_stated && context.bones(layout, &values) == Bones::None {
                continue;
            }
            match context.points(name, layout, &values) {
                Ok(clips) => attempts.extend(clips),
                Err(error) => attempts.push(Err((name.to_owned(), error.to_string()))),
            }
        }
        if !motion_x.is_empty() {
            let arrays = Vec::from_iter(motion_x.iter().map(|it| (it.0, it.1, &it.2[..])));
            return smpl::read_motion_x(&arrays, context, options, self).map(Some);
        }
        (!attempts.is_empty()).then(|| points::asset(attempts, options, self)).transpose()
    }
}

fn layout_in_memory(len: usize, shape: &[usize]) -> Result<Layout> {
    let wrong = || Error::Argument(format!("{EXPECTED}, found {shape:?}"));
    let layout = Layout::of(shape).ok_or_else(wrong)?;
    let count = shape.iter().try_fold(1usize, |count, &axis| count.checked_mul(axis));
    require!(count == Some(len), "{len} numbers do not fill {shape:?}");
    require!(len > 0, "an array of shape {shape:?} is empty");
    Ok(layout)
}

/// Why a file gave no clip, or the array that was `picked` did not.
fn why_no_clip(arrays: &Arrays, picked: Option<&Header>) -> String {
    let headers = picked.map_or(&arrays.headers[..], std::slice::from_ref);
    if headers.iter().any(|header| header.kind == Kind::Pickle) {
        let load = if arrays.is_archive() { pickles::IN_NPZ } else { pickles::IN_NPY };
        return pickles::advice("", load);
    }
    let found = choice::listed(headers.iter().filter(|header| header.is_numeric()));
    let has_shape = |it: &Header| it.kind == Kind::Float && Layout::of(&it.shape).is_some();
    if !headers.iter().any(has_shape) {
        format!("{EXPECTED}, found {found}")
    } else if arrays.is_archive() {
        format!("no name or bones show joint positions among {found}; --array picks one")
    } else {
        format!(
            "its columns keep no bones, so {found} is not taken for positions; reshape it to \
             [frames, joints, 3] if it is, or save SMPL's rotations as poses in a .npz file"
        )
    }
}

/// For each number that is not finite, its frame.
fn missing_frames(values: &[f64], width: usize) -> Vec<usize> {
    let numbers = values.iter().enumerate();
    numbers.filter(|(_, it)| !it.is_finite()).map(|(at, _)| at / width).collect()
}
