//! Creating a feed, and publishing into it.

#![allow(unsafe_code)]

use std::fs::{File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering, fence};
use std::time::Duration;

use memmap2::{MmapOptions, MmapRaw};

use super::header::{CLOSED, FeedSchema, Header, MAGIC, PUBLISHED, SCHEMA, SLOT_HEAD};
use crate::crowd::output::Ring;
use crate::error::AtPath;
use crate::manifest::{FORMAT_VERSION, Manifest};
use crate::{Crowd, Error, Result, files, memory};

/// Room in the schema for `slot_offset` and the final `steps` to gain digits.
const SCHEMA_SLACK: usize = 64;

struct FeedRing {
    map: MmapRaw,
    schema: FeedSchema,
    schema_len: usize,
    /// Its lock is how everyone else knows that the writer lives.
    _file: File,
}

impl Crowd {
    /// Publishes frames into a feed at `path` from the next step on, until the crowd is dropped.
    ///
    /// The kernels write straight into the file. One that an earlier writer left is replaced, and
    /// its readers keep the old frames. A feed with a live writer, or any other file, is refused.
    pub fn publish_to_feed(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (manifest, slots) = (Manifest::of(self), self.config().output.slots as usize);
        let schema = FeedSchema::new(manifest, self.slot_layout(), slots);
        self.publish_into(Box::new(FeedRing::create(path.as_ref(), schema)?));
        Ok(())
    }
}

impl FeedRing {
    fn create(path: &Path, mut schema: FeedSchema) -> Result<Self> {
        let replaced = claim_old_feed(path)?;
        let schema_len = serde_json::to_vec(&schema).at(path)?.len() + SCHEMA_SLACK;
        schema.slot_offset = (SCHEMA + schema_len).next_multiple_of(SCHEMA);
        let len = schema.slot_offset + schema.slots * schema.slot_bytes;

        let draft = files::draft_beside(path)?;
        let file = draft.as_file().try_clone().at(path)?;
        file.lock().at(path)?;
        // A store to a page that the disk has no room for would kill the process.
        reserve(&file, len as u64).map_err(|cause| {
            Error::file(path, format!("cannot reserve {}: {cause}", memory::size(len as f64)))
        })?;
        let map = MmapOptions::new().len(len).populate().map_raw(&file).at(path)?;
        let mut ring = Self { map, schema, schema_len, _file: file };
        let run = RandomState::new().hash_one(std::process::id());
        let header =
            Header { magic: *MAGIC, version: FORMAT_VERSION, schema_len: schema_len as u32, run };
        ring.bytes_mut(0, size_of::<Header>()).copy_from_slice(bytemuck::bytes_of(&header));
        ring.write_schema();

        // The old file is never truncated, because readers may still have it mapped.
        if replaced.is_some() {
            return files::rename_over(draft.into_temp_path(), path).map(|()| ring);
        }
        match draft.persist_noclobber(path) {
            Err(error) if error.error.kind() == ErrorKind::AlreadyExists => Err(has_writer(path)),
            result => result.at(path).map(|_| ring),
        }
    }

    fn write_schema(&mut self) {
        let mut text = serde_json::to_vec(&self.schema).expect("the schema has a JSON form");
        text.resize(self.schema_len, b' ');
        self.bytes_mut(SCHEMA, text.len()).copy_from_slice(&text);
    }

    fn slot(&self, frame: u64) -> usize {
        self.schema.slot_offset
            + (frame % self.schema.slots as u64) as usize * self.schema.slot_bytes
    }

    fn word(&self, offset: usize) -> &AtomicU64 {
        assert!(offset.is_multiple_of(8) && offset + 8 <= self.map.len());
        // SAFETY: the word is aligned and in the map, and is only ever accessed atomically.
        unsafe { AtomicU64::from_ptr(self.map.as_mut_ptr().add(offset).cast()) }
    }

    fn bytes_mut(&mut self, offset: usize, len: usize) -> &mut [u8] {
        assert!(offset + len <= self.map.len());
        // SAFETY: the range is in the map, and the file lock makes this the only writer. Readers
        // have their own mappings, and hold no plain reference into them.
        unsafe { std::slice::from_raw_parts_mut(self.map.as_mut_ptr().add(offset), len) }
    }
}

impl Ring for FeedRing {
    fn body(&self, frame: u64) -> &[u8] {
        let (offset, len) = (self.slot(frame) + SLOT_HEAD, self.schema.slot_bytes - SLOT_HEAD);
        // SAFETY: every slot is in the map, and only `&mut self` writes to it.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr().add(offset), len) }
    }

    fn open(&mut self, frame: u64) -> &mut [u8] {
        let slot = self.slot(frame);
        self.word(slot).store(2 * frame + 1, Ordering::Relaxed);
        // The strongest fence, because streaming stores may overtake a weaker one.
        fence(Ordering::SeqCst);
        self.bytes_mut(slot + SLOT_HEAD, self.schema.slot_bytes - SLOT_HEAD)
    }

    fn close(&mut self, frame: u64) {
        self.word(self.slot(frame)).store(2 * frame + 2, Ordering::Release);
        self.word(PUBLISHED).store(frame + 1, Ordering::Release);
    }
}

impl Drop for FeedRing {
    fn drop(&mut self) {
        // A writer that panics has not finished, and readers should hear that it died.
        if !std::thread::panicking() {
            self.schema.manifest.steps = self.word(PUBLISHED).load(Ordering::Relaxed);
            self.schema.manifest.complete = true;
            self.write_schema();
            self.word(CLOSED).store(1, Ordering::Release);
        }
    }
}

fn reserve(mut file: &File, len: u64) -> io::Result<()> {
    match fs4::FileExt::allocate(file, len) {
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            io::copy(&mut io::repeat(0).take(len), &mut file).map(drop)
        }
        result => result,
    }
}

fn has_writer(path: &Path) -> Error {
    Error::file(path, "this feed already has a writer")
}

/// Locks the feed at `path`, if there is one, so that only this process may replace it.
fn claim_old_feed(path: &Path) -> Result<Option<File>> {
    let refuse = || Error::file(path, "this is not an afterswing feed, so it is left as it is");
    match std::fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(found) if !found.is_file() => return Err(refuse()),
        found => found.at(path)?,
    };
    let run = |file: &File| match file.metadata().at(path)?.len() {
        0 => Ok(None),
        _ => Header::read(file, path).map(|header| Some(header.run)).map_err(|_| refuse()),
    };
    let file = File::open(path).at(path)?;
    let seen = run(&file)?;
    // A reader that checks on the writer holds the lock too, for an instant.
    for _ in 0..200 {
        match file.try_lock() {
            Ok(()) if run(&File::open(path).at(path)?)? == seen => return Ok(Some(file)),
            Ok(()) => break,
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            Err(TryLockError::Error(cause)) => return Err(cause).at(path),
        }
    }
    Err(has_writer(path))
}
