//! A config as it was written, before defaults fill it in.

use std::path::Path;

use toml::Table;
#[cfg(feature = "import")]
use toml::Value;

use super::Config;
#[cfg(feature = "import")]
use super::RegionSettings;
use super::schema::{Setting, check_table};
use crate::{Error, Result, files, text};

/// Only the keys that someone stated. Keeping them apart lets later layers go beneath them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Draft(pub Table);

impl Draft {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&text::decode_all(&files::read_input(path)?), path)
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let text = text.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n");
        text.parse().map(Self).map_err(|error: toml::de::Error| {
            let line = error.span().map(|span| text::line_at(&text, span.start));
            let quoted = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
            let quoted: String = quoted.trim().chars().take(80).collect();
            let problem = format!("{}, in {quoted:?}", error.message());
            Error::File { path: path.to_owned(), line, problem }
        })
    }

    pub fn resolve(&self) -> Result<Config> {
        let mut table = self.0.clone();
        check_table(&table, Config::KEYS, "")?;
        super::presets::expand(&mut table)?;
        let config: Config = table.try_into().map_err(wrong_type)?;
        config.validate()?;
        Ok(config)
    }

    /// The regions, at far less cost than resolving all. Those of a draft that is not valid are none.
    #[cfg(feature = "import")]
    pub fn regions(&self) -> Vec<RegionSettings> {
        self.0.get("region").and_then(|list| list.clone().try_into().ok()).unwrap_or_default()
    }

    /// Sets `table.key`. In a list of tables, `list.key` sets every entry, and `list[0].key` or
    /// `list.0.key` one. Text that is not a TOML value is taken as a string.
    #[cfg(feature = "import")]
    pub fn set(&mut self, key: &str, text: &str) -> Result<()> {
        let value = text.parse().unwrap_or_else(|_| Value::from(text));
        let steps: Vec<_> = key.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
        let is_list =
            |name: &str| Config::default().to_table().get(name).is_some_and(Value::is_array);
        if let [list, _, ..] = steps[..]
            && is_list(list)
        {
            self.0.entry(list).or_insert(Value::Array(Vec::new()));
        }
        set_in_table(&mut self.0, &steps, &value).map_err(|problem| Error::setting(key, problem))
    }
}

/// The library words these as "<problem>\nin `<key>`".
fn wrong_type(error: toml::de::Error) -> Error {
    let text = error.to_string();
    let key =
        text.rsplit_once("in `").map_or("config", |(_, key)| key.trim_end().trim_matches('`'));
    let problem = error.message().replace("map, expected a sequence", "write it as [[a list]]");
    Error::setting(
        key,
        problem
            .replace("f64", "a number")
            .replace("u32", "a whole number")
            .replace("i32", "a whole number"),
    )
}

#[cfg(feature = "import")]
fn set_in_table(table: &mut Table, steps: &[&str], value: &Value) -> Result<(), String> {
    match steps {
        [] => Err("a key is missing".to_owned()),
        [key] => {
            // These are two ways to state a chain's trail, and the later one wins.
            match *key {
                "num_frames" => table.remove("trail_seconds"),
                "trail_seconds" => table.remove("num_frames"),
                _ => None,
            };
            table.insert((*key).to_owned(), value.clone());
            Ok(())
        }
        [name, rest @ ..] => match table.entry(*name).or_insert(Table::new().into()) {
            Value::Table(inner) => set_in_table(inner, rest, value),
            Value::Array(entries) => {
                let count = entries.len();
                let index = rest[0].parse::<usize>().ok();
                let chosen = index.map_or(0..count, |index| index..index.saturating_add(1));
                let chosen = entries.get_mut(chosen).filter(|chosen| !chosen.is_empty());
                let chosen = chosen.ok_or(format!("the config has {count} [[{name}]] tables"))?;
                let rest = &rest[usize::from(index.is_some())..];
                for entry in chosen.iter_mut().filter_map(Value::as_table_mut) {
                    set_in_table(entry, rest, value)?;
                }
                Ok(())
            }
            _ => Err(format!("{name} is not a table")),
        },
    }
}
