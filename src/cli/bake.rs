//! `afterswing bake`.

use std::slice::from_ref;

use serde_json::json;

use super::args::BakeArgs;
use super::clips::Choice;
use super::console::{self, count};
use crate::settings::Usage;
use crate::{BakeOptions, Result, files};

pub(super) fn bake(args: &BakeArgs) -> Result<()> {
    let choice = args.clip.as_deref().map_or(Choice::First, Choice::Named);
    let fitting = args.import.fitting(&args.settings)?;
    let (rig, asset) = args.import.rig(from_ref(&args.file), choice, &fitting)?;
    let inputs = [
        Some(&args.file),
        args.import.skeleton.as_ref(),
        args.import.body_model.as_ref(),
        args.settings.config.as_ref(),
    ];
    files::check_spares_inputs(&args.out, inputs.into_iter().flatten())?;
    if let Some(asset) = &asset {
        asset.check_output(&args.out)?;
    }
    let config = args.settings.config_for(Usage::Bake, Some(rig.skeleton()))?;
    let options =
        BakeOptions { rate: args.rate, looping: args.looping, simd: Some(args.machine.simd()) };
    let baked = args.machine.pool()?.install(|| crate::bake(&rig, 0, &config, &options))?;
    console::warn_all(baked.warnings());
    if let Some(asset) = &asset {
        console::warn_all(&asset.save_with_warnings(&baked, &args.out)?);
    }

    let frames = baked.frames().len();
    let joints = rig.skeleton().len();
    let rate = baked.rate();
    if args.json {
        let out = args.out.to_string_lossy();
        return console::print_json(
            &json!({ "out": out, "frames": frames, "joints": joints, "rate": rate }),
        );
    }
    let out = args.out.display();
    let frames = count(frames, "frame");
    let joints = count(joints, "joint");
    console::print(format_args!("{out}: {frames} of {joints} at {} Hz", console::rounded(rate)))
}
