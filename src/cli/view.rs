//! `afterswing view`.

use std::path::{Path, PathBuf};

use glam::DVec3;
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;

use super::args::ViewArgs;
use super::clips::Choice;
use super::console::{self, count};
use crate::bake::authored_root;
use crate::error::{AtPath, require};
use crate::pages::film::{Film, MAX_CHARACTERS, is_occupied};
use crate::recording::Rigging;
use crate::scene::Director;
use crate::settings::{
    Channel, ColliderSettings, Config, OutputSettings, Shape, SpringSettings, Usage,
};
use crate::{
    Crowd, Detail, Joint, Play, Recording, Result, Rig, Schema, Skeleton, Spawn, Transform, feed,
    files, scene,
};

const STANDARD_CHARACTERS: usize = 10_000;
const STANDARD_SECONDS: f64 = 4.0;
const CHARACTERS_DRAWN: usize = 200;

pub(super) fn view(args: &ViewArgs) -> Result<()> {
    let path = args.path.as_deref();
    let stem =
        path.and_then(Path::file_stem).unwrap_or("standard-scene".as_ref()).to_string_lossy();
    let out = args.out.clone().unwrap_or_else(|| PathBuf::from(format!("{stem}.html")));
    let is_page = out
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"));
    require!(is_page, "{}: the page's name must end in .html", out.display());
    let inputs =
        [&args.path, &args.import.skeleton, &args.import.body_model, &args.settings.config];
    files::check_spares_inputs(&out, inputs.into_iter().flatten())?;
    require!(
        args.characters.is_none_or(|it| it.get() <= MAX_CHARACTERS),
        "a page draws at most {MAX_CHARACTERS} characters"
    );
    let (film, title) = args.machine.pool()?.install(|| match path {
        None => film_standard_scene(args),
        Some(folder) if folder.is_dir() => film_recording(folder, args),
        Some(file) => film_clip(file, args),
    })?;
    film.save(&out, &title, args.at)?;
    for note in &film.notes {
        console::note(note);
    }
    let bytes = out.metadata().at(&out)?.len();
    if args.json {
        return console::print_json(
            &json!({ "out": out.to_string_lossy(), "bytes": bytes, "notes": film.notes }),
        );
    }
    console::print(format_args!("{}: {}; open it in a browser", out.display(), HumanBytes(bytes)))
}

/// How many frames there are within `--seconds`, and which of them `--at` is.
fn span(args: &ViewArgs, available: usize, [start, rate]: [f64; 2]) -> [usize; 2] {
    let frames =
        args.seconds.map_or(available, |seconds| available.min((seconds * rate).round() as usize));
    [frames.max(1), args.at.map_or(0, |time| ((time - start) * rate) as usize)]
}

/// Two equal crowds, of which the second has no secondary motion.
fn solved_and_source(
    rig: &Rig,
    config: Config,
    capacity: usize,
    args: &ViewArgs,
    mut populate: impl FnMut(&mut Crowd) -> Result<()>,
) -> Result<[Crowd; 2]> {
    let config =
        Config { output: OutputSettings { slots: 2, ..OutputSettings::default() }, ..config };
    let mut solved = args.machine.crowd(rig, &config, capacity)?;
    let mut source = Crowd::new(rig, &config, capacity)?;
    source.set_simd(solved.simd())?;
    populate(&mut solved)?;
    populate(&mut source)?;
    source.set_details(&Vec::from_iter(source.ids()), &vec![Detail::PoseOnly; capacity])?;
    Ok([solved, source])
}

fn add_steps(film: &mut Film, mut crowds: [Crowd; 2], director: &Director) -> Result<()> {
    let progress = console::progress(Some(film.window.frames.end as u64));
    for index in 0..film.window.frames.end {
        for crowd in &mut crowds {
            director.step(crowd)?;
        }
        let [solved, source] = crowds.each_ref().map(Crowd::frame);
        if let Some(frame) = solved {
            film.add(index, &frame, crowds[0].events(), source.as_ref());
        }
        progress.inc(1);
    }
    Ok(())
}

fn film_clip(file: &Path, args: &ViewArgs) -> Result<(Film, String)> {
    require!(
        !feed::is_feed(file),
        "{}: a feed holds only a few frames; view a recording",
        file.display()
    );
    require!(args.characters.is_none(), "--characters is for a recording or the standard scene");
    let choice = args.clip.as_deref().map_or(Choice::First, Choice::Named);
    let fitting = args.import.fitting(&args.settings)?;
    let (rig, _) = args.import.rig(&[file.to_owned()], choice, &fitting)?;
    let config = args.settings.config_for(Usage::View, Some(rig.skeleton()))?;
    let clip = &rig.clips()[0];
    let crowds = solved_and_source(&rig, config, 1, args, |crowd| {
        crowd
            .spawn(
                Spawn::at(authored_root(crowd.rig(), 0, loop_start(crowd.rig())))
                    .playing(Play::clip(0).once()),
            )
            .map(drop)
    })?;
    let rate = crowds[0].schema().fixed_rate_hz;
    let span = span(args, (clip.duration() * rate + 1e-6) as usize, [1.0 / rate, rate]);
    let mut film =
        Film::new(crowds[0].schema(), crowds[0].config(), vec![(0, clip.name().to_owned())], span);
    add_steps(&mut film, crowds, &Director::plain(0))?;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_named_alike = file.file_stem().is_some_and(|stem| stem == clip.name());
    Ok((film, if is_named_alike { name.into_owned() } else { format!("{name} · {}", clip.name()) }))
}

