//! One clip with its secondary motion, frame by frame in world space.

use std::path::Path;

use glam::DVec3;

use crate::error::require;
use crate::math::DTransform;
use crate::rig::gait::{Contacts, Loop, Motion, Take};
use crate::rig::timeline::Moment;
use crate::settings::{Config, FeetSettings, OutputSettings};
use crate::{
    CharacterId, Clip, Crowd, Detail, Play, Result, Rig, Root, Simd, Skeleton, Spawn, Teleport,
    Transform, files, memory, npy,
};

/// A loop is played for this many seconds before it is baked, so that its start has a past.
const WARM_UP: f64 = 8.0;

/// How a clip is baked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BakeOptions {
    /// The baked frames per second. `None` is the clip's own rate.
    pub rate: Option<f64>,
    /// Whether the clip first loops for some seconds, so that the baked clip's end leads into its
    /// start. Of a take that is no loop, only its steadiest cycle of steps is baked.
    pub looping: bool,
    /// The instruction set to bake on. `None` is the widest that the CPU has.
    pub simd: Option<Simd>,
}

impl BakeOptions {
    /// The default options, at `rate` frames per second.
    pub fn at_rate(rate: f64) -> Self {
        Self { rate: Some(rate), ..Self::default() }
    }
}

/// A clip with secondary motion, as [`bake`] makes it.
///
/// It holds world-space frames for arrays, and the same frames parent-relative for animation files.
/// Working the second out from the first would lose precision in a clip far from the origin.
#[derive(Clone, Debug)]
pub struct Baked {
    source: Clip,
    rate: f64,
    joints: usize,
    transforms: Vec<Transform>,
    /// The same frames, parent-relative. Top-level joints are relative to `origin`.
    locals: Vec<Transform>,
    origin: Vec<Option<DVec3>>,
    warnings: Vec<String>,
}

impl Baked {
    /// The name of the clip that was baked.
    pub fn name(&self) -> &str {
        self.source.name()
    }

    /// The baked frames per second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Each baked frame's joints, in world space and metres.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[Transform]> {
        self.transforms.chunks_exact(self.joints)
    }

    /// Warnings about settings that are valid but may not do what was meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Writes the world-space frames as f32 `[frames, joints, 8]`. The file appears whole or not at
    /// all.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or `path` is a device, pipe or socket.
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_whole(path.as_ref(), |file| {
            file.write_all(&npy::header("<f4", &[self.frames().len(), self.joints, 8]))?;
            file.write_all(bytemuck::cast_slice(&self.transforms))
        })
    }

    /// A clip's own frames, with no secondary motion.
    #[cfg(feature = "import")]
    pub(crate) fn unchanged(clip: Clip, skeleton: &Skeleton) -> Self {
        let mut baked = Self::empty(&clip, skeleton, clip.fps(), clip.frames().len());
        for (frame, locals) in clip.frames().enumerate() {
            baked.locals.extend_from_slice(locals);
            baked
                .transforms
                .extend(baked.world(frame, skeleton).into_iter().map(Transform::narrow));
        }
        baked
    }

    /// With room for so many `frames`, and none yet.
    fn empty(source: &Clip, skeleton: &Skeleton, rate: f64, frames: usize) -> Self {
        let joints = source.joints();
        let origin =
            skeleton.joints().iter().map(|it| it.parent.is_none().then(|| source.origin().into()));
        Self {
            source: source.clone(),
            rate,
            joints,
            transforms: Vec::with_capacity(frames * joints),
            locals: Vec::with_capacity(frames * joints),
            origin: origin.collect(),
            warnings: Vec::new(),
        }
    }

    /// The clip that was baked.
    #[cfg(feature = "import")]
    pub(crate) fn source(&self) -> &Clip {
        &self.source
    }

    /// A joint relative to its parent, or to the world.
    pub(crate) fn local(&self, frame: usize, joint: usize) -> DTransform {
        let local = self.locals[frame * self.joints + joint].widen();
        DTransform { position: local.position + self.origin[joint].unwrap_or_default(), ..local }
    }

    /// A frame in world space, as precise far from the origin as near it.
    pub(crate) fn world(&self, frame: usize, skeleton: &Skeleton) -> Vec<DTransform> {
        let mut pose = Vec::from_iter((0..self.joints).map(|joint| self.local(frame, joint)));
        skeleton.compose(&mut pose);
        pose
    }
}

