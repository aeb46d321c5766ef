//! One file of a dataset.

use std::fs::File;
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path};

use serde::{Deserialize, Serialize};

use crate::error::AtPath;
use crate::{Error, Result, files, formats};

/// One file of a [`Dataset`](crate::eval::Dataset). It can be serialised, for another process to evaluate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DatasetFile {
    pub(super) name: String,
    pub(super) path: std::ffi::OsString,
    pub(super) bytes: u64,
    /// Whether it was named, rather than found in a folder.
    pub(super) given: bool,
}

impl DatasetFile {
    /// The file's path relative to the folder that was given, with `/`, or its name if it was given
    /// itself. Names that would clash have their folders' in front, and a byte that is not UTF-8 is
    /// `\xNN`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The path that opens the file.
    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }

    /// The file's size in bytes when it was found.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(in crate::eval) fn is_given(&self) -> bool {
        self.given
    }

    /// What comes before its name in its path.
    pub(in crate::eval) fn folder(&self) -> String {
        let path = with_slashes(self.path());
        path.strip_suffix(&self.name).unwrap_or_default().to_owned()
    }

    /// Whether its name, or else its first bytes, say that it could hold animation.
    pub(super) fn looks_like_animation(&self) -> Result<bool> {
        let path = self.path();
        if formats::looks_like_animation(path, &[]) {
            return Ok(true);
        }
        let mut start = Vec::new();
        File::open(path)
            .and_then(|file| file.take(formats::SNIFF_BYTES as u64).read_to_end(&mut start))
            .at(path)?;
        Ok(formats::looks_like_animation(path, &start))
    }

    /// `None` if it is plainly not animation.
    pub(in crate::eval) fn read(&self) -> Result<Option<Vec<u8>>> {
        if self.given || self.looks_like_animation()? {
            files::read_input(self.path()).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Why a file that is plainly not animation is skipped.
    pub(in crate::eval) fn why_skipped(&self) -> String {
        let other = || "it is not BVH, glTF, GLB, VRM, FBX, .npy or .npz".to_owned();
        formats::pickle_advice(self.path(), &[]).unwrap_or_else(other)
    }

    /// An error without the path, which its row has and which depends on where the run started.
    pub(in crate::eval) fn describe(&self, error: Error) -> String {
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

/// A path as text, with `/`. A byte that is not UTF-8 is escaped, so that names stay distinct.
pub(super) fn with_slashes(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(&chunk.valid().replace(MAIN_SEPARATOR, "/"));
        text.push_str(&chunk.invalid().escape_ascii().to_string());
    }
    text
}
