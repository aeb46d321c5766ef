//! Reading a dataset's files again as its evaluation did, and writing their pieces.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::plan::{PlannedFile, Source};
use crate::eval::store::Finished;
use crate::formats::{self, ArrayReader, Conversion, Cutter, Found};
use crate::settings::EvalSettings;
use crate::{ArrayOptions, Asset, Error, ImportOptions, Result, Unit, files};

const CHANGED: &str = "it has changed since it was evaluated; eval --resume judges it again";
const MISSING: &str = "there is no such file; run clean where eval ran, or give --source";

/// The settings of a manifest that say how files were read.
#[derive(Deserialize)]
struct Reading {
    unit: Option<f64>,
    up: Option<String>,
    forward: Option<String>,
    fps: Option<f64>,
    array: Option<String>,
    body_model: Option<PathBuf>,
}

pub(super) struct Sources<'a> {
    /// The folder that takes the place of each file's own.
    folder: Option<&'a Path>,
    import: ImportOptions,
    arrays: ArrayReader,
    conversion: Conversion,
}

impl<'a> Sources<'a> {
    pub fn new(
        evaluation: &Finished,
        folder: Option<&'a Path>,
        conversion: Conversion,
    ) -> Result<Self> {
        let damaged = |error| Error::Argument(format!("the evaluation's settings: {error}"));
        let reading = Reading::deserialize(evaluation.settings()).map_err(damaged)?;
        // Another version's limits may have names that this one does not know.
        let mut table =
            evaluation.settings()["config"]["eval"].as_object().cloned().unwrap_or_default();
        table.retain(|key, _| key.starts_with("positions_"));
        let settings = EvalSettings::deserialize(table).map_err(damaged)?;
        // Cutting copies numbers, for which no joints are needed.
        let body_model = reading.body_model.filter(|_| conversion.is_some());
        Ok(Self {
            folder,
            import: ImportOptions {
                unit: reading.unit.map(Unit::new).transpose()?,
                up: reading.up.map(|it| it.parse()).transpose()?,
                forward: reading.forward.map(|it| it.parse()).transpose()?,
                fps: reading.fps,
            },
            arrays: ArrayReader::new(
                &ArrayOptions { array: reading.array, body_model },
                &settings,
            )?,
            conversion,
        })
    }

    /// Writes those of a file's pieces that `out` lacks, and returns how many it had.
    pub fn write(&self, file: &PlannedFile, out: &Path) -> Result<u64> {
        let pieces =
            file.clips.iter().flat_map(|clip| clip.pieces.iter().map(move |it| (clip, it)));
        let (written, wanted): (Vec<_>, Vec<_>) =
            pieces.partition(|(_, piece)| out.join(&piece.name).is_file());
        if !wanted.is_empty() {
            let path = self.folder.unwrap_or(file.source.folder.as_ref()).join(&file.source.file);
            let (asset, bytes) = self.read(&path, &file.source)?;
            let cutter = Cutter::new(&asset, &bytes, self.conversion)?;
            for (clip, piece) in wanted {
                // Results with no checksum show a change only by the count of frames.
                if asset.clips.get(clip.index).map(|it| it.frames().len()) != clip.row.frames {
                    return Err(Error::file(&path, CHANGED));
                }
                let bytes = cutter.cut(clip.index, piece.frames.clone());
                let bytes = bytes.map_err(|error| error.in_file(&path))?;
                files::write_whole(&out.join(&piece.name), |file| file.write_all(&bytes))?;
            }
        }
        Ok(written.len() as u64)
    }

    fn read(&self, path: &Path, source: &Source) -> Result<(Asset, Vec<u8>)> {
        let bytes = files::read_input(path).map_err(|error| match error {
            Error::Io { cause, .. } if cause.kind() == ErrorKind::NotFound => {
                Error::file(path, MISSING)
            }
            other => other,
        })?;
        if source.checksum.is_some_and(|it| it != formats::content_hash(&bytes, path)) {
            return Err(Error::file(path, CHANGED));
        }
        match Asset::read(&bytes, path, &self.import, &self.arrays)? {
            Found::Animation(asset) => Ok((*asset, bytes)),
            Found::Nothing(reason) => Err(Error::file(path, reason)),
        }
    }
}
