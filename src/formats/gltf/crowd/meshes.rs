//! Reads a model's meshes, base colours and textures into a surface.

use std::collections::HashMap;

use glam::{DAffine2, DAffine3, DMat4, DVec2, DVec3};
use gltf::json::buffer::View;
use serde_json::Value;

use super::surface::{Bind, Part, REPEAT, Surface, Vertex};
use crate::Result;
use crate::error::require;
use crate::formats::gltf::document::{Document, fault};
use crate::formats::gltf::triangles::{Mesh, Node, Primitive, check_uncompressed};
use crate::formats::gltf::{Source, hierarchy, images};
use crate::formats::keyed::Space;
use crate::math::narrow_vector;

/// More would make a page too large to open.
const MAX_VERTICES: usize = 400_000;
const MAX_TRIANGLES: usize = 800_000;
/// The alpha under which a blended material is left out, since nothing is sorted by depth.
const BLEND_CUTOFF: f64 = 0.3;

/// Gathers a document's meshes.
pub(super) struct Reader<'a> {
    document: &'a Document,
    parents: Vec<Option<usize>>,
    /// For each node that a posed joint drives: that joint, and what takes the node's space to the joint's.
    driven: HashMap<usize, (usize, DAffine3)>,
    /// What takes the file's unit and axes to the engine's.
    change: DAffine3,
    /// The first bind of each skin, and how many it has.
    skins: HashMap<usize, [usize; 2]>,
    /// For each of the document's images that was asked for, its index in the surface.
    images: HashMap<usize, Option<usize>>,
    surface: Surface,
}

impl<'a> Reader<'a> {
    /// `partners` has, for each of the source's joints, the posed one that drives it.
    pub fn new(source: &'a Source, space: Space, partners: &[Option<usize>]) -> Result<Self> {
        require!(source.joints() == partners.len(), "the model's skeleton is not its file's");
        let [x, y, z] =
            DVec3::AXES.map(|axis| DVec3::from(space.up.convert(axis.into())) * space.metres);
        let change = DAffine3::from_cols(x, y, z, DVec3::ZERO);
        let mut driven = HashMap::new();
        for ((&node, rest), &partner) in source.nodes.iter().zip(source.rest.iter()).zip(partners) {
            // The engine's one scale has lost the differences between the node's axes.
            let whole = DAffine3::from_scale_rotation_translation(
                rest.scale,
                rest.rotation.normalize(),
                rest.translation,
            );
            let shape = rest.uniform().to_matrix().inverse() * whole;
            let shape = if shape.is_finite() { shape } else { DAffine3::IDENTITY };
            driven.extend(partner.map(|joint| (node, (joint, change * shape))));
        }
        Ok(Self {
            document: &source.document,
            parents: hierarchy::parents(&source.document)?,
            driven,
            change,
            skins: HashMap::new(),
            images: HashMap::new(),
            surface: Surface::default(),
        })
    }

    pub fn read(mut self) -> Result<Surface> {
        let document = self.document;
        let elsewhere = hierarchy::in_other_scenes_only(document, self.parents.len());
        for node in (0..self.parents.len()).filter(|&node| !elsewhere[node]) {
            let entry = &document.json["nodes"][node];
            let Some(index) = entry["mesh"].as_u64() else { continue };
            check_uncompressed(document)?;
            let own = self.add_bind(node, DAffine3::IDENTITY)?;
            let skin = entry["skin"].as_u64().map(|skin| self.skin(skin as usize)).transpose()?;
            for primitive in &document.get::<Mesh>("meshes", index as usize)?.primitives {
                self.add_primitive(primitive, own, skin)
                    .map_err(|error| fault(format!("meshes[{index}]: {error}")))?;
            }
        }
        Ok(self.surface)
    }

