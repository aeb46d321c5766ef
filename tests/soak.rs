//! Under random calls, good and bad, and settings at their extremes, output stays finite and memory
//! flat. `AFTERSWING_SOAK_STEPS` says how long each test runs.

#[path = "support/heap.rs"]
mod heap;
mod support;

use std::sync::{Arc, Mutex, PoisonError};

use afterswing::settings::Config;
use afterswing::{
    ActionMark, CharacterId, Crowd, Detail, Flags, Plane, Play, Result, Root, Source, Spawn,
    Teleport,
};
use support::random::Random;
use support::ranges::documented_ranges;
use support::readers::WALKER;
use support::{on_threads, rest_pose};
use toml::Value;

/// The allocator has one count, so only one test at a time may watch it.
static HEAP: Mutex<()> = Mutex::new(());

fn steps() -> u64 {
    std::env::var("AFTERSWING_SOAK_STEPS").map_or(20_000, |steps| steps.parse().unwrap())
}

/// Mostly a plain one.
fn number(random: &mut Random, plain: f64) -> f64 {
    if random.chance(0.85) {
        return random.within(0.0, plain);
    }
    random.pick(&[0.0, 1e-300, 1e-3, 1.0, 100.0, 1e3, 5e5, 1e10, 1e38, f64::INFINITY, f64::NAN])
        * random.pick(&[1.0, -1.0])
}

/// Makes one call about one character or, if it `may_change_ground`, now and then about the ground.
fn call(crowd: &mut Crowd, random: &mut Random, may_change_ground: bool) -> Result<()> {
    let id =
        crowd.ids().nth(random.below(crowd.len() + 1)).unwrap_or(CharacterId::from_bits(random.0));
    let (vector, share, size) =
        ([(); 3].map(|()| number(random, 8.0) - 4.0), number(random, 1.0), number(random, 3.0));
    let (root, yes) = (Root::new(vector, number(random, 360.0)), random.chance(0.5));
    let play =
        Play::clip(random.below(21) / 20).speed(size).fade(share).from_time(number(random, 2.0));
    let mut pose = rest_pose(WALKER.0.skeleton());
    let joint = &mut pose[random.below(25)];
    (joint.position, joint.scale) = (vector.map(|it| it as f32), size as f32);
    let sources = [
        Source::constant(vector).additive().lasting(size),
        Source::radial(vector, size, share, None),
        Source::move_to(vector, size),
        Source::jump(vector, share, size),
    ];
    let tag = random.pick(&["State.Tired", "State.Armed", "Unknown"]);
    match random.below(32 + usize::from(may_change_ground)) {
        0..3 => crowd.spawn(Spawn::at(root).scale(size as f32).playing(play)).map(drop),
        3 => crowd.despawn(id),
        4 => crowd.play(id, if yes { play } else { play.once() }),
        5 => crowd.teleport(
            id,
            root,
            if yes { Teleport::CarryHistory } else { Teleport::ResetHistory },
        ),
        6 => crowd.set_root(id, root),
        7 | 8 => crowd.release_root(id),
        9 => crowd.set_velocity(id, vector),
        10 => crowd.set_heading(id, 100.0 * size),
        11 => crowd.set_scale(id, size as f32),
        12 => crowd.set_speed(id, size),
        13 => crowd.set_local_pose(id, &pose),
        14 => crowd.set_detail(
            id,
            random.pick(&[Detail::Full, Detail::Full, Detail::PoseOnly, Detail::Asleep]),
        ),
        15 => crowd.add_source(id, random.below(4) as u32, sources[random.below(4)].clone()),
        16 => crowd.remove_source(id, random.below(4) as u32),
        17 => crowd.play_montage(id, "stride", size),
        18 => crowd.seek_montage(id, share).and(crowd.set_next_section(id, "end")),
        19 => crowd.stop_montage(id),
        20 => crowd.set_item(id, random.pick(&[None, Some("torch"), Some("own")])),
        21 => crowd.set_overlay_pose(id, &pose),
        22 => crowd.add_tag(id, tag),
        23 => crowd.remove_tag(id, tag),
        24 => crowd.play_presentation(id, "Action.Wave").map(drop),
        25 => crowd.set_aim_pitch(id, 90.0 * size),
        26 => crowd.send_signal(id, "Game.Hit", share as f32, vector.map(|it| it as f32)),
        27 => crowd
            .mark_action(id, random.pick(&[ActionMark::Start, ActionMark::End, ActionMark::Reset])),
        28 => crowd.set_authored_stage(id, "left", yes.then_some(2.0 * size), share as f32),
        29 => crowd.set_ground_distance(id, yes.then_some(size as f32)),
        30 => crowd.set_warp_velocities(id, yes.then_some([vector, [share, 0.0, size]])),
        31 => crowd.set_translation_scale(id, yes.then_some(size)),
        _ => {
            crowd.set_ground(yes.then(|| Arc::new(Plane::level(0.0)) as _));
            Ok(())
        }
    }
}

