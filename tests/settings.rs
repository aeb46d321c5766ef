//! A config reads the same however it was saved, and a bad one names its key, value and range.

mod support;

use afterswing::scene;
use afterswing::settings::Config;
use support::*;

/// Every numeric key with its allowed range, from the settings page.
fn documented_ranges() -> Vec<(String, String, f64, f64)> {
    let (mut table, mut ranges) = ("", Vec::new());
    for line in include_str!("../docs/settings.md").lines() {
        table = line.strip_prefix("## `").map_or(table, |rest| rest.trim_end_matches('`'));
        let cells: Vec<_> = line.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let [_, key, _, allowed, ..] = cells[..] else { continue };
        let at_least = allowed.strip_prefix("at least ").map(|min| (min, "1e6"));
        let ends = at_least.or(allowed.split_once(" to "));
        if let Some((Ok(min), Ok(max))) = ends.map(|(min, max)| (min.parse(), max.parse())) {
            ranges.push((table.to_owned(), key.to_owned(), min, max));
        }
    }
    ranges
}

#[test]
fn a_value_outside_its_range_is_refused_with_key_value_and_range() {
    let ranges = documented_ranges();
    assert!(ranges.len() > 40);
    for (table, key, min, max) in ranges {
        for value in
            [(min - 1.0).to_string(), (max + 1.0).to_string(), "nan".to_owned(), "inf".to_owned()]
        {
            let words =
                [&format!(".{key}: "), &value.replace("nan", "NaN"), &format!("{min} to {max}")];
            assert_fails(
                Config::from_toml(&format!("{table}\n{key} = {value}")),
                &words.map(String::as_str),
            );
        }
    }
}

#[test]
fn unknown_keys_wrong_types_and_clashes_are_named() {
    for (text, words) in [
        ("[simulaton]", &["\"simulaton\"", "closest: \"simulation\""][..]),
        (
            "[[follow_through]]\nframes = 3",
            &["follow_through[0].frames", "closest: \"num_frames\""],
        ),
        (
            "[[follow_through]]\ntransform_buffer_space = 'local'",
            &["\"local\"", "world, component"],
        ),
        ("[[follow_through]]\nnum_frames = 2.5", &["num_frames", "2.5", "whole number"]),
        ("[follow_through]\nnum_frames = 8", &["follow_through", "[[a list]]"]),
        ("[simulation]\nfixed_rate_hz = '60'", &["simulation.fixed_rate_hz", "\"60\"", "a number"]),
        ("[simulation]\n\nfixed_rate_hz = 59,94", &["config:3:", "59,94"]),
        (
            "[signals]\nmin_region_speed = 13",
            &["signals.min_region_speed", "13", "max_region_speed", "12"],
        ),
        ("[output]\nchannels = ['pose', 'poses']", &["output.channels[1]", "\"poses\""]),
        (
            "[[region]]\ntip_bone = 'a'\n[[region]]\nname = 'a'",
            &["region[1].name", "\"a\" is taken"],
        ),
    ] {
        assert_fails(Config::from_toml(text), words);
    }
}

#[test]
fn a_config_reads_the_same_in_any_encoding_and_with_any_line_ends() {
    let (folder, config) = (tempfile::tempdir().unwrap(), scene::standard_config());
    let text = format!("# réglages\n{}", config.to_toml());
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace(".0\n", "\n").into_bytes(),
        text.chars().map(|letter| letter as u8).collect(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        std::fs::write(folder.path().join("config.toml"), bytes).unwrap();
        assert_eq!(Config::load(folder.path().join("config.toml")).unwrap(), config);
    }
}
