//! Characters walk on a ground, fall off it, and know how far below it is.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::walker::*;
use crate::support::*;
use afterswing::{Crowd, FeedReader, Ground, HeightField, Plane, Play, Root, Teleport, scene};
use glam::DVec3;

fn on(ground: impl Ground + 'static, changes: &str, clip: usize) -> Walker {
    let changes = format!("signals.enable_motion_signals = true; {changes}");
    let mut walker = Walker::new(&changes, Play::clip(clip));
    walker.crowd.set_ground(Some(Arc::new(ground)));
    walker
}

fn distance(walker: &Walker) -> f64 {
    walker.crowd.movement(walker.id).unwrap().ground_distance.unwrap()
}

fn dropped(height: f64, ground: impl Ground + 'static, changes: &str) -> Walker {
    let mut walker = on(ground, changes, STAND);
    let root = Root::new([0.0, height, 0.0], 0.0);
    walker.crowd.teleport(walker.id, root, Teleport::ResetHistory).unwrap();
    walker
}

/// Level up to z = 1, and that much lower from there on.
struct Ledge(f64);

impl Ground for Ledge {
    fn heights(&self, points: &[[f64; 3]], heights: &mut [f64]) {
        for (point, height) in points.iter().zip(heights) {
            *height = if point[2] > 1.0 { -self.0 } else { 0.0 };
        }
    }
}

#[test]
fn a_walker_follows_slopes_and_height_fields_at_distance_0() {
    for slope in [0.5, -0.9] {
        let mut walker = on(Plane::new([0.0; 3], [0.0, 1.0, -slope]).unwrap(), "", WALK);
        assert_at(walker.run(2.0), [0.0, 2.0 * slope, 2.0], 1e-5);
        assert_eq!((distance(&walker), walker.log.count("")), (0.0, 0));
    }
    let hills = HeightField::new([-1.0, 0.0], 2.0, 2, vec![0.0, 0.0, 1.0, 0.0, 0.0, 0.4]).unwrap();
    let mut walker = on(hills, "", WALK);
    for height in [0.25, 0.5, 0.35] {
        assert_near(walker.run(1.0).y, height, 1e-5);
    }
    walker.run(1.5);
    assert_eq!(distance(&walker), 1000.0, "there is nothing beyond its edge");
    assert_eq!(Walker::standing("").crowd.movement(walker.id).unwrap().ground_distance, None);
}

/// The height and the normal that `ground` gives under a point.
fn surface(ground: &dyn Ground, point: [f64; 3]) -> (f64, DVec3) {
    let mut heights = [f64::NEG_INFINITY];
    let mut normals = [[0.0; 3]];
    ground.surfaces(&[point], &mut heights, &mut normals);
    (heights[0], normals[0].into())
}

#[test]
fn a_normal_is_square_to_the_heights_around_it_and_level_by_default() {
    let slope = Plane::new([0.0; 3], [0.3, 2.0, -1.0]).unwrap();
    let hills = HeightField::new([-1.0, 0.0], 2.0, 2, vec![0.0, 0.5, 1.0, -0.4]).unwrap();
    for ground in [&slope as &dyn Ground, &hills] {
        let (height, normal) = surface(ground, [0.2, 9.0, 0.7]);
        assert_near(normal.length(), 1.0, 1e-12);
        assert!(normal.y > 0.0);
        for [x, z] in [[0.1, 0.0], [0.0, 0.1]] {
            let mut beside = [0.0];
            ground.heights(&[[0.2 + x, 9.0, 0.7 + z]], &mut beside);
            assert_near(normal.dot(DVec3::new(x, beside[0] - height, z)), 0.0, 1e-12);
        }
    }
    assert_eq!(surface(&hills, [5.0, 9.0, 0.0]).0, f64::NEG_INFINITY);
    assert_eq!(surface(&Ledge(2.0), [0.0, 0.0, 3.0]), (-2.0, DVec3::Y));
}

