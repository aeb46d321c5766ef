//! What can be done with a crowd, a topic to a file. Each single call is its bulk call for one.

mod analysis;
#[cfg(feature = "import")]
mod chain_stats;
mod following;
mod gaits;
mod handles;
mod items;
#[cfg(feature = "cli")]
mod measuring;
mod modules;
mod montages;
mod playing;
mod population;
mod presentation;
mod replication;
mod responses;
mod roots;
mod steering;
mod stepping;
mod tag_binding;
mod tags;
mod view_pitch;
mod warp;

pub use analysis::Phase;
pub use handles::NameList;
pub use items::Overlay;
pub use montages::MontagePosition;
pub use presentation::{Presentation, PresentationRequest};
pub use replication::{Owner, Proxy};
pub use steering::Movement;
pub use tags::Property;
pub use warp::Warp;
