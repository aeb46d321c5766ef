//! Roots and poses that the caller supplies once a frame, and their value at a step's time.

use afterswing_kernels::{Column, LANES};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::math::{Planar, widen_vector};
use crate::settings::SimulationSettings;
use crate::{Error, Result, Rig, Root, Transform};

/// Metres from the origin within which f64 still resolves a tenth of a millimetre.
pub(super) const MAX_DISTANCE: f64 = 1e11;
const MAX_SPEED: f64 = 1e6;

/// A checked [`Root`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Place {
    pub fn checked(root: &Root) -> Result<Self> {
        let (position, rotation) = (DVec3::from(root.position), DQuat::from_array(root.rotation));
        Self::check_position(position)?;
        require!(
            (0.25..=4.0).contains(&rotation.length_squared()),
            "the root rotation {rotation} is not a unit quaternion"
        );
        Ok(Self { position, rotation: rotation.normalize() })
    }

    pub fn check_position(position: DVec3) -> Result<()> {
        require!(
            position.length() <= MAX_DISTANCE,
            "the position {position} is not finite, or beyond {MAX_DISTANCE:e} m"
        );
        Ok(())
    }

    #[inline]
    pub fn to_root(self) -> Root {
        Root { position: self.position.to_array(), rotation: self.rotation.to_array() }
    }
}

pub(super) fn checked_velocity(velocity: [f64; 3]) -> Result<DVec3> {
    let velocity = DVec3::from(velocity);
    require!(
        velocity.length() <= MAX_SPEED,
        "the velocity {velocity} is not finite, or beyond {MAX_SPEED:e} m/s"
    );
    Ok(velocity)
}

/// When the last two samples hold. A new one is for the end of a frame whose length is not known
/// yet, so it has no time until that frame is admitted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Times {
    previous: f64,
    latest: Option<f64>,
}

impl Times {
    #[inline]
    fn share(&self, time: f64, settings: &SimulationSettings) -> f64 {
        let alpha = |latest| settings.frame_interpolation_alpha(time, self.previous, latest);
        self.latest.map_or(0.0, alpha)
    }
}

/// A root that the caller drives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SuppliedRoot {
    previous: Place,
    latest: Place,
    times: Times,
    /// Carries the root on beyond the latest sample.
    pub velocity: Option<DVec3>,
    /// The animation's root motion since the caller last took it.
    pub unconsumed: Planar,
}

impl SuppliedRoot {
    pub fn new(place: Place, since: f64, velocity: Option<DVec3>) -> Self {
        let times = Times { previous: since, latest: Some(since) };
        Self { previous: place, latest: place, times, velocity, unconsumed: Planar::IDENTITY }
    }

    /// Forgets its samples. Any velocity carries on from `place`.
    pub fn restart(&mut self, place: Place, since: f64) {
        *self = Self { unconsumed: self.unconsumed, ..Self::new(place, since, self.velocity) };
    }

    #[inline]
    pub fn at(&self, time: f64, settings: &SimulationSettings) -> Place {
        let (from, to, share) = (self.previous, self.latest, self.times.share(time, settings));
        if share < 1.0 {
            let position = from.position + (to.position - from.position) * share;
            return Place { position, rotation: from.rotation.lerp(to.rotation, share) };
        }
        let beyond = self.times.latest.map_or(0.0, |latest| (time - latest).max(0.0));
        Place { position: to.position + self.velocity.unwrap_or_default() * beyond, ..to }
    }

    pub fn push(&mut self, place: Place, now: f64, settings: &SimulationSettings) {
        if self.times.latest.is_some() {
            self.previous = self.at(now, settings);
            self.times = Times { previous: now, latest: None };
        }
        self.latest = place;
    }

    pub fn set_velocity(&mut self, velocity: DVec3, now: f64, settings: &SimulationSettings) {
        if self.times.latest.is_some() {
            self.restart(self.at(now, settings), now);
        }
        self.velocity = Some(velocity);
    }

