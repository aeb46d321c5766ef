//! Keeping walkers on the ground, and landing those that fall.

use glam::DVec3;

use super::Air;
use crate::crowd::character::Character;
use crate::crowd::plan::Plan;
use crate::crowd::supplied::{MAX_DISTANCE, Place};

/// A root this many metres over the ground is on it, as rounding leaves it after a jump.
const TOUCHING: f64 = 1e-6;

/// Asks the ground once for some characters, which have just moved from `starts`.
pub(in crate::crowd) fn meet_ground<const N: usize>(
    mut seats: [Option<&mut Character>; N],
    starts: &[Place; N],
    plan: &Plan,
) {
    let Some(ground) = &plan.ground else { return };
    let (mut points, mut lanes, mut count) = ([[0.0; 3]; N], [0; N], 0);
    for (lane, (seat, start)) in seats.iter_mut().zip(starts).enumerate() {
        let Some(character) = seat.as_mut().filter(|it| it.supplied_root().is_none()) else {
            continue;
        };
        let at = character.root.position;
        match &mut character.body.air {
            // A landing cannot wait for the next query.
            Some(air) if air.wait > 0 && at.y > air.floor + TOUCHING => air.wait -= 1,
            _ => {
                let top = at.y.max(start.position.y) + plan.config.movement.max_step_height;
                (points[count], lanes[count]) = (at.with_y(top).into(), lane);
                count += 1;
            }
        }
    }
    let mut heights = [f64::NEG_INFINITY; N];
    if count > 0 {
        ground.heights(&points[..count], &mut heights[..count]);
    }
    for (&lane, height) in lanes[..count].iter().zip(heights) {
        if let Some(character) = &mut seats[lane] {
            let floor = if height.abs() <= MAX_DISTANCE { height } else { f64::MIN };
            character.stand(floor, starts[lane].position, plan);
        }
    }
}

impl Character {
    #[inline]
    fn stand(&mut self, floor: f64, start: DVec3, plan: &Plan) {
        let (at, body, settings) = (&mut self.root.position, &mut self.body, &plan.config.movement);
        let (gap, walks) = (at.y - floor, body.air.is_none());
        let steps_down = || gap <= settings.max_step_height + (*at - start).with_y(0.0).length();
        let touches = gap <= TOUCHING || (walks && !body.rose && steps_down());
        if touches {
            at.y = floor;
        }
        // A jump that starts up a slope has not landed.
        if touches && (walks || !body.rose) {
            body.sliding |= !walks;
            (body.air, body.velocity.y) = (None, 0.0);
        } else {
            let distance = gap.clamp(0.0, settings.max_ground_trace_distance);
            body.air = Some(Air { distance, floor, wait: plan.movement.steps_between_queries });
        }
    }
}
