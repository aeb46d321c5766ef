//! Blending montages and then held poses over the local pose, and bending it by view pitch.

use afterswing_kernels::bend::{Axis, Bend};
use afterswing_kernels::overlay::{Cover, Overlay};
use afterswing_kernels::{Column, LaneSet};

use super::scratch::Taps;
use super::{Lanes, Scratch, Seats, Step};
use crate::crowd::Detail;
use crate::crowd::character::Character;
use crate::crowd::layers::Layers;

impl Step<'_> {
    pub(super) fn overlay(
        &self,
        detail: Detail,
        seats: &Seats,
        lanes: &Lanes,
        scratch: &mut Scratch,
    ) {
        if lanes.in_montage.any() {
            self.gather_layers(
                seats,
                lanes.in_montage,
                |it| Some(&it.controls.as_ref()?.montages.layers),
                scratch,
            );
            self.blend_layers(detail, seats, lanes, scratch);
        }
        if lanes.holding.any() {
            self.gather_layers(seats, lanes.holding, |it| Some(&it.held.as_ref()?.layers), scratch);
            self.blend_layers(detail, seats, lanes, scratch);
        }
    }

    /// Each depth of layers gets two passes: one for clips, and one for the caller's poses.
    fn gather_layers(
        &self,
        seats: &Seats,
        shown: LaneSet,
        stack: impl Fn(&Character) -> Option<&Layers>,
        scratch: &mut Scratch,
    ) {
        let (Scratch { covers, layer_taps, .. }, rig) = (scratch, &self.plan.rig);
        covers.clear();
        layer_taps.clear();
        for lane in shown.iter() {
            let layers = seats[lane].as_ref().and_then(&stack).into_iter().flat_map(Layers::shown);
            for (depth, (layer, weight)) in layers.enumerate() {
                let pass = 2 * depth + usize::from(layer.cursor.is_none());
                if pass >= covers.len() {
                    covers.resize_with(pass + 1, Cover::default);
                    layer_taps.resize_with(depth + 1, Taps::default);
                }
                covers[pass].set(lane, weight as f32, layer.mask);
                if let Some(cursor) = &layer.cursor {
                    layer_taps[depth].set(lane, rig.tracks(), cursor.clip, cursor.moment(rig));
                }
            }
        }
    }

    fn blend_layers(&self, detail: Detail, seats: &Seats, lanes: &Lanes, scratch: &mut Scratch) {
        let Scratch { pose, spare, covers, layer_taps, .. } = scratch;
        let (joints, masks) = (&self.plan.rig.tracks().joints, &self.plan.masks);
        let whole = lanes.supplied | lanes.custom;
        for pass in (0..covers.len()).filter(|&pass| !covers[pass].is_empty()) {
            if pass % 2 == 1 {
                let poses = seats.each_ref().map(|it| it.as_ref()?.held.as_ref()?.custom.as_ref());
                self.sample_supplied(detail, poses, spare);
            } else {
                self.sample_clips(&layer_taps[pass / 2], spare);
                if whole.any() {
                    self.fill_constants(spare);
                }
            }
            Overlay { joints, masks, covers: &covers[pass..], whole, layer: spare, pose }
                .run(self.isa);
        }
    }

    /// It comes after the analysis, to which a look around is no action.
    pub(super) fn pitch_spines(&self, seats: &Seats, lanes: &Lanes, scratch: &mut Scratch) {
        let (pivots, mut angle) = (&self.plan.items.spine, Column::default());
        if pivots.is_empty() || !lanes.holding.any() {
            return;
        }
        for lane in lanes.holding.iter() {
            let held = seats[lane].as_ref().and_then(|character| character.held.as_ref());
            angle.0[lane] = held.map_or(0.0, |held| held.pitch(self.plan));
        }
        let Scratch { changes, pose, .. } = scratch;
        Bend { pivots, axis: Axis::X, angle: &angle, changes, pose }.run(self.isa);
    }
}
