//! A steady step allocates nothing of its own.

#![allow(unsafe_code)]

mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

use afterswing::scene;
use support::*;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Only the pool's threads count: the test harness has business of its own.
    static COUNTED: Cell<bool> = const { Cell::new(false) };
}

struct Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(COUNTED.get().into(), Ordering::Relaxed);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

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
