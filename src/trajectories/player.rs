//! Tells a crowd, step by step, where a table's agents are.

use std::collections::BTreeSet;
use std::fs::File;

use glam::DVec3;

use super::Trajectories;
use super::store::{Point, Reader, Track};
use crate::error::require;
use crate::math::wrap_angle;
use crate::{Agent, CharacterId, Crowd, Result};

/// A message lists no more of a table's types than this.
const MAX_LISTED_TYPES: usize = 10;

/// The two points of a track between which the time lies.
#[derive(Debug)]
struct Segment {
    from: Point,
    to: Point,
    /// The share of the way between them that a second covers.
    rate: f64,
    /// The first's heading and the turn to the second's, in radians.
    heading: Option<(f64, f64)>,
    rest: Reader,
}

impl Segment {
    fn first(track: &Track, file: &File) -> Result<Self> {
        let mut rest = Reader::new(track.points.clone());
        let from = rest.next(file)?.expect("a track has a point");
        let to = rest.next(file)?.unwrap_or(from);
        let mut segment = Self { from, to, rate: 0.0, heading: None, rest };
        segment.read_to(from.time, file)?;
        Ok(segment)
    }

    /// Moves an agent to where it is at `time`, which never goes back. Before and after the track, its
    /// ends hold.
    #[inline(always)]
    fn seek(&mut self, time: f64, file: &File, agent: &mut Agent) -> Result<()> {
        if time > self.to.time {
            self.read_to(time, file)?;
        }
        let Self { from, to, .. } = self;
        let share = ((time - from.time) * self.rate).clamp(0.0, 1.0);
        agent.position = from.position.lerp(to.position, share);
        agent.heading = self.heading.map(|(first, turn)| first + turn * share);
        Ok(())
    }

    /// Moves on to the points around `time`, or to the track's last two.
    #[inline(never)]
    fn read_to(&mut self, time: f64, file: &File) -> Result<()> {
        while time > self.to.time
            && let Some(next) = self.rest.next(file)?
        {
            self.from = std::mem::replace(&mut self.to, next);
        }
        let Self { from, to, .. } = self;
        self.rate = 1.0 / (to.time - from.time).max(1e-9);
        self.heading = match (from.heading(), to.heading()) {
            (Some(from), Some(to)) => Some((from, wrap_angle(to - from))),
            (from, to) => from.or(to).map(|only| (only, 0.0)),
        };
        Ok(())
    }

    fn velocity(&self) -> DVec3 {
        let velocity = (self.to.position - self.from.position) / (self.to.time - self.from.time);
        if velocity.is_finite() { velocity.clamp_length_max(1e3) } else { DVec3::ZERO }
    }
}

#[derive(Debug)]
struct Walker {
    /// It has one once the crowd has heard of it.
    character: Option<CharacterId>,
    /// The step in which it is gone.
    end: u64,
    segment: Segment,
}

/// Makes a crowd [follow](Crowd::follow) a table's agents as they come and go.
///
/// Frames and events carry each agent's id from [`Trajectories::agents`], not a [`CharacterId`].
#[derive(Debug)]
pub struct TrajectoryPlayer {
    table: Trajectories,
    seed: u64,
    rate: f64,
    /// The standing height of an agent at scale 1, in metres.
    height: f64,
    warnings: Vec<String>,
    /// Steps run, and in all.
    step: u64,
    steps: u64,
    /// How many agents have arrived.
    arrived: usize,
    /// Both have an entry for each agent that is present.
    walkers: Vec<Walker>,
    agents: Vec<Agent>,
}

impl TrajectoryPlayer {
    /// Prepares to play `table` on `crowd`. `seed` decides which of several fitting clips each agent
    /// gets, and where in its stride it starts.
    ///
    /// # Errors
    ///
    /// If the crowd has no room for [`Trajectories::most_at_once`] more characters, and as for
    /// [`Crowd::gait_notes`].
    pub fn new(table: Trajectories, crowd: &Crowd, seed: u64) -> Result<Self> {
        let room = crowd.capacity() - crowd.len();
        let rate = crowd.config().simulation.fixed_rate_hz;
        let needed = table.most_at_once(rate);
        require!(
            needed <= room,
            "the table has {needed} agents at once, and the crowd room for {room}"
        );
        Ok(Self {
            height: crowd.agent_height()?,
            warnings: Vec::from_iter(unknown_types(&table, crowd)),
            steps: table.steps(rate),
            table,
            seed,
            rate,
            step: 0,
            arrived: 0,
            walkers: Vec::new(),
            agents: Vec::new(),
        })
    }

