//! One character that the crowd moves, on clips whose travel is known.

use afterswing::{CharacterId, Clip, Crowd, Move, Play, Rig, Root, Spawn};
use glam::{DQuat, DVec3, Vec3};

use super::{Log, about, animate, configured, rest_pose, strand};

pub const STAND: usize = 0;
/// Along +Z at 1 m/s.
pub const WALK: usize = 1;
/// The same walk, captured while facing +X, far from the origin.
pub const SIDELONG: usize = 2;
/// A quarter circle of radius 1 to the left in 1 s, while it climbs half a metre.
pub const TURN: usize = 3;
/// On the spot, with `j1` bent by 60°.
pub const BOW: usize = 4;

pub fn walking_rig() -> Rig {
    let mut joints = strand(2, [0.0, 0.5, 0.0]).joints().to_vec();
    joints[0].rest.position = [0.0, 1.0, 0.25];
    let skeleton = afterswing::Skeleton::new(joints).unwrap();
    let clip = |name: &str, place: &dyn Fn(f32) -> ([f32; 3], f32)| {
        let clip = animate(&skeleton, 30.0, 31, |time, pose| {
            (pose[0].position, pose[0].rotation) = (place(time).0, about(Vec3::Y, place(time).1));
        });
        Clip::new(name, 30.0, 3, clip.frames().flatten().copied().collect()).unwrap()
    };
    let mut bow = rest_pose(&skeleton);
    bow[1].rotation = about(Vec3::X, 60.0);
    let turn = |time: f32| {
        let (sin, cos) = (90.0 * time).to_radians().sin_cos();
        ([1.0 - cos, 1.0 + 0.5 * time, sin], 90.0 * time)
    };
    let clips = vec![
        clip("stand", &|_| ([0.0, 1.0, 0.0], 0.0)),
        clip("walk", &|time| ([0.0, 1.0, time], 0.0)),
        clip("sidelong", &|time| ([7.0 + time, 1.0, 3.0], 90.0)),
        clip("turn", &turn),
        Clip::new("bow", 30.0, 3, bow.repeat(31)).unwrap(),
    ];
    Rig::new(skeleton, clips).unwrap()
}

pub struct Walker {
    pub crowd: Crowd,
    pub id: CharacterId,
    pub log: Log,
}

impl Walker {
    pub fn new(changes: &str, play: Play) -> Self {
        let mut crowd = Crowd::new(&walking_rig(), &configured(&[changes]), 1).unwrap();
        let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(play)).unwrap();
        Self { crowd, id, log: Log::default() }
    }

    pub fn standing(changes: &str) -> Self {
        Self::new(changes, Play::clip(STAND))
    }

    /// Runs the steps that cover `seconds`, and returns the position after them.
    pub fn run(&mut self, seconds: f64) -> DVec3 {
        self.run_against(seconds, None)
    }

    pub fn run_against(&mut self, seconds: f64, collide: Option<fn(&mut [Move])>) -> DVec3 {
        let step = self.crowd.config().simulation.fixed_delta_seconds();
        for _ in 0..(seconds / step - 1e-6).ceil() as u32 {
            match collide {
                None => self.crowd.step(),
                Some(collide) => _ = self.crowd.advance_against(step, collide, |_| Ok(())).unwrap(),
            }
            self.log.note(&self.crowd);
        }
        self.position()
    }

    pub fn position(&self) -> DVec3 {
        self.crowd.root(self.id).unwrap().position.into()
    }

    /// Degrees from +Z toward +X.
    pub fn heading(&self) -> f64 {
        let ahead = DQuat::from_array(self.crowd.root(self.id).unwrap().rotation) * DVec3::Z;
        ahead.x.atan2(ahead.z).to_degrees()
    }

    pub fn velocity(&self) -> DVec3 {
        self.crowd.movement(self.id).unwrap().velocity.into()
    }
}

#[track_caller]
pub fn assert_at(found: DVec3, expected: [f64; 3], tolerance: f64) {
    assert!(found.distance(expected.into()) <= tolerance, "{found} is not {expected:?}");
}

pub fn at_rate(rate: u32) -> String {
    format!("simulation.fixed_rate_hz = {rate}")
}

/// A wall across z = 1.
pub fn wall(moves: &mut [Move]) {
    moves.iter_mut().for_each(|it| it.to[2] = it.to[2].min(1.0));
}
