//! Trajectories as text: CSV in its dialects, and PedPy's format.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::columns::{Columns, Role};
use super::store::{Point, Sorter};
use super::{TrajectoryOptions, UNKNOWN_RATE, check_fps};
use crate::error::{AtPath, require};
use crate::{Error, Result};

/// The headings must be within this many bytes of the start.
const PREAMBLE_BYTES: u64 = 1 << 20;
/// Stands for any run of spaces and tabs.
const BLANKS: u8 = b' ';

/// What the lines above the rows say.
#[derive(Default)]
struct Layout {
    columns: Columns,
    delimiter: u8,
    /// Whether the headings are a comment or absent, as in PedPy's files.
    is_bare: bool,
    fps: Option<f64>,
    metres: Option<f64>,
    /// Where the rows start.
    offset: usize,
    lines: usize,
}

fn fields(line: &str, delimiter: u8) -> Vec<&str> {
    match delimiter {
        BLANKS => line.split_whitespace().collect(),
        _ => {
            line.split(char::from(delimiter)).map(|field| field.trim().trim_matches('"')).collect()
        }
    }
}

/// The delimiter that makes the most headings of a line, and those.
fn headings(line: &str) -> (u8, Columns) {
    let read = |delimiter: u8| (delimiter, Columns::of(fields(line, delimiter).into_iter()));
    let best = [BLANKS, b'|', b'\t', b';', b','].map(read).into_iter();
    best.max_by_key(|(_, columns)| columns.score()).unwrap_or_default()
}

/// A decimal comma is as good as a point.
fn number(field: &[u8]) -> Option<f64> {
    let parsed = fast_float2::parse(field).ok().or_else(|| {
        String::from_utf8_lossy(field).trim().replace(',', ".").replace('−', "-").parse().ok()
    });
    parsed.filter(|number: &f64| number.is_finite())
}

impl Layout {
    fn read(start: &[u8]) -> Result<Self> {
        let mut layout = Self { is_bare: true, ..Self::default() };
        for raw in start.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
            let text = String::from_utf8_lossy(raw);
            let (line, comment) = (text.trim(), text.trim().strip_prefix('#'));
            let (delimiter, columns) = headings(comment.unwrap_or(line));
            if comment.is_none() && layout.starts_rows(line) {
                return Ok(layout);
            }
            layout.offset += raw.len();
            layout.lines += usize::from(raw.ends_with(b"\n"));
            layout.note(&line.to_lowercase());
            let is_heading =
                if comment.is_some() { columns.check().is_ok() } else { columns.score() > 1 };
            // A title may have a word or two of the headings in it.
            if is_heading && (layout.is_bare || layout.columns.score() <= columns.score()) {
                (layout.delimiter, layout.columns) = (delimiter, columns);
                layout.is_bare = comment.is_some();
            }
            if !layout.is_bare && layout.columns.check().is_ok() {
                return Ok(layout);
            }
        }
        require!(layout.columns.score() > 0, "expected columns id, time or frame, x and y");
        Ok(layout)
    }

    /// Whether `line` is the first row. If no headings came before it, it decides the layout.
    fn starts_rows(&mut self, line: &str) -> bool {
        let is_row = |delimiter: u8| {
            fields(line, delimiter).iter().filter(|it| number(it.as_bytes()).is_some()).count() > 2
        };
        let Some(delimiter) = [b';', BLANKS, b','].into_iter().find(|&it| is_row(it)) else {
            return false;
        };
        if self.is_bare {
            self.delimiter = delimiter;
        }
        if self.columns.score() == 0 && (delimiter == BLANKS || self.fps.is_some()) {
            self.columns = Columns::of(["id", "frame", "x", "y"].into_iter());
        }
        true
    }

    /// Takes the frame rate and the unit from a line above the rows.
    fn note(&mut self, line: &str) {
        let words = line.split(|it: char| it.is_whitespace() || ":=;()\"".contains(it));
        let words = Vec::from_iter(words.map(|word| word.trim_matches(['#', ','])));
        let words = Vec::from_iter(words.into_iter().filter(|word| !word.is_empty()));
        let value = |word: &str| number(word.trim_end_matches("fps").as_bytes());
        let after = |names: &[&str]| {
            words.array_windows().find_map(|[name, it]| value(it).filter(|_| names.contains(name)))
        };
        let before_fps =
            words.array_windows().find_map(|[it, unit]| value(it).filter(|_| *unit == "fps"));
        let assigned = after(&["fps"]).filter(|_| line.contains("fps:") || line.contains("fps="));
        self.fps = self
            .fps
            .or(after(&["framerate", "frame_rate"]))
            .or(assigned)
            .or(before_fps)
            .or(after(&["fps"]));
        let is_about_places =
            ["coordinate", "position", "unit", "x,", " x "].iter().any(|it| line.contains(it));
        if line.starts_with('#')
            && is_about_places
            && words.array_windows().any(|pair| *pair == ["in", "cm"])
        {
            self.metres = Some(0.01);
        }
    }
}

/// How a row becomes a point.
struct Rows {
    columns: Columns,
    fps: Option<f64>,
    /// Metres per unit: as the caller says, and for columns that name none.
    metres: (Option<f64>, f64),
}

