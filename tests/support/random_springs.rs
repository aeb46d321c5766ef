//! Seeded springs and colliders.

use afterswing::Skeleton;
use afterswing::settings::*;

use super::random::Random;

impl Random {
    pub(super) fn add_springs(&mut self, skeleton: &Skeleton, config: &mut Config) {
        for index in 0..self.below(3) {
            let (anchor, tip) = self.limb(skeleton);
            let mut spring = SpringSettings::new(anchor, tip);
            spring.name = format!("spring{index}");
            spring.frequency_hz = self.within(1.0, 6.0);
            spring.damping_ratio = self.pick(&[0.15, 0.5, 1.0, 2.0]);
            spring.damping_curve = Curve::line(1.0, self.pick(&[1.0, 0.6]));
            spring.gravity = self.pick(&[0.0, 5.0]);
            spring.wind = self.vector(3.0).as_dvec3().into();
            spring.drag = self.pick(&[0.0, 2.0]);
            spring.inherit_root_motion = self.pick(&[0.0, 0.4, 1.0]);
            spring.cone_angle_degrees = self.pick(&[10.0, 45.0, 180.0]);
            spring.driver_mode = self.pick(&[
                DriverMode::MotionOnly,
                DriverMode::SignalGated,
                DriverMode::SignalBoost,
            ]);
            spring.composition_mode =
                self.pick(&[CompositionMode::Additive, CompositionMode::ReSkinning]);
            if self.chance(0.5) {
                let collider = self.collider(&spring);
                // Inner joints could lie too deep behind a plane to have one best way out.
                if collider.shape == Shape::Plane {
                    let tip = &skeleton.joints()[skeleton.find(&spring.falloff_bone).unwrap()];
                    spring.anchor_bone = skeleton.joints()[tip.parent.unwrap()].name.clone();
                }
                config.collider.push(collider);
                spring.colliders.push(spring.name.clone());
            }
            config.spring.push(spring);
        }
    }

    /// One that the spring's tip grazes now and then.
    fn collider(&mut self, spring: &SpringSettings) -> ColliderSettings {
        let shape = self.pick(&[Shape::Sphere, Shape::Capsule, Shape::Plane]);
        let mut collider = ColliderSettings::new(&spring.name, shape, &spring.falloff_bone);
        let side = self.vector(1.0).normalize();
        if shape == Shape::Plane {
            collider.center = (side * 0.03).as_dvec3().into();
            collider.normal = (-side).as_dvec3().into();
        } else {
            (collider.center, collider.radius) = ((side * 0.08).as_dvec3().into(), 0.05);
        }
        if shape == Shape::Capsule {
            collider.end = (side * 0.2 + self.vector(0.1)).as_dvec3().into();
        }
        collider
    }
}
