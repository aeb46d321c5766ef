//! Viewing a recording.

use std::path::Path;

use glam::DVec3;

use super::crowd::{Candidate, choose, is_asked_for};
use super::playing::simple_body;
use super::{folder_name, span};
use crate::cli::args::ViewArgs;
use crate::cli::console;
use crate::error::require;
use crate::formats::{Build, Surface};
use crate::pages::viewer::{Film, Parts, Skin, Span, Viewing, is_occupied};
use crate::recording::Rigging;
use crate::settings::{Channel, ColliderSettings, Config, Shape, SpringSettings, Usage};
use crate::{Asset, Frame, ImportOptions, Joint, Recording, Result, Schema, Skeleton, Transform};

/// Roots that rise or sink by more metres than this were on some ground.
const LEVEL: f64 = 0.1;

pub(super) fn view(folder: &Path, args: &ViewArgs) -> Result<Viewing> {
    let recording = Recording::open(folder)?;
    let shown = folder.display();
    let schema = recording.schema();
    let frames = Vec::from_iter(recording.frames());
    let model_options = model_options(args)?;
    require!(
        recording.has(Channel::Pose) && !frames.is_empty(),
        "{shown}: the recording holds no poses"
    );
    require!(
        args.ids.is_empty() || recording.has(Channel::Id),
        "{shown}: the recording holds no ids"
    );
    let rate = schema.fixed_rate_hz / f64::from(schema.every_nth_step);
    let mut span = span(args, frames.len(), [frames[0].time(), rate], 0);
    let frames = &frames[..span.frames];

    let asked = first_frames_asked_for(frames, schema.characters, args);
    if args.at.is_none() {
        span.wanted = asked.iter().flatten().copied().min().unwrap_or(0);
    }
    // A row may be empty at the wanted time, and filled later.
    let first_seen = |row: usize| match asked[row] {
        Some(frame) => Some(&frames[frame]),
        None => frames[span.wanted..].iter().find(|frame| is_occupied(frame, row)),
    };
    let candidate = |row: usize| {
        let place = first_seen(row)?.roots().get(row).map_or(DVec3::ZERO, |it| it.position.into());
        Some(Candidate { row, place, is_asked_for: asked[row].is_some() })
    };
    let (rows, note) = choose((0..schema.characters).filter_map(candidate).collect(), args)?;
    let pose = rows.first().and_then(|&row| first_seen(row)?.pose(row)).unwrap_or_default();
    require!(!pose.is_empty(), "{shown}: the recording holds no character");

    let stored = stored_config(recording.rigging()).filter(|_| !args.settings.any());
    let settings = &args.settings;
    let is_guessed = stored.is_none() && settings.config.is_none() && settings.chain.is_empty();
    let config = match stored {
        Some(config) => config,
        None => recorded_config(args, &skeleton_of(schema, pose)?)?,
    };
    let build = Build::recorded(&recording, pose);
    let surface = match &args.model {
        Some(path) => Surface::of_model(&Asset::load(path, &model_options)?, build)
            .map_err(|it| it.in_file(path))?,
        None => simple_body(build, &config)?,
    };
    let mut notes = Vec::from_iter(note);
    let skin = Skin::new(surface, args.model.is_some(), &mut notes);

    let mut parts = Parts::of(&config, schema);
    parts.is_guessed = is_guessed;
    let mut film = Film::new("", schema, parts, rows, Span { room: skin.room_left(), ..span });
    add_frames(&mut film, &recording, frames)?;
    film.name_characters(|id| (id.to_bits(), id.to_string()));
    film.open_with(|id| is_asked_for(args, id.to_bits()));
    notes.push("A recording holds no source pose, so there is no ghost.".to_owned());
    if !recording.is_complete() {
        notes.push("The recording was cut short.".to_owned());
    }
    let [low, high] = film.bounds();
    if high.y - low.y > LEVEL && args.ground.ground.is_none() {
        notes.push("A recording holds no ground; --ground draws one.".to_owned());
    }
    let is_named = folder.file_name().is_some();
    let title = match folder_name(folder).filter(|_| !is_named) {
        Some(name) => name.to_string_lossy().into_owned(),
        None => shown.to_string(),
    };
    Ok(Viewing { title, notes, films: vec![film], first: 0, skin, ground: Vec::new() })
}

