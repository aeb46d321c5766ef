//! Gathers frames into what the viewer plays.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DQuat, DVec3};
use serde::Serialize;
use serde_json::{Value, json};

use super::Parts;
use crate::math::{self, DTransform, narrow_vector, widen_rotation, widen_vector};
use crate::pages::{Packed, encoded};
use crate::rig::survey::bones;
use crate::{CharacterId, Event, Flags, Frame, Root, Schema, Transform};

pub(crate) const MAX_CHARACTERS: usize = 500;
/// Before time is cut short, frames are thinned to this rate.
const LOWEST_RATE: f64 = 30.0;
/// The bytes of a packed point, and of a joint's packed rotation and scale.
const POINT_BYTES: usize = 6;
const AXES_BYTES: usize = 6;

/// The frames that a film is to be made from.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub frames: usize,
    /// The frame that must be among those shown.
    pub wanted: usize,
    /// The time that is shown for frame 0, in seconds.
    pub start: f64,
    /// The bytes that the film may take.
    pub room: usize,
}

/// Someone who is in a shown row for a while.
#[derive(Serialize)]
struct Character {
    name: String,
    /// The index among the shown rows.
    row: usize,
    /// The first and the last of the film's frames that have it.
    first: usize,
    last: usize,
    #[serde(skip)]
    id: CharacterId,
}

/// A signal: its frame in the film, kind, region, magnitude and direction.
type Signal = (usize, u32, i32, f32, [f32; 3]);

pub(crate) struct Film {
    name: String,
    schema: Schema,
    parts: Parts,
    /// The rows of the crowd that are shown.
    rows: Vec<usize>,
    /// The frames that it has room for, and how many of them make one of its own.
    pub window: Range<usize>,
    stride: usize,
    start: f64,
    pub notes: Vec<String>,
    /// What an evaluation says about its clip, or null.
    pub remarks: Value,
    frames: usize,
    characters: Vec<Character>,
    /// The index of the character that is followed at first.
    opening: Option<usize>,
    /// For each shown row, the index of its latest character.
    latest: Vec<Option<usize>>,
    roots: Vec<Root>,
    /// Points and rotations in world axes, from the root.
    solved: Vec<[f32; 3]>,
    rotations: Vec<u32>,
    scales: Vec<i16>,
    source: Vec<[f32; 3]>,
    solids: Vec<[f32; 3]>,
    flags: Vec<u8>,
    energies: Vec<u8>,
    stages: Vec<u8>,
    /// For each shown row: the flags of frames that were thinned out, and its signals.
    passed: Vec<u8>,
    events: Vec<Vec<Signal>>,
}

impl Film {
    pub fn new(name: &str, schema: &Schema, parts: Parts, rows: Vec<usize>, span: Span) -> Self {
        let Span { frames, wanted, start, room } = span;
        let rate = schema.fixed_rate_hz / f64::from(schema.every_nth_step);
        let fitting = (room / (row_bytes(schema, &parts) * rows.len()).max(1)).max(2);
        let stride = frames.div_ceil(fitting).min((rate / LOWEST_RATE) as usize).max(1);
        let len = frames.min(fitting * stride);
        let first = wanted.saturating_sub(len / 2).min(frames - len);
        let mut notes = Vec::new();
        if stride > 1 {
            notes.push(format!("It has 1 of every {stride} steps."));
        }
        if len < frames {
            notes.push(format!(
                "It has {:.1} of {:.1} seconds; --at picks which.",
                len as f64 / rate,
                frames as f64 / rate
            ));
        }
        Self {
            name: name.to_owned(),
            schema: schema.clone(),
            parts,
            window: first..first + len,
            stride,
            start: start + first as f64 / rate,
            notes,
            remarks: Value::Null,
            frames: 0,
            characters: Vec::new(),
            opening: None,
            latest: vec![None; rows.len()],
            roots: Vec::new(),
            solved: Vec::new(),
            rotations: Vec::new(),
            scales: Vec::new(),
            source: Vec::new(),
            solids: Vec::new(),
            flags: Vec::new(),
            energies: Vec::new(),
            stages: Vec::new(),
            passed: vec![0; rows.len()],
            events: vec![Vec::new(); rows.len()],
            rows,
        }
    }

    /// The bytes that its frames take, once they have all been added.
    pub fn bytes(&self) -> usize {
        self.window.len().div_ceil(self.stride)
            * self.rows.len()
            * row_bytes(&self.schema, &self.parts)
    }

