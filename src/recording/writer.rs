//! Writing a recording, a step at a time.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::events::{COLUMNS, Row};
use super::{AGENTS, EVENTS, MANIFEST, Recording, RecordingManifest, file_name};
use crate::crowd::output::{CHANNELS, dtype};
use crate::error::{AtPath, require};
use crate::manifest::Manifest;
use crate::settings::Channel;
use crate::{Crowd, Error, Frame, Result, files, memory, npy};

/// Records a crowd's frames and events into a folder.
///
/// The folder is readable up to its last whole step at all times. If it already holds a
/// recording, the new one grows in `<folder>.partial`, and replaces the old only when it finishes.
#[derive(Debug)]
pub struct Recorder {
    /// Where files are written, and where they belong in the end.
    folder: PathBuf,
    destination: PathBuf,
    manifest: RecordingManifest,
    arrays: Vec<(Channel, File)>,
    /// Locked, so that a second recorder is refused.
    events: files::Locked,
    /// The crowd's count of steps at the last call.
    steps_seen: u64,
}

impl Recorder {
    /// Starts a recording of `crowd` from its next step on. Files in `folder` that are not part
    /// of a recording are never touched.
    pub fn create(folder: impl AsRef<Path>, crowd: &Crowd) -> Result<Self> {
        let mut destination = folder.as_ref().to_owned();
        let mut folder = destination.clone();
        if holds_recording(&destination)? {
            destination = destination.canonicalize().at(&destination)?;
            folder = destination.with_added_extension("partial");
            if holds_recording(&folder)? {
                remove_recording(&folder)?;
            }
        }
        fs::create_dir_all(&folder).at(&folder)?;
        let create = |name: &str, start: &[u8]| {
            let path = folder.join(name);
            File::create_new(&path)
                .and_then(|mut file| file.write_all(start).map(|()| file))
                .at(&path)
        };
        let events = create(EVENTS, format!("{}\n", COLUMNS.join(",")).as_bytes())?;
        // Some cluster file systems have no locks, and must work all the same.
        let _ = events.lock();
        let shared = Manifest::of(crowd);
        let mut arrays = Vec::new();
        for channel in CHANNELS.into_iter().filter(|&it| crowd.slot_layout().has(it)) {
            arrays.push((channel, create(&file_name(channel), &header(&shared, channel))?));
        }
        let channels = arrays.iter().map(|(channel, _)| channel.name().to_owned()).collect();
        let manifest = RecordingManifest { shared, channels, events_dropped: 0 };
        let steps_seen = crowd.steps();
        let recorder = Self {
            folder,
            destination,
            manifest,
            arrays,
            events: files::Locked(events),
            steps_seen,
        };
        recorder.write_manifest()?;
        Ok(recorder)
    }

    /// Fails if the disk that holds `folder` has no room for `steps` more of the crowd's steps.
    pub fn check_room(folder: impl AsRef<Path>, crowd: &Crowd, steps: u64) -> Result<()> {
        let (folder, schema) = (folder.as_ref(), crowd.schema());
        let frame: usize =
            crowd.slot_layout().channels.iter().flatten().map(|range| range.len()).sum();
        let needed = frame as f64 * steps.div_ceil(schema.every_nth_step.into()) as f64;
        let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
        let free = fs4::available_space(existing).at(existing)? as f64;
        if needed <= free {
            return Ok(());
        }
        let (needed, free) = (memory::size(needed), memory::size(free));
        let problem = format!("the recording would take {needed}, and the disk has {free} free");
        Err(Error::file(folder, problem + "; [output] can narrow it"))
    }

    /// Adds the crowd's latest step. Call it after every step: after [`Crowd::step`], or from
    /// [`Crowd::advance_with`].
    pub fn record(&mut self, crowd: &Crowd) -> Result<()> {
        let (step, shared) = (self.steps_seen, &self.manifest.shared);
        require!(*crowd.schema() == shared.schema, "this is not the crowd that is being recorded");
        require!(
            crowd.steps() == step + 1,
            "the recording needs step {step} next, and the crowd has run {} steps",
            crowd.steps()
        );
        if let Some(frame) = crowd.frame().filter(|frame| frame.step() == step) {
            self.append_frame(&frame)?;
        }
        self.append_events(crowd, step).at(&self.folder.join(EVENTS))?;
        self.steps_seen += 1;
        Ok(())
    }

