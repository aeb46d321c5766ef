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

    /// A config with at least one spring, which also has pendulums, tips, centres, rigid joints, every
    /// curve, and trails in seconds.
    pub fn swinging_config(&mut self, skeleton: &Skeleton) -> Config {
        let mut config = self.config(skeleton);
        while config.spring.is_empty() {
            self.add_springs(skeleton, &mut config);
        }
        for spring in &mut config.spring {
            self.vary_spring(skeleton, spring);
        }
        for chain in &mut config.follow_through {
            chain.num_frames = 2;
            chain.trail_seconds = self.pick(&[0.004, 0.0333, 0.11, 0.7]);
        }
        config
    }

    fn vary_spring(&mut self, skeleton: &Skeleton, spring: &mut SpringSettings) {
        let joints = skeleton.joints();
        let last = skeleton.find(&spring.falloff_bone).unwrap();
        let before_last = &joints[joints[last].parent.unwrap()].name;
        if *before_last != spring.anchor_bone && self.chance(0.3) {
            spring.rigid_bones.push(before_last.clone());
        } else if spring.colliders.is_empty() && self.chance(0.2) {
            spring.anchor_bone = spring.falloff_bone.clone();
        }
        if spring.anchor_bone == spring.falloff_bone || self.chance(0.5) {
            spring.tip = (self.vector(1.0).normalize() * 0.15).as_dvec3().into();
        }
        spring.force_curve = Curve::line(self.within(-1.0, 1.0), 1.0);
        spring.drag_curve = Curve::line(self.within(0.0, 2.0), 1.0);
        spring.radius_curve = Curve::line(1.0, self.within(0.0, 1.0));
        if self.chance(0.7) {
            spring.model = SpringModel::Pendulum;
            spring.drag = self.pick(&[2.0, 10.0, 80.0]);
            spring.frequency_hz += 2.0;
            if self.chance(0.4) {
                spring.inherit_root_motion = 0.0;
                spring.center_bone = joints[self.below(joints.len())].name.clone();
            }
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
