//! A recording as one animated glTF scene.

use std::cell::RefCell;
use std::ffi::{CString, c_char};

use afterswing::{Asset, ExportOptions, ImportOptions, Recording};

use crate::AfterswingPool;
use crate::boundary::{
    AfterswingStatus, Out, c_string, check_reserved, guard, many, one, optional_text, text,
};

thread_local! {
    static WARNINGS: RefCell<CString> = RefCell::default();
}

/// Which part of a recording is exported, and how. Start from `afterswing_default_export_options`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingExportOptions {
    /// The glTF or VRM file whose skeleton the crowd had. With null, the bones get a simple body.
    pub model: *const c_char,
    /// The model's unit, as for a crowd's files. Null reads or detects it.
    pub unit: *const c_char,
    /// The model's up axis. Null reads or detects it.
    pub up: *const c_char,
    /// The time of the first frame to write, in seconds on the recording's clock.
    pub start: f64,
    /// The time of the last frame to write.
    pub end: f64,
    /// The characters to write. With none, all are.
    pub ids: *const u64,
    /// The number of entries in `ids`.
    pub id_count: usize,
    /// The most characters to write, or 0 for no limit. Those nearest the middle of the crowd are
    /// kept.
    pub characters: usize,
    /// How far leaving out keys may move a joint, in metres.
    pub tolerance: f64,
    /// How many threads do the work. 0 means one per core.
    pub threads: usize,
    /// Must be zero.
    pub reserved: [u64; 4],
}

/// What `afterswing_export` wrote.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingExported {
    /// How many characters the scene has.
    pub characters: usize,
    /// How many of the recording's frames it covers.
    pub frames: usize,
    /// The length of its animation, in seconds.
    pub duration: f64,
    /// How many keys all its curves have.
    pub keys: u64,
    /// The size of the file.
    pub bytes: u64,
    /// What was left out or found doubtful, a line each. It is valid until this thread's next
    /// export.
    pub warnings: *const c_char,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

/// All of a recording, on simple bodies, within 5 mm.
#[unsafe(no_mangle)]
pub extern "C" fn afterswing_default_export_options() -> AfterswingExportOptions {
    let usual = ExportOptions::default();
    AfterswingExportOptions {
        model: std::ptr::null(),
        unit: std::ptr::null(),
        up: std::ptr::null(),
        start: *usual.times.start(),
        end: *usual.times.end(),
        ids: std::ptr::null(),
        id_count: 0,
        characters: 0,
        tolerance: usual.tolerance,
        threads: 0,
        reserved: [0; 4],
    }
}

/// Writes the recording in a folder as a GLB file with one animation. `exported` may be null.
///
/// # Safety
///
/// Each string must end in NUL, and the options' `ids` must have `id_count` entries. `exported`
/// must be null or have room for the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_export(
    folder: *const c_char,
    path: *const c_char,
    options: *const AfterswingExportOptions,
    exported: *mut AfterswingExported,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the strings, the options and room for the result.
    guard(|| unsafe {
        let out = Out::optional(exported, 1, "exported")?;
        let given = one(options, "options")?;
        check_reserved(&given.reserved, "the options")?;
        let mut import = ImportOptions::default();
        import.unit = optional_text(given.unit, "unit")?.map(str::parse).transpose()?;
        import.up = optional_text(given.up, "up")?.map(str::parse).transpose()?;
        let model = optional_text(given.model, "model")?;
        let mut options = ExportOptions::default();
        options.times = given.start..=given.end;
        options.ids = many(given.ids, given.id_count, "ids")?.iter().map(|&id| id..=id).collect();
        options.characters = Some(given.characters).filter(|&most| most > 0);
        options.tolerance = given.tolerance;
        let folder = text(folder, "folder")?;
        let path = text(path, "path")?;

        let it = AfterswingPool::new(given.threads)?.threads()?.install(|| {
            let model = model.map(|model| Asset::load(model, &import)).transpose()?;
            afterswing::export(&Recording::open(folder)?, model.as_ref(), path, &options)
        })?;
        WARNINGS.set(c_string(&it.warnings.join("\n")));
        out.fill([AfterswingExported {
            characters: it.characters,
            frames: it.frames,
            duration: it.duration,
            keys: it.keys,
            bytes: it.bytes,
            warnings: WARNINGS.with_borrow(|text| text.as_ptr()),
            reserved: [0; 2],
        }]);
        Ok(())
    })
}
