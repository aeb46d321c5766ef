//! A spring's segment that hangs from the one before, from its last positions.

use glam::{Quat, Vec3};

use super::{Character, Joint};

/// The terms of `x'' + drag·x' + 2ζωu' + ω²u = force`, where `u` is the offset of `x`.
#[derive(Clone, Copy)]
pub struct Dynamics {
    pub omega: f32,
    pub zeta: f32,
    pub drag: f32,
    /// In world axes, at scale 1.
    pub force: Vec3,
}

/// What all of a spring's joints share in one step.
pub struct Moment<'a> {
    pub character: &'a Character,
    pub seconds: f32,
    /// Whether no velocity is known yet.
    pub is_first: bool,
    /// The share of the steady forces that has come on.
    pub eased: f32,
    /// The share of the root's motion that is not felt.
    pub inherit: f32,
    pub centre: Option<Joint>,
    /// The module's gain, if that is above 1, or else 1.
    pub boost: f32,
    /// The travel of the first segment's target, once that has been stepped.
    pub first_travel: Option<Vec3>,
}

impl Moment<'_> {
    pub fn inherited_turn(&self) -> Quat {
        let turn = self.character.now.root.turn() * self.character.before.root.turn().inverse();
        Quat::IDENTITY.lerp(turn, self.inherit)
    }

    /// The travel, in world axes, that is felt of a point which went from `was` to `now` in model space.
    pub fn felt_travel(&self, was: Vec3, now: Vec3) -> Vec3 {
        let root = self.character.now.root;
        let through_world = root.to_world(now) - self.character.before.root.to_world(was);
        through_world.as_vec3().lerp(root.turn() * (now - was), self.inherit)
    }

    /// The turn from model axes to the centre's, or else to the world's.
    fn inertial_axes(&self) -> Quat {
        self.centre.map_or(self.character.now.root.turn(), |centre| centre.rotation.inverse())
    }
}

/// A segment's end. Its vectors are in the inertial axes.
#[derive(Clone, Default)]
pub struct Bob {
    /// Where its parent carried it, in model space or the centre's.
    target: Vec3,
    /// The last step's travel of the target and of the end.
    target_travel: Vec3,
    travel: Vec3,
    /// From the target to the end, in the last step and the one before.
    offset: Vec3,
    earlier_offset: Vec3,
    /// The travel that a hit adds to the next step.
    hit: Vec3,
}

impl Bob {
    /// Steps the end of the `unbent` segment from `start`, and returns its offset. All are in model space.
    pub fn step(
        &mut self,
        moment: &mut Moment,
        dynamics: &Dynamics,
        start: Vec3,
        unbent: Vec3,
    ) -> Vec3 {
        let Moment { character, seconds, eased, .. } = *moment;
        let axes = moment.inertial_axes();
        let mut target = start + unbent;
        let mut target_travel = moment.felt_travel(self.target, target);
        if let Some(centre) = moment.centre {
            target = axes * (target - centre.position);
            target_travel = target - self.target;
        }
        if character.outcome.reset {
            *self = Self { target, ..Self::default() };
            return Vec3::ZERO;
        }
        let [last_target_travel, last_travel, offset, earlier_offset, hit] =
            [self.target_travel, self.travel, self.offset, self.earlier_offset, self.hit]
                .map(|it| moment.inherited_turn() * it);
        if character.outcome.suppressed {
            target_travel = last_target_travel;
        }
        let first_travel = *moment.first_travel.get_or_insert(target_travel);
        let felt = target_travel + first_travel * (moment.boost - 1.0);
        let last_travel = if moment.is_first { first_travel * moment.boost } else { last_travel };

        // Positions are taken from the segment's start. The equation is solved for the next one.
        let Dynamics { omega, zeta, drag, force } = *dynamics;
        let unbent = axes * unbent;
        let position = unbent - felt + offset;
        let mass = (1.0 / seconds.powi(2) + drag / (2.0 * seconds)).max(drag / seconds);
        let force = axes * character.now.root.turn().inverse() * force * character.scale * eased;
        let air = first_travel * moment.boost * (1.0 - eased);
        let hit = if moment.is_first { Vec3::ZERO } else { hit };
        let weighted = mass * (position + last_travel + hit) - drag * (last_travel - air) / seconds
            + zeta * omega * (unbent + earlier_offset) / seconds
            + omega * omega * (unbent - earlier_offset) / 2.0
            + force * moment.boost;
        let next = weighted.normalize_or_zero() * unbent.length();
        let travel = next - position;
        *self = Self {
            target,
            target_travel,
            travel,
            offset: next - unbent,
            earlier_offset: offset,
            hit: Vec3::ZERO,
        };
        axes.inverse() * self.offset
    }

    /// Adds a `velocity` in world axes.
    pub fn hit(&mut self, moment: &Moment, velocity: Vec3) {
        let in_model = moment.character.now.root.turn().inverse() * velocity;
        self.hit = moment.inertial_axes() * in_model * moment.seconds;
    }

    /// Moves the end by `push`, in model space.
    pub fn push(&mut self, moment: &Moment, push: Vec3) {
        self.offset += moment.inertial_axes() * push;
        self.travel += moment.inertial_axes() * push * moment.eased;
    }
}
