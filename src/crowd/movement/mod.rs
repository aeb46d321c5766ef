//! What moves a root: animation, the caller's velocity, sources, gravity and the ground.
//!
//! All of it is scalar f64, because roots are.

mod calls;
mod collision;
mod ground;
mod montage;
mod replication;
mod source;
mod state;
mod walking;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

pub use calls::Movement;
pub(super) use calls::check_translation_scale;
pub use collision::Move;
pub use ground::{Ground, HeightField, Plane};
pub use montage::MontagePosition;
pub(super) use montage::Montages;
pub use replication::{Owner, Proxy};
pub(super) use source::Sources;
pub use source::{Finish, Source, SourceId};
pub use state::MovementState;
pub(super) use state::VisibleError;
pub(super) use walking::meet_ground;

use super::character::Character;
use super::plan::Plan;
use super::playback::Stride;
use super::supplied::Place;
use crate::math::Planar;

/// A character's velocity, and what it is asked to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Body {
    /// The latest step's real velocity.
    pub measured: DVec3,
    /// The velocity that carries over. Additive sources are not in it, so that it never has to be
    /// recovered from what a wall has left of their sum.
    velocity: DVec3,
    /// Whether that is still on its way back to the character's own pace.
    sliding: bool,
    /// Whether the latest step had an additive part, and whether it went up.
    pushed: bool,
    rose: bool,
    pub air: Option<Air>,
    /// The caller's velocity, in place of the clip's.
    pub wanted: Option<DVec3>,
    /// The rotation to turn toward, in place of the clip's yaw.
    heading: Option<DQuat>,
}

/// What is known of the ground under a falling character.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Air {
    /// As of the last query.
    pub distance: f64,
    floor: f64,
    /// Steps until the next.
    wait: u32,
}

impl Body {
    /// Over a ground, an upward part launches a walker, and is otherwise gravity's business.
    pub fn want(&mut self, velocity: DVec3, has_ground: bool) {
        self.wanted = Some(if has_ground { velocity.with_y(0.0) } else { velocity });
        if has_ground && self.air.is_none() && velocity.y > 0.0 {
            self.velocity.y = velocity.y;
            self.air = Some(Air { distance: 0.0, floor: f64::MIN, wait: 0 });
        }
    }

    /// Metres over the ground that was last found. Unlike the queried distance, it is never stale.
    #[inline]
    pub fn clearance(&self, root: Place) -> f32 {
        self.air.map_or(0.0, |air| (root.position.y - air.floor) as f32)
    }

    /// Hands the root back to the clips.
    pub fn release(&mut self) {
        (self.wanted, self.heading) = (None, None);
    }

    /// Drops its momentum.
    pub fn stop(&mut self) {
        (self.velocity, self.sliding, self.air) = (DVec3::ZERO, false, None);
    }

    /// Its momentum is carried through `turn`, or lost.
    pub fn teleport(&mut self, facing: DQuat, turn: Option<DQuat>) {
        self.heading = self.heading.map(|_| facing);
        self.velocity = turn.map_or(DVec3::ZERO, |turn| turn * self.velocity);
        self.sliding &= turn.is_some();
    }

    /// After a teleport, the last query says nothing.
    pub fn forget_ground(&mut self) {
        self.air.iter_mut().for_each(|air| air.wait = 0);
    }

    /// A walker that has been given an upward velocity is as good as in the air.
    #[inline]
    fn is_airborne(&self, plan: &Plan) -> bool {
        plan.ground.is_some() && (self.air.is_some() || self.velocity.y > 0.0)
    }

    /// Heads for the character's own pace, which has no grip in the air.
    #[inline]
    fn walk(&mut self, own: DVec3, plan: &Plan) {
        let own = if plan.ground.is_some() { own.with_y(self.velocity.y) } else { own };
        if self.is_airborne(plan) {
            if self.wanted.is_some() && !self.sliding {
                self.velocity = own;
            }
        } else if self.sliding {
            self.velocity = self.velocity.move_towards(own, plan.movement.braking);
            self.sliding = self.velocity != own;
        } else {
            self.velocity = own;
        }
    }

    /// Applies gravity, and returns the mean velocity over the step, which makes a fall exact.
    #[inline]
    fn fall(&mut self, plan: &Plan) -> DVec3 {
        let (before, settings) = (self.velocity, &plan.config.movement);
        if self.is_airborne(plan) {
            let sped_up = before.y - settings.gravity * plan.seconds;
            self.velocity.y = sped_up.max(-settings.terminal_velocity);
        }
        before.midpoint(self.velocity)
    }
}

impl Character {
    /// Whether nothing but its base clip moves it, as is so for most of a crowd.
    #[inline(always)]
    pub(in crate::crowd) fn is_plain(&self, plan: &Plan) -> bool {
        let Body { sliding, wanted, heading, .. } = &self.body;
        self.controls.is_none()
            && self.playback.fading.is_empty()
            && plan.ground.is_none()
            && !sliding
            && wanted.is_none()
            && heading.is_none()
    }

