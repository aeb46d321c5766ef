//! Files, rigs, configs and baking.

use std::path::PathBuf;

use afterswing::settings::Config;
use afterswing::{ArrayOptions, BakeOptions, ImportOptions, JointMap, Transform, scene};
use numpy::PyArray1;
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::runtime::{Array, flat, from_json, parse, raise, to_json, work};

#[derive(Deserialize)]
pub(crate) struct ImportArguments {
    unit: Option<String>,
    up: Option<String>,
    forward: Option<String>,
    fps: Option<f64>,
    array: Option<String>,
    body_model: Option<PathBuf>,
}

impl ImportArguments {
    pub fn options(&self) -> PyResult<ImportOptions> {
        let mut options = ImportOptions::default();
        options.unit = parse("unit", self.unit.as_deref())?;
        options.up = parse("up", self.up.as_deref())?;
        options.forward = parse("forward", self.forward.as_deref())?;
        options.fps = self.fps;
        Ok(options)
    }

    pub fn array_options(&self) -> ArrayOptions {
        let mut options = ArrayOptions::default();
        options.array.clone_from(&self.array);
        options.body_model.clone_from(&self.body_model);
        options
    }
}

/// TOML for settings that are given as JSON.
pub(crate) fn as_toml(settings: &str) -> PyResult<String> {
    Ok(from_json::<toml::Table>(settings)?.to_string())
}

/// Every setting as JSON, for stated ones as JSON or for a TOML file.
#[pyfunction]
pub(crate) fn resolve_config(stated: &str, path: Option<PathBuf>) -> PyResult<String> {
    let config = match path {
        Some(path) => Config::load(path),
        None => Config::from_toml(&as_toml(stated)?),
    };
    to_json(&config.map_err(raise)?)
}

#[pyclass(frozen)]
pub(crate) struct Asset(pub afterswing::Asset, Vec<JointMap>);

fn map_as_json(map: &JointMap) -> Value {
    json!({ "sources": map.sources, "is_retargeted": map.is_retargeted, "note": map.note })
}

#[pymethods]
impl Asset {
    /// Of `config`, only the retargeting counts.
    #[new]
    fn new(
        py: Python,
        paths: Vec<PathBuf>,
        skeleton: Option<PathBuf>,
        reading: &str,
        config: &str,
    ) -> PyResult<Self> {
        let reading = from_json::<ImportArguments>(reading)?;
        let options = reading.options()?;
        let arrays = reading.array_options();
        let retarget = from_json::<Config>(config)?.retarget;
        let skeleton = skeleton.as_deref();
        let (asset, maps) = work(py, || {
            afterswing::Asset::load_all_retargeted(&paths, skeleton, &options, &arrays, &retarget)
        })?;
        Ok(Self(asset, maps))
    }

    /// A copy that has the other's clips too.
    fn joined(&self, py: Python, other: &Self, config: &str) -> PyResult<Self> {
        let retarget = from_json::<Config>(config)?.retarget;
        let mut joined = Self(self.0.clone(), self.1.clone());
        let map = work(py, || joined.0.append_with(other.0.clone(), &retarget))?;
        joined.1.push(map);
        Ok(joined)
    }

    fn describe(&self) -> PyResult<String> {
        let Self(asset, maps) = self;
        let clips = asset.clips.iter().map(|it| json!({ "name": it.name(), "fps": it.fps(), "frames": it.frames().len(), "duration": it.duration() }));
        let joints = asset.skeleton.joints();
        to_json(&json!({
            "joints": Vec::from_iter(joints.iter().map(|joint| &joint.name)),
            "parents": Vec::from_iter(joints.iter().map(|joint| joint.parent.map_or(-1, |it| it as i32))),
            "clips": Vec::from_iter(clips),
            "format": asset.format(),
            "unit": asset.unit.metres(),
            "up": asset.up.to_string(),
            "default_clip": asset.clips.iter().position(|it| !it.is_placeholder()).unwrap_or(0),
            "warnings": asset.warnings,
            "joint_maps": Vec::from_iter(maps.iter().map(map_as_json)),
        }))
    }

    fn rest<'py>(&self, py: Python<'py>) -> Array<'py, f32> {
        flat(py, &Vec::from_iter(self.0.skeleton.joints().iter().map(|joint| joint.rest)))
    }

    fn local<'py>(&self, py: Python<'py>, clip: usize) -> Array<'py, f32> {
        let joints = self.0.skeleton.joints();
        let mut transforms = Vec::<Transform>::new();
        if let Some(clip) = self.0.clips.get(clip) {
            transforms.extend(clip.frames().flat_map(|frame| frame.iter().zip(joints)).map(
                |(&local, joint)| {
                    let origin = if joint.parent.is_none() { clip.origin() } else { [0.0; 3] };
                    Transform {
                        position: std::array::from_fn(|axis| {
                            (f64::from(local.position[axis]) + origin[axis]) as f32
                        }),
                        ..local
                    }
                },
            ));
        }
        flat(py, &transforms)
    }

    fn guess(&self) -> PyResult<String> {
        to_json(&Config::guess(&self.0.skeleton).map_err(raise)?)
    }

    fn rig(&self, py: Python) -> PyResult<Rig> {
        work(py, || self.0.rig()).map(Rig)
    }

    /// The frames, and any warnings.
    fn bake<'py>(
        &self,
        py: Python<'py>,
        clip: usize,
        config: &str,
        timing: (Option<f64>, bool),
        out: Option<PathBuf>,
    ) -> PyResult<(Array<'py, f32>, Vec<String>)> {
        let config = from_json::<Config>(config)?;
        let mut options = BakeOptions::default();
        (options.rate, options.looping) = timing;
        let (frames, warnings) = work(py, || {
            let clips = Vec::from_iter(self.0.clips.get(clip).cloned());
            let baked = afterswing::bake(
                &afterswing::Rig::new(self.0.skeleton.clone(), clips)?,
                0,
                &config,
                &options,
            )?;
            let mut warnings = baked.warnings().to_vec();
            if let Some(path) = out {
                warnings.extend(self.0.save_with_warnings(&baked, path)?);
            }
            Ok((
                Vec::from_iter(baked.frames().flat_map(bytemuck::cast_slice::<_, f32>).copied()),
                warnings,
            ))
        })?;
        Ok((PyArray1::from_vec(py, frames), warnings))
    }
}

#[pyclass(frozen)]
pub(crate) struct Rig(pub afterswing::Rig);

#[pymethods]
impl Rig {
    /// The standard scene's rig and config.
    #[staticmethod]
    fn standard() -> PyResult<(Self, String)> {
        Ok((Self(scene::standard_rig()), to_json(&scene::standard_config())?))
    }

    fn clips(&self) -> Vec<&str> {
        self.0.clips().iter().map(|clip| clip.name()).collect()
    }

    fn joints(&self) -> usize {
        self.0.skeleton().joints().len()
    }
}
