//! `[warp]`: turning a pose toward the way that its character really goes.

use super::schema::settings;
use crate::{Error, Result};

const MAX_SPINE_BONES: usize = 32;
const MAX_IK_BONES: usize = 16;

settings! {
    /// How a pose is turned so that its clip's travel lines up with the root's.
    pub struct WarpSettings {
        /// The joint that takes the root's share of the warp's yaw. Empty means no warping.
        root_bone: String = String::new();
        /// Up to 32 joints below `root_bone`, parent to child, that share the rest of the yaw
        /// equally.
        spine_bones: Vec<String> = Vec::new();
        /// Up to 16 joints that get their rotation back after the warp.
        ik_bones: Vec<String> = Vec::new();
        /// Whether the warp changes poses. Its angle is tracked regardless.
        enabled: bool = true;
        /// The spine's share of the warp's yaw.
        distributed_alpha: f64 = 0.5, 0.0..=1.0;
        /// The angle between the clip's travel and the root's beyond which the target yaw is 0, in
        /// degrees. It avoids a twist through a pivot.
        angle_threshold_degrees: f64 = 135.0, 0.0..=180.0;
        /// How fast the warp's yaw follows its target, per second. 0 snaps.
        rotation_interp_speed: f64 = 8.0, 0.0..=100.0;
        /// The speed of the root or the clip below which the target yaw is 0, in m/s.
        min_root_motion_speed: f64 = 0.1, 0.0..=100.0;
    }
}

impl WarpSettings {
    /// A warp of one joint, with every other setting at its default.
    pub fn new(root_bone: impl Into<String>) -> Self {
        Self { root_bone: root_bone.into(), ..Self::default() }
    }

    /// The share of the way to its target that the yaw covers in one step, at so many steps a second.
    pub(crate) fn share(&self, rate: f64) -> f64 {
        let speed = self.rotation_interp_speed;
        if speed == 0.0 { 1.0 } else { (speed / rate).min(1.0) }
    }

    pub(super) fn check(&self) -> Result<()> {
        let too_many =
            |count: usize, limit: usize| format!("{count} are past the limit of {limit}");
        let spine = self.spine_bones.len();
        let ik = self.ik_bones.len();
        let (key, problem) = if self.root_bone.is_empty() && *self != Self::default() {
            ("root_bone", "is required with any other key of [warp]".to_owned())
        } else if self.angle_threshold_degrees == 0.0 {
            ("angle_threshold_degrees", "0 must be above 0, and at most 180".to_owned())
        } else if spine > MAX_SPINE_BONES {
            ("spine_bones", too_many(spine, MAX_SPINE_BONES))
        } else if ik > MAX_IK_BONES {
            ("ik_bones", too_many(ik, MAX_IK_BONES))
        } else {
            return Ok(());
        };
        Err(Error::setting(format!("warp.{key}"), problem))
    }
}
