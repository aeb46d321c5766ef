//! An arm that strikes, for the tests of stages and of what follows them.

use afterswing::settings::Config;
use afterswing::{Joint, Skeleton, Transform};
use glam::Vec3;

use super::{Puppet, about, configured, eased};

/// An arm's angle in degrees at each time.
pub type Stroke = [(f64, f64)];

/// It winds up, strikes, and comes back.
pub const STRIKE: &Stroke = &[(0.5, 0.0), (0.7, -35.0), (0.95, 120.0), (1.6, 0.0)];

const ARMS: &str = "signals.enable_region_motion_phase_signal = true
    phase.maximum_anticipation_duration = 0.4
    region = [{ name = 'right', base_bone = 'Right', tip_bone = 'RightTip' }]";

/// Two arms of a metre, on one body.
pub fn two_arms() -> Skeleton {
    let (here, down) = (Transform::IDENTITY, Transform::at([0.0, -1.0, 0.0]));
    let joints = [
        ("Body", None, here),
        ("Right", Some(0), here),
        ("RightTip", Some(1), down),
        ("Left", Some(0), here),
        ("LeftTip", Some(3), down),
        ("Head", Some(0), Transform::at([0.0, 2.0, 0.0])),
    ];
    Skeleton::new(joints.map(|(name, parent, rest)| Joint::new(name, parent, rest)).into()).unwrap()
}

pub fn striker_config(changes: &str) -> Config {
    configured(&[ARMS, changes])
}

pub fn striker(changes: &str) -> Puppet {
    Puppet::new(&two_arms(), &striker_config(changes))
}

impl Puppet {
    /// Puts the arm that starts at `joint` where `stroke` has it at `time`.
    pub fn swing(&mut self, joint: usize, stroke: &Stroke, time: f64) {
        self.local[joint].rotation = about(Vec3::NEG_X, eased(time, stroke) as f32);
    }
}
