//! A crowd's events, by name.

use afterswing::Crowd;
use glam::Vec3;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub time: f64,
    pub kind: String,
    pub region: Option<String>,
    pub magnitude: f32,
    pub direction: Vec3,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log(pub Vec<Entry>);

impl Log {
    /// Adds the events of the crowd's latest call.
    pub fn note(&mut self, crowd: &Crowd) {
        let schema = crowd.schema();
        self.0.extend(crowd.events().iter().map(|event| Entry {
            time: (event.step + 1) as f64 / schema.fixed_rate_hz,
            kind: schema.event_kinds[event.kind as usize].clone(),
            region: schema.regions.get(event.region as usize).cloned(),
            magnitude: event.magnitude,
            direction: event.direction.into(),
        }));
    }

    /// The entries whose kind starts with `kind`.
    pub fn of(&self, kind: &str) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(move |entry| entry.kind.starts_with(kind))
    }

    pub fn count(&self, kind: &str) -> usize {
        self.of(kind).count()
    }

    #[track_caller]
    pub fn first(&self, kind: &str) -> &Entry {
        self.of(kind).next().unwrap_or_else(|| panic!("no {kind} in {self:?}"))
    }

    #[track_caller]
    pub fn only(&self, kind: &str) -> &Entry {
        assert_eq!(self.count(kind), 1, "{kind} in {self:?}");
        self.first(kind)
    }

    /// The stages entered, each by its number.
    pub fn stages(&self) -> String {
        let names = ["StartingPose", "Anticipation", "Action", "Overshoot", "Recoil", "Settle"];
        let number = |entry: &Entry| names.iter().position(|name| entry.kind[6..] == **name);
        self.of("Stage.").map(|entry| number(entry).unwrap().to_string()).collect()
    }
}
