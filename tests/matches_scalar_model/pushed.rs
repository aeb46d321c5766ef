//! One character whose root and pose the caller pushes, with jumps of every size.

use afterswing::settings::{Config, DriverMode};
use afterswing::{ActionMark, CharacterId, Crowd, Rig, Skeleton, Spawn};
use glam::DVec3;

use super::compare::{Agreement, Observed};
use super::ties::{Tie, compare_seeds};
use crate::reference::{Hints, Joint, Model, Outcome, Place};
use crate::support::random::Random;

const TIES: &[Tie] = &[Tie {
    seed: 13,
    step: 19,
    row: 0,
    subject: "events",
    cause: "a region's turn widens by 0.00104 rad, and counts as ended below 0.001",
}];

const SWINGING_TIES: &[Tie] = &[Tie {
    seed: 1024,
    step: 99,
    row: 0,
    subject: "pose",
    cause: "a stage's magnitude peaks in two steps that differ by 2e-7, and a response's hold \
            counts from the higher",
}];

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
fn compare_pushed_motion(
    seed: u64,
    pace: f32,
    settings: fn(&mut Random, &Skeleton) -> Config,
) -> Agreement<Vec<(Outcome, Vec<u32>)>> {
    let random = &mut Random(seed);
    let skeleton = random.skeleton();
    let config = settings(random, &skeleton);
    let motion = random.motion(&skeleton);
    let rig = Rig::new(skeleton, Vec::new()).unwrap();
    let scale = random.within(0.5, 2.0) as f32;
    let model = Model::new(&rig, &config);
    let mut crowd = Crowd::new(&rig, &config, 1).unwrap();
    let id = crowd.spawn(Spawn::at(motion.root(0.0)).scale(scale)).unwrap();
    let mut expected = model.character(Place::from_root(motion.root(0.0)), scale);

    let mut time = 0.0;
    let mut offset = DVec3::ZERO;
    let mut outcomes = Vec::new();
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
        if config.phase.detect_strokes && random.chance(0.03) {
            let chains = config.follow_through.iter().map(|chain| &chain.name);
            let names = Vec::from_iter(chains.chain(config.spring.iter().map(|it| &it.name)));
            let module = random.below(names.len());
            expected.enabled[module] ^= true;
            crowd.set_module_enabled(id, names[module], expected.enabled[module]).unwrap();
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
        let mut root = motion.root(time);
        let local = motion.local_pose(time);
        root.position = (DVec3::from(root.position) + offset).into();
        crowd.set_root(id, root).unwrap();
        crowd.set_local_pose(id, &local).unwrap();
        crowd.step();

        let mut local: Vec<_> = local.iter().map(Joint::from_transform).collect();
        model.step(&mut expected, Place::from_root(root), &mut local, hints);
        Observed { crowd: &crowd, id }.matches(&expected)?;
        outcomes.push((expected.outcome, crowd.events().iter().map(|it| it.kind).collect()));
    }
    Ok(outcomes)
}

#[test]
fn pushed_motion_agrees_through_every_kind_of_break() {
    let scene = |seed, pace| compare_pushed_motion(seed, pace, Random::config);
    let outcomes = compare_seeds(0..300, TIES, scene).concat();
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
fn pendulums_tips_centres_and_timed_trails_agree() {
    let scene = |seed, pace| compare_pushed_motion(seed, pace, Random::swinging_config);
    let outcomes = compare_seeds(1000..1200, SWINGING_TIES, scene).concat();
    assert!(outcomes.iter().filter(|(outcome, _)| outcome.suppressed).count() > 30);
}

#[test]
fn strokes_followed_turns_hits_and_switched_modules_agree() {
    let scene = |seed, pace| compare_pushed_motion(seed, pace, Random::human_config);
    let outcomes = compare_seeds(2000..2200, &[], scene).concat();
    for kind in [0, 2, 4, 5, 13, 14, 15, 16, 17, 18] {
        let steps = outcomes.iter().filter(|(_, kinds)| kinds.contains(&kind)).count();
        assert!(steps > 20, "event kind {kind} occurred only {steps} times");
    }
}
