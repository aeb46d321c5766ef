//! The guess finds what hangs from a body by name, and its chains look the same at any rate.

use crate::support::desk::Desk;
use crate::support::*;
use afterswing::settings::{BodyPart, Config, FollowThroughSettings, SpringSettings};
use afterswing::{Crowd, Joint, Rig, Skeleton, Transform};

/// Joints from paths such as `Hips/Tail1/Tail2`, each a little below its parent.
fn skeleton(paths: &[&str]) -> Skeleton {
    let mut joints = Vec::<Joint>::new();
    for path in paths {
        let mut parent = None;
        for name in path.split('/') {
            if joints.iter().all(|joint| joint.name != name) {
                joints.push(Joint::new(name, parent, Transform::at([0.0, -0.1, 0.02])));
            }
            parent = joints.iter().position(|joint| joint.name == name);
        }
    }
    Skeleton::new(joints).unwrap()
}

fn chain_ends(config: &Config) -> Vec<String> {
    let ends = |it: &FollowThroughSettings| format!("{} {}", it.anchor_bone, it.falloff_bone);
    config.follow_through.iter().map(ends).collect()
}

#[test]
fn each_kind_of_part_is_known_by_its_usual_names() {
    use BodyPart::*;
    for (part, path) in [
        (Skirt, "J_Sec_L_SkirtBack0_01/J_Sec_L_SkirtBack1_01/J_Sec_L_SkirtBack2_end_01"),
        (Skirt, "J_Sec_R_CoatSkirtSide1_01/J_Sec_R_CoatSkirtSide2_01"),
        (Skirt, "J_Sec_C_Hood/J_Sec_C_Hood_end"),
        (Skirt, "スカート_0_1/スカート_1_1"),
        (Bust, "J_Sec_L_Bust1/J_Sec_L_Bust2/J_Sec_L_Bust2_end"),
        (Bust, "breast.L/breast.L.001"),
        (Hair, "HairJoint-245c78de-5156/HairJoint-a204-d0d365e05ba6"),
        (Hair, "TwinTail_L1/TwinTail_L2/TwinTail_L3"),
        (Hair, "twintail_r_01/twintail_r_02"),
        (Hair, "後髪1/後髪2"),
        (Ear, "J_Opt_L_RabbitEar1_01/J_Opt_L_RabbitEar2_01/J_Opt_L_RabbitEar2_end_01"),
        (Tail, "J_Opt_C_FoxTail1_01/J_Opt_C_FoxTail2_01"),
        (Tail, "tailbase/tailtip"),
    ] {
        let config = Config::guess(&skeleton(&[&format!("Hips/{path}")])).unwrap();
        let names = Vec::from_iter(path.split('/'));
        let mut expected = FollowThroughSettings::preset(part, names[0], names[names.len() - 1]);
        let seconds = f64::from(expected.num_frames - 1) / 60.0;
        expected.num_frames = 2;
        expected.trail_seconds = (seconds * 1e4).round() / 1e4;
        assert_eq!(config.follow_through, [expected], "{path}");
    }
}

#[test]
fn a_rigger_s_suffix_does_not_hide_a_limb() {
    let arm = "Hips_bind/Spine_bind/LeftArm_bind/LeftForeArm_bind/LeftHand_bind";
    let config = Config::guess(&skeleton(&[arm])).unwrap();
    assert_eq!(Vec::from_iter(config.region.iter().map(|it| &it.tip_bone)), ["LeftHand_bind"]);
}

#[test]
fn what_only_sounds_like_such_a_part_is_left_alone() {
    for path in [
        "Hips/J_Opt_C_Glasses/J_Opt_C_Glasses_end",
        "Hips/Chair/ChairLeg",
        "Hips/Beard1/Beard2",
        "Hips/tail_ik/tail_ik_end",
        "Hips/Bust/Neck/Head",
        "Hips/Head/Hair",
        "Hips/Head/Head_tail",
        "Cape_Hips/Cape_Spine/Cape_Chest",
    ] {
        let config = Config::guess(&skeleton(&[path])).unwrap();
        assert!(config.follow_through.is_empty() && config.spring.is_empty(), "{path}");
    }
}

