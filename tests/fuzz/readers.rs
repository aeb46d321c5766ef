//! Fuzzes the reader that `AFTERSWING_READER` names. An error is fine, and a panic is a finding.

#![no_main]

#[path = "../support/readers.rs"]
mod readers;

use std::sync::LazyLock;

use readers::{READERS, Reader};

static CHOSEN: LazyLock<(Reader, tempfile::TempDir)> = LazyLock::new(|| {
    let name = std::env::var("AFTERSWING_READER").unwrap_or_default();
    let found = READERS.into_iter().find(|(known, _)| *known == name);
    let (_, reader) = found
        .unwrap_or_else(|| panic!("set AFTERSWING_READER to one of {:?}", READERS.map(|it| it.0)));
    (reader, tempfile::tempdir().unwrap())
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = CHOSEN.0(bytes, CHOSEN.1.path());
});
