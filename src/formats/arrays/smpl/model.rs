//! A user's own body model, reduced to what places its joints.

use std::path::Path;

use glam::DVec3;
use xxhash_rust::xxh3::xxh3_64;

use super::Family;
use crate::error::require;
use crate::formats::arrays::{Arrays, is_arrays};
use crate::{Error, Result, files};

/// SMPL-X's directions after these are expressions, and no part of the shape.
const MAX_BETAS: usize = 300;

const FROM_PICKLE: &str = "a body model is read from .npz, and a pickle is never run; if you trust \
    it, convert it with: python -c \"import sys, numpy as np; f = sys.argv[1]; m = np.load(f, \
    allow_pickle=True, encoding='latin1'); np.savez(f + '.npz', **{k: m[k].toarray() if \
    hasattr(m[k], 'toarray') else np.array(m[k]) for k in ('v_template', 'shapedirs', \
    'J_regressor')})\" FILE";

#[derive(Debug)]
pub(in crate::formats::arrays) struct BodyModel {
    /// The name of the model's file.
    pub name: String,
    pub family: Family,
    /// Each joint's rest position in the mean shape, in metres.
    template: Vec<DVec3>,
    /// For each beta, how far one of it moves each joint.
    directions: Vec<Vec<DVec3>>,
}

impl BodyModel {
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self::read(name, &files::read_input(path)?).map_err(|error| error.in_file(path))
    }

    fn read(name: String, bytes: &[u8]) -> Result<Self> {
        require!(is_arrays(bytes), "{FROM_PICKLE}");
        let arrays = Arrays::open(bytes)?;
        let find = |name: &str| {
            let problem = format!("it is no SMPL body model: it has no array of numbers {name:?}");
            arrays.find(&[name]).ok_or(Error::Argument(problem))
        };
        let headers = [find("J_regressor")?, find("v_template")?, find("shapedirs")?];
        let shapes = headers.map(|header| &header.shape[..]);
        let (family, vertices, stored_betas) = match shapes {
            [&[joints, vertices], &[points, 3], &[moved, 3, betas]]
                if vertices > 0 && [points, moved] == [vertices; 2] =>
            {
                (Family::with_joints(joints), vertices, betas)
            }
            _ => (None, 0, 0),
        };
        let Some(family) = family else {
            return Err(Error::Argument(format!(
                "expected J_regressor [24, 52 or 55 joints, vertices], v_template [vertices, 3] \
                 and shapedirs [vertices, 3, betas], found {shapes:?}"
            )));
        };
        let regressor = arrays.numbers(headers[0])?;
        let mesh = arrays.numbers(headers[1])?;
        let shape_directions = arrays.numbers(headers[2])?;

        let mut template = vec![DVec3::ZERO; family.joints()];
        let mut directions = vec![template.clone(); stored_betas.min(MAX_BETAS)];
        for (at, &weight) in regressor.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let joint = at / vertices;
            let vertex = at % vertices;
            template[joint] += weight * DVec3::from_slice(&mesh[3 * vertex..]);
            for (beta, moves) in directions.iter_mut().enumerate() {
                let along =
                    |axis: usize| shape_directions[(3 * vertex + axis) * stored_betas + beta];
                moves[joint] += weight * DVec3::from([0, 1, 2].map(along));
            }
        }
        let is_finite = directions.iter().flatten().chain(&template).all(|it| it.is_finite());
        require!(is_finite, "the body model has numbers that are not finite");
        Ok(Self { name, family, template, directions })
    }

    /// How many betas the model has directions for.
    pub fn betas(&self) -> usize {
        self.directions.len()
    }

    /// Each joint's rest position in the shape `betas`.
    pub fn joints(&self, betas: &[f64]) -> Vec<DVec3> {
        let mut joints = self.template.clone();
        for (beta, moves) in betas.iter().zip(&self.directions) {
            for (joint, step) in joints.iter_mut().zip(moves) {
                *joint += *beta * *step;
            }
        }
        joints
    }

    pub fn hash(&self) -> u64 {
        let numbers = [&self.template[..], &self.directions.concat()].concat();
        xxh3_64(bytemuck::cast_slice(&numbers))
    }
}
