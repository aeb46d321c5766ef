//! Follow-through, from whole frames of absolute history.

use std::collections::VecDeque;
use std::f32::consts::PI;

use afterswing::Skeleton;
use afterswing::settings::*;
use glam::{DVec3, Quat, Vec3};

use super::{Character, Joint, Limb, Model, angle, arc, smoothing, turn_vector};

pub struct Chain {
    pub limb: Limb,
    pub module: usize,
    settings: FollowThroughSettings,
    weights: Vec<f32>,
    /// The age of the oldest history.
    steps: f32,
}

pub struct Past {
    /// Newest first. Each frame has every chain joint's position and rotation.
    frames: VecDeque<Vec<(DVec3, Quat)>>,
    steps: f32,
    recent: Vec3,
    retention: f32,
}

impl Past {
    fn delayed(&self, index: usize, weight: f32) -> (DVec3, Quat) {
        let age = weight * self.steps;
        let (newer, older) =
            (self.frames[age.floor() as usize][index], self.frames[age.ceil() as usize][index]);
        (newer.0.lerp(older.0, age.fract().into()), newer.1.lerp(older.1, age.fract()))
    }
}

impl Chain {
    pub fn new(skeleton: &Skeleton, config: &Config, module: usize) -> Self {
        let settings = &config.follow_through[module];
        let limb = Limb::new(skeleton, &settings.anchor_bone, &settings.falloff_bone);
        let (curve, last) = (&settings.buffer_weight_to_history_curve, limb.joints.len() - 1);
        let weights =
            (0..=last).map(|i| curve.at(i as f64 / last as f64).clamp(0.0, 1.0) as f32).collect();
        let settings = settings.resolved();
        let timed = (settings.trail_seconds * config.simulation.fixed_rate_hz) as f32;
        let steps = match timed {
            0.0 => (settings.num_frames - 1) as f32,
            0.5.. if (timed - timed.round()).abs() < 0.02 => timed.round(),
            _ => timed,
        };
        Self { limb, module, settings, weights, steps }
    }

    pub fn empty_past(&self) -> Past {
        let frame = vec![(DVec3::ZERO, Quat::IDENTITY); self.weights.len()];
        Past {
            frames: vec![frame; self.steps.ceil() as usize + 1].into(),
            steps: self.steps,
            recent: Vec3::ZERO,
            retention: 1.0,
        }
    }

    pub fn solve(
        &self,
        model: &Model,
        character: &mut Character,
        index: usize,
        local: &mut [Joint],
    ) {
        let cut = !character.outcome.reset
            && self.settings.reset_history_on_pose_cut
            && self.is_cut(character);
        character.outcome.pose_cut |= cut;
        let restart = cut || character.outcome.reset;
        self.guard_direction(model, character, index, restart);
        self.record(character, index, restart);

        let past = &character.chains[index];
        let intensity = model.config.simulation.master_effect_intensity as f32;
        let response = (character.weights[self.module]
            * intensity
            * self.settings.history_strength_at_max as f32)
            .min(1.0);
        // The way to a joint's target: a move, and a turn in the joint's own axes.
        let lag = |joint: usize, weight: f32| {
            let effective = match self.settings.driver_mode {
                DriverMode::MotionOnly => weight * intensity,
                DriverMode::SignalGated => weight * response,
                _ => (weight * intensity * (1.0 + response)).min(intensity.max(1.0)),
            };
            let gain = if weight > 0.0 { effective * past.retention / weight } else { 0.0 };
            let (now, then) = (past.frames[0][joint], past.delayed(joint, weight));
            ((then.0 - now.0).as_vec3() * gain, turn_vector(now.1.inverse() * then.1) * gain)
        };

        let (limb, weights) = (&self.limb, &self.weights);
        let single = (weights.len() == 2).then_some(self.settings.single_segment_mode);
        let mut guard = self.bend_guard(single == Some(SingleSegmentMode::RigidSwing));
        let to_model = character.now.root.turn().inverse();
        if single == Some(SingleSegmentMode::FullTransformDelay) {
            let (anchor, (shift, turn)) = (character.pose[limb.joints[0]], lag(1, weights[1]));
            let shift =
                if self.in_world() { anchor.rotation.inverse() * to_model * shift } else { shift };
            local[limb.joints[1]].position += shift / anchor.scale;
            local[limb.joints[1]].rotation *= guard(turn);
        } else if self.in_world() {
            let additive = self.settings.composition_mode == CompositionMode::Additive;
            let base = if additive { character.unsolved() } else { &character.pose };
            let short = limb.short(&character.now.pose);
            let (mut position, mut carried) = (base[limb.joints[0]].position, Quat::IDENTITY);
            for (i, pair) in limb.joints.windows(2).enumerate() {
                let segment = limb.segment(base, i);
                if segment.length() > short {
                    let (u, length) = segment.normalize_and_length();
                    let d =
                        base[pair[1]].position + to_model * lag(i + 1, weights[i + 1]).0 - position;
                    let bend = guard(arc(carried * u, d + u * (length - d.dot(u)).max(0.0)));
                    let unbent = carried * base[pair[0]].rotation;
                    local[pair[0]].rotation *= unbent.inverse() * bend * unbent;
                    carried = bend * carried;
                }
                position += carried * segment;
            }
        } else if single.is_some() {
            local[limb.joints[0]].rotation *= guard(lag(0, weights[1]).1);
        } else {
            for (i, &joint) in limb.joints.iter().enumerate() {
                local[joint].rotation *= guard(lag(i, weights[i]).1);
            }
        }
    }

