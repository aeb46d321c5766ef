//! Who is in a run's crowd, and what moves them.

use std::path::Path;

use super::args::RunArgs;
use super::clips::Choice;
use super::console::{self, count, rounded};
use super::ground::RunGround;
use super::scenes::{Direction, Scene};
use crate::error::require;
use crate::scene::Director;
use crate::settings::{Config, Usage};
use crate::{Crowd, Result, Rig, Trajectories, TrajectoryOptions, TrajectoryPlayer};

pub(super) enum Cast {
    Scene(Direction),
    Agents(Box<TrajectoryPlayer>),
}

impl Cast {
    pub fn assemble(args: &RunArgs) -> Result<(Crowd, Self)> {
        let standard = args.files.is_empty();
        require!(!standard || args.import.skeleton.is_none(), "--skeleton needs a FILE with clips");
        let usage = Usage::Run {
            trajectories: args.trajectories.is_some(),
            realtime: args.realtime,
            ground: args.ground.ground.is_some(),
        };
        let scene = args.scene.unwrap_or_default();
        require!(
            scene == Scene::Standard || args.ground.ground.is_none(),
            "the busy scene sets every root itself, so it cannot stand on a ground"
        );
        let ground = RunGround::load(&args.ground)?;
        let rig = if scene == Scene::Standard {
            let choice = args.clip.as_deref().map_or(Choice::All, Choice::Named);
            let mut fitting = args.import.fitting(&args.settings)?;
            fitting.needs_one_body = args.trajectories.is_some();
            args.import.rig(&args.files, choice, &fitting)?.0
        } else {
            scene.rig()
        };
        let config = if standard {
            args.settings.config_of(usage, scene)?
        } else {
            args.settings.config_for(usage, Some(rig.skeleton()))?
        };
        if let Some(path) = &args.trajectories {
            let (mut crowd, cast) = Self::follow(path, args, &rig, config)?;
            if let (Some(ground), Self::Agents(player)) = (&ground, &cast) {
                ground.lay_under_table(&mut crowd, player.table())?;
            }
            return Ok((crowd, cast));
        }
        let characters = args.characters.map_or(if standard { 10_000 } else { 1000 }, Into::into);
        let mut crowd = args.machine.crowd(&rig, &config, characters)?;
        let direction = if standard {
            scene.populate(&mut crowd, characters, args.seed)?
        } else {
            let mut director = Director::plain(args.seed);
            director.populate(&mut crowd)?;
            Direction::Standard(director)
        };
        if let Some(ground) = &ground {
            ground.lay_under_crowd(&mut crowd)?;
        }
        Ok((crowd, Self::Scene(direction)))
    }

    fn follow(path: &Path, args: &RunArgs, rig: &Rig, config: Config) -> Result<(Crowd, Self)> {
        let mut options =
            TrajectoryOptions { fps: args.trajectory_fps, unit: args.trajectory_unit };
        if args.files.is_empty() {
            let import = &args.import;
            require!(
                import.up.is_none() && import.forward.is_none(),
                "--up and --forward are for clips; a table's ground is always XY"
            );
            require!(
                import.array_options() == Default::default(),
                "--array and --body-model are for clips, and no FILE was given"
            );
            options = TrajectoryOptions {
                fps: options.fps.or(import.fps),
                unit: options.unit.or(import.unit),
            };
        }
        let columns = args.trajectory_columns.clone().unwrap_or_default();
        let table = Trajectories::read(path, &options, &columns)?;
        let (agents, seconds) = (count(table.agents().len(), "agent"), rounded(table.duration()));
        let (start, notes) = (table.start_time(), table.notes().join("; "));
        console::note(format_args!(
            "{}: {agents} for {seconds} s from {start} s; {notes}",
            path.display()
        ));
        for warning in table.warnings() {
            console::warn(format_args!("{}: {warning}", path.display()));
        }

        let needed = table.most_at_once(config.simulation.fixed_rate_hz);
        let crowd = args.machine.crowd(rig, &config, args.characters.map_or(needed, Into::into))?;
        let player = TrajectoryPlayer::new(table, &crowd, args.seed)?;
        for note in crowd.gait_notes()? {
            console::note(note);
        }
        console::warn_all(crowd.gait_warnings()?);
        console::warn_all(player.warnings());
        Ok((crowd, Self::Agents(Box::new(player))))
    }

    pub fn step(&mut self, crowd: &mut Crowd) -> Result<()> {
        match self {
            Self::Scene(direction) => direction.step(crowd),
            Self::Agents(player) => player.step(crowd).map(drop),
        }
    }

    /// How many of a table's agents have come so far.
    pub fn arrivals(&self) -> u64 {
        match self {
            Self::Scene(_) => 0,
            Self::Agents(player) => player.arrivals() as u64,
        }
    }
}
