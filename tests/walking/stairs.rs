//! Feet stand on the ground under them.

use afterswing::Plane;

use super::*;

fn on(ground: impl Ground + 'static, changes: &str) -> Crowd {
    crowd_of(&scene::standard_rig(), changes, Some(Arc::new(ground)))
}

#[test]
fn toes_clear_the_stairs_up_and_down_whatever_the_points_say_of_height() {
    let stepped = |x: f64| Agent::at(1, [x, Stairs::height(x), 0.0]);
    let smooth = |x: f64| Agent::at(1, [x, ((x - 0.855) * 0.17 / 0.29).clamp(0.0, 2.04), 0.0]);
    let unknown = |x: f64| Agent::at(1, [x, 0.0, 0.0]).on_ground();
    for agent in [stepped, smooth, unknown] {
        for (start, speed) in [(0.0, 0.4), (0.0, 0.6), (0.0, 0.9), (5.5, -0.6), (5.5, -0.9)] {
            let at = |time: f64| agent(start + speed * time).velocity([speed, 0.0, 0.0]);
            let film = Film::of_agent(&mut on(Stairs, ""), 5.5 / f64::abs(speed), at);
            film.assert_walks_well();
            let depth = |toe: DVec3| Stairs::height(toe.x) - toe.y;
            let depths = |frame: &Vec<DVec3>| [0, 1].map(|leg| depth(frame[film.legs[leg][3]]));
            let inside =
                film.frames.iter().filter(|it| depths(it).iter().any(|&depth| depth > 0.05));
            assert!(inside.count() * 100 <= film.frames.len(), "{speed} m/s");
            // One foot is down, though it may stand on an edge with its toe over the tread below.
            assert!(film.frames.iter().all(|it| depths(it).iter().any(|&depth| depth > -0.2)));
            assert_near(film.roots.last().unwrap().y, if speed > 0.0 { 2.04 } else { 0.0 }, 1e-9);
        }
    }
}

#[test]
fn a_foot_tilts_to_a_slope_up_to_its_limit() {
    let tilt = |changes: &str| {
        let mut crowd = on(Plane::new([0.0; 3], [0.0, 1.0, -0.3]).unwrap(), changes);
        let film = Film::of_agent(&mut crowd, 1.0, |_| Agent::at(1, [0.0; 3]));
        let [_, _, ankle, toe] = film.legs[0].map(|joint| film.frames[59][joint]);
        assert_near(toe.y, 0.3 * toe.z, 0.005);
        ((toe - ankle).y.atan2((toe - ankle).z) - (-0.08f64).atan2(0.14)).to_degrees()
    };
    assert_near(tilt(""), 0.3f64.atan().to_degrees(), 1.0);
    assert_near(tilt("feet.max_tilt_degrees = 5"), 5.0, 1.0);
}

#[test]
fn the_pelvis_drops_until_the_lower_foot_reaches_the_ground() {
    let gap = |changes: &str| {
        let mut crowd = on(Plane::new([0.0; 3], [1.0, 1.0, 0.0]).unwrap(), changes);
        let film = Film::of_agent(&mut crowd, 1.0, |_| Agent::at(1, [0.0; 3]));
        film.assert_legs_are_sound();
        let toe = film.frames[59][film.legs[0][3]];
        toe.y + toe.x
    };
    assert_near(gap(""), 0.0, 0.005);
    assert!(gap("feet.max_pelvis_drop = 0") > 0.02);
}

#[test]
fn with_no_ground_the_feet_go_with_the_points_heights() {
    let lift = |time: f64| Agent::at(1, [0.0, keyed(time, &[(1.0, 0.0), (4.0, 3.0)]), 0.0]);
    let film = Film::of_agent(&mut creatures(""), 5.0, lift);
    assert_near(film.frames[150][film.legs[0][3]].y, film.roots[150].y, 0.03);

    let film =
        Film::of_agent(&mut creatures(""), 6.0, |time| Agent::at(1, [time, 0.2 * time, 0.0]));
    for (time, name, _) in &film.footsteps[3..] {
        let toe =
            film.frames[(time / STEP) as usize - 1][film.legs[usize::from(name == "RightFoot")][3]];
        assert_near(toe.y, 0.2 * toe.x, 0.06);
    }
}

#[test]
fn a_ground_that_answers_nonsense_counts_as_none() {
    struct Nonsense;
    impl Ground for Nonsense {
        fn heights(&self, points: &[[f64; 3]], heights: &mut [f64]) {
            for (point, height) in points.iter().zip(heights) {
                *height =
                    [f64::NAN, f64::INFINITY, 1e300, -1e30][(point[0].abs() * 50.0) as usize % 4];
            }
        }
    }
    let film = Film::of_agent(&mut on(Nonsense, ""), 3.0, |time| straight(1.0)(time).on_ground());
    film.assert_walks_well();
    assert_near(film.frames[179][0].y, 0.9, 0.06);
}
