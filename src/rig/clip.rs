//! An animation as it was authored: whole frames at a steady rate.

use glam::DVec3;

use super::Transform;
use crate::error::require;
use crate::math::DTransform;
use crate::{Error, Result};

/// Frames of local transforms. A [`Rig`](super::Rig) prepares them for playback.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    fps: f64,
    joints: usize,
    transforms: Vec<Transform>,
    /// Where the top-level joints are measured from, so that a far-off take keeps its precision.
    origin: DVec3,
}

impl Clip {
    /// `transforms` holds frame after frame, each of `joints` parent-relative transforms.
    /// Top-level joints are relative to the world.
    pub fn new(
        name: impl Into<String>,
        fps: f64,
        joints: usize,
        transforms: Vec<Transform>,
    ) -> Result<Self> {
        let (name, count) = (name.into(), transforms.len());
        require!(
            (1e-3..=1e5).contains(&fps),
            "clip {name:?}: {fps} frames a second is outside 0.001 to 100000"
        );
        require!(
            count > 0 && count.is_multiple_of(joints),
            "clip {name:?}: {count} transforms are not whole frames of {joints} joints"
        );
        for (index, transform) in transforms.iter().enumerate() {
            if let Some(fault) = transform.fault() {
                let (frame, joint) = (index / joints, index % joints);
                let message = format!("clip {name:?}, frame {frame}, joint {joint}: {fault}");
                return Err(Error::Argument(message));
            }
        }
        Ok(Self { name, fps, joints, transforms, origin: DVec3::ZERO })
    }

    #[cfg(feature = "import")]
    pub(crate) fn measured_from(self, origin: DVec3) -> Self {
        Self { origin, ..self }
    }

    /// The clip's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Frames per second.
    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// Seconds from the first frame to the last.
    pub fn duration(&self) -> f64 {
        (self.frames().len() - 1) as f64 / self.fps
    }

    /// Each frame's local transforms. Top-level joints are relative to [`Clip::origin`].
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[Transform]> {
        self.transforms.chunks_exact(self.joints)
    }

    /// The world position that top-level joints are measured from. It is zero unless the clip
    /// was read from a file whose motion lies far from the origin.
    pub fn origin(&self) -> [f64; 3] {
        self.origin.to_array()
    }

    pub(crate) fn joints(&self) -> usize {
        self.joints
    }

    pub(crate) fn frame(&self, index: usize) -> &[Transform] {
        &self.transforms[index * self.joints..][..self.joints]
    }

    /// Fills `pose` with a frame's local transforms.
    pub(crate) fn widen_frame(&self, index: usize, pose: &mut [DTransform]) {
        for (wide, joint) in pose.iter_mut().zip(self.frame(index)) {
            *wide = joint.widen();
        }
    }
}
