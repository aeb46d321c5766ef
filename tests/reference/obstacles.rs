//! Turns a spring's segment into its cone, and out of its colliders.

use afterswing::Skeleton;
use afterswing::settings::*;
use glam::{Mat3, Quat, Vec3};

use super::{Joint, arc};

/// A segment is put this share of its length beyond a surface.
const SKIN: f32 = 1e-3;

pub struct Obstacles {
    cone_cosine: f32,
    is_pendulum: bool,
    colliders: Vec<(ColliderSettings, [Option<usize>; 2])>,
}

/// In model space.
#[derive(Clone, Copy)]
pub struct Segment {
    pub start: Vec3,
    pub direction: Vec3,
    pub length: f32,
    /// The radius of the joint at its end.
    pub radius: f32,
}

/// The directions within an angle of an axis, as the axis and the angle's cosine.
type Cone = (Vec3, f32);

pub fn vector(parts: [f64; 3]) -> Vec3 {
    Vec3::from(parts.map(|part| part as f32))
}

/// `direction`, turned toward `axis` until their cosine is `cosine`.
fn confine(direction: Vec3, axis: Vec3, cosine: f32) -> Vec3 {
    let away = arc(axis, direction).normalize_or(axis.any_orthonormal_vector());
    Quat::from_axis_angle(away, cosine.clamp(-1.0, 1.0).acos()) * axis
}

/// The same, but on the rim of an `earlier` cone too if it would leave that.
fn confine_with(direction: Vec3, cone: Cone, earlier: &mut Option<Cone>) -> Vec3 {
    let ((axis, cosine), confined) = (cone, confine(direction, cone.0, cone.1));
    let Some((other, other_cosine)) = earlier.replace(cone) else { return confined };
    let (across, sine) = axis.cross(other).normalize_and_length();
    let planes = Mat3::from_cols(axis, other, across).transpose();
    if confined.dot(other) >= other_cosine || sine <= 0.1 {
        return confined;
    }
    let between = planes.inverse() * Vec3::new(cosine, other_cosine, 0.0);
    match 1.0 - between.length_squared() {
        ..0.0 => confined,
        left => between + across * left.sqrt().copysign(direction.dot(across)),
    }
}

