//! A steady step allocates nothing of its own.

#[path = "support/heap.rs"]
mod heap;
mod support;

use std::sync::atomic::Ordering;

use afterswing::scene;
use heap::{ALLOCATIONS, COUNTED};
use support::*;

#[test]
fn the_standard_scene_steps_without_allocating() {
    for threads in [1, 2] {
        let folder = tempfile::tempdir().unwrap();
        let (mut crowd, director) = standard_scene(&scene::standard_config(), 2000);
        crowd.publish_to_feed(folder.path().join("feed")).unwrap();
        assert!(crowd.bytes_per_character() <= 6000);
        on_threads(threads, || {
            rayon::broadcast(|_| COUNTED.set(true));
            let start = ALLOCATIONS.load(Ordering::Relaxed);
            (0..20).for_each(|_| director.step(&mut crowd).unwrap());
            let warm = ALLOCATIONS.load(Ordering::Relaxed);
            (0..200).for_each(|_| director.step(&mut crowd).unwrap());
            assert!(warm > start, "the first step makes scratch, so counting works");
            assert_eq!(ALLOCATIONS.load(Ordering::Relaxed), warm);
        });
    }
}
