//! A batch engine for secondary character motion.
//!
//! A [`Rig`] is a skeleton and its clips. A [`Crowd`] steps many characters on one rig at a fixed
//! rate, adds the motion that its [`settings`] ask for, and publishes a [`Frame`] per step.
//!
//! ```
//! use afterswing::{Crowd, Play, Root, Spawn, scene};
//!
//! let rig = scene::standard_rig();
//! let mut crowd = Crowd::new(&rig, &scene::standard_config(), 100)?;
//! let walk = Play::clip(rig.find_clip("walk")?);
//! let walker = crowd.spawn(Spawn::at(Root::new([0.0; 3], 90.0)).playing(walk))?;
//! for _ in 0..30 {
//!     crowd.advance(1.0 / 30.0)?;
//! }
//! assert!(crowd.root(walker)?.position[0] > 1.0);
//! assert_eq!(crowd.pose(walker)?.len(), 64);
//! # Ok::<(), afterswing::Error>(())
//! ```
//!
//! Units are metres and seconds, with Y up, +Z forward and quaternions as `x y z w`. Results have
//! the same bits on any number of threads and any instruction set.

#[cfg(target_endian = "big")]
compile_error!("frames are mapped as little-endian data");

/// Compiles and runs the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/locomotion.md")]
#[doc = include_str!("../docs/trajectories.md")]
#[doc = include_str!("../docs/character-state.md")]
struct Manual;

#[cfg(all(doctest, feature = "import"))]
#[doc = include_str!("../docs/export.md")]
struct ExportManual;

mod bake;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod crowd;
mod error;
#[cfg(feature = "import")]
pub mod eval;
mod feed;
mod files;
#[cfg(feature = "import")]
mod formats;
mod id;
mod manifest;
mod math;
mod memory;
mod npy;
#[cfg(feature = "import")]
mod pages;
mod recording;
mod rig;
pub mod scene;
pub mod settings;
mod sync;
mod text;
#[cfg(feature = "import")]
mod trajectories;

pub use bake::{BakeOptions, Baked, bake};
pub use crowd::{
    ActionMark, Advance, Agent, Crowd, Detail, Event, Finish, Flags, Frame, Ground, HeightField,
    MeshGround, MontagePosition, Move, Movement, MovementState, NameList, Overlay, Owner, Phase,
    Plane, Play, Presentation, PresentationRequest, Property, Proxy, Schema, Simd, Source,
    SourceId, Spawn, TagLookup, TagSource, Teleport, Warp,
};
pub use error::{Error, Result};
pub use feed::{FeedFrame, FeedReader, FeedSlice, FeedView, WriterState};
#[cfg(feature = "import")]
pub use formats::{
    ArrayOptions, Asset, Axis, ExportOptions, Exported, GroundAsset, GroundOptions, ImportOptions,
    JointMap, Unit, Up, export,
};
pub use id::CharacterId;
pub use recording::{Recorder, Recording};
pub use rig::{Clip, Joint, MAX_JOINTS, Rig, Root, Skeleton, Transform};
#[cfg(feature = "import")]
pub use trajectories::{AgentTraits, Trajectories, TrajectoryOptions, TrajectoryPlayer};
