//! A glTF animation's channels, and their value at any time.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec4};
use gltf::json::animation::{Interpolation, Sampler};
use gltf::json::validation::Checked::Valid;
use serde_json::Value;

use super::document::{Document, typed};
use crate::error::require;
use crate::formats::keyed::{Take, TakeInfo, Trs};
use crate::{Error, Result, math};

pub(super) const PATHS: [&str; 3] = ["translation", "rotation", "scale"];
const USUAL_RATES: [f64; 11] =
    [24.0, 25.0, 30.0, 48.0, 50.0, 60.0, 100.0, 120.0, 24.0 / 1.001, 30.0 / 1.001, 60.0 / 1.001];
/// Key times are f32, and so are only within this share of a frame of where they are meant.
const ON_FRAME: f64 = 0.02;
/// The numbers that the channels of a file may hold for each of its bytes, as they may share some.
pub(super) const NUMBERS_PER_BYTE: usize = 16;

struct Channel {
    times: Vec<f64>,
    /// For a cubic one, each key's tangent before, value, and tangent after.
    values: Vec<DVec4>,
    interpolation: Interpolation,
}

impl Channel {
    fn sample(&self, time: f64, is_rotation: bool) -> DVec4 {
        let is_cubic = self.interpolation == Interpolation::CubicSpline;
        let value = |key: usize| self.values[if is_cubic { 3 * key + 1 } else { key }];
        // A time that is meant to be on a key must not fall just short of it.
        let later = self.times.partition_point(|&key| key <= time + 1e-9);
        if later == 0 || later == self.times.len() || self.interpolation == Interpolation::Step {
            return value(later.saturating_sub(1));
        }
        let (from, to, span) =
            (value(later - 1), value(later), self.times[later] - self.times[later - 1]);
        let t = ((time - self.times[later - 1]) / span).max(0.0);
        if is_cubic {
            let (leaving, arriving) =
                (self.values[3 * later - 1] * span, self.values[3 * later] * span);
            let eased = t * t * (3.0 - 2.0 * t);
            from + (to - from) * eased + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t))
        } else if is_rotation {
            let [from, to] = [from, to].map(|it| DQuat::from_vec4(it).normalize());
            math::slerp(from, to, t).into()
        } else {
            from + (to - from) * t
        }
    }
}

struct Animation {
    rest: Arc<[Trs]>,
    /// For each joint that has any, in the order of `PATHS`.
    channels: BTreeMap<usize, [Option<Channel>; 3]>,
}

impl Take for Animation {
    fn sample(&self, joint: usize, time: f64) -> Trs {
        let (rest, channels) = (self.rest[joint], self.channels.get(&joint));
        let at = |path: usize| channels?[path].as_ref().map(|it| it.sample(time, path == 1));
        Trs {
            translation: at(0).map_or(rest.translation, DVec4::truncate),
            rotation: at(1).map_or(rest.rotation, DQuat::from_vec4),
            scale: at(2).map_or(rest.scale, DVec4::truncate),
        }
    }
}

/// Each channel that moves a node: the node, its index in `PATHS`, and its sampler's JSON.
pub(super) fn targets(animation: &Value) -> impl Iterator<Item = (usize, usize, &Value)> {
    animation["channels"].as_array().into_iter().flatten().filter_map(|channel| {
        let path = PATHS.iter().position(|path| channel["target"]["path"] == *path)?;
        let sampler =
            &animation["samplers"][channel["sampler"].as_u64().unwrap_or(u64::MAX) as usize];
        Some((channel["target"]["node"].as_u64()? as usize, path, sampler))
    })
}

/// Whether it moves a node through `KHR_animation_pointer`.
pub(super) fn points_at_nodes(animation: &Value) -> bool {
    animation["channels"].as_array().into_iter().flatten().any(|channel| {
        let pointer = channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str();
        pointer.is_some_and(|it| {
            it.starts_with("/nodes/") && PATHS.iter().any(|path| it.ends_with(path))
        })
    })
}

