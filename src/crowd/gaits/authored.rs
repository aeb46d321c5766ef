//! Gaits that are clips as they were authored, for a rig from which no cycle can be cut.

use glam::DVec3;

use super::ladder::{Gait, Ladder};
use super::repertoire::Gaits;
use super::report::Report;
use crate::error::require;
use crate::settings::Config;
use crate::{Result, Rig};

/// Clips that travel within this many radians of the way that they face go straight ahead.
const STRAIGHT: f64 = 0.35;

pub(super) fn play(
    rig: &Rig,
    config: &Config,
    sets: &[Vec<usize>],
    report: &mut Report,
) -> Result<Gaits> {
    let [low, high] = rig.skeleton().bounds();
    let mut gaits = Gaits::empty(high.y - low.y);
    let standing_speed = config.trajectories.standing_speed;
    for set in sets {
        let laps = set.iter().map(|&clip| Lap::of(rig, clip));
        let (still, moving): (Vec<_>, Vec<_>) = laps.partition(|lap| lap.speed() <= standing_speed);
        require!(
            !moving.is_empty(),
            "agents need a clip that travels faster than {standing_speed} m/s, or that walks on \
             the spot on legs whose names are known or listed in feet.legs{}",
            report.reasons(set)
        );
        let bearing = libm::atan2(moving[0].way.x, moving[0].way.z);
        if gaits.ladders.is_empty() && bearing.abs() > STRAIGHT {
            gaits.bearing = bearing;
        }
        for lap in &still {
            report.leave_out(lap.clip, "another clip stands stiller");
        }
        let mut both_ways = Vec::new();
        for lap in &moving {
            report.describe(lap.clip, format!("loops whole at {:.2} m/s", lap.speed()));
            let forward = lap.gait(config);
            both_ways.push(Gait { plays_backward: true, speed: -forward.speed, ..forward.clone() });
            both_ways.push(forward);
        }
        let idle = still.iter().min_by(|a, b| a.speed().total_cmp(&b.speed()));
        if let Some(idle) = idle {
            report.describe(idle.clip, "loops whole".to_owned());
        }
        gaits.add_styles(vec![Ladder::new(idle.map(|lap| [lap.clip; 2]), both_ways, 0.0)]);
    }
    Ok(gaits)
}

/// One pass of a clip's loop.
struct Lap {
    clip: usize,
    /// Summed in the root's own axes, so that a curve counts in full and a sway not at all.
    way: DVec3,
    seconds: f64,
}

impl Lap {
    fn of(rig: &Rig, clip: usize) -> Self {
        let timeline = &rig.timelines()[clip];
        let first = timeline.loop_start as u32;
        let last = timeline.end as u32;
        let place = |row: u32| timeline.place(timeline.locate(row.into()));
        let moves = (first..last).map(|row| place(row).to(place(row + 1)).position());
        let seconds = f64::from(last - first).max(1.0) / timeline.fps;
        Self { clip, way: moves.sum::<DVec3>().with_y(0.0), seconds }
    }

    fn speed(&self) -> f64 {
        self.way.length() / self.seconds
    }

    fn gait(&self, config: &Config) -> Gait {
        let speed = self.speed() * config.root_motion.translation_scale.max(1e-3);
        let cadence = 1.0 / self.seconds;
        Gait {
            clip: self.clip,
            plays_backward: false,
            source: self.clip,
            speed,
            cadence,
            law: Gait::exact_law(cadence, speed),
            walks: false,
            footfalls: Vec::new(),
        }
    }
}
