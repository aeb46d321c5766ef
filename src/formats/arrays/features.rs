//! The features of HumanML3D and of KIT-ML, back to positions.

use glam::DVec3;

use crate::math::turn_about;

/// A set of features. Both have one form, on skeletons of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Features {
    HumanMl,
    Kit,
}

impl Features {
    pub fn of_width(width: usize) -> Option<Self> {
        [Self::HumanMl, Self::Kit].into_iter().find(|it| it.width() == width)
    }

    pub fn joints(self) -> usize {
        match self {
            Self::HumanMl => 22,
            Self::Kit => 21,
        }
    }

    fn width(self) -> usize {
        12 * self.joints() - 1
    }

    /// A frame starts with half the turn to the next, the travel to it in that frame's axes, the
    /// root's height, and the other joints as the root sees them. The rest repeats these.
    pub fn positions(self, values: &[f64]) -> Vec<DVec3> {
        let mut positions = Vec::new();
        let mut heading = 0.0;
        let mut place = DVec3::ZERO;
        for frame in values.chunks_exact(self.width()) {
            let [half_turn, x, z, height] = [0, 1, 2, 3].map(|index| frame[index]);
            let facing = turn_about(DVec3::Y, heading);
            let joints = &frame[4..].as_chunks().0[..self.joints() - 1];
            // A step that is not finite marks its own frame, and must not spoil all that follow.
            let is_sound = (half_turn + x + z).is_finite();
            positions.push(place.with_y(if is_sound { height } else { f64::NAN }));
            positions.extend(joints.iter().map(|&joint| place + facing * DVec3::from(joint)));
            if is_sound {
                heading -= 2.0 * half_turn;
                place += turn_about(DVec3::Y, heading) * DVec3::new(x, 0.0, z);
            }
        }
        positions
    }
}
