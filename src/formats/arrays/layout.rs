//! What an array's shape says about its clips, frames and columns.

use std::borrow::Cow;
use std::ops::Range;

use super::features::Features;
use super::order::KNOWN_COUNTS;
use super::smpl::MOTION_X_COLUMNS;

/// Fewer columns are more likely a root's path or a few angles than a body's joints.
const MIN_FLAT_COLUMNS: usize = 15;

/// What the numbers of a frame are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    Points,
    Features(Features),
    MotionX,
    /// SMPL's rotations, which only an array's name shows.
    Smpl,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// How many clips a batch holds. `None` if there is no axis of clips.
    pub batch: Option<usize>,
    /// The frames of each clip, with any padding.
    pub frames: usize,
    /// How many numbers a frame has.
    pub width: usize,
    /// Whether frames are the last axis, and not the first after the clips.
    pub has_frames_last: bool,
    pub content: Content,
    /// Whether much else has such a shape, so that only bones show it to be positions.
    pub needs_bones: bool,
}

impl Layout {
    pub fn of(shape: &[usize]) -> Option<Self> {
        let points = |joints: usize| joints.saturating_mul(3);
        let columns = |width: usize| match Features::of_width(width) {
            Some(features) => Some(Content::Features(features)),
            None => (width == MOTION_X_COLUMNS).then_some(Content::MotionX),
        };
        let is_flat = |width: usize| width >= MIN_FLAT_COLUMNS && width.is_multiple_of(3);
        let last = |layout: Self| Self { has_frames_last: true, ..layout };
        let unsure = |layout: Self| Self { needs_bones: true, ..layout };
        let new = |batch, frames, width| Self {
            batch,
            frames,
            width,
            has_frames_last: false,
            content: columns(width).unwrap_or(Content::Points),
            needs_bones: false,
        };
        Some(match *shape {
            [frames, joints, 3] => new(None, frames, points(joints)),
            [clips, frames, joints, 3] => new(Some(clips), frames, points(joints)),
            [joints, 3, frames] if KNOWN_COUNTS.contains(&joints) || columns(frames).is_none() => {
                unsure(last(new(None, frames, points(joints))))
            }
            [clips, joints, 3, frames] => last(new(Some(clips), frames, points(joints))),
            [width, 1, frames] if columns(width).is_some() => last(new(None, frames, width)),
            [clips, width, 1, frames] if columns(width).is_some() => {
                last(new(Some(clips), frames, width))
            }
            [frames, width] if columns(width).is_some() => new(None, frames, width),
            [clips, frames, width] if columns(width).is_some() => new(Some(clips), frames, width),
            [frames, width] if is_flat(width) => unsure(new(None, frames, width)),
            [clips, frames, width] if is_flat(width) => unsure(new(Some(clips), frames, width)),
            _ => return None,
        })
    }

    pub fn clips(&self) -> usize {
        self.batch.unwrap_or(1)
    }

    /// Some `frames` of one clip of `values`, frame after frame.
    pub fn clip<'a>(&self, values: &'a [f64], clip: usize, frames: Range<usize>) -> Cow<'a, [f64]> {
        let len = self.frames * self.width;
        let values = &values[clip * len..][..len];
        if !self.has_frames_last {
            return Cow::Borrowed(&values[frames.start * self.width..frames.end * self.width]);
        }
        let frame = |frame: usize| values[frame..].iter().step_by(self.frames).copied();
        frames.flat_map(frame).collect()
    }
}
