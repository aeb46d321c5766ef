//! Viewing the standard scene, and choosing which of any crowd to draw.

use glam::DVec3;
use indicatif::HumanCount;

use super::playing::Players;
use super::span;
use crate::cli::args::ViewArgs;
use crate::cli::console::count;
use crate::error::require;
use crate::pages::viewer::{Film, MAX_CHARACTERS, Parts, ROOM, Skin, Viewing};
use crate::scene::Director;
use crate::settings::Usage;
use crate::{CharacterId, Result, scene};

const STANDARD_CHARACTERS: usize = 10_000;
const STANDARD_SECONDS: f64 = 4.0;
const CHARACTERS_DRAWN: usize = 200;

pub(super) fn standard_scene(args: &ViewArgs) -> Result<Viewing> {
    require!(args.clip.is_none(), "--clip needs a FILE");
    let rig = scene::standard_rig();
    let mut director = Director::standard(0);
    // A run of the scene fills its rows in order.
    let id_in_run = |index: usize| CharacterId::new(index, 0).to_bits();
    let candidate = |index: usize| Candidate {
        row: index,
        place: director.casting(&rig, index).root.position.into(),
        is_asked_for: is_asked_for(args, id_in_run(index)),
    };
    let (drawn, note) = choose((0..STANDARD_CHARACTERS).map(candidate).collect(), args)?;
    let config = args.settings.config_for(Usage::View, None)?;
    // Both crowds hand out the same ids, so one director drives them.
    let mut players = Players::new(&rig, &config, drawn.len(), args, |crowd| {
        director.populate_with(crowd, &drawn, STANDARD_CHARACTERS)
    })?;

    let schema = players.solved().schema();
    let rate = schema.fixed_rate_hz;
    let seconds = args.seconds.unwrap_or(STANDARD_SECONDS.max(args.at.unwrap_or(0.0) + 1.0));
    let span = span(args, (seconds * rate).round() as usize, [1.0 / rate, rate], ROOM);
    let rows = Vec::from_iter(0..drawn.len());
    let mut film = Film::new("", schema, Parts::of(&config, schema), rows, span);
    players.shoot(&mut film, |crowd| director.step(crowd))?;
    film.name_characters(|id| {
        let index = drawn[id.row()];
        let clip = rig.clips()[director.casting(&rig, index).clip].name();
        (id_in_run(index), format!("{}: {clip}", id_in_run(index)))
    });
    let mut notes = Vec::from_iter(note);
    let skin = Skin::new(players.simple_body()?, false, &mut notes);
    let title = "The standard scene".to_owned();
    Ok(Viewing { title, notes, films: vec![film], first: 0, skin, ground: Vec::new() })
}

/// A row that could be drawn.
pub(super) struct Candidate {
    pub row: usize,
    pub place: DVec3,
    /// Whether it holds a character of `--ids`.
    pub is_asked_for: bool,
}

pub(super) fn is_asked_for(args: &ViewArgs, id: u64) -> bool {
    args.ids.iter().any(|ids| ids.contains(&id))
}

/// The rows to draw, and a note if some are left out. Those that were asked for come first, and then
/// those nearest to them, or else to the middle of the crowd.
pub(super) fn choose(
    mut candidates: Vec<Candidate>,
    args: &ViewArgs,
) -> Result<(Vec<usize>, Option<String>)> {
    let all = candidates.len();
    let asked = candidates.iter().filter(|it| it.is_asked_for).count();
    require!(asked > 0 || args.ids.is_empty(), "no character has one of those ids");
    let wanted = args.characters.map_or(CHARACTERS_DRAWN.max(asked), Into::into);
    let most = wanted.min(MAX_CHARACTERS);
    require!(asked <= most, "--ids names {asked} characters, and the page draws {most}");

    let (middle, around) = match candidates.iter().find(|it| it.is_asked_for) {
        Some(first) => (first.place, "those asked for"),
        None => (candidates.iter().map(|it| it.place).sum::<DVec3>() / all as f64, "the middle"),
    };
    candidates.sort_by_key(|it| (!it.is_asked_for, it.place.distance(middle).to_bits()));
    let note = (all > wanted).then(|| {
        let left_out = HumanCount((all - wanted) as u64);
        format!(
            "It draws the {} nearest {around}, and leaves out {left_out}.",
            count(wanted, "character")
        )
    });
    Ok((candidates.into_iter().take(wanted).map(|it| it.row).collect(), note))
}
