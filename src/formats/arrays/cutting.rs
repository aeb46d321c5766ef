//! Some frames of a clip in an array, as a .npy or .npz file of their own.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::io::{self, Cursor, Write};
use std::ops::Range;

use glam::DVec3;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::layout::Layout;
use super::smpl::{self, Shape};
use super::{Arrays, LENGTHS, RATES, Take};
use crate::formats::judge;
use crate::formats::keyed::Space;
use crate::math::DTransform;
use crate::{Clip, Error, Result, Skeleton, npy};

/// The most axes that a written array's header has room for.
const MAX_AXES: usize = 5;

/// Where an asset's clips lie in their file, and what it takes to write them as they were.
#[derive(Debug)]
pub(in crate::formats) struct Source {
    /// For each clip, its place.
    pub(super) takes: Vec<Take>,
    pub(super) form: Form,
}

#[derive(Debug)]
pub(super) enum Form {
    Points {
        /// Each joint's index in the array.
        columns: Vec<usize>,
        has_bones: bool,
    },
    /// SMPL's parameters, with each clip's shape.
    Smpl(Vec<Shape>),
}

impl Source {
    /// Whether it is positions in an order that is not known.
    pub fn is_boneless(&self) -> bool {
        matches!(self.form, Form::Points { has_bones: false, .. })
    }
}

/// An array's name, and its bytes as a .npy file.
type Entry = (String, Vec<u8>);

