//! Puts the feet's questions to the crowd's ground.

use afterswing_kernels::feet::Probe;
use afterswing_kernels::{LANES, LaneSet};

use crate::crowd::ground::Ground;
use crate::crowd::place::Places;

/// The steepest surface that counts as a slope, as the tangent of its angle. A steeper one is level.
const MAX_SLOPE: f64 = 2.0;

/// Room for one call of the ground.
#[derive(Default)]
pub(super) struct Questions {
    points: [[f64; 3]; LANES],
    heights: [f64; LANES],
    normals: [[f64; 3]; LANES],
}

impl Questions {
    /// Answers a probe in those of its lanes that are `grounded`. It looks down from `tops` metres
    /// over each root, and from as much higher as the probe is away, so that it finds a stair ahead.
    pub fn ask(
        &mut self,
        ground: &dyn Ground,
        probe: &mut Probe,
        grounded: LaneSet,
        roots: &Places,
        tops: &[f32; LANES],
    ) {
        let lanes = probe.lanes & grounded;
        let count = lanes.0.count_ones() as usize;
        if count == 0 {
            return;
        }
        for (point, lane) in self.points.iter_mut().zip(lanes.iter()) {
            let [x, z] = probe.point.lane(lane);
            let top = tops[lane] + 0.7 * (x * x + z * z).sqrt();
            *point = (roots.positions.get(lane) + glam::Vec3::new(x, top, z).as_dvec3()).into();
        }
        self.heights = [f64::NEG_INFINITY; LANES];
        self.normals = [[0.0, 1.0, 0.0]; LANES];
        ground.surfaces(
            &self.points[..count],
            &mut self.heights[..count],
            &mut self.normals[..count],
        );
        for ((lane, height), [x, y, z]) in lanes.iter().zip(self.heights).zip(self.normals) {
            // The kernel takes any height that is not finite for none.
            probe.surface.height.0[lane] = (height - roots.positions.get(lane).y) as f32;
            let is_slope = x * x + z * z < MAX_SLOPE * MAX_SLOPE * y * y;
            let slope = if is_slope { [(-x / y) as f32, (-z / y) as f32] } else { [0.0; 2] };
            probe.surface.slope.set_lane(lane, slope);
        }
    }
}
