//! A file of results, a line each, that only ever grows. A kill can cost no more than its last line.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;

use crate::error::AtPath;
use crate::eval::FileResult;
use crate::{Error, Result};

pub(in crate::eval) const JOURNAL: &str = "afterswing-journal.jsonl";
const PARSED_AT_ONCE: usize = 64;

/// Where a file's latest result is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    offset: u64,
    len: usize,
    pub content: Option<u64>,
}

#[derive(Debug)]
pub(super) struct Journal {
    path: PathBuf,
    /// The open file, if this is the writer.
    file: Option<File>,
    end: u64,
    pub lines: BTreeMap<String, Line>,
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

    /// Indexes its first `count` files, which the tables were made from. It is not kept open, as a
    /// merge may have thousands.
    pub fn read(folder: &Path, count: usize) -> Result<Self> {
        let path = folder.join(JOURNAL);
        let journal = Self::scan(path.clone(), &File::open(&path).at(&path)?, count)?;
        if journal.lines.len() == count {
            Ok(journal)
        } else {
            Err(Error::file(&path, "it is damaged or cut off"))
        }
    }

    fn scan(path: PathBuf, file: &File, count: usize) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            file: String,
            content: Option<u64>,
        }
        let (mut reader, mut text) = (BufReader::new(file), Vec::new());
        let (mut end, mut lines) = (0, BTreeMap::new());
        while lines.len() < count
            && reader.read_until(b'\n', &mut text).at(&path)? > 0
            && text.ends_with(b"\n")
        {
            let Ok(Head { file, content }) = serde_json::from_slice(&text) else { break };
            lines.insert(file, Line { offset: end, len: text.len(), content });
            end += text.len() as u64;
            text.clear();
        }
        Ok(Self { path, file: None, end, lines })
    }

    pub fn add(&mut self, results: &[FileResult]) -> Result<()> {
        let (mut text, mut lines) = (Vec::new(), Vec::new());
        for (result, json) in
            results.iter().zip(Vec::from_par_iter(results.par_iter().map(serde_json::to_vec)))
        {
            let start = text.len();
            text.extend(json.at(&self.path)?);
            text.push(b'\n');
            let line = Line {
                offset: self.end + start as u64,
                len: text.len() - start,
                content: result.content,
            };
            lines.push((result.file.clone(), line));
        }
        self.at(self.end, |mut file| file.write_all(&text))?;
        self.end += text.len() as u64;
        self.lines.extend(lines);
        Ok(())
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

/// The result on each of some lines, with its text. A few at a time are parsed side by side.
pub(super) fn results<'a>(
    lines: &'a [(&Journal, Line)],
) -> impl Iterator<Item = Result<(FileResult, String)>> + 'a {
    lines.chunks(PARSED_AT_ONCE).flat_map(|lines| {
        let texts = Vec::from_iter(lines.iter().map(|&(journal, line)| {
            let mut text = vec![0; line.len];
            journal
                .at(line.offset, |mut file| file.read_exact(&mut text))
                .map(|()| (&journal.path, text))
        }));
        Vec::from_par_iter(texts.into_par_iter().map(|read| {
            let (path, text) = read?;
            let text = String::from_utf8(text).map_err(|error| Error::file(path, error))?;
            Ok((serde_json::from_str(&text).map_err(|error| Error::file(path, error))?, text))
        }))
    })
}
