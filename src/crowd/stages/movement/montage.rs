//! Montages: clips that play once over the base clip, section by section.

use std::ops::RangeInclusive;

use super::plan::{MovementPlan, SectionPlan};
use crate::crowd::characters::Characters;
use crate::crowd::cursor::{Cursor, Play};
use crate::crowd::layers::{Layer, Layers, WHOLE_BODY, fitted};
use crate::crowd::marks::ActionMark;
use crate::crowd::passage::Passage;
use crate::crowd::stored;
use crate::math::Planar;

/// Rounding must not leave a sliver of a section for one more step, in seconds.
const SLACK: f64 = 1e-9;
pub(crate) const SPEEDS: RangeInclusive<f64> = 0.01..=100.0;

/// A montage that is playing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Playing {
    /// Its index in the config, and that of its current section.
    pub montage: usize,
    pub section: usize,
    /// The section that follows this one.
    pub next: Option<usize>,
    pub cursor: Cursor,
    /// Seconds to blend in and out.
    blends: [f64; 2],
}

/// A character's montage, and what still shows of earlier ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Montages {
    /// A montage lasts through its own blend-out, so that all of its root motion counts.
    pub playing: Option<Playing>,
    pub layers: Layers,
}

impl Playing {
    /// Starts `time` seconds into the clip, with blends that are fitted to what is left to play.
    pub fn new(montage: usize, time: f64, speed: f64, plan: &MovementPlan) -> Self {
        let sections = &plan.montages[montage].sections;
        let settings = &plan.config.montage[montage];
        let section = sections.partition_point(|it| it.start <= time).saturating_sub(1);
        let time = time.max(sections[section].start);
        let mut ahead = std::iter::successors(Some(section), |&it| sections[it].next);
        let played = ahead.by_ref().take(sections.len());
        let length: f64 = played.map(|it| sections[it].end - sections[it].start).sum();
        let loops = ahead.next().is_some();
        let left =
            if loops { f64::MAX } else { (length - (time - sections[section].start)) / speed };
        let blends = fitted([settings.blend_in, settings.blend_out], left.max(0.0));
        let cursor = cursor(montage, time, speed, plan);
        Self { montage, section, next: sections[section].next, cursor, blends }
    }

    /// Goes straight on to the start of a section.
    fn enter(&mut self, section: usize, plan: &MovementPlan) {
        let SectionPlan { start, next, .. } = plan.montages[self.montage].sections[section];
        self.cursor = cursor(self.montage, start, self.cursor.speed, plan);
        self.section = section;
        self.next = next;
    }

    fn seconds_left(&self, plan: &MovementPlan) -> f64 {
        let end = plan.montages[self.montage].sections[self.section].end;
        ((end - self.cursor.time(&plan.rig)) / self.cursor.speed).max(0.0)
    }

    pub fn save(&self, plan: &MovementPlan) -> stored::Montage {
        let Self { montage, section, next, cursor, blends } = *self;
        stored::Montage { montage, section, next, cursor: cursor.save(&plan.rig), blends }
    }

    /// `None` if no step could play it.
    pub fn restore(record: &stored::Montage, plan: &MovementPlan) -> Option<Self> {
        let stored::Montage { montage, section, next, blends, .. } = *record;
        let cursor = Cursor::restore(&record.cursor, &plan.rig)?;
        let planned = plan.montages.get(montage)?;
        let is_sound = section.max(next.unwrap_or(0)) < planned.sections.len()
            && cursor.clip as usize == planned.clip
            && SPEEDS.contains(&cursor.speed)
            && blends.iter().all(|blend| (0.0..f64::INFINITY).contains(blend));
        is_sound.then_some(Self { montage, section, next, cursor, blends })
    }
}

fn cursor(montage: usize, time: f64, speed: f64, plan: &MovementPlan) -> Cursor {
    let play = Play::clip(plan.montages[montage].clip).once().speed(speed).from_time(time);
    Cursor::new(&play, &plan.rig)
}

/// Each method marks its boundaries and cuts on the character in `lane`.
impl Montages {
    /// Whether nothing plays and nothing shows.
    pub fn is_over(&self) -> bool {
        self.playing.is_none() && !self.layers.any()
    }

