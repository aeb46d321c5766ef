//! Any clip goes on any character, which keeps its own body and moves as the clip does.

mod choices;
mod creatures;
mod feet;
mod figure;
mod humans;

use afterswing::settings::{RetargetMode, RetargetSettings};
use afterswing::{Asset, JointMap, Transform};

use crate::support::plain;

fn in_mode(mode: RetargetMode) -> RetargetSettings {
    let mut settings = RetargetSettings::default();
    settings.mode = mode;
    settings
}

/// The world-space frames of an asset's last clip.
fn frames(asset: &Asset) -> Vec<Vec<Transform>> {
    let last = asset.clips.len() - 1;
    let baked = plain(&asset.rig().unwrap(), last, asset.clips[last].fps());
    baked.frames().map(<[_]>::to_vec).collect()
}

/// The map and the world-space frames of `source`'s clip on `target`.
fn put_on(
    mut target: Asset,
    source: &Asset,
    settings: &RetargetSettings,
) -> (JointMap, Vec<Vec<Transform>>) {
    let map = target.append_with(source.clone(), settings).unwrap();
    (map, frames(&target))
}
