//! Trajectories as JuPedSim writes them.

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row};

use super::plausibility::UnitSource;
use super::store::{Point, Sorter, plain_name};
use super::traits::StatedTraits;
use super::{Report, TrajectoryOptions, UNKNOWN_RATE, check_fps};
use crate::{Error, Result};

const RATE: &str = "SELECT CAST(value AS REAL) FROM metadata WHERE key = 'fps'";
/// `ori_x` and `ori_y` are left out: they are where a model steers, which can flip in a frame.
const POINTS: &str = "SELECT CAST(id AS TEXT), frame, pos_x, pos_y, * FROM trajectory_data";
/// How many columns [`POINTS`] selects ahead of all the table's own.
const POINT_COLUMNS: usize = 4;
const JUPEDSIM_COLUMNS: [&str; 6] = ["frame", "id", "pos_x", "pos_y", "ori_x", "ori_y"];
/// Columns that JuPedSim does not write, and a user may add.
const TRAIT_COLUMNS: [&str; 3] = ["scale", "stature", "type"];

pub(super) fn read(
    path: &Path,
    options: &TrajectoryOptions,
    sorter: &mut Sorter,
    report: &mut Report,
) -> Result<()> {
    let fault = |error: rusqlite::Error| match error {
        rusqlite::Error::SqlInputError { msg, .. } => {
            Error::file(path, format!("not JuPedSim's output: {msg}"))
        }
        other => Error::file(path, format!("not JuPedSim's output: {other}")),
    };
    let database =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(fault)?;
    let mut points = database.prepare(POINTS).map_err(fault)?;
    let fps = match options.fps {
        None => database.query_row(RATE, [], |row| row.get(0)).optional().map_err(fault)?,
        given => given,
    };
    let fps = fps.ok_or_else(|| Error::file(path, UNKNOWN_RATE))?;
    check_fps(fps)?;
    report.notes.push(format!("JuPedSim, {fps} frames a second"));
    let metres = options.unit.map_or(1.0, |unit| unit.metres());
    report.metres = metres;
    report.unit_source = options.unit.map_or(UnitSource::Table, |_| UnitSource::Caller);

    let headings = column_names(&database).map_err(fault)?;
    let is_unknown = |it: &&str| !JUPEDSIM_COLUMNS.contains(it) && !TRAIT_COLUMNS.contains(it);
    report.note_unused(headings.iter().map(String::as_str).filter(is_unknown));
    let find = |name: &str| Some(POINT_COLUMNS + headings.iter().position(|it| it == name)?);
    let trait_columns = TRAIT_COLUMNS.map(find);

    let mut warning = None;
    let mut rows = points.query([]).map_err(fault)?;
    while let Some(row) = rows.next().map_err(fault)? {
        let (name, frame, x, y) = <(String, f64, f64, f64)>::try_from(row).map_err(fault)?;
        let name = plain_name(&name);
        let point = Point::from_table(frame / fps, [x * metres, y * metres, 0.0], None)?;
        let unusable = read_traits(row, trait_columns, &name, point.time, &mut sorter.traits);
        if let Some(heading) = unusable.map_err(fault)? {
            warning.get_or_insert_with(|| {
                format!("the {heading} of agent {name:?} is unreadable, and is not used, nor are others like it")
            });
        }
        sorter.add(&name, point)?;
    }
    report.warnings.extend(warning);
    Ok(())
}

/// The headings of `trajectory_data`, in lower case.
fn column_names(database: &Connection) -> rusqlite::Result<Vec<String>> {
    let mut names =
        database.prepare("SELECT lower(name) FROM pragma_table_xinfo('trajectory_data')")?;
    names.query_map([], |row| row.get(0))?.collect()
}

/// Adds what `row` states about the agent `name` at `time`, in the columns of [`TRAIT_COLUMNS`].
/// Returns the heading of a cell that cannot be used, which is no reason to refuse the table.
fn read_traits(
    row: &Row,
    [scale, stature, kind]: [Option<usize>; 3],
    name: &str,
    time: f64,
    traits: &mut StatedTraits,
) -> rusqlite::Result<Option<&'static str>> {
    let cell = |column: Option<usize>| column.map_or(Ok(ValueRef::Null), |it| row.get_ref(it));
    let mut unusable = None;
    let numeric =
        [("scale", scale, &mut traits.scales), ("stature", stature, &mut traits.statures)];
    for (heading, column, values) in numeric {
        let number = match cell(column)? {
            ValueRef::Null | ValueRef::Text([]) => continue,
            ValueRef::Integer(number) => Some(number as f64),
            ValueRef::Real(number) => Some(number),
            ValueRef::Text(text) | ValueRef::Blob(text) => fast_float2::parse(text).ok(),
        };
        match number.filter(|it| it.is_finite()) {
            Some(number) => values.add(name, time, number),
            None => unusable = Some(heading),
        }
    }
    match cell(kind)? {
        ValueRef::Null | ValueRef::Text([]) => (),
        ValueRef::Text(text) => traits.kinds.add(name, time, String::from_utf8_lossy(text)),
        ValueRef::Integer(number) => traits.kinds.add(name, time, number.to_string()),
        ValueRef::Real(number) => traits.kinds.add(name, time, number.to_string()),
        ValueRef::Blob(_) => unusable = Some("type"),
    }
    Ok(unusable)
}
