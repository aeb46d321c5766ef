//! Python functions that the engine calls in the middle of a step.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use afterswing::Move;
use pyo3::prelude::*;

use crate::runtime::{In, cast, flat, invalid};

/// The first exception that a callback raised. A step cannot stop halfway, so it waits here.
#[derive(Clone, Default)]
pub(crate) struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    pub fn is_waiting(&self) -> bool {
        self.lock().is_some()
    }

    pub fn check(&self) -> PyResult<()> {
        let error = self.lock().take();
        error.map_or(Ok(()), Err)
    }

    /// Runs a callback with the GIL, unless one has failed already.
    pub fn call(&self, callback: impl FnOnce(Python) -> PyResult<()>) {
        if self.is_waiting() {
            return;
        }
        if let Err(error) = Python::attach(callback) {
            self.lock().get_or_insert(error);
        }
    }

    /// A collision for the engine. `collide` takes ids and rows of nine numbers, and gives the ends.
    pub fn collision<'a>(
        &'a self,
        collide: Option<&'a Py<PyAny>>,
    ) -> impl FnMut(&mut [Move]) + Send + 'a {
        move |moves| {
            let Some(collide) = collide else { return };
            self.call(|py| {
                let ids = Vec::from_iter(moves.iter().map(|it| it.id));
                let rows = Vec::from_iter(moves.iter().map(|it| [it.from, it.velocity, it.to]));
                let ends =
                    collide.bind(py).call1((flat::<u64>(py, &ids), flat::<f64>(py, &rows)))?;
                let ends: In<f64> = ends.extract()?;
                for (real, &end) in moves.iter_mut().zip(cast(&ends)?) {
                    real.to = end;
                }
                Ok(())
            });
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<PyErr>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A ground whose function takes points, and gives a height and a normal for each.
pub(crate) struct CallersGround {
    pub surfaces: Py<PyAny>,
    pub raised: Raised,
}

impl afterswing::Ground for CallersGround {
    fn heights(&self, points: &[[f64; 3]], heights: &mut [f64]) {
        self.surfaces(points, heights, &mut vec![[0.0; 3]; points.len()]);
    }

    fn surfaces(&self, points: &[[f64; 3]], heights: &mut [f64], normals: &mut [[f64; 3]]) {
        self.raised.call(|py| {
            let found = self.surfaces.bind(py).call1((flat::<f64>(py, points),))?;
            let found: In<f64> = found.extract()?;
            let rows = cast::<[f64; 4]>(&found)?;
            if rows.len() != points.len() {
                return Err(invalid("a ground must give a height for each point"));
            }
            for ((&[found, x, y, z], height), normal) in rows.iter().zip(heights).zip(normals) {
                *height = found;
                *normal = [x, y, z];
            }
            Ok(())
        });
    }
}