/// Plays one of a rig's clips once, and returns it with secondary motion.
///
/// The simulation steps at its fixed rate regardless. Frame `k` is the source at exactly
/// `k / rate`, plus the secondary change interpolated between the steps on either side.
///
/// # Errors
///
/// If the rig has no such clip, the rate is outside 0.001 to 100,000, or the CPU lacks the
/// instruction set. Also as [`Crowd::new`], and if the frames would not fit in memory.
pub fn bake(rig: &Rig, clip: usize, config: &Config, options: &BakeOptions) -> Result<Baked> {
    rig.check_clip(clip)?;
    if options.looping
        && rig.timelines()[clip].lap_is_cut
        && let Some((cycle, note)) = cut_loop(rig, clip, config)?
    {
        let mut baked =
            bake_whole(&Rig::new(rig.skeleton().clone(), vec![cycle])?, 0, config, options)?;
        baked.warnings.push(note);
        return Ok(baked);
    }
    bake_whole(rig, clip, config, options)
}

/// The steadiest cycle of a take that walks, runs or stands, with its seam closed, and a word on it.
fn cut_loop(rig: &Rig, clip: usize, config: &Config) -> Result<Option<(Clip, String)>> {
    let legs = config.feet.legs_of(rig.skeleton())?;
    if legs.is_empty() {
        return Ok(None);
    }
    let take = Take::of(rig, clip, &legs)?;
    let Some(Motion::Gait(cycle) | Motion::Stand(cycle)) = Motion::of(&take, &Contacts::of(&take))
    else {
        return Ok(None);
    };
    let note = format!(
        "clip {:?} is no loop, so only its steadiest cycle is baked: frames {} to {}, at {:.2} m/s",
        take.clip.name(),
        cycle.first,
        cycle.last,
        cycle.speed()
    );
    Ok(Some((Loop::closed_clip(&take, &cycle)?, note)))
}

fn bake_whole(rig: &Rig, clip: usize, config: &Config, options: &BakeOptions) -> Result<Baked> {
    let source = &rig.clips()[clip];
    let timeline = &rig.timelines()[clip];
    let skeleton = rig.skeleton();
    let rate = options.rate.unwrap_or(source.fps());
    let joints = source.joints();
    require!((1e-3..=1e5).contains(&rate), "a rate of {rate} is outside 0.001 to 100000");
    let frames = (source.duration() * rate + 0.001).floor() + 1.0;
    memory::check_fits(2.0 * frames * (joints * size_of::<Transform>()) as f64, "the baked clip")?;

    let loops = options.looping && !timeline.lap_is_cut;
    let mut simulation = Simulation::new(rig, clip, config, loops, options.simd)?;
    let mut baked = Baked::empty(source, skeleton, rate, frames as usize);
    baked.warnings = simulation.crowd.warnings().to_vec();
    if loops != options.looping {
        baked
            .warnings
            .push(format!("clip {:?} jumps, so it is not baked as a loop", source.name()));
    }
    let mut pose = vec![DTransform::IDENTITY; joints];
    for frame in 0..frames as usize {
        let time = frame as f64 / rate;
        rig.sample_source(clip, time, &mut pose);
        let share = simulation.reach(time, timeline.locate(time * timeline.fps))?;
        let [before, after] = &simulation.changes;
        let changes = before.iter().zip(after).map(|(before, &after)| before.lerp(after, share));
        baked.locals.extend(
            pose.iter().zip(changes).map(|(&local, it)| Transform::narrow(changed(local, it))),
        );
        let world = baked.world(frame, skeleton);
        baked.transforms.extend(world.into_iter().map(Transform::narrow));
    }
    Ok(baked)
}

/// Applies a secondary change, which is parent-relative so that interpolating it keeps bone
/// lengths.
fn changed(local: DTransform, change: DTransform) -> DTransform {
    let position = local.position + change.position;
    let rotation = local.rotation * change.rotation;
    DTransform { position, rotation, ..local }
}

/// Two characters on one clip, of which only one has secondary motion.
struct Simulation {
    crowd: Crowd,
    clip: usize,
    /// The steps that ran before time 0.
    warm_up: u64,
    solved: CharacterId,
    plain: CharacterId,
    /// Each joint's change at the step before the latest, and at the latest.
    changes: [Vec<DTransform>; 2],
}

