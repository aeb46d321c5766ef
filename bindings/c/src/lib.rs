//! afterswing as a C library. The doc comments become the header, whose opening states the rules
//! for pointers that every function here relies on.

#![allow(unsafe_code)]

mod analysis;
mod boundary;
mod control;
mod crowd;
mod export;
mod feed;
mod following;
mod frame;
mod ground;
mod items;
mod montages;
mod names;
mod pool;
mod queries;
mod replication;
mod sources;
mod stepping;
mod storing;
mod tables;
mod tags;
mod warp;

pub use analysis::*;
pub use boundary::*;
pub use control::*;
pub use crowd::*;
pub use export::*;
pub use feed::*;
pub use following::*;
pub use frame::*;
pub use ground::*;
pub use items::*;
pub use montages::*;
pub use names::*;
pub use pool::*;
pub use queries::*;
pub use replication::*;
pub use sources::*;
pub use stepping::*;
pub use storing::*;
pub use tables::*;
pub use tags::*;
pub use warp::*;
