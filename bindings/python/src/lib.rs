//! The native half of the Python package. The Python half checks shapes and has the documentation.

mod asset;
mod crowd;
mod evaluation;
mod readers;
mod runtime;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::asset::{Asset, Rig, resolve_config};
    #[pymodule_export]
    use crate::crowd::Crowd;
    #[pymodule_export]
    use crate::evaluation::{Dataset, Evaluator, Results};
    #[pymodule_export]
    use crate::readers::{Feed, read_recording};
    #[pymodule_export]
    use crate::runtime::{StaleIdError, set_threads};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