    /// Gives a new sample its time.
    pub fn stamp(&mut self, now: f64, settings: &SimulationSettings) {
        if self.times.latest.is_some() {
            return;
        }
        // Spread over a frame's substeps, a teleport would pass under the threshold in each.
        let half_angle = settings.component_teleport_rotation_threshold().to_radians() / 2.0;
        let agreement = self.previous.rotation.dot(self.latest.rotation).abs();
        let distance = self.previous.position.distance(self.latest.position);
        if distance > settings.component_teleport_distance_threshold()
            || agreement < libm::cos(half_angle)
        {
            self.previous = self.latest;
        }
        self.times.latest = Some(now);
    }
}

/// A local pose that the caller drives, as two rows for the sampling kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SuppliedPose {
    #[serde(with = "super::snapshot::columns")]
    pub previous: Vec<Column>,
    #[serde(with = "super::snapshot::columns")]
    pub latest: Vec<Column>,
    times: Times,
    /// When the sample before the latest was for, if there was one.
    last_heard: Option<f64>,
}

impl SuppliedPose {
    pub fn check(pose: &[Transform]) -> Result<()> {
        match pose.iter().enumerate().find_map(|(index, joint)| Some((index, joint.fault()?))) {
            Some((index, fault)) => Err(Error::Argument(format!("joint {index}: {fault}"))),
            None => Ok(()),
        }
    }

    pub fn fits(&self, rig: &Rig) -> bool {
        [self.previous.len(), self.latest.len()] == [Self::row_len(rig.skeleton().len()); 2]
    }

    /// Pushes a pose, which may be the first.
    pub fn supply(slot: &mut Option<Self>, pose: &[Transform], now: f64) {
        match slot {
            Some(supplied) => supplied.push(pose, now),
            None => *slot = Some(Self::new(pose, now)),
        }
    }

    fn row_len(joints: usize) -> usize {
        (joints * size_of::<Transform>()).div_ceil(LANES * size_of::<f32>())
    }

    fn new(pose: &[Transform], now: f64) -> Self {
        let mut row = vec![Column::default(); Self::row_len(pose.len())];
        bytemuck::cast_slice_mut(&mut row)[..pose.len()].copy_from_slice(pose);
        let times = Times { previous: now, latest: None };
        Self { previous: row.clone(), latest: row, times, last_heard: None }
    }

    fn push(&mut self, pose: &[Transform], now: f64) {
        if self.times.latest.is_some() {
            std::mem::swap(&mut self.previous, &mut self.latest);
            self.last_heard = self.times.latest;
            self.times = Times { previous: now, latest: None };
        }
        let previous: &[Transform] = bytemuck::cast_slice(&self.previous);
        let latest: &mut [Transform] = bytemuck::cast_slice_mut(&mut self.latest);
        for ((stored, joint), before) in latest.iter_mut().zip(pose).zip(previous) {
            *stored = joint.aligned_with(before);
        }
    }

    /// Gives a new sample its time, and returns whether the source was silent for too long.
    pub fn stamp(&mut self, now: f64, settings: &SimulationSettings) -> bool {
        if self.times.latest.is_some() {
            return false;
        }
        self.times.latest = Some(now);
        let after_gap = |heard| settings.should_reset_for_pose_source_gap(heard, now);
        let gap = self.last_heard.is_some_and(after_gap);
        if gap || self.jumps(settings) {
            self.previous.copy_from_slice(&self.latest);
        }
        gap
    }

    /// Spread over a frame's substeps, a cut would pass under the thresholds in each.
    fn jumps(&self, settings: &SimulationSettings) -> bool {
        let cosine = libm::cos(settings.pose_rotation_threshold().to_radians() / 2.0);
        let reach = settings.pose_distance_threshold(0.0);
        let [previous, latest] =
            [&self.previous, &self.latest].map(|row| bytemuck::cast_slice::<_, Transform>(row));
        // The row's padding has no rotation.
        previous.iter().zip(latest).take_while(|(_, to)| to.rotation != [0.0; 4]).any(
            |(from, to)| {
                let moved = widen_vector(to.position) - widen_vector(from.position);
                f64::from(from.agreement(to)) < cosine || moved.length_squared() > reach * reach
            },
        )
    }

    /// How far `time` lies from the previous row to the latest.
    pub fn share(&self, time: f64, settings: &SimulationSettings) -> f64 {
        self.times.share(time, settings)
    }

    pub fn is_stale(&self, time: f64, settings: &SimulationSettings) -> bool {
        self.times.latest.is_some_and(|latest| settings.is_pose_sample_stale(time, latest))
    }
}
