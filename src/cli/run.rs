//! `afterswing run`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use super::args::RunArgs;
use super::cast::Cast;
use super::console::{self, count};
use super::timings::Timings;
use crate::{Crowd, Recorder, Result};

const DEFAULT_SECONDS: f64 = 5.0;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// What a run did.
struct Totals {
    timings: Timings,
    /// The characters of each step, summed.
    stepped: u64,
    resets: u64,
    events: u64,
    events_dropped: u64,
}

pub(super) fn run(args: &RunArgs) -> Result<()> {
    let (mut crowd, mut cast) = Cast::assemble(args)?;
    let rate = crowd.config().simulation.fixed_rate_hz;
    let asked = args.steps.or(args.seconds.map(|seconds| (seconds * rate).round() as u64));
    let steps = match &cast {
        Cast::Agents(player) => Some(player.table().steps(rate).min(asked.unwrap_or(u64::MAX))),
        Cast::Scene(_) if args.realtime && args.out.is_none() => asked,
        Cast::Scene(_) => asked.or(Some((DEFAULT_SECONDS * rate).round() as u64)),
    };
    let pool = args.machine.pool()?;
    if let (Some(folder), Some(steps)) = (&args.out, steps) {
        Recorder::check_room(folder, &crowd, steps)?;
    }
    if let Err(error) = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed)) {
        console::warn(format_args!("Ctrl-C will not stop cleanly: {error}"));
    }
    let mut recorder =
        args.out.as_ref().map(|folder| Recorder::create(folder, &crowd)).transpose()?;
    if let Some(Err(error)) = args.feed.as_ref().map(|path| crowd.publish_to_feed(path)) {
        recorder.map_or(Ok(()), Recorder::discard)?;
        return Err(error);
    }

    if let (Some(recorder), Cast::Agents(player)) = (&recorder, &cast) {
        recorder.name_agents(player.table().agents())?;
    }

    let totals =
        pool.install(|| simulate(&mut crowd, &mut cast, steps, args.realtime, &mut recorder))?;
    recorder.map_or(Ok(()), Recorder::finish)?;
    if steps.is_some_and(|steps| crowd.steps() < steps) {
        console::note(format_args!("interrupted after {}", count(crowd.steps(), "step")));
    }
    summarise(args, &crowd, &totals, pool.current_num_threads())
}

fn simulate(
    crowd: &mut Crowd,
    cast: &mut Cast,
    steps: Option<u64>,
    realtime: bool,
    recorder: &mut Option<Recorder>,
) -> Result<Totals> {
    let settings = &crowd.config().simulation;
    let period = Duration::from_secs_f64(settings.fixed_delta_seconds());
    let max_backlog = Duration::from_secs_f64(settings.sanitized_max_accumulated_time());
    let mut totals =
        Totals { timings: Timings::new(), stepped: 0, resets: 0, events: 0, events_dropped: 0 };
    let (progress, mut due) = (console::progress(steps), Instant::now());
    while steps.is_none_or(|steps| crowd.steps() < steps) && !INTERRUPTED.load(Ordering::Relaxed) {
        if realtime {
            // After a stall, the pace resumes from about now instead of racing to catch up.
            let earliest = Instant::now().checked_sub(max_backlog).unwrap_or(due);
            due = (due + period).max(earliest);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        let start = Instant::now();
        cast.step(crowd)?;
        totals.timings.add(start.elapsed());
        // Every character starts with a reset, which says nothing about the run.
        totals.resets += if crowd.steps() > 1 { crowd.resets_in_last_step() } else { 0 };
        totals.stepped += crowd.len() as u64;
        totals.events += crowd.events().len() as u64;
        totals.events_dropped += crowd.events_dropped();
        if let Some(recorder) = recorder {
            recorder.record(crowd)?;
        }
        progress.inc(1);
    }
    Ok(totals)
}

fn summarise(args: &RunArgs, crowd: &Crowd, totals: &Totals, threads: usize) -> Result<()> {
    let (steps, rate) = (crowd.steps(), crowd.config().simulation.fixed_rate_hz);
    let (characters, joints) = (crowd.capacity(), crowd.rig().skeleton().len());
    let busy = totals.timings.total.as_secs_f64();
    let per_second = if steps == 0 { 0.0 } else { totals.stepped as f64 / busy };
    if totals.events_dropped > 0 {
        let dropped = count(totals.events_dropped, "event");
        console::warn(format_args!("{dropped} did not fit; raise output.events_per_character"));
    }
    if args.json {
        return console::print_json(&json!({
            "simd": crowd.simd().name(),
            "threads": threads,
            "characters": characters,
            "joints": joints,
            "steps": steps,
            "characters_per_second": per_second,
            "step_ms": totals.timings.to_json(),
            "resets": totals.resets,
            "events": totals.events,
            "events_dropped": totals.events_dropped,
        }));
    }
    let seconds = steps as f64 / rate;
    let mut rows = vec![
        ("crowd", format!("{} of {}", count(characters, "character"), count(joints, "joint"))),
        ("simulated", format!("{} at {rate} Hz ({seconds:.2} s)", count(steps, "step"))),
        ("ran on", format!("{}, {}", crowd.simd().name(), count(threads, "thread"))),
        ("step time", totals.timings.describe()),
        ("speed", format!("{} per second", count(per_second as u64, "character"))),
        ("resets", indicatif::HumanCount(totals.resets).to_string()),
        ("events", indicatif::HumanCount(totals.events).to_string()),
    ];
    for (label, path) in [("recording", &args.out), ("feed", &args.feed)] {
        rows.extend(path.as_ref().map(|path| (label, path.display().to_string())));
    }
    console::print_fields(&rows)
}
