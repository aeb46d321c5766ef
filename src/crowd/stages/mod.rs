//! The stages of a step. Each holds its own plan, state, scratch, reset and stored form.
//!
//! A stage may use the outputs of those that run before it, and none that run after.

// A stage's signature names all that it reads and writes, however long that makes it.
#![allow(clippy::too_many_arguments)]

pub(super) mod chains;
pub(super) mod continuity;
pub(super) mod events;
pub(super) mod feet;
pub(super) mod follow;
mod grafts;
pub(super) mod held;
mod local_pose;
pub(super) mod model_space;
pub(super) mod movement;
pub(super) mod overlay;
pub(super) mod pending;
pub(super) mod phases;
pub(super) mod pitch;
pub(super) mod publish;
pub(super) mod quarantine;
pub(super) mod regions;
pub(super) mod responses;
pub(super) mod sample;
pub(super) mod signals;
pub(super) mod source;
pub(super) mod springs;
pub(super) mod warp;
