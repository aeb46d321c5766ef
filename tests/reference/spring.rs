//! Springs, with the oscillator's step found by squaring a tiny one instead of in closed form.

use afterswing::Skeleton;
use afterswing::settings::*;
use glam::{DMat2, DVec2, Quat, Vec3};

use super::obstacles::{Obstacles, Segment, vector};
use super::pendulum::{Bob, Dynamics, Moment};
use super::{Character, Joint, Limb, Model, arc};

pub struct Spring {
    pub limb: Limb,
    pub module: usize,
    settings: SpringSettings,
    centre: Option<usize>,
    tip: Option<Vec3>,
    /// For the end of each segment.
    tunings: Vec<Tuning>,
    obstacles: Obstacles,
}

/// The settings at one place of a chain.
struct Tuning {
    dynamics: Dynamics,
    radius: f32,
    /// One step of an oscillator's free motion.
    step: DMat2,
}

#[derive(Clone, Default)]
struct Mass {
    target: Vec3,
    target_velocity: Vec3,
    offset: Vec3,
    velocity: Vec3,
}

pub struct Swing {
    masses: Vec<Mass>,
    bobs: Vec<Bob>,
    /// Steps in which a velocity has been known.
    steps: u32,
}

fn free_motion(omega: f64, zeta: f64, seconds: f64) -> DMat2 {
    let slope = DMat2::from_cols_array(&[0.0, -omega * omega, 1.0, -2.0 * zeta * omega]);
    let tiny = slope * (seconds / f64::from(1 << 16));
    (0..16).fold(DMat2::IDENTITY + tiny + tiny * tiny * 0.5, |step, _| step * step)
}

impl Spring {
    pub fn new(skeleton: &Skeleton, config: &Config, index: usize) -> Self {
        let s = &config.spring[index];
        let mut limb = Limb::new(skeleton, &s.anchor_bone, &s.falloff_bone);
        limb.joints.retain(|&joint| !s.rigid_bones.contains(&skeleton.joints()[joint].name));
        let tip = Some(vector(s.tip)).filter(|&tip| tip != Vec3::ZERO);
        let segments = limb.joints.len() - 1 + usize::from(tip.is_some());
        let tuning = |joint: usize| {
            let place = joint as f64 / segments as f64;
            let hertz = (s.frequency_hz * s.frequency_curve.at(place)).max(0.05);
            let omega = std::f64::consts::TAU * hertz;
            let zeta = s.damping_ratio * s.damping_curve.at(place);
            let force = vector(s.wind) - Vec3::Y * s.gravity as f32;
            Tuning {
                dynamics: Dynamics {
                    omega: omega as f32,
                    zeta: zeta as f32,
                    force: force * s.force_curve.at(place) as f32,
                    drag: (s.drag * s.drag_curve.at(place)) as f32,
                },
                radius: (s.radius * s.radius_curve.at(place)) as f32,
                step: free_motion(omega, zeta, 1.0 / config.simulation.fixed_rate_hz),
            }
        };
        Self {
            module: config.follow_through.len() + index,
            centre: skeleton.find(&s.center_bone).ok(),
            tip,
            tunings: (1..=segments).map(tuning).collect(),
            obstacles: Obstacles::new(skeleton, config, s),
            settings: s.clone(),
            limb,
        }
    }

    pub fn at_rest(&self) -> Swing {
        let segments = self.tunings.len();
        Swing {
            masses: vec![Mass::default(); segments],
            bobs: vec![Bob::default(); segments],
            steps: 0,
        }
    }

    /// The chain's joints, and then its tip.
    fn points(&self, pose: &[Joint]) -> Vec<Vec3> {
        let last = pose[*self.limb.joints.last().unwrap()];
        let tip = self.tip.map(|tip| last.position + last.rotation * tip * last.scale);
        self.limb.joints.iter().map(|&joint| pose[joint].position).chain(tip).collect()
    }

