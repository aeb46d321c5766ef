//! Reading animation files. Every importer gives the same raw skeleton and clips.

mod bvh;
mod space;

use std::path::Path;

pub use space::{Axis, Unit, Up};

use crate::{Clip, Error, Result, Rig, Skeleton, files};

/// What a file does not say, or says wrongly. Anything left `None` is detected.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The file's unit of length.
    pub unit: Option<Unit>,
    /// The file's up axis.
    pub up: Option<Up>,
    /// Which way the rest pose faces, in the file's axes.
    pub forward: Option<Axis>,
    /// Frames per second, in place of the file's.
    pub fps: Option<f64>,
}

/// An animation file's content, in metres with Y up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Asset {
    /// The hierarchy, depth first in file order.
    pub skeleton: Skeleton,
    /// The clips.
    pub clips: Vec<Clip>,
    /// The unit that the file was read in.
    pub unit: Unit,
    /// Whether the unit was guessed, and fits a human poorly.
    pub unit_uncertain: bool,
    /// The up axis that the file was read with.
    pub up: Up,
    /// What was odd about the file.
    pub warnings: Vec<String>,
}

impl Asset {
    /// Reads a BVH file.
    pub fn load(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&files::read_input(path)?, path, options)
    }

    /// Reads a file that is already in memory. `path` names it in errors, and names its clip.
    pub fn from_bytes(
        bytes: &[u8],
        path: impl AsRef<Path>,
        options: &ImportOptions,
    ) -> Result<Self> {
        let path = path.as_ref();
        bvh::read(&files::decode_text(bytes), path, options).map_err(|error| match error {
            Error::Argument(problem) => Error::file(path, problem),
            other => other,
        })
    }

    /// Takes over the clips of another file with the same hierarchy. Each keeps its bone lengths.
    pub fn append(&mut self, other: Self) -> Result<()> {
        if let Some(difference) = self.skeleton.difference(&other.skeleton) {
            return Err(Error::Argument(format!("the hierarchy differs: {difference}")));
        }
        self.clips.extend(other.clips);
        Ok(())
    }

    /// Prepares the skeleton and clips for playback.
    pub fn into_rig(self) -> Result<Rig> {
        Rig::new(self.skeleton, self.clips)
    }
}
