//! Figures that are not human pair by name.

use afterswing::settings::RetargetSettings;
use glam::Vec3;

use super::figure::Figure;
use super::put_on;
use crate::support::*;

fn beast(size: f32) -> Figure {
    let mut figure = Figure::default();
    let mut add = |role: &str, parent: &str, offset: [f32; 3]| {
        figure.add(role, parent, offset.map(|it| it * size));
    };
    add("Hips", "", [0.0, 0.62, 0.0]);
    add("Spine", "Hips", [0.0, 0.0, 0.6]);
    add("Head", "Spine", [0.0, 0.2, 0.2]);
    add("Tail1", "Hips", [0.0, 0.0, -0.2]);
    add("Tail2", "Tail1", [0.0, -0.1, -0.2]);
    for (side, x) in [("Left", 0.15), ("Right", -0.15)] {
        for (top, parts) in
            [("Hips", ["Thigh", "Shin", "Foot"]), ("Spine", ["Arm", "ForeArm", "Hand"])]
        {
            let [upper, lower, end] = parts.map(|part| format!("{side}{part}"));
            add(&upper, top, [x, 0.0, 0.0]);
            add(&lower, &upper, [0.0, -0.3, 0.05]);
            add(&end, &lower, [0.0, -0.3, -0.05]);
        }
    }
    figure
}

fn pounce(figure: &Figure, size: f32) -> Vec<Figure> {
    let pose = |frame: usize| {
        let share = frame as f32 / 20.0;
        let pose = figure.clone().turned("Tail1", Vec3::Y, 40.0 * share);
        pose.turned("LeftShin", Vec3::X, 50.0 * share)
            .turned("Hips", Vec3::X, -20.0 * share)
            .moved(Vec3::new(0.0, 0.5, 2.0) * share * size)
    };
    (0..=20).map(pose).collect()
}

#[test]
fn a_larger_beast_with_other_axes_prefix_and_facing_moves_alike() {
    let source = beast(1.0).performing(&pounce(&beast(1.0), 1.0));
    for prefix in ["", "wolf_01."] {
        let rig = beast(2.0).named(|_, role| format!("{prefix}{role}")).with_odd_axes();
        let rig = rig.turned("Hips", Vec3::Y, 180.0);
        rig.assert_follows(rig.asset(), &source, &pounce(&beast(2.0), 2.0), 0.1);
    }
}

#[test]
fn the_side_may_come_first_or_last() {
    let source = beast(1.0).performing(&pounce(&beast(1.0), 1.0));
    let rig =
        beast(1.0).named(|_, role| match (role.strip_prefix("Left"), role.strip_prefix("Right")) {
            (Some(part), _) => format!("{}.L", part.to_lowercase()),
            (_, Some(part)) => format!("{}.R", part.to_lowercase()),
            _ => role.replace("Tail", "tail_0"),
        });
    let asset = rig.asset();
    let (map, _) = put_on(asset.clone(), &source, &RetargetSettings::default());
    for part in &rig.0 {
        assert_eq!(map.sources[rig.joint(&asset, &part.role)].as_ref(), Some(&part.role));
    }
}

#[test]
fn what_cannot_be_mapped_is_an_error_that_names_the_missing_bones() {
    let human = Figure::human();
    let clip = human.performing(&human.leap());
    assert_fails(beast(1.0).asset().append(clip.clone()), &["\"Tail1\"", "four legs"]);

    let mut armless = human.named(|index, role| format!("{role}_{}", index + 1));
    armless.0.truncate(5);
    let mut armless = armless.asset();
    assert_fails(armless.append(clip), &["the skeleton has no leftUpperLeg", "rightHand"]);
    assert!(armless.clips.is_empty() && armless.warnings.is_empty());
}
