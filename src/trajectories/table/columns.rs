//! Recognises a table's columns by their headings.

use super::simulator::Simulator;
use crate::error::require;
use crate::trajectories::MAX_LISTED_HEADINGS;
use crate::{Error, Result};

pub(super) const HOW_TO_NAME: &str = "name the columns with --trajectory-columns, by heading or by \
    number, as in id=1,frame=6,x=2,y=3";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Id,
    Time,
    Frame,
    X,
    Y,
    Height,
    /// From +x toward +y.
    Heading,
    /// A heading from +y toward +x, as on a compass.
    Bearing,
    /// When and where a footstep ends, in a table whose rows are footsteps.
    EndTime,
    EndX,
    EndY,
    /// The agent's size, as a factor of the rig's.
    Scale,
    /// The agent's standing height.
    Stature,
    /// The name of a kind of agent.
    Type,
}

type Units = &'static [(&'static str, f64)];

const LENGTHS: Units = &[("m", 1.0), ("cm", 0.01), ("mm", 0.001)];
const TIMES: Units = &[("s", 1.0), ("sec", 1.0), ("seconds", 1.0), ("ms", 0.001)];
const RARE_TIMES: Units = &[("milliseconds", 0.001), ("us", 1e-6), ("µs", 1e-6), ("ns", 1e-9)];
const RADIAN: f64 = 180.0 / std::f64::consts::PI;
const ANGLES: Units = &[("deg", 1.0), ("degrees", 1.0), ("rad", RADIAN), ("radians", RADIAN)];

/// Headings by role, without case or punctuation.
pub(super) type Headings = &'static [(Role, &'static [&'static str])];

const USUAL_HEADINGS: Headings = &[
    (Role::Id, &["id", "agent", "agentid", "pedid", "pedestrianid", "persid", "trackid"]),
    (Role::Time, &["time", "t", "timestamp", "simtime"]),
    (Role::Frame, &["frame", "fr", "frameid"]),
    (Role::X, &["x", "posx", "xpos", "positionx"]),
    (Role::Y, &["y", "posy", "ypos", "positiony"]),
    (Role::Height, &["z", "posz", "zpos", "positionz", "height", "elevation"]),
    (Role::Heading, &["heading", "yaw"]),
];

/// These count only for a role that no usual heading fills.
const RARE_HEADINGS: Headings = &[
    (Role::Id, &["personid", "person", "pedestrian", "ped", "objectid", "track"]),
    (Role::Frame, &["framenumber", "framenum", "frameno"]),
    (Role::X, &["xcenter", "centerx", "xposition"]),
    (Role::Y, &["ycenter", "centery", "yposition"]),
];

/// The headings of what describes an agent as a whole. They are common words in titles
/// too, so they take no part in finding the line of headings.
pub(super) const TRAIT_HEADINGS: Headings = &[
    (Role::Scale, &["scale"]),
    (Role::Stature, &["stature", "bodyheight", "personheight"]),
    (Role::Type, &["type", "agenttype", "pedtype", "pedestriantype", "persontype"]),
];

/// Metres per unit, for the name or symbol of a unit of length in lower case.
pub(super) fn length_unit(word: &str) -> Option<f64> {
    let singular = if word.len() > 3 { word.strip_suffix('s').unwrap_or(word) } else { word };
    match singular.replace("metre", "meter").replace("mètre", "meter").as_str() {
        "m" | "meter" | "metern" => Some(1.0),
        "dm" | "decimeter" => Some(0.1),
        "cm" | "centimeter" | "zentimeter" | "zentimetern" => Some(0.01),
        "mm" | "millimeter" | "millimetern" => Some(0.001),
        "ft" | "foot" | "feet" => Some(0.3048),
        "inch" | "inche" => Some(0.0254),
        _ => None,
    }
}

impl Role {
    /// What a message or `--trajectory-columns` calls the role.
    pub fn name(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Time | Self::EndTime => "time",
            Self::Frame => "frame",
            Self::X | Self::EndX => "x",
            Self::Y | Self::EndY => "y",
            Self::Height => "z",
            Self::Heading => "heading",
            Self::Bearing => "bearing",
            Self::Scale => "scale",
            Self::Stature => "stature",
            Self::Type => "type",
        }
    }

    /// Whether the role describes an agent as a whole, and not one of its points.
    pub fn is_trait(self) -> bool {
        matches!(self, Self::Scale | Self::Stature | Self::Type)
    }

    fn usual_units(self) -> Units {
        match self {
            Self::Id | Self::Frame | Self::Scale | Self::Type => &[],
            Self::Time | Self::EndTime => TIMES,
            Self::X | Self::Y | Self::Height | Self::EndX | Self::EndY | Self::Stature => LENGTHS,
            Self::Heading | Self::Bearing => ANGLES,
        }
    }

    /// Metres, seconds or degrees per unit, if `word` is a unit that the role can have.
    pub fn unit(self, word: &str) -> Option<f64> {
        let find = |units: Units| units.iter().find(|(name, _)| *name == word).map(|it| it.1);
        match self {
            Self::Time => find(TIMES).or(find(RARE_TIMES)),
            Self::X | Self::Y | Self::Height | Self::Stature => length_unit(word),
            _ => find(self.usual_units()),
        }
    }

    /// The role that this one stands in for.
    pub fn alternative(self) -> Option<Self> {
        match self {
            Self::Time => Some(Self::Frame),
            Self::Frame => Some(Self::Time),
            Self::Heading => Some(Self::Bearing),
            Self::Bearing => Some(Self::Heading),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub role: Role,
    pub index: usize,
    /// Which of the cell's blank-separated values is meant, if it has several.
    pub part: Option<usize>,
    /// Metres, seconds or degrees per unit, if the table names one.
    pub unit: Option<f64>,
}

impl Column {
    pub fn new(role: Role, index: usize) -> Self {
        Self { role, index, part: None, unit: None }
    }

    /// The column's text in `row`, which is empty if the row is too short.
    pub fn cell<'a>(&self, row: &'a csv::StringRecord) -> &'a str {
        let cell = row.get(self.index).unwrap_or_default();
        match self.part {
            Some(part) => cell.split_whitespace().nth(part).unwrap_or_default(),
            None => cell,
        }
    }
}

