//! Viewing a file: a film for each of its clips that the page has room for.

use std::path::Path;

use serde_json::json;

use super::playing::Players;
use super::remarks::Remarks;
use super::{span, within_seconds};
use crate::bake::authored_root;
use crate::cli::args::ViewArgs;
use crate::cli::clips::{Choice, choose_clip};
use crate::cli::console::count;
use crate::error::require;
use crate::eval::{EvalOptions, Evaluator};
use crate::formats::Surface;
use crate::pages::viewer::{Film, Parts, ROOM, Skin, Span, Viewing};
use crate::settings::{Config, Draft, Usage};
use crate::{Asset, Crowd, Error, Play, Result, Rig, Spawn, feed};

pub(super) fn view(file: &Path, args: &ViewArgs) -> Result<Viewing> {
    require!(
        !feed::is_feed(file),
        "{}: a feed holds only a few frames; view a recording",
        file.display()
    );
    require!(
        args.characters.is_none() && args.ids.is_empty(),
        "--characters and --ids are for a recording or the standard scene"
    );
    let choice = args.clip.as_deref().map_or(Choice::First, Choice::Named);
    let fitting = args.import.fitting(&args.settings)?;
    let (rig, asset) = args.import.rig(&[file.to_owned()], choice, &fitting)?;
    let asset = asset.ok_or_else(|| Error::file(file, "it was not read"))?;
    let real =
        Vec::from_iter((0..asset.clips.len()).filter(|&it| !asset.clips[it].is_placeholder()));
    let chosen = match &args.clip {
        Some(name) => Some(choose_clip(&asset.clips, name)?),
        None => real.first().copied(),
    };
    let config = args.settings.config_for(Usage::ViewClips, Some(rig.skeleton()))?;
    let studio = Studio { args, config: &config, asset: &asset, evaluator: evaluator(args)? };

    let mut notes = Vec::new();
    let model = match Surface::of_asset(&asset) {
        Ok(surface) => surface.map(|surface| Skin::new(surface, true, &mut notes)),
        Err(error) => {
            notes.push(format!("The mesh is not drawn: {error}."));
            None
        }
    };
    let mut room = model.as_ref().map_or(ROOM, Skin::room_left);
    let rate = config.simulation.fixed_rate_hz;
    let (mut film, mut players) =
        studio.set_up(&rig, span(args, steps(&rig, rate), [0.0, rate], room))?;
    studio.shoot(&mut film, &mut players, chosen)?;
    room = room.saturating_sub(film.bytes());
    let skin = match model {
        Some(skin) => skin,
        None => Skin::new(players.simple_body()?, false, &mut notes),
    };

    let mut films = vec![(chosen, film)];
    let others = Vec::from_iter(real.into_iter().filter(|&index| Some(index) != chosen));
    for &index in &others {
        // A clip that is wrong must not cost the one that was asked for, and --clip gives its error.
        if let Ok(Some(film)) = studio.whole_film(index, room) {
            room -= film.bytes();
            films.push((Some(index), film));
        }
    }
    if films.len() <= others.len() {
        let left_out = count(others.len() + 1 - films.len(), "clip");
        notes.push(format!("It leaves out {left_out}; --clip picks any."));
    }
    films.sort_by_key(|(index, _)| *index);
    let first = films.iter().position(|(index, _)| *index == chosen).unwrap_or(0);

    let mut title = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let clip = rig.clips()[0].name();
    if films.len() == 1 && file.file_stem().is_none_or(|stem| stem != clip) {
        title = format!("{title} · {clip}");
    }
    let films = films.into_iter().map(|(_, film)| film).collect();
    Ok(Viewing { title, notes, films, first, skin, ground: Vec::new() })
}

/// What judges the clips as `eval` would with the same flags. `None` if it would refuse them.
fn evaluator(args: &ViewArgs) -> Result<Option<Evaluator>> {
    let options = EvalOptions {
        config: args.settings.stated(Draft::default)?.0.to_string(),
        set: args.settings.set.clone(),
        arrays: true,
        simd: Some(args.machine.simd()),
        ..EvalOptions::default()
    };
    Ok(Evaluator::new(&options).ok())
}

/// How many steps show a rig's one clip, from its first frame to its last.
fn steps(rig: &Rig, rate: f64) -> usize {
    (rig.clips()[0].duration() * rate + 1e-6) as usize + 1
}

/// What all of a file's films are made with.
struct Studio<'a> {
    args: &'a ViewArgs,
    config: &'a Config,
    asset: &'a Asset,
    evaluator: Option<Evaluator>,
}

impl Studio<'_> {
    /// An empty film of a rig's one clip, and the crowds that will play it.
    fn set_up(&self, rig: &Rig, span: Span) -> Result<(Film, Players)> {
        // A crowd leaves out a cut's jump, so the clip starts where it is after any leading T-pose.
        let timeline = &rig.timelines()[0];
        let root = authored_root(rig, 0, timeline.loop_start / timeline.fps);
        let spawn = Spawn::at(root).playing(Play::clip(0).once().speed(0.0));
        let players =
            Players::new(rig, self.config, 1, self.args, |crowd| crowd.spawn(spawn).map(drop))?;
        let schema = players.solved().schema();
        let film =
            Film::new(rig.clips()[0].name(), schema, Parts::of(self.config, schema), vec![0], span);
        Ok((film, players))
    }

    /// Plays the film, and evaluates the asset's clip at `index`.
    fn shoot(&self, film: &mut Film, players: &mut Players, index: Option<usize>) -> Result<()> {
        // The clip holds for one step, so that its first frame is seen, and a cut out of that.
        players.shoot(film, |crowd: &mut Crowd| {
            crowd.step();
            let held = crowd.ids().next().filter(|_| crowd.steps() == 1);
            match held {
                Some(id) => crowd.set_speed(id, 1.0),
                None => Ok(()),
            }
        })?;
        if let (Some(evaluator), Some(index)) = (&self.evaluator, index) {
            let mut alone = self.asset.clone();
            alone.clips = vec![self.asset.clips[index].clone()];
            film.remarks = json!(evaluator.evaluate(&alone).first().and_then(Remarks::of));
        }
        Ok(())
    }

    /// The film of the asset's clip at `index`, if all of it fits in `room`.
    fn whole_film(&self, index: usize, room: usize) -> Result<Option<Film>> {
        let rig = Rig::new(self.asset.skeleton.clone(), vec![self.asset.clips[index].clone()])?;
        let rate = self.config.simulation.fixed_rate_hz;
        let frames = within_seconds(self.args, steps(&rig, rate), rate);
        let (mut film, mut players) =
            self.set_up(&rig, Span { frames, wanted: 0, start: 0.0, room })?;
        if film.window.len() < frames || film.bytes() > room {
            return Ok(None);
        }
        self.shoot(&mut film, &mut players, Some(index)).map(|()| Some(film))
    }
}
