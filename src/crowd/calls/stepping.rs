//! Letting time pass: ticks of any length, and the fixed steps within them.

use crate::Result;
use crate::crowd::clock::Advance;
use crate::crowd::engine::Crowd;
use crate::crowd::roster::Block;
use crate::crowd::spawn::Detail;
use crate::crowd::stage::Step;
use crate::crowd::stages::movement::{Move, accept, proposal};
use crate::error::require;

type Collide<'a> = &'a mut dyn FnMut(&mut [Move]);

impl Crowd {
    /// Lets a tick of `seconds` pass, and runs the whole fixed steps that are due.
    ///
    /// Roots and poses that were set since the last call count as those at the end of this tick,
    /// and each step sees them interpolated to its own time.
    ///
    /// # Errors
    ///
    /// If `seconds` is outside 0 to 1e9.
    pub fn advance(&mut self, seconds: f64) -> Result<Advance> {
        self.advance_with(seconds, |_| Ok(()))
    }

    /// [`Crowd::advance`], with a look at the crowd after each step, as a
    /// [`Recorder`](crate::Recorder) needs.
    ///
    /// # Errors
    ///
    /// As for `advance`, or with the error of `after_step`. The remaining steps then stay due.
    pub fn advance_with(
        &mut self,
        seconds: f64,
        after_step: impl FnMut(&Self) -> Result<()>,
    ) -> Result<Advance> {
        self.run_tick(seconds, None, after_step)
    }

    /// [`Crowd::advance_with`] for a caller with its own collision. Before each step's poses,
    /// `collide` gets every move that the crowd proposes, in row order, and may change where each
    /// ends. A move that it changes by over a millimetre across the ground counts as a reported
    /// collision. The ground, if there is one, comes after.
    ///
    /// # Errors
    ///
    /// As for [`Crowd::advance_with`].
    pub fn advance_against(
        &mut self,
        seconds: f64,
        mut collide: impl FnMut(&mut [Move]),
        after_step: impl FnMut(&Self) -> Result<()>,
    ) -> Result<Advance> {
        self.run_tick(seconds, Some(&mut collide), after_step)
    }

    /// Lets exactly one step's time pass, and runs that step.
    pub fn step(&mut self) {
        let seconds = self.config.simulation.fixed_delta_seconds();
        self.clock.now += seconds;
        self.clock.backlog += seconds;
        self.begin_tick();
        let (number, time) = self.clock.take_step(&self.config.simulation);
        self.run_step(number, time, false);
    }

    fn run_tick(
        &mut self,
        seconds: f64,
        mut collide: Option<Collide>,
        mut after_step: impl FnMut(&Self) -> Result<()>,
    ) -> Result<Advance> {
        require!((0.0..=1e9).contains(&seconds), "a frame of {seconds} s is outside 0 to 1e9");
        let settings = &self.config.simulation;
        // Agents' points cover the time until they arrive, however long a tick that makes.
        let covered = (self.presence.arrival - self.clock.now).clamp(0.0, seconds);
        let is_gap = settings.should_reset_for_pose_source_gap(covered, seconds);
        let advance = self.clock.admit(seconds, covered, settings);
        self.begin_tick();
        for substep in 0..advance.steps {
            let (number, time) = self.clock.take_step(&self.config.simulation);
            if let Some(collide) = &mut collide {
                self.propose(time, collide);
            }
            self.run_step(number, time, is_gap && substep == 0);
            after_step(self)?;
        }
        Ok(advance)
    }

    fn begin_tick(&mut self) {
        self.clock.ticks += 1;
        self.follow_tag_sources();
        self.events.clear();
        self.events_dropped = 0;
        self.stamp_supplied();
    }

    /// Gives newly supplied samples the time of the tick's end.
    fn stamp_supplied(&mut self) {
        let now = self.clock.now;
        if std::mem::take(&mut self.has_unstamped_movement) {
            for Block { characters, tables, .. } in self.roster.blocks_mut() {
                tables.input.stamp(characters, now, &self.stages.input.plan);
            }
        }
        if std::mem::take(&mut self.has_unstamped_overlays) {
            let holders = self.roster.blocks_mut().flat_map(|block| block.tables.items.iter_mut());
            for pose in holders.filter_map(|(_, holder)| holder.custom.as_mut()) {
                pose.stamp(now, &self.config.simulation);
            }
        }
    }

    /// Moves every root ahead of the step that ends at `time`, so that `collide` sees all at once.
    fn propose(&mut self, time: f64, collide: Collide) {
        let movement = &self.stages.input;
        let awake = &mut self.roster.tiers[..Detail::Asleep as usize];
        for block in awake.iter_mut().flat_map(|tier| &mut tier.blocks) {
            let led = block.tables.follow.followers.lanes();
            movement.move_ahead(&mut block.characters, &mut block.tables.input, led, time);
        }
        self.moves.clear();
        for (_, seat) in self.roster.seats() {
            let block = self.roster.block(seat);
            if let Some(moved) = block.tables.input.moved.get(seat.lane()) {
                self.moves.push(proposal(
                    &block.characters,
                    seat.lane(),
                    moved.start.position,
                    &movement.plan,
                ));
            }
        }
        collide(&mut self.moves);
        // The caller may have sorted them.
        for real in &self.moves {
            if let Ok((block, lane)) = self.roster.get_mut(real.id)
                && let Some(moved) = block.tables.input.moved.get(lane)
            {
                accept(&mut block.characters, lane, moved.start.position, real.to, &movement.plan);
            }
        }
    }

    fn run_step(&mut self, number: u64, time: f64, after_gap: bool) {
        self.roster.compact(&mut self.state);
        self.stages.start_step(number);
        self.runner.provide_scratch(&self.stages, &self.roster, self.publisher.layout.max_events());
        if self.publisher.repair() {
            self.republish_sleepers();
        }
        let is_published = number.is_multiple_of(self.config.output.every_nth_step.into());
        let is_streaming = self.publisher.is_streaming();
        let output = is_published.then(|| self.publisher.open());
        let step = Step {
            rig: &self.rig,
            model_rows: if self.stages.sample.plays_model_rows {
                self.rig.model_rows()
            } else {
                None
            },
            config: &self.config,
            ground: self.stages.input.plan.ground.as_deref(),
            isa: self.simd.1,
            detail: Detail::Full,
            number,
            tick: self.clock.ticks,
            time,
            after_gap,
            output: output.as_ref(),
            is_streaming,
        };
        let first_event = self.events.len();
        self.runner.run(&self.stages, step, &mut self.roster, &mut self.state, &mut self.events);
        for slot in self.stages.slots_mut() {
            slot.restarts = false;
        }
        self.settle_events(first_event);
        if is_published {
            self.publisher.close(number);
        }
    }

    /// Sorts a step's events before it cuts them short, so that what is kept does not depend on
    /// the threads.
    fn settle_events(&mut self, first: usize) {
        self.events[first..]
            .sort_unstable_by_key(|event| (event.id.row(), event.region, event.kind));
        let dropped =
            (self.events.len() - first).saturating_sub(self.publisher.layout.max_events());
        self.events.truncate(self.events.len() - dropped);
        if self.has_labels {
            for event in &mut self.events[first..] {
                if let Ok((block, lane)) = self.roster.get(event.id) {
                    event.id = block.characters.published_id(lane);
                }
            }
        }
        self.last_step_dropped = dropped as u64;
        self.events_dropped += self.last_step_dropped;
        self.publisher.add_events(&self.events[first..], self.last_step_dropped);
    }
}
