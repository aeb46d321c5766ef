//! What a recording and a feed both say about themselves.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Crowd, Error, Result, Schema};

pub(crate) const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format_version: u32,
    #[serde(flatten)]
    pub schema: Schema,
    /// The step that the first frame shows.
    pub first_step: u64,
    /// Frames written. It is final once `complete` is set.
    pub steps: u64,
    pub complete: bool,
}

impl Manifest {
    /// For frames from the crowd's next step on.
    pub fn of(crowd: &Crowd) -> Self {
        let schema = crowd.schema().clone();
        let first_step = crowd.steps().next_multiple_of(schema.every_nth_step.into());
        Self { format_version: FORMAT_VERSION, schema, first_step, steps: 0, complete: false }
    }
}

pub(crate) fn check_version(version: u64, path: &Path) -> Result<()> {
    if (1..=FORMAT_VERSION.into()).contains(&version) {
        return Ok(());
    }
    let problem =
        format!("it has format version {version}, and this build reads up to {FORMAT_VERSION}");
    Err(Error::file(path, problem))
}

/// Refuses counts from a file that no writer could have had, before anything is sized by them.
pub(crate) fn check_sizes(schema: &Schema) -> Result<(), String> {
    let plausible = (1..=u32::MAX as usize).contains(&schema.characters)
        && (1..=crate::MAX_JOINTS).contains(&schema.joints.len())
        && schema.parents.len() == schema.joints.len()
        && schema.parents.iter().zip(0..).all(|(&parent, joint)| (-1..joint).contains(&parent))
        && schema.regions.len().max(schema.properties.len()) <= usize::from(u16::MAX)
        && schema.modules.len() <= usize::from(u16::MAX)
        && schema.every_nth_step > 0
        && schema.fixed_rate_hz > 0.0;
    if plausible { Ok(()) } else { Err("its counts, parents or rate are out of range".to_owned()) }
}
