//! Human rigs pair by their maps, names or shape, whatever their axes and rest poses.

use afterswing::settings::RetargetSettings;
use afterswing::{Asset, Crowd, ImportOptions, Play, Root, Spawn};
use glam::{Quat, Vec3};
use serde_json::{Map, Value, json};

use super::figure::{FPS, Figure};
use super::put_on;
use crate::support::*;

/// The names of the trunk, and then of the left arm and leg, with `<` for the side.
#[rustfmt::skip]
const SCHEMES: [(&str, [&str; 2]); 9] = [
    ("m:Hips m:Spine m:Spine1 m:Neck m:Head m:<Shoulder m:<Arm m:<ForeArm m:<Hand m:<UpLeg m:<Leg m:<Foot m:<ToeBase", ["Left", "Right"]),
    ("mixamorig_Hips mixamorig_Spine mixamorig_Spine1 mixamorig_Neck mixamorig_Head mixamorig_<Shoulder mixamorig_<Arm mixamorig_<ForeArm mixamorig_<Hand mixamorig_<UpLeg mixamorig_<Leg mixamorig_<Foot mixamorig_<Toe", ["Left", "Right"]),
    ("hip abdomen chest neck head <Collar <Shldr <ForeArm <Hand <Thigh <Shin <Foot <Toe", ["l", "r"]),
    ("pelvis spine_01 spine_02 neck_01 head clavicle_< upperarm_< lowerarm_< hand_< thigh_< calf_< foot_< ball_<", ["l", "r"]),
    ("DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-shoulder.< DEF-upper_arm.< DEF-forearm.< DEF-hand.< DEF-thigh.< DEF-shin.< DEF-foot.< DEF-toe.<", ["L", "R"]),
    ("J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_Neck J_Bip_C_Head J_Bip_<_Shoulder J_Bip_<_UpperArm J_Bip_<_LowerArm J_Bip_<_Hand J_Bip_<_UpperLeg J_Bip_<_LowerLeg J_Bip_<_Foot J_Bip_<_ToeBase", ["L", "R"]),
    ("pelvis spine1 spine2 neck head <_collar <_shoulder <_elbow <_wrist <_hip <_knee <_ankle <_foot", ["left", "right"]),
    ("Hips Chest Chest2 Neck Head <Collar <Shoulder <Elbow <Wrist <Hip <Knee <Ankle <Toe", ["Left", "Right"]),
    ("腰 上半身 上半身2 首 頭 <肩 <腕 <ひじ <手首 <足 <ひざ <足首 <つま先", ["左", "右"]),
];
const RIGIFY: usize = 4;

fn in_scheme(scheme: usize) -> Figure {
    let (names, sides) = SCHEMES[scheme];
    let names = Vec::from_iter(names.split(' '));
    Figure::human().named(|index, _| match index.checked_sub(5) {
        None => names[index].to_owned(),
        Some(limb) => names[5 + limb / 8 * 4 + limb % 4].replace('<', sides[limb / 4 % 2]),
    })
}

fn in_a_pose(figure: Figure) -> Figure {
    figure
        .turned("leftLowerArm", Vec3::Y, -25.0)
        .turned("rightLowerArm", Vec3::Y, 25.0)
        .turned("leftUpperArm", Vec3::Z, -45.0)
        .turned("rightUpperArm", Vec3::Z, 45.0)
}

fn leaping(figure: &Figure) -> Asset {
    figure.performing(&figure.leap())
}

#[test]
fn every_naming_scheme_drives_and_is_driven_whatever_its_axes_facing_and_arms() {
    let plain = Figure::human();
    for scheme in 0..SCHEMES.len() {
        let upright = in_scheme(scheme).with_odd_axes();
        let rig = in_a_pose(upright.clone()).turned("hips", Vec3::Y, 90.0 * scheme as f32);
        rig.assert_follows(rig.asset(), &leaping(&plain), &plain.leap(), 0.1);
        plain.assert_follows(plain.asset(), &rig.performing(&upright.leap()), &plain.leap(), 0.1);
    }
}

#[test]
fn a_rest_pose_that_lies_or_is_folded_is_judged_from_the_motion() {
    let plain = Figure::human();
    let rig = in_scheme(0).with_odd_axes();
    let lying = rig.clone().turned("hips", Vec3::X, 90.0);
    plain.assert_follows(plain.asset(), &lying.performing(&rig.leap()), &plain.leap(), 0.5);

    let folded = lying
        .turned("leftUpperLeg", Vec3::X, 170.0)
        .turned("rightUpperLeg", Vec3::Y, 100.0)
        .turned("leftUpperArm", Vec3::X, 120.0)
        .turned("neck", Vec3::Y, 70.0);
    // The mean of the straightest poses has the head a little turned.
    let source = folded.performing(&rig.leap());
    plain.assert_follows(plain.asset(), &source, &plain.leap(), 7.0);
    folded.assert_follows(source, &leaping(&plain), &plain.leap(), 7.0);
}

