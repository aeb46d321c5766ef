//! A part of the output that waits on disk until the file is put together.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use serde_json::Value;

/// Bytes, or the entries of a JSON list.
pub(super) struct Spool {
    /// `None` if the content is only counted.
    file: Option<BufWriter<File>>,
    pub bytes: u64,
    pub entries: usize,
}

impl Spool {
    /// A spool in `folder`, which has no name and so cannot be left behind.
    pub fn new(folder: Option<&Path>) -> io::Result<Self> {
        let file = folder.map(tempfile::tempfile_in).transpose()?;
        Ok(Self { file: file.map(BufWriter::new), bytes: 0, entries: 0 })
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.bytes += bytes.len() as u64;
        self.file.as_mut().map_or(Ok(()), |file| file.write_all(bytes))
    }

    /// Adds an entry to the list, and returns its index.
    pub fn push(&mut self, entry: &Value) -> io::Result<usize> {
        if self.entries > 0 {
            self.append(b",")?;
        }
        self.append(&serde_json::to_vec(entry)?)?;
        self.entries += 1;
        Ok(self.entries - 1)
    }

    pub fn copy_to(self, output: &mut dyn Write) -> io::Result<()> {
        let Some(file) = self.file else { return Ok(()) };
        let mut file = file.into_inner()?;
        file.rewind()?;
        io::copy(&mut file, output).map(drop)
    }
}
