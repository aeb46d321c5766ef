//! `afterswing run`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::json;

use super::args::RunArgs;
use super::cast::Cast;
use super::console::{self, count};
use super::signals::StopRequest;
use super::timings::Timings;
use crate::{Crowd, Error, Recorder, Recording, Result, files};

const DEFAULT_SECONDS: f64 = 5.0;

/// What a run did.
struct Totals {
    timings: Timings,
    /// The characters of each step, summed.
    stepped: u64,
    resets: u64,
    events: u64,
    events_dropped: u64,
    /// Whether a signal ended the run before its stated length.
    interrupted: bool,
}

pub(super) fn run(args: &RunArgs) -> Result<()> {
    check_outputs(args)?;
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
    let stop = StopRequest::listen();
    let mut recorder = open_outputs(args, &mut crowd, &cast)?;

    let mut totals = pool
        .install(|| simulate(&mut crowd, &mut cast, steps, args.realtime, &stop, &mut recorder));
    let mut recording = args.out.clone();
    if let Some(recorder) = recorder {
        let unfinished = recorder.folder().to_owned();
        totals = end_recording(recorder, totals);
        if !is_whole(&totals) {
            note_unfinished(&unfinished);
            recording = Some(unfinished);
        }
    }
    let totals = totals?;
    let threads = pool.current_num_threads();
    let printed = summarise(args, &crowd, &totals, threads, recording);
    // This outranks a closed pipe, which alone would end the command with 0.
    if let Some(steps) = steps
        && totals.interrupted
    {
        let problem = format!("interrupted after {} of {}", crowd.steps(), count(steps, "step"));
        return Err(Error::Argument(problem));
    }
    printed
}

/// Fails if the recording or the feed would replace a file that the run reads.
fn check_outputs(args: &RunArgs) -> Result<()> {
    let named = [
        &args.trajectories,
        &args.ground.ground,
        &args.import.skeleton,
        &args.import.body_model,
        &args.settings.config,
    ];
    let inputs = Vec::from_iter(args.files.iter().chain(named.into_iter().flatten()));
    let recorded = args.out.iter().flat_map(|folder| Recorder::paths(folder));
    for output in recorded.chain(args.feed.clone()) {
        files::check_spares_inputs(&output, &inputs)?;
    }
    Ok(())
}

/// Starts the recording and the feed. If either is refused, no new recording is left.
fn open_outputs(args: &RunArgs, crowd: &mut Crowd, cast: &Cast) -> Result<Option<Recorder>> {
    let recorder = args.out.as_ref().map(|folder| Recorder::create(folder, crowd)).transpose()?;
    let mut open_others = || {
        if let (Some(recorder), Cast::Agents(player)) = (&recorder, cast) {
            recorder.name_agents(player.table().agents())?;
        }
        args.feed.as_ref().map_or(Ok(()), |path| crowd.publish_to_feed(path))
    };
    let Err(error) = open_others() else { return Ok(recorder) };
    if let Some(Err(second)) = recorder.map(Recorder::discard) {
        console::warn(second);
    }
    Err(error)
}

fn is_whole(totals: &Result<Totals>) -> bool {
    totals.as_ref().is_ok_and(|totals| !totals.interrupted)
}

/// Only a run that reached its end replaces an earlier recording.
fn end_recording(recorder: Recorder, totals: Result<Totals>) -> Result<Totals> {
    let ended = if is_whole(&totals) { recorder.finish() } else { recorder.interrupt() };
    // An error of the run itself is the cause of any that follows.
    let totals = totals?;
    ended.map(|()| totals)
}

/// Says where the frames of a run that did not finish can be read.
fn note_unfinished(folder: &Path) {
    if let Ok(recording) = Recording::open(folder) {
        let frames = count(recording.frames().len(), "frame");
        console::note(format_args!("{} holds this run's {frames}", folder.display()));
    }
}

fn simulate(
    crowd: &mut Crowd,
    cast: &mut Cast,
    steps: Option<u64>,
    realtime: bool,
    stop: &StopRequest,
    recorder: &mut Option<Recorder>,
) -> Result<Totals> {
    let settings = &crowd.config().simulation;
    let period = Duration::from_secs_f64(settings.fixed_delta_seconds());
    let max_backlog = Duration::from_secs_f64(settings.sanitized_max_accumulated_time());
    let mut totals = Totals {
        timings: Timings::new(),
        stepped: 0,
        resets: 0,
        events: 0,
        events_dropped: 0,
        interrupted: false,
    };
    let progress = console::progress(steps);
    let mut due = Instant::now();
    while steps.is_none_or(|steps| crowd.steps() < steps) {
        if stop.has_come() {
            // A signal is how a run with no stated length is meant to end.
            totals.interrupted = steps.is_some();
            break;
        }
        if realtime {
            // After a stall, the pace resumes from about now instead of racing to catch up.
            let earliest = Instant::now().checked_sub(max_backlog).unwrap_or(due);
            due = (due + period).max(earliest);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        let earlier_arrivals = cast.arrivals();
        let start = Instant::now();
        cast.step(crowd)?;
        totals.timings.add(start.elapsed());
        // Every character starts with a reset, which says nothing about the run.
        if crowd.steps() > 1 {
            let arrivals = cast.arrivals() - earlier_arrivals;
            totals.resets += crowd.resets_in_last_step().saturating_sub(arrivals);
        }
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

fn summarise(
    args: &RunArgs,
    crowd: &Crowd,
    totals: &Totals,
    threads: usize,
    recording: Option<PathBuf>,
) -> Result<()> {
    let steps = crowd.steps();
    let rate = crowd.config().simulation.fixed_rate_hz;
    let characters = crowd.capacity();
    let joints = crowd.rig().skeleton().len();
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
            "interrupted": totals.interrupted,
            "recording": recording.as_deref().map(Path::to_string_lossy),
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
    for (label, path) in [("recording", &recording), ("feed", &args.feed)] {
        if let Some(path) = path {
            rows.push((label, path.display().to_string()));
        }
    }
    console::print_fields(&rows)
}