fn read_channel(document: &Document, sampler: &Value, path: usize) -> Result<Channel> {
    let sampler: Sampler =
        typed(sampler).map_err(|it| Error::Argument(format!("a sampler: {it}")))?;
    let Valid(interpolation) = sampler.interpolation else {
        return Err(Error::Argument("a sampler has an unknown interpolation".to_owned()));
    };
    let (input, width) = (sampler.input.value(), if path == 1 { 4 } else { 3 });
    let times = document.numbers(input, 1, 1 << 16)?;
    require!(
        !times.is_empty() && times.is_sorted(),
        "accessors[{input}] is not key times in order"
    );
    let count = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
    let values = document.numbers(sampler.output.value(), width, count)?;
    let found = values.len() / width;
    require!(found == count, "accessors[{}] has {found} values for {count} keys", sampler.output);
    let widened = |it: &[f64]| DVec4::new(it[0], it[1], it[2], it.get(3).copied().unwrap_or(0.0));
    Ok(Channel { times, values: values.chunks(width).map(widened).collect(), interpolation })
}

/// `joints` gives each node's joint, and `room` how many more numbers the file may hold.
pub(super) fn read(
    document: &Document,
    index: usize,
    (joints, rest): (&[Option<usize>], &Arc<[Trs]>),
    room: &mut usize,
) -> Result<TakeInfo> {
    let json = &document.json["animations"][index];
    let mut channels = BTreeMap::<_, [_; 3]>::new();
    for (node, path, sampler) in targets(json) {
        let Some(&Some(joint)) = joints.get(node) else { continue };
        let channel = read_channel(document, sampler, path)?;
        require!(channel.values.len() * 4 <= *room, "its channels hold far more than its buffers");
        *room -= channel.values.len() * 4;
        channels.entry(joint).or_default()[path] = Some(channel);
    }

    let mut times: Vec<&mut Vec<f64>> =
        channels.values_mut().flatten().flatten().map(|it| &mut it.times).collect();
    let first = times.iter().map(|times| times[0]).reduce(f64::min).unwrap_or(0.0);
    times.iter_mut().flat_map(|it| it.iter_mut()).for_each(|time| *time -= first.min(0.0));
    let last =
        |times: &[&mut Vec<f64>]| times.iter().map(|it| it[it.len() - 1]).fold(0.0, f64::max);
    let fps = frame_rate(&times, last(&times));
    for time in times.iter_mut().flat_map(|it| it.iter_mut()) {
        let whole = (*time * fps).round() / fps;
        *time = if (whole - *time).abs() < 1e-6 * whole.max(1.0) { whole } else { *time };
    }
    let name = json["name"].as_str().filter(|it| !it.is_empty());
    let (name, duration) =
        (name.map_or_else(|| format!("animation_{index}"), str::to_owned), last(&times));
    let curves = Box::new(Animation { rest: rest.clone(), channels });
    Ok(TakeInfo { name, fps, duration, first_key: first.max(0.0), curves })
}

/// The lowest usual rate that has a frame on every key. If there is none, it is the rate of the
/// channel with the most keys, or a multiple, fitted to the clip's length.
fn frame_rate(channels: &[&mut Vec<f64>], duration: f64) -> f64 {
    let fits = |&fps: &f64| {
        let is_on_frame = |time: &f64| (time * fps - (time * fps).round()).abs() < ON_FRAME * 0.1;
        channels.iter().all(|times| times.iter().all(is_on_frame))
    };
    USUAL_RATES.into_iter().find(fits).unwrap_or_else(|| {
        let densest = channels.iter().max_by_key(|times| times.len());
        let mut gaps = Vec::from_iter(
            densest.into_iter().flat_map(|it| it.array_windows().map(|[a, b]| b - a)),
        );
        gaps.sort_by(f64::total_cmp);
        let rate = gaps.get(gaps.len() / 2).map_or(24.0, |gap| (1.0 / gap).clamp(1e-3, 1e3));
        let rate = if rate < 10.0 { rate * (24.0 / rate - ON_FRAME).ceil() } else { rate };
        let fitted = (duration * rate).round().max(1.0) / duration;
        if (fitted - fitted.round()).abs() < 1e-5 * fitted { fitted.round() } else { fitted }
    })
}
