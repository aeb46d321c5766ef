//! Words and numbers from BVH text, however they are spaced and spelled.

use std::path::Path;

use super::line::LineReader;
use crate::{Error, Result, text};

pub(super) struct Scanner<'a> {
    text: &'a str,
    path: &'a Path,
    /// The byte that is read next.
    pub offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, path: &'a Path) -> Self {
        // Old Windows tools end a file with Ctrl-Z, and a crash can leave it padded with zeros.
        Self { text: text.trim_end_matches(['\u{1a}', '\0']), path, offset: 0 }
    }

    /// An error at the line that holds `offset`.
    pub fn error_at(&self, offset: usize, problem: impl Into<String>) -> Error {
        let line = Some(text::line_at(self.text, offset.min(self.text.trim_end().len())));
        Error::File { path: self.path.to_owned(), line, problem: problem.into() }
    }

    /// Says what was wanted here, and what stands here instead.
    pub fn expected(&self, wanted: &str) -> Error {
        let found = match self.rest().split_whitespace().next() {
            Some(word) => format!("{:?}", word.chars().take(40).collect::<String>()),
            None => "the end of the file".to_owned(),
        };
        let offset = self.text.len() - self.rest().trim_start().len();
        self.error_at(offset, format!("expected {wanted}, found {found}"))
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Skips white space, and returns whether a line ended in it.
    #[inline]
    pub fn skip_space(&mut self) -> bool {
        let mut line_ended = false;
        loop {
            match self.text.as_bytes().get(self.offset) {
                Some(b' ' | b'\t') => self.offset += 1,
                Some(b'\n' | b'\r') => (self.offset, line_ended) = (self.offset + 1, true),
                Some(0x80..) if self.rest().starts_with(char::is_whitespace) => {
                    self.offset += self.rest().chars().next().map_or(0, char::len_utf8);
                }
                _ => return line_ended,
            }
        }
    }

    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    /// Passes `word`, in any letter case, if it comes next.
    pub fn accept(&mut self, word: &str) -> bool {
        self.skip_space();
        let found =
            self.rest().get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word));
        self.offset += if found { word.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.accept(word) { Ok(()) } else { Err(self.expected(&format!("{word:?}"))) }
    }

    /// The rest of the line, up to any opening brace.
    pub fn name(&mut self) -> &'a str {
        let rest = self.rest();
        let len = rest.find(['\n', '\r', '{']).unwrap_or(rest.len());
        self.offset += len;
        rest[..len].trim()
    }

    pub fn expect_number(&mut self, what: &str) -> Result<f64> {
        self.skip_space();
        self.number().ok_or_else(|| self.expected(what))
    }

    /// Passes the line that starts here and the space after it, if it is a row that `reader` takes.
    #[inline(always)]
    pub fn plain_row<'r>(&mut self, reader: &'r mut LineReader) -> Option<&'r [f64]> {
        let (values, end) = reader.read(self.text.as_bytes(), self.offset)?;
        self.offset = end;
        self.skip_space();
        Some(values)
    }

    /// Passes a finite number, if one starts right here.
    #[inline]
    pub fn number(&mut self) -> Option<f64> {
        let bytes = &self.text.as_bytes()[self.offset..];
        let (value, len) = match fast_float2::parse_partial::<f64, _>(bytes) {
            Ok((value, len)) if ends_number(bytes.get(len)) => (value, len),
            _ => with_comma(bytes)?,
        };
        value.is_finite().then(|| {
            self.offset += len;
            value
        })
    }
}

/// Fixed-width writers leave no space before a minus sign.
#[inline]
fn ends_number(next: Option<&u8>) -> bool {
    matches!(next, None | Some(b' ' | b'\t' | b'\n' | b'\r' | b'-' | b'}' | 0xC2))
}

/// A number with a decimal comma. Two commas, or a comma and a point, would be a guess.
#[cold]
fn with_comma(bytes: &[u8]) -> Option<(f64, usize)> {
    let mut copy = [0; 64];
    let window = &mut copy[..bytes.len().min(64)];
    window.copy_from_slice(&bytes[..window.len()]);
    *window.iter_mut().find(|byte| **byte == b',')? = b'.';
    fast_float2::parse_partial(&*window).ok().filter(|&(_, len)| ends_number(bytes.get(len)))
}
