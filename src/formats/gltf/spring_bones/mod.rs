//! VRM's spring bones, of either version.
//!
//! A fault in them never refuses a file, whose clips are still of use. What cannot be read is left out
//! with a warning.

mod chain;
mod collider;
mod nodes;
mod version_0;
mod version_1;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::{Document, fault, typed};
use crate::formats::keyed::Space;
use crate::math::DTransform;
use crate::rig::spring_bones::SpringBones;
use crate::{Result, Skeleton};
use nodes::Nodes;

/// Warnings past this many are only counted.
const MAX_WARNINGS: usize = 5;

/// The spring bones of a document whose nodes are the joints `joint_of` them, and warnings.
pub(super) fn read(
    document: &Document,
    joint_of: &[Option<usize>],
    skeleton: &Skeleton,
    space: Space,
) -> (SpringBones, Vec<String>) {
    let extensions = &document.json["extensions"];
    let current = &extensions["VRMC_springBone"];
    let old = &extensions["VRM"]["secondaryAnimation"];
    if current.is_null() && old.is_null() {
        return Default::default();
    }
    let mut reader = Reader {
        nodes: Nodes::new(document, joint_of, space),
        skeleton,
        rest: skeleton.rest_pose(),
        space,
        swings: vec![false; skeleton.len()],
        found: SpringBones::default(),
        warnings: Vec::new(),
    };
    if current.is_null() {
        reader.read_version_0(old);
    } else {
        reader.read_version_1(current);
    }
    let Reader { found, mut warnings, .. } = reader;
    if warnings.len() > MAX_WARNINGS {
        let more = warnings.split_off(MAX_WARNINGS).len();
        warnings.push(format!("more warnings on the spring bones are not shown: {more}"));
    }
    (found, warnings)
}

struct Reader<'a> {
    nodes: Nodes<'a>,
    skeleton: &'a Skeleton,
    /// The rest pose, in model space.
    rest: Vec<DTransform>,
    space: Space,
    /// For each joint, whether it belongs to a bone of a chain that has been read.
    swings: Vec<bool>,
    found: SpringBones,
    warnings: Vec<String>,
}

impl Reader<'_> {
    /// Reads each entry of the list `owner[key]`. One that fails is `None`, and gets a warning.
    fn each<T: DeserializeOwned, R>(
        &mut self,
        owner: &Value,
        key: &str,
        mut read: impl FnMut(&mut Self, T) -> Result<R>,
    ) -> Vec<Option<R>> {
        let list = &owner[key];
        if !list.is_null() && !list.is_array() {
            self.warn(format!("{key} is left out: it is not a list"));
        }
        let mut results = Vec::new();
        for (index, entry) in list.as_array().into_iter().flatten().enumerate() {
            let result = typed(entry).map_err(fault).and_then(|entry| read(self, entry));
            results.push(self.or_warn(&format!("{key}[{index}]"), result));
        }
        results
    }

    fn or_warn<R>(&mut self, subject: &str, result: Result<R>) -> Option<R> {
        result.map_err(|error| self.warn(format!("{subject} is left out: {error}"))).ok()
    }

    fn warn(&mut self, warning: String) {
        let warning = format!("spring bones: {warning}");
        if self.warnings.last() != Some(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The `wanted` entries of a list that `each` has read. Those that it left out have their warning.
    fn pick<'list, R>(
        &mut self,
        key: &str,
        list: &'list [Option<R>],
        wanted: &[i64],
    ) -> Vec<&'list R> {
        let mut picked = Vec::new();
        for &index in wanted {
            match usize::try_from(index).ok().and_then(|index| list.get(index)) {
                Some(entry) => picked.extend(entry),
                None => self.warn(format!("there is no {key}[{index}]")),
            }
        }
        picked
    }
}
