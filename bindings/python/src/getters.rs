//! The bulk getters, each of which gives a row of numbers for a character. The Python half names
//! the columns.

use afterswing::{CharacterId, Crowd, Detail, NameList, Phase, PresentationRequest, Result};
use pyo3::prelude::*;

use crate::runtime::{invalid, raise};

fn each<const N: usize>(
    ids: &[CharacterId],
    row: impl Fn(CharacterId) -> Result<[f64; N]>,
) -> Result<Vec<f64>> {
    let mut rows = Vec::with_capacity(ids.len());
    for &id in ids {
        rows.push(row(id)?);
    }
    Ok(rows.into_flattened())
}

fn column(values: Vec<impl Into<f64>>) -> Vec<f64> {
    values.into_iter().map(Into::into).collect()
}

fn index_or_none(index: Option<usize>) -> f64 {
    index.map_or(-1.0, |index| index as f64)
}

/// Calls the getter of that name. `handle` is the one thing that is asked of all, if any.
pub(crate) fn get(
    crowd: &mut Crowd,
    what: &str,
    ids: &[CharacterId],
    handle: u32,
) -> PyResult<Vec<f64>> {
    let index = handle as usize;
    match what {
        "contains" => each(ids, |id| Ok([crowd.contains(id).into()])),
        "details" => each(ids, |id| {
            let detail = crowd.detail(id)?;
            Ok([index_or_none(Detail::ALL.iter().position(|&it| it == detail))])
        }),
        "root" => each::<7>(ids, |id| crowd.root(id).map(bytemuck::cast)),
        "playing" => each(ids, |id| {
            let (clip, time) = crowd.playing(id)?;
            Ok([clip as f64, time, crowd.speed(id)?])
        }),

        "phases" => crowd.phases(ids, index).map(|all| all.iter().flat_map(phase).collect()),
        "responses" => crowd.responses(ids, index).map(column),
        "modules_enabled" => crowd.modules_enabled(ids, index).map(column),

        "montages" => each(ids, |id| montage(crowd, id)),
        "has_sources" => each(ids, |id| Ok([crowd.has_source(id, handle)?.into()])),
        "movements" => each(ids, |id| {
            let it = crowd.movement(id)?;
            let [x, y, z] = it.velocity;
            let distance = it.ground_distance.unwrap_or(f64::NAN);
            let height = it.ground_height.unwrap_or(f64::NAN);
            Ok([x, y, z, it.falling.into(), distance, height, it.ground_age])
        }),
        "consume_root_motions" => {
            crowd.consume_root_motions(ids).map(|all| bytemuck::cast_slice(&all).to_vec())
        }
        "warps" => each(ids, |id| {
            let warp = crowd.warp(id)?;
            Ok([warp.applied.into(), warp.target.into(), warp.enabled.into()])
        }),

        "tag_counts" => crowd.tag_counts(ids, index).map(column),
        "has_tag_sources" => each(ids, |id| Ok([crowd.has_tag_source(id)?.into()])),
        "items" => each(ids, |id| {
            let item = crowd.item(id)?.map(|item| crowd.find(NameList::Items, &item.name));
            Ok([index_or_none(item.transpose()?)])
        }),
        "held_poses" => each(ids, |id| Ok([index_or_none(crowd.held_pose(id)?)])),
        "overlays" => each(ids, |id| {
            let it = crowd.overlay(id)?;
            Ok([
                it.blend_time,
                it.blend_weight,
                it.pitch_weight,
                it.min_pitch_degrees,
                it.max_pitch_degrees,
            ])
        }),
        "view_pitches" => each(ids, |id| Ok([crowd.view_pitch(id)?])),
        "play_presentations" => crowd
            .play_presentations(ids, index)
            .map(|all| all.into_iter().flat_map(request).collect()),
        "presentations" => each(ids, |id| presentation(crowd, id)),
        _ => return Err(invalid(format!("there is no getter {what:?}"))),
    }
    .map_err(raise)
}

fn phase(it: &Phase) -> [f64; 12] {
    let [x, y, z] = it.action_axis.map(f64::from);
    [
        (it.stage as u8).into(),
        it.progress.into(),
        it.strength.into(),
        x,
        y,
        z,
        it.cycle.into(),
        it.dominant.into(),
        it.authored.into(),
        it.action_energy.into(),
        it.preparation_energy.into(),
        it.trend.into(),
    ]
}

fn montage(crowd: &Crowd, id: CharacterId) -> Result<[f64; 3]> {
    let Some(playing) = crowd.montage(id)? else { return Ok([-1.0, -1.0, 0.0]) };
    let montage = crowd.find(NameList::Montages, playing.name)?;
    let mut sections = crowd.config().montage[montage].sections.iter();
    let section = sections.position(|it| it.name == playing.section);
    Ok([montage as f64, index_or_none(section), playing.time])
}

/// The answer's number, and the instance.
fn request(request: PresentationRequest) -> [f64; 2] {
    match request {
        PresentationRequest::Started(instance) => [0.0, instance as f64],
        PresentationRequest::NoItem => [1.0, 0.0],
        PresentationRequest::NoSuchAction => [2.0, 0.0],
        _ => [3.0, 0.0],
    }
}

fn presentation(crowd: &Crowd, id: CharacterId) -> Result<[f64; 8]> {
    let Some(it) = crowd.presentation(id)? else { return Ok([0.0; 8]) };
    let item = crowd.find(NameList::Items, &it.item.name)? as f64;
    let tag = crowd.find(NameList::Tags, &it.action.tag)? as f64;
    let [blend_in, blend_out] = it.blends;
    Ok([
        it.instance as f64,
        item,
        tag,
        blend_in,
        blend_out,
        it.time,
        it.duration,
        it.terminal.into(),
    ])
}
