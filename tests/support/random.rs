//! Seeded rigs, settings and motion.

use afterswing::settings::*;
use afterswing::{Clip, Joint, Rig, Root, Skeleton, Transform};
use glam::{DQuat, Quat, Vec3};

pub struct Random(pub u64);

impl Random {
    /// From `low` up to `high`.
    pub fn within(&mut self, low: f64, high: f64) -> f64 {
        self.0 = xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes());
        low + (high - low) * (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.within(0.0, count as f64) as usize
    }

    pub fn chance(&mut self, odds: f64) -> bool {
        self.within(0.0, 1.0) < odds
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn vector(&mut self, size: f64) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.within(-size, size) as f32))
    }

    /// Mostly strands, with branches, turned rest joints, scales and a few bones of no length.
    pub fn skeleton(&mut self) -> Skeleton {
        let mut joints = vec![Joint::new("j0", None, Transform::at([0.0, 1.0, 0.0]))];
        for index in 1..4 + self.below(20) {
            let parent = if self.chance(0.75) { index - 1 } else { self.below(index) };
            let length = if index > 1 && self.chance(0.08) { 0.0 } else { self.within(0.08, 0.3) };
            let rest = Transform {
                position: (self.vector(1.0).normalize() * length as f32).into(),
                scale: if self.chance(0.2) { self.within(0.8, 1.25) as f32 } else { 1.0 },
                rotation: Quat::from_scaled_axis(self.vector(1.0)).into(),
            };
            joints.push(Joint::new(format!("j{index}"), Some(parent), rest));
        }
        Skeleton::new(joints).unwrap()
    }

    /// The names of a joint and of a descendant, with some length between them.
    pub fn limb(&mut self, skeleton: &Skeleton) -> (String, String) {
        let joints = skeleton.joints();
        loop {
            let tip = 1 + self.below(joints.len() - 1);
            let lineage: Vec<_> =
                std::iter::successors(joints[tip].parent, |&it| joints[it].parent).collect();
            if joints[tip].rest.position != [0.0; 3] {
                let anchor = self.pick(&lineage[..lineage.len().min(6)]);
                return (joints[anchor].name.clone(), joints[tip].name.clone());
            }
        }
    }

    pub fn config(&mut self, skeleton: &Skeleton) -> Config {
        let mut config = Config::default();
        let simulation = &mut config.simulation;
        simulation.fixed_rate_hz = self.pick(&[30.0, 60.0, 60.0, 120.0]);
        simulation.reset_on_discontinuity = self.chance(0.9);
        simulation.component_teleport_distance_threshold = self.within(0.5, 3.0);
        simulation.pose_rotation_threshold = self.within(60.0, 170.0);
        simulation.source_motion_prediction_threshold_scale = self.within(0.05, 0.5);
        simulation.dynamic_history_cut_threshold_scale = self.within(0.2, 1.0);
        simulation.master_effect_intensity = self.pick(&[1.0, 1.0, 0.5, 1.7]);
        config.signals.min_region_speed = self.within(0.0, 1.0);
        config.signals.max_region_tip_speed = self.within(4.0, 18.0);
        config.signals.region_velocity_smoothing_rate = self.pick(&[0.0, 9.0, 18.0]);
        config.signals.region_tip_velocity_smoothing_rate = self.within(5.0, 40.0);
        config.phase.input_source =
            self.pick(&[InputSource::RootRelative, InputSource::FullMotion]);
        config.phase.angular_action_weight = self.within(0.0, 2.0);
        for index in 0..self.below(4) {
            let (base, tip) = self.limb(skeleton);
            config.region.push(RegionSettings::new(base, tip));
            config.region[index].name = format!("region{index}");
        }
        config.follow_through =
            (0..1 + self.below(3)).map(|index| self.chain(skeleton, index)).collect();
        self.add_springs(skeleton, &mut config);
        self.add_analysis(&mut config);
        config
    }

    fn chain(&mut self, skeleton: &Skeleton, index: usize) -> FollowThroughSettings {
        let (anchor, tip) = self.limb(skeleton);
        let mut chain = FollowThroughSettings::new(anchor, tip, self.pick(&[2, 3, 8, 13, 64]));
        chain.name = format!("chain{index}");
        [chain.simple_lag, chain.simple_looseness, chain.simple_snap] =
            [(); 3].map(|()| self.pick(&[1.0, 1.0, 0.4, 2.5]));
        chain.driver_mode =
            self.pick(&[DriverMode::MotionOnly, DriverMode::SignalGated, DriverMode::SignalBoost]);
        chain.history_strength_at_max = self.within(0.3, 1.0);
        chain.composition_mode =
            self.pick(&[CompositionMode::Additive, CompositionMode::ReSkinning]);
        chain.transform_buffer_space =
            self.pick(&[BufferSpace::World, BufferSpace::World, BufferSpace::Component]);
        chain.history_source =
            self.pick(&[HistorySource::SourcePose, HistorySource::SimulatedGuide]);
        if self.chance(0.5) {
            chain.buffer_weight_to_history_curve =
                Curve([0.0, 0.4, 1.0].map(|x| [x, self.within(-0.2, 1.2)]).into());
        }
        chain.bend_guard_start_angle_degrees = self.within(5.0, 150.0);
        chain.bend_guard_limit_angle_degrees =
            chain.bend_guard_start_angle_degrees + self.within(0.0, 30.0);
        chain.safety_mode = self.pick(&[SafetyMode::SegmentGuard, SafetyMode::ChainBudget]);
        chain.maximum_cumulative_chain_bend_degrees = self.within(20.0, 240.0);
        chain.single_segment_mode =
            self.pick(&[SingleSegmentMode::RigidSwing, SingleSegmentMode::FullTransformDelay]);
        chain.reset_history_on_pose_cut = self.chance(0.8);
        chain.pose_cut_segment_angle_degrees = self.within(25.0, 120.0);
        chain.use_direction_change_guard = self.chance(0.7);
        chain.direction_change_guard_start_angle_degrees = self.within(100.0, 150.0);
        chain
    }

    /// Every joint sways at its own pace, and the first also travels and turns.
    pub fn motion(&mut self, skeleton: &Skeleton) -> Motion {
        let sway = |joint: &Joint| (joint.rest, self.vector(0.3), self.within(1.0, 9.0) as f32);
        Motion {
            joints: skeleton.joints().iter().map(sway).collect(),
            wander: self.vector(0.7),
            turn: self.within(-2.0, 2.0) as f32,
        }
    }

    /// A skeleton with three clips at different rates.
    pub fn rig(&mut self) -> Rig {
        let skeleton = self.skeleton();
        let clips = [24.0, 30.0, 119.88].map(|fps| self.motion(&skeleton).clip(fps, 1.3));
        Rig::new(skeleton, clips.into()).unwrap()
    }
}

