//! The kernels agree with the scalar model on seeded random rigs, settings and motion.

use std::ops::Range;

use crate::reference::{Character, Clips, Hints, Joint, Model, Outcome, Place, Player};
use crate::support::random::Random;
use crate::support::*;
use afterswing::scene::{self, Director};
use afterswing::settings::{Config, DriverMode, InputSource};
use afterswing::{ActionMark, CharacterId, Crowd, Flags, Rig, Spawn, Teleport};
use glam::{DQuat, DVec3};

#[track_caller]
fn assert_agrees(crowd: &Crowd, id: CharacterId, expected: &Character, context: &str) {
    let (frame, row) = (crowd.frame().unwrap(), id.row());
    let context = format!("{context}, step {}, row {row}", frame.step());
    let flags = frame.flags()[row];
    let outcome = Outcome {
        teleported: flags.contains(Flags::TELEPORTED),
        pose_cut: flags.contains(Flags::POSE_CUT),
        reset: flags.contains(Flags::HISTORY_RESET),
        suppressed: flags.contains(Flags::DERIVATIVES_SUPPRESSED),
    };
    assert_eq!(outcome, expected.outcome, "{context}");
    assert_same_analysis(crowd, id, expected, &context);
    // A way out of a collider comes from a cosine, which near 1 rounds to 0.02° in every step.
    let slack = if crowd.config().collider.is_empty() { 1.0 } else { 4.0 };
    for (joint, (found, expected)) in
        frame.pose(row).unwrap().iter().zip(&expected.pose).enumerate()
    {
        let distance = position(found).distance(expected.position);
        let turn = degrees_between(found.rotation, expected.rotation.into());
        let close = distance < 3e-4 * slack && turn < 0.05 * slack;
        assert!(close, "{context}, joint {joint}: {distance} m, {turn}°");
        assert_near(found.scale, expected.scale, 1e-5);
    }
}

#[track_caller]
fn assert_same_analysis(crowd: &Crowd, id: CharacterId, expected: &Character, context: &str) {
    let near = |what: &str, found: f32, expected: f32, tolerance: f32| {
        assert!((found - expected).abs() < tolerance, "{context}: {what} {found}, not {expected}");
    };
    let events: Vec<_> = crowd.events().iter().filter(|event| event.id == id).collect();
    let mut heard: Vec<_> = expected.heard.iter().filter(|heard| heard.reported).collect();
    heard.sort_by_key(|heard| (heard.region, heard.kind));
    assert_eq!(
        Vec::from_iter(events.iter().map(|it| (it.region.try_into().ok(), it.kind as usize))),
        Vec::from_iter(heard.iter().map(|it| (it.region, it.kind))),
        "{context}"
    );
    for (event, heard) in events.iter().zip(heard) {
        near("magnitude", event.magnitude, heard.magnitude, 2e-3);
    }
    let frame = crowd.frame().unwrap();
    for (index, name) in crowd.schema().regions.iter().enumerate() {
        let (found, phase) = (crowd.phase(id, name).unwrap(), &expected.phases[index]);
        let (region, at) = (&expected.regions[index], id.row() * expected.regions.len() + index);
        near("energy", frame.energies()[at], region.action, 1e-3);
        near("preparation", found.preparation_energy, region.preparation, 2e-3);
        near("trend", found.trend, region.trend, 2e-2);
        assert_eq!(
            (frame.stages()[at], found.cycle),
            (phase.stage as u8, phase.cycle),
            "{context}"
        );
        near("progress", found.progress, phase.progress, 2e-3);
        near("strength", found.strength, phase.strength, 2e-3);
        if phase.axis.length() > 0.01 {
            let to_world = match crowd.config().phase.input_source {
                InputSource::FullMotion => DQuat::IDENTITY,
                _ => DQuat::from_array(frame.roots()[id.row()].rotation),
            };
            let apart = degrees_apart(found.action_axis.into(), to_world.as_quat() * phase.axis);
            near("axis", apart, 0.0, 0.5);
        }
    }
}

const MARKS: [ActionMark; 5] =
    [ActionMark::Start, ActionMark::Start, ActionMark::End, ActionMark::Rebase, ActionMark::Reset];

/// Tells the crowd what the model is told.
fn cue(crowd: &mut Crowd, id: CharacterId, hints: Hints) {
    crowd.set_ground_distance(id, hints.ground_distance).unwrap();
    if hints.collided {
        crowd.report_collision(id).unwrap();
    }
    if let Some(mark) = hints.mark {
        crowd.mark_action(id, mark).unwrap();
    }
}

