//! Which held pose wins, and what is said about an item that is set up wrongly.

use proptest::prelude::*;
use proptest::sample::subsequence;

use super::*;

fn winner(item: &str, tags: &[&str]) -> Option<String> {
    let mut holder = Holder::new(&[item], "").holding("torch");
    tags.iter().for_each(|tag| holder.crowd.add_tag(holder.id, tag).unwrap());
    holder.held_pose().map(str::to_owned)
}

fn rules(rules: &[&str]) -> String {
    let rule = |(index, rule)| format!("{{ animation = 'arms{}', {rule} }}", 60 + 30 * index);
    format!(
        "held_pose_animation_rules = [{}]",
        Vec::from_iter(rules.iter().enumerate().map(rule)).join(", ")
    )
}

#[test]
fn each_rule_and_tie_break_decides() {
    let (moving, tired) = ("required_tags = ['State.Moving']", "required_tags = ['Tired']");
    let fresh = "required_tags = ['State.Moving'], blocked_tags = ['Action']";
    let urgent = "required_tags = ['Tired'], priority = 1";
    let entries = "held_pose_animations = [{ tag = 'State', animation = 'arms60' }, { tag = 'Tired', animation = 'arms90' }]";
    let (walk, both) = (["State.Moving.Walk"], ["Tired", "State.Moving.Walk"]);
    for (why, item, tags, clip) in [
        ("the fallback", rules(&[moving]), &["State"][..], "arms30"),
        ("a descendant satisfies a rule", rules(&[moving]), &walk, "arms60"),
        ("every required tag", rules(&["required_tags = ['Tired', 'State']"]), &walk, "arms30"),
        ("a descendant blocks a rule", rules(&[fresh]), &["State.Moving", "Action.Nod"], "arms30"),
        ("priority", rules(&[fresh, urgent]), &both, "arms90"),
        ("then tag count, blocked ones too", rules(&[tired, fresh]), &both, "arms90"),
        ("then order", rules(&[tired, moving]), &both, "arms60"),
        (
            "rules before entries",
            rules(&["required_tags = ['State'], priority = -5"]),
            &both,
            "arms60",
        ),
        ("an entry", rules(&[moving]), &["Tired"], "arms150"),
        ("entries in order", entries.to_owned(), &both, "arms60"),
    ] {
        assert_eq!(winner(&item, tags).as_deref(), Some(clip), "{why}");
    }
    assert_eq!(winner("overlay_mode = 'custom'", &both), None);
    assert_eq!(Holder::new(&[""], "").held_pose(), None);
}

const NAMES: [&str; 6] =
    ["State", "State.Crouching", "State.Moving", "State.Moving.Sprint", "Tired", "Action.Wave"];

type Rule = (Vec<&'static str>, Vec<&'static str>, i32);

/// The number of the winning rule or entry, or one more for the fallback.
fn plain_winner(rules: &[Rule], entries: &[&str], tags: &[&str]) -> Option<usize> {
    let covers = |held: &[&str], query: &str| {
        held.iter().any(|it| format!("{it}.").starts_with(&format!("{query}.")))
    };
    if rules.iter().any(|(required, blocked, _)| blocked.iter().any(|it| covers(required, it))) {
        return None;
    }
    let mut best: Option<(usize, (i32, usize))> = None;
    for (index, (required, blocked, priority)) in rules.iter().enumerate() {
        let applies = required.iter().all(|it| covers(tags, it))
            && !blocked.iter().any(|it| covers(tags, it));
        let rank = (*priority, required.len() + blocked.len());
        if applies && best.is_none_or(|(_, best)| rank > best) {
            best = Some((index, rank));
        }
    }
    let entry = entries.iter().position(|it| covers(tags, it)).unwrap_or(entries.len());
    Some(best.map_or(rules.len() + entry, |(index, _)| index))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_resolver_agrees_with_a_plain_model(
        rules in prop::collection::vec((subsequence(&NAMES, 0..3), subsequence(&NAMES, 0..2), -1..2), 0..6),
        entries in subsequence(&NAMES, 0..4).prop_shuffle(),
        changes in prop::collection::vec((prop::sample::select(&NAMES), any::<bool>()), 1..20),
    ) {
        let rig = Holder::new(&[], "").crowd.rig().clone();
        let clip = |number: usize| rig.clips()[number].name();
        let rule = |(at, (required, blocked, priority)): (usize, &Rule)| {
            format!("{{ required_tags = {required:?}, blocked_tags = {blocked:?}, priority = {priority}, animation = {:?} }}", clip(at))
        };
        let entry = |(at, tag)| format!("{{ tag = {tag:?}, animation = {:?} }}", clip(rules.len() + at));
        let item = format!(
            "held_pose_animation_rules = [{}]; held_pose_animations = [{}]; fallback_held_pose_animation = {:?}",
            Vec::from_iter(rules.iter().enumerate().map(rule)).join(", "),
            Vec::from_iter(entries.iter().enumerate().map(entry)).join(", "),
            clip(rules.len() + entries.len()),
        );
        let (Holder { mut crowd, id }, mut tags) = (Holder::new(&[&item], "").holding("torch"), Vec::new());
        for (tag, adds) in changes {
            if adds {
                crowd.add_tag(id, tag).unwrap();
                tags.push(tag);
            } else {
                crowd.remove_tag(id, tag).unwrap();
                tags.iter().position(|&held| held == tag).map(|at| tags.remove(at));
            }
            prop_assert_eq!(crowd.held_pose(id).unwrap(), plain_winner(&rules, &entries, &tags));
        }
    }
}

