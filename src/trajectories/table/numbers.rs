//! Numbers as spreadsheets write them: with a decimal point or comma, and with grouped digits.

/// Marks that can only group digits: blanks of three widths, and apostrophes.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// What programs write in place of a number.
const MISSING: [&str; 6] = ["nan", "-nan", "na", "inf", "-inf", "?"];

/// What the text of a number says by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    /// Its value, and the decimal mark that it proves the writer to use.
    Certain(f64, Option<char>),
    /// Such as `1,900`, whose `mark` may start decimals or group thousands.
    Ambiguous { mark: char, as_decimal: f64, as_grouped: f64 },
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        if text.contains('−') {
            return Self::parse(&text.replace('−', "-"));
        }
        let Some(at) = text.rfind(['.', ',']) else {
            let value = plain(text).or_else(|| plain(&ungroup(text)?.0))?;
            return Some(Self::Certain(value, None));
        };
        let mark = char::from(text.as_bytes()[at]);
        let whole = &text[..at];
        let fraction = &text[at + 1..];
        let as_decimal = if mark == '.' { plain(text) } else { plain(&text.replace(',', ".")) };
        // Most numbers are decided here, without building a string.
        let grouped = if fraction.len() == 3 { ungroup(text) } else { None };
        match (as_decimal, grouped) {
            (Some(as_decimal), Some((digits, _))) => {
                Some(Self::Ambiguous { mark, as_decimal, as_grouped: plain(&digits)? })
            }
            (Some(value), None) => Some(Self::Certain(value, Some(mark))),
            (None, Some((digits, _))) => Some(Self::Certain(plain(&digits)?, Some(other(mark)))),
            (None, None) => {
                let (digits, _) = ungroup(whole).filter(|(_, group_mark)| *group_mark != mark)?;
                Some(Self::Certain(plain(&format!("{digits}.{fraction}"))?, Some(mark)))
            }
        }
    }
}

fn plain(text: &str) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
}

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// A whole number whose digits are grouped in threes, without its mark, and that mark.
fn ungroup(text: &str) -> Option<(String, char)> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let mark = unsigned.chars().find(|letter| !letter.is_ascii_digit())?;
    let (first, rest) = unsigned.split_once(mark)?;
    let is_group = |group: &str| group.len() == 3 && group.bytes().all(|it| it.is_ascii_digit());
    let is_grouped = (matches!(mark, '.' | ',') || GROUP_MARKS.contains(&mark))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest.split(mark).all(is_group);
    is_grouped.then(|| (text.replace(mark, ""), mark))
}

/// The value of a number that stands alone, where a lone mark starts decimals.
pub(super) fn value(text: &str) -> Option<f64> {
    Notation::default().read(text).map(|(value, _)| value)
}

/// Whether `cell` is what a program writes for a value that it lacks.
pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// How many of `cells` are numbers, or stand for one that is missing.
pub(super) fn count(cells: &[&str]) -> usize {
    cells.iter().filter(|cell| Number::parse(cell).is_some() || is_missing(cell)).count()
}

/// Seconds from `HH:MM:SS` or `D:HH:MM:SS`.
pub(super) fn clock_seconds(text: &str) -> Option<f64> {
    let parts: Vec<f64> = text.split(':').map(plain).collect::<Option<_>>()?;
    match parts[..] {
        [hours, minutes, seconds] => Some((hours * 60.0 + minutes) * 60.0 + seconds),
        [days, hours, minutes, seconds] => {
            Some(((days * 24.0 + hours) * 60.0 + minutes) * 60.0 + seconds)
        }
        _ => None,
    }
}

/// Which decimal marks a column is known to use.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Notation {
    point: bool,
    comma: bool,
}

impl Notation {
    /// What the numbers of one column prove.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut notation = Self::default();
        let mut has_bare_hundreds = false;
        let mut padded_mark = None;
        for cell in cells {
            match Number::parse(cell) {
                Some(Number::Certain(_, Some(mark))) => notation.add(mark),
                Some(Number::Certain(value, None)) => {
                    has_bare_hundreds |= (100.0..1000.0).contains(&value.abs());
                }
                Some(Number::Ambiguous { mark, .. }) if cell.ends_with('0') => {
                    padded_mark = Some(mark);
                }
                _ => {}
            }
        }
        // A writer that pads 1.9 to `1,900` would not write a bare `900`.
        if let Some(mark) = padded_mark
            && has_bare_hundreds
            && !notation.is_known()
        {
            notation.add(other(mark));
        }
        notation
    }

    fn add(&mut self, mark: char) {
        self.point |= mark == '.';
        self.comma |= mark == ',';
    }

    pub fn is_known(self) -> bool {
        self.point || self.comma
    }

    pub fn union(self, other: Self) -> Self {
        Self { point: self.point || other.point, comma: self.comma || other.comma }
    }

    /// The value of `text`, and whether it took a judgement that the user should hear of.
    pub fn read(self, text: &str) -> Option<(f64, bool)> {
        Some(match Number::parse(text)? {
            Number::Certain(value, _) => (value, false),
            Number::Ambiguous { mark, as_decimal, as_grouped } => {
                let is_decimal_mark = if mark == '.' { self.point } else { self.comma };
                if is_decimal_mark {
                    (as_decimal, false)
                } else if self.is_known() {
                    (as_grouped, true)
                } else {
                    (as_decimal, mark == ',')
                }
            }
        })
    }
}
