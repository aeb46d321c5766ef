//! `[feet]` for characters that play clips, and the events of clips that end.

use afterswing::{Play, Root, Spawn, Teleport};

use super::*;

fn film(crowd: &mut Crowd, id: CharacterId, seconds: f64) -> Film {
    let mut film = Film::default();
    for _ in 0..(seconds / STEP) as u32 {
        crowd.step();
        film.shoot(crowd, id);
    }
    film
}

fn walker(crowd: &mut Crowd) -> CharacterId {
    crowd.spawn(Spawn::at(Root::new([0.0; 3], 90.0)).playing(Play::clip(WALK))).unwrap()
}

#[test]
fn feet_are_planted_only_if_that_is_asked_for() {
    let steered = |changes: &str| {
        let mut crowd = creatures(changes);
        let id = walker(&mut crowd);
        crowd.set_velocity(id, [1.0, 0.0, 0.1]).unwrap();
        film(&mut crowd, id, 4.0)
    };
    let gliding = steered("");
    assert!(gliding.mean_slide() > 0.2 && gliding.footsteps.is_empty());
    let planted = steered("feet.enabled = true");
    planted.assert_walks_well();
    assert_eq!(planted.footsteps.len(), 8);

    // A foot that lets go later is further from its clip's meanwhile.
    let gap = |film: &Film| {
        film.frames.iter().zip(&gliding.frames).map(|(a, b)| a[4].distance(b[4])).sum::<f64>()
    };
    assert!(gap(&steered("feet.enabled = true; feet.release_time = 0.35")) > 1.1 * gap(&planted));
}

#[test]
fn a_clip_whose_feet_do_not_slide_is_left_as_it_is() {
    for clip in 0..8 {
        let [plain, planted] = ["", "feet.enabled = true"].map(|changes| {
            let mut crowd = creatures(changes);
            let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(Play::clip(clip))).unwrap();
            film(&mut crowd, id, 3.0)
        });
        for (plain, planted) in plain.frames.iter().zip(&planted.frames) {
            let gap = (0..9).map(|joint| plain[joint].distance(planted[joint])).fold(0.0, f64::max);
            assert!(gap < 0.04, "clip {clip}: {gap}");
        }
    }
}

#[test]
fn a_walker_on_a_slope_stands_on_it_and_a_teleport_leaves_no_foot_behind() {
    let slope = afterswing::Plane::new([0.0; 3], [-0.3, 1.0, 0.0]).unwrap();
    let mut crowd = crowd_of(&scene::standard_rig(), "feet.enabled = true", Some(Arc::new(slope)));
    let id = walker(&mut crowd);
    let climb = film(&mut crowd, id, 3.0);
    climb.assert_walks_well();
    for frame in &climb.frames[10..] {
        let lowest =
            [4, 8].map(|toe| frame[toe].y - 0.3 * frame[toe].x).into_iter().fold(1.0, f64::min);
        assert_near(lowest, 0.0, 0.03);
    }
    crowd.teleport(id, Root::new([1.0, 0.3, 0.0], -90.0), Teleport::CarryHistory).unwrap();
    film(&mut crowd, id, 1.0).assert_legs_are_sound();
}

#[test]
fn legs_can_be_listed_and_a_wrong_one_is_named() {
    let build = |legs: &str| {
        let config = configured(&["feet.enabled = true", &format!("feet.legs = [{legs}]")]);
        Crowd::new(&scene::standard_rig(), &config, 1)
    };
    let crowd =
        build("{ hip = 'RightThigh', knee = 'RightShin', ankle = 'RightFoot', toe = 'RightFoot' }")
            .unwrap();
    assert_eq!(crowd.schema().event_kinds[19..], ["Clip.End", "Montage.End", "Footstep.RightFoot"]);
    assert_fails(
        build("{ hip = 'LeftThigh', ankle = 'LeftFot' }"),
        &["feet.legs[0].ankle", "LeftFoot"],
    );
    assert_fails(build("{ hip = 'LeftThigh', ankle = 'RightFoot' }"), &["ankle", "descend"]);
    assert_fails(
        build("{ hip = 'LeftThigh', knee = 'Hips', ankle = 'LeftFoot' }"),
        &["knee", "between"],
    );
    assert_fails(
        build("{ hip = 'LeftThigh', ankle = 'LeftFoot', toe = 'Head' }"),
        &["toe", "descend"],
    );
    let leg = "{ hip = 'LeftThigh', ankle = 'LeftFoot' },";
    assert_fails(build(&leg.repeat(2)), &["feet.legs[1]", "shares joints"]);
    assert_fails(build(&leg.repeat(9)), &["limit of 8"]);
    let config = configured(&["feet.enabled = true"]);
    assert_fails(Crowd::new(&walker::walking_rig(), &config, 1), &["feet.enabled", "feet.legs"]);
}

#[test]
fn a_clip_that_plays_once_and_a_montage_each_raise_one_event_at_their_end() {
    let ends = |changes: &str, play: Play, is_against: bool| {
        let mut crowd = creatures(&format!("montage = [{{ clip = 'run' }}]; {changes}"));
        let id = crowd.spawn(Spawn::at(Root::IDENTITY).playing(play)).unwrap();
        crowd.play_montage(id, "run", 1.0).unwrap();
        let mut ends = Vec::new();
        for _ in 0..150 {
            match is_against {
                true => _ = crowd.advance_against(STEP, |_| (), |_| Ok(())).unwrap(),
                false => crowd.step(),
            }
            let kinds = crowd
                .events()
                .iter()
                .map(|it| (&crowd.schema().event_kinds[it.kind as usize], it.step));
            ends.extend(
                kinds
                    .filter(|(kind, _)| kind.ends_with(".End"))
                    .map(|(kind, step)| format!("{kind} {step}")),
            );
        }
        ends
    };
    let once = Play::clip(WALK).once();
    assert_eq!(ends("", once, false), [""; 0]);
    assert_eq!(ends("feet.enabled = true", once, false).len(), 2);
    assert_eq!(ends("feet.enabled = true; output.end_events = false", once, false), [""; 0]);
    for is_against in [false, true] {
        assert_eq!(
            ends("output.end_events = true", Play::clip(WALK), is_against),
            ["Montage.End 39"]
        );
        assert_eq!(
            ends("output.end_events = true", Play::clip(WALK).once().from_time(0.01), is_against),
            ["Montage.End 39", "Clip.End 59"]
        );
        let backward = Play::clip(WALK).once().from_time(0.49).speed(-1.0);
        assert_eq!(
            ends("output.end_events = true", backward, is_against),
            ["Clip.End 29", "Montage.End 39"]
        );
    }
}
