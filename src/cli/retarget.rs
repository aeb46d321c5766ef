//! From `--retarget` and `[retarget]` to the way that clips are fitted, and the map that results.

use clap::ValueEnum;
use serde_json::{Value, json};

use super::args::{ImportArgs, SettingsArgs};
use crate::formats::Fitting;
use crate::settings::{Draft, RetargetMode, RetargetSettings};
use crate::{JointMap, Result, Skeleton};

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum RetargetChoice {
    /// When names or joint axes disagree, and with --trajectories also when proportions do
    Auto,
    /// Whenever the skeletons differ
    Always,
    /// Match joints by name, and keep the clips' bone lengths
    Never,
}

impl ImportArgs {
    /// How clips are fitted, by the settings and then the flag. It is read before any skeleton is,
    /// so all other tables are left for later.
    pub fn fitting(&self, settings: &SettingsArgs) -> Result<Fitting> {
        let mut draft = settings.stated(Draft::default)?;
        draft.0.retain(|table, _| table == "retarget");
        for (key, value) in &settings.set {
            if key.split('.').next() == Some("retarget") {
                draft.set(key, value)?;
            }
        }
        let stated = draft.resolve()?.retarget;
        let mode = match self.retarget {
            Some(RetargetChoice::Auto) => RetargetMode::Auto,
            Some(RetargetChoice::Always) => RetargetMode::Always,
            Some(RetargetChoice::Never) => RetargetMode::Never,
            None => stated.mode,
        };
        Ok(Fitting { settings: RetargetSettings { mode, ..stated }, needs_one_body: false })
    }
}

/// Why some of `settings` cannot act, if so. `has_two_files` says whether any clips change skeleton.
pub(super) fn unused(settings: &RetargetSettings, has_two_files: bool) -> Option<&'static str> {
    if !has_two_files && *settings != RetargetSettings::default() {
        return Some("retargeting is not used: it needs --skeleton, or a second file");
    }
    let ignores_pairs = settings.mode == RetargetMode::Never && !settings.pairs.is_empty();
    ignores_pairs.then_some("retarget.pairs is not used: the mode is never")
}

pub(super) fn map_as_json(map: &JointMap, skeleton: &Skeleton) -> Value {
    let pairs = skeleton.names().zip(&map.sources).filter(|(_, source)| source.is_some());
    json!({
        "retargeted": map.is_retargeted,
        "note": map.note,
        "pairs": Value::from_iter(pairs.map(|(joint, source)| json!({ "joint": joint, "source": source }))),
    })
}