    /// Adds what takes a point, through `matrix` and a node's space, to the joint that carries the node.
    fn add_bind(&mut self, node: usize, mut matrix: DAffine3) -> Result<u16> {
        let index = u16::try_from(self.surface.binds.len());
        let index = index.map_err(|_| fault("its meshes have over 65,536 joints in all"))?;
        let mut above = Some(node);
        // Nodes that no joint is among may still form a ring.
        for _ in 0..=self.parents.len() {
            let Some(node) = above else { break };
            if let Some(&(joint, to_joint)) = self.driven.get(&node) {
                self.surface.binds.push(Bind { joint: Some(joint), matrix: to_joint * matrix });
                return Ok(index);
            }
            matrix = self.document.get::<Node>("nodes", node)?.transform() * matrix;
            above = self.parents[node];
        }
        self.surface.binds.push(Bind { joint: None, matrix: self.change * matrix });
        Ok(index)
    }

    /// The first bind of a skin, and how many it has.
    fn skin(&mut self, index: usize) -> Result<[usize; 2]> {
        if let Some(&known) = self.skins.get(&index) {
            return Ok(known);
        }
        let skin: gltf::json::Skin = self.document.get("skins", index)?;
        let count = skin.joints.len();
        let stated =
            skin.inverse_bind_matrices.map(|it| self.document.numbers(it.value(), 16, count));
        let stated = stated.transpose()?.unwrap_or_default();
        let mut matrices =
            stated.chunks(16).map(|it| DAffine3::from_mat4(DMat4::from_cols_slice(it)));
        let binds = [self.surface.binds.len(), count];
        for joint in &skin.joints {
            self.add_bind(joint.value(), matrices.next().unwrap_or(DAffine3::IDENTITY))?;
        }
        self.skins.insert(index, binds);
        Ok(binds)
    }

    /// `own` is the bind of its node, which it follows unless it has a `skin` and weights.
    fn add_primitive(
        &mut self,
        primitive: &Primitive,
        own: u16,
        skin: Option<[usize; 2]>,
    ) -> Result<()> {
        let document = self.document;
        let (positions, triangles) = primitive.indexed(document)?;
        if triangles.is_empty() {
            return Ok(());
        }
        let attribute = |name: &str, width: usize| -> Result<Vec<f64>> {
            let Some(&index) = primitive.attributes.get(name) else { return Ok(Vec::new()) };
            let numbers = document.numbers(index, width, positions.len())?;
            require!(numbers.len() == width * positions.len(), "its {name} is not one a vertex");
            Ok(numbers)
        };
        let material =
            primitive.material.map_or(&Value::Null, |it| &document.json["materials"][it]);
        let (colour, texture) = base_colour(material);
        let set = texture["texCoord"].as_u64().unwrap_or(0);
        let places = attribute(&format!("TEXCOORD_{set}"), 2)?;
        let placing = texture_transform(&texture["extensions"]["KHR_texture_transform"]);
        let normals = attribute("NORMAL", 3)?;
        let colours = attribute("COLOR_0", 4).or_else(|_| attribute("COLOR_0", 3))?;
        let colour_width = colours.len() / positions.len();
        let joints = attribute("JOINTS_0", 4)?;
        let weights = attribute("WEIGHTS_0", 4)?;
        let skin = skin.filter(|_| !joints.is_empty() && !weights.is_empty());

        let vertex = |index: usize| -> Result<Vertex> {
            let normal = normals.get(3 * index..).filter(|it| !it.is_empty());
            let normal = normal.map_or(DVec3::ZERO, DVec3::from_slice);
            let mut vertex = Vertex::new(narrow_vector(positions[index]), normal, own);
            if let Some(&[across, down]) = places.get(2 * index..2 * index + 2) {
                vertex.texture_place =
                    placing.transform_point2(DVec2::new(across, down)).as_vec2().into();
            }
            let stated = &colours[colour_width * index..][..colour_width];
            for (part, stated) in vertex.colour.iter_mut().zip(stated) {
                *part = (255.0 * stated).round() as u8;
            }
            if let Some([first, count]) = skin {
                for at in 0..4 {
                    let weight = (f64::from(u16::MAX) * weights[4 * index + at]).round() as u16;
                    let joint = if weight > 0 { joints[4 * index + at] as usize } else { 0 };
                    require!(joint < count, "its skin has no joint {joint}");
                    vertex.binds[at] = (first + joint) as u16;
                    vertex.weights[at] = weight;
                }
            }
            Ok(vertex)
        };
        // Primitives often share one list of vertices, so each brings only those that it uses.
        let surface = &mut self.surface;
        let mut copies = vec![None; positions.len()];
        for &index in triangles.as_flattened() {
            if copies[index].is_none() {
                copies[index] = Some(surface.vertices.len() as u32);
                surface.vertices.push(vertex(index)?);
            }
            surface.indices.extend(copies[index]);
        }
        require!(
            surface.vertices.len() <= MAX_VERTICES && surface.indices.len() <= 3 * MAX_TRIANGLES,
            "a page draws at most {MAX_VERTICES} vertices and {MAX_TRIANGLES} triangles"
        );

        let cutoff = match material["alphaMode"].as_str() {
            Some("MASK") => material["alphaCutoff"].as_f64().unwrap_or(0.5),
            Some("BLEND") => BLEND_CUTOFF,
            _ => 0.0,
        };
        let entry = |list: &str, index: &Value| {
            index.as_u64().map_or(&Value::Null, |index| &document.json[list][index as usize])
        };
        let texture = entry("textures", &texture["index"]);
        let sampler = entry("samplers", &texture["sampler"]);
        let wrap = ["wrapS", "wrapT"].map(|key| sampler[key].as_u64().unwrap_or(REPEAT));
        let source = texture["source"]
            .as_u64()
            .or(texture["extensions"]["EXT_texture_webp"]["source"].as_u64());
        let image = source.filter(|_| !places.is_empty()).and_then(|it| self.image(it as usize));
        self.surface.parts.push(Part { indices: 3 * triangles.len(), colour, cutoff, image, wrap });
        Ok(())
    }

