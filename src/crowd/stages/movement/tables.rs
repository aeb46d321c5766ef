//! What moves only some characters, and its stored form.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::montage::{Montages, Playing};
use super::plan::MovementPlan;
use super::sources::Sources;
use crate::Result;
use crate::crowd::characters::Characters;
use crate::crowd::crossfade::Crossfade;
use crate::crowd::cursor::Cursor;
use crate::crowd::layers::{Layer, Layers, WHOLE_BODY};
use crate::crowd::passage::Passage;
use crate::crowd::place::Place;
use crate::crowd::stored::{self, restore_optional};
use crate::crowd::supplied::{SuppliedPose, SuppliedRoot};
use crate::crowd::table::{Table, tables};
use crate::error::require;
use crate::math::Planar;
use crate::rig::timeline::Moment;

/// An error below this no longer shows, in metres and in half-radians.
const UNSEEN: f64 = 1e-5;

tables! {
    /// An entry goes when its feature ends, so a character pays only while it uses one.
    struct MovementTables {
        /// The base clips that are fading out.
        crossfades: Table<Crossfade<Cursor>>,
        supplied_roots: Table<SuppliedRoot>,
        supplied_poses: Table<SuppliedPose>,
        montages: Table<Montages>,
        sources: Table<Sources>,
        /// In place of `root_motion.translation_scale`.
        translation_scales: Table<f64>,
        errors: Table<VisibleError>,
        moved: Table<Moved>,
        /// What the body played in its latest step, if the config has notifies. No snapshot needs it.
        played: Table<Vec<Passage>>,
    }
}

/// A root that has moved ahead of the rest of its step.
pub(crate) struct Moved {
    /// Where it was.
    pub start: Place,
    /// The animation's travel in metres, and where the base clip has come to.
    pub travel: Planar,
    pub moment: Moment,
    /// Whether its base clip has ended on the way, and whether its montage has.
    pub ended: [bool; 2],
}

/// One character's entries, in a snapshot.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MovementRecord {
    pub crossfade: Option<stored::Crossfade<stored::Cursor>>,
    pub supplied_root: Option<stored::SuppliedRoot>,
    pub supplied_pose: Option<stored::SuppliedPose>,
    pub montage: Option<stored::Montage>,
    pub montage_layers: Option<stored::Layers>,
    pub sources: Vec<stored::Active>,
    pub translation_scale: Option<f64>,
    pub error: Option<stored::VisibleError>,
}

/// How far the root that is shown still is from the real one, after a correction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VisibleError {
    pub offset: DVec3,
    pub turn: DQuat,
}

impl VisibleError {
    /// What is left when a share of it is `kept`, unless that no longer shows.
    pub fn faded(self, kept: f64) -> Option<Self> {
        let offset = self.offset * kept;
        let turn = DQuat::IDENTITY.lerp(self.turn, kept);
        (offset.length().max(turn.xyz().length()) > UNSEEN).then_some(Self { offset, turn })
    }
}

impl MovementTables {
    /// Whether a character's base clip shows at all, from under any montage.
    pub fn shows_base(&self, lane: usize) -> bool {
        self.montages.get(lane).is_none_or(|montages| !montages.layers.is_opaque())
    }

    pub fn playing_montage(&self, lane: usize) -> Option<&Playing> {
        self.montages.get(lane)?.playing.as_ref()
    }

    /// The clip that shows on the whole body: a montage, or else the base clip unless the caller
    /// supplies the pose.
    #[inline]
    pub fn shown_cursor(&self, characters: &Characters, lane: usize) -> Option<Cursor> {
        match self.playing_montage(lane) {
            Some(playing) => Some(playing.cursor),
            None => (!self.supplied_poses.has(lane)).then(|| characters.cursors.get(lane)),
        }
    }

    /// A character's root, with what is left of a correction's error.
    #[inline]
    pub fn shown_root(&self, characters: &Characters, lane: usize) -> Place {
        let root = characters.roots.get(lane);
        match self.errors.get(lane) {
            Some(error) => Place {
                position: root.position + error.offset,
                rotation: error.turn * root.rotation,
            },
            None => root,
        }
    }

