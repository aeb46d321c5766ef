//! The frozen asset that a crowd plays clips from.

use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::Xxh3;

use super::facing::Facing;
use super::heading::HeadingRule;
use super::model_rows::ModelRows;
use super::sampler::Sampler;
use super::timeline::{Extraction, Timeline};
use super::tracks::Tracks;
use super::{Clip, Skeleton, clip};
use crate::Result;
use crate::error::{find_name, require};
use crate::math::DTransform;

/// A skeleton and its clips, prepared for playback. Clones share the data.
///
/// Building one finds each clip's cuts, samples it into rows, and moves its travel and heading out
/// of the pose and into the root.
#[derive(Clone, Debug)]
pub struct Rig(Arc<Prepared>);

#[derive(Debug)]
struct Prepared {
    skeleton: Skeleton,
    clips: Arc<[Clip]>,
    extraction: Extraction,
    facing: Facing,
    /// One for each clip, and then one for each of `loops`.
    timelines: Vec<Timeline>,
    tracks: Tracks,
    loops: Vec<LoopSource>,
    /// Baked when the first crowd asks for them.
    model_rows: OnceLock<Option<ModelRows>>,
    warnings: Vec<String>,
    fingerprint: OnceLock<u64>,
    /// For each clip, the rows a frame that version 1 gave it, once they are asked for.
    version_1_rows: Vec<OnceLock<Option<usize>>>,
}

/// The part of a clip that a loop was made from. Callers know the loop only as that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoopSource {
    pub clip: usize,
    /// Where the part starts in the clip, and how long it is, in seconds.
    pub start: f64,
    pub seconds: f64,
    /// The share of the part at which the loop starts, and by how much of it a lap goes on: 1, 0 or -1.
    pub phase: f64,
    pub direction: f64,
}

impl Rig {
    /// Prepares `clips`, which may differ in bone lengths. With none, the rig gets one named
    /// `rest` that holds the rest pose.
    ///
    /// # Errors
    ///
    /// If a clip has another number of joints than the skeleton, or reaches beyond 1e9 m.
    pub fn new(skeleton: Skeleton, mut clips: Vec<Clip>) -> Result<Self> {
        let joints = skeleton.len();
        if clips.is_empty() {
            let rest = skeleton.joints().iter().map(|joint| joint.rest).collect();
            clips.push(Clip::new("rest", 30.0, joints, rest)?);
        }
        for clip in &clips {
            let name = clip.name();
            let found = clip.joints();
            require!(
                found == joints,
                "clip {name:?} has {found} joints, and the skeleton {joints}"
            );
        }
        Self::prepare(skeleton, clips.into(), Extraction::default(), &[])
    }

    /// The same clips, with another part of their motion given to the root.
    pub(crate) fn extracting(&self, extraction: Extraction) -> Result<Self> {
        if extraction == self.0.extraction {
            return Ok(self.clone());
        }
        Self::prepare(self.skeleton().clone(), self.0.clips.clone(), extraction, &[])
    }

    /// The same clips, followed by `loops` that stay on the spot. Only a crowd's own cursors reach those.
    pub(crate) fn with_loops(&self, loops: &[(Clip, LoopSource)]) -> Result<Self> {
        Self::prepare(self.skeleton().clone(), self.0.clips.clone(), self.0.extraction, loops)
    }

    fn prepare(
        skeleton: Skeleton,
        clips: Arc<[Clip]>,
        extraction: Extraction,
        loops: &[(Clip, LoopSource)],
    ) -> Result<Self> {
        let facing = &followed(&skeleton, extraction);
        let sampler =
            Sampler { skeleton: &skeleton, facing, extraction, rule: HeadingRule::Steady };
        let mut warnings = Vec::new();
        let on_the_spot =
            Sampler { extraction: Extraction { is_off: true, ..extraction }, ..sampler };
        let sampled = clips.iter().map(|clip| sampler.sample(clip, &mut warnings));
        let looped = loops.iter().map(|(clip, _)| on_the_spot.sample(clip, &mut Vec::new()));
        let sampled =
            sampled.chain(looped).map(|it| it.map(|(rows, timeline)| (rows.clip, timeline)));
        let (rows, timelines): (Vec<_>, Vec<_>) = sampled.collect::<Result<_>>()?;
        let tracks = Tracks::of(&skeleton, &rows, &timelines);
        let loops = loops.iter().map(|&(_, source)| source).collect();
        Ok(Self::assemble(skeleton, clips, extraction, timelines, tracks, loops, warnings))
    }

    pub(super) fn assemble(
        skeleton: Skeleton,
        clips: Arc<[Clip]>,
        extraction: Extraction,
        timelines: Vec<Timeline>,
        tracks: Tracks,
        loops: Vec<LoopSource>,
        warnings: Vec<String>,
    ) -> Self {
        Self(Arc::new(Prepared {
            facing: Facing::of(&skeleton),
            version_1_rows: vec![OnceLock::new(); clips.len()],
            fingerprint: OnceLock::new(),
            model_rows: OnceLock::new(),
            skeleton,
            clips,
            extraction,
            timelines,
            tracks,
            loops,
            warnings,
        }))
    }

    /// The hierarchy.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    /// The clips, as they were given. A clip's index here is how a crowd knows it.
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// The index of the first clip of that name.
    ///
    /// # Errors
    ///
    /// If no clip has it. The error offers the closest names.
    pub fn find_clip(&self, name: &str) -> Result<usize> {
        find_name("clip", name, self.clips().iter().map(Clip::name))
    }

