//! Some frames of a BVH file, with its own hierarchy, channels and digits.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;

use super::scanner::Scanner;
use super::{hierarchy, motion};
use crate::Result;

/// The text of a file that has only `frames` of `text`, at `fps`, and a row on each line.
pub(in crate::formats) fn cut(text: &str, frames: Range<usize>, fps: f64) -> Result<String> {
    let mut scanner = Scanner::new(text, Path::new(""));
    let (_, columns) = hierarchy::read(&mut scanner, &mut Vec::new())?;
    let head = text[..scanner.offset].trim_end().lines().join("\n");
    let motion = motion::read(&mut scanner, columns, &mut Vec::new())?;
    let mut cut = format!("{head}\nFrames: {}\nFrame Time: {}\n", frames.len(), 1.0 / fps);
    for frame in frames {
        // Rust prints the fewest digits that read back as the same number.
        cut += &motion.values[frame * columns..][..columns].iter().join(" ");
        cut.push('\n');
    }
    Ok(cut)
}
