//! The overlay shows over its mask alone, and changes without a pop.

use afterswing::{Detail, Flags, Simd, Teleport};

use super::*;
use crate::support::random::Random;

const RIGHT_ARM: &str = "mask = [{ bone = 'RightCollar' }]; pitch_weight = 0";

#[test]
fn joints_outside_the_mask_keep_their_bits_and_weight_0_passes_through() {
    for (item, first, last) in [
        ("", "Spine1", "RightRing3"),
        (RIGHT_ARM, "RightCollar", "RightRing3"),
        ("overlay_blend_weight = 0", "Tuft", "Hips"),
    ] {
        let mut holder = Holder::playing(&config(&[item], "").unwrap(), WALK).holding("torch");
        holder.crowd.set_aim_pitch(holder.id, 30.0).unwrap();
        let [first, last] = [first, last].map(|it| holder.crowd.rig().skeleton().find(it).unwrap());
        for _ in 0..30 {
            let [held, bare] = holder.run(0.02).poses();
            for (joint, (held, bare)) in held.iter().zip(bare).enumerate() {
                let is_same = bytemuck::bytes_of(held) == bytemuck::bytes_of(bare);
                assert_eq!(is_same, !(first..=last).contains(&joint), "{item}, joint {joint}");
            }
        }
        holder.crowd.set_item(holder.id, None).unwrap();
        let [held, bare] = holder.run(0.25).poses();
        assert!(held == bare);
    }
}

#[test]
fn weights_and_blend_times_are_the_item_s_and_the_mask_s() {
    let uneven = "mask = [{ bone = 'Spine1', weight = 0 }, { bone = 'RightArm', weight = 0.5 }]";
    for (item, seconds, [left, right]) in [
        ("", 0.1, [15.0, 15.0]),
        ("", 0.2, [30.0, 30.0]),
        ("overlay_blend_time = 1", 0.5, [15.0, 15.0]),
        ("overlay_blend_weight = 0.5", 0.5, [15.0, 15.0]),
        (uneven, 0.5, [0.0, 15.0]),
    ] {
        let mut holder = Holder::new(&[item], "").holding("torch");
        assert_near(holder.run(seconds).raised("LeftArm"), left, 1e-3);
        assert_near(holder.raised("RightArm"), right, 1e-3);
    }
    let mut new = Holder::new(&[""], "").holding("torch");
    new.crowd.teleport(new.id, Root::IDENTITY, Teleport::ResetHistory).unwrap();
    assert_near(new.run(0.02).raised("LeftArm"), 30.0, 1e-3);
}

#[test]
fn held_poses_and_items_crossfade_each_through_its_own_mask() {
    let shield = format!("name = 'shield'; fallback_held_pose_animation = 'arms90'; {RIGHT_ARM}");
    let mut holder = Holder::new(&["", &shield], "").holding("torch");
    holder.run(0.5);
    holder.crowd.add_tag(holder.id, "Tired").unwrap();
    assert_near(holder.run(0.1).raised("LeftArm"), 90.0, 1e-3);
    holder.run(0.5);
    holder.crowd.remove_tag(holder.id, "Tired").unwrap();
    holder.run(0.5);
    let mut holder = holder.holding("shield");
    assert_near(holder.run(0.1).raised("LeftArm"), 15.0, 1e-3);
    assert_near(holder.raised("RightArm"), 60.0, 1e-3);
}

