//! A second process that follows a feed without copying it.
//!
//! `cargo run --release --example consumer -- crowd.feed`, while `backend` runs.

use std::time::Duration;

use afterswing::{CharacterId, FeedReader, WriterState};

fn main() -> afterswing::Result<()> {
    let path = std::env::args().nth(1).unwrap_or("crowd.feed".to_owned());
    let mut feed = FeedReader::open(&path)?;
    loop {
        // What the closure gathers is handed back only if the frame stayed whole throughout.
        let seen = feed.view_latest(|view| {
            let alive = view.ids().iter().filter(|&id| id != CharacterId::NONE).count();
            let highest = view.poses().iter().map(|joint| joint.position[1]).fold(0.0, f32::max);
            (view.step(), alive, highest)
        });
        if let Some((step, alive, highest)) = seen {
            println!("step {step}: {alive} characters, the highest joint at {highest:.2} m");
        } else {
            match feed.writer()? {
                WriterState::Live => (),
                WriterState::Restarted => feed = FeedReader::open(&path)?,
                ended => {
                    println!("the writer is {ended:?}; {} frames were skipped", feed.missed());
                    return Ok(());
                }
            }
        }
        std::thread::sleep(Duration::from_millis(250));
    }
}