fn nearest_between([from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    if from == to {
        return from;
    }
    from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
}

impl Segment {
    fn end(&self) -> Vec3 {
        self.start + self.direction * self.length
    }

    /// The point of a capsule's `axis` that is nearest to the segment. It is where the two lines
    /// cross, or else an end of one of them is involved.
    fn nearest_of(&self, axis: [Vec3; 2]) -> Vec3 {
        let own = [self.start, self.end()];
        let line = axis[1] - axis[0];
        let normal = self.direction.cross(self.direction.cross(line));
        let share = (self.start - axis[0]).dot(normal) / line.dot(normal);
        let crossing = share.is_finite().then(|| axis[0] + line * share.clamp(0.0, 1.0));
        let candidates = crossing.into_iter().chain(own.map(|end| nearest_between(axis, end)));
        let gap = |point: &Vec3| nearest_between(own, *point).distance(*point);
        candidates.chain(axis).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap()
    }

    /// The free directions, if the segment ends in a ball.
    fn ends_in(&self, centre: Vec3, radius: f32) -> Option<Cone> {
        let radius = radius + self.radius;
        let (away, distance) = (self.start - centre).normalize_and_length();
        let cosine =
            ((radius + self.length * SKIN).powi(2) - distance.powi(2) - self.length.powi(2))
                / (2.0 * distance * self.length);
        (self.end().distance(centre) < radius).then_some((away, cosine))
    }

    /// The direction to the nearest point of a ball's surface, if the segment ends in the ball.
    fn nudged(&self, centre: Vec3, radius: f32) -> Option<Vec3> {
        let (outward, distance) = (self.end() - centre).normalize_and_length();
        let depth = radius + self.radius - distance;
        (depth > 0.0).then(|| (self.end() + outward * depth - self.start).normalize())
    }

    /// The free directions, if the segment is steeper than a tangent to a capsule which it can reach.
    fn passes_through(&self, axis: [Vec3; 2], radius: f32) -> Option<Cone> {
        let clearance = nearest_between(axis, self.start).distance(self.start);
        let radius = radius.min(radius + 3.0 * (clearance - 1.01 * radius));
        let (away, distance) = (self.start - self.nearest_of(axis)).normalize_and_length();
        let tangent = ((distance - radius) * (distance + radius)).sqrt();
        let is_steeper = self.direction.dot(away) < -tangent / distance;
        (radius > 0.0 && tangent < self.length && is_steeper)
            .then_some((away, (radius * SKIN - tangent) / distance))
    }

    /// The free directions, if the segment ends behind a plane.
    fn ends_behind(&self, point: Vec3, normal: Vec3) -> Option<Cone> {
        let rise = self.radius + self.length * SKIN - (self.start - point).dot(normal);
        ((self.end() - point).dot(normal) < self.radius).then_some((normal, rise / self.length))
    }
}

impl Obstacles {
    pub fn new(skeleton: &Skeleton, config: &Config, spring: &SpringSettings) -> Self {
        let collider = |name: &String| {
            let it = config.collider.iter().find(|it| it.name == *name).unwrap();
            let bone = skeleton.find(&it.bone).ok();
            (it.clone(), [bone, skeleton.find(&it.end_bone).ok().or(bone)])
        };
        Self {
            is_pendulum: spring.model == SpringModel::Pendulum,
            cone_cosine: spring.cone_angle_degrees.to_radians().cos() as f32,
            colliders: spring.colliders.iter().map(collider).collect(),
        }
    }

    /// The direction that a segment gets instead of its own, if it is in anything's way.
    pub fn constrain(
        &self,
        wanted: Segment,
        unbent: Vec3,
        pose: &[Joint],
        scale: f32,
    ) -> Option<Vec3> {
        let is_overbent = wanted.direction.dot(unbent) < self.cone_cosine;
        let mut allowed = is_overbent.then(|| confine(wanted.direction, unbent, self.cone_cosine));
        let mut earlier = None;
        let segment = |allowed: Option<Vec3>| Segment {
            direction: allowed.unwrap_or(wanted.direction),
            ..wanted
        };
        let mut turn = |allowed: &mut Option<Vec3>, test: &dyn Fn(&Segment) -> Option<Cone>| {
            let segment = segment(*allowed);
            if let Some(free) = test(&segment) {
                *allowed = Some(confine_with(segment.direction, free, &mut earlier));
            }
        };
        let root = Joint { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale };
        for pass in 0..12 {
            for (collider, bones) in &self.colliders {
                let [bone, end_bone] = bones.map(|bone| bone.map_or(root, |it| pose[it]));
                let place = |on: Joint, at| on.position + on.rotation * vector(at) * on.scale;
                let centre = place(bone, collider.center);
                if collider.shape == Shape::Plane {
                    let normal = bone.rotation * vector(collider.normal).normalize();
                    turn(&mut allowed, &|it| it.ends_behind(centre, normal));
                    continue;
                }
                let is_capsule = collider.shape == Shape::Capsule;
                let axis =
                    [centre, if is_capsule { place(end_bone, collider.end) } else { centre }];
                let radius = collider.radius as f32 * bone.scale;
                let centre = nearest_between(axis, segment(allowed).end());
                let clearance = nearest_between(axis, wanted.start).distance(wanted.start);
                if self.is_pendulum && pass == 0 {
                    allowed = segment(allowed).nudged(centre, radius).or(allowed);
                } else if !self.is_pendulum || clearance >= radius + wanted.radius {
                    turn(&mut allowed, &|it| it.ends_in(centre, radius));
                }
                turn(&mut allowed, &|it| it.passes_through(axis, radius));
            }
        }
        allowed
    }
}