    /// The first half of [`Character::advance`], for one that is plain.
    #[inline(always)]
    pub(in crate::crowd) fn play_plainly(&mut self, plan: &Plan) -> Stride {
        let mut stride = self.playback.cursor.advance(plan.seconds, &plan.rig);
        stride.travel =
            stride.travel.scaled(f64::from(self.scale) * plan.config.root_motion.translation_scale);
        self.pending.cut |= stride.crossed_cut;
        stride
    }

    /// The second half.
    #[inline(always)]
    pub(in crate::crowd) fn follow_plainly(&mut self, travel: Planar, plan: &Plan) {
        let velocity =
            self.root.rotation * travel.position() * plan.config.simulation.fixed_rate_hz;
        (self.body.velocity, self.body.pushed, self.body.rose) =
            (velocity, false, velocity.y > 0.0);
        self.root.position += velocity * plan.seconds;
        self.root.rotation = renormalised(travel.turned(self.root.rotation));
    }

    /// Plays one step of its clips, and moves the root to where it would be at `time` with nothing
    /// in its way. The stride's travel is the animation's, in metres.
    #[inline]
    pub(in crate::crowd) fn advance(&mut self, time: f64, plan: &Plan) -> Stride {
        let playing = if self.supplied_pose().is_some() { 0.0 } else { plan.seconds };
        let mut stride = self.playback.advance(playing, &plan.rig);
        let montage = self.advance_montage(plan);
        let own_scale = self.controls.as_ref().and_then(|controls| controls.translation_scale);
        let scale =
            f64::from(self.scale) * own_scale.unwrap_or(plan.config.root_motion.translation_scale);
        stride.travel = montage.unwrap_or(stride.travel).scaled(scale);
        self.pending.cut |= stride.crossed_cut && self.shows_base();

        let Some(controls) = &mut self.controls else {
            self.follow(stride.travel, false, plan);
            return stride;
        };
        controls.error = controls.error.and_then(|error| error.faded(plan.movement.error_kept));
        if let Some(supplied) = &mut controls.root {
            supplied.unconsumed = supplied.unconsumed * stride.travel;
            self.root = supplied.at(time, &plan.config.simulation);
        } else {
            self.follow(stride.travel, montage.is_some(), plan);
        }
        stride
    }

    /// Translation first, and rotation after it. A montage's travel is `exclusive`.
    #[inline]
    fn follow(&mut self, travel: Planar, exclusive: bool, plan: &Plan) {
        let (root, body) = (&mut self.root, &mut self.body);
        let mut sources = self.controls.as_mut().map(|it| &mut it.sources).filter(|it| it.any());
        let push = sources.as_mut().map(|it| it.advance(root.position, exclusive, plan));
        let push = push.unwrap_or_default();
        let animated = root.rotation * travel.position() * plan.config.simulation.fixed_rate_hz;

        let mean = if let Some(overriding) = push.overriding {
            body.velocity = overriding.last;
            overriding.mean
        } else {
            if exclusive {
                let rise = if plan.ground.is_some() { body.velocity.y } else { animated.y };
                (body.velocity, body.sliding) = (animated.with_y(rise), false);
            } else {
                body.walk(body.wanted.unwrap_or(animated), plan);
            }
            body.fall(plan)
        };
        let mean = mean + push.additive.unwrap_or_default();
        (body.pushed, body.rose) = (push.additive.is_some(), mean.y > 0.0);
        root.position += mean * plan.seconds;
        if let Some(sources) = sources {
            sources.retire(body);
        }

        let turned = match body.heading {
            Some(heading) if !exclusive => turn_toward(root.rotation, heading, plan.movement.turn),
            None if !exclusive && body.wanted.is_some() => return,
            _ => travel.turned(root.rotation),
        };
        root.rotation = renormalised(turned);
        if exclusive {
            // A montage that turns the character must not be undone when it ends.
            body.heading = None;
        }
    }
}

/// One Newton step is enough to stop a product of unit quaternions from drifting.
#[inline(always)]
fn renormalised(rotation: DQuat) -> DQuat {
    rotation * (1.5 - 0.5 * rotation.length_squared())
}

/// Turns by no more than the angle whose half has that sine and cosine.
fn turn_toward(from: DQuat, to: DQuat, (sin, cos): (f64, f64)) -> DQuat {
    let turn = to * from.conjugate();
    if turn.w.abs() >= cos {
        return to;
    }
    let axis = turn.xyz().normalize_or(DVec3::Y) * sin.copysign(turn.w);
    DQuat::from_xyzw(axis.x, axis.y, axis.z, cos) * from
}
