//! Writes the engine's flags, stages, levels of detail, marks and channels out for C and Python.

use std::fmt::Debug;

use afterswing::settings::{Channel, Stage};
use afterswing::{ActionMark, Detail, Flags, NameList};

const ORIGIN: &str =
    "Generated from the engine, by `AFTERSWING_UPDATE_DOCS=1 cargo test -p afterswing-c`.";

struct Table {
    c_name: &'static str,
    python_name: &'static str,
    python_base: &'static str,
    /// The file that declares the entries, with their doc comments.
    source: &'static str,
    about: &'static str,
    /// Each entry's name in Rust, and its number.
    entries: Vec<(String, usize)>,
}

fn numbered(all: &[impl Debug]) -> Vec<(String, usize)> {
    all.iter().enumerate().map(|(number, entry)| (format!("{entry:?}"), number)).collect()
}

fn tables() -> [Table; 4] {
    let flags = Flags::ALL.iter().map(|(name, flag)| ((*name).to_owned(), flag.bits().into()));
    [
        Table {
            c_name: "Flag",
            python_name: "Flags",
            python_base: "IntFlag",
            source: include_str!("../../../../src/crowd/output/flags.rs"),
            about: "What happened to a character in a step.",
            entries: flags.collect(),
        },
        Table {
            c_name: "Stage",
            python_name: "Stage",
            python_base: "IntEnum",
            source: include_str!("../../../../src/settings/phase.rs"),
            about: "Where a region is in an action.",
            entries: numbered(&Stage::ALL),
        },
        Table {
            c_name: "Detail",
            python_name: "Detail",
            python_base: "IntEnum",
            source: include_str!("../../../../src/crowd/spawn.rs"),
            about: "How much work a character gets.",
            entries: numbered(&Detail::ALL),
        },
        Table {
            c_name: "ActionMark",
            python_name: "ActionMark",
            python_base: "IntEnum",
            source: include_str!("../../../../src/crowd/marks.rs"),
            about: "A boundary in a character's animation, for the stage analysis.",
            entries: numbered(ActionMark::ALL),
        },
    ]
}

impl Table {
    /// The lines of an entry's doc comment, without Rust's links.
    fn doc_of(&self, name: &str) -> Vec<String> {
        let lines = Vec::from_iter(self.source.lines().map(str::trim));
        let declares = |line: &&str| line.split([' ', ',']).next() == Some(name);
        let before = &lines[..lines.iter().position(declares).unwrap()];
        let start = before.iter().rposition(|line| !line.starts_with("///")).unwrap() + 1;
        let plain = |line: &&str| line[4..].replace("[`ActionMark::", "`").replace("`]", "`");
        before[start..].iter().map(plain).collect()
    }
}

/// The words of `PoseOnly` or `POSE_CUT`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (letter, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        if letter.is_uppercase() && before.is_lowercase() {
            spaced.push('_');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced.split('_').map(str::to_owned).collect()
}

/// Rust for cbindgen to read.
pub fn for_c() -> String {
    let mut text = format!("//! {ORIGIN}\n");
    for table in tables() {
        let Table { about, c_name, .. } = table;
        text += &format!("\n/// {about}\n#[repr(u32)]\npub enum Afterswing{c_name} {{\n");
        for (name, number) in &table.entries {
            for line in table.doc_of(name) {
                text += &format!("    /// {line}\n");
            }
            let capitalised = |word: &String| word[..1].to_uppercase() + &word[1..];
            let variant = String::from_iter(words(name).iter().map(capitalised));
            text += &format!("    {variant} = {number},\n");
        }
        text += "}\n";
    }
    text
}

pub fn for_python() -> String {
    let mut text = format!("\"\"\"{ORIGIN}\"\"\"\n\nimport enum\n\n");
    text += "#: Every channel of a frame, with its element.\nCHANNELS = {\n";
    for channel in Channel::ALL {
        text += &format!("    {:?}: {:?},\n", channel.name(), channel.dtype());
    }
    text += "}\n#: The config's lists of names, in the engine's order.\nNAME_LISTS = (\n";
    for (list, _) in numbered(NameList::ALL) {
        text += &format!("    {:?},\n", words(&list).join("_"));
    }
    text += ")\n";
    for table in tables() {
        let Table { about, python_name, python_base, .. } = table;
        text +=
            &format!("\n\nclass {python_name}(enum.{python_base}):\n    \"\"\"{about}\"\"\"\n\n");
        for (name, number) in &table.entries {
            for line in table.doc_of(name) {
                text += &format!("    #: {line}\n");
            }
            text += &format!("    {} = {number}\n", words(name).join("_").to_uppercase());
        }
    }
    text
}
