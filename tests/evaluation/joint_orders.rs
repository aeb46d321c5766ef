//! The order of bare positions is the one that the user states or the bones show, and never a guess
//! from their count.

use super::*;
use crate::support::*;

const SMPL_PARENTS: [i32; 22] =
    [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19];
/// SMPL's joints, limb after limb as a BVH file has them.
const DEPTH_FIRST: [usize; 22] =
    [0, 1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12, 15, 13, 16, 18, 20, 14, 17, 19, 21];

fn sliding() -> Vec<f64> {
    figure(|time, _| DVec3::X * 0.8 * time)
}

fn reordered(values: &[f64], order: &[usize]) -> Vec<f64> {
    let frames = values.chunks(66);
    frames.flat_map(|frame| order.iter().flat_map(|it| frame[3 * it..][..3].to_vec())).collect()
}

fn evaluate_with(values: &[f64], config: &str) -> afterswing::Result<ClipResult> {
    let mut options = EvalOptions::default();
    options.config = format!("[eval]\npositions_fps = 60\n{config}");
    Ok(Evaluator::new(&options)?.evaluate_positions(values, &[1, 241, 22, 3])?.remove(0))
}

#[test]
fn another_order_of_22_joints_is_not_taken_for_smpl_s() {
    let row = evaluate(&reordered(&sliding(), &DEPTH_FIRST), "").row;
    assert!(row.message.contains("not in SMPL's order"), "{}", row.message);
    assert_eq!([row.metrics.foot_skate, row.metrics.bone_length_drift], [None; 2]);

    let mut random = random::Random(0);
    let ordered = reordered(&sliding(), &DEPTH_FIRST);
    let noisy = Vec::from_iter(ordered.iter().map(|it| it + random.within(-0.01, 0.01)));
    assert!(evaluate(&noisy, "").row.message.contains("not in SMPL's order"));
    let noise = Vec::from_iter(ordered.iter().map(|_| random.within(0.0, 1.0)));
    let row = evaluate(&noise, "").row;
    assert!(row.message.contains("keep no distances") && row.metrics.skate_ratio_gmd.is_some());

    let stretched = figure(|time, joint| DVec3::Y * time * f64::from(joint == 20));
    assert!(evaluate(&stretched, "").row.metrics.bone_length_drift > Some(1.0));
}

#[test]
fn stated_parents_and_feet_give_the_metrics_of_a_known_order() {
    let known = evaluate(&sliding(), "").row.metrics;
    // Backwards, every child comes before its parent.
    let backwards = Vec::from_iter((0..22).rev());
    let parents =
        backwards.iter().map(|&it| SMPL_PARENTS[it]).map(|it| if it < 0 { it } else { 21 - it });
    let config = format!(
        "positions_parents = {:?}\npositions_feet = ['joint_14', 'joint_13']",
        Vec::from_iter(parents)
    );
    let row = evaluate_with(&reordered(&sliding(), &backwards), &config).unwrap().row;
    assert_eq!(row.message, "");
    assert!(known.foot_skate > Some(0.7));
    assert_eq!(
        [row.metrics.foot_skate, row.metrics.bone_length_drift, row.metrics.skate_ratio_gmd],
        [known.foot_skate, known.bone_length_drift, known.skate_ratio_gmd]
    );
}

#[test]
fn smpl_s_names_in_another_order_need_no_parents() {
    let asset = Asset::from_positions(&sliding(), &[241, 22, 3], &at_rate(FPS)).unwrap();
    let names = DEPTH_FIRST.map(|joint| &asset.skeleton.joints()[joint].name);
    let config = format!("positions_joints = {names:?}");
    let row = evaluate_with(&reordered(&sliding(), &DEPTH_FIRST), &config).unwrap().row;
    assert_eq!(row.metrics.foot_skate, evaluate(&sliding(), "").row.metrics.foot_skate);
}

#[test]
fn a_stated_order_that_cannot_be_is_refused() {
    let legs = "positions_parents = [-1, 0, 1, 0, 3]\npositions_feet =";
    for (config, words) in [
        ("positions_parents = [-1, 2, 1]", "circle"),
        ("positions_parents = [-1, -1]", "one joint must have"),
        ("positions_parents = [-1, 5]", "none of the 2 joints"),
        ("positions_joints = ['a', 'b', 'c']\npositions_parents = [-1, 0]", "2 entries for 3"),
        ("positions_joints = ['a', 'a']", "two joints are named"),
        ("positions_feet = ['a', 'b']", "need eval.positions_parents"),
        (&format!("{legs} ['joint_2']"), "two feet or four"),
        (&format!("{legs} ['joint_2', 'toe']"), "unknown joint"),
        (&format!("{legs} ['joint_2', 'joint_1']"), "a leg of its own"),
    ] {
        assert_fails(evaluate_with(&sliding(), config), &["eval.positions_", words]);
    }
    let row = evaluate_with(&sliding(), "positions_parents = [-1, 0]").unwrap().row;
    assert!(
        row.message.contains("the 2 of [eval] are not used") && row.metrics.foot_skate.is_some()
    );
}