    /// Takes frame number `index` with its events, and the same without secondary motion if that is known.
    pub fn add(&mut self, index: usize, frame: &Frame, events: &[Event], source: Option<&Frame>) {
        if !self.window.contains(&index) {
            return;
        }
        self.note_events(frame, events);
        for (passed, &row) in self.passed.iter_mut().zip(&self.rows) {
            let flags =
                frame.flags().get(row).map_or(u16::from(is_occupied(frame, row)), |it| it.bits());
            *passed = (*passed & !(Flags::ALIVE.bits() as u8)) | flags as u8;
        }
        if (index - self.window.start).is_multiple_of(self.stride) {
            self.flags.extend(self.passed.iter_mut().map(std::mem::take));
            for shown in 0..self.rows.len() {
                self.note_character(shown, frame);
                self.add_row(self.rows[shown], frame, source);
            }
            self.frames += 1;
        }
    }

    /// Lists the characters in the order of the number, and under the name, that `name` gives for each id.
    pub fn name_characters(&mut self, name: impl Fn(CharacterId) -> (u64, String)) {
        self.characters.sort_by_cached_key(|character| name(character.id).0);
        for character in self.characters.iter_mut().filter(|it| it.id != CharacterId::NONE) {
            character.name = name(character.id).1;
        }
    }

    /// Has the page follow the first character that `is_wanted`, and not the first of the first row.
    pub fn open_with(&mut self, is_wanted: impl Fn(CharacterId) -> bool) {
        self.opening = self.characters.iter().position(|character| is_wanted(character.id));
    }

    fn note_character(&mut self, shown: usize, frame: &Frame) {
        let row = self.rows[shown];
        if !is_occupied(frame, row) {
            return;
        }
        let id = frame.ids().get(row).copied().unwrap_or(CharacterId::NONE);
        match self.latest[shown].map(|index| &mut self.characters[index]).filter(|it| it.id == id) {
            Some(character) => character.last = self.frames,
            None => {
                self.latest[shown] = Some(self.characters.len());
                let name = format!("row {row}");
                self.characters.push(Character {
                    name,
                    row: shown,
                    first: self.frames,
                    last: self.frames,
                    id,
                });
            }
        }
    }

    fn note_events(&mut self, frame: &Frame, events: &[Event]) {
        let holder = |(shown, row): (usize, &usize)| Some((*frame.ids().get(*row)?, shown));
        let shown: HashMap<CharacterId, usize> =
            self.rows.iter().enumerate().filter_map(holder).collect();
        for event in events {
            let is_stage = self.schema.event_kinds[event.kind as usize].starts_with("Stage.");
            if let Some(&shown) = shown.get(&event.id).filter(|_| !is_stage) {
                self.events[shown].push((
                    self.frames,
                    event.kind,
                    event.region,
                    event.magnitude,
                    event.direction,
                ));
            }
        }
    }

    fn add_row(&mut self, row: usize, frame: &Frame, source: Option<&Frame>) {
        let root = frame.roots().get(row).copied().unwrap_or(Root::IDENTITY);
        let turn = DQuat::from_array(root.rotation);
        self.roots.push(root);
        let pose = frame.pose(row).unwrap_or_default();
        let turned = |at: DVec3| narrow_vector(turn * at);
        let point = |joint: &Transform| turned(widen_vector(joint.position));
        self.solved.extend(pose.iter().map(point));
        self.rotations
            .extend(pose.iter().map(|joint| pack_rotation(turn * widen_rotation(joint.rotation))));
        self.scales.extend(pose.iter().map(|joint| pack_scale(joint.scale)));
        if let Some(source) = source.and_then(|frame| frame.pose(row)) {
            self.source.extend(self.parts.moved.iter().map(|&joint| point(&source[joint])));
        }
        for &(_, radius, ends) in &self.parts.colliders {
            let axes = |joint: Option<usize>| {
                joint.map_or(
                    DTransform { scale: pose[0].scale.into(), ..DTransform::IDENTITY },
                    |it| pose[it].widen(),
                )
            };
            let [from, to] = ends
                .map(|(joint, at)| (axes(joint) * DTransform::rigid(at, DQuat::IDENTITY)).position);
            self.solids
                .extend([from, to, from + DVec3::X * radius * axes(ends[0].0).scale].map(turned));
        }
        let own = row * self.schema.regions.len()..(row + 1) * self.schema.regions.len();
        self.energies.extend(
            own.clone().map(|at| (frame.energies().get(at).unwrap_or(&0.0) * 255.0).round() as u8),
        );
        self.stages.extend(own.map(|at| frame.stages().get(at).unwrap_or(&0)));
    }