impl Simulation {
    fn new(
        rig: &Rig,
        clip: usize,
        config: &Config,
        loops: bool,
        simd: Option<Simd>,
    ) -> Result<Self> {
        config.validate()?;
        let config = Config {
            output: OutputSettings::default(),
            feet: FeetSettings::default(),
            ..config.clone()
        };
        let mut crowd = Crowd::for_one_pass(rig, &config, 2)?;
        crowd.set_simd(simd.unwrap_or_else(Simd::widest))?;
        let timeline = &rig.timelines()[clip];
        let rate = config.simulation.fixed_rate_hz;
        let warm_up = if loops { (WARM_UP * rate) as u64 } else { 0 };
        let [start, end] = [timeline.loop_start, timeline.end].map(|row| row / timeline.fps);
        // It starts so far back in the loop that the warm-up ends at the clip's time 0.
        let back = (-(warm_up as f64) / rate - start).rem_euclid((end - start).max(1e-9));
        let play =
            if loops { Play::clip(clip).from_time(start + back) } else { Play::clip(clip).once() };
        let root = authored_root(crowd.rig(), clip, 0.0);
        let spawn = Spawn::at(root).playing(play);
        let solved = crowd.spawn(spawn)?;
        let plain = crowd.spawn(spawn)?;
        crowd.set_detail(plain, Detail::PoseOnly)?;
        let none = vec![DTransform::IDENTITY; rig.skeleton().len()];
        let mut simulation =
            Self { crowd, clip, warm_up, solved, plain, changes: [none.clone(), none] };
        if loops {
            for _ in 0..warm_up {
                simulation.crowd.step();
            }
            simulation.crowd.teleport(solved, root, Teleport::CarryHistory)?;
            simulation.measure()?;
        }
        Ok(simulation)
    }

    /// Steps up to `time`, and returns how far that lies from the earlier change to the later.
    fn reach(&mut self, time: f64, moment: Moment) -> Result<f64> {
        let rate = self.crowd.config().simulation.fixed_rate_hz;
        let steps = (time * rate - 1e-6).ceil().max(0.0) as u64;
        let rig = self.crowd.rig().clone();
        let timeline = &rig.timelines()[self.clip];
        let shot = |steps: u64| timeline.locate(steps as f64 / rate * timeline.fps).shot;
        for step in self.crowd.steps() - self.warm_up + 1..=steps {
            self.crowd.step();
            self.changes.swap(0, 1);
            self.measure()?;
            // A crowd leaves a cut's jump out, but wind must meet the heading that the clip has.
            if shot(step) != shot(step - 1) {
                let root = authored_root(&rig, self.clip, step as f64 / rate);
                self.crowd.teleport(self.solved, root, Teleport::CarryHistory)?;
            }
        }
        // A change belongs to its own side of a cut.
        Ok(match [shot(steps.saturating_sub(1)), shot(steps)].map(|shot| shot == moment.shot) {
            [true, true] => (time * rate - (steps as f64 - 1.0)).clamp(0.0, 1.0),
            [true, false] => 0.0,
            [false, _] => 1.0,
        })
    }

    fn measure(&mut self) -> Result<()> {
        let solved = self.crowd.pose(self.solved)?;
        let plain = self.crowd.pose(self.plain)?;
        for (index, joint) in self.crowd.rig().skeleton().joints().iter().enumerate() {
            let local = |pose: &[Transform]| match joint.parent {
                Some(parent) => pose[parent].widen().inverse() * pose[index].widen(),
                None => pose[index].widen(),
            };
            let solved = local(solved);
            let plain = local(plain);
            // Under a parent of scale 0 there is no local position to tell.
            let shift = Some(solved.position - plain.position).filter(|shift| shift.is_finite());
            let turn = plain.rotation.conjugate() * solved.rotation;
            self.changes[1][index] = DTransform::rigid(shift.unwrap_or(DVec3::ZERO), turn);
        }
        Ok(())
    }
}

/// The root where the clip has it, cuts and all.
pub(crate) fn authored_root(rig: &Rig, clip: usize, time: f64) -> Root {
    let timeline = &rig.timelines()[clip];
    let place = timeline.authored_place(timeline.locate(time * timeline.fps));
    let position = place.position() + DVec3::from(rig.clips()[clip].origin());
    Root { position: position.to_array(), rotation: place.rotation().to_array() }
}
