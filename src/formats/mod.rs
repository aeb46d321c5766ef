//! Reading and writing animation files. Every importer gives the same raw skeleton and clips.

mod bvh;
mod fbx;
mod gltf;
mod keyed;
mod matching;
mod names;
mod space;

use std::path::Path;
use std::sync::Arc;

pub use space::{Axis, Unit, Up};

use crate::error::require;
use crate::{Baked, Clip, Error, Result, Rig, Skeleton, files};
use keyed::Space;
use matching::Matching;

/// What a file does not say, or says wrongly. Anything left `None` is read or detected.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The file's unit of length.
    pub unit: Option<Unit>,
    /// The file's up axis.
    pub up: Option<Up>,
    /// Which way the rest pose faces, in the file's axes.
    pub forward: Option<Axis>,
    /// Frames per second, in place of the file's.
    pub fps: Option<f64>,
}

#[derive(Clone, Debug)]
enum Origin {
    Bvh,
    Fbx,
    Gltf(Arc<gltf::Source>),
}

/// An animation file's content, in metres with Y up.
#[derive(Clone, Debug)]
pub struct Asset {
    /// The hierarchy, depth first in file order.
    pub skeleton: Skeleton,
    /// The clips.
    pub clips: Vec<Clip>,
    /// The unit that the file was read in.
    pub unit: Unit,
    /// Whether the unit was guessed, and fits a human poorly.
    pub unit_uncertain: bool,
    /// The up axis that the file was read with.
    pub up: Up,
    /// What was odd about the file.
    pub warnings: Vec<String>,
    origin: Origin,
}

/// The formats that a baked clip can be saved in, by extension.
const OUTPUTS: [&str; 3] = ["npy", "bvh", "glb"];

impl Asset {
    /// Reads BVH, glTF, GLB, VRM or FBX, whichever the file's content is.
    pub fn load(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&files::read_input(path)?, path, options)
    }

    /// Reads a file that is already in memory. `path` names it in errors, names a BVH file's clip,
    /// and says in which folder a glTF file's buffers are.
    pub fn from_bytes(
        bytes: &[u8],
        path: impl AsRef<Path>,
        options: &ImportOptions,
    ) -> Result<Self> {
        let path = path.as_ref();
        let asset = if gltf::is_gltf(bytes) {
            gltf::read(bytes, path, options)
        } else if fbx::is_fbx(bytes) {
            fbx::read(bytes, options)
        } else {
            bvh::read(&files::decode_text(bytes), path, options)
        };
        asset.map_err(|error| error.in_file(path))
    }

    /// `bvh`, `gltf` or `fbx`.
    pub fn format(&self) -> &'static str {
        match self.origin {
            Origin::Bvh => "bvh",
            Origin::Fbx => "fbx",
            Origin::Gltf(_) => "gltf",
        }
    }

    /// Takes over another file's clips, each with its own bone lengths.
    ///
    /// If the hierarchies differ, joints are matched by name, without any namespace. A joint with
    /// no partner keeps its rest transform, and gets a warning. Under half is an error.
    pub fn append(&mut self, other: Self) -> Result<()> {
        if self.skeleton.has_hierarchy_of(&other.skeleton) {
            self.clips.extend(other.clips);
            return Ok(());
        }
        let matching = Matching::new(&other.skeleton, &self.skeleton)?;
        let clips = other.clips.into_iter().map(|clip| matching.apply(clip));
        self.clips.extend(clips.collect::<Result<Vec<_>>>()?);
        let unmatched = Vec::from_iter(matching.unmatched());
        self.warnings.extend(unmatched.first().map(|first| {
            format!(
                "joints that the clips do not have stay at rest: {}, from {first:?}",
                unmatched.len()
            )
        }));
        Ok(())
    }

    /// Prepares the skeleton and clips for playback.
    pub fn rig(&self) -> Result<Rig> {
        Rig::new(self.skeleton.clone(), self.clips.clone())
    }

    /// Fails unless [`Asset::save`] knows the path's extension.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        output_format(path.as_ref()).map(drop)
    }

    /// Writes a clip that was baked on this skeleton as `.npy`, `.bvh` or `.glb`. The file appears
    /// whole or not at all.
    ///
    /// BVH is in this asset's unit and axes. A GLB from a glTF asset keeps its meshes, skins and
    /// materials, with the baked clip as its one animation.
    pub fn save(&self, baked: &Baked, path: impl AsRef<Path>) -> Result<()> {
        let (path, joints) = (path.as_ref(), baked.frames().next().map_or(0, <[_]>::len));
        let source_joints = match &self.origin {
            Origin::Gltf(source) => source.joints(),
            _ => joints,
        };
        require!(
            [self.skeleton.len(), source_joints] == [joints; 2],
            "the clip was baked on another skeleton"
        );
        match output_format(path)? {
            "bvh" => files::write_whole(path, |file| bvh::write(self, baked, file)),
            "glb" => {
                let bytes = gltf::write(self, baked).map_err(|error| error.in_file(path))?;
                files::write_whole(path, |file| file.write_all(&bytes))
            }
            _ => baked.save_npy(path),
        }
    }

    fn space(&self) -> Space {
        Space { metres: self.unit.metres(), up: self.up }
    }
}

fn output_format(path: &Path) -> Result<&'static str> {
    let extension = path.extension().unwrap_or_default();
    let format = OUTPUTS.into_iter().find(|known| extension.eq_ignore_ascii_case(known));
    format.ok_or_else(|| Error::file(path, "the output's name must end in .npy, .bvh or .glb"))
}
