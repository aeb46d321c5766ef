//! The columns that a user names, for a table whose headings do not say what they are.

use std::str::FromStr;

use super::columns::{Column, Columns, Role, TRAIT_HEADINGS, recognise, usual_role, words};
use crate::error::{require, unknown_name};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
enum Place {
    /// Counted from 0.
    Index(usize),
    Heading(String),
    /// The role is to have no column.
    Nowhere,
}

#[derive(Clone, Debug)]
struct Choice {
    role: Role,
    unit: Option<f64>,
    place: Place,
}

/// Parses from `ROLE=HEADING` and `ROLE=NUMBER` pairs, or from the roles in the columns' order.
#[derive(Clone, Debug, Default)]
pub(crate) struct NamedColumns {
    choices: Vec<Choice>,
    /// Whether the roles were listed in order, and not in pairs.
    is_in_order: bool,
}

impl FromStr for NamedColumns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut choices = Vec::<Choice>::new();
        let is_in_order = !text.contains('=');
        for (index, item) in text.split(',').map(str::trim).enumerate() {
            let (name, place) = match item.split_once('=') {
                Some((name, column)) => (name.trim(), parse_place(column.trim())?),
                None if matches!(item, "" | "_" | "-") => continue,
                None => {
                    require!(is_in_order, "expected ROLE=COLUMN, found {item:?}");
                    (item, Place::Index(index))
                }
            };
            let bearing = || recognise(&words(name), &[(Role::Bearing, &["bearing"])]);
            let of_agent = || recognise(&words(name), TRAIT_HEADINGS);
            let Some((role, unit)) = usual_role(name).or_else(bearing).or_else(of_agent) else {
                return Err(Error::Argument(format!(
                    "{name:?} is none of id, time, frame, x, y, z, heading, bearing, scale, stature \
                    and type; write pairs such as id=walker,x=3, or the roles in order, such as \
                    frame,id,_,x,y"
                )));
            };
            for earlier in &choices {
                require!(earlier.role != role, "{} is named twice", role.name());
                require!(
                    earlier.place != place || place == Place::Nowhere,
                    "one column is named for both {} and {}",
                    earlier.role.name(),
                    role.name()
                );
            }
            choices.push(Choice { role, unit, place });
        }
        require!(!choices.is_empty(), "no column is named");
        Ok(Self { choices, is_in_order })
    }
}

fn parse_place(text: &str) -> Result<Place> {
    Ok(match text.parse::<usize>() {
        Ok(0) => return Err(Error::Argument("columns are counted from 1".to_owned())),
        Ok(number) => Place::Index(number - 1),
        Err(_) if text.is_empty() => Place::Nowhere,
        Err(_) => Place::Heading(text.to_owned()),
    })
}

/// The index of a heading. Case counts only if it decides.
fn find(headings: &[String], wanted: &str) -> Option<usize> {
    let exact = headings.iter().position(|heading| heading == wanted);
    exact.or_else(|| headings.iter().position(|it| it.to_lowercase() == wanted.to_lowercase()))
}

impl NamedColumns {
    pub(crate) fn is_empty(&self) -> bool {
        self.choices.is_empty()
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.choices.iter().any(|choice| choice.role == role)
    }

    /// Whether any role gets a column, rather than loses one.
    pub(super) fn places_any(&self) -> bool {
        self.choices.iter().any(|choice| choice.place != Place::Nowhere)
    }

    /// How many of the headings that are named are among `headings`.
    pub(super) fn found_in(&self, headings: &[String]) -> usize {
        let is_found = |choice: &&Choice| match &choice.place {
            Place::Heading(wanted) => find(headings, wanted).is_some(),
            _ => false,
        };
        self.choices.iter().filter(is_found).count()
    }

    /// A warning if roles that were listed in order go against the table's own headings.
    pub(super) fn warning(&self, columns: &Columns) -> Option<String> {
        if !self.is_in_order {
            return None;
        }
        columns.known.iter().find_map(|column| {
            let heading = columns.headings.get(column.index)?;
            let (own_role, _) = usual_role(heading)?;
            let role = column.role.name();
            (own_role != column.role).then(|| {
                format!("--trajectory-columns lists the roles in order, which makes {heading:?} the {role}")
            })
        })
    }

    /// Gives the named columns their roles, in a table whose rows have `width` cells. Other roles
    /// keep the columns that were recognised.
    pub(super) fn apply(&self, columns: &mut Columns, width: usize) -> Result<()> {
        let mut chosen = Vec::new();
        for Choice { role, unit, place } in &self.choices {
            columns.remove(*role);
            let index = match place {
                Place::Nowhere => {
                    columns.is_one_agent |= *role == Role::Id;
                    continue;
                }
                Place::Index(index) => *index,
                Place::Heading(wanted) => find(&columns.headings, wanted).ok_or_else(|| {
                    let known = columns.headings.iter().map(String::as_str);
                    Error::Argument(unknown_name("heading", wanted, known))
                })?,
            };
            require!(index < width, "column {} is named, but the table has {width}", index + 1);
            let last_word = columns.headings.get(index).and_then(|heading| words(heading).pop());
            let unit = unit.or(last_word.and_then(|word| role.unit(&word)));
            chosen.push(Column { unit, ..Column::new(*role, index) });
        }
        for column in &chosen {
            let alternative = column.role.alternative();
            columns.known.retain(|it| it.index != column.index && Some(it.role) != alternative);
            // A footstep's end belongs with the start that the simulator wrote.
            if matches!(column.role, Role::Time | Role::Frame | Role::X | Role::Y) {
                columns.remove(Role::EndTime);
            }
        }
        columns.known.extend(chosen);
        Ok(())
    }
}
