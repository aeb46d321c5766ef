//! Agents walk on planted feet at any pace and over any ground, from raw takes and from a live simulator.

#![allow(clippy::disallowed_methods)]

mod clips;
mod four_legs;
mod live;
mod pace;
mod same_bits;
mod scalar_model;
mod stairs;
mod takes;
mod variety;

use std::sync::Arc;

use afterswing::settings::Config;
use afterswing::{Agent, CharacterId, Clip, Crowd, Flags, Ground, Rig, Transform, scene};
use glam::{DQuat, DVec3, Quat, Vec3};

use crate::support::*;

const STEP: f64 = 1.0 / 60.0;
/// The standard creature's clips.
const IDLE: usize = 0;
const WALK: usize = 1;
const RUN: usize = 2;

/// Twelve treads along +X from x = 1, each 0.29 m deep and 0.17 m high.
struct Stairs;

impl Stairs {
    fn height(x: f64) -> f64 {
        0.17 * ((x - 1.0) / 0.29 + 1.0).floor().clamp(0.0, 12.0)
    }
}

impl Ground for Stairs {
    fn heights(&self, points: &[[f64; 3]], heights: &mut [f64]) {
        for (point, height) in points.iter().zip(heights) {
            *height = Self::height(point[0]);
        }
    }
}

fn crowd_of(rig: &Rig, changes: &str, ground: Option<Arc<dyn Ground>>) -> Crowd {
    let mut config = Config::guess(rig.skeleton()).unwrap();
    let stated = configured(&[changes]);
    config.feet = stated.feet;
    config.trajectories = stated.trajectories;
    config.montage = stated.montage;
    config.output = stated.output;
    config.simulation = stated.simulation;
    let mut crowd = Crowd::new(rig, &config, 40).unwrap();
    crowd.set_ground(ground);
    crowd
}

fn creatures(changes: &str) -> Crowd {
    crowd_of(&scene::standard_rig(), changes, None)
}

/// One character's joints in the world, step by step.
#[derive(Default)]
struct Film {
    frames: Vec<Vec<DVec3>>,
    roots: Vec<DVec3>,
    /// Each leg's hip, knee, ankle and toe.
    legs: Vec<[usize; 4]>,
    parents: Vec<Option<usize>>,
    /// The time, the name and the magnitude of each footstep.
    footsteps: Vec<(f64, String, f32)>,
    resets: usize,
}

impl Film {
    /// Follows one agent, which `agent` gives for each time.
    fn of_agent(crowd: &mut Crowd, seconds: f64, agent: impl Fn(f64) -> Agent) -> Self {
        let mut film = Self::default();
        for step in 1..=(seconds / STEP).round() as u32 {
            crowd.follow(&[agent(f64::from(step) * STEP)], STEP).unwrap();
            crowd.step();
            film.shoot(crowd, crowd.ids().next().unwrap());
        }
        film
    }

    fn shoot(&mut self, crowd: &Crowd, id: CharacterId) {
        let kinds = &crowd.schema().event_kinds;
        if self.frames.is_empty() {
            let skeleton = crowd.rig().skeleton();
            self.parents = skeleton.joints().iter().map(|joint| joint.parent).collect();
            for name in kinds.iter().filter_map(|kind| kind.strip_prefix("Footstep.")) {
                let ankle = skeleton.find(name).unwrap();
                self.legs.push([ankle - 2, ankle - 1, ankle, ankle + 1]);
            }
        }
        let frame = crowd.frame().unwrap();
        let root = frame.roots()[id.row()];
        let is_reset = frame.flags()[id.row()].contains(Flags::HISTORY_RESET);
        self.resets += usize::from(is_reset && !self.frames.is_empty());
        self.frames.push(
            crowd.pose(id).unwrap().iter().map(|it| root.to_world(it.position).into()).collect(),
        );
        self.roots.push(root.position.into());
        for event in crowd
            .events()
            .iter()
            .filter(|event| (event.id, event.step) == (frame.ids()[id.row()], frame.step()))
        {
            if let Some(name) = kinds[event.kind as usize].strip_prefix("Footstep.") {
                self.footsteps.push((frame.time(), name.to_owned(), event.magnitude));
            }
        }
    }

    fn feet(&self) -> impl Iterator<Item = usize> {
        self.legs.iter().flat_map(|leg| [leg[2], leg[3]])
    }

    /// The level speed of the stillest of all ankles and toes in each step, in m/s, sorted.
    fn slides(&self) -> Vec<f64> {
        let stillest = |[from, to]: &[Vec<DVec3>; 2]| {
            self.feet()
                .map(|it| (to[it] - from[it]).with_y(0.0).length() / STEP)
                .fold(f64::MAX, f64::min)
        };
        let mut slides = Vec::from_iter(self.frames.array_windows().map(stillest));
        slides.sort_by(f64::total_cmp);
        slides
    }