#[test]
fn a_posed_avatar_is_judged_from_the_pose_that_its_mesh_is_bound_in() {
    let bound = in_scheme(3).with_odd_axes();
    let posed =
        bound.clone().turned("leftUpperArm", Vec3::X, 80.0).turned("leftUpperLeg", Vec3::X, -70.0);
    let matrices = bound.0.iter().flat_map(|part| {
        glam::Mat4::from_rotation_translation(part.axes, part.position).inverse().to_cols_array()
    });
    let mut gltf = posed.gltf();
    let view = gltf.view(bytemuck::cast_slice(&Vec::from_iter(matrices)));
    let count = bound.0.len();
    let accessor =
        json!({ "bufferView": view, "componentType": 5126, "count": count, "type": "MAT4" });
    let accessor = gltf.push("accessors", accessor);
    gltf.json["skins"] =
        json!([{ "joints": Vec::from_iter(0..count), "inverseBindMatrices": accessor }]);
    // Such an avatar does not show how far its toes are above its soles, so they go on the floor.
    let plain = Figure::human();
    let lowered = plain.clone().moved(Vec3::Y * -0.02).leap();
    posed.assert_follows(gltf.read().unwrap(), &leaping(&plain), &lowered, 0.1);
}

#[test]
fn humanoid_maps_win_over_names() {
    // The names have the sides the wrong way round.
    let swapped = |_, role: &str| match role.strip_prefix("left") {
        Some(part) => format!("right{part}"),
        None => role.replace("right", "left"),
    };
    let rig = Figure::human().named(swapped);
    let roles = rig.0.iter().map(|part| part.role.replace("spine1", "spine")).enumerate();
    let map = Map::from_iter(roles.clone().map(|(node, bone)| (bone, json!({ "node": node }))));
    let list = Value::from_iter(roles.map(|(node, bone)| json!({ "bone": bone, "node": node })));
    let plain = Figure::human();
    for (extension, bones) in
        [("VRMC_vrm", map.clone().into()), ("VRM", list), ("VRMC_vrm_animation", map.into())]
    {
        let mut gltf = rig.gltf();
        gltf.json["extensions"] = json!({ extension: { "humanoid": { "humanBones": bones } } });
        let mut mapped = gltf.read().unwrap();
        rig.assert_follows(mapped.clone(), &leaping(&plain), &plain.leap(), 0.1);
        mapped.clips = leaping(&rig).clips;
        plain.assert_follows(plain.asset(), &mapped, &plain.leap(), 0.1);
    }
}

#[test]
fn a_tail_that_the_clip_lacks_stays_behind_an_avatar_that_faces_the_other_way() {
    let plain = Figure::human();
    let mut tailed = plain.clone();
    tailed.add("tail", "hips", [0.0, 0.0, -0.55]);
    let mut avatar = tailed.clone().turned("hips", Vec3::Y, 180.0);
    // Its joints have the world's axes, as VRM 0.x has them.
    for part in &mut avatar.0 {
        part.axes = part.turn.inverse();
    }
    avatar.assert_follows(avatar.asset(), &leaping(&plain), &tailed.leap(), 0.1);
}

#[test]
fn a_spine_of_any_count_bends_as_far_as_the_sources() {
    let source = Figure::with_build(0.42, 0.42, 0.13, 3);
    let bent = source.clone().turned("spine2", Vec3::X, 30.0).turned("spine1", Vec3::Z, 15.0);
    let torso = bent.0[bent.find("chest")].position - bent.0[bent.find("spine1")].position;
    for count in [2, 4, 7] {
        let rig = Figure::with_build(0.42, 0.42, 0.13, count).with_odd_axes();
        let asset = rig.asset();
        let [waist, chest, neck] = ["spine1", "chest", "neck"].map(|role| rig.joint(&asset, role));
        let clip = source.performing(std::slice::from_ref(&bent));
        let pose = &put_on(asset, &clip, &RetargetSettings::default()).1[0];
        let upper = position(&pose[neck]) - position(&pose[chest]);
        assert!(degrees_apart(upper, bent.0[bent.find("chest")].turn * Vec3::Y) < 0.1);
        assert!(degrees_apart(position(&pose[chest]) - position(&pose[waist]), torso) < 7.0);
    }
}

