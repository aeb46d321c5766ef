//! A file of results, a line each, that a run appends to. A kill can cost no more than its last
//! line, and damage no more than the lines that it touches.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::error::AtPath;
use crate::eval::row::hash_of_errors;
use crate::eval::{ClipResult, FileResult};
use crate::{Error, Result};

pub(super) const JOURNAL: &str = "afterswing-journal.jsonl";
pub(super) const PARSED_AT_ONCE: usize = 64;

/// Where a file's latest result is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    offset: u64,
    len: usize,
    pub content: Option<u64>,
    pub limits: u64,
    pub metrics_version: u32,
    /// A hash of its errors, if it has any.
    pub errors: Option<u64>,
    pub has_excerpts: bool,
}

impl Line {
    fn of(result: &FileResult, offset: u64, len: usize) -> Self {
        Self {
            offset,
            len,
            content: result.content,
            limits: result.limits,
            metrics_version: result.metrics_version,
            errors: hash_of_errors(result.clips.iter()),
            has_excerpts: result.clips.iter().any(|clip| clip.excerpt.is_some()),
        }
    }
}

#[derive(Debug)]
pub(super) struct Journal {
    path: PathBuf,
    /// The open file, if this is the writer.
    file: Option<File>,
    end: u64,
    pub lines: BTreeMap<String, Line>,
    /// How many lines hold no result.
    pub damaged: usize,
}

impl Journal {
    /// Opens it for adding to.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(JOURNAL);
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .at(&path)?;
        let journal = Self::scan(path, &file, usize::MAX)?;
        file.set_len(journal.end).at(&journal.path)?;
        Ok(Self { file: Some(file), ..journal })
    }

    /// The lines of the files that `is_replaced` does not pick.
    pub fn others(&self, is_replaced: impl Fn(&str) -> bool) -> Vec<(&Self, Line)> {
        let others = self.lines.iter().filter(|(name, _)| !is_replaced(name));
        others.map(|(_, &line)| (self, line)).collect()
    }

    /// Indexes its first `count` files, which the tables were made from. It is not kept open, as a
    /// merge may have thousands.
    pub fn read(folder: &Path, count: usize) -> Result<Self> {
        let path = folder.join(JOURNAL);
        let journal = Self::scan(path.clone(), &File::open(&path).at(&path)?, count)?;
        if journal.lines.len() == count && journal.damaged == 0 {
            Ok(journal)
        } else {
            Err(Error::file(
                &path,
                "it is damaged or cut off; eval --resume in its folder mends it",
            ))
        }
    }

    fn scan(path: PathBuf, file: &File, count: usize) -> Result<Self> {
        let mut reader = BufReader::new(file);
        let mut journal = Self { path, file: None, end: 0, lines: BTreeMap::new(), damaged: 0 };
        loop {
            let wanted = PARSED_AT_ONCE.min(count - journal.lines.len());
            let texts = whole_lines(&mut reader, wanted).at(&journal.path)?;
            if texts.is_empty() {
                return Ok(journal);
            }
            let parsed = Vec::from_par_iter(texts.par_iter().map(|text| journal.parse(text)));
            for (text, result) in texts.iter().zip(parsed) {
                match result {
                    Ok(result) if result.clips.iter().all(|clip| is_sound(clip, &result.file)) => {
                        let line = Line::of(&result, journal.end, text.len());
                        journal.lines.insert(result.file, line);
                    }
                    _ => journal.damaged += 1,
                }
                journal.end += text.len() as u64;
            }
        }
    }

    pub fn add(&mut self, results: &[FileResult]) -> Result<()> {
        let mut text = Vec::new();
        let mut lines = Vec::new();
        for (result, json) in
            results.iter().zip(Vec::from_par_iter(results.par_iter().map(serde_json::to_vec)))
        {
            let start = text.len();
            text.extend(json.at(&self.path)?);
            text.push(b'\n');
            let line = Line::of(result, self.end + start as u64, text.len() - start);
            lines.push((result.file.clone(), line));
        }
        self.at(self.end, |mut file| file.write_all(&text))?;
        self.end += text.len() as u64;
        self.lines.extend(lines);
        Ok(())
    }

    /// The bytes of a line, with its end.
    pub fn text(&self, line: Line) -> Result<Vec<u8>> {
        let mut text = vec![0; line.len];
        self.at(line.offset, |mut file| file.read_exact(&mut text)).map(|()| text)
    }

    pub fn parse(&self, text: &[u8]) -> Result<FileResult> {
        serde_json::from_slice(text).map_err(|error| Error::file(&self.path, error))
    }

    fn at(&self, offset: u64, work: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
        let run = |mut file: &File| file.seek(SeekFrom::Start(offset)).and_then(|_| work(file));
        match &self.file {
            Some(file) => run(file),
            None => File::open(&self.path).and_then(|file| run(&file)),
        }
        .at(&self.path)
    }
}

/// The next `count` lines, or fewer at the end. A last line that was cut off is not among them.
fn whole_lines(reader: &mut impl BufRead, count: usize) -> io::Result<Vec<Vec<u8>>> {
    let mut lines = Vec::new();
    while lines.len() < count {
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            break;
        }
        lines.push(line);
    }
    Ok(lines)
}

/// Whether a clip's result agrees with itself. The arrays are sized by its count of frames.
fn is_sound(clip: &ClipResult, file: &str) -> bool {
    let frames = clip.row.frames.unwrap_or(0);
    let fills = |len: usize, names: &[String]| frames.checked_mul(names.len()) == Some(len);
    let arrays_fit = clip.arrays.as_ref().is_none_or(|arrays| {
        fills(arrays.energy.len(), &arrays.regions)
            && fills(arrays.stage.len(), &arrays.regions)
            && fills(arrays.contact.len(), &arrays.feet)
    });
    let keyed = frames.saturating_sub(clip.first_frame);
    let findings_fit =
        clip.findings.iter().all(|it| it.frames.contains(&it.frame) && it.frames.end <= keyed);
    clip.row.file == file && u32::try_from(frames).is_ok() && arrays_fit && findings_fit
}

/// The result on each of some lines. A few at a time are parsed side by side.
pub(super) fn results<'a>(
    lines: &'a [(&Journal, Line)],
) -> impl Iterator<Item = Result<FileResult>> + 'a {
    lines.chunks(PARSED_AT_ONCE).flat_map(|lines| {
        let texts =
            Vec::from_iter(lines.iter().map(|&(journal, line)| (journal, journal.text(line))));
        Vec::from_par_iter(texts.into_par_iter().map(|(journal, text)| journal.parse(&text?)))
    })
}
