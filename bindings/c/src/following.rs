//! Following a simulator's agents.

use std::ffi::c_char;

use afterswing::{Agent, CharacterId};

use crate::AfterswingCrowd;
use crate::boundary::{
    AfterswingStatus, Out, Outcome, bad_argument, c_string, check_reserved, guard, many, one,
    one_mut,
};

/// Where one of a simulator's agents is going to be. Start from `afterswing_default_agent`. Its
/// velocity, scale, type and seed count only in the call in which it arrives.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingAgent {
    /// What the simulator calls the agent. Frames and events carry it, or 2^63 for agent 0.
    pub id: u64,
    /// The agent's point on the floor, in world space.
    pub position: [f64; 3],
    /// Whether the height comes from the crowd's ground, on the storey of `position`.
    pub on_ground: bool,
    /// Whether the agent faces `heading`, in place of the way that it goes.
    pub has_heading: bool,
    /// Degrees from +Z toward +X.
    pub heading: f64,
    /// The velocity to arrive with, in m/s and world axes.
    pub velocity: [f64; 3],
    /// A factor on the character's size.
    pub scale: f32,
    /// The handle of the agent's type, or -1.
    pub agent_type: i32,
    /// With the id, this decides which of several fitting clips the agent gets, and where it
    /// starts.
    pub seed: u64,
    /// Must be zero.
    pub reserved: [u64; 2],
}

impl AfterswingAgent {
    fn checked(&self) -> Outcome<Agent> {
        check_reserved(&self.reserved, "an agent")?;
        let mut agent = Agent::at(self.id, self.position)
            .velocity(self.velocity)
            .scale(self.scale)
            .seed(self.seed);
        if self.on_ground {
            agent = agent.on_ground();
        }
        if self.has_heading {
            agent = agent.heading(self.heading);
        }
        match self.agent_type {
            -1 => Ok(agent),
            handle @ 0.. => Ok(agent.of_type(handle as usize)),
            other => Err(bad_argument(format!("there is no agent type {other}"))),
        }
    }
}

/// An agent that stands at the origin, at scale 1, with no heading and no type.
#[unsafe(no_mangle)]
pub extern "C" fn afterswing_default_agent(id: u64) -> AfterswingAgent {
    AfterswingAgent {
        id,
        position: [0.0; 3],
        on_ground: false,
        has_heading: false,
        heading: 0.0,
        velocity: [0.0; 3],
        scale: 1.0,
        agent_type: -1,
        seed: 0,
        reserved: [0; 2],
    }
}

/// Says where every agent will be in so many `seconds`, up to 10. Then let that time pass. An agent
/// that is new gets a character, and one that is no longer listed loses its own.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `agents` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_follow(
    crowd: *mut AfterswingCrowd,
    count: usize,
    agents: *const AfterswingAgent,
    seconds: f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of the array.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, pool, .. } = one_mut(crowd, "crowd")?;
        let agents = many(agents, count, "agents")?.iter().map(AfterswingAgent::checked);
        let agents = agents.collect::<Outcome<Vec<_>>>()?;
        Ok(pool.threads()?.install(|| crowd.follow(&agents, seconds))?)
    })
}

/// Writes the id of each agent's character, or 0 for an agent that is not present.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `agents` must have `count` entries,
/// and `ids` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_agents(
    crowd: *const AfterswingCrowd,
    count: usize,
    agents: *const u64,
    ids: *mut u64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let crowd = &one(crowd, "crowd")?.crowd;
        let character = |&agent: &u64| crowd.agent(agent).map_or(0, CharacterId::to_bits);
        // The caller may look agents up in place.
        let found = Vec::from_iter(many(agents, count, "agents")?.iter().map(character));
        Out::new(ids, count, "ids")?.fill(found);
        Ok(())
    })
}

/// Points at lines of text: which clips agents use, and what keeps them from walking as well as
/// they could. Either pointer may be null. The text is valid until this call is repeated.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `notes` and `warnings` must each be
/// null or have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_gait_notes(
    crowd: *mut AfterswingCrowd,
    notes: *mut *const c_char,
    warnings: *mut *const c_char,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for room for the results.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, pool, lent, .. } = one_mut(crowd, "crowd")?;
        let notes = Out::optional(notes, 1, "notes")?;
        let warnings = Out::optional(warnings, 1, "warnings")?;
        let crowd = &*crowd;
        lent.gait_notes = c_string(&pool.threads()?.install(|| crowd.gait_notes())?.join("\n"));
        lent.gait_warnings = c_string(&crowd.gait_warnings()?.join("\n"));
        notes.fill([lent.gait_notes.as_ptr()]);
        warnings.fill([lent.gait_warnings.as_ptr()]);
        Ok(())
    })
}
