//! Parses the values of flags. An error says what was expected.

use std::ops::RangeInclusive;

fn number_within(text: &str, min: f64, max: f64) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| (min..=max).contains(number));
    number.ok_or_else(|| format!("expected a number from {min} to {max}"))
}

pub(super) fn seconds(text: &str) -> Result<f64, String> {
    number_within(text, 0.0, 1e9)
}

pub(super) fn rate(text: &str) -> Result<f64, String> {
    number_within(text, 1e-3, 1e5)
}

pub(super) fn tolerance(text: &str) -> Result<f64, String> {
    number_within(text, 0.0, 1.0)
}

pub(super) fn ids(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected an id, or a rising range such as 20-29".to_owned()),
    }
}

pub(super) fn spacing(text: &str) -> Result<f64, String> {
    number_within(text, 1e-6, 1e9)
}

pub(super) fn place(text: &str) -> Result<[f64; 2], String> {
    let (x, y) = text.split_once(',').ok_or("expected X,Y")?;
    Ok([number_within(x.trim(), -1e12, 1e12)?, number_within(y.trim(), -1e12, 1e12)?])
}

pub(super) fn assignment(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

pub(super) fn shard(text: &str) -> Result<(u32, u32), String> {
    let parts = text
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    parts
        .filter(|(index, count)| index < count)
        .ok_or("expected I/N, with I from 0 to N - 1".to_owned())
}
