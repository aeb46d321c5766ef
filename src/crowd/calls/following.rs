//! Following a simulator's agents.

use std::num::NonZeroU64;

use xxhash_rust::xxh3::xxh3_64;

use crate::crowd::agent::Agent;
use crate::crowd::engine::Crowd;
use crate::crowd::presence::{Known, Presence};
use crate::crowd::spawn::Spawn;
use crate::crowd::stages::follow::{Follower, Waypoint};
use crate::error::require;
use crate::math::wrap_angle;
use crate::{CharacterId, Error, Result, Root};

/// The longest way ahead that points can be given for, in seconds.
const MAX_SECONDS: f64 = 10.0;
/// An agent that gets further than a teleport's distance, even at this many m/s, has not walked there.
const MAX_SPEED: f64 = 12.0;
/// What frames call agent 0, since an id of 0 means an empty row there.
const AGENT_ZERO: NonZeroU64 = NonZeroU64::new(1 << 63).unwrap();

impl Crowd {
    /// Says where every one of a simulator's agents will be in so many `seconds`. Then let that time
    /// pass with [`Crowd::advance`], in one tick or in several; none of it is dropped.
    ///
    /// An agent that is new gets a character, and one that is no longer listed loses its own. The others
    /// walk to their points in straight lines, and stay there. Frames and events carry each agent's own
    /// id, or 2⁶³ for agent 0. Other characters of the crowd are left alone.
    ///
    /// The first call takes about as long as preparing the rig did, since it cuts gaits from the clips.
    ///
    /// ```
    /// use afterswing::{Agent, Crowd, scene, settings::Config};
    ///
    /// let mut crowd = Crowd::new(&scene::standard_rig(), &Config::default(), 10)?;
    /// for tick in 0..20 {
    ///     crowd.follow(&[Agent::at(7, [0.0, 0.0, 0.12 * f64::from(tick)])], 0.1)?;
    ///     crowd.advance(0.1)?;
    /// }
    /// let character = crowd.agent(7).expect("agent 7 is present");
    /// assert_eq!(crowd.root(character)?.position, [0.0, 0.0, 0.12 * 19.0]);
    /// # Ok::<(), afterswing::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `seconds` is outside 0 to 10, an agent is listed twice or has an unusable value, or the crowd
    /// has no room for all. Also as for [`Crowd::gait_notes`].
    pub fn follow(&mut self, agents: &[Agent], seconds: f64) -> Result<()> {
        require!(
            (0.0..=MAX_SECONDS).contains(&seconds),
            "{seconds} s ahead is outside 0 to {MAX_SECONDS}"
        );
        let mut listed = std::mem::take(&mut self.spare_agent_list);
        let result = self.match_agents(agents, &mut listed).and_then(|arrivals| {
            self.learn_gaits()?;
            self.lead(agents, &mut listed, &arrivals, seconds)
        });
        self.spare_agent_list = listed;
        result
    }

    /// The character of an agent that the latest call to [`Crowd::follow`] listed.
    pub fn agent(&self, id: u64) -> Option<CharacterId> {
        self.presence.character(id).filter(|&character| self.contains(character))
    }

    /// Finds the agents among the characters, after a restore.
    pub(in crate::crowd) fn recall_agents(&mut self) {
        let mut presence = Presence::default();
        let mut listed = Vec::new();
        for (character, seat) in self.roster.seats() {
            if let Some(follower) = self.roster.block(seat).tables.follow.followers.get(seat.lane())
            {
                presence.add(follower.agent, character);
                presence.arrival = follower.to.time.min(self.clock.now + MAX_SECONDS);
                listed.push((follower.agent, character));
            }
        }
        if !listed.is_empty() {
            presence.list(&mut listed, self.capacity());
        }
        self.presence = presence;
    }

