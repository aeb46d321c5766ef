//! What the caller tells the signals: its own signals, and distances to the ground.

use afterswing_kernels::signals::Signal;
use afterswing_kernels::{Column, Vec3Column};
use serde::{Deserialize, Serialize};

use crate::crowd::stored;
use crate::crowd::table::{Table, tables};

/// One custom signal of one character.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sent {
    /// The magnitude that is held.
    pub level: f32,
    /// The magnitude and direction of what begins in the next step.
    pub onset: Option<(f32, [f32; 3])>,
}

/// How a custom signal began, in the lanes in which it did.
#[derive(Clone, Copy, Default)]
pub(crate) struct Onset {
    pub magnitude: Column,
    pub direction: Vec3Column,
}

tables! {
    /// What the caller has said about some of a block's characters.
    struct SignalTables {
        /// Metres above the ground.
        ground_distances: Table<f32>,
        /// An entry for each custom signal.
        sent: Table<Vec<Sent>>,
    }
}

/// One character's entries, in a snapshot.
#[derive(Serialize, Deserialize)]
pub(crate) struct SignalRecord {
    pub ground_distance: Option<f32>,
    pub sent: Vec<stored::Sent>,
}

impl SignalTables {
    /// Drops what would have begun in a character's next step.
    pub fn forget_onsets(&mut self, lane: usize) {
        for sent in self.sent.get_mut(lane).into_iter().flatten() {
            sent.onset = None;
        }
    }

    /// Fills an entry of `signals` and of `onsets` for each custom signal.
    #[inline]
    pub(super) fn take_sent(&mut self, signals: &mut [Signal], onsets: &mut [Onset]) {
        signals.fill(Signal::default());
        for (lane, all) in self.sent.iter_mut() {
            for ((sent, signal), onset) in all.iter_mut().zip(&mut *signals).zip(&mut *onsets) {
                signal.magnitude.0[lane] = sent.level;
                if let Some((magnitude, direction)) = sent.onset.take() {
                    signal.magnitude.0[lane] = sent.level.max(magnitude);
                    signal.began.set(lane, true);
                    signal.reported.set(lane, true);
                    onset.magnitude.0[lane] = magnitude;
                    onset.direction.set_lane(lane, direction);
                }
            }
        }
    }

    pub(super) fn save(&self, lane: usize) -> Option<SignalRecord> {
        let ground_distance = self.ground_distances.get(lane).copied();
        let all = self.sent.get(lane).into_iter().flatten();
        let sent = Vec::from_iter(all.map(|&Sent { level, onset }| stored::Sent { level, onset }));
        (ground_distance.is_some() || !sent.is_empty())
            .then_some(SignalRecord { ground_distance, sent })
    }

    /// `None` if the record is for another `count` of custom signals.
    pub(super) fn restore(
        &mut self,
        lane: usize,
        record: SignalRecord,
        count: usize,
    ) -> Option<()> {
        let restore = |stored::Sent { level, onset }| Sent { level, onset };
        let sent = Vec::from_iter(record.sent.into_iter().map(restore));
        let is_sound = sent.is_empty() || sent.len() == count;
        self.ground_distances.set(lane, record.ground_distance);
        self.sent.set(lane, Some(sent).filter(|sent| !sent.is_empty()));
        is_sound.then_some(())
    }
}
