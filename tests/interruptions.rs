//! When one thing takes over from another, nothing stale comes back and nothing false is raised.

use std::sync::Arc;

use crate::support::*;
use afterswing::settings::Config;
use afterswing::{
    CharacterId, Crowd, Detail, Finish, Plane, Play, Proxy, Root, Source, Spawn, Teleport,
    Transform, scene,
};
use glam::DVec3;

const ITEMS: &str = r#"
    overlay.mask = [{ bone = "Spine1" }]
    item = [
        { name = "first", overlay_mode = "custom" },
        { name = "second", overlay_mode = "custom" },
        { name = "torch", fallback_held_pose_animation = "run" },
    ]"#;

struct Solo {
    crowd: Crowd,
    id: CharacterId,
}

impl Solo {
    fn new(config: &str, clip: &str) -> Self {
        let rig = scene::standard_rig();
        let mut crowd = Crowd::new(&rig, &Config::from_toml(config).unwrap(), 1).unwrap();
        let play = Play::clip(rig.find_clip(clip).unwrap());
        let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(play)).unwrap();
        crowd.step();
        Self { crowd, id }
    }

    fn grounded(config: &str) -> Self {
        let mut solo = Self::new(config, "idle");
        solo.crowd.set_ground(Some(Arc::new(Plane::level(0.0))));
        solo
    }

    /// Returns how many events there were.
    fn run(&mut self, steps: usize) -> usize {
        (0..steps)
            .map(|_| {
                self.crowd.step();
                self.crowd.events().len()
            })
            .sum()
    }

    fn teleport(&mut self, to: [f64; 3], heading: f64, history: Teleport) {
        self.crowd.teleport(self.id, Root::new(to, heading), history).unwrap();
    }

    fn add(&mut self, source: Source) {
        self.crowd.add_source(self.id, 1, source).unwrap();
    }

    fn place(&self) -> DVec3 {
        self.crowd.root(self.id).unwrap().position.into()
    }

    fn pose(&self) -> Vec<Transform> {
        self.crowd.pose(self.id).unwrap().to_vec()
    }

    /// Where a proxy of it is a second later.
    fn proxy_place(&self) -> DVec3 {
        let (mut client, state) =
            (Self::new("", "run"), self.crowd.export_movement(self.id).unwrap());
        let mut proxy = Proxy::new(client.id);
        proxy.receive(&client.crowd, state).unwrap();
        proxy.update(&mut client.crowd, self.crowd.steps(), |_| ()).unwrap();
        client.run(60);
        client.place()
    }
}

#[test]
fn a_montage_brings_its_authored_timing_and_its_rules() {
    let config = r#"
        montage = [{ clip = "strike" }]
        region = [{ name = "arm", base_bone = "RightArm", tip_bone = "RightHand" }]
        authored_timing = [{ clip = "strike", region = "arm", markers = [{ time = 0.3, stage = "action" }] }]
        signals.custom_signal_names = ["Held"]
        follow_through = [{ name = "tail", anchor_bone = "Tail1", falloff_bone = "Tail6" }]
        response = [{ signal = "Held", module = "tail", mode = "sustained", clips = ["strike"] }]"#;
    let mut solo = Solo::new(config, "idle");
    solo.crowd.hold_signal(solo.id, "Held", 1.0).unwrap();
    solo.run(30);
    assert_eq!(solo.crowd.response(solo.id, "tail").unwrap(), 0.0);
    solo.crowd.play_montage(solo.id, "strike", 1.0).unwrap();
    assert!(solo.run(40) > 0);
    assert_eq!(solo.crowd.response(solo.id, "tail").unwrap(), 1.0);
}

#[test]
fn a_teleport_ends_a_move_to_and_replaces_the_heading() {
    let mut solo = Solo::grounded("");
    solo.crowd.set_heading(solo.id, 0.0).unwrap();
    solo.add(Source::move_to([0.0, 0.0, 2.0], 0.5));
    solo.run(10);
    solo.teleport([500.0, 0.0, 0.0], 120.0, Teleport::ResetHistory);
    solo.run(30);
    assert!(solo.place().distance(500.0 * DVec3::X) < 0.05);
    assert_near(solo.crowd.root(solo.id).unwrap().rotation[3], 0.5, 1e-9);
}

#[test]
fn turning_a_steered_character_by_teleport_is_no_change_of_direction() {
    let mut solo = Solo::new("signals.enable_motion_signals = true", "run");
    solo.crowd.set_velocity(solo.id, [0.0, 0.0, 4.0]).unwrap();
    solo.run(60);
    solo.teleport([9.0, 0.0, 0.0], 120.0, Teleport::CarryHistory);
    assert_eq!(solo.run(60), 0);
}

