//! Whose feet are planted in a step, and by what.

use afterswing_kernels::LaneSet;
use afterswing_kernels::feet::{Foot, Guide, Stance};

use super::plan::FeetPlan;
use crate::crowd::characters::Characters;
use crate::crowd::column_table::ColumnTable;
use crate::crowd::spawn::Detail;
use crate::crowd::stage::{LaneFlags, Step};
use crate::crowd::stages::movement::Motion;
use crate::rig::legs::MAX_LEGS;

/// The lanes of a block, by what is done to their feet.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a> {
    pub all: LaneSet,
    /// The agents with prints. The others' feet keep to their clips' contacts.
    pub guide: Option<Guide<'a>>,
    /// Those whose state starts anew.
    pub fresh: LaneSet,
    /// Those that stand on the crowd's ground, and those that fall toward it.
    pub grounded: LaneSet,
    pub airborne: LaneSet,
}

impl FeetPlan {
    /// Sorts the lanes, and gives those that start anew an entry of zeros.
    pub(super) fn lanes<'a>(
        &self,
        step: &Step,
        table: &mut ColumnTable<Stance, Foot>,
        characters: &Characters,
        motion: &Motion<'a>,
        flags: &LaneFlags,
    ) -> Lanes<'a> {
        let bodies = motion.guide();
        let guide = bodies.filter(|guide| !guide.prints.is_empty());
        let led = guide.map_or(LaneSet::NONE, |guide| guide.lanes);
        let mut all = bodies.map_or(LaneSet::NONE, |guide| guide.lanes);
        if self.is_for_all && step.detail != Detail::Asleep {
            all |= characters.occupied & !motion.led;
        }
        let mut airborne = LaneSet::NONE;
        for lane in (all & !led).iter() {
            let rotation = characters.roots.rotations.get(lane);
            // A root that leans has no level plane to plant feet in.
            all.set(lane, rotation.x.abs().max(rotation.z.abs()) < 1e-4);
            airborne.set(lane, characters.bodies[lane].air.is_some());
        }
        all = all & !flags.non_finite;

        let moved_at_once = flags.teleported | motion.jumped | flags.breaks.cut;
        let restarted = motion.agents.map_or(LaneSet::NONE, |agents| agents.moves.fresh);
        table.keep(all);
        let fresh = all & (!table.lanes() | restarted | (moved_at_once & !led));
        for lane in fresh.iter() {
            table.clear(lane, self.legs.len());
        }
        let grounded = if step.ground.is_some() { all & !airborne } else { LaneSet::NONE };
        Lanes { all, guide, fresh, grounded, airborne }
    }

    /// For each leg, the lanes whose clip has it planted.
    pub(super) fn contacts(
        &self,
        step: &Step,
        characters: &Characters,
        motion: &Motion,
        lanes: &Lanes,
    ) -> [LaneSet; MAX_LEGS] {
        let mut contacts = [LaneSet::NONE; MAX_LEGS];
        let led = lanes.guide.map_or(LaneSet::NONE, |guide| guide.lanes);
        for lane in (lanes.all & !led & !lanes.airborne).iter() {
            let Some(cursor) = motion.tables.shown_cursor(characters, lane) else { continue };
            let Some(frames) = self.contacts.get(cursor.clip as usize) else { continue };
            let frame =
                cursor.row / step.rig.timelines()[cursor.clip as usize].rows_per_frame as f64;
            // Between two frames, a foot is planted if it is in both.
            let at = |frame: f64| frames[(frame as usize).min(frames.len() - 1)];
            let planted = at(frame) & at(frame + 0.999);
            for (leg, contact) in contacts[..self.legs.len()].iter_mut().enumerate() {
                contact.insert_if(lane, planted >> leg & 1 != 0);
            }
        }
        contacts
    }
}
