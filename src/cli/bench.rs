//! `afterswing bench`.

use std::path::Path;
use std::time::Instant;

use serde_json::{Map, json};

use super::args::BenchArgs;
use super::console::{self, count};
use super::timings::Timings;
use crate::error::AtPath;
use crate::scene::{self, Director};
use crate::{Crowd, Frame, Result};

/// These touch every page and fill every history.
const WARM_UP_STEPS: u64 = 30;
const TIMED_STEPS: u64 = 300;
/// Stages are timed in steps of their own, because reading the clock slows a step.
const STAGE_STEPS: u64 = 30;

pub(super) fn bench(args: &BenchArgs) -> Result<()> {
    let (rig, characters) = (scene::standard_rig(), args.characters.get());
    let mut crowd = args.machine.crowd(&rig, &args.settings.config(None)?, characters)?;
    let mut director = Director::standard(0);
    director.populate(&mut crowd)?;
    publish_to_scratch_feed(&mut crowd)?;

    let pool = args.machine.pool()?;
    let progress = console::progress(Some(WARM_UP_STEPS + TIMED_STEPS + STAGE_STEPS));
    let time_steps = |crowd: &mut Crowd, steps: u64| -> Result<Timings> {
        let mut timings = Timings::new();
        for _ in 0..steps {
            let start = Instant::now();
            director.step(crowd)?;
            timings.add(start.elapsed());
            progress.inc(1);
        }
        Ok(timings)
    };
    let (timings, stages) = pool.install(|| -> Result<_> {
        time_steps(&mut crowd, WARM_UP_STEPS)?;
        let timings = time_steps(&mut crowd, TIMED_STEPS)?;
        let (staged, stages) = crowd.time_stages(|crowd| time_steps(crowd, STAGE_STEPS));
        staged.map(|_| (timings, stages))
    })?;
    progress.finish_and_clear();

    let per_character = timings.milliseconds(0.5) * 1e6 / characters as f64;
    let stages = stages.into_iter().map(|(name, time)| {
        (name, time.as_secs_f64() * 1e9 / (STAGE_STEPS as f64 * characters as f64))
    });
    let hash = format!("{:016x}", crowd.frame().as_ref().map_or(0, Frame::checksum));
    let (threads, joints) = (pool.current_num_threads(), rig.skeleton().len());
    if args.json {
        return console::print_json(&json!({
            "simd": crowd.simd().name(),
            "threads": threads,
            "characters": characters,
            "joints": joints,
            "ns_per_character": per_character,
            "step_ms": timings.to_json(),
            "bytes_per_character": crowd.bytes_per_character(),
            "stages": Map::from_iter(stages.map(|(name, time)| (name.to_owned(), time.into()))),
            "hash": hash,
        }));
    }
    console::print_fields(&[
        ("crowd", format!("{} of {}", count(characters, "character"), count(joints, "joint"))),
        ("ran on", format!("{}, {}", crowd.simd().name(), count(threads, "thread"))),
        ("step time", timings.describe()),
        (
            "per character",
            format!(
                "{per_character:.1} ns, {} of state",
                count(crowd.bytes_per_character(), "byte")
            ),
        ),
        ("hash", hash),
    ])?;
    console::print("\nns per character in each stage, summed over threads")?;
    console::print_fields(&Vec::from_iter(stages.map(|(name, time)| (name, format!("{time:6.1}")))))
}

/// Prefers shared memory, where a real feed would be. The mapping outlives the file's name.
fn publish_to_scratch_feed(crowd: &mut Crowd) -> Result<()> {
    let mut publish_in = |parent: &Path| {
        let folder = tempfile::tempdir_in(parent).at(parent)?;
        crowd.publish_to_feed(folder.path().join("bench.feed"))
    };
    publish_in(Path::new("/dev/shm")).or_else(|_| publish_in(&std::env::temp_dir()))
}
