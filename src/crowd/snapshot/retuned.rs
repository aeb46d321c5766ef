//! Snapshots from before the `mocap` preset detected strokes.
//!
//! A snapshot holds its settings in full, with no word of their preset. So a program that still
//! asks for `mocap` would find its own snapshots to be of other settings.

use toml::{Table, Value};

use crate::settings::Config;

/// The keys of each table that the preset, or a sensitivity under it, has had other values for.
/// Only `detect_strokes` changes what state there is: the phases lack an entry, and start anew.
const KEYS: [(&str, &[&str]); 2] = [
    (
        "signals",
        &[
            "land_every_jump",
            "min_planar_speed_drop",
            "speed_drop_accumulation_window",
            "speed_drop_settle_time",
            "speed_drop_stop_speed",
            "speed_drop_recovery_threshold",
            "max_direction_change_angle_degrees",
            "direction_change_accumulation_window",
            "direction_change_settle_time",
            "min_direction_change_speed_retention_ratio",
        ],
    ),
    (
        "phase",
        &[
            "detect_strokes",
            "entry_energy",
            "preparation_entry_energy",
            "action_energy",
            "settle_energy",
        ],
    ),
];

/// Whether a snapshot with these `stored` settings knows nothing of the strokes that `config` detects.
pub(super) fn predates_strokes(stored: &str, config: &Config) -> bool {
    let lacks_key = |stored: Table| {
        stored.get("phase").is_none_or(|phase| phase.get("detect_strokes").is_none())
    };
    config.phase.detect_strokes && stored.parse().is_ok_and(lacks_key)
}

/// Removes the keys in which such a snapshot may differ from a crowd.
pub(super) fn remove_retuned_keys(settings: &mut Table) {
    for (table, keys) in KEYS {
        if let Some(Value::Table(table)) = settings.get_mut(table) {
            table.retain(|key, _| !keys.contains(&key));
        }
    }
}
