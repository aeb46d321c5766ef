//! Root motion sources do what they say at any rate, and a wall does not turn them back.

use std::sync::Arc;

use crate::support::walker::*;
use crate::support::*;
use afterswing::settings::Curve;
use afterswing::{Finish, Plane, Play, Root, Source};

const RATES: [u32; 4] = [15, 60, 144, 240];
const STOP: Finish = Finish::Set([0.0; 3]);

fn pushed(changes: &str, sources: &[Source]) -> Walker {
    let mut walker = Walker::standing(changes);
    for (name, source) in (0..).zip(sources) {
        walker.crowd.add_source(walker.id, name, source.clone()).unwrap();
    }
    walker
}

#[test]
fn a_source_that_ends_within_a_step_contributes_its_share() {
    let steady = Source::constant([2.0, 0.0, 0.0]).lasting(0.31).finish(STOP);
    for rate in RATES {
        for (source, metres) in [
            (steady.clone(), 0.62),
            (steady.clone().additive(), 0.62),
            (steady.clone().curve(Curve::line(1.0, 0.0)), 0.31),
        ] {
            let mut walker = pushed(&at_rate(rate), &[source]);
            assert!(walker.crowd.has_source(walker.id, 0).unwrap());
            assert_at(walker.run(1.0), [metres, 0.0, 0.0], 1e-9);
            assert!(!walker.crowd.has_source(walker.id, 0).unwrap());
        }
    }
}

#[test]
fn a_move_to_ends_on_its_target_even_if_that_moves() {
    let (target, eased) = ([3.0, 1.0, -2.0], Curve(vec![[0.0, 0.0], [0.5, 0.9], [1.0, 1.0]]));
    for rate in RATES {
        assert_at(pushed(&at_rate(rate), &[Source::move_to(target, 0.77)]).run(2.0), target, 1e-9);
        let mut walker =
            pushed(&at_rate(rate), &[Source::move_to(target, 2.0).curve(eased.clone())]);
        assert_at(walker.run(1.0), [2.7, 0.9, -1.8], 1e-9);
        for sideways in [1.0, 2.0, 3.0] {
            walker.crowd.set_source_target(walker.id, 0, [3.0, 0.0, sideways]).unwrap();
            walker.run(0.2);
        }
        assert_at(walker.run(1.0), [3.0, 0.0, 3.0], 1e-9);
    }
}

#[test]
fn a_jump_reaches_its_height_and_distance_and_lands() {
    for rate in RATES {
        let changes = format!("{}; signals.enable_motion_signals = true", at_rate(rate));
        let mut walker = Walker::standing(&changes);
        walker.crowd.set_ground(Some(Arc::new(Plane::level(0.0))));
        walker.crowd.set_velocity(walker.id, [0.0; 3]).unwrap();
        walker.run(0.2);
        let jump = Source::jump([4.0, 0.0, 0.0], 1.5, 2.0 / 3.0).finish(STOP);
        walker.crowd.add_source(walker.id, 0, jump).unwrap();
        assert_at(walker.run(1.0 / 3.0), [2.0, 1.5, 0.0], 1e-9);
        assert!(walker.crowd.movement(walker.id).unwrap().falling);
        assert_at(walker.run(1.0), [4.0, 0.0, 0.0], 1e-9);
        assert_eq!(
            ["Motion.JumpStart", "Motion.VerticalImpact"].map(|it| walker.log.count(it)),
            [1, 1]
        );
    }
}

#[test]
fn a_radial_source_pushes_or_pulls_within_its_radius() {
    let radial = |speed, falloff| Source::radial([0.0, 0.0, -1.0], 4.0, speed, falloff);
    assert_at(pushed("", &[radial(2.0, None)]).run(1.0), [0.0, 0.0, 2.0], 1e-9);
    assert_at(pushed("", &[radial(2.0, None)]).run(3.0), [0.0, 0.0, 3.0], 0.04);
    assert_at(pushed("", &[radial(-7.0, None)]).run(1.0), [0.0, 0.0, -1.0], 1e-9);
    let mut walker = pushed("", &[radial(2.0, Some(Curve::line(1.0, 0.0)))]);
    walker.run(0.01);
    assert_at(walker.velocity(), [0.0, 0.0, 1.5], 1e-9);
}

#[test]
fn the_highest_override_sets_the_velocity_and_every_additive_source_adds() {
    let mut walker = Walker::new("", Play::clip(WALK));
    let along = |x: f64| Source::constant([x, 0.0, 0.0]);
    for (name, source, velocity) in [
        (0, along(0.5).additive(), [0.5, 0.0, 1.0]),
        (1, along(0.25).additive().priority(-9), [0.75, 0.0, 1.0]),
        (2, along(2.0).priority(5), [2.75, 0.0, 0.0]),
        (3, along(9.0).priority(4), [2.75, 0.0, 0.0]),
        (4, along(4.0).priority(5), [4.75, 0.0, 0.0]),
        (4, along(1.0).priority(0), [2.75, 0.0, 0.0]),
    ] {
        walker.crowd.add_source(walker.id, name, source).unwrap();
        walker.run(0.01);
        assert_at(walker.velocity(), velocity, 1e-5);
    }
    walker.crowd.remove_source(walker.id, 2).unwrap();
    walker.run(0.01);
    assert_at(walker.velocity(), [9.75, 0.0, 0.0], 1e-5);
}

