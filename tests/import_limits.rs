//! Reading takes memory in proportion to a file's size, whatever the file declares.

#[path = "support/heap.rs"]
mod heap;
#[path = "support/hostile.rs"]
mod hostile;

use afterswing::{Asset, ImportOptions};

fn open(name: &str, text: &str) -> (usize, Result<(), String>) {
    let load = || Asset::from_bytes(text.as_bytes(), name, &ImportOptions::default())?.rig();
    heap::peak(|| load().map(drop).map_err(|error| error.to_string()))
}

#[test]
fn memory_follows_what_a_file_holds_and_not_what_it_claims() {
    for (name, text, refusal) in hostile::files() {
        let (peak, outcome) = open(name, &text);
        assert!(peak < 200 << 20, "{name}: {peak} bytes");
        match refusal {
            Some(words) => {
                assert!(outcome.as_ref().is_err_and(|it| it.contains(words)), "{name}: {outcome:?}")
            }
            None => outcome.unwrap(),
        }
    }

    let walk = include_str!("../fixtures/walk.bvh");
    let rows = walk.split_once("0.0333333\n").unwrap().1;
    let [small, large] =
        [20, 200].map(|times| open("long.bvh", &(walk.to_owned() + &rows.repeat(times))).0);
    assert!(large < 12 * small, "{small}, {large}");
}