#[test]
fn an_invalid_item_is_reported_once_and_passes_the_pose_through() {
    for (item, changes, words) in [
        ("fallback_held_pose_animation = ''", "", "fallback_held_pose_animation has no animation"),
        (
            "held_pose_animation_rules = [{ required_tags = ['Tired'] }]",
            "",
            "rules[0] has no animation",
        ),
        ("held_pose_animations = [{ animation = 'wave' }]", "", "animations[0] has an empty tag"),
        (
            &rules(&["required_tags = ['State.Moving'], blocked_tags = ['State']"]),
            "",
            "blocks a tag",
        ),
        ("", "overlay.mask = []", "has a mask"),
    ] {
        let mut holder = Holder::new(&[item], changes).holding("torch");
        holder.crowd.set_aim_pitch(holder.id, 40.0).unwrap();
        holder.crowd.add_tag(holder.id, "Tired").unwrap();
        let [held, bare] = holder.run(0.5).poses();
        assert!(held == bare && holder.held_pose().is_none());
        let [warning] = holder.crowd.warnings() else { panic!("{:?}", holder.crowd.warnings()) };
        assert!(warning.starts_with("item[0] \"torch\"") && warning.contains(words), "{warning}");
    }
}

#[test]
fn an_unknown_tag_bone_or_clip_is_an_error_with_its_closest_match() {
    let action = |tag: &str, clip: &str| {
        format!("presentation_actions = [{{ tag = '{tag}', animation = '{clip}' }}]")
    };
    for (item, changes, key, closest) in [
        (
            &*rules(&["blocked_tags = ['Tird']"]),
            "",
            "item[0].held_pose_animation_rules[0]",
            "Tired",
        ),
        ("held_pose_animations = [{ tag = 'Stat' }]", "", "held_pose_animations[0]", "State"),
        ("fallback_held_pose_animation = 'wav'", "", "fallback_held_pose_animation", "wave"),
        ("mask = [{ bone = 'Spin1' }]", "", "item[0].mask", "Spine1"),
        (&action("Action.Wav", "wave"), "", "presentation_actions[0].tag", "Action.Wave"),
        (&action("Action.Wave", "wav"), "", "presentation_actions[0].animation", "wave"),
        ("", "overlay.spine = [{ bone = 'Nek' }]", "overlay.spine", "Neck"),
        ("", "property = [{ name = 'a', tag = 'Tird' }]", "property[0].tag", "Tired"),
    ] {
        let crowd = Crowd::new(&rig(), &config(&[item], changes).unwrap(), 1);
        assert_fails(crowd, &[key, &format!("closest: \"{closest}\"")]);
    }
    for (items, changes, words) in [
        (&["", ""][..], "", "\"torch\" is taken"),
        (&["mask = [{ bone = 'LeftArm' }]"], "", "view pitch would bend \"Spine1\""),
        (&[], "overlay.spine = [{ bone = 'Neck' }, { bone = 'Tail1' }]", "one chain"),
        (&[], "tags.names = ['A..B']", "single dots"),
    ] {
        assert_fails(config(items, changes).and_then(|it| Crowd::new(&rig(), &it, 1)), &[words]);
    }
}

#[test]
fn steps_do_no_resolving() {
    let mut holder = Holder::new(&[""], "").holding("torch");
    assert_eq!(holder.run(1.0).crowd.held_pose_resolutions(), 1);
    holder.crowd.add_tag(holder.id, "Tired").unwrap();
    assert_eq!(holder.holding("torch").run(1.0).crowd.held_pose_resolutions(), 2);
}
