//! The triangles of a glTF file's scene, where its nodes put them.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde::Deserialize;
use serde_json::Value;

use super::document::{Document, fault};
use super::{compression, extensions, hierarchy};
use crate::error::require;
use crate::{MeshGround, Result};

type Triangle = [[f64; 3]; 3];

const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// Unlike the `gltf` crate's node it is f64, which a model in map coordinates needs.
#[derive(Deserialize)]
pub(super) struct Node {
    matrix: Option<[f64; 16]>,
    translation: Option<DVec3>,
    rotation: Option<DQuat>,
    scale: Option<DVec3>,
    #[serde(default)]
    children: Vec<usize>,
    mesh: Option<usize>,
    #[serde(default)]
    extensions: Value,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: BTreeMap<String, usize>,
    #[cfg(feature = "cli")]
    pub material: Option<usize>,
    indices: Option<usize>,
    mode: Option<u32>,
}

#[derive(Deserialize)]
struct Scene {
    #[serde(default)]
    nodes: Vec<usize>,
}

/// The triangles of the default scene at rest, in the file's world space. There is at least one.
pub(in crate::formats) fn read_triangles(bytes: &[u8], path: &Path) -> Result<Vec<Triangle>> {
    let document = Document::parse(bytes, path)?;
    extensions::check_required(&document.json)?;
    check_uncompressed(&document)?;
    let mut triangles = Vec::new();
    let mut checked = 0;
    for (index, places) in places_of_meshes(&document)? {
        let mesh: Mesh = document.get("meshes", index)?;
        for primitive in &mesh.primitives {
            let (corners, local) = primitive
                .indexed(&document)
                .map_err(|error| fault(format!("meshes[{index}]: {error}")))?;
            let total = local.len().saturating_mul(places.len()).saturating_add(triangles.len());
            // Asking the system for its memory is too slow to do for each of many small meshes.
            if total > checked + checked / 8 {
                MeshGround::check_size(total)?;
                checked = total;
            }
            for place in &places {
                let placed = |corner: usize| place.transform_point3(corners[corner]).to_array();
                triangles.extend(local.iter().map(|triangle| triangle.map(placed)));
            }
        }
    }
    require!(!triangles.is_empty(), "its scene has no triangles");
    Ok(triangles)
}

pub(super) fn check_uncompressed(document: &Document) -> Result<()> {
    for name in document.entries("extensionsRequired").filter_map(Value::as_str) {
        require!(
            name != "KHR_draco_mesh_compression" && !compression::EXTENSIONS.contains(&name),
            "its meshes are compressed with {name}; export it without compression"
        );
    }
    Ok(())
}

/// For each mesh that the scene shows, the world transforms of its nodes.
fn places_of_meshes(document: &Document) -> Result<BTreeMap<usize, Vec<DAffine3>>> {
    let parents = hierarchy::parents(document)?;
    let mut tops = if document.count("scenes") == 0 {
        Vec::from_iter(0..parents.len())
    } else {
        let scene = document.json["scene"].as_u64().unwrap_or(0) as usize;
        document.get::<Scene>("scenes", scene)?.nodes
    };
    // Starting once from each node that has no parent, the walk meets no node twice.
    tops.retain(|&node| parents.get(node).is_none_or(Option::is_none));
    tops.sort_unstable();
    tops.dedup();

    let mut places = BTreeMap::<_, Vec<_>>::new();
    let mut open = Vec::from_iter(tops.into_iter().map(|node| (node, DAffine3::IDENTITY)));
    while let Some((index, above)) = open.pop() {
        let node: Node = document.get("nodes", index)?;
        require!(
            node.extensions.get("EXT_mesh_gpu_instancing").is_none(),
            "nodes[{index}] has GPU instances; export it with a node for each"
        );
        let place = above * node.transform();
        if let Some(mesh) = node.mesh {
            places.entry(mesh).or_default().push(place);
        }
        open.extend(node.children.iter().map(|&child| (child, place)));
    }
    Ok(places)
}

impl Node {
    pub fn transform(&self) -> DAffine3 {
        match &self.matrix {
            Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
            None => DAffine3::from_scale_rotation_translation(
                self.scale.unwrap_or(DVec3::ONE),
                self.rotation.map(DQuat::normalize).filter(|it| it.is_finite()).unwrap_or_default(),
                self.translation.unwrap_or_default(),
            ),
        }
    }
}

impl Primitive {
    /// The vertices, and each triangle's among them. Points and lines have no triangles.
    pub fn indexed(&self, document: &Document) -> Result<(Vec<DVec3>, Vec<[usize; 3]>)> {
        let mode = self.mode.unwrap_or(TRIANGLES);
        let (Some(&positions), TRIANGLES..=TRIANGLE_FAN) = (self.attributes.get("POSITION"), mode)
        else {
            return Ok(Default::default());
        };
        let positions = document.numbers(positions, 3, 0)?;
        let vertices = Vec::from_iter(positions.chunks(3).map(DVec3::from_slice));
        let mut corners = Vec::from_iter(0..vertices.len());
        if let Some(indices) = self.indices {
            let find = |index: f64| {
                let missing = || fault(format!("there is no vertex {index}"));
                corners.get(index as usize).copied().ok_or_else(missing)
            };
            corners =
                document.numbers(indices, 1, 0)?.into_iter().map(find).collect::<Result<_>>()?;
        }
        let count = if mode == TRIANGLES { corners.len() / 3 } else { corners.len().max(2) - 2 };
        let triangle = |index: usize| match mode {
            TRIANGLE_STRIP => [index, index + 1 + index % 2, index + 2 - index % 2],
            TRIANGLE_FAN => [0, index + 1, index + 2],
            _ => [3 * index, 3 * index + 1, 3 * index + 2],
        };
        let triangles = (0..count).map(|index| triangle(index).map(|corner| corners[corner]));
        Ok((vertices, triangles.collect()))
    }
}
