//! Montages: clips that play once over the base clip, section by section.

use serde::{Deserialize, Serialize};

use crate::crowd::character::Character;
use crate::crowd::layers::{Layer, Layers, WHOLE_BODY, fitted};
use crate::crowd::plan::{Plan, SectionPlan};
use crate::crowd::playback::Cursor;
use crate::crowd::{ActionMark, CharacterId, Crowd, Play};
use crate::error::{find_name, require};
use crate::math::Planar;
use crate::{Error, Result};

/// Rounding must not leave a sliver of a section for one more step, in seconds.
const SLACK: f64 = 1e-9;
const SPEEDS: std::ops::RangeInclusive<f64> = 0.01..=100.0;

/// Where a character is in its montage.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MontagePosition<'a> {
    /// The montage's name.
    pub name: &'a str,
    /// The section's name, or an empty one if there are none.
    pub section: &'a str,
    /// Seconds into the clip.
    pub time: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Playing {
    montage: usize,
    section: usize,
    /// The section that follows this one.
    next: Option<usize>,
    cursor: Cursor,
    /// Seconds to blend in and out.
    blends: [f64; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::crowd) struct Montages {
    /// It lasts through its own blend-out, so that all of its root motion counts.
    pub(super) playing: Option<Playing>,
    pub layers: Layers,
}

impl Playing {
    /// Its blends are fitted to what is left to play from `time`.
    fn new(montage: usize, time: f64, speed: f64, plan: &Plan) -> Self {
        let (sections, settings) =
            (&plan.montages[montage].sections, &plan.config.montage[montage]);
        let section = sections.partition_point(|it| it.start <= time).saturating_sub(1);
        let time = time.max(sections[section].start);
        let mut ahead = std::iter::successors(Some(section), |&it| sections[it].next);
        let played = ahead.by_ref().take(sections.len());
        let length: f64 = played.map(|it| sections[it].end - sections[it].start).sum();
        let left = if ahead.next().is_some() {
            f64::MAX
        } else {
            (length - (time - sections[section].start)) / speed
        };
        let blends = fitted([settings.blend_in, settings.blend_out], left.max(0.0));
        let cursor = cursor(montage, time, speed, plan);
        Self { montage, section, next: sections[section].next, cursor, blends }
    }

    /// Goes straight on to the start of a section.
    fn enter(&mut self, section: usize, plan: &Plan) {
        let SectionPlan { start, next, .. } = plan.montages[self.montage].sections[section];
        self.cursor = cursor(self.montage, start, self.cursor.speed, plan);
        (self.section, self.next) = (section, next);
    }

    fn seconds_left(&self, plan: &Plan) -> f64 {
        let end = plan.montages[self.montage].sections[self.section].end;
        ((end - self.cursor.time(&plan.rig)) / self.cursor.speed).max(0.0)
    }

    pub(super) fn is_sound(&self, plan: &Plan) -> bool {
        plan.montages.get(self.montage).is_some_and(|planned| {
            self.section.max(self.next.unwrap_or(0)) < planned.sections.len()
                && self.cursor.is_sound(&plan.rig)
                && SPEEDS.contains(&self.cursor.speed)
                && self.blends.iter().all(|blend| (0.0..f64::INFINITY).contains(blend))
        })
    }
}

fn cursor(montage: usize, time: f64, speed: f64, plan: &Plan) -> Cursor {
    let play = Play::clip(plan.montages[montage].clip).once().speed(speed).from_time(time);
    Cursor::new(&play, &plan.rig)
}

impl Montages {
    #[inline]
    pub fn cursor(&self) -> Option<&Cursor> {
        self.playing.as_ref().map(|playing| &playing.cursor)
    }

    pub fn is_sound(&self, plan: &Plan) -> bool {
        self.playing.as_ref().is_none_or(|playing| playing.is_sound(plan))
            && self.layers.is_sound(&plan.rig, WHOLE_BODY + 1)
            && self.layers.shown().all(|(layer, _)| layer.cursor.is_some())
    }
}

impl Character {
    /// Starts a montage, or ends the one that is playing.
    fn switch_montage(&mut self, to: Option<Playing>, plan: &Plan) {
        let phase = &plan.config.phase;
        if to.is_some() {
            self.mark(ActionMark::MontageStart, phase);
        } else if self.controls_mut().montages.playing.is_some() {
            self.mark(ActionMark::MontageEnd, phase);
            // Even a start that is still waiting for its step leaves no window open.
            self.in_window &= !phase.use_montage_action_boundaries;
        }
        self.blend_montage(to);
    }

    fn blend_montage(&mut self, to: Option<Playing>) {
        let montages = &mut self.controls_mut().montages;
        let seconds = match (&montages.playing, &to) {
            (None, None) => return,
            (Some(from), None) => from.blends[1],
            (_, Some(to)) => to.blends[0],
        };
        let cursor = to.as_ref().map(|playing| playing.cursor.clone());
        let layer = cursor.map(|it| Layer { cursor: Some(it), mask: WHOLE_BODY, weight: 1.0 });
        montages.layers.switch(layer, seconds);
        montages.playing = to;
        self.pending.cut |= seconds == 0.0;
    }

    /// Takes over the server's montage. Another place in the same one is no new start.
    pub(super) fn correct_montage(&mut self, to: Option<Playing>, plan: &Plan) {
        let Montages { playing, layers } = &mut self.controls_mut().montages;
        match (playing, to) {
            (Some(own), Some(to)) if own.montage == to.montage => {
                if own.cursor == to.cursor && (layers.current.is_some() || own.next == to.next) {
                    *own = to;
                    return;
                }
                if own.section != to.section {
                    self.mark(ActionMark::MontageSection, &plan.config.phase);
                }
                self.blend_montage(Some(to));
            }
            (_, to) => self.switch_montage(to, plan),
        }
    }

    /// Plays one step, and returns the travel if a montage drives the root.
    #[inline]
    pub(super) fn advance_montage(&mut self, plan: &Plan) -> Option<Planar> {
        let Montages { playing, layers } = &self.controls.as_ref()?.montages;
        if playing.is_none() && layers.len() == 0 { None } else { self.play_sections(plan) }
    }

    fn play_sections(&mut self, plan: &Plan) -> Option<Planar> {
        let Montages { playing: slot, layers } = &mut self.controls.as_mut()?.montages;
        let Some(playing) = slot else {
            self.pending.cut |= layers.advance(plan.seconds, &plan.rig);
            return None;
        };
        let (settings, remaining) =
            (&plan.config.montage[playing.montage], playing.seconds_left(plan));
        if playing.next.is_none() && layers.current.is_some() {
            let [_, blend_out] = playing.blends;
            if remaining < blend_out.max(plan.seconds) + SLACK {
                self.pending.cut |= blend_out == 0.0;
                layers.switch(None, remaining.min(blend_out));
            }
        }
        self.pending.cut |= layers.advance(plan.seconds, &plan.rig);

        let (mut travel, mut left, mut mark) = (Planar::IDENTITY, plan.seconds, None);
        loop {
            let remaining = playing.seconds_left(plan);
            travel = travel * playing.cursor.advance(left.min(remaining), &plan.rig).travel;
            if left < remaining - SLACK {
                break;
            }
            let Some(next) = playing.next else {
                (*slot, mark) = (None, Some(ActionMark::MontageEnd));
                break;
            };
            playing.enter(next, plan);
            (left, mark) = ((left - remaining).max(0.0), Some(ActionMark::MontageSection));
        }
        if let (Some(layer), Some(playing)) = (&mut layers.current, &*slot) {
            layer.cursor = Some(playing.cursor.clone());
        } else if layers.current.is_some() {
            // Its last section was over within this one step.
            layers.switch(None, settings.blend_out);
        }
        mark.into_iter().for_each(|mark| self.mark(mark, &plan.config.phase));
        settings.root_motion.then_some(travel)
    }
}

impl Crowd {
    /// Plays a `[[montage]]` at `speed`, from 0.01 to 100. One that is playing blends out, and
    /// stops driving the root at once.
    pub fn play_montage(&mut self, id: CharacterId, name: &str, speed: f64) -> Result<()> {
        let montage =
            find_name("montage", name, self.config().montage.iter().map(|it| it.label()))?;
        require!(SPEEDS.contains(&speed), "a montage's speed of {speed} is outside 0.01 to 100");
        let (character, plan) = self.touch_with_plan(id)?;
        character.switch_montage(Some(Playing::new(montage, 0.0, speed, plan)), plan);
        Ok(())
    }

    /// Blends a character's montage out, if it has one.
    pub fn stop_montage(&mut self, id: CharacterId) -> Result<()> {
        self.touch_with_plan(id).map(|(character, plan)| character.switch_montage(None, plan))
    }

    /// Blends to a section of the montage that is playing, now.
    pub fn jump_to_section(&mut self, id: CharacterId, section: &str) -> Result<()> {
        let (playing, section) = self.find_section(id, section)?;
        self.seek_montage(id, self.plan.montages[playing.montage].sections[section].start)?;
        self.mark_action(id, ActionMark::MontageSection)
    }

    /// Blends to a time in the clip of the montage that is playing, now. Straight after
    /// [`Crowd::play_montage`], that is where it starts.
    pub fn seek_montage(&mut self, id: CharacterId, seconds: f64) -> Result<()> {
        let Playing { montage, cursor, .. } = self.required_montage(id)?;
        let end = self.rig().clips()[cursor.clip as usize].duration();
        require!((0.0..=end).contains(&seconds), "a time of {seconds} s is outside 0 to {end}");
        let to = Playing::new(*montage, seconds, cursor.speed, &self.plan);
        self.touch(id).map(|character| character.blend_montage(Some(to)))
    }

    /// Says which section follows the current one, this time. That is how a loop is left.
    pub fn set_next_section(&mut self, id: CharacterId, section: &str) -> Result<()> {
        let (playing, section) = self.find_section(id, section)?;
        let montages = &mut self.touch(id)?.controls_mut().montages;
        require!(montages.layers.current.is_some(), "the montage is blending out already");
        montages.playing = Some(Playing { next: Some(section), ..playing });
        Ok(())
    }

    /// Where a character is in its montage, if it plays one.
    pub fn montage(&self, id: CharacterId) -> Result<Option<MontagePosition<'_>>> {
        Ok(self.playing_montage(id)?.map(|playing| {
            let settings = &self.config().montage[playing.montage];
            let section = settings.sections.get(playing.section).map_or("", |it| &it.name);
            MontagePosition {
                name: settings.label(),
                section,
                time: playing.cursor.time(self.rig()),
            }
        }))
    }

    fn playing_montage(&self, id: CharacterId) -> Result<Option<&Playing>> {
        Ok(self.roster.get(id)?.controls.as_ref().and_then(|it| it.montages.playing.as_ref()))
    }

    fn required_montage(&self, id: CharacterId) -> Result<&Playing> {
        let none = || Error::Argument(format!("character {id} plays no montage"));
        self.playing_montage(id)?.ok_or_else(none)
    }

    fn find_section(&self, id: CharacterId, name: &str) -> Result<(Playing, usize)> {
        let playing = self.required_montage(id)?;
        Ok((playing.clone(), self.config().montage[playing.montage].find_section(name)?))
    }
}
