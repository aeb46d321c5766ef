//! A table's agents become characters that pass through its points without skating, however the
//! table was saved.

mod column_order;
mod files;
mod named_columns;
mod playing;
mod rows;
mod saved_forms;
mod simulators;
mod traits;
mod units;

use afterswing::settings::{Config, WarpSettings};
use afterswing::{Crowd, Result, Trajectories, TrajectoryOptions, TrajectoryPlayer, scene};
use glam::{DQuat, DVec3};

use crate::support::*;

const CLEAN: &str =
    "id,frame,x,y\n3,0,0.5,1.25\n3,1,0.75,1.5\n12,1,-2,4\n3,2,1,1.5\n12,2,-2.25,4\n";

fn file_with(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn at_rate(fps: Option<f64>) -> TrajectoryOptions {
    let mut options = TrajectoryOptions::default();
    options.fps = fps;
    options
}

fn open(bytes: impl AsRef<[u8]>, fps: Option<f64>) -> Result<Trajectories> {
    Trajectories::open(file_with(bytes), &at_rate(fps))
}

fn open_named(bytes: impl AsRef<[u8]>, fps: Option<f64>, columns: &str) -> Result<Trajectories> {
    Trajectories::open_with_columns(file_with(bytes), &at_rate(fps), columns)
}

/// Plays a table on the standard creature, and collects what `watch` sees after each step.
fn play<T>(table: Trajectories, changes: &str, mut watch: impl FnMut(&Crowd) -> T) -> Vec<T> {
    let mut config: Config = configured(&[&within("trajectories", changes)]);
    config.warp = WarpSettings::new("Hips");
    let mut crowd = Crowd::new(&scene::standard_rig(), &config, table.most_at_once(60.0)).unwrap();
    let mut player = TrajectoryPlayer::new(table, &crowd, 0).unwrap();
    std::iter::from_fn(|| player.step(&mut crowd).unwrap().then(|| watch(&crowd))).collect()
}

fn heading(crowd: &Crowd) -> f64 {
    let ahead = DQuat::from_array(crowd.frame().unwrap().roots()[0].rotation) * DVec3::Z;
    libm::atan2(ahead.x, ahead.z).to_degrees()
}

fn checksums(table: Result<Trajectories>) -> Vec<u64> {
    play(table.unwrap(), "", |crowd| crowd.frame().unwrap().checksum())
}

fn names(table: &Trajectories) -> Vec<&str> {
    table.agents().map(|(name, _)| name).collect()
}

/// Where the crowd's first row is after each step: the table's x, y and height, in metres.
fn path(table: Trajectories) -> Vec<DVec3> {
    play(table, "", |crowd| {
        let [x, height, z] = crowd.frame().unwrap().roots()[0].position;
        DVec3::new(x, -z, height)
    })
}

#[track_caller]
fn assert_ends_at(table: Trajectories, place: [f64; 3]) {
    let end = *path(table).last().unwrap();
    assert!(end.distance(place.into()) < 1e-6, "it ends at {end}, not at {place:?}");
}

/// Asserts that one of the table's warnings has all of `words`.
#[track_caller]
fn assert_warns(table: &Trajectories, words: &[&str]) {
    let has_words = |warning: &String| words.iter().all(|word| warning.contains(word));
    assert!(table.warnings().iter().any(has_words), "{words:?} in {:?}", table.warnings());
}

#[track_caller]
fn without_warnings(table: Result<Trajectories>) -> Trajectories {
    let table = table.unwrap();
    assert_eq!(table.warnings(), [""; 0]);
    table
}

/// The lines that `line` makes of 0 to `last`.
fn lines(last: u32, line: impl Fn(f64) -> String) -> String {
    (0..=last).map(|index| line(f64::from(index)) + "\n").collect()
}
