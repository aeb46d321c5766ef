//! Writing a recording, a step at a time.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::events::{COLUMNS, Row};
use super::{
    AGENT_COLUMNS, AGENTS, EVENTS, MANIFEST, PARTIAL, RecordingManifest, Rigging, file_name,
};
use super::{folder, replace};
use crate::crowd::output::{CHANNELS, dtype};
use crate::error::{AtPath, require};
use crate::files::{LockFile, ProcessLock};
use crate::manifest::Manifest;
use crate::settings::Channel;
use crate::{Crowd, Error, Frame, Result, files, memory, npy};

const LOCK: &str = ".afterswing.lock";

/// Records a crowd's frames and events into a folder.
///
/// The folder is readable up to its last whole step at all times. If it already holds a
/// recording, the new one grows in its subfolder `afterswing-partial`, and replaces the old only
/// when it finishes. A recorder that is dropped leaves its frames where they are.
///
/// A forked child's copy of a recorder refuses every call, and leaves the parent's files alone.
#[derive(Debug)]
pub struct Recorder {
    /// Where files are written: the destination, or its partial folder.
    folder: PathBuf,
    destination: PathBuf,
    /// Whether the destination was made for this recording.
    is_new_folder: bool,
    manifest: RecordingManifest,
    has_agents: AtomicBool,
    arrays: Vec<(Channel, File)>,
    /// Locked, so that other programs can tell that the recording still grows.
    events: ProcessLock,
    /// The length of `events.csv` after the last whole step.
    events_bytes: u64,
    /// The crowd's count of steps at the last call.
    steps_seen: u64,
    /// Whether a write failed, and left the files with part of a step.
    has_torn_step: bool,
    lock: LockFile,
}

impl Recorder {
    /// Starts a recording of `crowd` from its next step on. Files in `folder` that are not part
    /// of a recording are never touched. What an unfinished recorder left in the subfolder
    /// `afterswing-partial` is removed.
    ///
    /// # Errors
    ///
    /// If another recorder is writing to `folder`, if another file there has a name that the
    /// recording needs, or if a write fails.
    pub fn create(folder: impl AsRef<Path>, crowd: &Crowd) -> Result<Self> {
        // The process may change its working folder before the recording ends.
        let destination = std::path::absolute(Path::new(".").join(&folder)).at(folder.as_ref())?;
        let is_new_folder = !files::is_taken(&destination)?;
        let lock = claim(&destination)?;

        let channels = CHANNELS.into_iter().filter(|&channel| crowd.slot_layout().has(channel));
        let manifest = RecordingManifest {
            shared: Manifest::of(crowd),
            channels: channels.map(|channel| channel.name().to_owned()).collect(),
            events_dropped: 0,
            interrupted: false,
            agents: Some(false),
            rigging: Rigging::of(crowd)?,
        };
        let earlier = folder::owned_names(&destination)?;
        folder::check_names(&destination, &manifest.file_names(), &earlier)?;
        folder::clear_partial(&destination)?;

        // Even a first recording starts in the partial folder, so that a failure here leaves
        // nothing in the destination that could be taken for the user's.
        let partial = destination.join(PARTIAL);
        fs::create_dir_all(&partial).at(&partial)?;
        let columns = COLUMNS.join(",") + "\n";
        let events = create_file(&partial.join(EVENTS), columns.as_bytes())?;
        // Some cluster file systems have no locks, and must work all the same.
        let _ = events.lock();
        let events = ProcessLock::new(events);
        let mut arrays = Vec::new();
        for channel in manifest.known_channels() {
            let start = header(&manifest.shared, channel, 0);
            arrays.push((channel, create_file(&partial.join(file_name(channel)), &start)?));
        }
        manifest.write(&partial)?;
        if earlier.is_empty() {
            replace::replace(&destination)?;
        }
        Ok(Self {
            folder: if earlier.is_empty() { destination.clone() } else { partial },
            destination,
            is_new_folder,
            manifest,
            has_agents: AtomicBool::new(false),
            arrays,
            events,
            events_bytes: columns.len() as u64,
            steps_seen: crowd.steps(),
            has_torn_step: false,
            lock,
        })
    }