    /// Adds `agents.csv`, which gives the name that stands behind each id.
    pub fn name_agents<'a>(&self, agents: impl Iterator<Item = (&'a str, u64)>) -> Result<()> {
        files::write_whole(&self.folder.join(AGENTS), |file| {
            let mut table = csv::Writer::from_writer(file);
            table.write_record(["id", "agent"])?;
            agents
                .into_iter()
                .try_for_each(|(name, id)| table.serialize((id, files::as_text(name))))?;
            table.flush()
        })
    }

    /// Marks the recording complete, and puts it in the place of any earlier one.
    pub fn finish(mut self) -> Result<()> {
        for file in self.arrays.iter().map(|(_, file)| file).chain([&self.events.0]) {
            file.sync_all().at(&self.folder)?;
        }
        self.manifest.shared.complete = true;
        self.write_manifest()?;
        let Self { folder, destination, .. } = { self };
        if folder != destination { replace_recording(&folder, &destination) } else { Ok(()) }
    }

    /// Removes what has been written. Any earlier recording stays as it was.
    pub fn discard(self) -> Result<()> {
        let Self { folder, .. } = { self };
        remove_recording(&folder)?;
        remove_if_empty(&folder);
        Ok(())
    }

    /// All data goes first and all headers after, so that no header promises what is missing.
    fn append_frame(&mut self, frame: &Frame) -> Result<()> {
        let mut shared = self.manifest.shared.clone();
        let write = |(channel, file): &(Channel, File), offset: u64, bytes: &[u8]| {
            let mut file = file;
            let written = file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes));
            written.at(&self.folder.join(file_name(*channel)))
        };
        for array in &self.arrays {
            let bytes = frame.bytes(array.0);
            write(array, npy::HEADER_BYTES as u64 + shared.steps * bytes.len() as u64, bytes)?;
        }
        shared.steps += 1;
        self.arrays.iter().try_for_each(|array| write(array, 0, &header(&shared, array.0)))?;
        self.manifest.shared = shared;
        Ok(())
    }

    fn append_events(&mut self, crowd: &Crowd, step: u64) -> io::Result<()> {
        let events = crowd.events();
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        for event in &events[events.partition_point(|event| event.step < step)..] {
            table.serialize(Row::new(event, crowd.schema()))?;
        }
        // One write, so that a kill is unlikely to leave half a row.
        self.events.0.write_all(&table.into_inner().map_err(|error| error.into_error())?)?;
        self.manifest.events_dropped += crowd.events_dropped_in_last_step();
        Ok(())
    }

    fn write_manifest(&self) -> Result<()> {
        files::write_whole(&self.folder.join(MANIFEST), |file| {
            serde_json::to_writer_pretty(&mut *file, &self.manifest)?;
            writeln!(file)
        })
    }
}

fn header(manifest: &Manifest, channel: Channel) -> Vec<u8> {
    let shape = [vec![manifest.steps as usize], manifest.schema.shape(channel)].concat();
    npy::header(dtype(channel).0, &shape)
}

/// The manifest is last, so that a recording is known as one for as long as possible.
fn own_files() -> impl Iterator<Item = String> {
    CHANNELS.into_iter().map(file_name).chain([AGENTS, EVENTS, MANIFEST].map(str::to_owned))
}

/// Whether `folder` holds a recording that may be replaced. It is an error if it holds one that
/// is being written, or other files under the names that a recording needs.
fn holds_recording(folder: &Path) -> Result<bool> {
    let Some(taken) = own_files().find(|name| folder.join(name).exists()) else { return Ok(false) };
    if Recording::read_manifest(folder).is_err() {
        let problem =
            format!("it holds a {taken} that is not part of a recording; choose another folder");
        return Err(Error::file(folder, problem));
    }
    let is_locked = |events: File| matches!(events.try_lock(), Err(fs::TryLockError::WouldBlock));
    if File::open(folder.join(EVENTS)).is_ok_and(is_locked) {
        return Err(Error::file(folder, "another process is recording here"));
    }
    Ok(true)
}

/// Removes a recording's own files, and leaves any others.
fn remove_recording(folder: &Path) -> Result<()> {
    own_files().try_for_each(|name| files::remove_if_present(&folder.join(name)).at(folder))
}

/// Moves file by file, so that whatever else the user keeps in `destination` stays. The old
/// files go first, so that an interruption never leaves a mixture that looks whole.
fn replace_recording(folder: &Path, destination: &Path) -> Result<()> {
    remove_recording(destination)?;
    for name in own_files().filter(|name| folder.join(name).exists()) {
        fs::rename(folder.join(&name), destination.join(&name)).at(destination)?;
    }
    remove_if_empty(folder);
    Ok(())
}

fn remove_if_empty(folder: &Path) {
    // This fails, as it should, for a folder in which the user keeps something.
    let _ = fs::remove_dir(folder);
}
