//! Where each character is in its clips, and how far that moves its root.

use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::math::{self, Planar};
use crate::rig::timeline::{Moment, Timeline};
use crate::{Result, Rig};

/// How many earlier clips can be fading out at once. A further one replaces the faintest, which
/// by then has at most a few percent of the pose.
pub(super) const MAX_FADING: usize = 16;
/// A fading clip with less of the pose than this is not worth sampling.
pub(super) const FAINT: f64 = 1e-4;

/// A clip to play, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Play {
    clip: usize,
    time: f64,
    speed: f64,
    looping: bool,
    fade: f64,
}

impl Play {
    /// Loops the rig's clip of that index, from its start, at its own speed, with no fade.
    pub fn clip(clip: usize) -> Self {
        Self { clip, time: 0.0, speed: 1.0, looping: true, fade: 0.0 }
    }

    /// Starts this many seconds into the clip.
    pub fn from_time(self, seconds: f64) -> Self {
        Self { time: seconds, ..self }
    }

    /// Scales the clip's pace, up to a thousandfold. A negative speed plays it backward.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Holds the last frame instead of looping.
    pub fn once(self) -> Self {
        Self { looping: false, ..self }
    }

    /// Crossfades from what was playing, over this many seconds.
    pub fn fade(self, seconds: f64) -> Self {
        Self { fade: seconds, ..self }
    }

    pub(super) fn check(&self, rig: &Rig) -> Result<()> {
        let Self { time, speed, fade, .. } = *self;
        require!((0.0..=1e9).contains(&time), "a start time of {time} s is outside 0 to 1e9");
        require!((0.0..=1e9).contains(&fade), "a fade of {fade} s is outside 0 to 1e9");
        check_speed(speed)?;
        rig.check_clip(self.clip)
    }
}

pub(super) fn check_speed(speed: f64) -> Result<()> {
    require!(speed.abs() <= 1000.0, "a speed of {speed} is outside -1000 to 1000");
    Ok(())
}

/// A position in one clip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cursor {
    pub clip: u32,
    /// Fractional.
    pub frame: f64,
    pub speed: f64,
    looping: bool,
    /// The clip's root and shot at `frame`, kept so that a step looks up only one end.
    place: Planar,
    shot: u32,
}

/// What a step through a clip covers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    /// The root's motion, in its own frame before the step.
    pub travel: Planar,
    pub crossed_cut: bool,
    /// Where the step ends.
    pub moment: Moment,
}

impl Cursor {
    pub fn new(play: &Play, rig: &Rig) -> Self {
        let timeline = &rig.timelines()[play.clip];
        let first = if play.looping { timeline.loop_start } else { 0.0 };
        let (frame, _) = wrap((play.time * timeline.fps).max(first), play.looping, timeline);
        let moment = timeline.locate(frame);
        let (place, shot) = (timeline.place(moment), moment.shot);
        Self {
            clip: play.clip as u32,
            frame,
            speed: play.speed,
            looping: play.looping,
            place,
            shot,
        }
    }

    /// Seconds into the clip.
    pub fn time(&self, rig: &Rig) -> f64 {
        self.frame / rig.timelines()[self.clip as usize].fps
    }

    #[inline]
    pub fn moment(&self, rig: &Rig) -> Moment {
        rig.timelines()[self.clip as usize].locate(self.frame)
    }

    /// Whether a step could play this, as it must if it comes from outside.
    pub fn is_sound(&self, rig: &Rig) -> bool {
        let timeline = rig.timelines().get(self.clip as usize);
        timeline.is_some_and(|timeline| (0.0..=timeline.end).contains(&self.frame))
            && check_speed(self.speed).is_ok()
            && self.place.position().is_finite()
            && self.place.rotation().is_normalized()
    }

    #[inline(always)]
    pub fn advance(&mut self, seconds: f64, rig: &Rig) -> Stride {
        let timeline = &rig.timelines()[self.clip as usize];
        let unwrapped = self.frame + self.speed * timeline.fps * seconds;
        let (frame, laps) = wrap(unwrapped, self.looping, timeline);
        let moment = timeline.locate(frame);
        let place = timeline.place(moment);
        let (mut travel, mut crossed_cut) = (self.place.to(place), moment.shot != self.shot);
        if laps != 0 {
            std::hint::cold_path();
            (travel, crossed_cut) =
                (self.place.to(timeline.lap.repeated(laps) * place), timeline.lap_is_cut);
        }
        (self.frame, self.place, self.shot) = (frame, place, moment.shot);
        Stride { travel, crossed_cut, moment }
    }
}

