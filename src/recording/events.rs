//! The rows of `events.csv`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::files::as_text;
use crate::{CharacterId, Event, Schema};

pub(super) const COLUMNS: [&str; 9] =
    ["step", "time", "id", "kind", "region", "magnitude", "dx", "dy", "dz"];

#[derive(Serialize, Deserialize)]
pub(super) struct Row<'a> {
    pub step: u64,
    time: f64,
    id: u64,
    kind: Cow<'a, str>,
    region: Cow<'a, str>,
    magnitude: f32,
    dx: f32,
    dy: f32,
    dz: f32,
}

impl<'a> Row<'a> {
    pub fn new(event: &Event, schema: &'a Schema) -> Self {
        let region = usize::try_from(event.region).map_or("", |region| &schema.regions[region]);
        let [dx, dy, dz] = event.direction;
        Self {
            step: event.step,
            time: (event.step + 1) as f64 / schema.fixed_rate_hz,
            id: event.id.to_bits(),
            kind: as_text(&schema.event_kinds[event.kind as usize]),
            region: as_text(region),
            magnitude: event.magnitude,
            dx,
            dy,
            dz,
        }
    }

    /// `None` if the schema does not list the row's kind or region.
    pub fn to_event(&self, schema: &Schema) -> Option<Event> {
        let index = |names: &[String], name: &str| names.iter().position(|it| as_text(it) == name);
        Some(Event {
            step: self.step,
            id: CharacterId::from_bits(self.id),
            kind: index(&schema.event_kinds, &self.kind)? as u32,
            region: if self.region.is_empty() {
                -1
            } else {
                index(&schema.regions, &self.region)? as i32
            },
            magnitude: self.magnitude,
            direction: [self.dx, self.dy, self.dz],
        })
    }
}
