//! The files of a dataset.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::xxh3_64;

use super::store::JOURNAL;
use crate::error::{AtPath, require};
use crate::{Error, Result, files, formats};

/// A file's first bytes, which say what it is.
const SNIFF_BYTES: u64 = 1024;
/// A batch is large enough to fill the lanes of every thread, and no larger.
const BATCH_BYTES_PER_THREAD: u64 = 8 << 20;
const BATCH_FILES_PER_THREAD: usize = 128;
/// More threads share the same batch, so that memory stays bounded.
const MAX_BATCH_BYTES: u64 = 48 << 20;

/// One file of a [`Dataset`]. It can be serialised, for another process to evaluate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DatasetFile {
    name: String,
    path: std::ffi::OsString,
    bytes: u64,
    /// Whether it was named, rather than found in a folder.
    given: bool,
}

impl DatasetFile {
    /// Its path relative to the folder that was given, with `/`, or its name if it was given itself.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }

    /// Its size when it was found.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn is_given(&self) -> bool {
        self.given
    }

    /// What comes before its name in its path.
    pub(super) fn folder(&self) -> String {
        let path = with_slashes(self.path());
        path.strip_suffix(&self.name).unwrap_or_default().to_owned()
    }

    /// `None` if it is plainly not animation.
    pub(super) fn read(&self) -> Result<Option<Vec<u8>>> {
        let (path, mut start) = (self.path(), Vec::new());
        if !self.given && !formats::looks_like_animation(path, &[]) {
            File::open(path)
                .and_then(|file| file.take(SNIFF_BYTES).read_to_end(&mut start))
                .at(path)?;
            if !formats::looks_like_animation(path, &start) {
                return Ok(None);
            }
        }
        files::read_input(path).map(Some)
    }

    /// An error without the path, which its row has and which depends on where the run started.
    pub(super) fn describe(&self, error: Error) -> String {
        let text = match error {
            Error::File { line: Some(line), problem, .. } => format!("line {line}: {problem}"),
            Error::File { problem, .. } => problem,
            Error::Io { cause, .. } => cause.to_string(),
            other => other.to_string(),
        };
        let folder = self.path().parent().filter(|folder| !folder.as_os_str().is_empty());
        text.replace(&folder.unwrap_or(Path::new(".")).join("").display().to_string(), "")
    }
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Files to evaluate, sorted by name.
#[derive(Clone, Debug)]
pub struct Dataset {
    files: Vec<DatasetFile>,
    /// Its index, and how many there are.
    pub(super) shard: [u32; 2],
    /// A hash of the animation files' names before sharding, by which shards know that they belong together.
    pub(super) fingerprint: u64,
}

impl Dataset {
    /// Lists files, and all that is in folders except hidden entries and evaluations' results.
    /// Two files with the same name are refused, and so is finding none.
    pub fn find(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut files = Vec::new();
        paths.iter().try_for_each(|path| list(path.as_ref(), &mut files))?;
        let first =
            paths.first().map_or("an empty list".into(), |it| it.as_ref().to_string_lossy());
        require!(!files.is_empty(), "there are no files in {first}");
        files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        if let Some([first, second]) = files.array_windows().find(|[a, b]| a.name == b.name) {
            let (name, [first, second]) =
                (&first.name, [first, second].map(|it| it.path().display()));
            return Err(Error::Argument(format!(
                "{first} and {second} would both be called {name:?}; give a folder above them"
            )));
        }
        // A cluster's logs may appear among the files while its shards start.
        let named = files.iter().filter(|file| formats::looks_like_animation(file.path(), &[]));
        let fingerprint = named.fold(0, |hash, file| hash ^ xxh3_64(file.name.as_bytes()));
        Ok(Self { files, shard: [0, 1], fingerprint })
    }

    /// Keeps shard `index` of `count`, from 0. A file's shard depends on its name alone.
    pub fn shard(mut self, index: u32, count: u32) -> Result<Self> {
        require!(index < count, "there is no shard {index} of {count}: they count from 0");
        require!(self.shard == [0, 1], "the dataset is a shard already");
        self.files
            .retain(|file| xxh3_64(file.name.as_bytes()) % u64::from(count) == u64::from(index));
        Ok(Self { shard: [index, count], ..self })
    }

    /// Every file.
    pub fn files(&self) -> &[DatasetFile] {
        &self.files
    }

    pub(super) fn file(&self, name: &str) -> Option<&DatasetFile> {
        self.files.binary_search_by(|file| file.name().cmp(name)).ok().map(|at| &self.files[at])
    }

    /// The files in order, in runs that keep so many `threads` busy and fit in memory.
    pub fn batches(&self, threads: usize) -> impl Iterator<Item = &[DatasetFile]> {
        let (mut rest, threads) = (&self.files[..], threads.clamp(1, 64));
        std::iter::from_fn(move || {
            let mut room = (BATCH_BYTES_PER_THREAD * threads as u64).min(MAX_BATCH_BYTES);
            let fits = |file: &&DatasetFile| {
                room.checked_sub(file.bytes).map(|left| room = left).is_some()
            };
            let len = rest.iter().take(BATCH_FILES_PER_THREAD * threads).take_while(fits).count();
            rest.split_off(..len.max(1))
        })
    }
}

fn list(top: &Path, files: &mut Vec<DatasetFile>) -> Result<()> {
    let about = top.metadata().at(top)?;
    if !about.is_dir() {
        let name = top.file_name().unwrap_or_default().to_string_lossy().into_owned();
        files.push(DatasetFile { name, path: top.into(), bytes: about.len(), given: true });
        return Ok(());
    }
    top.read_dir().at(top)?;
    let is_wanted = |entry: &DirEntry| {
        let is_results = entry.file_type().is_dir() && entry.path().join(JOURNAL).exists();
        !entry.file_name().as_encoded_bytes().starts_with(b".") && !is_results
    };
    for entry in
        WalkDir::new(top).min_depth(1).follow_links(true).into_iter().filter_entry(is_wanted)
    {
        let (path, bytes) = match entry {
            Ok(entry) if entry.file_type().is_file() => {
                (entry.path().to_owned(), entry.metadata().map_or(0, |it| it.len()))
            }
            // Trying to read it gives the row that says what is wrong.
            Err(error) if error.loop_ancestor().is_none() => {
                (error.path().unwrap_or(top).to_owned(), 0)
            }
            _ => continue,
        };
        let name = with_slashes(path.strip_prefix(top).unwrap_or(&path));
        files.push(DatasetFile { name, path: path.into(), bytes, given: false });
    }
    Ok(())
}
