//! Moves whole poses, in both of the forms that they are held in.

use crate::lanes::{Isa, LaneSet, Simd, Whole, dispatch};
use crate::math::{Level, LevelColumn, QuatColumn, TransformColumn, Vec3, Vec3Column};
use crate::model_rows::twice;
use crate::tiles::{PairJoints, Tile};

/// Adds a vector to every joint's position. Other lanes keep their bits.
pub struct Shift<'a> {
    /// Metres, in model axes.
    pub shift: &'a Vec3Column,
    /// Which lanes.
    pub lanes: LaneSet,
    /// The poses as whole transforms.
    pub tiles: &'a mut [Tile],
    /// The joints that are held as columns too, in two lists that may overlap.
    pub held: [&'a [PairJoints]; 2],
    /// Those columns, two for each tile.
    pub columns: &'a mut [TransformColumn],
}

impl Shift<'_> {
    /// Runs the kernel.
    pub fn run(self, isa: Isa) {
        dispatch!(isa, |simd| self.shift(simd));
    }

    #[inline(always)]
    fn shift<S: Whole>(self, simd: S) {
        for lane in self.lanes.iter() {
            let [x, y, z] = self.shift.lane(lane);
            // Adding a negative zero changes no bit of the rest, as it does not in the columns.
            let shift = twice(simd, &[[x, y, z, -0.0], [-0.0; 4]]);
            for tile in &mut *self.tiles {
                let joints = &mut tile.0[lane];
                joints.store(joints.load(simd) + shift);
            }
        }
        let none = Vec3::splat(simd, [-0.0; 3]);
        let shift = self.lanes.load(simd).select(self.shift.load(simd), none);
        // Both lists are in order, so one walk finds each joint once.
        let [mut first, mut second] = self.held;
        while let Some(pair) =
            first.first().into_iter().chain(second.first()).map(|it| it.pair).min()
        {
            let mut has = [false; 2];
            for list in [&mut first, &mut second] {
                if let [head, rest @ ..] = *list
                    && head.pair == pair
                {
                    has = [has[0] | head.has[0], has[1] | head.has[1]];
                    *list = rest;
                }
            }
            for member in (0..2).filter(|&member| has[member]) {
                let position = &mut self.columns[2 * usize::from(pair) + member].position;
                position.store(position.load(simd) + shift);
            }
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