    /// The frames that a clip jumps into, in order.
    ///
    /// # Errors
    ///
    /// If the rig has no such clip.
    pub fn cuts(&self, clip: usize) -> Result<Vec<usize>> {
        self.check_clip(clip)?;
        let frames = 0..self.clips()[clip].frames().len();
        Ok(frames.filter(|&frame| self.timelines()[clip].is_cut(frame)).collect())
    }

    /// How many rows a clip is stored with for each of its frames: 1, 2, 4 or 8. It is the fewest
    /// with which playback stays within 1 mm of the source curve, on a figure of human size.
    ///
    /// # Errors
    ///
    /// If the rig has no such clip.
    pub fn rows_per_frame(&self, clip: usize) -> Result<usize> {
        self.check_clip(clip).map(|()| self.timelines()[clip].rows_per_frame)
    }

    /// The same by version 1's rule, in whose rows its stored cursors count. That judged a body's
    /// size by its rest pose, and had its own rule for the heading.
    pub(crate) fn version_1_rows_per_frame(&self, clip: usize) -> Option<usize> {
        *self.0.version_1_rows.get(clip)?.get_or_init(|| {
            let skeleton = &self.skeleton().without_stance();
            let extraction = self.0.extraction;
            let facing = &followed(skeleton, extraction);
            let sampler = Sampler { skeleton, facing, extraction, rule: HeadingRule::Version1 };
            let (rows, _) = sampler.sample(&self.clips()[clip], &mut Vec::new()).ok()?;
            Some(rows.per_frame)
        })
    }

    /// A warning for each clip that even 8 rows a frame do not keep within 1 mm of its curve.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Fills `pose` with a clip's local transforms on its source curve, which holds before a cut.
    pub(crate) fn sample_source(&self, clip: usize, time: f64, pose: &mut [DTransform]) {
        let source = &self.clips()[clip];
        let timeline = &self.timelines()[clip];
        let frame = time * source.fps();
        let earlier = (frame + clip::FRAME_SLACK) as usize;
        let holds = !source.has_curves() && timeline.is_cut(earlier + 1);
        source.sample(if holds { earlier as f64 } else { frame }, pose);
    }

    /// The clip, and the seconds into it, that a row of a clip or of a loop shows.
    pub(crate) fn source_time(&self, clip: usize, row: f64) -> (usize, f64) {
        let timeline = &self.timelines()[clip];
        let Some(index) = clip.checked_sub(self.clips().len()) else {
            return (clip, row / timeline.fps);
        };
        let LoopSource { clip, start, seconds, phase, direction } = self.0.loops[index];
        (clip, start + seconds * (phase + direction * row / timeline.end).rem_euclid(1.0))
    }

    /// Each clip or loop that shows `time` of a caller's clip, with the row at which it does.
    pub(crate) fn rows_showing(&self, clip: usize, time: f64) -> Vec<(usize, f64)> {
        let timelines = self.timelines();
        let mut rows = vec![(clip, (time * timelines[clip].fps).min(timelines[clip].end))];
        for (index, source) in (self.clips().len()..).zip(self.0.loops.iter()) {
            let share = (time - source.start) / source.seconds;
            if source.clip == clip && source.direction != 0.0 && (0.0..1.0).contains(&share) {
                let lap = ((share - source.phase) * source.direction).rem_euclid(1.0);
                rows.push((index, lap * timelines[index].end));
            }
        }
        rows
    }

    pub(crate) fn check_clip(&self, clip: usize) -> Result<()> {
        let count = self.clips().len();
        require!(clip < count, "there is no clip {clip}: the rig's are 0 to {}", count - 1);
        Ok(())
    }

    /// Whether the root takes the clips' height.
    #[inline]
    pub(crate) fn root_rises(&self) -> bool {
        self.0.extraction.height
    }

    pub(crate) fn pelvis(&self) -> usize {
        self.0.facing.pelvis
    }

    pub(crate) fn feet(&self) -> &[usize] {
        &self.0.facing.feet
    }

    #[inline]
    pub(crate) fn timelines(&self) -> &[Timeline] {
        &self.0.timelines
    }

    #[inline]
    pub(crate) fn tracks(&self) -> &Tracks {
        &self.0.tracks
    }

    /// The clips in model space, unless they would take too much memory.
    #[inline]
    pub(crate) fn model_rows(&self) -> Option<&ModelRows> {
        let bake = || ModelRows::bake(self.tracks(), self.timelines(), self.skeleton().stature());
        self.0.model_rows.get_or_init(bake).as_ref()
    }

    /// A hash of what was authored, by which a snapshot knows its rig.
    pub(crate) fn fingerprint(&self) -> u64 {
        *self.0.fingerprint.get_or_init(|| {
            let mut hash = Xxh3::new();
            for joint in self.skeleton().joints() {
                hash.update(joint.name.as_bytes());
                hash.update(&joint.parent.map_or(u64::MAX, |parent| parent as u64).to_le_bytes());
                hash.update(bytemuck::bytes_of(&joint.rest));
            }
            hash.update(bytemuck::bytes_of(&self.skeleton().stated_forward().unwrap_or_default()));
            for clip in self.clips() {
                hash.update(&clip.fps().to_le_bytes());
                for frame in clip.frames() {
                    hash.update(bytemuck::cast_slice(frame));
                }
            }
            hash.digest()
        })
    }
}

/// The joints whose travel and heading the root takes.
fn followed(skeleton: &Skeleton, extraction: Extraction) -> Facing {
    match extraction.joint {
        Some(joint) => Facing::of_joint(skeleton, joint),
        None => Facing::of(skeleton),
    }
}
