//! Trajectory tables, and playing them on a crowd.

use std::path::PathBuf;
use std::sync::Mutex;

use afterswing::{TrajectoryOptions, TrajectoryPlayer};
use pyo3::prelude::*;
use serde_json::json;

use crate::crowd::Crowd;
use crate::runtime::{claim, invalid, parse, raise, to_json, work};
use crate::session::Events;

/// A table is its own until a player takes it.
struct Held {
    table: Option<afterswing::Trajectories>,
    player: Option<TrajectoryPlayer>,
}

impl Held {
    fn table(&self) -> PyResult<&afterswing::Trajectories> {
        self.table
            .as_ref()
            .or(self.player.as_ref().map(TrajectoryPlayer::table))
            .ok_or_else(used_up)
    }
}

fn used_up() -> PyErr {
    invalid("a table plays only once; open it again")
}

#[pyclass(frozen)]
pub(crate) struct Trajectories(Mutex<Held>);

#[pymethods]
impl Trajectories {
    #[new]
    fn new(
        py: Python,
        path: PathBuf,
        fps: Option<f64>,
        unit: Option<&str>,
        columns: Option<&str>,
    ) -> PyResult<Self> {
        let mut options = TrajectoryOptions::default();
        options.fps = fps;
        options.unit = parse("unit", unit)?;
        let table = work(py, || match columns {
            Some(columns) => afterswing::Trajectories::open_with_columns(path, &options, columns),
            None => afterswing::Trajectories::open(path, &options),
        })?;
        Ok(Self(Held { table: Some(table), player: None }.into()))
    }

    fn describe(&self) -> PyResult<String> {
        let held = claim(&self.0, "table")?;
        let table = held.table()?;
        to_json(&json!({
            "agents": Vec::from_iter(table.agents()),
            "start_time": table.start_time(),
            "duration": table.duration(),
            "notes": table.notes(),
            "warnings": table.warnings(),
        }))
    }

    /// An agent's scale, stature and type.
    fn traits(&self, id: u64) -> PyResult<(Option<f64>, Option<f64>, Option<String>)> {
        let traits = claim(&self.0, "table")?.table()?.traits(id).clone();
        Ok((traits.scale, traits.stature, traits.kind))
    }

    fn steps(&self, rate: f64) -> PyResult<u64> {
        Ok(claim(&self.0, "table")?.table()?.steps(rate))
    }

    fn most_at_once(&self, rate: f64) -> PyResult<usize> {
        Ok(claim(&self.0, "table")?.table()?.most_at_once(rate))
    }

    /// Makes the table's player, and returns its warnings.
    fn start(&self, crowd: &Crowd, seed: u64) -> PyResult<Vec<String>> {
        let held = &mut *claim(&self.0, "table")?;
        let crowd = &crowd.lock()?.crowd;
        let player = TrajectoryPlayer::new(held.table.take().ok_or_else(used_up)?, crowd, seed);
        Ok(held.player.insert(player.map_err(raise)?).warnings().to_vec())
    }

    /// The events of up to so many steps, and how many ran.
    fn play<'py>(
        &self,
        py: Python<'py>,
        crowd: &Crowd,
        steps: u64,
    ) -> PyResult<(Events<'py>, u64)> {
        let held = &mut *claim(&self.0, "table")?;
        let player = held.player.as_mut().ok_or_else(used_up)?;
        crowd.lock()?.run(py, steps, |crowd| player.step(crowd))
    }

    fn characters(&self) -> PyResult<Vec<(u64, u64)>> {
        let held = claim(&self.0, "table")?;
        let present = held.player.iter().flat_map(TrajectoryPlayer::characters);
        Ok(present.map(|(agent, character)| (agent, character.to_bits())).collect())
    }
}
