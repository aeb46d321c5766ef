//! The settings of an evaluation, and the config that they make for each skeleton.

use std::path::Path;

use serde_json::json;
use toml::{Table, Value};

use super::EvalOptions;
use crate::settings::{Channel, Config, Draft, OutputSettings};
use crate::{Result, Skeleton, scene};

/// The tables that have a say in what is measured.
const USED: [&str; 8] =
    ["preset", "simulation", "signals", "phase", "eval", "region", "follow_through", "response"];
/// Those that name joints, with the keys that do.
const PARTS: [(&str, [&str; 2]); 2] =
    [("region", ["base_bone", "tip_bone"]), ("follow_through", ["anchor_bone", "falloff_bone"])];

#[derive(Debug)]
pub(super) struct Recipe {
    stated: Table,
    sets: Vec<(String, String)>,
    /// All but the parts, which depend on the skeleton.
    pub common: Config,
    /// The stated tables that are not used.
    pub unused: Vec<String>,
}

impl Recipe {
    pub fn new(options: &EvalOptions) -> Result<Self> {
        let stated = Draft::parse(&options.config, Path::new("config"))?.0;
        let mut recipe = Self {
            stated,
            sets: options.set.clone(),
            common: Config::default(),
            unused: Vec::new(),
        };
        // The standard creature has parts of each kind, so every assignment can be checked on it.
        let mut draft = recipe.layered(&scene::standard_skeleton());
        recipe.sets.iter().try_for_each(|(key, value)| draft.set(key, value))?;
        draft.resolve()?;
        let is_used = |key: &str| USED.contains(&key);
        recipe.unused = draft.0.keys().filter(|key| !is_used(key)).cloned().collect();
        draft.0.retain(|key, _| {
            is_used(key)
                && (PARTS.iter().all(|(list, _)| *list != key) || recipe.stated.contains_key(key))
        });
        recipe.common = draft.resolve()?;
        Ok(recipe)
    }

    /// What is stated, over what is guessed.
    fn layered(&self, skeleton: &Skeleton) -> Draft {
        let mut draft = Draft::guess(skeleton);
        draft.0.extend(self.stated.clone());
        draft
    }

    /// The settings for a skeleton, and a remark on each stated part that it does not have.
    pub fn fit(&self, skeleton: &Skeleton) -> (Draft, Vec<String>) {
        let (mut draft, mut remarks) = (self.layered(skeleton), Vec::new());
        // All were checked, so one can only fail for want of an entry to change.
        self.sets.iter().for_each(|(key, value)| drop(draft.set(key, value)));
        draft.0.retain(|key, _| USED.contains(&key));
        for (list, keys) in PARTS {
            let Some(entries) = draft.0.get_mut(list).and_then(Value::as_array_mut) else {
                continue;
            };
            entries.retain(|entry| {
                let mut names = keys.iter().filter_map(|key| entry.get(key)?.as_str());
                let absent = names.find(|&name| skeleton.names().all(|known| known != name));
                remarks.extend(
                    absent.map(|name| format!("a {list} is left out: there is no joint {name:?}")),
                );
                absent.is_none()
            });
        }
        (draft, remarks)
    }

    /// For the manifest.
    pub fn describe(&self, options: &EvalOptions) -> serde_json::Value {
        let (mut config, import) = (self.common.to_table(), &options.import);
        config.retain(|key, value| {
            USED.contains(&key)
                && value.as_array().is_none_or(|it| !it.is_empty() || self.stated.contains_key(key))
        });
        json!({
            "config": config,
            "set": self.sets,
            "unit": import.unit.map(|unit| unit.metres()),
            "up": import.up.map(|up| up.to_string()),
            "forward": import.forward.map(|axis| axis.to_string()),
            "fps": import.fps,
            "arrays": options.arrays,
        })
    }
}

/// A crowd's config that publishes what an evaluation reads, and never drops an event.
pub(super) fn resolve(draft: &Draft) -> Result<Config> {
    let mut config = draft.resolve()?;
    // A rule for certain clips would depend on which clips happen to share the rig.
    config.response.retain(|rule| rule.clips.is_empty());
    let (channels, events_per_character) =
        (vec![Channel::Energy, Channel::Stage], (7 * (config.region.len() + 1)).min(1000) as f64);
    config.output =
        OutputSettings { channels, events_per_character, slots: 2, ..OutputSettings::default() };
    Ok(config)
}
