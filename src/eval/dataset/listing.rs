//! Finds the files under a path.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::file::{DatasetFile, Parts, with_slashes};
use crate::Result;
use crate::error::AtPath;
use crate::eval::store::{MARKS, is_output};

/// Adds the file `top`, or those within the folder `top`, to `files`. Returns whether it passed
/// over an evaluation's results.
pub(super) fn list(top: &Path, files: &mut Vec<DatasetFile>) -> Result<bool> {
    let about = top.metadata().at(top)?;
    if !about.is_dir() {
        let real = top.canonicalize().unwrap_or_else(|_| top.to_owned());
        if is_output(&real) && MARKS.iter().any(|mark| real.with_file_name(mark).exists()) {
            return Ok(true);
        }
        let name = with_slashes(top.file_name().unwrap_or_default().as_ref());
        files.push(Parts { name, path: top.into(), bytes: about.len(), given: true }.into());
        return Ok(false);
    }
    top.read_dir().at(top)?;
    let mut found = walk(top)?;
    let paths = found.iter().map(DatasetFile::path);
    let marks = paths.filter(|path| MARKS.iter().any(|mark| path.ends_with(mark)));
    let results: HashSet<PathBuf> = marks.filter_map(Path::parent).map(Path::to_owned).collect();
    // In the folder that was asked for, only the evaluation's own files are passed over.
    let is_result = |path: &Path| match path.ancestors().find(|&it| results.contains(it)) {
        Some(folder) if folder == top => path.parent() == Some(top) && is_output(path),
        Some(_) => true,
        None => false,
    };
    found.retain(|file| !is_result(file.path()));
    // A copy of the first list would take as much memory again.
    if files.is_empty() {
        *files = found;
    } else {
        files.append(&mut found);
    }
    Ok(!results.is_empty())
}

/// Each file within `top` that is not hidden.
fn walk(top: &Path) -> Result<Vec<DatasetFile>> {
    let is_visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let file = |path: PathBuf, bytes: u64| {
        let name = with_slashes(path.strip_prefix(top).unwrap_or(&path));
        DatasetFile::from(Parts { name, path: path.into(), bytes, given: false })
    };
    let mut found = Vec::new();
    for entry in
        WalkDir::new(top).min_depth(1).follow_links(true).into_iter().filter_entry(is_visible)
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let bytes = entry.metadata().map_or(0, |about| about.len());
                found.push(file(entry.into_path(), bytes));
            }
            Err(error) if error.loop_ancestor().is_none() => {
                let path = error.path().unwrap_or(top).to_owned();
                let cause = error.io_error().map(std::io::Error::kind);
                // After a fault of the machine, tables would lack a folder's files without a word.
                if path.is_dir() && cause != Some(ErrorKind::PermissionDenied) {
                    return Err(error).at(&path);
                }
                // Trying to read it gives the row that says what is wrong.
                found.push(file(path, 0));
            }
            _ => (),
        }
    }
    Ok(found)
}
