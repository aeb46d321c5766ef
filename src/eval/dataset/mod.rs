//! The files of a dataset.

mod file;
mod listing;
mod naming;

use std::path::Path;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

pub use file::DatasetFile;

use crate::Result;
use crate::error::require;

/// A batch is large enough to fill the lanes of every thread, and no larger.
const BATCH_BYTES_PER_THREAD: u64 = 8 << 20;
const BATCH_FILES_PER_THREAD: usize = 128;
/// More threads share the same batch, so that memory stays bounded.
const MAX_BATCH_BYTES: u64 = 48 << 20;

/// The files to evaluate, sorted by name.
///
/// It holds only names and sizes, so it stays small however large the files are. Results, shards
/// and resumed runs all go by a file's name, which does not depend on where the dataset is mounted.
#[derive(Clone, Debug)]
pub struct Dataset {
    files: Vec<DatasetFile>,
    /// Its index, and how many there are.
    pub(super) shard: [u32; 2],
    /// A hash of the animation files' names before sharding, by which shards know that they belong together.
    pub(super) fingerprint: u64,
    /// Whether any file, of any shard, looks like animation.
    pub(super) has_animation: bool,
}

impl Dataset {
    /// Lists files, and all that is in folders, except hidden entries and evaluations' results.
    /// Where names would clash, each gets its folder's name in front.
    ///
    /// # Errors
    ///
    /// If a path or a folder within it cannot be listed, or if there are no files.
    pub fn find(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut files = Vec::new();
        let mut has_results = false;
        for path in paths {
            has_results |= listing::list(path.as_ref(), &mut files)?;
        }
        let first =
            paths.first().map_or("an empty list".into(), |it| it.as_ref().to_string_lossy());
        let but = if has_results { ", but for an evaluation's results" } else { "" };
        require!(!files.is_empty(), "there are no files in {first}{but}");
        naming::sort_and_tell_apart(&mut files)?;
        // Other files do not count, because a cluster's logs may appear while its shards start.
        // A file that was named always gets a row, and may be a pipe that can be read only once.
        let counted = files
            .par_iter()
            .filter(|it| it.is_given() || it.looks_like_animation().unwrap_or(true));
        let hash = counted.map(|file| xxh3_64(file.name().as_bytes())).reduce_with(|a, b| a ^ b);
        Ok(Self {
            files,
            shard: [0, 1],
            fingerprint: hash.unwrap_or(0),
            has_animation: hash.is_some(),
        })
    }

    /// Keeps shard `index` of `count`, from 0. A file's shard depends on its name alone.
    ///
    /// # Errors
    ///
    /// If `index` is not below `count`, or the dataset is a shard already.
    pub fn shard(mut self, index: u32, count: u32) -> Result<Self> {
        require!(index < count, "there is no shard {index} of {count}: they count from 0");
        require!(self.shard == [0, 1], "the dataset is a shard already");
        self.files
            .retain(|file| xxh3_64(file.name().as_bytes()) % u64::from(count) == u64::from(index));
        Ok(Self { shard: [index, count], ..self })
    }

    /// The dataset's files, sorted by name.
    pub fn files(&self) -> &[DatasetFile] {
        &self.files
    }

    pub(super) fn file(&self, name: &str) -> Option<&DatasetFile> {
        self.files.binary_search_by(|file| file.name().cmp(name)).ok().map(|at| &self.files[at])
    }

    /// The files in order, in runs that keep so many `threads` busy and fit in memory.
    pub fn batches(&self, threads: usize) -> impl Iterator<Item = &[DatasetFile]> {
        let mut rest = &self.files[..];
        let threads = threads.clamp(1, 64);
        std::iter::from_fn(move || {
            let room = (BATCH_BYTES_PER_THREAD * threads as u64).min(MAX_BATCH_BYTES);
            let count_within = |mut room: u64| {
                let fits = |file: &&DatasetFile| {
                    room.checked_sub(file.bytes()).map(|left| room = left).is_some()
                };
                rest.iter().take(BATCH_FILES_PER_THREAD * threads).take_while(fits).count()
            };
            // A small remainder would leave threads idle, so the batch before it takes it.
            let is_last = count_within(room + room / 4) == rest.len();
            let len = if is_last { rest.len() } else { count_within(room) };
            rest.split_off(..len.max(1))
        })
    }
}