/// Brings a frame into the clip, and counts the laps that took.
#[inline]
fn wrap(frame: f64, looping: bool, timeline: &Timeline) -> (f64, i64) {
    let (start, end) = (timeline.loop_start, timeline.end);
    if (start..end).contains(&frame) {
        (frame, 0)
    } else if looping && end > start {
        let laps = ((frame - start) / (end - start)).floor();
        ((frame - laps * (end - start)).clamp(start, end), laps as i64)
    } else {
        (frame.clamp(if looping { start } else { 0.0 }, end), 0)
    }
}

/// A clip that is being faded out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fading {
    pub cursor: Cursor,
    /// Its share among the fading clips.
    weight: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Playback {
    pub cursor: Cursor,
    pub fading: Vec<Fading>,
    /// Seconds of the crossfade gone by, and in all.
    faded: f64,
    fade: f64,
}

impl Playback {
    pub fn new(play: &Play, rig: &Rig) -> Self {
        Self { cursor: Cursor::new(play, rig), fading: Vec::new(), faded: 0.0, fade: 0.0 }
    }

    /// Starts a clip, and returns whether that makes the pose jump.
    pub fn play(&mut self, play: &Play, rig: &Rig) -> bool {
        self.fade_to(Cursor::new(play, rig), play.fade)
    }

    /// Takes over another's clip and time. If they differ it fades there, and returns as `play`.
    pub fn catch_up(&mut self, other: Self, fade: f64) -> bool {
        let (own, theirs) = (&mut self.cursor, other.cursor);
        if own.clip != theirs.clip || (own.frame - theirs.frame).abs() > 1e-3 {
            return self.fade_to(theirs, fade);
        }
        *own = theirs;
        false
    }

    pub fn is_sound(&self, rig: &Rig) -> bool {
        let sound = |it: &Fading| it.cursor.is_sound(rig) && it.weight > 0.0 && it.weight <= 1.0;
        self.cursor.is_sound(rig)
            && self.fading.len() <= MAX_FADING
            && self.fading.iter().all(sound)
            && (self.fading.is_empty() || (0.0..self.fade).contains(&self.faded))
    }

    fn fade_to(&mut self, cursor: Cursor, seconds: f64) -> bool {
        let weight = self.weight();
        let cursor = std::mem::replace(&mut self.cursor, cursor);
        (self.faded, self.fade) = (0.0, seconds);
        if seconds == 0.0 {
            self.fading.clear();
            return true;
        }
        self.fading.iter_mut().for_each(|fading| fading.weight *= 1.0 - weight);
        self.fading.push(Fading { cursor, weight });
        self.fading.retain(|fading| fading.weight > FAINT);
        self.fading.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.fading.truncate(MAX_FADING);
        let total: f64 = self.fading.iter().map(|fading| fading.weight).sum();
        self.fading.iter_mut().for_each(|fading| fading.weight /= total);
        false
    }

    /// The current clip's share of the pose.
    fn weight(&self) -> f64 {
        if self.fading.is_empty() { 1.0 } else { math::smoothstep(self.faded / self.fade) }
    }

    /// The share with which fading clip `layer` blends into the mix of those before it.
    pub fn share(&self, layer: usize) -> f64 {
        let weight = self.weight();
        let so_far: f64 = self.fading[..=layer].iter().map(|fading| fading.weight).sum();
        self.fading[layer].weight * (1.0 - weight) / (weight + so_far * (1.0 - weight))
    }

    /// The moment returned is the current clip's.
    #[inline(always)]
    pub fn advance(&mut self, seconds: f64, rig: &Rig) -> Stride {
        let stride = self.cursor.advance(seconds, rig);
        if self.fading.is_empty() {
            return stride;
        }
        let (travel, crossed_cut) = self.advance_fade(stride.travel, seconds, rig);
        Stride { travel, crossed_cut: crossed_cut | stride.crossed_cut, ..stride }
    }

    /// Blends local travels, so that clips which face differently do not drift sideways.
    fn advance_fade(&mut self, mut travel: Planar, seconds: f64, rig: &Rig) -> (Planar, bool) {
        let mut crossed_cut = false;
        self.faded += seconds;
        if self.faded >= self.fade {
            self.fading.clear();
        }
        for layer in 0..self.fading.len() {
            let older = self.fading[layer].cursor.advance(seconds, rig);
            travel = travel.lerp(older.travel, self.share(layer));
            crossed_cut |= older.crossed_cut;
        }
        (travel, crossed_cut)
    }
}
