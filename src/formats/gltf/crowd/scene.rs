//! The GLB file of a crowd, which is never in memory as a whole.

use std::io::{self, Write};
use std::path::Path;

use glam::DVec3;
use serde_json::{Value, json};

use super::curves::Curve;
use super::figure::Figure;
use super::lists::Lists;
use super::spool::Spool;
use crate::error::AtPath;
use crate::files::{self, Pending};
use crate::formats::gltf::builder::Builder;
use crate::formats::gltf::document::GLB_MAGIC;
use crate::{Error, Result};

/// A GLB states its length in 32 bits.
pub(super) const MAX_BYTES: u64 = u32::MAX as u64;
/// The bytes of the file's header, and of its two chunks' headers.
const HEADERS: u64 = 12 + 8 + 8;

pub(super) fn too_large(size: &str) -> Error {
    Error::Limit(format!(
        "the scene would take {size}, and a GLB file holds at most 4 GiB; export less with --from, \
        --to, --characters or --ids, or raise --tolerance"
    ))
}

pub(super) struct Scene<'a> {
    path: &'a Path,
    file: Pending,
    figure: &'a Figure,
    /// What all characters share: meshes, materials and images.
    shared: Builder,
    lists: Lists,
    origin: DVec3,
}

impl<'a> Scene<'a> {
    /// `shared` must have no nodes, skins, scenes or animations.
    pub fn create(
        path: &'a Path,
        figure: &'a Figure,
        mut shared: Builder,
        origin: DVec3,
    ) -> Result<Self> {
        let file = Pending::create(path)?;
        let view = shared.json["bufferViews"].as_array().map_or(0, Vec::len);
        let mut lists = Lists::new(Some(files::parent_folder(path)?), view).at(path)?;
        let accessors = shared.json.as_object_mut().and_then(|json| json.remove("accessors"));
        for accessor in accessors.as_ref().and_then(Value::as_array).into_iter().flatten() {
            lists.accessors.push(accessor).at(path)?;
        }
        shared.blob.resize(shared.blob.len().next_multiple_of(4), 0);
        Ok(Self { path, file, figure, shared, lists, origin })
    }

    pub fn add(&mut self, id: u64, curves: &[Curve]) -> Result<()> {
        self.lists.add(self.figure, id, curves).at(self.path)?;
        if self.lists.bytes() > MAX_BYTES { Err(too_large("more")) } else { Ok(()) }
    }

    /// About how many bytes adding a character takes.
    pub fn bytes_of(&self, id: u64, curves: &[Curve]) -> Result<u64> {
        let mut counted = Lists::new(None, 0).at(self.path)?;
        counted.add(self.figure, id, curves).at(self.path)?;
        Ok(counted.bytes())
    }

    /// Puts the file together, and returns its size. There must be a character.
    pub fn finish(self) -> Result<u64> {
        let Self { mut file, mut shared, lists, origin, .. } = self;
        let start = shared.blob.len() as u64;
        let binary_bytes = start + lists.keys.bytes;
        let view = json!({ "buffer": 0, "byteOffset": start, "byteLength": lists.keys.bytes });
        shared.push("bufferViews", view);
        shared.json["buffers"][0]["byteLength"] = binary_bytes.into();

        let (pieces, keys) = pieces(&shared.json, lists, origin);
        let text_bytes: u64 = pieces.iter().map(Piece::bytes).sum();
        let padded_bytes = text_bytes.next_multiple_of(4);
        let total = HEADERS + padded_bytes + binary_bytes;
        if total > MAX_BYTES {
            return Err(too_large("more"));
        }
        let word = |number: u64| (number as u32).to_le_bytes();
        file.put(&[GLB_MAGIC, &word(2), &word(total), &word(padded_bytes), b"JSON"].concat())?;
        for piece in pieces {
            file.fill(|file| piece.write(file))?;
        }
        file.put(&b"   "[..(padded_bytes - text_bytes) as usize])?;
        file.put(&[&word(binary_bytes)[..], b"BIN\0"].concat())?;
        file.put(&shared.blob)?;
        file.fill(|file| keys.copy_to(file))?;
        file.sync()?;
        file.commit().map(|()| total)
    }
}

/// Some JSON, with a list's entries in the middle of it.
struct Piece {
    before: String,
    entries: Spool,
    after: &'static str,
}

impl Piece {
    fn bytes(&self) -> u64 {
        (self.before.len() + self.after.len()) as u64 + self.entries.bytes
    }

    fn write(self, file: &mut dyn Write) -> io::Result<()> {
        file.write_all(self.before.as_bytes())?;
        self.entries.copy_to(file)?;
        file.write_all(self.after.as_bytes())
    }
}

/// The document's JSON in order, and the curves' numbers. The last node holds all characters.
fn pieces(shared: &Value, lists: Lists, origin: DVec3) -> (Vec<Piece>, Spool) {
    let piece = |before: &str, entries, after| Piece { before: before.to_owned(), entries, after };
    let mut opening = shared.to_string();
    opening.pop();
    let crowd = lists.nodes.entries;
    let comma = if lists.skinned.entries > 0 { "," } else { "" };
    let top = format!(r#",{{"name":"crowd","translation":{},"children":["#, json!(origin));
    let mut pieces = vec![
        piece(
            &format!(r#"{opening},"scene":0,"scenes":[{{"nodes":[{crowd}{comma}"#),
            lists.skinned,
            "]}]",
        ),
        piece(r#","nodes":["#, lists.nodes, ""),
        piece(&top, lists.roots, "]}]"),
        piece(r#","accessors":["#, lists.accessors, "]"),
        piece(r#","animations":[{"name":"crowd","channels":["#, lists.channels, "]"),
        piece(r#","samplers":["#, lists.samplers, "]}]}"),
    ];
    // glTF allows no empty list.
    if lists.skins.entries > 0 {
        pieces.insert(1, piece(r#","skins":["#, lists.skins, "]"));
    }
    (pieces, lists.keys)
}