    /// The index in the surface of one of the document's images. One that cannot be read gets a note.
    fn image(&mut self, index: usize) -> Option<usize> {
        let Self { document, surface, .. } = self;
        *self.images.entry(index).or_insert_with(|| match image_bytes(document, index) {
            Ok(bytes) => {
                surface.images.push(bytes);
                Some(surface.images.len() - 1)
            }
            Err(error) => {
                surface.notes.push(format!("images[{index}] is not drawn: {error}"));
                None
            }
        })
    }
}

fn image_bytes(document: &Document, index: usize) -> Result<Vec<u8>> {
    let entry = &document.json["images"][index];
    let bytes = match entry["bufferView"].as_u64() {
        Some(view) => {
            let described: View = document.get("bufferViews", view as usize)?;
            document.view_bytes(view as usize, &described)?.map(<[u8]>::to_vec)
        }
        None => images::read(entry, &document.path)?.map(|image| image.bytes),
    };
    bytes.ok_or_else(|| fault("its bytes are not here"))
}

/// A material's linear colour, and its entry for the texture that multiplies that.
fn base_colour(material: &Value) -> ([f64; 4], &Value) {
    let (factor, texture) = match material["extensions"].get("KHR_materials_pbrSpecularGlossiness")
    {
        Some(older) => (&older["diffuseFactor"], &older["diffuseTexture"]),
        None => {
            let surface = &material["pbrMetallicRoughness"];
            (&surface["baseColorFactor"], &surface["baseColorTexture"])
        }
    };
    ([0, 1, 2, 3].map(|at| factor[at].as_f64().unwrap_or(1.0)), texture)
}

fn texture_transform(entry: &Value) -> DAffine2 {
    let pair = |key: &str, usual: f64| {
        DVec2::from([0, 1].map(|at| entry[key][at].as_f64().unwrap_or(usual)))
    };
    let (sine, cosine) = libm::sincos(entry["rotation"].as_f64().unwrap_or(0.0));
    let scale = pair("scale", 1.0);
    let across = DVec2::new(cosine, -sine) * scale.x;
    DAffine2::from_cols(across, DVec2::new(sine, cosine) * scale.y, pair("offset", 0.0))
}
