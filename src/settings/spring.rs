//! `[[spring]]` and `[[collider]]`: chains that swing about their animation.

use super::schema::{LARGE, choices, settings};
use super::{BodyPart, CompositionMode, Curve, DriverMode, presets};
use crate::{Error, Result};

choices! {
    /// What a spring's joints are drawn toward.
    pub enum SpringModel {
        /// Each joint is drawn to its animated position, whatever the joints before it do.
        Oscillator = "oscillator",
        /// Each segment hangs from the one before, and is drawn toward its animated angle to it.
        /// VRM's spring bones move like this.
        Pendulum = "pendulum",
    }
}

settings! {
    /// A chain whose joints are damped springs toward their animated positions.
    pub struct SpringSettings {
        /// What response rules call this module. Empty means the falloff bone's name.
        name: String = String::new();
        /// The first joint of the chain, which stays in place.
        anchor_bone: String = String::new();
        /// The last joint of the chain: a descendant of the anchor, or the anchor itself if that is
        /// a leaf or there is a `tip`.
        falloff_bone: String = String::new();
        /// A virtual joint after the last, which lets that one swing too, in `falloff_bone`'s space,
        /// in metres. Zero means none, except that a chain of one leaf bone gets one 7 cm further on.
        tip: [f64; 3] = [0.0; 3], -LARGE..=LARGE;
        /// Joints between the anchor and the falloff bone that do not bend, and do not count as the
        /// chain's.
        rigid_bones: Vec<String> = Vec::new();
        /// Whether each joint is drawn to its animated position, or hangs from the one before.
        model: SpringModel = SpringModel::Oscillator;
        /// The springs' undamped frequency, in Hz.
        frequency_hz: f64 = 2.5, 0.05..=60.0;
        /// A curve from a joint's place in the chain, 0 to 1, to a factor on the frequency.
        frequency_curve: Curve = Curve::line(2.0, 1.0), 0.0..=10.0;
        /// The springs' damping, as a share of critical damping. 0 swings for ever, and 1 just does
        /// not overshoot.
        damping_ratio: f64 = 0.4, 0.0..=10.0;
        /// A curve from a joint's place in the chain, 0 to 1, to a factor on the damping ratio.
        damping_curve: Curve = Curve::line(1.0, 1.0), 0.0..=10.0;
        /// The joints' downward acceleration beyond what the animation already shows, in m/s².
        gravity: f64 = 0.0, -1000.0..=1000.0;
        /// A steady acceleration of the joints in world space, in m/s².
        wind: [f64; 3] = [0.0; 3], -1000.0..=1000.0;
        /// A curve from a joint's place in the chain, 0 to 1, to a factor on gravity and wind.
        force_curve: Curve = Curve::line(1.0, 1.0), -10.0..=10.0;
        /// The acceleration against an oscillator's animated velocity or a pendulum's whole velocity,
        /// in m/s² for each m/s. It makes a chain stream.
        drag: f64 = 0.0, 0.0..=1000.0;
        /// A curve from a joint's place in the chain, 0 to 1, to a factor on the drag.
        drag_curve: Curve = Curve::line(1.0, 1.0), 0.0..=10.0;
        /// The share of the root's motion that the chain rides along with instead of feeling.
        inherit_root_motion: f64 = 0.0, 0.0..=1.0;
        /// A joint whose motion a pendulum rides along with instead of feeling. Empty means none.
        center_bone: String = String::new();
        /// The furthest that a joint bends, in degrees.
        cone_angle_degrees: f64 = 60.0, 0.0..=180.0;
        /// The names of the colliders that the chain stays out of.
        colliders: Vec<String> = Vec::new();
        /// The joints' own radius against colliders, in metres.
        radius: f64 = 0.02, 0.0..=1000.0;
        /// A curve from a joint's place in the chain, 0 to 1, to a factor on the radius.
        radius_curve: Curve = Curve::line(1.0, 1.0), 0.0..=10.0;
        /// How the response weight bears on the chain's swing.
        driver_mode: DriverMode = DriverMode::SignalBoost;
        /// How the chain combines with earlier springs.
        composition_mode: CompositionMode = CompositionMode::Additive;
    }
    shorthands {
        /// A kind of part whose starting values the spring takes. Stated keys win.
        preset: BodyPart;
    }
}

