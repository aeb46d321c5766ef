//! Recognises a table's columns by their headings.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Id,
    Time,
    Frame,
    X,
    Y,
    Height,
    Heading,
}

type Units = &'static [(&'static str, f64)];

const LENGTHS: Units = &[("m", 1.0), ("cm", 0.01), ("mm", 0.001)];
const TIMES: Units = &[("s", 1.0), ("sec", 1.0), ("seconds", 1.0), ("ms", 0.001)];
const RADIAN: f64 = 180.0 / std::f64::consts::PI;
const ANGLES: Units = &[("deg", 1.0), ("degrees", 1.0), ("rad", RADIAN), ("radians", RADIAN)];

/// Each role's headings, without case or punctuation, and the units that may follow them.
const HEADINGS: [(Role, &[&str], Units); 7] = [
    (Role::Id, &["id", "agent", "agentid", "pedid", "pedestrianid", "persid", "trackid"], &[]),
    (Role::Time, &["time", "t", "timestamp", "simtime"], TIMES),
    (Role::Frame, &["frame", "fr", "frameid"], &[]),
    (Role::X, &["x", "posx", "xpos", "positionx"], LENGTHS),
    (Role::Y, &["y", "posy", "ypos", "positiony"], LENGTHS),
    (Role::Height, &["z", "posz", "zpos", "positionz", "height", "elevation"], LENGTHS),
    (Role::Heading, &["heading", "yaw"], ANGLES),
];

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub index: usize,
    pub heading: String,
    /// Metres, seconds or degrees per unit, if the heading names one.
    pub unit: Option<f64>,
}

/// The columns that have a role.
#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    known: Vec<(Role, Column)>,
    all: Vec<String>,
}

impl Columns {
    pub fn of<'a>(headings: impl Iterator<Item = &'a str>) -> Self {
        let all = Vec::from_iter(headings.map(|heading| heading.trim().to_owned()));
        let known = all.iter().enumerate().filter_map(|(index, heading)| {
            let (role, unit) = recognise(heading)?;
            Some((role, Column { index, heading: heading.clone(), unit }))
        });
        Self { known: known.collect(), all }
    }

    /// How many headings were recognised.
    pub fn score(&self) -> usize {
        self.known.len()
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, role: Role) -> Option<&Column> {
        self.known.iter().find(|(own, _)| *own == role).map(|(_, column)| column)
    }

    pub fn remove(&mut self, role: Role) -> Option<Column> {
        self.known.extract_if(.., |(own, _)| *own == role).last().map(|(_, column)| column)
    }

    /// Names a column that is missing, or that two headings claim to be.
    pub fn check(&self) -> Result<(), String> {
        for (role, column) in &self.known {
            if let Some(first) = self.get(*role).filter(|first| first.index != column.index) {
                let (first, second) = (&first.heading, &column.heading);
                return Err(format!(
                    "the columns {first:?} and {second:?} mean the same; drop one"
                ));
            }
        }
        let needed: [(&str, &[Role]); 4] = [
            ("id", &[Role::Id]),
            ("time or frame", &[Role::Time, Role::Frame]),
            ("x", &[Role::X]),
            ("y", &[Role::Y]),
        ];
        let is_missing = |roles: &[Role]| roles.iter().all(|&role| self.get(role).is_none());
        match needed.into_iter().find(|(_, roles)| is_missing(roles)) {
            Some((name, _)) => Err(format!("the column {name} is missing from {:?}", self.all)),
            None => Ok(()),
        }
    }
}

fn recognise(heading: &str) -> Option<(Role, Option<f64>)> {
    let heading = heading.to_lowercase();
    let words = heading.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let words = Vec::from_iter(words);
    let (last, stem) = words.split_last()?;
    HEADINGS.into_iter().find_map(|(role, names, units)| {
        let unit = units.iter().find(|(name, _)| name == last).map(|&(_, unit)| unit);
        let name = if unit.is_some() { stem.concat() } else { words.concat() };
        names.contains(&name.as_str()).then_some((role, unit))
    })
}
