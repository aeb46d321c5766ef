//! Stepping a crowd, with what each step must tell: its recorder, its callbacks and Ctrl-C.

use std::path::Path;
use std::time::{Duration, Instant};

use afterswing::{Advance, Crowd, Recorder};
use pyo3::prelude::*;

use crate::callbacks::Raised;
use crate::runtime::{Array, flat, invalid, raise, work};

/// How long steps run before Ctrl-C is looked for.
const BETWEEN_SIGNALS: Duration = Duration::from_millis(50);

/// Their records, and how many more were dropped.
pub(crate) type Events<'py> = (Array<'py, u8>, u64);

pub(crate) struct Session {
    pub crowd: Crowd,
    pub raised: Raised,
    recorder: Option<Recorder>,
}

fn record(recorder: &mut Option<Recorder>, crowd: &Crowd) -> afterswing::Result<()> {
    recorder.as_mut().map_or(Ok(()), |recorder| recorder.record(crowd))
}

fn not_recording() -> PyErr {
    invalid("the recorder has been closed")
}

impl Session {
    pub fn new(crowd: Crowd) -> Self {
        Self { crowd, raised: Raised::default(), recorder: None }
    }

    /// Calls `step` so many times, or until it says that it ran none. Returns the events of all the
    /// steps, and their count.
    pub fn run<'py>(
        &mut self,
        py: Python<'py>,
        steps: u64,
        mut step: impl FnMut(&mut Crowd) -> afterswing::Result<bool> + Send,
    ) -> PyResult<(Events<'py>, u64)> {
        let Self { crowd, raised, recorder } = self;
        let mut wanted = steps;
        let mut done = 0;
        let mut events = Vec::new();
        let mut dropped = 0;
        while done < wanted {
            let outcome = work(py, || {
                let start = Instant::now();
                while done < wanted && start.elapsed() < BETWEEN_SIGNALS && !raised.is_waiting() {
                    if !step(crowd)? {
                        wanted = done;
                        break;
                    }
                    record(recorder, crowd)?;
                    events.extend_from_slice(crowd.events());
                    dropped += crowd.events_dropped();
                    done += 1;
                }
                Ok(())
            });
            raised.check()?;
            outcome?;
            py.check_signals()?;
        }
        Ok(((flat(py, &events), dropped), done))
    }

    pub fn advance<'py>(
        &mut self,
        py: Python<'py>,
        seconds: f64,
        collide: Option<&Py<PyAny>>,
    ) -> PyResult<(Events<'py>, Advance)> {
        let Self { crowd, raised, recorder } = self;
        let after_step = |crowd: &Crowd| record(recorder, crowd);
        let advance = work(py, || match collide {
            Some(_) => crowd.advance_against(seconds, raised.collision(collide), after_step),
            None => crowd.advance_with(seconds, after_step),
        });
        raised.check()?;
        Ok(((flat(py, crowd.events()), crowd.events_dropped()), advance?))
    }

    pub fn check_not_recording(&self) -> PyResult<()> {
        match self.recorder {
            Some(_) => Err(invalid("the crowd is being recorded; finish that first")),
            None => Ok(()),
        }
    }

    /// Starts to record, if the disk has room for any `steps` that are foreseen.
    pub fn start_recorder(&mut self, folder: &Path, steps: Option<u64>) -> PyResult<()> {
        self.check_not_recording()?;
        if let Some(steps) = steps {
            Recorder::check_room(folder, &self.crowd, steps).map_err(raise)?;
        }
        self.recorder = Some(Recorder::create(folder, &self.crowd).map_err(raise)?);
        Ok(())
    }

    pub fn recorder(&self) -> PyResult<&Recorder> {
        self.recorder.as_ref().ok_or_else(not_recording)
    }

    pub fn take_recorder(&mut self) -> PyResult<Recorder> {
        self.recorder.take().ok_or_else(not_recording)
    }
}
