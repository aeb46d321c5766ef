use bytemuck::{Pod, Zeroable};

use crate::CharacterId;

/// A signal, or a region's entry into a stage. Its memory is the 40-byte record of a feed.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Event {
    /// The step in which it happened, which ends at `(step + 1) / rate` seconds.
    pub step: u64,
    /// The character.
    pub id: CharacterId,
    /// An index into [`Schema::event_kinds`](super::Schema::event_kinds).
    pub kind: u32,
    /// An index into [`Schema::regions`](super::Schema::regions), or -1 for the whole character.
    pub region: i32,
    /// 0 to 1.
    pub magnitude: f32,
    /// A unit vector in world axes, or zero if there is no direction.
    pub direction: [f32; 3],
}
