//! Checks recordings and feeds, which the Python half then maps for itself.

use std::path::PathBuf;

use afterswing::{FeedReader, FeedView, Recording, WriterState};
use pyo3::prelude::*;

use crate::runtime::{Array, flat, raise, to_json, work};

/// Its schema, its first step and count of frames, whether it is complete, and any events wanted.
type Described<'py> = (String, (u64, usize), bool, Array<'py, u8>);

#[pyfunction]
pub(crate) fn read_recording(
    py: Python<'_>,
    folder: PathBuf,
    with_events: bool,
) -> PyResult<Described<'_>> {
    let (recording, events) = work(py, || {
        let recording = Recording::open(folder)?;
        let events = if with_events { recording.events()? } else { Vec::new() };
        Ok((recording, events))
    })?;
    Ok((
        to_json(recording.schema())?,
        (recording.frame(0).map_or(0, |frame| frame.step()), recording.frames().len()),
        recording.is_complete(),
        flat(py, &events),
    ))
}

#[pyclass]
pub(crate) struct Feed(FeedReader);

#[pymethods]
impl Feed {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        FeedReader::open(path).map(Self).map_err(raise)
    }

    /// The number and the step of the newest or the oldest frame that has not been taken.
    fn take(&mut self, newest: bool) -> Option<(u64, u64)> {
        let look = |view: &FeedView| (view.number(), view.step());
        if newest { self.0.view_latest(look) } else { self.0.view_next(look) }
    }

    fn is_whole(&self, frame: u64) -> bool {
        self.0.is_whole(frame)
    }

    fn published(&self) -> u64 {
        self.0.published()
    }

    fn missed(&self) -> u64 {
        self.0.missed()
    }

    fn writer(&self) -> PyResult<&'static str> {
        self.0.writer().map(WriterState::name).map_err(raise)
    }
}
