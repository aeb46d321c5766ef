//! The committed header, and both bindings' tables, are what the engine's source gives.

mod tables;

use std::path::Path;

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

fn check_or_rewrite(path: &str, made: &[u8]) {
    let file = Path::new(FOLDER).join(path);
    if std::env::var_os("AFTERSWING_UPDATE_DOCS").is_some() {
        std::fs::write(&file, made).unwrap();
    }
    assert!(std::fs::read(file).unwrap() == made, "AFTERSWING_UPDATE_DOCS=1 rewrites {path}");
}

#[test]
fn the_header_has_not_drifted() {
    check_or_rewrite("src/tables.rs", tables::for_c().as_bytes());
    let folder = Path::new(FOLDER);
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut made = Vec::new();
    bindings.generate().unwrap().write(&mut made);
    check_or_rewrite("include/afterswing.h", &made);
}

#[test]
fn pythons_tables_have_not_drifted() {
    check_or_rewrite("../python/afterswing/_tables.py", tables::for_python().as_bytes());
}