#[test]
fn a_step_is_walked_down_and_a_ledge_is_fallen_off() {
    for (drop, changes, falls) in
        [(0.4, "", false), (0.4, "movement.max_step_height = 0.2", true), (3.0, "", true)]
    {
        let mut walker = on(Ledge(drop), changes, WALK);
        walker.run(1.1);
        assert_eq!(walker.crowd.movement(walker.id).unwrap().falling, falls);
        // In the air it keeps its speed, whatever it plays.
        walker.crowd.play(walker.id, Play::clip(if falls { STAND } else { WALK })).unwrap();
        assert_near(walker.run(0.1).z, 1.2, 1e-5);
        assert_eq!((walker.run(2.0).y, distance(&walker)), (-drop, 0.0));
        assert_eq!(walker.log.count("Motion.VerticalImpact"), usize::from(drop > 1.0));
    }
}

#[test]
fn a_fall_is_exact_at_any_rate_up_to_its_terminal_velocity() {
    for rate in [15, 60, 240] {
        let changes =
            format!("{}; movement.gravity = 4; movement.terminal_velocity = 8", at_rate(rate));
        let mut walker = on(Plane::level(0.0), &changes, STAND);
        walker.run(0.2);
        walker.crowd.set_velocity(walker.id, [1.0, 6.0, 0.0]).unwrap();
        assert_at(walker.run(1.0), [1.0, 4.0, 0.0], 1e-9);
        assert_at(walker.run(3.0), [4.0, 0.0, 0.0], 1e-9);
        assert_near(walker.log.only("Motion.VerticalImpact").magnitude, 2.5 / 8.5, 0.05);
        assert_near(walker.log.only("Motion.JumpStart").time, 0.2, 0.01 + 1.0 / f64::from(rate));
        let mut walker = dropped(100.0, Plane::level(0.0), &changes);
        walker.run(3.0);
        assert_at(walker.velocity(), [0.0, -8.0, 0.0], 1e-9);
    }
}

#[test]
fn a_falling_character_keeps_its_vertical_velocity_under_a_montage() {
    let changes = "montage = [{ clip = 'turn' }]; root_motion.extract_height = true";
    let [mut plain, mut turning] = [(); 2].map(|()| dropped(50.0, Plane::level(0.0), changes));
    assert_eq!(plain.run(0.5), turning.run(0.5));
    turning.crowd.play_montage(turning.id, "turn", 1.0).unwrap();
    assert_at(turning.run(1.0) - plain.run(1.0), [1.0, 0.0, 1.0], 1e-5);
}

struct Counted(Arc<AtomicUsize>);

impl Ground for Counted {
    fn heights(&self, points: &[[f64; 3]], heights: &mut [f64]) {
        self.0.fetch_add(points.len(), Ordering::Relaxed);
        heights.fill(0.0);
    }
}

#[test]
fn queries_in_the_air_are_throttled_and_the_distance_holds_between_them() {
    for (changes, expected) in [("", 30), ("movement.ground_trace_interval = 0.1", 10)] {
        let queries = Arc::new(AtomicUsize::new(0));
        let mut walker =
            dropped(20.0, Counted(queries.clone()), &format!("{}; {changes}", at_rate(240)));
        let mut distances =
            Vec::from_iter((0..240).map(|_| (walker.run(1e-3).y, distance(&walker))));
        distances.dedup_by_key(|(_, distance)| *distance);
        assert_eq!([queries.load(Ordering::Relaxed), distances.len()], [expected; 2]);
        assert!(distances.iter().all(|(height, distance)| height == distance));
        assert!((0..400).all(|_| walker.run(1e-3).y >= 0.0), "a landing does not wait");
    }
    let mut walker = dropped(20.0, Plane::level(0.0), "movement.max_ground_trace_distance = 5");
    walker.run(0.1);
    assert_eq!(distance(&walker), 5.0);
}