    /// Checks the agents, and lists each with its character. Returns the indexes of those that have none yet.
    fn match_agents(
        &mut self,
        agents: &[Agent],
        listed: &mut Vec<(u64, CharacterId)>,
    ) -> Result<Vec<usize>> {
        let fault = |id: u64, problem: &dyn std::fmt::Display| {
            Error::Argument(format!("agent {id}: {problem}"))
        };
        let mut arrivals = Vec::new();
        listed.resize(agents.len(), Default::default());
        self.presence.begin_call();
        for (index, (agent, entry)) in agents.iter().zip(listed).enumerate() {
            agent.check().map_err(|error| fault(agent.id, &error))?;
            match self.presence.name(agent.id) {
                Known::As(character) if self.roster.locate(character).is_ok() => {
                    *entry = (agent.id, character);
                }
                Known::Twice => return Err(fault(agent.id, &"it is listed twice")),
                _ => {
                    let types = self.config.trajectories.types.len();
                    agent.check_arrival(types).map_err(|error| fault(agent.id, &error))?;
                    *entry = (agent.id, CharacterId::default());
                    arrivals.push(index);
                }
            }
        }
        if arrivals.is_empty() {
            return Ok(arrivals);
        }
        let mut ids = Vec::from_iter(arrivals.iter().map(|&index| agents[index].id));
        ids.sort_unstable();
        if let Some(&[twice, _]) = ids.array_windows().find(|[a, b]| a == b) {
            return Err(fault(twice, &"it is listed twice"));
        }
        let leaving =
            self.presence.unnamed().filter(|&(_, character)| self.contains(character)).count();
        let needed = self.len() - leaving + arrivals.len();
        if needed > self.capacity() {
            let capacity = self.capacity();
            return Err(Error::Limit(format!(
                "the crowd has room for {capacity}, and would hold {needed}"
            )));
        }
        Ok(arrivals)
    }

    fn lead(
        &mut self,
        agents: &[Agent],
        listed: &mut Vec<(u64, CharacterId)>,
        arrivals: &[usize],
        seconds: f64,
    ) -> Result<()> {
        let mut leaving = Vec::from_iter(self.presence.unnamed());
        // The order decides who gets which row next, so it must not depend on what a snapshot forgets.
        leaving.sort_unstable_by_key(|(_, character)| character.row());
        for (agent, character) in leaving {
            self.presence.remove(agent);
            if self.contains(character) {
                self.despawn(character)?;
            }
        }
        for &index in arrivals {
            listed[index].1 = self.admit(&agents[index])?;
        }
        let now = self.clock.now;
        let time = now + seconds;
        let reach =
            self.config.simulation.component_teleport_distance_threshold() + MAX_SPEED * seconds;
        for (agent, &(_, character)) in agents.iter().zip(&*listed) {
            let (block, lane, _) = self.touch(character)?;
            if let Some(follower) = block.tables.follow.followers.get_mut(lane) {
                follower.from = follower.at(now);
                follower.to = Waypoint {
                    time,
                    position: agent.position,
                    heading: agent.heading.map(wrap_angle),
                };
                follower.is_on_ground = agent.is_on_ground;
                // Spread over several steps, a teleport would pass under the threshold in each.
                if follower.from.position.distance_squared(agent.position) > reach * reach {
                    follower.from = Waypoint { time: now, ..follower.to };
                }
            }
        }
        self.presence.list(listed, self.capacity());
        self.presence.arrival = if agents.is_empty() { 0.0 } else { time };
        Ok(())
    }

    fn admit(&mut self, agent: &Agent) -> Result<CharacterId> {
        let hash = xxh3_64(bytemuck::bytes_of(&[agent.seed, agent.id]));
        let styles = self.gaits()?.styles[agent.kind.map_or(0, |kind| kind + 1)].clone();
        let course = libm::atan2(agent.velocity.x, agent.velocity.z);
        let heading = agent.heading.or(agent.first_heading).unwrap_or(course);
        let root = Root::new(agent.position.into(), wrap_angle(heading).to_degrees());
        let label = NonZeroU64::new(agent.id).or(Some(AGENT_ZERO));
        let character = self.spawn(Spawn { label, ..Spawn::at(root).scale(agent.scale) })?;
        let here = Waypoint {
            time: self.clock.now,
            position: agent.position,
            heading: agent.heading.map(wrap_angle),
        };
        let follower = Follower {
            agent: agent.id,
            from: here,
            to: here,
            is_on_ground: agent.is_on_ground,
            warps: None,
            ladder: styles.start + (hash as u32) as usize % styles.len(),
            gait: 0,
            first_phase: (hash >> 40) as f64 / f64::from(1 << 24),
            start: Some(agent.velocity),
        };
        let (block, lane, _) = self.touch(character)?;
        block.tables.follow.followers.set(lane, Some(follower));
        self.presence.add(agent.id, character);
        Ok(character)
    }
}