    /// Checks that the disk that holds `folder` has room for `steps` more of the crowd's steps.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if it has not, and [`Error::Io`] if its free space cannot be found out.
    pub fn check_room(folder: impl AsRef<Path>, crowd: &Crowd, steps: u64) -> Result<()> {
        let folder = folder.as_ref();
        let frame: usize =
            crowd.slot_layout().channels.iter().flatten().map(|range| range.len()).sum();
        let needed = frame as f64 * steps.div_ceil(crowd.schema().every_nth_step.into()) as f64;
        let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
        let free = fs4::available_space(existing).at(existing)? as f64
            + folder::partial_bytes(folder) as f64;
        if needed <= free {
            return Ok(());
        }
        let needed = memory::size(needed);
        let free = memory::size(free);
        let mut problem =
            format!("the recording would take {needed}, and the disk has {free} free");
        if folder.join(MANIFEST).exists() {
            problem += " beside the earlier recording";
        }
        Err(Error::file(folder, problem + "; [output] can narrow it"))
    }

    /// Adds the crowd's latest step. Call it after every step: after [`Crowd::step`], or from
    /// [`Crowd::advance_with`].
    ///
    /// # Errors
    ///
    /// If a step was skipped, or if a write fails. After a failed write, the call can be repeated
    /// for the same step.
    pub fn record(&mut self, crowd: &Crowd) -> Result<()> {
        let step = self.steps_seen;
        let schema = &self.manifest.shared.schema;
        self.events_file()?;
        require!(crowd.schema() == schema, "this is not the crowd that is being recorded");
        require!(
            crowd.steps() == step + 1,
            "the recording needs step {step} next, and the crowd has run {} steps",
            crowd.steps()
        );
        let frame = crowd.frame().filter(|frame| frame.step() == step);
        require!(
            frame.is_some() || !step.is_multiple_of(schema.every_nth_step.into()),
            "the crowd no longer has the frame of step {step}; record each step as it ends"
        );
        self.has_torn_step = true;
        if let Some(frame) = &frame {
            self.append_frame(frame)?;
        }
        self.events_bytes += self.append_events(crowd, step)?;
        self.manifest.shared.steps += u64::from(frame.is_some());
        self.manifest.events_dropped += crowd.events_dropped_in_last_step();
        self.steps_seen += 1;
        self.has_torn_step = false;
        Ok(())
    }

