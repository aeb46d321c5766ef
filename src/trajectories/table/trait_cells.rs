//! Reads the cells that describe an agent as a whole: its scale, its stature and its type.

use super::columns::{Column, Columns, Role};
use super::numbers::{self, Notation};
use super::records::{Record, is_cell_error};
use super::rows::quoted;
use crate::trajectories::store::plain_name;
use crate::trajectories::traits::StatedTraits;

pub(super) struct TraitReader<'a> {
    columns: &'a Columns,
    /// The columns of traits, each with how it writes numbers.
    present: Vec<(&'a Column, Notation)>,
    /// About the first cell that cannot be used.
    warning: Option<String>,
}

impl<'a> TraitReader<'a> {
    pub fn new(columns: &'a Columns, sample: &[Record]) -> Self {
        let mut present = Vec::new();
        for column in columns.known.iter().filter(|column| column.role.is_trait()) {
            present.push((column, Notation::of(sample.iter().map(|row| column.cell(&row.cells)))));
        }
        Self { columns, present, warning: None }
    }

    /// Adds what `row` states about the agent `name` at `time`. A cell that cannot be used is no
    /// error, because a table may mean something else by these headings and still be playable.
    pub fn read(&mut self, row: &Record, name: &str, time: f64, traits: &mut StatedTraits) {
        for &(column, notation) in &self.present {
            let text = column.cell(&row.cells);
            if text.is_empty() || numbers::is_missing(text) {
                continue;
            }
            match (column.role, notation.read(text)) {
                (Role::Scale, Some((scale, _))) => traits.scales.add(name, time, scale),
                (Role::Stature, Some((stature, _))) => traits.statures.add(name, time, stature),
                (Role::Type, _) if !is_cell_error(text) => {
                    traits.kinds.add(name, time, plain_name(text))
                }
                _ => {
                    self.warning.get_or_insert_with(|| {
                        format!(
                            "line {}: {} in {} is no {}, and is not used, nor are others like it",
                            row.line,
                            quoted(text),
                            self.columns.label(column),
                            column.role.name()
                        )
                    });
                }
            }
        }
    }

    pub fn warning(self) -> Option<String> {
        self.warning
    }
}
