//! Each reader, put to use on any bytes. The fuzzer and the seeded tests share these.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::sync::LazyLock;

use afterswing::scene::{self, Director};
use afterswing::settings::Config;
use afterswing::{
    Asset, Crowd, FeedReader, ImportOptions, MovementState, Proxy, Recording, Result, Rig,
    Trajectories, TrajectoryOptions, TrajectoryPlayer,
};

/// The rig and the config of the version 1 fixtures.
pub static WALKER: LazyLock<(Rig, Config)> = LazyLock::new(|| {
    let walk = Asset::from_bytes(
        include_bytes!("../../fixtures/walk.bvh"),
        "walk.bvh",
        &ImportOptions::default(),
    );
    let config = Config::from_toml(include_str!("../../fixtures/v1/config.toml"));
    (walk.unwrap().rig().unwrap(), config.unwrap())
});
pub const CAPACITY: usize = 3;

/// The files of a recording that hold more than numbers.
pub const RECORDING: [(&str, &[u8]); 4] = [
    ("manifest.json", include_bytes!("../../fixtures/v1/recording/manifest.json")),
    ("events.csv", include_bytes!("../../fixtures/v1/recording/events.csv")),
    ("id.npy", include_bytes!("../../fixtures/v1/recording/id.npy")),
    ("stage.npy", include_bytes!("../../fixtures/v1/recording/stage.npy")),
];

/// It gets the input, and a folder to write in.
pub type Reader = fn(&[u8], &Path) -> Result<()>;

pub const READERS: [(&str, Reader); 7] = [
    ("animation", animation),
    ("trajectories", trajectories),
    ("config", config),
    ("snapshot", snapshot),
    ("movement", movement),
    ("feed", feed),
    ("recording", recording),
];

fn walkers() -> Result<Crowd> {
    Crowd::new(&WALKER.0, &WALKER.1, CAPACITY)
}

fn play(mut crowd: Crowd) -> Result<()> {
    Director::standard(0).populate(&mut crowd)?;
    (0..3).try_for_each(|_| crowd.advance(0.03).map(drop))
}

fn animation(bytes: &[u8], folder: &Path) -> Result<()> {
    let mut options = ImportOptions::default();
    options.fps = bytes.contains(&0x93).then_some(20.0);
    let rig = Asset::from_bytes(bytes, folder.join("input"), &options)?.rig()?;
    play(Crowd::new(&rig, &Config::guess(rig.skeleton())?, 1)?)
}

fn trajectories(bytes: &[u8], folder: &Path) -> Result<()> {
    static RIG: LazyLock<Rig> = LazyLock::new(scene::standard_rig);
    fs::write(folder.join("input"), bytes).unwrap();
    let table = Trajectories::open(folder.join("input"), &TrajectoryOptions::default())?;
    let mut crowd = Crowd::new(&RIG, &Config::default(), table.most_at_once(60.0).max(1))?;
    let mut player = TrajectoryPlayer::new(table, &crowd, 0)?;
    (0..8).try_for_each(|_| player.step(&mut crowd).map(drop))
}

fn config(bytes: &[u8], folder: &Path) -> Result<()> {
    fs::write(folder.join("input"), bytes).unwrap();
    play(Crowd::new(&WALKER.0, &Config::load(folder.join("input"))?, 1)?)
}

/// The checksum is made good, or nothing would get past it.
fn snapshot(bytes: &[u8], _: &Path) -> Result<()> {
    let (mut bytes, mut crowd) = (bytes.to_vec(), walkers()?);
    if let Some((head, body)) = bytes.split_at_mut_checked(20) {
        head[12..].copy_from_slice(&xxhash_rust::xxh3::xxh3_64(body).to_le_bytes());
    }
    crowd.restore(&bytes)?;
    for id in crowd.ids() {
        black_box((crowd.phase(id, "left")?, crowd.movement(id)?, crowd.montage(id)?));
        black_box((crowd.presentation(id)?, crowd.overlay(id)?, crowd.tags(id)?.count()));
    }
    play(crowd)
}

fn movement(bytes: &[u8], _: &Path) -> Result<()> {
    let (state, mut crowd) = (MovementState::from_bytes(bytes)?, walkers()?);
    Director::plain(0).populate(&mut crowd)?;
    let (mut proxy, now) =
        (Proxy::new(crowd.ids().next().unwrap()), state.step().saturating_add(5));
    proxy.receive(&crowd, state)?;
    proxy.update(&mut crowd, now, |_| ())?;
    play(crowd)
}

fn feed(bytes: &[u8], folder: &Path) -> Result<()> {
    fs::write(folder.join("input"), bytes).unwrap();
    let mut reader = FeedReader::open(folder.join("input"))?;
    black_box(reader.view_next(|view| view.poses().iter().count() + view.events().iter().count()));
    if let Some(copy) = reader.read_latest() {
        let frame = copy.frame();
        black_box((frame.checksum(), frame.time(), frame.pose(0), frame.roots(), copy.events()));
    }
    reader.writer().map(drop)
}

/// The first byte picks the file that the rest replaces.
fn recording(bytes: &[u8], folder: &Path) -> Result<()> {
    let (&which, content) = bytes.split_first().unwrap_or((&0, &[]));
    for (index, (name, good)) in RECORDING.into_iter().enumerate() {
        let is_picked = index == usize::from(which) % RECORDING.len();
        fs::write(folder.join(name), if is_picked { content } else { good }).unwrap();
    }
    for (name, bytes) in [
        ("pose.npy", &include_bytes!("../../fixtures/v1/recording/pose.npy")[..]),
        ("root.npy", include_bytes!("../../fixtures/v1/recording/root.npy")),
        ("energy.npy", include_bytes!("../../fixtures/v1/recording/energy.npy")),
        ("flags.npy", include_bytes!("../../fixtures/v1/recording/flags.npy")),
        ("skinning.npy", include_bytes!("../../fixtures/v1/recording/skinning.npy")),
        ("property.npy", include_bytes!("../../fixtures/v1/recording/property.npy")),
    ] {
        if !folder.join(name).exists() {
            fs::write(folder.join(name), bytes).unwrap();
        }
    }
    let recording = Recording::open(folder)?;
    for frame in recording.frames().take(9) {
        black_box((frame.checksum(), frame.time(), frame.pose(0), frame.ids()));
    }
    recording.events().map(drop)
}