    /// Adds `agents.csv`, which gives the name that stands behind each id.
    ///
    /// # Errors
    ///
    /// If the folder has an `agents.csv` that is not part of a recording, or if a write fails.
    pub fn name_agents<'a>(&self, agents: impl Iterator<Item = (&'a str, u64)>) -> Result<()> {
        self.check_files()?;
        let owned = folder::owned_names(&self.destination)?;
        folder::check_names(&self.destination, &[AGENTS.to_owned()], &owned)?;
        // The manifest claims the name first, so that a kill never leaves an unclaimed file.
        let shared = Manifest { steps: 0, ..self.manifest.shared.clone() };
        RecordingManifest { shared, agents: Some(true), ..self.manifest.clone() }
            .write(&self.folder)?;
        self.has_agents.store(true, Ordering::Relaxed);
        files::write_whole(&self.folder.join(AGENTS), |file| {
            let mut table = csv::Writer::from_writer(file);
            table.write_record(AGENT_COLUMNS)?;
            for (name, id) in agents {
                table.serialize((id, files::as_text(name)))?;
            }
            table.flush()
        })
    }

    /// Marks the recording complete, and puts it in the place of any earlier one.
    ///
    /// # Errors
    ///
    /// If the last step was not written whole, or if a write fails. The folder then holds the
    /// earlier recording or the new one, and never parts of both.
    pub fn finish(mut self) -> Result<()> {
        require!(!self.has_torn_step, "step {} was not written whole", self.steps_seen);
        self.manifest.shared.complete = true;
        self.write_final_manifest()?;
        if self.folder == self.destination { Ok(()) } else { replace::replace(&self.destination) }
    }

    /// Marks the recording as cut short, and leaves it and any earlier one where they are.
    #[cfg(feature = "cli")]
    pub(crate) fn interrupt(mut self) -> Result<()> {
        self.manifest.interrupted = true;
        self.write_final_manifest()
    }

    /// Removes what has been written. Any earlier recording stays as it was.
    ///
    /// # Errors
    ///
    /// If the files are no longer this recorder's, or cannot be removed.
    pub fn discard(self) -> Result<()> {
        self.check_files()?;
        let Self { folder, destination, is_new_folder, lock, .. } = { self };
        if folder == destination {
            folder::remove_files(&folder, folder::owned_names(&folder)?)?;
        }
        folder::clear_partial(&destination)?;
        drop(lock);
        if is_new_folder {
            folder::remove_if_empty(&destination);
        }
        Ok(())
    }

    /// Where the frames lie until the recording is finished.
    #[cfg(feature = "cli")]
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Every path that recording into `folder` may replace or remove.
    #[cfg(feature = "cli")]
    pub(crate) fn paths(folder: &Path) -> impl Iterator<Item = PathBuf> {
        super::all_file_names()
            .flat_map(|name| [folder.join(&name), folder.join(PARTIAL).join(name)])
    }

    /// All data goes first and all headers after, so that no header promises what is missing.
    fn append_frame(&self, frame: &Frame) -> Result<()> {
        let shared = &self.manifest.shared;
        let path = |channel: Channel| self.folder.join(file_name(channel));
        for (channel, file) in &self.arrays {
            let bytes = frame.bytes(*channel);
            let end = npy::HEADER_BYTES as u64 + shared.steps * bytes.len() as u64;
            write_at(file, end, bytes).at(&path(*channel))?;
        }
        for (channel, file) in &self.arrays {
            write_at(file, 0, &header(shared, *channel, shared.steps + 1)).at(&path(*channel))?;
        }
        Ok(())
    }

    /// Returns how many bytes it added.
    fn append_events(&self, crowd: &Crowd, step: u64) -> Result<u64> {
        let path = &self.folder.join(EVENTS);
        let events = crowd.events();
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        for event in &events[events.partition_point(|event| event.step < step)..] {
            table.serialize(Row::new(event, crowd.schema())).at(path)?;
        }
        let rows = table.into_inner().map_err(|error| error.into_error()).at(path)?;
        // One write, so that a kill is unlikely to leave half a row.
        write_at(self.events_file()?, self.events_bytes, &rows).at(path)?;
        Ok(rows.len() as u64)
    }

    fn write_final_manifest(&mut self) -> Result<()> {
        self.check_files()?;
        for (path, file) in self.open_files()? {
            file.sync_all().at(&path)?;
        }
        self.manifest.agents = Some(*self.has_agents.get_mut());
        self.manifest.write(&self.folder)
    }

    /// Fails if the files in the folder are no longer the ones that this recorder writes. Where
    /// there are no locks, that is the only sign of a second recorder.
    fn check_files(&self) -> Result<()> {
        for (path, file) in self.open_files()? {
            if !files::is_at(file, &path).at(&path)? {
                return Err(Error::file(&path, "it was removed or replaced during the recording"));
            }
        }
        Ok(())
    }

    fn open_files(&self) -> Result<Vec<(PathBuf, &File)>> {
        let mut open = vec![(self.folder.join(EVENTS), self.events_file()?)];
        for (channel, file) in &self.arrays {
            open.push((self.folder.join(file_name(*channel)), file));
        }
        Ok(open)
    }

    fn events_file(&self) -> Result<&File> {
        let inherited =
            || Error::file(&self.folder, "only the parent of this fork can record here");
        self.events.file().ok_or_else(inherited)
    }
}

/// Makes `folder` this process's to record in, and tidies what a failed recorder left.
fn claim(folder: &Path) -> Result<LockFile> {
    let busy = || Error::file(folder, "another process is recording here");
    fs::create_dir_all(folder).at(folder)?;
    let lock = LockFile::acquire(&folder.join(LOCK))?.ok_or_else(busy)?;
    folder::check_partial(folder)?;
    // Older recorders lock only their events.
    for events in [folder.join(EVENTS), folder.join(PARTIAL).join(EVENTS)] {
        if files::has_writer(&events) {
            return Err(busy());
        }
    }
    replace::recover(folder)?;
    files::remove_abandoned_drafts(folder);
    Ok(lock)
}

fn create_file(path: &Path, start: &[u8]) -> Result<File> {
    let mut file = File::create_new(path).at(path)?;
    file.write_all(start).at(path)?;
    Ok(file)
}

fn write_at(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    if !bytes.is_empty() {
        file.seek(SeekFrom::Start(offset))?;
    }
    file.write_all(bytes)
}

fn header(manifest: &Manifest, channel: Channel, frames: u64) -> Vec<u8> {
    let shape = [vec![frames as usize], manifest.schema.shape(channel)].concat();
    npy::header(dtype(channel).0, &shape)
}
