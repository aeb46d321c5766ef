//! The macros that declare a setting's field, default, range and documentation together.

use std::ops::RangeInclusive;

use toml::Value;

use crate::error::unknown_name;
use crate::{Error, Result};

/// The upper end of a range that has no natural one. It keeps squares finite in f32.
pub(crate) const LARGE: f64 = 1e6;

/// A key of a settings table.
pub(crate) struct Key {
    pub name: &'static str,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub doc: &'static str,
    /// The range of the number, or of each number in the list.
    pub range: Option<RangeInclusive<f64>>,
    /// The keys of the table, or of each table in the list.
    pub keys: &'static [Key],
    pub choices: &'static [&'static str],
}

impl Key {
    /// The values that it takes, in words, unless its type says all.
    #[cfg(any(feature = "cli", test))]
    pub fn allowed(&self) -> Option<String> {
        match self.range.clone().map(RangeInclusive::into_inner) {
            Some((min, _)) if min == -LARGE => None,
            Some((min, LARGE)) => Some(format!("at least {min}")),
            Some((min, max)) => Some(format!("{min} to {max}")),
            None => (!self.choices.is_empty()).then(|| self.choices.join(", ")),
        }
    }
}

/// A type that a setting can have.
pub(crate) trait Setting {
    const KEYS: &'static [Key] = &[];
    const CHOICES: &'static [&'static str] = &[];
}

impl Setting for bool {}
impl Setting for Option<bool> {}
impl Setting for i32 {}
impl Setting for u32 {}
impl Setting for f64 {}
impl Setting for [f64; 3] {}
impl Setting for String {}
impl<T: Setting> Setting for Vec<T> {
    const KEYS: &'static [Key] = T::KEYS;
    const CHOICES: &'static [&'static str] = T::CHOICES;
}

/// Declares a table of settings: `name: type = default, range;`. A shorthand is a key with no
/// field, which `presets` expands into others.
macro_rules! settings {
    ($(#[doc = $about:literal])* pub struct $table:ident {
        $($(#[doc = $doc:literal])+ $key:ident: $type:ty = $default:expr $(, $range:expr)?;)*
    } $(shorthands {
        $($(#[doc = $short_doc:literal])+ $shorthand:ident: $choice:ty;)*
    })?) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $table {
            $($(#[doc = $doc])+ pub $key: $type,)*
        }

        impl Default for $table {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        impl $crate::settings::schema::Setting for $table {
            const KEYS: &'static [$crate::settings::schema::Key] = &[$($(
                $crate::settings::schema::Key {
                    name: stringify!($shorthand),
                    doc: concat!($($short_doc),+),
                    range: None,
                    keys: &[],
                    choices: <$choice as $crate::settings::schema::Setting>::CHOICES,
                },
            )*)? $(
                $crate::settings::schema::Key {
                    name: stringify!($key),
                    doc: concat!($($doc),+),
                    range: settings!(@range $($range)?),
                    keys: <$type as $crate::settings::schema::Setting>::KEYS,
                    choices: <$type as $crate::settings::schema::Setting>::CHOICES,
                },
            )*];
        }
    };
    (@range) => { None };
    (@range $range:expr) => { Some($range) };
}
pub(crate) use settings;

/// Declares an enum that a config spells with the given words.
macro_rules! choices {
    ($(#[doc = $about:literal])* pub enum $enum:ident {
        $($(#[doc = $doc:literal])+ $variant:ident = $word:literal,)*
    }) => {
        $(#[doc = $about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $enum {
            $($(#[doc = $doc])+ #[serde(rename = $word)] $variant,)*
        }

        impl $enum {
            /// Every choice, in the order of its declaration.
            #[allow(dead_code)]
            pub(crate) const VARIANTS: [Self; [$($word),*].len()] = [$(Self::$variant),*];

            /// The word that stands for this choice in a config.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl $crate::settings::schema::Setting for $enum {
            const CHOICES: &'static [&'static str] = &[$($word),*];
        }
    };
}
pub(crate) use choices;

/// Checks that every key of `table` exists and that its value is in range.
pub(crate) fn check_table(table: &toml::Table, keys: &[Key], prefix: &str) -> Result<()> {
    for (name, value) in table {
        let path = format!("{prefix}{name}");
        let Some(key) = keys.iter().find(|key| key.name == name) else {
            let known = keys.iter().map(|key| key.name);
            return Err(Error::setting(path, unknown_name("key", name, known)));
        };
        check_value(value, key, &path)?;
    }
    Ok(())
}

fn check_value(value: &Value, key: &Key, path: &str) -> Result<()> {
    let check_number = |number: f64| match &key.range {
        Some(range) if !range.contains(&number) => Err(Error::setting(
            path,
            format!("{number} is outside the range {} to {}", range.start(), range.end()),
        )),
        _ => Ok(()),
    };
    match value {
        Value::Integer(number) => check_number(*number as f64),
        Value::Float(number) => check_number(*number),
        Value::String(word) if !key.choices.is_empty() && !key.choices.contains(&word.as_str()) => {
            let choices = key.choices.join(", ");
            Err(Error::setting(path, format!("{word:?} is not one of {choices}")))
        }
        Value::Table(table) if !key.keys.is_empty() => {
            check_table(table, key.keys, &format!("{path}."))
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                check_value(item, key, &format!("{path}[{index}]"))?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Checks that one setting of a table does not exceed another.
pub(crate) fn check_order(table: &str, low: (&str, f64), high: (&str, f64)) -> Result<()> {
    if low.1 <= high.1 {
        return Ok(());
    }
    let problem = format!("{} must not exceed {}, which is {}", low.1, high.0, high.1);
    Err(Error::setting(format!("{table}.{}", low.0), problem))
}

/// [`check_order`] for fields of `$settings`.
macro_rules! ordered {
    ($table:expr, $settings:expr, $($low:ident <= $high:ident),+ $(,)?) => {$(
        $crate::settings::schema::check_order(
            $table,
            (stringify!($low), $settings.$low),
            (stringify!($high), $settings.$high),
        )?;
    )+};
}
pub(crate) use ordered;

/// `value` within its range, or `fallback` if it is not finite.
pub(crate) fn sanitized(value: f64, fallback: f64, min: f64, max: f64) -> f64 {
    if value.is_finite() { value.clamp(min, max) } else { fallback }
}
