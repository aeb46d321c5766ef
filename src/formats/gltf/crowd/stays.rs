//! Which frames and characters of a recording are exported.

use std::ops::{Range, RangeInclusive};

use glam::{DQuat, DVec3};

use super::ExportOptions;
use crate::error::require;
use crate::math::DTransform;
use crate::{Error, Flags, Frame, Recording, Result, Transform};

/// Past this many frames, times in f32 would no longer fall on them.
const MAX_FRAMES: usize = 1 << 20;
/// A frame this many seconds outside the chosen times is meant to be within them.
const SLACK: f64 = 1e-6;

/// One character, from its first frame to its last.
pub(super) struct Stay {
    /// In a recording without ids, this is the row counted from 1.
    pub id: u64,
    pub row: usize,
    pub frames: Range<usize>,
}

impl Stay {
    /// The character's root and pose in one of its frames.
    pub fn placed<'a>(
        &self,
        recording: &'a Recording,
        index: usize,
    ) -> Result<(DTransform, &'a [Transform])> {
        let frame = frame(recording, index);
        let root = frame.roots()[self.row];
        let rotation = DQuat::from_array(root.rotation).normalize();
        let root = DTransform::rigid(root.position.into(), rotation);
        let pose = frame.pose(self.row).unwrap_or_default();
        require!(
            root.position.as_vec3().is_finite()
                && rotation.is_finite()
                && pose.iter().all(|joint| joint.fault().is_none()),
            "the recording is damaged: character {} has no usable pose in frame {index}",
            self.id
        );
        Ok((root, pose))
    }

    /// Whether the character jumps into a frame, and does not move there.
    pub fn jumps_into(&self, recording: &Recording, index: usize) -> bool {
        let flags = frame(recording, index).flags().get(self.row).copied().unwrap_or_default();
        flags.contains(Flags::TELEPORTED) || flags.contains(Flags::POSE_CUT)
    }

    pub fn start(&self, recording: &Recording) -> DVec3 {
        frame(recording, self.frames.start).roots()[self.row].position.into()
    }
}

fn frame(recording: &Recording, index: usize) -> Frame<'_> {
    recording.frame(index).expect("only the recording's frames are selected")
}

pub(super) struct Selection {
    pub frames: Range<usize>,
    /// The seconds from one frame to the next.
    pub interval: f64,
    /// In order of arrival. There is at least one.
    pub stays: Vec<Stay>,
}

impl Selection {
    pub fn new(recording: &Recording, options: &ExportOptions) -> Result<Self> {
        let schema = recording.schema();
        let interval = f64::from(schema.every_nth_step) / schema.fixed_rate_hz;
        require!((1e-6..=1e9).contains(&interval), "the recording's frames are {interval} s apart");
        let frames = frames_within(recording, &options.times)?;
        let mut stays = stays_within(recording, frames.clone());
        for ids in &options.ids {
            let (first, last) = ids.clone().into_inner();
            let named = if first == last { first.to_string() } else { format!("{first}-{last}") };
            let is_there = stays.iter().any(|stay| ids.contains(&stay.id));
            require!(is_there, "no character in the chosen frames has the id {named}");
        }
        if !options.ids.is_empty() {
            stays.retain(|stay| options.ids.iter().any(|ids| ids.contains(&stay.id)));
        }
        if let Some(most) = options.characters {
            let middle = middle(recording, &stays);
            let distance = |stay: &Stay| stay.start(recording).distance(middle);
            stays.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            stays.truncate(most);
        }
        require!(!stays.is_empty(), "the chosen frames hold no character");
        stays.sort_by_key(|stay| (stay.frames.start, stay.row));
        Ok(Self { frames, interval, stays })
    }
}

/// The mean of the places where the characters start.
pub(super) fn middle(recording: &Recording, stays: &[Stay]) -> DVec3 {
    stays.iter().map(|stay| stay.start(recording)).sum::<DVec3>() / stays.len() as f64
}

fn frames_within(recording: &Recording, times: &RangeInclusive<f64>) -> Result<Range<usize>> {
    let count = recording.frames().len();
    require!(count > 0, "the recording has no frames");
    let (from, to) = times.clone().into_inner();
    let start = recording.frames().take_while(|frame| frame.time() < from - SLACK).count();
    let end = recording.frames().take_while(|frame| frame.time() <= to + SLACK).count();
    require!(
        start < end && !from.is_nan(),
        "no frame is from {from} to {to} s; the recording's are from {:.3} to {:.3} s",
        frame(recording, 0).time(),
        frame(recording, count - 1).time()
    );
    if end - start > MAX_FRAMES {
        let problem = format!("{} frames are past the limit of {MAX_FRAMES}", end - start);
        return Err(Error::Limit(format!("{problem}; choose fewer with --from and --to")));
    }
    Ok(start..end)
}

fn stays_within(recording: &Recording, frames: Range<usize>) -> Vec<Stay> {
    let mut stays = Vec::<Stay>::new();
    // For each row, the index of the stay that it held last.
    let mut latest: Vec<Option<usize>> = vec![None; recording.schema().characters];
    for index in frames {
        let frame = frame(recording, index);
        for (row, latest) in latest.iter_mut().enumerate() {
            let id = match frame.ids().get(row) {
                Some(id) => id.to_bits(),
                None if frame.roots()[row].rotation == [0.0; 4] => 0,
                None => row as u64 + 1,
            };
            match latest.map(|number| &mut stays[number]) {
                _ if id == 0 => (),
                Some(stay) if stay.id == id && stay.frames.end == index => stay.frames.end += 1,
                _ => {
                    *latest = Some(stays.len());
                    stays.push(Stay { id, row, frames: index..index + 1 });
                }
            }
        }
    }
    stays
}
