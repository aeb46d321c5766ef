//! `afterswing init`.

use toml::{Table, Value};

use super::args::InitArgs;
use super::clips::Choice;
use super::console;
use crate::settings::Config;
use crate::settings::schema::{Key, Setting};
use crate::{Crowd, Result};

const WIDTH: usize = 100;
const PREAMBLE: &str = "\
# Settings for afterswing, for use with --config. Lengths are metres, times seconds and angles
# degrees. A line that is commented out shows the value in effect.";

pub(super) fn init(args: &InitArgs) -> Result<()> {
    let fitting = args.import.fitting(&args.settings)?;
    let (rig, _) = args.import.rig(args.file.as_slice(), Choice::All, &fitting)?;
    let draft = args.settings.draft(args.file.as_ref().map(|_| rig.skeleton()))?;
    let config = draft.resolve()?;
    // What is printed must be usable.
    Crowd::for_one_pass(&rig, &config, 1)?;

    let resolved = config.to_table();
    let examples = Config::with_one_of_each().to_table();
    let mut lines = vec![PREAMBLE.to_owned()];
    for key in Config::KEYS {
        let stated = draft.0.get(key.name);
        lines.push(String::new());
        match resolved.get(key.name) {
            Some(Value::Table(table)) => {
                lines.extend([comment(key.doc), format!("[{}]", key.name)]);
                lines.extend(explain(key.keys, table, stated));
            }
            Some(Value::Array(entries)) => {
                list(&mut lines, key, entries, stated, &examples[key.name][0])
            }
            value => lines.extend(explain_key(key, value, stated)),
        }
    }
    console::print(lines.join("\n"))
}

/// A list's first entry explains every key, and the others show only what was stated.
fn list(
    lines: &mut Vec<String>,
    key: &Key,
    entries: &[Value],
    stated: Option<&Value>,
    example: &Value,
) {
    let header = format!("[[{}]]", key.name);
    let first = entries.first().unwrap_or(example).as_table().cloned().unwrap_or_default();
    lines.push(comment(key.doc));
    lines.push(if entries.is_empty() { format!("# {header}") } else { header.clone() });
    lines.extend(explain(key.keys, &first, stated.and_then(|entries| entries.get(0))));
    let stated = stated.and_then(Value::as_array).into_iter().flatten();
    for entry in stated.skip(1).filter_map(Value::as_table) {
        lines.extend([String::new(), header.clone()]);
        lines.extend(entry.iter().map(|(name, value)| format!("{name} = {value}")));
    }
}

fn explain(keys: &[Key], values: &Table, stated: Option<&Value>) -> Vec<String> {
    let stated = |key: &Key| stated.and_then(|table| table.get(key.name));
    keys.iter().flat_map(|key| explain_key(key, values.get(key.name), stated(key))).collect()
}

/// A shorthand or an unstated switch has no value in effect, so it shows an example.
fn explain_key(key: &Key, value: Option<&Value>, stated: Option<&Value>) -> [String; 2] {
    let allowed = key.allowed().map_or(String::new(), |allowed| format!(" ({allowed})"));
    let line = match (stated, value) {
        (Some(stated), _) => format!("{} = {stated}", key.name),
        (None, Some(value)) => format!("# {} = {value}", key.name),
        (None, None) => match key.choices.first() {
            Some(choice) => format!("## For example: {} = {choice:?}", key.name),
            None => format!("## For example: {} = true", key.name),
        },
    };
    [comment(&format!("{}{allowed}", key.doc)), line]
}

/// Two hashes, so that prose stands apart from settings that are commented out.
fn comment(text: &str) -> String {
    let mut wrapped = "##".to_owned();
    let mut column = 2;
    for word in text.split_whitespace() {
        if column + 1 + word.len() > WIDTH {
            wrapped.push_str("\n##");
            column = 2;
        }
        wrapped.extend([" ", word]);
        column += 1 + word.len();
    }
    wrapped
}
