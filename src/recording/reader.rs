//! Mapping a recording.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use memmap2::Mmap;

use super::events::Row;
use super::replace::locate;
use super::{EVENTS, MANIFEST, RecordingManifest, file_name};
use crate::crowd::output::{CHANNELS, dtype};
use crate::error::AtPath;
use crate::settings::Channel;
use crate::{Error, Event, Frame, Result, Schema, files, npy, text};

/// How often opening starts again because a recorder moved the files meanwhile.
const RETRIES: usize = 32;

/// A recording, mapped into memory.
///
/// Its frames are slices of the files, so opening one reads no poses, and it may be larger than the
/// machine's memory.
///
/// afterswing only appends to a recording or replaces its files whole, so it is safe to open one
/// that is still being written. Nothing else may edit or truncate the files while they are open.
#[derive(Debug)]
pub struct Recording {
    folder: PathBuf,
    manifest: RecordingManifest,
    arrays: [Option<Array>; CHANNELS.len()],
    frames: usize,
    events: Events,
}

/// `events.csv`, held from the start so that a later recording's is never read in its place.
#[derive(Debug)]
enum Events {
    /// A mapping takes up none of the process's descriptors.
    Complete(Mmap),
    Growing(File),
    Unreadable(ErrorKind),
}

#[derive(Debug)]
struct Array {
    /// The data alone: the header changes while a recording grows.
    map: Mmap,
    frame_bytes: usize,
    frames: usize,
}

impl Recording {
    /// Opens the recording in `folder`. One that was cut short opens up to its last whole frame.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the manifest or an array cannot be read. [`Error::File`] if one is damaged
    /// or has a newer version, or if the recording keeps being replaced while it is opened.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let replaced = || Error::file(folder, "it keeps being replaced while it is opened");
        for _ in 0..RETRIES {
            match Self::open_unless_replaced(folder) {
                Ok(None) => (),
                Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => (),
                outcome => return outcome?.ok_or_else(replaced),
            }
        }
        Self::open_unless_replaced(folder)?.ok_or_else(replaced)
    }

    /// The manifest is the first file to change in a replacement. So if it is still in its place
    /// after the other files were opened, they are all its own.
    fn open_unless_replaced(folder: &Path) -> Result<Option<Self>> {
        let path = &locate(folder, MANIFEST)?;
        let manifest = File::open(path).at(path)?;
        let opened = RecordingManifest::read(path).and_then(|read| Self::open_files(folder, read));
        if files::is_at(&manifest, path).at(path)? { opened.map(Some) } else { Ok(None) }
    }

    fn open_files(folder: &Path, manifest: RecordingManifest) -> Result<Self> {
        let shared = &manifest.shared;
        let mut arrays: [Option<Array>; CHANNELS.len()] = Default::default();
        for channel in manifest.known_channels() {
            let path = locate(folder, &file_name(channel))?;
            let array = Array::open(&path, channel, &shared.schema)?;
            if shared.complete && (array.frames as u64) < shared.steps {
                let problem =
                    format!("truncated: it has {} of {} steps", array.frames, shared.steps);
                return Err(Error::file(&path, problem));
            }
            arrays[channel as usize] = Some(array);
        }
        let whole = arrays.iter().flatten().map(|array| array.frames).min().unwrap_or(0);
        let frames = if shared.complete { shared.steps as usize } else { whole };
        // The second try finds a file that moved between being located and being opened.
        let events = Events::open(&locate(folder, EVENTS)?, shared.complete)
            .or_else(|_| Events::open(&folder.join(EVENTS), shared.complete))
            .unwrap_or_else(|error| Events::Unreadable(error.kind()));
        Ok(Self { folder: folder.to_owned(), manifest, arrays, frames, events })
    }

    /// The joints, regions, rows and clock of the recording's frames.
    pub fn schema(&self) -> &Schema {
        &self.manifest.shared.schema
    }

    /// Whether the recording's frames hold `channel`.
    pub fn has(&self, channel: Channel) -> bool {
        self.arrays[channel as usize].is_some()
    }

    /// Whether the recorder finished the recording.
    pub fn is_complete(&self) -> bool {
        self.manifest.shared.complete
    }

    /// Whether its run was stopped before its stated length.
    #[cfg(feature = "cli")]
    pub(crate) fn is_interrupted(&self) -> bool {
        self.manifest.interrupted
    }

    /// The rest pose, chains and colliders, as far as the manifest has them.
    #[cfg(feature = "import")]
    pub(crate) fn rigging(&self) -> &super::Rigging {
        &self.manifest.rigging
    }

    /// The frame at `index`, counted from 0, or `None` past the last whole one.
    pub fn frame(&self, index: usize) -> Option<Frame<'_>> {
        (index < self.frames).then(|| self.whole_frame(index))
    }

    /// Every whole frame, in order.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = Frame<'_>> {
        (0..self.frames).map(|index| self.whole_frame(index))
    }

    /// Reads the recording's events. Those of a kind that the schema does not list are left out.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if `events.csv` cannot be read, and [`Error::File`] if a row of it is damaged.
    pub fn events(&self) -> Result<Vec<Event>> {
        let path = &self.folder.join(EVENTS);
        let mut bytes = self.events.read().at(path)?;
        if !self.is_complete() {
            bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        }
        let mut events = Vec::new();
        for row in csv::Reader::from_reader(text::decode_all(&bytes).as_bytes()).deserialize() {
            let row: Row = row.map_err(|error| Error::file(path, error))?;
            events.extend(row.to_event(self.schema()));
        }
        Ok(events)
    }

    fn whole_frame(&self, index: usize) -> Frame<'_> {
        let stride = u64::from(self.schema().every_nth_step);
        let step =
            self.manifest.shared.first_step.saturating_add(stride.saturating_mul(index as u64));
        Frame::new(self.schema(), step, |channel| match &self.arrays[channel as usize] {
            Some(array) => &array.map[index * array.frame_bytes..][..array.frame_bytes],
            None => &[],
        })
    }
}

