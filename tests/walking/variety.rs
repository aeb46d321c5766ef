//! Agents differ in size, type and walk.

use afterswing::{Trajectories, TrajectoryOptions, TrajectoryPlayer};

use super::*;

fn three_walks() -> Rig {
    rig_of(["first", "second", "skip"].map(|name| raw_take(WALK, name, 70)).into())
}

const CHILDREN: &str = "trajectories.types = [{ name = 'child', clips = ['skip'] }]";

#[test]
fn fitting_walks_are_shared_out_by_the_seed() {
    let clips = |seed: u64| {
        let mut crowd = crowd_of(&three_walks(), CHILDREN, None);
        let agent = |id: u64| Agent::at(id, [0.0; 3]).velocity([1.0, 0.0, 0.0]).seed(seed);
        crowd.follow(&Vec::from_iter((1..=40).map(agent)), STEP).unwrap();
        crowd.step();
        Vec::from_iter(crowd.ids().map(|id| crowd.playing(id).unwrap().0))
    };
    let share = |clip: usize| clips(0).iter().filter(|&&it| it == clip).count();
    assert!(share(0) >= 12 && share(1) >= 12 && share(2) == 0);
    assert!(clips(0) == clips(0) && clips(0) != clips(1));
}

#[test]
fn a_table_gives_each_agent_its_size_and_its_type_s_clips() {
    let rows = [("1", "0.5,,child"), ("2", ",,adult"), ("3", ",0.9,"), ("4", ",1.8,")];
    let rows = rows.map(|(id, traits)| format!("{id},0,0,{id},{traits}\n{id},2,2,{id},{traits}\n"));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("id,time,x,y,scale,stature,type\n{}", rows.concat())).unwrap();
    let table = Trajectories::open(&file, &TrajectoryOptions::default()).unwrap();
    let mut crowd = crowd_of(&three_walks(), CHILDREN, None);
    let mut player = TrajectoryPlayer::new(table, &crowd, 0).unwrap();
    assert!(player.warnings()[0].ends_with("get the usual clips: \"adult\""));
    player.step(&mut crowd).unwrap();

    let ids = Vec::from_iter(player.characters().map(|(_, id)| id));
    let scales = Vec::from_iter(ids.iter().map(|&id| crowd.pose(id).unwrap()[0].scale));
    assert_near(scales[0], 0.5, 1e-4);
    assert_near(scales[1], 1.0, 1e-4);
    assert_near(scales[3], 2.0 * scales[2], 1e-4);
    let head = crowd.rig().skeleton().find("Head").unwrap();
    assert_near(crowd.pose(ids[3]).unwrap()[head].position[1], 1.8 - 0.18, 0.06);
    let is_skipping = Vec::from_iter(ids.iter().map(|&id| crowd.playing(id).unwrap().0 == 2));
    assert_eq!(is_skipping, [true, false, false, false]);
}

#[test]
fn an_agent_that_comes_late_is_no_reset_in_a_run_s_summary() {
    let desk = crate::support::desk::Desk::new();
    desk.write("late.csv", "id,time,x,y\n1,0,0,0\n1,2,2,0\n2,1,0,1\n2,2,1,1\n");
    assert_eq!(desk.json("run --trajectories late.csv")["resets"], 0);
}
