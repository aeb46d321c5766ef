//! One file of a dataset.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::AtPath;
use crate::{Error, Result, files, formats};

/// One file of a [`Dataset`](crate::eval::Dataset). It can be serialised, for another process to evaluate.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Parts", into = "Parts")]
pub struct DatasetFile {
    location: Location,
    bytes: u64,
    /// Whether it was named, rather than found in a folder.
    given: bool,
}

/// A file's name and path. A dataset has them for every file, so the usual kind is small.
#[derive(Clone, Debug)]
enum Location {
    /// The name is the end of the path.
    Joined {
        path: Box<str>,
        name_len: u32,
    },
    Apart(Box<(String, PathBuf)>),
}

/// A file as it is made and serialised.
#[derive(Serialize, Deserialize)]
pub(super) struct Parts {
    pub name: String,
    pub path: OsString,
    pub bytes: u64,
    pub given: bool,
}

impl From<Parts> for DatasetFile {
    fn from(Parts { name, path, bytes, given }: Parts) -> Self {
        let location = match (path.to_str(), u32::try_from(name.len())) {
            (Some(path), Ok(name_len)) if path.ends_with(&name) => {
                Location::Joined { path: path.into(), name_len }
            }
            _ => Location::Apart(Box::new((name, path.into()))),
        };
        Self { location, bytes, given }
    }
}

impl From<DatasetFile> for Parts {
    fn from(file: DatasetFile) -> Self {
        let DatasetFile { bytes, given, .. } = file;
        Self { name: file.name().to_owned(), path: file.path().into(), bytes, given }
    }
}

impl DatasetFile {
    /// The file's path relative to the folder that was given, with `/`, or its name if it was given
    /// itself. Names that would clash have their folders' in front, and a byte that is not UTF-8 is
    /// `\xNN`.
    pub fn name(&self) -> &str {
        match &self.location {
            Location::Joined { path, name_len } => &path[path.len() - *name_len as usize..],
            Location::Apart(both) => &both.0,
        }
    }

    /// The path that opens the file.
    pub fn path(&self) -> &Path {
        match &self.location {
            Location::Joined { path, .. } => Path::new(&**path),
            Location::Apart(both) => &both.1,
        }
    }

    /// The same file under another name, and by a path that may be spelt otherwise.
    pub(super) fn renamed(&self, name: String, path: &Path) -> Self {
        Parts { name, path: path.into(), bytes: self.bytes, given: self.given }.into()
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
        path.strip_suffix(self.name()).unwrap_or_default().to_owned()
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
