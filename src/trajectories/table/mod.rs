//! Trajectories as text: CSV in its dialects, PedPy's format, and what simulators write.

mod columns;
mod comments;
mod footsteps;
mod layout;
mod named;
mod numbers;
mod preamble;
mod records;
mod rows;
mod simulator;
mod traffic;
mod trait_cells;
mod unheaded;

use std::io::{BufRead, BufReader};
use std::path::Path;

pub(crate) use named::NamedColumns;

use super::store::Sorter;
use super::{Report, TrajectoryOptions};
use crate::error::AtPath;
use crate::{Result, text};
use columns::Role;
use footsteps::Footsteps;
use layout::Layout;
use preamble::Preamble;
use records::{Lines, Record, Records, at_line};
use rows::RowReader;
use simulator::Simulator;
use traffic::Traffic;
use trait_cells::TraitReader;

/// About how much memory the first rows take, by which the layout and the numbers are judged.
const SAMPLE_BYTES: usize = 8 << 20;

pub(super) fn read(
    bytes: impl BufRead,
    path: &Path,
    options: &TrajectoryOptions,
    named: &NamedColumns,
    sorter: &mut Sorter,
    report: &mut Report,
) -> Result<()> {
    let mut lines = Lines::new(BufReader::new(text::decode(bytes).at(path)?), path);
    let preamble = Preamble::read(&mut lines, named)?;
    let mut records = Records::new(lines, preamble.delimiter, preamble.width);
    let mut sample = read_sample(&mut records)?;
    let layout = Layout::decide(preamble, &mut sample, options, named, report)?;

    let mut reader = RowReader::new(&layout, &sample);
    let mut traits = TraitReader::new(&layout.columns, &sample);
    let mut footsteps = Footsteps::default();
    let is_sumo = layout.columns.simulator == Some(Simulator::Sumo);
    let mut traffic = is_sumo.then(|| Traffic::new(&layout.columns, named.has(Role::Id)));
    let mut add = |row: &Record| {
        // Files that were joined, and printed pages, repeat their headings.
        let headings = layout.columns.headings.iter().map(String::as_str);
        if row.cells.iter().eq(headings) {
            return Ok(());
        }
        reader.check_width(row)?;
        if traffic.as_mut().is_some_and(|traffic| !traffic.admits(row, sorter)) {
            return Ok(());
        }
        let point = reader.point(row)?;
        let name = reader.name(row)?;
        traits.read(row, &name, point.time, &mut sorter.traits);
        match reader.end_point(row)? {
            Some(end) => footsteps.add(&name, [point, end], sorter),
            None => sorter.add(&name, point),
        }
    };
    for row in sample {
        add(&row).map_err(at_line(path, row.line))?;
    }
    let mut row = Record::default();
    while records.read(&mut row)? {
        add(&row).map_err(at_line(path, row.line))?;
    }
    footsteps.finish(sorter)?;
    report.warnings.extend(records.warning());
    report.warnings.extend(reader.warnings());
    report.warnings.extend(traits.warning());
    report.warnings.extend(traffic.and_then(|traffic| traffic.warning()));
    Ok(())
}

fn read_sample(records: &mut Records) -> Result<Vec<Record>> {
    const BYTES_PER_ROW: usize = 128;
    let mut sample = Vec::new();
    let mut bytes = 0;
    let mut row = Record::default();
    while bytes < SAMPLE_BYTES && records.read(&mut row)? {
        bytes += BYTES_PER_ROW + row.cells.as_slice().len() + row.cells.len() * size_of::<usize>();
        sample.push(std::mem::take(&mut row));
    }
    Ok(sample)
}
