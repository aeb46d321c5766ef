//! A bound character follows its tag source, and waits for one that is missing.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use afterswing::{TagLookup, TagSource};

use super::*;

/// The character's own source, and its player's.
#[derive(Default)]
struct World(Mutex<[Option<TagSource>; 2]>, AtomicUsize);

impl TagLookup for World {
    fn on_character(&self, _: CharacterId) -> Option<TagSource> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.lock().unwrap()[0].clone()
    }

    fn on_player(&self, _: CharacterId) -> Option<TagSource> {
        self.0.lock().unwrap()[1].clone()
    }
}

impl World {
    fn give(&self, place: usize, tag: &str) -> TagSource {
        let source = TagSource::default();
        source.add(tag);
        self.0.lock().unwrap()[place].insert(source).clone()
    }
}

fn bound(changes: &str, world: &Arc<World>) -> Holder {
    let mut holder = Holder::new(&[""], changes).holding("torch");
    holder.crowd.add_tag(holder.id, "State.Crouching").unwrap();
    holder.crowd.set_tag_lookup(world.clone());
    holder.crowd.bind_tags(holder.id).unwrap();
    holder
}

fn tags(holder: &Holder) -> String {
    Vec::from_iter(holder.crowd.tags(holder.id).unwrap()).join(" ")
}

#[test]
fn a_source_that_is_there_binds_at_once_and_its_changes_arrive_without_polling() {
    let world = Arc::new(World::default());
    let source = world.give(0, "Tired");
    let mut holder = bound("", &world);
    assert_eq!((tags(&holder).as_str(), holder.held_pose()), ("Tired", Some("arms150")));
    let resolutions = holder.crowd.held_pose_resolutions();
    assert_eq!(holder.run(2.1).crowd.held_pose_resolutions(), resolutions);

    source.remove("Tired");
    ["State.Moving.Crawl", "Unheard.Of"].iter().for_each(|tag| source.add(tag));
    assert_eq!(tags(holder.run(0.02)), "State.Moving");
    assert_eq!(holder.crowd.held_pose_resolutions(), resolutions + 1);
    assert_fails(holder.crowd.add_tag(holder.id, "Tired"), &["unbind it first"]);
    holder.crowd.unbind_tags(holder.id).unwrap();
    source.add("Tired");
    assert_eq!(tags(holder.run(1.0)), "");
}

#[test]
fn a_missing_source_means_no_tags_and_the_fallback_and_is_retried_at_intervals() {
    for (changes, interval) in [("", 0.5), ("tags.recheck_interval = 0.2", 0.2)] {
        let world = Arc::new(World::default());
        let mut holder = bound(changes, &world);
        assert_eq!((tags(&holder).as_str(), holder.held_pose()), ("", Some("arms30")));
        world.give(1, "Tired");
        holder.run(interval);
        assert!(!holder.crowd.has_tag_source(holder.id).unwrap());
        holder.run(0.02);
        assert!(holder.crowd.has_tag_source(holder.id).unwrap());
        assert_eq!(holder.run(3.0 * interval).held_pose(), Some("arms150"));
        assert_eq!(world.1.load(Ordering::Relaxed), 5);
    }
}

#[test]
fn a_recheck_finds_a_new_source_and_a_destroyed_one_leaves_no_tags() {
    let world = Arc::new(World::default());
    let player = world.give(1, "Tired");
    let mut holder = bound("", &world);
    world.give(0, "State.Crouching");
    assert_eq!(tags(holder.run(0.4)), "Tired");
    assert_eq!(tags(holder.run(0.2)), "State.Crouching");
    player.add("State.Moving");
    assert_eq!(tags(holder.run(0.1)), "State.Crouching");
    world.0.lock().unwrap()[0] = None;
    assert_eq!(tags(holder.run(0.02)), "");
    assert_eq!(tags(holder.run(0.5)), "State.Moving Tired");
}

#[test]
fn a_restored_character_binds_again_and_a_despawned_one_is_forgotten() {
    let world = Arc::new(World::default());
    let source = world.give(0, "Tired");
    let (holder, mut restarted) = (bound("", &world), Holder::new(&[""], ""));
    assert_fails(restarted.crowd.bind_tags(restarted.id), &["needs a lookup"]);
    restarted.crowd.set_tag_lookup(world.clone());
    restarted.crowd.restore(&holder.crowd.snapshot()).unwrap();
    assert_eq!(tags(&restarted), "Tired");
    source.add("State");
    assert_eq!(tags(restarted.run(0.02)), "State Tired");

    restarted.crowd.despawn(restarted.id).unwrap();
    source.add("State");
    let lookups = world.1.load(Ordering::Relaxed);
    restarted.run(2.0);
    assert_eq!(world.1.load(Ordering::Relaxed), lookups);
}