/// How `--model` is read. No other flag for reading files applies to a recording.
fn model_options(args: &ViewArgs) -> Result<ImportOptions> {
    let import = &args.import;
    let options = match args.model {
        Some(_) => ImportOptions { unit: import.unit, up: import.up, ..ImportOptions::default() },
        None => ImportOptions::default(),
    };
    require!(
        import.skeleton.is_none(),
        "--skeleton is for a clip; --model draws a recording on a model"
    );
    let is_plain = args.clip.is_none()
        && import.retarget.is_none()
        && import.array_options() == Default::default()
        && import.options() == options;
    require!(is_plain, "--clip and the flags for reading files do not apply to a recording");
    Ok(options)
}

/// For each row, the first of `frames` in which it holds a character of `--ids`.
fn first_frames_asked_for(frames: &[Frame], rows: usize, args: &ViewArgs) -> Vec<Option<usize>> {
    let mut firsts = vec![None; rows];
    if args.ids.is_empty() {
        return firsts;
    }
    for (index, frame) in frames.iter().enumerate() {
        for (first, id) in firsts.iter_mut().zip(frame.ids()) {
            if first.is_none() && id.to_bits() != 0 && is_asked_for(args, id.to_bits()) {
                *first = Some(index);
            }
        }
    }
    firsts
}

fn add_frames(film: &mut Film, recording: &Recording, frames: &[Frame]) -> Result<()> {
    let events = recording.events()?;
    let steps = u64::from(recording.schema().every_nth_step);
    let before = |step: u64| events.partition_point(|event| event.step < step);
    for index in film.window.clone() {
        let frame = &frames[index];
        let own = before((frame.step() + 1).saturating_sub(steps))..before(frame.step() + 1);
        film.add(index, frame, &events[own], None);
    }
    Ok(())
}

/// A config with the chains and colliders that a manifest lists, to draw them.
fn stored_config(rigging: &Rigging) -> Option<Config> {
    let mut config = Config::default();
    for chain in rigging.chains.as_ref()? {
        config.spring.push(SpringSettings::new(&chain.anchor_bone, &chain.falloff_bone));
    }
    for it in rigging.colliders.as_ref()? {
        let mut shapes = [Shape::Sphere, Shape::Capsule, Shape::Plane].into_iter();
        let Some(shape) = shapes.find(|shape| shape.name() == it.shape) else { continue };
        let mut collider = ColliderSettings::new(&it.name, shape, &it.bone);
        collider.center = it.center;
        collider.radius = it.radius;
        collider.end_bone.clone_from(&it.end_bone);
        collider.end = it.end;
        collider.normal = it.normal;
        config.collider.push(collider);
    }
    Some(config)
}

/// The config that the flags give, or a guess. It only says what to draw as chains and colliders.
fn recorded_config(args: &ViewArgs, skeleton: &Skeleton) -> Result<Config> {
    let draft = args.settings.draft(Some(skeleton))?;
    let config = draft.resolve()?;
    for warning in draft.unused(&config, Usage::ANY_RUN) {
        console::warn(warning);
    }
    for (key, _) in &args.settings.set {
        let is_drawn = key.starts_with("collider")
            || ["follow_through", "spring"].contains(&key.as_str())
            || ["anchor_bone", "falloff_bone"].iter().any(|end| key.ends_with(end));
        if !is_drawn {
            console::warn(format_args!(
                "the viewer does not use {key}: a recording is not run again"
            ));
        }
    }
    Ok(config)
}

/// Enough of a skeleton to guess chains from.
fn skeleton_of(schema: &Schema, pose: &[Transform]) -> Result<Skeleton> {
    let joints =
        schema.joints.iter().zip(&schema.parents).zip(pose).map(|((name, &parent), at)| {
            let parent = usize::try_from(parent).ok();
            let above = parent.map_or([0.0; 3], |parent| pose[parent].position);
            Joint::new(
                name,
                parent,
                Transform::at(std::array::from_fn(|axis| at.position[axis] - above[axis])),
            )
        });
    Skeleton::new(joints.collect())
}