    /// Starts a montage, or ends the one that is playing.
    pub fn switch(
        &mut self,
        to: Option<Playing>,
        characters: &mut Characters,
        lane: usize,
        plan: &MovementPlan,
    ) {
        let phase = &plan.config.phase;
        if to.is_some() {
            characters.mark(lane, ActionMark::MontageStart, phase);
        } else if self.playing.is_some() {
            characters.mark(lane, ActionMark::MontageEnd, phase);
            // Even a start that is still waiting for its step leaves no window open.
            if phase.use_montage_action_boundaries {
                characters.in_window.set(lane, false);
            }
        }
        self.blend_to(to, characters, lane);
    }

    /// Blends to another montage or to none, and marks no boundary.
    pub fn blend_to(&mut self, to: Option<Playing>, characters: &mut Characters, lane: usize) {
        let seconds = match (&self.playing, &to) {
            (None, None) => return,
            (Some(from), None) => from.blends[1],
            (_, Some(to)) => to.blends[0],
        };
        let layer = to.as_ref().map(|it| Layer { cursor: Some(it.cursor), mask: WHOLE_BODY });
        self.layers.switch(layer.map(|layer| (layer, 1.0)), seconds);
        self.playing = to;
        characters.cut_if(lane, seconds == 0.0);
    }

    /// Takes over the server's montage. Another place in the same one is no new start.
    pub fn correct(
        &mut self,
        to: Option<Playing>,
        characters: &mut Characters,
        lane: usize,
        plan: &MovementPlan,
    ) {
        match (&mut self.playing, to) {
            (Some(own), Some(to)) if own.montage == to.montage => {
                let has_same_end = self.layers.current.is_some() || own.next == to.next;
                if own.cursor == to.cursor && has_same_end {
                    *own = to;
                    return;
                }
                if own.section != to.section {
                    characters.mark(lane, ActionMark::MontageSection, &plan.config.phase);
                }
                self.blend_to(Some(to), characters, lane);
            }
            (_, to) => self.switch(to, characters, lane, plan),
        }
    }

    /// Plays one step, and returns the travel if a montage drives the root. What it plays of its
    /// sections is added to `played`.
    pub fn advance(
        &mut self,
        characters: &mut Characters,
        lane: usize,
        mut played: Option<&mut Vec<Passage>>,
        plan: &MovementPlan,
    ) -> Option<Planar> {
        let Self { playing: slot, layers } = self;
        let Some(playing) = slot else {
            characters.cut_if(lane, layers.advance(plan.seconds, &plan.rig));
            return None;
        };
        let settings = &plan.config.montage[playing.montage];
        if playing.next.is_none() && layers.current.is_some() {
            let remaining = playing.seconds_left(plan);
            let [_, blend_out] = playing.blends;
            if remaining < blend_out.max(plan.seconds) + SLACK {
                characters.cut_if(lane, blend_out == 0.0);
                layers.switch(None, remaining.min(blend_out));
            }
        }
        characters.cut_if(lane, layers.advance(plan.seconds, &plan.rig));

        let mut travel = Planar::IDENTITY;
        let mut left = plan.seconds;
        let mut mark = None;
        loop {
            let remaining = playing.seconds_left(plan);
            if let Some(played) = &mut played {
                played.push(Passage::ahead_of(&playing.cursor, left.min(remaining), &plan.rig));
            }
            travel = travel * playing.cursor.advance(left.min(remaining), &plan.rig).travel;
            if left < remaining - SLACK {
                break;
            }
            let Some(next) = playing.next else {
                *slot = None;
                mark = Some(ActionMark::MontageEnd);
                break;
            };
            playing.enter(next, plan);
            left = (left - remaining).max(0.0);
            mark = Some(ActionMark::MontageSection);
        }
        if let (Some((layer, _)), Some(playing)) = (&mut layers.current, &*slot) {
            layer.cursor = Some(playing.cursor);
        } else if layers.current.is_some() {
            // Its last section was over within this one step.
            layers.switch(None, settings.blend_out);
        }
        if let Some(mark) = mark {
            characters.mark(lane, mark, &plan.config.phase);
        }
        settings.root_motion.then_some(travel)
    }
}