impl Rows {
    fn new(layout: Layout, options: &TrajectoryOptions, notes: &mut Vec<String>) -> Result<Self> {
        let mut columns = layout.columns;
        require!(
            columns.score() > 0,
            "the rows have no headings; expected id, time or frame, x, y"
        );
        columns.check().map_err(Error::Argument)?;
        if layout.is_bare && layout.delimiter == BLANKS && columns.get(Role::Frame).is_some() {
            // In PedPy's files it is a person's own height.
            let unused = columns.remove(Role::Height);
            notes.extend(unused.map(|it| format!("{:?} is not used, as in PedPy", it.heading)));
        }
        if options.fps.is_some() {
            require!(columns.get(Role::Frame).is_some(), "a frame rate is given, but no frames");
            columns.remove(Role::Time);
        }
        let fps = options.fps.or(layout.fps).filter(|_| columns.get(Role::Time).is_none());
        require!(fps.is_some() || columns.get(Role::Time).is_some(), "{UNKNOWN_RATE}");
        fps.map_or(Ok(()), check_fps)?;
        notes.extend(fps.map(|fps| format!("{fps} frames a second")));
        let stated = options.unit.map(|unit| unit.metres());
        let usual = layout.metres.or(columns.get(Role::X).and_then(|x| x.unit)).unwrap_or(1.0);
        notes.push(format!("unit {}", crate::Unit::new(stated.unwrap_or(usual))?));
        Ok(Self { columns, fps, metres: (stated, usual) })
    }

    fn add(&self, row: &[&[u8]], sorter: &mut Sorter) -> Result<()> {
        let cell = |role: Role| {
            let column = self.columns.get(role)?;
            Some((column, row.get(column.index).copied().unwrap_or_default()))
        };
        let value = |role: Role, usual: f64, stated: Option<f64>| {
            let Some((column, text)) = cell(role) else { return Ok(0.0) };
            let unit = stated.or(column.unit).unwrap_or(usual);
            number(text).map(|number| number * unit).ok_or_else(|| {
                let (text, heading) = (String::from_utf8_lossy(text), &column.heading);
                Error::Argument(format!("expected a number for {heading:?}, found {text:?}"))
            })
        };
        let length = |role: Role| value(role, self.metres.1, self.metres.0);
        let time = match self.fps {
            None => value(Role::Time, 1.0, None)?,
            Some(fps) => {
                let frame = value(Role::Frame, 1.0, None)?;
                require!(frame.fract() == 0.0, "the frame {frame} is not a whole number");
                frame / fps
            }
        };
        let has_heading = cell(Role::Heading).is_some_and(|(_, text)| !text.is_empty());
        let heading = has_heading.then(|| value(Role::Heading, 1.0, None)).transpose()?;
        let position = [length(Role::X)?, length(Role::Y)?, length(Role::Height)?];
        let name = String::from_utf8_lossy(cell(Role::Id).map_or(&[], |(_, text)| text));
        sorter.add(name.trim(), Point::from_table(time, position, heading)?)
    }
}

pub(super) fn read(
    file: impl Read,
    path: &Path,
    options: &TrajectoryOptions,
    sorter: &mut Sorter,
    notes: &mut Vec<String>,
) -> Result<()> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let (mut text, mut start) = (BufReader::new(decoded), Vec::new());
    (&mut text).take(PREAMBLE_BYTES).read_to_end(&mut start).at(path)?;
    (&mut text).take(PREAMBLE_BYTES).read_until(b'\n', &mut start).at(path)?;
    let layout = Layout::read(&start)?;
    let Layout { delimiter, offset, lines, is_bare, .. } = layout;
    let rows = Rows::new(layout, options, notes)?;

    let mut table = ReaderBuilder::new();
    table.has_headers(false).flexible(true).comment(Some(b'#')).delimiter(delimiter);
    let (mut table, mut record) =
        (table.from_reader(start[offset..].chain(text)), ByteRecord::new());
    while table.read_byte_record(&mut record).at(path)? {
        let cells = record.iter().map(<[u8]>::trim_ascii);
        let row: Vec<_> = match delimiter {
            BLANKS => cells
                .flat_map(|it| it.split(|&it| it == b'\t'))
                .filter(|it| !it.is_empty())
                .collect(),
            _ => cells.collect(),
        };
        let used =
            row.iter().rposition(|cell| !matches!(*cell, b"" | b"\x1a")).map_or(0, |it| it + 1);
        let added = if used == 0 || row[0].starts_with(b"#") {
            Ok(())
        } else if used > rows.columns.len() && !(is_bare && delimiter == BLANKS) {
            let expected = rows.columns.len();
            Err(Error::Argument(format!("{used} values stand under {expected} headings")))
        } else {
            rows.add(&row, sorter)
        };
        added.map_err(|error| match error {
            Error::Argument(problem) => {
                let line = record.position().map(|at| lines + at.line() as usize);
                Error::File { path: path.to_owned(), line, problem }
            }
            other => other,
        })?;
    }
    Ok(())
}
