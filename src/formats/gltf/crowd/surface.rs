//! A character's skin as plain arrays, for a page to draw: a model's meshes, or the simple body.

use glam::{DAffine3, DVec3};

use super::meshes::Reader;
use super::{Build, body, fit};
use crate::error::require;
use crate::formats::Origin;
use crate::formats::gltf::document::fault;
use crate::{Asset, Result, math};

/// OpenGL's mode for a texture that repeats.
pub(super) const REPEAT: u64 = 10_497;

/// A vertex is at the weighted sum of `pose[bind.joint] × bind.matrix × position`, in model space.
#[derive(Default)]
pub(crate) struct Surface {
    pub binds: Vec<Bind>,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// Each takes the next so many indices.
    pub parts: Vec<Part>,
    /// The bytes of each image's file.
    pub images: Vec<Vec<u8>>,
    /// What could not be shown, in words.
    pub notes: Vec<String>,
}

pub(crate) struct Bind {
    /// The joint that it moves with. With none, it moves with the root.
    pub joint: Option<usize>,
    pub matrix: DAffine3,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: [f32; 3],
    /// In 127ths. It is zero for a flat face.
    pub normal: [i8; 4],
    pub texture_place: [f32; 2],
    /// Linear, with alpha.
    pub colour: [u8; 4],
    pub binds: [u16; 4],
    /// Only their ratios count.
    pub weights: [u16; 4],
}

/// The triangles of one material.
#[derive(serde::Serialize)]
pub(crate) struct Part {
    pub indices: usize,
    /// Linear, with alpha.
    pub colour: [f64; 4],
    /// The alpha under which nothing is drawn.
    pub cutoff: f64,
    pub image: Option<usize>,
    /// OpenGL's wrap modes, across and down.
    pub wrap: [u64; 2],
}

impl Vertex {
    pub(super) fn new(position: [f32; 3], normal: DVec3, bind: u16) -> Self {
        let [x, y, z] = (normal.normalize_or_zero() * 127.0).round().to_array().map(|it| it as i8);
        Self {
            position,
            normal: [x, y, z, 0],
            texture_place: [0.0; 2],
            colour: [u8::MAX; 4],
            binds: [bind; 4],
            weights: [1, 0, 0, 0],
        }
    }
}

impl Surface {
    /// The body that `export` gives bones with no model. `anchors` name the first joints of chains.
    pub fn simple(build: Build, anchors: &[&str]) -> Result<Self> {
        let skeleton = body::skeleton(build)?;
        let bind = |(joint, columns): (usize, [[f32; 3]; 4])| Bind {
            joint: Some(joint),
            matrix: DAffine3::from_cols_array_2d(&columns.map(|column| column.map(f64::from))),
        };
        let binds = skeleton.inverse_binds().into_iter().enumerate().map(bind).collect();
        let mut surface = Self { binds, ..Self::default() };
        let parts = body::capsules(&skeleton, anchors, build.pose);
        for (capsules, (_, colour)) in parts.iter().zip(body::MATERIALS) {
            let first = surface.vertices.len() as u32;
            surface.indices.extend(capsules.indices.iter().map(|index| first + index));
            let vertices = capsules.positions.iter().zip(&capsules.normals).zip(&capsules.joints);
            surface.vertices.extend(vertices.map(|((&position, &normal), joints)| {
                Vertex::new(position, math::widen_vector(normal), joints[0])
            }));
            let indices = capsules.indices.len();
            surface.parts.push(Part {
                indices,
                colour,
                cutoff: 0.0,
                image: None,
                wrap: [REPEAT; 2],
            });
        }
        Ok(surface)
    }

    /// The meshes of the asset whose own skeleton is posed. `None` unless it is glTF and has some.
    pub fn of_asset(asset: &Asset) -> Result<Option<Self>> {
        let Origin::Gltf(source) = &asset.origin else { return Ok(None) };
        let partners = Vec::from_iter((0..asset.skeleton.len()).map(Some));
        let surface = Reader::new(source, asset.space(), &partners)?.read()?;
        Ok((!surface.indices.is_empty()).then_some(surface))
    }

    /// The meshes of a model, on the joints of `build` that have the same names.
    pub fn of_model(model: &Asset, build: Build) -> Result<Self> {
        let Origin::Gltf(source) = &model.origin else {
            return Err(fault(
                "the model must be glTF, GLB or VRM; convert it, and record on that",
            ));
        };
        let mut notes = Vec::new();
        let partners = fit::partners(&model.skeleton, build, &mut notes)?;
        let mut surface = Reader::new(source, model.space(), &partners)?.read()?;
        require!(
            !surface.indices.is_empty(),
            "the model has no mesh; without a model, the bones get a simple body"
        );
        surface.notes.extend(notes);
        Ok(surface)
    }
}
