//! Finds the stated settings that nothing in a command can act on.

mod analysis;
mod parts;

use std::collections::HashSet;

use itertools::Itertools;
use toml::{Table, Value};

use super::{Config, Draft, Preset};

/// What a config is used for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) enum Usage {
    Run {
        trajectories: bool,
        realtime: bool,
        ground: bool,
    },
    Bake,
    /// Viewing a crowd, and viewing a file, whose clips are also evaluated.
    View,
    ViewClips,
    Bench,
    Eval,
}

impl Usage {
    /// A run with every flag that puts more settings to use, but for a ground, which is never drawn.
    #[cfg(feature = "cli")]
    pub const ANY_RUN: Self = Self::Run { trajectories: true, realtime: true, ground: false };

    fn subject(self) -> &'static str {
        match self {
            Self::Run { .. } => "the run",
            Self::Bake => "a bake",
            Self::View | Self::ViewClips => "the viewer",
            Self::Bench => "the benchmark",
            Self::Eval => "an evaluation",
        }
    }

    fn has_trajectories(self) -> bool {
        matches!(self, Self::Run { trajectories: true, .. })
    }

    fn has_ground(self) -> bool {
        matches!(self, Self::Run { ground: true, .. })
    }

    fn publishes_frames(self) -> bool {
        matches!(self, Self::Run { .. } | Self::Bench)
    }
}

/// `Ok` if a setting can act, or else the reason that it cannot.
type Check = Result<(), &'static str>;

fn needs(holds: bool, reason: &'static str) -> Check {
    if holds { Ok(()) } else { Err(reason) }
}

const NO_CUSTOM_SIGNALS: &str = "only a program can send custom signals";
impl Draft {
    /// A warning for each table, or group of keys, that is stated and cannot act. `config` is this
    /// draft resolved. Stating a default asks for nothing, so it gets no warning.
    pub fn unused(&self, config: &Config, usage: Usage) -> Vec<String> {
        let context = Context::new(config, usage);
        let resolved = config.to_table();
        let defaults = Config::with_one_of_each().to_table();
        let is_mocap = self.0.get("preset").and_then(Value::as_str) == Some(Preset::Mocap.name());
        let preset = Config::preset(if is_mocap { Preset::Mocap } else { Preset::Game }).to_table();

        let mut found: Vec<(String, &str)> = Vec::new();
        for (name, stated) in &self.0 {
            match stated {
                Value::Table(stated) if resolved.get(name).is_some_and(Value::is_table) => {
                    let usual = [&defaults[name], &preset[name]];
                    let keys = changed_keys(stated, &resolved[name], &usual);
                    found.extend(context.in_table(name, &keys));
                }
                Value::Array(entries) if resolved.get(name).is_some_and(Value::is_array) => {
                    let usual = [&defaults[name][0]];
                    let keys = entries.iter().enumerate().map(|(index, entry)| match entry {
                        Value::Table(entry) => changed_keys(entry, &resolved[name][index], &usual),
                        _ => Vec::new(),
                    });
                    found.extend(context.in_list(name, &Vec::from_iter(keys)));
                }
                _ => (),
            }
        }
        let reasons = found.iter().map(|(_, reason)| *reason).unique();
        let warning = |reason: &str| {
            let names = found.iter().filter(|it| it.1 == reason).map(|it| &it.0).join(", ");
            format!("{} does not use {names}: {reason}", usage.subject())
        };
        reasons.map(warning).collect()
    }
}

/// The `stated` keys whose `resolved` value is none of the `usual` ones. A shorthand has no
/// resolved value, and always counts.
fn changed_keys<'a>(stated: &'a Table, resolved: &Value, usual: &[&Value]) -> Vec<&'a str> {
    let is_changed = |key: &&str| match resolved.get(key) {
        Some(value) => usual.iter().all(|usual| usual.get(key) != Some(value)),
        None => true,
    };
    stated.keys().map(String::as_str).filter(is_changed).collect()
}

/// A config and its use, with the names that its parts refer to each other by.
struct Context<'a> {
    config: &'a Config,
    usage: Usage,
    /// The signals that rules listen to, and the modules that they drive.
    heard: HashSet<&'a str>,
    driven: HashSet<&'a str>,
    /// The colliders that springs name.
    collided: HashSet<&'a str>,
    springs: HashSet<&'a str>,
    custom_signals: HashSet<&'a str>,
    /// Those of them that notifies raise.
    notified: HashSet<&'a str>,
}

