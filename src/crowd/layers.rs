//! Poses that show over the base clip, and crossfade among themselves.

use serde::{Deserialize, Serialize};

use super::playback::{Cursor, FAINT, MAX_FADING};
use crate::{Rig, math};

/// The mask that covers every joint.
pub(super) const WHOLE_BODY: usize = 0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Layer {
    /// `None` for the caller's own pose.
    pub cursor: Option<Cursor>,
    /// An index into the plan's masks.
    pub mask: usize,
    pub weight: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Layers {
    /// Its weight is the one that it fades in to.
    pub current: Option<Layer>,
    /// Their weights are those that they fade out from.
    leaving: Vec<Layer>,
    /// Seconds of the crossfade gone by, and in all.
    faded: f64,
    fade: f64,
}

impl Layers {
    #[inline]
    pub fn len(&self) -> usize {
        usize::from(self.current.is_some()) + self.leaving.len()
    }

    #[inline]
    pub fn is_fading(&self) -> bool {
        self.faded < self.fade
    }

    #[inline]
    fn progress(&self) -> f64 {
        if self.is_fading() { math::smoothstep(self.faded / self.fade) } else { 1.0 }
    }

    /// Each layer, with its share of the pose.
    #[inline]
    pub fn shown(&self) -> impl Iterator<Item = (&Layer, f64)> {
        let progress = self.progress();
        let current = self.current.iter().map(move |layer| (layer, layer.weight * progress));
        current.chain(self.leaving.iter().map(move |it| (it, it.weight * (1.0 - progress))))
    }

    /// Whether they leave nothing of the pose beneath, within their masks.
    pub fn is_opaque(&self) -> bool {
        self.shown().map(|(_, share)| share).sum::<f64>() > 1.0 - FAINT
    }

    /// Crossfades from whatever shows now, to `layer` or to nothing.
    pub fn switch(&mut self, layer: Option<Layer>, seconds: f64) {
        let progress = self.progress();
        self.leaving.iter_mut().for_each(|layer| layer.weight *= 1.0 - progress);
        let replaced = std::mem::replace(&mut self.current, layer);
        self.leaving.extend(replaced.map(|it| Layer { weight: it.weight * progress, ..it }));
        self.leaving.retain(|layer| layer.weight > FAINT && seconds > 0.0);
        self.leaving.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.leaving.truncate(MAX_FADING);
        (self.faded, self.fade) = (0.0, seconds);
    }

    /// Plays every layer's clip, and returns whether one of them crossed a cut.
    #[inline]
    pub fn advance(&mut self, seconds: f64, rig: &Rig) -> bool {
        if self.is_fading() {
            self.faded += seconds;
            if !self.is_fading() {
                self.leaving.clear();
            }
        }
        let layers = self.current.iter_mut().chain(&mut self.leaving);
        let cursors = layers.filter_map(|layer| layer.cursor.as_mut());
        cursors.fold(false, |cut, cursor| cut | cursor.advance(seconds, rig).crossed_cut)
    }

    /// Whether a step could show these, as it must if they come from outside.
    pub fn is_sound(&self, rig: &Rig, masks: usize) -> bool {
        let sound = |(layer, weight): (&Layer, f64)| {
            layer.mask < masks
                && (0.0..=1.0).contains(&weight)
                && layer.cursor.as_ref().is_none_or(|cursor| cursor.is_sound(rig))
        };
        self.leaving.len() <= MAX_FADING && self.shown().all(sound)
    }
}

/// A blend in and a blend out, shortened if a clip of `seconds` would never show in full.
pub(super) fn fitted(blends: [f64; 2], seconds: f64) -> [f64; 2] {
    let both = blends[0] + blends[1];
    if both > seconds { blends.map(|blend| blend * seconds / both) } else { blends }
}
