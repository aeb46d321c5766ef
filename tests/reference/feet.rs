//! Planted feet for a biped that plays clips, and the body that trails an agent's point.
//!
//! Everything is in world space and f64. Legs are a hip, a knee, an ankle and a toe in a row.

use std::f64::consts::{PI, TAU};

use afterswing::Ground;
use afterswing::settings::{FeetSettings, TrajectorySettings};
use glam::{DQuat, DVec3};

/// A joint's position and rotation.
pub type Placed = (DVec3, DQuat);

fn wrap(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

fn ease(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn level(vector: DVec3) -> DVec3 {
    vector.with_y(0.0)
}

fn arc(from: DVec3, to: DVec3) -> DQuat {
    DQuat::from_rotation_arc(from.normalize(), to.normalize())
}

/// What the rig says of a leg, with its lengths in metres.
#[derive(Clone, Copy)]
pub struct Build {
    pub length: f64,
    pub heel: f64,
    pub tip: f64,
    /// The body's left, in the ankle's own axes.
    pub left: DVec3,
}

#[derive(Clone, Copy, Default)]
struct Foot {
    toe: DVec3,
    yaw: f64,
    animated: (DVec3, f64),
    planted: bool,
    release: f64,
    /// The height and the slope of the ground that it is over, and of the one that it lands on.
    ground: (f64, DVec3),
    landing: (f64, DVec3),
}

pub struct Feet<'a> {
    settings: &'a FeetSettings,
    ground: &'a dyn Ground,
    build: Build,
    seconds: f64,
    feet: Option<[Foot; 2]>,
    /// The smoothed height of the ground under the body, and the pelvis's drop from there.
    rise: f64,
    drop: f64,
}

impl<'a> Feet<'a> {
    pub fn new(
        settings: &'a FeetSettings,
        ground: &'a dyn Ground,
        build: Build,
        seconds: f64,
    ) -> Self {
        Self { settings, ground, build, seconds, feet: None, rise: 0.0, drop: 0.0 }
    }

    /// Solves the `legs` of a body whose root is at the height `floor`. Returns how far the body rises.
    pub fn step(&mut self, legs: &mut [[Placed; 4]; 2], planted: [bool; 2], floor: f64) -> f64 {
        let is_new = self.feet.is_none();
        let mut feet = self.feet.unwrap_or_default();
        for (leg, foot) in feet.iter_mut().enumerate() {
            self.move_foot(foot, &legs[leg], planted[leg], floor, is_new);
        }
        let mean = (feet[0].ground.0 + feet[1].ground.0) / 2.0;
        self.rise += (mean - self.rise) * if is_new { 1.0 } else { 12.0 * self.seconds };

        let goals = [0, 1].map(|leg| self.place_foot(&feet[leg], &legs[leg], floor));
        let needed = goals[0]
            .2
            .max(goals[1].2)
            .clamp(0.0, self.settings.max_pelvis_drop * self.build.length);
        let fastest =
            if is_new { f64::MAX } else { self.drop + 2.0 * self.build.length * self.seconds };
        self.drop = needed.min(fastest).max(self.drop * (1.0 - 10.0 * self.seconds));

        let lift = self.rise - floor - self.drop;
        for (leg, (ankle, turn, _)) in goals.into_iter().enumerate() {
            let twist = wrap(feet[leg].yaw - feet[leg].animated.1);
            legs[leg] = self.reach(
                legs[leg].map(|(at, turn)| (at + DVec3::Y * lift, turn)),
                ankle,
                turn,
                twist,
            );
        }
        self.feet = Some(feet);
        lift
    }

    fn move_foot(
        &self,
        foot: &mut Foot,
        leg: &[Placed; 4],
        planted: bool,
        floor: f64,
        is_new: bool,
    ) {
        let left = leg[2].1 * self.build.left;
        let (toe, yaw) = (level(leg[3].0), (-left.z).atan2(left.x));
        if is_new {
            *foot = Foot {
                toe,
                yaw,
                animated: (toe, yaw),
                release: 1.0,
                ground: (floor, DVec3::ZERO),
                ..*foot
            };
        }
        let release = if planted {
            0.0
        } else {
            (foot.release + self.seconds / self.settings.release_time).min(1.0)
        };
        let carried = (8.0 * release).min(1.0);
        let kept = if planted {
            1.0
        } else {
            (1.0 - ease(release)) / (1.0 - ease(foot.release)).max(1e-5)
        };
        let moved = (toe - foot.animated.0) * carried;
        foot.toe =
            toe + ((foot.toe + moved - toe) * kept).clamp_length_max(0.4 * self.build.length);
        foot.yaw = yaw
            + (wrap(foot.yaw + wrap(yaw - foot.animated.1) * carried - yaw) * kept)
                .clamp(-0.9, 0.9);

        let ahead = DQuat::from_rotation_y(foot.yaw) * DVec3::Z;
        let (tip, heel) = (ahead * self.build.tip, ahead * -self.build.heel);
        let goal = foot.toe + moved * (0.08 / self.seconds);
        let (leading, trailing) = if moved.dot(ahead) >= 0.0 { (tip, heel) } else { (heel, tip) };
        let probe =
            if foot.landing.0 < foot.ground.0 { foot.toe + trailing } else { goal + leading };
        if is_new || !(planted && foot.planted) {
            let [at_tip, at_heel] = [tip, heel].map(|end| self.surface(goal + end, goal));
            foot.landing = if at_tip.0 >= at_heel.0 { at_tip } else { at_heel };
        }
        let mut height = foot.landing.0;
        if !planted {
            height = height.max(self.surface(probe, foot.toe).0.min(foot.ground.0.max(height)));
        }
        let fastest = 3.5 * self.build.length * self.seconds;
        foot.ground.0 += (height - foot.ground.0).clamp(-fastest, fastest);
        foot.ground.1 = foot.ground.1.lerp(foot.landing.1, 15.0 * self.seconds);
        if is_new {
            foot.ground = foot.landing;
        }
        (foot.animated, foot.planted, foot.release) = ((toe, yaw), planted, release);
    }

    /// The height at `point` of the plane that lies under `probe`, and its slope.
    fn surface(&self, probe: DVec3, point: DVec3) -> (f64, DVec3) {
        let (mut height, mut normal) = ([0.0], [[0.0; 3]]);
        self.ground.surfaces(&[probe.with_y(100.0).into()], &mut height, &mut normal);
        let slope = level(DVec3::from(normal[0])) / -normal[0][1];
        (height[0] + slope.dot(point - probe), slope)
    }

    fn reach_of(&self, [hip, knee, ankle]: [DVec3; 3]) -> f64 {
        ((hip.distance(knee) + knee.distance(ankle)) * self.settings.soft_extension)
            .max(hip.distance(ankle))
    }

    /// Where the ankle goes, how the foot turns, and the drop that the leg needs.
    fn place_foot(&self, foot: &Foot, leg: &[Placed; 4], floor: f64) -> (DVec3, DQuat, f64) {
        let [hip, knee, ankle, toe] = leg.map(|joint| joint.0);
        let reach = self.reach_of([hip, knee, ankle]);
        let length = hip.distance(knee) + knee.distance(ankle);
        let slope =
            foot.ground.1.clamp_length_max(self.settings.max_tilt_degrees.to_radians().tan());
        let turn =
            arc(DVec3::Y, DVec3::Y - slope) * DQuat::from_rotation_y(foot.yaw - foot.animated.1);
        let instep = turn * (ankle - toe);
        let toe = foot.toe.with_y(foot.ground.0 + toe.y - floor);

        let hip = hip + DVec3::Y * (self.rise - floor);
        let to_hip = hip - DVec3::Y * self.drop - toe;
        let distance = to_hip.distance(instep);
        let gain = (distance - (to_hip.length() - instep.length())).max(0.02 * length);
        let trails =
            (20.0 * level(to_hip).dot(-instep) / (length * instep.length())).clamp(0.0, 1.0);
        let heel_lift = ((distance - reach) / gain).clamp(0.0, 0.7) * trails;
        let heel_turn = arc(instep, instep.lerp(to_hip.normalize() * instep.length(), heel_lift));
        let ankle = toe + heel_turn * instep;
        let highest = (reach * reach - level(hip - ankle).length_squared()).max(0.0).sqrt();
        (ankle, heel_turn * turn, hip.y - ankle.y - highest)
    }

    /// Two bones by the law of cosines. The toe's rotation is left alone.
    fn reach(&self, leg: [Placed; 4], goal: DVec3, turn: DQuat, twist: f64) -> [Placed; 4] {
        let [hip, knee, ankle, toe] = leg.map(|joint| joint.0);
        let (upper, lower) = (hip.distance(knee), knee.distance(ankle));
        let start = self.reach_of([hip, knee, ankle]);
        let room = (0.9995 * (upper + lower) - start).max(1e-12);
        let excess = (hip.distance(goal) - start).max(0.0);
        let distance = hip.distance(goal).min(start) + room * excess / (room + excess);

        let twist = DQuat::from_rotation_y(0.6 * twist);
        let down = (goal - hip).normalize();
        let swing = arc(twist * (ankle - hip), down) * twist;
        let hinge = (swing * (ankle - hip).cross(knee - hip)).normalize();
        let angle = ((upper * upper + distance * distance - lower * lower)
            / (2.0 * upper * distance))
            .acos();
        let new_knee = hip + DQuat::from_axis_angle(hinge, angle) * down * upper;
        let new_ankle = hip + down * distance;
        [
            (hip, arc(swing * (knee - hip), new_knee - hip) * swing * leg[0].1),
            (new_knee, arc(swing * (ankle - knee), new_ankle - new_knee) * swing * leg[1].1),
            (new_ankle, turn * leg[2].1),
            (new_ankle + turn * (toe - ankle), leg[3].1),
        ]
    }
}

/// An agent's body, which started at rest, and the heading that it takes from its course.
#[derive(Default)]
pub struct Trailing {
    pub position: DVec3,
    pub heading: f64,
    point: DVec3,
    velocity: DVec3,
    lead: DVec3,
    drift: DVec3,
    spring: f64,
    turn: f64,
}

impl Trailing {
    /// `size` is the body's, as a multiple of a human's.
    pub fn step(&mut self, settings: &TrajectorySettings, point: DVec3, size: f64, seconds: f64) {
        self.lead = self.lead.lerp((point - self.point) / seconds, 10.0 * seconds);
        self.point = point;
        let max_lag = settings.max_lag * size;
        let needed = 2.0 * self.lead.length() / (0.7 * max_lag);
        self.spring = needed.max(self.spring * (1.0 - 2.0 * seconds)).max(5.5);
        let drawn = self.velocity + (point - self.position) * self.spring.powi(2) * seconds;
        let free = self.position + drawn * seconds / (1.0 + self.spring * seconds).powi(2);
        let position = point + (free - point).clamp_length_max(max_lag);
        self.velocity = (position - self.position) / seconds;
        self.position = position;

        let brisk = (self.drift.length().max(self.velocity.length()) / size.sqrt() - 0.25).max(0.0);
        self.drift = self.drift.lerp(self.velocity, ((1.5 + 12.0 * brisk) * seconds).min(1.0));
        let speed = self.drift.length();
        let share = 1.0 - (-settings.heading_smoothing_rate * seconds).exp();
        let certainty = ease(speed / settings.standing_speed - 1.0);
        let eagerness = (speed / (0.7 * size.sqrt())).min(1.0);
        let limit = settings.max_turn_rate_degrees.to_radians() * seconds;
        let wanted = wrap(self.drift.x.atan2(self.drift.z) - self.heading) * certainty * share;
        self.turn += (wanted.clamp(-limit, limit) * eagerness - self.turn)
            * (24.0 * seconds).max(3.0 * share).min(1.0);
        self.heading = wrap(self.heading + self.turn);
    }
}