/// A table's headings, and the columns that have a role.
#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    pub known: Vec<Column>,
    /// Empty if the table has none.
    pub headings: Vec<String>,
    pub simulator: Option<Simulator>,
    /// Whether the table needs no ids, because the user says that all rows are of one agent.
    pub is_one_agent: bool,
}

impl Columns {
    pub fn of(headings: Vec<String>) -> Self {
        let simulator = Simulator::of(&headings);
        let mut columns = Self { headings, simulator, ..Self::default() };
        if let Some(simulator) = simulator {
            columns.known = simulator.columns(&columns.headings);
        }
        let usual = columns.matching(|role, word| role.usual_units().iter().any(|it| it.0 == word));
        let usual = Vec::from_iter(usual.into_iter().filter(|it| columns.get(it.role).is_none()));
        columns.known.extend(usual);
        columns.add_rare();
        columns
    }

    /// The columns with a usual heading, and with no unit or one that `allows` accepts.
    fn matching(&self, allows: impl Fn(Role, &str) -> bool) -> Vec<Column> {
        let mut columns = Vec::new();
        for (index, heading) in self.headings.iter().enumerate() {
            let words = words(heading);
            if let Some((role, unit)) = recognise(&words, USUAL_HEADINGS)
                && (unit.is_none() || words.last().is_some_and(|word| allows(role, word)))
            {
                columns.push(Column { unit, ..Column::new(role, index) });
            }
        }
        columns
    }

    /// Fills the roles that a table must have, and still lacks, from rare headings and units.
    fn add_rare(&mut self) {
        let mut rare = self.matching(|_, _| true);
        for (index, heading) in self.headings.iter().enumerate() {
            if let Some((role, unit)) = recognise(&words(heading), RARE_HEADINGS) {
                rare.push(Column { unit, ..Column::new(role, index) });
            }
        }
        let missing = self.missing();
        let has_rare_lengths = missing.contains(&Role::X);
        rare.retain(|column| match column.role {
            Role::Frame => missing.contains(&Role::Time),
            Role::Height => has_rare_lengths && self.get(Role::Height).is_none(),
            role => missing.contains(&role),
        });
        self.known.extend(rare);
    }

