//! Decides what each column means, from the headings, the first rows and what the caller says.

use super::columns::{Column, Columns, HOW_TO_NAME, Role, words};
use super::named::NamedColumns;
use super::numbers;
use super::preamble::Preamble;
use super::records::{BLANKS, Record};
use super::unheaded::Unheaded;
use crate::error::require;
use crate::trajectories::plausibility::UnitSource;
use crate::trajectories::traits::StatureSource;
use crate::trajectories::{Report, TrajectoryOptions, UNKNOWN_RATE, check_fps};
use crate::{Error, Result};

pub(super) struct Layout {
    /// Those of positions all have a unit.
    pub columns: Columns,
    /// Set if the time comes from frames.
    pub fps: Option<f64>,
    /// The most cells that a row may have, if there is a most.
    pub max_width: Option<usize>,
    /// Whether blanks part the cells, so that an empty cell moves those after it.
    pub parted_by_blanks: bool,
}

impl Layout {
    /// Takes a row of units, if there is one, off the start of `sample`.
    pub fn decide(
        preamble: Preamble,
        sample: &mut Vec<Record>,
        options: &TrajectoryOptions,
        named: &NamedColumns,
        report: &mut Report,
    ) -> Result<Self> {
        let is_pedpy = preamble.is_bare && preamble.delimiter == BLANKS;
        let commented_unit = commented_unit(&preamble, options, report);
        let mut columns = preamble.columns.clone();
        if columns.headings.is_empty() {
            let metres = options.unit.map(|unit| unit.metres()).or(commented_unit).unwrap_or(1.0);
            let fps = options.fps.or(preamble.stated.fps);
            columns = without_headings(&preamble, sample, named, fps, metres, report)?;
        }
        columns.add_traits();
        let mut mentioned = None;
        if is_pedpy && columns.get(Role::Frame).is_some() && !named.has(Role::Height) {
            // In PedPy's files it is a person's own height.
            if let Some(unused) = columns.remove(Role::Height) {
                report.notes.push(format!("{} is not used, as in PedPy", columns.label(&unused)));
                mentioned = columns.headings.get(unused.index).cloned();
            }
        }
        named.apply(&mut columns, preamble.width)?;
        columns.check()?;
        report.warnings.extend(named.warning(&columns));
        if let Some(simulator) = columns.simulator {
            report.notes.push(simulator.name().to_owned());
        }
        if let Some(first) = sample.first()
            && take_units(&mut columns, first, options)?
        {
            sample.remove(0);
        }
        report.note_unused(columns.unused().filter(|&it| Some(it) != mentioned.as_deref()));
        report.statures = stature_source(&mut columns, named);
        let fps = frame_rate(&mut columns, options.fps, preamble.stated.fps)?;
        if let Some(fps) = fps {
            report.notes.push(format!("{fps} frames a second"));
        }
        for column in columns.known.iter_mut().filter(|column| column.role == Role::Time) {
            column.unit = column.unit.or(preamble.stated.time_unit);
        }
        set_units(&mut columns, options, commented_unit, report);
        let max_width = match columns.headings.len() {
            _ if is_pedpy => None,
            0 => Some(preamble.width),
            headings => Some(headings),
        };
        Ok(Self { columns, fps, max_width, parted_by_blanks: preamble.delimiter == BLANKS })
    }
}

/// Says where the statures come from. Only its values tell what a lone `height` is, so it gets both
/// roles for now.
fn stature_source(columns: &mut Columns, named: &NamedColumns) -> StatureSource {
    if let Some(stature) = columns.get(Role::Stature) {
        return StatureSource { unit: stature.unit, may_be_elevation: false };
    }
    let headed = columns.headed_height().map(|column| column.index);
    match columns.get(Role::Height).cloned() {
        Some(height)
            if headed == Some(height.index)
                && !named.has(Role::Height)
                && !named.has(Role::Stature) =>
        {
            let unit = height.unit;
            columns.known.push(Column { role: Role::Stature, ..height });
            StatureSource { unit, may_be_elevation: true }
        }
        _ => StatureSource::default(),
    }
}

/// Metres per unit, if the comments agree on it.
fn commented_unit(
    preamble: &Preamble,
    options: &TrajectoryOptions,
    report: &mut Report,
) -> Option<f64> {
    match preamble.stated.units() {
        // A simulator's comments describe its other columns too.
        _ if preamble.columns.simulator.is_some() || options.unit.is_some() => None,
        [] => None,
        [metres] => Some(*metres),
        _ => {
            let problem = "its comments name several units, so none of them is used";
            report.warnings.push(format!("{problem}; give the right one with --trajectory-unit"));
            None
        }
    }
}

