//! Moves whole poses, in both of the forms that they are held in.

use wide::f32x4;

use crate::lanes::{Isa, LANES, LaneSet, Quad, Simd, dispatch};
use crate::math::{Level, LevelColumn, QuatColumn, TransformColumn, Vec3, Vec3Column};
use crate::tiles::Tile;

/// How many lanes' shifts are kept in registers at once.
const HELD_LANES: usize = 8;

/// The joints that a [`Shift`] moves in each form. A joint may be in both.
#[derive(Clone, Default)]
pub struct ShiftedJoints {
    /// Those that it moves in the tiles.
    pub in_tiles: Vec<u16>,
    /// Those that it moves in the columns.
    pub in_columns: Vec<u16>,
}

/// Adds a vector to joints' positions. Other lanes keep their bits.
pub struct Shift<'a> {
    /// Metres, in model axes.
    pub shift: &'a Vec3Column,
    /// Which lanes.
    pub lanes: LaneSet,
    /// Which joints.
    pub joints: &'a ShiftedJoints,
    /// The poses as whole transforms.
    pub tiles: &'a mut [Tile],
    /// The poses as columns.
    pub columns: &'a mut [TransformColumn],
}

impl Shift<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| {
            // Adding a negative zero changes no bit.
            let none = Vec3::splat(simd, [-0.0; 3]);
            let shift = self.lanes.load(simd).select(self.shift.load(simd), none);
            for &joint in &self.joints.in_columns {
                let position = &mut self.columns[usize::from(joint)].position;
                position.store(position.load(simd) + shift);
            }
            let mut by_lane = Vec3Column::default();
            by_lane.store(shift);
            for first in (0..LANES).step_by(HELD_LANES) {
                shift_tiles(self.tiles, &self.joints.in_tiles, &by_lane, first);
            }
        });
    }
}

/// Moves `joints` in the [`HELD_LANES`] lanes from the `first`.
#[inline(always)]
fn shift_tiles(tiles: &mut [Tile], joints: &[u16], shift: &Vec3Column, first: usize) {
    let mut shifts = [f32x4::ZERO; HELD_LANES];
    for (lane, own) in (first..).zip(&mut shifts) {
        let [x, y, z] = shift.lane(lane);
        *own = f32x4::from_array([x, y, z, -0.0]);
    }
    for &joint in joints {
        let lanes = &mut tiles[usize::from(joint / 2)].0[first..first + HELD_LANES];
        for (pair, shift) in lanes.iter_mut().zip(shifts) {
            let position: &mut Quad = &mut pair.quads_mut()[usize::from(joint % 2 * 2)];
            *position = (f32x4::from_array(*position) + shift).to_array();
        }
    }
}

/// Makes a `shift` of a level `offset` in world axes, for upright roots. It is zero in other `lanes`.
pub fn to_model_axes(
    isa: Isa,
    offset: &LevelColumn,
    rotation: &QuatColumn,
    lanes: LaneSet,
    shift: &mut Vec3Column,
) {
    dispatch!(isa, |simd| {
        let offset = offset.load(simd).seen_from(Level::ahead_of(rotation.load(simd)));
        shift.store(lanes.load(simd).select(offset, Level::zero(simd)).at_height(simd.splat(0.0)));
    });
}
