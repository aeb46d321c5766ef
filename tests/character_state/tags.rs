//! Tags are counted and hierarchical, and properties follow them.

use afterswing::settings::Channel;
use afterswing::{FeedReader, Property, Recorder, Recording, Root, Spawn};

use super::*;

const PROPERTIES: &str = "property = [{ name = 'moving', tag = 'State.Moving' }, \
    { name = 'states', tag = 'State', kind = 'int' }, { name = 'fatigue', tag = 'Tired', kind = 'float' }]";

#[test]
fn a_tag_counts_for_its_parents_and_is_removed_only_by_its_own_name() {
    let Holder { mut crowd, id } = Holder::new(&[], "");
    let counts = |crowd: &Crowd| {
        ["State", "State.Moving", "State.Moving.Walk", "Tired"]
            .map(|it| crowd.tag_count(id, it).unwrap())
    };
    ["State.Moving.Walk", "State.Moving.Walk", "State.Crouching"]
        .iter()
        .for_each(|it| crowd.add_tag(id, it).unwrap());
    assert_eq!(counts(&crowd), [3, 2, 2, 0]);
    ["State.Moving", "Tired", "State.Moving.Walk"]
        .iter()
        .for_each(|it| crowd.remove_tag(id, it).unwrap());
    assert_eq!(counts(&crowd), [2, 1, 1, 0]);
    assert_eq!(Vec::from_iter(crowd.tags(id).unwrap()), ["State.Crouching", "State.Moving.Walk"]);
    assert_fails(crowd.add_tag(id, "State.Crouch"), &["closest: \"State.Crouching\""]);
    assert_fails(crowd.add_tag_to_many(&[id, CharacterId::NONE], "Tired"), &["not in this crowd"]);
    assert_eq!(counts(&crowd), [2, 1, 1, 0]);
}

#[test]
fn properties_change_with_the_tags_and_leave_with_the_character() {
    let Holder { mut crowd, id } = Holder::new(&[], PROPERTIES);
    let (both, empty) = (Vec::from_iter(crowd.ids()), crowd.snapshot());
    crowd.add_tag_to_many(&both, "Tired").unwrap();
    ["State.Moving.Walk", "State.Moving.Sprint", "Tired"]
        .iter()
        .for_each(|it| crowd.add_tag(id, it).unwrap());
    let values = ["moving", "states", "fatigue"].map(|name| crowd.property(id, name).unwrap());
    assert_eq!(values, [Property::Bool(true), Property::Int(2), Property::Float(2.0)]);
    assert_eq!(crowd.properties(), [1.0, 2.0, 2.0, 0.0, 0.0, 1.0]);

    let tagged = crowd.snapshot();
    crowd.despawn(id).unwrap();
    crowd.spawn(Spawn::at(Root::IDENTITY)).unwrap();
    assert_eq!(crowd.properties(), [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    crowd.restore(&empty).unwrap();
    assert_eq!(crowd.properties(), [0.0; 6]);
    crowd.restore(&tagged).unwrap();
    assert_eq!(crowd.properties(), [1.0, 2.0, 2.0, 0.0, 0.0, 1.0]);
}

#[test]
fn properties_can_be_published() {
    let (folder, mut config) = (tempfile::tempdir().unwrap(), config(&[], PROPERTIES).unwrap());
    let (feed, out) = (folder.path().join("feed"), folder.path().join("out"));
    config.output.channels.push(Channel::Property);
    let Holder { mut crowd, id } = Holder::playing(&config, WALK);
    crowd.publish_to_feed(&feed).unwrap();
    let mut recorder = Recorder::create(&out, &crowd).unwrap();
    crowd.add_tag(id, "State.Moving").unwrap();
    crowd.advance_with(1.0 / 60.0, |crowd| recorder.record(crowd)).unwrap();
    recorder.finish().unwrap();

    let (mut reader, expected) = (FeedReader::open(&feed).unwrap(), [1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(reader.schema().properties, ["moving", "states", "fatigue"]);
    assert_eq!(
        reader.view_latest(|view| Vec::from_iter(view.properties().iter())).unwrap(),
        expected
    );
    assert_eq!(Recording::open(&out).unwrap().frame(0).unwrap().properties(), expected);
}

#[test]
fn more_tags_than_a_word_holds_pick_poses_too() {
    let names = Vec::from_iter((0..70).map(|number| format!("'T{number}'"))).join(", ");
    let item =
        "held_pose_animations = [{ tag = 'T69', animation = 'arms60' }]; presentation_actions = []";
    let mut holder = Holder::new(&[item], &format!("tags.names = [{names}]")).holding("torch");
    for (tag, pose) in [("T5", "arms30"), ("T69", "arms60")] {
        holder.crowd.add_tag(holder.id, tag).unwrap();
        assert_eq!(holder.held_pose(), Some(pose));
    }
}