/// The columns of a table in which no known headings were found.
fn without_headings(
    preamble: &Preamble,
    sample: &[Record],
    named: &NamedColumns,
    fps: Option<f64>,
    metres: f64,
    report: &mut Report,
) -> Result<Columns> {
    let headings = preamble.unknown_headings.clone().unwrap_or_default();
    let mut columns = Columns::of(headings);
    let mut with_named = columns.clone();
    named.apply(&mut with_named, preamble.width)?;
    if with_named.is_complete() {
        return Ok(columns);
    }
    if preamble.delimiter != BLANKS && preamble.stated.fps.is_none() || preamble.width < 4 {
        require!(
            named.places_any() || !columns.headings.is_empty(),
            "the rows have no headings; {HOW_TO_NAME}"
        );
        return Ok(columns);
    }
    if !columns.headings.is_empty() {
        let headings = std::mem::take(&mut columns.headings);
        report.warnings.push(format!(
            "the line {headings:?} above the rows is not taken for headings; if it is, {HOW_TO_NAME}"
        ));
    }
    let mut doubts_about_y = Vec::new();
    let rows = Unheaded::new(sample, preamble.width, &mut doubts_about_y)?;
    if !named.has(Role::Y) {
        report.warnings.extend(doubts_about_y);
    }
    let names_order = [Role::Id, Role::Frame, Role::Time].into_iter().any(|role| named.has(role));
    columns.known = match fps {
        Some(fps) if !names_order => rows.columns(fps, metres, &mut report.warnings),
        _ => rows.in_order(false),
    };
    Ok(columns)
}

/// Gives the columns their units, if `row` is a row of units such as Pathfinder writes.
fn take_units(columns: &mut Columns, row: &Record, options: &TrajectoryOptions) -> Result<bool> {
    let unit_of = |role: Role, cell: &str| role.unit(&words(cell).concat());
    let has_number = row.cells.iter().any(|cell| numbers::value(cell).is_some());
    if has_number || !columns.known.iter().any(|it| unit_of(it.role, it.cell(&row.cells)).is_some())
    {
        return Ok(false);
    }
    for column in &mut columns.known {
        let cell = column.cell(&row.cells);
        column.unit = column.unit.or(unit_of(column.role, cell));
        let is_needed = match column.role {
            Role::Time => true,
            Role::X | Role::Y | Role::Height => options.unit.is_none(),
            _ => false,
        };
        if is_needed && column.unit.is_none() && !words(cell).is_empty() {
            let role = column.role.name();
            return Err(Error::Argument(format!(
                "the unit {cell:?} of {role} is not known; give a length with --trajectory-unit, or \
                a time as in --trajectory-columns time_ms=1"
            )));
        }
    }
    Ok(true)
}

/// The frame rate, if the time is to come from frames. Leaves a column for only one of the two.
fn frame_rate(
    columns: &mut Columns,
    given: Option<f64>,
    stated: Option<f64>,
) -> Result<Option<f64>> {
    if given.is_none() && columns.get(Role::Time).is_some() {
        columns.remove(Role::Frame);
        return Ok(None);
    }
    require!(columns.get(Role::Frame).is_some(), "a frame rate is given, but no frames");
    columns.remove(Role::Time);
    let fps = given.or(stated).ok_or_else(|| Error::Argument(UNKNOWN_RATE.to_owned()))?;
    check_fps(fps)?;
    Ok(Some(fps))
}

/// Gives every column of length its unit: the caller's, its own, or that of the table.
fn set_units(
    columns: &mut Columns,
    options: &TrajectoryOptions,
    commented: Option<f64>,
    report: &mut Report,
) {
    let given = options.unit.map(|unit| unit.metres());
    let headed = [Role::X, Role::Y].into_iter().find_map(|role| columns.get(role)?.unit);
    let stated = headed.or(commented).or(columns.simulator.map(|_| 1.0));
    for column in &mut columns.known {
        if matches!(column.role, Role::X | Role::Y | Role::Height | Role::EndX | Role::EndY) {
            column.unit = given.or(column.unit).or(stated).or(Some(1.0));
        }
    }
    report.metres = given.or(stated).unwrap_or(1.0);
    report.unit_source = match (given, stated) {
        (Some(_), _) => UnitSource::Caller,
        (None, Some(_)) => UnitSource::Table,
        (None, None) => UnitSource::Assumed,
    };
    report.angle_unit_is_assumed = columns.get(Role::Heading).is_some_and(|it| it.unit.is_none());
}
