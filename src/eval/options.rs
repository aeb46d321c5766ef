//! What the caller chooses about an evaluation.

use std::path::Path;

use crate::settings::Draft;
use crate::{ArrayOptions, ImportOptions, Result, Simd};

/// How clips are read and evaluated.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EvalOptions {
    /// The evaluation's settings, as TOML. They go over the `mocap` preset, and the parts guessed
    /// for each skeleton.
    pub config: String,
    /// Keys and TOML values that change single settings, after `config`.
    pub set: Vec<(String, String)>,
    /// The unit, axes and rate to read files with, in place of their own or the detected ones.
    pub import: ImportOptions,
    /// The array to read from each archive, and the body model for SMPL's parameters.
    pub array_import: ArrayOptions,
    /// Whether to keep each frame's energies, stages and contacts.
    pub arrays: bool,
    /// The instruction set to evaluate on. `None` is the widest that the CPU has.
    pub simd: Option<Simd>,
}

impl EvalOptions {
    /// The text for `config` from a TOML file, whatever encoding that was saved in.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is not TOML.
    #[doc(hidden)]
    pub fn read_config(path: impl AsRef<Path>) -> Result<String> {
        Ok(Draft::load(path.as_ref())?.0.to_string())
    }
}