/// A crowd leaves out a cut's jump, so the clip starts where it is after any leading T-pose.
fn loop_start(rig: &Rig) -> f64 {
    rig.timelines()[0].loop_start / rig.timelines()[0].fps
}

fn film_standard_scene(args: &ViewArgs) -> Result<(Film, String)> {
    require!(args.clip.is_none(), "--clip needs a FILE");
    let rig = scene::standard_rig();
    let mut director = Director::standard(0);
    let place = |index| (index, DVec3::from(director.casting(&rig, index).root.position));
    let (drawn, note) = nearest((0..STANDARD_CHARACTERS).map(place).collect(), args);
    let config = args.settings.config_for(Usage::View, None)?;
    // Both crowds hand out the same ids, so one director drives them.
    let crowds = solved_and_source(&rig, config, drawn.len(), args, |crowd| {
        director.populate_with(crowd, &drawn, STANDARD_CHARACTERS)
    })?;
    let rows = drawn.iter().enumerate().map(|(row, &index)| {
        (row, format!("{index}: {}", rig.clips()[director.casting(&rig, index).clip].name()))
    });
    let rate = crowds[0].schema().fixed_rate_hz;
    let steps = (args.seconds.unwrap_or(STANDARD_SECONDS.max(args.at.unwrap_or(0.0) + 1.0)) * rate)
        .round() as usize;
    let mut film = Film::new(
        crowds[0].schema(),
        crowds[0].config(),
        rows.collect(),
        span(args, steps, [1.0 / rate, rate]),
    );
    film.notes.splice(..0, note);
    add_steps(&mut film, crowds, &director).map(|()| (film, "The standard scene".to_owned()))
}

fn film_recording(folder: &Path, args: &ViewArgs) -> Result<(Film, String)> {
    let recording = Recording::open(folder)?;
    let shown = folder.display();
    let schema = recording.schema();
    let frames = Vec::from_iter(recording.frames());
    let is_plain = args.clip.is_none()
        && args.import.skeleton.is_none()
        && args.import.retarget.is_none()
        && args.import.array_options() == Default::default()
        && args.import.options() == Default::default();
    require!(is_plain, "--clip and the flags for reading files do not apply to a recording");
    require!(
        recording.has(Channel::Pose) && !frames.is_empty(),
        "{shown}: the recording holds no poses"
    );
    let span = span(
        args,
        frames.len(),
        [frames[0].time(), schema.fixed_rate_hz / f64::from(schema.every_nth_step)],
    );
    // A row may be empty at the wanted time, and filled later.
    let first_seen = |row: usize| {
        frames[span[1].min(span[0] - 1)..span[0]].iter().find(|frame| is_occupied(frame, row))
    };
    let place = |row: usize| {
        Some((row, first_seen(row)?.roots().get(row).map_or(DVec3::ZERO, |it| it.position.into())))
    };
    let (rows, note) = nearest((0..schema.characters).filter_map(place).collect(), args);
    let sample = rows.first().and_then(|&row| first_seen(row)?.pose(row));
    require!(sample.is_some(), "{shown}: the recording holds no character");
    let config = match stored_config(recording.rigging()) {
        Some(config) if !args.settings.any() => config,
        _ => recorded_config(args, &skeleton_of(schema, sample.unwrap_or_default())?)?,
    };

    let mut film = Film::new(
        schema,
        &config,
        rows.into_iter().map(|row| (row, format!("row {row}"))).collect(),
        span,
    );
    film.notes.splice(..0, note);
    film.notes.push("A recording holds no source pose, so there is no ghost.".to_owned());
    if !recording.is_complete() {
        film.notes.push("The recording was cut short.".to_owned());
    }
    let events = recording.events()?;
    let steps = u64::from(schema.every_nth_step);
    for index in film.window.frames.clone() {
        let frame = &frames[index];
        let before = |step: u64| events.partition_point(|event| event.step < step);
        film.add(
            index,
            frame,
            &events[before((frame.step() + 1).saturating_sub(steps))..before(frame.step() + 1)],
            None,
        );
    }
    Ok((film, shown.to_string()))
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

/// The rows nearest the middle of the crowd, nearest first, and a note if some are left out.
fn nearest(mut places: Vec<(usize, DVec3)>, args: &ViewArgs) -> (Vec<usize>, Option<String>) {
    let all = places.len();
    let wanted = args.characters.map_or(CHARACTERS_DRAWN, Into::into);
    let middle = places.iter().map(|(_, place)| place).sum::<DVec3>() / all as f64;
    places.sort_by(|a, b| a.1.distance(middle).total_cmp(&b.1.distance(middle)));
    let note = (all > wanted).then(|| {
        format!(
            "It draws the {} nearest the middle, and leaves out {}.",
            count(wanted, "character"),
            HumanCount((all - wanted) as u64)
        )
    });
    (places.into_iter().take(wanted).map(|(row, _)| row).collect(), note)
}