    fn begin<'a>(
        &self,
        model: &Model,
        character: &'a Character,
        base: &[Joint],
        swing: &mut Swing,
    ) -> Moment<'a> {
        let outcome = character.outcome;
        let is_first = swing.steps == 0;
        swing.steps =
            if outcome.reset || (is_first && outcome.suppressed) { 0 } else { swing.steps + 1 };
        let slowest = self.tunings.iter().map(|it| it.dynamics.omega).fold(f32::MAX, f32::min);
        let ease_seconds = match self.settings.model {
            SpringModel::Pendulum => 0.3,
            _ => 2.0 * std::f32::consts::TAU / slowest,
        };
        let warmth = (swing.steps as f32 * model.seconds / ease_seconds).min(1.0);
        Moment {
            character,
            seconds: model.seconds,
            is_first,
            eased: warmth * warmth * (3.0 - 2.0 * warmth),
            inherit: self.settings.inherit_root_motion as f32,
            centre: self.centre.map(|joint| base[joint]),
            boost: self.gain(model, character).max(1.0),
            first_travel: None,
        }
    }

    fn oscillate(&self, moment: &Moment, targets: &[Vec3], masses: &mut [Mass]) {
        let Moment { character, is_first, eased, .. } = *moment;
        let carried = moment.inherited_turn();
        for ((&target, tuning), mass) in targets.iter().zip(&self.tunings).zip(masses) {
            if character.outcome.reset {
                *mass = Mass { target, ..Mass::default() };
                continue;
            }
            let Dynamics { omega, force, drag, .. } = tuning.dynamics;
            let was = carried * mass.target_velocity;
            let felt = moment.felt_travel(mass.target, target) / moment.seconds;
            let pace = if character.outcome.suppressed { was } else { felt };
            let balance = (force * character.scale - pace * drag) * eased / (omega * omega);

            let stretch = carried * mass.offset - balance;
            let velocity = carried * mass.velocity - if is_first { Vec3::ZERO } else { pace - was };
            let next =
                [0, 1, 2].map(|i| tuning.step * DVec2::new(stretch[i].into(), velocity[i].into()));
            let [stretch, velocity] = [0, 1].map(|i| Vec3::from(next.map(|it| it[i] as f32)));
            *mass = Mass { target, target_velocity: pace, offset: balance + stretch, velocity };
        }
    }

    fn gain(&self, model: &Model, character: &Character) -> f32 {
        let intensity = model.config.simulation.master_effect_intensity as f32;
        let response = (character.weights[self.module] * intensity).min(1.0);
        match self.settings.driver_mode {
            _ if character.outcome.reset => 0.0,
            DriverMode::MotionOnly => intensity,
            DriverMode::SignalGated => response,
            _ => intensity * (1.0 + response),
        }
    }

    pub fn solve(
        &self,
        model: &Model,
        character: &Character,
        swing: &mut Swing,
        local: &mut [Joint],
    ) {
        let (s, limb) = (&self.settings, &self.limb);
        let moved = limb.joints.iter().any(|joint| {
            let earlier = model.springs.iter().take_while(|it| it.module != self.module);
            earlier.into_iter().any(|it| it.limb.moved.contains(joint))
        });
        let additive = moved && s.composition_mode == CompositionMode::Additive;
        let base = if additive { character.unsolved() } else { &character.pose };
        let points = self.points(base);
        let mut moment = self.begin(model, character, base, swing);
        let is_pendulum = s.model == SpringModel::Pendulum;
        for (index, (mass, bob)) in swing.masses.iter_mut().zip(&mut swing.bobs).enumerate() {
            let share = (index + 1) as f32 / self.tunings.len() as f32;
            mass.velocity += character.pushes[self.module] * share;
            bob.hit(&moment, character.pushes[self.module] * share);
        }
        if !is_pendulum {
            self.oscillate(&moment, &points[1..], &mut swing.masses);
        }

        let gain = self.gain(model, character);
        let to_world = character.now.root.turn();
        let whole: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let short = 0.02 * whole / self.tunings.len() as f32;
        let mut start = points[0];
        let mut carried = Quat::IDENTITY;
        for (i, tuning) in self.tunings.iter().enumerate() {
            let segment = points[i + 1] - points[i];
            let (u, length) = segment.normalize_and_length();
            let mass = &mut swing.masses[i];
            let bob = &mut swing.bobs[i];
            let direction = if is_pendulum {
                let offset = bob.step(&mut moment, &tuning.dynamics, start, carried * segment);
                (carried * segment + offset * gain.min(1.0)).normalize()
            } else {
                let d = points[i + 1] + to_world.inverse() * mass.offset * gain - start;
                (d + u * (length - d.dot(u)).max(0.0)).normalize()
            };
            if length > short && gain > 0.0 {
                let radius = tuning.radius * character.scale;
                let wanted = Segment { start, direction, length, radius };
                let allowed = self.obstacles.constrain(wanted, carried * u, base, character.scale);
                let push = (allowed.unwrap_or(direction) - direction) * length;
                if is_pendulum {
                    bob.push(&moment, push);
                } else {
                    mass.push(to_world * push, gain, model.seconds);
                }
                let bend = Quat::from_scaled_axis(arc(carried * u, allowed.unwrap_or(direction)));
                let unbent = carried * base[limb.joints[i]].rotation;
                local[limb.joints[i]].rotation *= unbent.inverse() * bend * unbent;
                carried = bend * carried;
            }
            start += carried * segment;
        }
    }
}

impl Mass {
    fn push(&mut self, push: Vec3, gain: f32, seconds: f32) {
        let outward = push.normalize_or_zero();
        self.offset += push / gain.max(1.0);
        let worth = push.length() / seconds;
        self.velocity -= outward * self.velocity.dot(outward).clamp(-worth, 0.0);
    }
}
