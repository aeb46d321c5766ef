//! What a mesh answers.

use afterswing::MeshGround;
use glam::Vec3Swizzles;

use super::*;
use crate::support::random::Random;
use crate::support::*;

/// A closed box that is wound outward.
fn solid(corner: [f64; 3], size: [f64; 3]) -> Vec<Triangle> {
    let corner = DVec3::from(corner);
    let [x, y, z] = DVec3::AXES.map(|axis| axis * DVec3::from(size));
    let pairs = [(x, y, z), (y, z, x), (z, x, y)]
        .map(|(a, b, out)| [quad(corner + out, a, b), quad(corner, b, a)].concat());
    pairs.concat()
}

fn reversed(triangles: &[Triangle]) -> Vec<Triangle> {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

#[test]
fn a_point_gets_the_highest_floor_that_is_not_above_it_however_that_is_wound() {
    let upward = [square([-5.0, 0.0, -5.0], 10.0), stairs(), square([0.0, 4.0, 0.0], 2.0)].concat();
    let mut mixed = upward.clone();
    for triangle in mixed.iter_mut().step_by(2) {
        triangle.swap(1, 2);
    }
    for triangles in [reversed(&upward), mixed, upward] {
        let ground = MeshGround::new(&triangles).unwrap();
        for (from, floor) in [(9.0, 4.0), (4.0, 4.0), (3.99, 0.34), (0.3, 0.0), (0.0, 0.0)] {
            assert_eq!(surface(&ground, [0.45, from, 1.0]), (floor, DVec3::Y));
        }
        assert_eq!(height(&ground, [0.3, 1.0, 1.0]), 0.34, "a riser's top belongs to its tread");
        for point in [[0.45, -0.01, 1.0], [5.01, 1.0, 0.0], [1e300, 1.0, 0.0], [f64::NAN; 3]] {
            assert_eq!(height(&ground, point), NO_FLOOR);
        }
    }
}

#[test]
fn a_slope_gives_its_own_normal_and_a_wall_is_no_floor() {
    let ramp = |rise: f64| quad(DVec3::ZERO, DVec3::new(4.0, rise, 0.0), DVec3::Z);
    let (found, normal) = surface(&MeshGround::new(&ramp(3.0)).unwrap(), [1.0, 9.0, 0.5]);
    assert_near(found, 0.75, 1e-12);
    assert!(normal.distance(DVec3::new(-0.6, 0.8, 0.0)) < 1e-12, "{normal}");

    let leaning = MeshGround::new(&[ramp(20.0), square([0.0; 3], 4.0)].concat()).unwrap();
    assert_eq!(height(&leaning, [1.0, 9.0, 0.5]), 0.0);
    assert_fails(MeshGround::new(&ramp(20.0)), &["none of the 2 triangles"]);
    assert_fails(MeshGround::new(&[[[1.0; 3]; 3]]), &["level enough"]);
    assert_fails(MeshGround::new(&square([f64::NAN; 3], 1.0)), &["corner", "NaN"]);
}

#[test]
fn the_underside_of_a_slab_is_no_floor_and_the_bottom_of_a_room_is() {
    let outward = [solid([0.0, 2.75, 0.0], [4.0, 0.25, 4.0]), solid([-1.0, 0.0, -1.0], [9.0; 3])];
    for triangles in [outward.concat(), reversed(&outward.concat())] {
        let ground = MeshGround::new(&triangles).unwrap();
        assert_eq!([3.1, 2.9, 1.0].map(|y| height(&ground, [1.0, y, 2.0])), [3.0, 0.0, 0.0]);
    }
    let lower = solid([0.0; 3], [1.0, 0.25, 1.0]);
    let upper = reversed(&solid([1.0, 0.25, 0.0], [2.0, 0.25, 1.0]));
    let touching = MeshGround::new(&[lower, upper].concat()).unwrap();
    let points = [[0.5, 1.0, 0.5], [2.0, 1.0, 0.5], [2.0, 0.4, 0.5]];
    assert_eq!(points.map(|point| height(&touching, point)), [0.25, 0.5, NO_FLOOR]);
}

/// The highest of `triangles` under a point, by trying each.
fn searched(triangles: &[Triangle], point: DVec3) -> f64 {
    let mut highest = NO_FLOOR;
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| DVec3::from(corner) - point);
        let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| p.xz().perp_dot(q.xz()));
        let weights = DVec3::from(weights) / weights.iter().sum::<f64>();
        let above = weights.dot(DVec3::new(a.y, b.y, c.y));
        if weights.min_element() >= 0.0 && above <= 0.0 {
            highest = highest.max(point.y + above);
        }
    }
    highest
}

#[test]
fn triangles_of_every_size_are_found_as_a_search_of_all_finds_them() {
    let random = &mut Random(7);
    for middle in [DVec3::ZERO, DVec3::new(5e5, 300.0, -6e6)] {
        let mut triangles = square((middle - DVec3::new(5e3, 3.0, 5e3)).into(), 1e4);
        for _ in 0..600 {
            let corner = middle + random.vector(4.0).as_dvec3();
            let slope = random.vector(0.3).as_dvec3().with_y(0.0);
            triangles.push([0; 3].map(|_| {
                let size = random.pick(&[0.05, 0.3, 0.3, 1.0, 8.0]);
                let offset = random.vector(size).as_dvec3();
                (corner + offset.with_y(offset.dot(slope))).into()
            }));
        }
        let ground = MeshGround::new(&triangles).unwrap();
        let mut on_small_ones = 0;
        let mut different = 0;
        for _ in 0..4000 {
            let point = middle + random.vector(4.0).as_dvec3();
            let expected = searched(&triangles, point);
            let found = height(&ground, point.into());
            assert!(found >= expected - 1e-6, "{found} under {point}, and not {expected}");
            on_small_ones += usize::from(expected > middle.y - 2.9);
            different += usize::from(found > expected + 1e-6);
        }
        assert!(on_small_ones > 1000, "{on_small_ones}");
        assert!(different < 20, "only a point on an edge gets more, but {different} did");
    }
}

#[test]
fn no_point_falls_through_a_seam_or_between_the_slivers_of_a_disc() {
    let apart = [square([0.0; 3], 1.0), square([1.00001, 0.0, 0.0], 1.0)].concat();
    assert_eq!(height(&MeshGround::new(&apart).unwrap(), [1.000005, 1.0, 0.5]), 0.0);

    let rim = |index: u32| {
        let angle = std::f64::consts::TAU * f64::from(index) / 3000.0;
        DVec3::new(libm::cos(angle), 0.0, libm::sin(angle)) * 50.0
    };
    let fan = (0..3000).map(|index| [DVec3::ZERO, rim(index), rim(index + 1)].map(Into::into));
    let disc = MeshGround::new(&Vec::from_iter(fan)).unwrap();
    for index in 0..3000 {
        assert_eq!(height(&disc, (rim(index) * f64::from(index % 11) / 10.0).into()), 0.0);
    }
}