    /// The table that this player plays.
    pub fn table(&self) -> &Trajectories {
        &self.table
    }

    /// What the table asks for and the crowd cannot give, in words.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The id of each agent that is present, with its character.
    pub fn characters(&self) -> impl Iterator<Item = (u64, CharacterId)> {
        let present = self.agents.iter().zip(&self.walkers);
        present.filter_map(|(agent, walker)| Some((agent.id, walker.character?)))
    }

    /// Runs one step of the crowd. Once the table has ended, it does nothing and returns false.
    ///
    /// # Errors
    ///
    /// If the table's temporary file cannot be read, or the crowd refuses an agent, as it does when
    /// other characters have taken its room.
    pub fn step(&mut self, crowd: &mut Crowd) -> Result<bool> {
        if self.step == self.steps {
            return Ok(false);
        }
        let time = self.table.start_time() + (self.step + 1) as f64 / self.rate;
        // One that the caller has despawned stays away.
        let stays = |walker: &Walker| {
            walker.end > self.step && walker.character.is_none_or(|it| crowd.contains(it))
        };
        if let Some(first) = self.walkers.iter().position(|walker| !stays(walker)) {
            let mut kept = first;
            for index in first..self.walkers.len() {
                if stays(&self.walkers[index]) {
                    self.walkers.swap(kept, index);
                    self.agents[kept] = self.agents[index];
                    kept += 1;
                }
            }
            self.walkers.truncate(kept);
            self.agents.truncate(kept);
        }
        let store = &self.table.store;
        for (walker, agent) in self.walkers.iter_mut().zip(&mut self.agents) {
            walker.segment.seek(time, &store.file, agent)?;
        }
        while let Some(track) = store.tracks.get(self.arrived)
            && self.table.stay(track, self.rate).0 <= self.step
        {
            let (walker, agent) = self.admit(track, time, crowd)?;
            self.walkers.push(walker);
            self.agents.push(agent);
            self.arrived += 1;
        }

        crowd.follow(&self.agents, 1.0 / self.rate)?;
        let newest_first = self.walkers.iter_mut().zip(&self.agents).rev();
        for (walker, agent) in newest_first.take_while(|(walker, _)| walker.character.is_none()) {
            walker.character = crowd.agent(agent.id);
        }
        crowd.step();
        self.step += 1;
        Ok(true)
    }

    /// How many agents have come so far.
    #[cfg(feature = "cli")]
    pub(crate) fn arrivals(&self) -> usize {
        self.arrived
    }

    fn admit(&self, track: &Track, time: f64, crowd: &Crowd) -> Result<(Walker, Agent)> {
        let file = &self.table.store.file;
        let traits = self.table.traits(track.id.get());
        let by_stature = traits.stature.map(|stature| stature / self.height);
        let scale = traits.scale.or(by_stature).unwrap_or(1.0).clamp(1e-3, 1e3);
        let mut agent = Agent::at(track.id.get(), [0.0; 3]).seed(self.seed).scale(scale as f32);
        let mut segment = Segment::first(track, file)?;
        segment.seek(time, file, &mut agent)?;
        agent.velocity = segment.velocity().with_y(0.0);
        agent.first_heading = track.first_way.map(|way| libm::atan2(way.x, way.z));
        agent.is_on_ground = !self.table.store.has_heights;
        agent.kind = traits.kind.as_deref().and_then(|name| find_type(name, crowd));
        let end = self.table.stay(track, self.rate).1;
        Ok((Walker { character: None, end, segment }, agent))
    }
}

fn find_type(name: &str, crowd: &Crowd) -> Option<usize> {
    crowd.config().trajectories.types.iter().position(|known| known.name == name)
}

/// A warning, if the table has types that the config lacks.
fn unknown_types(table: &Trajectories, crowd: &Crowd) -> Option<String> {
    let stated = table.agents().filter_map(|(_, id)| table.traits(id).kind.as_deref());
    let unknown = BTreeSet::from_iter(stated.filter(|name| find_type(name, crowd).is_none()));
    let mut listed =
        Vec::from_iter(unknown.iter().take(MAX_LISTED_TYPES).map(|it| format!("{it:?}")));
    if unknown.len() > MAX_LISTED_TYPES {
        listed.push(format!("and {} more", unknown.len() - MAX_LISTED_TYPES));
    }
    let names = listed.join(", ");
    (!unknown.is_empty()).then(|| {
        format!("these types are not in trajectories.types, and get the usual clips: {names}")
    })
}