#[test]
fn view_pitch_is_positive_downward_and_is_spread_over_the_spine() {
    for (item, [controller, aim], pitch, shown) in [
        ("", [Some(-40.0), Some(10.0)], 40.0, 40.0),
        ("", [None, Some(20.0)], -20.0, -20.0),
        ("", [None, Some(280.0)], 80.0, 60.0),
        ("max_pitch_degrees = 10", [Some(-40.0), None], 40.0, 10.0),
        ("min_pitch_degrees = -10", [Some(40.0), None], -40.0, -10.0),
        ("min_pitch_degrees = 20; max_pitch_degrees = 10", [Some(-80.0), None], 80.0, 60.0),
        ("pitch_weight = 0.5", [Some(-40.0), None], 40.0, 20.0),
    ] {
        let mut holder = Holder::new(&[item], "").holding("torch");
        holder.crowd.set_controller_pitch(holder.id, controller).unwrap();
        holder.crowd.set_aim_pitch(holder.id, aim.unwrap_or(0.0)).unwrap();
        holder.run(2.0);
        assert_eq!(holder.crowd.view_pitch(holder.id).unwrap(), pitch);
        for (joint, share) in [("Hips", 0.0), ("Spine2", 0.25), ("Head", 1.0)] {
            assert_near(holder.raised(joint), -shown * share, 1e-3);
        }
        let head = holder.crowd.rig().skeleton().find("Head").unwrap();
        let [held, bare] = holder.poses().map(|pose| pose[head].position[2]);
        assert_eq!(held > bare, shown > 0.0, "looking down leans forward");
    }
    let mut holder = Holder::new(&[""], "overlay.pitch_interp_speed = 5").holding("torch");
    holder.run(0.5);
    holder.crowd.set_aim_pitch(holder.id, 10.0).unwrap();
    assert_near(holder.run(0.2).raised("Head"), 6.321, 1e-3);
}

#[test]
fn in_custom_mode_the_caller_supplies_the_overlay() {
    let mut holder =
        Holder::new(&["", "name = 'puppet'; overlay_mode = 'custom'"], "").holding("torch");
    let skeleton = holder.crowd.rig().skeleton().clone();
    let mut pose = rest_pose(&skeleton);
    pose[skeleton.find("LeftArm").unwrap()].rotation = about(Vec3::NEG_X, 70.0);
    pose[skeleton.find("LeftHand").unwrap()].scale = 2.0;
    pose[0].scale = 9.0;
    assert_fails(holder.crowd.set_overlay_pose(holder.id, &pose), &["custom mode"]);
    let mut holder = holder.holding("puppet");
    assert_fails(holder.crowd.set_overlay_pose(holder.id, &pose[1..]), &["63 transforms"]);
    let [held, bare] = holder.run(0.5).poses();
    assert!(held == bare);
    holder.crowd.set_overlay_pose(holder.id, &pose).unwrap();
    assert_near(holder.run(0.5).raised("LeftArm"), 70.0, 1e-3);
    let mut holder = holder.holding("torch");
    assert_near(holder.run(0.1).raised("LeftArm"), 50.0, 1e-3);
    let scales = ["Hips", "LeftHand"].map(|it| holder.poses()[0][skeleton.find(it).unwrap()].scale);
    assert_eq!(scales, [1.0, 1.5]);
}

/// The standard scene's settings, with three items.
fn equipped() -> Config {
    let shield = format!("name = 'shield'; fallback_held_pose_animation = 'arms120'; {RIGHT_ARM}");
    let held = config(&["", &shield, "name = 'puppet'; overlay_mode = 'custom'"], "").unwrap();
    let mut config = scene::standard_config();
    (config.tags, config.overlay, config.item) = (held.tags, held.overlay, held.item);
    config
}

fn fidget(crowd: &mut Crowd, id: CharacterId, random: &mut Random) {
    match random.below(7) {
        0 | 1 => {
            crowd.set_item(id, random.pick(&[None, Some("torch"), Some("shield"), Some("puppet")]))
        }
        2 => crowd.add_tag(id, "Tired"),
        3 => crowd.remove_tag(id, "Tired"),
        4 => crowd.play_presentation(id, "Action.Wave").map(drop),
        5 => crowd.set_aim_pitch(id, random.within(-70.0, 70.0)),
        _ if crowd.held_pose(id).unwrap().is_none() => {
            let pose = rest_pose(crowd.rig().skeleton());
            crowd.set_overlay_pose(id, &pose).or(Ok(()))
        }
        _ => crowd.stop_presentation(id),
    }
    .unwrap();
}