#[test]
fn a_finish_keeps_sets_or_clamps_and_a_clamp_never_slows_a_fall() {
    for (velocity, finish, left) in [
        ([6.0, 0.0, 8.0], Finish::Keep, [6.0, 0.0, 8.0]),
        ([6.0, 0.0, 8.0], Finish::Set([1.0, 2.0, 3.0]), [1.0, 2.0, 3.0]),
        ([6.0, 7.0, 8.0], Finish::Clamp(5.0), [3.0, 5.0, 4.0]),
        ([6.0, -7.0, 8.0], Finish::Clamp(5.0), [3.0, -7.0, 4.0]),
    ] {
        let source = Source::constant(velocity).lasting(0.11).finish(finish);
        for source in [source.clone(), source.additive()] {
            let mut walker = pushed("movement.braking_deceleration = 0", &[source]);
            walker.run(0.2);
            assert_at(walker.velocity(), left, 1e-9);
        }
    }
    // From 10 m/s, braking at 20 m/s² takes 2.5 m.
    let mut walker = pushed(&at_rate(240), &[Source::constant([10.0, 0.0, 0.0]).lasting(0.1)]);
    assert_at(walker.run(2.0), [3.5, 0.0, 0.0], 0.03);
    assert_at(walker.velocity(), [0.0; 3], 0.0);
}

#[test]
fn an_additive_push_against_a_wall_does_not_bounce_back_when_it_ends() {
    for finish in [Finish::Keep, Finish::Clamp(0.0)] {
        let push = Source::constant([0.0, 0.0, 5.0]).additive().lasting(0.5).finish(finish);
        let (mut walker, mut furthest) = (pushed("", &[push]), 0.0);
        for _ in 0..60 {
            let at = walker.run_against(0.01, Some(wall)).z;
            assert!((furthest..=1.0).contains(&at));
            furthest = at;
        }
        // With the wall gone, nothing is left to carry it on.
        assert_at(walker.run(1.0), [0.0, 0.0, 1.0], 0.0);
    }
}

#[test]
fn the_caller_s_collision_sees_the_proposed_velocity_and_decides_the_position() {
    let mut walker = Walker::standing("signals.enable_motion_signals = true");
    walker.crowd.set_velocity(walker.id, [1.0, 0.0, 6.0]).unwrap();
    assert_at(walker.run_against(0.5, Some(wall)), [0.5, 0.0, 1.0], 1e-9);
    assert_at(walker.velocity(), [1.0, 0.0, 0.0], 1e-9);
    assert_eq!(walker.crowd.frame().unwrap().roots()[0].position[2], 1.0);
    assert_eq!(walker.log.count(""), 0, "the stop is a reported collision");
    let confused = |moves: &mut [afterswing::Move]| {
        assert_at(moves[0].velocity.into(), [1.0, 0.0, 6.0], 1e-9);
        moves[0].to = [f64::NAN; 3];
    };
    assert_at(walker.run_against(0.01, Some(confused)), [0.5, 0.0, 1.0], 1e-9);
}

#[test]
fn a_bad_source_is_refused_and_changes_nothing() {
    let mut walker = pushed("", &[Source::constant([1.0, 0.0, 0.0])]);
    let (before, still) = (walker.crowd.snapshot(), Source::constant([0.0; 3]));
    for (source, words) in [
        (Source::constant([f64::NAN; 3]), "not finite"),
        (Source::move_to([0.0; 3], 0.0), "duration of 0"),
        (Source::jump([0.0; 3], f64::INFINITY, 1.0), "height of inf"),
        (Source::radial([0.0; 3], 0.0, 1.0, None), "radius of 0"),
        (still.clone().curve(Curve::line(0.0, 1.0)), "needs a duration"),
        (still.clone().lasting(1.0).curve(Curve(Vec::new())), "one or more"),
        (still.clone().finish(Finish::Clamp(-1.0)), "speed of -1"),
    ] {
        assert_fails(walker.crowd.add_source(walker.id, 0, source), &[words]);
    }
    assert_fails(walker.crowd.set_source_target(walker.id, 0, [0.0; 3]), &["no move-to"]);
    assert!(walker.crowd.snapshot() == before);
    walker.crowd.set_root(walker.id, Root::IDENTITY).unwrap();
    assert_fails(walker.crowd.add_source(walker.id, 1, still), &["set by the caller"]);
}

#[test]
fn a_radial_s_centre_moves_curves_shape_it_and_a_jump_and_a_removal_finishes() {
    let radial = Source::radial([0.0, 0.0, -1.0], 9.0, 2.0, None);
    let mut walker = pushed("", &[radial.lasting(1.0).curve(Curve::line(1.0, 0.0)).finish(STOP)]);
    walker.crowd.set_source_target(walker.id, 0, [0.0, 0.0, 1.0]).unwrap();
    assert_at(walker.run(2.0), [0.0, 0.0, -1.0], 1e-9);

    let early = Curve(vec![[0.0, 0.0], [0.25, 0.5], [1.0, 1.0]]);
    assert_at(
        pushed("", &[Source::jump([4.0, 0.0, 0.0], 1.0, 1.0).curve(early)]).run(0.25),
        [2.0, 1.0, 0.0],
        1e-9,
    );

    let mut walker = pushed("", &[Source::constant([3.0, 0.0, 0.0]).finish(STOP)]);
    walker.run(0.5);
    walker.crowd.remove_source(walker.id, 0).unwrap();
    assert_at(walker.run(1.0), [1.5, 0.0, 0.0], 1e-9);
    assert!(
        (0..)
            .map_while(|name| walker
                .crowd
                .add_source(walker.id, name, Source::constant([0.0; 3]))
                .ok())
            .count()
            == 256
    );
}
