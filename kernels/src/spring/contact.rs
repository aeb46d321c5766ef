//! Keeps a segment in its cone and out of colliders, without changing its length.

use super::cone::Cone;
use super::{Collider, Model, Spring};
use crate::lanes::{F32, Mask, Simd};
use crate::math::{TINY, Vec3};

/// A segment is put this share of its length beyond a surface, so that rounding and a capsule's
/// slope do not leave it inside.
const SKIN: f32 = 1e-3;
/// Pushing a segment out of one collider can push it into another, or along a capsule.
const COLLISION_PASSES: usize = 12;
/// A segment and a capsule with a smaller squared sine than this between them count as parallel.
const PARALLEL: f32 = 1e-4;

/// A collider yields to a segment that starts within this many of its radii. At its very surface, the
/// way around it would change without bound for the least move.
const YIELD_WITHIN: f32 = 1.01;
/// The radius shrinks by this many times the depth of such a start.
const YIELD_RATE: f32 = 3.0;

/// A segment that is being placed, in model space.
#[derive(Clone, Copy)]
pub(super) struct Probe<S: Simd> {
    pub start: Vec3<S>,
    /// A unit vector.
    pub direction: Vec3<S>,
    pub length: F32<S>,
    /// The radius of the ball at the segment's end. The rest of the segment is a line.
    pub radius: F32<S>,
}

/// What is done to a segment that ends in a sphere or a capsule.
#[derive(Clone, Copy, PartialEq)]
enum Remedy {
    /// Its end is pushed straight out and put back at its length, as VRM does. It may still be inside.
    Nudge,
    /// It is turned until its end is outside.
    Clear,
    /// The same, unless it also starts inside. The turn that would clear such a segment can be wide
    /// and differ from step to step, and a pendulum would take that for speed.
    ClearFromOutside,
}

/// The search for a direction that is in nothing's way.
struct Search<S: Simd> {
    probe: Probe<S>,
    /// The lanes that take part, and those of them that have been turned.
    lanes: Mask<S>,
    blocked: Mask<S>,
    /// The free directions of the collider that turned each lane last.
    earlier: Cone<S>,
    /// Whether the current pass has turned no lane.
    is_clear: bool,
}

impl Spring<'_> {
    /// The lanes in which the probe cannot have its direction, and the direction that it gets.
    /// Colliders come last, and so win over the cone.
    #[inline(always)]
    pub(super) fn constrain<S: Simd>(
        &self,
        mut probe: Probe<S>,
        unbent: Vec3<S>,
        lanes: Mask<S>,
    ) -> (Mask<S>, Vec3<S>) {
        let simd = lanes.simd;
        let cone = Cone { axis: unbent, cosine: simd.splat(self.tuning.cone_cosine) };
        let blocked = lanes & probe.direction.dot(unbent).lt(cone.cosine);
        if blocked.any() {
            probe.direction = blocked.select(cone.confine(probe.direction), probe.direction);
        }
        let earlier = Cone { cosine: simd.splat(-2.0), ..cone };
        let mut search = Search { probe, lanes, blocked, earlier, is_clear: true };
        for pass in 0..COLLISION_PASSES {
            let remedy = match self.tuning.model {
                Model::Oscillators(_) => Remedy::Clear,
                Model::Pendulums { .. } if pass == 0 => Remedy::Nudge,
                Model::Pendulums { .. } => Remedy::ClearFromOutside,
            };
            search.is_clear = true;
            for (collider, solid) in self.tuning.colliders.iter().zip(&*self.solids) {
                let point = solid.point.load(simd);
                let axis = solid.axis.load(simd);
                let radius = solid.radius.load(simd);
                match collider {
                    Collider::Sphere { .. } => {
                        search.clear_end(point, radius, point, remedy);
                        search.clear_shaft(point, radius, point);
                    }
                    Collider::Capsule { .. } => {
                        let beside_start = nearest_on_line(point, axis, probe.start);
                        let beside_end = nearest_on_line(point, axis, search.probe.end());
                        search.clear_end(beside_end, radius, beside_start, remedy);
                        let beside_shaft = search.probe.nearest_on_line(point, axis);
                        search.clear_shaft(beside_shaft, radius, beside_start);
                    }
                    Collider::Plane { .. } => search.clear_plane(point, axis),
                }
            }
            if search.is_clear {
                break;
            }
        }
        (search.blocked, search.probe.direction)
    }
}