/// Runs `steps` steps with a call in each frame for every 20 rows, and returns how many calls were
/// refused.
fn soak(crowd: &mut Crowd, steps: u64, random: &mut Random) -> usize {
    let end = crowd.steps() + steps;
    let mut refused = 0;
    while crowd.steps() < end {
        for number in 0..crowd.capacity().div_ceil(20) {
            // The ground is everyone's, and must last long enough for characters to fall to it.
            refused += usize::from(call(crowd, random, number == 0).is_err());
        }
        refused += usize::from(crowd.advance(number(random, 0.04)).is_err());
        let Some(frame) = crowd.frame() else { continue };
        let events = Vec::from_iter(
            crowd.events().iter().map(|it| it.magnitude + it.direction.iter().sum::<f32>()),
        );
        for (name, floats) in [
            ("pose", bytemuck::cast_slice(frame.poses())),
            ("skinning", bytemuck::cast_slice(frame.skinning())),
            ("energy", frame.energies()),
            ("event", &events),
        ] {
            let bad = floats.iter().position(|it: &f32| !it.is_finite());
            assert_eq!(bad, None, "{name} in step {}, with {:?}", frame.step(), frame.flags());
        }
        assert!(bytemuck::cast_slice(frame.roots()).iter().all(|it: &f64| it.is_finite()));
        // A row that was never written is all zeros, which are finite too.
        for (row, flags) in frame.flags().iter().enumerate() {
            let last_joint = frame.pose(row).and_then(|pose| pose.last());
            let written = last_joint.is_some_and(|joint| joint.rotation != [0.0; 4]);
            assert_eq!(written, flags.contains(Flags::ALIVE), "row {row}, step {}", frame.step());
        }
    }
    refused
}

#[test]
fn one_crowd_runs_on_in_flat_memory() {
    let _watching = HEAP.lock().unwrap_or_else(PoisonError::into_inner);
    let mut crowd = Crowd::new(&WALKER.0, &WALKER.1, 20).unwrap();
    let random = &mut Random(1);
    soak(&mut crowd, 2000, random);
    let (growth, refused) = heap::peak(|| soak(&mut crowd, steps(), random));
    // What its characters hold at one time varies by this much.
    assert!(growth < 100_000 && refused > 1000, "{growth} bytes, {refused} refusals");
}

#[test]
fn a_crowd_on_threads_with_streaming_stores_runs_on_in_flat_memory() {
    const CHARACTERS: usize = 1500;
    /// The characters of one detail are split over threads once there are more than this.
    const ONE_TASK: usize = 128;
    /// Frames are written with streaming stores once their ring has more bytes than this.
    const CACHED_BYTES: usize = 8 << 20;

    let _watching = HEAP.lock().unwrap_or_else(PoisonError::into_inner);
    let mut config = WALKER.1.clone();
    config.output.slots = 4;
    let mut crowd = Crowd::new(&WALKER.0, &config, CHARACTERS).unwrap();
    let random = &mut Random(3);
    let (growth, refused) = on_threads(3, || {
        // Characters gather items, sources and poses for about 30 calls, and are then replaced.
        for _ in 0..100 * CHARACTERS {
            let _refused_or_not = call(&mut crowd, random, false);
        }
        soak(&mut crowd, 100, random);
        rayon::broadcast(|_| heap::COUNTED.set(true));
        let measured = heap::peak(|| soak(&mut crowd, steps() / 20, random));
        rayon::broadcast(|_| heap::COUNTED.set(false));
        measured
    });
    // What its characters hold at one time varies by this much.
    assert!(growth < 500_000 && refused > 1000, "{growth} bytes, {refused} refusals");

    for detail in [Detail::Full, Detail::PoseOnly, Detail::Asleep] {
        let count = crowd.ids().filter(|&id| crowd.detail(id).unwrap() == detail).count();
        assert!(count > ONE_TASK, "only {count} characters are at {detail:?}");
    }
    let frame = crowd.frame().unwrap();
    let frame_bytes = size_of_val(frame.poses()) + size_of_val(frame.skinning());
    assert!(frame_bytes * config.output.slots as usize > CACHED_BYTES);
}

#[test]
fn settings_at_their_extremes_give_finite_output() {
    const STEPS_EACH: u64 = 200;
    let ranges = documented_ranges();
    let random = &mut Random(2);
    let mut usual = Value::try_from(&WALKER.1).unwrap();
    // The walker's config is that of the first release, which had no notifies.
    let notify = toml::toml! {
        clip = "walk"
        signal = "Game.Hit"
        time = 0.2
        magnitude = 1.0
        direction = [0.0, 0.0, 1.0]
    };
    usual["notify"] = vec![notify].into();
    let build = |settings: &Value| {
        Crowd::new(&WALKER.0, &settings.clone().try_into::<Config>().ok()?, 5).ok()
    };
    let (mut settings, mut changed) = (usual.clone(), 0);
    for round in 0..steps() / STEPS_EACH {
        if round % 25 == 0 {
            settings = usual.clone();
        }
        for _ in 0..5 {
            let ((table, key, min, max), mut next) =
                (&ranges[random.below(ranges.len())], settings.clone());
            let path = table.lines().last().unwrap().trim_matches(['[', ']']).split('.');
            let table = path.fold(&mut next, |above, name| match &mut above[name] {
                Value::Array(entries) => &mut entries[0],
                table => table,
            });
            let value = random.pick(&[*min, *max]);
            table[key] = if table[key].is_integer() { (value as i64).into() } else { value.into() };
            // One extreme may contradict another.
            if build(&next).is_some() {
                (settings, changed) = (next, changed + 1);
            }
        }
        soak(&mut build(&settings).unwrap(), STEPS_EACH, random);
    }
    assert!(changed > 3 * steps() / STEPS_EACH);
}
