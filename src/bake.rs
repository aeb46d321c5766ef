//! One clip with its secondary motion, frame by frame in world space.

use std::path::Path;

use glam::DVec3;

use crate::error::require;
use crate::math::DTransform;
use crate::rig::timeline::Moment;
use crate::settings::{Config, OutputSettings};
use crate::{
    CharacterId, Crowd, Detail, Play, Result, Rig, Root, Simd, Spawn, Teleport, Transform, files,
    memory, npy,
};

/// A clip with secondary motion, as [`bake`] makes it.
#[derive(Clone, Debug)]
pub struct Baked {
    rate: f64,
    joints: usize,
    transforms: Vec<Transform>,
    warnings: Vec<String>,
}

impl Baked {
    /// Frames per second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Each frame's joints, in world space.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[Transform]> {
        self.transforms.chunks_exact(self.joints)
    }

    /// Settings that are valid but may not do what was meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Writes f32 `[frames, joints, 8]`. The file appears whole or not at all.
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_whole(path.as_ref(), |file| {
            file.write_all(&npy::header("<f4", &[self.frames().len(), self.joints, 8]))?;
            file.write_all(bytemuck::cast_slice(&self.transforms))
        })
    }
}

/// Plays one of a rig's clips once, and returns it with secondary motion at `rate` frames a
/// second, or at the clip's own rate.
///
/// The simulation steps at its fixed rate regardless. Frame `k` is the source at exactly
/// `k / rate`, plus the secondary change interpolated between the steps on either side.
pub fn bake(rig: &Rig, clip: usize, config: &Config, rate: Option<f64>) -> Result<Baked> {
    bake_on(Simd::widest(), rig, clip, config, rate)
}

pub(crate) fn bake_on(
    simd: Simd,
    rig: &Rig,
    clip: usize,
    config: &Config,
    rate: Option<f64>,
) -> Result<Baked> {
    rig.check_clip(clip)?;
    let (source, timeline) = (&rig.clips()[clip], &rig.timelines()[clip]);
    let (rate, joints) = (rate.unwrap_or(source.fps()), source.joints());
    require!((1e-3..=1e5).contains(&rate), "a rate of {rate} is outside 0.001 to 100000");
    let frames = (source.duration() * rate + 0.001).floor() + 1.0;
    memory::check_fits(frames * (joints * size_of::<Transform>()) as f64, "the baked clip")?;

    let mut simulation = Simulation::new(rig, clip, config)?;
    simulation.crowd.set_simd(simd)?;
    let warnings = simulation.crowd.warnings().to_vec();
    let mut transforms = Vec::with_capacity(frames as usize * joints);
    let (mut pose, mut later) =
        (vec![DTransform::IDENTITY; joints], vec![DTransform::IDENTITY; joints]);
    for frame in 0..frames as usize {
        let time = frame as f64 / rate;
        let moment = timeline.locate(time * source.fps());
        source.widen_frame(moment.earlier, &mut pose);
        source.widen_frame(moment.later, &mut later);
        let share = simulation.reach(time, moment)?;
        for (joint, local) in pose.iter_mut().enumerate() {
            let [before, after] = simulation.changes.each_ref().map(|changes| changes[joint]);
            *local = changed(local.lerp(later[joint], moment.share), before.lerp(after, share));
        }
        rig.skeleton().compose(&mut pose);
        let origin = DTransform::rigid(source.origin().into(), glam::DQuat::IDENTITY);
        transforms.extend(pose.iter().map(|&joint| Transform::narrow(origin * joint)));
    }
    Ok(Baked { rate, joints, transforms, warnings })
}

/// A change is kept parent-relative, so that interpolating it keeps bone lengths.
fn changed(local: DTransform, change: DTransform) -> DTransform {
    let (position, rotation) = (local.position + change.position, local.rotation * change.rotation);
    DTransform { position, rotation, ..local }
}

/// Two characters on one clip, of which only one has secondary motion.
struct Simulation {
    crowd: Crowd,
    clip: usize,
    solved: CharacterId,
    plain: CharacterId,
    /// Each joint's change at the step before the latest, and at the latest.
    changes: [Vec<DTransform>; 2],
}

impl Simulation {
    fn new(rig: &Rig, clip: usize, config: &Config) -> Result<Self> {
        config.validate()?;
        let config = Config { output: OutputSettings::default(), ..config.clone() };
        let mut crowd = Crowd::new(rig, &config, 2)?;
        let spawn =
            Spawn::at(authored_root(crowd.rig(), clip, 0.0)).playing(Play::clip(clip).once());
        let (solved, plain) = (crowd.spawn(spawn)?, crowd.spawn(spawn)?);
        crowd.set_detail(plain, Detail::PoseOnly)?;
        let none = vec![DTransform::IDENTITY; rig.skeleton().len()];
        Ok(Self { crowd, clip, solved, plain, changes: [none.clone(), none] })
    }

    /// Steps up to `time`, and returns how far that lies from the earlier change to the later.
    fn reach(&mut self, time: f64, moment: Moment) -> Result<f64> {
        let rate = self.crowd.config().simulation.fixed_rate_hz;
        let steps = (time * rate - 1e-6).ceil().max(0.0) as u64;
        let rig = self.crowd.rig().clone();
        let timeline = &rig.timelines()[self.clip];
        let shot = |steps: u64| timeline.locate(steps as f64 / rate * timeline.fps).shot;
        for step in self.crowd.steps() + 1..=steps {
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
        let (solved, plain) = (self.crowd.pose(self.solved)?, self.crowd.pose(self.plain)?);
        for (index, joint) in self.crowd.rig().skeleton().joints().iter().enumerate() {
            let local = |pose: &[Transform]| match joint.parent {
                Some(parent) => pose[parent].widen().inverse() * pose[index].widen(),
                None => pose[index].widen(),
            };
            let (solved, plain) = (local(solved), local(plain));
            // Under a parent of scale 0 there is no local position to tell.
            let shift = Some(solved.position - plain.position).filter(|shift| shift.is_finite());
            let turn = plain.rotation.conjugate() * solved.rotation;
            self.changes[1][index] = DTransform::rigid(shift.unwrap_or(DVec3::ZERO), turn);
        }
        Ok(())
    }
}

/// The root where the clip has it, cuts and all.
fn authored_root(rig: &Rig, clip: usize, time: f64) -> Root {
    let timeline = &rig.timelines()[clip];
    let place = timeline.authored_place(timeline.locate(time * timeline.fps));
    let position = place.position() + DVec3::from(rig.clips()[clip].origin());
    Root { position: position.to_array(), rotation: place.rotation().to_array() }
}