#[test]
fn each_strip_of_a_skirt_and_each_branch_of_a_strand_gets_a_chain() {
    let paths = [
        "Hips/Skirt/Skirt_A1/Skirt_A2",
        "Skirt/Skirt_B1/Skirt_B2",
        "Hips/Hair1/Hair2/Hair_A1/Hair_A2",
        "Hair2/Hair_B1/Hair_B2/Hair_B3",
    ];
    let expected = ["Hair1 Hair_B3", "Hair_A1 Hair_A2", "Skirt_A1 Skirt_A2", "Skirt_B1 Skirt_B2"];
    assert_eq!(chain_ends(&Config::guess(&skeleton(&paths)).unwrap()), expected);
}

#[test]
fn a_part_of_one_leaf_bone_gets_a_spring() {
    let skeleton = skeleton(&["Hips/Head/Ear_L", "Hips/breast.R", "Hips/Tail"]);
    let config = Config::guess(&skeleton).unwrap();
    let parts = [(BodyPart::Tail, "Tail"), (BodyPart::Ear, "Ear_L"), (BodyPart::Bust, "breast.R")];
    assert_eq!(config.spring, parts.map(|(part, bone)| SpringSettings::preset(part, bone, bone)));
    Crowd::new(&Rig::new(skeleton, Vec::new()).unwrap(), &config, 1).unwrap();
}

/// How far a guessed tail's tip is behind its place, at 0.5 m/s.
fn trail(rate: f64, change: impl Fn(&mut FollowThroughSettings)) -> f32 {
    let skeleton = skeleton(&["Hips/Tail1/Tail2/Tail3/Tail4"]);
    let mut config = Config::guess(&skeleton).unwrap();
    config.simulation.fixed_rate_hz = rate;
    change(&mut config.follow_through[0]);
    let mut puppet = Puppet::new(&skeleton, &config);
    puppet.walk([0.5 / rate, 0.0, 0.0], rate as usize);
    -puppet.pose()[4].position[0]
}

#[test]
fn a_guessed_chain_trails_as_far_at_any_rate_and_num_frames_still_counts_steps() {
    let usual = trail(60.0, |_| ());
    assert_near(usual, 0.15 * 0.5, 0.005);
    for rate in [24.0, 30.0, 120.0, 240.0] {
        assert_near(trail(rate, |_| ()), usual, 1e-5);
    }
    assert_near(trail(120.0, |chain| chain.num_frames = 19), usual, 1e-5);
    assert_near(
        trail(30.0, |chain| chain.simple_lag = 0.5),
        trail(120.0, |it| it.num_frames = 10),
        1e-5,
    );
}

#[test]
fn of_the_two_ways_to_state_a_trail_the_later_flag_wins_and_a_config_with_both_gets_a_warning() {
    let desk = Desk::new();
    let baked = |flags: &str| {
        let (_, notes) = desk.exits(0, &format!("bake walk.bvh -o out.npy {flags}"));
        assert!(!notes.contains("warning"), "{notes}");
        std::fs::read(desk.path("out.npy")).unwrap()
    };
    let frames = "--set follow_through.num_frames=13";
    let seconds = "--set follow_through.trail_seconds=0.2";
    assert!(baked(frames) == baked(seconds) && baked(frames) != baked(""));
    assert!(baked(&format!("--set follow_through.num_frames=5 {seconds}")) == baked(frames));

    let both = "anchor_bone = 'Tail1', falloff_bone = 'Tail3', num_frames = 5, trail_seconds = 0.2";
    desk.write("both.toml", format!("follow_through = [{{ {both} }}]"));
    let (_, notes) = desk.exits(0, "bake walk.bvh -o out.npy --config both.toml");
    assert!(notes.contains("trail_seconds is not used"), "{notes}");
}
