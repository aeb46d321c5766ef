//! A clip's frames in its own world, worked out a frame to a lane.

use afterswing_kernels::gather::Gather;
use afterswing_kernels::model_space::ModelSpace;
use afterswing_kernels::{Isa, LANES, TransformColumn};
use glam::{DVec3, Vec3};

use super::facing::Facing;
use super::heading::{Heading, HeadingRule};
use super::{Clip, Skeleton, Transform};
use crate::Result;
use crate::error::require;
use crate::math::{self, DTransform};

/// Metres from its own origin beyond which a clip is taken to be corrupt.
const MAX_REACH: f32 = 1e9;

pub(super) struct WorldMotion {
    /// Frame after frame, each of every joint.
    pub positions: Vec<Vec3>,
    /// Each frame's pelvis and heading.
    pub path: Vec<(DVec3, f64)>,
}

impl WorldMotion {
    pub fn of(
        clip: &Clip,
        skeleton: &Skeleton,
        facing: &Facing,
        rule: HeadingRule,
    ) -> Result<Self> {
        let count = skeleton.len();
        let frames = clip.frames().len();
        let parents = Vec::from_iter(skeleton.joints().iter().map(|joint| joint.parent));
        let mut world = Self {
            positions: Vec::with_capacity(frames * count),
            path: Vec::with_capacity(frames),
        };
        let mut pose = vec![TransformColumn::default(); count];
        let isa = Isa::widest();
        let mut heading = Heading::new(facing, clip.fps(), rule);
        for first in (0..frames).step_by(LANES) {
            let rows: [&[Transform]; LANES] =
                std::array::from_fn(|lane| clip.frame((first + lane).min(frames - 1)));
            // The pose is composed around its first joint, so that travel costs it no precision.
            let bases = rows.map(|row| Vec3::from(row[0].position));
            Gather {
                rows: rows.map(bytemuck::cast_slice),
                columns: bytemuck::cast_slice_mut(&mut pose),
            }
            .run(isa);
            for top in (0..count).filter(|&joint| parents[joint].is_none()) {
                for lane in 0..LANES {
                    let position = Vec3::from(rows[lane][top].position) - bases[lane];
                    pose[top].position.set_lane(lane, position.into());
                }
            }
            ModelSpace { parents: &parents, pose: &mut pose }.run(isa);
            // Nearly every block is so far within reach that its frames need no look.
            let is_block_near = isa.widen(
                #[inline(always)]
                || {
                    let mut all = true;
                    for numbers in [bytemuck::cast_slice(&pose), bytemuck::cast_slice(&bases)] {
                        for &number in numbers {
                            all &= f32::abs(number) < MAX_REACH / 4.0;
                        }
                    }
                    all
                },
            );
            for (lane, frame) in (first..frames).take(LANES).enumerate() {
                world.positions.extend(
                    pose.iter().map(|joint| Vec3::from(joint.position.lane(lane)) + bases[lane]),
                );
                let numbers: &[f32] = bytemuck::cast_slice(&world.positions[frame * count..]);
                let scales = pose.iter().map(|it| &it.scale.0[lane]);
                require!(
                    is_block_near || numbers.iter().chain(scales).all(|it| it.abs() < MAX_REACH),
                    "clip {:?}, frame {frame}: a position or scale is beyond {MAX_REACH:e}",
                    clip.name()
                );
                let placed = |joint: usize| {
                    let position = math::widen_vector(pose[joint].position.lane(lane))
                        + bases[lane].as_dvec3();
                    DTransform::rigid(
                        position,
                        math::widen_rotation(pose[joint].rotation.lane(lane)),
                    )
                };
                world.path.push((placed(facing.pelvis).position, heading.next(placed)));
            }
        }
        Ok(world)
    }
}
