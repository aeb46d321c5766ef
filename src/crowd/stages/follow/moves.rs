//! What the other stages are told of a block's agents.

use afterswing_kernels::feet::Guide;
use afterswing_kernels::{LANES, LaneSet};

use crate::crowd::cursor::Cursor;
use crate::crowd::place::Places;

/// What this step does to the agents' roots and clips.
#[derive(Default)]
pub(crate) struct Moves {
    pub roots: Places,
    /// The lanes that appear where they are, or have jumped there.
    pub fresh: LaneSet,
    /// The lanes whose clips keep to their gait, at these speeds.
    pub paced: LaneSet,
    pub speeds: [f64; LANES],
    /// The lanes that change to these cursors.
    pub switching: LaneSet,
    pub cursors: [Cursor; LANES],
}

/// A block's agents in this step.
#[derive(Clone, Copy)]
pub(crate) struct Agents<'a> {
    pub lanes: LaneSet,
    pub moves: &'a Moves,
    /// Their bodies and prints, unless they sleep.
    pub guide: Option<Guide<'a>>,
    /// The way that their clips travel, in radians from the way that they face.
    pub bearing: f32,
}