pub struct Motion {
    joints: Vec<(Transform, Vec3, f32)>,
    wander: Vec3,
    turn: f32,
}

impl Motion {
    pub fn local_pose(&self, time: f32) -> Vec<Transform> {
        let sway = |&(rest, axis, pace): &(Transform, Vec3, f32)| {
            let turn = Quat::from_scaled_axis(axis * (pace * time).sin());
            Transform { rotation: (Quat::from_array(rest.rotation) * turn).into(), ..rest }
        };
        self.joints.iter().map(sway).collect()
    }

    pub fn root(&self, time: f32) -> Root {
        let position = self.wander * Vec3::new(time, (5.0 * time).sin() * 0.3, (2.0 * time).cos());
        let tilt = DQuat::from_rotation_x(0.2 * f64::from(time).sin());
        let rotation = DQuat::from_rotation_y((self.turn * time).into()) * tilt;
        Root { position: position.as_dvec3().into(), rotation: rotation.into() }
    }

    fn clip(&self, fps: f64, seconds: f64) -> Clip {
        let frame = |frame: usize| {
            let time = (frame as f64 / fps) as f32;
            let mut pose = self.local_pose(time);
            pose[0].position = (Vec3::Y + self.wander * time).into();
            pose[0].rotation = (Quat::from_rotation_y(self.turn * time)
                * Quat::from_array(pose[0].rotation))
            .into();
            pose
        };
        Clip::new(
            "sway",
            fps,
            self.joints.len(),
            (0..(seconds * fps) as usize).flat_map(frame).collect(),
        )
        .unwrap()
    }
}