    fn in_world(&self) -> bool {
        self.settings.transform_buffer_space == BufferSpace::World
    }

    /// Turns each wanted bend into the allowed one.
    fn bend_guard(&self, rigid: bool) -> impl FnMut(Vec3) -> Quat {
        let radians = |degrees: f64| degrees.to_radians() as f32;
        let s = &self.settings;
        let (start, limit) =
            (radians(s.bend_guard_start_angle_degrees), radians(s.bend_guard_limit_angle_degrees));
        let budgeted = s.safety_mode == SafetyMode::ChainBudget;
        let mut budget =
            if budgeted { radians(s.maximum_cumulative_chain_bend_degrees) } else { f32::MAX };
        if rigid {
            budget = budget.min(radians(s.maximum_single_segment_swing_angle_degrees));
        }
        move |bend| {
            let mut angle = bend.length().min(PI);
            if angle > start {
                angle = start
                    + 1.0 / (1.0 / (angle - start) + 1.0 / (limit - start) - 1.0 / (PI - start));
            }
            angle = angle.min(budget);
            budget -= angle;
            Quat::from_scaled_axis(bend.normalize_or_zero() * angle)
        }
    }

    /// The tip's move relative to the anchor, in model space.
    fn swing(&self, character: &Character) -> Vec3 {
        let (anchor, tip) = (self.limb.joints[0], *self.limb.joints.last().unwrap());
        let reach = |pose: &[Joint]| pose[tip].position - pose[anchor].position;
        reach(&character.now.pose) - reach(&character.before.pose)
    }

    fn is_cut(&self, character: &Character) -> bool {
        let (limb, now, before) = (&self.limb, &character.now.pose, &character.before.pose);
        let (limit, short) =
            (self.settings.pose_cut_segment_angle_degrees.to_radians() as f32, limb.short(now));
        self.swing(character).length()
            > limb.length(now) * self.settings.pose_cut_relative_tip_distance_ratio as f32
            || angle(now[limb.joints[0]].rotation * before[limb.joints[0]].rotation.inverse())
                > limit
            || (0..limb.joints.len() - 1).any(|i| {
                let (is, was) = (limb.segment(now, i), limb.segment(before, i));
                (is.length() * was.length() > short * short && is.angle_between(was) > limit)
                    || angle(
                        limb.local_rotation(now, i + 1)
                            * limb.local_rotation(before, i + 1).inverse(),
                    ) > limit
            })
    }

    fn guard_direction(
        &self,
        model: &Model,
        character: &mut Character,
        index: usize,
        restart: bool,
    ) {
        let (s, tip) = (&self.settings, *self.limb.joints.last().unwrap());
        let in_world = |at: &super::Sample| at.root.to_world(at.pose[tip].position);
        let travel = if self.in_world() {
            (in_world(&character.now) - in_world(&character.before)).as_vec3()
        } else {
            self.swing(character)
        };
        let slow = 0.1 * self.limb.length(&character.now.pose) * model.seconds;
        let past = &mut character.chains[index];
        if restart || !s.use_direction_change_guard {
            (past.recent, past.retention) = (Vec3::ZERO, 1.0);
            return;
        }
        let travel = if character.outcome.suppressed { past.recent } else { travel };
        let (turn, start) = (
            arc(past.recent, travel).length(),
            s.direction_change_guard_start_angle_degrees.to_radians() as f32,
        );
        let turn = if turn == 0.0 && past.recent.dot(travel) < 0.0 { PI } else { turn };
        let mut target = 1.0;
        if turn > start {
            let certainty = (travel.length() / past.recent.length()).min(1.0)
                * (past.recent.length() / slow).min(1.0);
            target -= (1.0 - s.full_reversal_history_retention as f32) * certainty * (turn - start)
                / (PI - start);
        }
        let time = if target < past.retention {
            s.direction_change_attenuation_time
        } else {
            s.direction_change_recovery_time
        };
        past.retention += (target - past.retention) * smoothing(1.0 / time, model.seconds);
        past.recent = past.recent.lerp(travel, 1.0 / self.steps.max(1.0));
    }

    fn record(&self, character: &mut Character, index: usize, restart: bool) {
        let guided = self.settings.history_source == HistorySource::SimulatedGuide;
        let mut frame = character.chains[index].frames.pop_back().unwrap();
        let pose = if guided { &character.pose } else { character.unsolved() };
        let root = character.now.root;
        let anchor = pose[self.limb.joints[0]];
        for (i, (entry, &joint)) in frame.iter_mut().zip(&self.limb.joints).enumerate() {
            let Joint { position, rotation, .. } = pose[joint];
            *entry = if self.in_world() {
                (root.to_world(position), root.turn() * rotation)
            } else {
                (
                    (anchor.rotation.inverse() * (position - anchor.position)).as_dvec3(),
                    self.limb.local_rotation(pose, i),
                )
            };
        }
        let frames = &mut character.chains[index].frames;
        if restart {
            frames.iter_mut().for_each(|old| old.copy_from_slice(&frame));
        }
        frames.push_front(frame);
    }
}
