//! One character's movement as data: exporting it, replaying it, and taking it over.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::calls::check_translation_scale;
use super::montage::Playing;
use super::{Body, Move, Sources, meet_ground};
use crate::crowd::character::Character;
use crate::crowd::plan::Plan;
use crate::crowd::playback::Playback;
use crate::crowd::supplied::{Place, checked_velocity};
use crate::crowd::{CharacterId, Crowd, Detail, Teleport};
use crate::error::require;
use crate::{Error, Result, Root};

const FORMAT_VERSION: u8 = 1;
/// An error below this no longer shows, in metres and in half-radians.
const UNSEEN: f64 = 1e-5;

/// All that decides how one character moves on: its root, velocity, clip, montage and sources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MovementState {
    step: u64,
    root: Place,
    body: Body,
    playback: Playback,
    montage: Option<Playing>,
    sources: Sources,
    translation_scale: Option<f64>,
}

impl MovementState {
    /// How many steps its crowd had run.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// The root, without any smoothing.
    pub fn root(&self) -> Root {
        self.root.to_root()
    }

    /// A version byte, and then the state. The transport must deliver it whole or not at all.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![FORMAT_VERSION]).expect("writing to memory cannot fail")
    }

    /// Reads what [`MovementState::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (&version, body) = bytes.split_first().unwrap_or((&FORMAT_VERSION, &[]));
        require!(
            version == FORMAT_VERSION,
            "a movement state has format version {version}, and this build reads {FORMAT_VERSION}"
        );
        let damaged = |error| Error::Argument(format!("a movement state is damaged: {error}"));
        postcard::from_bytes(body).map_err(damaged)
    }

    pub(super) fn check(&self, plan: &Plan) -> Result<()> {
        let sound = Place::checked(&self.root()).is_ok()
            && self.body.is_sound()
            && self.playback.is_sound(&plan.rig)
            && self.montage.as_ref().is_none_or(|playing| playing.is_sound(plan))
            && self.sources.is_sound()
            && check_translation_scale(self.translation_scale).is_ok();
        require!(sound, "a movement state is damaged, or is for other clips or montages");
        Ok(())
    }
}

impl Body {
    pub(in crate::crowd) fn is_sound(&self) -> bool {
        self.velocity.is_finite()
            && self.wanted.is_none_or(|it| checked_velocity(it.into()).is_ok())
            && self.heading.is_none_or(DQuat::is_normalized)
            && self.air.is_none_or(|air| air.distance.is_finite() && air.floor.is_finite())
    }
}

/// How far the root that is shown still is from the real one, after a correction.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::crowd) struct VisibleError {
    offset: DVec3,
    turn: DQuat,
}

impl VisibleError {
    pub fn added_to(self, root: Place) -> Place {
        Place { position: root.position + self.offset, rotation: self.turn * root.rotation }
    }

    pub(super) fn faded(self, kept: f64) -> Option<Self> {
        let (offset, turn) = (self.offset * kept, DQuat::IDENTITY.lerp(self.turn, kept));
        (offset.length().max(turn.xyz().length()) > UNSEEN).then_some(Self { offset, turn })
    }
}

/// A copy of a character that runs only its movement.
pub(super) struct Replay<'a> {
    plan: &'a Plan,
    step: u64,
    character: Character,
}

impl<'a> Replay<'a> {
    pub fn new(crowd: &'a Crowd, id: CharacterId, state: &MovementState) -> Result<Self> {
        state.check(&crowd.plan)?;
        let own = crowd.roster.get(id)?;
        require!(
            own.supplied_root().is_none(),
            "character {id} has its root set by the caller; release it first"
        );
        let (root, body, playback) = (state.root, state.body, state.playback.clone());
        let mut character =
            Character { root, body, playback, controls: None, held: None, ..own.clone() };
        let controls = character.controls_mut();
        controls.montages.playing.clone_from(&state.montage);
        controls.sources.clone_from(&state.sources);
        controls.translation_scale = state.translation_scale;
        Ok(Self { plan: &crowd.plan, step: state.step, character })
    }