#[test]
fn bad_grounds_are_refused_and_bad_answers_are_no_ground() {
    assert_fails(Plane::new([0.0; 3], [1.0, 0.0, 0.0]), &["upward"]);
    assert_fails(HeightField::new([0.0; 2], 1.0, 3, vec![0.0; 4]), &["4 heights", "rows of 3"]);
    assert_fails(HeightField::new([0.0; 2], 0.0, 2, vec![0.0; 4]), &["spacing"]);
    for height in [f64::NAN, f64::INFINITY, 1e300] {
        let mut walker = on(Plane::level(height), "", WALK);
        assert!((-6.0..-4.0).contains(&walker.run(1.0).y));
    }
}

/// A level ground that lets rayon run other work first, as any wait for parallel work may.
struct Yielding;

impl Ground for Yielding {
    fn heights(&self, _: &[[f64; 3]], heights: &mut [f64]) {
        rayon::yield_now();
        rayon::join(|| heights.fill(0.0), rayon::yield_now);
    }
}

fn crowd_on(ground: impl Ground + 'static, characters: usize) -> Crowd {
    let (mut crowd, _) = standard_scene(&scene::standard_config(), characters);
    crowd.set_ground(Some(Arc::new(ground)));
    crowd
}

#[test]
fn a_ground_that_uses_rayon_gives_the_same_bits() {
    let outcome = |mut crowd: Crowd| {
        let step = |_| {
            crowd.step();
            (crowd.frame().unwrap().checksum(), crowd.events().to_vec())
        };
        Vec::from_iter((0..10).map(step))
    };
    let expected = outcome(crowd_on(Plane::level(0.0), 1000));
    for threads in [1, 3] {
        assert!(on_threads(threads, || outcome(crowd_on(Yielding, 1000))) == expected);
    }
}

/// A level ground that answers so many queries, and panics at the next.
struct Failing(AtomicUsize);

impl Ground for Failing {
    fn heights(&self, _: &[[f64; 3]], heights: &mut [f64]) {
        assert!(self.0.fetch_sub(1, Ordering::Relaxed) > 0, "the ground gave way");
        heights.fill(0.0);
    }
}

#[test]
fn a_ground_that_panics_publishes_nothing_and_a_snapshot_undoes_its_step() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("feed");
    let mut config = scene::standard_config();
    config.signals.custom_signal_names.push("Hit".to_owned());
    config.output.slots = 2;
    // This many characters' frames are written with streaming stores.
    let [mut crowd, mut unharmed] = [(); 2].map(|()| standard_scene(&config, 2500).0);
    crowd.publish_to_feed(&path).unwrap();
    let ids = Vec::from_iter(crowd.ids());
    for crowd in [&mut crowd, &mut unharmed] {
        crowd.set_ground(Some(Arc::new(Plane::level(0.0))));
        (0..2).for_each(|_| crowd.step());
    }
    let snapshot = crowd.snapshot();
    let before = crowd.frame().unwrap().checksum();

    crowd.set_ground(Some(Arc::new(Failing(AtomicUsize::new(20)))));
    for &id in &ids {
        crowd.send_signal(id, "Hit", 1.0, [0.0; 3]).unwrap();
    }
    assert!(catch_unwind(AssertUnwindSafe(|| crowd.step())).is_err());
    let mut reader = FeedReader::open(&path).unwrap();
    assert_eq!(reader.read_next().unwrap().frame().checksum(), before);
    assert_eq!(crowd.frame().unwrap().checksum(), before);
    assert!(reader.read_next().is_none() && crowd.previous_frame().is_none());

    crowd.restore(&snapshot).unwrap();
    for _ in 0..3 {
        crowd.step();
        unharmed.step();
        assert_eq!(crowd.frame().unwrap().checksum(), unharmed.frame().unwrap().checksum());
        assert_eq!(crowd.events(), unharmed.events());
    }
}
