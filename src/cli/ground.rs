//! `run --ground`: loads the ground, and says when the crowd is not on it.

use std::path::Path;

use glam::DVec3;

use super::args::GroundArgs;
use super::console::{self, count, rounded};
use crate::{
    Crowd, Ground, GroundAsset, GroundOptions, Result, Root, Teleport, Trajectories, math,
};

/// About how many of a table's points are tried on the ground.
const TRIED_POINTS: u64 = 10_000;
/// The share of those that may miss it, since people are tracked a little past a model's edge.
const TOLERATED_MISSES: f64 = 0.02;
/// A ground is suspected of being in centimetres or millimetres if it is wider than both so many
/// metres and so many times the table.
const SUSPECT_WIDTH: f64 = 2000.0;
const SUSPECT_RATIO: f64 = 50.0;
/// The most floors that are searched for the one that a character starts on.
const MAX_STOREYS: usize = 256;
const ADVICE: &str = "see --ground-unit, --ground-up and --ground-origin";

impl GroundArgs {
    pub fn options(&self) -> GroundOptions {
        GroundOptions {
            unit: self.ground_unit,
            up: self.ground_up,
            spacing: self.ground_spacing,
            origin: self.ground_origin,
        }
    }
}

pub(super) struct RunGround<'a> {
    path: &'a Path,
    asset: GroundAsset,
    has_stated_unit: bool,
}

impl<'a> RunGround<'a> {
    /// `None` if the run has no ground.
    pub fn load(args: &'a GroundArgs) -> Result<Option<Self>> {
        let Some(path) = &args.ground else { return Ok(None) };
        let options = args.options();
        let asset = GroundAsset::load(path, &options)?;
        Ok(Some(Self { path, asset, has_stated_unit: options.unit.is_some() }))
    }

    /// Gives the ground to a crowd that is about to follow `table`.
    pub fn lay_under_table(&self, crowd: &mut Crowd, table: &Trajectories) -> Result<()> {
        crowd.set_ground(Some(self.asset.ground.clone()));
        let bounds = self.asset.bounds.map(DVec3::from);
        console::note(format_args!("{}: floors at {}", self.path.display(), in_table_axes(bounds)));

        let points = table.some_positions(TRIED_POINTS)?;
        let mut reach = crowd.config().movement.max_step_height;
        let mut lack = format!("within {reach} m of their height");
        if !table.has_heights() {
            reach = f64::MAX;
            lack = "under them".to_owned();
        }
        let share_missing = |factor: DVec3| {
            let misses = |point: &&DVec3| !has_floor(&*self.asset.ground, **point * factor, reach);
            points.iter().filter(misses).count() as f64 / points.len() as f64
        };
        let missing = share_missing(DVec3::ONE);
        let table_bounds = math::bounds(points.iter().copied());
        let suspect_width = SUSPECT_WIDTH.max(SUSPECT_RATIO * width(table_bounds));
        if missing > TOLERATED_MISSES {
            let fits_mirrored = share_missing(DVec3::new(1.0, 1.0, -1.0)) <= TOLERATED_MISSES;
            let mirrored = "they would with y mirrored: a table's y is a glTF file's -z";
            self.warn(format!(
                "{:.0}% of the table's points have no floor {lack}. They \
                are at {}; {}",
                100.0 * missing,
                in_table_axes(table_bounds),
                if fits_mirrored { mirrored } else { ADVICE }
            ));
        } else if !self.has_stated_unit && width(bounds) > suspect_width {
            self.warn(format!(
                "it is {:.0} m across, and the table {:.0} m; state its unit with --ground-unit",
                width(bounds),
                width(table_bounds)
            ));
        }
        Ok(())
    }

    /// Gives the ground to a crowd that stands at height 0, and moves each character up or down to
    /// the nearest floor.
    pub fn lay_under_crowd(&self, crowd: &mut Crowd) -> Result<()> {
        crowd.set_ground(Some(self.asset.ground.clone()));
        let mut falling = Vec::new();
        for id in Vec::from_iter(crowd.ids()) {
            let root = crowd.root(id)?;
            let start = DVec3::from(root.position);
            match nearest_floor(&*self.asset.ground, start) {
                Some(floor) if floor == start.y => (),
                Some(floor) => {
                    let root = Root { position: start.with_y(floor).into(), ..root };
                    crowd.teleport(id, root, Teleport::ResetHistory)?;
                }
                None => falling.push(start),
            }
        }
        if !falling.is_empty() {
            self.warn(format!(
                "no floor is under {} of {}, and they fall. They start at {}, and the floors are \
                at {}; {ADVICE}",
                falling.len(),
                count(crowd.len(), "character"),
                in_world_axes(math::bounds(falling.iter().copied())),
                in_world_axes(self.asset.bounds.map(DVec3::from)),
            ));
        }
        Ok(())
    }

    fn warn(&self, problem: String) {
        console::warn(format_args!("{}: {problem}", self.path.display()));
    }
}

fn floor_under(ground: &dyn Ground, point: DVec3) -> Option<f64> {
    let mut heights = [f64::NEG_INFINITY];
    ground.heights(&[point.into()], &mut heights);
    heights[0].is_finite().then_some(heights[0])
}

fn has_floor(ground: &dyn Ground, point: DVec3, reach: f64) -> bool {
    let floor = floor_under(ground, point + DVec3::Y * reach);
    floor.is_some_and(|floor| (floor - point.y).abs() <= reach)
}

/// The height of the floor that is nearest to `point`, above or below it.
fn nearest_floor(ground: &dyn Ground, point: DVec3) -> Option<f64> {
    let mut nearest = floor_under(ground, point.with_y(f64::MAX))?;
    for _ in 0..MAX_STOREYS {
        match floor_under(ground, point.with_y(nearest - 1e-3)) {
            Some(lower) if (lower - point.y).abs() < (nearest - point.y).abs() => nearest = lower,
            _ => break,
        }
    }
    Some(nearest)
}

fn width([low, high]: [DVec3; 2]) -> f64 {
    (high - low).with_y(0.0).max_element()
}

fn range(low: f64, high: f64) -> String {
    // Adding 0 keeps a negative zero from being printed.
    format!("{} to {}", rounded(low) + 0.0, rounded(high) + 0.0)
}

fn in_table_axes([low, high]: [DVec3; 2]) -> String {
    let [x, y, height] = [range(low.x, high.x), range(-high.z, -low.z), range(low.y, high.y)];
    format!("x {x}, y {y}, height {height} m")
}

fn in_world_axes([low, high]: [DVec3; 2]) -> String {
    format!("x {}, z {} m", range(low.x, high.x), range(low.z, high.z))
}
