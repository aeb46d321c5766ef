//! A config reads the same however it was saved, and a bad one names its key, value and range.

use std::collections::HashSet;

use crate::support::ranges::documented_ranges;
use crate::support::*;
use afterswing::scene;
use afterswing::settings::*;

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

/// A key that no test names is likely to be parsed and ignored.
#[test]
fn every_key_is_named_in_a_test() {
    let tests = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests"));
    let paths = tests.into_iter().map(|entry| entry.unwrap().into_path());
    let sources = paths.filter(|path| path.extension().is_some_and(|it| it == "rs"));
    let text = String::from_iter(sources.map(|path| std::fs::read_to_string(path).unwrap()));
    let words: HashSet<_> = text.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
    let rows = include_str!("../docs/settings.md").lines().filter_map(|it| it.strip_prefix("| `"));
    let keys = rows.map(|row| row.split('`').next().unwrap());
    let keys = keys.filter(|name| !name.starts_with('['));
    assert_eq!(Vec::from_iter(keys.filter(|key| !words.contains(key))), [""; 0]);
}

#[test]
fn a_preset_goes_beneath_what_is_stated() {
    assert_eq!(Config::from_toml("preset = 'game'").unwrap(), Config::default());
    let mut mocap = Config::preset(Preset::Mocap);
    assert!(mocap.signals.enable_motion_signals && mocap.signals.min_vertical_impact_speed < 1.6);
    mocap.signals.min_jump_speed = 2.0;
    assert_eq!(configured(&["preset = 'mocap'; signals.min_jump_speed = 2"]), mocap);

    use BodyPart::*;
    for part in [Tail, Hair, Ear, Cape, Arm, Skirt, Bust] {
        let module = format!("preset = '{}', anchor_bone = 'a', falloff_bone = 'b'", part.name());
        let config = configured(&[
            &format!("follow_through = [{{ {module}, num_frames = 33 }}]"),
            &format!("spring = [{{ {module} }}]"),
        ]);
        let mut chain = FollowThroughSettings::preset(part, "a", "b");
        assert_ne!(chain, FollowThroughSettings::new("a", "b", chain.num_frames));
        chain.num_frames = 33;
        assert_eq!(config.follow_through, [chain]);
        assert_eq!(config.spring, [SpringSettings::preset(part, "a", "b")]);
        assert_ne!(config.spring, [SpringSettings::new("a", "b")]);
    }
}

/// Each pair of numbers in `[signals]` that are a `min_` and a `max_`.
fn signal_spans() -> Vec<[String; 2]> {
    let keys = Vec::from_iter(
        documented_ranges().into_iter().filter(|it| it.0 == "[signals]").map(|it| it.1),
    );
    let span = |max: &String| Some([format!("min_{}", max.strip_prefix("max_")?), max.clone()]);
    keys.iter().filter_map(span).filter(|[min, _]| keys.contains(min)).collect()
}

#[test]
fn no_minimum_may_exceed_its_maximum() {
    assert_eq!(signal_spans().len(), 13);
    for [min, max] in signal_spans() {
        assert_fails(
            Config::from_toml(&format!("signals = {{ {min} = 100, {max} = 90 }}")),
            &[&min, &max],
        );
    }
}

#[test]
fn a_linear_scale_changes_every_span_that_is_not_an_angle() {
    let usual = SignalSettings::default();
    let [plain, scaled] =
        [&usual, &usual.resolve_for_linear_scale(2.0)].map(|it| serde_json::json!(it));
    for key in signal_spans().into_iter().flatten() {
        let factor = if key.ends_with("_degrees") { 1.0 } else { 2.0 };
        assert_eq!(scaled[&key].as_f64().unwrap(), factor * plain[&key].as_f64().unwrap(), "{key}");
    }
}

#[test]
fn each_region_average_has_its_own_alpha() {
    let mut it = SignalSettings::default();
    [
        it.region_velocity_smoothing_rate,
        it.region_acceleration_smoothing_rate,
        it.region_angular_velocity_smoothing_rate,
        it.region_tip_velocity_smoothing_rate,
        it.region_angular_acceleration_smoothing_rate,
    ] = [1.0, 2.0, 3.0, 4.0, 5.0];
    let alphas = [
        it.region_velocity_smoothing_alpha(0.1),
        it.region_acceleration_smoothing_alpha(0.1),
        it.region_angular_velocity_smoothing_alpha(0.1),
        it.region_tip_velocity_smoothing_alpha(0.1),
        it.region_angular_acceleration_smoothing_alpha(0.1),
    ];
    alphas
        .into_iter()
        .zip([0.0952, 0.1813, 0.2592, 0.3297, 0.3935])
        .for_each(|(found, expected)| assert_near(found, expected, 1e-4));
}

#[test]
fn a_sensitivity_scales_the_preset_and_goes_beneath_what_is_stated() {
    let thresholds = |changes: &str| {
        let phase = configured(&[changes]).phase;
        [
            phase.entry_energy,
            phase.preparation_entry_energy,
            phase.action_energy,
            phase.settle_energy,
        ]
    };
    let mocap = |sensitivity: &str| {
        thresholds(&format!("preset = 'mocap'; phase.sensitivity = {sensitivity}"))
    };
    assert_eq!(mocap("'balanced'"), thresholds("preset = 'mocap'"));
    assert_eq!(mocap("'sensitive'"), [0.04, 0.036, 0.084, 0.02]);
    assert_eq!(mocap("'conservative'; phase.action_energy = 0.45"), [0.08, 0.084, 0.45, 0.035]);
    assert_eq!(thresholds("phase.sensitivity = 'sensitive'"), [0.08, 0.06, 0.28, 0.04]);
}