impl<S: Simd> Search<S> {
    /// Gets the segment's end out of a ball. The ball is part of a collider, whose middle is nearest
    /// to the segment's start at `beside_start`.
    #[inline(always)]
    fn clear_end(
        &mut self,
        centre: Vec3<S>,
        radius: F32<S>,
        beside_start: Vec3<S>,
        remedy: Remedy,
    ) {
        let Probe { start, direction, length, .. } = self.probe;
        let radius = radius + self.probe.radius;
        let outward = self.probe.end() - centre;
        let mut inside = self.lanes & outward.length_squared().lt(radius * radius);
        if remedy == Remedy::ClearFromOutside {
            inside = inside & (start - beside_start).length_squared().ge(radius * radius);
        }
        if !inside.any() {
            return;
        }
        if remedy == Remedy::Nudge {
            let pushed = centre + outward * (radius / outward.length().max(1e-9)) - start;
            let reach = pushed.length();
            self.turn(inside, reach.gt(1e-9).select(pushed * (1.0 / reach), direction));
        } else {
            let away = start - centre;
            let distance = away.length().max(1e-9);
            let padded = radius + length * SKIN;
            let cosine = (padded * padded - distance * distance - length * length)
                / (2.0 * distance * length);
            let axis = distance.gt(1e-9).select(away * (1.0 / distance), direction);
            self.confine(inside, Cone { axis, cosine });
        }
    }

    /// Turns the segment until it only touches such a ball that lies between its ends.
    ///
    /// A segment that starts inside, as hair does in a head's collider, cannot be cleared. The ball
    /// shrinks as the start goes in, so that the segment does not jump when it crosses the surface.
    #[inline(always)]
    fn clear_shaft(&mut self, centre: Vec3<S>, radius: F32<S>, beside_start: Vec3<S>) {
        let Probe { start, direction, length, .. } = self.probe;
        let away = start - centre;
        let distance_squared = away.length_squared();
        // The segment crosses a ball if it comes nearer to the centre than a tangent from its start.
        let inward = (-direction.dot(away)).min(length);
        let may_cross = inward.gt(0.0) & (distance_squared - radius * radius).lt(inward * inward);
        if !(self.lanes & may_cross).any() {
            return;
        }
        let depth = (radius * YIELD_WITHIN - (start - beside_start).length()).max(0.0);
        let radius = (radius - depth * YIELD_RATE).max(0.0);
        let tangent = (distance_squared - radius * radius).sqrt();
        let crosses = self.lanes & may_cross & radius.gt(0.0) & tangent.lt(inward);
        if crosses.any() {
            let per_distance = 1.0 / distance_squared.max(TINY).sqrt();
            let cosine = (radius * SKIN - tangent) * per_distance;
            self.confine(crosses, Cone { axis: away * per_distance, cosine });
        }
    }

    /// Turns the segment until its end is in front of a plane. The rest of it then is, if its start is.
    #[inline(always)]
    fn clear_plane(&mut self, point: Vec3<S>, normal: Vec3<S>) {
        let Probe { start, length, radius, .. } = self.probe;
        let surface = point.dot(normal) + radius;
        let behind = self.lanes & self.probe.end().dot(normal).lt(surface);
        if behind.any() {
            let cosine = (surface + length * SKIN - start.dot(normal)) / length;
            self.confine(behind, Cone { axis: normal, cosine });
        }
    }

    #[inline(always)]
    fn confine(&mut self, lanes: Mask<S>, free: Cone<S>) {
        self.turn(lanes, free.confine_with(&self.earlier, self.probe.direction));
        self.earlier = lanes.select(free, self.earlier);
    }

    #[inline(always)]
    fn turn(&mut self, lanes: Mask<S>, direction: Vec3<S>) {
        self.probe.direction = lanes.select(direction, self.probe.direction);
        self.blocked = self.blocked | lanes;
        self.is_clear = false;
    }
}

impl<S: Simd> Probe<S> {
    #[inline(always)]
    fn end(&self) -> Vec3<S> {
        self.start + self.direction * self.length
    }

    /// The point of the line from `from` to `from + line` that is nearest to the segment.
    #[inline(always)]
    fn nearest_on_line(&self, from: Vec3<S>, line: Vec3<S>) -> Vec3<S> {
        let across = self.direction.cross(line);
        let spread = across.length_squared().max(line.length_squared() * PARALLEL).max(TINY);
        let crossing = (from - self.start).cross(line).dot(across) / spread;
        // Either line may end before they cross, so each is clamped in turn.
        let on_line = nearest_on_line(from, line, self.point_at(crossing));
        nearest_on_line(from, line, self.point_at((on_line - self.start).dot(self.direction)))
    }

    /// The point of the segment that is nearest to being `distance` from its start.
    #[inline(always)]
    fn point_at(&self, distance: F32<S>) -> Vec3<S> {
        self.start + self.direction * distance.max(0.0).min(self.length)
    }
}

/// The point of the line from `from` to `from + line` that is nearest to `point`.
#[inline(always)]
fn nearest_on_line<S: Simd>(from: Vec3<S>, line: Vec3<S>, point: Vec3<S>) -> Vec3<S> {
    from + line * ((point - from).dot(line) / line.length_squared().max(TINY)).saturate()
}
