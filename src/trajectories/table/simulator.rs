//! The headings that Vadere, SUMO and Viswalk write. All three use metres and seconds.

use super::columns::{Column, Headings, Role, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Simulator {
    Vadere,
    Sumo,
    Viswalk,
}

/// Files from before footsteps have a `timeStep` and one position in a row.
const VADERE: Headings = &[
    (Role::Id, &["pedestrianid"]),
    (Role::Time, &["simtime"]),
    (Role::Frame, &["timestep"]),
    (Role::X, &["startx", "x"]),
    (Role::Y, &["starty", "y"]),
    (Role::EndTime, &["endtime"]),
    (Role::EndX, &["endx"]),
    (Role::EndY, &["endy"]),
];

const SUMO: Headings = &[
    (Role::Id, &["id"]),
    (Role::Time, &["timesteptime", "time"]),
    (Role::X, &["x"]),
    (Role::Y, &["y"]),
    (Role::Height, &["z"]),
    (Role::Bearing, &["angle"]),
];

const VISWALK: Headings = &[(Role::Id, &["no"]), (Role::Time, &["simsec"])];
/// The points of a body that Viswalk can record, best first. Each is one column of `x y z`, or
/// three whose headings end in the axis.
const VISWALK_POINTS: [&str; 4] = ["coordcent", "coordcenter", "coordfront", "coordrear"];

impl Simulator {
    pub fn of(headings: &[String]) -> Option<Self> {
        let has = |simulator: Self, name: &str| simulator.find(headings, name).is_some();
        let vadere = |name: &str| has(Self::Vadere, name);
        let sumo = |name: &str| has(Self::Sumo, name);
        if vadere("pedestrianid")
            && (vadere("startx") || vadere("timestep") && !vadere("time") && !vadere("frame"))
        {
            Some(Self::Vadere)
        } else if sumo("timesteptime") || ["time", "angle", "pos", "slope"].into_iter().all(sumo) {
            Some(Self::Sumo)
        } else if has(Self::Viswalk, "simsec") && has(Self::Viswalk, "no") {
            Some(Self::Viswalk)
        } else {
            None
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Vadere => "Vadere",
            Self::Sumo => "SUMO",
            Self::Viswalk => "Viswalk",
        }
    }

    /// The index of the heading that is `name`, but for what the simulator adds to it.
    pub fn find(self, headings: &[String], name: &str) -> Option<usize> {
        // xml2csv gives persons columns of their own, beside those of vehicles.
        let has_persons = self == Self::Sumo && headings.iter().any(|it| letters(it) == "personid");
        let prefix = if has_persons { "person" } else { "vehicle" };
        headings.iter().position(|heading| match self {
            Self::Vadere => letters(heading.split("-PID").next().unwrap_or(heading)) == name,
            Self::Viswalk => letters(heading.rsplit(':').next().unwrap_or(heading)) == name,
            Self::Sumo => {
                let heading = letters(heading);
                heading.strip_prefix(prefix).unwrap_or(&heading) == name
            }
        })
    }

    pub fn columns(self, headings: &[String]) -> Vec<Column> {
        let names = match self {
            Self::Vadere => VADERE,
            Self::Sumo => SUMO,
            Self::Viswalk => VISWALK,
        };
        let mut columns = Vec::new();
        for &(role, names) in names {
            if let Some(index) = names.iter().find_map(|name| self.find(headings, name)) {
                columns.push(Column::new(role, index));
            }
        }
        if self == Self::Viswalk {
            let mut points = VISWALK_POINTS.iter().map(|point| viswalk_point(headings, point));
            columns.extend(points.find(|axes| axes.len() >= 2).unwrap_or_default());
        }
        columns
    }

    /// The columns of traits that the simulator heads in its own way.
    pub fn trait_columns(self, headings: &[String]) -> Vec<Column> {
        let names: &[(Role, &str)] = match self {
            Self::Vadere => &[],
            Self::Sumo => &[(Role::Type, "type")],
            Self::Viswalk => &[(Role::Type, "pedtype"), (Role::Stature, "height")],
        };
        let find = |&(role, name)| Some(Column::new(role, self.find(headings, name)?));
        names.iter().filter_map(find).collect()
    }
}

/// A heading without case or punctuation.
pub(super) fn letters(heading: &str) -> String {
    words(heading).concat()
}

fn viswalk_point(headings: &[String], point: &str) -> Vec<Column> {
    let find = |name: &str| Simulator::Viswalk.find(headings, name);
    let mut columns = Vec::new();
    for (part, role) in [Role::X, Role::Y, Role::Height].into_iter().enumerate() {
        if let Some(index) = find(&format!("{point}{}", role.name())) {
            columns.push(Column::new(role, index));
        } else if let Some(index) = find(point) {
            columns.push(Column { part: Some(part), ..Column::new(role, index) });
        }
    }
    columns
}