    /// The roots' places in every frame and row that has a character.
    fn places(&self) -> impl Iterator<Item = DVec3> {
        let alive = self.roots.iter().zip(&self.flags).filter(|(_, flags)| *flags & 1 == 1);
        alive.map(|(root, _)| root.position.into())
    }

    /// The corners of the box that its roots stay in.
    pub fn bounds(&self) -> [DVec3; 2] {
        math::bounds(self.places())
    }

    /// A place near its characters to measure from, so that f32 is enough.
    pub(super) fn origin(&self) -> DVec3 {
        self.places()
            .next()
            .map_or(DVec3::ZERO, |place| (place / 100.0).round().with_y(0.0) * 100.0)
    }

    fn bones(&self) -> Vec<Option<usize>> {
        let parents =
            Vec::from_iter(self.schema.parents.iter().map(|&it| usize::try_from(it).ok()));
        let mut poses = self.solved.chunks(parents.len()).zip(&self.flags);
        match poses.find(|(_, flags)| *flags & 1 == 1) {
            Some((pose, _)) => bones(&parents, bytemuck::cast_slice(pose)),
            None => parents,
        }
    }

    pub(super) fn to_json(&self, origin: DVec3) -> Value {
        let places =
            self.roots.iter().map(|root| narrow_vector(DVec3::from(root.position) - origin));
        let turns = self.roots.iter().map(|root| pack_rotation(DQuat::from_array(root.rotation)));
        let steps = self.stride as f64 * f64::from(self.schema.every_nth_step);
        json!({
            "name": self.name,
            "notes": self.notes,
            "rows": self.rows.len(),
            "characters": self.characters,
            "followed": self.opening,
            "joints": self.schema.joints,
            "parents": self.bones(),
            "regions": self.schema.regions,
            "kinds": self.schema.event_kinds,
            "moved": self.parts.moved,
            "tips": self.parts.tips,
            "isGuessed": self.parts.is_guessed,
            "colliders": Vec::from_iter(self.parts.colliders.iter().map(|it| it.0)),
            "hasSource": !self.source.is_empty(),
            "frames": self.frames,
            "start": self.start,
            "interval": steps / self.schema.fixed_rate_hz,
            "roots": encoded(&Vec::from_iter(places)),
            "turns": encoded(&Vec::from_iter(turns)),
            "solved": Packed::new(self.solved.as_flattened()),
            "rotations": encoded(&self.rotations),
            "scales": encoded(&self.scales),
            "source": Packed::new(self.source.as_flattened()),
            "solids": Packed::new(self.solids.as_flattened()),
            "flags": encoded(&self.flags),
            "energies": encoded(&self.energies),
            "stages": encoded(&self.stages),
            "events": self.events,
            "remarks": self.remarks,
        })
    }
}

/// The bytes of one row in one frame.
fn row_bytes(schema: &Schema, parts: &Parts) -> usize {
    let points = schema.joints.len() + parts.moved.len() + 3 * parts.colliders.len();
    let root_and_flags = 17;
    POINT_BYTES * points
        + AXES_BYTES * schema.joints.len()
        + 2 * schema.regions.len()
        + root_and_flags
}

/// The place of a rotation's largest part in two bits, and the others in ten each, from the lowest
/// bits up. That is good to a fifth of a degree.
fn pack_rotation(rotation: DQuat) -> u32 {
    let parts = rotation.to_array();
    let largest = (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap_or(3);
    let factor = 511.0 * std::f64::consts::SQRT_2.copysign(parts[largest]);
    let others = (0..4).rev().filter(|&at| at != largest);
    let packed = |at: usize| (parts[at] * factor + 511.5).clamp(0.0, 1022.0) as u32;
    others.fold(0, |bits, at| bits << 10 | packed(at)) << 2 | largest as u32
}

/// A scale's base 2 logarithm in 512ths, above a bit for its sign.
fn pack_scale(scale: f32) -> i16 {
    let logarithm = (512.0 * libm::log2f(scale.abs())).round().clamp(-16_000.0, 16_000.0);
    (logarithm as i16) << 1 | i16::from(scale < 0.0)
}

/// An empty row is all zeros, and the pose is the one channel that a film always has.
pub(crate) fn is_occupied(frame: &Frame, row: usize) -> bool {
    frame.pose(row).is_some_and(|pose| pose[0].rotation != [0.0; 4])
}
