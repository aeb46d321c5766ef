//! Overlays that need no local pose, because they replace whole branches of a baked one.

use afterswing_kernels::graft::Graft;
use afterswing_kernels::lookahead::Lookahead;
use afterswing_kernels::model_rows::RowPoint;
use afterswing_kernels::tiles::{Tile, transform_mut};
use afterswing_kernels::{LANES, LaneSet};
use glam::{DMat3, DQuat, DVec3};

use super::held::Holding;
use crate::Transform;
use crate::crowd::stage::Step;
use crate::math::{DTransform, narrow_rotation, narrow_vector};

/// A branch cannot be taken off a joint of a smaller scale without losing its precision.
const MIN_STEM_SCALE: f32 = 0.01;
/// Where the scale is among a transform's values.
const SCALE: usize = 3;

#[derive(Default)]
pub(crate) struct Grafts {
    pub lanes: LaneSet,
    /// Where each lane's overlay is among the baked rows, and the index of its mask.
    overlays: [(RowPoint, usize); LANES],
    /// The overlay's own transform of each branch's stem, lane after lane.
    stems: Vec<[f32; 8]>,
}

impl Grafts {
    /// Takes those of the `baked` lanes that show one clip as their overlay, at full weight.
    #[inline]
    pub(super) fn find(&mut self, step: &Step, holding: &Holding, baked: LaneSet) {
        self.lanes = LaneSet::NONE;
        self.stems.clear();
        let Some(words) = step.model_rows.map(|rows| rows.words()) else { return };
        for lane in (baked & holding.shown & !holding.fading).iter() {
            let Some((point, mask)) = locate(step, holding, lane) else { continue };
            let first = self.stems.len();
            let stems = holding.plan.branches[mask].iter().flatten().filter_map(|it| it.stem);
            self.stems.extend(stems.map(|stem| point.joint(step.isa, words, stem)));
            if self.stems[first..].iter().all(|stem| stem[SCALE].abs() >= MIN_STEM_SCALE) {
                self.overlays[lane] = (point, mask);
                self.lanes.set(lane, true);
            } else {
                self.stems.truncate(first);
            }
        }
    }

    /// Changes the `tiles`, which hold the lanes' baked poses at those `scales`.
    pub(super) fn apply(
        &self,
        step: &Step,
        holding: &Holding,
        scales: &[f32; LANES],
        tiles: &mut [Tile],
        ahead: &Lookahead,
    ) {
        let Some(words) = step.model_rows.map(|rows| rows.words()) else { return };
        let widen = |transform: [f32; 8]| bytemuck::must_cast::<_, Transform>(transform).widen();
        let mut stems = self.stems.iter();
        for lane in self.lanes.iter() {
            ahead.prefetch_some();
            let (point, mask) = self.overlays[lane];
            for branch in holding.plan.branches[mask].iter().flatten() {
                let mut change = DTransform { scale: scales[lane].into(), ..DTransform::IDENTITY };
                if let Some(stem) = branch.stem
                    && let Some(&overlays_own) = stems.next()
                {
                    let own = widen(*transform_mut(tiles, lane, stem));
                    change = own * widen(overlays_own).inverse();
                }
                let matrix = matrix(change.rotation.normalize(), change.scale);
                let shift = narrow_vector(change.position);
                Graft { words, point, joints: branch.joints.clone(), matrix, shift, tiles, lane }
                    .run(step.isa);
            }
        }
    }
}

fn locate(step: &Step, holding: &Holding, lane: usize) -> Option<(RowPoint, usize)> {
    let rows = step.model_rows?;
    let (layer, weight) = holding.holders.get(lane)?.layers.current.as_ref()?;
    if *weight != 1.0 || holding.plan.branches[layer.mask].is_none() {
        return None;
    }
    let cursor = layer.cursor.as_ref()?;
    let moment = cursor.moment(step.rig);
    let first_row = step.rig.tracks().first_rows[cursor.clip as usize];
    let point = rows.locate(first_row + moment.earlier, moment.share as f32)?;
    Some((point, layer.mask))
}

/// The columns of what a turn and a scale do to each half of a transform.
fn matrix(turn: DQuat, scale: f64) -> [[[f32; 4]; 2]; 4] {
    let axes = DMat3::from_quat(turn) * scale;
    let offset = |axis: DVec3| axis.extend(0.0).to_array().map(|part| part as f32);
    let [x, y, z, w] = narrow_rotation(turn);
    [
        [offset(axes.x_axis), [w, z, -y, -x]],
        [offset(axes.y_axis), [-z, w, x, -y]],
        [offset(axes.z_axis), [y, -x, w, -z]],
        [[0.0, 0.0, 0.0, scale as f32], [x, y, z, w]],
    ]
}
