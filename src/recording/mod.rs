//! A folder of plain `.npy` files, with a row of each per step.
//!
//! `docs/formats.md` specifies it.

mod events;
mod folder;
#[cfg(unix)]
mod links;
mod reader;
mod replace;
mod rigging;
mod writer;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use reader::Recording;
pub(crate) use rigging::Rigging;
pub use writer::Recorder;

use crate::crowd::output::CHANNELS;
use crate::manifest::{self, Manifest};
use crate::settings::Channel;
use crate::{Error, Result, files, text};

const MANIFEST: &str = "manifest.json";
const EVENTS: &str = "events.csv";
const AGENTS: &str = "agents.csv";
const AGENT_COLUMNS: [&str; 2] = ["id", "agent"];
/// The subfolder in which a recording grows while the folder holds an earlier one. It is inside
/// the folder, because the folder may be a mount point, and nothing can be renamed into one.
const PARTIAL: &str = "afterswing-partial";

#[derive(Clone, Debug, Serialize, Deserialize)]
struct RecordingManifest {
    #[serde(flatten)]
    shared: Manifest,
    /// Names rather than [`Channel`]s, because a reader ignores those that it does not know.
    channels: Vec<String>,
    events_dropped: u64,
    /// Whether the run was stopped before its stated length.
    #[serde(default)]
    interrupted: bool,
    /// Whether `agents.csv` is part of the recording. Older manifests do not say.
    agents: Option<bool>,
    #[serde(flatten)]
    rigging: Rigging,
}

impl RecordingManifest {
    fn read(path: &Path) -> Result<Self> {
        let damaged =
            |problem: String| Error::file(path, format!("not a recording's manifest: {problem}"));
        let bytes = files::read_input(path)?;
        let json: serde_json::Value = serde_json::from_str(&text::decode_all(&bytes))
            .map_err(|error| damaged(error.to_string()))?;
        if let Some(version) = json["format_version"].as_u64() {
            manifest::check_version(version, path)?;
        }
        let manifest: Self =
            serde_json::from_value(json).map_err(|error| damaged(error.to_string()))?;
        manifest::check_sizes(&manifest.shared.schema).map_err(damaged)?;
        manifest.rigging.check(&manifest.shared.schema).map_err(damaged)?;
        Ok(manifest)
    }

    fn write(&self, folder: &Path) -> Result<()> {
        files::write_whole(&folder.join(MANIFEST), |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            writeln!(file)
        })
    }

    /// The listed channels that this build knows.
    fn known_channels(&self) -> impl Iterator<Item = Channel> {
        let is_listed = |channel: &Channel| self.channels.iter().any(|name| name == channel.name());
        CHANNELS.into_iter().filter(is_listed)
    }

    /// The names of the recording's files. The manifest's is last.
    fn file_names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.known_channels().map(file_name));
        if self.agents == Some(true) {
            names.push(AGENTS.to_owned());
        }
        names.extend([EVENTS, MANIFEST].map(str::to_owned));
        names
    }
}

fn file_name(channel: Channel) -> String {
    format!("{}.npy", channel.name())
}

/// Every name that a file of a recording can have. The manifest's is first.
fn all_file_names() -> impl Iterator<Item = String> {
    [MANIFEST, EVENTS, AGENTS].map(str::to_owned).into_iter().chain(CHANNELS.map(file_name))
}
