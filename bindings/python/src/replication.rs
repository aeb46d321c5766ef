//! The two kinds of client, with movement states as bytes.

use afterswing::{CharacterId, MovementState};
use pyo3::prelude::*;

use crate::crowd::Crowd;
use crate::runtime::raise;
use crate::session::Session;

fn open(state: &[u8]) -> PyResult<MovementState> {
    MovementState::from_bytes(state).map_err(raise)
}

/// A state's step and root.
#[pyfunction]
pub(crate) fn read_movement(state: &[u8]) -> PyResult<(u64, [f64; 7])> {
    let state = open(state)?;
    Ok((state.step(), bytemuck::cast(state.root())))
}

#[pyclass]
pub(crate) struct Proxy(afterswing::Proxy);

#[pymethods]
impl Proxy {
    #[new]
    fn new(id: u64) -> Self {
        Self(afterswing::Proxy::new(CharacterId::from_bits(id)))
    }

    fn receive(&mut self, crowd: &Crowd, state: &[u8]) -> PyResult<()> {
        self.0.receive(&crowd.lock()?.crowd, open(state)?).map_err(raise)
    }

    fn update(&mut self, crowd: &Crowd, now: u64, collide: Option<Py<PyAny>>) -> PyResult<()> {
        let Session { crowd, raised, .. } = &mut *crowd.lock()?;
        let outcome = self.0.update(crowd, now, raised.collision(collide.as_ref()));
        raised.check()?;
        outcome.map_err(raise)
    }
}

#[pyclass]
pub(crate) struct Owner(afterswing::Owner);

#[pymethods]
impl Owner {
    #[new]
    fn new(id: u64) -> Self {
        Self(afterswing::Owner::new(CharacterId::from_bits(id)))
    }

    fn begin_input(&mut self, crowd: &Crowd, now: u64) -> PyResult<()> {
        self.0.begin_input(&crowd.lock()?.crowd, now).map_err(raise)
    }

    fn end_input(&mut self, crowd: &Crowd) -> PyResult<()> {
        self.0.end_input(&crowd.lock()?.crowd).map_err(raise)
    }

    fn correct(
        &mut self,
        crowd: &Crowd,
        state: &[u8],
        now: u64,
        collide: Option<Py<PyAny>>,
    ) -> PyResult<bool> {
        let Session { crowd, raised, .. } = &mut *crowd.lock()?;
        let outcome = self.0.correct(crowd, &open(state)?, now, raised.collision(collide.as_ref()));
        raised.check()?;
        outcome.map_err(raise)
    }
}