#[test]
fn setting_the_root_ends_sources_and_a_fall() {
    let mut solo = Solo::grounded("");
    solo.teleport([0.0, 100.0, 0.0], 0.0, Teleport::ResetHistory);
    solo.run(120);
    solo.add(Source::move_to([0.0, 0.0, 2.0], 0.5));
    solo.crowd.set_root(solo.id, Root::new([50.0, 5.0, 0.0], 0.0)).unwrap();
    solo.run(60);
    solo.crowd.release_root(solo.id).unwrap();
    solo.run(2);
    assert!(solo.place().distance(DVec3::new(50.0, 5.0, 0.0)) < 0.05);
}

#[test]
fn a_jump_of_a_set_root_is_neither_a_velocity_nor_a_reason_to_warp() {
    let mut solo = Solo::new("warp.root_bone = \"Hips\"", "walk");
    for x in [0.0, 0.02, 100.0] {
        solo.crowd.set_root(solo.id, Root::new([x, 0.0, 0.0], 0.0)).unwrap();
        solo.run(1);
    }
    assert_eq!(solo.crowd.warp(solo.id).unwrap().applied, 0.0);
    assert_eq!(solo.proxy_place(), 100.0 * DVec3::X);
}

#[test]
fn without_a_ground_nobody_sinks_or_flies_away() {
    let mut jumper = Solo::new("", "idle");
    jumper.add(Source::jump([0.0, 0.0, 3.0], 1.0, 0.8));
    jumper.run(240);
    assert_near(jumper.place().y, 0.0, 1e-9);

    let mut launched = Solo::grounded("");
    launched.crowd.set_velocity(launched.id, [0.0, 4.0, 0.0]).unwrap();
    launched.run(5);
    jumper.crowd.restore(&launched.crowd.snapshot()).unwrap();
    jumper.run(600);
    assert_near(jumper.place().y, launched.place().y, 1e-9);
}

#[test]
fn a_chase_that_ends_within_a_step_keeps_its_pace() {
    let mut solo = Solo::grounded("");
    solo.add(Source::move_to([0.0, 0.0, 2.0], 0.5001).finish(Finish::Keep));
    for step in 0..31 {
        solo.crowd.set_source_target(solo.id, 1, [0.0, 0.0, 2.0 + f64::from(step) / 60.0]).unwrap();
        solo.run(1);
    }
    solo.run(600);
    assert!(solo.place().z < 6.0, "{}", solo.place());
}

#[test]
fn a_source_that_never_drove_leaves_a_fall_alone() {
    let mut solo = Solo::grounded("montage = [{ clip = \"strike\" }]");
    solo.teleport([0.0, 100.0, 0.0], 0.0, Teleport::ResetHistory);
    solo.crowd.play_montage(solo.id, "strike", 1.0).unwrap();
    solo.add(Source::move_to([0.0, 0.0, 2.0], 0.5));
    solo.run(40);
    assert!(solo.crowd.movement(solo.id).unwrap().velocity[1] < -6.0);
}

#[test]
fn a_montage_shorter_than_its_blends_still_shows() {
    let [mut waver, mut idler] =
        [(); 2].map(|()| Solo::new("montage = [{ clip = \"wave\" }]", "idle"));
    waver.crowd.play_montage(waver.id, "wave", 10.0).unwrap();
    let gaps = (0..30).map(|_| {
        waver.run(1);
        idler.run(1);
        furthest(&waver.pose(), &idler.pose())
    });
    assert!(gaps.fold(0.0, f32::max) > 0.8);
}

#[test]
fn a_custom_item_never_shows_the_pose_of_the_one_before() {
    let [mut holder, mut idler] = [(); 2].map(|()| Solo::new(ITEMS, "idle"));
    holder.crowd.set_item(holder.id, Some("first")).unwrap();
    holder.crowd.set_overlay_pose(holder.id, &[Transform::IDENTITY; 64]).unwrap();
    holder.run(30);
    holder.crowd.set_item(holder.id, Some("second")).unwrap();
    holder.run(60);
    idler.run(90);
    assert_eq!(holder.pose(), idler.pose());
}

#[test]
fn an_item_still_eases_in_when_detail_changes() {
    let mut solo = Solo::new(ITEMS, "idle");
    let before = solo.pose();
    solo.crowd.set_item(solo.id, Some("torch")).unwrap();
    solo.crowd.set_detail(solo.id, Detail::PoseOnly).unwrap();
    solo.run(1);
    assert!(furthest(&before, &solo.pose()) < 0.05);
}