#[allow(unsafe_code)]
impl Events {
    fn open(path: &Path, is_complete: bool) -> io::Result<Self> {
        let file = File::open(path)?;
        if !is_complete {
            return Ok(Self::Growing(file));
        }
        // SAFETY: a finished recorder no longer writes, and `Recording` asks that nobody else does.
        Ok(Self::Complete(unsafe { map_whole(&file) }?))
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::Complete(map) => Ok(map.to_vec()),
            // Threads share the file's position, and a mapping needs none.
            Self::Growing(file) => {
                // SAFETY: a recorder only appends, and `Recording` asks that nobody edits the file.
                Ok(unsafe { map_whole(file) }?.to_vec())
            }
            Self::Unreadable(kind) => Err((*kind).into()),
        }
    }
}

/// Maps the bytes that `file` has now.
///
/// # Safety
///
/// Those bytes must be neither changed nor cut off while the map lives.
#[allow(unsafe_code)]
unsafe fn map_whole(file: &File) -> io::Result<Mmap> {
    // SAFETY: the caller promises what a mapping needs.
    unsafe { Mmap::map(file) }
}

impl Array {
    fn open(path: &Path, channel: Channel, schema: &Schema) -> Result<Self> {
        let file = File::open(path).at(path)?;
        let mut start = Vec::new();
        (&file).take(4096).read_to_end(&mut start).at(path)?;
        let (shape, offset) = npy::parse(&start, dtype(channel).0).at(path)?;
        let expected = schema.shape(channel);
        let fits = shape.iter().skip(1).copied().eq(expected.iter().map(|&count| count as u64));
        if !fits || !offset.is_multiple_of(8) {
            let problem =
                format!("its shape is {shape:?}, and the manifest implies steps × {expected:?}");
            return Err(Error::file(path, problem));
        }
        let frame_bytes = schema.characters * schema.row_bytes(channel);
        let stored = file.metadata().at(path)?.len().saturating_sub(offset as u64);
        let frames =
            shape[0].min(stored.checked_div(frame_bytes as u64).unwrap_or(u64::MAX)) as usize;
        let mut options = memmap2::MmapOptions::new();
        options.offset(offset as u64).len(frames * frame_bytes);
        // SAFETY: a recorder never changes or truncates frames that it has written, and the type's
        // documentation asks the same of everyone else.
        #[allow(unsafe_code)]
        let map = unsafe { options.map(&file) }.at(path)?;
        Ok(Self { map, frame_bytes, frames })
    }
}
