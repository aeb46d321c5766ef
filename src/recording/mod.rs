//! A folder of plain `.npy` files, with a row of each per step.
//!
//! `docs/formats.md` specifies it.

mod events;
mod reader;
mod writer;

use serde::{Deserialize, Serialize};

pub use reader::Recording;
pub use writer::Recorder;

use crate::manifest::Manifest;
use crate::settings::Channel;

const MANIFEST: &str = "manifest.json";
const EVENTS: &str = "events.csv";
const AGENTS: &str = "agents.csv";

#[derive(Clone, Debug, Serialize, Deserialize)]
struct RecordingManifest {
    #[serde(flatten)]
    shared: Manifest,
    /// Names rather than [`Channel`]s, because a reader ignores those that it does not know.
    channels: Vec<String>,
    events_dropped: u64,
}

fn file_name(channel: Channel) -> String {
    format!("{}.npy", channel.name())
}
