//! Resets a character whose numbers stopped being finite, without touching its neighbours.

use afterswing_kernels::{Column, TransformColumn};

use super::{Lanes, Scratch, Seats, Step};
use crate::Transform;
use crate::crowd::Detail;

impl Step<'_> {
    /// Gives the bad lanes their source pose, or the rest pose if the source is what failed.
    #[cold]
    pub(super) fn quarantine(
        &self,
        detail: Detail,
        seats: &mut Seats,
        lanes: &mut Lanes,
        columns: &mut [Column],
        scratch: &mut Scratch,
    ) {
        let bad = lanes.non_finite & lanes.occupied;
        let solved = scratch.pose.clone();
        self.sample(detail, seats, lanes, scratch);
        self.overlay(detail, seats, lanes, scratch);
        let bad_source = self.to_model_space(lanes, scratch);
        let source = std::mem::replace(&mut scratch.pose, solved);
        let rest = self.plan.rig.skeleton().rest_pose();

        for lane in bad.iter() {
            for ((joint, source), &rest) in scratch.pose.iter_mut().zip(&source).zip(&rest) {
                let values: [f32; 8] = if bad_source.contains(lane) {
                    bytemuck::cast(Transform::narrow(rest))
                } else {
                    bytemuck::cast::<TransformColumn, [Column; 8]>(*source).map(|it| it.0[lane])
                };
                let joint: &mut [Column; 8] = bytemuck::cast_mut(joint);
                joint.iter_mut().zip(values).for_each(|(column, value)| column.0[lane] = value);
            }
            columns.iter_mut().for_each(|column| column.0[lane] = 0.0);
            if let Some(character) = &mut seats[lane] {
                character.pending.fresh = true;
            }
        }
        lanes.outcome.reset |= bad;
        lanes.outcome.suppressed = lanes.outcome.suppressed & !bad;
    }
}
