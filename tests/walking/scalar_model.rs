//! The kernels agree with the scalar model.

use afterswing::{Plane, Play, Root, Spawn};

use super::*;
use crate::reference::feet::{Build, Feet, Placed, Trailing};
use crate::support::random::Random;

fn legs_in_world(crowd: &Crowd, id: CharacterId) -> [[Placed; 4]; 2] {
    let root = crowd.root(id).unwrap();
    let placed = |joint: usize| {
        let joint = crowd.pose(id).unwrap()[joint];
        let rotation =
            DQuat::from_array(root.rotation) * Quat::from_array(joint.rotation).as_dquat();
        (root.to_world(joint.position).into(), rotation.normalize())
    };
    [[1, 2, 3, 4], [5, 6, 7, 8]].map(|leg| leg.map(placed))
}

/// For each frame of the creature's walk, whether a toe goes at under a quarter of the body's speed on
/// either side of it.
fn contacts(toe: usize) -> Vec<bool> {
    let toes = Vec::from_iter(
        plain(&scene::standard_rig(), WALK, 30.0).frames().map(|it| position(&it[toe])),
    );
    let still = Vec::from_iter(
        toes.array_windows().map(|[a, b]| (a - b).with_y(0.0).length() * 30.0 < 0.3125),
    );
    (0..31).map(|frame: usize| still[frame.saturating_sub(1)] || still[frame.min(29)]).collect()
}

#[test]
fn planted_feet_agree_on_steered_walkers_over_slopes_and_stairs() {
    let contacts = [4, 8].map(contacts);
    for seed in 0..24 {
        let random = &mut Random(seed);
        let normal = [random.within(-0.4, 0.4), 1.0, random.within(-0.4, 0.4)];
        let ground: Arc<dyn Ground> = if seed % 3 == 0 {
            Arc::new(Stairs)
        } else {
            Arc::new(Plane::new([0.0; 3], normal).unwrap())
        };
        let mut config = Config::default();
        config.feet.soft_extension = random.within(0.9, 0.995);
        config.feet.max_pelvis_drop = random.within(0.0, 0.3);
        config.feet.max_tilt_degrees = random.within(5.0, 40.0);
        config.feet.release_time = random.within(0.05, 0.3);
        let scale = random.within(0.8, 1.3);
        let play = Play::clip(WALK).from_time(random.within(0.0, 1.0)).speed(0.97);
        let [mut source, mut solved] = [false, true].map(|enabled| {
            config.feet.enabled = Some(enabled);
            let mut crowd = Crowd::new(&scene::standard_rig(), &config, 1).unwrap();
            crowd.set_ground(Some(ground.clone()));
            crowd
                .spawn(Spawn::at(Root::new([0.0; 3], 80.0)).scale(scale as f32).playing(play))
                .unwrap();
            crowd
        });
        let id = source.ids().next().unwrap();
        let foot = 0.08f64.hypot(0.14);
        let build = Build {
            length: 0.84 * scale,
            heel: (foot + 0.042) * scale,
            tip: 0.042 * scale,
            left: DVec3::X,
        };
        let mut model = Feet::new(&config.feet, &*ground, build, STEP);

        for step in 0..180 {
            if step % 40 == 0 {
                let velocity = [random.within(0.8, 1.4) * scale, 0.0, random.within(-0.3, 0.3)];
                let heading = random.within(70.0, 110.0);
                for crowd in [&mut source, &mut solved] {
                    crowd.set_velocity(id, velocity).unwrap();
                    crowd.set_heading(id, heading).unwrap();
                }
            }
            source.step();
            solved.step();
            let frame = source.playing(id).unwrap().1 * 30.0;
            let planted = [0, 1].map(|leg| {
                contacts[leg][frame as usize] && contacts[leg][(frame + 0.999) as usize]
            });
            let mut legs = legs_in_world(&source, id);
            let lift = model.step(&mut legs, planted, source.root(id).unwrap().position[1]);
            let head = |crowd: &Crowd| crowd.pose(id).unwrap()[20].position[1];
            assert_near(head(&solved) - head(&source), lift, 2e-3);
            for (expected, found) in legs.iter().zip(legs_in_world(&solved, id)) {
                for joint in 0..4 {
                    let gap = expected[joint].0.distance(found[joint].0);
                    assert!(gap < 3e-3, "seed {seed}, step {step}, joint {joint}: {gap} m");
                    let angle = expected[joint].1.angle_between(found[joint].1).to_degrees();
                    assert!(
                        joint == 3 || angle < 0.5,
                        "seed {seed}, step {step}, joint {joint}: {angle}°"
                    );
                }
            }
        }
    }
}

#[test]
fn an_agent_s_body_and_heading_agree_on_jittery_paths() {
    for seed in 0..24 {
        let random = &mut Random(seed);
        let mut config = Config::default();
        config.trajectories.max_lag = random.within(0.05, 0.3);
        config.trajectories.standing_speed = random.within(0.05, 0.3);
        config.trajectories.heading_smoothing_rate = random.within(2.0, 15.0);
        config.trajectories.max_turn_rate_degrees = random.within(60.0, 400.0);
        config.trajectories.clips = vec!["stand".to_owned(), "walk".to_owned()];
        let mut crowd = Crowd::new(&walker::walking_rig(), &config, 1).unwrap();
        let mut model = Trailing::default();
        let mut point = DVec3::ZERO;
        let mut velocity = DVec3::ZERO;
        for step in 0..300 {
            crowd.follow(&[Agent::at(1, point.into())], STEP).unwrap();
            crowd.step();
            // The rig is one strand, a metre long.
            model.step(&config.trajectories, point, 1.0 / 2.25, STEP);
            let id = crowd.agent(1).unwrap();
            let body =
                DVec3::from(crowd.root(id).unwrap().to_world(crowd.pose(id).unwrap()[0].position));
            assert!(body.with_y(0.0).distance(model.position) < 1e-4, "seed {seed}, step {step}");
            let turn =
                (heading_of(&crowd, id) - model.heading.to_degrees() + 540.0) % 360.0 - 180.0;
            assert!(turn.abs() < 0.05, "seed {seed}, step {step}: {turn}°");
            if step % 50 == 0 {
                velocity = random.vector(1.5).as_dvec3();
            }
            point += (velocity * STEP + random.vector(0.005).as_dvec3()).with_y(0.0);
        }
    }
}
