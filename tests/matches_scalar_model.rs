//! The kernels agree with the scalar model on seeded random rigs, settings and motion.

mod reference;
mod support;

use afterswing::scene::{self, Director};
use afterswing::settings::{Config, DriverMode};
use afterswing::{CharacterId, Crowd, Flags, Rig, Spawn, Teleport};
use glam::DVec3;
use reference::{Character, Clips, Hints, Joint, Model, Outcome, Place, Player};
use support::random::Random;
use support::*;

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
    for (joint, (found, expected)) in
        frame.pose(row).unwrap().iter().zip(&expected.pose).enumerate()
    {
        let distance = position(found).distance(expected.position);
        let turn = degrees_between(found.rotation, expected.rotation.into());
        assert!(distance < 3e-4 && turn < 0.05, "{context}, joint {joint}: {distance} m, {turn}°");
        assert_near(found.scale, expected.scale, 1e-5);
    }
    let regions = expected.regions.len();
    for (found, expected) in frame.energies()[row * regions..].iter().zip(&expected.regions) {
        assert!(
            (found - expected.action).abs() < 1e-3,
            "{context}: energy {found}, not {}",
            expected.action
        );
    }
}

/// Pushes smooth motion with jumps of every size in it, and returns the outcomes that occurred.
fn compare_pushed_motion(seed: u64) -> Vec<Outcome> {
    let random = &mut Random(seed);
    let skeleton = random.skeleton();
    let (config, motion) = (random.config(&skeleton), random.motion(&skeleton));
    let (rig, scale) = (Rig::new(skeleton, Vec::new()).unwrap(), random.within(0.5, 2.0) as f32);
    let (model, mut crowd) = (Model::new(&rig, &config), Crowd::new(&rig, &config, 1).unwrap());
    let id = crowd.spawn(Spawn::at(motion.root(0.0)).scale(scale)).unwrap();
    let mut expected = model.character(Place::from_root(motion.root(0.0)), scale);

    let (mut time, mut offset, mut outcomes) = (0.0, DVec3::ZERO, Vec::new());
    for step in 0..150 {
        time += 1.0 / config.simulation.fixed_rate_hz as f32;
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
        let (mut root, local) = (motion.root(time), motion.local_pose(time));
        root.position = (DVec3::from(root.position) + offset).into();
        crowd.set_root(id, root).unwrap();
        crowd.set_local_pose(id, &local).unwrap();
        crowd.step();

        let mut local: Vec<_> = local.iter().map(Joint::from_transform).collect();
        let hints = Hints { fresh: step == 0, ..Hints::default() };
        model.step(&mut expected, Place::from_root(root), &mut local, hints);
        assert_agrees(&crowd, id, &expected, &format!("seed {seed}"));
        outcomes.push(expected.outcome);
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
            let cut = player.advance(
                &clips,
                1.0 / config.simulation.fixed_rate_hz,
                character.scale,
                &mut local,
            );
            let hints = Hints { fresh: step == 0 || moved == Some(index), cut };
            model.step(character, player.root, &mut local, hints);
            character.outcome.teleported |= moved == Some(index);
            assert_agrees(&crowd, ids[index], character, context);
            let root = crowd.root(ids[index]).unwrap();
            assert_near(player.root.position.distance(root.position.into()), 0.0, 1e-4);
        }
    }
}

#[test]
fn pushed_motion_agrees_through_every_kind_of_break() {
    let outcomes: Vec<_> = (0..300).flat_map(compare_pushed_motion).collect();
    let count = |is: fn(&Outcome) -> bool| outcomes.iter().filter(|it| is(it)).count();
    assert!(count(|it| it.teleported) > 50);
    assert!(count(|it| it.pose_cut && it.reset) > 20);
    assert!(count(|it| it.pose_cut && !it.reset) > 5);
    assert!(count(|it| it.reset && !it.teleported && !it.pose_cut) > 320);
    assert!(count(|it| it.suppressed) > 50);
}

#[test]
fn looping_clips_agree() {
    for seed in 1000..1040 {
        let random = &mut Random(seed);
        let rig = random.rig();
        let mut config = random.config(rig.skeleton());
        config.simulation.reset_on_discontinuity = true;
        compare_clips(&rig, &config, Director::standard(seed), 100, &format!("seed {seed}"));
    }
}

#[test]
fn the_standard_scene_agrees() {
    let (rig, config) = (scene::standard_rig(), scene::standard_config());
    compare_clips(&rig, &config, Director::standard(1), 400, "standard scene");
}
