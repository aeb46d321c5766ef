//! Columns of state that only some of a block's characters have.

use std::marker::PhantomData;

use afterswing_kernels::memory::addresses;
use afterswing_kernels::state::{Field, State};
use afterswing_kernels::{Column, LaneSet};

use super::forecast::Forecast;
use super::table::Tables;

/// No stored value of a sound record is larger.
const LARGEST: f32 = 1e9;

/// A `Head` and then some of `Each`, for some lanes of a block.
///
/// Unlike the columns that a stage claims, these exist only once a lane needs them, so a stage can
/// begin at any time and cost nothing until then.
pub(crate) struct ColumnTable<Head, Each> {
    lanes: LaneSet,
    columns: Box<[Column]>,
    marker: PhantomData<(Head, Each)>,
}

impl<Head, Each> Default for ColumnTable<Head, Each> {
    fn default() -> Self {
        Self { lanes: LaneSet::NONE, columns: Box::default(), marker: PhantomData }
    }
}

impl<Head: State, Each: State> ColumnTable<Head, Each> {
    /// The lanes that have an entry.
    #[inline]
    pub fn lanes(&self) -> LaneSet {
        self.lanes
    }

    /// Gives a lane an entry of zeros, with `count` of `Each`. That is the same for all lanes.
    pub fn clear(&mut self, lane: usize, count: usize) {
        self.provide(Head::WIDTH + count * Each::WIDTH);
        self.lanes.set(lane, true);
        for column in &mut self.columns {
            column.0[lane] = 0.0;
        }
    }

    /// Drops the entries of all but these `lanes`.
    #[inline]
    pub fn keep(&mut self, lanes: LaneSet) {
        self.lanes = self.lanes & lanes;
    }

    /// The columns. Some lane must have had an entry.
    #[inline]
    pub fn get_mut(&mut self) -> (&mut Head, &mut [Each]) {
        let (head, each) = self.columns.split_at_mut(Head::WIDTH);
        (&mut bytemuck::cast_slice_mut(head)[0], bytemuck::cast_slice_mut(each))
    }

    /// A lane's values in their stored order, if it has an entry.
    pub fn save(&self, lane: usize) -> Option<Vec<f32>> {
        let value = |column: usize| self.columns[column].0[lane];
        self.lanes.contains(lane).then(|| self.stored_order().into_iter().map(value).collect())
    }

    /// `None` unless the `values` are those of an entry with `count` of `Each`.
    pub fn restore(&mut self, lane: usize, count: usize, values: &[f32]) -> Option<()> {
        self.clear(lane, count);
        let order = self.stored_order();
        for (&column, &value) in order.iter().zip(values) {
            self.columns[column].0[lane] = value;
        }
        (order.len() == values.len() && values.iter().all(|it| it.abs() <= LARGEST)).then_some(())
    }

    fn provide(&mut self, width: usize) {
        if self.columns.len() != width {
            self.columns = vec![Column::default(); width].into();
        }
    }

    fn stored_order(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.columns.len());
        let mut add = |field: Field| order.extend(field.column..field.column + field.width);
        Head::visit(0, false, &mut add);
        for first in (Head::WIDTH..self.columns.len()).step_by(Each::WIDTH) {
            Each::visit(first, false, &mut add);
        }
        order
    }
}

impl<Head: State, Each: State> Tables for ColumnTable<Head, Each> {
    fn move_lane(&mut self, lane: usize, to: Option<(&mut Self, usize)>) {
        if let Some((other, other_lane)) = to.filter(|_| self.lanes.contains(lane)) {
            other.provide(self.columns.len());
            other.lanes.set(other_lane, true);
            for (source, target) in self.columns.iter().zip(&mut other.columns) {
                target.0[other_lane] = source.0[lane];
            }
        }
        self.lanes.set(lane, false);
    }

    #[inline]
    fn cover(&self, forecast: &mut Forecast) {
        if self.lanes.any() {
            forecast.cover(addresses(&self.columns));
        }
    }
}
