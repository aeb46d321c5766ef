//! How fast BVH is read, and how soon a hostile file is dealt with. An argument names a BVH file
//! to measure in place of a generated one.

#[path = "../tests/support/heap.rs"]
mod heap;
#[path = "../tests/support/hostile.rs"]
mod hostile;

use std::hint::black_box;
use std::time::Instant;

use afterswing::{Asset, ImportOptions};

const ROUNDS: usize = 21;

fn read(text: &str) -> afterswing::Result<Asset> {
    Asset::from_bytes(text.as_bytes(), "file", &ImportOptions::default())
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

fn rows(text: &str) -> &str {
    text.split_once("Frame Time").unwrap().1.split_once('\n').unwrap().1
}

/// The floor: `fast-float2` on the same numbers, keeping none.
fn sum_numbers(mut bytes: &[u8]) -> f64 {
    let mut sum = 0.0;
    while let Ok((number, len)) = fast_float2::parse_partial::<f64, _>(bytes) {
        (sum, bytes) = (sum + number, bytes[len..].trim_ascii_start());
    }
    assert!(bytes.is_empty());
    sum
}

fn main() {
    let path = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let walk = include_str!("../fixtures/walk.bvh");
    let text = path.map_or_else(
        || walk.to_owned() + &rows(walk).repeat(300),
        |it| std::fs::read_to_string(it).unwrap(),
    );
    for text in [text.clone(), text.clone() + &rows(&text).repeat(9)] {
        let round = |_| {
            [
                seconds(|| read(&text).unwrap()),
                seconds(|| sum_numbers(rows(&text).trim().as_bytes())),
            ]
        };
        let mut rounds = Vec::from_iter((0..ROUNDS).map(round));
        rounds.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
        let ([ours, floor], megabytes) = (rounds[ROUNDS / 2], text.len() as f64 / 1e6);
        let peak = heap::peak(|| read(&text)).0 as f64 / text.len() as f64;
        println!(
            "{megabytes:5.1} MB: {:.0} MB/s, {:.2} times fast-float2 alone, {peak:.1} bytes of memory a byte",
            megabytes / ours,
            ours / floor
        );
    }
    for (name, text, _) in hostile::files() {
        println!("{name:24} {:6.1} ms", 1e3 * seconds(|| read(&text).and_then(|it| it.rig())));
    }
}