    fn mean_slide(&self) -> f64 {
        self.slides().iter().sum::<f64>() / (self.frames.len() - 1) as f64
    }

    fn hips(&self, frame: usize) -> [DVec3; 2] {
        [0, 1].map(|leg| self.frames[frame][self.legs[leg][0]])
    }

    /// Degrees from +Z toward +X.
    fn facing(&self, frame: usize) -> f64 {
        let [left, right] = self.hips(frame);
        (right.z - left.z).atan2(left.x - right.x).to_degrees()
    }

    fn steps_between(&self, from: f64, to: f64) -> usize {
        self.footsteps.iter().filter(|step| (from..to).contains(&step.0)).count()
    }

    /// What must hold for any agent under 2 m/s.
    #[track_caller]
    fn assert_walks_well(&self) {
        let slides = self.slides();
        assert!(self.mean_slide() <= 0.03, "feet slide {} m/s", self.mean_slide());
        assert!(slides[slides.len() * 95 / 100] <= 0.1);
        assert_eq!(self.resets, 0);
        for (index, [from, to]) in self.frames.array_windows().enumerate() {
            let moved = self.feet().map(|it| from[it].distance(to[it])).fold(0.0, f64::max);
            assert!(moved <= 0.12, "a foot moves {moved} m in step {index}");
            let turn = (self.facing(index + 1) - self.facing(index) + 540.0) % 360.0 - 180.0;
            assert!(turn.abs() <= 5.0, "the hips turn {turn}° in step {index}");
            let [left, right] = self.hips(index);
            let away = (left.midpoint(right) - self.roots[index]).with_y(0.0).length();
            assert!(away <= 0.25, "the hips are {away} m from the root in step {index}");
        }
        self.assert_legs_are_sound();
    }

    /// Bones keep their length, and knees point forward.
    #[track_caller]
    fn assert_legs_are_sound(&self) {
        for (index, frame) in self.frames.iter().enumerate() {
            for (joint, parent) in self.parents.iter().enumerate() {
                let length =
                    |pose: &[DVec3]| parent.map_or(0.0, |it| pose[it].distance(pose[joint]));
                assert_near(length(frame), length(&self.frames[0]), 1e-3);
            }
            let [left, right] = self.hips(index);
            for &[hip, knee, ankle, _] in &self.legs {
                let hinge = (frame[knee] - frame[hip]).cross(frame[ankle] - frame[knee]);
                assert!(hinge.dot(left - right) > 0.0, "a knee is flipped in step {index}");
            }
        }
    }
}

/// Agent 1, going along +X from the origin.
fn straight(speed: f64) -> impl Fn(f64) -> Agent {
    move |time| Agent::at(1, [speed * time, 0.0, 0.0]).velocity([speed, 0.0, 0.0])
}

/// Frames of one of the creature's loops, lap after lap, each as `change` leaves it for its time.
fn laps(clip: usize, name: &str, frames: usize, change: impl Fn(f32, &mut [Transform])) -> Clip {
    let rig = scene::standard_rig();
    let lap = Vec::from_iter(rig.clips()[clip].frames());
    let period = lap.len() - 1;
    let travel = position(&lap[period][0]) - position(&lap[0][0]);
    let frame = |frame: usize| {
        let mut pose = lap[frame % period].to_vec();
        pose[0].position = (position(&pose[0]) + travel * (frame / period) as f32).into();
        change(frame as f32 / 30.0, &mut pose);
        pose
    };
    Clip::new(name, 30.0, lap[0].len(), (0..frames).flat_map(frame).collect()).unwrap()
}

/// The same as a capture has it: far away, askew, over the floor, and with an arm that drifts.
fn raw_take(clip: usize, name: &str, frames: usize) -> Clip {
    let arm = scene::standard_rig().skeleton().find("LeftArm").unwrap();
    laps(clip, name, frames, |time, pose| {
        let turn = Quat::from_rotation_y(2.0);
        pose[0].position = (turn * position(&pose[0]) + Vec3::new(30.0, 0.2, -8.0)).into();
        pose[0].rotation = (turn * Quat::from_array(pose[0].rotation)).into();
        pose[arm].rotation =
            (Quat::from_rotation_z(0.08 * time) * Quat::from_array(pose[arm].rotation)).into();
    })
}

fn rig_of(clips: Vec<Clip>) -> Rig {
    Rig::new(scene::standard_rig().skeleton().clone(), clips).unwrap()
}

fn heading_of(crowd: &Crowd, id: CharacterId) -> f64 {
    let ahead = DQuat::from_array(crowd.root(id).unwrap().rotation) * DVec3::Z;
    ahead.x.atan2(ahead.z).to_degrees()
}
