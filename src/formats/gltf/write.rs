//! A baked clip as GLB: into the document that its skeleton came from, or into a new one.

use glam::{DVec3, DVec4};
use itertools::Itertools;
use serde_json::{Value, json};

use super::Source;
use super::animation::{Animation, PATHS, sampler_of};
use super::builder::Builder;
use super::repair;
use crate::error::require;
use crate::formats::keyed::{Space, Take, Trs};
use crate::formats::{Asset, Origin};
use crate::{Baked, Result};

/// A channel that stays this near its node's own value is left out.
const UNMOVED: f64 = 1e-6;

/// The animation of the document that was baked.
struct Authored<'a> {
    source: &'a Source,
    animation: &'a Animation,
    index: usize,
    /// The file's seconds in one of the baked clip's. It is 1 unless a rate was stated.
    pace: f64,
}

/// The channels and samplers of the animation that is being written.
#[derive(Default)]
struct Curves {
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl Curves {
    fn push(&mut self, mut channel: Value, sampler: Value) {
        channel["sampler"] = self.samplers.len().into();
        self.channels.push(channel);
        self.samplers.push(sampler);
    }
}

/// The file, whose only animation is the baked clip, and a warning for all that it does not keep.
pub(in crate::formats) fn write(asset: &Asset, baked: &Baked) -> Result<(Vec<u8>, Vec<String>)> {
    let mut warnings = Vec::new();
    let mut curves = Curves::default();
    let mut authored = None;
    let mut built;
    if let Origin::Gltf(source) = &asset.origin {
        authored = Authored::find(source, baked);
        built = Builder::around(&source.document, &mut warnings)?;
        repair::mend_skins(&mut built, &source.document);
        let nodes = Vec::from_iter(source.nodes.iter().copied().zip(source.rest.iter().copied()));
        write_joints(&mut built, &mut curves, baked, &nodes, asset.space(), authored.as_ref());
        warnings.extend(other_clips(source, authored.as_ref()));
    } else {
        built = Builder::bare(&asset.skeleton);
        let rest = asset.skeleton.joints().iter().map(|joint| joint.rest.widen()).map(|it| Trs {
            translation: it.position,
            rotation: it.rotation,
            scale: DVec3::splat(it.scale),
        });
        write_joints(
            &mut built,
            &mut curves,
            baked,
            &Vec::from_iter(rest.enumerate()),
            Space::ENGINE,
            None,
        );
    }

    let mut animation = json!({});
    if let Some(authored) = authored {
        authored.keep_other_channels(&mut built, &mut curves, &mut warnings);
        if authored.json().is_object() {
            animation = authored.json().clone();
        }
    } else if baked.source().take().has_other_channels {
        warnings.push(format!(
            "the channels of {:?} that move no joint, such as morph weights, are not kept",
            baked.name()
        ));
    }
    animation["name"] = baked.name().into();
    animation["channels"] = curves.channels.into();
    animation["samplers"] = curves.samplers.into();
    built.json["animations"] = json!([animation]);
    Ok((built.finish()?, warnings))
}

fn other_clips(source: &Source, authored: Option<&Authored>) -> Option<String> {
    const NAMED: usize = 5;
    let mut names = Vec::from_iter(source.animations.iter().map(|(_, clip)| clip.name()));
    if let Some(authored) = authored {
        names.remove(authored.index);
    }
    let mut listed = names.iter().take(NAMED).map(|name| format!("{name:?}")).join(", ");
    if names.len() > NAMED {
        listed += &format!(" and {} more", names.len() - NAMED);
    }
    (!names.is_empty()).then(|| format!("the GLB has the baked clip alone, and not {listed}"))
}

/// Adds a channel for each part of a joint that leaves its rest. `nodes` has each joint's node and
/// rest transform.
fn write_joints(
    built: &mut Builder,
    curves: &mut Curves,
    baked: &Baked,
    nodes: &[(usize, Trs)],
    space: Space,
    authored: Option<&Authored>,
) {
    let times = (0..baked.frames().len()).map(|frame| (frame as f64 / baked.rate()) as f32);
    let input = built.accessor(&Vec::from_iter(times), 1);
    for (joint, (node, rest)) in nodes.iter().enumerate() {
        for (path, track) in tracks(baked, joint, rest, space, authored).into_iter().enumerate() {
            let own = parts(rest)[path];
            let moves = track.iter().any(|it| it.distance(own) > UNMOVED * own.length().max(1.0));
            // An animation needs a channel, and the last one will do.
            if moves || (curves.channels.is_empty() && joint == nodes.len() - 1 && path == 1) {
                let width = if path == 1 { 4 } else { 3 };
                let numbers =
                    track.iter().flat_map(|it| it.as_vec4().to_array().into_iter().take(width));
                let output = built.accessor(&Vec::from_iter(numbers), width);
                built.unfold_matrix(*node, rest);
                curves.push(
                    json!({ "target": { "node": node, "path": PATHS[path] } }),
                    json!({ "input": input, "output": output }),
                );
            }
        }
    }
}

fn parts(trs: &Trs) -> [DVec4; 3] {
    [trs.translation.extend(0.0), trs.rotation.normalize().into(), trs.scale.extend(0.0)]
}

/// A joint's translations, rotations and scales, with no flip of sign between rotations.
fn tracks(
    baked: &Baked,
    joint: usize,
    rest: &Trs,
    space: Space,
    authored: Option<&Authored>,
) -> [Vec<DVec4>; 3] {
    let mut tracks = [const { Vec::new() }; 3];
    let mut before = parts(rest)[1];
    let size = rest.uniform().scale;
    let shape = if size == 0.0 { DVec3::ONE } else { rest.scale / size };
    for frame in 0..baked.frames().len() {
        let local = space.to_file(baked.local(frame, joint));
        // Baking changes no scale, and the engine's single one has lost the differences between axes.
        let scaled = match authored {
            Some(it) => it.animation.sample(joint, frame as f64 / baked.rate() * it.pace),
            None => Trs { scale: shape * local.scale, ..*rest },
        };
        let rotation = DVec4::from(local.rotation * scaled.mirror().conjugate());
        before = rotation * 1f64.copysign(rotation.dot(before));
        let values = [local.position.extend(0.0), before, scaled.scale.extend(0.0)];
        for (track, value) in tracks.iter_mut().zip(values) {
            track.push(value);
        }
    }
    tracks
}

impl<'a> Authored<'a> {
    /// `None` if the clip came from another file.
    fn find(source: &'a Source, baked: &Baked) -> Option<Self> {
        let index = source.animations.iter().position(|(_, clip)| clip == baked.source())?;
        let (animation, clip) = &source.animations[index];
        Some(Self { source, animation, index, pace: clip.fps() / animation.fps })
    }