impl SpringSettings {
    /// A chain between two joints, with every other setting at its default.
    pub fn new(anchor: impl Into<String>, falloff: impl Into<String>) -> Self {
        Self { anchor_bone: anchor.into(), falloff_bone: falloff.into(), ..Self::default() }
    }

    /// A chain between two joints, with a starting point for that kind of part.
    pub fn preset(part: BodyPart, anchor: impl Into<String>, falloff: impl Into<String>) -> Self {
        Self {
            anchor_bone: anchor.into(),
            falloff_bone: falloff.into(),
            ..presets::part("spring", part)
        }
    }

    pub(crate) fn label(&self) -> &str {
        if self.name.is_empty() { &self.falloff_bone } else { &self.name }
    }

    pub(super) fn check(&self, table: &str) -> Result<()> {
        self.frequency_curve.check(&format!("{table}.frequency_curve"))?;
        self.damping_curve.check(&format!("{table}.damping_curve"))?;
        self.force_curve.check(&format!("{table}.force_curve"))?;
        self.drag_curve.check(&format!("{table}.drag_curve"))?;
        self.radius_curve.check(&format!("{table}.radius_curve"))?;
        let fault = |problem: &str| Err(Error::setting(format!("{table}.center_bone"), problem));
        if self.center_bone.is_empty() {
            Ok(())
        } else if self.model != SpringModel::Pendulum {
            fault("only a pendulum has a use for it")
        } else if self.inherit_root_motion > 0.0 {
            fault("it carries all of the root's motion, so inherit_root_motion must be 0")
        } else {
            Ok(())
        }
    }
}

choices! {
    /// A collider's shape.
    pub enum Shape {
        /// A ball of `radius` around `center`.
        Sphere = "sphere",
        /// All points within `radius` of the line from `center` to `end`.
        Capsule = "capsule",
        /// All points behind the plane through `center` that faces along `normal`.
        Plane = "plane",
    }
}

settings! {
    /// A solid that springs stay out of. It moves and scales with its joint.
    pub struct ColliderSettings {
        /// The name by which springs list the collider.
        name: String = String::new();
        /// The collider's shape.
        shape: Shape = Shape::Sphere;
        /// The joint that the collider moves with. Empty means the root.
        bone: String = String::new();
        /// A sphere's centre, a capsule's first end or a point of a plane, in `bone`'s space, in
        /// metres.
        center: [f64; 3] = [0.0; 3], -LARGE..=LARGE;
        /// A sphere's or a capsule's radius, in metres.
        radius: f64 = 0.1, 0.0..=1000.0;
        /// The joint that a capsule's other end moves with. Empty means `bone`.
        end_bone: String = String::new();
        /// A capsule's other end, in `end_bone`'s space, in metres.
        end: [f64; 3] = [0.0; 3], -LARGE..=LARGE;
        /// The direction of a plane's free side, in `bone`'s space.
        normal: [f64; 3] = [0.0, 1.0, 0.0], -LARGE..=LARGE;
    }
}

impl ColliderSettings {
    /// A collider on `bone`, with every other setting at its default.
    pub fn new(name: impl Into<String>, shape: Shape, bone: impl Into<String>) -> Self {
        Self { name: name.into(), shape, bone: bone.into(), ..Self::default() }
    }

    /// Refuses a key that the shape would ignore.
    pub(super) fn check(&self, table: &str) -> Result<()> {
        let plain = Self::default();
        let shape = self.shape;
        let unused = [
            ("end_bone", shape != Shape::Capsule && self.end_bone != plain.end_bone),
            ("end", shape != Shape::Capsule && self.end != plain.end),
            ("normal", shape != Shape::Plane && self.normal != plain.normal),
            ("radius", shape == Shape::Plane && self.radius != plain.radius),
        ];
        let fault =
            |key: &str, problem: String| Err(Error::setting(format!("{table}.{key}"), problem));
        match unused.into_iter().find(|&(_, is_set)| is_set) {
            Some((key, _)) => fault(key, format!("a {} has no use for it", shape.name())),
            None if self.name.is_empty() => fault("name", "is required".to_owned()),
            None if glam::DVec3::from(self.normal).length() < 1e-9 => {
                fault("normal", "must not be zero".to_owned())
            }
            None => Ok(()),
        }
    }
}