#[test]
fn changing_item_pose_or_action_causes_no_pop_no_reset_and_no_action_stage() {
    for seed in 0..20 {
        let (mut holder, random) = (Holder::playing(&equipped(), WALK), &mut Random(seed));
        let (mut log, arm) =
            (Log::default(), holder.crowd.rig().skeleton().find("RightArm").unwrap());
        for step in 0..600 {
            if random.chance([0.02, 0.3][seed as usize % 2]) {
                fidget(&mut holder.crowd, holder.id, random);
            }
            let before = holder.poses()[0][arm].rotation;
            let turn = degrees_between(before, holder.run(0.02).poses()[0][arm].rotation);
            // The quickest blend covers a quarter of its way in a step.
            assert!(turn < 35.0, "seed {seed}, step {step}: {turn}°");
            let flags = holder.crowd.frame().unwrap().flags()[0];
            assert!(!flags.contains(Flags::HISTORY_RESET) && !flags.contains(Flags::POSE_CUT));
            log.note(&holder.crowd);
        }
        assert_eq!(log.count("Stage.Action"), 0, "seed {seed}");
    }
}

#[test]
fn bits_do_not_depend_on_neighbours_threads_instruction_sets_or_a_rollback() {
    let first_pose = |count: usize, simd: Simd| {
        let mut crowd = Crowd::new(&rig(), &equipped(), count).unwrap();
        crowd.set_simd(simd).unwrap();
        scene::Director::standard(2).populate(&mut crowd).unwrap();
        let (ids, mut randoms) =
            (Vec::from_iter(crowd.ids()), Vec::from_iter((0..count as u64).map(Random)));
        let step = |step: usize| {
            for (&id, random) in ids.iter().zip(&mut randoms).filter(|_| step.is_multiple_of(4)) {
                fidget(&mut crowd, id, random);
            }
            if count > 1 && step % 50 == 9 {
                crowd.set_local_pose(ids[2], &rest_pose(crowd.rig().skeleton())).unwrap();
                crowd.set_detail(ids[3], Detail::PoseOnly).unwrap();
                let snapshot = crowd.snapshot();
                (0..30).for_each(|_| crowd.step());
                crowd.restore(&snapshot).unwrap();
            }
            crowd.step();
            bytemuck::cast_slice::<_, u32>(crowd.pose(ids[0]).unwrap()).to_vec()
        };
        Vec::from_iter((0..400).map(step))
    };
    let alone = first_pose(1, Simd::Portable);
    Simd::available()
        .for_each(|simd| assert!(on_threads(2, || first_pose(150, simd)) == alone, "{simd:?}"));
}

#[test]
fn the_settings_in_force_can_be_read() {
    let inverted =
        "name = 'odd'; pitch_weight = 0.5; min_pitch_degrees = 10; max_pitch_degrees = -10";
    let mut holder =
        Holder::new(&["pitch_weight = 0.5", inverted, "name = 'own'; overlay_mode = 'custom'"], "");
    assert_eq!(holder.crowd.warnings().len(), 2);
    for (item, expected) in [
        (None, [0.0, 0.0, 1.0, -60.0]),
        (Some("torch"), [0.2, 1.0, 0.5, -60.0]),
        (Some("odd"), [0.2, 1.0, 1.0, -60.0]),
        (Some("own"), [0.0, 0.0, 1.0, -60.0]),
    ] {
        holder.crowd.set_item(holder.id, item).unwrap();
        let it = holder.crowd.overlay(holder.id).unwrap();
        assert_eq!(
            [it.blend_time, it.blend_weight, it.pitch_weight, it.min_pitch_degrees],
            expected
        );
    }
}

#[test]
fn held_poses_and_actions_play_at_their_own_pace() {
    let action = "presentation_actions = [{ tag = 'Action.Wave', animation = 'wave', play_rate = 2, blend_in = 9, blend_out = 9 }]";
    let mut holder = Holder::new(&[&format!("fallback_held_pose_animation = 'run'; {action}")], "")
        .holding("torch");
    let arm = [0.3, 0.2].map(|seconds| holder.run(seconds).raised("LeftArm"));
    assert!((arm[0] - arm[1]).abs() > 5.0, "{arm:?}");
    let _ = holder.crowd.play_presentation(holder.id, "Action.Wave").unwrap();
    holder.run(0.2);
    let playing = holder.crowd.presentation(holder.id).unwrap().unwrap();
    assert_near(playing.time, 0.4, 1e-9);
    assert_eq!(playing.blends, [playing.duration / 4.0; 2]);
}
