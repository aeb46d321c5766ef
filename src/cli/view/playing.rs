//! Plays a crowd for a film, beside one with no secondary motion.

use crate::cli::args::ViewArgs;
use crate::cli::console;
use crate::cli::setup::chain_ends;
use crate::formats::{Build, Surface};
use crate::pages::viewer::Film;
use crate::settings::{Config, OutputSettings};
use crate::{Crowd, Detail, Result, Rig, Transform};

/// Two equal crowds, of which the second has no secondary motion.
pub(super) struct Players(pub [Crowd; 2]);

impl Players {
    pub fn new(
        rig: &Rig,
        config: &Config,
        capacity: usize,
        args: &ViewArgs,
        mut populate: impl FnMut(&mut Crowd) -> Result<()>,
    ) -> Result<Self> {
        let output = OutputSettings { slots: 2, ..OutputSettings::default() };
        let config = Config { output, ..config.clone() };
        let mut solved = args.machine.crowd(rig, &config, capacity)?;
        let mut source = Crowd::new(rig, &config, capacity)?;
        source.set_simd(solved.simd())?;
        populate(&mut solved)?;
        populate(&mut source)?;
        source.set_details(&Vec::from_iter(source.ids()), &vec![Detail::PoseOnly; capacity])?;
        Ok(Self([solved, source]))
    }

    pub fn solved(&self) -> &Crowd {
        &self.0[0]
    }

    /// Runs `step` on both crowds until `film` is whole.
    pub fn shoot(
        &mut self,
        film: &mut Film,
        step: impl Fn(&mut Crowd) -> Result<()>,
    ) -> Result<()> {
        let progress = console::progress(Some(film.window.end as u64));
        for index in 0..film.window.end {
            for crowd in &mut self.0 {
                step(crowd)?;
            }
            let [solved, source] = self.0.each_ref().map(Crowd::frame);
            if let Some(frame) = solved {
                film.add(index, &frame, self.solved().events(), source.as_ref());
            }
            progress.inc(1);
        }
        Ok(())
    }

    /// The simple body, on the bones that the first character has now.
    pub fn simple_body(&self) -> Result<Surface> {
        let crowd = &self.0[1];
        let rest = crowd.rig().skeleton().rest_pose();
        let rest = Vec::from_iter(rest.into_iter().map(Transform::narrow));
        let frame = crowd.frame();
        let pose = frame.as_ref().and_then(|frame| frame.pose(0)).unwrap_or(&rest);
        let schema = crowd.schema();
        let build =
            Build { names: &schema.joints, parents: &schema.parents, rest: Some(&rest), pose };
        simple_body(build, crowd.config())
    }
}

pub(super) fn simple_body(build: Build, config: &Config) -> Result<Surface> {
    let anchors = Vec::from_iter(chain_ends(config).into_iter().map(|(anchor, _)| anchor.as_str()));
    Surface::simple(build, &anchors)
}