    fn json(&self) -> &Value {
        &self.source.document.json["animations"][self.index]
    }

    fn keep_other_channels(
        &self,
        built: &mut Builder,
        curves: &mut Curves,
        warnings: &mut Vec<String>,
    ) {
        for &number in &self.animation.other_channels {
            let channel = &self.json()["channels"][number];
            match self.retimed(sampler_of(self.json(), channel), built) {
                Ok(sampler) => curves.push(channel.clone(), sampler),
                Err(error) => warnings.push(format!(
                    "channel {number} of the clip, for {}, is not kept: {error}",
                    channel["target"]["path"]
                )),
            }
        }
    }

    /// A sampler of the file's, on the baked clip's clock.
    fn retimed(&self, sampler: &Value, built: &mut Builder) -> Result<Value> {
        let input = sampler["input"].as_u64().unwrap_or(u64::MAX) as usize;
        require!(input < self.source.document.count("accessors"), "it has no key times");
        let mut sampler = sampler.clone();
        if self.pace == 1.0 && self.animation.shift == 0.0 {
            return Ok(sampler);
        }
        require!(
            self.pace == 1.0 || sampler["interpolation"] != "CUBICSPLINE",
            "its tangents are for the file's own rate"
        );
        let times = self.source.document.numbers(input, 1, 1)?;
        require!(!times.is_empty(), "it has no key times");
        let times = times.iter().map(|time| ((time + self.animation.shift) / self.pace) as f32);
        sampler["input"] = built.accessor(&Vec::from_iter(times), 1).into();
        Ok(sampler)
    }
}