    pub fn run_until(&mut self, step: u64, collide: &mut dyn FnMut(&mut [Move])) {
        while self.step < step {
            let (start, plan) = (self.character.root, self.plan);
            self.character.advance(0.0, plan);
            let mut moves = [self.character.proposal(start.position, plan)];
            collide(&mut moves);
            self.character.accept(start.position, moves[0].to, plan);
            meet_ground([Some(&mut self.character)], &[start], plan);
            self.step += 1;
        }
    }

    /// Makes the calls that led from one state to another of the same step.
    pub fn redo(&mut self, [before, after]: [&MovementState; 2]) {
        let Self { character, plan, .. } = self;
        if after.playback != before.playback {
            character.playback.clone_from(&after.playback);
        }
        if after.body.heading != before.body.heading {
            character.body.heading = after.body.heading;
        }
        let launched = after.body.air.is_some() && before.body.air.is_none();
        match after.body.wanted {
            Some(wanted) if launched || Some(wanted) != before.body.wanted => {
                let wanted = if launched { wanted.with_y(after.body.velocity.y) } else { wanted };
                character.body.want(wanted, plan.ground.is_some());
            }
            None if before.body.wanted.is_some() => character.body.wanted = None,
            _ => (),
        }
        if after.root != before.root {
            character.root = after.root;
        }
        let controls = character.controls.get_or_insert_default();
        if after.montage != before.montage {
            controls.montages.playing.clone_from(&after.montage);
        }
        if after.translation_scale != before.translation_scale {
            controls.translation_scale = after.translation_scale;
        }
        controls.sources.redo([&before.sources, &after.sources], &mut character.body);
    }

    pub fn finish(self) -> MovementState {
        self.character.export(self.step)
    }
}

impl Character {
    fn export(&self, step: u64) -> MovementState {
        let controls = self.controls.as_ref();
        MovementState {
            step,
            root: self.root,
            body: self.body,
            playback: self.playback.clone(),
            montage: controls.and_then(|controls| controls.montages.playing.clone()),
            sources: controls.map(|controls| controls.sources.clone()).unwrap_or_default(),
            translation_scale: controls.and_then(|controls| controls.translation_scale),
        }
    }
}

impl Crowd {
    /// A character's movement, for a [`Proxy`](crate::Proxy) or an [`Owner`](crate::Owner) in a
    /// crowd with the same rig, config and ground. A root that is set is exported as one that
    /// keeps its latest velocity, and a sleeper as one that stands still.
    pub fn export_movement(&self, id: CharacterId) -> Result<MovementState> {
        let character = self.roster.get(id)?;
        let mut state = character.export(self.steps());
        if self.detail(id)? == Detail::Asleep {
            state.body = Body { wanted: Some(DVec3::ZERO), ..Body::default() };
            (state.playback.cursor.speed, state.montage, state.sources) = Default::default();
        } else if let Some(supplied) = character.supplied_root() {
            let wanted = supplied.velocity.or(Some(state.body.measured));
            state.body = Body { wanted, ..Body::default() };
        }
        Ok(state)
    }

    /// Takes over a state that has been replayed to now. The jump is carried like a teleport's,
    /// and only what is shown glides, so neither the analysis nor a chain feels it.
    pub(super) fn take_movement(&mut self, id: CharacterId, state: MovementState) -> Result<()> {
        let (shown, settings) = (self.roster.get(id)?.shown_root(), &self.config().movement);
        let (offset, fade) =
            (shown.position - state.root.position, settings.network_smoothing_time);
        let is_near = offset.length() <= settings.max_smoothing_distance;
        let was_teleported = self.roster.get(id)?.pending.teleported;
        let history = if is_near { Teleport::CarryHistory } else { Teleport::ResetHistory };
        self.teleport(id, state.root(), history)?;

        let (character, plan) = self.touch_with_plan(id)?;
        character.pending.teleported = was_teleported || !is_near;
        character.body = Body { measured: character.body.measured, ..state.body };
        character.pending.cut |=
            character.playback.catch_up(state.playback, 2.0 * fade) && character.shows_base();
        let controls = character.controls_mut();
        let turn = shown.rotation * state.root.rotation.conjugate();
        controls.error = is_near.then_some(VisibleError { offset, turn });
        controls.sources = state.sources;
        controls.translation_scale = state.translation_scale;
        character.correct_montage(state.montage, plan);
        Ok(())
    }
}
