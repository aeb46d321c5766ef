//! A crowd, over flat arrays whose shapes the Python half has checked.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use afterswing::scene::Director;
use afterswing::settings::{Channel, Config};
use afterswing::{CharacterId, NameList, Root, Simd, Spawn};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::asset::Rig;
use crate::callbacks::CallersGround;
use crate::getters;
use crate::ground::Ground;
use crate::runtime::{
    Array, In, cast, claim, flat, from_json, invalid, numbered, raise, to_json, work,
};
use crate::session::{Events, Session};
use crate::setters::{self, Following, Rows, SourceShape};

#[pyclass(frozen)]
pub(crate) struct Crowd(Mutex<Session>);

#[pyclass(frozen)]
pub(crate) struct TagSource(afterswing::TagSource);

#[pymethods]
impl TagSource {
    #[new]
    fn new() -> Self {
        Self(afterswing::TagSource::default())
    }

    fn add(&self, tag: &str) {
        self.0.add(tag);
    }

    fn remove(&self, tag: &str) {
        self.0.remove(tag);
    }
}

impl Crowd {
    pub fn lock(&self) -> PyResult<MutexGuard<'_, Session>> {
        claim(&self.0, "crowd")
    }
}

fn channel_named(name: &str) -> PyResult<Channel> {
    from_json(&to_json(name)?)
}

#[pymethods]
impl Crowd {
    #[new]
    fn new(py: Python, rig: &Rig, config: &str, capacity: usize) -> PyResult<Self> {
        let config = from_json(config)?;
        let crowd = work(py, || afterswing::Crowd::new(&rig.0, &config, capacity))?;
        Ok(Self(Session::new(crowd).into()))
    }

    fn schema(&self) -> PyResult<String> {
        to_json(self.lock()?.crowd.schema())
    }

    fn config(&self) -> PyResult<String> {
        to_json(self.lock()?.crowd.config())
    }

    fn warnings(&self) -> PyResult<Vec<String>> {
        Ok(self.lock()?.crowd.warnings().to_vec())
    }

    /// How many characters and steps there are, and the instruction set.
    fn state(&self) -> PyResult<(usize, u64, &'static str)> {
        let crowd = &self.lock()?.crowd;
        Ok((crowd.len(), crowd.steps(), crowd.simd().name()))
    }

    fn set_simd(&self, name: &str) -> PyResult<()> {
        let simd = Simd::available().find(|simd| simd.name() == name);
        let simd = simd.ok_or_else(|| invalid(format!("this CPU cannot run {name:?}")))?;
        self.lock()?.crowd.set_simd(simd).map_err(raise)
    }

    fn names(&self, list: usize) -> PyResult<Vec<String>> {
        let list = numbered(NameList::ALL, list, "list")?;
        Ok(self.lock()?.crowd.names(list).map(str::to_owned).collect())
    }

    fn find(&self, list: usize, name: &str) -> PyResult<usize> {
        self.lock()?.crowd.find(numbered(NameList::ALL, list, "list")?, name).map_err(raise)
    }

    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u64>> {
        Ok(PyArray1::from_iter(py, self.lock()?.crowd.ids().map(CharacterId::to_bits)))
    }

