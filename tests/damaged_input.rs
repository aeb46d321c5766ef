//! No reader panics, whatever is done to its input. `tests/fuzz` looks harder at the same readers.

use crate::support::random::Random;
use crate::support::readers::{READERS, RECORDING};

const EXTREMES: [&str; 9] =
    ["0", "-1", "1e308", "-1e38", "1e-320", "nan", "4294967296", "18446744073709551615", ""];

fn good_inputs(reader: &str) -> Vec<Vec<u8>> {
    let read = |name: &str| {
        std::fs::read(format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    match reader {
        "animation" => vec![read("walk.bvh"), read("arm.fbx")],
        "trajectories" => vec![read("crossing.csv")],
        "config" => vec![read("v1/config.toml")],
        "snapshot" => vec![read("v1/crowd.snapshot")],
        "movement" => vec![read("v1/movement.state")],
        "feed" => vec![read("v1/crowd.feed")],
        _ => (0..).zip(RECORDING).map(|(index, (_, bytes))| [&[index], bytes].concat()).collect(),
    }
}

fn damage(bytes: &mut Vec<u8>, random: &mut Random) {
    let at = random.below(bytes.len());
    match random.below(8) {
        0 => bytes.truncate(at + 1),
        1..4 => bytes[at] = random.pick(&[0, 1, 2, 127, 255]),
        _ => {
            let start = at + bytes[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            let len = bytes[start..].iter().take_while(|it| b"0123456789.".contains(it)).count();
            bytes.splice(start..start + len, random.pick(&EXTREMES).bytes());
        }
    }
}

#[test]
fn each_reader_takes_its_fixture_and_survives_damage_to_it() {
    for (name, reader) in READERS {
        let (folder, random, mut refused) = (tempfile::tempdir().unwrap(), &mut Random(1), 0);
        for good in good_inputs(name) {
            reader(&good, folder.path()).unwrap();
            for _ in 0..150 {
                let mut bytes = good.clone();
                damage(&mut bytes, random);
                refused += usize::from(reader(&bytes, folder.path()).is_err());
            }
        }
        assert!(refused > 0, "{name}");
    }
}