    /// Gives each trait the first column that is headed as one.
    pub fn add_traits(&mut self) {
        let mut found = self.simulator.map_or(Vec::new(), |it| it.trait_columns(&self.headings));
        for (index, heading) in self.headings.iter().enumerate() {
            if let Some((role, unit)) = recognise(&words(heading), TRAIT_HEADINGS) {
                found.push(Column { unit, ..Column::new(role, index) });
            }
        }
        // Beside another elevation, a `height` is the person's own.
        let has_elevation =
            self.known.iter().any(|it| it.role == Role::Height && !self.is_headed_height(it));
        if has_elevation && let Some(height) = self.headed_height() {
            found.push(Column { role: Role::Stature, ..height });
        }
        for column in found {
            self.known.retain(|it| it.index != column.index);
            if self.get(column.role).is_none() {
                self.known.push(column);
            }
        }
    }

    /// The column that is headed `height`, which may mean an elevation or a stature.
    pub fn headed_height(&self) -> Option<Column> {
        self.matching(|_, _| true).into_iter().find(|column| self.is_headed_height(column))
    }

    fn is_headed_height(&self, column: &Column) -> bool {
        let first_word =
            self.headings.get(column.index).and_then(|it| words(it).into_iter().next());
        first_word.is_some_and(|word| word == "height")
    }

    /// The headings of the columns that have no role.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        let is_used = |index: usize| self.known.iter().any(|column| column.index == index);
        let unused = self.headings.iter().enumerate().filter(move |&(index, _)| !is_used(index));
        unused.map(|(_, heading)| heading.as_str()).filter(|heading| !heading.is_empty())
    }

    /// How many columns have a role.
    pub fn score(&self) -> usize {
        self.known.len()
    }

    pub fn get(&self, role: Role) -> Option<&Column> {
        self.known.iter().find(|column| column.role == role)
    }

    pub fn remove(&mut self, role: Role) -> Option<Column> {
        self.known.extract_if(.., |column| column.role == role).last()
    }

    /// What a message calls a column: its heading, or else its number.
    pub fn label(&self, column: &Column) -> String {
        match self.headings.get(column.index) {
            Some(heading) => format!("{heading:?}"),
            None => format!("column {}", column.index + 1),
        }
    }

    /// The roles that a table needs and this one lacks. `Time` stands for a time or a frame.
    fn missing(&self) -> Vec<Role> {
        let is_filled = |role: Role| {
            role == Role::Id && self.is_one_agent
                || self.get(role).is_some()
                || role.alternative().is_some_and(|it| self.get(it).is_some())
        };
        [Role::Id, Role::Time, Role::X, Role::Y].into_iter().filter(|&it| !is_filled(it)).collect()
    }

    pub fn is_complete(&self) -> bool {
        self.missing().is_empty()
    }

    /// Names a role that two headings claim.
    pub fn check_distinct(&self) -> Result<()> {
        for column in &self.known {
            let first = self.get(column.role).unwrap_or(column);
            require!(
                first.index == column.index,
                "the columns {} and {} mean the same; choose one, as in --trajectory-columns {}={}",
                self.label(first),
                self.label(column),
                column.role.name(),
                first.index + 1
            );
        }
        Ok(())
    }

    /// Names a role that has no column, or two.
    pub fn check(&self) -> Result<()> {
        self.check_distinct()?;
        let Some(&role) = self.missing().first() else { return Ok(()) };
        let name = if role == Role::Time { "time or frame" } else { role.name() };
        let place = match &self.headings[..] {
            [] => "those that are named".to_owned(),
            headings => format!("{:?}", &headings[..headings.len().min(MAX_LISTED_HEADINGS)]),
        };
        let or_else = if role == Role::Id { ", or as id= for a table of one agent" } else { "" };
        let problem = format!("the column {name} is missing from {place}");
        Err(Error::Argument(format!("{problem}; {HOW_TO_NAME}{or_else}")))
    }
}

/// The runs of letters and digits in `text`, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// The role that a usual heading gives its column, and the unit that follows it.
pub(super) fn usual_role(heading: &str) -> Option<(Role, Option<f64>)> {
    recognise(&words(heading), USUAL_HEADINGS)
}

pub(super) fn recognise(words: &[String], headings: Headings) -> Option<(Role, Option<f64>)> {
    let (last, before) = words.split_last()?;
    let whole = words.concat();
    let stem = match before {
        [stem @ .., word] if word == "in" => stem.concat(),
        _ => before.concat(),
    };
    for &(role, names) in headings {
        if names.contains(&whole.as_str()) {
            return Some((role, None));
        }
        if names.contains(&stem.as_str())
            && let Some(unit) = role.unit(last)
        {
            return Some((role, Some(unit)));
        }
    }
    None
}
