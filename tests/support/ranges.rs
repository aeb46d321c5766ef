//! The settings page, as data.

/// Every numeric key with its allowed range, from the settings page.
pub fn documented_ranges() -> Vec<(String, String, f64, f64)> {
    let (mut table, mut ranges) = (Vec::new(), Vec::new());
    for line in include_str!("../../docs/settings.md").lines() {
        if let Some((level, header)) = line.trim_end_matches('`').split_once("# `") {
            table.truncate(level.len() - 1);
            table.push(header);
        }
        let cells: Vec<_> = line.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let [_, key, _, allowed, ..] = cells[..] else { continue };
        let at_least = allowed.strip_prefix("at least ").map(|min| (min, "1e6"));
        let ends = at_least.or(allowed.split_once(" to "));
        if let Some((Ok(min), Ok(max))) = ends.map(|(min, max)| (min.parse(), max.parse())) {
            ranges.push((table.join("\n"), key.to_owned(), min, max));
        }
    }
    ranges
}
