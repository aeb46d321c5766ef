//! A character keeps its own bones, travels as far as its legs take it, and does not skate.

use afterswing::settings::RetargetMode;
use afterswing::{Asset, Transform};
use glam::Vec3;

use super::figure::{FPS, Figure};
use super::{frames, in_mode, put_on};
use crate::support::*;

const STRIDE: f32 = 1.0;
/// The frames of a stride, and those of them in which a foot is planted.
const CYCLE: usize = 30;
const STANCE: usize = 18;
const FEET: [(&str, usize); 2] = [("left", 0), ("right", CYCLE / 2)];

/// Two strides along +Z on flat feet, with legs of two bones of 0.42 m.
fn walk() -> Vec<Figure> {
    let pose = |frame: usize| {
        let mut pose = Figure::human();
        for (side, delay) in FEET {
            let phase = (frame + delay) % CYCLE;
            let swing = phase.saturating_sub(STANCE) as f32 / (CYCLE - STANCE) as f32;
            let advance = swing * swing * (3.0 - 2.0 * swing) - phase as f32 / CYCLE as f32;
            let ahead = 0.3 + STRIDE * advance;
            let drop = 0.75 - 0.4 * swing * (1.0 - swing);
            let lean = libm::atan2f(ahead, drop).to_degrees();
            let bend = libm::acosf(libm::hypotf(ahead, drop) / 0.84).to_degrees();
            pose = pose
                .turned(&format!("{side}Foot"), Vec3::X, lean - bend)
                .turned(&format!("{side}LowerLeg"), Vec3::X, 2.0 * bend)
                .turned(&format!("{side}UpperLeg"), Vec3::X, -lean - bend);
        }
        pose.moved(Vec3::new(0.0, -0.09, STRIDE * frame as f32 / CYCLE as f32))
    };
    (0..=2 * CYCLE).map(pose).collect()
}

fn retargeted(rig: &Figure, source: &Asset) -> Vec<Vec<Transform>> {
    put_on(rig.asset(), source, &in_mode(RetargetMode::Always)).1
}

#[test]
fn planted_feet_stay_planted_on_legs_of_other_proportions() {
    let source = Figure::human().performing(&walk());
    let theirs = frames(&source);
    for (thigh, shin, foot) in [(0.7, 0.5, 0.04), (0.2, 0.28, 0.2), (0.36, 0.48, 0.13)] {
        let rig = Figure::with_build(thigh, shin, foot, 2).with_odd_axes();
        let asset = rig.asset();
        let ours = retargeted(&rig, &source);
        let at = |frame: usize, role: &str| position(&ours[frame][rig.joint(&asset, role)]);
        let travel = at(2 * CYCLE, "hips") - at(0, "hips");
        assert_near(travel.z, 2.0 * STRIDE * (thigh + shin) / 0.84, 1e-3);

        for frame in 0..2 * CYCLE {
            for (joint, rest) in asset.skeleton.joints().iter().enumerate().skip(1) {
                let above = &ours[frame][rest.parent.unwrap()];
                let offset = position(&ours[frame][joint]) - position(above);
                let local = glam::Quat::from_array(above.rotation).inverse() * offset;
                assert!(local.distance(position(&rest.rest)) < 1e-4, "{}", rest.name);
            }
            for (side, delay) in FEET {
                let leg = ["UpperLeg", "LowerLeg", "Foot"].map(|part| format!("{side}{part}"));
                let source_at = |role: &str| position(&theirs[frame][rig.joint(&source, role)]);
                for bone in leg.windows(2) {
                    let own = at(frame, &bone[1]) - at(frame, &bone[0]);
                    assert!(degrees_apart(own, source_at(&bone[1]) - source_at(&bone[0])) < 10.0);
                }
                if (frame + delay) % CYCLE < STANCE {
                    let slide = (at(frame + 1, &leg[2]) - at(frame, &leg[2])).with_y(0.0);
                    assert!(slide.length() * (FPS as f32) < 0.02, "frame {frame}: {slide}");
                    assert_near(at(frame, &leg[2]).y, 0.08, 0.025);
                }
            }
        }
    }
}

#[test]
fn a_loop_still_closes_and_a_cut_stays_where_it_was() {
    let rig = Figure::with_build(0.7, 0.5, 0.04, 2);
    let whole = retargeted(&rig, &Figure::human().performing(&walk()));
    let relative = |pose: &[Transform]| {
        Vec::from_iter(
            pose.iter().map(|it| Transform::at((position(it) - position(&pose[0])).into())),
        )
    };
    assert!(furthest(&relative(&whole[0]), &relative(&whole[2 * CYCLE])) < 1e-3);

    let elsewhere = Figure::human().moved(Vec3::X * 3.0);
    let source = Figure::human().performing(&[vec![elsewhere], walk()].concat());
    for (found, expected) in retargeted(&rig, &source)[1..].iter().zip(&whole) {
        assert!(furthest(found, expected) < 1e-4);
    }
}

#[test]
fn a_figure_of_no_size_gives_finite_poses_or_an_error() {
    let mut collapsed = Figure::human().with_odd_axes();
    for part in &mut collapsed.0 {
        part.position = Vec3::ZERO;
    }
    let walking = Figure::human().performing(&walk());
    let still = collapsed.performing(&[collapsed.clone(), collapsed.clone()]);
    for (mut target, source) in [(collapsed.asset(), walking), (Figure::human().asset(), still)] {
        if target.append_with(source, &in_mode(RetargetMode::Always)).is_ok() {
            assert!(frames(&target).concat().iter().all(|joint| position(joint).is_finite()));
        }
    }
}
