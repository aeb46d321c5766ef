//! `afterswing bake`.

use std::slice::from_ref;

use serde_json::json;

use super::args::BakeArgs;
use super::console::{self, count};
use super::setup::choose_clip;
use crate::bake::bake_on;
use crate::{Error, Result};

pub(super) fn bake(args: &BakeArgs) -> Result<()> {
    if !args.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
        return Err(Error::file(&args.out, "the output's name must end in .npy"));
    }
    let rig = args.import.rig(from_ref(&args.file))?;
    let clip = args.clip.as_ref().map_or(Ok(0), |choice| choose_clip(&rig, choice))?;
    let config = args.settings.config(Some(rig.skeleton()))?;
    let work = || bake_on(args.machine.simd(), &rig, clip, &config, args.rate);
    let baked = args.machine.pool()?.install(work)?;
    baked.warnings().iter().for_each(console::warn);
    baked.save_npy(&args.out)?;

    let (frames, joints, rate) = (baked.frames().len(), rig.skeleton().len(), baked.rate());
    if args.json {
        let out = args.out.to_string_lossy();
        return console::print_json(
            &json!({ "out": out, "frames": frames, "joints": joints, "rate": rate }),
        );
    }
    let (out, frames, joints) =
        (args.out.display(), count(frames, "frame"), count(joints, "joint"));
    console::print(format_args!("{out}: {frames} of {joints} at {} Hz", console::rounded(rate)))
}
