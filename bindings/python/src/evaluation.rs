//! Evaluation in pieces that travel as JSON, so that any process can do a batch.

use std::path::PathBuf;
use std::sync::Mutex;

use afterswing::eval::{self, CleanOptions, DatasetFile, EvalOptions, FileResult};
use numpy::{PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::asset::{ImportArguments, as_toml};
use crate::runtime::{from_json, invalid, parse, pool, raise, to_json, work};

#[derive(Deserialize)]
struct Options {
    /// TOML.
    config: String,
    reading: ImportArguments,
    arrays: bool,
}

#[pyclass(frozen)]
pub(crate) struct Evaluator(eval::Evaluator);

#[pymethods]
impl Evaluator {
    #[new]
    fn new(options: &str) -> PyResult<Self> {
        let given = from_json::<Options>(options)?;
        let mut options = EvalOptions::default();
        options.config = given.config;
        options.import = given.reading.options()?;
        options.array_import = given.reading.array_options();
        options.arrays = given.arrays;
        eval::Evaluator::new(&options).map(Self).map_err(raise)
    }

    /// The TOML text of stated settings as JSON, or of a file.
    #[staticmethod]
    fn config_text(stated: &str, path: Option<PathBuf>) -> PyResult<String> {
        path.map_or_else(|| as_toml(stated), |path| EvalOptions::read_config(path).map_err(raise))
    }

    /// How many threads evaluate a batch in this process.
    #[staticmethod]
    fn threads(py: Python) -> PyResult<usize> {
        Ok(pool(py)?.current_num_threads())
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn evaluate_files(&self, py: Python, batch: &str) -> PyResult<String> {
        let files: Vec<DatasetFile> = from_json(batch)?;
        work(py, || Ok(to_json(&self.0.evaluate_files(&files))))?
    }

    /// Each clip's row and events. The first axis of `positions` is the clips.
    fn evaluate_positions(
        &self,
        py: Python,
        positions: PyReadonlyArrayDyn<f64>,
    ) -> PyResult<String> {
        // Another thread could change the array once the GIL is released.
        let values = positions.as_slice()?.to_vec();
        let shape = positions.shape().to_vec();
        let results = work(py, || self.0.evaluate_positions(&values, &shape))?;
        to_json(&Vec::from_iter(results.iter().map(|clip| (&clip.row, &clip.events))))
    }
}

#[pyclass(frozen)]
pub(crate) struct Dataset(eval::Dataset);

#[pymethods]
impl Dataset {
    #[new]
    fn new(py: Python, paths: Vec<PathBuf>) -> PyResult<Self> {
        work(py, || eval::Dataset::find(&paths)).map(Self)
    }

    /// Where each batch ends, for a process with so many threads.
    fn batch_ends(&self, threads: usize) -> Vec<usize> {
        self.0
            .batches(threads)
            .scan(0, |end, batch| {
                *end += batch.len();
                Some(*end)
            })
            .collect()
    }
}

#[pyclass(frozen)]
pub(crate) struct Results(Mutex<Option<eval::Results>>);

impl Results {
    fn with<T: Send>(
        &self,
        py: Python,
        task: impl FnOnce(&mut Option<eval::Results>) -> Option<afterswing::Result<T>> + Send,
    ) -> PyResult<T> {
        work(py, || self.0.lock().ok().and_then(|mut it| task(&mut it)).transpose())?
            .ok_or_else(|| invalid("the results are closed"))
    }
}

#[pymethods]
impl Results {
    #[new]
    fn new(py: Python, folder: PathBuf, evaluator: &Evaluator) -> PyResult<Self> {
        work(py, || eval::Results::create(folder, &evaluator.0))
            .map(|results| Self(Some(results).into()))
    }

    /// A run of the dataset's files, less those that are finished if `resuming` is given.
    fn batch(
        &self,
        py: Python,
        dataset: &Dataset,
        span: (usize, usize),
        resuming: Option<&Evaluator>,
    ) -> PyResult<String> {
        let files = dataset.0.files().get(span.0..span.1).unwrap_or_default();
        match resuming {
            Some(evaluator) => to_json(
                &self.with(py, |it| Some(Ok(it.as_ref()?.unfinished(files, &evaluator.0))))?,
            ),
            None => to_json(files),
        }
    }

    fn add(&self, py: Python, results: &str) -> PyResult<()> {
        let results: Vec<FileResult> = py.detach(|| from_json(results))?;
        self.with(py, |it| Some(it.as_mut()?.add(&results)))
    }

    /// Writes the tables, and returns the doubts about them in words.
    fn finish(&self, py: Python, dataset: &Dataset) -> PyResult<Vec<String>> {
        let summary = self.with(py, |it| Some(it.take()?.finish(&dataset.0)))?;
        Ok(summary.doubts.into_iter().map(|doubt| doubt.message).collect())
    }

    /// Lets go of the folder.
    fn close(&self) {
        if let Ok(mut results) = self.0.lock() {
            *results = None;
        }
    }
}

/// What was written and left out, as JSON.
#[pyfunction]
pub(crate) fn clean(
    py: Python,
    evaluation: PathBuf,
    out: PathBuf,
    rate: Option<f64>,
    unit: Option<&str>,
    up: Option<&str>,
    source: Option<PathBuf>,
) -> PyResult<String> {
    let mut options = CleanOptions::default();
    options.rate = rate;
    options.unit = parse("unit", unit)?;
    options.up = parse("up", up)?;
    options.source = source;
    to_json(&work(py, || eval::clean(evaluation, out, &options, |_, _| ()))?)
}

#[pyfunction]
pub(crate) fn compare(py: Python, folders: Vec<PathBuf>) -> PyResult<String> {
    work(py, || eval::compare_as_json(&folders))
}
