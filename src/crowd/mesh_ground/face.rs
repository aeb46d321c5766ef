//! One triangle of floor, prepared for queries from above. A *place* is a world `x z`.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// How far beside or under a face a point still meets it, in metres. It closes the cracks that
/// rounding to f32 leaves between the parts of a model.
pub(super) const TOLERANCE: f64 = 2e-5;
/// The height of the normal of the steepest floor, which is the cosine of 70°.
const STEEPEST_FLOOR: f64 = 0.342;

/// The places between two corners.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rectangle {
    pub low: DVec2,
    pub high: DVec2,
}

impl Rectangle {
    pub const EMPTY: Self = Self { low: DVec2::INFINITY, high: DVec2::NEG_INFINITY };

    pub fn size(self) -> DVec2 {
        self.high - self.low
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }
}

/// A side of a face. A place is inside it if `inward · place ≥ least`.
#[derive(Clone, Copy, Debug)]
struct Edge {
    inward: DVec2,
    least: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Face {
    /// The world heights of the highest and the lowest corner.
    pub top: f64,
    pub bottom: f64,
    edges: [Edge; 3],
    /// The face's plane, as its rise per metre along X and Z and its height at the origin.
    slope: DVec2,
    height_at_origin: f64,
    /// The unit normal that leads upward.
    pub normal: DVec3,
    pub bounds: Rectangle,
}

impl Face {
    /// `None` for a wall, or a triangle with no area.
    pub fn floor(corners: [DVec3; 3]) -> Option<Self> {
        let [a, b, c] = corners;
        let wound = (b - a).cross(c - a).try_normalize()?;
        let side = wound.y.signum();
        let normal = wound * side;
        if normal.y < STEEPEST_FLOOR {
            return None;
        }
        let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| {
            let inward = (from.xz() - to.xz()).perp().normalize() * side;
            Edge { inward, least: inward.dot(from.xz()) - TOLERANCE }
        });
        let slope = -normal.xz() / normal.y;
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        Some(Self {
            top: high.y,
            bottom: low.y,
            edges,
            slope,
            height_at_origin: a.y - slope.dot(a.xz()),
            normal,
            bounds: Rectangle { low: low.xz() - TOLERANCE, high: high.xz() + TOLERANCE },
        })
    }

    #[inline(always)]
    pub fn covers(&self, place: DVec2) -> bool {
        self.edges.iter().all(|edge| edge.inward.dot(place) >= edge.least)
    }

    #[inline(always)]
    pub fn height_at(&self, place: DVec2) -> f64 {
        self.height_at_origin + self.slope.dot(place)
    }

    /// A range of X that holds all of the face from `near` to `far` along Z.
    pub fn span_between(&self, near: f64, far: f64) -> [f64; 2] {
        let mut left = self.bounds.low.x;
        let mut right = self.bounds.high.x;
        for Edge { inward, least } in self.edges {
            let needed = least - (inward.y * near).max(inward.y * far);
            if inward.x > 0.0 {
                left = left.max(needed / inward.x);
            } else if inward.x < 0.0 {
                right = right.min(needed / inward.x);
            }
        }
        [left, right]
    }
}
