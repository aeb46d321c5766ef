//! Threads, errors and JSON, as every call needs them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use afterswing::Error;
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyLookupError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

pyo3::create_exception!(
    afterswing,
    StaleIdError,
    PyLookupError,
    "The character is not in this crowd."
);

pub(crate) type Array<'py, T> = Bound<'py, PyArray1<T>>;

pub(crate) type In<'py, T> = PyReadonlyArray1<'py, T>;

/// A pool, with the process that started it.
type Owned = (u32, Arc<ThreadPool>);

/// The thread count that was asked for, and the pool.
static POOL: Mutex<(usize, Option<Owned>)> = Mutex::new((0, None));

#[pyfunction]
pub(crate) fn set_threads(threads: usize) {
    let mut state = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    forget_if_inherited(&mut state.1);
    *state = (threads, None);
}

/// A fork, such as a data loader's worker, has its parent's pool but none of its threads.
fn forget_if_inherited(pool: &mut Option<Owned>) {
    std::mem::forget(pool.take_if(|(process, _)| *process != std::process::id()));
}

/// It takes `py` because holding the GIL keeps a fork from copying the lock while it is held.
pub(crate) fn pool(_py: Python) -> PyResult<Arc<ThreadPool>> {
    let mut state = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    forget_if_inherited(&mut state.1);
    if let Some((_, pool)) = &state.1 {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(state.0)
        .build()
        .map_err(|it| PyOSError::new_err(it.to_string()))?;
    Ok(state.1.insert((std::process::id(), Arc::new(pool))).1.clone())
}

/// Runs `task` in the pool, without the GIL.
pub(crate) fn work<T: Send>(
    py: Python,
    task: impl FnOnce() -> afterswing::Result<T> + Send,
) -> PyResult<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(task)).map_err(raise)
}

pub(crate) fn raise(error: Error) -> PyErr {
    match &error {
        Error::StaleId(_) => StaleIdError::new_err(error.to_string()),
        // This picks the subclass, such as FileNotFoundError.
        Error::Io { cause, .. } => std::io::Error::new(cause.kind(), error.to_string()).into(),
        _ => invalid(error),
    }
}

pub(crate) fn invalid(problem: impl ToString) -> PyErr {
    PyValueError::new_err(problem.to_string())
}

pub(crate) fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text).map_err(invalid)
}

pub(crate) fn to_json(value: &(impl Serialize + ?Sized)) -> PyResult<String> {
    serde_json::to_string(value).map_err(invalid)
}

/// A copy, as a flat array of `T`.
pub(crate) fn flat<'py, T: Element + bytemuck::Pod>(
    py: Python<'py>,
    values: &[impl bytemuck::Pod],
) -> Array<'py, T> {
    PyArray1::from_slice(py, bytemuck::cast_slice(values))
}

/// A flat array as whole values.
pub(crate) fn cast<'a, T: bytemuck::Pod>(
    array: &'a In<impl Element + bytemuck::Pod>,
) -> PyResult<&'a [T]> {
    bytemuck::try_cast_slice(array.as_slice()?).map_err(|_| invalid("an array has the wrong shape"))
}

/// The entry of one of the engine's tables that has this number.
pub(crate) fn numbered<T: Copy>(table: &[T], number: usize, what: &str) -> PyResult<T> {
    table.get(number).copied().ok_or_else(|| invalid(format!("there is no {what} {number}")))
}

/// A unit or an axis, if the argument `name` gives one.
pub(crate) fn parse<T: std::str::FromStr<Err = Error>>(
    name: &str,
    text: Option<&str>,
) -> PyResult<Option<T>> {
    text.map(str::parse).transpose().map_err(|error| invalid(format!("{name}: {error}")))
}

/// Locks without waiting, which would hold the GIL that the other thread needs to finish.
pub(crate) fn claim<'a, T>(shared: &'a Mutex<T>, what: &str) -> PyResult<MutexGuard<'a, T>> {
    shared.try_lock().or_else(|error| match error {
        TryLockError::WouldBlock => {
            Err(PyRuntimeError::new_err(format!("another thread is using this {what}")))
        }
        TryLockError::Poisoned(poisoned) => Ok(poisoned.into_inner()),
    })
}
