//! Walking does not depend on threads, instruction sets, neighbours or a rollback.

use afterswing::{Detail, Play, Root, Simd, Spawn};

use super::*;
use crate::support::random::Random;

/// An agent of its own kind: it wanders over the stairs, stops now and then, and may have a heading.
fn wanderer(id: u64, time: f64) -> Agent {
    let random = &mut Random(id);
    let pace = random.within(0.1, 1.2);
    let turn = pace * (time + (2.0 * time).sin() / 2.0) + random.within(0.0, 6.0);
    let agent = Agent::at(id, [2.5 + 2.0 * turn.sin(), 0.0, 1.5 * turn.cos()]).on_ground();
    let agent = agent.scale(random.within(0.6, 1.2) as f32);
    if id % 3 == 1 { agent.heading(40.0 * time) } else { agent }
}

fn scene_of(rig: &Rig, simd: Simd) -> Crowd {
    let mut config = Config::guess(rig.skeleton()).unwrap();
    config.feet.enabled = Some(true);
    let mut crowd = Crowd::new(rig, &config, 200).unwrap();
    crowd.set_simd(simd).unwrap();
    crowd.set_ground(Some(Arc::new(Stairs)));
    crowd
}

/// One tick of a crowd in which agents come and go, among characters that play clips.
fn tick(crowd: &mut Crowd, number: u64, chosen: Option<u64>) {
    let random = &mut Random(number);
    let present = (100..260)
        .filter(|id| !(id + number / 4).is_multiple_of(9) && (number < 30 || id % 2 == 0));
    let time = number as f64 * 0.05;
    crowd
        .follow(&Vec::from_iter(present.chain(chosen).map(|id| wanderer(id, time))), 0.05)
        .unwrap();
    if number.is_multiple_of(3) {
        let play = Play::clip(random.below(crowd.rig().clips().len()));
        crowd.spawn(Spawn::at(Root::new([0.0; 3], 90.0)).playing(play)).unwrap();
    }
    if let Some(id) = crowd.agent(100 + random.below(160) as u64) {
        crowd
            .set_detail(id, random.pick(&[Detail::Full, Detail::PoseOnly, Detail::Asleep]))
            .unwrap();
    }
    crowd.advance(0.05).unwrap();
}

#[test]
fn threads_instruction_sets_and_snapshots_agree() {
    for rig in [scene::standard_rig(), four_legs::quadruped()] {
        let history = |simd: Simd, is_restored: bool| {
            let mut crowd = scene_of(&rig, simd);
            let step = |number: u64| {
                if is_restored && number % 25 == 20 {
                    let snapshot = crowd.snapshot();
                    crowd = scene_of(&rig, simd);
                    crowd.restore(&snapshot).unwrap();
                }
                tick(&mut crowd, number, None);
                let frame = crowd.frame().unwrap();
                let rows = Vec::from_iter(
                    crowd.ids().flat_map(|id| frame.pose(id.row()).unwrap().to_vec()),
                );
                (xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&rows)), crowd.events().to_vec())
            };
            Vec::from_iter((0..50).map(step))
        };
        let expected = on_threads(1, || history(Simd::Portable, false));
        for simd in Simd::available() {
            assert!(on_threads(3, || history(simd, true)) == expected, "{simd:?}");
        }
    }
}

#[test]
fn an_agent_is_the_same_among_any_neighbours() {
    for (rig, chosen) in
        [(scene::standard_rig(), 1), (scene::standard_rig(), 2), (four_legs::quadruped(), 3)]
    {
        let mut alone = scene_of(&rig, Simd::widest());
        let mut crowd = scene_of(&rig, Simd::widest());
        for number in 0..50 {
            alone.follow(&[wanderer(chosen, number as f64 * 0.05)], 0.05).unwrap();
            alone.advance(0.05).unwrap();
            tick(&mut crowd, number, Some(chosen));
            let [own, among] = [&alone, &crowd].map(|crowd| {
                let id = crowd.agent(chosen).unwrap();
                (crowd.root(id).unwrap(), bytemuck::cast_slice::<_, u32>(crowd.pose(id).unwrap()))
            });
            assert!(own == among, "agent {chosen}, tick {number}");
        }
    }
}

#[test]
fn a_damaged_snapshot_of_agents_is_refused_or_runs() {
    let mut crowd = creatures("");
    Film::of_agent(&mut crowd, 1.0, straight(1.0));
    let sound = crowd.snapshot();
    let find = |name: &[u8]| sound.windows(name.len()).rposition(|it| it == name).unwrap();
    let random = &mut Random(5);
    for start in [find(b"\x06follow"), find(b"\x04feet")] {
        for index in start..start + 200 + 200 * usize::from(start == find(b"\x06follow")) {
            let mut bytes = sound.clone();
            bytes[index] = random.below(256) as u8;
            let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[20..]);
            bytes[12..20].copy_from_slice(&checksum.to_le_bytes());
            if crowd.restore(&bytes).is_ok() {
                let film = Film::of_agent(&mut crowd, 0.05, |time| straight(1.0)(1.0 + time));
                assert!(film.frames.concat().iter().all(|joint| joint.is_finite()), "byte {index}");
            }
        }
    }
}
