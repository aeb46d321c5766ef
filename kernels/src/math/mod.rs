//! Vectors, rotations and trigonometry over lanes.
//!
//! Each type has a stored form, made of columns, and a form in registers that has the operators.

mod level;
mod quads;
mod quat;
mod span;
mod transform;
pub(crate) mod trig;
mod vec3;

pub(crate) use level::Level;
pub use level::LevelColumn;
pub(crate) use quads::Quads;
pub use quat::QuatColumn;
pub(crate) use quat::{Basis, BasisColumn, Quat};
pub use span::Span;
pub(crate) use transform::Transform;
pub use transform::TransformColumn;
pub(crate) use vec3::Vec3;
pub use vec3::Vec3Column;

/// Divisors are kept above this, so that a quotient stays finite where a select discards it.
pub(crate) const TINY: f32 = 1e-30;