    /// Gives newly supplied samples the time of the tick's end.
    #[inline]
    pub fn stamp(&mut self, characters: &mut Characters, now: f64, plan: &MovementPlan) {
        for (_, root) in self.supplied_roots.iter_mut() {
            root.stamp(now, &plan.teleport);
        }
        for (lane, pose) in self.supplied_poses.iter_mut() {
            if pose.stamp(now, &plan.config.simulation) {
                characters.pending_mut(lane).gap = true;
            }
        }
    }

    /// Gives a character these sources, or no entry if there are none.
    pub fn set_sources(&mut self, lane: usize, sources: Sources) {
        self.sources.set(lane, Some(sources).filter(Sources::any));
    }

    pub fn save(&self, lane: usize, plan: &MovementPlan) -> Option<MovementRecord> {
        let rig = &plan.rig;
        let save_error = |error: &VisibleError| stored::VisibleError {
            offset: error.offset.into(),
            turn: error.turn.into(),
        };
        let record = MovementRecord {
            crossfade: self.crossfades.get(lane).map(|it| it.save(|cursor| cursor.save(rig))),
            supplied_root: self.supplied_roots.get(lane).map(SuppliedRoot::save),
            supplied_pose: self.supplied_poses.get(lane).map(SuppliedPose::save),
            montage: self.playing_montage(lane).map(|playing| playing.save(plan)),
            montage_layers: self.montages.get(lane).map(|it| it.layers.save(rig)),
            sources: self.sources.get(lane).map(Sources::save).unwrap_or_default(),
            translation_scale: self.translation_scales.get(lane).copied(),
            error: self.errors.get(lane).map(save_error),
        };
        (record != MovementRecord::default()).then_some(record)
    }

    /// `None` if no step could run the record.
    pub fn restore(
        &mut self,
        lane: usize,
        record: &MovementRecord,
        plan: &MovementPlan,
    ) -> Option<()> {
        let rig = &plan.rig;
        let crossfade = restore_optional(&record.crossfade, |it| restore_crossfade(it, plan))?;
        self.crossfades.set(lane, crossfade);
        let root = restore_optional(&record.supplied_root, SuppliedRoot::restore)?;
        self.supplied_roots.set(lane, root);
        let pose = restore_optional(&record.supplied_pose, |it| SuppliedPose::restore(it, rig))?;
        self.supplied_poses.set(lane, pose);

        let is_montage = |layer: &Layer| layer.mask == WHOLE_BODY && layer.cursor.is_some();
        let playing = restore_optional(&record.montage, |it| Playing::restore(it, plan))?;
        let layers =
            restore_optional(&record.montage_layers, |it| Layers::restore(it, rig, is_montage))?;
        if playing.is_some() || layers.is_some() {
            self.montages.set(lane, Some(Montages { playing, layers: layers.unwrap_or_default() }));
        }

        self.set_sources(lane, Sources::restore(&record.sources)?);
        check_translation_scale(record.translation_scale).ok()?;
        self.translation_scales.set(lane, record.translation_scale);
        let error = restore_optional(&record.error, |error| {
            let offset = DVec3::from(error.offset);
            let turn = DQuat::from_array(error.turn);
            (offset.is_finite() && turn.is_finite()).then_some(VisibleError { offset, turn })
        })?;
        self.errors.set(lane, error);
        Some(())
    }
}

/// A base clip's crossfade. `None` unless it is under way, and has a clip to fade out.
pub(super) fn restore_crossfade(
    record: &stored::Crossfade<stored::Cursor>,
    plan: &MovementPlan,
) -> Option<Crossfade<Cursor>> {
    let crossfade = Crossfade::restore(record, |cursor| Cursor::restore(cursor, &plan.rig))?;
    (crossfade.is_fading() && !crossfade.leaving.is_empty()).then_some(crossfade)
}

pub(crate) fn check_translation_scale(scale: Option<f64>) -> Result<()> {
    let scale = scale.unwrap_or(1.0);
    require!((0.0..=100.0).contains(&scale), "a translation scale of {scale} is outside 0 to 100");
    Ok(())
}