    fn rows<'py>(&self, py: Python<'py>, ids: In<u64>) -> PyResult<Array<'py, i64>> {
        let crowd = &self.lock()?.crowd;
        let rows =
            cast(&ids)?.iter().map(|&id: &CharacterId| crowd.detail(id).map(|_| id.row() as i64));
        Ok(PyArray1::from_vec(py, rows.collect::<Result<_, _>>().map_err(raise)?))
    }

    fn spawn<'py>(
        &self,
        py: Python<'py>,
        roots: In<f64>,
        scales: In<f32>,
        playing: In<f64>,
    ) -> PyResult<Array<'py, u64>> {
        let plays = cast(&playing)?.iter().copied().map(setters::play);
        let parts = cast::<Root>(&roots)?.iter().zip(scales.as_slice()?).zip(plays);
        let spawns = Vec::from_iter(
            parts.map(|((&root, &scale), play)| Spawn::at(root).scale(scale).playing(play)),
        );
        Ok(flat(py, &self.lock()?.crowd.spawn_many(&spawns).map_err(raise)?))
    }

    fn populate(&self, seed: u64) -> PyResult<()> {
        Director::plain(seed).populate(&mut self.lock()?.crowd).map_err(raise)
    }

    fn despawn(&self, ids: In<u64>) -> PyResult<()> {
        self.lock()?.crowd.despawn_many(cast(&ids)?).map_err(raise)
    }

    fn set(&self, what: &str, ids: In<u64>, handle: u32, values: Option<In<f64>>) -> PyResult<()> {
        let ids = cast(&ids)?;
        let rows = Rows {
            numbers: values.as_ref().map(|it| it.as_slice()).transpose()?,
            count: ids.len(),
        };
        setters::set(&mut self.lock()?.crowd, what, ids, handle, &rows)
    }

    fn get<'py>(
        &self,
        py: Python<'py>,
        what: &str,
        ids: In<u64>,
        handle: u32,
    ) -> PyResult<Array<'py, f64>> {
        let rows = getters::get(&mut self.lock()?.crowd, what, cast(&ids)?, handle)?;
        Ok(PyArray1::from_vec(py, rows))
    }

    fn set_local_poses(&self, ids: In<u64>, poses: In<f32>) -> PyResult<()> {
        self.lock()?.crowd.set_local_poses(cast(&ids)?, cast(&poses)?).map_err(raise)
    }

    fn set_overlay_poses(&self, ids: In<u64>, poses: In<f32>) -> PyResult<()> {
        self.lock()?.crowd.set_overlay_poses(cast(&ids)?, cast(&poses)?).map_err(raise)
    }

    fn add_sources(&self, ids: In<u64>, name: u32, shape: &str, rows: In<f64>) -> PyResult<()> {
        let shape = from_json::<SourceShape>(shape)?;
        let sources = Vec::from_iter(cast(&rows)?.iter().map(|row| shape.source(row)));
        self.lock()?.crowd.add_sources(cast(&ids)?, name, &sources).map_err(raise)
    }

    fn jump_to_section(&self, id: u64, section: &str) -> PyResult<()> {
        self.lock()?.crowd.jump_to_section(CharacterId::from_bits(id), section).map_err(raise)
    }

    fn set_next_section(&self, id: u64, section: &str) -> PyResult<()> {
        self.lock()?.crowd.set_next_section(CharacterId::from_bits(id), section).map_err(raise)
    }

    fn seek_montage(&self, id: u64, seconds: f64) -> PyResult<()> {
        self.lock()?.crowd.seek_montage(CharacterId::from_bits(id), seconds).map_err(raise)
    }

    fn configure_warp(&self, config: &str) -> PyResult<()> {
        self.lock()?.crowd.configure_warp(&from_json::<Config>(config)?.warp).map_err(raise)
    }

    fn bind_tags(&self, ids: In<u64>, source: &TagSource) -> PyResult<()> {
        self.lock()?.crowd.bind_tags_to(cast(&ids)?, &source.0).map_err(raise)
    }

    fn tags(&self, id: u64) -> PyResult<Vec<String>> {
        let crowd = &self.lock()?.crowd;
        Ok(crowd.tags(CharacterId::from_bits(id)).map_err(raise)?.map(str::to_owned).collect())
    }

    fn properties<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f32>> {
        Ok(PyArray1::from_slice(py, self.lock()?.crowd.properties()))
    }

    /// `ground` is one of the engine's, a function, or none.
    fn set_ground(&self, ground: Option<Bound<PyAny>>) -> PyResult<()> {
        let session = &mut *self.lock()?;
        let ground = ground.map(|ground| match ground.cast::<Ground>() {
            Ok(own) => own.get().0.clone(),
            Err(_) => Arc::new(CallersGround {
                surfaces: ground.clone().unbind(),
                raised: session.raised.clone(),
            }),
        });
        session.crowd.set_ground(ground);
        Ok(())
    }

    fn follow(
        &self,
        py: Python,
        agents: In<u64>,
        rows: In<f64>,
        shared: Following,
        seconds: f64,
    ) -> PyResult<()> {
        let listed = agents.as_slice()?.iter().zip(cast(&rows)?);
        let agents = Vec::from_iter(listed.map(|(&id, row)| shared.agent(id, row)));
        let crowd = &mut self.lock()?.crowd;
        work(py, || crowd.follow(&agents, seconds))
    }

    fn agents<'py>(&self, py: Python<'py>, agents: In<u64>) -> PyResult<Array<'py, u64>> {
        let crowd = &self.lock()?.crowd;
        let character = |&agent: &u64| crowd.agent(agent).map_or(0, CharacterId::to_bits);
        Ok(PyArray1::from_iter(py, agents.as_slice()?.iter().map(character)))
    }

    /// The notes, and the warnings.
    fn gait_notes(&self, py: Python) -> PyResult<(Vec<String>, Vec<String>)> {
        let crowd = &mut self.lock()?.crowd;
        work(py, move || Ok((crowd.gait_notes()?.to_vec(), crowd.gait_warnings()?.to_vec())))
    }

    /// Returns the events of all the steps.
    fn step<'py>(&self, py: Python<'py>, steps: u64) -> PyResult<Events<'py>> {
        let step = |crowd: &mut afterswing::Crowd| {
            crowd.step();
            Ok(true)
        };
        Ok(self.lock()?.run(py, steps, step)?.0)
    }

    fn advance<'py>(
        &self,
        py: Python<'py>,
        seconds: f64,
        collide: Option<Py<PyAny>>,
    ) -> PyResult<(Events<'py>, (u32, f64, f64))> {
        let (events, advance) = self.lock()?.advance(py, seconds, collide.as_ref())?;
        Ok((events, (advance.steps, advance.alpha, advance.dropped_seconds)))
    }

    /// A channel's dimensions in one frame.
    fn shape(&self, channel: &str) -> PyResult<Vec<usize>> {
        Ok(self.lock()?.crowd.schema().shape(channel_named(channel)?))
    }

    /// Copies a channel of the latest frame, or of the one before.
    fn read(
        &self,
        py: Python,
        channel: &str,
        previous: bool,
        mut out: numpy::PyReadwriteArray1<u8>,
    ) -> PyResult<()> {
        let crowd = &self.lock()?.crowd;
        let out = out.as_slice_mut()?;
        let frame = if previous { crowd.previous_frame() } else { crowd.frame() };
        let frame =
            frame.ok_or_else(|| invalid("there is no frame until enough steps have run"))?;
        let wanted = channel_named(channel)?;
        let bytes = frame.bytes(wanted);
        // Without their channel, responses have no columns, and would pass for empty.
        if bytes.len() != out.len()
            || (wanted == Channel::Response && !crowd.config().output.channels.contains(&wanted))
        {
            return Err(invalid(format!("output.channels does not have {channel:?}")));
        }
        py.detach(|| out.copy_from_slice(bytes));
        Ok(())
    }

    fn publish_to_feed(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let crowd = &mut self.lock()?.crowd;
        work(py, || crowd.publish_to_feed(path))
    }

    fn snapshot<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let crowd = &mut self.lock()?.crowd;
        Ok(PyBytes::new(py, &py.detach(move || crowd.snapshot())))
    }

    fn restore(&self, py: Python, snapshot: &[u8]) -> PyResult<()> {
        let session = &mut *self.lock()?;
        session.check_not_recording()?;
        work(py, || session.crowd.restore(snapshot))
    }

    fn export_movement<'py>(&self, py: Python<'py>, id: u64) -> PyResult<Bound<'py, PyBytes>> {
        let state =
            self.lock()?.crowd.export_movement(CharacterId::from_bits(id)).map_err(raise)?;
        Ok(PyBytes::new(py, &state.to_bytes()))
    }

    fn start_recorder(&self, folder: PathBuf, steps: Option<u64>) -> PyResult<()> {
        self.lock()?.start_recorder(&folder, steps)
    }

    fn name_agents(&self, agents: Vec<(String, u64)>) -> PyResult<()> {
        let named = agents.iter().map(|(name, id)| (name.as_str(), *id));
        self.lock()?.recorder()?.name_agents(named).map_err(raise)
    }

    /// The recorder is finished, discarded, or with `None` left as it is.
    fn stop_recorder(&self, py: Python, keep: Option<bool>) -> PyResult<()> {
        let recorder = self.lock()?.take_recorder()?;
        work(py, || match keep {
            Some(true) => recorder.finish(),
            Some(false) => recorder.discard(),
            None => Ok(()),
        })
    }
}