#[test]
fn limbs_that_hang_loose_in_the_file_stay_on_the_body() {
    let plain = Figure::human();
    let loosened = |mut rig: Figure, roles: &[&str]| {
        for side in ["left", "right"] {
            for role in roles {
                let joint = rig.find(&format!("{side}{role}"));
                rig.0[joint].parent = None;
            }
        }
        rig
    };
    for (rig, roles) in
        [(in_scheme(RIGIFY), &["Shoulder", "UpperArm", "UpperLeg"][..]), (in_scheme(3), &["Foot"])]
    {
        let rig = rig.with_odd_axes();
        let loose = loosened(rig.clone(), roles);
        loose.assert_follows(loose.asset(), &leaping(&plain), &plain.leap(), 0.1);
        let poses = Vec::from_iter(rig.leap().into_iter().map(|pose| loosened(pose, roles)));
        plain.assert_follows(plain.asset(), &loose.performing(&poses), &plain.leap(), 0.1);
    }
}

#[test]
fn rigifys_deforming_bones_are_driven_among_its_controls() {
    let mut rig = in_scheme(RIGIFY);
    let count = rig.0.len();
    for joint in 0..count {
        let mut original = rig.0[joint].clone();
        original.name = original.name.replace("DEF-", "ORG-");
        original.role = original.name.clone();
        original.parent = original.parent.map(|parent| parent + count);
        rig.0.push(original);
    }
    for role in ["leftShoulder", "rightShoulder", "leftUpperLeg", "rightUpperLeg"] {
        let joint = rig.find(role);
        rig.0[joint].parent = Some(joint + count);
    }
    let plain = Figure::human();
    rig.assert_follows(rig.asset(), &leaping(&plain), &plain.leap(), 0.1);
}

#[test]
fn bare_positions_turn_the_trunk_and_roll_the_limbs() {
    const SMPL: &str = "hips leftUpperLeg rightUpperLeg spine1 leftLowerLeg rightLowerLeg spine2 \
        leftFoot rightFoot chest leftToes rightToes neck leftShoulder rightShoulder head \
        leftUpperArm rightUpperArm leftLowerArm rightLowerArm leftHand rightHand";
    let rig = Figure::with_build(0.42, 0.42, 0.13, 3);
    let poses = rig.leap();
    let points =
        poses.iter().flat_map(|pose| SMPL.split(' ').map(|it| pose.0[pose.find(it)].position));
    let values = Vec::from_iter(points.flat_map(|point| point.as_dvec3().to_array()));
    let mut options = ImportOptions::default();
    options.fps = Some(FPS);
    let source = Asset::from_positions(&values, &[poses.len(), 22, 3], &options).unwrap();
    let asset = rig.asset();
    let found = put_on(asset.clone(), &source, &RetargetSettings::default()).1;
    for (frame, pose) in found.iter().zip(&poses).skip(35) {
        for role in ["hips", "chest", "leftUpperLeg", "rightLowerLeg", "leftUpperArm", "leftFoot"] {
            let rotation = frame[rig.joint(&asset, role)].rotation;
            let degrees = degrees_between(rotation, pose.0[pose.find(role)].turn.to_array());
            assert!(degrees < 8.0, "{role} is off by {degrees} degrees");
        }
    }
}

#[test]
fn a_crowd_of_an_unnamed_avatar_travels_and_faces_by_its_hips() {
    let mut rig =
        Figure::human().named(|index, _| format!("n{index}")).turned("hips", Vec3::Y, 90.0);
    rig.add("stage", "", [0.0; 3]);
    rig.0[0].parent = Some(rig.0.len() - 1);
    let plain = Figure::human();
    let gliding = Vec::from_iter((0..61).map(|it| plain.clone().moved(Vec3::Z * it as f32 / 30.0)));
    let mut asset = rig.asset();
    asset.append(plain.performing(&gliding)).unwrap();
    let mut crowd = Crowd::new(&asset.rig().unwrap(), &Default::default(), 1).unwrap();
    let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(Play::clip(0))).unwrap();
    for _ in 0..60 {
        crowd.step();
    }
    let root = crowd.root(id).unwrap();
    assert_near(root.position[2], 1.0, 0.01);
    let hand = position(&crowd.pose(id).unwrap()[rig.joint(&asset, "leftHand")]);
    assert!(hand.x > 0.7 && hand.z.abs() < 0.01, "{hand}");
    assert!(degrees_between(root.rotation.map(|it| it as f32), Quat::IDENTITY.to_array()) < 0.1);
}
