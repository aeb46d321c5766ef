//! `afterswing export`.

use indicatif::HumanBytes;
use serde_json::json;

use super::args::ExportArgs;
use super::console::{self, count, rounded};
use crate::error::require;
use crate::{Asset, ExportOptions, ImportOptions, Recording, Result};

pub(super) fn export(args: &ExportArgs) -> Result<()> {
    require!(
        !args.recording.is_file(),
        "{}: expected the folder that run --out wrote; one clip is written by bake",
        args.recording.display()
    );
    let recording = Recording::open(&args.recording)?;
    let import = ImportOptions { unit: args.unit, up: args.up, ..ImportOptions::default() };
    let model = args.model.as_ref().map(|path| Asset::load(path, &import)).transpose()?;
    let all = ExportOptions::default();
    let options = ExportOptions {
        times: args.from.unwrap_or(*all.times.start())..=args.to.unwrap_or(*all.times.end()),
        ids: args.ids.clone(),
        characters: args.characters.map(Into::into),
        tolerance: args.tolerance,
    };
    let exported = crate::export(&recording, model.as_ref(), &args.out, &options)?;
    console::warn_all(&exported.warnings);
    if args.json {
        return console::print_json(&json!({
            "out": args.out.to_string_lossy(),
            "characters": exported.characters,
            "frames": exported.frames,
            "duration": exported.duration,
            "keys": exported.keys,
            "bytes": exported.bytes,
            "tolerance": options.tolerance,
        }));
    }
    console::print(format_args!(
        "{}: {} for {} s, in {} within {} mm; {}",
        args.out.display(),
        count(exported.characters, "character"),
        rounded(exported.duration),
        count(exported.keys, "key"),
        rounded(1000.0 * options.tolerance),
        HumanBytes(exported.bytes)
    ))
}
