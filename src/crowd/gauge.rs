//! What each chain did in the latest step. Only an evaluation keeps this.

use afterswing_kernels::follow_through::{Change, Strength};
use afterswing_kernels::{Column, LaneSet, Vec3Column};
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Gauge {
    tip_shift: Vec3Column,
    retention: Column,
    bent: Column,
}

impl Gauge {
    pub fn new(tip: &Change, strength: &Strength, bent: LaneSet) -> Self {
        let bent = Column(std::array::from_fn(|lane| bent.contains(lane).into()));
        Self { tip_shift: tip.shift, retention: strength.retention, bent }
    }
}

#[cfg(feature = "import")]
mod reading {
    use crate::crowd::roster::Blocks;
    use crate::math::widen_vector;
    use crate::{CharacterId, Crowd, Result};

    /// The direction-change guard eases off for good, so less than this share does not count.
    const FADED: f32 = 0.05;

    impl Crowd {
        /// Keeps the chains' gauges. The crowd must be empty.
        pub(crate) fn with_gauges(mut self) -> Result<Self> {
            self.plan.state.gauges = self.plan.chains.len();
            self.blocks = Blocks::new(self.capacity(), self.plan.state.columns())?;
            Ok(self)
        }

        /// For each chain: the metres that its tip lags, and whether its bend guard and its
        /// direction-change guard act.
        pub(crate) fn gauges(
            &self,
            id: CharacterId,
        ) -> Result<impl Iterator<Item = (f64, [bool; 2])>> {
            let (gauges, lane) =
                self.lane_of(id)?.map_or((&[][..], 0), |(state, lane)| (state.gauges, lane));
            Ok(gauges.iter().map(move |gauge| {
                let guards = [gauge.bent.0[lane] > 0.0, gauge.retention.0[lane] < 1.0 - FADED];
                (widen_vector(gauge.tip_shift.lane(lane)).length(), guards)
            }))
        }
    }
}
