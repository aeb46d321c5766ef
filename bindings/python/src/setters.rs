//! The bulk setters, each of which takes a row of numbers for a character.

use afterswing::settings::Curve;
use afterswing::{ActionMark, Agent, CharacterId, Crowd, Detail, Finish, Play, Source, Teleport};
use bytemuck::Pod;
use pyo3::prelude::*;
use serde::Deserialize;

use crate::runtime::{invalid, numbered, raise};

/// The rows of a call, end to end. A setter that can be undone is given none for that.
pub(crate) struct Rows<'a> {
    pub numbers: Option<&'a [f64]>,
    pub count: usize,
}

impl Rows<'_> {
    fn all<Row: Pod>(&self) -> PyResult<&[Row]> {
        bytemuck::try_cast_slice(self.numbers.unwrap_or(&[]))
            .map_err(|_| invalid("an array has the wrong shape"))
    }

    fn map<Row: Pod, T>(&self, convert: impl Fn(Row) -> T) -> PyResult<Vec<T>> {
        Ok(self.all()?.iter().copied().map(convert).collect())
    }

    fn optional<Row: Pod, T: Clone>(&self, convert: impl Fn(Row) -> T) -> PyResult<Vec<Option<T>>> {
        match self.numbers {
            Some(_) => self.map(|row| Some(convert(row))),
            None => Ok(vec![None; self.count]),
        }
    }
}

fn narrow(number: f64) -> f32 {
    number as f32
}

fn same<T>(value: T) -> T {
    value
}

fn is_true(number: f64) -> bool {
    number != 0.0
}

/// A handle, where -1 is none.
fn handle_or_none(number: f64) -> Option<usize> {
    (number >= 0.0).then_some(number as usize)
}

pub(crate) fn play([clip, time, speed, loops, fade]: [f64; 5]) -> Play {
    let play = Play::clip(clip as usize).from_time(time).speed(speed).fade(fade);
    if is_true(loops) { play } else { play.once() }
}

/// Calls the setter of that name. `handle` is the one thing that all the characters get, if any.
pub(crate) fn set(
    crowd: &mut Crowd,
    what: &str,
    ids: &[CharacterId],
    handle: u32,
    rows: &Rows,
) -> PyResult<()> {
    let index = handle as usize;
    match what {
        "play" => crowd.play_many(ids, &rows.map(play)?),
        "roots" => crowd.set_roots(ids, rows.all()?),
        "velocities" => crowd.set_velocities(ids, rows.all()?),
        "headings" => crowd.set_headings(ids, rows.all()?),
        "speeds" => crowd.set_speeds(ids, rows.all()?),
        "scales" => crowd.set_scales(ids, &rows.map(narrow)?),
        "teleport" => crowd.teleport_many(ids, rows.all()?, Teleport::ResetHistory),
        "carry" => crowd.teleport_many(ids, rows.all()?, Teleport::CarryHistory),
        "release" => crowd.release_roots(ids),
        "details" => {
            let details =
                rows.all::<f64>()?.iter().map(|&it| numbered(&Detail::ALL, it as usize, "detail"));
            crowd.set_details(ids, &details.collect::<PyResult<Vec<_>>>()?)
        }

        "send_signals" => {
            let magnitudes = rows.map(|[magnitude, ..]: [f64; 4]| narrow(magnitude))?;
            let directions = rows.map(|[_, direction @ ..]: [f64; 4]| direction.map(narrow))?;
            crowd.send_signals(ids, index, &magnitudes, &directions)
        }
        "hold_signals" => crowd.hold_signals(ids, index, &rows.map(narrow)?),
        "ground_distances" => crowd.set_ground_distances(ids, &rows.optional(narrow)?),
        "collisions" => crowd.report_collisions(ids),
        "marks" => crowd.mark_actions(ids, numbered(ActionMark::ALL, index, "mark")?),
        "authored_stages" => {
            let values = rows.optional(|[value, _]: [f64; 2]| value)?;
            let mut strengths = rows.map(|[_, strength]: [f64; 2]| narrow(strength))?;
            strengths.resize(rows.count, 0.0);
            crowd.set_authored_stages(ids, index, &values, &strengths)
        }
        "responses" => crowd.set_responses_by_handle(ids, index, &rows.map(narrow)?),
        "modules_enabled" => crowd.set_modules_enabled_by_handle(ids, index, &rows.map(is_true)?),

        "play_montages" => crowd.play_montages(ids, index, rows.all()?),
        "stop_montages" => crowd.stop_montages(ids),
        "remove_sources" => crowd.remove_sources(ids, handle),
        "source_targets" => crowd.set_source_targets(ids, handle, rows.all()?),
        "translation_scales" => crowd.set_translation_scales(ids, &rows.optional(same)?),
        "warps_enabled" => crowd.set_warps_enabled(ids, &rows.map(is_true)?),
        "reset_warps" => crowd.reset_warps(ids),
        "warp_velocities" => crowd.set_warp_velocities_of_many(ids, &rows.optional(same)?),

        "add_tag" => crowd.add_tag_by_handle(ids, index),
        "remove_tag" => crowd.remove_tag_by_handle(ids, index),
        "unbind_tags" => crowd.unbind_tags_of_many(ids),
        "items" => crowd.set_items_by_handle(ids, &rows.map(handle_or_none)?),
        "controller_pitches" => crowd.set_controller_pitches(ids, &rows.optional(same)?),
        "aim_pitches" => crowd.set_aim_pitches(ids, rows.all()?),
        "stop_presentations" => crowd.stop_presentations(ids),
        _ => return Err(invalid(format!("there is no setter {what:?}"))),
    }
    .map_err(raise)
}

/// What all the agents of a call have in common.
#[derive(FromPyObject)]
pub(crate) struct Following(u64, bool);

impl Following {
    /// A row is a position, a velocity, a heading, a scale, a type, and whether it is on the ground.
    pub fn agent(&self, id: u64, row: &[f64; 10]) -> Agent {
        let &Self(seed, has_headings) = self;
        let &[x, y, z, vx, vy, vz, heading, scale, kind, on_ground] = row;
        let mut agent =
            Agent::at(id, [x, y, z]).velocity([vx, vy, vz]).scale(narrow(scale)).seed(seed);
        if has_headings {
            agent = agent.heading(heading);
        }
        if let Some(kind) = handle_or_none(kind) {
            agent = agent.of_type(kind);
        }
        if is_true(on_ground) { agent.on_ground() } else { agent }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Force {
    Constant,
    Radial,
    MoveTo,
    Jump,
}

/// What all the sources of a call have in common.
#[derive(Deserialize)]
pub(crate) struct SourceShape {
    force: Force,
    has_duration: bool,
    curve: Option<Curve>,
    falloff: Option<Curve>,
    additive: bool,
    priority: i32,
    finish: Option<Finish>,
}

impl SourceShape {
    /// `size` is a radial source's radius, or a jump's height.
    pub fn source(&self, &[x, y, z, size, speed, seconds]: &[f64; 6]) -> Source {
        let vector = [x, y, z];
        let mut source = match self.force {
            Force::Constant => Source::constant(vector),
            Force::Radial => Source::radial(vector, size, speed, self.falloff.clone()),
            Force::MoveTo => Source::move_to(vector, seconds),
            Force::Jump => Source::jump(vector, size, seconds),
        };
        if self.has_duration {
            source = source.lasting(seconds);
        }
        if let Some(curve) = &self.curve {
            source = source.curve(curve.clone());
        }
        if self.additive {
            source = source.additive();
        }
        if let Some(finish) = self.finish {
            source = source.finish(finish);
        }
        source.priority(self.priority)
    }
}