#[test]
fn a_sleeper_stands_still_for_a_proxy_and_wakes_with_no_old_signal() {
    let mut solo = Solo::new("signals.custom_signal_names = [\"Hit\"]", "run");
    solo.run(10);
    solo.crowd.send_signal(solo.id, "Hit", 1.0, [0.0; 3]).unwrap();
    solo.crowd.set_detail(solo.id, Detail::Asleep).unwrap();
    solo.run(10);
    assert!(solo.proxy_place().distance(solo.place()) < 1e-3);
    solo.crowd.set_detail(solo.id, Detail::Full).unwrap();
    assert_eq!(solo.run(3), 0);
}

#[test]
fn a_pose_pushed_during_a_crossfade_is_analysed() {
    use crate::support::striker::*;
    let mut puppet = striker("");
    puppet.crowd.play(puppet.id, Play::clip(0)).unwrap();
    puppet.crowd.play(puppet.id, Play::clip(0).fade(0.3)).unwrap();
    puppet.perform(3.0, |puppet, time| puppet.swing(1, STRIKE, time));
    assert_eq!(puppet.log.stages(), "123450");
}

#[test]
fn substeps_do_not_hide_a_cut_in_a_pushed_pose() {
    let mut config = chained(3, 8, |chain| chain.reset_history_on_pose_cut = false);
    config.simulation.fixed_rate_hz = 120.0;
    let mut puppet = Puppet::new(&strand(3, [0.0, 0.1, 0.0]), &config);
    puppet.local[0].rotation = about(glam::Vec3::Y, 160.0);
    puppet.crowd.set_local_pose(puppet.id, &puppet.local).unwrap();
    let mut cuts = Vec::new();
    let note = |crowd: &Crowd| {
        cuts.push(crowd.frame().unwrap().flags()[0].contains(afterswing::Flags::POSE_CUT));
        Ok(())
    };
    puppet.crowd.advance_with(1.0 / 30.0, note).unwrap();
    assert_eq!(cuts, [true, false, false, false]);
}

#[test]
fn a_twist_of_the_anchor_alone_cuts_its_chain() {
    let mut puppet = Puppet::new(&strand(3, [0.0, 0.1, 0.0]), &chained(3, 8, |_| ()));
    puppet.local[0].rotation = about(glam::Vec3::Y, 100.0);
    assert!(puppet.step().contains(afterswing::Flags::POSE_CUT));
}

#[test]
fn following_terrain_and_rounding_are_no_collision() {
    let mut walker = walker::Walker::standing(
        "signals.enable_motion_signals = true; signals.enable_speed_drop_signal = true",
    );
    let terrain = |moves: &mut [afterswing::Move]| {
        moves[0].to = [0.0, 0.1 * moves[0].to[2], (moves[0].to[2] as f32).into()]
    };
    for speed in [6.1, 0.0] {
        walker.crowd.set_velocity(walker.id, [0.0, 0.0, speed]).unwrap();
        walker.run_against(0.5, Some(terrain));
    }
    assert_eq!(walker.log.count("Motion.SpeedDrop"), 1);
}

#[test]
fn a_default_rule_follows_a_fall_as_it_quickens() {
    let mut solo = Solo::grounded(
        "signals.enable_motion_signals = true
        follow_through = [{ name = 'tail', anchor_bone = 'Tail1', falloff_bone = 'Tail6' }]
        response = [{ signal = 'Motion.Falling', module = 'tail' }]",
    );
    solo.teleport([0.0, 50.0, 0.0], 0.0, Teleport::ResetHistory);
    solo.run(92);
    assert!(solo.crowd.response(solo.id, "tail").unwrap() > 0.9);
    let movement = solo.crowd.movement(solo.id).unwrap();
    assert!(
        movement.ground_height == Some(0.0) && (0.01..0.2).contains(&movement.ground_age),
        "{movement:?}"
    );
}

#[test]
fn a_scale_that_would_overflow_a_skinning_matrix_is_quarantined() {
    let config = configured(&["output.channels = ['flags', 'skinning']"]);
    let mut puppet = Puppet::new(&strand(1, [0.0, 4.0, 0.0]), &config);
    puppet.local[1].scale = 1e38;
    assert!(puppet.step().contains(afterswing::Flags::NON_FINITE));
    assert!(
        puppet
            .crowd
            .frame()
            .unwrap()
            .skinning()
            .as_flattened()
            .as_flattened()
            .iter()
            .all(|it| it.is_finite())
    );
}
