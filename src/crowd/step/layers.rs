//! Blending montages, and then held poses, over the local pose.

use afterswing_kernels::LaneSet;
use afterswing_kernels::overlay::{Cover, Overlay};

use super::scratch::Taps;
use super::{Lanes, Scratch, Seats, Step};
use crate::crowd::character::Character;
use crate::crowd::layers::Layers;

impl Step<'_> {
    /// `stack` picks the layers of each character in `shown`.
    pub(super) fn overlay(
        &self,
        seats: &Seats,
        shown: LaneSet,
        stack: impl Fn(&Character) -> Option<&Layers>,
        lanes: &Lanes,
        scratch: &mut Scratch,
    ) {
        let Scratch { pose, spare, covers, layer_taps, .. } = scratch;
        let rig = &self.plan.rig;
        covers.clear();
        layer_taps.clear();
        for lane in shown.iter() {
            let layers = seats[lane].as_ref().and_then(&stack).into_iter().flat_map(Layers::shown);
            for (depth, (layer, weight)) in layers.enumerate() {
                if depth == covers.len() {
                    covers.push(Cover::default());
                    layer_taps.push(Taps::default());
                }
                covers[depth].set(lane, weight as f32, layer.mask);
                if let Some(cursor) = &layer.cursor {
                    layer_taps[depth].set(lane, rig.tracks(), cursor.clip, cursor.moment(rig));
                }
            }
        }
        for (depth, taps) in layer_taps.iter().enumerate() {
            self.sample_clips(taps, spare);
            if lanes.supplied.any() {
                self.fill_constants(spare);
            }
            let (joints, masks) = (&rig.tracks().joints, &self.plan.masks);
            Overlay {
                joints,
                masks,
                covers: &covers[depth..],
                whole: lanes.supplied,
                layer: spare,
                pose,
            }
            .run(self.isa);
        }
    }
}