/// Pushes smooth motion with jumps of every size in it, and returns each step's outcome and the
/// kinds of its events.
fn compare_pushed_motion(seed: u64, pace: f32) -> Vec<(Outcome, Vec<u32>)> {
    let random = &mut Random(seed);
    let skeleton = random.skeleton();
    let (config, motion) = (random.config(&skeleton), random.motion(&skeleton));
    let (rig, scale) = (Rig::new(skeleton, Vec::new()).unwrap(), random.within(0.5, 2.0) as f32);
    let (model, mut crowd) = (Model::new(&rig, &config), Crowd::new(&rig, &config, 1).unwrap());
    let id = crowd.spawn(Spawn::at(motion.root(0.0)).scale(scale)).unwrap();
    let mut expected = model.character(Place::from_root(motion.root(0.0)), scale);

    let (mut time, mut offset, mut outcomes) = (0.0, DVec3::ZERO, Vec::new());
    for step in 0..150 {
        time += pace / config.simulation.fixed_rate_hz as f32;
        if config.simulation.reset_on_discontinuity && random.chance(0.03) {
            time += random.within(0.0, 0.3) as f32;
            let size = random.pick(&[0.0, 0.2, 5.0]);
            offset += random.vector(size).as_dvec3();
        }
        for (module, chain) in config.follow_through.iter().enumerate() {
            if chain.driver_mode != DriverMode::MotionOnly && random.chance(0.1) {
                expected.responses[module] = random.within(0.0, 1.0) as f32;
                crowd.set_response(id, &chain.name, expected.responses[module]).unwrap();
            }
        }
        let hints = Hints {
            fresh: step == 0,
            driven: true,
            ground_distance: Some(motion.root(time).position[1] as f32),
            collided: random.chance(0.01),
            mark: random.chance(0.03).then(|| random.pick(&MARKS)),
            ..Hints::default()
        };
        cue(&mut crowd, id, hints);
        for (region, authored) in config.region.iter().zip(&mut expected.authored) {
            if config.signals.enable_region_motion_phase_signal && random.chance(0.02) {
                *authored = random.chance(0.3).then(|| (random.within(0.0, 6.0), 0.7));
                crowd.set_authored_stage(id, &region.name, authored.map(|it| it.0), 0.7).unwrap();
            }
        }
        let (mut root, local) = (motion.root(time), motion.local_pose(time));
        root.position = (DVec3::from(root.position) + offset).into();
        crowd.set_root(id, root).unwrap();
        crowd.set_local_pose(id, &local).unwrap();
        crowd.step();

        let mut local: Vec<_> = local.iter().map(Joint::from_transform).collect();
        model.step(&mut expected, Place::from_root(root), &mut local, hints);
        assert_agrees(&crowd, id, &expected, &format!("seed {seed}"));
        outcomes.push((expected.outcome, crowd.events().iter().map(|it| it.kind).collect()));
    }
    outcomes
}

fn compare_clips(rig: &Rig, config: &Config, mut director: Director, steps: u64, context: &str) {
    let (model, clips) = (Model::new(rig, config), Clips::new(rig));
    let mut crowd = Crowd::new(rig, config, 19).unwrap();
    director.populate(&mut crowd).unwrap();
    let ids: Vec<_> = crowd.ids().collect();
    let cast = |index: usize| {
        let casting = director.casting(rig, index);
        let root = Place::from_root(casting.root);
        (
            Player::new(&clips, casting.clip, casting.time, root),
            model.character(root, casting.scale),
        )
    };
    let mut expected: Vec<_> = (0..ids.len()).map(cast).collect();
    let mut local: Vec<_> = rest_pose(rig.skeleton()).iter().map(Joint::from_transform).collect();
    for step in 0..steps {
        // One character in turn is moved now and then, on request.
        let moved = (step % 40 == 39).then_some(step as usize % ids.len());
        if let Some(index) = moved {
            let root = director.casting(rig, 1000 + index).root;
            crowd.teleport(ids[index], root, Teleport::ResetHistory).unwrap();
            expected[index].0.root = Place::from_root(root);
        }
        crowd.step();
        for (index, (player, character)) in expected.iter_mut().enumerate() {
            let hints = player.advance(
                &clips,
                1.0 / config.simulation.fixed_rate_hz,
                character.scale,
                &mut local,
            );
            let hints = Hints { fresh: step == 0 || moved == Some(index), ..hints };
            model.step(character, player.root, &mut local, hints);
            character.outcome.teleported |= moved == Some(index);
            assert_agrees(&crowd, ids[index], character, context);
            let root = crowd.root(ids[index]).unwrap();
            assert_near(player.root.position.distance(root.position.into()), 0.0, 1e-4);
        }
    }
}

/// A value within rounding of a threshold can fall on either side of it, and the two runs then
/// part. Such a tie does not survive a slight change of pace, as a real difference would. One seed
/// in a hundred may need that second run.
fn compare_seeds<T>(seeds: Range<u64>, compare: fn(u64, f32) -> T) -> Vec<T> {
    let mut ties_left = seeds.clone().count().div_ceil(100);
    let run = |seed| {
        std::panic::catch_unwind(|| compare(seed, 1.0)).unwrap_or_else(|_| {
            ties_left = ties_left.checked_sub(1).expect("too many seeds disagree");
            compare(seed, 1.002)
        })
    };
    seeds.map(run).collect()
}

#[test]
fn pushed_motion_agrees_through_every_kind_of_break() {
    let outcomes = compare_seeds(0..300, compare_pushed_motion).concat();
    let count = |is: fn(&Outcome) -> bool| outcomes.iter().filter(|it| is(&it.0)).count();
    assert!(count(|it| it.teleported) > 50);
    assert!(count(|it| it.pose_cut && it.reset) > 20);
    assert!(count(|it| it.pose_cut && !it.reset) > 5);
    assert!(count(|it| it.reset && !it.teleported && !it.pose_cut) > 320);
    assert!(count(|it| it.suppressed) > 50);
    for kind in 0..19 {
        let steps = outcomes.iter().filter(|(_, kinds)| kinds.contains(&kind)).count();
        assert!(steps > 20, "event kind {kind} occurred only {steps} times");
    }
}

#[test]
fn looping_clips_agree() {
    compare_seeds(1000..1100, |seed, pace| {
        let random = &mut Random(seed);
        let rig = random.rig();
        let mut config = random.config(rig.skeleton());
        config.simulation.reset_on_discontinuity = true;
        config.simulation.fixed_rate_hz /= f64::from(pace);
        compare_clips(&rig, &config, Director::standard(seed), 100, &format!("seed {seed}"));
    });
}

#[test]
fn the_standard_scene_agrees() {
    let (rig, config) = (scene::standard_rig(), scene::standard_config());
    compare_clips(&rig, &config, Director::standard(1), 400, "standard scene");
}
