//! Writing a block's characters into their rows of the frame.

use afterswing_kernels::Column;
use afterswing_kernels::publish::Publish;
use afterswing_kernels::skinning::Skinning;

use super::{Lanes, Scratch, Seats, Step};
use crate::Flags;
use crate::crowd::Detail;
use crate::crowd::character::Character;
use crate::crowd::output::RowWriter;
use crate::settings::Channel;

impl Step<'_> {
    /// Sleepers are written only until every slot of the ring shows them.
    pub(super) fn sleepers_need_publishing(&self, seats: &mut Seats) -> bool {
        let mut needed = false;
        for sleeper in seats.iter_mut().flatten().filter(|_| self.output.is_some()) {
            needed |= sleeper.unpublished > 0;
            sleeper.unpublished = sleeper.unpublished.saturating_sub(1);
        }
        needed
    }

    pub(super) fn publish(
        &self,
        detail: Detail,
        seats: &mut Seats,
        lanes: &Lanes,
        columns: &[Column],
        scratch: &mut Scratch,
    ) {
        let Some((writer, selection)) = &self.output else { return };
        let state = (detail == Detail::Full).then(|| self.plan.state.view(columns));
        for (lane, seat) in seats.iter().enumerate() {
            let Some(character) = seat else { continue };
            let row = character.id().row();
            fill(writer, Channel::Root, row, |_| character.shown_root().to_root());
            fill(writer, Channel::Id, row, |_| character.published_id());
            fill(writer, Channel::Flags, row, |_| flags(detail, lanes, lane));
            let energy = |region: usize| Some(state.as_ref()?.energies[region].action.0[lane]);
            fill(writer, Channel::Energy, row, |region| energy(region).unwrap_or(0.0));
            let stage = |region: usize| Some(state.as_ref()?.phases.get(region)?.stage.0[lane]);
            fill(writer, Channel::Stage, row, |region| stage(region).unwrap_or(0.0) as u8);
        }

        let pose = match &selection.joints {
            None => &scratch.pose[..self.plan.rig.skeleton().len()],
            Some(joints) => {
                for (picked, &joint) in scratch.spare.iter_mut().zip(joints) {
                    *picked = scratch.pose[joint];
                }
                &scratch.spare[..joints.len()]
            }
        };
        let transpose = |channel: Channel, columns: &[Column]| {
            // SAFETY: as in `fill`. No two seats have one row, and the slices end with this call.
            #[allow(unsafe_code)]
            let row = |character: &Character| unsafe { writer.row(channel, character.id().row()) };
            let mut kernel = Publish { columns, rows: Default::default() };
            kernel
                .rows
                .iter_mut()
                .zip(&*seats)
                .for_each(|(target, seat)| *target = seat.as_ref().map(row));
            if selection.streaming {
                // SAFETY: `run_blocks` fences, and until then only other rows are touched.
                #[allow(unsafe_code)]
                unsafe {
                    kernel.run_streaming(self.isa)
                };
            } else {
                kernel.run(self.isa);
            }
        };
        if selection.pose {
            transpose(Channel::Pose, bytemuck::cast_slice(pose));
        }
        if !selection.inverse_binds.is_empty() {
            let (inverse_binds, matrices) = (&selection.inverse_binds, &mut scratch.matrices);
            Skinning { pose, inverse_binds, matrices }.run(self.isa);
            transpose(Channel::Skinning, matrices.as_flattened());
        }
    }
}

fn flags(detail: Detail, lanes: &Lanes, lane: usize) -> Flags {
    let always = Flags::ALIVE | Flags::NON_FINITE.when(lanes.non_finite.contains(lane));
    if detail == Detail::Asleep {
        return always | Flags::ASLEEP;
    }
    let outcome = lanes.outcome;
    always
        | Flags::TELEPORTED.when((outcome.teleported | lanes.moved).contains(lane))
        | Flags::POSE_CUT.when(outcome.pose_cut.contains(lane))
        | Flags::HISTORY_RESET.when(outcome.reset.contains(lane))
        | Flags::DERIVATIVES_SUPPRESSED.when(outcome.suppressed.contains(lane))
}

/// Fills a channel of the row of one of this block's characters.
#[allow(unsafe_code)]
#[inline(always)]
fn fill<T: bytemuck::Pod>(
    writer: &RowWriter,
    channel: Channel,
    row: usize,
    value: impl Fn(usize) -> T,
) {
    // SAFETY: the roster gives a row to one character, whose block this thread holds exclusively,
    // and the slice ends with this call.
    let entries = unsafe { writer.row(channel, row) };
    entries.iter_mut().enumerate().for_each(|(index, entry)| *entry = value(index));
}