impl<'a> Context<'a> {
    fn new(config: &'a Config, usage: Usage) -> Self {
        Self {
            config,
            usage,
            heard: config.response.iter().map(|rule| rule.signal.as_str()).collect(),
            driven: config.response.iter().map(|rule| rule.module.as_str()).collect(),
            collided: config.spring.iter().flat_map(|it| &it.colliders).map(|it| &**it).collect(),
            springs: config.spring.iter().map(|spring| spring.label()).collect(),
            custom_signals: config.signals.custom_signal_names.iter().map(|it| &**it).collect(),
            notified: config.notify.iter().map(|notify| notify.signal.as_str()).collect(),
        }
    }

    /// What is unused among a table's changed `keys`, and why.
    fn in_table(&self, table: &str, keys: &[&str]) -> Vec<(String, &'static str)> {
        if let Err(reason) = self.table(table) {
            return Vec::from_iter((!keys.is_empty()).then(|| (format!("[{table}]"), reason)));
        }
        let check = |key: &str| match table {
            "simulation" => self.simulation_key(key),
            "movement" => self.movement_key(key),
            "signals" => self.signals_key(key),
            "phase" => self.phase_key(key),
            _ => Ok(()),
        };
        keys.iter().filter_map(|key| Some((format!("{table}.{key}"), check(key).err()?))).collect()
    }

    /// The same for a list, from each entry's changed keys. `--set` changes a key in every entry,
    /// so a key is unused only if no entry uses it.
    fn in_list(&self, list: &str, entries: &[Vec<&str>]) -> Vec<(String, &'static str)> {
        if let Err(reason) = self.table(list) {
            return Vec::from_iter((!entries.is_empty()).then(|| (format!("[{list}]"), reason)));
        }
        let mut found = Vec::new();
        for index in 0..entries.len() {
            if let Err(reason) = self.entry(list, index) {
                found.push((format!("{list}[{index}]"), reason));
            }
        }
        for key in entries.iter().flatten().unique() {
            let stating = (0..entries.len()).filter(|&index| entries[index].contains(key));
            let checks = stating.map(|index| self.entry_key(list, index, key));
            if let Some(Err(reason)) = checks.reduce(Result::or) {
                found.push((format!("{list}.{key}"), reason));
            }
        }
        found
    }

    fn table(&self, table: &str) -> Check {
        let usage = self.usage;
        match table {
            "movement" => needs(
                usage.has_ground(),
                "only run --ground gives a ground, and only a program a velocity or a correction",
            ),
            "montage" => Err("only a program can play a montage"),
            "item" => Err("only a program can equip an item"),
            "overlay" => Err("only a program can show a held pose or set a view pitch"),
            "tags" | "property" => Err("only a program can give a character tags"),
            "trajectories" | "warp" if !usage.has_trajectories() => {
                Err("only run --trajectories moves characters off their clips' own paths")
            }
            "feet" if matches!(usage, Usage::Bake | Usage::Eval) => {
                Err("it takes clips' feet as they are")
            }
            "feet" => needs(
                self.config.feet.enabled == Some(true) || usage.has_trajectories(),
                "only run --trajectories plants feet, unless feet.enabled is true",
            ),
            "warp" => needs(!self.config.warp.root_bone.is_empty(), "warp.root_bone is empty"),
            "output" => needs(usage.publishes_frames(), "it is for recordings and feeds"),
            "retarget" => needs(
                !matches!(usage, Usage::Eval | Usage::Bench),
                "it puts no clips on another skeleton",
            ),
            "eval" => {
                needs(matches!(usage, Usage::Eval | Usage::ViewClips), "it is for judging clips")
            }
            "root_motion" | "spring" | "collider" | "authored_timing" | "notify"
                if usage == Usage::Eval =>
            {
                Err("its metrics come from clips as they are, with chains and regions only")
            }
            "authored_timing" => {
                self.is_heard(&self.config.signals.region_motion_phase_signal_name)
            }
            _ => Ok(()),
        }
    }

    fn movement_key(&self, key: &str) -> Check {
        match key {
            "max_step_height" => Ok(()),
            "rotation_rate_degrees"
            | "correction_distance"
            | "network_smoothing_time"
            | "max_smoothing_distance" => Err("only a program can give a heading or a correction"),
            _ => needs(!self.usage.has_trajectories(), "agents that follow a table never fall"),
        }
    }

    fn simulation_key(&self, key: &str) -> Check {
        match key {
            "max_substeps" | "max_accumulated_time" => needs(
                matches!(self.usage, Usage::Run { realtime: true, .. }),
                "only run --realtime has time to catch up on",
            ),
            "maximum_continuous_pose_gap" => {
                needs(self.usage.has_trajectories(), "its steps have no gaps between them")
            }
            "master_effect_intensity" => {
                needs(self.config.modules().next().is_some(), "there is no chain or spring")
            }
            _ => Ok(()),
        }
    }
}
