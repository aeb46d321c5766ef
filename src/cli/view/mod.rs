//! `afterswing view`.

mod clips;
mod crowd;
mod playing;
mod recording;
mod remarks;

use std::path::{Path, PathBuf};

use indicatif::HumanBytes;
use serde_json::json;

use super::args::ViewArgs;
use super::console::{self, rounded};
use crate::error::{AtPath, require};
use crate::pages::viewer::{MAX_CHARACTERS, Span};
use crate::{Result, files, formats};

pub(super) fn view(args: &ViewArgs) -> Result<()> {
    let path = args.path.as_deref();
    let out = args.out.clone().unwrap_or_else(|| default_page(path));
    let is_page = out
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"));
    require!(is_page, "{}: the page's name must end in .html", out.display());
    let import = &args.import;
    let inputs =
        [&args.path, &args.model, &import.skeleton, &import.body_model, &args.settings.config];
    files::check_spares_inputs(&out, inputs.into_iter().chain([&args.ground.ground]).flatten())?;
    require!(
        args.characters.is_none_or(|it| it.get() <= MAX_CHARACTERS),
        "a page draws at most {MAX_CHARACTERS} characters"
    );
    require!(
        args.model.is_none() || path.is_some_and(Path::is_dir),
        "--model is for a recording; --skeleton puts a clip on a model"
    );
    let mut viewing = args.machine.pool()?.install(|| match path {
        None => crowd::standard_scene(args),
        Some(folder) if folder.is_dir() => recording::view(folder, args),
        Some(file) => clips::view(file, args),
    })?;
    if let Some(ground) = &args.ground.ground {
        let around = viewing.films[viewing.first].bounds();
        viewing.set_ground(formats::ground_triangles(ground, &args.ground.options(), around)?);
    }
    viewing.save(&out, args.at)?;

    let notes = Vec::from_iter(viewing.notes.iter().chain(&viewing.films[viewing.first].notes));
    for note in &notes {
        console::note(note);
    }
    let bytes = out.metadata().at(&out)?.len();
    if args.json {
        return console::print_json(
            &json!({ "out": out.to_string_lossy(), "bytes": bytes, "notes": notes }),
        );
    }
    console::print(format_args!("{}: {}; open it in a browser", out.display(), HumanBytes(bytes)))
}

fn default_page(path: Option<&Path>) -> PathBuf {
    let Some(path) = path else { return "standard-scene.html".into() };
    let stem = path.file_stem().map(ToOwned::to_owned).or_else(|| folder_name(path));
    format!("{}.html", stem.unwrap_or("recording".into()).to_string_lossy()).into()
}

/// The name of a folder, also if its path is `.` or ends in `..`.
fn folder_name(folder: &Path) -> Option<std::ffi::OsString> {
    folder.canonicalize().ok()?.file_name().map(ToOwned::to_owned)
}

/// The frames within `--seconds` of so many `available`, which come at `rate` from the time `start`.
/// It warns if `--at` is past them.
fn span(args: &ViewArgs, available: usize, [start, rate]: [f64; 2], room: usize) -> Span {
    let frames = within_seconds(args, available, rate);
    let wanted = args.at.map_or(0.0, |time| (time - start) * rate);
    if let Some(time) = args.at.filter(|_| wanted > frames as f64) {
        let end = rounded(start + (frames - 1) as f64 / rate);
        console::warn(format_args!("--at {time} is past the end, so the page opens at {end} s"));
    }
    Span { frames, wanted: (wanted as usize).min(frames - 1), start, room }
}

fn within_seconds(args: &ViewArgs, available: usize, rate: f64) -> usize {
    args.seconds
        .map_or(available, |seconds| available.min((seconds * rate).round() as usize))
        .max(1)
}
