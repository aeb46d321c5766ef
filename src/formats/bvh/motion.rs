//! The MOTION section.

use afterswing_kernels::Isa;

use super::line::LineReader;
use super::scanner::Scanner;
use crate::Result;

pub(super) struct Motion {
    /// `None` if the file's frame time is not positive.
    pub fps: Option<f64>,
    /// The offset of the frame time in the text.
    pub fps_offset: usize,
    pub frames: usize,
    /// Row after row.
    pub values: Vec<f64>,
}

pub(super) fn read(
    scanner: &mut Scanner,
    columns: usize,
    warnings: &mut Vec<String>,
) -> Result<Motion> {
    scanner.expect("Frames")?;
    scanner.accept(":");
    let declared = scanner.expect_number("the number of frames")?;
    scanner.expect("Frame")?;
    scanner.expect("Time")?;
    scanner.accept(":");
    let frame_time = scanner.expect_number("the frame time in seconds")?;
    let fps = (frame_time > 0.0).then(|| rate(frame_time));
    let fps_offset = scanner.offset;
    if columns == 0 {
        return Ok(Motion { fps, fps_offset, frames: 1, values: Vec::new() });
    }

    let mut values = Isa::widest().widen(
        #[inline(always)]
        || read_rows(scanner, columns),
    )?;
    let frames = values.len() / columns;
    let left_over = values.len() % columns;
    values.truncate(frames * columns);
    if frames == 0 && (declared != 0.0 || left_over > 0) {
        let problem = format!("{declared} frames are declared, and no row has {columns} values");
        return Err(scanner.error_at(scanner.offset, problem));
    }
    if frames as f64 != declared || left_over > 0 {
        let cut_off = if left_over > 0 { "; the row after them is cut off" } else { "" };
        warnings.push(format!("{declared} frames are declared, and {frames} were read{cut_off}"));
    }
    Ok(Motion { fps, fps_offset, frames, values })
}

/// Files round the frame time, so `.0083333` means 120 frames a second. 119.88 stays as it is.
fn rate(frame_time: f64) -> f64 {
    let exact = 1.0 / frame_time;
    let whole = (1.0 / frame_time).round();
    if (exact - whole).abs() < 5e-4 * exact { whole } else { exact }
}

#[inline(always)]
fn read_rows(scanner: &mut Scanner, columns: usize) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    let mut reader = LineReader::new(columns);
    scanner.skip_space();
    while !scanner.is_at_end() {
        let row_offset = scanner.offset;
        if values.try_reserve(columns).is_err() {
            return Err(scanner.error_at(row_offset, "out of memory"));
        }
        if let Some(row) = scanner.plain_row(&mut reader) {
            values.extend_from_slice(row);
        } else if !read_any_row(scanner, columns, &mut values)? {
            break;
        }
        if values.len() == columns {
            // Other rows take about as many bytes. This is a hint, so it may fail.
            let rows = scanner.rest().len() / (scanner.offset - row_offset).max(4 * columns);
            let _ = values.try_reserve((rows + rows / 4) * columns);
        }
    }
    Ok(values)
}

/// Adds a row to `values`, and returns whether the file holds all of it. A row may be wrapped over
/// lines, but must end with one: otherwise a missing or extra value would silently shift every
/// channel after it.
fn read_any_row(scanner: &mut Scanner, columns: usize, values: &mut Vec<f64>) -> Result<bool> {
    let row_offset = scanner.offset;
    let mut first_line_holds = None;
    for column in 1..=columns {
        match scanner.number() {
            Some(value) => values.push(value),
            None if is_cut_off_number(scanner.rest()) => return Ok(false),
            None => return Err(scanner.expected("a finite number")),
        }
        let line_ended = scanner.skip_space() || scanner.is_at_end();
        if line_ended {
            first_line_holds.get_or_insert(column);
        } else if column == columns {
            let found = first_line_holds.map_or("more".to_owned(), |count| count.to_string());
            let problem = format!("a row needs {columns} values, and this line has {found}");
            return Err(scanner.error_at(row_offset, problem));
        }
    }
    Ok(true)
}

/// Whether all that is left of the file is nothing, or the start of a number.
fn is_cut_off_number(rest: &str) -> bool {
    rest.len() < 32 && rest.bytes().all(|byte| byte.is_ascii_digit() || b"+-.,eE".contains(&byte))
}
