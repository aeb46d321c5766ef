//! The native half of the Python package. The Python half checks shapes and has the documentation.

mod asset;
mod callbacks;
mod crowd;
mod evaluation;
mod export;
mod getters;
mod ground;
mod readers;
mod replication;
mod runtime;
mod session;
mod setters;
mod trajectories;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::asset::{Asset, Rig, resolve_config};
    #[pymodule_export]
    use crate::crowd::{Crowd, TagSource};
    #[pymodule_export]
    use crate::evaluation::{Dataset, Evaluator, Results, clean, compare};
    #[pymodule_export]
    use crate::export::export;
    #[pymodule_export]
    use crate::ground::Ground;
    #[pymodule_export]
    use crate::readers::{Feed, read_recording};
    #[pymodule_export]
    use crate::replication::{Owner, Proxy, read_movement};
    #[pymodule_export]
    use crate::runtime::{StaleIdError, set_threads};
    #[pymodule_export]
    use crate::trajectories::Trajectories;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