pub(in crate::formats) struct ArrayCutter<'a> {
    source: &'a Source,
    arrays: Arrays<'a>,
    /// The index of each clip's array, by name.
    own: HashMap<&'a str, usize>,
    /// The indices of the arrays that are no clip, and may belong to any.
    shared: Vec<usize>,
    /// Each array's elements, once they are needed. A batch is unpacked once for all its clips.
    elements: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> ArrayCutter<'a> {
    pub fn new(source: &'a Source, bytes: &'a [u8]) -> Result<Self> {
        let arrays = Arrays::open(bytes)?;
        let names: HashSet<_> = source.takes.iter().map(|take| take.array.as_str()).collect();
        let mut own = HashMap::new();
        let mut shared = Vec::new();
        for (index, header) in arrays.headers.iter().enumerate() {
            let name = header.name.as_str();
            let is_writable = header.dtype.is_some() && header.shape.len() <= MAX_AXES;
            if let Some(&name) = names.get(name) {
                own.insert(name, index);
            } else if is_writable && !LENGTHS.contains(&name) && !RATES.contains(&name) {
                shared.push(index);
            }
        }
        let elements = vec![OnceCell::new(); arrays.headers.len()];
        Ok(Self { source, arrays, own, shared, elements })
    }

    /// The file's own arrays, cut down to some `frames` of one clip.
    pub fn cut(&self, clip: usize, frames: Range<usize>) -> Result<Vec<u8>> {
        let take = &self.source.takes[clip];
        let frames = take.frames.start + frames.start..take.frames.start + frames.end;
        let mut entries = Vec::new();
        for &index in self.own.get(take.array.as_str()).into_iter().chain(&self.shared) {
            let header = &self.arrays.headers[index];
            let layout = &take.layout;
            let shape = &header.shape;
            let mut ranges = Vec::from_iter(shape.iter().map(|&axis| 0..axis));
            let is_one_shape = shape.len() == 1 && smpl::is_betas_name(&header.name);
            let has_clips = layout.batch.is_some() && shape.first().copied() == layout.batch;
            if has_clips && !is_one_shape {
                ranges[0] = take.index..take.index + 1;
            }
            let first = usize::from(layout.batch.is_some());
            let axis = if layout.has_frames_last { shape.len().saturating_sub(1) } else { first };
            let has_frames = axis >= first
                && has_clips == layout.batch.is_some()
                && shape.get(axis) == Some(&layout.frames)
                && header.is_numeric();
            if has_frames && !is_one_shape {
                ranges[axis] = frames.clone();
            } else if header.is_numeric() && shape.len() > 2 && Layout::of(shape).is_some() {
                // It would be read as a clip, and is none of this one's.
                continue;
            }
            entries.push(self.part(index, &ranges)?);
        }
        if !self.arrays.is_archive() {
            return Ok(entries.swap_remove(0).1);
        }
        let rate = self.arrays.find(&RATES).map_or("fps", |header| &header.name);
        entries.push(doubles(rate, &[], &[take.fps]));
        archive(entries)
    }

    /// A file of `piece`, which has been resampled from one clip, in another unit and axes.
    pub fn convert(
        &self,
        clip: usize,
        piece: &Clip,
        skeleton: &Skeleton,
        space: Space,
    ) -> Result<Vec<u8>> {
        let frames = piece.frames().len();
        match &self.source.form {
            Form::Points { columns, .. } => {
                let mut numbers = vec![[0f32; 3]; frames * columns.len()];
                for (pose, numbers) in piece.frames().zip(numbers.chunks_mut(columns.len())) {
                    for (at, &column) in judge::positions(skeleton, pose).into_iter().zip(columns) {
                        let position = at + DVec3::from(piece.origin());
                        let joint = space.to_file(DTransform { position, ..DTransform::IDENTITY });
                        numbers[column] = joint.position.as_vec3().into();
                    }
                }
                let mut array = npy::header("<f4", &[frames, columns.len(), 3]);
                array.extend_from_slice(bytemuck::cast_slice(&numbers));
                if !self.arrays.is_archive() {
                    return Ok(array);
                }
                archive(vec![("positions".to_owned(), array), doubles("fps", &[], &[piece.fps()])])
            }
            Form::Smpl(shapes) => {
                let shape = &shapes[clip];
                let [poses, translations] = smpl::parameters_of(piece, shape, space);
                let mut entries = vec![
                    doubles("poses", &[frames, 3 * piece.joints()], bytemuck::cast_slice(&poses)),
                    doubles("trans", &[frames, 3], bytemuck::cast_slice(&translations)),
                    doubles("betas", &[shape.betas.len()], &shape.betas),
                    doubles("mocap_framerate", &[], &[piece.fps()]),
                ];
                // Single values, such as the gender, hold at any rate.
                for &index in &self.shared {
                    let header = &self.arrays.headers[index];
                    if header.shape.is_empty() && !header.is_numeric() {
                        entries.push(self.part(index, &[])?);
                    }
                }
                archive(entries)
            }
        }
    }

    /// What lies within `ranges` of an array, one for each axis.
    fn part(&self, index: usize, ranges: &[Range<usize>]) -> Result<Entry> {
        let header = &self.arrays.headers[index];
        let elements = match self.elements[index].get() {
            Some(elements) => elements,
            None => {
                let elements = self.arrays.elements(header)?;
                self.elements[index].get_or_init(|| elements)
            }
        };
        let dtype = header.dtype.as_ref().map(ToString::to_string).unwrap_or_default();
        let mut bytes = npy::header(&dtype, &Vec::from_iter(ranges.iter().map(Range::len)));
        copy_part(elements, &header.shape, ranges, &mut bytes);
        Ok((header.name.clone(), bytes))
    }
}

fn copy_part(elements: &[u8], shape: &[usize], ranges: &[Range<usize>], part: &mut Vec<u8>) {
    if elements.is_empty() || shape.iter().copied().eq(ranges.iter().map(Range::len)) {
        return part.extend_from_slice(elements);
    }
    let rows = elements.chunks(elements.len() / shape[0]);
    for row in rows.skip(ranges[0].start).take(ranges[0].len()) {
        copy_part(row, &shape[1..], &ranges[1..], part);
    }
}

fn doubles(name: &str, shape: &[usize], numbers: &[f64]) -> Entry {
    (name.to_owned(), [&npy::header("<f8", shape)[..], bytemuck::cast_slice(numbers)].concat())
}

/// Uncompressed, as `numpy.savez` writes it.
fn archive(entries: Vec<Entry>) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
    let write = || -> io::Result<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in entries {
            archive.start_file(format!("{name}.npy"), options)?;
            archive.write_all(&bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    write().map_err(|error| Error::Argument(format!("its arrays cannot be written: {error}")))
}
