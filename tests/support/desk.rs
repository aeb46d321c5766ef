//! Runs the command in a folder of its own.

use std::fs;

use assert_cmd::Command;
use serde_json::Value;

use super::WALK_BVH;

pub const BINARY: &str = env!("CARGO_BIN_EXE_afterswing");

/// A folder that holds `walk.bvh`, in which commands run.
pub struct Desk(pub tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(WALK_BVH, folder.path().join("walk.bvh")).unwrap();
        Self(folder)
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    /// Returns stdout and stderr.
    #[track_caller]
    pub fn exits(&self, code: i32, line: &str) -> (String, String) {
        let mut command = Command::new(BINARY);
        let ended =
            command.current_dir(self.0.path()).args(line.split_whitespace()).assert().code(code);
        let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
        (text(&ended.get_output().stdout), text(&ended.get_output().stderr))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.exits(0, &format!("{line} --json")).0).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, code: i32, line: &str, words: &[&str]) {
        let (stdout, stderr) = self.exits(code, line);
        assert!(
            stdout.is_empty() && words.iter().all(|word| stderr.contains(word)),
            "{line}: {stderr}"
        );
    }

    /// Writes a file, with any folders above it.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
