//! `afterswing inspect`.

use std::path::Path;
use std::slice::from_ref;

use serde_json::{Value, json};

use super::args::{InspectArgs, SettingsArgs};
use super::clips::{describe_cuts, describe_facing};
use super::console::{self, count, rounded};
use super::retarget::map_as_json;
use super::setup::{chain_ends, describe_parts};
use crate::crowd::output::CHANNELS;
use crate::settings::{Channel, Config};
use crate::{CharacterId, FeedReader, Recording, Result, Schema, Skeleton, feed};

/// Joints deeper than this are indented no further.
const MAX_INDENT: usize = 24;

pub(super) fn inspect(args: &InspectArgs) -> Result<()> {
    if args.file.is_dir() {
        inspect_recording(&args.file, args.json)
    } else if feed::is_feed(&args.file) {
        inspect_feed(&args.file, args.json)
    } else {
        inspect_animation(args)
    }
}

fn inspect_animation(args: &InspectArgs) -> Result<()> {
    let settings = SettingsArgs { config: args.config.clone(), ..SettingsArgs::default() };
    let fitting = args.import.fitting(&settings)?;
    let gathered = args.import.gather(from_ref(&args.file), &fitting, |_, _| ())?;
    let Some((asset, map)) = gathered else { return Ok(()) };
    let skeleton = &asset.skeleton;
    let guess = Config::guess(&asset.skeleton)?;
    let rig = asset.rig()?;
    console::warn_all(rig.warnings());
    let cuts = (0..asset.clips.len()).map(|clip| rig.cuts(clip)).collect::<Result<Vec<_>>>()?;
    let clips = asset.clips.iter().zip(&cuts);
    if args.json {
        let parent = |parent: Option<usize>| parent.map_or(-1, |parent| parent as i64);
        let joints = skeleton.joints().iter();
        return console::print_json(&json!({
            "format": asset.format(),
            "joints": Value::from_iter(joints.map(|it| json!({ "name": it.name, "parent": parent(it.parent) }))),
            "clips": Value::from_iter(clips.map(|(clip, cuts)| json!({
                "name": clip.name(),
                "frames": clip.frames().len(),
                "fps": clip.fps(),
                "duration": clip.duration(),
                "cuts": cuts,
            }))),
            "retarget": map.as_ref().map(|map| map_as_json(map, skeleton)),
            "unit": asset.unit.metres(),
            "unit_name": asset.unit.to_string(),
            "unit_uncertain": asset.unit_uncertain,
            "up": asset.up.to_string(),
            "facing": describe_facing(skeleton),
            "chains": chain_ends(&guess),
            "springs": declared_springs(skeleton, &guess),
            "regions": Value::from_iter(guess.region.iter().map(|it| json!([it.base_bone, it.tip_bone]))),
            "warnings": ([&asset.warnings, rig.warnings()].concat()),
        }));
    }

    let mut rows =
        vec![("read as", format!("{}, {}", asset.format(), args.import.describe(&asset)))];
    for (index, (clip, cuts)) in clips.enumerate() {
        let name = clip.name();
        let frames = count(clip.frames().len(), "frame");
        let fps = rounded(clip.fps());
        let seconds = clip.duration();
        let cuts = describe_cuts(cuts);
        rows.push((
            "clip",
            format!("{index}: {name}, {frames} at {fps} fps, {seconds:.2} s, {cuts}"),
        ));
    }
    let (chains, regions) = describe_parts(&guess);
    let is_declared = !skeleton.spring_bones().chains.is_empty();
    rows.push((if is_declared { "springs" } else { "likely chains" }, chains));
    rows.push(("likely regions", regions));
    rows.push(("joints", skeleton.len().to_string()));
    console::print_fields(&rows)?;
    for (index, name) in skeleton.names().enumerate() {
        let indent = 2 * skeleton.lineage(index).take(MAX_INDENT).count();
        let source = map.as_ref().and_then(|map| map.sources[index].as_ref());
        let source = source.map_or(String::new(), |source| format!(" <- {source}"));
        console::print(format_args!("{index:4}{:indent$}{name}{source}", ""))?;
    }
    Ok(())
}

/// An entry for each chain that the skeleton's file declares. Those are the springs of its `guess`.
fn declared_springs(skeleton: &Skeleton, guess: &Config) -> Value {
    let chains = skeleton.spring_bones().chains.iter().zip(&guess.spring);
    Value::from_iter(chains.map(|(chain, spring)| {
        let joints = chain.joints.iter().map(|&joint| skeleton.joints()[joint].name.as_str());
        json!({ "name": chain.name, "joints": Value::from_iter(joints), "colliders": spring.colliders })
    }))
}

fn inspect_feed(path: &Path, json: bool) -> Result<()> {
    let mut feed = FeedReader::open(path)?;
    let writer = feed.writer()?.name();
    // A quick writer can overtake a look or two.
    let latest = (0..16).find_map(|_| {
        feed.view_latest(|view| {
            (view.step(), view.ids().iter().filter(|&id| id != CharacterId::NONE).count())
        })
    });
    let alive = if feed.has(Channel::Id) { latest.map(|(_, alive)| alive) } else { None };
    let state = json!({
        "kind": "feed",
        "writer": writer,
        "frames": feed.published(),
        "slots": feed.slots(),
        "latest_step": latest.map(|(step, _)| step),
        "alive": alive,
    });
    print_output(state, feed.schema(), |channel| feed.has(channel), json)
}

fn inspect_recording(path: &Path, json: bool) -> Result<()> {
    let recording = Recording::open(path)?;
    let state = json!({
        "kind": "recording",
        "frames": recording.frames().len(),
        "complete": recording.is_complete(),
        "interrupted": recording.is_interrupted(),
    });
    print_output(state, recording.schema(), |channel| recording.has(channel), json)
}

/// Prints `state`, and what the frames hold.
fn print_output(
    mut state: Value,
    schema: &Schema,
    has: impl Fn(Channel) -> bool,
    json: bool,
) -> Result<()> {
    state["characters"] = schema.characters.into();
    state["fixed_rate_hz"] = schema.fixed_rate_hz.into();
    state["every_nth_step"] = schema.every_nth_step.into();
    state["channels"] = CHANNELS.into_iter().filter(|&it| has(it)).map(Channel::name).collect();
    state["regions"] = schema.regions.clone().into();
    state["joints"] = if json { schema.joints.clone().into() } else { schema.joints.len().into() };
    if json {
        return console::print_json(&state);
    }
    let fields = state.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    console::print_fields(&Vec::from_iter(fields.map(|(key, value)| (key.as_str(), plain(value)))))
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "none".to_owned(),
        Value::Array(items) => Vec::from_iter(items.iter().map(plain)).join(", "),
        other => other.to_string(),
    }
}
