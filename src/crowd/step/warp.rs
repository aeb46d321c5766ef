//! Warping the model-space pose. It comes after the analysis, which must not see it.

use afterswing_kernels::bend::{Axis, Bend};
use afterswing_kernels::warp::WarpAngle;
use afterswing_kernels::{Column, LaneSet};

use super::{Lanes, Scratch, Seats, Step};
use crate::crowd::Detail;

impl Step<'_> {
    pub(super) fn warp(
        &self,
        detail: Detail,
        seats: &mut Seats,
        lanes: &Lanes,
        scratch: &mut Scratch,
    ) {
        let Some(plan) = &self.plan.warp else { return };
        let Scratch { warp: state, root, changes, pose, .. } = scratch;
        state.has_locomotion = LaneSet::NONE;
        for (lane, seat) in seats.iter().enumerate() {
            state.applied.0[lane] = seat.as_ref().map_or(0.0, |character| character.yaw.applied);
            let given = seat.as_ref().and_then(|it| it.controls.as_ref()?.warp_velocities);
            if let Some([locomotion, animated]) = given {
                state.locomotion.set_lane(lane, locomotion);
                state.animated.set_lane(lane, animated);
                state.has_locomotion.insert_if(lane, true);
            }
        }
        WarpAngle { limits: &plan.limits, root, state }.run(self.isa);

        let mut angle = Column::default();
        for (lane, seat) in seats.iter_mut().enumerate() {
            let Some(yaw) = seat.as_mut().map(|character| &mut character.yaw) else { continue };
            if lanes.jumped.contains(lane) {
                (yaw.applied, yaw.target) = (0.0, 0.0);
            } else if detail != Detail::Asleep {
                (yaw.applied, yaw.target) = (state.applied.0[lane], state.target.0[lane]);
            }
            if yaw.enabled.unwrap_or(self.plan.config.warp.enabled) {
                angle.0[lane] = yaw.applied;
            }
        }
        let (pivots, axis) = (&plan.pivots, Axis::Y);
        Bend { pivots, axis, angle: &angle, changes, pose }.run(self.isa);
    }
}
