//! A presentation action replaces the held pose, and its last state lasts one frame.

use afterswing::PresentationRequest;

use super::*;

fn waving(item: &str) -> Holder {
    let mut holder = Holder::new(&[item], "").holding("torch");
    holder.run(0.5);
    let request = holder.crowd.play_presentation(holder.id, "Action.Wave");
    assert_eq!(request.unwrap(), PresentationRequest::Started(1));
    holder
}

#[test]
fn it_blends_in_over_the_held_pose_and_out_to_the_one_that_wins_by_then() {
    let mut holder = waving("");
    assert_near(holder.run(0.05).raised("LeftArm"), 60.0, 1e-3);
    holder.crowd.add_tag(holder.id, "Tired").unwrap();
    assert_near(holder.run(0.55).raised("LeftArm"), 90.0, 1e-3);
    let state = holder.crowd.presentation(holder.id).unwrap().unwrap();
    assert_eq!(
        (state.instance, state.item.name.as_str(), state.action.tag.as_str()),
        (1, "torch", "Action.Wave")
    );
    assert_eq!((state.duration, state.terminal), (1.0, false));
    assert_near(state.time, 0.6, 1e-9);
    assert_near(holder.run(0.2).raised("LeftArm"), 120.0, 1e-3);
    assert_near(holder.run(0.2).raised("LeftArm"), 150.0, 1e-3);
}

#[test]
fn the_terminal_state_lasts_for_the_frame_in_which_it_ends_however_many_steps_that_has() {
    let quick =
        "presentation_actions = [{ tag = 'Action.Wave', animation = 'arms90', play_rate = 2.1 }]";
    for fps in [20.0, 60.0, 500.0] {
        let Holder { mut crowd, id } = waving(quick);
        let frame = |_| {
            crowd.advance(1.0 / fps).unwrap();
            crowd.presentation(id).unwrap().map(|state| (state.terminal, state.time))
        };
        let states = Vec::from_iter((0..fps as usize).map_while(frame));
        assert_near(states.len() as f64 / fps, 0.48, 0.021);
        assert_eq!(states.iter().position(|state| state.0), Some(states.len() - 1));
        assert_eq!(states[states.len() - 1].1, 1.0);
    }
}

#[test]
fn a_new_request_restarts_it_and_a_stop_or_another_item_cancels_it() {
    let mut holder = waving("");
    holder.run(0.5);
    let again = holder.crowd.play_presentation(holder.id, "Action.Wave");
    assert_eq!(again.unwrap(), PresentationRequest::Started(2));
    assert_near(holder.run(0.5).raised("LeftArm"), 90.0, 1e-3);
    holder.crowd.stop_presentation(holder.id).unwrap();
    assert_eq!(holder.crowd.presentation(holder.id).unwrap(), None);
    assert_near(holder.run(0.2).raised("LeftArm"), 30.0, 1e-3);

    let mut holder = waving("");
    holder.run(0.2);
    holder.crowd.set_item(holder.id, None).unwrap();
    holder.run(0.2);
    assert_eq!(holder.crowd.presentation(holder.id).unwrap(), None);
    assert_near(holder.raised("LeftArm"), 0.0, 1e-3);
}

#[test]
fn a_request_that_cannot_be_met_says_why() {
    let items = [
        "",
        "name = 'puppet'; overlay_mode = 'custom'",
        "name = 'broken'; fallback_held_pose_animation = ''",
    ];
    let Holder { mut crowd, id } = Holder::new(&items, "");
    for (item, tag, answer) in [
        (None, "Action.Wave", PresentationRequest::NoItem),
        (Some("broken"), "Action.Wave", PresentationRequest::NoItem),
        (Some("puppet"), "Action.Wave", PresentationRequest::Unsupported),
        (Some("torch"), "Action.Nod", PresentationRequest::NoSuchAction),
    ] {
        crowd.set_item(id, item).unwrap();
        assert_eq!(crowd.play_presentation(id, tag).unwrap(), answer);
        assert_eq!(crowd.presentation(id).unwrap(), None);
    }
    assert_fails(crowd.play_presentation(id, "Action.Wav"), &["closest: \"Action.Wave\""]);
    assert_fails(crowd.set_item(id, Some("torc")), &["closest: \"torch\""]);
}
