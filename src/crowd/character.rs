//! The part of a character that is scalar: its root, its clips and what is pending for it.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::cues::{Boundary, Sent};
use super::held::Held;
use super::movement::{Body, Montages, Sources, VisibleError};
use super::plan::Plan;
use super::playback::{Cursor, Playback, Stride};
use super::supplied::{Place, SuppliedPose, SuppliedRoot};
use super::warp::Yaw;
use super::{CharacterId, Play};
use crate::settings::SimulationSettings;
use crate::{Rig, Root};

/// A new character: where it stands, how large it is and what it plays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Spawn {
    pub(crate) root: Root,
    pub(crate) scale: f32,
    pub(crate) play: Play,
    /// What frames and events call it, in place of its id.
    pub(crate) label: Option<NonZeroU64>,
}

impl Spawn {
    /// At `root`, at scale 1, looping the rig's first clip.
    pub fn at(root: Root) -> Self {
        Self { root, scale: 1.0, play: Play::clip(0), label: None }
    }

    /// Scales the pose, the clips' travel and the linear thresholds.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Plays this instead.
    pub fn playing(self, play: Play) -> Self {
        Self { play, ..self }
    }
}

/// How much work a character gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Detail {
    /// Everything that is configured.
    Full,
    /// It moves and animates, with no secondary motion and no analysis.
    PoseOnly,
    /// Its clip and root stand still, and it shows its source pose. It costs next to nothing.
    Asleep,
}

/// What a teleport does to secondary motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Teleport {
    /// History is dropped, and the next step shows the source pose.
    ResetHistory,
    /// History moves and turns with the character, as if nothing had happened.
    CarryHistory,
}

/// What the next step has to know about calls since the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Pending {
    /// Its lane holds no usable history.
    pub fresh: bool,
    /// Its lane holds nothing of its own at all, which implies `fresh`.
    pub seated: bool,
    /// Nobody saw it here a step ago, so nothing needs to ease in.
    pub appeared: bool,
    pub teleported: bool,
    pub cut: bool,
    pub gap: bool,
    pub collided: bool,
    pub boundary: Boundary,
}

/// What only some characters have. It is boxed to keep the rest small.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Controls {
    pub root: Option<SuppliedRoot>,
    pub pose: Option<SuppliedPose>,
    /// The caller's response weight for each module. Missing ones are 0.
    pub responses: Vec<f32>,
    pub ground_distance: Option<f32>,
    /// For each custom signal.
    pub signals: Vec<Sent>,
    /// For each region: the caller's stage value, and its strength.
    pub authored: Vec<Option<(f64, f32)>>,
    pub montages: Montages,
    pub sources: Sources,
    /// In place of `root_motion.translation_scale`.
    pub translation_scale: Option<f64>,
    pub error: Option<VisibleError>,
    pub warp_velocities: Option<[[f32; 3]; 2]>,
    /// Where it was and how its clips went on, if it has moved ahead of the rest of its step.
    #[serde(skip)]
    pub moved: Option<(Place, Stride)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Character {
    pub id: u64,
    pub label: Option<NonZeroU64>,
    pub root: Place,
    pub body: Body,
    pub yaw: Yaw,
    pub scale: f32,
    pub playback: Playback,
    pub pending: Pending,
    /// Whether it is between the start and the end of a marked action.
    pub in_window: bool,
    pub controls: Option<Box<Controls>>,
    pub held: Option<Box<Held>>,
    /// While it sleeps: how many slots of the ring do not show it yet.
    #[serde(skip)]
    pub unpublished: u8,
}

impl Character {
    pub fn new(id: CharacterId, root: Place, spawn: &Spawn, rig: &Rig) -> Self {
        Self {
            id: id.to_bits(),
            label: spawn.label,
            root,
            body: Body::default(),
            yaw: Yaw::default(),
            scale: spawn.scale,
            playback: Playback::new(&spawn.play, rig),
            pending: Pending { fresh: true, seated: true, appeared: true, ..Pending::default() },
            in_window: false,
            controls: None,
            held: None,
            unpublished: 0,
        }
    }

    #[inline]
    pub fn id(&self) -> CharacterId {
        CharacterId::from_bits(self.id)
    }

    pub fn controls_mut(&mut self) -> &mut Controls {
        self.controls.get_or_insert_default()
    }

    #[inline]
    pub fn supplied_root(&self) -> Option<&SuppliedRoot> {
        self.controls.as_ref()?.root.as_ref()
    }

    #[inline]
    pub fn supplied_pose(&self) -> Option<&SuppliedPose> {
        self.controls.as_ref()?.pose.as_ref()
    }

    /// The clips that show: its montage or else its base clip, and then its overlay's.
    #[inline]
    pub fn cursors(&self) -> impl Iterator<Item = &Cursor> {
        let montage = self.controls.as_ref().and_then(|controls| controls.montages.cursor());
        let base = self.supplied_pose().is_none().then_some(&self.playback.cursor);
        let overlay = self.held.as_ref().and_then(|it| it.layers.current.as_ref()?.cursor.as_ref());
        montage.or(base).into_iter().chain(overlay)
    }

    /// Whether its base clip shows at all, from under any montage.
    pub fn shows_base(&self) -> bool {
        self.controls.as_ref().is_none_or(|controls| !controls.montages.layers.is_opaque())
    }

    /// What frames and events call it.
    #[inline]
    pub fn published_id(&self) -> CharacterId {
        CharacterId::from_bits(self.label.map_or(self.id, NonZeroU64::get))
    }

    /// The root, with what is left of a correction's error.
    #[inline]
    pub fn shown_root(&self) -> Place {
        let error = self.controls.as_ref().and_then(|controls| controls.error);
        error.map_or(self.root, |error| error.added_to(self.root))
    }

    /// Metres over the crowd's ground, if it walks or falls on one.
    #[inline]
    pub fn ground_distance(&self, plan: &Plan) -> Option<f64> {
        let is_grounded = plan.ground.is_some() && self.supplied_root().is_none();
        is_grounded.then(|| self.body.air.map_or(0.0, |air| air.distance))
    }

    /// Puts the root at `place` as of `time`, with no way there. Any velocity carries on from it.
    pub fn place(&mut self, place: Place, time: f64) {
        self.root = place;
        self.body.forget_ground();
        let Some(controls) = &mut self.controls else { return };
        controls.error = None;
        controls.root.iter_mut().for_each(|supplied| supplied.restart(place, time));
    }

    /// Gives newly supplied samples the time of the frame's end.
    pub fn stamp(&mut self, now: f64, settings: &SimulationSettings) {
        if let Some(pose) = self.held.as_mut().and_then(|held| held.custom.as_mut()) {
            pose.stamp(now, settings);
        }
        let Some(controls) = &mut self.controls else { return };
        if let Some(root) = &mut controls.root {
            root.stamp(now, settings);
        }
        if let Some(pose) = &mut controls.pose {
            self.pending.gap |= pose.stamp(now, settings);
        }
    }
}
