//! All that a crowd's agents can do.

use std::ops::Range;

use super::ladder::Ladder;
use crate::Clip;
use crate::rig::LoopSource;

pub(crate) struct Gaits {
    /// The loops that the gaits play. In the rig they follow the clips.
    pub loops: Vec<(Clip, LoopSource)>,
    pub ladders: Vec<Ladder>,
    /// The ladders that are shared out among agents with no type, and then among those of each type.
    pub styles: Vec<Range<usize>>,
    /// The height of each leg's planted toe in metres. It is empty if the gaits are clips as they
    /// were authored, whose footfalls are not known.
    pub soles: Vec<f64>,
    /// The way that such clips travel, in radians from the way that they face.
    pub bearing: f64,
    /// The standing height of an agent at scale 1, in metres.
    #[cfg_attr(not(feature = "import"), allow(dead_code))]
    pub height: f64,
    /// What became of each clip, in words.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Gaits {
    /// Gaits with no ladder yet, for a body of that `height`.
    pub(super) fn empty(height: f64) -> Self {
        Self {
            loops: Vec::new(),
            ladders: Vec::new(),
            styles: Vec::new(),
            soles: Vec::new(),
            bearing: 0.0,
            height,
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Adds the ladders of the next type of agent.
    pub(super) fn add_styles(&mut self, ladders: Vec<Ladder>) {
        self.styles.push(self.ladders.len()..self.ladders.len() + ladders.len());
        self.ladders.extend(ladders);
    }
}
