//! Turns a row's cells into an agent's name and its point.

use std::borrow::Cow;

use super::columns::{Column, HOW_TO_NAME, Role};
use super::layout::Layout;
use super::numbers::{self, Notation};
use super::records::{Record, is_cell_error};
use super::simulator::Simulator;
use crate::error::require;
use crate::trajectories::store::{Point, plain_name};
use crate::{Error, Result};

/// The most letters of a cell that a message quotes.
const MAX_QUOTED: usize = 60;

/// The start of a cell in quotes, for a message.
pub(super) fn quoted(cell: &str) -> String {
    format!("{:?}", String::from_iter(cell.chars().take(MAX_QUOTED)))
}

pub(super) struct RowReader<'a> {
    layout: &'a Layout,
    /// The columns of numbers, each with how it writes them.
    numeric: Vec<(&'a Column, Notation)>,
    /// About the first number that could be read in two ways.
    number_warning: Option<String>,
    /// About the first name with bytes that could not be decoded.
    name_warning: Option<String>,
    /// How many cells the first row has.
    first_width: usize,
    /// About the first row whose cells may have slipped to other columns.
    width_warning: Option<String>,
}

impl<'a> RowReader<'a> {
    pub fn new(layout: &'a Layout, sample: &[Record]) -> Self {
        let mut numeric = Vec::new();
        let mut of_table = Notation::default();
        let is_numeric = |column: &&Column| column.role != Role::Id && !column.role.is_trait();
        for column in layout.columns.known.iter().filter(is_numeric) {
            let notation = Notation::of(sample.iter().map(|row| column.cell(&row.cells)));
            of_table = of_table.union(notation);
            numeric.push((column, notation));
        }
        for (_, notation) in &mut numeric {
            if !notation.is_known() {
                *notation = of_table;
            }
        }
        let first_width = sample.first().map_or(0, |row| row.cells.len());
        Self {
            layout,
            numeric,
            number_warning: None,
            name_warning: None,
            first_width,
            width_warning: None,
        }
    }

    /// The text of the column that has `role`, which is empty if there is none.
    fn cell<'r>(&self, role: Role, row: &'r Record) -> &'r str {
        self.layout.columns.get(role).map_or("", |column| column.cell(&row.cells))
    }

    pub fn name<'r>(&mut self, row: &'r Record) -> Result<Cow<'r, str>> {
        if self.layout.columns.is_one_agent {
            return Ok(Cow::Borrowed("1"));
        }
        let name = self.cell(Role::Id, row);
        require!(!is_cell_error(name), "the id is the spreadsheet error {name}");
        if name.contains(char::REPLACEMENT_CHARACTER) {
            let problem = format!("the name {name:?} is not UTF-8, as the file's start is");
            let advice = "save the file in the UTF-8 encoding";
            // With one accent lost a name is still a name, but names in another script are all alike.
            require!(!name.contains("\u{fffd}\u{fffd}"), "{problem}; {advice}");
            self.name_warning.get_or_insert_with(|| {
                let risk = "names that differ only in such bytes are taken for one agent";
                format!("line {}: {problem}, and {risk}; {advice}", row.line)
            });
        }
        // SUMO calls the first person of flow 7 `7.0`, and another person may be `7`.
        let is_sumo = self.layout.columns.simulator == Some(Simulator::Sumo);
        Ok(if is_sumo { Cow::Borrowed(name) } else { plain_name(name) })
    }

    /// Refuses a row with too many cells, and notes one that may have lost a cell among blanks.
    pub fn check_width(&mut self, row: &Record) -> Result<()> {
        let used = row.cells.len();
        let most = self.layout.max_width.unwrap_or(used);
        require!(used <= most, "{used} values stand under {most} headings");
        if self.layout.parted_by_blanks && used != self.first_width {
            self.width_warning.get_or_insert_with(|| {
                format!(
                    "line {} has {used} values and the first row {}; where a value is missing or has \
                    a blank in it, the next ones are read from the wrong columns",
                    row.line, self.first_width
                )
            });
        }
        Ok(())
    }

    pub fn point(&mut self, row: &Record) -> Result<Point> {
        let time = match self.layout.fps {
            None => self.value(Role::Time, row)?,
            Some(fps) => {
                let frame = self.value(Role::Frame, row)?;
                require!(
                    frame.fract() == 0.0,
                    "the frame {frame} is not a whole number; if it is a time, {HOW_TO_NAME}"
                );
                frame / fps
            }
        };
        let heading = if !self.cell(Role::Heading, row).is_empty() {
            Some(self.value(Role::Heading, row)?)
        } else if !self.cell(Role::Bearing, row).is_empty() {
            Some(90.0 - self.value(Role::Bearing, row)?)
        } else {
            None
        };
        Point::from_table(time, self.position([Role::X, Role::Y], row)?, heading)
    }

    /// Where the row's footstep ends, if the rows are footsteps.
    pub fn end_point(&mut self, row: &Record) -> Result<Option<Point>> {
        let roles = [Role::Time, Role::EndTime, Role::EndX, Role::EndY];
        if roles.into_iter().any(|role| self.layout.columns.get(role).is_none()) {
            return Ok(None);
        }
        let time = self.value(Role::EndTime, row)?;
        Point::from_table(time, self.position([Role::EndX, Role::EndY], row)?, None).map(Some)
    }

    fn position(&mut self, [x, y]: [Role; 2], row: &Record) -> Result<[f64; 3]> {
        Ok([self.value(x, row)?, self.value(y, row)?, self.value(Role::Height, row)?])
    }

    /// In metres, seconds, frames or degrees. It is 0 if no column has the role.
    fn value(&mut self, role: Role, row: &Record) -> Result<f64> {
        let Some(&(column, notation)) = self.numeric.iter().find(|(it, _)| it.role == role) else {
            return Ok(0.0);
        };
        let columns = &self.layout.columns;
        let text = column.cell(&row.cells);
        if let Some((value, was_judged)) = notation.read(text) {
            if was_judged && self.number_warning.is_none() {
                self.number_warning = Some(format!(
                    "line {}: {text:?} in {} is ambiguous, as its mark may be a decimal or a \
                    thousands separator; it is read as {value}, and others like it in the same way",
                    row.line,
                    columns.label(column)
                ));
            }
            return Ok(value * column.unit.unwrap_or(1.0));
        }
        // Only a simulator's clock is sure not to start again at midnight.
        if role == Role::Time
            && columns.simulator.is_some()
            && let Some(seconds) = numbers::clock_seconds(text)
        {
            return Ok(seconds);
        }
        let found = quoted(text);
        let label = columns.label(column);
        Err(Error::Argument(format!("expected a number for {label}, found {found}")))
    }

    pub fn warnings(self) -> impl Iterator<Item = String> {
        self.number_warning.into_iter().chain(self.name_warning).chain(self.width_warning)
    }
}
