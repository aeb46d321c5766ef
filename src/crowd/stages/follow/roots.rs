//! Where the agents' roots are in a step.

use afterswing_kernels::following::SteerInput;
use afterswing_kernels::{LANES, LaneSet};
use glam::DVec3;

use super::follower::{FollowTables, Waypoint};
use super::moves::Moves;
use crate::Ground;
use crate::crowd::characters::Characters;
use crate::crowd::place::{MAX_DISTANCE, Places};
use crate::crowd::spawn::Detail;
use crate::crowd::stage::Step;
use crate::math::narrow_vector;

/// Finds each agent's position in this step, and what the kernel needs to know of its way there.
#[inline(always)]
pub(super) fn place_roots(
    step: &Step,
    tables: &FollowTables,
    characters: &Characters,
    input: &mut SteerInput,
    moves: &mut Moves,
) {
    let mut on_ground = LaneSet::NONE;
    let mut warps = if step.config.warp.enabled { LaneSet::ALL } else { LaneSet::NONE };
    let mut has_heading = LaneSet::NONE;
    let mut fresh = characters.appeared();
    moves.roots = characters.roots;
    // A sleeper's block runs only until it is published, so it goes to its point at once.
    let time = if step.detail == Detail::Asleep { f64::MAX } else { step.time };
    for (lane, follower) in tables.followers.iter() {
        let Waypoint { position, heading, .. } = follower.at(time);
        moves.roots.positions.set(lane, position);
        if let Some(heading) = heading {
            has_heading.set(lane, true);
            input.heading.0[lane] = heading as f32;
            if let Some(stated) = follower.warps {
                warps.set(lane, stated);
            }
        }
        on_ground.insert_if(lane, follower.is_on_ground);
        fresh.insert_if(lane, follower.start.is_some());
    }
    input.has_heading = has_heading;
    input.warps = warps & has_heading;
    if step.ground.is_none() {
        for lane in on_ground.iter() {
            let height = characters.roots.positions.get(lane).y;
            moves.roots.positions.set(lane, moves.roots.positions.get(lane).with_y(height));
        }
    }
    if let Some(ground) = step.ground
        && on_ground.any()
    {
        meet_ground(step, ground, on_ground, fresh, &characters.roots, &mut moves.roots);
    }

    let limit = step.config.simulation.component_teleport_distance_threshold();
    let mut jumped = LaneSet::NONE;
    step.isa.widen(
        #[inline(always)]
        || {
            for lane in 0..LANES {
                let travel = moves.roots.positions.get(lane) - characters.roots.positions.get(lane);
                input.travel.set_lane(lane, narrow_vector(travel));
                jumped.insert_if(lane, travel.length_squared() > limit * limit);
            }
        },
    );
    moves.fresh = (fresh | jumped) & tables.followers.lanes();
}

/// Puts the roots in `lanes` on the storey that they were on at their `starts`. A `fresh` one with no
/// ground there takes the highest that there is.
fn meet_ground(
    step: &Step,
    ground: &dyn Ground,
    lanes: LaneSet,
    fresh: LaneSet,
    starts: &Places,
    roots: &mut Places,
) {
    let mut points = [[0.0; 3]; LANES];
    let mut heights = [f64::NEG_INFINITY; LANES];
    let count = lanes.0.count_ones() as usize;
    for (point, lane) in points.iter_mut().zip(lanes.iter()) {
        let top = starts.positions.get(lane).y + step.config.movement.max_step_height;
        *point = roots.positions.get(lane).with_y(top).into();
    }
    ground.heights(&points[..count], &mut heights[..count]);
    for ((lane, mut height), [x, _, z]) in lanes.iter().zip(heights).zip(points) {
        let is_found = |height: f64| height.abs() <= MAX_DISTANCE / 2.0;
        if !is_found(height) && fresh.contains(lane) {
            ground.heights(&[[x, MAX_DISTANCE, z]], std::slice::from_mut(&mut height));
        }
        let height = if is_found(height) { height } else { starts.positions.get(lane).y };
        roots.positions.set(lane, DVec3::new(x, height, z));
    }
}
